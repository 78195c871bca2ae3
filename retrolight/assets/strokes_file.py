"""NAME.png.strokes: an artist's strokes, with the art that they were painted on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from retrolight.arrays import Pixels
from retrolight.bake.strokes import SetAside, Strokes
from retrolight.files.ownership import Existing
from retrolight.formats.maps import archive


@dataclass(frozen=True, eq=False)
class StrokesFile:
    """A strokes file, which is decoded only when its strokes are needed."""

    file: Existing

    @cached_property
    def absorbed(self) -> dict[str, str]:
        """The painted maps whose strokes it already holds: their content digests, by path."""
        with archive.opened(self.file.path, self.file.data) as found:
            return dict(found.index["absorbed"])

    @cached_property
    def strokes(self) -> Strokes:
        with archive.opened(self.file.path, self.file.data) as found:
            art, planes = _read_layer(found, "", found.index["kinds"])
            aside = tuple(
                SetAside(*_read_layer(found, f"aside/{number}/", kinds), int(x), int(y))
                for number, (x, y, kinds) in enumerate(found.index["aside"])
            )
            return Strokes(art, found.shapes(), planes, aside)


def encode(strokes: Strokes, absorbed: Mapping[str, str]) -> bytes:
    """Strokes as a file."""
    layers = {"": (strokes.art, strokes.planes)}
    layers |= {f"aside/{number}/": each[:2] for number, each in enumerate(strokes.set_aside)}
    members = {
        f"{folder}{name}.png": pixels
        for folder, (art, planes) in layers.items()
        for name, pixels in sorted({"art": art, **planes}.items())
    }
    index = {
        "kinds": sorted(strokes.planes),
        "aside": [(int(each.x), int(each.y), sorted(each.planes)) for each in strokes.set_aside],
        "absorbed": dict(sorted(absorbed.items())),
    }
    return archive.encode(index, strokes.shapes, members)


def _read_layer(
    found: archive.Archive, folder: str, kinds: Iterable[str]
) -> tuple[Pixels, dict[str, Pixels]]:
    art = found.pixels(f"{folder}art.png")
    planes = {kind: found.pixels(f"{folder}{kind}.png") for kind in kinds}
    if any(plane.shape != art.shape for plane in planes.values()):
        raise ValueError("the strokes and their art differ in size")
    # Whatever a program has done to the pictures, a stroke is opaque and the rest is zero.
    return art, {
        kind: np.where((plane[..., 3:] > 0) & (art[..., 3:] > 0), plane, np.uint8(0))
        for kind, plane in planes.items()
    }
