"""An endless, seeded supply of batches: views painted afresh, some with a twin that has moved."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from retrolight.arrays import Colors, Mask, Normals, Plane
from retrolight.normals.inflate import inflate
from retrolight.normals.network import PixelValues
from training.styles import Drawing, paint, recolour
from training.views import View

_PIXELS = 12_000  # in a batch
_USUAL = 700  # pixels in a view that is never passed over
_TWINS = 0.22  # the share of sprites that have one
# Painting a sprite costs about as much as learning from it, so each is used a few times.
_NEW_SPRITES, _SPRITES_KEPT, _FIRST = 7, 8000, 1000


class Example(NamedTuple):
    """The opaque pixels of one picture."""

    row: np.ndarray
    column: np.ndarray
    color: Colors
    height: Plane
    normals: Normals
    shading: Plane
    still: Mask
    """The pixels that it shares with its twin."""


class Batch(NamedTuple):
    points: PixelValues
    normals: Normals
    shading: Plane
    twins: np.ndarray
    """(2, pairs): pixels that should get the same normal."""


class Supply:
    """The sprites that were painted lately, and the generator that paints more."""

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self.sprites: list[tuple[Example, ...]] = []

    def batch(self, views: Sequence[View]) -> Batch:
        rng = self.rng
        for _ in range(_NEW_SPRITES if self.sprites else _FIRST):
            self.sprites.append(_draw(_pick(views, rng), rng))
        del self.sprites[:-_SPRITES_KEPT]
        chosen, corners, twins, count = [], [], [np.zeros((2, 0), int)], 0
        while count < _PIXELS:
            shared, corner = [], rng.integers(16, size=2)  # where it lies on the coarse grids
            for sprite in self.sprites[rng.integers(len(self.sprites))]:
                chosen.append(sprite)
                # The grids follow a shape's feet and middle, which may move a pixel between frames.
                corners.append(corner + (rng.random(2) < (0.15, 0.35)))
                shared.append(count + np.flatnonzero(sprite.still))
                count += len(sprite.row)
            twins += [np.stack(shared)] if len(shared) == 2 else []
        shape = np.repeat(np.arange(len(chosen)), [len(sprite.row) for sprite in chosen])
        row, column, color, height, *truth, _ = map(np.concatenate, zip(*chosen, strict=True))
        down, across = np.transpose(corners)[:, shape]
        points = PixelValues(shape, row + down, column + across, color, height)
        return Batch(points, *truth, np.hstack(twins))


def _pick(views: Sequence[View], rng: Generator) -> View:
    """A random view. The largest are passed over now and then, or they would fill every batch."""
    while True:
        view = views[rng.integers(len(views))]
        if rng.random() < (_USUAL / np.count_nonzero(view.body)) ** 0.6:
            return view


def _draw(view: View, rng: Generator) -> tuple[Example, ...]:
    drawing = paint(view, rng)
    # A bake reads each connected shape alone. One is picked, with odds by its area.
    shapes = ndimage.label(drawing.inside, np.ones((3, 3)))[0]
    drawing = drawing._replace(inside=shapes == rng.choice(shapes[drawing.inside]))
    still = np.ones_like(drawing.inside)
    if rng.random() > _TWINS or drawing.inside.sum() < 30:
        return (_example(drawing, still),)
    # The twin is the next frame of an animation, in which one end has moved, or a palette swap.
    if rng.random() < 0.8:
        rows, columns = np.indices(still.shape)
        angle = rng.uniform(0, 2 * np.pi)
        along = rows * np.sin(angle) + columns * np.cos(angle)
        still = along < np.quantile(along[drawing.inside], rng.uniform(0.45, 0.9))
        step = rng.integers(-1, 2, 2) * (1 + (len(still) > 30 and rng.random() < 0.5))
        source = np.where(still, (rows, columns), (rows - step[0], columns - step[1]))
        source = tuple(source.clip(0, np.reshape(still.shape, (2, 1, 1)) - 1))
        twin = Drawing._make(plane[source] for plane in drawing)
    else:
        twin = drawing._replace(color=recolour(drawing.color, rng).astype(np.uint8))
    return _example(drawing, still), _example(twin, still)


def _example(drawing: Drawing, still: Mask) -> Example:
    inside, color, normals, shading = drawing
    planes = color, inflate(inside), normals.astype("f4"), shading.astype("f4"), still
    return Example(*np.nonzero(inside), *(plane[inside] for plane in planes))
