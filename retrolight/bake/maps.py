"""Run the methods over every frame of a picture, under whatever the artist painted."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrolight import faces
from retrolight.arrays import Faces, Mask, Pixels, Plane
from retrolight.bake.animation import steady
from retrolight.bake.bands import in_bands
from retrolight.bake.batch import Batch, each_batch
from retrolight.bake.methods import METHODS, SEAMLESS, choose, painted_height
from retrolight.bake.options import Options
from retrolight.bake.spreading import RUNNER
from retrolight.formats.art.base import Art
from retrolight.formats.maps import normal_map
from retrolight.formats.maps.map_file import HEIGHT_STEPS
from retrolight.normals.integrate import integrate
from retrolight.normals.relief import Relief
from retrolight.normals.unshade import unshade

_FLAT = np.frombuffer(bytes([128, 128, 255, 0]), "<u4")[0]


class Maps(NamedTuple):
    """The planes that a bake adds to a picture, in the picture's layout.

    They are as precise as their files and no more, so art lights the same baked or not.
    """

    normals: Pixels
    """A green-up normal map, with the picture's alpha."""
    faces: Faces
    height: Plane
    unshaded: Pixels | None = None
    """The colours without their painted light, and transparent where they are as drawn. It is
    None if no method estimated that light."""


class _Planes(NamedTuple):
    """What the bake makes of some frames, or of the whole picture. RGBA is one word a pixel."""

    normals: NDArray[np.uint32]
    faces: Faces
    height: Plane
    unshaded: NDArray[np.uint32]
    estimated: Mask
    """The pixels whose normal and painted light the network estimated."""

    @classmethod
    def blank(cls, shape: tuple[int, ...]) -> "_Planes":
        faces, height = np.zeros(shape, np.uint8), np.zeros(shape, np.float32)
        return cls(
            np.full(shape, _FLAT), faces, height, np.zeros(shape, "u4"), np.zeros(shape, bool)
        )


def bake(art: Art, options: Options, guides: Mapping[str, Pixels]) -> Maps:
    """Each frame is baked alone, so frames that touch do not merge into one shape. Then the frames
    of each of the art's animations steady what the network estimated.

    The guides are green-up "normals" and a "height", which count where they are not transparent,
    lit profiles, and the "baked" normals of an earlier run, which take the place of a method.
    """
    made, frames = _Planes.blank(art.pixels.shape[:2]), art.frames
    if options.method in ("auto", "learned") and not guides:
        frames = tuple(in_bands(art.pixels, frames))
    work = partial(_batch, options=options)
    each_batch(work, made, art.pixels, frames, guides, options.upscale, RUNNER.get())
    normals, unshaded = (words[..., None].view(np.uint8) for words in (made.normals, made.unshaded))
    normals[..., 3] = art.pixels[..., 3]
    if not made.estimated.any():
        return Maps(normals, made.faces, made.height)
    if steadied := steady(art, normals, unshaded, made.estimated):
        again = {**guides, "baked": normals}
        each_batch(
            lambda batch: [work(batch).faces],
            [made.faces],
            art.pixels,
            steadied,
            again,
            options.upscale,
        )
    return Maps(normals, made.faces, made.height, unshaded)


def _batch(batch: Batch, options: Options) -> _Planes:
    names = np.array([options.method])
    if options.method == "auto":
        batch = replace(batch, guessing=True)
        names = choose(batch)
    if (names == names[0]).all():
        return _frames(batch, names[0], options)
    made: list[NDArray[Any]] = list(_Planes.blank(batch.inside.shape))
    for name in np.unique(names):
        for plane, part in zip(
            made, _frames(batch.only(names == name), name, options), strict=True
        ):
            plane[names == name] = part
    return _Planes(*made)


def _frames(batch: Batch, method: str, options: Options) -> _Planes:
    """The planes of frames that share a method."""
    count = options.faces or 8
    painted = _covered(batch, "normals")
    shown = batch.inside | painted
    if "baked" in batch.guides:
        colors, height, relief = batch.guides["baked"], np.zeros(shown.shape, np.float32), None
    else:
        normals, height, _ = relief = _relief(batch, method, options, painted)
        colors = np.zeros((*shown.shape, 4), np.uint8)
        for axis in range(3):
            colors[..., axis] = normal_map.encode(normals[..., axis])
    words = np.where(shown, colors.view("<u4")[..., 0], _FLAT)
    colors = words[..., None].view(np.uint8)
    rough = faces.quantise_map(colors, count, options.flat)
    signed = (colors ^ 0x80).view(np.int8)[..., :3]
    codes = rough  # on terrain a speck is a pebble that the artist drew
    if method != "terrain":
        codes = faces.tidy(rough, signed, shown, count, wrap=method in SEAMLESS or options.wrap)
    np.copyto(codes, rough, where=painted)  # the artist's specks are meant
    steps = np.clip(np.rint(height * shown * (batch.upscale * HEIGHT_STEPS)), 0, 0xFFFF)
    return _Planes(words, codes, steps / HEIGHT_STEPS, *_unshaded(batch, relief, painted))


def _unshaded(
    batch: Batch, relief: Relief | None, painted: Mask
) -> tuple[NDArray[np.uint32], Mask]:
    """The last two `_Planes`. A frame whose normals are mostly the artist's stays as drawn."""
    words = np.zeros(painted.shape, np.uint32)
    if relief is None or relief.shading is None:
        return words, np.zeros_like(painted)
    ours = (2 * painted.sum(axis=(1, 2)) < batch.inside.sum(axis=(1, 2)))[:, None, None]
    colors = batch.pixels.copy()
    estimates = relief.shading, relief.normals
    colors[..., :3] = unshade(batch.pixels[..., :3], batch.inside & ours, *estimates)
    unshaded, drawn = (each.view(np.uint32)[..., 0] for each in (colors, batch.pixels))
    np.copyto(words, unshaded, where=unshaded != drawn)
    return words, batch.inside & ours & ~painted


def _relief(batch: Batch, method: str, options: Options, painted: Mask) -> Relief:
    if painted.any() and not (batch.inside & ~painted).any():
        relief = Relief(normal_map.decode(batch.guides["normals"]), np.zeros(painted.shape, "f4"))
        normals, height, shading = relief
    else:
        normals, height, shading = _adjusted(METHODS[method](batch, options), options)
        if painted.any():
            own = normal_map.decode(batch.guides["normals"])
            normals = np.where(painted[..., None], own, normals)
    raised = _covered(batch, "height")
    redrawn = painted.any(axis=(1, 2)) & ~raised.any(axis=(1, 2))
    if redrawn.any():
        height[redrawn] = integrate(normals[redrawn], batch.inside[redrawn])
    if raised.any() and (method != "height" or painted.any()):
        height = np.where(raised, painted_height(batch, options), height)
    return Relief(normals, height, shading)


def _adjusted(relief: Relief, options: Options) -> Relief:
    if options.strength == 1 and options.invert == "none":
        return relief
    gain = [-options.strength if axis in options.invert else options.strength for axis in "xy"]
    normals = relief.normals * np.array([*gain, 1], np.float32)
    normals[..., 2] += 1e-9  # an edge-on normal at strength 0 would have no length
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    return relief._replace(normals=normals, height=relief.height * options.strength)


def _covered(batch: Batch, guide: str) -> Mask:
    if guide not in batch.guides:
        return np.zeros_like(batch.inside)
    return np.asarray((batch.guides[guide][..., 3] > 0) & (batch.pixels[..., 3] > 0))
