"""Grids of tiles that draw, and stop light, at a cost set by the view and not by their size."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pygame
from numpy.typing import ArrayLike, NDArray

from retrolight.errors import RetrolightError
from retrolight.runtime import checks
from retrolight.runtime.checks import FixedAttributes, Point
from retrolight.runtime.gbuffer import encoded
from retrolight.runtime.gbuffer.encoded import EncodedSprite
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.runtime.shadows.walls import TiledWall
from retrolight.sprite.sheet import Animation
from retrolight.sprite.sprite import Sprite

EMPTY = -1
_CHUNK = 128  # pixels across a block of tiles that is drawn as one
_X, _Y, _DIAGONAL = 4, 2, 1

Placed = list[tuple[EncodedSprite, int, int]]


class TileMap(FixedAttributes, TiledWall):
    """One layer of tiles. Draw it with `canvas.blit(tiles)`; add it to `canvas.walls` for shadows.

    Args:
        tiles: The sprites that it is made of, such as a `Sheet`.
        grid: Rows of numbers into `tiles`, with -1 for none.
        solid: The numbers of the tiles that stop light.
        pos: Its top-left corner in the world.
        tile_size: The size of a cell; by default that of the first tile. A larger tile stands on
            the bottom left of its cell.
        flips: For each cell, a sum of the `FLIP_` constants.
        animations: For a tile number, the frames that play in its place.
        offsets: For a tile number, how far it is moved from its cell.

    >>> stone = Sprite.from_pixels(np.full((8, 8, 4), 255, np.uint8))
    >>> room = TileMap([stone], [[0, -1]], solid=[0])
    >>> room[1, 0] = 0
    >>> room.solid_at((12, 3)), room.get_rect().size
    (True, (16, 8))
    """

    FLIP_X, FLIP_Y, FLIP_DIAGONAL = _X, _Y, _DIAGONAL
    pos = checks.Checked(checks.pixel)
    tiles: Sequence[Sprite]
    tile_size: tuple[int, int]
    visible: bool
    """Whether it is drawn. It stops light either way."""

    def __init__(
        self,
        tiles: Sequence[Sprite],
        grid: ArrayLike,
        solid: Collection[int] = (),
        *,
        pos: Point = (0, 0),
        tile_size: tuple[int, int] | None = None,
        flips: ArrayLike = 0,
        animations: Mapping[int, Animation] | None = None,
        offsets: Mapping[int, tuple[int, int]] | None = None,
    ) -> None:
        self.tiles = tiles
        self._grid = self._numbers("grid", grid)
        if self._grid.ndim != 2 or not len(tiles):
            raise RetrolightError("grid must be rows of the same length, and tiles not empty")
        if np.shape(flips) not in ((), self._grid.shape):
            raise RetrolightError("flips must be one number, or have the shape of grid")
        self._flips = np.array(np.broadcast_to(flips, self._grid.shape), np.uint8)
        self._solid = np.zeros(len(tiles) + 1, bool)  # the last is for EMPTY
        self._solid[self._numbers("solid", list(solid))] = True
        self._animations = dict(animations or {})
        for animation in self._animations.values():
            self._numbers("animations", animation.frames)
        self.pos = pos
        self.tile_size = checks.size("tile_size", tile_size or tiles[0].size)
        self.visible = True
        self._offsets = dict(offsets or {})
        self._overhang = 0
        """How far any tile that has been used reaches out of its cell."""
        for number in np.flatnonzero(np.bincount(self._grid.ravel() + 1)[1:]).tolist():
            self._allow_for(number, turned=bool(self._flips.any()))
        self._cells = max(_CHUNK // max(self.tile_size), 1)
        self._chunks: dict[tuple[int, int], tuple[Hashable, Placed, list[tuple[int, int]]]] = {}
        self._edits = 0

    @property
    def size(self) -> tuple[int, int]:
        """Columns and rows."""
        return self._grid.shape[1], self._grid.shape[0]

    @property
    def layers(self) -> "tuple[TileMap, ...]":
        """Itself, so that a map can stand wherever a `Level` can."""
        return (self,)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_chunks": {}}  # Surfaces cannot be pickled

    def get_rect(self) -> pygame.Rect:
        """The part of the world that it covers."""
        (columns, rows), (width, height) = self.size, self.tile_size
        return pygame.Rect(self.pos, (columns * width, rows * height))

    def __getitem__(self, cell: tuple[int, int]) -> int:
        """The tile at (column, row)."""
        return int(self._grid[self._index(cell)])

    def __setitem__(self, cell: tuple[int, int], tile: int) -> None:
        self.set(cell, tile)

    def set(self, cell: tuple[int, int], tile: int, flips: int = 0) -> None:
        """Change the tile at (column, row). `flips` is a sum of the `FLIP_` constants."""
        index, number = self._index(cell), self._numbers("tile", tile)
        self._edits += bool(self._solid[self._grid[index]] != self._solid[number])
        self._grid[index], self._flips[index] = number, flips
        if number != EMPTY:
            self._allow_for(int(number), turned=bool(flips))
        self._chunks.pop((index[1] // self._cells, index[0] // self._cells), None)

    def cell_at(self, pos: Point) -> tuple[int, int]:
        """The (column, row) under a point of the world."""
        x, y = checks.pixel("pos", pos)
        return (x - self.pos[0]) // self.tile_size[0], (y - self.pos[1]) // self.tile_size[1]

    def solid_at(self, pos: Point) -> bool:
        """Whether a solid tile is under a point of the world."""
        column, row = self.cell_at(pos)
        within = 0 <= column < self.size[0] and 0 <= row < self.size[1]
        return within and bool(self._solid[self._grid[row, column]])

    def _solid_layers(self) -> "tuple[TileMap, ...]":
        return self.layers

    @property
    def _wall_depth(self) -> int:
        return max(self.tile_size) if self._solid.any() else 0

    @property
    def _revision(self) -> object:
        return self._edits, self.pos

    def _solid_rects(self, area: pygame.Rect) -> NDArray[np.intp]:
        """Rows of (x, y, width, height): each run of solid tiles that touches `area`."""
        columns, rows = self._range(area)
        solid = self._solid[self._grid[rows.start : rows.stop, columns.start : columns.stop]]
        row, column = np.nonzero(np.diff(solid, axis=1, prepend=False, append=False))
        runs = [column[::2] + columns.start, row[::2] + rows.start, column[1::2] - column[::2]]
        cells = np.stack([*runs, np.ones_like(runs[0])], axis=1)
        return np.asarray(cells * (self.tile_size * 2) + (*self.pos, 0, 0), np.intp)

    def _encoded(self, encoding: Encoding, area: pygame.Rect, time: float) -> Placed:
        """What to draw for the tiles that show in `area`."""
        left, top = self.pos
        if not self.visible:
            return []
        if self._overhang:
            # Large tiles overlap in the order of their rows, which blocks would upset.
            columns, rows = self._range(area.inflate(2 * self._overhang, 2 * self._overhang))
            shown = [(column, row) for row in rows for column in columns]
            return self._placed(encoding, shown, left, top, time)
        cells = self._cells
        columns, rows = (
            range(span.start // cells, -(-span.stop // cells)) for span in self._range(area)
        )
        placed: Placed = []
        for key in product(columns, rows):
            chunk = self._chunks.pop(key, None)  # put back last, as the most recently used
            if not chunk or chunk[0] != encoding.key:
                chunk = encoding.key, *self._chunk(encoding, *key)
            self._chunks[key] = _, still, animated = chunk
            placed += [(part, x + left, y + top) for part, x, y in still]
            if animated:
                placed += self._placed(encoding, animated, left, top, time)
        while len(self._chunks) > 2 * len(columns) * len(rows) + 16:
            del self._chunks[next(iter(self._chunks))]
        return placed

    def _allow_for(self, number: int, turned: bool) -> None:
        animation = self._animations.get(number)
        for frame in animation.frames if animation else [number]:
            size = self.tiles[frame].size
            excess = np.subtract((max(size),) * 2 if turned else size, self.tile_size).max()
            moved = max(map(abs, self._offsets.get(frame, (0, 0))))
            self._overhang = max(self._overhang, max(int(excess), 0) + moved)

    def _chunk(
        self, encoding: Encoding, across: int, down: int
    ) -> tuple[Placed, list[tuple[int, int]]]:
        """A block's still tiles, merged if they can be, and its animated cells."""
        cells, (width, height) = self._cells, self.tile_size
        first, top = across * cells, down * cells
        block = self._grid[top : top + cells, first : first + cells]
        moving = np.isin(block, list(self._animations))
        still, animated = (
            [(first + column, top + row) for row, column in np.argwhere(chosen).tolist()]
            for chosen in (~moving, moving)
        )
        x, y = first * width, top * height
        parts = self._placed(encoding, still, -x, -y, 0)
        if parts and not any(part.translucent for part, _, _ in parts):
            parts = [
                (
                    encoded.merge(encoding, (block.shape[1] * width, len(block) * height), parts),
                    0,
                    0,
                )
            ]
        return [(part, dx + x, dy + y) for part, dx, dy in parts], animated

    def _placed(
        self, encoding: Encoding, cells: list[tuple[int, int]], left: int, top: int, time: float
    ) -> Placed:
        width, height = self.tile_size
        placed = []
        for column, row in cells:
            number = self._grid.item(row, column)
            if number == EMPTY:
                continue
            if number in self._animations:
                number = self._animations[number].at(time)
            tile = flipped(self.tiles[number], self._flips.item(row, column))
            dx, dy = self._offsets.get(number, (0, 0))
            x, y = left + column * width + dx, top + (row + 1) * height - tile.size[1] + dy
            placed.append((encoded.of_sprite(encoding, tile), x, y))
        return placed

    def _range(self, area: pygame.Rect) -> tuple[range, range]:
        """The columns and rows that touch an area."""
        (left, top), (width, height), (columns, rows) = self.pos, self.tile_size, self.size
        return (
            range(*_span(area.left - left, area.right - left, width, columns)),
            range(*_span(area.top - top, area.bottom - top, height, rows)),
        )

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


def flipped(tile: Sprite, flips: int) -> Sprite:
    """A tile under Tiled's flags: first x and y change places, then it is mirrored."""
    if not flips:
        return tile
    if flips & _DIAGONAL:
        tile = tile.rotate(90).flip(y=True)
    return tile.flip(x=bool(flips & _X), y=bool(flips & _Y))


def _span(low: int, high: int, step: int, count: int) -> tuple[int, int]:
    first = min(max(low // step, 0), count)
    return first, min(max(-(-high // step), first), count)
