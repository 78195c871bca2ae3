"""Run the methods over every frame of a picture, under whatever the artist painted."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from retrolight import faces
from retrolight.arrays import Faces, Mask, Pixels, Plane
from retrolight.bake.batch import Batch, each_batch
from retrolight.bake.methods import METHODS, SEAMLESS, choose, painted_height
from retrolight.bake.options import Options
from retrolight.formats.art.base import Art
from retrolight.formats.maps import normal_map
from retrolight.formats.maps.map_file import HEIGHT_STEPS
from retrolight.normals.integrate import integrate
from retrolight.normals.relief import Relief

_FLAT = np.frombuffer(bytes([128, 128, 255, 0]), "<u4")[0]


class Maps(NamedTuple):
    """The planes that a bake adds to a picture, in the picture's layout.

    They are as precise as their files and no more, so art lights the same baked or not.
    """

    normals: Pixels
    """A green-up normal map, with the picture's alpha."""
    faces: Faces
    height: Plane


def bake(art: Art, options: Options, guides: Mapping[str, Pixels]) -> Maps:
    """Each frame is baked alone, so frames that touch do not merge into one shape.

    The guides are green-up "normals" and a "height", which count where they are not transparent,
    lit profiles, and the "baked" normals of an earlier run, which take the place of a method.
    """
    shape = art.pixels.shape[:2]
    words, codes, height = np.full(shape, _FLAT), np.zeros(shape, "u1"), np.zeros(shape, "f4")

    def work(batch: Batch) -> list[np.ndarray]:
        names = np.array([options.method])
        if options.method == "auto":
            batch = replace(batch, guessing=True)
            names = choose(batch)
        if (names == names[0]).all():
            return _frames(batch, names[0], options)
        made = [np.empty(batch.inside.shape, plane.dtype) for plane in (words, codes, height)]
        for name in np.unique(names):
            parts = _frames(batch.only(names == name), name, options)
            for plane, part in zip(made, parts, strict=True):
                plane[names == name] = part
        return made

    each_batch(work, (words, codes, height), art.pixels, art.frames, guides, options.upscale)
    normals = words[..., None].view(np.uint8)
    normals[..., 3] = art.pixels[..., 3]
    return Maps(normals, codes, height)


def _frames(batch: Batch, method: str, options: Options) -> list[np.ndarray]:
    """Normal map (a word a pixel), faces and height of frames that share a method."""
    count = options.faces or 8
    painted = _covered(batch, "normals")
    shown = batch.inside | painted
    if "baked" in batch.guides:
        colors, height = batch.guides["baked"], np.zeros(shown.shape, np.float32)
    else:
        normals, height = _relief(batch, method, options, painted)
        colors = np.zeros((*shown.shape, 4), np.uint8)
        for axis in range(3):
            colors[..., axis] = normal_map.encode(normals[..., axis])
    words = np.where(shown, colors.view("<u4")[..., 0], _FLAT)
    colors = words[..., None].view(np.uint8)
    rough = faces.quantise_map(colors, count, options.flat)
    signed = (colors ^ 0x80).view(np.int8)[..., :3]
    codes = faces.tidy(rough, signed, shown, count, wrap=method in SEAMLESS or options.wrap)
    np.copyto(codes, rough, where=painted)  # the artist's specks are meant
    steps = np.clip(np.rint(height * shown * (batch.upscale * HEIGHT_STEPS)), 0, 0xFFFF)
    return [words, codes, steps / HEIGHT_STEPS]


def _relief(batch: Batch, method: str, options: Options, painted: Mask) -> Relief:
    if painted.any() and not (batch.inside & ~painted).any():
        normals, height = normal_map.decode(batch.guides["normals"]), np.zeros(painted.shape, "f4")
    else:
        normals, height = _adjusted(METHODS[method](batch, options), options)
        if painted.any():
            own = normal_map.decode(batch.guides["normals"])
            normals = np.where(painted[..., None], own, normals)
    raised = _covered(batch, "height")
    redrawn = painted.any(axis=(1, 2)) & ~raised.any(axis=(1, 2))
    if redrawn.any():
        height[redrawn] = integrate(normals[redrawn], batch.inside[redrawn])
    if raised.any() and (method != "height" or painted.any()):
        height = np.where(raised, painted_height(batch, options), height)
    return Relief(normals, height)


def _adjusted(relief: Relief, options: Options) -> Relief:
    if options.strength == 1 and options.invert == "none":
        return relief
    gain = [-options.strength if axis in options.invert else options.strength for axis in "xy"]
    normals = relief.normals * np.array([*gain, 1], np.float32)
    normals[..., 2] += 1e-9  # an edge-on normal at strength 0 would have no length
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    return Relief(normals, relief.height * options.strength)


def _covered(batch: Batch, guide: str) -> Mask:
    if guide not in batch.guides:
        return np.zeros_like(batch.inside)
    return np.asarray((batch.guides[guide][..., 3] > 0) & (batch.pixels[..., 3] > 0))
