"""All that depends only on the offset from a light is worked out once, and kept as a table."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.cache import OVERHEAD, WIDEST_LIGHT, Cache
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.planes import as_surface

MakeTable: TypeAlias = Callable[[FrameLight, pygame.Rect], NDArray[Any]]


_PIXELS = 4_000_000  # in all the tables of one canvas
_SEEN_ONCE = 1024
_STRIP = 20_000  # pixels worked out at a time: larger arrays cost more in page faults than in sums


class LightTable:
    """A light's table, with rows and columns as its last two axes."""

    def __init__(self, light: FrameLight, part: pygame.Rect, make: MakeTable) -> None:
        self.area = area = part.move(-light.x, -light.y)
        """What it covers, as offsets from the light."""
        rows = _STRIP // area.w + 1
        for top in range(0, area.h, rows):
            strip = make(light, area.clip(area.x, area.y + top, area.w, rows))
            if not top:
                self.values = np.empty((*strip.shape[:-2], area.h, area.w), strip.dtype)
            self.values[..., top : top + rows, :] = strip

    def over(self, light: FrameLight) -> NDArray[Any]:
        """The part of it under a light's window."""
        x, y, width, height = light.window
        x, y = x - light.x - self.area.x, y - light.y - self.area.y
        return self.values[..., y : y + height, x : x + width]

    @cached_property
    def surface(self) -> pygame.Surface:
        """The same memory, for SDL's blitters."""
        return as_surface(self.values)


class LightTables:
    """A cache of tables, within a fixed amount of memory.

    A light that changes every frame would fill any cache with tables that are used once. So a
    table is first worked out over its window alone, and whole only when it is asked for again.
    """

    def __init__(self) -> None:
        self._kept: Cache[Hashable, LightTable] = Cache(_PIXELS)
        self._seen_once: Cache[Hashable, None] = Cache(_SEEN_ONCE)
        self._screen = 0
        """The largest window that a wide light has had. The limits grow with it."""

    def get(self, key: Hashable, light: FrameLight, make: MakeTable) -> LightTable:
        """A table that covers the light's window.

        `key` holds everything but the area that `make(light, area)` depends on.
        """
        bounds = light.bounds
        if bounds.w > WIDEST_LIGHT:
            self._screen = max(self._screen, _cost(light.window))
            if _cost(bounds) > 4 * self._screen:
                bounds = light.window
                key = key, bounds.x - light.x, bounds.y - light.y
        key = key, bounds.size
        kept = self._kept.get(key)
        if kept:
            return kept
        if key not in self._seen_once:
            self._seen_once.keep(key, None)
            return LightTable(light, light.window, make)
        self._kept.budget = max(_PIXELS, 12 * self._screen)
        return self._kept.keep(key, LightTable(light, bounds, make), _cost(bounds))


def _cost(area: pygame.Rect) -> int:
    return area.w * area.h + OVERHEAD
