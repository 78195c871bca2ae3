"""Which triangle each pixel sees: a scanline rasteriser in which every loop is an array.

Triangles are cut into spans, one for each row of pixel centres that they cross, and spans into
fragments, one for each centre. A fragment's depth and triangle are packed into one integer, so
`np.maximum.at` is the whole depth test.

A part thinner than a pixel can slip between the centres. Font rasterisers call that a dropout,
and the cure is theirs: scan rows, then columns, and where a span falls between two centres that
both see something well behind it, give it the nearer of the two pixels.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Floats, Ints, Mask
from retrolight.render3d.mesh import cross

DepthKeys: TypeAlias = NDArray[np.int64]
Solid: TypeAlias = Callable[[Ints, Floats, Floats], Mask]
"""Whether each triangle is solid at its (x, y), and not cut out by its texture's alpha."""

_BATCH = 1 << 16  # triangles, spans or fragments at a time: this bounds the memory
_STEPS = 1 << 10  # steps of the depth buffer for each pixel of distance
_KEPT = 1 << 20  # spans that may be kept for a second look, instead of being made again
_NOTHING = -(1 << 62) - 1  # its low half reads as triangle -1
_CLEAR = 1.5  # pixels by which a thin part must stand in front of its surroundings
_UP_DOWN, _AROUND = np.array([[-1], [1]]), np.array([[[-1]], [[0]], [[1]]])


class Hits(NamedTuple):
    """For each pixel, what it sees and the point of the frame at which it sees it."""

    triangle: NDArray[np.int32]
    """-1 for nothing."""
    x: Floats
    y: Floats


class _Spans(NamedTuple):
    triangle: Ints
    row: Ints
    left: Floats
    right: Floats
    depth: Floats
    """At the left end."""
    rise: Floats
    """Of the depth, from left to right."""


def scan(
    points: Floats,
    triangles: Ints,
    size: tuple[int, int],
    thin: bool = True,
    solid: Solid | None = None,
) -> Hits:
    """Rasterise triangles whose vertices are (3, n) columns, rows and depths. Greater is nearer.

    >>> corners = np.float32([[0, 3.2, 0], [0, 0, 3.2], [0, 0, 0]])
    >>> scan(corners, np.array([[0, 1, 2]]), (4, 3)).triangle
    array([[ 0,  0,  0, -1],
           [ 0,  0, -1, -1],
           [ 0, -1, -1, -1]], dtype=int32)
    """
    width, height = size
    points = points - np.array([[0.5], [0.5], [0]], np.float32)  # centres on whole numbers
    keys = np.full((height, width), _NOTHING)
    across: Iterable[_Spans] = _spans(points, triangles, height)
    again: Iterable[_Spans] = _spans(points, triangles, height)
    if len(triangles) * height <= _KEPT:
        across = again = list(across)
    for spans in across:
        _fill(keys, spans, solid)

    def real(triangle: Ints, x: Floats, y: Floats) -> Mask:
        """Exporters join strips with triangles that have no area. Those are not thin parts."""
        a, b, c = points.T.take(triangles.take(triangle, axis=0).T, axis=0)
        there = np.asarray(cross(b - a, c - a).any(axis=1))
        return there & solid(triangle, x, y) if solid else there

    rows, columns = np.indices((height, width), np.float32)
    if thin:
        _rescue(keys, columns, again, real)
        down = _spans(points[[1, 0, 2]], triangles, width)
        _rescue(keys.T, rows.T, down, lambda triangle, y, x: real(triangle, x, y))
    return Hits(keys.astype(np.int32), columns + 0.5, rows + 0.5)


def _next(position: Floats, limit: int) -> Ints:
    """The first centre at or after each position, within 0..limit."""
    return np.minimum(np.maximum(np.ceil(position), 0), limit).astype(np.intp)


def _spans(points: Floats, triangles: Ints, height: int) -> Iterator[_Spans]:
    """Where each triangle crosses each row. A row through its top counts; its bottom does not."""
    y = points[1]
    below = _next(y, height)
    for start in range(0, len(triangles), _BATCH):
        corners = triangles[start : start + _BATCH].T
        a, b, c = below.take(corners)
        first = np.minimum(np.minimum(a, b), c)
        count = np.maximum(np.maximum(a, b), c) - first
        crossing = count.nonzero()[0]
        a, b, c = corners.take(crossing, axis=1)
        a, b = _top_first(y, a, b)
        b, c = _top_first(y, b, c)
        a, b = _top_first(y, a, b)
        # The three edges, each from its upper end: the long one, then the two short ones.
        # Two triangles compute a shared edge in the same way, so no centre falls between them.
        top = points.take(np.concatenate([a, a, b]), axis=1)
        way = points.take(np.concatenate([c, b, c]), axis=1) - top
        way /= np.maximum(way[1], np.float32(1e-20))
        bend = y.take(b)
        for which, row in _ranges(first.take(crossing), count.take(crossing)):
            level = row.astype(np.float32)
            edges = np.array([which, which + len(a) * (1 + (level >= bend.take(which)))])
            begin = top.take(edges, axis=1)
            (x0, x1), (z0, z1) = begin[::2] + way[::2].take(edges, axis=1) * (level - begin[1])
            depth = np.where(x0 < x1, z0, z1)
            ends = np.minimum(x0, x1), np.maximum(x0, x1)
            yield _Spans(crossing.take(which) + start, row, *ends, depth, z0 + z1 - depth - depth)


def _top_first(y: Floats, a: Ints, b: Ints) -> tuple[Ints, Ints]:
    swap = (b - a) * (y.take(a) > y.take(b))
    return a + swap, b - swap


def _ranges(first: Ints, count: Ints) -> Iterator[tuple[Ints, Ints]]:
    """`(i, n) for i in range(len(first)) for n in first[i] + range(count[i])`, in batches."""
    ends = count.cumsum()
    shift = first + count - ends
    start = done = 0
    while start < len(ends):
        stop = max(int(ends.searchsorted(done + _BATCH, "right")), start + 1)
        which = np.arange(start, stop).repeat(count[start:stop])
        yield which, np.arange(done, done + len(which)) + shift.take(which)
        start, done = stop, done + len(which)


def _fill(keys: DepthKeys, spans: _Spans, solid: Solid | None) -> None:
    """The depth test, for every centre within the spans."""
    width = keys.shape[1]
    first = _next(spans.left, width)
    count = _next(spans.right, width) - first
    slope = spans.rise / np.maximum(spans.right - spans.left, np.float32(1e-9))
    start = spans.row * width + first
    depth = spans.depth + (first.astype(np.float32) - spans.left) * slope
    for which, pixel in _ranges(start, count):
        along = (pixel - start.take(which)).astype(np.float32)
        triangle = spans.triangle.take(which)
        packed = _pack(depth.take(which) + along * slope.take(which), triangle)
        if solid:
            y, x = np.array(np.divmod(pixel, width), np.float32) + np.float32(0.5)
            packed[~solid(triangle, x, y)] = _NOTHING
        np.maximum.at(keys.reshape(-1), pixel, packed)


def _pack(depth: Floats, triangle: Ints | int) -> DepthKeys:
    return np.rint(depth * _STEPS).astype(np.int64) << 32 | triangle


def _rescue(keys: DepthKeys, sampled: Floats, batches: Iterable[_Spans], solid: Solid) -> None:
    """Draw one pixel for each span that falls between centres, and note its x in `sampled`."""
    height, width = keys.shape
    clear = int(_CLEAR * _STEPS) << 32
    # Gap g of a row lies between the centres g - 1 and g. A spare row above and below stays empty.
    beside = np.full((height + 2, width + 1), _NOTHING)
    beside[1:-1, :-1] = keys
    np.maximum(beside[1:-1, 1:], keys, out=beside[1:-1, 1:])
    gaps = np.full(beside.size, _NOTHING)
    lean, where = np.zeros((2, beside.size), np.float32)
    for spans in batches:
        gap = _next(spans.right, width)
        place = spans.row * (width + 1) + gap + (width + 1)
        packed = _pack(spans.depth + spans.rise * np.float32(0.5), spans.triangle)
        between = (spans.left > gap - 1) & (spans.right <= gap)
        lost = (between & (packed > beside.take(place) + clear)).nonzero()[0]
        if not len(lost):
            continue
        middle = (spans.left[lost] + spans.right[lost]) / 2
        x, y = np.array([middle + 0.5, spans.row[lost] + 0.5], np.float32)
        lost = lost[solid(spans.triangle[lost], x, y)]
        place, packed, left, right = place[lost], packed[lost], spans.left[lost], spans.right[lost]
        middle = (left + right) / 2
        np.maximum.at(gaps, place, packed)
        np.add.at(lean, place, np.float32(middle - gap[lost] + 0.5) * (right - left + 1e-3))
        front = gaps.take(place) == packed
        where[place[front]] = middle[front]

    # The last sliver of a thick shape is not a thin part, and would be a bump on its outline.
    place = (gaps != _NOTHING).nonzero()[0]
    if not len(place):
        return
    near, rows = gaps.take(place) - 2 * clear, place + _UP_DOWN * (width + 1)
    attached = beside.take(rows) > near
    nearby = np.maximum(gaps, beside.ravel()).take(rows + _AROUND, mode="clip")
    pimple = attached & (nearby.max(axis=0) <= near)[::-1]
    place = place[~(pimple[0] | pimple[1])]

    row, gap = np.divmod(place, width + 1)
    pixel = row - 1, np.minimum(np.maximum(gap - (lean[place] < -1e-6), 0), width - 1)
    np.maximum.at(keys, pixel, gaps.take(place))
    won = keys[pixel] == gaps.take(place)
    sampled[pixel[0][won], pixel[1][won]] = where[place[won]]
