"""Shadows of walls under parallel light: each edge that faces away sweeps out a parallelogram."""

import numpy as np
import pygame

from retrolight.runtime.shadows.visibility import Points, Visible, cross, ranges

_CENTRE = 0.5 + 0.5j + 1.37e-4 + 2.23e-4j  # slightly off, so that no pixel lies exactly on a side


def sunlit(edges: Points, throw: complex, area: pygame.Rect) -> Visible:
    """The pixels of an area that no edge covers when it is moved by `throw`.

    >>> area = pygame.Rect(0, 0, 5, 2)
    >>> sunlit(np.array([[1 + 0j], [1 + 1j]]), 2, area).mask(area, np.uint8(1))
    array([[1, 0, 0, 1, 1],
           [1, 1, 1, 1, 1]], dtype=uint8)
    """
    width, height = area.size
    start, stop = edges - (complex(*area.topleft) + _CENTRE)
    corners = cross(throw, np.array([0, width, height * 1j, width + height * 1j]) - (1 + 1j) / 2)
    first, last = cross(throw, start), cross(throw, stop)
    casting = (first < last) & (last >= corners.min()) & (first <= corners.max())
    start, stop = start[casting], stop[casting]
    ring = np.stack([start, stop, stop + throw, start + throw, start])
    tail, head = ring[:-1].ravel(), ring[1:].ravel()

    # Where each side crosses the middle of each row. All the parallelograms run the same way
    # round, so along a row a pixel is in shadow while the crossings up and down do not cancel.
    top, bottom = (np.ceil(end.imag).clip(0, height).astype(np.intp) for end in (tail, head))
    counts = abs(bottom - top)
    side, row = np.arange(len(tail)).repeat(counts), ranges(np.minimum(top, bottom), counts)
    slope = (head - tail).real / ((head - tail).imag + (counts == 0) * 1e300)
    column = np.ceil(tail.real[side] + (row - tail.imag[side]) * slope[side]).clip(0, width)
    crossings = np.sort(2 * (row * width + column.astype(np.intp)) + (bottom > top)[side])
    shaded = np.cumsum(2 * (crossings & 1) - 1) != 0
    changes = crossings[np.diff(shaded, prepend=False)] >> 1
    ends = np.concatenate([[0, 0], changes, [width * height] * 2])
    return Visible(area, np.diff(ends).astype(np.intp))
