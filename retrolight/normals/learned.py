"""The learned method: a small network reads the shape that the artist drew, and the light on it.

`python -m training` makes its weights, learned.npz. docs/normals.md has the scores.
"""

from collections.abc import Iterable
from functools import cache
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors, Mask, Plane
from retrolight.normals import network
from retrolight.normals.heightmap import slopes
from retrolight.normals.inflate import inflate
from retrolight.normals.integrate import integrate
from retrolight.normals.network import PixelValues
from retrolight.normals.pyramid import Table, pack, pyramid
from retrolight.normals.relief import Relief, bounds

_GROUP = 1 << 13  # pixels at a time, unless one shape has more
_LARGEST = 1 << 16  # pixels in a shape; the network has seen nothing larger than 256x256
_LEAST_Z = 0.1
_STEEPER = 1.06  # where the network is unsure it errs toward flat, so its slopes are scaled up
_LOWEST = 0.5  # pixels above the floor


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
    found = _read_all(colors.reshape(*frames.shape, 3), labels, inflated)
    normals, shading = np.moveaxis(found[:3], 0, -1), found[3]
    height = integrate(normals, frames, tiles=False)
    height[frames] = _raised(height[frames], inflated[frames], labels[frames] - 1)
    shape = inside.shape
    return Relief(normals.reshape(*shape, 3), height.reshape(shape), shading.reshape(shape))


def _read_all(colors: Colors, labels: NDArray[np.integer], inflated: Plane) -> Plane:
    """Four planes in the shape of `labels`: the normal's x, y and z, and the painted shading."""
    found = np.zeros((4, *labels.shape), np.float32)
    found[2] = 1
    places = np.flatnonzero(labels)
    sizes = np.bincount(labels.take(places), minlength=1)
    if sizes.max() > _LARGEST:
        large = (sizes > _LARGEST)[labels]
        places = places[~large.take(places)]
        for number in np.flatnonzero(large.any(axis=(1, 2))):
            left, top, across, down = (side.item() for side in bounds(large[number]))
            box = number, slice(top, top + down), slice(left, left + across)
            shrink = 2 * (sizes[labels[box][large[box]]].max() / _LARGEST) ** 0.5
            whole = _read_reduced(colors[box], large[box], inflated[box], shrink)
            np.copyto(found[:, *box], whole, where=large[box])

    places = places[labels.take(places).argsort(kind="stable")]
    shapes, start = labels.take(places), 0
    while start < len(places):
        end = int(shapes.searchsorted(shapes[min(start + _GROUP, len(places)) - 1], "right"))
        at = np.unravel_index(places[start:end], labels.shape)
        points = PixelValues(_numbered(shapes[start:end]), at[1], at[2], colors[at], inflated[at])
        found.reshape(4, -1)[:, places[start:end]] = _unit(_read_centred(points))
        start = end
    return found


def _read_centred(points: PixelValues) -> Table:
    """Read shapes on coarse grids that start from their own feet and their own middle.

    So the margin cannot matter, and a mirrored shape gets the mirrored grid. The grid's lines run
    between pixels: a shape whose middle is exactly on a pixel is read from both sides of that.
    """
    starts = np.flatnonzero(np.diff(points.shape, prepend=-1))
    sizes = np.diff(starts, append=len(points.shape))
    middle, rest = np.divmod(np.add.reduceat(points.column, starts, dtype=np.int64), sizes)
    row = points.row - np.repeat(np.maximum.reduceat(points.row, starts), sizes)
    points = points._replace(row=row, column=points.column - np.repeat(middle + 1, sizes))
    tied = np.repeat(rest == 0, sizes)
    twins = points._replace(shape=points.shape + len(sizes), column=points.column + 1)
    parts: Iterable[tuple[Any, Any]] = zip(points, twins, strict=True)
    both = PixelValues._make(np.concatenate([own, twin[tied]]) for own, twin in parts)
    found, second = np.hsplit(_read(both._replace(shape=_numbered(both.shape))), [len(tied)])
    found[:, tied] = (found[:, tied] + second) / 2
    return found


def _read(points: PixelValues) -> Table:
    """What the network makes of some shapes, as (4, pixels)."""
    levels = pyramid(pack(points.shape, points.row, points.column), len(network.WIDTHS))
    seen = network.cues(points, levels[0])
    outputs = network.forward(_weights(), seen, levels, network.groups(seen, levels[0]))
    x, y, z, shading = network.decode(outputs, seen)
    return np.array([x * _STEEPER, y * _STEEPER, z, shading])


def _read_reduced(colors: Colors, inside: Mask, height: Plane, shrink: float) -> Plane:
    """Inflation at full size, corrected as the network corrects it in a small copy.

    A small copy cannot tell shading from detail, so none is reported.
    """
    size = max(round(inside.shape[1] / shrink), 1), max(round(inside.shape[0] / shrink), 1)
    cover = _resized(inside, size)
    small = cover > 0.5
    summed = np.dstack([_resized(colors[..., channel] * inside, size) for channel in range(3)])
    few = (summed / np.maximum(cover, 0.5)[..., None]).round().astype(np.uint8)
    change = learned(few, small).normals - slopes(inflate(small), border="constant")
    change *= small[..., None]
    found = np.zeros((4, *inside.shape), np.float32)
    found[:3] = np.moveaxis(slopes(height, border="constant"), -1, 0)
    for axis in range(3):
        found[axis] += _resized(change[..., axis], (inside.shape[1], inside.shape[0]))
    return _unit(found)


def _raised(height: Plane, inflated: Plane, shape: NDArray[np.integer]) -> Plane:
    """Slopes do not say how high a shape stands, so on average it stands as high as if inflated.

    Otherwise a flat front would lie on the floor and cast no shadow.
    """
    lift = np.bincount(shape, inflated - height) / np.bincount(shape)
    np.maximum.at(lift, shape, (_LOWEST - height).astype(float))
    return np.asarray(height + lift.astype(np.float32)[shape])


def _numbered(labels: NDArray[np.integer]) -> NDArray[np.intp]:
    """Rising labels, renumbered from 0 without gaps."""
    return np.cumsum(np.diff(labels, prepend=labels[0]) > 0, dtype=np.intp)


def _resized(plane: NDArray[np.generic], size: tuple[int, int]) -> Plane:
    from PIL import Image

    image = Image.fromarray(np.ascontiguousarray(plane, np.float32))
    return np.asarray(image.resize(size, Image.Resampling.BILINEAR))


def _unit(found: Plane) -> Plane:
    """With its first three planes made a unit normal toward the viewer, in place."""
    x, y, z = found[:3]
    np.maximum(z, _LEAST_Z, out=z)
    found[:3] /= np.sqrt(x * x + y * y + z * z)
    return found


@cache
def _weights() -> dict[str, Table]:
    with resources.files(__package__).joinpath("learned.npz").open("rb") as file:
        halves = np.load(file).items()
        return {name: network.whole(name, half.astype(np.float32)) for name, half in halves}
