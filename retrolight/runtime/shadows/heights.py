"""Shadows across the height map.

A pixel is in shadow when something between it and the light has a greater elevation, as seen from
the light, than the pixel has. So lay the pixels out along a fan of rays, take a running maximum of
the elevation along each ray (the horizon), and compare each pixel with the horizon before it.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Ints, Mask
from retrolight.runtime.planes import cut
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shadows.visibility import Sight

STEPS = 4
"""Steps of the height map in one pixel."""

_OCTAVE = 1024  # steps of a logarithm in one doubling
_BATCH = 8  # lights side by side: a gather then moves 16 bytes for the price of one
_NEAR = 2  # steps followed exactly: a shared ray can pass half a pixel aside, and miss a bump
_DENSITY = 1.5  # rays to a pixel, at the light's full reach
_WIDEST = 417  # a wider light gets a fan over just what shows


class _Fan(NamedTuple):
    samples: Ints
    """(steps, rays): the pixel at each step of each ray, or one past the last pixel."""
    before: Ints
    """For each pixel, the last sample on its ray before `neighbours`."""
    neighbours: Ints
    """For each pixel, the first pixels on its own straight line to the light."""
    log_distance: NDArray[np.int16]


class HeightField:
    """A height map, in `STEPS`, that covers an area of the world."""

    def __init__(self, heights: NDArray[np.uint8], area: pygame.Rect, scratch: Scratch) -> None:
        self._heights, self._area, self._scratch = heights, area, scratch
        self._top = int(heights.max())
        self.is_level = self._top == heights.min()

    def lit_from_points(self, lights: Sequence[tuple[Sight, float]]) -> list[Mask]:
        """The lit pixels in the window of each light, which is given with its height."""
        batches = defaultdict(list)
        for number, (sight, height) in enumerate(lights):
            batches[self._fan_shape(sight), self._clear_of_ground(sight, height)].append(number)
        places = self._scratch.get("places", self._heights.shape, np.intp)
        places[...] = self._heights
        terms = self._scratch.get("terms", places.shape, np.int16)
        masks: dict[int, Mask] = {}
        for (shape, height), alike in batches.items():
            # A pixel's elevation is (its height - the light's) / distance. As a signed logarithm
            # that is a sum of a term for the height and a term for the distance, in 16 bits.
            rise = np.arange(256) / STEPS - height
            logs = np.rint(_OCTAVE * np.log2(np.maximum(abs(rise), 2**-6))) + 20 * _OCTAVE
            table = np.where(rise > 0, logs.clip(0, 31000), -logs.clip(0, 31000)).astype(np.int16)
            table.take(places, out=terms, mode="wrap")
            tall = table[self._top] > 0
            for first in range(0, len(alike), _BATCH):
                batch = alike[first : first + _BATCH]
                sights = [lights[number][0] for number in batch]
                found = _radial(sights, shape, terms, self._area, tall, self._scratch)
                masks.update(zip(batch, found, strict=True))
        return [masks[number] for number in range(len(lights))]

    def lit_from_afar(self, toward: tuple[float, float, float], window: pygame.Rect) -> Mask:
        """The lit pixels of a window, under parallel light from a direction."""
        return _within(_parallel(self._heights, self._top, toward), self._area, window)

    def _clear_of_ground(self, sight: Sight, height: float) -> float:
        """The height that a light casts from: at least twice that of what is under it.

        Otherwise a light that passed over a tall sprite would be buried in it, and go out.
        """
        if not self._area.collidepoint(sight.x, sight.y):
            return height
        under: int = self._heights.item(sight.y - self._area.y, sight.x - self._area.x)
        return max(height, 2 * under / STEPS)

    def _fan_shape(self, sight: Sight) -> tuple[int, ...]:
        """The arguments of `_fan` for a light. Lights that agree in them are traced together."""
        x, y, bounds, window = sight
        if bounds.w <= _WIDEST:
            half = -(-(bounds.w // 2) // 4) * 4  # rounded up, so a pulsing light keeps its fan
            return -half, -half, 2 * half + 1, 2 * half + 1, half
        offsets = bounds.clip(self._area).union(window).move(-x, -y)
        # The rays must stay the same as the view scrolls, so their number hardly depends on it.
        far = max(-offsets.left, -offsets.top, offsets.right, offsets.bottom, 512)
        return *offsets, min(bounds.w // 2, 1 << (far - 1).bit_length())


def _radial(
    sights: list[Sight],
    shape: tuple[int, ...],
    terms: NDArray[np.int16],
    area: pygame.Rect,
    tall: bool,
    scratch: Scratch,
) -> list[Mask]:
    """Masks for a few lights with one fan. `tall`: whether anything is higher than they are."""
    fan, box = _fan(*shape), pygame.Rect(shape[:4])
    lanes = 1 << (len(sights) - 1).bit_length()

    def gather(name: str, values: NDArray[np.int16], places: Ints) -> NDArray[np.int16]:
        out = scratch.get(name, (*places.shape, lanes), np.int16)
        return values.reshape(-1, lanes).take(places, axis=0, out=out, mode="wrap")

    elevations = scratch.get("elevations", (box.w * box.h + 1, lanes), np.int16)
    elevations.fill(-(2**15))
    grid = elevations[:-1].reshape(box.h, box.w, lanes)
    for lane, sight in enumerate(sights):
        around = box.move(sight.x, sight.y)
        known = around.clip(area)
        term, distance = terms[cut(known, area)], fan.log_distance[cut(known, around)]
        elevation = term - np.sign(term) * distance if tall else term + distance
        grid[*cut(known, around), lane] = elevation

    horizon = gather("horizon", elevations, fan.samples)
    for nearer, farther in pairwise(horizon):
        np.maximum(nearer, farther, out=farther)
    highest = gather("highest", horizon, fan.before)
    for neighbours in fan.neighbours:
        np.maximum(highest, gather("horizon", elevations, neighbours), out=highest)
    lit = np.less_equal(highest, grid, out=scratch.get("lit", grid.shape, np.bool_))

    # A full batch is eight flags a pixel, which come apart quickest as the bits of one byte.
    bits = np.packbits(lit, bitorder="little").reshape(box.h, box.w) if lanes == 8 else None
    windows = [cut(sight.window, box.move(sight.x, sight.y)) for sight in sights]
    return [
        lit[*window, lane].copy() if bits is None else (bits[window] & (1 << lane)) != 0
        for lane, window in enumerate(windows)
    ]


@lru_cache(maxsize=8)
def _fan(left: int, top: int, width: int, height: int, reach: int) -> _Fan:
    """Rays through a rectangle of offsets from the light."""
    y, x = np.mgrid[top : top + height, left : left + width]
    ring = np.maximum(abs(x), abs(y))
    near, far = int(ring.min()), max(int(ring.max()), 1)
    spokes = max(reach, 1) * _DENSITY
    # Each pixel's ray is named by where it meets the outermost ring: a side, and a place along it.
    steep = abs(y) > abs(x)
    along = np.rint(np.where(steep, x, y) * (spokes / np.maximum(ring, 1))).astype(np.intp)
    side = 2 * steep + (np.where(steep, y, x) < 0)
    names, ray = np.unique(4 * along + side, return_inverse=True)
    steps = np.arange(near - _NEAR - 1, far - _NEAR)[:, None]
    out = steps * (1 - 2 * (names & 1))
    across = np.rint(steps * (names >> 2) / spokes).astype(np.intp)

    def place(x: Ints, y: Ints, step: Ints) -> Ints:
        column, row = x - left, y - top
        within = (step > 0) & (column >= 0) & (column < width) & (row >= 0) & (row < height)
        return np.where(within, row * width + column, width * height)

    back = np.arange(1, _NEAR + 1)[:, None, None]
    dx, dy = (np.rint(part * back / np.maximum(ring, 1)).astype(np.intp) for part in (x, y))
    distance = np.rint(_OCTAVE * np.log2(np.maximum(np.hypot(x, y), 0.5))).clip(None, 14 * _OCTAVE)
    return _Fan(
        place(np.where(names & 2, across, out), np.where(names & 2, out, across), steps),
        (ring - near) * len(names) + ray.reshape(ring.shape),
        place(x - dx, y - dy, ring - back),
        distance.astype(np.int16),
    )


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
