"""What every method returns, and the steps that most share: from a height to its normals."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Mask, Normals, Plane

Border: TypeAlias = Literal["constant", "edge", "wrap"]
"""What lies beyond a frame: zeros, more of its last pixel, or its other side."""

_REACH = 4  # standard deviations, as in scipy.ndimage


class Relief(NamedTuple):
    """A surface: which way each pixel faces, and how far it stands out, in pixels."""

    normals: Normals
    height: Plane
    shading: Plane | None = None
    """The light that the artist painted in, as a log of lightness, if the method can tell."""


def emboss(
    shape: Plane,
    inside: Mask,
    brightness: Plane,
    detail: float,
    blur: float,
    border: Border = "constant",
) -> Relief:
    """Raise the bright pixels of a shape by `detail`, blur it and take its slopes.

    >>> ramp = np.arange(1, 4, dtype=np.float32)[None]
    >>> emboss(ramp, ramp > 0, ramp, detail=0, blur=0).normals[0, 1].round(2)
    array([-0.71,  0.  ,  0.71], dtype=float32)
    """
    # Outside the sprite the height is 0, so the result cannot depend on the margin around it.
    shape = (shape + np.float32(detail) * (brightness - mean(brightness, inside))) * inside
    if border == "constant":
        height = gaussian(pad(shape, 1), blur)
    else:
        height = pad(gaussian(shape, blur, border), 1, border)
    right = (height[..., 1:-1, :-2] - height[..., 1:-1, 2:]) / 2
    up = (height[..., 2:, 1:-1] - height[..., :-2, 1:-1]) / 2
    return Relief(leaning(right, up), np.maximum(height[..., 1:-1, 1:-1], 0))


def leaning(right: Plane, up: Plane) -> Normals:
    """The normals of a surface that falls by `right` a pixel to the right and by `up` upward.

    >>> leaning(np.array([0.75], np.float32), np.zeros(1, np.float32))
    array([[0.6, 0. , 0.8]], dtype=float32)
    """
    z = 1 / np.sqrt(right * right + up * up + 1)
    # Stored axis by axis, so that each component is one run of memory for the next step.
    return np.moveaxis(np.stack([right * z, up * z, z]), 0, -1)


def gaussian(plane: Plane, sigma: float, border: Border = "constant") -> Plane:
    """A Gaussian blur, equal to SciPy's."""
    reach = int(_REACH * sigma + 0.5)
    if reach == 0:
        return plane
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    taps = (weights / weights.sum()).tolist()
    return correlate(plane, taps, taps, border)


def correlate(
    plane: Plane, across: Sequence[float], down: Sequence[float], border: Border
) -> Plane:
    """Filter by the outer product of two rows of weights of one odd length.

    >>> correlate(np.array([[1, 2, 4]], np.float32), (-1, 0, 1), (0, 1, 0), "edge")
    array([[1., 3., 2.]], dtype=float32)
    """
    reach = len(across) // 2
    padded = pad(plane, reach, border)
    # As one long row, a step down is a fixed offset, and NumPy's loops run uninterrupted.
    line = padded.ravel()
    for weights, step in ((across, 1), (down, padded.shape[-1])):
        total = np.zeros_like(line)
        length = len(line) - 2 * reach * step
        for tap, weight in enumerate(weights):
            total[:length] += line[tap * step : tap * step + length] * np.float32(weight)
        line = total
    return line.reshape(padded.shape)[..., : plane.shape[-2], : plane.shape[-1]]


def pad(plane: NDArray[Any], reach: int, border: Border = "constant") -> NDArray[Any]:
    """Each frame with `reach` more pixels on every side: `np.pad`, which is slow to start.

    >>> pad(np.array([[1, 2]]), 1, "wrap")[0]
    array([2, 1, 2, 1])
    """
    *frames, height, width = plane.shape
    padded = np.zeros((*frames, height + 2 * reach, width + 2 * reach), plane.dtype)
    padded[..., reach : reach + height, reach : reach + width] = plane
    if border != "constant":
        for lines, size in (padded, width), (padded.swapaxes(-1, -2), height):
            for place in *range(-reach, 0), *range(size, size + reach):
                source = place % size if border == "wrap" else 0 if place < 0 else size - 1
                lines[..., reach + place] = lines[..., reach + source]
    return padded


def mean(plane: Plane, inside: Mask) -> Plane:
    """Each frame's mean over its shape, with its axes kept."""
    total = (plane * inside).sum(axis=(-2, -1), keepdims=True, dtype=np.float64)
    count = inside.sum(axis=(-2, -1), keepdims=True)
    return np.asarray(total / np.maximum(count, 1), np.float32)


def bounds(inside: Mask) -> tuple[NDArray[np.intp], ...]:
    """The left, top, width and height of each frame's shape, with its axes kept.

    >>> [side.item() for side in bounds(np.array([[0, 1, 1], [0, 0, 0]], bool))]
    [1, 0, 2, 1]
    """
    sides = []
    for axis in -2, -1:
        used = np.asarray(inside.any(axis))
        start = used.argmax(axis=-1)
        sides.append((start, used.shape[-1] - used[..., ::-1].argmax(axis=-1) - start))
    (left, width), (top, height) = sides
    return tuple(np.asarray(side)[..., None, None] for side in (left, top, width, height))
