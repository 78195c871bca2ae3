"""The marks plane: what a pixel is besides its colour and its shape.

byte 0   height, in steps of a quarter pixel
byte 1   0 if it lies on the ground; if it is upright, 1 + the rows down to its foot
byte 2   1 if it glows
"""

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import inside
from retrolight.runtime.planes import Words
from retrolight.runtime.shading.frame import Standing
from retrolight.runtime.shadows.heights import STEPS
from retrolight.sprite.sprite import Sprite

GLOW = np.uint32(1 << 16)
_FOOT = 3  # the rows of an upright sprite that touch the ground and cast its shadow


def of_sprite(sprite: Sprite) -> Words:
    """The marks of each pixel of a sprite."""
    height, lift = sprite.height, np.zeros((sprite.size[1], 1), np.uint32)
    rows = np.flatnonzero(inside(sprite.pixels).any(axis=1))
    if sprite.stands and len(rows):
        lift[:, 0] = (1 + rows[-1] - np.arange(len(lift))).clip(1, 255)
        height = np.where(lift <= _FOOT, np.float32(rows[-1] - rows[0] + 1), np.float32(0))
    steps = np.rint(height * STEPS).clip(0, 255).astype(np.uint32)
    return steps | lift << np.uint32(8) | sprite.glow * GLOW


def heights(marks: Words) -> NDArray[np.uint8]:
    """Byte 0."""
    return marks.astype(np.uint8)


def lifts(marks: Words) -> NDArray[np.uint8]:
    """Byte 1."""
    return (marks >> np.uint32(8)).astype(np.uint8)


def glowing(marks: Words) -> NDArray[np.intp]:
    """The pixels that glow, as places in flattened rows."""
    return np.flatnonzero(marks >= GLOW)


def standing(marks: Words) -> Standing | None:
    """The pixels that are upright, if any are."""
    lift = lifts(marks)
    pixels = np.flatnonzero(lift != 0)
    if not len(pixels):
        return None
    width = marks.shape[1]
    feet = pixels + (lift.take(pixels).astype(np.intp) - 1) * width
    y = feet // width
    return Standing(pixels, feet, (feet - y * width).astype(np.int16), y.astype(np.int16))
