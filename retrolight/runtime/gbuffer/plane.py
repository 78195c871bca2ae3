"""One plane of the G-buffer."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import add
from typing import Any

import pygame
from numpy.typing import NDArray

from retrolight.runtime import planes
from retrolight.runtime.gbuffer.encoded import PlaneLayout

_HAS_FBLITS = hasattr(pygame.Surface, "fblits")  # in pygame-ce, and a quarter quicker


class BufferPlane:
    """A Surface over a part of the world, so that SDL can blit to it. It moves with `view`."""

    def __init__(self, view: pygame.Rect, layout: PlaneLayout) -> None:
        self._view, (self.empty, self._margin) = view, layout
        self._wide = self.empty.itemsize // 4
        self.surface = planes.blank((self.area.w * self._wide, self.area.h))

    @property
    def area(self) -> pygame.Rect:
        """The part of the world that it covers."""
        return self._view.inflate(2 * self._margin, 2 * self._margin)

    def over(self, area: pygame.Rect) -> NDArray[Any]:
        """Its values in a part of `self.area`, in place. Drop the array before the next blit."""
        return planes.words(self.surface).view(self.empty.dtype)[planes.cut(area, self.area)]

    def fill(self, value: Any, area: pygame.Rect) -> None:
        """Write one value over a part of the world."""
        # Not `Surface.fill`, which writes past the processor's cache: see `planes.blank_source`.
        if part := area.clip(self.area):
            self.over(part).fill(value)

    def blit(self, sources: Iterable[pygame.Surface], xs: Sequence[int], ys: Sequence[int]) -> None:
        """Draw Surfaces at positions in the view, in one call to SDL."""
        across: Any = map(self._margin.__add__, xs) if self._margin else xs
        down: Any = map(self._margin.__add__, ys) if self._margin else ys
        if self._wide == 2:
            across = map(add, xs, xs)
        if _HAS_FBLITS:
            self.surface.fblits(zip(sources, zip(across, down, strict=True), strict=True))
            return
        # `blits` reads a position three times as fast from four numbers as from two.
        places = zip(across, down, repeat(0), repeat(0))
        self.surface.blits(zip(sources, places, strict=True), False)

    def set_clip(self, clip: pygame.Rect | None) -> None:
        """Limit blits to a part of the world."""
        whole = self.area
        x, y, width, height = (whole if clip is None else clip.clip(whole)).move(-whole.x, -whole.y)
        self.surface.set_clip((x * self._wide, y, width * self._wide, height))

    def scroll(self, dx: int, dy: int) -> None:
        self.surface.scroll(dx * self._wide, dy)

    def copy_from(self, other: "BufferPlane", area: pygame.Rect) -> None:
        """Take another plane's values, where the two cover the same part of `area`."""
        if shared := area.clip(self.area).clip(other.area):
            self.over(shared)[...] = other.over(shared)
