"""An endless, seeded supply of batches: views painted afresh, some with a twin that has moved."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from retrolight.arrays import Colors, Mask, Normals, Plane
from retrolight.formats.model.scene import Mesh
from retrolight.normals.inflate import inflate
from retrolight.normals.network import PixelValues
from training.styles import paint, recolour
from training.views import View, view

_PIXELS = 12_000  # in a batch
_TWINS = 0.25  # the share of sprites that have one
# Rendering and painting cost more than a step, so each step adds a few to what it draws from.
_NEW_VIEWS, _NEW_SPRITES, _SPRITES_KEPT, _FIRST = 2, 10, 8000, 600


class Sprite(NamedTuple):
    """The opaque pixels of one picture."""

    row: np.ndarray
    column: np.ndarray
    color: Colors
    height: Plane
    normals: Normals
    still: Mask
    """The pixels that it shares with its twin."""


class Batch(NamedTuple):
    points: PixelValues
    normals: Normals
    twins: np.ndarray
    """(2, pairs): pixels that should get the same normal."""


class Supply:
    """All that has been drawn so far, and the generator that draws more."""

    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self.views: list[View] = []
        self.sprites: list[tuple[Sprite, ...]] = []

    def batch(self, models: Sequence[Sequence[Mesh]]) -> Batch:
        rng = self.rng
        self.views += [view(models, rng) for _ in range(_NEW_VIEWS if self.views else _FIRST)]
        for _ in range(_NEW_SPRITES if self.sprites else _FIRST):
            # Later views have fewer steps left in which to be seen, so they are favoured.
            self.sprites.append(_draw(self.views[int(len(self.views) * rng.random() ** 0.5)], rng))
        del self.sprites[:-_SPRITES_KEPT]
        chosen, twins, count = [], [np.zeros((2, 0), int)], 0
        while count < _PIXELS:
            mirrored, shared = rng.random() < 0.5, []
            for sprite in self.sprites[rng.integers(len(self.sprites))]:
                chosen.append(_mirror(sprite) if mirrored else sprite)
                shared.append(count + np.flatnonzero(chosen[-1].still))
                count += len(sprite.row)
            twins += [np.stack(shared)] if len(shared) == 2 else []
        shape = np.repeat(np.arange(len(chosen)), [len(sprite.row) for sprite in chosen])
        row, column, color, height, normals, _ = map(np.concatenate, zip(*chosen, strict=True))
        down, across = rng.integers(16, size=(2, len(chosen)))[:, shape]  # on the coarse grids
        points = PixelValues(shape, row + down, column + across, color, height)
        return Batch(points, normals, np.hstack(twins))


def _draw(view: View, rng: Generator) -> tuple[Sprite, ...]:
    color, still = paint(view, rng), np.ones_like(view.inside)
    if rng.random() > _TWINS:
        return (_sprite(view.inside, color, view.height, view.normals, still),)
    # The twin is the next frame of an animation, in which one end has moved, or a palette swap.
    inside, other, normals = view.inside, color, view.normals
    if rng.random() < 0.7:
        rows, columns = np.indices(still.shape)
        angle = rng.uniform(0, 2 * np.pi)
        along = rows * np.sin(angle) + columns * np.cos(angle)
        still = along < np.quantile(along[inside], rng.uniform(0.55, 0.9))
        step = rng.integers(-1, 2, 2) * (1 + (len(still) > 30 and rng.random() < 0.5))
        source = np.where(still, (rows, columns), (rows - step[0], columns - step[1]))
        source = tuple(source.clip(0, np.reshape(still.shape, (2, 1, 1)) - 1))
        inside, other, normals = inside[source], color[source], normals[source]
    else:
        other = recolour(color, rng).astype(np.uint8)
    return (
        _sprite(view.inside, color, view.height, view.normals, still),
        _sprite(inside, other, inflate(inside), normals, still),
    )


def _sprite(inside: Mask, *planes: np.ndarray) -> Sprite:
    return Sprite(*np.nonzero(inside), *(plane[inside] for plane in planes))


def _mirror(sprite: Sprite) -> Sprite:
    order = np.lexsort((-sprite.column, sprite.row))
    row, column, color, height, normals, still = (part.take(order, axis=0) for part in sprite)
    return Sprite(row, -column, color, height, normals * np.float32([-1, 1, 1]), still)
