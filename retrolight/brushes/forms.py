"""The normals of a simple solid that fills a region. Outside the region they mean nothing."""

import math

import numpy as np

from retrolight.arrays import Mask, Normals, Plane
from retrolight.normals.inflate import inflate
from retrolight.normals.outline import distance
from retrolight.normals.relief import emboss, leaning, pad

_DETAIL = 0.1  # a hole that is under this share of the region is a detail drawn on the solid


def dome(region: Mask, depth: float = 1) -> Normals:
    """The region blown up like a cushion. At a `depth` of 1, a disc becomes half a ball.

    >>> np.sign(dome(np.ones((3, 3), bool))[1, :, 0].round(3)).astype(int)
    array([-1,  0,  1])
    """
    solid = _without_details(region)
    height = inflate(solid) * np.float32(math.sqrt(2) * depth)
    return emboss(height, solid, height, detail=0, blur=0).normals


def cylinder(region: Mask, depth: float = 1, upright: bool = True) -> Normals:
    """A cylinder that stands or lies. Each row is rounded by itself, so it follows a vase's width.

    >>> cylinder(np.ones((1, 5), bool))[0, :, 0].round(2)
    array([-0.8, -0.4,  0. ,  0.4,  0.8], dtype=float32)
    """
    solid = _without_details(region)
    rows = solid if upright else solid.T[:, ::-1]
    before, after = _run_lengths(rows), _run_lengths(rows[:, ::-1])[:, ::-1]
    across = (before - after) / np.maximum(before + after - 1, 1)
    slope = np.asarray(depth * across / np.sqrt(1 - across * across), np.float32)
    if upright:
        return leaning(slope, np.zeros_like(slope))
    return leaning(np.zeros_like(slope.T), slope[:, ::-1].T)


def bevel(region: Mask, depth: float = 1, width: int = 2) -> Normals:
    """A flat top inside a straight slope `width` pixels wide, which at a `depth` of 1 is at 45°.

    >>> bevel(np.ones((5, 5), bool), width=1)[2, :, 0].round(2) + 0
    array([-0.71,  0.  ,  0.  ,  0.  ,  0.71], dtype=float32)
    """
    inward = distance(_without_details(region), width + 2)
    around = pad(inward, 1)
    right, up = around[1:-1, :-2] - around[1:-1, 2:], around[2:, 1:-1] - around[:-2, 1:-1]
    scale = np.float32(depth) * (inward < width + 0.5) / np.maximum(np.hypot(right, up), 1e-6)
    return leaning(right * scale, up * scale)


def _without_details(region: Mask) -> Mask:
    """The region with its small holes filled, so that an eye does not dimple a head."""
    from scipy import ndimage

    labels, _ = ndimage.label(~pad(region, 1))
    small = np.bincount(labels.ravel()) < _DETAIL * region.sum()
    small[labels[0, 0]] = False
    return np.asarray(region | small[labels[1:-1, 1:-1]])


def _run_lengths(rows: Mask) -> Plane:
    """How far into its unbroken run each pixel is, counting from 1 at the left."""
    columns = np.arange(rows.shape[1], dtype=np.float32)
    return np.asarray(columns - np.maximum.accumulate(np.where(rows, -1, columns), axis=1))
