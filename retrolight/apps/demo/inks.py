"""The demo is drawn in inks: colour codes of one letter. Each palette has a colour for each.

Snapping to the nearest colour would turn wood, clay and skin into one brown on a small palette.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from retrolight.apps.demo.settings import PALETTES
from retrolight.arrays import Normals, Plane
from retrolight.colour.palette import Palette
from retrolight.sprite.sprite import Sprite

Codes = NDArray[np.str_]

CLEAR, OUTLINE = ".", "#"

_GLOWING = "eijxfFE"
# One column for each of PALETTES.
# fmt: off
_INDICES = {
    ".": ( 0,  0,  0,  0,  0,  0,  3),
    "#": ( 0,  1,  0,  0,  0,  0,  3),  # outline
    "W": ( 7, 21,  7, 12,  7, 15,  0),  # white
    "n": (17,  1,  1,  0,  1,  0,  3),  # mortar
    "l": ( 1, 15,  1, 15,  1,  2,  2),  # slate
    "d": (29,  3,  5, 15,  2,  1,  2),  # stone, dark to light
    "s": (13,  4, 13, 14,  4,  4,  2),
    "S": ( 6, 22,  6, 13, 13, 10,  0),
    "0": (16,  1,  1,  0,  1,  0,  3),  # floor: the gaps, the cracks, the stones
    "1": ( 5, 25,  2, 15,  5,  3,  3),
    "2": (22, 23,  4, 14, 13, 10,  2),
    "m": (13, 23, 13, 14, 12,  7,  1),  # steel
    "M": ( 6, 20,  6, 13,  6, 10,  0),
    "v": (20,  3,  2,  1,  2,  1,  3),  # wood
    "w": ( 4,  4,  4,  2,  4,  4,  1),
    "o": (31,  6,  9,  3,  9,  9,  0),
    "c": (25,  5,  9,  3,  9,  9,  0),  # clay
    "k": (15,  7, 15,  4, 15, 12,  2),  # skin and cream
    "y": ( 9,  6,  9,  4, 10, 14,  0),  # gold
    "Y": (10,  8, 10,  4, 10, 14,  0),
    "q": ( 2,  3,  2,  1,  2,  4,  2),  # red
    "r": (24, 27,  8,  2,  8,  6,  1),
    "R": ( 8, 28, 14,  3, 14, 12,  0),
    "b": (28, 17, 12,  9, 12,  8,  1),  # blue
    "B": (12, 18, 12, 10,  6, 13,  0),
    "h": (19, 12,  3,  7,  3,  5,  2),  # green
    "g": ( 3, 11,  3,  6,  3, 11,  1),
    "G": (27,  9, 11,  5, 11, 14,  0),
    "e": ( 7, 20,  7, 11,  7, 15,  0),  # cold glow
    "i": (12, 19, 12, 10,  6, 13,  1),
    "j": (28, 17, 13,  9, 12,  8,  2),
    "x": (24, 27,  8,  2,  8,  6,  2),  # fire, from its edge to its heart
    "f": (25,  5,  9,  3,  9,  9,  1),
    "F": (10,  8, 10,  4, 10, 14,  0),
    "E": ( 7, 21,  7, 12,  7, 15,  0),
}
# fmt: on

# Where a palette has navy as well as brown, shadows are sent that way: cool against the fire.
_DARKER = {"pico8-32": {21: 17, 18: 17, 29: 1}, "db32": {25: 15}, "db16": {10: 3, 3: 2}}


@dataclass(frozen=True, eq=False)
class Drawing:
    """A picture in colour codes, with its shape."""

    codes: Codes
    normals: Normals
    height: Plane
    """Only shadows use it. A prop's is level, so that it casts them but not on itself."""

    def __getitem__(self, window: tuple[slice, slice]) -> "Drawing":
        return Drawing(self.codes[window], self.normals[window], self.height[window])

    def recoded(self, changes: dict[str, str]) -> "Drawing":
        """With each code of `{old: new}` replaced."""
        codes = np.select(
            [self.codes == old for old in changes], list(changes.values()), self.codes
        )
        return Drawing(codes, self.normals, self.height)

    def over(self, ground: "Drawing") -> "Drawing":
        """With another drawing of its size showing where it is clear."""
        clear = self.codes == CLEAR
        return Drawing(
            np.where(clear, ground.codes, self.codes),
            np.where(clear[..., None], ground.normals, self.normals),
            np.where(clear, ground.height, self.height),
        )

    def sprite(self, palette: str) -> Sprite:
        """The drawing in the colours of one of `PALETTES`."""
        table = np.zeros(128, np.uint8)
        table[[ord(code) for code in _INDICES]] = [_index(code, palette) for code in _INDICES]
        indices, drawn = table[self.codes.view(np.uint32)], self.codes != CLEAR
        colors = ramps(palette).colors[indices]
        return Sprite.from_pixels(
            np.dstack([colors, drawn * np.uint8(255)]) * drawn[..., None],
            normals=np.where(drawn[..., None], self.normals, (0, 0, 1)),
            height=self.height,
            palette=ramps(palette),
            indices=indices,
            glow=np.isin(self.codes, list(_GLOWING)),
        )


@cache
def ramps(palette: str) -> Palette:
    """One of `PALETTES`, as the demo lights it."""
    return Palette.load(palette).edit(darker=_DARKER.get(palette), lock=[_index(OUTLINE, palette)])


def color(code: str, palette: str) -> tuple[int, int, int]:
    """The colour of a code.

    >>> color("r", "pico8")
    (255, 0, 77)
    """
    red, green, blue = ramps(palette).colors[_index(code, palette)].tolist()
    return red, green, blue


def _index(code: str, palette: str) -> int:
    return _INDICES[code][PALETTES.index(palette)]
