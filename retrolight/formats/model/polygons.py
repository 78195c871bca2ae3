"""Polygons as triangles: a fan where that is right, and ear clipping where it is not."""

import numpy as np

from retrolight.arrays import Floats, Ints, Mask

_MOST = 1000  # corners; clipping is quadratic, so a larger polygon stays a fan


def triangulate(polygons: Floats) -> Ints:
    """(n, corners, 3) points as (n, corners - 2, 3) corner numbers.

    >>> dart = np.float32([[(0, 0, 0), (2, 1, 0), (4, 0, 0), (2, 3, 0)]])
    >>> triangulate(dart).tolist()
    [[[3, 0, 1], [1, 2, 3]]]
    """
    count = polygons.shape[1]
    fan = np.array([(0, n, n + 1) for n in range(1, count - 1)], np.intp).reshape(-1, 3)
    triangles = np.tile(fan, (len(polygons), 1, 1))
    for number in np.flatnonzero(folded(polygons)):
        triangles[number] = _clip_ears(polygons[number])
    return triangles


def folded(polygons: Floats) -> Mask:
    """The polygons whose fan folds back over itself, and so covers what is outside them."""
    if not 3 < polygons.shape[1] <= _MOST:
        return np.zeros(len(polygons), bool)
    blades = _blades(polygons)
    return np.asarray((np.einsum("nbi,ni->nb", blades, blades.sum(axis=1)) < 0).any(axis=1))


def _blades(polygons: Floats) -> Floats:
    """Twice the area of each triangle of the fan, as a vector along its normal."""
    spokes = polygons[..., 1:, :] - polygons[..., :1, :]
    return np.asarray(np.cross(spokes[..., :-1, :], spokes[..., 1:, :]), np.float32)


def _clip_ears(points: Floats) -> list[list[int]]:
    """Keep cutting off a convex corner whose triangle holds no other corner."""
    normal = _blades(points).sum(axis=0)
    axis = int(np.abs(normal).argmax())
    flat = points[:, axis - 2] + 1j * points[:, axis - 1] * np.sign(normal[axis])
    left, ears, misses = list(range(len(points))), [], 0
    while len(left) > 3:
        ear = [left[-1], left[0], left[1]]
        corners, others = flat[ear], flat[left[2:-1], None]
        sides = corners[[1, 2, 0]] - corners
        within = ((sides.conj() * (others - corners)).imag >= 0).all(axis=1)
        blocked = (within & (others != corners).all(axis=1)).any()
        # A polygon that crosses itself may have no ear at all: then any corner will do.
        if ((sides[0].conj() * sides[1]).imag >= 0 and not blocked) or misses > len(points):
            ears.append(ear)
            del left[0]
            misses *= misses > len(points)
        else:
            left.append(left.pop(0))
            misses += 1
    return [*ears, left]
