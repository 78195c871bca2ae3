"""The core of a polygon: what is left when it is eroded by a square.

Light stops a set depth into a wall. For a polygon, that is where a square around the point first
fits inside. The border of that core lies on the polygon's sides, moved inward until the square
just touches them, and on the squares around its reflex corners. So take all of those edges, cut
them where they cross, and keep the pieces along which the square does fit.
"""

from functools import lru_cache

import numpy as np

from retrolight.arrays import Ints, Mask
from retrolight.runtime.shadows.visibility import Points, cross, neighbours, uncrossed

_SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])  # clockwise on screen
_OVERSHOOT = 1e-3  # so that an edge which ends on another crosses it, and cuts it


def core(sides: Points, reach: float) -> Points:
    """The edges of the core, anticlockwise, from (2, n) sides that run clockwise.

    >>> square = 10 * np.stack([_SQUARE, np.roll(_SQUARE, -1)])
    >>> core(square, 4)[0].round()
    array([ 6.-6.j,  6.+6.j, -6.+6.j, -6.-6.j])
    """
    if not sides.size or min(np.ptp(sides.real), np.ptp(sides.imag)) <= 2 * reach:
        return np.empty((2, 0), np.complex128)
    return _core(np.ascontiguousarray(sides).tobytes(), reach)


@lru_cache(maxsize=256)
def _core(data: bytes, reach: float) -> Points:
    sides = np.frombuffer(data, np.complex128).reshape(2, -1)
    pieces = clear_pieces(sides, reach)
    return pieces[:, enclosing(pieces.mean(axis=0), sides, np.zeros(sides.shape[1], np.intp))[0]]


def clear_pieces(sides: Points, reach: float) -> Points:
    """The edges along which a square touches some sides from within, and crosses none of them."""
    start, stop = sides
    span = stop - start
    inward = reach * (np.sign(-span.imag) + 1j * np.sign(span.real))
    following = span[np.abs(start - stop[:, None]).argmin(axis=1)]
    squares = stop[cross(span, following) < 0, None] + reach * _SQUARE
    around = np.stack([squares, np.roll(squares, -1, axis=1)]).reshape(2, -1)
    beyond = _OVERSHOOT * span / abs(span)
    moved = [stop + inward + beyond, start + inward - beyond]
    pieces = uncrossed(around[:, :0], np.hstack([moved, around]))
    return pieces[:, ~within_reach(pieces.mean(axis=0), sides, reach - 1e-6)]


def within_reach(centres: Points, sides: Points, reach: float) -> Mask:
    """Whether a square around each point meets any of the sides."""
    point, side = neighbours(np.stack([centres, centres]), sides, reach)
    span, offset = (sides[1] - sides[0])[side], centres[point] - sides[0, side]
    # A side whose box meets a square meets it too, unless the side's own normal separates them.
    meets = abs(cross(span, offset)) < reach * (abs(span.real) + abs(span.imag))
    return np.bincount(point[meets], minlength=len(centres)) > 0


def enclosing(points: Points, sides: Points, owners: Ints) -> tuple[Ints, Ints]:
    """The numbers of each point and each shape that it is in. `owners` has each side's shape."""
    # Even-odd: count the sides that a ray crosses on its way up from the point.
    rays = np.stack([points, points.real + 1j * sides.imag.min(initial=0)])
    point, side = neighbours(rays, sides, 0)
    (start, stop), at = sides[:, side], points[point]
    spanned = (start.real < at.real) != (stop.real < at.real)
    above = spanned & (cross(stop - start, at - start) * (stop - start).real > 0)
    shapes = int(owners.max(initial=0)) + 1
    pairs, counts = np.unique(point[above] * shapes + owners[side[above]], return_counts=True)
    return np.divmod(pairs[counts % 2 == 1], shapes)
