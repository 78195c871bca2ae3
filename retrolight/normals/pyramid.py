"""A sprite's opaque pixels as a list, at full size and at each half size below it.

The network works on these lists and never on rectangles. So it spends nothing on empty pixels,
cannot see the margin, and takes shapes of any size together without mixing them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

PixelKeys: TypeAlias = NDArray[np.int64]
"""(n,) in rising order: a shape's number, a row and a column, packed by `pack`."""

Table: TypeAlias = NDArray[np.float32]
"""(n, channels): a row for each pixel."""

_ROW, _SHAPE = 1 << 20, 1 << 40
_HALVES = 0x7FFFF_7FFFF  # the row and the column, once both have been shifted right by a bit
_CORNER = 1 << 19  # keeps a step up or left from borrowing, at every level
_CACHED = 1 << 16  # floats that stay in the cache between being gathered and multiplied

# A pixel lies between its parent and the three cells on the side of its own corner. These are
# their places in the parent's 3x3 neighbourhood, for each corner, and their bilinear weights.
_CORNERS = np.array([[4, 3, 1, 0], [4, 5, 1, 2], [4, 3, 7, 6], [4, 5, 7, 8]])
_BILINEAR = np.array([9, 3, 3, 1], np.float32)


def pack(shape: NDArray[np.intp], row: NDArray[np.intp], column: NDArray[np.intp]) -> PixelKeys:
    """One number for each pixel, such that a step in any direction adds a constant."""
    return (
        shape.astype(np.int64) * _SHAPE + (row.astype(np.int64) + _CORNER) * _ROW + column + _CORNER
    )


class PyramidLevel(NamedTuple):
    """The pixels at one scale."""

    near: NDArray[np.intp]
    """(n, 9): the 3x3 pixels around each, in reading order, with n for those outside."""
    shrinking: csc_array[Any]
    """Averages this level's pixels into the next."""
    growing: csr_array[Any]
    """Interpolates the next level's pixels back to these."""

    def convolve(self, values: Table, kernel: Table) -> Table:
        """Each pixel's 3x3 patch, with zeros outside, times a (9 * channels, outputs) kernel."""
        result = np.empty((len(values), kernel.shape[1]), np.float32)
        values = np.concatenate([values, np.zeros((1, values.shape[1]), np.float32)])
        step = _CACHED // len(kernel)
        for start in range(0, len(result), step):
            patches = values.take(self.near[start : start + step], axis=0)
            np.matmul(patches.reshape(-1, len(kernel)), kernel, out=result[start : start + step])
        return result

    def shrink(self, values: Table) -> Table:
        return np.asarray(self.shrinking @ values)

    def grow(self, values: Table) -> Table:
        return np.asarray(self.growing @ values)


def pyramid(keys: PixelKeys, depth: int) -> list[PyramidLevel]:
    """Each level halves the one before, and the last shrinks to one value for each whole shape.

    The shapes must be numbered from 0, without gaps.

    >>> row = pack(np.zeros(4, int), np.zeros(4, int), np.arange(4))
    >>> pyramid(row, 2)[0].grow(np.float32([[0], [4]])).T
    array([[0., 1., 3., 4.]], dtype=float32)
    """
    levels, near, area = [], _neighbours(keys), np.ones(len(keys), np.float32)
    for _ in range(depth - 1):
        parent = keys & -_SHAPE | keys >> 1 & _HALVES
        coarse = np.sort(parent)
        coarse = coarse[np.diff(coarse, prepend=-1) > 0]
        coarse_near = _neighbours(coarse)
        # Sharing a pixel out smoothly keeps the result steady as a sprite crosses the coarse grid.
        corner = (keys & 1 | keys // (_ROW // 2) & 2).astype(np.intp)
        cells = coarse_near.take(
            _CORNERS.take(corner, axis=0) + 9 * coarse.searchsorted(parent)[:, None]
        )
        shares = (cells < len(coarse)) * _BILINEAR
        shares /= (shares @ np.ones(4, np.float32))[:, None]
        level, area = _level(near, np.minimum(cells, len(coarse) - 1), shares, area)
        levels.append(level)
        keys, near = coarse, coarse_near
    return [*levels, grouped(near, (keys // _SHAPE).astype(np.intp), area)]


def grouped(near: NDArray[np.intp], group: NDArray[np.intp], area: Table) -> PyramidLevel:
    """A level that shrinks each group of pixels to its mean, and grows that back to all of them."""
    return _level(near, group[:, None], np.ones((len(group), 1), np.float32), area)[0]


def _level(
    near: NDArray[np.intp], cells: NDArray[np.intp], shares: Table, area: Table
) -> tuple[PyramidLevel, Table]:
    """A level whose pixels are shared among coarser cells, and the area that each cell covers."""
    from scipy.sparse import csc_array, csr_array

    starts, cells = np.arange(0, cells.size + 1, cells.shape[1]), cells.ravel()
    parts = (shares * area[:, None]).ravel()
    total = np.bincount(cells, parts).astype(np.float32)
    shrinking = csc_array((parts / total.take(cells), cells, starts), (len(total), len(near)))
    growing = csr_array((shares.ravel(), cells, starts), (len(near), len(total)))
    return PyramidLevel(near, shrinking, growing), total


def _neighbours(keys: PixelKeys) -> NDArray[np.intp]:
    """`PyramidLevel.near`. Three in a row follow one another in the list: one search finds all."""
    count, ended = len(keys), np.append(keys, -1)
    near = np.empty((9, count), np.intp)
    for row in range(3):
        wanted = keys + ((row - 1) * _ROW - 1)
        place = keys.searchsorted(wanted)
        for column in range(3):
            there = ended.take(place) == wanted + column
            near[3 * row + column] = np.where(there, place, count)
            place += there
    return np.ascontiguousarray(near.T)
