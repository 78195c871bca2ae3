"""The lighting formulas, written plainly. Read this page first.

Every other shader computes the same pictures faster, with tables and packed integers, and the
tests hold each of them to these functions. Screens have x right and y down. Vectors have x right,
y up and z toward the viewer.

>>> y, x = np.mgrid[:1, :5]
>>> torch = point_light(x, y, pos=(0, 0), radius=4, height=2, color=(255, 255, 255), energy=1)
>>> grey, flat = np.full((1, 5, 3), 120), np.array([0, 0, 1])
>>> shade_rgb(grey, flat, [torch], ShadingSettings(ambient=(0, 0, 0), bands=4))[..., 0]
array([[120,  90,  60,  30,   0]])
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retrolight import faces
from retrolight.arrays import LUMA, Faces, Indices
from retrolight.colour.palette import Palette
from retrolight.colour.shades import shades
from retrolight.runtime.shading.frame import ShadingSettings
from retrolight.shaders.constants import (
    BRIGHTEST,
    CROWDING,
    FALLOFF_POWER,
    FULL,
    SHININESS,
    SPOT_CORE,
    UNIT,
)

Values: TypeAlias = NDArray[Any]

_OVERLAP = {"add": np.add, "max": np.maximum}
_VIEWER = np.array([0, 0, 1])
_NONE = np.zeros(())  # no dither
_SIDES = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])  # right, up, left, down


class Incident(NamedTuple):
    """The light that arrives at each pixel from one source."""

    toward: Values
    """(..., 3): the vector from the pixel to the light, of any length."""
    strength: Values
    """The falloff, from 0 to 1. It is 0 in shadow."""
    color: Values
    """Red, green and blue, times the light's energy. 1 shows the art as drawn."""


def falloff(t: Values) -> Values:
    """The default strength of a light, at a fraction `t` of its radius."""
    return np.asarray((1 - t) ** FALLOFF_POWER)


def point_light(
    x: Values,
    y: Values,
    pos: Sequence[float],
    radius: float,
    height: float,
    color: ArrayLike,
    energy: float,
    curve: Callable[[Values], Values] = falloff,
) -> Incident:
    """A light that hangs `height` above the pixel `pos`, as it reaches the pixels (x, y)."""
    toward = np.stack(np.broadcast_arrays(pos[0] - x, y - pos[1], height), axis=-1)
    t = np.hypot(toward[..., 0], toward[..., 1]) / radius
    strength = np.where(t < 1, curve(np.minimum(t, 1)), 0)
    return Incident(toward, strength, np.divide(color, 255) * energy)


def spot(light: Incident, direction: float, spread: float) -> Incident:
    """A point light cut down to a cone, `spread` degrees wide, that fades toward its edge."""
    aim, half = np.radians([direction, spread / 2])
    x, y = light.toward[..., 0], light.toward[..., 1]
    cosine = np.where((x == 0) & (y == 0), 1, np.cos(np.arctan2(-y, -x) - aim))
    inside = np.interp(cosine, np.cos([half, half * SPOT_CORE]), [0, 1])
    return light._replace(strength=light.strength * inside)


def directional_light(
    direction: float, elevation: float, color: ArrayLike, energy: float
) -> Incident:
    """A sun, whose light travels along `direction` from `elevation` degrees above the picture."""
    aim, up = np.radians([direction, elevation])
    toward = np.array([-np.cos(aim) * np.cos(up), -np.sin(aim) * np.cos(up), np.sin(up)])
    return Incident(toward, np.ones(()), np.divide(color, 255) * energy)


# ---- The RGB path: Lambert's law, in bands


def diffuse(normals: Values, light: Incident, settings: ShadingSettings, dither: Values) -> Values:
    """How much of one light each pixel takes, from 0 to 1."""
    lit = light.strength * np.maximum((normals * _unit(light.toward)).sum(axis=-1), 0)
    return np.asarray(np.ceil(lit * bands - dither) / bands if (bands := settings.bands) else lit)


def specular(normals: Values, light: Incident, bands: int | None) -> Values:
    """Blinn's highlight from one light, to the nearest band."""
    halfway = _unit(_unit(light.toward) + _VIEWER)
    shine = light.strength * np.maximum((normals * halfway).sum(axis=-1), 0) ** SHININESS
    return np.asarray(np.rint(shine * bands) / bands if bands else shine)


def rgb_light(
    normals: Values, lights: Sequence[Incident], settings: ShadingSettings, dither: Values = _NONE
) -> Values:
    """What the red, green and blue of each pixel are multiplied by."""
    each = (diffuse(normals, light, settings, dither)[..., None] * light.color for light in lights)
    total = reduce(_OVERLAP[settings.overlap], each, np.zeros(3))
    return np.asarray(np.divide(settings.ambient, 255) + total * settings.gain)


def shade_rgb(
    colors: Values,
    normals: Values,
    lights: Sequence[Incident],
    settings: ShadingSettings,
    dither: Values = _NONE,
) -> Values:
    """The lit picture. `dither` is each pixel's threshold, from `colour.dither.thresholds`."""
    glint = np.zeros(3)
    for light in lights:
        shine = specular(normals, light, settings.bands)
        shine = shine * (diffuse(normals, light, settings, dither) > 0)
        glint = _OVERLAP[settings.overlap](glint, shine[..., None] * light.color)
    lit = colors * rgb_light(normals, lights, settings, dither)
    lit = lit + 255 * settings.specular * settings.gain * glint
    return np.asarray(np.rint(lit).clip(0, 255), int)


# ---- The palette path: light on four sides, weighed by face, then steps along the ramps


def side_amounts(light: Incident, face_count: int) -> Values:
    """(..., 4): what a light gives a face that looks right, up, left and down, in `UNIT`s.

    A flat pixel gets their mean. The four draw together as the light comes overhead.
    """
    flat = np.minimum(np.rint(UNIT * light.color.max() * light.strength), BRIGHTEST)
    x, y, _ = np.moveaxis(_unit(light.toward), -1, 0)
    swing = np.minimum(flat * np.hypot(x, y), FULL - flat)
    # Only the sector that the light lies in counts, as in the classic atan2 lookup.
    sector = 2 * np.pi / face_count
    angle = np.floor(np.arctan2(y, x) / sector + 0.5001) * sector  # ties go anticlockwise
    facing = np.stack([np.cos(angle), np.sin(angle)], axis=-1) @ _SIDES.T
    return np.asarray(flat[..., None] + np.rint(swing[..., None] * facing))


def side_weights(face_count: int) -> Values:
    """For each face code, its share of the light on each side, in quarters.

    >>> side_weights(8)[:3]  # flat, right, and up-right
    array([[0.25, 0.25, 0.25, 0.25],
           [1.  , 0.  , 0.  , 0.  ],
           [0.5 , 0.5 , 0.  , 0.  ]])
    """
    leaning = np.maximum(faces.directions(face_count)[1:, :2] @ _SIDES.T, 0)
    quarters = np.rint(4 * leaning / leaning.sum(axis=1, keepdims=True))
    return np.vstack([np.ones(4), quarters]) / 4


def palette_light(
    codes: Faces, lights: Sequence[Incident], face_count: int = 8, overlap: str = "add"
) -> Values:
    """The light on each pixel's face, without the ambient. 1 would show the art as drawn."""
    weights = side_weights(face_count)[codes]
    amounts = [side_amounts(light, face_count) for light in lights] or [np.zeros(4)]
    if overlap == "add":
        amounts = [np.minimum(sum(amounts), FULL)]
    weighed = [(amount * weights).sum(axis=-1) for amount in amounts]
    return np.asarray(reduce(np.maximum, weighed) / UNIT)


def palette_level(light: Values, ambient: ArrayLike) -> Values:
    """The level that light and ambient make together: 0 is darkest, and 1 the art as drawn."""
    unlit = float(np.dot(ambient, LUMA)) / 255
    return unlit + light * (1 - CROWDING * unlit)


def shade_palette(
    indices: Indices,
    codes: Faces,
    palette: Palette,
    lights: Sequence[Incident],
    ambient: ArrayLike,
    bands: int | None,
    face_count: int = 8,
    overlap: str = "add",
) -> Indices:
    """The lit picture as palette indices, under white or pale warm lights."""
    light = palette_light(codes, lights, face_count, overlap)
    banded = np.floor(light * bands + 0.5) / bands if bands else light
    levels, column = np.unique(palette_level(banded, ambient), return_inverse=True)
    return shades(palette, levels)[indices, column.reshape(indices.shape)]


def _unit(vectors: Values) -> Values:
    """Vectors of length 1. A light at the pixel itself counts as overhead."""
    lifted = vectors + np.array([0, 0, 1e-9])
    return np.asarray(lifted / np.linalg.norm(lifted, axis=-1, keepdims=True))
