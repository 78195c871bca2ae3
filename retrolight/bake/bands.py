"""Cut a very large picture into bands of whole shapes, to bound the memory and share the work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Mask, Pixels
from retrolight.formats.art.base import Frame

_LARGE = 1 << 20  # pixels in a frame, above which it is worth cutting up
_BAND = 1 << 18  # pixels in a band, before it is extended to the end of its shapes


@dataclass(frozen=True, eq=False, kw_only=True)
class Band(Frame):
    """Some rows of a picture, without the shapes in them that belong to other bands."""

    own: Mask

    def cut(self, plane: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(super().cut(plane) * self._mask(plane))

    def paste(self, plane: NDArray[Any], part: NDArray[Any]) -> None:
        np.copyto(plane[self.window], part, casting="unsafe", where=self._mask(plane))

    def _mask(self, plane: NDArray[Any]) -> Mask:
        return self.own if plane.ndim == 2 else self.own[..., None]


def in_bands(pixels: Pixels, frames: Sequence[Frame]) -> Iterator[Frame]:
    """The frames, with bands in place of each very large one."""
    for frame in frames:
        if frame.width * frame.height <= _LARGE or frame.turned or frame.trimmed:
            yield frame
        else:
            yield from _bands(pixels, frame)


def _bands(pixels: Pixels, frame: Frame) -> Iterator[Band]:
    """A shape belongs to the band that it starts in, so bands may overlap, by half at most."""
    from scipy import ndimage

    labels = ndimage.label(pixels[frame.window][..., 3], np.ones((3, 3)))[0]
    # Shapes are numbered in reading order, so the first row of each follows from a running maximum.
    started = np.maximum.accumulate(labels.max(axis=1))
    first = top = 0
    for row in range(1, frame.height + 1):
        last = int(started[row - 1])
        if row < frame.height and (row - top) * frame.width < _BAND:
            continue
        # An empty row on each side keeps a band from being taken for an opaque tile.
        start, end = max(top - 1, 0), min(2 * row - top + 1, frame.height)
        if end < frame.height and _among(labels[end - 1], first, last).any():
            continue
        own = _among(labels[start:end], first, last)
        if own.any():
            own = own[: np.flatnonzero(own.any(axis=1))[-1] + 2]
            yield Band(frame.x, frame.y + start, frame.width, len(own), own=own)
        first, top = last, row


def _among(labels: NDArray[np.integer], first: int, last: int) -> Mask:
    return np.asarray((labels > first) & (labels <= last))
