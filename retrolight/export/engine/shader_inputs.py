"""A sheet as the textures that the exported shaders read, and the values to light it with."""

import contextlib
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors
from retrolight.assets.picture import Picture
from retrolight.bake.strokes import face_colors
from retrolight.colour import dither
from retrolight.colour.palette import Palette
from retrolight.colour.shades import PLACES, shades_of
from retrolight.errors import RetrolightError
from retrolight.formats.art.base import Frame
from retrolight.formats.art.image import encode_indexed_png, encode_png
from retrolight.formats.art.shelves import shelve
from retrolight.runtime.canvas import Canvas
from retrolight.runtime.gbuffer import painted
from retrolight.runtime.light import Light

LARGEST = 16384
"""The longest side of a texture that Godot, or any common graphics card, takes."""
SUFFIXES = {
    "art": "",
    "normals": "_n",
    "faces": "_faces",
    "indices": "_index",
    "ramps": "_ramps",
    "painted": "_painted",
}
"""What follows the sheet's name in each sampler's file."""


@dataclass(frozen=True)
class Textures:
    """PNG files by the name of their sampler. Only the art has transparency, so that no engine
    premultiplies or pads the rest."""

    files: dict[str, bytes]
    size: tuple[int, int]
    frames: tuple[Frame, ...]
    """All upright and whole."""
    uniforms: dict[str, Any]
    """What the palette shader must know about them."""


@dataclass(frozen=True)
class LightSettings:
    """The values that the user tuned on a canvas, or ours."""

    light: Light
    ambient: tuple[float, ...]
    uniforms: dict[str, float]

    @property
    def color(self) -> tuple[float, ...]:
        """The light's, from 0 to 1."""
        return tuple(channel / 255 for channel in self.light.color)


def lighting(**given: Any) -> LightSettings:
    """Check `Canvas`'s arguments, and `Light`'s with `light_` before them.

    >>> lighting(dither="bayer4", light_radius=40).uniforms
    {'bands': 6.0, 'linear': 0.0, 'dither': 4.0, 'specular': 0.0}
    """
    own = {name: given.pop(name) for name in list(given) if name.startswith("light_")}
    light = Light(**{name.removeprefix("light_"): value for name, value in own.items()})
    with contextlib.suppress(KeyError, TypeError, ValueError):
        given["ambient"] = float(given["ambient"])  # a grey, typed on the command line
    canvas = Canvas((1, 1), **given)
    repeat = len(dither.tile(canvas.dither)) if canvas.dither else 0
    linear = float(canvas.banding == "linear")
    uniforms = {"bands": float(canvas.bands or 0), "linear": linear, "dither": float(repeat)}
    ambient = tuple(channel / 255 for channel in canvas.ambient)
    return LightSettings(light, ambient, uniforms | {"specular": canvas.specular})


def textures(source: Path, picture: Picture) -> Textures:
    """The file's own layout is kept, unless it is an atlas that turns or trims its frames."""
    planes = [
        picture.pixels,
        _normal_map(picture),
        picture.faces,
        _cells(picture),
        _painted(picture),
    ]
    frames = picture.frames
    if any(frame.turned or frame.trimmed for frame in frames):
        frames, planes = _unpacked(frames, planes)
    pixels, normals, faces, cells, lights = planes
    normals[pixels[..., 3] == 0] = (128, 128, 255)
    height, width = faces.shape
    if max(width, height) > LARGEST:
        raise RetrolightError(
            f"{source} makes a {width}x{height} texture, and engines stop at {LARGEST}; split it"
        )
    table = ramps(picture.palette)
    # The shaders read these facts here, where they cannot go stale.
    table[:, 1, 1:] = round(255 * picture.relight), picture.face_count
    # The painted texture is twice as wide as the sheet. If that is too wide it is left blank, and
    # painted light then gives way to any lamp.
    has_painted = bool(lights.any()) and 2 * width <= LARGEST
    halves = np.hstack(np.dsplit(lights, 2)) if has_painted else np.zeros((1, 2, 3), np.uint8)
    files = {
        "art": encode_png(pixels),
        "normals": encode_png(normals),
        "faces": encode_indexed_png(faces, face_colors(picture.face_count), None),
        "indices": encode_png(cells),
        "ramps": encode_png(table),
        "painted": encode_png(halves),
    }
    uniforms = {
        "sectors": float(picture.face_count),
        "ramps_size": table.shape[1::-1],
        "has_painted": float(has_painted),
    }
    return Textures(files, (width, height), frames, uniforms)


def ramps(palette: Palette) -> Colors:
    """The whole table of shades, in the layout that shades.glsl describes.

    >>> ramps(Palette.load(["#333333", "#888888", "#cccccc"])).shape
    (9, 2837, 3)
    """
    shades, count = shades_of(palette), len(palette)
    blocks = shades.at(np.arange(PLACES)).reshape(3, -1, count)
    shown = blocks.swapaxes(1, 2).reshape(3 * count, -1)
    table = np.zeros((3 * count, 2 + shown.shape[1], 3), np.uint8)
    table[:count, 0] = palette.colors
    table[:, 2:, 0], table[:, 2:, 1] = shown, shades.ranks[shown]
    hues = (16 * (shades.hues.real + 8) + shades.hues.imag + 8).astype(np.uint8)
    table[:, 2:, 2] = hues[shown] * np.tile(shades.may_skip, 3)[:, None]
    return table


def _cells(picture: Picture) -> Colors:
    """The index texture: each pixel's index, whether it glows, its face, and its unshaded index."""
    indices, glow = picture.indices, picture.glow
    plain = indices if picture.unshaded is None else picture.unshaded
    changed = (plain != indices) & (picture.pixels[..., 3] == 255) & ~glow
    onward = (plain - indices) * changed  # wraps round at 256
    cells = np.dstack([indices, (255 - onward // 2) * ~glow, picture.faces + onward % 2 * 128])
    return cells.astype(np.uint8)


def _painted(picture: Picture) -> NDArray[np.uint8]:
    """For each pixel that changes when it is relit, the `PaintedLight` of its frame, as the six
    bytes that rl_middle and rl_painted read."""
    plane = np.zeros((*picture.indices.shape, 6), np.uint8)
    for frame in picture.shapes if picture.unshaded is not None else ():
        sprite = picture.sprite(frame)
        if light := painted.fit([(sprite, 0, 0)]):
            rows, columns = np.nonzero(changed := painted.changing(sprite))
            x, y = (
                np.rint(2 * offset).astype(int) for offset in (light.x - columns, light.y - rows)
            )
            part = np.zeros((*changed.shape, 6), np.uint8)
            fields = np.broadcast_arrays(x >> 8, x, int(light.radius), y >> 8, y, light.code)
            part[changed] = np.column_stack(fields) & 255
            frame.paste(plane, part)
    return plane


def _normal_map(picture: Picture) -> Colors:
    """The bytes that the picture's normals were read from: encoding them again would move some."""
    return picture.maps.normals[..., :3].copy()


def _unpacked(
    frames: tuple[Frame, ...], planes: list[NDArray[Any]]
) -> tuple[tuple[Frame, ...], list[NDArray[Any]]]:
    """Every frame as it was drawn, on shelves that make a roughly square sheet."""
    sizes = [frame.cut(planes[0]).shape[1::-1] for frame in frames]
    width = max(max(sizes)[0], math.isqrt(sum(w * h for w, h in sizes)))
    places = zip(frames, shelve(sizes, width), strict=True)
    placed = [replace(place, duration=frame.duration) for frame, place in places]
    bottom = max(frame.y + frame.height for frame in placed)
    sheets = [np.zeros((bottom, width, *plane.shape[2:]), plane.dtype) for plane in planes]
    for sheet, plane in zip(sheets, planes, strict=True):
        for old, new in zip(frames, placed, strict=True):
            new.paste(sheet, old.cut(plane))
    return tuple(placed), sheets
