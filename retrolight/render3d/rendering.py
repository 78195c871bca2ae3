"""A rendered sheet, as sprites or as the files that `load_sheet` opens."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from retrolight.arrays import Faces, Normals, Pixels, Plane
from retrolight.assets.sidecars import encode_maps
from retrolight.colour.palette import Palette
from retrolight.errors import RetrolightError
from retrolight.files.outputs import Output, write_outputs
from retrolight.files.ownership import Owner
from retrolight.formats.art.base import Frame
from retrolight.formats.art.image import encode_png
from retrolight.render3d import arguments
from retrolight.render3d.camera import Camera
from retrolight.sprite.sheet import Animation, Sheet
from retrolight.sprite.sprite import Sprite


@dataclass(frozen=True, eq=False, repr=False)
class Rendering:
    """What `render` returns: every frame side by side, as colours, normals, faces and heights.

    >>> from retrolight.render3d import render, shapes
    >>> rendering = render(shapes.box(), size=16, angles=2)
    >>> rendering.pixels.shape, rendering.animations
    ((16, 32, 4), {'turn': (0, 1)})
    """

    pixels: Pixels
    normals: Normals
    faces: Faces
    height: Plane
    """Pixels toward the viewer from the farthest point that shows at the same angle."""
    frames: tuple[Frame, ...]
    animations: dict[str, tuple[int, ...]]
    camera: Camera
    """`camera.origin` is where the model stands in every frame."""
    palette: Palette | None
    face_count: int
    inputs: tuple[Path, ...]

    def sheet(self) -> Sheet:
        """Sprites that are ready to be lit."""
        known = {name: getattr(self, name) for name in ("normals", "faces", "height", "palette")}
        whole = Sprite.from_pixels(self.pixels, face_count=self.face_count, **known)
        animations = {
            name: Animation(numbers, tuple(self.frames[number].duration for number in numbers))
            for name, numbers in self.animations.items()
        }
        sprites = tuple(whole.crop(f.x, f.y, f.width, f.height) for f in self.frames)
        x, y = map(int, self.camera.origin)
        return Sheet(sprites, animations, (x, y))

    def save(
        self,
        path: str | os.PathLike[str],
        force: bool = False,
        details: dict[str, Any] | None = None,
    ) -> list[Path]:
        """Write NAME.png, its three maps and NAME.json, and return their paths.

        Args:
            path: The sheet's name, ending in .png.
            force: Whether to replace files that were edited, or that something else wrote.
            details: JSON values to keep in the sheet's record, as the command keeps its options.
        """
        path = arguments.path("path", path)
        if path.suffix.lower() != ".png":
            raise RetrolightError(f"{path} is not a name for a sheet; end it in .png")
        known = {"read_as": {"upscale": 1}}  # so that a bake need not guess
        planes = self.pixels, self.normals, self.faces, self.height
        files: dict[Path, bytes | Output] = {
            path: Output(encode_png(self.pixels), details={**(details or {}), **known}),
            **encode_maps(path.with_suffix(""), *planes, self.face_count),
            path.with_suffix(".json"): json.dumps(self._atlas(path), indent=1).encode(),
        }
        write_outputs(files, Owner("render", *self.inputs[:1]), self.inputs, force)
        return list(files)

    def _atlas(self, path: Path) -> dict[str, object]:
        """As Aseprite's JSON (Array), which most engines import. The pivot is a slice's."""
        size = dict(zip("wh", self.camera.size, strict=True))
        whole = {"x": 0, "y": 0, **size}
        frames = [
            {
                "filename": f"{path.stem} {number}",
                "frame": {"x": frame.x, "y": frame.y, **size},
                "rotated": False,
                "trimmed": False,
                "spriteSourceSize": whole,
                "sourceSize": size,
                "duration": round(frame.duration * 1000),
            }
            for number, frame in enumerate(self.frames)
        ]
        tags = [
            {"name": name, "from": numbers[0], "to": numbers[-1], "direction": "forward"}
            for name, numbers in self.animations.items()
        ]
        pivot = dict(zip("xy", map(int, self.camera.origin), strict=True))
        meta = {
            "app": "retrolight",
            "version": "1",
            "image": path.name,
            "format": "RGBA8888",
            "size": {"w": self.pixels.shape[1], "h": self.pixels.shape[0]},
            "scale": "1",
            "pixelsPerUnit": self.camera.scale,
            "frameTags": tags,
            "slices": [{"name": "feet", "keys": [{"frame": 0, "bounds": whole, "pivot": pivot}]}],
        }
        return {"frames": frames, "meta": meta}
