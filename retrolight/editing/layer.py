"""Strokes that change in place, so that a dab on a large sheet costs no more than on a sprite."""

from dataclasses import replace

import numpy as np

from retrolight.arrays import Ints, Pixels, Words
from retrolight.bake.strokes import Strokes


def words(plane: Pixels) -> Words:
    """A flat view of RGBA pixels, one number each."""
    return plane.view(np.uint32).ravel()


class StrokeLayer:
    """A working copy of `Strokes`, addressed by flat index.

    >>> layer = StrokeLayer(Strokes(np.full((1, 2, 4), 255, np.uint8)))
    >>> layer.write("glow", np.array([1]), np.uint32([0xFFFFFFFF]))
    >>> layer.snapshot().mask()
    array([[False,  True]])
    """

    def __init__(self, strokes: Strokes) -> None:
        self._planes = {kind: plane.copy() for kind, plane in strokes.planes.items()}
        self.strokes = replace(strokes, planes=self._planes)
        """Its planes change under whoever keeps this. `snapshot` gives ones that do not."""

    def read(self, kind: str, places: Ints) -> Words:
        if kind not in self._planes:
            return np.zeros(places.shape, np.uint32)
        return words(self._planes[kind]).take(places)

    def write(self, kind: str, places: Ints, values: Words) -> None:
        if kind not in self._planes:
            self._planes[kind] = np.zeros(self.strokes.art.shape, np.uint8)
        words(self._planes[kind])[places] = values

    def snapshot(self) -> Strokes:
        planes = {kind: plane.copy() for kind, plane in self._planes.items() if words(plane).any()}
        return replace(self.strokes, planes=planes)


def differences(before: Strokes, after: Strokes) -> dict[str, tuple[Ints, Words]]:
    """What to `write`, by kind, to turn some strokes into others on the same art."""
    found, none = {}, np.zeros(after.art.size // 4, np.uint32)
    for kind in {*before.planes, *after.planes}:
        old, new = (words(s.planes[kind]) if kind in s.planes else none for s in (before, after))
        if len(places := np.flatnonzero(old != new)):
            found[kind] = places, new[places]
    return found
