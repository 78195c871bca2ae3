"""Work out what a part of a tile layer shows: which sprite goes where, and how each is lit."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import inside
from retrolight.bake.options import Options
from retrolight.bake.tiles.borders import STEPS
from retrolight.bake.tiles.figures import EMPTY, OUTSIDE, Figure, normalised
from retrolight.bake.tiles.layer import TileBaker, flipped
from retrolight.bake.tiles.pieces import Cell
from retrolight.formats.tiled.cells import FLIP_DIAGONAL, TURN_120
from retrolight.formats.tiled.projection import Projection
from retrolight.runtime.gbuffer import painted
from retrolight.runtime.gbuffer.painted import PaintedLight
from retrolight.sprite.sheet import Animation
from retrolight.sprite.sprite import Sprite

NO_TINT = (255, 255, 255, 255)
TALLEST_WALL = 4
"""Cells. A taller column of upright tiles runs into the distance, and only its end stands."""

_GROUND_AREA = 0.7, 1.75
"""The least and most of a cell's area that a tile covers if it is ground, not a block or a prop."""

_PART_GROUND, _ALL_GROUND = 0.3, 0.9  # shares of a tile that look like the ground below it


@dataclass(frozen=True, eq=False)
class Piece:
    """A tile as it is drawn."""

    sprite: Sprite
    dx: int
    dy: int
    """Where it is, from the top left of its cell's box."""
    ground: Sprite | None
    """If it is terrain, the untinted tile, which shapes the terrain around it."""
    options: Options | None
    """If its own normals give way to those of the terrain, the settings for that."""
    painted: PaintedLight | None
    """If it is in a figure with painted light, that of the whole figure, from its own top left."""


class Placement(NamedTuple):
    """A piece, with the top left of its cell's box."""

    piece: Piece
    x: int
    y: int
    foot: int | None
    """If it stands upright: the rows from the top of its cell's box down to the floor before it."""


class _FigureTile(NamedTuple):
    """One cell of a figure."""

    sprite: Sprite
    painted: PaintedLight | None


class Arrangement(NamedTuple):
    """A part of a layer."""

    placed: tuple[Placement, ...]
    borrowed: tuple[Placement, ...]
    """Tiles of other layers into which the terrain runs on. They shape it, but are not drawn."""
    depends_on: pygame.Rect
    """The columns and rows that were looked at."""


@dataclass(eq=False)
class TileGrid:
    """The cells of a layer, with all that decides how they look."""

    numbers: NDArray[np.int32]
    flips: NDArray[np.uint8]
    projection: Projection
    baker: TileBaker
    animations: Mapping[int, Animation]
    offsets: Mapping[int, tuple[int, int]]
    upright: Collection[int]
    tint: tuple[int, ...]
    others: "list[TileGrid]" = field(default_factory=list)
    """The level's other layers whose cells lie exactly on these, from the top down."""
    above: int = 0
    """How many of `others` are drawn over it."""
    overhang: int = 0
    """How far any tile that has been used reaches out of its cell's box."""
    has_shapes: bool = False
    """Whether any tile that has been used could be part of a figure."""
    used: set[int] = field(default_factory=set)
    """The tiles that have been in it, and the frames of their animations."""
    _pieces: dict[tuple[int, _FigureTile | None], Piece] = field(default_factory=dict)
    _painted: dict[Figure, PaintedLight | None] = field(default_factory=dict)

    @property
    def overlaps(self) -> bool:
        """Whether its tiles can cover each other."""
        return bool(self.overhang) or self.projection.orientation != "orthogonal"

    @property
    def is_square(self) -> bool:
        """Whether its cells are rectangles in rows, and its tiles are not moved out of them."""
        return self.projection.orientation == "orthogonal" and self.used.isdisjoint(self.offsets)

    def allow_for(self, number: int, turned: bool) -> None:
        """Take note of a tile that is put into the grid."""
        animation, size = self.animations.get(number), self.projection.tile_size
        for frame in animation.frames if animation else [number]:
            width, height = self.baker.size_of(frame)
            if turned:
                hexagonal = self.projection.orientation == "hexagonal"
                width = height = (
                    math.ceil(math.hypot(width, height)) if hexagonal else max(width, height)
                )
            moved = max(map(abs, self.offsets.get(frame, (0, 0))))
            self.overhang = max(self.overhang, max(width - size[0], height - size[1], 0) + moved)
            self.has_shapes = self.has_shapes or not self.baker.finder.is_opaque(frame * 16)
            self.used.add(frame)

    def census(self) -> Counter[Figure]:
        """The figures that are worth baking ahead. There are none if the tiles are stored."""
        found = filter(None, map(self.baker.rebake, self.used))
        if self.projection.orientation != "orthogonal" or all(each.stored for each in found):
            return Counter()
        return (
            self.baker.census(self.numbers, self.flips, self.animations)
            if self.has_shapes
            else Counter()
        )

    def cells_in(self, area: pygame.Rect) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The columns and rows of the tiles that may show in an area, in the order of drawing."""
        reach, projection = area.inflate(2 * self.overhang, 2 * self.overhang), self.projection
        span = self._span(area).clip((0, 0), self.numbers.shape[::-1])
        rows, columns = np.nonzero(
            self.numbers[span.top : span.bottom, span.left : span.right] >= 0
        )
        columns, rows = columns + span.left, rows + span.top
        if self.overlaps:
            (x, y), (width, height) = projection.corner(columns, rows), projection.tile_size
            near = (
                (x < reach.right)
                & (x + width > reach.x)
                & (y < reach.bottom)
                & (y + height > reach.y)
            )
            order = projection.draw_order(columns[near], rows[near])
            columns, rows = columns[near][order], rows[near][order]
        return columns, rows

    def lay_out(self, area: pygame.Rect, time: float) -> Arrangement:
        """What shows in an area, measured from its top left."""
        numbers, flips, animations = self.numbers, self.flips, self.animations
        height, width = numbers.shape

        def code_at(column: int, row: int) -> int:
            if not (0 <= column < width and 0 <= row < height):
                return OUTSIDE
            number = numbers.item(row, column)
            if number in animations:
                number = animations[number].at(time)
            return EMPTY if number < 0 else number * 16 + flips.item(row, column)

        columns, rows = self.cells_in(area)
        xs, ys = self.projection.corner(columns, rows)
        square = self.projection.orientation == "orthogonal"
        terrain: set[Cell] = set()
        in_figures: dict[Cell, tuple[_FigureTile, int]] = {}
        placed = []
        cells = list(zip(columns.tolist(), rows.tolist(), strict=True))
        for cell, x, y in zip(cells, (xs - area.x).tolist(), (ys - area.y).tolist(), strict=True):
            code = code_at(*cell)
            if square and self.has_shapes and cell not in terrain and cell not in in_figures:
                self._trace(code_at, cell, terrain, in_figures)
            in_figure, base = in_figures.get(cell, (None, 0))
            piece = self._piece(code, in_figure)
            foot = None
            if numbers.item(cell[1], cell[0]) in self.upright:
                foot = base if in_figure else self._foot(cell, code_at)
            placed.append(Placement(piece, x, y, foot))

        read = self._span(area)
        read.unionall_ip(
            [read, *(pygame.Rect(x - 1, y - 1, 3, 3) for x, y in (*terrain, *in_figures))]
        )
        borrowed = tuple(self._borrowed(area, code_at)) if self.others and placed else ()
        reach = 2 * max(TALLEST_WALL * bool(self.upright), 2 * bool(self.others))
        return Arrangement(tuple(placed), borrowed, read.inflate(4 * bool(self.others), reach))

    def _borrowed(
        self, area: pygame.Rect, code_at: Callable[[int, int], int]
    ) -> Iterator[Placement]:
        """Fill the open cells beside the terrain where another layer hides its end, or carries on
        its picture.

        Artists often patch a floor on a second layer, or lay only the rim of a hill there and let
        the grass below be its top. Neither has an edge where its tiles end.
        """
        finder, span = self.baker.finder, self._span(area)
        rows, columns = self.numbers.shape
        around = span.inflate(4, 4).clip(0, 0, columns, rows)
        cells = product(range(around.left, around.right), range(around.top, around.bottom))
        codes = {cell: code_at(*cell) for cell in cells}
        opaque = {cell for cell, code in codes.items() if finder.is_opaque(code)}
        above = self.others[: self.above]
        filled: dict[Cell, int] = {}
        for (column, row), code in codes.items() if len(opaque) < len(codes) else ():
            for side in finder.broad_sides(code):
                dx, dy = STEPS[side]
                x, y = column + dx, row + dy
                if (x, y) not in codes or finder.joined(code, side, codes[x, y]):
                    continue
                if (column, row) in opaque and self._opaque_in(above, x, y) != EMPTY:
                    filled[x, y] = code  # where it ends cannot be seen
                elif finder.continues(code, side, other := self._opaque_in(self.others, x, y)):
                    filled[x, y] = other
                else:
                    continue
                for corner in (x + dy, y + dx), (x - dy, y - dx):
                    if corner in codes and self._opaque_in(self.others, *corner) != EMPTY:
                        filled.setdefault(corner, filled[x, y])
        for cell, code in filled.items():
            if span.collidepoint(cell) and cell not in opaque:
                x, y = self.projection.corner(*cell)
                yield Placement(self._piece(code, None), x - area.x, y - area.y, None)

    def _opaque_in(self, layers: "list[TileGrid]", column: int, row: int) -> int:
        """The code of the first opaque tile that some layers have in a cell, or `EMPTY`."""
        height, width = self.numbers.shape
        for layer in layers if 0 <= column < width and 0 <= row < height else ():
            code = layer.numbers.item(row, column) * 16 + layer.flips.item(row, column)
            if self.baker.finder.is_opaque(code):
                return code
        return EMPTY

    def _merges_with_ground(self, cells: Mapping[Cell, int]) -> bool:
        """Whether a shape is partly the ground below it, as a small hill or a bit of cliff is."""
        finder, below = self.baker.finder, self.others[self.above :]
        for (column, row), code in cells.items() if below else ():
            alike = finder.likeness(code, self._opaque_in(below, column, row))
            if alike >= _ALL_GROUND:
                return True
            for side, (dx, dy) in enumerate(STEPS) if alike >= _PART_GROUND else ():
                x, y = column + dx, row + dy
                if (x, y) not in cells and finder.continues(
                    code, side, self._opaque_in(below, x, y)
                ):
                    return True
        return False

    def _span(self, area: pygame.Rect) -> pygame.Rect:
        """The columns and rows from which a tile could reach an area."""
        reach = area.inflate(2 * self.overhang, 2 * self.overhang)
        columns, rows = self.projection.span(*reach.topleft, *reach.bottomright)
        return pygame.Rect(columns.start, rows.start, len(columns), len(rows))

    def _trace(
        self,
        code_at: Callable[[int, int], int],
        cell: Cell,
        terrain: set[Cell],
        in_figures: dict[Cell, tuple[_FigureTile, int]],
    ) -> None:
        """Add a cell, and those that are joined to it, to the terrain or to the figures."""
        finder = self.baker.finder
        if finder.pixels(code_at(*cell)) is None or not (
            cells := finder.trace(code_at, cell, terrain)
        ):
            return
        figure, (left, top) = normalised(cells)
        if self._merges_with_ground(cells) or not (sprites := self.baker.sprites(figure)):
            terrain.update(cells)
            return
        (width, height), last = self.projection.tile_size, max(row for _, row in sprites)
        base = 0
        if self.upright:
            base = max(_lowest(sprite) for (_, row), sprite in sprites.items() if row == last)
        if figure not in self._painted:
            parts = [(each, x * width, y * height) for (x, y), each in sprites.items()]
            self._painted[figure] = painted.fit(parts)
        light = self._painted[figure]
        for (column, row), sprite in sprites.items():
            tile = _FigureTile(sprite, light and light.moved(-column * width, -row * height))
            in_figures[left + column, top + row] = tile, (last - row) * height + base

    def _foot(self, cell: Cell, code_at: Callable[[int, int], int]) -> int | None:
        """A wall's front stands on the lowest of the upright tiles in its column."""
        (column, row), height = cell, self.projection.tile_size[1]
        if self.projection.orientation != "orthogonal":
            return height

        def run(step: int) -> int:
            rows = (row + step * count for count in range(1, TALLEST_WALL + 1))
            for count, other in enumerate(rows):
                if (
                    code_at(column, other) < 0
                    or self.numbers.item(other, column) not in self.upright
                ):
                    return count
            return TALLEST_WALL

        below = run(1)
        if below and run(-1) + 1 + below > TALLEST_WALL:
            return None
        lowest = self._piece(code_at(column, row + below), None)
        return below * height + lowest.dy + _lowest(lowest.sprite)

    def _piece(self, code: int, in_figure: _FigureTile | None) -> Piece:
        if (piece := self._pieces.get((code, in_figure))) is None:
            piece = self._pieces[code, in_figure] = self._new_piece(code, in_figure)
        return piece

    def _new_piece(self, code: int, in_figure: _FigureTile | None) -> Piece:
        number, flips = divmod(code, 16)
        hexagonal = self.projection.orientation == "hexagonal"
        turn = 60 * bool(flips & FLIP_DIAGONAL) + 120 * bool(flips & TURN_120) if hexagonal else 0
        unturned, light = in_figure or (
            flipped(self.baker.tiles[number], flips & ~(FLIP_DIAGONAL * hexagonal)),
            None,
        )
        sprite = unturned.rotate(-turn)
        dx, dy = self.offsets.get(number, (0, 0))
        dx += (unturned.size[0] - sprite.size[0]) // 2
        dy += (
            (unturned.size[1] - sprite.size[1]) // 2
            + self.projection.tile_size[1]
            - unturned.size[1]
        )
        ground = None if in_figure or not self._is_ground(unturned) else sprite
        options = self.baker.terrain_options(number) if ground else None
        if options and sprite.unshaded is not None:  # estimated for a shape that it no longer has
            sprite = replace(sprite, unshaded=None)
        return Piece(tinted(sprite, self.tint), dx, dy, ground, options, light)

    def _is_ground(self, tile: Sprite) -> bool:
        """Whether a tile that is in no figure is terrain, and not a thing that stands alone."""
        if self.projection.orientation == "orthogonal":
            fills = all(np.greater_equal(tile.size, self.projection.tile_size))
            return tile.size == self.projection.tile_size or (
                fills and bool(inside(tile.pixels).all())
            )
        x, y = np.transpose(self.projection.outline)
        cell = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
        shown = inside(tile.pixels)
        spans = shown.any(axis=0).sum() >= 0.9 * self.projection.tile_size[0]
        return bool(spans and _GROUND_AREA[0] * cell <= shown.sum() <= _GROUND_AREA[1] * cell)


def tinted(sprite: Sprite, tint: tuple[int, ...]) -> Sprite:
    """A sprite with its red, green, blue and alpha multiplied by a colour."""
    if tint[:3] != NO_TINT[:3] and sprite.pixels.size:
        pixels, alpha = sprite.pixels.copy(), sprite.pixels[..., 3:] / 255
        # Tiled tints a translucent pixel as it would look on white.
        on_white = pixels[..., :3] * alpha + 255 * (1 - alpha)
        pixels[..., :3] = np.rint(on_white * (np.array(tint[:3]) / 255))
        sprite = sprite._repainted(pixels)
    return sprite if tint[3] == 255 else sprite.fade(tint[3])


def _lowest(sprite: Sprite) -> int:
    """The rows from its top down to just below its shape."""
    return int(np.flatnonzero(inside(sprite.pixels).any(axis=1)).max(initial=-1)) + 1
