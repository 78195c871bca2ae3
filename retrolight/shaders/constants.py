"""The numbers in the lighting formulas, for Python and GLSL alike.

A shader reads each as `RL_` and its name. runtime/shading/reference.py shows what they do.
"""

from retrolight.colour import shades

HUE_STEPS, DRAWN_LEVEL, LEVELS = shades.HUE_STEPS, shades.DRAWN_LEVEL, shades.LEVELS
DETOUR, SMALL_STEP = shades.DETOUR, shades.SMALL_STEP

FALLOFF_POWER = 1.2
"""The default falloff is (1 - distance / radius) to this power."""
SPOT_CORE = 0.7
"""The part of a spot's angle that is at full strength. The rest fades."""
SHININESS = 32
"""The exponent of Blinn's highlight. A power of two, so that squaring reaches it."""
GLOW_ENERGY = 1.3
"""The energy of the light beside a sheet of white glowing pixels."""
RELIGHT_STEPS = 8
"""Steps from the art as drawn to the art without the light that was painted in."""
RELIGHT_AMBIENT = 0.4
"""In an ambient no brighter than this, the painted light gives way completely."""
RELIGHT_LIGHT = 0.4
"""Lamps need this much strength on a sprite for its painted light to give way completely."""
RELIGHT_AGREES, RELIGHT_OPPOSES = 0.85, 0.15
"""The cosine between the real and the painted light at which the painted light starts to give way,
and the one at which it is gone."""
RELIGHT_MOST = 1.5
"""Under a light that opposes it still more, the colours go on past unshaded, up to this far. So in
RGB, what was painted as shadow becomes the highlight."""
RELIGHT_ELEVATION = 0.7
"""Painted light is taken to come from this far above the picture, in radians."""
PAINTED_DIRECTIONS, PAINTED_CERTAIN = 48, 4
"""The direction of painted light is rounded to one of this many, and its certainty to this many
steps, so that the exports can store both in one byte."""
RELIGHT_TURN, RELIGHT_TURN_UP, RELIGHT_TURN_SIDE = 0.45, 0.27, 0.12
"""On a palette, the share at which flat pixels lose their painted light, and how much sooner those
that face up and those that face sideways do."""

UNIT = 40
"""On the palette path light is counted in small units, and this many are a light of 1."""
FULL = 63
"""The most light that one side takes, so that four sides' worth still fits in a byte."""
BRIGHTEST = 44
"""The most that one light gives the sides on average. The rest of `FULL` is kept for highlights."""
FLAT_GAIN = 1.5
"""How much more of a light from overhead a flat pixel takes than a face, which leans 48 degrees."""
RELIEF = 1.49
"""How much the light's direction counts, where Lambert's law would make it about 1.1. This and the
next are not round numbers, so that no amount falls exactly on a half."""
DEEPEST = 0.891
"""The most of a light that a side loses by facing away. The rest keeps the drawing readable."""
GRAZING = 0.3
"""How far a low light is raised, so that the side toward it can be bright with no side below 0."""
TOP_BAND = 1.6
"""The light of the palette path's last band: the middle of a default `Light`."""
MOST_BANDS = 32
"""The palette path has at most this many bands, and uses them all for smooth light."""
TINT_STEPS = 9
"""The colour of the light on a pixel is rounded to this many steps in each channel."""
