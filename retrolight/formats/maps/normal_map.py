"""Normals as colours: x, y and z in red, green and blue, with 128 for zero."""

import numpy as np

from retrolight.arrays import Colors, Mask, Normals, Pixels

_DEAD_ZONE = 1  # tools disagree on whether zero is 127 or 128
_BACKGROUNDS = np.array([(0, 0, 0), (128, 128, 0), (255, 0, 255), (128, 128, 128)])
_SURE = 0.25  # correlation; below this a map says too little about its green to doubt "up"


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


def likeness(pixels: Pixels) -> float:
    """The share of a picture's colours that could be normals, those for "no normal" aside.

    >>> likeness(np.array([[[128, 128, 255, 255], [200, 150, 90, 255]]], np.uint8))
    0.5
    """
    sample = pixels.reshape(-1, 4)[:: 1 + pixels.size // (1 << 18)]
    colors = np.unique(sample[sample[:, 3] > 0].view(np.uint32))[:, None].view(np.uint8)
    gaps = np.abs(colors[:, None, :3] - _BACKGROUNDS).max(axis=-1)
    colors = colors[gaps.min(axis=-1) > _DEAD_ZONE]
    unit = abs(np.linalg.norm(colors[:, :3] / 127.5 - 1, axis=-1) - 1) < 0.25
    # Some tools leave blue at its top, whatever the lean.
    fitting = holds_normal(colors) & (unit | (colors[:, 2] > 240))
    return float(fitting.mean()) if len(colors) else 1


def guess_green(normals: Normals, inside: Mask) -> str:
    """Whether normals that were read as green-up came from a green-"up" or green-"down" map.

    Two signs tell. At the top of a silhouette a surface faces up. And on any real surface the
    x slope changes down the picture as the y slope changes across it.
    """
    x, y = normals[..., 0], normals[..., 1]
    shape = np.pad(inside, ((1, 1), (0, 0))).astype(np.int8)
    outward = (shape[2:] - shape[:-2]) * inside
    outward[[0, -1]] *= not inside[[0, -1]].all()  # a tile's border is no silhouette
    rim = _correlation(outward[outward != 0].astype(np.float32), y[outward != 0])
    whole = inside[:-1, :-1] & inside[1:, :-1] & inside[:-1, 1:] & inside[1:, 1:]
    x_down = (x[1:, :-1] + x[1:, 1:] - x[:-1, :-1] - x[:-1, 1:])[whole]
    y_across = (y[:-1, 1:] + y[1:, 1:] - y[:-1, :-1] - y[1:, :-1])[whole]
    return "down" if rim - _correlation(x_down, y_across) < -_SURE else "up"


def _correlation(a: Normals, b: Normals) -> float:
    # The constant keeps a few faint pixels from counting as proof.
    return float((a * b).sum() / (np.sqrt((a * a).sum() * (b * b).sum()) + 0.5))
