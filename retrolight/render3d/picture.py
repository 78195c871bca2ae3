"""Any picture as pixel art, with the depth and normals of another renderer if there are some."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from retrolight import limits
from retrolight.arrays import Pixels, brightness, inside
from retrolight.errors import RetrolightError
from retrolight.formats.maps import normal_map
from retrolight.render3d.look import Look, bands, fewest, reduced, stylise
from retrolight.render3d.raster import Layers
from retrolight.render3d.tones import Dither

DEPTH_RANGE = 64
"""From black to white in a depth image, in the pixels by which `Look.depth_edge` is measured."""


def pixelate(
    pixels: Pixels,
    block: float = 1,
    look: Look | None = None,
    depth: Pixels | None = None,
    normals: Pixels | None = None,
    objects: bool = False,
) -> Pixels:
    """Keep the middle pixel of each `block` by `block` square, then apply a look.

    Args:
        pixels: (height, width, 4) uint8 RGBA.
        block: How many pixels across become one.
        look: The stages to apply; by default, none.
        depth: An RGBA picture of the same size in which white is near.
        normals: An RGBA normal map of the same size, with green up.
        objects: Whether the background is left as it is. That is where there is no normal, or
            without normals the greatest depth.

    >>> pixelate(np.full((6, 9, 4), 255, np.uint8), block=3).shape
    (2, 3, 4)
    """
    look = Look() if look is None else limits.instance(Look)("look", look)
    objects = limits.flag("objects", objects)
    array = limits.instance(np.ndarray, "an array of RGBA bytes")
    depth, normals = (
        limits.optional(array)("depth", depth),
        limits.optional(array)("normals", normals),
    )
    return pixelate_frames([array("pixels", pixels)], block, look, depth, normals, objects)[0]


def pixelate_frames(
    frames: Sequence[Pixels],
    block: float,
    look: Look,
    depth: Pixels | None,
    normals: Pixels | None,
    objects: bool,
) -> list[Pixels]:
    """`pixelate` for an animation: its frames share their colours, and a dither holds still."""
    for name, plane in (("picture", frames[0]), ("depth image", depth), ("normal image", normals)):
        if plane is not None and (
            plane.shape[2:] != (4,) or plane.dtype != np.uint8 or not plane.size
        ):
            raise RetrolightError(f"the {name} must be RGBA bytes, not {plane.dtype} {plane.shape}")
        if plane is not None and plane.shape != frames[0].shape:
            sizes = [f"{each.shape[1]}x{each.shape[0]}" for each in (plane, frames[0])]
            raise RetrolightError(
                f"the {name} is {sizes[0]} and the picture {sizes[1]}; render both at one size"
            )
    frames = [shrink(frame, block) for frame in frames]
    shown = np.ones(frames[0].shape[:2], bool)
    facing = np.broadcast_to(np.array([0, 0, 1], np.float32), (*shown.shape, 3))
    near = np.zeros(shown.shape, np.float32)
    if depth is not None:
        depth = shrink(depth, block)
        near = brightness(depth) * inside(depth) * np.float32(DEPTH_RANGE)
        shown = near > near.min()
    if normals is not None:
        facing = normal_map.decode_painted(shrink(normals, block))
        shown = normal_map.holds_normal(shrink(normals, block))

    each = replace(look, colors=0, shade="unlit" if normals is None else look.shade)
    dither, backgrounds, styled = Dither(look.dither), [], []
    for frame in frames:
        frame[..., 3] = inside(frame) * 255
        backgrounds.append(frame * inside(frame)[..., None])
        frame[..., 3] *= shown | (not objects)
        if each.shade != look.shade:
            frame[..., :3] = _posterised(frame, look, dither)
        styled.append(stylise(Layers(frame, facing, near), each, dither).pixels)
    if look.colors and look.swatches is None:
        few = fewest(np.vstack(styled), look.colors)
        dither = look.color_dither()
        styled = [reduced(frame, few, dither) for frame in styled]
    return [np.where(a[..., 3:] > 0, a, b) for a, b in zip(styled, backgrounds, strict=True)]


def shrink(pixels: Pixels, block: float) -> Pixels:
    """Nearest sampling.

    >>> shrink(np.arange(6, dtype=np.uint8)[None], 3)
    array([[1, 4]], dtype=uint8)
    """
    block = limits.between(1, 1e9)("block", block)
    rows, columns = (
        np.minimum((np.arange(max(round(length / block), 1)) + 0.5) * block, length - 1).astype(int)
        for length in pixels.shape[:2]
    )
    return np.asarray(pixels.take(rows, axis=0).take(columns, axis=1))


def _posterised(pixels: Pixels, look: Look, dither: Dither) -> Pixels:
    """With no normals, the picture's own brightness is the light that is cut into bands."""
    light = brightness(pixels)
    tone = bands(light, look, dither if look.swatches is None else Dither(None))
    banded = tone if look.shade == "smooth" else 0.15 + 0.8 * tone
    gain = banded / np.maximum(light, 0.1)  # near black, more gain would only colour the noise
    scaled = pixels[..., :3] * gain[..., None] + 255 * (banded - gain * light)[..., None]
    return np.asarray((scaled + 0.5).clip(0, 255), np.uint8)
