"""The learned method's network: what it is shown of each pixel, and its layers.

Training runs these same functions, with weights and levels that also carry gradients.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors, Plane
from retrolight.normals.pyramid import PyramidLevel, Table
from retrolight.normals.relief import leaning

WIDTHS = (24, 40, 56, 64, 64)
"""Channels at each level, from full size down to a sixteenth."""

_SOBEL = np.array([[1, 0, -1, 2, 0, -2, 1, 0, -1], [-1, -2, -1, 0, 0, 0, 1, 2, 1]], np.float32).T
_RIGHT, _BELOW = 5, 7  # places in a 3x3 neighbourhood


class PixelValues(NamedTuple):
    """The opaque pixels of some shapes, shape by shape in reading order."""

    shape: NDArray[np.intp]
    row: NDArray[np.intp]
    column: NDArray[np.intp]
    color: Colors
    height: Plane
    """Of the inflated silhouette."""


def cues(points: PixelValues, level: PyramidLevel) -> Table:
    """Twelve numbers a pixel. The first three are the normal of the inflated silhouette.

    None tells one hue from another, so a palette swap changes little.
    """
    color = points.color.T.astype(np.float32, order="C") / 255 + np.float32(0.06)
    grey = color.mean(axis=0)
    tint, light = color / grey, np.log(grey)
    usual = np.bincount(points.shape, light) / np.maximum(np.bincount(points.shape), 1)
    right, up = level.convolve(points.height[:, None], _SOBEL).T / 8
    columns = [*leaning(right, up).T, np.log(points.height) - 1, 3 * grey - 1.3]
    columns.append(1.5 * (light - usual.astype(np.float32)[points.shape]))
    own = np.arange(len(grey))
    for side in _RIGHT, _BELOW:
        other = np.where(level.near[:, side] < len(own), level.near[:, side], own)
        # Shading changes the lightness and keeps the tint; a new material changes both.
        step = light[other] - light
        turn = np.sqrt(np.square(tint.take(other, axis=1) - tint).sum(axis=0))
        columns += [2 * np.tanh(3 * step), 2 * np.tanh(2 * turn), np.tanh(25 * (abs(step) + turn))]
    return np.stack(columns, axis=1)


def forward(
    weights: Mapping[str, Table],
    seen: Table,
    levels: Sequence[PyramidLevel],
    relu: Callable[[Table], Table] = lambda values: np.maximum(values, 0),
) -> Table:
    """A U-Net of residual blocks. It corrects the inflated normal; the result is not yet unit."""

    def layer(name: str, level: PyramidLevel, values: Table) -> Table:
        return level.convolve(values, weights[name]) + weights[f"{name}.bias"]

    def block(name: str, level: PyramidLevel, values: Table) -> Table:
        return values + layer(f"{name}b", level, relu(layer(f"{name}a", level, relu(values))))

    skips = [layer("first", levels[0], seen)]
    for depth in range(1, len(levels)):
        values = levels[depth - 1].shrink(relu(skips[-1])) @ weights[f"shrink{depth}"]
        skips.append(block(f"down{depth}", levels[depth], values))
    values = skips.pop()
    for depth in reversed(range(len(skips))):
        values = skips[depth] + levels[depth].grow(values @ weights[f"grow{depth}"])
        values = block(f"up{depth}", levels[depth], values)
    return seen[:, :3] + relu(values) @ weights["last"]
