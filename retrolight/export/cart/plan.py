"""What an export to a console works from: a sheet of tiles with its faces and ramps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np

from retrolight import faces as face_codes
from retrolight.arrays import Colors, Faces, Indices
from retrolight.colour.oklab import oklab
from retrolight.colour.palette import Palette
from retrolight.errors import RetrolightError
from retrolight.formats.art.base import Frame
from retrolight.formats.cart import runs, selection
from retrolight.formats.cart.base import TILE, join, split
from retrolight.formats.maps import normal_map

Ramps: TypeAlias = list[list[int]]

_DIM_STEPS = 3
_STEEPER = np.array([1.35, 1.35, 0.42], np.float32)  # from a lean of 45 degrees to one of 73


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
    """Whether the ramps are other than those that follow from the colours."""
    notes: list[str] = field(default_factory=list)

    @property
    def columns(self) -> int:
        return int(self.sheet.shape[1]) // TILE

    @property
    def grouped(self) -> bool:
        """Whether the size of every sprite is known. If not, any tiles may be drawn as one."""
        return "all" not in "".join(self.sprites.lower().split()).split(",")


@dataclass(frozen=True, eq=False)
class Storage:
    """Where a plan's faces go."""

    inks: list[int]
    """The palette index in which each face is painted."""
    painted: Indices
    """Every tile's faces in those colours, as (tile, y, x)."""
    below: dict[int, int]
    """By tile, the tile of the sheet that holds its faces."""
    packed: list[int]
    """The tiles whose faces go in the code."""

    @property
    def lit(self) -> list[int]:
        return sorted([*self.below, *self.packed])

    @property
    def text(self) -> str:
        """The packed faces."""
        return runs.pack(self.painted[self.packed])

    def on(self, sheet: Indices) -> Indices:
        """A sheet with the faces painted in."""
        tiles = split(sheet)
        tiles[list(self.below.values())] = self.painted[list(self.below)]
        return join(tiles, sheet.shape[1] // TILE)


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


def face_inks(colors: Colors, count: int) -> list[int]:
    """For each face, its own colour of the first 16 that looks most like it on a normal map.

    Colour 0 is kept for flat pixels. The model is a steep face, whose colour is strong.
    """
    if len(colors) <= count:
        raise RetrolightError(f"{count} faces need {count + 1} colours; add some to the palette")
    steep = normal_map.encode(face_codes.directions(count)[1:] * _STEEPER)
    gaps = oklab(steep[:, None]) - oklab(colors[None, 1:16])
    cost = np.linalg.norm(gaps * (0.3, 1, 1), axis=-1)  # hue matters more than lightness
    chosen = [0] * count
    for _ in range(count):
        face, color = divmod(int(cost.argmin()), cost.shape[1])
        chosen[face] = color + 1
        cost[face], cost[:, color] = np.inf, np.inf
    return chosen


def store(
    plan: Plan,
    inks: list[int],
    free: set[int],
    before: dict[int, int],
    repainted: dict[int, Indices],
) -> Storage:
    """Put faces directly below their sprites where the tiles are `free`, and pack the rest.

    `before` is where an earlier export put them. Repainted faces always stay on the sheet.
    """
    painted = split(np.array([0, *inks], np.uint8)[plan.faces])
    for tile, pixels in repainted.items():
        painted[tile] = pixels
    lit = {*np.flatnonzero(painted.any(axis=(1, 2))).tolist(), *repainted}
    below = {tile: before[tile] for tile in repainted}
    free = free - set(below.values())
    wanted: dict[int, int] = {}
    for frame in plan.frames:
        tiles = selection.tiles(frame, plan.columns)
        under = selection.tiles(replace(frame, y=frame.y + frame.height), plan.columns)
        homes = {tile: at for tile, at in zip(tiles, under, strict=True) if tile not in below}
        if not lit.isdisjoint(tiles) and free.issuperset(homes.values()):
            wanted |= homes
            free -= set(homes.values())
    # On a crowded sheet an empty tile may be the corner of a large sprite that nobody named.
    if not plan.grouped and not lit <= {*wanted, *below}:
        wanted = {tile: at for tile, at in wanted.items() if before.get(tile) == at}
    below = dict(sorted((below | wanted).items()))
    return Storage(inks, painted, below, sorted(lit - set(below)))


def shelve(sizes: Sequence[tuple[int, int]], width: int, gaps: bool = False) -> list[Frame]:
    """Places for sprites in rows. With `gaps`, each row has as much room again below it.

    >>> [(frame.x, frame.y) for frame in shelve([(16, 8), (8, 8), (16, 8)], 24, gaps=True)]
    [(0, 0), (16, 0), (0, 16)]
    """
    frames = []
    x = y = tallest = 0
    for across, down in sizes:
        if x + across > width:
            x, y, tallest = 0, y + tallest * (1 + gaps), 0
        frames.append(Frame(x, y, across, down))
        x, tallest = x + across, max(tallest, down)
    return frames
