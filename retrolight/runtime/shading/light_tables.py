"""Keep the table of each light's pool, within a fixed amount of memory."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.runtime.light import FrameLight
from retrolight.runtime.planes import lanes

Make: TypeAlias = Callable[[FrameLight, pygame.Rect], NDArray[Any]]

LARGEST = 641
"""The widest pool that is always kept whole. One of many screens is kept only where it shows."""

_PIXELS = 4_000_000  # in all the stamps of one canvas
_STRANGERS = 1024
_STRIP = 20_000  # pixels worked out at a time: larger arrays cost more in page faults than in sums


class LightTable:
    """A light's table, with rows and columns as its last two axes."""

    def __init__(self, beam: FrameLight, part: pygame.Rect, make: Make) -> None:
        self.area = area = part.move(-beam.x, -beam.y)
        """What it covers, as offsets from the light."""
        rows = _STRIP // area.w + 1
        for top in range(0, area.h, rows):
            strip = make(beam, area.clip(area.x, area.y + top, area.w, rows))
            if not top:
                self.values = np.empty((*strip.shape[:-2], area.h, area.w), strip.dtype)
            self.values[..., top : top + rows, :] = strip

    def over(self, beam: FrameLight) -> NDArray[Any]:
        """The part of it under a beam's window."""
        x, y, width, height = beam.window
        x, y = x - beam.x - self.area.x, y - beam.y - self.area.y
        return self.values[..., y : y + height, x : x + width]

    @cached_property
    def surface(self) -> pygame.Surface:
        """The same memory, for SDL's blitters."""
        return lanes(self.values)


class LightTables:
    """A light that changes every frame would fill any cache with tables that are used once. So a
    pool is first worked out over its window alone, and whole only when it is asked for again."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, LightTable] = {}
        self._strangers: set[Hashable] = set()
        self._pixels = 0
        self._screen = 0
        """The largest window that a wide pool has had. The limits grow with it."""

    def get(self, key: Hashable, beam: FrameLight, make: Make) -> LightTable:
        """A stamp that covers the beam's window.

        `key` holds everything but the area that `make(beam, area)` depends on.
        """
        bounds = beam.bounds
        if bounds.w > LARGEST:
            self._screen = max(self._screen, _cost(beam.window))
            if _cost(bounds) > 4 * self._screen:
                bounds = beam.window
                key = key, bounds.x - beam.x, bounds.y - beam.y
        key = key, bounds.size
        kept = self._kept.get(key)
        if kept:
            return kept
        if key not in self._strangers:
            if len(self._strangers) >= _STRANGERS:
                self._strangers.clear()
            self._strangers.add(key)
            return LightTable(beam, beam.window, make)
        self._pixels += _cost(bounds)
        while self._pixels > max(_PIXELS, 12 * self._screen) and self._kept:
            self._pixels -= _cost(self._kept.pop(next(iter(self._kept))).area)
        kept = self._kept[key] = LightTable(beam, bounds, make)
        return kept


def _cost(area: pygame.Rect) -> int:
    return area.w * area.h + 256  # a tiny stamp still has its key and its headers
