"""Light from glowing pixels, at one cost for any number of them.

On a coarse grid, each cell repeatedly takes the light of its brightest neighbour, less a little for
the distance. A wall takes light but passes none on, so the light flows round corners and not
through them. Each channel is held as the strength less a logarithm of how weak that channel is, so
that taking the same amount from all three keeps the hue.
"""

import math
from functools import lru_cache

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Words
from retrolight.runtime import planes
from retrolight.runtime.gbuffer import attributes
from retrolight.runtime.gbuffer.buffer import GBuffer
from retrolight.runtime.gbuffer.encoded import MARGIN
from retrolight.runtime.gbuffer.overlay import Overlay
from retrolight.runtime.shadows.walls import Walls

_STEPS = 12  # at most: a wider glow has wider cells
_STEPS_INTO_WALLS = 3
_LEAN = 1 / 6  # of the radius: how far ahead of it a face that is edge-on reads the light
_LOG_UNIT = 24  # a channel that is this far below the strength is 1 / e of it
_PALE = 48  # of 255: white mixed into the light, so that what it falls on keeps its own hue

_LEVELS = np.arange(256)
_STRENGTH = np.rint(255 * (_LEVELS / 255) ** 0.4).astype(np.int16)
"""By a cell's mean brightness: a lone spark gives a third of what a sheet of lava does."""
_LOG = np.rint(_LOG_UNIT * np.log(_LEVELS + 0.1)).astype(np.int16)
_CHANNEL = np.rint(_PALE + (255 - _PALE) * np.exp(-_LEVELS / _LOG_UNIT)).astype(np.uint8)


class GlowField:
    """The light that the glowing pixels of the world layer spread around them."""

    def __init__(self, scene: GBuffer, radius: float, walls: Walls | None) -> None:
        cell = 1 << math.ceil(math.log2(min(max(radius / _STEPS, 4), 32)))
        # Cells are fixed to the world, so that the light holds still as the view scrolls.
        reach = scene.reach
        left, top = -(-reach.x // cell), -(-reach.y // cell)
        cells = pygame.Rect(left, top, reach.right // cell - left, reach.bottom // cell - top)
        self._area = pygame.Rect([side * cell for side in cells])
        self._step = min(max(round(radius * _LEAN / 4), 1), 4)
        self._light: Words | None = None
        if (scene.glows or scene.overlay) and (
            sources := _sources(scene, self._area, cells.size)
        ).any():
            solid = walls.solid_cells(cells, cell) & (sources == 0) if walls else None
            light = _spread(sources, solid, radius / cell)
            # Only the cells in and around the view are enlarged.
            spare = max((MARGIN - 4 * self._step) // cell - 2, 0)
            spread = planes.as_surface(
                _colored(light[spare : cells.h - spare, spare : cells.w - spare])
            )
            # pygame enlarges from the first cell's middle to the last one's.
            self._area.inflate_ip(-(2 * spare + 1) * cell, -(2 * spare + 1) * cell)
            self._light = planes.words(pygame.transform.smoothscale(spread, self._area.size))
            self._strength = (self._light >> np.uint32(24)).astype(np.uint8)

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
        places += _places(view.size, width)
        window = planes.cut(view, self._area)
        places += window[0].start * width + window[1].start
        ahead = self._strength.take(places, mode="wrap")
        # No more than twice the light at the pixel itself, which is none behind a wall.
        here = self._strength[window].copy()
        np.minimum(ahead, here + np.minimum(here, ~here), out=ahead)
        taken = light[window].copy()
        taken.view(np.uint8)[:, 3::4] = ahead
        return taken


@lru_cache(maxsize=4)
def _places(size: tuple[int, int], width: int) -> NDArray[np.int32]:
    """The index of each pixel of a window, in an array whose rows are `width` long."""
    return (np.arange(size[1])[:, None] * width + np.arange(size[0])).astype(np.int32)


def _sources(scene: GBuffer, area: pygame.Rect, size: tuple[int, int]) -> Words:
    """The light that starts in each cell."""
    emitted = planes.as_surface(attributes.mean_glow(scene.plane("attributes").over(area)))
    if scene.overlay:
        blocks, means = _overlay_means(scene, scene.overlay)
        corner = (blocks.x - area.x) // 4, (blocks.y - area.y) // 4
        emitted.blit(means, corner, None, pygame.BLEND_RGB_MAX)
    mean = planes.words(pygame.transform.smoothscale(emitted, size)) & np.uint32(0xFFFFFF)
    places = np.flatnonzero(mean != 0)
    channels = np.array(planes.split(mean.take(places)))
    brightest = channels.max(axis=0)
    logs = _LOG.take(channels) + (_STRENGTH - _LOG).take(brightest)
    red, green, blue = logs.clip(0, 255).astype(np.uint32)
    mean.reshape(-1)[places] = red << np.uint32(16) | green << np.uint32(8) | blue
    return mean


def _overlay_means(scene: GBuffer, overlay: Overlay) -> tuple[pygame.Rect, pygame.Surface]:
    """The view, rounded out to squares of 4 by 4, and the mean of the emission in each square."""
    view, emission = scene.view, overlay.emission.over(scene.view)
    if len(scene.layers) > 1:
        flags = scene.attributes_in_view()
        emission = emission * ((flags < attributes.GLOW) | (attributes.layers(flags) == 0))
    size = -(-view.w // 4) + 1, -(-view.h // 4) + 1
    blocks = pygame.Rect(view.x // 4 * 4, view.y // 4 * 4, 4 * size[0], 4 * size[1])
    padded = planes.blank(blocks.size)
    planes.words(padded)[planes.cut(view, blocks)] = emission
    return blocks, pygame.transform.smoothscale(padded, size)


def _largest(channels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.maximum(np.maximum(channels[..., 0], channels[..., 1]), channels[..., 2])


def _colored(light: Words) -> Words:
    """Each cell's colour at full brightness, with its strength in the top byte."""
    light = np.ascontiguousarray(light)
    strength = _largest(light.view(np.uint8).reshape(*light.shape, 4))
    below = strength * np.uint32(0x010101) - light
    colors: Words = _CHANNEL.take(below.view(np.uint8)).view(np.uint32) & np.uint32(0xFFFFFF)
    # Steps to eight neighbours make octagons. A blur rounds them, but must not cross a wall.
    blurred = strength.astype(np.uint16)
    for lines in (blurred, blurred.T) * 2:
        lines[1:-1] = (lines[:-2] + lines[1:-1] + lines[2:] + np.uint16(1)) // np.uint16(3)
    return colors | np.minimum(blurred, strength).astype(np.uint32) << np.uint32(24)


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
    walls = np.zeros_like(padded)
    walls[1:-1, :-1] = ~passes[1:-1, :-1]
    in_walls = walls[1:-1].reshape(-1).view(np.uint8)
    inner, across = light[row:-row], np.zeros_like(light)
    side, corner = (
        np.full_like(inner, min(round(255 * way / reach), 255)) for way in (1, math.sqrt(2))
    )
    steps = math.ceil(reach * int(light.max()) / 255) - 1  # faint light goes less far
    for step in range(steps + _STEPS_INTO_WALLS * (solid is not None and solid.any())):
        given = light & passing if step < steps else light
        np.maximum(given[:-8], given[8:], out=across[4:-4])
        straight = np.maximum(given[: -2 * row], given[2 * row :])
        np.maximum(straight, across[row:-row], out=straight)
        slanted = np.maximum(across[: -2 * row], across[2 * row :])
        for nearby, loss in (straight, side), (slanted, corner):
            np.maximum(nearby, loss, out=nearby)
            nearby -= loss
            if step >= steps:  # at the end, light goes a little way on into the walls, but not out
                nearby &= in_walls
            np.maximum(inner, nearby, out=inner)
    return np.ascontiguousarray(padded[1:-1, :-1])
