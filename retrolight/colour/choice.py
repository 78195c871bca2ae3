"""Choose the palette colour that best shows each colour under a light.

The aim is what full-colour lighting would show: the colour times the light. The nearest palette
colour to that is often one that no artist would pick, so each candidate also pays for the faults
below. Costs are distances in OKLab, where 0.02 is barely visible. `benchmarks/look.py` measures
the result.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Floats, Indices, Mask
from retrolight.colour.oklab import oklab
from retrolight.colour.palette import Palette
from retrolight.colour.ramps import turns_green

_BLACK_LIFT = 0.26  # shadows aim this far from black toward the palette's darkest colour

# What a candidate pays by itself
_OFF_RAMP = 0.017  # for not being on the colour's own ramps
_UNCHANGED = 0.03  # for leaving the colour as drawn in a light that is...
_DIM, _BRIGHT = 0.8, 1.2  # ...weaker or stronger than these
_SICKLY = 0.05  # for shading yellow with green
_SPECK = 0.25  # for being, in a picture's own colours, a speck that has...
_SPECK_BORDER = 0.01  # ...less than this share of the other colours' borders
_RECOLOURED = 0.038  # for being, in a picture's own colours, the colour of another material:...
_FAR_TURN = 1.0  # ...a hue that is more radians away than this, where both have...
_COLOURED = 0.035  # ...more chroma than this, or else a saturated colour for a grey
_STRAY = 1.5  # for each unit of chroma that neither the art nor the light explains...
_STRAY_ALLOWANCE = 0.016  # ...beyond this much, which is an ordinary hue shift
_GREYING = 0.66  # for each unit of chroma that it lacks, in the art's hue or the aim's...
_LEAST_CHROMA = 0.055  # ...of this much...
_OWN_SHARE, _AIM_SHARE = 0.2, 1.2  # ...or, if that is less, of these shares of their chroma
_STRONG = 0.09  # an aim with less chroma than this, and than the art, has less say in the hue
_BURNT = 0.08  # for being a pale highlight on a saturated colour, which has...
_SATURATED = 0.07  # ...more chroma than this, and should keep...
_KEPT = 0.45  # ...this share of it
_STAINED = 0.1  # for being a saturated highlight on a grey, in a light that only tints it
_COLD = 0.15  # in a warm light, for being a highlight on a grey that is colder than it...
_COLD_SHIFT = 0.012  # ...by more than this
_MUDDY = 0.06  # in a cool light, for being a shadow on white that has no blue, and so looks olive
_WHITE = 0.85  # a colour that is lighter than this, and not warm, counts as white
_GREY = 0.02  # a colour with less chroma than this is a grey
_OUTLINE = 0.36  # colours darker than this are outlines and eyes...
_OUTLINE_RISE = 0.1  # ...and no light adds more than this to their lightness

# What it pays for the choices of the other colours
_DISTINCT = 0.08  # colours that are farther apart than this should stay apart
_MERGING = 0.1  # if all the others have chosen it too
_SWAPPED = 0.45  # this share of that, if it makes the lighter of two colours the darker
_TOUCHING = 1.9  # in a picture's own colours, the weight of the neighbours that really touch
_LINE = 0.3  # in a listed palette, colours darker than this are taken to draw the lines...
_LINE_WEIGHT = 2  # ...and pay this many times over, so that they give way and go darker
_FADING = 0.2  # in less light than this, colours are allowed to merge into the dark...
_OWN_FADING = 0.75  # ...or than this in a picture's own colours, which have fewer shadows to share
_ROOMY = 64  # a palette with more colours than this has enough shades for all
_ROUNDS = 3
_BATCH = 1 << 16  # costs worked out at a time


class Chooser:
    """The part of the costs that does not depend on the light, for one palette."""

    def __init__(self, palette: Palette) -> None:
        self._colors = palette.colors
        self._lab = lab = oklab(palette.colors).astype(np.float32)
        lightness, own = lab[:, 0], np.arange(len(palette))[:, None]
        fixed = np.full((len(palette), len(palette)), _OFF_RAMP, np.float32)
        fixed[own, palette.shadow_table] = fixed[own, palette.highlight_table] = 0
        fixed[lights_up_outline(lightness[:, None], lightness)] = np.inf
        self._fixed = fixed + np.float32(_SICKLY) * turns_green(palette.colors)
        self._in_own_hue, self._stray_from_own = self._in_hue_of(lab)
        chroma, is_lighter = _chroma(lab), lightness > lightness[:, None]
        is_pale = (chroma.T < _SATURATED) & (self._in_own_hue < _KEPT * chroma)
        self._fixed += np.float32(_BURNT) * ((chroma > _SATURATED) & is_lighter & is_pale)
        grey_highlight = (chroma < _GREY) & is_lighter
        self._stains = np.float32(_STAINED) * (grey_highlight & (chroma.T > _SATURATED))
        warmth = lab[:, 1:].sum(axis=1) / np.sqrt(2)  # the chroma toward orange
        is_colder = warmth < np.minimum(warmth[:, None], 0) - _COLD_SHIFT
        self._in_warm_light = np.float32(_COLD) * (grey_highlight & is_colder)
        is_white = (lightness > _WHITE) & (warmth < _COLD_SHIFT)
        lacks_blue = (lab[:, 2] > -0.005) & (lightness < _WHITE)
        self._in_cool_light = np.float32(_MUDDY) * (is_white[:, None] & lacks_blue)
        # Without a picture, any colour may touch any other, and the darkest touch the most.
        neighbours = np.full_like(fixed, 1 / len(palette))
        neighbours[lightness < _LINE] *= _LINE_WEIGHT
        self._fading = _FADING if palette._contacts is None else _OWN_FADING
        if palette._contacts is not None:
            neighbours = np.sqrt(palette._contacts * _TOUCHING**2, dtype=np.float32)
            is_speck = palette._contacts.sum(axis=0) < _SPECK_BORDER
            self._fixed += np.float32(_SPECK) * (is_speck & (own != own.T))
            self._fixed += np.float32(_RECOLOURED) * _recolours(lab)
        rise = lightness[:, None] - lightness  # from each column's colour to each row's
        kinds = self._distances(lab) > _DISTINCT, rise > _DISTINCT, rise < -_DISTINCT
        self._neighbours = np.hstack([kind * neighbours for kind in kinds])
        # For each kind of neighbour and the shade that it shows: the candidates that clash with it.
        self._clashes = np.array(
            [np.eye(len(lab)), _SWAPPED * (rise > 0), _SWAPPED * (rise < 0)], np.float32
        )

    def choose(self, lights: NDArray[np.float64]) -> Indices:
        """The index that each colour (columns) shows under each light (rows).

        A light is what red, green and blue are multiplied by.

        >>> greys = Palette.load(["#000000", "#404040", "#808080", "#c0c0c0"])
        >>> Chooser(greys).choose(np.array([[0.6] * 3, [1.5] * 3]))
        array([[0, 1, 1, 2],
               [0, 2, 3, 3]], dtype=uint8)
        """
        size = _BATCH // len(self._lab) ** 2 or 1
        batches = (lights[start : start + size] for start in range(0, len(lights), size))
        return np.concatenate([self._choose(batch) for batch in batches]).astype(np.uint8)

    def _choose(self, lights: NDArray[np.float64]) -> NDArray[np.intp]:
        lightness, own = self._lab[:, 0], np.arange(len(self._lab))
        strength = lights.max(axis=1, keepdims=True).astype(np.float32)
        aim = oklab(np.minimum(self._colors * lights[:, None], 255)).astype(np.float32)
        # Few palettes reach black, and every shadow that aims below them would be one colour.
        lost = (1 - aim[..., 0] / np.maximum(lightness, 1e-6)).clip(0, 1)
        aim[..., 0] += _BLACK_LIFT * lightness.min() * lost

        costs = self._distances(aim)
        costs += self._fixed
        costs += self._hue_costs(aim)
        costs += self._stains * (_chroma(aim) < _SATURATED)
        costs[lights[:, 0] > lights[:, 2]] += self._in_warm_light
        costs[lights[:, 0] < lights[:, 2]] += self._in_cool_light
        costs[:, own, own] += _UNCHANGED * ((strength < _DIM) | (strength > _BRIGHT))
        if len(own) > _ROOMY:
            return np.asarray(costs.argmin(axis=-1))
        return self._kept_apart(costs, _MERGING * np.minimum(strength / self._fading, 1)[..., None])

    def _kept_apart(self, costs: Floats, price: Floats) -> NDArray[np.intp]:
        """The cheapest choices, once each also pays for the distinct colours that share it.

        The crowding is averaged over the rounds, or a crowd would only move from place to place.
        """
        best, crowding = costs.argmin(axis=-1), np.zeros_like(costs)
        for rounds in range(1, _ROUNDS + 1):
            clashes = np.concatenate(self._clashes[:, best], axis=1)
            crowding += (self._neighbours @ clashes - crowding) / rounds
            best = (costs + price * crowding).argmin(axis=-1)
        return np.asarray(best)

    def _distances(self, aim: Floats) -> Floats:
        """From each aim to each palette colour, along a new last axis."""
        squares = aim @ (-2 * self._lab.T)
        squares += (aim**2).sum(axis=-1, keepdims=True)
        squares += (self._lab**2).sum(axis=-1)
        return np.asarray(np.sqrt(np.abs(squares, out=squares), out=squares), np.float32)

    def _hue_costs(self, aim: Floats) -> Floats:
        """A shade should have the hue of the art or of the aim. A third hue, or grey, is a ring."""
        in_hue, stray = self._in_hue_of(aim)
        np.minimum(stray, self._stray_from_own, out=stray)
        own, aimed = _chroma(self._lab), _chroma(aim)
        in_hue *= np.minimum(aimed / own.clip(0.01, _STRONG), 1)
        np.maximum(in_hue, self._in_own_hue, out=in_hue)
        wanted = np.minimum(np.maximum(_OWN_SHARE * own, _AIM_SHARE * aimed), _LEAST_CHROMA)
        wanted *= self._lab[:, :1] > _OUTLINE  # an outline may go black
        greying = np.subtract(wanted, in_hue, out=in_hue).clip(0, 1, out=in_hue)
        return np.asarray(_STRAY * (stray - _STRAY_ALLOWANCE).clip(0, 1) + _GREYING * greying)

    def _in_hue_of(self, colors: Floats) -> tuple[Floats, Floats]:
        """For each of some colours, the chroma that each candidate has in its hue, and the rest."""
        tints, chroma = self._lab[:, 1:], _chroma(colors)
        in_hue = colors[..., 1:] / np.maximum(chroma, 0.02) @ tints.T
        explained = np.minimum(in_hue.clip(0, 1), 1.5 * chroma)
        squares = (tints**2).sum(axis=-1) + explained * (explained - 2 * in_hue)
        return np.asarray(in_hue, np.float32), np.sqrt(np.abs(squares, out=squares), out=squares)


def lights_up_outline(before: NDArray[Any], after: NDArray[Any]) -> Mask:
    """Whether a change of lightness would turn an outline or an eye into a halo."""
    return np.asarray((before < _OUTLINE) & (after - before > _OUTLINE_RISE))


def _recolours(lab: Floats) -> Mask:
    """Where a column's colour would read as another material than a row's, not as its shade."""
    tints, chroma = lab[:, 1] + 1j * lab[:, 2], _chroma(lab)
    turn = abs(np.angle(tints * tints[:, None].conj()))
    turned = (np.minimum(chroma, chroma.T) > _COLOURED) & (turn > _FAR_TURN)
    return np.asarray(turned | ((chroma < _COLOURED) & (chroma.T > _SATURATED)))


def _chroma(lab: Floats) -> Floats:
    return np.hypot(lab[..., 1:2], lab[..., 2:])
