"""Ordered dither: tiles of thresholds that turn a fraction into a pattern."""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Plane
from retrolight.limits import one_of


def bayer(size: int) -> Plane:
    """The ranks of Bayer's matrix, for a size that is a power of two.

    >>> bayer(2)
    array([[0., 2.],
           [3., 1.]], dtype=float32)
    """
    if size == 1:
        return np.zeros((1, 1), np.float32)
    quarter = 4 * bayer(size // 2)
    return np.block([[quarter, quarter + 2], [quarter + 3, quarter + 1]])


def _noise(size: int = 64) -> Plane:
    # Interleaved gradient noise (Jorge Jimenez, 2014): no visible grid, and no clumps either.
    y, x = np.mgrid[:size, :size]
    values = (52.9829189 * ((0.06711056 * x + 0.00583715 * y) % 1)) % 1
    ranks = values.ravel().argsort(kind="stable").argsort()
    return np.asarray(ranks.reshape(size, size), np.float32)


PATTERNS: dict[str, Callable[[], Plane]] = {
    "bayer2": lambda: bayer(2),
    "bayer4": lambda: bayer(4),
    "bayer8": lambda: bayer(8),
    "noise": _noise,
}


@cache
def tile(pattern: str) -> Plane:
    """One repeat of a pattern: a square of thresholds spread evenly between 0 and 1.

    >>> tile("bayer2")
    array([[0.125, 0.625],
           [0.875, 0.375]], dtype=float32)
    """
    one_of(PATTERNS)("dither", pattern)
    ranks = PATTERNS[pattern]()
    return (ranks + np.float32(0.5)) / np.float32(ranks.size)


def thresholds(pattern: str, shape: tuple[int, int], origin: tuple[int, int] = (0, 0)) -> Plane:
    """A pattern repeated over (rows, columns), whose top-left pixel is at (x, y) = `origin`.

    >>> thresholds("bayer2", (1, 3), origin=(1, 0))
    array([[0.625, 0.125, 0.625]], dtype=float32)
    """
    repeat = len(tile(pattern))
    x, y = origin[0] % repeat, origin[1] % repeat
    return _repeated(pattern, (shape[0] + repeat, shape[1] + repeat))[y:, x:][
        : shape[0], : shape[1]
    ]


def offsets(
    pattern: str, step: float, size: tuple[int, int], origin: tuple[int, int]
) -> NDArray[np.int16]:
    """`thresholds` times `step` as whole numbers, over (width, height), quickly enough for a game.

    >>> offsets("bayer2", 8, (3, 1), origin=(-1, 0))
    array([[5, 1, 5]], dtype=int16)
    """
    repeat = len(tile(pattern))
    x, y = origin[0] % repeat, origin[1] % repeat
    whole = _offsets(pattern, step, (size[1] + repeat, size[0] + repeat))
    return whole[y : y + size[1], x : x + size[0]]


@lru_cache(maxsize=4)
def _repeated(pattern: str, shape: tuple[int, int]) -> Plane:
    size = len(tile(pattern))
    plane = tile(pattern)[:, np.arange(shape[1]) % size][np.arange(shape[0]) % size]
    plane.flags.writeable = False
    return plane


@lru_cache(maxsize=4)
def _offsets(pattern: str, step: float, shape: tuple[int, int]) -> NDArray[np.int16]:
    return (_repeated(pattern, shape) * step).astype(np.int16)
