"""The learned method: a small network reads the shape that the artist drew.

`python -m training` makes its weights, learned.npz. docs/normals.md has the scores.
"""

from functools import cache
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors, Mask, Normals, Plane
from retrolight.normals.heightmap import slopes
from retrolight.normals.inflate import inflate
from retrolight.normals.integrate import integrate
from retrolight.normals.network import WIDTHS, PixelValues, cues, forward
from retrolight.normals.pyramid import Table, pack, pyramid
from retrolight.normals.relief import Relief, bounds

_GROUP = 1 << 13  # pixels at a time, unless one shape has more
_LARGEST = 1 << 16  # pixels in a shape; the network has seen nothing larger than 256x256
_LEAST_Z = 0.1
_LOWEST = 0.5  # pixels above the floor
_MIRROR = np.array([-1, 1, 1], np.float32)


def learned(colors: Colors, inside: Mask) -> Relief:
    """Each connected shape is read alone, so nothing around it can change its normals.

    A ball's left side faces left, and its top faces up:

    >>> ball = np.hypot(*np.mgrid[-7:8, -7:8]) < 7.5
    >>> normals = learned(np.full((15, 15, 3), 128, np.uint8), ball).normals
    >>> bool(normals[7, 0, 0] < -0.7), bool(normals[0, 7, 1] > 0.7)
    (True, True)
    """
    from scipy import ndimage

    frames = inside.reshape(-1, *inside.shape[-2:])
    touching = np.pad(np.ones((1, 3, 3), bool), [(1, 1), (0, 0), (0, 0)])  # within one frame
    labels, inflated = ndimage.label(frames, touching)[0], inflate(frames)
    normals = _normals(colors.reshape(*frames.shape, 3), labels, inflated)
    height = integrate(normals, frames, tiles=False)
    height[frames] = _raised(height[frames], inflated[frames], labels[frames] - 1)
    return Relief(normals.reshape(*inside.shape, 3), height.reshape(inside.shape))


def _normals(colors: Colors, labels: NDArray[np.integer], inflated: Plane) -> Normals:
    normals = np.zeros((*labels.shape, 3), np.float32)
    normals[..., 2] = 1
    sizes = np.bincount(labels[labels > 0], minlength=1)
    large = (sizes > _LARGEST)[labels]
    for number in np.flatnonzero(large.any(axis=(1, 2))):
        left, top, across, down = (side.item() for side in bounds(large[number]))
        box = number, slice(top, top + down), slice(left, left + across)
        shrink = 2 * (sizes[labels[box][large[box]]].max() / _LARGEST) ** 0.5
        found = _from_afar(colors[box], large[box], inflated[box], shrink)
        np.copyto(normals[box], found, where=large[box][..., None])

    places = np.flatnonzero((labels > 0) & ~large)
    places = places[labels.take(places).argsort(kind="stable")]
    shapes, start = labels.take(places), 0
    while start < len(places):
        end = int(shapes.searchsorted(shapes[min(start + _GROUP, len(places)) - 1], "right"))
        at = np.unravel_index(places[start:end], labels.shape)
        shape = np.unique(shapes[start:end], return_inverse=True)[1]
        points = PixelValues(shape, at[1], at[2], colors[at], inflated[at])
        # The mean with the mirror image is more accurate, and makes mirroring exact.
        mirrored = _read(points._replace(column=-points.column)) * _MIRROR
        normals[at], start = _unit(_read(points) + mirrored), end
    return normals


def _raised(height: Plane, inflated: Plane, shape: NDArray[np.integer]) -> Plane:
    """Slopes do not say how high a shape stands, so on average it stands as high as if inflated.

    Otherwise a flat front would lie on the floor and cast no shadow.
    """
    lift = np.bincount(shape, inflated - height) / np.bincount(shape)
    np.maximum.at(lift, shape, (_LOWEST - height).astype(float))
    return np.asarray(height + lift.astype(np.float32)[shape])


def _read(points: PixelValues) -> Normals:
    """What the network makes of some shapes."""
    # The coarse grids start from each shape's own bottom left corner, wherever it lies.
    starts = np.flatnonzero(np.diff(points.shape, prepend=-1))
    row = points.row - np.maximum.reduceat(points.row, starts)[points.shape]
    column = points.column - np.minimum.reduceat(points.column, starts)[points.shape]
    keys = pack(points.shape, row, column)
    order = keys.argsort(kind="stable")
    levels = pyramid(keys[order], len(WIDTHS))
    seen = cues(PixelValues._make(part.take(order, axis=0) for part in points), levels[0])
    found = np.empty((len(keys), 3), np.float32)
    found[order] = forward(_weights(), seen, levels)
    return _unit(found)


def _from_afar(colors: Colors, inside: Mask, height: Plane, shrink: float) -> Normals:
    """Inflation at full size, corrected as the network corrects it in a small copy."""
    size = max(round(inside.shape[1] / shrink), 1), max(round(inside.shape[0] / shrink), 1)
    cover = _resized(inside, size)
    small = cover > 0.5
    summed = np.dstack([_resized(colors[..., channel] * inside, size) for channel in range(3)])
    few = (summed / np.maximum(cover, 0.5)[..., None]).round().astype(np.uint8)
    change = learned(few, small).normals - slopes(inflate(small), border="constant")
    change *= small[..., None]
    normals = slopes(height, border="constant")
    for axis in range(3):
        normals[..., axis] += _resized(change[..., axis], (inside.shape[1], inside.shape[0]))
    return _unit(normals)


def _resized(plane: NDArray[np.generic], size: tuple[int, int]) -> Plane:
    from PIL import Image

    image = Image.fromarray(np.ascontiguousarray(plane, np.float32))
    return np.asarray(image.resize(size, Image.Resampling.BILINEAR))


def _unit(vectors: Normals) -> Normals:
    """Of length 1 and toward the viewer, in place."""
    np.maximum(vectors[..., 2], _LEAST_Z, out=vectors[..., 2])
    vectors /= np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return vectors


@cache
def _weights() -> dict[str, Table]:
    with resources.files(__package__).joinpath("learned.npz").open("rb") as file:
        return {name: values.astype(np.float32) for name, values in np.load(file).items()}
