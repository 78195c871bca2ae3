"""The attribute plane: what a pixel has besides its colour and its normal.

byte 0   its height, in steps of a quarter pixel
byte 1   its lift: 0 if it lies on the ground; if it is upright, 1 + the rows down to its foot
byte 2   the number of its layer, and the `GLOW` flag in the top bit
byte 3   if it glows in the world layer, its colour, in 3 + 3 + 2 bits: see glow/emitters.py
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors, Ints, Words, inside
from retrolight.runtime.shadows.heights import STEPS
from retrolight.sprite.sprite import Sprite

GLOW = np.uint32(1 << 23)
"""The pixel keeps its colour in any light."""
LAYER_SHIFT = 16
LAYERS = 64
GLOW_COLOR = np.uint32(0xFF000000)

_FOOT = 3  # the rows of an upright sprite that touch the ground and cast its shadow


@dataclass
class Upright:
    """The pixels of upright sprites. Each is lit by the light that falls on its foot."""

    lifts: NDArray[np.uint8]
    """Byte 1 of the attributes, over the view."""

    @cached_property
    def pixels(self) -> Ints:
        """Where they are in the flattened rows of the view."""
        return np.flatnonzero(self.lifts != 0)

    @cached_property
    def feet(self) -> Ints:
        """Where their feet are in the same rows."""
        drops = self.lifts.take(self.pixels).astype(np.intp) - 1
        return np.asarray(self.pixels + drops * self.lifts.shape[1])


def of_sprite(sprite: Sprite) -> Words:
    """The attributes of each pixel of a sprite."""
    height, lift = sprite.height, None
    if sprite.stands and len(rows := np.flatnonzero(inside(sprite.pixels).any(axis=1))):
        lift = (1 + rows[-1] - np.arange(len(height))).clip(1, 255).astype(np.uint32)[:, None]
        tall = np.where(lift <= _FOOT, np.float32(rows[-1] - rows[0] + 1), np.float32(0))
        height = np.broadcast_to(tall, height.shape)
    steps = height * np.float32(STEPS)
    words: Words = np.rint(steps, out=steps).clip(0, 255, out=steps).astype(np.uint32)
    if lift is not None:
        words |= lift << np.uint32(8)
    if np.count_nonzero(sprite.glow):
        words |= sprite.glow * glowing(sprite.pixels)
    return words


def glowing(colors: Colors) -> Words:
    """The attributes of flat pixels that glow in these colours.

    >>> hex(glowing(np.array([255, 128, 0], np.uint8)))
    '0xf0800000'
    """
    steps = (colors[..., :3] * np.array([7, 7, 3]) + 127) // 255
    return np.asarray(steps @ np.array([32, 4, 1]), np.uint32) << np.uint32(24) | GLOW


def heights(attributes: Words) -> NDArray[np.uint8]:
    """Byte 0."""
    return attributes.astype(np.uint8)


def lifts(attributes: Words) -> NDArray[np.uint8]:
    """Byte 1."""
    return (attributes >> np.uint32(8)).astype(np.uint8)


def layers(attributes: Words) -> NDArray[np.uint8]:
    """The number of each pixel's layer."""
    return (attributes >> np.uint32(LAYER_SHIFT)).astype(np.uint8) & np.uint8(LAYERS - 1)


def reduced(attributes: Words, pixel_size: int) -> Words:
    """The attributes of one pixel from each square, with heights and lifts counted in squares."""
    lift = (lifts(attributes).astype(np.uint32) + np.uint32(pixel_size - 1)) // pixel_size
    if (capped := lifts(attributes) == 255).any():
        # A tall sprite's lifts stopped at 255. There is now room to count on, row by row.
        rows = np.arange(len(lift))
        uncapped = np.where(capped.any(axis=1), len(lift), rows)
        above = np.minimum.accumulate(uncapped[::-1])[::-1] - rows - 1
        lift = np.where(capped, np.minimum(lift + above[:, None], 255), lift).astype(np.uint32)
    height = heights(attributes).astype(np.uint32) // pixel_size
    return np.asarray(attributes & (GLOW | GLOW_COLOR) | lift << np.uint32(8) | height, np.uint32)


def upright(attributes: Words) -> Upright | None:
    """The pixels that are upright, if any are."""
    lift = lifts(attributes)
    return Upright(lift) if lift.any() else None
