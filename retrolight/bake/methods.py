"""Each method by name: a function from a batch of frames to their relief."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Plane, brightness
from retrolight.bake.batch import Batch
from retrolight.bake.options import Options
from retrolight.normals.heightmap import from_height
from retrolight.normals.inflate import inflate
from retrolight.normals.integrate import integrate
from retrolight.normals.outline import outline
from retrolight.normals.profiles import SIDES, from_profiles
from retrolight.normals.relief import Relief, bounds, emboss, gaussian, leaning
from retrolight.normals.sphere import sphere
from retrolight.normals.tile import ground, is_paved, stones, terrain

_Default = TypeVar("_Default")


def choose(batch: Batch) -> NDArray[np.str_]:
    """The method that suits each frame."""
    inside = batch.inside
    opaque = inside[:, [0, -1]].all(axis=(1, 2)) & inside[..., [0, -1]].all(axis=(1, 2))
    opaque &= ~batch.crates
    paved = np.zeros(len(inside), bool)
    if opaque.any():
        paved[opaque] = is_paved(batch.brightness[opaque])
    rules = {
        "height": batch.guides.get("height", np.zeros_like(batch.pixels[:, :1, :1])).any((1, 2, 3)),
        "tile": paved,
        "ground": opaque,
    }
    return np.select(list(rules.values()), list(rules), "learned")


def painted_height(batch: Batch, options: Options) -> Plane:
    """The artist's height map in pixels. White is `top`, or half the frame's longer side."""
    return brightness(batch.guides["height"]) * _or(options.top, max(batch.inside.shape[1:]) / 2)


def _learned(batch: Batch, options: Options) -> Relief:
    from retrolight.normals.learned import learned

    relief = learned(batch.pixels[..., :3], batch.inside)
    shading = relief.shading
    if options.detail:
        flat = np.zeros_like(relief.height)
        bumps = emboss(flat, batch.inside, batch.brightness, options.detail, 0)
        relief = _summed(relief, 1, bumps, 1)
    if options.blur:
        parts = gaussian(np.moveaxis(relief.normals, -1, 0) * batch.inside, options.blur)
        z = np.maximum(parts[2], 1e-9)
        height = gaussian(relief.height, options.blur)
        relief = Relief(leaning(parts[0] / z, parts[1] / z), height)
    return relief._replace(shading=shading)


def _inflate(batch: Batch, options: Options) -> Relief:
    detail, blur = _or(options.detail, 1.5), _or(options.blur, 0.5)
    return emboss(inflate(batch.inside), batch.inside, batch.brightness, detail, blur)


def _outline(batch: Batch, options: Options, detail: float | None = None) -> Relief:
    scale: Plane = np.maximum(*bounds(batch.inside)[2:]).astype(np.float32) / np.float32(30)
    shape = outline(batch.inside, _or(options.bevel, 5 * scale), _or(options.top, 12 * scale))
    detail = _or(detail, _or(options.detail, 1.5))
    return emboss(shape, batch.inside, batch.brightness, detail, _or(options.blur, 0.7))


def _box(batch: Batch, options: Options) -> Relief:
    shape = outline(batch.inside, _or(options.bevel, 2), _or(options.top, 5))
    detail, blur = _or(options.detail, 1), _or(options.blur, 0.5)
    return emboss(shape, batch.inside, batch.brightness, detail, blur)


def _tile(batch: Batch, options: Options) -> Relief:
    raised = stones(batch.brightness) & batch.inside
    shape = outline(raised, _or(options.bevel, 3), _or(options.top, 2.5), "wrap")
    detail, blur = _or(options.detail, 1), _or(options.blur, 0.7)
    return emboss(shape, raised, batch.brightness, detail, blur, "wrap")


def _ground(batch: Batch, options: Options) -> Relief:
    height = ground(batch.brightness, _or(options.detail, 3))
    relief = from_height(height, batch.inside, options.filter, _or(options.blur, 0), wrap=True)
    return relief._replace(height=np.minimum(relief.height, 3))  # a floor casts no long shadows


def _terrain(batch: Batch, options: Options) -> Relief:
    names = "bevel", "top", "detail", "blur"
    given = {name: value for name in names if (value := getattr(options, name)) is not None}
    # A shadow that is drawn into the tiles is no part of the ground, whatever is around it.
    shadow = (batch.pixels[..., 3] < 224) & (batch.brightness < 0.25)
    return terrain(batch.brightness, batch.inside & ~shadow, filter=options.filter, **given)


def _brightness(batch: Batch, options: Options) -> Relief:
    bumps = _filtered(batch.brightness * np.float32(_or(options.detail, 4)), batch, options)
    if not options.mix:
        return bumps
    return _summed(bumps, 1 - options.mix, _outline(batch, options, detail=0), options.mix)


def _height(batch: Batch, options: Options) -> Relief:
    return _filtered(painted_height(batch, options), batch, options)


def _profiles(batch: Batch, options: Options) -> Relief:
    lit = {side: brightness(batch.guides[side]) for side in SIDES if side in batch.guides}
    normals = from_profiles(lit, batch.inside)
    return Relief(normals, integrate(normals, batch.inside))


METHODS: dict[str, Callable[[Batch, Options], Relief]] = {
    "learned": _learned,
    "inflate": _inflate,
    "outline": _outline,
    "box": _box,
    "tile": _tile,
    "ground": _ground,
    "terrain": _terrain,
    "brightness": _brightness,
    "sphere": lambda batch, options: sphere(batch.inside),
    "height": _height,
    "profiles": _profiles,
}
SEAMLESS = ("tile", "ground")
"""The methods whose frames are always taken to repeat."""


def _filtered(height: Plane, batch: Batch, options: Options) -> Relief:
    return from_height(height, batch.inside, options.filter, _or(options.blur, 0), options.wrap)


def _summed(one: Relief, share: float, other: Relief, other_share: float) -> Relief:
    fall = share * one.normals / one.normals[..., 2:]
    fall += other_share * other.normals / other.normals[..., 2:]
    height = share * one.height + other_share * other.height
    return Relief(leaning(fall[..., 0], fall[..., 1]), height)


def _or(value: float | None, default: _Default) -> float | _Default:
    return default if value is None else value
