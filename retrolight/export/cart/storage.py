"""Where the faces of a cart go: into a string in its code, or onto its sheet if that is safe."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from retrolight import faces as face_codes
from retrolight.arrays import Colors, Indices
from retrolight.colour.oklab import oklab
from retrolight.errors import RetrolightError
from retrolight.export.cart.analysis.drawing import SheetUse
from retrolight.export.cart.plan import Plan
from retrolight.formats.art.base import Frame
from retrolight.formats.cart import runs, selection
from retrolight.formats.cart.base import TILE, join, split
from retrolight.formats.maps import normal_map

_STEEPER = np.array([1.35, 1.35, 0.42], np.float32)  # from a lean of 45 degrees to one of 73


@dataclass(frozen=True, eq=False)
class Storage:
    """The faces of a plan, and where each tile of them is kept."""

    face_colors: list[int]
    """The palette index in which each face is painted."""
    painted: Indices
    """Every tile's faces in those colours, as (tile, y, x)."""
    below: dict[int, int]
    """By tile, the tile of the sheet that holds its faces."""
    packed: list[int]
    """The tiles whose faces go in the code."""

    @property
    def lit(self) -> list[int]:
        """The tiles that have faces."""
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


def choose_face_colors(colors: Colors, count: int) -> list[int]:
    """Give each face a colour of its own among the first 16, as near as possible to the colour
    that it has on a normal map. Colour 0 is kept for flat pixels."""
    if len(colors) <= count:
        raise RetrolightError(f"{count} faces need {count + 1} colours; add some to the palette")
    # A steep face has a strong colour, which is easier to match.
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
    face_colors: list[int],
    free: Collection[int] = (),
    repainted: Mapping[int, tuple[int, Indices]] | None = None,
) -> Storage:
    """Put faces directly below their sprites where those tiles are `free`, and pack the rest.

    `repainted` gives, by tile, the place and pixels of faces that the artist changed.
    """
    painted = split(np.array([0, *face_colors], np.uint8)[plan.faces])
    below = {}
    for tile, (at, pixels) in (repainted or {}).items():
        below[tile], painted[tile] = at, pixels
    lit = set(np.flatnonzero(painted.any(axis=(1, 2))).tolist())
    free = set(free) - set(below.values())
    for frame in plan.frames:
        tiles = selection.tiles(frame, plan.columns)
        under = selection.tiles(replace(frame, y=frame.y + frame.height), plan.columns)
        homes = {tile: at for tile, at in zip(tiles, under, strict=True) if tile not in below}
        if not lit.isdisjoint(tiles) and free.issuperset(homes.values()):
            below |= homes
            free -= set(homes.values())
    return Storage(face_colors, painted, dict(sorted(below.items())), sorted(lit - set(below)))


def spare_tiles(plan: Plan) -> set[int]:
    """The tiles that are empty, and no part of a sprite that is being lit."""
    return set(range(plan.sheet.size // 64)) - plan.art_tiles - plan.covered(plan.frames)


def within_reach(plan: Plan, drawing: SheetUse | None) -> set[int]:
    """The tiles that a game could draw as the empty part of a larger sprite.

    `drawing` is None if the game's code is not in the cart.
    """
    if drawing and drawing.anywhere:
        return set(range(plan.sheet.size // 64))
    unnamed = plan.art_tiles - plan.covered(plan.named)
    # Art that the user left out, or whose size nothing tells, may go on into the next tile.
    left_out = unnamed - plan.covered(plan.frames) if drawing else unnamed
    areas = [*_around(left_out, 2, 2, plan.columns)]
    for across, down in drawing.sizes if drawing else ():
        areas += _around(unnamed, across, down, plan.columns)
        areas += [Frame(frame.x, frame.y, across * TILE, down * TILE) for frame in plan.named]
    return plan.covered(areas)


def _around(tiles: Iterable[int], across: int, down: int, columns: int) -> Iterable[Frame]:
    """For each tile, the area of all the sprites of this size that contain it."""
    for tile in tiles:
        row, column = divmod(tile, columns)
        corner = (column - across + 1) * TILE, (row - down + 1) * TILE
        yield Frame(*corner, (2 * across - 1) * TILE, (2 * down - 1) * TILE)
