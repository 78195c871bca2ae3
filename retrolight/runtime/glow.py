"""Light from glowing pixels, at one cost for any number of them.

On a coarse grid, each cell repeatedly takes the light of its brightest neighbour, less a little for
the distance. A wall takes light but passes none on, so the light flows round corners and not
through them. Each channel is held as the strength less a logarithm of how weak that channel is, so
that taking the same amount from all three keeps the hue.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Mask, Words
from retrolight.runtime import planes
from retrolight.runtime.gbuffer import attributes
from retrolight.runtime.gbuffer.buffer import GBuffer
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
        known = _cells_inside(scene.reach, cell)
        box, codes = _glowing_pixels(scene, known, cell)
        added = _added_light(scene, box, cell)
        spare = 4 * self._lean // cell + 2  # cells around the light, for faces to read
        far = math.ceil(radius / cell) + _STEPS_INTO_WALLS + spare
        grid = box.inflate(2 * far, 2 * far).clip(known)
        near_view = _cells_around(scene.view, cell).inflate(2 * spare, 2 * spare).clip(grid)
        solid = walls.solid_cells(grid, cell) if walls and box else None
        planes_in = [None if each is None else each.tobytes() for each in (codes, added, solid)]
        if (made_from := (radius, box, grid, near_view, planes_in)) == self._made_from:
            return
        self._light, self._made_from = None, made_from
        if not (box and near_view and (sources := _sources(codes, added, box.size)).any()):
            return

        # Faint light goes less far.
        steps = math.ceil(radius / cell * int(sources.view(np.uint8).max()) / 255) - 1
        far = steps + _STEPS_INTO_WALLS * (solid is not None and bool(solid.any()))
        cells = box.inflate(2 * (far + spare), 2 * (far + spare)).clip(grid)
        light = np.zeros((cells.h, cells.w), np.uint32)
        light[planes.cut(box, cells)] = sources
        if solid is not None:
            solid = solid[planes.cut(cells, grid)] & (light == 0)
        light = _spread(light, solid, radius / cell, steps)
        shown = near_view.clip(cells)
        if min(shown.size) > 1:
            lit = _in_pixels(box.inflate(2 * far + 2, 2 * far + 2), cell)
            self._light = _enlarged(_colored(light[planes.cut(shown, cells)]), shown, cell, lit)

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


def _cells_inside(area: pygame.Rect, cell: int) -> pygame.Rect:
    left, top = -(-area.x // cell), -(-area.y // cell)
    return pygame.Rect(left, top, area.right // cell - left, area.bottom // cell - top)


def _cells_around(area: pygame.Rect, cell: int) -> pygame.Rect:
    return _cells_inside(area.inflate(2 * cell - 2, 2 * cell - 2), cell)


def _in_pixels(cells: pygame.Rect, cell: int) -> pygame.Rect:
    return pygame.Rect([side * cell for side in cells])


def _glowing_pixels(
    scene: GBuffer, known: pygame.Rect, cell: int
) -> tuple[pygame.Rect, NDArray[np.uint8]]:
    """The cells around all that gives light, and the colour code of each pixel in them."""
    area = _in_pixels(known, cell)
    codes = (scene.plane("attributes").over(area) >> np.uint32(24)).astype(np.uint8)
    boxes = [box.clip(scene.view) for box in scene.overlay.touched] if scene.overlay else []
    glowing = codes.view(np.uint32) != 0  # four pixels at a time
    if len(rows := np.flatnonzero(glowing.any(axis=1))):
        top, bottom = int(rows[0]), int(rows[-1]) + 1
        columns = np.flatnonzero(glowing[top:bottom].any(axis=0))
        left, right = 4 * int(columns[0]), 4 * int(columns[-1]) + 4
        boxes.append(pygame.Rect(area.x + left, area.y + top, right - left, bottom - top))
    if not (boxes := [box for box in boxes if box]):
        return pygame.Rect(0, 0, 0, 0), codes[:0]
    box = _cells_around(boxes[0].unionall(boxes), cell).clip(known)
    return box, np.ascontiguousarray(codes[planes.cut(_in_pixels(box, cell), area)])


def _added_light(scene: GBuffer, box: pygame.Rect, cell: int) -> Words | None:
    """The overlay's emission in the world layer, as its mean in each square of 4 by 4 pixels."""
    whole = _in_pixels(box, cell)
    if not (scene.overlay and (area := whole.clip(scene.view))):
        return None
    emission = scene.overlay.emission.over(area)
    if len(scene.layers) > 1:
        flags = scene.plane("attributes").over(area)
        emission = emission * ((flags < attributes.GLOW) | (attributes.layers(flags) == 0))
    padded = planes.blank(whole.size)
    planes.words(padded)[planes.cut(area, whole)] = emission
    return planes.words(pygame.transform.smoothscale(padded, (whole.w // 4, whole.h // 4)))


def _mean_color(codes: NDArray[np.uint8]) -> Words:
    """The mean of some colour codes in each square of 4 by 4 pixels, as 0xRRGGBB.

    >>> hex(_mean_color(np.tile(np.array([0xE3, 0], np.uint8), (4, 2))).item())
    '0x7f007f'
    """
    fours = codes.view(np.uint32).reshape(len(codes) // 4, 4, -1).swapaxes(0, 1).copy()
    mean = np.zeros(fours.shape[1:], np.uint32)
    for shift, most in (5, 7), (2, 7), (0, 3):
        steps = fours >> np.uint32(shift)
        steps &= np.uint32(most * 0x01010101)
        steps[:2] += steps[2:]
        total = steps[0] + steps[1]
        total *= np.uint32(0x01010101)
        total >>= np.uint32(24)  # the sum of a word's bytes
        mean <<= np.uint32(8)
        mean |= total * np.uint32(255) // np.uint32(16 * most)
    return mean


def _sources(codes: NDArray[np.uint8], added: Words | None, size: tuple[int, int]) -> Words:
    """The light that starts in each cell."""
    emitted = planes.as_surface(_mean_color(codes))
    if added is not None:
        emitted.blit(planes.as_surface(added), (0, 0), None, pygame.BLEND_RGB_MAX)
    mean = planes.words(pygame.transform.smoothscale(emitted, size)) & np.uint32(0xFFFFFF)
    places = np.flatnonzero(mean != 0)
    channels = np.array(planes.split(mean.take(places)))
    brightest = channels.max(axis=0)
    logs = _LOG.take(channels) + (_STRENGTH - _LOG).take(brightest)
    red, green, blue = np.maximum(logs, 0).astype(np.uint32)
    mean.reshape(-1)[places] = red << np.uint32(16) | green << np.uint32(8) | blue
    return mean


def _enlarged(light: Words, cells: pygame.Rect, cell: int, lit: pygame.Rect) -> _Enlarged:
    # pygame enlarges from the first cell's middle to the last one's.
    area = _in_pixels(cells, cell).inflate(-cell, -cell)
    words = planes.words(pygame.transform.smoothscale(planes.as_surface(light), area.size))
    return _Enlarged(area, planes.split(words), (words >> np.uint32(24)).astype(np.uint8), lit)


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


def _spread(sources: Words, solid: Mask | None, reach: float, steps: int) -> Words:
    """Let light flow for some steps. Full light lasts for `reach` sides of a cell.

    >>> _spread(np.array([[255, 0, 0, 0]], np.uint32), np.array([[0, 0, 1, 0]], bool), 5, 4)
    array([[255, 204, 153,   0]], dtype=uint32)
    """
    rows, columns = sources.shape
    # One spare column parts the rows, so that each neighbour is a fixed number of bytes away.
    padded, walls, passes = np.zeros((3, rows + 2, columns + 1), np.uint32)
    padded[1:-1, :-1] = sources
    if solid is not None:
        walls[1:-1, :-1] = solid * np.uint32(0xFFFFFFFF)
    passes[1:-1, :-1] = ~walls[1:-1, :-1]
    light, in_walls, passing = (each.reshape(-1).view(np.uint8) for each in (padded, walls, passes))
    row = 4 * (columns + 1)
    inner, (given, across) = light[row:-row], np.zeros((2, len(light)), np.uint8)
    side = min(round(255 / reach), 255)
    loss, extra, nearby = np.empty((3, len(light)), np.uint8)
    loss[:], extra[:] = side, min(round(255 * math.sqrt(2) / reach), 255) - side
    loss, best = loss[row:-row], np.empty_like(inner)
    for step in range(steps + _STEPS_INTO_WALLS * bool(walls.any())):
        # At the end, light goes a little way on into the walls, but not out of them.
        np.bitwise_and(light, passing if step < steps else 255, out=given)
        np.maximum(given[:-8], given[8:], out=across[4:-4])
        # What each cell offers above and below it: its own light, or that beside it less extra.
        np.subtract(np.maximum(across, extra, out=nearby), extra, out=nearby)
        np.maximum(nearby, given, out=nearby)
        np.maximum(nearby[: -2 * row], nearby[2 * row :], out=best)
        np.maximum(best, across[row:-row], out=best)
        np.subtract(np.maximum(best, loss, out=best), loss, out=best)
        if step >= steps:
            best &= in_walls[row:-row]
        np.maximum(inner, best, out=inner)
    return np.asarray(padded[1:-1, :-1])
