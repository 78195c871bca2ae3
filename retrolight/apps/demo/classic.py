"""The demo's classic mode, in which every sprite is lit by `ndraw`."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import product
from typing import Any

import pygame

import retrolight as rl

_ENDLESS = 1 << 16  # pixels


class ClassicCanvas:
    """Takes what a scene would draw on a canvas, and hands each sprite and tile to `ndraw`.

    The classic method has no darkness, shadows, layers or fog, so those are accepted and unused.
    """

    def __init__(self, size: tuple[int, int]) -> None:
        self._picture = pygame.Surface(size)
        self.camera: Sequence[float] = (0, 0)
        self.lights: list[rl.Light | rl.Sun] = []
        self.walls: list[Any] = []
        self.ambient: object = None
        self.fog: rl.Fog | None = None
        self.time, self.daylight, self.height_shadows = 0.0, 0.0, False
        self.glow_radius = self.fade = 0.0

    def get_rect(self) -> pygame.Rect:
        return self._picture.get_rect(topleft=self.camera)

    def layer(self, name: str) -> AbstractContextManager[None]:
        return nullcontext()

    def fill(self, color: Any, rect: Any = None, special_flags: int = 0, lit: bool = True) -> None:
        if not special_flags:  # adding would leave the palette
            self._picture.fill(color)

    def blit(self, source: rl.Sprite | rl.TileMap, dest: Any = (0, 0), lit: bool = True) -> None:
        view = self.get_rect()
        if isinstance(source, rl.TileMap):
            width, height = source.tile_size
            shown = view.clip(source.get_rect())
            left, top = source.cell_at(shown.topleft)
            right, bottom = source.cell_at((shown.right - 1, shown.bottom - 1))
            for column, row in product(range(left, right + 1), range(top, bottom + 1)):
                if (number := source[column, row]) >= 0:
                    self.blit(source.tiles[number], (column * width, row * height))
            return
        middle = source.get_rect(topleft=(dest[0], dest[1])).center
        # A sun's bounds have no end. It shines from no one place, so ndraw cannot use it.
        lamps = [light.bounds for light in self.lights if lit and light.bounds.w < _ENDLESS]
        near = [bounds.center for bounds in lamps if bounds.collidepoint(middle)]
        center, *spots = ((x - view.x, y - view.y) for x, y in [middle, *near])
        rl.ndraw(self._picture, source, center, *spots)

    def render(self, surface: pygame.Surface) -> None:
        surface.blit(self._picture, (0, 0))
