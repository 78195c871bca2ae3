"""What can be seen from a point: an exact angular sweep, for many points at once.

The ends of the edges cut the circle into wedges. Within a wedge one edge is nearest throughout, so
those edges make a polygon, and the polygon is filled row by row. Every step is one array operation
over all the eyes, and the cost of filling does not grow with the number of edges.

Points are complex numbers, x + yj, with y down.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, compress, pairwise
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Ints, Mask
from retrolight.runtime.checks import FAR
from retrolight.runtime.planes import cut

S = TypeVar("S", bound=np.generic)
Points: TypeAlias = NDArray[np.complex128]
_Reals: TypeAlias = NDArray[np.floating]

_BATCH = 128  # edges
# A square around the world, so that each wedge ends somewhere.
_HORIZON = (
    8.0 * FAR * np.array([[1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j], [1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j]])
)
_EVERYWHERE = pygame.Rect(-3 * FAR, -3 * FAR, 6 * FAR, 6 * FAR)
_TURN = 2 * math.tau  # each eye's angles get their own stretch of the number line


class Edges:
    """Straight edges, each of which stops the eyes that see it run clockwise on screen."""

    def __init__(self, ends: Points) -> None:
        """`ends` is (2, n): where each edge starts, and where it stops."""
        self.ends = np.concatenate([ends, _HORIZON], axis=1)
        start, stop = np.ascontiguousarray(ends).view(np.float64).reshape(2, -1, 2)
        low, high = np.floor(np.minimum(start, stop)) - 1, np.ceil(np.maximum(start, stop)) + 1
        boxes = np.concatenate([low, high - low], axis=1).astype(np.intp).tolist()
        self.boxes = [*map(pygame.Rect, boxes), *[_EVERYWHERE] * 4]

    def near(self, area: pygame.Rect) -> list[list[complex]]:
        """The start and stop of each edge that may touch an area."""
        numbers = area.collidelistall(self.boxes)[:-4]
        return list(self.ends.take(numbers, axis=1).T.tolist()) if numbers else []

    def around(self, eye: complex, area: pygame.Rect) -> list[list[complex]]:
        """`near`, without the edges that are not there for an eye."""
        return self.near(area)

    def present(self, numbers: Ints, eyes: Points) -> Mask | None:
        """Which of some edges are there for their eyes. `None` means all of them."""
        return None

    def facing(self, eye: complex) -> Mask:
        """Which edges stop an eye."""
        return np.asarray(cross(self.ends[0] - eye, self.ends[1] - eye) > 0)

    def spliced(self, other: "Edges", area: pygame.Rect) -> "Edges":
        """These edges outside an area, and another's inside it."""
        outside = [part for ends in self._across(area)[1] for part in _cut(ends, area)[::2]]
        whole, across = other._across(area)
        inside = [*whole, *(_cut(ends, area)[1] for ends in across)]
        parts = [part for part in chain(outside, inside) if abs(part[0] - part[1]) > 1e-9]
        made = Edges(np.array(parts, np.complex128).reshape(-1, 2).T)
        # The many that are far away keep their boxes, which are slow to make.
        far = np.ones(len(self.boxes), bool)
        far[area.collidelistall(self.boxes)] = False
        made.ends = np.concatenate([self.ends.compress(far, axis=1), made.ends], axis=1)
        made.boxes[:0] = compress(self.boxes, far.tolist())
        return made

    def _across(self, area: pygame.Rect) -> tuple[list[list[complex]], list[list[complex]]]:
        """The edges of `near` that are wholly inside an area, and the rest of them."""
        numbers = area.collidelistall(self.boxes)[:-4]
        found: tuple[list[list[complex]], list[list[complex]]] = [], []
        for number, ends in zip(numbers, self.ends.take(numbers, axis=1).T.tolist(), strict=True):
            found[not area.contains(self.boxes[number])].append(ends)
        return found


def _cut(ends: list[complex], area: pygame.Rect) -> list[tuple[complex, complex]]:
    """The parts of an edge before it enters an area, within it, and after it leaves it."""
    start, stop = ends
    span, enter, leave = stop - start, 0.0, 1.0
    # Walls lie on quarter pixels, so no edge runs along a side that is moved by an eighth.
    near = complex(area.x + 0.125, area.y + 0.125) - start
    for side, size, step in (near.real, area.w, span.real), (near.imag, area.h, span.imag):
        one, other = side / (step or 1e-30), (side + size) / (step or 1e-30)
        enter, leave = max(enter, min(one, other)), min(leave, max(one, other))
    if enter >= leave:
        return [(start, stop), (stop, stop), (stop, stop)]
    first, last = start + enter * span, stop if leave == 1 else start + leave * span
    return [(start, first), (first, last), (last, stop)]


class Sight(NamedTuple):
    """A question about shadows: what of `window` is visible from pixel (x, y)?"""

    x: int
    y: int
    bounds: pygame.Rect
    """All that may ever be asked about from there."""
    window: pygame.Rect


class Visible(NamedTuple):
    """The visible pixels of an area, as the lengths of hidden and visible runs in turn."""

    area: pygame.Rect
    runs: Ints

    def mask(self, window: pygame.Rect, lit: S) -> NDArray[S]:
        """A new array over a window of the area: `lit` where visible, else 0."""
        area, runs = self
        values = _alternating(lit, len(runs).bit_length())[: len(runs)]
        whole = values.repeat(runs).reshape(area.h, area.w)
        return whole if window == area else whole[cut(window, area)]


@lru_cache(maxsize=64, typed=True)
def _alternating(lit: np.generic, bits: int) -> NDArray[Any]:
    return np.tile(np.array([0, lit], lit.dtype), 1 << bits - 1)


def sweep(
    eyes: Sequence[complex], areas: Sequence[pygame.Rect], edges: Edges, two_way: Mask | None = None
) -> list[Visible]:
    """The pixels of each area whose centres can be seen from its eye.

    The edges that `two_way` marks stop an eye from either side.

    >>> area, edges = pygame.Rect(0, 0, 4, 2), Edges(np.array([[2 + 0j], [2 + 1j]]))
    >>> sweep([0.6 + 0.51j], [area], edges)[0].mask(area, np.uint8(1))
    array([[1, 1, 0, 0],
           [1, 1, 1, 0]], dtype=uint8)
    """
    near, origins, layout, start = [], list[complex](), list[int](), 0
    for eye, area in zip(eyes, areas, strict=True):
        x, y, width, height = area
        near.append(area.union(eye.real - 1, eye.imag - 1, 3, 3).collidelistall(edges.boxes))
        origins += eye, eye - complex(x + 0.5, y + 0.5)
        # The areas are laid end to end, a little apart.
        layout += width, height, start, start + width * height
        start += width * height + 2
    world, local = np.array(origins).reshape(-1, 2).T
    counts = list(map(len, near))
    owner = np.arange(len(near)).repeat(counts)
    numbers, seen_from = np.fromiter(chain(*near), np.intp, len(owner)), world.repeat(counts)
    ends = edges.ends.take(numbers, axis=1) - seen_from
    turning = cross(ends[0], ends[1])
    if two_way is not None:
        behind = two_way.take(numbers) & (turning < 0)
        ends, turning = np.where(behind, ends[::-1], ends), np.where(behind, -turning, turning)
    facing = turning > 1e-9
    if (present := edges.present(numbers, seen_from)) is not None:
        facing &= present
    owner, corners = _polygons(owner[facing], ends.compress(facing, axis=1), turning[facing])
    runs = _fill(owner, corners + local.take(owner), np.array(layout, np.float64).reshape(-1, 4).T)
    return list(map(Visible, areas, runs))


def _polygons(owner: Ints, ends: Points, turning: _Reals) -> tuple[Ints, Points]:
    """The corners of what each eye sees, clockwise from due left.

    The edges face their eyes and are relative to them. `turning` is the cross product of the ends.
    """
    # Along a unit vector u, an edge's line is 1 / (u * reciprocal).real away.
    reciprocal = (ends[1] - ends[0]).conj() * (1j / turning)
    angles = np.arctan2(ends.imag, ends.real)
    # An edge across the seam on the left becomes two.
    (split,) = (angles[1] < angles[0] - 1e-9).nonzero()
    kept = np.concatenate([np.arange(len(owner)), split])
    angles, reciprocal = angles.take(kept, axis=1), reciprocal.take(kept)
    angles[1, split], angles[0, len(owner) :] = math.pi, -math.pi
    owner = owner.take(kept)
    angles += owner * _TURN

    cuts, (first, last) = _distinct(angles)
    counts = np.maximum(last - first, 0)
    edge, wedge = np.arange(len(kept)).repeat(counts), ranges(first, counts)
    rays = np.exp(cuts * 1j)
    rays.imag[abs(rays.imag) < 1e-10] = 0  # each polygon must start and end on the same row
    nearness = (reciprocal.take(edge) * (rays[:-1] + rays[1:]).take(wedge)).real.copy()
    nearest = np.zeros(len(cuts))
    np.maximum.at(nearest, wedge, nearness)
    (won,) = (nearness == nearest.take(wedge)).nonzero()
    winner = np.full(len(cuts) + 1, -1)  # before each cut; none between one eye and the next
    winner[1:][wedge.take(won)] = edge.take(won)

    # Where the nearest edge changes, the polygon has a corner on each of the two.
    change = (winner[1:] != winner[:-1]).nonzero()[0].repeat(2)
    side = change.copy()
    side[1::2] += 1
    edge = winner.take(side)
    real = edge >= 0
    edge, rays = edge[real], rays.take(change[real])
    return owner.take(edge), rays * (1 / np.maximum((rays * reciprocal.take(edge)).real, 1e-11))


def _distinct(values: _Reals) -> tuple[_Reals, Ints]:
    """`np.unique(values, return_inverse=True)`, in a third of the time."""
    order = values.argsort(axis=None)
    ordered = values.take(order)
    (starts,) = np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]).nonzero()
    numbers = np.empty(len(order), np.intp)
    numbers[order] = np.arange(len(starts) - 1).repeat(starts[1:] - starts[:-1])
    return ordered.take(starts[:-1]), numbers.reshape(values.shape)


def _fill(owner: Ints, corners: Points, layout: _Reals) -> list[Ints]:
    """Even-odd filling: sort the places where each polygon crosses the middle of each row.

    `layout` has the width, height, first place and end of each eye's area. A place counts pixels
    along the rows, so the places of one side are the rounded terms of an arithmetic progression.
    """
    rows = _clipped(np.ceil(corners.imag), 0, layout[1].take(owner))
    (sides,) = ((rows[1:] != rows[:-1]) & (owner[1:] == owner[:-1])).nonzero()
    width, _, start, _ = layout.take(owner.take(sides), axis=1)
    corner = corners.take(sides)
    span = corners[1:].take(sides) - corner
    slope = span.real / span.imag + 1e-30
    one, other = rows.take(sides), rows[1:].take(sides)
    top, bottom = np.minimum(one, other), np.maximum(one, other)

    # Most crossings are to the left or the right of the area. Find the rows where they are not.
    left = corner.imag - (corner.real + 0.5) / slope
    right = left + width / slope
    enter = _clipped(np.ceil(np.minimum(left, right)), top, bottom)
    leave = _clipped(np.ceil(np.maximum(left, right)), top, bottom)
    column = corner.real + (enter - corner.imag) * slope

    # A crossing on the left counts at the start of its row, and one on the right at the start of
    # the next. Two at one place cancel, so sorting the ends of such stretches pairs what is left.
    before, after = start + (slope < 0), start + (slope > 0)
    ends = np.concatenate([top + before, enter + before, leave + after, bottom + after])
    ends.sort()
    widths, starts = width.repeat(2), start.repeat(2)

    firsts = np.concatenate(
        [start + enter * width + column, starts + (ends[::2] - starts) * widths]
    )
    steps = np.concatenate([width + _clipped(slope, -width, width), widths])
    counts = np.concatenate([leave - enter, ends[1::2] - ends[::2]]).astype(np.intp)
    crossed = steps.repeat(counts)
    crossed *= np.arange(len(crossed), dtype=np.float64)
    crossed += (firsts - steps * (counts.cumsum() - counts)).repeat(counts)
    np.ceil(crossed, out=crossed)

    kind = np.int32 if layout[3, -1] < 2**31 else np.int64  # the narrower sorts twice as fast
    places = np.concatenate([crossed, layout[2], layout[3]], dtype=kind, casting="unsafe")
    places.sort()
    runs = np.subtract(places[1:], places[:-1]).astype(np.intp)
    bounds = [*places.searchsorted(layout[2].astype(kind)).tolist(), len(places)]
    return [runs[low : high - 1] for low, high in pairwise(bounds)]


def _clipped(values: _Reals, low: _Reals | float, high: _Reals) -> _Reals:
    """`np.clip`, which takes longer to check its arguments than this takes to run."""
    return np.minimum(np.maximum(values, low), high)


def ranges(starts: Ints, counts: Ints) -> Ints:
    """`range(start, start + count)` for each start and count, end to end."""
    values: Ints = (starts + counts - counts.cumsum()).repeat(counts)
    values += np.arange(len(values))
    return values


def uncrossed(straight: Points, slanted: Points) -> Points:
    """Both sets of edges, cut wherever a slanted one crosses another: the sweep needs that."""
    edges, fixed = np.concatenate([straight, slanted], axis=1), straight.shape[1]
    start, span = edges[0], edges[1] - edges[0]
    mine, theirs = neighbours(slanted, edges, 0)
    mine += fixed
    gap, across = start[theirs] - start[mine], cross(span[mine], span[theirs])
    across[across == 0] = np.nan
    t, u = cross(gap, span[theirs]) / across, cross(gap, span[mine]) / across
    met = (t > 1e-9) & (t < 1 - 1e-9) & (u > 1e-9) & (u < 1 - 1e-9)
    also = met & (theirs < fixed)
    return split(edges, np.append(mine[met], theirs[also]), np.append(t[met], u[also]))[1]


def crossings(edges: Points, others: Points, margin: float) -> tuple[Ints, _Reals]:
    """Which edges meet one of some others, and at what place from 0 to 1, once for each meeting.

    The others count as a margin longer at each end, and the edges as a margin shorter.
    """
    mine, theirs = neighbours(edges, others, margin)
    span, their_span = (edges[1] - edges[0])[mine], (others[1] - others[0])[theirs]
    gap, across = others[0, theirs] - edges[0, mine], cross(span, their_span)
    across[abs(across) < 1e-9] = np.nan
    place, their_place = cross(gap, their_span) / across, cross(gap, span) / across
    met = (0.5 - abs(place - 0.5)) * abs(span) > margin
    met &= (0.5 - abs(their_place - 0.5)) * abs(their_span) > -margin
    return mine[met], place[met]


def split(edges: Points, numbers: Ints, places: _Reals) -> tuple[Ints, Points]:
    """Cut the numbered edges at places from 0 to 1. Returns whose each piece is, and the pieces."""
    (start, stop), every = edges, np.arange(edges.shape[1])
    edge = np.concatenate([every, every, numbers])
    part = np.concatenate([np.zeros(len(every)), np.ones(len(every)), places])
    order = np.lexsort((part, edge))
    edge, part = edge[order], part[order]
    points = start[edge] * (1 - part) + stop[edge] * part  # exact at both ends
    real = (edge[:-1] == edge[1:]) & (points[:-1] != points[1:])
    return edge[1:][real], np.stack([points[:-1], points[1:]])[:, real]


def neighbours(edges: Points, others: Points, margin: float) -> tuple[Ints, Ints]:
    """The numbers of each edge and each other whose boxes are within a margin of one another.

    Edges are taken in batches from left to right, each against only the others in its columns.
    """
    (left, right), (top, bottom) = np.sort(edges.real, axis=0), np.sort(edges.imag, axis=0)
    reach = np.array([[-margin], [margin]])
    x, y = np.sort(others.real, axis=0) + reach, np.sort(others.imag, axis=0) + reach
    order, none = left.argsort(), np.empty(0, np.intp)
    mine, theirs = [none], [none]
    for first in range(0, len(order), _BATCH):
        some = order[first : first + _BATCH, None]
        near = np.flatnonzero((x[1] >= left[some[0]]) & (x[0] <= right[some].max()))
        rows, columns = np.nonzero(
            (left[some] <= x[1, near])
            & (right[some] >= x[0, near])
            & (top[some] <= y[1, near])
            & (bottom[some] >= y[0, near])
        )
        mine.append(some[rows, 0])
        theirs.append(near[columns])
    return np.concatenate(mine), np.concatenate(theirs)


def cross(a: Any, b: Any) -> Any:
    """The cross product of two vectors: positive if `b` is clockwise from `a` on screen."""
    return (a.conjugate() * b).imag
