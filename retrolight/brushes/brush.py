"""What each brush does to the normals under it.

A stroke depends only on the normals before it began and on the pixels that it has covered. So its
result is the same however fast the mouse moved, and a selection can be filled with any brush.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from retrolight.arrays import Colors, Floats, Mask, Normals, dilate
from retrolight.brushes import forms
from retrolight.formats.maps import normal_map
from retrolight.normals.outline import distance
from retrolight.normals.relief import gaussian, leaning, pad

_STEEPEST = 0.1  # the least z of a normal whose slope is added to
_BLUR = 1.2  # pixels, at a strength of 1
_COARSE = 2.5  # what a blur of this many pixels takes away is detail


@dataclass(frozen=True)
class Brush:
    """A brush and its settings."""

    name: str = "paint"
    """One of `BRUSHES`."""
    size: int = 2
    """Pixels across. For "bevel", the width of the slope."""
    strength: float = 1
    """How much it smooths or raises, or how deep its solid is."""
    normal: tuple[float, float, float] = (0, 0, 1)
    """What "paint" lays down."""
    detail: float = 0
    """How much of the fine relief under it shows through "paint" or a solid, from 0 to 1."""

    @property
    def reach(self) -> int:
        """How far around a pixel it looks at the normals. With 0, it ignores them."""
        if self.name in ("raise", "dent"):
            return self.size // 2 + 2
        blur = _BLUR * self.strength if self.name == "smooth" else _COARSE * bool(self.detail)
        return round(4 * blur)


class Ground(NamedTuple):
    """What a brush works on. All are planes of one size."""

    normals: Normals
    """As they were before the stroke."""
    inside: Mask
    """The sprite."""
    covered: Mask
    """Where the brush has been."""
    mirrored: Floats | float = 1
    """What the brush's normal is multiplied by: (-1, 1, 1) in the mirror image of a stroke."""


class Dab(NamedTuple):
    """Strokes to lay down, as `Strokes.painted` takes them."""

    kind: str | None
    """The kind of stroke, or None to erase every kind."""
    where: Mask
    colors: Colors


def dab(brush: Brush, ground: Ground) -> Dab:
    """The strokes that a brush makes by covering some pixels. They stay inside the sprite.

    >>> flat, inside = np.float32([[[0, 0, 1]] * 3]), np.array([[True, True, False]])
    >>> made = dab(Brush(normal=(-1, 0, 0)), Ground(flat, inside, np.array([[False, True, True]])))
    >>> made.kind, made.where.tolist(), made.colors[0, 1].tolist()
    ('normals', [[False, True, False]], [0, 128, 128])
    """
    made = BRUSHES[brush.name](brush, ground)
    colors = np.broadcast_to(made.colors, ground.normals.shape)
    return Dab(made.kind, made.where & ground.inside, colors)


def smoothed(normals: Normals, inside: Mask, blur: float) -> Normals:
    """Each normal averaged with those around it that are in the sprite.

    >>> fold = np.float32([[[-0.6, 0, 0.8], [0.6, 0, 0.8]]])
    >>> smoothed(fold, np.ones((1, 2), bool), 1)[0, :, 0].round(2)
    array([-0.18,  0.18], dtype=float32)
    """
    x, y, z = gaussian(np.moveaxis(normals, -1, 0) * inside, blur)
    z = np.maximum(z, 1e-6)
    return leaning(x / z, y / z)


def raised(normals: Normals, covered: Mask, width: float, slope: float) -> Normals:
    """The surface with a rounded ridge on it, whose flanks are `width` pixels wide.

    A `slope` of 1 starts the flanks at about 45°, and one below zero cuts a groove.

    >>> raised(np.float32([[[0, 0, 1]] * 3]), np.array([[False, True, False]]), 1, 2)[0, 0]
    array([-0.70710677,  0.        ,  0.70710677], dtype=float32)
    """
    rest = 1 - np.minimum(distance(covered, int(width) + 1) / np.float32(width), 1)
    height = pad(np.float32(slope * max(width / 2, 1)) * (1 - rest * rest), 1)
    z = np.maximum(normals[..., 2], _STEEPEST)
    right = normals[..., 0] / z + (height[1:-1, :-2] - height[1:-1, 2:]) / 2
    up = normals[..., 1] / z + (height[2:, 1:-1] - height[:-2, 1:-1]) / 2
    return leaning(right, up)


def with_detail(form: Normals, normals: Normals, inside: Mask, share: float) -> Normals:
    """A form with the fine relief of other normals on it, such as the planks of a crate's top.

    >>> even, flat = np.float32([[[0.6, 0, 0.8]] * 2]), np.float32([0, 0, 1])
    >>> with_detail(flat, even, np.ones((1, 2), bool), 1)[0, :, 2].round(2)
    array([1., 1.], dtype=float32)
    """
    made = form + share * (normals - smoothed(normals, inside, _COARSE))
    slopes = np.asarray(made[..., :2] / np.maximum(made[..., 2:], 1e-3), np.float32)
    return leaning(slopes[..., 0], slopes[..., 1])


_Effect = Callable[[Brush, Ground], Dab]


def _laying(form: Callable[[Brush, Ground], Normals]) -> _Effect:
    """A brush that replaces the surface."""

    def effect(brush: Brush, ground: Ground) -> Dab:
        made = form(brush, ground)
        if brush.detail:
            made = with_detail(made, ground.normals, ground.inside, brush.detail)
        return Dab("normals", ground.covered, normal_map.encode(made))

    return effect


def _solid(form: Callable[[Mask, Brush], Normals]) -> _Effect:
    return _laying(lambda brush, ground: form(ground.covered & ground.inside, brush))


def _smooth(brush: Brush, ground: Ground) -> Dab:
    blurred = smoothed(ground.normals, ground.inside, _BLUR * brush.strength)
    return Dab("normals", ground.covered, normal_map.encode(blurred))


def _ridge(sign: int) -> _Effect:
    def effect(brush: Brush, ground: Ground) -> Dab:
        width, slope = max(brush.size / 2, 1), 1.5 * sign * brush.strength
        made = raised(ground.normals, ground.covered, width, slope)
        # The foot of the slope is one pixel outside the stroke.
        return Dab("normals", dilate(ground.covered), normal_map.encode(made))

    return effect


BRUSHES: dict[str, _Effect] = {
    "paint": _laying(lambda brush, ground: np.array(brush.normal, np.float32) * ground.mirrored),
    "smooth": _smooth,
    "raise": _ridge(1),
    "dent": _ridge(-1),
    "glow": lambda _, ground: Dab("glow", ground.covered, np.full(3, 255, np.uint8)),
    "erase": lambda _, ground: Dab(None, ground.covered, np.zeros(3, np.uint8)),
    "dome": _solid(lambda region, brush: forms.dome(region, brush.strength)),
    "column": _solid(lambda region, brush: forms.cylinder(region, brush.strength)),
    "log": _solid(lambda region, brush: forms.cylinder(region, brush.strength, upright=False)),
    "bevel": _solid(lambda region, brush: forms.bevel(region, brush.strength, brush.size)),
}
"""A "column" is an upright cylinder and a "log" one that lies. A plane is a region of "paint"."""
