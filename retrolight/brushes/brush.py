"""What each brush does to the normals under it.

A stroke depends only on the normals before it began and on the pixels that it has covered. So its
result is the same however fast the mouse moved, and a selection can be filled with any brush.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from retrolight.arrays import Colors, Mask, Normals
from retrolight.brushes import forms
from retrolight.formats.maps import normal_map
from retrolight.normals.outline import distance
from retrolight.normals.relief import gaussian, leaning, pad

_STEEPEST = 0.1  # the least z of a normal whose slope is added to
_BLUR = 1.2  # pixels, at a strength of 1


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

    @property
    def reach(self) -> int:
        """How far a change to the covered pixels can be felt, other than by a solid."""
        blur = round(4 * _BLUR * self.strength)
        return {"smooth": blur, "raise": self.size // 2 + 2, "dent": self.size // 2 + 2}.get(
            self.name, 0
        )


class Dab(NamedTuple):
    """Strokes to lay down, as `Strokes.painted` takes them."""

    kind: str | None
    """The kind of stroke, or None to erase every kind."""
    where: Mask
    colors: Colors


def dab(brush: Brush, normals: Normals, inside: Mask, covered: Mask) -> Dab:
    """The strokes that a brush makes by covering some pixels. They stay `inside` the sprite.

    >>> flat, inside = np.float32([[[0, 0, 1]] * 3]), np.array([[True, True, False]])
    >>> made = dab(Brush("paint", normal=(-1, 0, 0)), flat, inside, np.array([[False, True, True]]))
    >>> made.kind, made.where.tolist(), made.colors[0, 1].tolist()
    ('normals', [[False, True, False]], [0, 128, 128])
    """
    made = BRUSHES[brush.name](brush, normals, inside, covered)
    colors = np.broadcast_to(made.colors, normals.shape)
    return Dab(made.kind, made.where & inside, colors)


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


_Effect = Callable[[Brush, Normals, Mask, Mask], Dab]


def _paint(brush: Brush, _normals: Normals, _inside: Mask, covered: Mask) -> Dab:
    return Dab("normals", covered, normal_map.encode(np.array(brush.normal, np.float32)))


def _smooth(brush: Brush, normals: Normals, inside: Mask, covered: Mask) -> Dab:
    blurred = smoothed(normals, inside, _BLUR * brush.strength)
    return Dab("normals", covered, normal_map.encode(blurred))


def _ridge(sign: int) -> _Effect:
    def effect(brush: Brush, normals: Normals, _inside: Mask, covered: Mask) -> Dab:
        made = raised(normals, covered, max(brush.size / 2, 1), 1.5 * sign * brush.strength)
        near = pad(covered, 1)  # the foot of the slope is one pixel outside the stroke
        where = covered | near[1:-1, :-2] | near[1:-1, 2:] | near[:-2, 1:-1] | near[2:, 1:-1]
        return Dab("normals", where, normal_map.encode(made))

    return effect


def _solid(form: Callable[[Mask, Brush], Normals]) -> _Effect:
    return lambda brush, _, inside, covered: Dab(
        "normals", covered, normal_map.encode(form(covered & inside, brush))
    )


BRUSHES: dict[str, _Effect] = {
    "paint": _paint,
    "smooth": _smooth,
    "raise": _ridge(1),
    "dent": _ridge(-1),
    "glow": lambda *given: Dab("glow", given[-1], np.full(3, 255, np.uint8)),
    "erase": lambda *given: Dab(None, given[-1], np.zeros(3, np.uint8)),
    "dome": _solid(lambda region, brush: forms.dome(region, brush.strength)),
    "column": _solid(lambda region, brush: forms.cylinder(region, brush.strength)),
    "log": _solid(lambda region, brush: forms.cylinder(region, brush.strength, upright=False)),
    "bevel": _solid(lambda region, brush: forms.bevel(region, brush.strength, brush.size)),
}
"""A "column" is an upright cylinder and a "log" one that lies. A plane is a region of "paint"."""
