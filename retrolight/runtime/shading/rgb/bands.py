"""From a normal and a ray to a band of light: one multiplication, one shift and one lookup.

The top 16 bits of the product of a packed normal and a packed ray are their dot product (see
encoding.py). All that `reference.diffuse` and `reference.specular` do after the dot product depends
on nothing else, so it is worked out once for each of the 65,536 values.

Rays are stored negated. A shift rounds down and -floor(-x) is ceil(x), so the faintest light still
counts as light, and no light at all counts as none.
"""

from functools import lru_cache
from typing import TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.shading.frame import ShadingSettings
from retrolight.runtime.shading.rgb.encoding import NORMAL_UNIT, digits
from retrolight.shaders.constants import SHININESS

Vectors: TypeAlias = NDArray[np.uint64]
Counts: TypeAlias = NDArray[np.int16]
Coverage: TypeAlias = NDArray[np.uint8] | None
"""How much of a light reaches each pixel, of 255, if not all of it does."""

_MOST_STEPS = 1000  # from no light to full light; smooth light has this many
_ONE = 32000  # the top 16 bits of a product whose dot product is 1
_RAY_UNIT = _ONE * 32 / NORMAL_UNIT  # the length of a packed ray at full strength
_BRIGHTEST = 0.997  # under 1, so that the rounding of a normal cannot add a band above the last
_BELOW_TOP = np.array(48, np.uint64)
_ROOT_OF_COVERAGE = (65535 * (np.arange(256) / 255) ** (1 / SHININESS)).astype(np.int64)


class Bands:
    """The tables for one way of banding light. Light is counted in whole steps, so it adds quickly.

    >>> bands = Bands(2, even=True, dithered=False, specular=False)
    >>> bands.diffuse_steps, bands.count_levels(np.array([0, 25, 128], np.uint8), None)
    (4, array([0, 1, 4], dtype=int16))
    """

    def __init__(self, count: int | None, even: bool, dithered: bool, specular: bool) -> None:
        self._specular, smooth = specular, not count
        self._power = 2 if even and count else 1
        # Light is rounded up to the first band anyway. So faint rays are stored at nearly that
        # strength, which keeps their direction from being lost when they are rounded.
        self._faintest = 0.99 / count**self._power if count and not dithered else 0
        count = count or _MOST_STEPS
        self.diffuse_steps, self.specular_steps = min(count**self._power, _MOST_STEPS), count
        """The steps in full light."""
        self._shift = (_ONE // count).bit_length() - 1
        self.dither_unit = 1 << self._shift
        """What dither's thresholds must be multiplied by."""
        # Even band k of n is k * k steps of n * n.
        shares = (np.arange(count + 1) / count) ** self._power
        self._steps_in_band = np.rint(shares * self.diffuse_steps).astype(np.int16)
        lit = (np.arange(1 << 15, 0, -1) / _ONE).clip(0, 1)
        position = count * lit ** (1 / self._power) - 1e-9
        if dithered:
            self._diffuse = _by_top_bits(np.ceil(position * self.dither_unit))
        else:
            band = np.rint(position) if smooth else np.ceil(position)
            self._diffuse = _by_top_bits(self._steps_in_band[band.astype(np.intp)])
        # In 64 bits, because one 32-bit build of NumPy divides arrays of int32 wrongly.
        top_bits = np.arange(256, dtype=np.int64) * -round(_ONE * _BRIGHTEST) // 255
        self._by_level = self._diffuse[top_bits]
        if specular:
            self._glint = _by_top_bits(np.rint(count * lit**SHININESS))

    def rays(self, light: FrameLight, area: pygame.Rect) -> Vectors:
        """A light's table: -falloff * L, and for specular a second plane with Blinn's vector H.

        H is scaled by a root of the falloff, because falloff * (N.H)^32 = (N.H * falloff^1/32)^32.
        """
        strength, x, y, z, squared = light.source.rays(area)
        height = np.float32(max(z, 1e-6))
        length = np.sqrt(squared + height * height)
        del squared  # the fewer arrays at once, the fewer page faults
        scale = strength.clip(self._faintest, _BRIGHTEST)
        scale *= strength > 0
        scale *= np.float32(-_RAY_UNIT)
        scale /= length
        table = digits(height, y, x, scale)[None]
        if self._specular:
            scale = strength ** np.float32(1 / SHININESS) * np.float32(-_RAY_UNIT)
            scale /= np.sqrt(2 * length * (length + height))
            table = np.concatenate([table, digits(height + length, y, x, scale)[None]])
        return table.view(np.uint64)

    def diffuse(self, products: Vectors, coverage: Coverage, thresholds: Counts | None) -> Counts:
        """The steps of diffuse light, from normals times the first plane of `rays`."""
        if coverage is not None:
            _scale(products, np.multiply(coverage, 257, dtype=np.int64))
        counts = _look_up(self._diffuse, products)
        if thresholds is not None:
            self._dither(counts, thresholds)
        return counts

    def specular(self, products: Vectors, coverage: Coverage) -> Counts:
        """The steps of specular light, from normals times the second plane of `rays`."""
        if coverage is not None:
            _scale(products, _ROOT_OF_COVERAGE.take(coverage))
        return _look_up(self._glint, products)

    def count_levels(self, levels: NDArray[np.uint8], thresholds: Counts | None) -> Counts:
        """The steps of diffuse light that falls straight on, at strengths from 0 to 255."""
        counts = self._by_level.take(levels, mode="wrap")
        if thresholds is not None:
            self._dither(counts, thresholds)
        return counts

    def _dither(self, positions: Counts, thresholds: Counts) -> None:
        """Turn positions among the bands into the steps in band ceil(position - threshold)."""
        positions -= thresholds
        positions += self.dither_unit - 1
        positions >>= self._shift
        if self.diffuse_steps == _MOST_STEPS:
            positions[...] = self._steps_in_band.take(positions)
        elif self._power == 2:
            positions *= positions


def bands_for(settings: ShadingSettings) -> Bands:
    """The bands of a canvas. Smooth light is never dithered."""
    dithered = bool(settings.dither and settings.bands)
    return _shared(settings.bands, settings.even, dithered, settings.specular > 0)


def _scale(products: Vectors, shares: NDArray[np.int64]) -> None:
    """Multiply each dot product by a share of 65,536, in place."""
    signed = products.view(np.int64)
    signed >>= 16
    signed *= shares


def _look_up(table: Counts, products: Vectors) -> Counts:
    """`table[products >> 48]`. The products are overwritten."""
    products >>= _BELOW_TOP
    return table.take(products.view(np.int64).astype(np.intp, copy=False), None, None, "wrap")


def _by_top_bits(lit: NDArray[np.generic]) -> Counts:
    """A table for all 16 bits, from its negative half. A face that looks away takes no light."""
    return np.concatenate([np.zeros(len(lit), np.int16), lit.astype(np.int16)])


_shared = lru_cache(maxsize=8)(Bands)
