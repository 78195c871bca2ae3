"""The rays along which height shadows are traced, as tables of indices.

Around a light, ring r is the square of pixels that are r away in x or in y. A ray takes one sample
from each ring. A ring twice as far out needs twice as many rays, so the rings are grouped in
octaves, and each ray of an octave continues the nearest ray of the octave before.

The rays do not depend on a light's radius or on the view. So any lights can be traced together, and
shadows hold still while a light pulses or the view scrolls.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Ints
from retrolight.cache import WIDEST_LIGHT, Cache

LOG_STEPS = 1024
"""Steps of a logarithm in one doubling."""

_FIRST_OCTAVE = 40  # rings
_FIRST_SPOKES = 64  # its rays from an axis to a corner: 1.6 to a pixel, in an octave's last ring
_MATCHED = 3  # a pixel takes the ray that best follows its own line to the light for this far
_GRID = 40  # fans end on these lines, so that one serves a light for a while as it moves
_STRIP = 10_000  # entries worked out at a time: larger arrays cost more in page faults than in sums

Box: TypeAlias = tuple[int, int, int, int]
_FANS: "Cache[Box, Fan]" = Cache(2_000_000)


class Octave(NamedTuple):
    """Some rings, and the rays through them."""

    first_ring: int
    start: int
    """The number of samples in the octaves before."""
    samples: Ints
    """(rings, rays): a pixel of the fan's box, or one past the last if the ray is outside it."""
    parents: Ints
    """For each ray, the one that it continues."""


class Fan(NamedTuple):
    """Rays through a box of offsets from a light."""

    box: pygame.Rect
    octaves: list[Octave]
    size: int
    """The number of samples."""
    before: Ints
    """For each pixel, the sample on its ray that is one ring nearer to the light."""
    log_distance: NDArray[np.int16]


def last_ring(offsets: pygame.Rect) -> int:
    """The farthest ring that some offsets reach.

    >>> last_ring(pygame.Rect(-2, -1, 4, 5))
    3
    """
    return max(-offsets.left, -offsets.top, offsets.right - 1, offsets.bottom - 1, 1)


def square(ring: int) -> pygame.Rect:
    """The offsets up to a ring."""
    return pygame.Rect(-ring, -ring, 2 * ring + 1, 2 * ring + 1)


def square_box(width: int) -> Box:
    """The box of a fan that serves every light up to some width that has no `own_box`."""
    left, top, side, _ = square(-(-max(min(width, WIDEST_LIGHT) // 2, 1) // _GRID) * _GRID)
    return left, top, side, side


def own_box(offsets: pygame.Rect) -> Box | None:
    """The box of a fan over little more than some offsets, if a square one would be too large."""
    if last_ring(offsets) <= WIDEST_LIGHT // 2:
        return None
    step = 2 * _GRID
    left, top = (side // step * step for side in offsets.topleft)
    right, bottom = (-(-side // step) * step for side in offsets.bottomright)
    return left, top, right - left, bottom - top


def over(box: Box) -> Fan:
    """The fan over a box, which is kept for later frames."""
    return _FANS.get(box) or _FANS.keep(box, _made(pygame.Rect(box)), box[2] * box[3])


def _made(box: pygame.Rect) -> Fan:
    x = np.arange(box.left, box.right, dtype=np.int32)
    y = np.arange(box.top, box.bottom, dtype=np.int32)[:, None]
    steep = abs(y) > abs(x)
    out, across = np.where(steep, y, x), np.where(steep, x, y)
    side, ring = np.uint8(2) * steep + (out < 0), np.maximum(abs(out), 1)

    # The octaves are made from the outside in, since each must hold the parents of the next.
    spans = _octave_rings(int(ring.min()) - 1, int(ring.max()))
    before, size = np.empty(ring.shape, np.intp), 0
    octaves: list[Octave] = []
    outer, outer_spokes = np.empty(0, np.intp), 1
    for rings, spokes in reversed(spans):
        here = (ring > rings.start) & (ring <= rings.stop)
        # A ray's name is 4 * its slope, in steps of 1 / spokes, plus its side of the ring.
        pixels = np.stack([ring[here], across[here]])
        strips = np.array_split(pixels, pixels.shape[1] // _STRIP + 1, axis=1)
        own = 4 * np.concatenate([_best_slopes(some, spokes) for some in strips]) + side[here]
        inherited = 4 * _rounded((outer >> 2) * (spokes / outer_spokes)) + (outer & 3)
        names, rays = _numbered(np.concatenate([own, inherited]))
        before[here] = size + (ring[here] - 1 - rings.start) * len(names) + rays[: len(own)]
        if octaves:
            octaves[-1] = octaves[-1]._replace(parents=rays[len(own) :])
        octaves.append(Octave(rings.start, size, _samples(box, rings, names, spokes), outer[:0]))
        outer, outer_spokes, size = names, spokes, size + octaves[-1].samples.size
    logs = np.rint(LOG_STEPS / 2 * np.log2(np.maximum(x * 1.0 * x + y * 1.0 * y, 0.25)))
    return Fan(box, octaves[::-1], size, before, logs.clip(None, 14 * LOG_STEPS).astype(np.int16))


def _octave_rings(start: int, stop: int) -> list[tuple[range, int]]:
    """Split a range of rings into octaves, each with the number of rays from its axis to a corner.

    That number is odd, so that no ray passes exactly between two pixels.

    >>> _octave_rings(20, 90)
    [(range(20, 41), 65), (range(41, 81), 129), (range(81, 90), 257)]
    """
    spans, last = [], _FIRST_OCTAVE
    while start < stop:
        if start <= last:
            spans.append(
                (range(start, min(last + 1, stop)), _FIRST_SPOKES * last // _FIRST_OCTAVE + 1)
            )
            start = last + 1
        last *= 2
    return spans


def _best_slopes(pixels: Ints, spokes: int) -> Ints:
    """Of the two rays beside each pixel, the one that meets more of the pixels on its own line.

    `pixels` is (2, n): the ring of each, and its offset from the middle of its side of that ring.
    """
    ring, across = pixels
    slope = across / ring
    below = np.floor(slope * spokes).clip(None, spokes - 1)
    lead = (slope * spokes - below - 0.5) / 1000  # for the ray above; if they tie, the nearer wins
    for back in range(1, _MATCHED + 1):
        wanted, step = across - np.rint(slope * back), np.maximum(ring - back, 0) / spokes
        lead += 0.6**back * (np.rint(step * (below + 1)) == wanted)
        lead -= 0.6**back * (np.rint(step * below) == wanted)
    return _rounded(below + (lead > 0))


def _numbered(names: Ints) -> tuple[Ints, Ints]:
    """The names of an octave's rays, and the place among them of each of `names`.

    Each side of the ring gets every slope from the least that is named to the greatest.
    """
    distinct, numbers, count = [], np.empty_like(names), 0
    for side in range(4):
        if len(slopes := names[ours := (names & 3) == side] >> 2):
            low, high = int(slopes.min()), int(slopes.max())
            numbers[ours] = slopes + (count - low)
            distinct.append(4 * np.arange(low, high + 1) + side)
            count += high + 1 - low
    return np.concatenate(distinct), numbers


def _samples(box: pygame.Rect, rings: range, names: Ints, spokes: int) -> Ints:
    """The pixel of the box where each ray meets each ring."""
    out, across = 1 - 2 * (names & 1), (names >> 2) / spokes
    x, y = np.where(names & 2, across, out), np.where(names & 2, out, across)
    samples, step = np.empty((len(rings), len(names)), np.intp), _STRIP // len(names) + 1
    for first in range(0, len(rings), step):
        ring = np.array(rings[first : first + step])[:, None]
        column, row = np.rint(ring * x) - box.x, np.rint(ring * y) - box.y
        within = (ring > 0) & (column >= 0) & (column < box.w) & (row >= 0) & (row < box.h)
        samples[first : first + step] = np.where(within, row * box.w + column, box.w * box.h)
    return samples


def _rounded(values: NDArray[Any]) -> Ints:
    return np.asarray(np.rint(values), np.intp)
