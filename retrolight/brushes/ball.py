"""The ball from which a normal is picked. It is also the legend of a normal map."""

import numpy as np

from retrolight import faces
from retrolight.arrays import Mask, Normals
from retrolight.brushes.regions import tip


def normals_at(offsets: Normals, count: int | None = None) -> Normals:
    """The normals at (x, y) `offsets` from the centre of a ball of radius 1, with y up.

    Beyond the ball they are those of its rim. With a `count`, each is that of the nearest face.

    >>> normals_at(np.float32([0.6, 0])), normals_at(np.float32([0.1, 0.9]), 8).round(2)
    (array([0.6, 0. , 0.8], dtype=float32), array([0.  , 0.71, 0.71], dtype=float32))
    """
    lean = offsets / np.maximum(np.linalg.norm(offsets, axis=-1, keepdims=True), 1)
    z = np.sqrt(np.maximum(1 - (lean * lean).sum(axis=-1, keepdims=True), 0))
    normals = np.concatenate([lean, z], axis=-1, dtype=np.float32)
    return normals if count is None else faces.directions(count)[faces.quantise(normals, count)]


def ball(size: int, count: int | None = None) -> tuple[Normals, Mask]:
    """The normals of a ball that is `size` pixels across, and its silhouette.

    >>> faces.quantise(ball(3)[0])
    array([[4, 3, 2],
           [5, 0, 1],
           [6, 7, 8]], dtype=uint8)
    """
    offsets = (np.arange(size, dtype=np.float32) + 0.5) * np.float32(2 / size) - 1
    return normals_at(np.dstack(np.meshgrid(offsets, -offsets)), count), tip(size)
