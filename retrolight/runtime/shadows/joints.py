"""Make one wall of shapes that touch or overlap, such as a slope and the ground beneath it.

Light stops where it leaves a wall. If the side that two shapes share counted, each joint would cast
a tooth of shadow across the lit face. So the sides are cut wherever another shape meets them, and
the pieces with a wall on their outside are dropped.
"""

from typing import NamedTuple

import numpy as np

from retrolight.arrays import Ints
from retrolight.runtime.shadows import inset
from retrolight.runtime.shadows.visibility import Points, cross, neighbours, split

_TOUCH = 1 / 64  # pixels; shapes that are this close touch


class Joints(NamedTuple):
    """What becomes of some shapes when they are joined."""

    borders: list[Points]
    """For each shape, the pieces of its sides that face the open."""
    buried: Points
    """All the other pieces."""
    core: Points
    """Edges of the whole wall's core, where that is more than the cores of its shapes."""


def join(shapes: list[Points], reach: float) -> Joints:
    """Join shapes, each given as (2, n) sides that run clockwise.

    >>> lower, upper = np.array([0, 4 + 4j, 4j]), np.array([0, 4, 4 + 4j])
    >>> halves = [np.stack([ring, np.roll(ring, -1)]) for ring in (lower, upper)]
    >>> join(halves, reach=16).buried.T.tolist()
    [[0j, (4+4j)], [(4+4j), 0j]]
    """
    sides = np.concatenate(shapes, axis=1)
    owners = np.arange(len(shapes)).repeat([shape.shape[1] for shape in shapes])
    apart = Joints(shapes, sides[:, :0], sides[:, :0])
    if not sides.size or owners[0] == owners[-1]:
        return apart

    number, pieces = _cut(sides, owners)
    span = pieces[1] - pieces[0]
    outside = pieces.mean(axis=0) - 1j * _TOUCH * span / abs(span)
    piece, shape = inset.enclosing(outside, sides, owners)
    hidden = np.bincount(piece[shape != owners[number[piece]]], minlength=len(number)) > 0
    if not hidden.any():
        return apart

    border, buried = pieces[:, ~hidden], pieces[:, hidden]
    borders = np.split(border, owners[number[~hidden]].searchsorted(range(1, len(shapes))), axis=1)
    # The core differs only where its square lies across a joint, and touches sides near that.
    near = _near(border, buried, 2 * reach + 1)
    core = _near(inset.clear_pieces(near, reach), buried, reach) if near.size else near
    core = core[:, ~inset.within_reach(core.mean(axis=0), border, reach - _TOUCH)]
    inside = np.unique(inset.enclosing(core.mean(axis=0), sides, owners)[0])
    return Joints(borders, buried, core[:, inside])


def _near(edges: Points, others: Points, margin: float) -> Points:
    return edges[:, np.unique(neighbours(edges, others, margin)[0])]


def _cut(sides: Points, owners: Ints) -> tuple[Ints, Points]:
    """Split each side where one of another shape crosses it or starts on it."""
    mine, theirs = neighbours(sides, sides, _TOUCH)
    different = owners[mine] != owners[theirs]
    mine, theirs = mine[different], theirs[different]
    start, span = sides[0], sides[1] - sides[0]
    gap, across = start[theirs] - start[mine], cross(span[mine], span[theirs])
    across[abs(across) < 1e-9] = np.nan
    crossing, on_theirs = cross(gap, span[theirs]) / across, cross(gap, span[mine]) / across
    crossing[(on_theirs < 0) | (on_theirs > 1)] = np.nan
    corner, length = gap / span[mine], abs(span[mine])
    starting = np.where(abs(corner.imag) * length < _TOUCH, corner.real, np.nan)
    places = np.stack([crossing, starting])
    inner = abs(places - 0.5) < 0.5 - _TOUCH / length
    return split(sides, mine[inner.nonzero()[1]], places[inner])
