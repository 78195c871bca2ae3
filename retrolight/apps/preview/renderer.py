"""The visible part of a board as a Surface, lit or as one of its maps."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field

import numpy as np
import pygame

from retrolight.apps.preview.views import BACKDROP, map_colors, surface_of
from retrolight.arrays import Ints
from retrolight.colour.palette import Palette
from retrolight.editing.board import Board
from retrolight.editing.document import Document
from retrolight.editing.live_maps import LiveMaps, gather
from retrolight.runtime.canvas import Canvas
from retrolight.runtime.light import Light
from retrolight.sprite.sprite import Sprite

_SIDE = 64  # a brush has only the squares of this size that it touched made again
_KEPT = 600  # squares; a few panes' worth


@dataclass
class _Square:
    places: Ints
    blocks: Ints
    revision: int
    sprite: Sprite
    surfaces: dict[str, pygame.Surface] = field(default_factory=dict)


class Renderer:
    """Areas are in pixels that are shown: those of the board, divided by `step`."""

    def __init__(self) -> None:
        self._maps: LiveMaps | None = None
        self._squares: dict[tuple[Board, int, int, int], _Square] = {}
        self._canvas: tuple[object, Canvas] | None = None
        self._heights: tuple[object, float] = None, 1

    def lit(
        self,
        document: Document,
        board: Board,
        step: int,
        area: pygame.Rect,
        lights: Sequence[Light],
        palette: Palette | None,
    ) -> pygame.Surface:
        """Drawn by a `Canvas`, as in a game."""
        lighting = document.draft.lighting
        # The size is rounded up so that panning, which changes it by a pixel, keeps the canvas.
        size = -(-area.w // 16) * 16, -(-area.h // 16) * 16
        key = size, palette, tuple(lighting.options)
        if not self._canvas or self._canvas[0] != key:
            self._canvas = key, lighting.canvas(size, palette)
        canvas = self._canvas[1]
        for name, value in lighting.options.items():
            setattr(canvas, name, value)
        canvas.camera, canvas.faces = area.topleft, document.picture.face_count
        canvas.lights = [_reduced(light, step) for light in lights]
        squares = list(self._squares_in(document.maps, board, step, area))
        canvas.fill("black")
        canvas.fblits((square.sprite, corner) for square, corner in squares)
        surface = pygame.Surface(size, depth=32)
        canvas.render(surface)
        for square, (x, y) in squares:
            surface.blit(self._surface(square, "cover"), (x - area.x, y - area.y))
        return surface.subsurface((0, 0), area.size)

    def unlit(
        self, document: Document, board: Board, step: int, area: pygame.Rect, view: str
    ) -> pygame.Surface:
        """A map in the colours of its file, or the art."""
        height = document.picture.height
        if view == "height" and self._heights[0] is not height:
            self._heights = height, float(height.max())
            for square in self._squares.values():
                square.surfaces.pop("height", None)
        surface = pygame.Surface(area.size, depth=32)
        surface.fill(BACKDROP)
        for square, (x, y) in self._squares_in(document.maps, board, step, area):
            surface.blit(self._surface(square, view), (x - area.x, y - area.y))
        return surface

    @property
    def top(self) -> float:
        """The height that is shown as white."""
        return self._heights[1]

    def _squares_in(
        self, maps: LiveMaps, board: Board, step: int, area: pygame.Rect
    ) -> Iterator[tuple[_Square, tuple[int, int]]]:
        if maps is not self._maps or len(self._squares) > _KEPT:
            self._maps, self._squares = maps, {}
        for y in range(area.top // _SIDE * _SIDE, area.bottom, _SIDE):
            for x in range(area.left // _SIDE * _SIDE, area.right, _SIDE):
                square = self._squares.get((board, step, x, y))
                if square is None or maps.changed_since(square.revision, square.blocks):
                    places = board.places[::step, ::step][y : y + _SIDE, x : x + _SIDE]
                    blocks = square.blocks if square else maps.blocks(places)
                    square = _Square(places, blocks, maps.revision, maps.sprite(places))
                    self._squares[board, step, x, y] = square
                yield square, (x, y)

    def _surface(self, square: _Square, view: str) -> pygame.Surface:
        assert self._maps
        if view not in square.surfaces:
            pixels = square.sprite.pixels.copy()
            if view == "cover":  # the backdrop, where the art lets it through
                pixels[..., :3], pixels[..., 3] = BACKDROP, ~pixels[..., 3]
            elif view == "normals":
                pixels = gather(self._maps.normals, square.places)
            elif view == "height":
                height = gather(self._maps.picture.height, square.places)
                pixels[..., :3] = np.rint(height * (255 / max(self.top, 1e-6)))[..., None]
            elif view == "faces":
                pixels[..., :3] = map_colors(square.sprite, view)
            square.surfaces[view] = surface_of(pixels)
        return square.surfaces[view]


def _reduced(light: Light, step: int) -> Light:
    small = copy(light)
    small.pos = light.pos[0] // step, light.pos[1] // step
    small.radius, small.height = light.radius / step, light.height / step
    return small
