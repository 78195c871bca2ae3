"""Turn pixel art by any angle without making new colours."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Ints
from retrolight.cache import OVERHEAD, Cache

_SOURCES: Cache[tuple[tuple[int, int], int], Ints] = Cache(1_000_000)
"""Shared by all the sprites of one size, such as the frames of an animation."""


def in_line(plane: NDArray[Any]) -> NDArray[Any]:
    """A plane's pixels in one line, and then a pixel of zeros for `sources` to fill with."""
    line = plane.reshape(plane.shape[0] * plane.shape[1], *plane.shape[2:])
    return np.concatenate([line, np.zeros((1, *line.shape[1:]), line.dtype)])


def sources(size: tuple[int, int], degrees: int) -> Ints:
    """For each pixel of a (width, height) picture that is turned anticlockwise, its old place.

    >>> in_line(np.array([[1, 2]]))[sources((2, 1), 90)]
    array([[2],
           [1]])
    """
    found = _SOURCES.get((size, degrees))
    if found is None:
        found = _sources(*size, degrees)
        _SOURCES.keep((size, degrees), found, found.size + OVERHEAD)
    return found


@lru_cache(maxsize=360)
def normal_matrix(degrees: int) -> NDArray[np.float32]:
    """What rows of normals are multiplied by, to turn them anticlockwise."""
    cos, sin = (round(part(math.radians(degrees)), 7) for part in (math.cos, math.sin))
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], np.float32)


def _sources(width: int, height: int, degrees: int) -> Ints:
    if degrees % 90 == 0:
        return np.rot90(np.arange(width * height).reshape(height, width), degrees // 90).copy()
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    # The box grows by whole pixels on both sides, so the centre stays put as the angle changes.
    across = width + 2 * math.ceil((abs(width * cos) + abs(height * sin) - width) / 2)
    down = height + 2 * math.ceil((abs(width * sin) + abs(height * cos) - height) / 2)
    x = np.arange((1 - across) / 2, across / 2)
    y = np.arange((1 - down) / 2, down / 2)[:, None]
    column = np.floor(x * cos - y * sin + width / 2).astype(np.intp)
    row = np.floor(x * sin + y * cos + height / 2).astype(np.intp)
    covered = (column >= 0) & (column < width) & (row >= 0) & (row < height)
    return np.where(covered, row * width + column, width * height)
