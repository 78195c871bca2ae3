"""Bring the whole maps and the layers that an artist supplied into the form that a bake takes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from retrolight import faces as face_codes
from retrolight.arrays import Faces, Mask, Pixels, inside
from retrolight.bake.kinds import KINDS
from retrolight.bake.options import Options
from retrolight.bake.strokes import face_colors, read_faces
from retrolight.errors import RetrolightError
from retrolight.formats.art.base import UNPAINTED, Art
from retrolight.formats.guess import Guess
from retrolight.formats.maps import normal_map
from retrolight.formats.maps.foreign import read_foreign
from retrolight.formats.maps.map_file import MapFile


@dataclass(frozen=True, eq=False)
class Supplied:
    """The whole maps and the layers of a picture. A file comes before a layer of its kind."""

    guides: dict[str, Pixels]
    """For `maps.bake`."""
    faces: Faces | None
    """`UNPAINTED` where there are none."""
    options: Options
    """With the number of faces and the height of white that the maps themselves show."""
    guesses: tuple[Guess, ...]


def gather(name: str, art: Art, files: Mapping[str, MapFile], options: Options) -> Supplied:
    """A layer counts where it is painted. A file counts everywhere, and is flat where blank."""
    planes = {kind: plane for kind, plane in art.layers.items() if kind != "glow"}
    for kind, found in files.items():
        if is_drawing(kind, found, art.pixels, options):
            raise not_a_map(kind, found)
        planes[kind] = fitted(found, name, art.pixels)
    guesses: tuple[Guess, ...] = ()
    if "normals" in planes:
        if options.blue == "height":
            planes.setdefault("height", planes["normals"][..., [2, 2, 2, 3]].copy())
        planes["normals"], guesses = _normals(planes["normals"], files.get("normals"), art, options)
    if "height" in files:
        planes["height"] = np.dstack([planes["height"][..., :3], art.pixels[..., 3]])
        top = files["height"].provenance.get("top")
        if options.top is None and isinstance(top, int | float):
            options = replace(options, top=top, upscale=options.upscale or 1)
    if options.method == "height" and "height" not in planes:
        raise RetrolightError(
            f"{name} has no height map; paint NAME_height.png beside it, or choose another method"
        )
    faces = None
    if "faces" in planes:
        colors, made = planes.pop("faces"), files["faces"].provenance if "faces" in files else {}
        options = replace(options, faces=options.faces or count_faces(colors, made))
        faces = read_faces(colors, options.faces or 8)
        faces[(colors[..., 3] == 0) & ("faces" not in files)] = UNPAINTED
    elif art.faces is not None:
        recode = np.full(256, UNPAINTED, np.uint8)
        recode[:9] = face_codes.quantise(face_codes.directions(), options.faces or 8)
        faces = recode[art.faces]
    return Supplied(planes, faces, options, guesses)


def glowing(colors: Pixels) -> Mask:
    """The pixels that a glow map or layer marks: any that it shows, and not in black."""
    return np.asarray(inside(colors) & colors[..., :3].any(axis=-1))


def is_drawing(kind: str, found: MapFile, art: Pixels, options: Options) -> bool:
    """Whether a file with a map's name, such as arrow_n.png or hero_faces.png, is no such map."""
    if kind not in KINDS or (found.provenance and not found.file.edited):
        return False
    if kind == "normals" and (options.blue == "height" or options.encoding):
        return False
    # A user who names the height method vouches for the map, provided that it is grey.
    compared = art.shape == found.pixels.shape and kind != options.method
    return not KINDS[kind].resembles(found.pixels, art if compared else None)


def not_a_map(kind: str, found: MapFile) -> RetrolightError:
    """The error for a drawing that has a map's name."""
    other = {
        "normals": ", or else set encoding, or set blue to height if that is what its blue holds",
        "height": ", or set method to height if it is a grey map",
    }.get(kind, "")
    return RetrolightError(
        f"{found.path} does not look like a {KINDS[kind].title}; rename it if it is art{other}"
    )


def fitted(found: MapFile, name: str, art: Pixels) -> Pixels:
    """The pixels of a map, which must have the size of the art."""
    if found.pixels.shape != art.shape:
        raise wrong_size(found, name, art)
    return found.pixels


def wrong_size(found: MapFile, name: str, art: Pixels) -> RetrolightError:
    """The error for a map that does not fit its art."""
    (height, width), (rows, columns) = found.pixels.shape[:2], art.shape[:2]
    return RetrolightError(
        f"{found.path} is {width}x{height} but {name} is {columns}x{rows}; resize it, "
        "or replace it with bake --force"
    )


def count_faces(colors: Pixels, made: Mapping[str, object]) -> int:
    """How many faces a normal sprite has: as recorded, or the fewest that explain its colours."""
    if made.get("faces") in face_codes.COUNTS:
        return int(str(made["faces"]))
    used = np.unique(colors.view(np.uint32))[:, None].view(np.uint8)[:, None, :3]
    return max(
        face_codes.COUNTS,
        key=lambda count: (used == face_colors(count)).all(axis=-1).sum(),
    )


def _normals(
    colors: Pixels, found: MapFile | None, art: Art, options: Options
) -> tuple[Pixels, tuple[Guess, ...]]:
    """A green-up map that is opaque where it counts. Only another tool's file is guessed about."""
    guesses: tuple[Guess, ...] = ()
    if found is None:
        normals = normal_map.decode_painted(colors, options.green or "up", options.blue)
    elif found.file.record and not (found.from_bake and found.file.edited):
        told = options.green if found.file.edited else None  # it may be another map by now
        green = told or found.provenance.get("green", "up")
        normals = normal_map.decode_painted(colors, green, options.blue)
    else:
        normals, guesses = read_foreign(
            colors, inside(art.pixels), options.green, options.blue, options.encoding
        )
    covered = (art.pixels[..., 3] > 0) & ((found is not None) | (colors[..., 3] > 0))
    clean = np.dstack([normal_map.encode(normals), covered * np.uint8(255)])
    return clean * covered[..., None], guesses
