"""A light's table on the palette path: `reference.side_amounts`, at each offset from the light.

A word of the table holds the four amounts as bytes, in quarters of a unit. From the lowest byte,
they are for a face that looks right, up, left and down.
"""

import math
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Floats, Plane, Words
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.planes import cut
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.light_tables import LightTable, LightTables, by_strips
from retrolight.runtime.shading.palette import rings
from retrolight.runtime.sources import TINY, DirectionalSource, PointSource, toward_origin
from retrolight.shaders.constants import BRIGHTEST, DEEPEST, FLAT_GAIN, FULL, GRAZING, RELIEF, UNIT

# A word is the mean and the two swings, each times one of these. A swing is in whole units, and
# what it adds to one side it takes from the opposite one.
_MEAN = 0x01010101
_RIGHT = 4 * (1 - (1 << 16))
_UP = _RIGHT << 8
_WORTH = np.array([_MEAN, _RIGHT, _UP], np.int32).reshape(3, 1, 1)


def table(
    count: int, scratch: Scratch, unaimed: LightTables, light: FrameLight, area: pygame.Rect
) -> Words:
    """A light's table over a rectangle of offsets, with `count` sectors around it.

    `unaimed` keeps what a spot's table is made from, which stays the same as it turns.
    """
    source, power = light.source, light.energy * max(light.color) / 255
    if isinstance(source, PointSource) and source.spread >= 360:
        return rings.spread(_by_ring(source, power, count, light.bounds.w // 2), area, scratch)
    if isinstance(source, PointSource):
        all_round = _all_round(source, count, light, area, unaimed)
        return by_strips(partial(_in_cone, source, power, all_round), area)

    def words(part: pygame.Rect) -> Words:
        planes = _by_pixel(count, light, part)
        return _words(planes[0] * power, planes[1:3])

    if isinstance(source, DirectionalSource):
        return np.full((area.h, area.w), words(pygame.Rect(0, 0, 1, 1)).item(), np.uint32)
    return by_strips(words, area)


def _all_round(
    spot: PointSource, count: int, light: FrameLight, area: pygame.Rect, unaimed: LightTables
) -> LightTable:
    """A table of `_by_pixel` that covers an area, for the round light that a spot is cut from."""
    source = PointSource(spot.radius, spot.height, spot.falloff, 0, 360)
    x, y, reach = light.x, light.y, light.reach
    lamp = FrameLight(source, light.color, 1, x, y, reach, area.move(x, y), reach, light.layers)
    if not reach.contains(lamp.window):  # a tile at the rim, which a kept table would not cover
        return LightTable(area, _by_pixel(count, lamp, area))
    return unaimed.get(source, lamp, partial(_by_pixel, count))


def _in_cone(spot: PointSource, power: float, all_round: LightTable, area: pygame.Rect) -> Words:
    planes = all_round.values[:, *cut(area, all_round.area)]
    mean = spot.cone_share(*toward_origin(area), planes[3])
    mean *= planes[0]
    mean *= power
    return _words(mean, planes[1:3])


def _by_pixel(count: int, light: FrameLight, area: pygame.Rect) -> Floats:
    """Four planes: the mean of `_unrounded`, its swings to the right and up, and the distance."""
    rays, planes = light.source.rays(area), np.empty((4, area.h, area.w), np.float32)
    planes[0], swing = _unrounded(rays.strength, rays.ground_squared, rays.z)
    planes[1:3] = (swing * light.source.sectors(area, count)).clip(-DEEPEST, DEEPEST)
    planes[3] = np.sqrt(rays.ground_squared) + TINY
    return planes


def _words(mean: Plane, swings: Floats) -> Words:
    """The words for an unrounded mean, and its swings to the right and up."""
    parts = _rounded(mean, swings).astype(np.int32)
    parts *= _WORTH
    return np.asarray(parts[0] + parts[1] + parts[2]).view(np.uint32)


@lru_cache(maxsize=16)
def _by_ring(source: PointSource, power: float, count: int, reach: int) -> Words:
    """The word for each ring and sector. A swing is worked out once for each size of cosine."""
    squared = rings.squared_distances(reach)
    cosines, packing = _packing(count)
    mean, swing = _unrounded(source.strength(np.sqrt(squared)), squared, source.height)
    parts = _rounded(mean * power, np.minimum(swing * cosines, DEEPEST))
    return np.asarray(parts.T.astype(np.float64) @ packing, np.uint32)


@cache
def _packing(count: int) -> tuple[Plane, NDArray[Any]]:
    """The distinct sizes of the sectors' cosines, and a matrix that packs a word for each sector.

    The matrix multiplies a row that holds a mean, and then the swing for each of those sizes.
    """
    cosines = np.cos(np.arange(count // 4) * math.tau / count)[:, None]
    angles = np.arange(count) * math.tau / count
    right, up = (
        np.sign(way) * np.isclose(abs(way), cosines) for way in (np.cos(angles), np.sin(angles))
    )
    return cosines.astype(np.float32), np.vstack([np.full(count, _MEAN), right * _RIGHT + up * _UP])


def _unrounded(strength: Plane, squared: Plane, z: float) -> tuple[Plane, Plane]:
    """The mean and the swing of `reference.side_amounts`, before any rounding.

    The mean is in quarters of a unit, for a light of power 1. The swing is a share of the mean,
    for the side that faces the light squarely.
    """
    z = max(z, 1e-6)
    lean = np.sqrt(squared)
    height = np.maximum(GRAZING * lean + (1 - GRAZING) * z, z)
    mean = strength * (height / np.sqrt(squared + z * z))
    mean *= 4 * UNIT / FLAT_GAIN
    return mean, np.asarray(RELIEF * lean / height, np.float32)


def _rounded(mean: Plane, swings: Floats) -> Floats:
    """The mean in whole quarters, and then each swing in whole units, along the first axis."""
    parts = np.empty((1 + len(swings), *mean.shape), np.float32)
    quarters = np.minimum(mean * 1.25, mean + 2, out=parts[0])
    np.floor(quarters, out=quarters).clip(0, 4 * BRIGHTEST, out=quarters)
    whole = np.floor(quarters * 0.25)
    units = np.rint(np.multiply(swings, whole, out=parts[1:]), out=parts[1:])
    np.minimum(units, FULL - whole, out=units)
    np.maximum(units, whole - FULL, out=units)
    return parts
