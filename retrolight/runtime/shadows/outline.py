"""From rectangles and polygons to the edges that stop light.

Light is stopped where it would leave a wall, not where it enters, so that the wall's own face is
lit. Inside a thick wall it is stopped a set depth in, and baffles keep it from running along
the inside.
"""

import copy
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Ints, Mask
from retrolight.runtime.shadows import baffles, inset, joints
from retrolight.runtime.shadows.visibility import Edges, Points, cross, uncrossed

# An eye sits slightly off its pixel's centre, so that no ray runs exactly through two corners.
_EPSILON = 1.37e-4 + 2.23e-4j
_CENTRE = 0.5 + 0.5j
_QUARTERS = 4
_GROUP = 32


class Outline:
    """Walls as edges: from rows of (x, y, width, height), and from polygons.

    Rectangles that touch or overlap become one shape, so a row of tiles is four edges:

    >>> row = Outline(np.array([[0, 0, 8, 8], [8, 0, 8, 8]]), [], depth=16)
    >>> row.blockers.near(pygame.Rect(0, 0, 16, 8))
    [[0j, (16+0j)], [(16+8j), 8j], [(16+0j), (16+8j)], [8j, 0j]]
    """

    def __init__(self, rects: Ints, polygons: list[Points], depth: int) -> None:
        self._hold(rects, polygons)
        parts = [_union(rects[group], depth) for group in _groups(rects, self._rects)]
        border, core = (np.concatenate(edges, axis=1) for edges in zip(*parts, strict=True))
        blockers, shapes = np.concatenate([border, core], axis=1), [(border, core)]
        reach, buried = depth - 1 / _QUARTERS, border[:, :0]
        if polygons:
            rings = [_sides(polygon) for polygon in polygons]
            cores = [inset.core(ring, reach) for ring in rings]
            shapes += zip(rings, cores, strict=True)
            (border, *rings), buried, joint_core = joints.join([border, *rings], reach)
            slanted = np.concatenate([*rings, *cores, joint_core], axis=1)
            blockers = uncrossed(np.concatenate([border, core], axis=1), slanted)
            border = np.concatenate([border, *rings], axis=1)
        self.blockers = Edges(blockers)
        self.border = Edges(border) if polygons or core.size else self.blockers
        self._depth, self._baffles = depth, baffles.find(shapes, reach)
        if buried.size:  # a corner that a slope fills is no corner
            kept = ~inset.within_reach(self._baffles.roots, buried, depth)
            self._baffles = baffles.Baffles._make(part[kept] for part in self._baffles)
        self.baffled = self._with_baffles()
        """`blockers` with the baffles, which is what stops a lamp or an eye."""

    @property
    def influence(self) -> int:
        """How far from a wall the edges can depend on it."""
        return self._depth + 2

    def patched(
        self, rects: Ints, polygons: list[Points], near: "Outline", area: pygame.Rect
    ) -> "Outline":
        """The outline of walls that differ from these only in `area`, where `near` is right."""
        made = copy.copy(self)
        made._hold(rects, polygons)
        made.border = made.blockers = self.blockers.spliced(near.blockers, area)
        if self.border is not self.blockers or near.border is not near.blockers:
            made.border = self.border.spliced(near.border, area)
        made._baffles = self._baffles.spliced(near._baffles, area)
        made.baffled = made._with_baffles()
        return made

    def _with_baffles(self) -> Edges:
        if not len(self._baffles.roots):
            return self.blockers
        return baffles.BaffledEdges(self.blockers, self._baffles)

    def _hold(self, rects: Ints, polygons: list[Points]) -> None:
        """Keep the walls themselves, to tell whether a point is inside one."""
        self._rects = list(map(pygame.Rect, rects.tolist()))
        self._polygons: list[list[complex]] = [[*ring.tolist(), ring[0]] for ring in polygons]
        self._spans = Edges(np.array([_span(points) for points in polygons]).reshape(-1, 2).T)

    def eye(self, x: int, y: int) -> complex | None:
        """Where a light on this pixel shines from, or `None` if it is buried.

        In a wall it moves out to the nearest side, as a torch hangs on the outside.
        """
        eye, pixel = complex(x, y) + _CENTRE + _EPSILON, pygame.Rect(x, y, 1, 1)
        if pixel.collidelist(self._rects) < 0:
            around = pixel.collidelistall(self._spans.boxes)[:-4]
            if not any(_encloses(self._polygons[number], eye) for number in around):
                return eye
        ways = []
        for start, stop in self.border.near(pixel.inflate(4 * self._depth, 4 * self._depth)):
            along = min(max(((eye - start) / (stop - start)).real, 0), 1)
            ways.append(start + along * (stop - start) - eye)
        # From the middle of a wall it comes out at the bottom: the face that a top-down game shows.
        way = min(ways, key=lambda way: abs(way) - 1.5 * (way.imag > abs(way.real)), default=None)
        if way is None or abs(way) > 2 * self._depth:
            return None
        return eye + way + way / max(abs(way), 1e-9) / 2 + _EPSILON

    def clear(self, source: tuple[int, int], target: tuple[int, int]) -> bool:
        """Whether light from one pixel reaches another."""
        eye = self.eye(*source)
        if eye is None:
            return False
        sight = complex(*target) + _CENTRE - eye
        box = pygame.Rect(target, (1, 1)).union(eye.real - 1, eye.imag - 1, 3, 3)
        for start, stop in self.baffled.around(eye, box):
            edge = stop - start
            across = cross(sight, edge)
            along_sight, along_edge = cross(start - eye, edge), cross(start - eye, sight)
            if 0 < along_sight <= across and 0 <= along_edge <= across:
                return False
        return True


def _groups(rects: Ints, boxes: list[pygame.Rect]) -> list[Ints]:
    """Sets of rectangles that can be joined on their own, because they touch no others.

    Joining costs the product of their distinct x and y: little for tiles, much for scattered ones.
    """
    if len(np.unique(rects[:, 0])) * len(np.unique(rects[:, 1])) <= _GROUP**2 * 4:
        return [np.arange(len(rects))]
    groups: list[list[int]] = [[]]
    free = set(range(len(boxes)))
    while free:
        touching = [free.pop()]
        for number in touching:  # which grows as it is read
            found = free.intersection(boxes[number].inflate(2, 2).collidelistall(boxes))
            free -= found
            touching += found
        if len(groups[-1]) >= _GROUP:
            groups.append([])
        groups[-1] += touching
    return [np.array(group) for group in groups]


def _union(rects: Ints, depth: int) -> tuple[Points, Points]:
    """The border of all the rectangles, clockwise, and of their core, anticlockwise."""
    if not len(rects):
        return np.empty((2, 0), np.complex128), np.empty((2, 0), np.complex128)
    # A quarter pixel short of `depth`, so that a wall just twice that thick still has a core.
    corners = np.concatenate([rects[:, :2], rects[:, :2] + rects[:, 2:]], axis=1) * _QUARTERS
    reach = depth * _QUARTERS - 1
    # A grid with a line only where something begins or ends.
    lines = (np.unique(corners[:, axis::2])[:, None] for axis in (0, 1))
    xs, ys = (np.unique(line + np.array([-reach, 0, reach])) for line in lines)
    solid = _cover(corners, xs, ys)
    deep = _erode(_erode(solid, ys, reach).T, xs, reach).T
    return _trace(solid, xs, ys) / _QUARTERS, _trace(deep, xs, ys)[::-1] / _QUARTERS


def _cover(corners: Ints, xs: Ints, ys: Ints) -> Mask:
    """The grid's cells that are in any rectangle: mark the corners, then sum along both axes."""
    left, right = np.searchsorted(xs, corners[:, 0::2].T)
    top, bottom = np.searchsorted(ys, corners[:, 1::2].T)
    deltas = np.zeros((len(ys), len(xs)), np.int32)
    for rows, columns, sign in (
        (top, left, 1),
        (top, right, -1),
        (bottom, left, -1),
        (bottom, right, 1),
    ):
        np.add.at(deltas, (rows, columns), np.int32(sign))
    return deltas.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)[:-1, :-1] > 0


def _erode(solid: Mask, lines: Ints, reach: int) -> Mask:
    """The cells with no open cell within `reach` above or below."""
    gaps = np.zeros((len(lines), solid.shape[1]), np.int32)
    np.cumsum(~solid, axis=0, out=gaps[1:])
    low = (np.searchsorted(lines, lines[:-1] - reach, "right") - 1).clip(0)
    high = np.searchsorted(lines, lines[1:] + reach).clip(0, len(lines) - 1)
    return np.asarray(gaps[high] == gaps[low])


def _trace(solid: Mask, xs: Ints, ys: Ints) -> Points:
    """The border of the solid cells in the longest straight runs. The grid's rim is open."""
    cells = solid.view(np.int8)
    level = _runs(cells[1:] - cells[:-1], xs + 0j, ys * 1j)
    upright = _runs((cells[:, :-1] - cells[:, 1:]).T, ys * 1j, xs + 0j)
    return np.concatenate([*level, *upright], axis=1)


def _runs(steps: NDArray[np.int8], along: Any, across: Any) -> Iterator[Points]:
    """Each run of +1 between two rows as an edge that points forward, and of -1 backward."""
    for sign in (1, -1):
        run = steps == sign
        row, column = np.nonzero(run[:, 1:] != run[:, :-1])
        yield (along[column + 1] + across[row + 1]).reshape(-1, 2).T[::sign]


def _sides(polygon: Points) -> Points:
    ends = np.stack([polygon, np.roll(polygon, -1)])
    clockwise = cross(ends[0], ends[1]).sum() >= 0
    return (ends if clockwise else ends[::-1])[:, ends[0] != ends[1]]


def _span(points: Points) -> tuple[complex, complex]:
    x, y = points.real, points.imag
    return complex(x.min(), y.min()), complex(x.max(), y.max())


def _encloses(ring: list[complex], point: complex) -> bool:
    """Even-odd: count the sides that pass to the right of the point."""
    passing = (
        pair
        for pair in pairwise(ring)
        if (pair[0].imag < point.imag) != (pair[1].imag < point.imag)
    )
    return sum(cross(a - point, b - point) * (b - a).imag > 0 for a, b in passing) % 2 == 1
