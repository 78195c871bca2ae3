"""Normals as colours: x, y and z in red, green and blue, with 128 for zero."""

import numpy as np

from retrolight.arrays import Colors, Mask, Normals, Pixels

_DEAD_ZONE = 1  # tools disagree on whether zero is 127 or 128


def encode(normals: Normals, green: str = "up") -> Colors:
    """Normals as a map's colours. DirectX-style engines want `green="down"`.

    >>> encode(np.array([[0, 0, 1], [-1, 0, 0]], np.float32))
    array([[128, 128, 255],
           [  0, 128, 128]], dtype=uint8)
    """
    colors: Colors = np.rint((normals + 1) * 127.5).astype(np.uint8)
    return flip_green(colors) if green == "down" else colors


def decode(colors: Colors, green: str = "up") -> Normals:
    """A map's colours as unit normals.

    >>> decode(np.array([128, 128, 255], np.uint8))
    array([0., 0., 1.], dtype=float32)
    """
    x, y, z = (colors[..., axis] - np.float32(128) for axis in range(3))
    length = np.sqrt(x * x + y * y + z * z)
    grey = length == 0  # no direction: call it flat
    normals: Normals = np.stack([x, -y if green == "down" else y, z + grey], axis=-1)
    normals /= (length + grey)[..., None]
    return normals


def flip_green(colors: Colors) -> Colors:
    """A green-up map as green-down, or the reverse. 128 stays 128."""
    flipped = colors.copy()
    flipped[..., 1] = -np.maximum(colors[..., 1], 1)
    return flipped


def decode_painted(pixels: Pixels, green: str = "up", blue: str = "z") -> Normals:
    """Any tool's map as unit normals. Where it holds no normal, the result is flat.

    >>> decode_painted(np.array([[0, 0, 0, 255], [128, 128, 249, 255]], np.uint8))
    array([[0., 0., 1.],
           [0., 0., 1.]], dtype=float32)
    """
    colors = pixels[..., :3].copy()
    level = (np.abs(colors[..., :2].astype(np.int16) - 128) <= _DEAD_ZONE).all(axis=-1)
    if blue == "height":
        lean = ((colors[..., :2] - np.float32(128)) ** 2).sum(axis=-1)
        colors[..., 2] = 128 + np.sqrt(np.maximum(127**2 - lean, 0)).round()
        missing = (pixels[..., 3] == 0) | ~pixels[..., :2].any(axis=-1)
    else:
        missing = ~holds_normal(pixels)
    colors[level | missing] = (128, 128, 255)
    return decode(colors, green)


def holds_normal(pixels: Pixels) -> Mask:
    """False for the colours that tools leave where there is no normal: transparent, those that
    point away from the viewer (black, olive) and those far too long (magenta, white)."""
    x, y, z = (pixels[..., axis] / np.float32(127.5) - 1 for axis in range(3))
    found: Mask = (pixels[..., 3] > 0) & (z > -0.3) & (x * x + y * y + z * z < 2.5)
    return found
