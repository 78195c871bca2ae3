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

_CHUNK = 64  # a brush has only the squares of this size that it touched made again
_KEPT = 600  # chunks; a few panes' worth


@dataclass
class _Chunk:
    places: Ints
    blocks: Ints
    revision: int
    sprite: Sprite
    surfaces: dict[str, pygame.Surface] = field(default_factory=dict)


class Renderer:
    """Areas are in pixels that are shown: those of the board, divided by `step`."""

    def __init__(self) -> None:
        self._maps: LiveMaps | None = None
        self._chunks: dict[tuple[Board, int, int, int], _Chunk] = {}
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
        chunks = list(self._chunks_in(document.maps, board, step, area))
        canvas.fill("black")
        canvas.fblits((chunk.sprite, corner) for chunk, corner in chunks)
        surface = pygame.Surface(size, depth=32)
        canvas.render(surface)
        for chunk, (x, y) in chunks:
            surface.blit(self._surface(chunk, "cover"), (x - area.x, y - area.y))
        return surface.subsurface((0, 0), area.size)

    def unlit(
        self, document: Document, board: Board, step: int, area: pygame.Rect, view: str
    ) -> pygame.Surface:
        """A map in the colours of its file, or the art."""
        height = document.picture.height
        if view == "height" and self._heights[0] is not height:
            self._heights = height, float(height.max())
            for chunk in self._chunks.values():
                chunk.surfaces.pop("height", None)
        surface = pygame.Surface(area.size, depth=32)
        surface.fill(BACKDROP)
        for chunk, (x, y) in self._chunks_in(document.maps, board, step, area):
            surface.blit(self._surface(chunk, view), (x - area.x, y - area.y))
        return surface

    @property
    def top(self) -> float:
        """The height that is shown as white."""
        return self._heights[1]

    def _chunks_in(
        self, maps: LiveMaps, board: Board, step: int, area: pygame.Rect
    ) -> Iterator[tuple[_Chunk, tuple[int, int]]]:
        if maps is not self._maps or len(self._chunks) > _KEPT:
            self._maps, self._chunks = maps, {}
        for y in range(area.top // _CHUNK * _CHUNK, area.bottom, _CHUNK):
            for x in range(area.left // _CHUNK * _CHUNK, area.right, _CHUNK):
                chunk = self._chunks.get((board, step, x, y))
                if chunk is None or maps.changed_since(chunk.revision, chunk.blocks):
                    places = board.places[::step, ::step][y : y + _CHUNK, x : x + _CHUNK]
                    blocks = chunk.blocks if chunk else maps.blocks(places)
                    chunk = _Chunk(places, blocks, maps.revision, maps.sprite(places))
                    self._chunks[board, step, x, y] = chunk
                yield chunk, (x, y)

    def _surface(self, chunk: _Chunk, view: str) -> pygame.Surface:
        assert self._maps
        if view not in chunk.surfaces:
            pixels = chunk.sprite.pixels.copy()
            if view == "cover":  # the backdrop, where the art lets it through
                pixels[..., :3], pixels[..., 3] = BACKDROP, ~pixels[..., 3]
            elif view == "normals":
                pixels = gather(self._maps.normals, chunk.places)
            elif view == "height":
                height = gather(self._maps.picture.height, chunk.places)
                pixels[..., :3] = np.rint(height * (255 / max(self.top, 1e-6)))[..., None]
            elif view == "faces":
                pixels[..., :3] = map_colors(chunk.sprite, view)
            chunk.surfaces[view] = surface_of(pixels)
        return chunk.surfaces[view]


def _reduced(light: Light, step: int) -> Light:
    small = copy(light)
    small.pos = light.pos[0] // step, light.pos[1] // step
    small.radius, small.height = light.radius / step, light.height / step
    return small
