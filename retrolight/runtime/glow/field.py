"""Light from glowing pixels, whose cost follows the area that they light and not their number.

It starts on a coarse grid (emitters.py), flows from cell to cell (flow.py), and is enlarged.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Words
from retrolight.runtime import planes
from retrolight.runtime.gbuffer.buffer import GBuffer
from retrolight.runtime.glow.cells import cells_around, cells_inside, in_pixels
from retrolight.runtime.glow.emitters import added_light, glowing_pixels, mean_light
from retrolight.runtime.glow.flow import STEPS_INTO_WALLS, colored, spread, starting_light
from retrolight.runtime.shadows.walls import Walls

_STEPS = 12  # at most: a wider glow has wider cells
_LEAN = 1 / 6  # of the radius: how far ahead of it a face that is edge-on reads the light


class Glow(NamedTuple):
    """The light that one frame's pixels take from glowing pixels."""

    area: pygame.Rect
    """The part of the screen that it falls on, which the planes cover."""
    channels: list[NDArray[np.uint8]]
    """The red, green and blue of its colour."""
    strength: NDArray[np.uint8]


class _Enlarged(NamedTuple):
    """The light at each pixel of a part of the world."""

    area: pygame.Rect
    channels: list[NDArray[np.uint8]]
    strength: NDArray[np.uint8]
    lit: pygame.Rect
    """The part of the world outside which the strength is 0."""


class GlowField:
    """The light that the glowing pixels of the world layer spread around them.

    It covers only what they can reach, and is kept for as long as they and the walls stay the same.
    """

    def __init__(self) -> None:
        self._light: _Enlarged | None = None
        self._made_from: object = None

    def update(self, scene: GBuffer, radius: float, walls: Walls | None) -> None:
        """Spread the light of what has been drawn."""
        if not (radius and (scene.glows or scene.overlay)):
            self._light = self._made_from = None
            return
        cell = 1 << math.ceil(math.log2(min(max(radius / _STEPS, 4), 32)))
        self._lean = min(max(round(radius * _LEAN / 4), 1), 4)
        # Cells are fixed to the world, so that the light holds still as the view scrolls.
        known = cells_inside(scene.reach, cell)
        box, codes = glowing_pixels(scene, known, cell)
        added = added_light(scene, box, cell)
        spare = 4 * self._lean // cell + 2  # cells around the light, for faces to read
        far = math.ceil(radius / cell) + STEPS_INTO_WALLS + spare
        grid = box.inflate(2 * far, 2 * far).clip(known)
        near_view = cells_around(scene.view, cell).inflate(2 * spare, 2 * spare).clip(grid)
        solid = walls.solid_cells(grid, cell) if walls and box else None
        contents = [None if each is None else each.tobytes() for each in (codes, added, solid)]
        if (made_from := (radius, box, grid, near_view, contents)) == self._made_from:
            return
        self._light, self._made_from = None, made_from
        if not (box and near_view and (mean := mean_light(codes, added, box.size)).any()):
            return

        sources = starting_light(mean)
        # Faint light goes less far.
        steps = math.ceil(radius / cell * int(sources.view(np.uint8).max()) / 255) - 1
        far = steps + STEPS_INTO_WALLS * (solid is not None and bool(solid.any()))
        cells = box.inflate(2 * (far + spare), 2 * (far + spare)).clip(grid)
        light = np.zeros((cells.h, cells.w), np.uint32)
        light[planes.cut(box, cells)] = sources
        if solid is not None:
            solid = solid[planes.cut(cells, grid)] & (light == 0)
        light = spread(light, solid, radius / cell, steps)
        shown = near_view.clip(cells)
        if min(shown.size) > 1:
            lit = in_pixels(box.inflate(2 * far + 2, 2 * far + 2), cell)
            self._light = _enlarged(colored(light[planes.cut(shown, cells)]), shown, cell, lit)

    def on(self, gbuffer: GBuffer) -> Glow | None:
        """The light that the pixels in view take, or `None` if there is none.

        A face reads the field a little way off in the direction that it leans. So it is brighter
        when it looks toward the glow, with no need to know where that is.
        """
        light, view = self._light, gbuffer.view
        if light is None or not (area := view.clip(light.lit).clip(light.area)):
            return None
        window, width = planes.cut(area, light.area), light.area.w
        right, up = gbuffer.encoding.lean(gbuffer.normal.over(area))
        places = up.astype(np.int32)
        places *= -self._lean * width
        places += (right * np.int8(self._lean)).astype(np.int32)
        places += _places(view.h, width)[: area.h, window[1]]
        places += window[0].start * width
        ahead = light.strength.take(places, mode="wrap")
        # No more than twice the light at the pixel itself, which is none behind a wall.
        here = light.strength[window].copy()
        np.minimum(ahead, here + np.minimum(here, ~here), out=ahead)
        channels = [channel[window] for channel in light.channels]
        return Glow(area.move(-view.x, -view.y), channels, ahead)


def _places(rows: int, width: int) -> NDArray[np.int32]:
    """The index of each pixel of an array of this shape."""
    return _counting(1 << (rows * width).bit_length())[: rows * width].reshape(rows, width)


@lru_cache(maxsize=4)
def _counting(count: int) -> NDArray[np.int32]:
    return np.arange(count, dtype=np.int32)


def _enlarged(light: Words, cells: pygame.Rect, cell: int, lit: pygame.Rect) -> _Enlarged:
    # pygame enlarges from the first cell's middle to the last one's.
    area = in_pixels(cells, cell).inflate(-cell, -cell)
    words = planes.words(pygame.transform.smoothscale(planes.as_surface(light), area.size))
    return _Enlarged(area, planes.split(words), (words >> np.uint32(24)).astype(np.uint8), lit)
