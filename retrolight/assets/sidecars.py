"""The files that go with a file of art: what they are called, and which of them exist."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from retrolight.arrays import Faces, Normals, Pixels, Plane
from retrolight.bake.kinds import KINDS
from retrolight.bake.strokes import face_colors
from retrolight.errors import RetrolightError
from retrolight.files.content import pixels_digest
from retrolight.files.outputs import Output
from retrolight.files.record import FOLDER
from retrolight.formats.art import atlas
from retrolight.formats.art.base import NotArt
from retrolight.formats.art.readers import READERS, ending, reader
from retrolight.formats.maps import map_file, normal_map
from retrolight.formats.maps.map_file import MapFile

_NORMAL_WORDS = "normal", "normals", "Normal", "Normals"
OTHER_NORMAL_ENDINGS = (
    *(f"{joint}{word}.png" for word in _NORMAL_WORDS for joint in "_-"),
    *("_NORMAL.png", "_normalmap.png", "_NormalMap.png", "_normal_map.png", "_nrm.png"),
)
"""What other tools call a normal map. retrolight reads these, and never writes them."""

_ART_ENDINGS = [each for known in READERS if known != ".json" for each in (known, known.upper())]
_SIDES = {
    "left": ("left",),
    "right": ("right",),
    "above": ("up", "top", "above"),
    "below": ("down", "bottom", "below"),
    "front": ("front",),
}


def exists(path: str | Path) -> bool:
    """Whether there is such a file. `Path.is_file` raises if the name is too long."""
    return os.path.isfile(path)  # noqa: PTH113


def pair(path: Path) -> tuple[Path, Path | None]:
    """The picture and the atlas, given either. A picture's atlas is NAME.json, if that names it."""
    if reader(path) == "art.atlas":
        return atlas.picture(path), path
    if reader(path) == "art.image" and exists(beside := path.with_suffix(".json")):
        with suppress(NotArt):
            if atlas.picture(beside).name == path.name:
                return path, beside
    return path, None


def parts(picture: Path, atlas: Path | None) -> list[Path]:
    """The files that the art is read from: a Pyxel resource keeps its colours beside it."""
    colors = picture.with_suffix(".pyxpal") if ending(picture) == ".pyxres" else None
    return [picture, *(file for file in (atlas, colors) if file and exists(file))]


def bare(picture: Path) -> str:
    """A file's name without its ending."""
    return picture.name[: len(picture.name) - len(ending(picture))]


def stem(picture: Path) -> Path:
    """The NAME in NAME_n.png.

    Of pot.png and pot.gif, one has pot_n.png and the other its whole name, as in pot.gif_n.png.
    Whichever was baked first keeps what it has. Otherwise the order of `READERS` decides.
    """
    short = picture.parent / bare(picture)
    if any(exists(f"{picture}{kind.ending}") for kind in KINDS.values() if kind.loaded):
        return picture
    start = str(short)
    present = [each.lower() for each in _ART_ENDINGS if os.access(start + each, os.F_OK)]
    if set(present) <= {ending(picture)}:
        return short
    owner = baked_from(short)
    first = ending(owner) if owner and bare(owner) == short.name else present[0]
    return short if first == ending(picture) else picture


def baked_from(name: Path) -> Path | None:
    """The art that an earlier bake wrote under this name, if it is still there."""
    with suppress(RetrolightError):
        for _, found in find(name, ["normals", "faces"]):
            if found.from_bake and (art := found.file.source) and exists(art):
                return art
    return None


def place(name: Path, kind: str) -> Path:
    """Where a map goes.

    >>> place(Path("pot"), "normals").name
    'pot_n.png'
    """
    return Path(f"{name}{KINDS[kind].ending}")


def strokes_place(picture: Path) -> Path:
    """Where an artist's strokes are kept. It has the whole name, so no other art can claim it."""
    return Path(f"{picture}.strokes")


def baseline_place(name: Path) -> Path:
    """Where a bake keeps what it wrote, to tell later what was painted on it."""
    return name.parent / FOLDER / f"{name.name}.baseline"


def find(name: Path, kinds: Iterable[str]) -> Iterator[tuple[str, MapFile]]:
    """The maps of these kinds that there are under a name."""
    for kind in kinds:
        if exists(path := place(name, kind)):
            yield kind, MapFile.read(path)


def other_normal_maps(picture: Path) -> list[Path]:
    """The files with another tool's name for its normal map. Any of them may be plain art."""
    start = str(picture.parent / bare(picture))
    return [Path(start + each) for each in OTHER_NORMAL_ENDINGS if exists(start + each)]


def profiles(picture: Path) -> dict[str, Path]:
    """The lit profiles of knight.png or knight-diffuse.png: knight_left.png, knight-top.png..."""
    name = bare(picture).removesuffix("_diffuse").removesuffix("-diffuse")
    paths = {
        picture.with_name(f"{name}{joint}{word}.png"): side
        for side, words in _SIDES.items()
        for word in words
        for joint in "-_"
    }
    return {side: path for path, side in paths.items() if exists(path)}


def normals_output(
    normals: Pixels,
    green: str = "up",
    height: Plane | None = None,
    unshaded: Pixels | None = None,
    glow: Pixels | None = None,
) -> Output:
    """The file of a green-up normal map, with green turned the way that is asked for."""
    colors = normal_map.flip_green(normals) if green == "down" else normals
    data = map_file.encode(colors, height=height, unshaded=unshaded, glow=glow)
    return Output(data, content=pixels_digest(colors), details={"green": green})


def faces_output(
    faces: Faces, count: int, unshaded: Pixels | None = None, glow: Pixels | None = None
) -> Output:
    """The file of a normal sprite."""
    colors = face_colors(count)
    table = np.column_stack([colors, np.minimum(np.arange(count + 1), 1) * 255]).astype(np.uint8)
    content = pixels_digest(table.view(np.uint32).take(faces)[..., None].view(np.uint8))
    data = map_file.encode(faces, colors, unshaded=unshaded, glow=glow)
    return Output(data, content=content, details={"faces": count})


def height_output(height: Plane, alpha: Pixels) -> Output:
    """The file of a grey height map whose highest point is white."""
    top = max(float(height.max()), 1)
    grey = np.rint(height * (255 / top)).astype(np.uint8)
    return Output(map_file.encode(np.dstack([grey, alpha])), details={"top": top})


def encode_maps(
    name: Path, pixels: Pixels, normals: Normals, faces: Faces, height: Plane, face_count: int = 8
) -> dict[Path, Output]:
    """The files of maps that were measured, not guessed. `bake` keeps them as the artist's."""
    colors = np.dstack([normal_map.encode(normals), pixels[..., 3]])
    colors[pixels[..., 3] == 0] = (128, 128, 255, 0)
    return {
        place(name, "normals"): normals_output(colors),
        place(name, "faces"): faces_output(faces, face_count),
        place(name, "height"): height_output(np.maximum(height, 0), pixels[..., 3]),
    }
