"""All that depends only on the offset from a light is worked out once, and kept as a table."""

from collections.abc import Callable, Hashable
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.cache import OVERHEAD, WIDEST_LIGHT, Cache
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.planes import as_surface, cut

MakeTable: TypeAlias = Callable[[FrameLight, pygame.Rect], NDArray[Any]]
"""Works out a light's table over a rectangle of offsets, with rows and columns as its last axes."""
_MakePart: TypeAlias = Callable[[pygame.Rect], NDArray[Any]]

_PIXELS = 4_000_000  # in all the tables of one canvas
_SCREENS = 16  # on a large canvas, the tables may hold this many windows instead
_SEEN = 1024  # tables whose cost so far is remembered
_WINDOWS = 3  # making the tiles under a window costs about as much as this many windows
_STRIP = 20_000  # pixels worked out at a time: larger arrays cost more in page faults than in sums
_TILE = 128  # pixels across


class LightTable:
    """A light's values over a rectangle of offsets from it."""

    def __init__(self, area: pygame.Rect, values: NDArray[Any]) -> None:
        self.area, self.values = area, values

    def over(self, light: FrameLight) -> NDArray[Any]:
        """The part of it under a light's window."""
        x, y, width, height = light.window
        x, y = x - light.x - self.area.x, y - light.y - self.area.y
        return self.values[..., y : y + height, x : x + width]

    @cached_property
    def surface(self) -> pygame.Surface:
        """The same memory, for SDL's blitters."""
        return as_surface(self.values)


class Tiles:
    """A cache of large tables. Each is kept as squares, which are made when they are first read."""

    def __init__(self, side: int) -> None:
        self._side = side
        self.made = 0
        """How many squares it has ever made."""
        self.kept: Cache[Hashable, LightTable] = Cache(_PIXELS)

    def under(self, key: Hashable, area: pygame.Rect, make: _MakePart) -> list[LightTable]:
        """The squares that touch an area, of the table that `key` names."""
        side, kept = self._side, self.kept
        # One square is centred on (0, 0), so that a small light needs no other.
        left, top = (start - (start + side // 2) % side for start in area.topleft)
        return [
            kept.get((key, x, y)) or self._make(key, pygame.Rect(x, y, side, side), make)
            for y in range(top, area.bottom, side)
            for x in range(left, area.right, side)
        ]

    def _make(self, key: Hashable, box: pygame.Rect, make: _MakePart) -> LightTable:
        self.made += 1
        return self.kept.keep((key, box.x, box.y), LightTable(box, make(box)), _cost(box))


class LightTables:
    """A cache of tables, within a fixed amount of memory.

    A light that changes every frame would fill any cache with tables that are used once. So a
    table is at first worked out over its window alone, until that has cost as much as keeping it
    would. It is then kept whole or, if the light is much larger than the screen, as tiles.
    """

    def __init__(self) -> None:
        self._whole: Cache[Hashable, list[LightTable]] = Cache(_PIXELS)
        self._tiles = Tiles(_TILE)
        self._spent: Cache[Hashable, tuple[int, int]] = Cache(_SEEN)
        """For each table: the pixels worked out for its windows since it was last stored, and the
        value of `_worked` when it was last asked for. A table that drops out of a full cache has to
        earn its place again, so it is not remade in every frame."""
        self._worked = 0
        """The pixels that have been worked out for single windows, in all tables."""
        self._screen = 0
        """The largest window that a wide light has had. The limits grow with it."""

    def get(self, key: Hashable, light: FrameLight, make: MakeTable) -> LightTable:
        """One table that covers the light's window. `make` is called through `by_strips`."""
        pieces = self.pieces(key, light, lambda _, area: by_strips(partial(make, light), area))
        if len(pieces) == 1:
            return pieces[0]
        window, like = light.window.move(-light.x, -light.y), pieces[0].values
        return joined(pieces, window, np.empty((*like.shape[:-2], window.h, window.w), like.dtype))

    def pieces(self, key: Hashable, light: FrameLight, make: MakeTable) -> list[LightTable]:
        """Tables that do not overlap, and together cover the light's window.

        `key` holds everything but the area that `make(light, area)` depends on.
        """
        bounds = light.bounds
        key = key, bounds.size
        if kept := self._whole.get(key):
            return kept
        window = light.window.move(-light.x, -light.y)
        spent, then = self._spent.get(key, (0, 0))
        if self._worked - then > self._whole.budget:
            spent = 0  # it is asked for so seldom that it would not last in the cache
        if spent < min(_cost(bounds), _WINDOWS * _cost(window)):
            self._worked += _cost(window)
            self._spent.keep(key, (spent + _cost(window), self._worked))
            return [LightTable(window, make(light, window))]
        if max(bounds.size) > WIDEST_LIGHT:
            self._screen = max(self._screen, _cost(window))
            self._whole.budget = self._tiles.kept.budget = max(_PIXELS, _SCREENS * self._screen)
            if _cost(bounds) > 2 * self._screen:
                made = self._tiles.made
                pieces = self._tiles.under(key, window, partial(make, light))
                mostly_new = 2 * (self._tiles.made - made) > len(pieces)
                self._spent.keep(key, (0 if mostly_new else spent, self._worked))
                return pieces
        self._spent.keep(key, (0, 0))
        whole = bounds.move(-light.x, -light.y)
        return self._whole.keep(key, [LightTable(whole, make(light, whole))], _cost(whole))


def joined(pieces: list[LightTable], area: pygame.Rect, out: NDArray[Any]) -> LightTable:
    """One table over an area, copied into `out` from some that cover it."""
    for piece in pieces:
        part = piece.area.clip(area)
        out[..., *cut(part, area)] = piece.values[..., *cut(part, piece.area)]
    return LightTable(area, out)


def by_strips(make: _MakePart, area: pygame.Rect) -> NDArray[Any]:
    """`make(area)`, worked out a few rows at a time."""
    rows = _STRIP // area.w + 1
    if area.h <= rows:
        return make(area)
    for top in range(0, area.h, rows):
        strip = make(area.clip(area.x, area.y + top, area.w, rows))
        if not top:
            values = np.empty((*strip.shape[:-2], area.h, area.w), strip.dtype)
        values[..., top : top + rows, :] = strip
    return values


def _cost(area: pygame.Rect) -> int:
    return area.w * area.h + OVERHEAD
