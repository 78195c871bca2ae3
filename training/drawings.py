"""Real pixel art. Its normals are unknown, but what stands still in it should keep its own."""

from collections.abc import Iterator
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence
from scipy import ndimage

from retrolight.arrays import Mask, Pixels, inside

_FEWEST, _MOST = 60, 6000  # pixels in a shape
_STILL = 0.25  # the least share of a shape that stays, for the next to count as its next frame
_REACH = 4  # pixels by which two frames may be out of line

Drawn = tuple[Pixels] | tuple[Pixels, Pixels]
"""One shape, or two frames of it in pictures of one size."""


def drawn(path: Path) -> Iterator[Drawn]:
    """The shapes of a sprite, a sheet or a GIF. One that is followed by its next frame has it."""
    with Image.open(path) as image:
        frames = [np.array(frame.convert("RGBA")) for frame in ImageSequence.Iterator(image)]
    shapes = [shape for frame in frames for shape in _shapes(frame)]
    for shape, following in pairwise([*shapes, None]):
        pair = None if following is None else _lined_up(shape, following)
        yield pair or (np.pad(shape, [(2, 2), (2, 2), (0, 0)]),)


def unchanged(one: Pixels, other: Pixels) -> Mask:
    """The opaque pixels where neither they nor a neighbour differs between two frames."""
    return inside(one) & ndimage.minimum_filter((one == other).all(axis=-1), 3)


def _shapes(pixels: Pixels) -> Iterator[Pixels]:
    """Each connected shape, cropped, along one row of a sheet after another."""
    rows = ndimage.label(inside(pixels).any(axis=1))[0]
    for (band,) in ndimage.find_objects(rows):
        labels = ndimage.label(inside(pixels[band]), np.ones((3, 3)))[0]
        boxes = sorted(enumerate(ndimage.find_objects(labels), 1), key=lambda box: box[1][1].start)
        for number, box in boxes:
            shape = labels[box] == number
            if _FEWEST <= shape.sum() <= _MOST and not shape.all():
                yield pixels[band][box] * shape[..., None]


def _lined_up(one: Pixels, other: Pixels) -> tuple[Pixels, Pixels] | None:
    """Two shapes, placed where they agree most, if they are two frames of one sprite."""
    height, width = np.maximum(one.shape[:2], other.shape[:2]) + 2 * _REACH

    def placed(shape: Pixels) -> Pixels:
        down, across = height - len(shape) - _REACH, width - shape.shape[1]
        return np.pad(shape, [(down, _REACH), (across // 2, across - across // 2), (0, 0)])

    one, other = placed(one), placed(other)
    steps = product(range(-_REACH, _REACH + 1), repeat=2)
    moved = (np.roll(other, step, (0, 1)) for step in steps)
    other = max(moved, key=lambda each: (each.view("u4") == one.view("u4")).sum())
    enough = unchanged(one, other).sum() >= _STILL * inside(one).sum()
    return (one, other) if enough and not (one == other).all() else None
