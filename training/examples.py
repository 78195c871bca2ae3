"""An endless, seeded supply of batches: views painted afresh, and drawings, some with a twin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from retrolight.arrays import Colors, Mask, Normals, Plane, inside
from retrolight.normals.inflate import inflate
from retrolight.normals.learned import learned
from retrolight.normals.network import PixelValues
from training.drawings import Drawn, unchanged
from training.styles import Drawing, paint, recolour
from training.views import View

_PIXELS = 24_000  # in a batch
_USUAL = 700  # pixels in a view that is never passed over
_TWINS = 0.22  # the share of sprites that have one
_DRAWN = 0.05  # the share of sprites that are real drawings, which are large and all have one
# Painting a sprite costs about as much as learning from it, so each is used a few times.
_NEW_SPRITES, _SPRITES_KEPT, _FIRST = 11, 12_000, 1500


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

    def batch(self, views: Sequence[View], drawings: Sequence[Drawn] = ()) -> Batch:
        rng = self.rng
        for _ in range(_NEW_SPRITES if self.sprites else _FIRST):
            if drawings and rng.random() < _DRAWN:
                self.sprites.append(_from_drawing(_pick_drawing(drawings, rng), rng))
            else:
                self.sprites.append(_from_view(_pick_view(views, rng), rng))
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


def _pick_view(views: Sequence[View], rng: Generator) -> View:
    """A random view. The largest are passed over now and then, or they would fill every batch."""
    while True:
        view = views[rng.integers(len(views))]
        if rng.random() < (_USUAL / np.count_nonzero(view.body)) ** 0.6:
            return view


def _pick_drawing(drawings: Sequence[Drawn], rng: Generator) -> Drawn:
    """The same for drawings. Real pairs of frames are few, so they are preferred."""
    while True:
        drawn = drawings[rng.integers(len(drawings))]
        odds = (_USUAL / np.count_nonzero(inside(drawn[0]))) ** 0.6
        if rng.random() < min(odds, 1) * (1 if len(drawn) == 2 else 0.12):
            return drawn


def _from_view(view: View, rng: Generator) -> tuple[Example, ...]:
    drawing = paint(view, rng)
    # A bake reads each connected shape alone. One is picked, with odds by its area.
    shapes = ndimage.label(drawing.inside, np.ones((3, 3)))[0]
    drawing = drawing._replace(inside=shapes == rng.choice(shapes[drawing.inside]))
    if rng.random() > _TWINS or drawing.inside.sum() < 30:
        return (_example(drawing, drawing.inside),)
    return _with_twin(drawing, rng)


def _from_drawing(drawn: Drawn, rng: Generator) -> tuple[Example, ...]:
    """A drawing has no truth, so the weights that are now in the package stand in for it.

    Asked only that twins agree, the network learns to spot drawings and to ignore their form.
    """
    colors, shapes = np.stack(drawn)[..., :3], inside(np.stack(drawn))
    normals, _, shading = learned(colors, shapes)
    if rng.random() < 0.7:
        colors = recolour(colors.astype(np.float32), rng).astype(np.uint8)
    frames = list(map(Drawing, shapes, colors, normals, shading))
    if len(frames) == 1:
        return _with_twin(frames[0], rng)
    return tuple(_example(frame, unchanged(*drawn)) for frame in frames)


def _with_twin(drawing: Drawing, rng: Generator) -> tuple[Example, Example]:
    """The twin is the next frame of an animation, in which one end has moved, or a palette swap."""
    still = np.ones_like(drawing.inside)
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
    shape, color, normals, shading = drawing
    planes = color, inflate(shape), normals.astype("f4"), shading.astype("f4"), still
    return Example(*np.nonzero(shape), *(plane[shape] for plane in planes))
