"""The solid tiles and objects of a map, as rectangles and polygons that stop light."""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np
import pygame

from retrolight.arrays import Ints, Mask
from retrolight.formats.tiled.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y
from retrolight.runtime import checks
from retrolight.runtime.checks import Point
from retrolight.runtime.shadows.shapes import Polygon, WallShapes, as_rect
from retrolight.runtime.tiles.layout import TileGrid


class Solids:
    """Positions are measured as `Projection.corner` does.

    Args:
        grid: The layer.
        solid: For each tile number whether it is solid, and then False for an empty cell.
        shapes: For some tiles, the polygons that stand for them, from their top left.
    """

    def __init__(
        self, grid: TileGrid, solid: Mask, shapes: Mapping[int, Sequence[Polygon]]
    ) -> None:
        self._grid, self.solid = grid, solid
        self.shapes = {number: own for number, own in shapes.items() if len(own) and solid[number]}
        self._whole = solid.copy()
        self._whole[list(self.shapes)] = False
        self._parts: dict[tuple[int, int], tuple[list[list[int]], list[Polygon]]] = {}
        corners = (abs(polygon).max() for own in self.shapes.values() for polygon in own)
        self.reach = int(max(corners, default=0))
        """How far a shape can be from its tile."""

    def rects(self, area: pygame.Rect) -> Ints:
        """Rows of (x, y, width, height) for the walls near an area that are upright rectangles."""
        projection = self._grid.projection
        found = [
            [x + left, y + top, width, height]
            for x, y, (rects, _) in self._shaped(area)
            for left, top, width, height in rects
        ]
        shaped = np.array(found, np.intp).reshape(-1, 4)
        if projection.orientation != "orthogonal":
            return shaped
        solid, left, top = self._whole_cells(area)
        row, column = np.nonzero(np.diff(solid, axis=1, prepend=False, append=False))
        runs = [column[::2] + left, row[::2] + top, column[1::2] - column[::2]]
        cells = np.stack([*runs, np.ones_like(runs[0])], axis=1)
        return np.concatenate([np.asarray(cells * (projection.tile_size * 2), np.intp), shaped])

    def polygons(self, area: pygame.Rect) -> list[Polygon]:
        """All the other walls near an area."""
        projection = self._grid.projection
        found = [
            np.add(each, (x, y)) for x, y, (_, polygons) in self._shaped(area) for each in polygons
        ]
        if projection.orientation == "orthogonal":
            return found
        solid, left, top = self._whole_cells(area)
        rows, columns = np.nonzero(solid)
        corners = np.transpose(projection.corner(columns + left, rows + top))
        if projection.orientation in ("isometric", "staggered"):
            return found + _diamond_blocks(corners, projection.tile_size)
        return found + list(corners[:, None] + np.array(projection.outline, np.float64))

    def covers(self, x: int, y: int) -> bool:
        """Whether a pixel is in a wall."""
        numbers, (column, row) = self._grid.numbers, self._grid.projection.cell_at(x, y)
        within = 0 <= row < numbers.shape[0] and 0 <= column < numbers.shape[1]
        if within and self._whole[numbers[row, column]]:
            return True
        return any(
            any(pygame.Rect(rect).collidepoint(x - left, y - top) for rect in rects)
            or any(_encloses(each - (x - left + 0.5, y - top + 0.5)) for each in polygons)
            for left, top, (rects, polygons) in self._shaped(pygame.Rect(x, y, 1, 1))
        )

    def _whole_cells(self, area: pygame.Rect) -> tuple[Mask, int, int]:
        """Which cells near an area are solid all over, and the first column and row of those."""
        columns, rows = self._grid.projection.span(*area.topleft, *area.bottomright)
        left, top = max(columns.start, 0), max(rows.start, 0)
        numbers = self._grid.numbers[top : max(rows.stop, 0), left : max(columns.stop, 0)]
        return self._whole[numbers], left, top

    def _shaped(
        self, area: pygame.Rect
    ) -> list[tuple[int, int, tuple[list[list[int]], list[Polygon]]]]:
        """The corner and the walls of each cell near an area whose tile has a shape of its own."""
        if not self.shapes:
            return []
        grid = self._grid
        columns, rows = grid.cells_in(area.inflate(2 * self.reach, 2 * self.reach))
        numbers = grid.numbers[rows, columns]
        chosen = self.solid[numbers] & ~self._whole[numbers]
        columns, rows = columns[chosen], rows[chosen]
        cells = *grid.projection.corner(columns, rows), numbers[chosen], grid.flips[rows, columns]
        return [
            (x, y, self._walls_of(number, flips))
            for x, y, number, flips in np.transpose(cells).tolist()
        ]

    def _walls_of(self, number: int, flips: int) -> tuple[list[list[int]], list[Polygon]]:
        """A tile's rectangles and other polygons, from the top left of its cell's box."""
        if (number, flips) not in self._parts:
            grid, rects, polygons = self._grid, [], []
            order = slice(None, None, -1 if flips & FLIP_DIAGONAL else 1)
            size = np.array(grid.baker.tiles[number].size[order])
            shift = np.add(
                grid.offsets.get(number, (0, 0)), (0, grid.projection.tile_size[1] - size[1])
            )
            for shape in self.shapes[number]:
                points = shape[:, order]
                points = np.where([flips & FLIP_X, flips & FLIP_Y], size - points, points) + shift
                if rect := as_rect(points):
                    rects.append(list(rect))
                else:
                    polygons.append(points)
            self._parts[number, flips] = rects, polygons
        return self._parts[number, flips]


class SolidObjects:
    """The walls of the solid object layers, in the world.

    Args:
        walls: The corners of each.
        depth: How far light goes into them.
    """

    _revision = 0

    def __init__(self, walls: Sequence[Sequence[tuple[float, float]]], depth: int) -> None:
        self._shapes, self._wall_depth = WallShapes(list(walls)), depth

    def solid_at(self, pos: Point) -> bool:
        x, y = checks.pixel("pos", pos)
        rects, polygons = self._shapes.within(pygame.Rect(x, y, 1, 1), 1)
        return bool(len(rects)) or any(_encloses(each - (x + 0.5, y + 0.5)) for each in polygons)

    def _solid_rects(self, area: pygame.Rect) -> Ints:
        return self._shapes.within(area, 1)[0]

    def _solid_polygons(self, area: pygame.Rect) -> list[Polygon]:
        return self._shapes.within(area, 1)[1]


def _diamond_blocks(corners: Ints, size: tuple[int, int]) -> list[Polygon]:
    """Isometric cells, joined into as few parallelograms as runs and equal runs allow."""
    if not len(corners):
        return []
    axes = np.array([[size[0], size[1]], [-size[0], size[1]]]) / 2
    first = corners[0]
    cells = np.rint((corners - first) @ np.linalg.inv(axes)).astype(int)
    blocks: dict[tuple[int, int, int], int] = {}  # the first row, by columns and the row after
    ordered = enumerate(sorted(cells[:, ::-1].tolist()))
    for (row, _), run in groupby(ordered, lambda item: (item[1][0], item[1][1] - item[0])):
        columns = [column for _, (_, column) in run]
        start, stop = columns[0], columns[-1] + 1
        blocks[start, stop, row + 1] = blocks.pop((start, stop, row), row)
    return [
        np.array([(start, top), (stop, top), (stop, bottom), (start, bottom)]) @ axes
        + first
        + (size[0] / 2, 0)
        for (start, stop, bottom), top in blocks.items()
    ]


def _encloses(points: Polygon) -> bool:
    """Whether (0, 0) is inside: an odd number of sides passes to the right of it."""
    (x, y), (next_x, next_y) = points.T, np.roll(points, -1, axis=0).T
    passing = ((y < 0) != (next_y < 0)) & ((x * next_y - y * next_x) * (next_y - y) > 0)
    return bool(passing.sum() % 2)
