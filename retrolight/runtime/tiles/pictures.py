"""The layers of a Tiled map that are pictures and not grids: image layers and drawn objects."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pygame

from retrolight.bake.tiles.layer import TileBaker
from retrolight.formats.tiled.projection import Projection
from retrolight.runtime.gbuffer import encoded
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.runtime.tiles.chunks import Placed
from retrolight.runtime.tiles.layout import TileGrid, tinted
from retrolight.runtime.tiles.tilemap import TileMap
from retrolight.sprite.sheet import Animation
from retrolight.sprite.sprite import Sprite

_SMALLEST_REPEAT = 128  # pixels; a smaller picture is repeated within itself, to save blits


class ImageLayer(TileMap):
    """A map of one tile, which may repeat without end in x, in y or in both."""

    def __init__(
        self, picture: TileBaker, repeat: tuple[bool, bool], tint: tuple[int, ...], stands: bool
    ) -> None:
        numbers, flips = np.zeros((1, 1), np.int32), np.zeros((1, 1), np.uint8)
        projection = Projection(picture.size_of(0))
        self._start(TileGrid(numbers, flips, projection, picture, {}, {}, (), tint), [], {})
        self._repeat, self._stands = repeat, stands

    @cached_property
    def _picture(self) -> Sprite:
        picture = tinted(self.tiles[0], self._grid.tint)
        picture = picture.upright() if self._stands else picture
        sides = zip(picture.size, self._repeat, strict=True)
        across, down = (-(-_SMALLEST_REPEAT // side) if on else 1 for side, on in sides)
        if across == down == 1:
            return picture
        repeated = picture._planes(lambda plane: np.tile(plane, (down, across, 1)[: plane.ndim]))
        return replace(picture, **repeated)

    def _draw(self, encoding: Encoding, area: pygame.Rect, time: float, x: int, y: int) -> Placed:
        made = encoded.of_sprite(encoding, self._picture)
        lefts, tops = (
            range(low // side * side, high, side) if on else [0] * (low < side and high > 0)
            for low, high, side, on in zip(
                area.topleft, area.bottomright, self._picture.size, self._repeat, strict=True
            )
        )
        return [(made, x + left, y + top) for top in tops for left in lefts]


class Prop(NamedTuple):
    """A tile object as it is drawn."""

    rect: pygame.Rect
    frames: Sequence[Sprite]
    animation: Animation | None
    """Which of `frames` shows when."""


class ObjectLayer(TileMap):
    """A map with no cells, which draws some objects in their order."""

    def __init__(self, props: Sequence[Prop]) -> None:
        super().__init__([props[0].frames[0]], np.zeros((0, 0), int), tile_size=(1, 1))
        self._props, self._rects = props, [prop.rect.copy() for prop in props]
        self._bounds = self._rects[0].unionall(self._rects)
        self.pos = self._bounds.topleft

    def _draw(self, encoding: Encoding, area: pygame.Rect, time: float, x: int, y: int) -> Placed:
        placed = []
        for number in area.collidelistall(self._rects):
            (_, frames, animation), rect = self._props[number], self._rects[number]
            sprite = frames[animation.at(time) if animation else 0]
            placed.append((encoded.of_sprite(encoding, sprite), x + rect.x, y + rect.y))
        return placed
