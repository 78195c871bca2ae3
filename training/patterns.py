"""What covers a surface: painted grain, spots, planks and bricks, or facets, clumps and ribs."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from PIL import Image
from scipy.spatial import KDTree

from retrolight.arrays import Mask, Plane
from training.views import View


class Pattern(NamedTuple):
    marks: Mask
    grooves: bool
    """Whether the marks are lines that could be cut into the surface."""


def pattern(view: View, rng: Generator) -> Pattern:
    """Marks on one of the view's colours, on its top or its sides, or all over."""
    rows, columns = np.indices(view.body.shape)
    x, y, z = np.moveaxis(np.dstack([columns, -rows, view.depth]) @ view.rotation, -1, 0)
    facing = abs(view.normals.astype(np.float32) @ view.rotation).argmax(axis=-1)
    # Triplanar mapping, so that courses slant along a wall and curve round a barrel.
    across = np.floor(np.where(facing == 0, z, x) + 0.01).astype(int)
    along = np.floor(np.where(facing == 1, z, y) + 0.01).astype(int)
    pitch, kind = rng.integers(3, 6 + len(rows) // 10), rng.integers(9)
    staggered = (across + along // pitch * pitch) % (2 * pitch)
    if kind == 0:
        marks = rng.random(rows.shape) < rng.uniform(0.04, 0.4)
    elif kind == 1:
        marks = blotches(rows.shape, rng) > rng.uniform(0, 1.2)
    elif kind == 2:  # fur or wood grain
        marks = blotches(rows.shape, rng, rng.permutation([1, 4])) > rng.uniform(0.3, 1.2)
    elif kind == 3:  # broad stripes
        marks = (along, along, across, across + along)[rng.integers(4)] % (2 * pitch) < pitch
    elif kind == 4:  # a cap of grass or snow, or a belt
        ragged = y + blotches(rows.shape, rng) * rng.choice([0, 1.2])
        low = np.quantile(y[view.body], rng.uniform(0.2, 0.7))
        marks = (ragged > low) & (ragged < low + rng.choice([2, 4, 999, 999]))
    elif kind == 5:  # a face, a badge or buttons, in mirror image about the middle
        middle, reach = columns[view.body].mean(), len(rows) / 5
        dx, dy = abs(columns - middle), rows - rows[view.body].mean()
        marks = np.zeros_like(view.body)
        for _ in range(rng.integers(1, 4)):
            wide, tall = rng.uniform(0.6, 1 + reach / 2, 2)
            power = rng.choice([2, 8])
            off = abs(dx - rng.choice([0, rng.uniform(0, reach)])), abs(dy - rng.normal(0, reach))
            marks |= (off[0] / wide) ** power + (off[1] / tall) ** power < 1
    elif kind == 6:  # planks
        marks = (along, across)[rng.integers(2)] % pitch == 0
    elif kind == 7:  # bricks
        marks = (along % pitch == 0) | (staggered == 0)
    else:  # scales or roof tiles
        marks = along % pitch == (staggered - pitch) ** 2 // (pitch + 1)
    where = rng.random()
    if where < 0.55 and kind != 5:
        marks &= _one_material(view, rng)
    elif where < 0.7:
        marks &= (facing == 1) == (rng.random() < 0.4)
    return Pattern(marks & view.body, kind >= 6 and pitch > 3)


def carving(view: View, rng: Generator) -> tuple[Plane, Mask]:
    """Relief that a low-poly model lacks: how it tilts each normal's x and y, and its cracks."""
    places = np.moveaxis(np.indices(view.body.shape)[::-1], 0, -1) * (1, -1)
    pitch, kind = rng.uniform(4, 6 + len(places) / 6), rng.integers(3)
    if kind == 0:  # ribs, logs or folds
        angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
        across = np.array([np.cos(angle), np.sin(angle)])
        phase = places @ across / round(0.8 * pitch) + 0.1
        phase += blotches(phase.shape, rng, 10) * rng.choice([0, 0.25])
        tilt, cell = (2 * (phase % 1) - 1)[..., None] * across, np.floor(phase)
    else:
        grid = places[:: round(pitch), :: round(pitch)].reshape(-1, 2)
        centres = grid + rng.uniform(0, pitch, grid.shape) * rng.uniform(0.5, 1)
        cell = KDTree(centres).query(places)[1]
        domes = (places - centres[cell]) / (0.6 * pitch)  # leaves, cobbles or muscles
        tilt = domes if kind == 1 else rng.normal(0, 0.5, centres.shape)[cell]  # or flat facets
    where = _one_material(view, rng) if rng.random() < 0.65 else view.body
    cracks = (cell != np.roll(cell, -1, 0)) | (cell != np.roll(cell, -1, 1))
    return tilt * where[..., None] * rng.uniform(0.5, 1.1), cracks & where


def _one_material(view: View, rng: Generator) -> Mask:
    picked = rng.choice(view.color[view.body]).astype(int)
    return view.body & (abs(view.color - picked).sum(axis=-1) < 60)


def blotches(shape: tuple[int, ...], rng: Generator, size: ArrayLike | None = None) -> Plane:
    """Smooth noise, whose blots are about `size` pixels tall and wide."""
    size = rng.integers(2, 5) if size is None else size
    coarse = rng.standard_normal(np.array(shape) // size + 2, np.float32)
    return np.asarray(Image.fromarray(coarse).resize(shape[::-1], Image.Resampling.BILINEAR))
