"""Take the painted light out of a drawing, given an estimate of how much each pixel has.

The estimate is smooth and a little wrong everywhere, and pixel art is neither. So whole clusters
(touching pixels of one colour) move together, and only to another colour of their own ramp. That
adds no edge and no colour to the drawing, and an estimate of less than half a step changes nothing.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors, Mask, Pixels, Plane

_Numbers = NDArray[np.intp]

_LARGE, _GROUP = 1 << 18, 1 << 16  # pixels: a larger frame is done a group at a time, for memory
_MOST_COLORS = 64  # a frame with more is painted in gradients, and gets gradients back
# The network hedges between "a shadow" and "another material", so a shadow is taken to be twice as
# deep, but deeper by no more than this. Highlights are not, since many of them are features.
_BOOST = 0.08
_PALE, _SPOT = 185, 0.1  # a cluster this pale, and under this share of its frame, may be an eye
_SHADING_EDGE = 0.4  # two colours are one ramp if this share of the step between them is shading
_SAME_TINT = 0.1  # or if their tints are this close
_HUE_SHIFT = 0.4  # how far a ramp's tint may turn for each unit of lightness
_COOLING = 1.5  # and how far besides toward blue, as most shadows do
_COOL = np.array([-0.5, -0.3, 0.81], np.float32)
_DOUBT = 4  # how fast a further turn raises the share that is needed
_TINT_COST = 1  # of that further turn, against missing the wanted lightness
_SPECK = 4  # pixels; a cluster of no more is detail, and follows what is around it
_LEAST = 0.03  # of shading, below which a pixel is left alone
_BLACK_LEVEL = np.float32(0.06)  # added before taking a logarithm


def log_lightness(colors: Colors | Plane) -> Plane:
    """The scale on which shading is measured: light of any strength adds the same to every colour.

    >>> log_lightness(np.uint8([[239, 239, 239], [112, 112, 112]])).round(1) + 0
    array([ 0. , -0.7], dtype=float32)
    """
    return np.asarray(np.log(colors @ np.full(3, 1 / 765, np.float32) + _BLACK_LEVEL))


def tint(colors: Colors) -> Plane:
    """(3, n): what is left of (n, 3) colours without their lightness. A grey is all ones."""
    lifted = colors.T.astype(np.float32, order="C") / 255 + _BLACK_LEVEL
    return np.asarray(lifted / lifted.mean(axis=0))


def unshade(colors: Colors, inside: Mask, shading: Plane) -> Colors:
    """Frames of (n, h, w, 3) colours without their shading, which is a log of lightness.

    >>> ball = np.uint8([200] * 6 + [120] * 5).repeat(3).reshape(1, 1, 11, 3)
    >>> estimate = np.float32([[[0] * 6 + [-0.3] * 5]])
    >>> unshade(ball, np.ones((1, 1, 11), bool), estimate)[0, 0, :, 0]
    array([200, 200, 200, 200, 200, 200, 200, 200, 200, 200, 200], dtype=uint8)
    """
    if inside[:1].size <= _LARGE:
        return _unshade(colors, inside, shading)
    result = colors.copy()
    for frame in range(len(inside)):
        for rows, group in _groups(inside[frame], shading[frame]):
            part = _unshade(colors[frame, None, rows], group[None], shading[frame, None, rows])
            result[frame, rows][group] = part[0][group]
    return result


def _groups(inside: Mask, shading: Plane) -> Iterator[tuple[slice, Mask]]:
    """The shapes of a large frame that have any shading, a few at a time, with their rows."""
    from scipy import ndimage

    labels = ndimage.label(inside, np.ones((3, 3)))[0]
    sizes = np.bincount(labels[shading != 0], minlength=labels.max() + 1)
    sizes[0] = 0
    group = np.where(sizes, np.cumsum(sizes) // _GROUP + 1, 0).astype(np.int32)[labels]
    for number, box in enumerate(ndimage.find_objects(group), 1):
        if box:
            yield box[0], group[box[0]] == number


def _unshade(colors: Colors, inside: Mask, shading: Plane) -> Colors:
    result = colors.copy()
    if not inside.any():
        return result
    drawn, estimate = colors[inside], shading[inside]
    estimate -= np.clip(-estimate, 0, _BOOST)
    frame = np.repeat(np.arange(len(inside)), inside.sum(axis=(1, 2)))
    keys = frame.astype(np.int64) << 24 | drawn @ np.array([1 << 16, 1 << 8, 1])
    keys, color = np.unique(keys, return_inverse=True)
    palette = (keys[:, None] >> np.array([16, 8, 0])).astype(np.uint8)
    owner = (keys >> 24).astype(np.intp)

    one, other = _touching(inside)
    edge = color.take(one) != color.take(other)
    cluster = _clusters(one[~edge], other[~edge], len(drawn))
    one, other = one[edge], other[edge]
    amounts = _by_cluster(estimate, cluster, one, other)
    cluster_color = np.empty(len(amounts), np.intp)
    cluster_color[cluster] = color

    moved = palette.take(cluster_color, axis=0)
    few = (np.bincount(owner) <= _MOST_COLORS).take(owner)
    small = np.bincount(cluster) < _SPOT * np.bincount(frame).take(owner).take(cluster_color)
    shaded = (abs(amounts) > _LEAST) & ~(small & (moved.min(axis=1) > _PALE))
    smooth, banded = shaded & ~few.take(cluster_color), shaded & few.take(cluster_color)
    lifted = (moved[smooth] + 255 * _BLACK_LEVEL) * np.exp(-amounts[smooth, None])
    moved[smooth] = np.rint(lifted - 255 * _BLACK_LEVEL).clip(0, 255)
    if banded.any():
        pairs = color.take(one), color.take(other), estimate.take(one) - estimate.take(other)
        choices, costs = _ramps(palette, owner, few, *pairs)
        light, own = log_lightness(palette), cluster_color[banded]
        miss = light.take(choices).take(own, axis=0) - (light.take(own) - amounts[banded])[:, None]
        best = (abs(miss) + costs.take(own, axis=0)).argmin(axis=1)
        moved[banded] = palette.take(choices[own, best], axis=0)
    result[inside] = moved.take(cluster, axis=0)
    return result


def by_vote(pixels: Pixels, unshaded: Pixels, inside: Mask, still: Mask) -> Pixels:
    """One unshaded colour for each cluster for as long as it lasts in an animation: its usual one.

    `unshaded` is transparent where a pixel is as drawn. `still` marks the pixels of each frame
    but the first that have not changed.
    """
    drawn, now = (plane.view(np.uint32)[..., 0][inside] for plane in (pixels, unshaded))
    one, other = _touching(inside)
    same = drawn.take(one) == drawn.take(other)
    number = np.cumsum(inside, dtype=np.intp).reshape(inside.shape) - 1
    one, other = np.r_[one[same], number[:-1][still]], np.r_[other[same], number[1:][still]]
    cluster = _clusters(one, other, len(drawn))
    options, votes = np.unique(cluster.astype(np.int64) << 32 | now, return_counts=True)
    ranked = options[np.lexsort((-votes, options >> 32))]
    winners = ranked[np.diff(ranked >> 32, prepend=-1) > 0].astype(np.uint32)
    result = unshaded.copy()
    result.view(np.uint32)[..., 0][inside] = winners.take(cluster)
    return result


def _touching(inside: Mask) -> tuple[_Numbers, _Numbers]:
    """Every two pixels that share a side or a corner, by their place in reading order."""
    padded = np.pad(inside, ((0, 0), (0, 1), (0, 1)))  # so that no step wraps onto another pixel
    places, row = np.flatnonzero(padded), padded.shape[2]
    number = np.full(padded.size, -1, np.intp)
    number[places] = np.arange(len(places))
    other = number.take(places[:, None] + np.array([1, row - 1, row, row + 1]))
    pairs = np.flatnonzero(other >= 0)
    return pairs >> 2, other.take(pairs)


def _clusters(one: _Numbers, other: _Numbers, count: int) -> _Numbers:
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(one)), (one, other)), (count, count))
    return csgraph.connected_components(graph, directed=False)[1].astype(np.intp)


def _by_cluster(estimate: Plane, cluster: _Numbers, one: _Numbers, other: _Numbers) -> Plane:
    """Each cluster's mean shading. `one` and `other` are the pixels on the two sides of edges."""
    sizes = np.bincount(cluster)
    means = np.bincount(cluster, estimate) / sizes
    own, beside = cluster.take(np.r_[one, other]), cluster.take(np.r_[other, one])
    weight = np.minimum(sizes, 2 * _SPECK).take(beside)
    total = np.bincount(own, means.take(beside) * weight, len(sizes))
    around = total / np.maximum(np.bincount(own, weight, len(sizes)), 1)
    detail = np.median([means, around, np.zeros_like(means)], axis=0)
    return np.where(sizes <= _SPECK, detail, means).astype(np.float32)


def _ramps(
    palette: Colors, owner: _Numbers, few: Mask, one: _Numbers, other: _Numbers, steps: Plane
) -> tuple[_Numbers, Plane]:
    """For each colour, the colours of its frame, and the cost of turning into each of them.

    The estimate says which colours form a ramp, however far the artist shifted their hues: where
    `one` touches `other`, it `steps` along with their lightness.
    """
    first, counts = owner.searchsorted(owner), np.bincount(owner).take(owner)
    width = counts[few].max()
    choices = first[:, None] + np.minimum(np.arange(width), counts[:, None] - 1)
    light = log_lightness(palette)
    kept = few.take(one)
    one, other, steps = (
        np.r_[one[kept], other[kept]],
        np.r_[other[kept], one[kept]],
        np.r_[steps[kept], -steps[kept]],
    )
    cell = one * width + other - first.take(one)
    length = np.bincount(cell, minlength=choices.size).reshape(choices.shape)
    explained = np.bincount(cell, steps, choices.size).reshape(choices.shape)
    rise = light[:, None] - light.take(choices)
    turn = np.stack([part.take(choices) - part[:, None] for part in tint(palette)], axis=-1)
    excess = _unlike_a_ramp(np.where(rise[..., None] < 0, -turn, turn), abs(rise))
    needed = (_SHADING_EDGE + _DOUBT * excess) * (length + 0.5) * (abs(rise) + 0.02)
    linked = explained * np.sign(rise) > needed
    # Two steps in one direction stay on the ramp too.
    for way in linked & (rise > 0), linked & (rise < 0):
        start, via = np.nonzero(way)
        np.logical_or.at(linked, start, way[choices[start, via]])
    allowed = linked | (np.linalg.norm(turn, axis=-1) < _SAME_TINT)
    return choices, np.where(allowed, _TINT_COST * excess, np.inf).astype(np.float32)


def _unlike_a_ramp(turn: Plane, step: Plane) -> Plane:
    """How much of a `turn` of tint, over a `step` down in lightness, suggests another material."""
    cooled = np.clip(turn @ _COOL, 0, _COOLING * step)
    rest = np.linalg.norm(turn - cooled[..., None] * _COOL, axis=-1)
    return np.asarray(np.maximum(rest - _HUE_SHIFT * step, 0))
