"""Specular light. It is added to the lit picture, so 8 bits a channel are enough to sum it in."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Words
from retrolight.runtime import planes

_BLEND = {"add": pygame.BLEND_RGB_ADD, "max": pygame.BLEND_RGB_MAX}


class Glints:
    """The highlights of one frame. Areas are on the screen."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        self._areas: list[pygame.Rect] = []

    @cached_property
    def _sum(self) -> pygame.Surface:
        return planes.blank(self._size)

    def add(
        self, area: pygame.Rect, counts: NDArray[Any], step: tuple[float, ...], overlap: str
    ) -> None:
        """Take in `round(counts * step)`, where `step` is a red, a green and a blue."""
        if most := int(counts.max()):
            words = _colors(step, 1 << most.bit_length()).take(counts, mode="wrap")
            self._areas.append(
                self._sum.blit(planes.as_surface(words), area, None, _BLEND[overlap])
            )

    def draw(self, out: pygame.Surface) -> None:
        """Add them to the lit picture, and start again with none."""
        if self._areas:
            area = self._areas[0].unionall(self._areas)
            out.blit(self._sum, area, area, pygame.BLEND_RGB_ADD)
            planes.words(self._sum)[planes.cut(area, out.get_rect())] = 0
            self._areas = []


@lru_cache(maxsize=512)
def _colors(step: tuple[float, ...], length: int) -> Words:
    levels = np.rint(np.multiply.outer(np.arange(length), step))
    return planes.pack(np.minimum(levels, 255).astype(np.uint8))
