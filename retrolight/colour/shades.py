"""From a level of light to a palette colour, by walking the ramps."""

import numpy as np
from numpy.typing import ArrayLike

from retrolight.arrays import Indices
from retrolight.colour.palette import Palette

GAMMA = 0.7
"""A colour times a level looks about `level ** GAMMA` as light, and ramps step by looks."""
HIGHLIGHTS = (1.35, 1.85)
"""The levels at which a colour takes its first and its second step up the lighter ramp."""


def shades(palette: Palette, levels: ArrayLike) -> Indices:
    """The index that each colour (rows) shows at each level (columns).

    Level 1 is the colour itself and 0 the end of its darker ramp, with the steps spread
    between. So white, with far to go, darkens in more steps than navy, and they arrive together.

    >>> greys = Palette.from_colors(np.array([[60] * 3, [128] * 3, [200] * 3], np.uint8))
    >>> shades(greys, [0, 0.6, 1, 1.5])
    array([[0, 0, 0, 1],
           [0, 1, 1, 2],
           [0, 1, 2, 2]], dtype=uint8)
    """
    level = np.asarray(levels, np.float64)
    chains = palette.shadow_table
    length = (chains[:, 1:] != chains[:, :-1]).sum(axis=1)
    down = np.floor(length[:, None] * (1 - level.clip(0, 1) ** GAMMA) + 0.499).astype(np.intp)
    table: Indices = np.take_along_axis(chains, down, axis=1)
    for threshold in HIGHLIGHTS:
        table = np.where(level >= threshold, palette.lighter[table], table)
    return table
