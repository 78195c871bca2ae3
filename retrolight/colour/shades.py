"""The table of shades: which palette colour each colour shows under any light.

A light here is what red, green and blue are multiplied by, from 0 to 2. It is rounded to a hue and
a level, so that each answer is worked out once, and so that an engine can hold all the answers in a
texture. choice.py makes the choices, except where an artist has made them: a locked colour stays as
it is, and a colour whose ramp was edited keeps to that ramp.
"""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retrolight.arrays import LUMA, Indices, Mask
from retrolight.colour.choice import Chooser, lights_up_outline
from retrolight.colour.oklab import oklab
from retrolight.colour.palette import Palette
from retrolight.colour.ramps import is_outline

HUE_STEPS = 8
"""A light's hue is its two weaker channels, each in eighths of the strongest."""
DRAWN_LEVEL = 24
"""A light's level is the square root of its strongest channel, times this."""
LEVELS = 35
"""Enough levels for a light of 2."""
PLACES = 3 * (HUE_STEPS + 1) ** 2 * LEVELS
"""The rows of the table: for each strongest channel, each hue, and each level."""

HUE_RADIUS = 7
"""Of the circle that hues are placed on, in whole numbers, so that a hue fits in a byte."""
DETOUR = 4.6
"""How much longer the way between two hues may be made by passing through a third."""
SMALL_STEP = 45.1
"""A detour can be spared only if its neighbours differ by less brightness than this, out of 255."""

_VIVID = 0.08  # the chroma, for each unit of lightness, from which a colour has its full hue
_SHADOW = 0.4  # light of any colour that is weaker than this counts as shadow
_GAMMA = 0.73  # a colour times a light has about `light ** _GAMMA` of its lightness


def place_of(lights: NDArray[Any]) -> NDArray[np.intp]:
    """The row of the table for each light of a (..., 3) array.

    >>> light_at(place_of(np.array([0.5, 0.26, 1.01])))
    array([0.5 , 0.25, 1.  ])
    """
    top, channel = lights.max(axis=-1), lights.argmax(axis=-1)
    others = np.take_along_axis(lights, (channel[..., None] + [1, 2]) % 3, axis=-1)
    # Adding a little more than a half makes a tie round the same way in any precision.
    steps = (HUE_STEPS * others / np.maximum(top, 1e-9)[..., None] + 0.501).astype(np.intp)
    level = np.minimum(DRAWN_LEVEL * np.sqrt(top) + 0.501, LEVELS - 1).astype(np.intp)
    hue = (channel * (HUE_STEPS + 1) + steps[..., 0]) * (HUE_STEPS + 1) + steps[..., 1]
    return np.asarray(hue * LEVELS + level, np.intp)


def light_at(places: NDArray[np.intp]) -> NDArray[np.float64]:
    """The light that each row of the table stands for."""
    channel, first, second, level = np.unravel_index(
        places, (3, HUE_STEPS + 1, HUE_STEPS + 1, LEVELS)
    )
    hue = np.stack([np.ones_like(first), first / HUE_STEPS, second / HUE_STEPS], axis=-1)
    turned = np.take_along_axis(hue, (np.arange(3) - channel[..., None]) % 3, axis=-1)
    return np.asarray(turned * (level[..., None] / DRAWN_LEVEL) ** 2)


class Shades:
    """One palette's table. Each row is filled in when it is first read."""

    def __init__(self, palette: Palette) -> None:
        self._palette = palette
        self._lightness = oklab(palette.colors)[:, 0]
        self._chosen = np.zeros((PLACES, len(palette)), np.uint8)
        self._known = np.zeros(PLACES, bool)
        self._dark_to_light = self._lightness.argsort(kind="stable").astype(np.uint8)
        self.ranks = self._dark_to_light.argsort().astype(np.uint8)
        """Each colour's rank from dark to light."""
        lightness, a, b = oklab(palette.colors).T
        tints = (a + 1j * b) / np.maximum(np.hypot(a, b), _VIVID * (lightness + 0.15))
        self.hues = np.round(HUE_RADIUS * tints).astype(np.complex64)
        """Each colour's hue as a point on a circle, or nearer its centre if the colour is dull."""
        self._luma_by_rank = palette.colors[self._dark_to_light] @ np.array([0.25, 0.5, 0.25])
        self._hues_by_rank = self.hues[self._dark_to_light]

    def at(self, places: NDArray[np.intp]) -> Indices:
        """Rows of the table: the index that each colour shows, along a new last axis."""
        palette, shown = self._palette, self._choices(places)
        if self._edited.any():
            darker, lighter = self._edited
            lit = (light_at(places) @ LUMA > 1)[..., None]
            kept = self.along(palette.shadow_table, palette.highlight_table, places)
            shown = np.where(np.where(lit, lighter, darker), kept, shown)
        shown[..., palette.locked] = np.flatnonzero(palette.locked)
        return shown

    def along(self, shadows: Indices, highlights: Indices, places: NDArray[np.intp]) -> Indices:
        """As `at`, for colours that must keep to some ramps, given as in `Palette.shadow_table`.

        Each takes the step with the right lightness. But a ramp says nothing about strongly
        coloured light, so there it is chosen like any other colour.
        """
        distinct, which = np.unique(places, return_inverse=True)
        lights, ramps = light_at(distinct), np.hstack([shadows, highlights])
        shown = self._choices(distinct).take(ramps[:, 0], axis=1)
        suited = _suits_ramps(lights)
        steps = self._lightness.astype(np.float32)[ramps]
        aim = steps[:, 0] * ((lights[suited] @ LUMA)[:, None] ** _GAMMA).astype(np.float32)
        shown[suited] = ramps[np.arange(len(ramps)), np.abs(steps - aim[..., None]).argmin(axis=-1)]
        return np.asarray(shown.take(which.reshape(places.shape), axis=0))

    def rising(self, shown: Indices) -> Indices:
        """Shades under ever more light, along the first axis, with the bad steps left out.

        A step that gets darker is left out. So is a detour: a small step to a hue that is far from
        the way between its two neighbours', which would show as a ring of a third colour.
        """
        ranks = np.maximum.accumulate(self.ranks.take(shown))
        own = ranks[..., : len(self.ranks)]
        before, after = own.copy(), own.copy()  # the nearest other shade below and above, if any
        for step in range(1, len(own)):
            before[step] = np.where(own[step] == own[step - 1], before[step - 1], own[step - 1])
            after[~step] = np.where(own[~step] == own[-step], after[-step], own[-step])
        low, middle, high = (self._hues_by_rank.take(each) for each in (before, own, after))
        detour = abs(middle - low) + abs(high - middle) - abs(high - low) > DETOUR
        detour &= self._luma_by_rank.take(after) - self._luma_by_rank.take(before) < SMALL_STEP
        own[detour & (own != self.ranks) & self.may_skip] = 0
        return self._dark_to_light.take(np.maximum.accumulate(ranks))

    @cached_property
    def may_skip(self) -> Mask:
        """The colours whose detours are left out. On an edited ramp, a detour is the artist's."""
        return np.asarray(~self._edited.any(axis=0))

    def _choices(self, places: NDArray[np.intp]) -> Indices:
        if len(new := places[~self._known[places]]):
            new = np.unique(new)
            lights = light_at(new)
            chosen = self._chooser.choose(lights)
            chosen[(lights == 1).all(axis=1)] = np.arange(len(self._palette))
            chosen[(lights == 0).all(axis=1)] = self._lightness.argmin()
            self._chosen[new], self._known[new] = chosen, True
        return np.asarray(self._chosen.take(places, axis=0))

    @cached_property
    def _chooser(self) -> Chooser:
        return Chooser(self._palette)

    @cached_property
    def _edited(self) -> Mask:
        """(2, n): the colours with an artist's step anywhere below them, and above them."""
        palette = self._palette
        lighter, darker = palette._edited
        below, above = darker[palette.shadow_table], lighter[palette.highlight_table]
        return np.stack([below.any(axis=1), above.any(axis=1)])


shades_of = lru_cache(maxsize=16)(Shades)
"""The one table of a palette, which all its canvases share."""


def shades(palette: Palette, levels: ArrayLike) -> Indices:
    """The index that each colour (rows) shows under white light of each strength (columns).

    0 gives the darkest colour, and 1 the colour itself.

    >>> greys = Palette.from_colors(np.array([[60] * 3, [128] * 3, [200] * 3], np.uint8))
    >>> shades(greys, [0, 0.5, 1, 1.5])
    array([[0, 0, 0, 0],
           [0, 0, 1, 2],
           [0, 1, 2, 2]], dtype=uint8)
    """
    table = shades_of(palette)
    # Walk away from the art as drawn, so that a fade never flickers back.
    steps = table.at(place_of(np.outer((np.arange(LEVELS) / DRAWN_LEVEL) ** 2, np.ones(3))))
    steps[DRAWN_LEVEL:] = table.rising(steps[DRAWN_LEVEL:])
    for level in range(DRAWN_LEVEL - 1, -1, -1):
        risen = table.ranks[steps[level]] > table.ranks[steps[level + 1]]
        steps[level, risen] = steps[level + 1, risen]
    return np.asarray(steps[place_of(np.outer(np.asarray(levels), np.ones(3))) % LEVELS].T)


@lru_cache(maxsize=64)
def single_steps(palette: Palette) -> Indices:
    """What `ndraw` shows: each colour itself, its lighter step and its darker one, as three rows.

    A picture's own colours have few shades to spare. So that the drawing survives, no step that we
    derived for them takes a body into its outline, or lights the outline up.

    >>> art = np.uint8([[[0, 0, 0, 255], [200, 0, 0, 255], [255, 160, 160, 255]]])
    >>> single_steps(Palette.from_pixels(art)).tolist()
    [[0, 1, 2], [0, 2, 2], [0, 1, 1]]
    """
    own = np.arange(len(palette), dtype=np.uint8)
    steps = np.stack([palette.lighter, palette.darker])
    if palette._contacts is not None:
        lightness = oklab(palette.colors)[:, 0]
        # The black that pads an indexed file is not the picture's outline.
        if (drawn := palette._contacts.any(axis=0)).any():
            lightness = np.maximum(lightness, lightness[drawn].min())
        outline = is_outline(lightness)
        glows = lights_up_outline(lightness, lightness[palette.lighter])
        spoils = np.stack([glows, outline[palette.darker] & ~outline])
        steps = np.where(spoils & ~palette._edited, own, steps)
    return np.vstack([own, steps])


def _suits_ramps(lights: NDArray[np.float64]) -> Mask:
    """The lights that ramps are drawn for: white, a flame's, the blue of night, and shadow."""
    top = lights.max(axis=-1)
    red, green, blue = (lights / np.maximum(top, 1e-9)[:, None]).T.round(3)
    warm = (red >= green) & (green >= np.maximum(blue, 0.75)) & (blue >= 0.5)
    cool = (np.minimum(red, green) >= 0.625) & (np.abs(red - green) <= 0.125)
    return np.asarray(warm | (cool & (blue >= 0.75)) | (top < _SHADOW))
