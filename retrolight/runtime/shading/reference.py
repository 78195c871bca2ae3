"""The lighting formulas, written plainly. Read this page first.

Every other shader computes the same pictures faster, with tables and packed integers, and the
tests hold each of them to these functions. Screens have x right and y down. Vectors have x right,
y up and z toward the viewer.

>>> y, x = np.mgrid[:1, :5]
>>> torch = point_light(x, y, pos=(0, 0), radius=4, height=2, color=(255, 255, 255), energy=1)
>>> grey, flat = np.full((1, 5, 3), 120), np.array([0, 0, 1])
>>> settings = ShadingSettings(ambient=(0, 0, 0), bands=4, banding="linear")
>>> shade_rgb(grey, flat, [torch], settings)[..., 0]
array([[120,  90,  60,  30,   0]])
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retrolight import faces
from retrolight.arrays import Faces, Indices
from retrolight.colour.palette import Palette
from retrolight.colour.shades import place_of, shades_of
from retrolight.runtime.shading.frame import ShadingSettings
from retrolight.shaders.constants import (
    BRIGHTEST,
    DEEPEST,
    FALLOFF_POWER,
    FLAT_GAIN,
    FULL,
    GRAZING,
    MOST_BANDS,
    RELIEF,
    RELIGHT_AGREES,
    RELIGHT_AMBIENT,
    RELIGHT_LIGHT,
    RELIGHT_MOST,
    RELIGHT_OPPOSES,
    RELIGHT_STEPS,
    SHININESS,
    SPOT_CORE,
    TINT_STEPS,
    TOP_BAND,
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


def relight_share(painted: Values, lights: Sequence[Incident], settings: ShadingSettings) -> Values:
    """How far light that was painted in from the direction `painted` gives way.

    0 is as drawn, 1 is unshaded, and beyond that its shadows become highlights.
    It stays where the real lights agree with it, where they are weak, and in a bright ambient.

    >>> from_the_left, dark = np.array([-0.8, 0, 0.6]), ShadingSettings(ambient=(0, 0, 0))
    >>> suns = [directional_light(way, 40, (255, 255, 255), 1) for way in (0, 90, 180)]
    >>> [float(relight_share(from_the_left, [sun], dark)) for sun in suns]
    [0.0, 0.625, 1.5]
    """
    total, agreement = np.full((), 1e-9), np.zeros(())
    for light in lights:
        strength = light.strength * light.color.max() * settings.gain
        total = total + strength
        agreement = agreement + strength * (_unit(light.toward) * painted).sum(axis=-1)
    # An uncertain direction is a short vector. With none, any light takes it just to unshaded.
    agrees = RELIGHT_AGREES - RELIGHT_OPPOSES * (1 - np.linalg.norm(painted))
    share = (agrees - agreement / total) / (RELIGHT_AGREES - RELIGHT_OPPOSES)
    share = np.clip(share, 0, RELIGHT_MOST) * np.minimum(total / RELIGHT_LIGHT, 1)
    share = share * np.interp(np.mean(settings.ambient) / 255, (RELIGHT_AMBIENT, 1), (1, 0))
    return np.asarray(np.floor(share * RELIGHT_STEPS + 0.5) / RELIGHT_STEPS)


# ---- The RGB path: Lambert's law, in bands


def diffuse(normals: Values, light: Incident, settings: ShadingSettings, dither: Values) -> Values:
    """How much of one light each pixel takes, from 0 to 1, rounded up to a whole band.

    The eye is more sensitive in the dark, so even bands are equal steps of the square root.
    """
    lit = light.strength * np.maximum((normals * _unit(light.toward)).sum(axis=-1), 0)
    if not settings.bands:
        return np.asarray(lit)
    power = 2 if settings.even else 1
    band = np.ceil(settings.bands * lit ** (1 / power) - dither)
    return np.asarray((band / settings.bands) ** power)


def with_ambient(light: Values, settings: ShadingSettings) -> Values:
    """What red, green and blue are multiplied by, given the light of all the lamps.

    With even banding, light above 1 has a shoulder: it rises ever more slowly, and never reaches 2.

    >>> with_ambient(np.array([0.5, 1.25, 4]), ShadingSettings(ambient=(0, 0, 0)))
    array([0.5 , 1.2 , 1.75])
    """
    total = np.divide(settings.ambient, 255) + light * settings.gain
    return np.asarray(np.minimum(total, 2 - 1 / np.maximum(total, 1)) if settings.even else total)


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
    return with_ambient(reduce(_OVERLAP[settings.overlap], each, np.zeros(3)), settings)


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


# ---- The palette path: light on four sides, weighed by face, then a table of shades
#
# The constants are explained in shaders/constants.py. A group is all the lights of one tint.


def side_amounts(light: Incident, face_count: int) -> Values:
    """(..., 4): what a light gives a face that looks right, up, left and down, in `UNIT`s.

    This is Lambert's law for those four faces, made linear so that any other face is a mix of
    them: a mean that depends on the light's height, and a swing that depends on its direction.
    The mean keeps its quarters until the lights have been added up. Rounding each light to whole
    units would leave teeth on the edge of a band, wherever two lights overlap.
    """
    x, y, z = np.moveaxis(_unit(light.toward), -1, 0)
    lean = np.hypot(x, y)
    height = z + GRAZING * np.maximum(lean - z, 0)
    exact = UNIT / FLAT_GAIN * light.color.max() * light.strength * height
    # The sum is rounded down, so each light brings half a unit more, which fades out at its rim.
    mean = np.minimum(np.floor(4 * (exact + np.minimum(exact / 4, 0.5))) / 4, BRIGHTEST)
    whole = np.floor(mean)
    most = np.minimum(DEEPEST * whole, FULL - whole)[..., None]
    # Only the sector that the light lies in counts, as in the classic atan2 lookup.
    sector = 2 * np.pi / face_count
    angle = np.floor(np.arctan2(y, x) / sector + 0.5001) * sector  # ties go anticlockwise
    facing = np.stack([np.cos(angle), np.sin(angle)], axis=-1) @ _SIDES.T
    swing = (RELIEF * whole * lean / height)[..., None] * facing
    return np.asarray(mean[..., None] + np.rint(swing.clip(-most, most)))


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


def tint(color: Values) -> Values:
    """A light's colour without its strength: each channel in ninths of the strongest."""
    top = np.maximum(color.max(axis=-1, keepdims=True), 1e-9)
    return np.asarray(np.floor(TINT_STEPS * color / top + 0.4995))


def palette_bands(settings: ShadingSettings) -> int:
    """The number of bands on the palette, where smooth light is only many bands."""
    return min(settings.bands or MOST_BANDS, MOST_BANDS)


def band_position(strength: Values, settings: ShadingSettings) -> Values:
    """A strength of light as a number of bands, not yet rounded."""
    share = np.minimum(strength / TOP_BAND, 1)
    position = palette_bands(settings) * (np.sqrt(share) if settings.even else share)
    return np.asarray(np.maximum(position - 0.001, 0))  # light on a band's very edge is in it


def band_strength(band: Values, settings: ShadingSettings) -> Values:
    """The strength of the light in a band."""
    return np.asarray(TOP_BAND * (band / palette_bands(settings)) ** (2 if settings.even else 1))


def palette_light(
    codes: Faces, lights: Sequence[Incident], settings: ShadingSettings, dither: Values = _NONE
) -> Values:
    """The red, green and blue of the light on each pixel's face, without the ambient.

    Lights of one tint make one group, with one set of bands. Groups of different tints overlap.
    """
    weights = side_weights(settings.faces)[codes]
    weights = weights * np.where(codes == 0, FLAT_GAIN, 1)[..., None]
    groups = defaultdict(list)
    for light in lights:
        groups[tuple(tint(light.color))].append(side_amounts(light, settings.faces))
    total = np.zeros((*codes.shape, 3))
    for ninths, amounts in groups.items():
        for sides in [np.minimum(sum(amounts), FULL)] if settings.overlap == "add" else amounts:
            position = band_position((np.floor(sides) * weights).sum(axis=-1) / UNIT, settings)
            strength = band_strength(np.ceil(position - dither), settings)
            total = _OVERLAP[settings.overlap](total, strength[..., None] * ninths / TINT_STEPS)
    return total


def band_lights(colors: Values, settings: ShadingSettings) -> Values:
    """The whole light, ambient and all, in each band (a new first axis) of these colours."""
    strengths = band_strength(np.arange(palette_bands(settings) + 1), settings)
    return with_ambient(np.multiply.outer(strengths, colors), settings)


def shade_palette(
    indices: Indices,
    codes: Faces,
    palette: Palette,
    lights: Sequence[Incident],
    settings: ShadingSettings,
    dither: Values = _NONE,
) -> Indices:
    """The lit picture as palette indices. colour/shades.py says how each shade is chosen."""
    dithered = settings.bands and dither.any()  # smooth light is never dithered
    light = palette_light(codes, lights, settings, dither if dithered else _NONE)
    # Where groups overlap, their sum is rounded to a band and a tint again.
    band = np.ceil(band_position(light.max(axis=-1), settings) - (dither if dithered else 0.5))
    tints, which = np.unique(tint(light).reshape(-1, 3), axis=0, return_inverse=True)
    # For each tint in the picture: every colour's shade in every band, without the bad steps.
    table = shades_of(palette)
    shown = table.rising(table.at(place_of(band_lights(tints / TINT_STEPS, settings))))
    return np.asarray(shown[band.astype(int), which.reshape(indices.shape), indices])


def _unit(vectors: Values) -> Values:
    """Vectors of length 1. A light at the pixel itself counts as overhead."""
    lifted = vectors + np.array([0, 0, 1e-9])
    return np.asarray(lifted / np.linalg.norm(lifted, axis=-1, keepdims=True))
