"""The border and the core of a union of upright rectangles.

The rectangles are drawn on a grid that has a line only where one of them begins or ends. Each row
of that grid is one Python integer, with a bit for each cell, so a whole row is combined with
another in one operation. A door that moves needs the outline of just a few rectangles in every
frame, and NumPy would take longer to start on those than this takes to finish.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from operator import and_
from typing import NamedTuple, TypeAlias

import numpy as np
import pygame

from retrolight.runtime.shadows.visibility import Points

_Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class _Grid(NamedTuple):
    xs: list[float]
    ys: list[float]
    rows: list[int]
    """Below each of `ys`, with a bit set for each solid cell."""


def union(rects: Sequence[pygame.Rect], reach: float) -> tuple[Points, Points]:
    """The edges of the border, clockwise, and of the core, anticlockwise.

    The core is where a square that reaches this far to each side fits inside the union.

    >>> border, core = union([pygame.Rect(0, 0, 6, 6), pygame.Rect(6, 0, 4, 6)], reach=2)
    >>> border[0].tolist(), core[1].tolist()
    ([0j, (10+6j), 6j, (10+0j)], [(2+2j), (8+4j), (2+4j), (8+2j)])
    """
    boxes: list[_Box] = [(x, y, x + width, y + height) for x, y, width, height in rects]
    grid = _drawn(boxes)
    core = _eroded(grid, reach)
    return _border(boxes, grid), _border(core, _drawn(core))[::-1]


def _drawn(boxes: list[_Box]) -> _Grid:
    xs = sorted({x for box in boxes for x in box[0::2]})
    ys = sorted({y for box in boxes for y in box[1::2]})
    bit, number = {x: 1 << n for n, x in enumerate(xs)}, {y: n for n, y in enumerate(ys)}
    rows = [0] * len(ys)
    for left, top, right, bottom in boxes:
        cells = bit[right] - bit[left]
        for row in range(number[top], number[bottom]):
            rows[row] |= cells
    return _Grid(xs, ys, rows)


def _eroded(grid: _Grid, reach: float) -> list[_Box]:
    """Boxes that cover the core: keep what is solid `reach` up and down, and then trim its ends."""
    xs, ys, rows = grid
    boxes = []
    for top, bottom in pairwise(sorted({y + side for y in ys for side in (-reach, reach)})):
        if top - reach >= ys[0]:
            tall = reduce(
                and_, rows[bisect_right(ys, top - reach) - 1 : bisect_left(ys, bottom + reach)]
            )
            for left, right in _runs(tall, xs):
                if right - left > 2 * reach:
                    boxes.append((left + reach, top, right - reach, bottom))
    return boxes


def _border(boxes: list[_Box], grid: _Grid) -> Points:
    """The longest straight edges around some boxes, which `grid` shows."""
    ends: list[float] = []
    for start, stop, y in _level_edges(grid):
        ends += start, y, stop, y
    transposed = _drawn([(top, left, bottom, right) for left, top, right, bottom in boxes])
    for stop, start, x in _level_edges(transposed):
        ends += x, start, x, stop
    return np.array(ends, np.float64).view(np.complex128).reshape(-1, 2).T


def _level_edges(grid: _Grid) -> Iterator[tuple[float, float, float]]:
    """The start, stop and y of each top, which runs to the right, and of each bottom."""
    xs, ys, rows = grid
    for y, above, below in zip(ys, [0, *rows], rows, strict=False):
        for left, right in _runs(below & ~above, xs):
            yield left, right, y
        for left, right in _runs(above & ~below, xs):
            yield right, left, y


def _runs(cells: int, xs: list[float]) -> list[tuple[float, float]]:
    """The left and the right of each run of set bits.

    >>> _runs(0b1011, [0, 10, 20, 30, 40])
    [(30, 40), (0, 20)]
    """
    runs, changes = [], cells ^ cells << 1
    while changes:
        changes ^= 1 << (right := changes.bit_length() - 1)
        changes ^= 1 << (left := changes.bit_length() - 1)
        runs.append((xs[left], xs[right]))
    return runs
