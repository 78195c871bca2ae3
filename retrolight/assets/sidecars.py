"""The files that go with a file of art: what they are called, and which of them exist."""

import os
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from retrolight import faces as face_codes
from retrolight.arrays import Colors, Faces, Normals, Pixels, Plane
from retrolight.formats.art import atlas
from retrolight.formats.art.base import NotArt
from retrolight.formats.art.readers import READERS, ending, reader
from retrolight.formats.maps import map_file, normal_map
from retrolight.formats.maps.map_file import MapFile

ENDINGS = {
    "normals": "_n.png",
    "faces": "_faces.png",
    "height": "_height.png",
    "ao": "_ao.png",
    "specular": "_specular.png",
    "color": "_color.png",
}
PAINTABLE = ("normals", "faces", "height")

_SIDES = {
    "left": ("left",),
    "right": ("right",),
    "above": ("up", "top", "above"),
    "below": ("down", "bottom", "below"),
    "front": ("front",),
}


def pair(path: Path) -> tuple[Path, Path | None]:
    """The picture and the atlas, given either. A picture's atlas is NAME.json, if that names it."""
    if reader(path) == "art.atlas":
        return atlas.picture(path), path
    if reader(path) == "art.image" and os.path.isfile(beside := path.with_suffix(".json")):  # noqa: PTH113
        try:
            if atlas.picture(beside).name == path.name:
                return path, beside
        except NotArt:
            pass
    return path, None


def parts(picture: Path, atlas: Path | None) -> list[Path]:
    """The files that the art is read from: a Pyxel resource keeps its colours beside it."""
    colors = picture.with_suffix(".pyxpal") if ending(picture) == ".pyxres" else None
    return [picture, *(file for file in (atlas, colors) if file and os.path.isfile(file))]  # noqa: PTH113


def bare(picture: Path) -> str:
    """A file's name without its ending."""
    return picture.name[: len(picture.name) - len(ending(picture))]


def stem(picture: Path) -> Path:
    """The NAME in NAME_n.png. Of pot.png and pot.gif, the second has pot.gif_n.png."""
    short = picture.parent / bare(picture)
    for rival in takewhile(ending(picture).__ne__, READERS):
        files = f"{short}{rival}", f"{short}{rival.upper()}"
        if rival != ".json" and any(map(os.path.isfile, files)):
            return picture
    return short


def place(name: Path, kind: str) -> Path:
    """Where a map goes.

    >>> place(Path("pot"), "normals").name
    'pot_n.png'
    """
    return Path(f"{name}{ENDINGS[kind]}")


def find(
    names: Sequence[Path], kinds: Iterable[str] = PAINTABLE, ignore: Iterable[Path] = ()
) -> dict[str, MapFile]:
    """The map of each kind under any of these names. An artist's comes before a baked one."""
    found, ignored = {}, set(map(os.path.realpath, ignore))
    for kind in kinds:
        present = filter(os.path.isfile, (place(name, kind) for name in names))
        paths = {os.path.realpath(path): path for path in present}
        if files := [MapFile.read(path) for real, path in paths.items() if real not in ignored]:
            found[kind] = next((file for file in files if not file.baked), files[0])
    return found


def profiles(picture: Path) -> dict[str, Path]:
    """The lit profiles of knight.png or knight-diffuse.png: knight_left.png, knight-top.png..."""
    name = bare(picture).removesuffix("_diffuse").removesuffix("-diffuse")
    paths = {
        picture.with_name(f"{name}{joint}{word}.png"): side
        for side, words in _SIDES.items()
        for word in words
        for joint in "-_"
    }
    return {side: path for path, side in paths.items() if path.is_file()}


def face_colors(count: int) -> Colors:
    """The palette of a normal sprite: each face's colour in a green-up normal map."""
    return normal_map.encode(face_codes.directions(count))


def encode_height(height: Plane, alpha: Pixels, stamp: dict[str, object]) -> bytes:
    """A grey height map whose highest point is white, with that height in its stamp."""
    top = max(float(height.max()), 1)
    grey = np.rint(height * (255 / top)).astype(np.uint8)
    return map_file.encode(np.dstack([grey, alpha]), {**stamp, "top": top})


def encode_maps(
    name: Path, pixels: Pixels, normals: Normals, faces: Faces, height: Plane, face_count: int = 8
) -> dict[Path, bytes]:
    """The files of maps that were measured, not guessed. `bake` keeps them as the artist's."""
    colors = np.dstack([normal_map.encode(normals), pixels[..., 3]])
    colors[pixels[..., 3] == 0] = (128, 128, 255, 0)
    palette = face_colors(face_count)
    return {
        place(name, "normals"): map_file.encode(colors, {"green": "up"}),
        place(name, "faces"): map_file.encode(faces, {"faces": face_count}, palette),
        place(name, "height"): encode_height(np.maximum(height, 0), pixels[..., 3], {}),
    }
