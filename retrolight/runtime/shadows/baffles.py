"""Short edges inside walls, which keep light from running on along the inside of them.

Light goes a set depth into a wall, so each wall has a lit skin. Without baffles, a ray that enters
one face can follow that skin round a corner, and cut a spike into the wall of another room:

    room   |####| other room        A face is continued into the wall behind an inner corner, and
    -------+####+------------       likewise a side of the core beyond its corner. That shuts the
    #######:####:############       skin of one face off from that of the next.

A baffle is ignored for an eye that lies past its tip, on the far side of the skin that it crosses.
Such an eye sees that skin from the other side, and the baffle would cast a false shadow on it.
"""

from typing import NamedTuple

import numpy as np
import pygame

from retrolight.arrays import Ints, Mask
from retrolight.runtime.shadows import inset
from retrolight.runtime.shadows.visibility import Edges, Points, cross, crossings, ranges, split

LONGEST_BAFFLE = 3.25
"""As a multiple of the skin's depth. Only a baffle at a slanted corner is longer than 1."""

_EXACT = 64  # points that are within one part in this many of a pixel are the same
_CLOSE = 1 / _EXACT
_GENTLEST = 0.44  # the sine of the least turn that counts as a corner: a slope of 1 in 2 does


class Baffles(NamedTuple):
    """Each runs from a corner, its root, to its tip."""

    roots: Points
    tips: Points
    forward: Mask
    """Whether, as an edge, it starts at its root."""
    normals: Points
    """The normal of the face whose skin it crosses, pointing from its tip back toward its root."""

    def spliced(self, other: "Baffles", area: pygame.Rect) -> "Baffles":
        """These outside an area, and another's inside it."""
        if not (len(self.roots) or len(other.roots)):
            return self
        ours, theirs = ~self._rooted_in(area), other._rooted_in(area)
        pairs = zip(self, other, strict=True)
        return Baffles._make(np.concatenate([a[ours], b[theirs]]) for a, b in pairs)

    def _rooted_in(self, area: pygame.Rect) -> Mask:
        x, y = self.roots.real - 0.1237, self.roots.imag - 0.1237  # no corner is on such a line
        return (x > area.left) & (x < area.right) & (y > area.top) & (y < area.bottom)


_NONE = Baffles._make(np.empty(0, kind) for kind in (complex, complex, bool, complex))


def find(border: Points, core: Points, reach: float, joined: bool = False) -> Baffles:
    """The baffles of some walls, from the edges of their border and their core.

    Args:
        border: Clockwise.
        core: Anticlockwise.
        reach: How deep the skin is.
        joined: Whether `core` also has the cores of single shapes, buried in that of the whole.

    >>> ring = np.array([0, 30, 30 + 9j, 9 + 9j, 9 + 30j, 30j])
    >>> border = np.stack([ring, np.roll(ring, -1)])
    >>> find(border, border[:, :0], reach=4).tips.tolist()
    [(5+9j), (9+5j)]
    """
    edges = np.concatenate([border, core], axis=1)
    real = abs(edges[1] - edges[0]) > _CLOSE
    edges = edges[:, real]
    before, after = _corners(edges, int(real[: border.shape[1]].sum()), reach)
    if not len(before):
        return _NONE
    span = edges[1] - edges[0]
    roots, into, out_of = edges[1, before], *(span[n] / abs(span[n]) for n in (before, after))
    if joined:  # on both sides of a true corner, the core's square touches the border
        beside = np.concatenate([roots - into / 4, roots + out_of / 4])
        true = inset.within_reach(beside, border, reach + _CLOSE).reshape(2, -1).all(axis=0)
        roots, into, out_of = roots[true], into[true], out_of[true]
    roots, ways = np.concatenate([roots, roots]), np.concatenate([into, -out_of])
    others = np.concatenate([out_of, into])
    # Each is just long enough to cross the other side's skin, unless it leaves the wall sooner.
    sines, skin = cross(others, ways), reach * (abs(others.real) + abs(others.imag))
    spans = ways * (skin / np.maximum(abs(sines), skin / (LONGEST_BAFFLE * reach)))
    kept = np.ones(len(roots))
    np.minimum.at(kept, *crossings(np.stack([roots, roots + spans]), border, _CLOSE))
    forward = np.arange(len(roots)) < len(into)
    return Baffles(roots, roots + spans * kept, forward, -1j * others * np.sign(sines))


def _corners(edges: Points, faces: int, reach: float) -> tuple[Ints, Ints]:
    """The edges before and after each corner that needs baffles. The first are the faces."""
    start, stop = np.round(edges * _EXACT)
    order = start.argsort()
    first, last = (start[order].searchsorted(stop, side) for side in ("left", "right"))
    counts = last - first
    # Where two walls touch only at a point, two faces start there, and neither has a corner.
    counts[:faces] *= counts[:faces] == 1
    before, after = np.arange(len(stop)).repeat(counts), order[ranges(first, counts)]
    span = edges[1] - edges[0]
    into, out_of = span[before], span[after]
    turn = into.conj() * out_of
    sharp = (turn.imag < -_GENTLEST * abs(turn)) | (turn.imag < -1e-6) & (turn.real < 0)
    # Faces shorter than a tile are rubble, whose corners are not worth two more edges each. A
    # slope may come in short pieces, so at a slanted corner one long face is enough.
    slanted = abs(into.real * into.imag) + abs(out_of.real * out_of.imag) > _CLOSE
    long_in, long_out = abs(into) >= reach, abs(out_of) >= reach
    kept = sharp & ((before >= faces) | long_in & long_out | slanted & (long_in | long_out))
    return before[kept], after[kept]


class BaffledEdges(Edges):
    """Edges with baffles among them, each of which is there only for some eyes."""

    def __init__(self, edges: Edges, baffles: Baffles) -> None:
        # The sweep needs the baffles in pieces that cross no edge.
        whole = np.stack([baffles.roots, baffles.tips])
        others = np.concatenate([edges.ends[:, :-4], whole], axis=1)
        number, pieces = split(whole, *crossings(whole, others, 1e-7))
        super().__init__(np.where(baffles.forward[number], pieces, pieces[::-1]))
        self.ends = np.concatenate([self.ends[:, : len(number)], edges.ends], axis=1)
        self.boxes[len(number) :] = edges.boxes
        always = np.zeros(len(edges.boxes))
        self._tips = np.concatenate([baffles.tips[number], always])
        self._normals = np.concatenate([baffles.normals[number].conj(), always])

    def around(self, eye: complex, area: pygame.Rect) -> list[list[complex]]:
        numbers = np.array(area.collidelistall(self.boxes)[:-4], np.intp)
        present = numbers[self.present(numbers, np.array(eye))]
        return list(self.ends.take(present, axis=1).T.tolist())

    def present(self, numbers: Ints, eyes: Points) -> Mask:
        return np.asarray(((eyes - self._tips[numbers]) * self._normals[numbers]).real >= 0)
