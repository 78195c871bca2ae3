"""The height that goes with normals that came without one, so that they cast shadows too."""

from collections import defaultdict

import numpy as np

from retrolight.arrays import Mask, Normals, Plane
from retrolight.normals.relief import bounds

_STEEPEST = 0.25  # the least z: an edge-on normal would be an endless slope
_ROUNDED = 4  # sizes that are multiples of this transform faster, and more frames share one


def integrate(normals: Normals, inside: Mask, tiles: bool = True) -> Plane:
    """The surface whose slopes fit the normals best (Frankot and Chellappa), lowest point at 0.

    With `tiles`, a frame that has nothing outside is taken to repeat.

    >>> roof = np.array([[[-1, 0, 1], [-1, 0, 1], [0, 0, 1], [1, 0, 1], [1, 0, 1]]], np.float32)
    >>> integrate(roof, np.ones((1, 5), bool)).round(1)
    array([[0. , 1. , 1.5, 1. , 0. ]], dtype=float32)
    """
    frames, slopes = (
        inside.reshape(-1, *inside.shape[-2:]),
        normals.reshape(-1, *normals.shape[-3:]),
    )
    alike = defaultdict(list)  # by the size of their transform, to do those in one call
    sides = (side.ravel().tolist() for side in (*bounds(frames), frames.sum(axis=(1, 2))))
    for number, (left, top, across, down, area) in enumerate(zip(*sides, strict=True)):
        if area:
            # The transform repeats its input, which is right for a tile. A sprite gets a margin.
            size = down + 4, across + 4
            if not tiles:
                size = (down + 5) // _ROUNDED * _ROUNDED, (across + 5) // _ROUNDED * _ROUNDED
            elif area == frames[0].size:
                size = down, across
            alike[size].append((number, slice(top, top + down), slice(left, left + across)))
    z = np.maximum(slopes[..., 2], _STEEPEST)
    falls = [axis * frames / z for axis in (-slopes[..., 0], slopes[..., 1])]
    height = np.zeros(frames.shape, np.float32)
    for size, boxes in alike.items():
        padded = np.zeros((2, len(boxes), *size), np.float32)
        corners = [
            np.s_[n, : rows.stop - rows.start, : columns.stop - columns.start]
            for n, (_, rows, columns) in enumerate(boxes)
        ]
        for corner, box in zip(corners, boxes, strict=True):
            padded[0][corner], padded[1][corner] = falls[0][box], falls[1][box]
        fitted = _fit(*padded)
        for corner, box in zip(corners, boxes, strict=True):
            height[box] = fitted[corner]
    height -= height.min(axis=(1, 2), keepdims=True, where=frames, initial=np.finfo("f4").max)
    return np.asarray(height * frames).reshape(inside.shape)


def _fit(across: Plane, down: Plane) -> Plane:
    """The repeating surfaces that best have these (n, h, w) slopes."""
    load = np.roll(across, 1, 2) - np.roll(across, -1, 2) + np.roll(down, 1, 1)
    load -= np.roll(down, -1, 1)
    rows = 2 - 2 * np.cos(2 * np.pi * np.fft.fftfreq(load.shape[1]))
    columns = 2 - 2 * np.cos(2 * np.pi * np.fft.rfftfreq(load.shape[2]))
    laplacian = (rows[:, None] + columns).astype(np.float32)
    laplacian[0, 0] = np.inf
    return np.asarray(np.fft.irfft2(np.fft.rfft2(load / 2) / laplacian, load.shape[1:]), np.float32)
