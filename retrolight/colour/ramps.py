"""Derive each colour's lighter and darker neighbour in a palette.

Every pair of colours has a cost as one step of a ramp, measured in OKLab, and each colour takes
its cheapest step. The weights are round numbers from a fit to ramps that artists drew up;
`benchmarks/ramps.py` measures the agreement.
"""

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors, Indices, Mask, brightness
from retrolight.colour.oklab import oklab

Costs = NDArray[np.float64]
"""(n, n): the cost of a step from the row's colour to the column's, infinite if there is none."""

_STEP = 0.15  # the ideal step in lightness among 16 colours...
_STEP_FALLOFF = 0.2  # ...which shrinks by this power of the size of a larger palette
_HUE_WEIGHT = 3.0  # the weight of the squared change of hue, so small turns are cheap
_WARM_TURN = -0.2, 0.25  # (a, b): the reward for turning toward lemon in light, violet in shadow
_GREY_PENALTY = 0.5  # the extra cost of a white or grey that gains colour in shadow...
_GREY = 0.05  # ...and the chroma under which a colour counts as one
MUTUAL_DISCOUNT = 0.7  # favours pairs of colours that are each other's best step
_MAX_PARTNER_COST = 0.15  # a colour whose best step costs more than this has no natural partner
_SICKLY, _SICKLY_IN_ART = 0.04, 1  # the extra cost of shading yellow with green
_ORDER_BONUS = 0.05  # for a step to the next colour of a palette that is listed in ramps
_OUTLINE = 0.2, 0.42  # outlines are the darkest colours: all under 0.2, and none over 0.42
_MAX_OUTLINE_STEP = 0.4  # the most lightness that an outline colour gains in one step...
_MAX_OUTLINE_RISE = 0.22  # ...and in two, among a picture's own colours


def derive(colors: Colors) -> tuple[Indices, Indices]:
    """The `lighter` and `darker` tables of a palette. The ends of a ramp point at themselves.

    >>> derive(np.array([[60, 60, 60], [128, 128, 128], [200, 200, 200]], np.uint8))
    (array([1, 2, 2], dtype=uint8), array([0, 0, 1], dtype=uint8))
    """
    pairs = _Pairs(colors)
    costs = pairs.costs - _ORDER_BONUS * _listed(pairs.costs)
    stays = pairs.recolours(0.1) | (pairs.outline[:, None] & (pairs.rise > _MAX_OUTLINE_STEP))
    return _choose(np.where(stays, np.inf, costs)), _choose(costs.T + _SICKLY * turns_green(colors))


def derive_for_art(colors: Colors, areas: NDArray[np.intp]) -> tuple[Indices, Indices]:
    """The same for the colours of one picture, which cover `areas` pixels each.

    Nobody chose these to shade one another, so a colour with no good step stays as it is, and a
    large area avoids small accents of another hue: a body must not take the colour of its eyes.

    >>> ghost = np.array([[0, 0, 0], [255, 0, 0], [255, 255, 255]], np.uint8)
    >>> derive_for_art(ghost, np.array([40, 4, 120]))
    (array([0, 2, 2], dtype=uint8), array([0, 0, 0], dtype=uint8))
    """
    pairs = _Pairs(colors)
    accent = pairs.shift * np.clip(np.log(areas[:, None] / areas) / 2, 0, 1.5)
    shaded = pairs.costs.min(axis=0) < _MAX_PARTNER_COST  # its own shadow already gives it form
    stays = pairs.recolours(0.04) | (
        shaded[:, None] & (pairs.costs + accent > 2 * _MAX_PARTNER_COST)
    )
    lighter = _choose(np.where(stays, np.inf, pairs.costs))
    # Strong light takes two steps, and must not wash the outline out.
    fades = pairs.outline & (
        pairs.lightness[lighter[lighter]] - pairs.lightness > _MAX_OUTLINE_RISE
    )
    lighter[fades] = np.flatnonzero(fades)
    return lighter, _choose(pairs.costs.T + accent + _SICKLY_IN_ART * turns_green(colors))


def turns_green(colors: Colors) -> Mask:
    """Where a row's colour is sand or gold, and a column's is a darker green.

    >>> turns_green(np.array([[240, 210, 110], [110, 150, 60], [170, 110, 50]], np.uint8))[0]
    array([False,  True, False])
    """
    lightness, a, b = oklab(colors).T
    hue, coloured = np.degrees(np.arctan2(b, a)), np.hypot(a, b) > 0.02
    yellow, green = coloured & (hue > 55) & (hue < 105), coloured & ((hue > 112) | (hue < -170))
    return np.asarray(yellow[:, None] & green & (lightness < lightness[:, None]))


def is_outline(lightness: NDArray[np.float64]) -> Mask:
    """Which of a palette's colours are dark enough to be its outlines."""
    return np.asarray(lightness < np.clip(lightness.min() + 0.06, *_OUTLINE))


class _Pairs:
    """What changes in a step up from each row's colour to each column's."""

    def __init__(self, colors: Colors) -> None:
        self.lightness, a, b = oklab(colors).T
        tint = a + 1j * b
        chroma = np.abs(tint)
        hue = tint / np.maximum(chroma, 1e-6)
        self.rise = self.lightness - self.lightness[:, None]
        self.shift = np.abs(tint - tint[:, None])
        # The part of the shift that is hue. It is small beside a grey, which has none to lose.
        turn = (hue - hue[:, None]) * np.sqrt(chroma * chroma[:, None])
        self.turn = np.abs(turn)
        step = _STEP * (16 / max(len(colors), 16)) ** _STEP_FALLOFF
        ratio = np.maximum(self.rise / step, 1e-6)
        size = step * (ratio - 1 - np.log(ratio))  # 0 if ideal; steep if too small to see
        sunward = _WARM_TURN[0] * turn.real + _WARM_TURN[1] * turn.imag
        stain = np.maximum(chroma[:, None] - chroma, 0) * (chroma < _GREY)
        costs = size + self.shift + _HUE_WEIGHT * self.turn**2 - sunward + _GREY_PENALTY * stain
        # Where luma and OKLab disagree about which is lighter, the step is a last resort.
        luma = brightness(colors)
        self.doubtful = luma < luma[:, None]
        self.costs: Costs = np.where(self.rise > 1e-9, costs + 9 * self.doubtful, np.inf)
        self.outline = is_outline(self.lightness)

    def recolours(self, allowance: float) -> NDArray[np.bool_]:
        """The steps that read as another colour, not as more light."""
        return np.asarray(self.doubtful | (self.turn > allowance + 0.6 * self.rise))


def _listed(costs: Costs) -> NDArray[np.bool_]:
    """The good steps between colours that stand side by side, if most colours have one."""
    places = np.arange(len(costs))
    beside = np.abs(places - places[:, None]) == 1
    good = beside & (costs < costs.min(axis=1, keepdims=True) + _ORDER_BONUS)
    return np.asarray(good & (good.sum() > 0.6 * len(costs)))


def _choose(costs: Costs) -> Indices:
    # Artists give most colours one neighbour each way. So discount each target by the cost of its
    # own best step, which favours targets that no other ramp suits better.
    discounted = costs - MUTUAL_DISCOUNT * np.minimum(costs.min(axis=0), _MAX_PARTNER_COST)
    ends = np.isinf(costs).all(axis=1)
    return np.where(ends, np.arange(len(costs)), discounted.argmin(axis=1)).astype(np.uint8)
