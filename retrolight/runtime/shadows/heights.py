"""Shadows across the height map.

A pixel is in shadow when something between it and the light has a greater elevation, as seen from
the light, than the pixel has. So lay the pixels out along a fan of rays (fan.py), take a running
maximum of the elevation along each ray (the horizon), and compare each pixel with the horizon just
before it.

An elevation is (the pixel's height - the light's) / distance. It is kept as a signed logarithm in
16 bits, which is the sum of a term for the height and a term for the distance. Its steps are one
part in 1,500, so shadows lose the last pixel of their precision some hundreds of pixels away.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Mask
from retrolight.runtime.planes import cut
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shadows import fan
from retrolight.runtime.shadows.fan import LOG_STEPS
from retrolight.runtime.shadows.visibility import Sight

STEPS = 4
"""Steps of the height map in one pixel."""

_LANES = 8  # lights traced together: `take` moves their 16 bytes as quickly as one light's 2
_LOWEST = -(2**15)

_Logs: TypeAlias = NDArray[np.int16]


class _Lamp(NamedTuple):
    """A light that is about to be traced. Its rectangles are offsets from its own pixel."""

    window: pygame.Rect
    known: pygame.Rect
    """The part of the height map that can shade the window."""
    terms: _Logs
    """The term for the height of each pixel there."""
    is_overtopped: bool
    """Whether anything is higher than the light."""
    leaves_map: bool
    """Whether any of its rays pass outside the height map."""


class HeightField:
    """A height map, in `STEPS`, that covers an area of the world."""

    def __init__(self, heights: NDArray[np.uint8], area: pygame.Rect, scratch: Scratch) -> None:
        self._heights, self._area, self._scratch = heights, area, scratch
        self._top = int(heights.max())
        self.is_level = self._top == heights.min()

    def lit_from_points(self, lights: Sequence[tuple[Sight, float]]) -> list[Mask]:
        """The lit pixels in the window of each light, which is given with its height."""
        lamps = self._lamps(lights)
        needs = [lamp.window.union(lamp.known or lamp.window) for lamp in lamps]
        # A batch costs as much as the union of its windows, so similar windows go together.
        sharing = defaultdict(list)
        for _, _, number in sorted((-fan.last_ring(box), box.y, n) for n, box in enumerate(needs)):
            sharing[fan.own_box(needs[number])].append(number)
        masks: dict[int, Mask] = {}
        for box, numbers in sharing.items():
            widest = max(lights[number][0].bounds.w for number in numbers)
            rays = fan.over(box or fan.square_box(widest))
            for first in range(0, len(numbers), _LANES):
                batch = numbers[first : first + _LANES]
                found = _traced([lamps[number] for number in batch], rays, self._scratch)
                masks.update(zip(batch, found, strict=True))
        return [masks[number] for number in range(len(lights))]

    def lit_from_afar(self, toward: tuple[float, float, float], window: pygame.Rect) -> Mask:
        """The lit pixels of a window, under parallel light from a direction."""
        return _within(_parallel(self._heights, self._top, toward), self._area, window)

    def _lamps(self, lights: Sequence[tuple[Sight, float]]) -> list[_Lamp]:
        """Look up the terms that each light needs. Lights of one height can share them."""
        by_height = defaultdict(list)
        for number, (sight, height) in enumerate(lights):
            by_height[self._clear_of_ground(sight, height)].append(number)
        lamps = {}
        for height, numbers in by_height.items():
            table, is_overtopped = _height_terms(height), self._top > height * STEPS
            crossed = [_crossed(lights[number][0]) for number in numbers]
            parts = [self._area.clip(each) for each in crossed]
            whole = parts[0].unionall(parts).clip(self._area)
            crowded = sum(part.w * part.h for part in parts) > whole.w * whole.h
            shared = self._looked_up(table, whole) if crowded else None
            for number, wanted, part in zip(numbers, crossed, parts, strict=True):
                x, y, _, window = lights[number][0]
                terms = self._looked_up(table, part) if shared is None else shared[cut(part, whole)]
                offsets = window.move(-x, -y), part.move(-x, -y)
                lamps[number] = _Lamp(*offsets, terms, is_overtopped, part != wanted)
        return [lamps[number] for number in range(len(lights))]

    def _looked_up(self, table: _Logs, part: pygame.Rect) -> _Logs:
        places = self._scratch.get("places", (part.h, part.w), np.intp)
        places[...] = self._heights[cut(part, self._area)]
        return table.take(places, mode="wrap")

    def _clear_of_ground(self, sight: Sight, height: float) -> float:
        """The height that a light casts from: at least twice that of what is under it.

        Otherwise a light that passed over a tall sprite would be buried in it, and go out.
        """
        if not self._area.collidepoint(sight.x, sight.y):
            return height
        under: int = self._heights.item(sight.y - self._area.y, sight.x - self._area.x)
        return max(height, 2 * under / STEPS)


@lru_cache(maxsize=256)
def _height_terms(light_height: float) -> _Logs:
    """The term for each step of the height map: positive above the light, and negative below."""
    rise = np.arange(256) / STEPS - light_height
    logs = np.rint(LOG_STEPS * (np.log2(np.maximum(abs(rise), 2**-6)) + 20)).clip(0, 31000)
    return np.asarray(np.where(rise > 0, logs, -logs), np.int16)


def _crossed(sight: Sight) -> pygame.Rect:
    """The pixels that the rays to a light's window may cross. A ray strays by under two pixels."""
    x, y, _, window = sight
    rings = fan.square(fan.last_ring(window.move(-x, -y))).move(x, y)
    return window.union(x, y, 1, 1).inflate(4, 4).clip(rings)


def _traced(lamps: list[_Lamp], rays: fan.Fan, scratch: Scratch) -> list[Mask]:
    """The masks of a few lights. The arrays have a last axis with a lane for each of them."""
    box, lanes = rays.box, 1 << (len(lamps) - 1).bit_length()
    shown = lamps[0].window.unionall([lamp.window for lamp in lamps])
    last_ring = fan.last_ring(shown)

    elevations = scratch.get("elevations", (box.w * box.h + 1, lanes), np.int16)
    grid = elevations[:-1].reshape(box.h, box.w, lanes)
    elevations[-1] = _LOWEST
    if any(lamp.leaves_map for lamp in lamps):
        grid[cut(box.clip(fan.square(last_ring)), box)] = _LOWEST
    for lane, lamp in enumerate(lamps):
        if lamp.known:
            part = cut(lamp.known, box)
            distance = rays.log_distance[part]
            if lamp.is_overtopped:  # above the light, distance lowers the elevation: ~d is -d - 1
                distance = distance ^ (~lamp.terms >> 15)
            np.add(lamp.terms, distance, out=grid[*part, lane])

    own = grid[cut(shown, box)]
    highest = scratch.get("highest", own.shape, np.int16)
    horizon = _horizon(elevations, rays, last_ring, scratch)
    horizon.take(rays.before[cut(shown, box)], axis=0, out=highest, mode="wrap")
    lit = np.less_equal(highest, own, out=scratch.get("lit", own.shape, np.bool_))

    windows = [cut(lamp.window, shown) for lamp in lamps]
    if lanes < _LANES:
        return [lit[*window, lane].copy() for lane, window in enumerate(windows)]
    # A full batch is eight flags a pixel, which come apart quickest as the bits of one byte.
    bits = np.packbits(lit, bitorder="little").reshape(shown.h, shown.w)
    return [((bits[y] & (1 << lane)) != 0)[:, x] for lane, (y, x) in enumerate(windows)]


def _horizon(elevations: _Logs, rays: fan.Fan, last_ring: int, scratch: Scratch) -> _Logs:
    """The greatest elevation so far along its ray, for each sample inside the last ring."""
    lanes = elevations.shape[1]
    horizon, inner = scratch.get("horizon", (rays.size, lanes), np.int16), None
    for first_ring, start, samples, parents in rays.octaves:
        if first_ring >= last_ring:
            break
        samples = samples[: last_ring - first_ring]
        rings = horizon[start : start + samples.size].reshape(*samples.shape, lanes)
        elevations.take(samples, axis=0, out=rings, mode="wrap")
        if inner is not None:
            np.maximum(inner.take(parents, axis=0), rings[0], out=rings[0])
        for nearer, farther in pairwise(rings):  # `np.maximum.accumulate` is far slower
            np.maximum(nearer, farther, out=farther)
        inner = rings[-1]
    return horizon


def _parallel(heights: NDArray[np.uint8], top: int, toward: tuple[float, float, float]) -> Mask:
    """Under the sun every ray is the same ray, so slide the whole map along it."""
    x, y, z = toward
    longest = max(abs(x), abs(y), 1e-6)
    rows, columns = heights.shape
    own = heights.astype(np.int16) * np.int16(16)
    horizon = own.copy()
    for step in range(1, max(rows, columns)):
        dx, dy = round(step * x / longest), round(-step * y / longest)
        drop = round(16 * STEPS * math.hypot(dx, dy) * z / max(math.hypot(x, y), 1e-6))
        if drop >= 16 * top or abs(dx) >= columns or abs(dy) >= rows:
            break
        here = horizon[max(-dy, 0) : rows - max(dy, 0), max(-dx, 0) : columns - max(dx, 0)]
        there = own[max(dy, 0) : rows - max(-dy, 0), max(dx, 0) : columns - max(-dx, 0)]
        np.maximum(here, there - np.int16(drop), out=here)
    return horizon <= own


def _within(lit: Mask, area: pygame.Rect, window: pygame.Rect) -> Mask:
    """`lit` over a window, which is lit wherever it leaves `area`."""
    part, known = np.ones((window.h, window.w), bool), window.clip(area)
    part[cut(known, window)] = lit[cut(known, area)]
    return part
