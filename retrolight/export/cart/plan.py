"""What an export to a console works from: a sheet of tiles with its faces and ramps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from retrolight.arrays import Colors, Faces, Indices
from retrolight.colour.oklab import oklab
from retrolight.colour.palette import Palette
from retrolight.formats.art.base import Frame
from retrolight.formats.cart import selection
from retrolight.formats.cart.base import TILE, blank_tiles

Ramps: TypeAlias = list[list[int]]

_DIM_STEPS = 3


@dataclass(frozen=True, eq=False)
class Plan:
    """Art that is laid out for a console."""

    sheet: Indices
    colors: Colors
    faces: Faces
    count: int
    frames: Sequence[Frame]
    sprites: str
    """The frames, as `--sprites` names them."""
    transparent: int | None
    ramps: Ramps
    """Lighter, darker, then the colours after one, two and three steps into the dark."""
    own_ramps: bool
    """Whether the user chose the ramps. If not, they are derived from the colours."""
    notes: list[str] = field(default_factory=list)

    @property
    def columns(self) -> int:
        return int(self.sheet.shape[1]) // TILE

    @property
    def grouped(self) -> bool:
        """Whether the size of every sprite is known. If not, any tiles may be drawn as one."""
        return not selection.has_all(self.sprites)

    @property
    def named(self) -> list[Frame]:
        """The sprites whose size is known."""
        if self.grouped:
            return list(self.frames)
        return selection.select("", self.sprites, self.columns, len(self.sheet) // TILE)[0]

    @property
    def art_tiles(self) -> set[int]:
        """The tiles that are not empty."""
        return set(np.flatnonzero(~blank_tiles(self.sheet, self.transparent)).tolist())

    def covered(self, areas: Iterable[Frame]) -> set[int]:
        """The tiles inside some areas, which may reach past the edges of the sheet."""
        inside = np.zeros((len(self.sheet) // TILE, self.columns), bool)
        for area in areas:
            edges = area.y, area.y + area.height, area.x, area.x + area.width
            top, bottom, left, right = (max(edge // TILE, 0) for edge in edges)
            inside[top:bottom, left:right] = True
        return set(np.flatnonzero(inside).tolist())


def darkest(colors: Colors) -> int:
    """The colour that stands for complete darkness."""
    return int(oklab(colors)[:, 0].argmin())


def ramps(palette: Palette, size: int, first: int = 0) -> Ramps:
    """A palette's tables for a console of `size` colours, in which it starts at `first`.

    >>> ramps(Palette.load(["black", "white"]), 4, first=1)[1]
    [0, 1, 1, 3]
    """
    dims = palette.shadow_table.take(np.arange(1, _DIM_STEPS + 1), axis=1, mode="clip").T
    tables = np.tile(np.arange(size), (2 + _DIM_STEPS, 1))
    tables[:, first : first + len(palette)] = np.array([palette.lighter, palette.darker, *dims])
    tables[:, first : first + len(palette)] += first
    return [row.tolist() for row in tables]
