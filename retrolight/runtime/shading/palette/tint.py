"""Coloured light that stays on the palette.

A light's colour is reduced to a tint: red, green and blue each in thirds of the strongest. Where
lights meet, their tints mix by strength and are reduced again. Each tint has its own table of
shades, in which a colour is swapped for one of the light's hue.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Indices
from retrolight.colour.oklab import oklab
from retrolight.colour.palette import Palette
from retrolight.runtime.checks import Rgb
from retrolight.shaders.constants import TINT_GAIN, TINT_STEPS

WHITE = (3, 3, 3)
_CHROMA = 0.22  # of a fully tinted colour, for each unit of its lightness
MIN_HUE_COSINE = 0.75  # between a light's hue and that of any colour it can give
_DIMMING = 0.15  # the most lightness that a colour gives up to take a tint


@lru_cache(maxsize=1024)
def tint_of(color: Rgb) -> tuple[int, int, int]:
    """A light's tint. Pale, warm light has none, because that is the light that ramps assume.

    >>> tint_of((255, 204, 140)), tint_of((80, 160, 255))
    ((3, 3, 3), (1, 2, 3))
    """
    red, green, blue = (channel / max(*color, 1) for channel in color)
    if red >= green >= max(blue, 0.75) and blue >= 0.5:
        return WHITE
    return int(3 * red + 0.5), int(3 * green + 0.5), int(3 * blue + 0.5)


def code(tint: tuple[int, int, int]) -> int:
    """A tint as a number below 64. White is 0."""
    return 63 - (16 * tint[0] + 4 * tint[1] + tint[2])


def mixed(sums: NDArray[np.float32]) -> NDArray[np.uint8]:
    """The tint code of each pixel, from its three planes of summed strength times tint.

    >>> mixed(np.array([[6, 0], [0, 0], [6, 0]], np.float32)).tolist() == [code((3, 0, 3)), 0]
    True
    """
    top = sums.max(axis=0)
    scale = 3 / top.clip(1, None)
    codes = np.zeros(top.shape, np.uint8)
    for channel in sums:
        lack = top - channel
        lack *= scale
        lack += np.float32(0.499)
        codes = codes * np.uint8(4) + lack.astype(np.int32).astype(np.uint8)
    return codes


def filtered(palette: Palette, shades: Indices, number: int, share: NDArray[np.float64]) -> Indices:
    """A table of shades under a tint that gives `share` of the light in each column.

    The first column is unlit, and no light makes a colour darker than that.
    """
    pull = np.rint(np.minimum(share * TINT_GAIN, 1) * TINT_STEPS).astype(np.intp)
    tinted = repainted(palette, number)[shades, pull]
    lightness = oklab(palette.colors)[:, 0]
    return np.where(lightness[tinted] < lightness[shades[:, :1]], shades, tinted)


@lru_cache(maxsize=256)
def repainted(palette: Palette, number: int) -> Indices:
    """What each colour (rows) becomes as the tint pulls harder (columns).

    It keeps its lightness and moves toward the light's hue, as an artist would repaint it.
    Multiplying instead would turn sand green under blue light, and make green grass black in red.
    """
    lack = np.array([number >> 4, number >> 2 & 3, number & 3]) / 3
    light, own = oklab(255 * (1 - lack)), oklab(palette.colors)
    hue = light[1:] / max(np.hypot(*light[1:]), 1e-9)
    goal = own[:, :1] * hue * _CHROMA
    # The choice is between staying and a colour of the light's hue: any third hue would be a ring.
    kin = own[:, 1:] @ hue > MIN_HUE_COSINE * np.hypot(*own[:, 1:].T) + 0.01
    barred = ~kin | palette.locked[:, None] | (own[:, 0] < own[:, :1] - _DIMMING)
    np.fill_diagonal(barred, False)
    columns = []
    for pull in np.linspace(0, lack.max() ** 0.5, TINT_STEPS + 1):
        wanted = own[:, 1:] + (goal - own[:, 1:]) * pull
        cost = ((own[:, 1:] - wanted[:, None]) ** 2).sum(axis=2) + (own[:, 0] - own[:, :1]) ** 2
        columns.append(np.where(barred, np.inf, cost).argmin(axis=1))
    columns[0] = np.arange(len(own))
    return np.asarray(np.stack(columns, axis=1), np.uint8)
