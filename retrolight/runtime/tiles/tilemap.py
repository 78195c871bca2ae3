"""Grids of tiles that draw, and stop light, at a cost set by the view and not by their size."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pygame
from numpy.typing import ArrayLike, NDArray

from retrolight import limits
from retrolight.bake.tiles.layer import TileBaker
from retrolight.errors import RetrolightError
from retrolight.formats.tiled import cells
from retrolight.formats.tiled.projection import ORIENTATIONS, Projection
from retrolight.runtime import checks
from retrolight.runtime.checks import FAR, Checked, FixedAttributes, Point
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.runtime.shadows.shapes import Polygon, TiledWall
from retrolight.runtime.tiles.blending import blend
from retrolight.runtime.tiles.chunks import Chunks, Placed
from retrolight.runtime.tiles.layout import NO_TINT, TileGrid
from retrolight.runtime.tiles.solids import Solids
from retrolight.sprite.sheet import Animation
from retrolight.sprite.sprite import Sprite

EMPTY = -1
_pair = limits.several(limits.between(-FAR, FAR), 2)


class TileMap(FixedAttributes, TiledWall):
    """One layer of tiles. Draw it with `canvas.blit(tiles)`; add it to `canvas.walls` for shadows.

    Tiles whose normals were computed with the default method are baked again with their neighbours,
    so the map shows no seams. Painted normals stay as they are.

    Args:
        tiles: The sprites that it is made of, such as a `Sheet`.
        grid: Rows of numbers into `tiles`, with -1 for none.
        solid: The numbers of the tiles that stop light.
        upright: The numbers of the tiles that stand up from the floor, as a wall's front does.
        pos: Its top-left corner in the world.
        tile_size: The size of a cell; by default that of the first tile. A larger tile stands on
            the bottom left of its cell.
        orientation: "orthogonal", "isometric" or "staggered", as in Tiled.
        flips: For each cell, a sum of the `FLIP_` constants.
        animations: For a tile number, the frames that play in its place.
        offsets: For a tile number, how far it is moved from its cell.
        shapes: For a solid tile's number, the polygons that stop light in place of its whole cell.
            They are measured from the tile's top left.
        tint: What the red, green, blue and alpha of its tiles are multiplied by, each up to 255.

    >>> stone = Sprite.from_pixels(np.full((8, 8, 4), 255, np.uint8))
    >>> room = TileMap([stone], [[0, -1]], solid=[0])
    >>> room[1, 0] = 0
    >>> room.solid_at((12, 3)), room.get_rect().size
    (True, (16, 8))
    """

    FLIP_X, FLIP_Y, FLIP_DIAGONAL = cells.FLIP_X, cells.FLIP_Y, cells.FLIP_DIAGONAL
    pos = Checked(checks.pixel)
    parallax = Checked(_pair)
    """How fast it scrolls in x and y: (1, 1) with the world, and (0, 0) not at all."""
    parallax_origin = Checked(_pair)
    """While the middle of the view is at this point, it is drawn at `pos` whatever its parallax."""
    light_layer = Checked(limits.optional(limits.instance(str, "a layer's name or None")))
    """The layer of the canvas that it is drawn in. `None` is the canvas's current one."""
    tiles: Sequence[Sprite]
    tile_size: tuple[int, int]
    visible: bool
    """Whether it is drawn. It stops light either way."""
    properties: Mapping[str, Any]
    """Its custom properties in Tiled, with those of its groups."""

    def __init__(
        self,
        tiles: Sequence[Sprite],
        grid: ArrayLike,
        solid: Collection[int] = (),
        *,
        upright: Collection[int] = (),
        pos: Point = (0, 0),
        tile_size: tuple[int, int] | None = None,
        orientation: str = "orthogonal",
        flips: ArrayLike = 0,
        animations: Mapping[int, Animation] | None = None,
        offsets: Mapping[int, tuple[int, int]] | None = None,
        shapes: Mapping[int, Sequence[Sequence[Point]]] | None = None,
        tint: Sequence[int] = NO_TINT,
    ) -> None:
        self.tiles = tiles
        numbers = self._numbers("grid", grid)
        if numbers.ndim != 2 or not len(tiles):
            raise RetrolightError("grid must be rows of the same length, and tiles not empty")
        if np.shape(flips) not in ((), numbers.shape):
            raise RetrolightError("flips must be one number, or have the shape of grid")
        for animation in (animations or {}).values():
            self._numbers("animations", animation.frames)
        size = checks.size("tile_size", tile_size or tiles[0].size)
        checked = TileGrid(
            numbers,
            np.array(np.broadcast_to(flips, numbers.shape), np.uint8) & np.uint8(7),
            Projection(size, limits.one_of(ORIENTATIONS[:3])("orientation", orientation)),
            TileBaker(tiles, size),
            dict(animations or {}),
            dict(offsets or {}),
            frozenset(self._numbers("upright", list(upright)).tolist()),
            limits.several(limits.whole(0, 255), 4)("tint", tint),
        )
        self._numbers("shapes", list(shapes or ()))
        polygons = {n: [_polygon(each) for each in own] for n, own in (shapes or {}).items()}
        self._start(checked, self._numbers("solid", list(solid)), polygons)
        self.pos = pos
        checked.baker.prepare(checked.census())

    def _start(
        self, grid: TileGrid, solid: ArrayLike, shapes: Mapping[int, Sequence[Polygon]]
    ) -> None:
        """Set it up from values that have been checked. `load_map` comes in here."""
        self.tiles, self.tile_size, self._grid = grid.baker.tiles, grid.projection.tile_size, grid
        turned = bool((grid.flips & np.uint8(cells.FLIP_DIAGONAL | cells.TURN_120)).any())
        present = np.zeros(len(self.tiles) + 1, bool)  # the last is for EMPTY
        present[grid.numbers] = True
        for number in np.flatnonzero(present[:-1]).tolist():
            grid.allow_for(number, turned)
        is_solid = np.zeros_like(present)
        is_solid[np.asarray(solid, np.intp)] = True
        self._solids, self._chunks = Solids(grid, is_solid, shapes), Chunks(grid)
        self._bounds = pygame.Rect(grid.projection.bounds(*self.size))
        self._affected = [self._chunks]
        """The chunks that an edit can change: its own, and those of the layers that lie on it."""
        self._edits = 0
        self._blend_mode: str | None = None
        self.pos, self.parallax, self.parallax_origin = (0, 0), (1, 1), (0, 0)
        self.visible, self.light_layer, self.properties = True, None, {}

    @property
    def size(self) -> tuple[int, int]:
        """Columns and rows."""
        return self._grid.numbers.shape[1], self._grid.numbers.shape[0]

    @property
    def layers(self) -> "tuple[TileMap, ...]":
        """Itself, so that a map can stand wherever a `Level` can."""
        return (self,)

    def get_rect(self) -> pygame.Rect:
        """The part of the world that it covers."""
        return pygame.Rect(self.pos, self._bounds.size)

    def __getitem__(self, cell: tuple[int, int]) -> int:
        """The tile at (column, row)."""
        return int(self._grid.numbers[self._index(cell)])

    def __setitem__(self, cell: tuple[int, int], tile: int) -> None:
        self.set(cell, tile)

    def set(self, cell: tuple[int, int], tile: int, flips: int = 0) -> None:
        """Change the tile at (column, row). `flips` is a sum of the `FLIP_` constants."""
        grid, solids = self._grid, self._solids
        (row, column), number = self._index(cell), int(self._numbers("tile", tile))
        flips, old = limits.whole(0, 7)("flips", flips), grid.numbers.item(row, column)
        if (old, grid.flips[row, column]) == (number, flips):
            return
        grid.numbers[row, column], grid.flips[row, column] = number, flips
        if number != EMPTY:
            grid.allow_for(number, turned=bool(flips & cells.FLIP_DIAGONAL))
        for chunks in self._affected:
            chunks.edited((column, row))
        shaped = old in solids.shapes or number in solids.shapes
        if shaped or solids.solid[old] != solids.solid[number]:
            self._edits += 1

    def cell_at(self, pos: Point) -> tuple[int, int]:
        """The (column, row) under a point of the world."""
        return self._grid.projection.cell_at(*self._from_origin(pos))

    def cell_rect(self, cell: tuple[int, int]) -> pygame.Rect:
        """The part of the world around the cell at (column, row)."""
        corner = self._grid.projection.corner(*checks.pixel("cell", cell))
        return pygame.Rect(corner, self.tile_size).move(self._origin)

    def solid_at(self, pos: Point) -> bool:
        """Whether a solid tile is under a point of the world."""
        return self._solids.covers(*self._from_origin(pos))

    # ---- As a wall

    def _solid_layers(self) -> "tuple[TileMap, ...]":
        return self.layers

    @property
    def _wall_depth(self) -> int:
        square = self._grid.projection.orientation == "orthogonal"
        return (max if square else min)(self.tile_size) if self._solids.solid.any() else 0

    @property
    def _revision(self) -> object:
        return self._edits, self.pos

    def _solid_rects(self, area: pygame.Rect) -> NDArray[np.intp]:
        x, y = self._origin
        return self._solids.rects(area.move(-x, -y)) + np.array([x, y, 0, 0], np.intp)

    def _solid_polygons(self, area: pygame.Rect) -> list[Polygon]:
        x, y = self._origin
        return [np.add(each, (x, y)) for each in self._solids.polygons(area.move(-x, -y))]

    # ---- As a picture

    def _encoded(self, encoding: Encoding, area: pygame.Rect, time: float) -> Placed:
        """What to draw for `area`, whose middle is the middle of the view."""
        if not self.visible:
            return []
        x, y = self._origin
        if self.parallax != (1, 1):
            x += round((area.centerx - self.parallax_origin[0]) * (1 - self.parallax[0]))
            y += round((area.centery - self.parallax_origin[1]) * (1 - self.parallax[1]))
            if max(abs(x), abs(y)) > 4 * FAR:
                return []
        placed = self._draw(encoding, area.move(-x, -y), time, x, y)
        return blend(encoding, placed, self._blend_mode) if self._blend_mode else placed

    def _draw(self, encoding: Encoding, area: pygame.Rect, time: float, x: int, y: int) -> Placed:
        """What shows in an area of the layer, with the layer's origin at (`x`, `y`)."""
        return self._chunks.draw(encoding, area, time, x, y)

    @property
    def _origin(self) -> tuple[int, int]:
        """The point of the world from which its projection measures."""
        return self.pos[0] - self._bounds.x, self.pos[1] - self._bounds.y

    def _from_origin(self, pos: Point) -> tuple[int, int]:
        (x, y), (left, top) = checks.pixel("pos", pos), self._origin
        return x - left, y - top

    def _index(self, cell: tuple[int, int]) -> tuple[int, int]:
        column, row = checks.pixel("cell", cell)
        if not (0 <= column < self.size[0] and 0 <= row < self.size[1]):
            raise RetrolightError(f"cell {cell} is outside the {self.size[0]}x{self.size[1]} map")
        return row, column

    def _numbers(self, name: str, values: ArrayLike) -> NDArray[np.int32]:
        try:
            numbers = np.array(values, np.int32)
        except (TypeError, ValueError, OverflowError) as error:
            raise RetrolightError(
                f"{name} must hold tile numbers, in rows of one length"
            ) from error
        if numbers.size and not EMPTY <= numbers.min() <= numbers.max() < len(self.tiles):
            raise RetrolightError(f"{name} must hold tile numbers from -1 to {len(self.tiles) - 1}")
        return numbers


def _polygon(points: Sequence[Point]) -> Polygon:
    corners = limits.several(_pair)("each of shapes", points)
    if len(corners) < 3:
        raise limits.refusal("each of shapes", "three or more (x, y) points", points)
    return np.array(corners, np.float64)
