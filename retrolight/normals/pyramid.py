"""A sprite's opaque pixels as a list, at full size and at each half size below it.

The network works on these lists and never on rectangles. So it spends nothing on empty pixels,
cannot see the margin, and takes shapes of any size together without mixing them.
"""

from __future__ import annotations

from collections.abc import Iterator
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


def pack(shape: NDArray[np.intp], row: NDArray[np.intp], column: NDArray[np.intp]) -> PixelKeys:
    """One number for each pixel, such that a step in any direction adds a constant."""
    rows = row.astype(np.int64) + _CORNER  # np.intp has only 32 bits in a browser
    return shape.astype(np.int64) * _SHAPE + rows * _ROW + (column + _CORNER)


class PyramidLevel(NamedTuple):
    """The pixels at one scale."""

    near: NDArray[np.intp]
    """(n, 9): the 3x3 pixels around each, in reading order, with n for those outside."""
    shrinking: csc_array[Any]
    """Averages this level's pixels into the next, by a tent filter."""
    growing: csr_array[Any]
    """Interpolates the next level's pixels back to these."""

    def patches(self, values: Table) -> Iterator[tuple[slice, Table]]:
        """Some rows at a time, the (rows, 9 * channels) values around them, zero outside."""
        width = 9 * values.shape[1]
        values = np.concatenate([values, np.zeros((1, values.shape[1]), np.float32)])
        for start in range(0, len(self.near), _CACHED // width):
            rows = slice(start, start + _CACHED // width)
            yield rows, values.take(self.near[rows], axis=0).reshape(-1, width)

    def convolve(self, values: Table, kernel: Table) -> Table:
        """Each pixel's patch times a (9 * channels, outputs) kernel."""
        result = np.empty((len(values), kernel.shape[1]), np.float32)
        for rows, patches in self.patches(values):
            np.matmul(patches, kernel, out=result[rows])
        return result

    def shrink(self, values: Table) -> Table:
        return np.asarray(self.shrinking @ values)

    def grow(self, values: Table) -> Table:
        return np.asarray(self.growing @ values)


def pyramid(keys: PixelKeys, depth: int) -> list[PyramidLevel]:
    """Each level halves the one before.

    >>> row = pack(np.zeros(4, int), np.zeros(4, int), np.arange(4))
    >>> pyramid(row, 1)[0].grow(np.float32([[0], [4]])).T
    array([[0., 1., 3., 4.]], dtype=float32)
    """
    from scipy.sparse import csr_array

    around = (np.arange(-1, 2)[:, None] * _ROW + np.arange(-1, 2)).reshape(9, 1)
    levels = []
    for _ in range(depth):
        parent = keys & -_SHAPE | keys >> 1 & _HALVES
        coarse = np.sort(parent)
        coarse = coarse[np.diff(coarse, prepend=-1) > 0]
        # A pixel lies between its parent and the three on the side of its own corner. Sharing it
        # out smoothly keeps the result steady when a sprite moves across the coarse grid.
        across, down = (keys & 1) * 2 - 1, (keys // _ROW & 1) * 2 * _ROW - _ROW
        found = _find(coarse, parent + np.stack([0 * down, across, down, across + down]))
        share = np.where(found < len(coarse), np.array([9, 3, 3, 1], np.float32), np.float32(0))
        found = np.minimum(found, len(coarse) - 1).ravel()
        total = np.bincount(found, share.ravel()).astype(np.float32)
        starts, size = np.arange(0, share.size + 1, 4), (len(keys), len(coarse))
        shrinking = csr_array((share.ravel() / total[found], found, starts), size).T
        growing = csr_array(((share / share.sum(1, keepdims=True)).ravel(), found, starts), size)
        levels.append(PyramidLevel(_find(keys, keys + around), shrinking, growing))
        keys = coarse
    return levels


def _find(keys: PixelKeys, wanted: PixelKeys) -> NDArray[np.intp]:
    """Where each of (k, n) keys is, as (n, k). One that is missing is past the end."""
    place = keys.searchsorted(wanted)
    place[keys.take(place, mode="clip") != wanted] = len(keys)
    return np.ascontiguousarray(place.T)
