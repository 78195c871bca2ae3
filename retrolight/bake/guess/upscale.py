"""Find the true pixels of art that was saved enlarged."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Mask, Pixels

_EDGES = 11  # fewer lines of change than this can fall on a grid by chance
_ON_GRID = 0.85  # of the changes of colour; art that is not enlarged has half or fewer


class Grid(NamedTuple):
    """Each true pixel is `scale` wide, and one has its corner at (x, y)."""

    scale: int = 1
    x: int = 0
    y: int = 0

    def shrink(self, frames: NDArray[Any]) -> NDArray[Any]:
        """One pixel from each cell of (n, h, w, ...) frames."""
        if self.scale == 1:
            return frames
        rows, columns = (np.unique(c, return_index=True)[1] for c in self._cells(frames.shape[1:3]))
        return frames.take(rows, axis=1).take(columns, axis=2)

    def enlarge(self, frames: NDArray[Any], size: Sequence[int]) -> NDArray[Any]:
        """The reverse of `shrink`, to (h, w)."""
        if self.scale == 1:
            return frames
        rows, columns = self._cells(size)
        return frames.take(columns, axis=2).take(rows, axis=1)

    def _cells(self, size: Sequence[int]) -> list[NDArray[np.intp]]:
        sides = zip(size, (self.y, self.x), strict=True)
        return [
            np.arange(side // self.scale + 2).repeat(self.scale)[-start % self.scale :][:side]
            for side, start in sides
        ]


def find_grids(stacks: Sequence[Sequence[Pixels]], scale: int | None = None) -> list[list[Grid]]:
    """The grid of each frame. A stack is the (n, h, w, 4) planes of frames of one size.

    Art is enlarged n times when its colours change only on every nth line, and on most of those.
    A frame with too few changes to tell, such as a plain square, follows the rest of the sheet.

    >>> art = np.arange(1, 145, dtype=np.uint8).reshape(1, 6, 6, 4)
    >>> find_grids([[art.repeat(3, axis=1).repeat(3, axis=2)]])
    [[Grid(scale=3, x=0, y=0)]]
    """
    if scale == 1:
        return [[Grid()] * len(planes[0]) for planes in stacks]
    measured = [_measure(planes) for planes in stacks]
    every = [frame for frames in measured for frame in frames]
    shared = math.gcd(*(grid.scale for grid, _ in every))
    if scale is None and shared > 1 and any(sure and grid.scale == shared for grid, sure in every):
        scale = shared
    return [
        [
            Grid(scale, grid.x % scale, grid.y % scale) if scale else grid if sure else Grid()
            for grid, sure in frames
        ]
        for frames in measured
    ]


def usual_scale(tiles: Pixels) -> int:
    """How much a stack of tiles was enlarged, though a few were touched up or shifted since.

    It is the largest scale that some tile surely has, and whose lines hold nearly all the changes
    of colour.

    >>> tiles = np.arange(1, 145, dtype=np.uint8).reshape(1, 6, 6, 4).repeat(2, 0)
    >>> tiles = tiles.repeat(3, axis=1).repeat(3, axis=2)
    >>> tiles[1, 4, 4] = 0
    >>> usual_scale(tiles)
    3
    """
    scales = {grid.scale for grid, sure in _measure([tiles]) if sure}
    words = tiles.view(np.uint32)[..., 0]
    counts = [(w[:, 1:] != w[:, :-1]).sum(axis=(0, 2)) for w in (words, words.swapaxes(1, 2))]
    for scale in sorted(scales, reverse=True):
        on_grid = sum(count[scale - 1 :: scale].sum() for count in counts)
        whole = math.gcd(*words.shape[1:]) % scale == 0
        if whole and on_grid >= _ON_GRID * sum(count.sum() for count in counts):
            return scale
    return 1


def _measure(planes: Sequence[Pixels]) -> list[tuple[Grid, bool]]:
    """For each frame, the coarsest grid that fits it, and whether that is more than chance."""
    words = [plane.view(np.uint32)[..., 0] for plane in planes]
    rows = np.any([_changes(plane) for plane in words], axis=0)
    columns = np.any([_changes(plane.swapaxes(1, 2)) for plane in words], axis=0)
    found = [(Grid(), False)] * len(rows)
    for number in np.flatnonzero(~(rows[:, 1:] & rows[:, :-1]).any(axis=1)):
        y, x = np.flatnonzero(rows[number]), np.flatnonzero(columns[number])
        scale = math.gcd(*np.diff(y), *np.diff(x))
        edges, lines = len(x) + len(y), (np.ptp(x) + np.ptp(y)) // scale + 2
        grid = Grid(scale, int(x[0] % scale), int(y[0] % scale))
        found[number] = grid, bool(edges >= _EDGES and 2 * edges > lines)
    return found


def _changes(words: NDArray[np.uint32]) -> Mask:
    """(n, h + 1): whether each row differs from the one above, with nothing beyond the frame."""
    between = (words[:, 1:] != words[:, :-1]).any(axis=2)
    return np.hstack([words[:, :1].any(axis=2), between, words[:, -1:].any(axis=2)])
