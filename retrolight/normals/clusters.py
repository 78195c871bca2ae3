"""Split a drawing into clusters: pixels of one colour that touch at a side or a corner.

The work is done on runs (unbroken stretches of one colour in a row), which are far fewer than
pixels. Pixels are numbered by their place in the flattened frames.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Mask, Plane, Words

Numbers: TypeAlias = NDArray[np.intp]


class Clusters(NamedTuple):
    """The clusters of some frames, numbered from 0."""

    starts: Numbers
    """The first pixel of each run, in reading order. Transparent pixels form runs too."""
    lengths: Numbers
    of_run: Numbers
    """The cluster of each run. For a transparent one it is `number`."""
    of_pixel: Numbers
    number: int
    """How many there are."""

    def total(self, per_run: NDArray[np.number] | None) -> NDArray[np.float64]:
        """For each cluster, the sum of a number that each run has, or else how many runs it has."""
        return np.asarray(np.bincount(self.of_run, per_run, self.number + 1)[:-1], np.float64)

    def summed(self, plane: Plane) -> NDArray[np.float64]:
        """For each cluster, the sum of its pixels' values."""
        return self.total(np.add.reduceat(plane.reshape(-1), self.starts))

    def any_pixel(self) -> Numbers:
        """One pixel of each cluster."""
        pixels = np.empty(self.number + 1, np.intp)
        pixels[self.of_run] = self.starts
        return pixels[:-1]


def clusters(words: Words, inside: Mask, joined: Mask | None = None) -> Clusters:
    """The clusters of (n, h, w) colours. Where `joined`, a pixel of a later frame is also in the
    cluster of the same pixel in the frame before.

    >>> words = np.uint32([[[1, 2, 2], [2, 1, 3]]])
    >>> clusters(words, words < 3).of_pixel
    array([0, 1, 1, 1, 0, 2])
    """
    _, height, width = words.shape
    begins = np.ones(words.shape, bool)
    begins[..., 1:] = (words[..., 1:] != words[..., :-1]) & inside[..., 1:]
    begins[..., 1:] |= inside[..., 1:] != inside[..., :-1]
    starts = np.flatnonzero(begins)
    lengths = np.diff(starts, append=words.size)
    run = np.repeat(np.arange(len(starts)), lengths)
    shown = inside.take(starts)
    # If two runs touch, one of them begins beside or just beyond the other, in the next row.
    first = starts[shown]
    row, column = np.divmod(first % (height * width), width)
    ones, others = [], []
    for step, valid in (-width, row > 0), (width, row < height - 1):
        for left, one in (0, first[valid]), (1, first[valid & (column > 0)]):
            other = one + (step - left)
            alike = (words.take(one) == words.take(other)) & inside.take(other)
            ones.append(run.take(one[alike]))
            others.append(run.take(other[alike]))
    if joined is not None:
        before = np.flatnonzero(joined)
        ones.append(run.take(before))
        others.append(run.take(before + height * width))
    labels = components(np.concatenate(ones), np.concatenate(others), len(starts))
    opaque = np.zeros(len(starts), bool)
    opaque[labels[shown]] = True
    count = int(np.count_nonzero(opaque))
    of_run = np.where(opaque, np.cumsum(opaque, dtype=np.intp) - 1, count).take(labels)
    return Clusters(starts, lengths, of_run, np.repeat(of_run, lengths), count)


def components(one: Numbers, other: Numbers, count: int) -> Numbers:
    """A number for each of `count` things, shared by those that a chain of these pairs joins.

    >>> components(np.array([0, 3]), np.array([1, 1]), 4).tolist()
    [0, 0, 1, 0]
    """
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(one)), (one, other)), (count, count))
    return csgraph.connected_components(graph, directed=False)[1].astype(np.intp)


def edges(words: Words, inside: Mask) -> tuple[Numbers, Numbers]:
    """The pixels whose right neighbour is opaque and has another colour, and the same for below."""
    across, down = np.zeros((2, *words.shape), bool)
    across[..., :-1] = (words[..., :-1] != words[..., 1:]) & inside[..., :-1] & inside[..., 1:]
    down[:, :-1] = (words[:, :-1] != words[:, 1:]) & inside[:, :-1] & inside[:, 1:]
    return np.flatnonzero(across), np.flatnonzero(down)
