"""Relief for tiles, which have little or no outline: paving, ground and terrain."""

import math
from collections.abc import Callable

import numpy as np

from retrolight.arrays import Mask, Plane
from retrolight.normals.heightmap import slopes
from retrolight.normals.outline import outline
from retrolight.normals.relief import Relief, correlate, gaussian, pad

_GAPS = 0.3  # the share of a tile that is taken to be gap
_TIE = 5e-7  # so that an even area at exactly that level is not split by rounding
_EVEN = 0.55  # the share of neighbours that match, above which a tile is drawn in flat colours
_LEVEL = 2  # pixels
_BOX = (1, 1, 1)
_FAINT, _CLEAR = 0.1, 0.35  # contrasts at which a thin dark line starts to be a crack, and is one
_CRACK = 0.4  # its extra depth, as a share of `detail`


def stones(brightness: Plane) -> Mask:
    """The raised parts of a tile that repeats: where, blurred, it is above its 30th percentile.

    >>> stones(np.array([[0, 0.1, 0.2, 0.6, 1, 1, 1, 1, 1, 0.6]], np.float32)).astype(int)
    array([[0, 0, 0, 1, 1, 1, 1, 1, 1, 1]])
    """
    ordered = np.sort(brightness.reshape(*brightness.shape[:-2], 1, -1))
    place = _GAPS * (9 * ordered.shape[-1] - 1)  # in a 3x3 repeat, where each value comes 9 times
    low, high = (ordered[..., [end(place) // 9]] for end in (math.floor, math.ceil))
    level = low + (high - low) * np.float32(place % 1)
    # Where most of a tile is exactly at that level, and some is darker, the most is stone.
    usual = ordered[..., [ordered.shape[-1] * 2 // 3]]
    tie = np.where((usual == level) & (ordered[..., :1] < level), -_TIE, _TIE)
    return np.asarray(gaussian(brightness, 0.8, "wrap") > level + tie)


def is_paved(brightness: Plane) -> Mask:
    """Whether `stones` will find real stones in each tile. It invents them in wide areas of one
    colour, and misses mortar that is too thin to survive its blur."""
    even = sum(
        (brightness == np.roll(brightness, 1, axis)).mean(axis=(-2, -1)) for axis in (-1, -2)
    )
    gaps = 1 - stones(brightness).mean(axis=(-2, -1))
    return np.asarray((even / 2 < _EVEN) & (gaps > _GAPS / 3))


def ground(brightness: Plane, detail: float) -> Plane:
    """Height from contrast as the eye sees it, by ratio: mortar is deep, and a faint stain is not.

    The usual shade of each tile is at one height, so that neighbouring tiles meet level.

    >>> ground(np.array([[0.5, 0.5, 0.2, 0.45, 0.5]], np.float32), 2).round(1)
    array([[2. , 2. , 0.6, 1.8, 2. ]], dtype=float32)
    """
    shade = np.log(brightness + np.float32(0.1))
    usual = np.median(shade, axis=(-2, -1), keepdims=True)
    return np.asarray(_LEVEL + np.float32(detail) * (shade - usual), np.float32)


def terrain(
    brightness: Plane,
    inside: Mask,
    bevel: float = 5,
    top: float = 5,
    detail: float = 3,
    blur: float = 0,
    filter: str = "sobel3",
) -> Relief:
    """Ground of any extent: bright is high, cracks are deep, and the silhouette is rounded.

    A pixel depends only on those within `terrain_reach` of it, and the frame's border is no edge.
    So a map can be baked piece by piece, and the pieces meet without a seam.

    >>> ledge = np.array([[False, True, True, True, True, True, True, True]])
    >>> terrain(np.ones((1, 8), np.float32), ledge).normals[0, 1:, 0].round(1) + 0
    array([-0.9, -0.6, -0.4, -0.2, -0.1,  0. ,  0. ], dtype=float32)
    """
    shade, whole = np.log(brightness + np.float32(0.1)), inside.all()
    if not whole:  # carry the shades one pixel outward, so that only the bevel shapes the edge
        near = correlate(inside.astype(np.float32), _BOX, _BOX, "edge")
        total = correlate(shade * inside, _BOX, _BOX, "edge")
        shade = np.where(inside, shade, np.where(near > 0, total / np.maximum(near, 1), -9))
    # A morphological closing fills lines up to two pixels wide, and leaves a wider step alone.
    depth = _among_neighbours(np.minimum, _among_neighbours(np.maximum, shade)) - shade
    crack = ((depth - np.float32(_FAINT)) / np.float32(_CLEAR - _FAINT)).clip(0, 1) * inside
    rim = np.ones_like(shade) if whole else outline(inside, bevel, 1, "edge")
    surface = np.float32(detail) * (shade - np.float32(_CRACK) * crack) + np.float32(top) * rim
    normals = slopes(gaussian(surface, blur, "edge"), filter)
    normals[~inside] = 0, 0, 1
    return Relief(normals, (_LEVEL - crack) * rim)  # a floor casts no long shadows


def terrain_reach(bevel: float = 5, blur: float = 0) -> int:
    """How far away a pixel can change another's normal in `terrain`, with the widest filter."""
    return max(math.ceil(bevel) - 1, 3) + math.ceil(4 * blur) + 2


def _among_neighbours(pick: Callable[[Plane, Plane], Plane], plane: Plane) -> Plane:
    """The greatest or the least of the 3x3 pixels around each."""
    padded = pad(plane, 1, "edge")
    rows = pick(pick(padded[..., :-2, :], padded[..., 1:-1, :]), padded[..., 2:, :])
    return pick(pick(rows[..., :-2], rows[..., 1:-1]), rows[..., 2:])
