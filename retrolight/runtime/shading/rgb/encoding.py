"""How the RGB path writes art into the G-buffer: plain colours, and 64 bits for each normal.

A vector is packed as three signed digits of a number in base 2**21. Long multiplication of
(x, y, z) by (z, y, x) then leaves their dot product in the top 21 bits: the digits above it fall
off the end, and those below are too small to matter.
"""

from collections.abc import Hashable

import numpy as np
import pygame
from numpy.typing import ArrayLike, NDArray

from retrolight.arrays import Colors, Plane, Words
from retrolight.runtime import planes
from retrolight.runtime.gbuffer.encoding import upright_normals
from retrolight.sprite.sprite import Sprite

NORMAL_UNIT = 512

# What x, y and z are worth as digits, which a float64 sums exactly. The spare 64th bit goes at the
# bottom, where it also keeps the word from being CLEAR.
_WORTH = np.array([2.0**1, 2.0**22, 2.0**43])
_STRIP = 8000  # pixels at a time: larger arrays cost more in page faults than in arithmetic


def digits(low: ArrayLike, middle: ArrayLike, high: ArrayLike, scale: Plane) -> NDArray[np.int64]:
    """Three numbers or planes, each multiplied by `scale`, rounded and packed.

    >>> one = np.ones(1, np.float32)
    >>> (digits(1, 2, -3, one) * digits(-3, 2, 1, one) + 2**41) >> 42
    array([14])
    """
    packed, digit = np.zeros(scale.shape, np.int64), np.empty_like(scale)
    for values in high, middle, low:
        np.rint(np.multiply(scale, values, out=digit), out=digit)
        packed <<= 21
        packed += digit.astype(np.int32)
    return packed


class RgbEncoding:
    """Colours are kept as they are."""

    key: Hashable = "rgb"
    flat = np.uint64(NORMAL_UNIT << 43)
    darkest = np.uint32(0)

    def colors(self, pixels: Colors, sprite: Sprite | None) -> Words:
        return planes.pack(pixels)

    def between(self, one: Words, other: Words, share: float, turns: Plane) -> Words:
        mixed = planes.unpack(one) * np.float32(1 - share)
        mixed += planes.unpack(other) * np.float32(share)
        return planes.pack(np.rint(mixed).clip(0, 255).astype(np.uint8))

    def normals(self, sprite: Sprite) -> NDArray[np.uint64]:
        normals = upright_normals(sprite.normals) if sprite.stands else sprite.normals
        packed = np.empty(normals.shape[:2], np.int64)
        rows = _STRIP // max(sprite.size[0], 1) + 1
        for top in range(0, len(packed), rows):
            strip = normals[top : top + rows].clip(-1, 1) * np.float32(NORMAL_UNIT)
            whole = np.rint(strip, out=strip).astype(np.float64).reshape(-1, 3)
            packed[top : top + rows].reshape(-1)[:] = whole @ _WORTH
        return packed.view(np.uint64)

    def take_over(self, other: object) -> None:
        pass

    def lean(self, normals: NDArray[np.uint64]) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        # In quarters of `NORMAL_UNIT`, each fits in a byte. Half a quarter is added, to round.
        both = np.empty(normals.shape, np.uint32)
        np.right_shift(normals, np.uint64(5), out=both, casting="unsafe")
        both += np.uint32(4 + (4 << 21))
        right, up = ((both >> np.uint32(bit)).astype(np.int8) for bit in (3, 24))
        return right, up

    def nearest(self, pixels: Words) -> Words:
        return pixels

    def every_color(self) -> None:
        return None

    def color_numbers(self, colors: Words) -> Words:
        return colors & np.uint32(0xFFFFFF)

    def decode(self, colors: Words, level: float = 1) -> Words:
        if level == 1:
            return colors
        grey = np.full(colors.shape, round(level * 255) * 0x010101, np.uint32)
        source = planes.as_surface(np.ascontiguousarray(colors))
        planes.as_surface(grey).blit(source, (0, 0), None, pygame.BLEND_RGBA_MULT)
        return grey
