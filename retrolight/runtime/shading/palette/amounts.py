"""A light's table on the palette path: `reference.side_amounts`, at each offset from the light.

A word of the table holds the four amounts as bytes, in quarters of a unit. From the lowest byte,
they are for a face that looks right, up, left and down.
"""

import math
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Plane, Words
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.light_tables import by_strips
from retrolight.runtime.shading.palette import rings
from retrolight.runtime.sources import DirectionalSource, PointSource
from retrolight.shaders.constants import BRIGHTEST, DEEPEST, FLAT_GAIN, FULL, GRAZING, RELIEF, UNIT

# A word is the mean and the two swings, each times one of these. A swing is in whole units, and
# what it adds to one side it takes from the opposite one.
_MEAN = 0x01010101
_RIGHT = 4 * (1 - (1 << 16))
_UP = _RIGHT << 8


def table(count: int, scratch: Scratch, light: FrameLight, area: pygame.Rect) -> Words:
    """A light's table over a rectangle of offsets, with `count` sectors around it."""
    source = light.source
    if isinstance(source, PointSource) and source.spread >= 360:
        return rings.spread(
            _by_ring(source, _power(light), count, light.bounds.w // 2), area, scratch
        )
    if isinstance(source, DirectionalSource):
        return np.full(
            (area.h, area.w), _by_pixel(count, light, pygame.Rect(0, 0, 1, 1)).item(), "u4"
        )
    return by_strips(lambda strip: _by_pixel(count, light, strip), area)


def _power(light: FrameLight) -> float:
    return light.energy * max(light.color) / 255


def _by_pixel(count: int, light: FrameLight, area: pygame.Rect) -> Words:
    rays = light.source.rays(area)
    quarters, swing, most = _parts(rays.strength, rays.ground_squared, rays.z, _power(light))
    swings = swing * light.source.sectors(area, count)
    np.maximum(np.minimum(swings, most, out=swings), np.negative(most, out=most), out=swings)
    right, up = np.rint(swings, out=swings).astype(np.int32)
    return np.asarray(quarters.astype(np.int32) * _MEAN + right * _RIGHT + up * _UP).view(np.uint32)


@lru_cache(maxsize=16)
def _by_ring(source: PointSource, power: float, count: int, reach: int) -> Words:
    """The word for each ring and sector. A swing is worked out once for each size of cosine."""
    squared = rings.squared_distances(reach)
    cosines, packing = _packing(count)
    parts = np.empty((len(packing), len(squared)))
    parts[0], swing, most = _parts(source.strength(np.sqrt(squared)), squared, source.height, power)
    parts[1:] = np.rint(np.minimum(swing * cosines, most))
    return np.asarray(parts.T @ packing, np.uint32)


@cache
def _packing(count: int) -> tuple[Plane, NDArray[Any]]:
    """The sizes of the sectors' cosines, and a matrix from a mean and their swings to words."""
    cosines = np.cos(np.arange(count // 4) * math.tau / count)[:, None]
    angles = np.arange(count) * math.tau / count
    right, up = (
        np.sign(way) * np.isclose(abs(way), cosines) for way in (np.cos(angles), np.sin(angles))
    )
    return cosines.astype(np.float32), np.vstack([np.full(count, _MEAN), right * _RIGHT + up * _UP])


def _parts(strength: Plane, squared: Plane, z: float, power: float) -> tuple[Plane, Plane, Plane]:
    """The mean in quarters, the swing of a side that faces the light, and the limit of a swing."""
    z = max(z, 1e-6)
    lean = np.sqrt(squared)
    height = np.maximum(GRAZING * lean + (1 - GRAZING) * z, z)
    quarters = strength * (height / np.sqrt(squared + z * z))
    quarters *= 4 * UNIT / FLAT_GAIN * power
    quarters += np.minimum(quarters * 0.25, 2)
    np.minimum(np.floor(quarters, out=quarters), 4 * BRIGHTEST, out=quarters)
    whole = np.floor(quarters * 0.25)
    return quarters, whole * (RELIEF * lean / height), np.minimum(DEEPEST * whole, FULL - whole)
