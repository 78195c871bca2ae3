"""Names for the arrays that the layers hand to each other. Rows come first: `[y, x]`."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
"""(h, w, 4) RGBA, not premultiplied."""

Colors: TypeAlias = NDArray[np.uint8]
"""(..., 3) RGB."""

Indices: TypeAlias = NDArray[np.uint8]
"""Positions in a palette."""

Faces: TypeAlias = NDArray[np.uint8]
"""(h, w) face codes: 0 is flat, 1 faces right, and the rest run anticlockwise."""

Normals: TypeAlias = NDArray[np.float32]
"""(h, w, 3) unit vectors: x right, y up, z toward the viewer."""

Plane: TypeAlias = NDArray[np.float32]
"""(h, w), one number a pixel: a height in pixels, a brightness, a light level."""

Mask: TypeAlias = NDArray[np.bool_]
"""(h, w), one flag a pixel."""

Floats: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.intp]
"""Arrays of any shape. `Ints` is the type that NumPy indexes with."""

Words: TypeAlias = NDArray[np.uint32]
"""The four bytes of each pixel as one number."""

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
"""The share of red, green and blue in brightness, from ITU-R BT.601."""


def inside(pixels: Pixels) -> Mask:
    """The pixels that belong to the sprite's shape: those more opaque than not.

    >>> inside(np.array([[[9, 9, 9, 127], [9, 9, 9, 128]]], np.uint8))
    array([[False,  True]])
    """
    return pixels[..., 3] > 127


def dilate(mask: Mask, corners: bool = False, beyond: bool = False) -> Mask:
    """Each (..., h, w) frame with the four neighbours of its pixels, or with `corners` all eight.

    `beyond` is the value of what lies outside a frame.

    >>> dilate(np.array([[1, 0, 0], [0, 0, 0]], bool)).astype(int)
    array([[1, 1, 0],
           [1, 0, 0]])
    """
    padded = np.pad(mask, [(0, 0)] * (mask.ndim - 2) + [(1, 1)] * 2, constant_values=beyond)
    tall = padded[..., :-2, :] | padded[..., 1:-1, :] | padded[..., 2:, :]
    sides = tall if corners else padded[..., 1:-1, :]
    return np.asarray(tall[..., 1:-1] | sides[..., :-2] | sides[..., 2:])


def brightness(pixels: Pixels) -> Plane:
    """Luma in 0..1.

    >>> brightness(np.array([[[255, 0, 0, 255], [255, 255, 255, 255]]], np.uint8)).round(3)
    array([[0.299, 1.   ]], dtype=float32)
    """
    return np.asarray(pixels[..., :3] @ (LUMA / 255), np.float32)


def linear_light(srgb: NDArray[Any]) -> NDArray[Any]:
    """sRGB in 0..1 as linear light, in the same kind of float.

    >>> linear_light(np.array([0, 0.735, 1])).round(2)
    array([0. , 0.5, 1. ])
    """
    return np.asarray(np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4))


def srgb_bytes(light: NDArray[Any]) -> NDArray[np.uint8]:
    """Linear light in 0..1 as sRGB in 0..255.

    >>> srgb_bytes(np.array([0, 0.5, 1]))
    array([  0, 188, 255], dtype=uint8)
    """
    light = light.clip(0, 1)
    value = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.asarray(value * 255 + 0.5, np.uint8)
