"""The learned method's network: what it is shown of each pixel, and its layers.

Training runs these same functions, with weights and levels that also carry gradients.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors, Plane
from retrolight.normals.clusters import components
from retrolight.normals.pyramid import PyramidLevel, Table, grouped
from retrolight.normals.unshade import log_lightness, tint

WIDTHS = (32, 48, 64, 96, 128)
"""Channels at each level, from full size down to a sixteenth."""
DOWN_BLOCKS, UP_BLOCKS = (0, 1, 1, 1, 1), (1, 1, 2, 2, 1)
"""Residual blocks at each level, on the way down and on the way back up."""
DOWN_GROUPS, UP_GROUPS = ("cluster",), ("cluster", "row", "column")
"""The `groups` that are pooled at full size, on the way down and on the way back up."""
CUES, OUTPUTS = 16, 6

_SOBEL = np.array([[1, 0, -1, 2, 0, -2, 1, 0, -1], [-1, -2, -1, 0, 0, 0, 1, 2, 1]], np.float32).T
_LEFT, _RIGHT, _BELOW = 3, 5, 7  # places in a 3x3 neighbourhood
_EDGE_BELOW, _EDGE_RIGHT = 9, 15  # the cues that rise from 0 to 1 as the next pixel differs
_SAME_COLOR = 0.75  # on those cues: a step of about 4%

# In a mirror, the first two cues change sign, and the steps to the left and right change places.
_MIRRORED_CUES = [*range(10), 13, 14, 15, 10, 11, 12]
_MIRRORED_SIGNS = np.array([-1, -1] + [1] * 14, np.float32)[:, None]


class PixelValues(NamedTuple):
    """The opaque pixels of some shapes, shape by shape in reading order."""

    shape: NDArray[np.intp]
    row: NDArray[np.intp]
    column: NDArray[np.intp]
    color: Colors
    height: Plane
    """Of the inflated silhouette."""


def cues(points: PixelValues, level: PyramidLevel) -> Table:
    """Sixteen numbers a pixel. None tells one hue from another, so a palette swap changes little.

    They are x of the inflated normal, the place across the shape, y of that normal, the place up
    the shape, the lightness against the shape's mean, the lightness, the inflated height, and how
    the colour changes to the pixel below, on the left and on the right.
    """
    sizes = np.bincount(points.shape)

    def mean(values: NDArray[np.number]) -> Plane:
        return np.repeat((np.bincount(points.shape, values) / sizes).astype(np.float32), sizes)

    def place(along: NDArray[np.intp]) -> Plane:
        offset = along.astype(np.float32) - mean(along)
        return np.asarray(offset / np.sqrt(mean(offset * offset) + 1) / 2)

    light = log_lightness(points.color)
    grey, hue = np.exp(light), tint(points.color)
    right, up = level.convolve(points.height[:, None], _SOBEL).T / 8
    z = 1 / np.sqrt(right * right + up * up + 1)
    columns = [right * z, place(points.column), up * z, -place(points.row)]
    columns += [1.5 * (light - mean(light)), 3 * grey - 1.3, np.log(points.height) - 1]
    own = np.arange(len(grey))
    for side in _BELOW, _LEFT, _RIGHT:
        other = np.where(level.near[:, side] < len(own), level.near[:, side], own)
        # Shading changes the lightness and keeps the tint; a new material changes both.
        step = light.take(other) - light
        turn = np.sqrt(np.square(hue.take(other, axis=1) - hue).sum(axis=0))
        columns += [2 * np.tanh(2 * step), 2 * np.tanh(2 * turn), np.tanh(25 * (abs(step) + turn))]
    return np.ascontiguousarray(np.array(columns).T)


def groups(seen: Table, level: PyramidLevel) -> dict[str, PyramidLevel]:
    """Three ways to pool pixels: by clusters of one colour, and by unbroken rows and columns.

    A coarse grid blurs what it carries. These carry it up to a drawn edge and no further, so that
    a facet can be flat and the corner of a box straight.
    """
    count = len(seen)
    right, below = level.near[:, _RIGHT], level.near[:, _BELOW]
    upper = np.flatnonzero(below < count)
    beside = np.flatnonzero((right < count) & (seen[:, _EDGE_RIGHT] < _SAME_COLOR))
    above = upper[seen[upper, _EDGE_BELOW] < _SAME_COLOR]
    numbers = {
        "cluster": components(np.r_[beside, above], np.r_[right[beside], below[above]], count),
        "row": np.cumsum(level.near[:, _LEFT] == count, dtype=np.intp) - 1,
        "column": components(upper, below[upper], count),
    }
    area = np.ones(count, np.float32)
    return {name: grouped(level.near, group, area) for name, group in numbers.items()}


def mirrored(name: str, half: Table) -> Table:
    """The (taps, inputs, outputs) weights that do to a mirror image what these do to a picture.

    Half of each layer is learned, and the other half is this reflection of it. So mirroring a
    sprite only swaps the two halves of its channels, and its normals come out exactly mirrored.
    """
    if len(half) == 9:
        half = half[[2, 1, 0, 5, 4, 3, 8, 7, 6]]
    if name == "first":
        return half[:, _MIRRORED_CUES] * _MIRRORED_SIGNS
    return np.roll(half, half.shape[1] // 2, axis=1)


def whole(name: str, half: Table) -> Table:
    """A layer's learned half and its reflection, as one (taps * inputs, outputs) matrix."""
    return np.concatenate([half, mirrored(name, half)], axis=2).reshape(-1, 2 * half.shape[2])


def forward(
    weights: Mapping[str, Table],
    seen: Table,
    levels: Sequence[PyramidLevel],
    pools: Mapping[str, PyramidLevel],
    activate: Callable[[str, Table], Table] | None = None,
) -> Table:
    """A U-Net of residual blocks, with one summary of each whole shape at its bottom.

    A block halves its channels before its 3x3 convolution, which is where the time goes.
    `activate` is given the name of a bias, and takes the place of adding that and applying a ReLU.
    """

    def relu(name: str, values: Table) -> Table:
        if activate:
            return activate(f"{name}.bias", values)
        values = values + weights[f"{name}.bias"]
        return np.maximum(values, 0, out=values)

    def blocks(name: str, count: int, level: PyramidLevel, values: Table) -> Table:
        for block in (f"{name}.{number}" for number in range(count)):
            hidden = relu(block, level.convolve(values @ weights[f"{block}.in"], weights[block]))
            values = values + hidden @ weights[f"{block}.mix"]
        return values

    def pooled(way: str, names: Sequence[str], values: Table) -> Table:
        total = values
        for name in names:
            block, pool = f"{way}.{name}", pools[name]
            hidden = relu(block, pool.shrink(values) @ weights[block])
            total = total + pool.grow(hidden @ weights[f"{block}.mix"])
        return total

    values = relu("first", levels[0].convolve(seen, weights["first"]))
    values, skips = pooled("down", DOWN_GROUPS, values), []
    for depth, level in enumerate(levels):
        skips.append(blocks(f"down{depth}", DOWN_BLOCKS[depth], level, values))
        values = level.shrink(skips[-1]) @ weights[f"shrink{depth}"]
    values = relu("summary", values)
    for depth, level in reversed(list(enumerate(levels))):
        values = skips[depth] + level.grow(values @ weights[f"grow{depth}"])
        if depth == 0:
            values = pooled("up", UP_GROUPS, values)
        values = blocks(f"up{depth}", UP_BLOCKS[depth], level, values)
    return relu("last", values) @ weights["last"]


def decode(outputs: Table, seen: Table) -> tuple[Plane, Plane, Plane, Plane]:
    """A normal's x, y and z, not yet of unit length, and the painted shading in `log_lightness`.

    Each is a value of the network's own plus a share, which it also chooses, of a cue. So it can
    keep inflation's smooth curve or drop it for a flat facet, and follow a drawn edge exactly.
    """
    one, other = outputs[:, :OUTPUTS].T, outputs[:, OUTPUTS:].T
    _, y, z, curve, shading, contrast = one + other
    x = one[0] - other[0]
    curve = curve + 0.5
    return x + curve * seen[:, 0], y + curve * seen[:, 2], z + 0.7, shading + contrast * seen[:, 4]
