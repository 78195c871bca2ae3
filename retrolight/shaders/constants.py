"""The numbers in the lighting formulas, for Python and GLSL alike.

A shader reads each as `RL_` and its name. runtime/shading/reference.py shows what they do.
"""

from retrolight.arrays import LUMA
from retrolight.colour import shades

LUMA_RED, LUMA_GREEN, LUMA_BLUE = (round(float(share), 3) for share in LUMA)
GAMMA = shades.GAMMA
FIRST_HIGHLIGHT, SECOND_HIGHLIGHT = shades.HIGHLIGHTS

FALLOFF_POWER = 1.2
"""The default falloff is (1 - distance / radius) to this power."""
SPOT_CORE = 0.7
"""The part of a spot's angle that is at full strength. The rest fades."""
SHININESS = 32
"""The exponent of Blinn's highlight. A power of two, so that squaring reaches it."""

UNIT = 32
"""On the palette path light is counted in whole numbers, and this much is a level of 1."""
FULL = 63
"""The most light that one side takes, so that four sides' worth still fits in a byte."""
BRIGHTEST = 48
"""The most that one light gives a flat pixel. The rest of `FULL` is kept for highlights."""
CROWDING = 0.8
"""How much of a light full ambient takes away, so that a torch at noon does not blow out."""
TINT_GAIN = 2.5
"""A coloured light tints fully once it gives 1 / TINT_GAIN of a pixel's light."""
TINT_STEPS = 4
"""Steps from no tint to a full one."""
