"""From smooth shades to a few: dithering between two steps, along a ramp or into a palette."""

import numpy as np
from PIL import Image

from retrolight.arrays import Colors, Ints, Mask, Plane, brightness
from retrolight.colour.dither import PATTERNS, thresholds
from retrolight.colour.palette import Palette

DITHERS = (*PATTERNS, "diffusion")

_COARSE = 0.03  # the penalty for mixing two colours that are far apart


class Dither:
    """Rounds each pixel's value up or down, for one picture or for the frames of one animation.

    >>> Dither("bayer2").round(np.full((2, 4), 1.25, np.float32))
    array([[2, 1, 2, 1],
           [1, 1, 1, 1]])
    """

    def __init__(self, pattern: str | None) -> None:
        self.pattern = pattern
        self._seen: list[tuple[Plane, Mask]] = []

    def round(self, values: Plane) -> Ints:
        """Whole numbers with the same average. With no pattern, the nearest."""
        whole = np.floor(values)
        share = values - whole
        if self.pattern == "diffusion":
            up = self._diffuse(share)
        else:
            up = share > (thresholds(self.pattern, share.shape) if self.pattern else 0.5)
        return np.asarray(whole + up, np.intp)

    def _diffuse(self, share: Plane) -> Mask:
        """Floyd and Steinberg's error diffusion, which Pillow has."""
        grey = np.rint(share * 255).astype(np.uint8)
        up: Mask = np.array(Image.fromarray(grey).convert("1")) & (grey > 0) | (grey == 255)
        # One changed pixel would reshuffle all that follow it. So a pixel that is as it was in the
        # frame before, or in the first, to which the animation loops, keeps what it had there.
        for earlier, choice in reversed(self._seen):
            up = np.where(share == earlier, choice, up)
        self._seen[1:] = [(share, up)]
        return up


def along(colors: Colors, ramp: Colors, covered: Mask, dither: Dither) -> Colors:
    """Each colour's brightness, from black to white, as a place on a ramp from dark to light.

    >>> greys = np.uint8([[[0] * 3, [100] * 3, [200] * 3]])
    >>> along(greys, np.uint8([[0, 0, 9], [9, 9, 0]]), np.ones((1, 3), bool), Dither(None))[0, :, 0]
    array([0, 0, 9], dtype=uint8)
    """
    places = dither.round(brightness(colors) * covered * np.float32(len(ramp) - 1))
    return ramp.take(places, axis=0, mode="clip")


def snap(colors: Colors, palette: Palette, covered: Mask, dither: Dither) -> Colors:
    """The nearest colours of a palette. A dither mixes in a second to offset the error."""
    near = palette.colors.take(palette.nearest(colors), axis=0)
    if dither.pattern is None:
        return near
    error = np.subtract(colors, near, dtype=np.float32)
    other, share, least = near, np.zeros(covered.shape, np.float32), _dot(error, error)
    for reach in (1, 3, 9):
        beyond = (colors + reach * error).clip(0, 255).astype(np.uint8)
        rival = palette.colors.take(palette.nearest(beyond), axis=0)
        step = np.subtract(rival, near, dtype=np.float32)
        length = _dot(step, step)
        mix = (_dot(error, step) / np.maximum(length, 1)).clip(0, 1)
        left = error - mix[..., None] * step
        cost = _dot(left, left) + _COARSE * length
        better = cost < least
        other, share = np.where(better[..., None], rival, other), np.where(better, mix, share)
        least = np.minimum(cost, least)
    # Count from the darker of the two, so that the pattern runs on where they change places.
    flip = brightness(other) < brightness(near)
    light = dither.round(np.where(flip, 1 - share, share) * covered) > 0
    return np.where((light != flip)[..., None], other, near)


def shade(base: Colors, shaded: Colors, palette: Palette) -> Colors:
    """`shaded` in a palette, keeping to the ramp of each `base` colour. The nearest colours would
    change hue from one band of light to the next."""
    own, down = palette.nearest(base), palette.darker
    steps = np.array([np.arange(len(palette)), palette.lighter, down, down[down]])
    ramps = palette.colors[steps].astype(np.float32)
    errors = (ramps - ramps[0]).take(own, axis=1) - np.subtract(shaded, base, dtype=np.float32)
    return np.asarray(palette.colors[steps[_dot(errors, errors).argmin(axis=0), own]])


def _dot(a: Plane, b: Plane) -> Plane:
    return np.asarray(np.einsum("...i,...i", a, b))
