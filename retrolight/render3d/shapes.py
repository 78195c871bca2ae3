"""Simple solids, each one unit across and centred on the origin. Stretch them with `move`."""

import numpy as np
from numpy.typing import ArrayLike

from retrolight.formats.model.scene import Mesh
from retrolight.render3d.mesh import build, move, smooth

_GREY = (200, 200, 200)


def lathe(
    profile: ArrayLike, color: ArrayLike = _GREY, sides: int = 32, crease: float = 40
) -> Mesh:
    """The solid swept out by (radius, y) points, listed bottom to top, as they turn about y.

    >>> lathe([(0, 0), (1, 0), (0, 2)], sides=8)
    <Mesh of 32 triangles>
    """
    radius, y = np.asarray(profile, np.float32).T[..., None]
    angle = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    points = np.stack(np.broadcast_arrays(radius * np.sin(angle), y, radius * np.cos(angle)), -1)
    here = np.arange(len(y) * sides).reshape(-1, sides)
    right = np.roll(here, -1, axis=1)
    corners = np.stack([here[:-1], right[:-1], right[1:], here[:-1], right[1:], here[1:]], -1)
    return smooth(build(points.reshape(-1, 3), corners.reshape(-1, 3), color), crease)


def sphere(color: ArrayLike = _GREY, sides: int = 32) -> Mesh:
    """A ball."""
    angle = np.linspace(0, np.pi, sides // 2 + 1)
    return lathe(np.column_stack([np.sin(angle).round(9), -np.cos(angle)]) / 2, color, sides, 90)


def cylinder(color: ArrayLike = _GREY, sides: int = 32) -> Mesh:
    """An upright can."""
    return lathe([(0, -0.5), (0.5, -0.5), (0.5, 0.5), (0, 0.5)], color, sides)


def cone(color: ArrayLike = _GREY, sides: int = 32) -> Mesh:
    """A cone that points up."""
    return lathe([(0, -0.5), (0.5, -0.5), (0, 0.5)], color, sides)


def box(color: ArrayLike = _GREY) -> Mesh:
    """A cube."""
    return move(cylinder(color, sides=4), scale=(2**0.5, 1, 2**0.5))
