"""The core of a polygon: what is left when it is eroded by a square.

Light stops a set depth into a wall. For a polygon, that is where a square around the point first
fits inside. The border of that core lies on the polygon's sides, moved inward until the square
just touches them, and on the squares around its reflex corners. So take all of those edges, cut
them where they cross, and keep the pieces along which the square does fit.
"""

from functools import lru_cache

import numpy as np

from retrolight.arrays import Mask
from retrolight.runtime.shadows.visibility import Points, cross, uncrossed

_SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])  # clockwise on screen
_PAIRS = 1 << 18  # of a point and a side, tested at a time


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
    start, stop = np.frombuffer(data, np.complex128).reshape(2, -1)
    span = stop - start
    inward = reach * (np.sign(-span.imag) + 1j * np.sign(span.real))
    following = span[np.abs(start - stop[:, None]).argmin(axis=1)]
    squares = stop[cross(span, following) < 0, None] + reach * _SQUARE
    around = np.stack([squares, np.roll(squares, -1, axis=1)]).reshape(2, -1)
    pieces = uncrossed(around[:, :0], np.hstack([[stop + inward, start + inward], around]))
    middles = np.array_split(pieces.mean(axis=0), pieces.shape[1] * len(span) // _PAIRS + 1)
    return pieces[:, np.concatenate([_fits(part, start, span, reach - 1e-6) for part in middles])]


def _fits(centres: Points, start: Points, span: Points, reach: float) -> Mask:
    """Whether a square around each point is inside the polygon."""
    offset = centres[:, None] - (start + span / 2)
    # A side meets a square unless x, y or the side's own normal separates them.
    meets = (
        (abs(offset.real) < reach + abs(span.real) / 2)
        & (abs(offset.imag) < reach + abs(span.imag) / 2)
        & (abs(cross(span, offset)) < reach * (abs(span.real) + abs(span.imag)))
    )
    level = (start.imag < centres.imag[:, None]) != ((start + span).imag < centres.imag[:, None])
    to_the_right = level & (cross(span, offset) * span.imag > 0)
    return np.asarray(~meets.any(axis=1) & (to_the_right.sum(axis=1) % 2 == 1))
