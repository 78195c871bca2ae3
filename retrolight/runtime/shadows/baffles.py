"""Short edges inside walls, which keep light from running on along the inside of them.

Light goes a set depth into a wall, so each wall has a lit skin. Without baffles, a ray that enters
one face can follow that skin round a corner, and cut a spike into the wall of another room:

    room   |####| other room        A face is continued into the wall behind an inner corner, and
    -------+####+------------       likewise a side of the core beyond its corner. That shuts the
    #######:####:############       skin of one face off from that of the next.

A baffle stops only the eyes that are behind its far end. Others can see the skin that it crosses.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Ints, Mask
from retrolight.runtime.shadows.visibility import Edges, Points, cross, ranges

_DIRECTIONS = (1, 1j, -1, -1j)
_EXACT = 64  # points that are within one part in this many of a pixel are the same
_CLOSE = 1 / _EXACT

_Reals: TypeAlias = NDArray[np.floating]


class Baffles(NamedTuple):
    """Each runs from a corner, its root, to its tip."""

    roots: Points
    tips: Points
    forward: Mask
    """Whether, as an edge, it starts at its root."""

    def spliced(self, other: "Baffles", area: pygame.Rect) -> "Baffles":
        """These outside an area, and another's inside it."""
        ours, theirs = ~self._rooted_in(area), other._rooted_in(area)
        pairs = zip(self, other, strict=True)
        return Baffles._make(np.concatenate([a[ours], b[theirs]]) for a, b in pairs)

    def _rooted_in(self, area: pygame.Rect) -> Mask:
        x, y = self.roots.real - 0.125, self.roots.imag - 0.125  # no corner is on an eighth
        return (x > area.left) & (x < area.right) & (y > area.top) & (y < area.bottom)


def find(shapes: list[tuple[Points, Points]], reach: float) -> Baffles:
    """The baffles of some shapes, each a border and a core. One with a slanted side gets none.

    >>> ring = np.array([0, 30, 30 + 9j, 9 + 9j, 9 + 30j, 30j])
    >>> border = np.stack([ring, np.roll(ring, -1)])
    >>> find([(border, border[:, :0])], reach=4).tips.tolist()
    [(5+9j), (9+5j)]
    """
    found = [Baffles(np.empty(0, complex), np.empty(0, complex), np.empty(0, bool))]
    for border, core in shapes:
        span = border[1] - border[0]
        if (border.shape[1] > 4 or core.size) and not (span.real * span.imag).any():
            found.append(_of_shape(border, core, reach))
    return Baffles._make(np.concatenate(parts) for parts in zip(*found, strict=True))


def _of_shape(border: Points, core: Points, reach: float) -> Baffles:
    # Faces shorter than a tile are rubble, whose corners are not worth two more edges each.
    faces = border[:, abs(border[1] - border[0]) >= reach]
    edges = np.concatenate([faces, core[:, abs(core[1] - core[0]) > _CLOSE]], axis=1)
    start, stop = np.round(edges * _EXACT)
    order = start.argsort()
    first, last = (start[order].searchsorted(stop, side) for side in ("left", "right"))
    # Where two walls touch only at a point, two edges start there, and neither has a corner.
    every = np.sort(np.round(border[0] * _EXACT))
    touching = every.searchsorted(stop, "right") - every.searchsorted(stop) > 1
    before = np.flatnonzero((last - first == 1) & ~touching)
    after = order[first[before]]
    heading = np.sign((stop - start).real) + 1j * np.sign((stop - start).imag)
    turns = cross(heading[before], heading[after]) < 0
    before, after = before[turns], after[turns]
    roots = np.tile(edges[1, before], 2)
    ways = np.concatenate([heading[before], -heading[after]])
    lengths = np.full(len(roots), reach)
    np.minimum.at(lengths, *_meetings(roots, ways, lengths, border))
    return Baffles(roots, roots + ways * lengths, np.arange(len(roots)) < len(before))


def _meetings(roots: Points, ways: Points, lengths: _Reals, edges: Points) -> tuple[Ints, _Reals]:
    """Which level or upright rays meet an edge before their end, and how far along, once for each.

    Level and upright edges are sorted, so that a ray looks only at those within its length.
    """
    span = edges[1] - edges[0]
    slanted = abs(span.real * span.imag) > 1e-6
    found = []
    for way in _DIRECTIONS:  # turn everything so that the rays run to the right
        rays, turned = np.flatnonzero(ways == way), edges[:, ~slanted] / way
        start, stop = turned[:, abs(turned[1].imag - turned[0].imag) > _CLOSE]
        order, points = start.real.argsort(), roots[rays] / way
        x, (low, high) = start.real[order], np.sort([start.imag[order], stop.imag[order]], axis=0)
        first, last = (
            x.searchsorted(points.real + gap) for gap in (_CLOSE, lengths[rays] - _CLOSE)
        )
        counts = np.maximum(last - first, 0)
        ray, edge = np.arange(len(rays)).repeat(counts), ranges(first, counts)
        met = (low[edge] - _CLOSE < points.imag[ray]) & (points.imag[ray] < high[edge] + _CLOSE)
        found.append((rays[ray[met]], x[edge[met]] - points.real[ray[met]]))
    if slanted.any():
        gap, across = edges[0, slanted] - roots[:, None], cross(ways[:, None], span[slanted])
        along, place = cross(gap, span[slanted]) / across, cross(gap, ways[:, None]) / across
        met = (along > 0) & (along < lengths[:, None]) & (place >= 0) & (place <= 1)
        found.append((met.nonzero()[0], along[met]))
    numbers, distances = zip(*found, strict=True)
    return np.concatenate(numbers), np.concatenate(distances)


def _cut_at_crossings(baffles: Baffles, others: Points) -> tuple[Ints, Points]:
    """The baffles in pieces that cross no edge, which the sweep needs, and whose piece each is."""
    roots, tips, forward = baffles
    lengths, every = abs(tips - roots), np.arange(len(roots))
    ways = np.round((tips - roots) / lengths)
    crossed, at = _meetings(roots, ways, lengths, np.concatenate([others, [roots, tips]], axis=1))
    number, along = (
        np.concatenate([every, every, crossed]),
        np.concatenate([0 * lengths, lengths, at]),
    )
    order = np.lexsort((along, number))
    number, points = number[order], (roots[number] + ways[number] * along)[order]
    real = (number[1:] == number[:-1]) & (abs(np.diff(points)) > 1e-9)
    ends, number = np.stack([points[:-1], points[1:]])[:, real], number[1:][real]
    return number, np.where(forward[number], ends, ends[::-1])


class BaffledEdges(Edges):
    """Edges with baffles among them, each of which is there only for some eyes."""

    def __init__(self, edges: Edges, baffles: Baffles) -> None:
        number, pieces = _cut_at_crossings(baffles, edges.ends[:, :-4])
        roots, tips = baffles.roots[number], baffles.tips[number]
        super().__init__(pieces)
        self.ends = np.concatenate([self.ends[:, : len(roots)], edges.ends], axis=1)
        self.boxes[len(roots) :] = edges.boxes
        self._pairs += edges._pairs
        always = np.zeros(len(edges.boxes))
        self._tips, self._ways = np.append(tips, always), np.append(roots - tips, always).conj()

    def around(self, eye: complex, area: pygame.Rect) -> list[list[complex]]:
        numbers = np.array(area.collidelistall(self.boxes)[:-4], np.intp)
        return [self._pairs[n] for n in numbers[self.present(numbers, np.array(eye))].tolist()]

    def present(self, numbers: Ints, eyes: Points) -> Mask:
        return np.asarray(((eyes - self._tips[numbers]) * self._ways[numbers]).real >= 0)
