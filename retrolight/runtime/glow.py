"""Light from glowing pixels, at one cost for any number of them.

On a coarse grid, each cell repeatedly takes the light of its brightest neighbour, less a little for
the distance. A wall takes light but passes none on, so the light flows round corners and not
through them. Red, green and blue fade by the same amount, so a colour deepens toward its edge.
"""

import math

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.runtime import planes
from retrolight.runtime.gbuffer import attributes
from retrolight.runtime.gbuffer.buffer import GBuffer
from retrolight.runtime.planes import Words
from retrolight.runtime.shadows.walls import Walls

_STEPS = 12  # at most: a wider glow has wider cells
_PALE = 64  # of 255
_LEAN = 1 / 6  # of the radius: how far ahead of it a face that is edge-on reads the light
_GAIN = np.rint(255 * (np.arange(256) / 255) ** 0.4 / np.arange(256).clip(1) * 256)
"""In 256ths, by a cell's brightest channel: a lone spark gives a third of what lava does."""


class GlowField:
    """The light that the glowing pixels of the world layer spread around them."""

    def __init__(self, scene: GBuffer, radius: float, walls: Walls | None) -> None:
        cell = 1 << math.ceil(math.log2(min(max(radius / _STEPS, 4), 32)))
        # Cells are fixed to the world, so that the light holds still as the view scrolls.
        reach = scene.reach
        left, top = -(-reach.x // cell), -(-reach.y // cell)
        cells = pygame.Rect(left, top, reach.right // cell - left, reach.bottom // cell - top)
        self._area = pygame.Rect([side * cell for side in cells])
        sources = _sources(scene, self._area, cells.size)
        self._step = min(max(round(radius * _LEAN / 4), 1), 4)
        self._light: Words | None = None
        if sources.any():
            solid = walls.solid_cells(cells, cell) & (sources == 0) if walls else None
            spread = planes.lanes(_split(_spread(sources, solid, radius / cell)))
            # pygame enlarges from the first cell's middle to the last one's.
            self._area.inflate_ip(-cell, -cell)
            self._light = planes.words(pygame.transform.smoothscale(spread, self._area.size))

    def on(self, gbuffer: GBuffer) -> Words | None:
        """The light that each pixel in view takes, as `FrameInputs.glow`. `None` if nothing glows.

        A face reads the field a little way off in the direction that it leans. So it is brighter
        when it looks toward the glow, with no need to know where that is.
        """
        if self._light is None:
            return None
        light, view, width = self._light, gbuffer.view, self._area.w
        right, up = gbuffer.encoding.lean(gbuffer.normal.over(view))
        places = np.multiply(up, -self._step * width, dtype=np.int32)
        places += right * np.int8(self._step)
        places += np.arange(view.x - self._area.x, view.right - self._area.x, dtype=np.int32)
        places += np.arange(view.y - self._area.y, view.bottom - self._area.y)[:, None] * width
        strength = (light >> np.uint32(24)).astype(np.uint8)
        window, ahead = planes.cut(view, self._area), strength.take(places, mode="clip")
        # No more than twice the light at the pixel itself, which is none behind a wall.
        here = strength[window]
        taken = light[window].copy()
        taken.view(np.uint8)[:, 3::4] = np.minimum(ahead, here + np.minimum(here, ~here))
        return taken


def _sources(scene: GBuffer, area: pygame.Rect, size: tuple[int, int]) -> Words:
    """The light that starts in each cell."""
    emitted = attributes.glow_colors(scene.plane("attributes").over(area))
    if scene.overlay:
        emission = scene.overlay.emission.over(scene.view)
        if len(scene.layers) > 1:
            flags = scene.flags()
            emission = emission * ((flags < attributes.GLOW) | (attributes.layers(flags) == 0))
        corner = scene.view.x - area.x, scene.view.y - area.y
        emitted.blit(
            planes.lanes(np.ascontiguousarray(emission)), corner, None, pygame.BLEND_RGB_MAX
        )
    mean = planes.words(pygame.transform.smoothscale(emitted, size)) & np.uint32(0xFFFFFF)
    channels = mean.view(np.uint8).reshape(-1, 4)
    brightest = np.maximum(np.maximum(channels[:, 0], channels[:, 1]), channels[:, 2])
    places = np.flatnonzero(brightest)
    channels[places] = channels[places] * _GAIN[brightest[places], None] / 256
    return mean


def _split(light: Words) -> Words:
    """Each cell's colour at full brightness, with its strength in the top byte.

    The colour is made a little paler, so that what it falls on keeps its own hue.
    """
    channels = light.view(np.uint8).reshape(-1, 4)
    strength = np.maximum(np.maximum(channels[:, 0], channels[:, 1]), channels[:, 2])
    scale = np.float32(255 - _PALE) / np.maximum(strength, 1)
    channels[...] = channels * scale[:, None] + np.float32(_PALE + 0.5)
    channels[:, 3] = strength
    # Cells with no light take a neighbour's colour, or enlarging would mix grey into the edge.
    colors, dark = light & np.uint32(0xFFFFFF), light < 1 << 24
    for here, there in (np.s_[1:], np.s_[:-1]), (np.s_[:-1], np.s_[1:]):
        for axis in (), (slice(None),):
            np.copyto(
                light[*axis, here],
                colors[*axis, there],
                where=dark[*axis, here] > dark[*axis, there],
            )
    return light


def _spread(sources: Words, solid: NDArray[np.bool_] | None, reach: float) -> Words:
    """Let light flow `reach` cells at most, losing more across a corner than across a side.

    >>> _spread(np.array([[255, 0, 0, 0]], np.uint32), np.array([[0, 0, 1, 0]], bool), 5)
    array([[255, 204, 153,   0]], dtype=uint32)
    """
    rows, columns = sources.shape
    padded = np.zeros((rows + 2, columns + 1), np.uint32)  # one spare column parts the rows
    passes = padded.copy()
    padded[1:-1, :-1] = sources
    passes[1:-1, :-1] = 0xFFFFFFFF if solid is None else ~solid * np.uint32(0xFFFFFFFF)
    light, passing = padded.reshape(-1).view(np.uint8), passes.reshape(-1).view(np.uint8)
    row = 4 * (columns + 1)
    inner, across = light[row:-row], np.zeros_like(light)
    side, corner = (
        np.full_like(inner, min(round(255 * way / reach), 255)) for way in (1, math.sqrt(2))
    )
    for _ in range(math.ceil(reach) - 1):
        given = light & passing
        np.maximum(given[:-8], given[8:], out=across[4:-4])
        straight = np.maximum(given[: -2 * row], given[2 * row :])
        np.maximum(straight, across[row:-row], out=straight)
        slanted = np.maximum(across[: -2 * row], across[2 * row :])
        for nearby, loss in (straight, side), (slanted, corner):
            np.maximum(nearby, loss, out=nearby)
            nearby -= loss
            np.maximum(inner, nearby, out=inner)
    return np.ascontiguousarray(padded[1:-1, :-1])
