"""Sets of pixels: what a brush covers, and what each kind of selection takes. Points are (x, y)."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from PIL import Image, ImageDraw

from retrolight.arrays import Mask, Pixels
from retrolight.colour.oklab import oklab

Spot: TypeAlias = tuple[int, int]
"""The (x, y) of a pixel."""


def tip(size: int) -> Mask:
    """A round brush that is `size` pixels across.

    >>> tip(3).astype(int)
    array([[0, 1, 0],
           [1, 1, 1],
           [0, 1, 0]])
    """
    offsets = np.arange(size) - (size - 1) / 2
    return np.asarray(np.hypot(offsets, offsets[:, None]) <= size / 2 - 0.1)


def line(shape: tuple[int, ...], start: Spot, end: Spot, size: int = 1) -> Mask:
    """What the `tip` covers on its way from one pixel to another, in a picture of this shape.

    >>> line((2, 4), (0, 0), (3, 1)).astype(int)
    array([[1, 1, 0, 0],
           [0, 0, 1, 1]])
    """
    height, width = shape
    padded, round_tip = np.zeros((height + 2 * size, width + 2 * size), bool), tip(size)
    steps = max(abs(end[0] - start[0]), abs(end[1] - start[1])) + 1
    corners = np.floor(np.linspace(start, end, steps) + 0.5).astype(int) + size - size // 2
    for x, y in corners.tolist():
        if 0 <= x <= width + size and 0 <= y <= height + size:
            padded[y : y + size, x : x + size] |= round_tip
    return padded[size:-size, size:-size]


def lasso(shape: tuple[int, ...], corners: Sequence[Spot]) -> Mask:
    """The pixels on and within a closed outline.

    >>> lasso((3, 3), [(0, 0), (2, 0), (0, 2)]).astype(int)
    array([[1, 1, 1],
           [1, 1, 0],
           [1, 0, 0]])
    """
    image = Image.new("1", (shape[1], shape[0]))
    ImageDraw.Draw(image).polygon([*corners, corners[0]], fill=1, outline=1)
    return np.array(image, bool)


def box(shape: tuple[int, ...], corner: Spot, opposite: Spot) -> Mask:
    """The rectangle that has these two pixels at its corners.

    >>> box((2, 3), (2, 1), (1, 1)).astype(int)
    array([[0, 0, 0],
           [0, 1, 1]])
    """
    return lasso(shape, [corner, (opposite[0], corner[1]), opposite, (corner[0], opposite[1])])


def by_color(pixels: Pixels, spot: Spot, tolerance: float = 0) -> Mask:
    """Every drawn pixel whose colour is within `tolerance`, in OKLab, of the one at `spot`.

    >>> by_color(np.uint8([[[9, 9, 9, 255], [99, 0, 0, 255], [9, 9, 9, 255]]]), (0, 0))
    array([[ True, False,  True]])
    """
    drawn, (x, y) = pixels[..., 3] > 0, spot
    if not drawn[y, x]:
        return np.zeros_like(drawn)
    words = np.ascontiguousarray(pixels).view(np.uint32)[..., 0]
    used = np.unique(words[drawn])
    colors = oklab(used[:, None].view(np.uint8)[:, :3])
    distances = np.linalg.norm(colors - colors[np.searchsorted(used, words[y, x])], axis=1)
    return np.isin(words, used[distances <= tolerance])


def by_shape(pixels: Pixels, spot: Spot, tolerance: float = 0) -> Mask:
    """The part of `by_color` that is joined to `spot`. An outline one pixel thick stops it.

    >>> by_shape(np.uint8([[[9, 9, 9, 255], [99, 0, 0, 255], [9, 9, 9, 255]]]), (0, 0))
    array([[ True, False, False]])
    """
    from scipy import ndimage

    alike = by_color(pixels, spot, tolerance)
    labels, _ = ndimage.label(alike)
    return np.asarray(alike & (labels == labels[spot[1], spot[0]]))
