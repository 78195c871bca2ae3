"""Every sprite of the demo, by name, in any of its palettes."""

from collections.abc import Callable
from functools import cache

from retrolight.apps.demo import grids, lathe, masonry, village
from retrolight.apps.demo.inks import Drawing
from retrolight.apps.demo.settings import PALETTES
from retrolight.assets.load import load
from retrolight.sprite.sheet import Sheet
from retrolight.sprite.sprite import Sprite

_DIM = {"s": "l", "d": "l", "2": "l", "1": "n", "0": "n", "h": "n"}


def _dungeon_tiles() -> list[Drawing]:
    floor = masonry.tiles(masonry.flagstones(64, 64, (8, 4), moss=0))
    faces = [masonry.wall_faces(), *(masonry.lava(frame / 4) for frame in range(4))]
    return [
        *floor,
        *(tile for picture in faces for tile in masonry.tiles(picture)),
        *(masonry.kerb(sides) for sides in range(16)),
        masonry.roof(),
        *(door.over(floor[0]) for door in grids.drawn("door")),
    ]


def _three_ways() -> list[Drawing]:
    exact = lathe.turned(lathe.PROFILES["amphora"], repeats=14)
    pixels = exact.sprite(PALETTES[0]).pixels
    guesses = [load(pixels, method=method) for method in ("outline", "brightness")]
    return [*(Drawing(exact.codes, guess.normals, guess.height) for guess in guesses), exact]


_BUILT: dict[str, Callable[[], list[Drawing]]] = {
    "room": lambda: masonry.tiles(masonry.room(320, 160, wall=56)),
    "gallery": lambda: masonry.tiles(masonry.room(320, 160, wall=104).recoded(_DIM)),
    "tiles": _dungeon_tiles,
    "methods": _three_ways,
    "carpet": lambda: [masonry.carpet()],
    "gate": lambda: [masonry.gate()],
}


@cache
def sheet(name: str, palette: str) -> Sheet:
    """The frames of one thing. With "plain " before its name, it is baked as a user's art is.

    >>> len(sheet("hero", "pico8")), sheet("hero", "pico8")[0].size
    (12, (16, 16))
    """
    if name.startswith("plain "):
        return Sheet(tuple(_plain(name.removeprefix("plain "), palette)))
    return Sheet(tuple(each.sprite(palette) for each in _drawings(name)))


def sprite(name: str, palette: str) -> Sprite:
    """The first frame of one thing."""
    return sheet(name, palette)[0]


def _plain(name: str, palette: str) -> list[Sprite]:
    """Only the pixels of a thing, loaded with the default settings, and with its flames glowing."""
    if name in village.PICTURES:
        return [load(village.PICTURES[name](), palette=palette).glowing(*village.GLOWING)]
    drawn = sheet(name, PALETTES[0])
    sprites = [load(each.pixels, palette=palette) for each in drawn]
    return [each.glowing() for each in sprites] if name in ("flame", "crystal") else sprites


@cache
def _drawings(name: str) -> list[Drawing]:
    if name in lathe.PROFILES:
        return [lathe.turned(lathe.PROFILES[name])]
    return _BUILT[name]() if name in _BUILT else grids.drawn(name)
