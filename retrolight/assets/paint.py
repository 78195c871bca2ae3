"""Bring what an artist painted, in map files or in layers, into one form."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from retrolight import faces as face_codes
from retrolight.arrays import Faces, Mask, Pixels, inside
from retrolight.assets.sidecars import face_colors
from retrolight.bake.options import Options
from retrolight.errors import RetrolightError
from retrolight.formats.art.base import UNPAINTED, Art
from retrolight.formats.maps import normal_map
from retrolight.formats.maps.map_file import MapFile

_FLAT = 0.2  # a painted colour that leans at all is meant as a face
_LIKE_A_MAP = 0.6  # most sprites score below this, and other tools' maps from 0.75 up


@dataclass(frozen=True, eq=False)
class Paint:
    """The artist's part of a picture. A file comes before a layer of the same kind."""

    guides: dict[str, Pixels]
    """For `maps.bake`."""
    faces: Faces | None
    """`UNPAINTED` where there are none."""
    glow: Mask | None
    options: Options
    """With the number of faces and the height of white that the maps themselves show."""


def gather(name: str, art: Art, files: Mapping[str, MapFile], options: Options) -> Paint:
    """A layer counts where it is painted. A file counts everywhere, and is flat where blank."""
    planes = dict(art.layers)
    for kind, file in files.items():
        if (kind, options.blue) != ("normals", "height") and looks_like_art(kind, file):
            other = ", or set blue to height if that is what its blue holds" * (kind == "normals")
            raise RetrolightError(
                f"{file.path} does not look like a normal map; rename it if it is art{other}"
            )
        planes[kind] = _fitted(file, name, art)
    stamps = {kind: file.stamp for kind, file in files.items()}
    if "normals" in planes:
        if options.blue == "height":
            planes.setdefault("height", planes["normals"][..., [2, 2, 2, 3]].copy())
        green = stamps.get("normals", {}).get("green", options.green)
        planes["normals"] = _normals(planes["normals"], art, green, options, "normals" in files)
    if "height" in files:
        planes["height"] = np.dstack([planes["height"][..., :3], art.pixels[..., 3]])
        if options.top is None and isinstance(top := stamps["height"].get("top"), int | float):
            options = replace(options, top=top, upscale=options.upscale or 1)
    if options.method == "height" and "height" not in planes:
        raise RetrolightError(
            f"{name} has no height map; paint NAME_height.png beside it, or choose another method"
        )
    faces = None
    if "faces" in planes:
        colors = planes.pop("faces")
        options = replace(options, faces=options.faces or _count(colors, stamps.get("faces", {})))
        faces = face_codes.quantise(normal_map.decode_painted(colors), options.faces or 8, _FLAT)
        faces[(colors[..., 3] == 0) & ("faces" not in files)] = UNPAINTED
    elif art.faces is not None:
        recode = np.full(256, UNPAINTED, np.uint8)
        recode[:9] = face_codes.quantise(face_codes.directions(), options.faces or 8)
        faces = recode[art.faces]
    glow = planes.pop("glow", None)
    lit = None if glow is None else inside(glow) & glow[..., :3].any(axis=-1)
    return Paint(planes, faces, lit, options)


def looks_like_art(kind: str, file: MapFile) -> bool:
    """Whether a file with a map's name, as arrow_n.png or hero_faces.png, is a drawing."""
    return kind in ("normals", "faces") and normal_map.likeness(file.pixels) < _LIKE_A_MAP


def _fitted(file: MapFile, name: str, art: Art) -> Pixels:
    (height, width), (rows, columns) = file.pixels.shape[:2], art.pixels.shape[:2]
    if (height, width) != (rows, columns):
        raise RetrolightError(
            f"{file.path} is {width}x{height} but {name} is {columns}x{rows}; resize it, "
            "or replace it with bake --force"
        )
    return file.pixels


def _normals(colors: Pixels, art: Art, green: str | None, options: Options, whole: bool) -> Pixels:
    normals = normal_map.decode_painted(colors, "up", options.blue)
    covered = (art.pixels[..., 3] > 0) & (whole | (colors[..., 3] > 0))
    if green is None and whole:
        green = normal_map.guess_green(
            normals, inside(art.pixels) & normal_map.holds_normal(colors)
        )
    clean = np.dstack([normal_map.encode(normals, green or "up"), covered * np.uint8(255)])
    clean *= covered[..., None]
    return clean


def _count(colors: Pixels, stamp: Mapping[str, object]) -> int:
    """The fewest faces whose colours account for the most pixels."""
    if stamp.get("faces") in face_codes.COUNTS:
        return int(str(stamp["faces"]))
    used = np.unique(colors.view(np.uint32))[:, None].view(np.uint8)[:, None, :3]
    return max(
        face_codes.COUNTS,
        key=lambda count: (used == face_colors(count)).all(axis=-1).sum(),
    )
