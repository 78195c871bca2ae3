"""A polar grid around a light: thin rings, each cut into the sectors of the face codes.

What a round light gives a pixel depends only on its distance and its sector. So its formula is
worked out once for each cell of this grid, and one lookup spreads that over the pixels. That makes
a light cheap even if its size changes in every frame.

A ring is a run of squared distances that have the same leading bits as a float. Within 22 pixels
each distance has a ring of its own, and further out a ring's width is about 1/1000 of its radius.
"""

from functools import lru_cache, partial

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight import faces
from retrolight.arrays import Plane, Words
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.light_tables import Tiles, joined
from retrolight.runtime.sources import toward_origin

_DROPPED = 14  # of a float's 23 bits of fraction
_START = np.float32(1 << 23 - _DROPPED)  # added first: from here, the kept bits count in ones
_FIRST = _START.view(np.int32) >> _DROPPED

_CELLS = Tiles(320)


def _ring_of(squared: Plane) -> NDArray[np.int32]:
    """The ring that each squared distance lies in.

    >>> _ring_of(np.array([0, 1, 511, 512, 513, 514], np.float32))
    array([  0,   1, 511, 512, 512, 513], dtype=int32)
    """
    return np.asarray(((squared + _START).view(np.int32) >> _DROPPED) - _FIRST, np.int32)


def _middles() -> Plane:
    rings = np.arange(_ring_of(np.array([2.0**62], np.float32)).item(), dtype=np.int32)
    starts = (rings + _FIRST << _DROPPED).view(np.float32) - _START
    return np.asarray((starts[:-1] + starts[1:] - 1) / 2, np.float32)


_MIDDLES = _middles()


@lru_cache(maxsize=256)
def squared_distances(reach: int) -> Plane:
    """The squared distance in the middle of each ring, out to the offset (reach, reach).

    >>> squared_distances(1)
    array([0., 1., 2., 3.], dtype=float32)
    """
    return _MIDDLES[: _ring_of(np.array([2.0 * reach * reach], np.float32)).item() + 2]


def spread(values: Words, area: pygame.Rect, scratch: Scratch) -> Words:
    """From a value for each ring (rows) and sector (columns) to one for each offset in an area.

    Offsets beyond the last ring take the very last value.
    """
    count, cells = values.shape[1], scratch.get("cells", (area.h, area.w), np.intp)
    joined(_CELLS.under(count, area, partial(_cells, count)), area, cells)
    # Wrapping is the quicker way not to check, and is safe if the furthest corner is in range.
    inside = max(cells[0, 0], cells[0, -1], cells[-1, 0], cells[-1, -1]) + count < values.size
    return values.take(cells, mode="wrap" if inside else "clip")


def _cells(count: int, area: pygame.Rect) -> Words:
    x, y = toward_origin(area)
    return np.asarray(_ring_of(x * x + y * y) * count + (faces.sectors(x, y, count) - 1), np.uint32)
