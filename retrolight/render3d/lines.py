"""Lines one pixel wide: around a shape, and along the edges within it."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Mask, Plane, brightness
from retrolight.colour.oklab import oklab
from retrolight.render3d.raster import Layers

_T = TypeVar("_T", bound=np.generic)

_SIDES = ((0, -1), (0, 1), (-1, 0), (1, 0))


def grow(layers: Layers) -> tuple[Layers, Mask]:
    """A shape with one more pixel on every side, each a copy of its neighbour, and those pixels.

    Corners stay open, as artists leave them, so a diagonal is not drawn twice.
    """
    covered = layers.coverage
    source = own = np.arange(covered.size).reshape(covered.shape)
    for down, across in _SIDES:
        free = ~covered & _shifted(covered, down, across)
        source = np.where(free, own + down * covered.shape[1] + across, source)
    grown = Layers._make(plane.reshape(-1, *plane.shape[2:]).take(source, 0) for plane in layers)
    return grown, source != own


def edges(layers: Layers, color: float, depth: float, normal: float) -> Mask:
    """Where colour (OKLab distance), depth (pixels) or the normal (degrees) changes by more than
    its threshold from one pixel to the next. A threshold of 0 finds nothing.

    >>> step = np.float32([[0, 0, 5, 5]] * 2)
    >>> flat = Layers(np.full((2, 4, 4), 255, np.uint8), np.zeros((2, 4, 3), np.float32), step)
    >>> edges(flat, color=0, depth=2, normal=0).astype(int)
    array([[0, 1, 0, 0],
           [0, 1, 0, 0]])
    """
    covered, found = layers.coverage, np.zeros(layers.depth.shape, bool)
    lab = oklab(layers.pixels[..., :3]).astype(np.float32) if color else None
    for axes in ((0, 1, 2), (1, 0, 2)):  # down the columns, then along the rows
        both = np.logical_and(*_pairs(covered.transpose(axes[:2])))
        # Each measure is a strength, 1 at its threshold, whose sign says which pixel is drawn on.
        strength = np.zeros(both.shape, np.float32)
        if lab is not None:
            a, b = _pairs(lab.transpose(axes))
            darker = np.subtract(*_pairs(brightness(layers.pixels).transpose(axes[:2])))
            strength = np.copysign(np.linalg.norm(a - b, axis=-1) / color, darker)
        if normal:
            a, b = _pairs(layers.normals.transpose(axes))
            angle = np.degrees(np.arccos(np.einsum("...i,...i", a, b).clip(-1, 1)))
            strength = _stronger(strength, np.copysign(angle / normal, (a - b) @ [-1, 2, 0.1]))
        if depth:
            step = np.subtract(*_pairs(layers.depth.transpose(axes[:2]))) * both
            lean = layers.normals[..., axes[1]] * (axes[0] * 2 - 1)  # down, or to the right
            fall = np.divide(lean, np.maximum(layers.normals[..., 2], 1e-3), dtype=np.float32)
            jump = _jump(step, fall.transpose(axes[:2])) / depth
            strength = _stronger(strength, jump * (1e3 * (abs(jump) > 1)))  # always the far side
        size = abs(strength) * both
        peak = (size > 1) & (size >= _shifted(size, -1, 0)) & (size > _shifted(size, 1, 0))
        first, second = _pairs(found.transpose(axes[:2]))
        first |= peak & (strength < 0)
        second |= peak & (strength > 0)
    return _clean(found)


def _jump(slope: Plane, fall: Plane) -> Plane:
    """The part of each change in depth that is a real step. A steep surface explains the rest, as
    shown by the changes beside it or by the `fall` that the farther pixel's normal implies."""
    own = np.where(slope > 0, fall[1:], -fall[:-1])
    before, after = (_shifted(slope, step, 0) * np.sign(slope) for step in (-1, 1))
    before, after = np.where(before == 0, after, before), np.where(after == 0, before, after)
    usual = np.clip(np.maximum(own, np.minimum(before, after)), 0, abs(slope))
    return np.asarray(slope - np.sign(slope) * usual, np.float32)


def _clean(line: Mask) -> Mask:
    """Without specks, and without the corner pixels that make a staircase two pixels thick."""
    for down, across in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        bend = _shifted(line, down, 0) & _shifted(line, 0, across)
        beyond = _shifted(line, -down, 0) | _shifted(line, 0, -across)
        line = line & ~(bend & ~beyond & ~_shifted(line, -down, -across))
    near = [_shifted(line, y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x]
    return np.asarray(line & np.any(near, axis=0))


def _stronger(a: Plane, b: Plane) -> Plane:
    return np.where(abs(a) >= abs(b), a, b)


def _pairs(plane: NDArray[_T]) -> tuple[NDArray[_T], NDArray[_T]]:
    return plane[:-1], plane[1:]


def _shifted(plane: NDArray[_T], down: int, across: int) -> NDArray[_T]:
    """Each pixel's neighbour, or zero past the border."""
    height, width = plane.shape
    padded = np.zeros((height + 2, width + 2), plane.dtype)
    padded[1:-1, 1:-1] = plane
    return padded[1 + down : 1 + down + height, 1 + across : 1 + across + width]
