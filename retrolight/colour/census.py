"""Which colours a picture is made of."""

from collections.abc import Callable
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors, Floats, Indices, Pixels
from retrolight.formats.palette.text import without_padding

_CANDIDATES = 1 << 13
_SAMPLED = 1 << 16  # pixels
_NEIGHBOURS = 32  # kept for each colour, so that a ramp file of 256 colours stays small
BORDER_PARTS = 1000
"""A share of a border is a whole number of these parts, so that a ramp file holds it exactly."""


def count_colors(pixels: Pixels) -> tuple[Colors, NDArray[np.intp]]:
    """The visible colours, sorted by red, green and blue, and how many pixels have each.
    A picture of many thousands of colours is sampled.

    >>> count_colors(np.array([[[9, 0, 0, 255], [9, 0, 0, 255], [7, 7, 7, 0]]], np.uint8))
    (array([[9, 0, 0]], dtype=uint8), array([2]))
    """
    keys = _visible(pixels)
    keys.sort()
    firsts = run_starts(keys)
    if np.count_nonzero(firsts) > _CANDIDATES:  # a photograph: a sample by area does as well
        keys = keys[:: len(keys) // _CANDIDATES]
        firsts = run_starts(keys)
    starts = np.flatnonzero(firsts)
    return _unpack(keys[starts]), np.diff(starts, append=len(keys))


def swatches(pixels: Pixels, limit: int) -> Colors | None:
    """The colours of a strip or grid of swatches, in reading order; None for any other picture.

    >>> swatches(np.array([[[9, 0, 0, 255], [1, 2, 3, 255]]], np.uint8), 256).tolist()
    [[9, 0, 0], [1, 2, 3]]
    """
    colors, areas = count_colors(pixels)
    # Swatches are all one size, but for a border, a background or a colour that is repeated.
    if not 0 < len(colors) <= limit or (areas == areas.min()).mean() < 0.75:
        return None
    side = isqrt(int(areas.min()))
    cells = pixels[::side, ::side]
    rows, columns = cells.shape[:2]
    # A strip, or a full table, lists its entries one by one. A repeat there keeps its place.
    listed = rows * columns == limit or (rows == 1 and columns < limit)
    if (
        listed
        and cells[..., 3].all()
        and np.array_equal(cells.repeat(side, 0).repeat(side, 1), pixels)
    ):
        entries = without_padding(list(map(bytes, cells[..., :3].reshape(-1, 3))))
        return np.frombuffer(b"".join(entries), np.uint8).reshape(-1, 3)
    keys = _visible(pixels)
    keys = keys[run_starts(keys)]
    return _unpack(keys[np.sort(np.unique(keys, return_index=True)[1])])


def contacts(pixels: Pixels, index_of: Callable[[Pixels], Indices], count: int) -> Floats:
    """(count, count): the share of each colour's border (rows) that it has with each other colour.

    A large picture is sampled, by whole rows and columns. Only a colour's main neighbours count.

    >>> reds = np.uint8([[[0, 0, 0, 255], [1, 0, 0, 255], [2, 0, 0, 255]]])
    >>> contacts(reds, lambda some: some[..., 0], 3).tolist()
    [[0.0, 1.0, 0.0], [0.5, 0.0, 0.5], [0.0, 1.0, 0.0]]
    """
    step, pairs = (pixels[..., 0].size // _SAMPLED) | 1, np.zeros(count * count)
    for lines in pixels[::step], pixels.swapaxes(0, 1)[::step]:
        indices, seen = index_of(lines).astype(np.intp), lines[..., 3] > 0
        keys = (indices[:, 1:] * count + indices[:, :-1])[seen[:, 1:] & seen[:, :-1]]
        pairs += np.bincount(keys, minlength=len(pairs))
    borders = pairs.reshape(count, count) * (1 - np.eye(count))
    borders += borders.T.copy()
    parts = np.round(BORDER_PARTS * borders / np.maximum(borders.sum(axis=1, keepdims=True), 1))
    np.put_along_axis(parts, parts.argsort(axis=1, kind="stable")[:, :-_NEIGHBOURS], 0, axis=1)
    return np.asarray(parts / BORDER_PARTS, np.float32)


def run_starts(values: NDArray[np.integer[Any]]) -> NDArray[np.bool_]:
    """Whether each value differs from the one before. After a sort, this beats `np.unique`.

    >>> run_starts(np.array([4, 4, 7]))
    array([ True, False,  True])
    """
    changed = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changed[1:])
    return changed


def _visible(pixels: Pixels) -> NDArray[np.uint32]:
    """0xRRGGBB of each pixel that is not wholly transparent."""
    words = np.ascontiguousarray(pixels).view(">u4").ravel()
    keys = words[pixels[..., 3].ravel() > 0].astype(np.uint32)
    keys >>= 8
    return keys


def _unpack(keys: NDArray[np.uint32]) -> Colors:
    return keys.astype(">u4").view(np.uint8).reshape(-1, 4)[:, 1:]
