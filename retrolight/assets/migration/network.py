"""The network of retrolight 0.1, kept only to work out again what that release baked.

A map that was painted under 0.1 has no baseline. Its strokes are whatever differs from these
normals, so neither this module nor its weights may change. Today's network is in `normals`.
"""

from functools import cache
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors, Mask, Normals, Plane
from retrolight.normals.inflate import inflate

_Channels = NDArray[np.float32]
"""(height, width, channels), and zero outside the shape."""

_LEVELS = 5
_COARSEST = 1 << (_LEVELS - 1)  # pixels across one cell of the last level
_LARGEST = 1 << 18  # pixels in a shape's bounds
_SOBEL = np.array([[1, 0, -1, 2, 0, -2, 1, 0, -1], [-1, -2, -1, 0, 0, 0, 1, 2, 1]], np.float32).T


def normals(colors: Colors, inside: Mask) -> Normals:
    """The normals of one frame. A very large shape is left flat, so all of it counts as painted."""
    from scipy import ndimage

    result = np.zeros((*inside.shape, 3), np.float32)
    result[..., 2] = 1
    labels, height = ndimage.label(inside, np.ones((3, 3)))[0], inflate(inside[None])[0]
    for number, box in enumerate(ndimage.find_objects(labels), 1):
        shape = labels[box] == number
        if shape.size <= _LARGEST:
            drawn = _read(colors[box], shape, height[box])
            mirrored = _read(colors[box][:, ::-1], shape[:, ::-1], height[box][:, ::-1])
            result[box][shape] = _unit(drawn + mirrored[:, ::-1] * (-1, 1, 1))[shape]
    return result


def _read(colors: Colors, shape: Mask, height: Plane) -> Normals:
    """One shape. The coarse grids start from its bottom left pixel."""
    rows, columns = shape.shape
    top = (1 - rows) % _COARSEST
    margins = [(top, _COARSEST - 1), (0, -columns % _COARSEST), (0, 0)]
    mask = np.pad(shape[..., None], margins)
    cues = _cues(np.pad(colors, margins), mask, np.pad(height[..., None], margins) * mask)
    return _unit(_forward(cues, mask)[top : top + rows, :columns])


def _cues(colors: Colors, mask: Mask, height: _Channels) -> _Channels:
    """The inflated normal and height, the lightness, and the change of colour right and down."""
    color = colors / np.float32(255) + np.float32(0.06)
    grey = color.mean(axis=-1, keepdims=True)
    tint, light = color / grey, np.log(grey)
    inflated = np.dstack([_convolve(height, _SOBEL) / 8, np.ones_like(grey)])
    cues = [inflated / np.linalg.norm(inflated, axis=-1, keepdims=True)]
    cues += [np.log(height + ~mask) - 1, 3 * grey - 1.3, 1.5 * (light - light[mask].mean())]
    for axis in 1, 0:
        joined = np.roll(mask, -1, axis)
        np.moveaxis(joined, axis, 0)[-1] = False
        step = (np.roll(light, -1, axis) - light) * joined
        turn = np.linalg.norm(np.roll(tint, -1, axis) - tint, axis=-1, keepdims=True) * joined
        cues += [2 * np.tanh(3 * step), 2 * np.tanh(2 * turn), np.tanh(25 * (abs(step) + turn))]
    return np.asarray(np.dstack(cues) * mask, np.float32)


def _forward(cues: _Channels, mask: Mask) -> _Channels:
    """A U-Net of residual blocks, which corrects the inflated normal."""
    weights, masks = _weights(), [mask]

    def layer(name: str, depth: int, values: _Channels) -> _Channels:
        return (_convolve(values, weights[name]) + weights[f"{name}.bias"]) * masks[depth]

    def block(name: str, depth: int, values: _Channels) -> _Channels:
        return values + layer(f"{name}b", depth, layer(f"{name}a", depth, values.clip(0)).clip(0))

    skips = [layer("first", 0, cues)]
    for depth in range(1, _LEVELS):
        fine = masks[-1]
        masks.append(fine[::2, ::2] | fine[::2, 1::2] | fine[1::2, ::2] | fine[1::2, 1::2])
        values = _resample(skips[-1].clip(0), fine, masks[-1]) @ weights[f"shrink{depth}"]
        skips.append(block(f"down{depth}", depth, values))
    values = skips.pop()
    for depth in reversed(range(_LEVELS - 1)):
        grown = _resample(values @ weights[f"grow{depth}"], masks[depth + 1], masks[depth])
        values = block(f"up{depth}", depth, skips[depth] + grown)
    return np.asarray(cues[..., :3] + values.clip(0) @ weights["last"])


def _convolve(values: _Channels, kernel: _Channels) -> _Channels:
    """With a 3x3 kernel of (9 * channels, outputs)."""
    rows, columns, channels = values.shape
    padded, taps = np.pad(values, [(1, 1), (1, 1), (0, 0)]), kernel.reshape(3, 3, channels, -1)
    shifted = (padded[y : y + rows, x : x + columns] @ taps[y, x] for y, x in np.ndindex(3, 3))
    return np.asarray(sum(shifted))


def _resample(values: _Channels, mask: Mask, to: Mask) -> _Channels:
    """Halve or double the size with a tent filter, which weighs only the pixels of the shape."""
    summed = np.dstack([values, mask])
    for axis in 0, 1:
        coarse, fine = sorted([mask.shape[axis], to.shape[axis]])
        distance = abs(np.arange(fine)[:, None] - 2 * np.arange(coarse) - 0.5)
        tent = (2 - distance).clip(0).astype(np.float32)
        matrix = tent if to.size > mask.size else tent.T
        summed = np.moveaxis(np.tensordot(matrix, summed, (1, axis)), 0, axis)
    return np.asarray(summed[..., :-1] / summed[..., -1:].clip(1e-9) * to)


def _unit(vectors: Normals) -> Normals:
    facing = np.maximum(vectors, np.array([-np.inf, -np.inf, 0.1], np.float32))
    return np.asarray(facing / np.linalg.norm(facing, axis=-1, keepdims=True))


@cache
def _weights() -> dict[str, _Channels]:
    with resources.files(__package__).joinpath("network.npz").open("rb") as file:
        return {name: values.astype(np.float32) for name, values in np.load(file).items()}
