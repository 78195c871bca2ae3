"""Simple solids, each one unit across and centred on the origin. Stretch them with `move`."""

import numpy as np
from numpy.typing import ArrayLike

from retrolight import limits
from retrolight.colour.parse import ColorLike
from retrolight.formats.model.scene import Mesh
from retrolight.render3d import arguments
from retrolight.render3d.mesh import build, move, smooth

_GREY = (200, 200, 200)
_sides = limits.whole(3, 4096)


def lathe(
    profile: ArrayLike, color: ColorLike = _GREY, sides: int = 32, crease: float = 40
) -> Mesh:
    """The solid that a profile sweeps out as it turns about the y axis.

    Args:
        profile: (radius, y) points, from the bottom to the top.
        color: Its colour, such as "red" or (200, 60, 40).
        sides: The number of flat strips around it.
        crease: Folds of this many degrees or more stay sharp.

    >>> lathe([(0, 0), (1, 0), (0, 2)], sides=8)
    <Mesh of 32 triangles>
    """
    radius, y = arguments.rows("profile", profile, 2).T[..., None]
    if len(y) < 2:
        raise limits.refusal("profile", "two points or more", profile)
    sides = _sides("sides", sides)
    angle = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    points = np.stack(np.broadcast_arrays(radius * np.sin(angle), y, radius * np.cos(angle)), -1)
    here = np.arange(len(y) * sides).reshape(-1, sides)
    right = np.roll(here, -1, axis=1)
    corners = np.stack([here[:-1], right[:-1], right[1:], here[:-1], right[1:], here[1:]], -1)
    return smooth(build(points.reshape(-1, 3), corners.reshape(-1, 3), color), crease)


def sphere(color: ColorLike = _GREY, sides: int = 32) -> Mesh:
    """A ball.

    Args:
        color: Its colour, such as "red" or (200, 60, 40).
        sides: The number of flat strips around it.

    >>> sphere("red", sides=8)
    <Mesh of 64 triangles>
    """
    angle = np.linspace(0, np.pi, _sides("sides", sides) // 2 + 1)
    return lathe(np.column_stack([np.sin(angle).round(9), -np.cos(angle)]) / 2, color, sides, 90)


def cylinder(color: ColorLike = _GREY, sides: int = 32) -> Mesh:
    """An upright can.

    Args:
        color: Its colour, such as "red" or (200, 60, 40).
        sides: The number of flat strips around it.

    >>> cylinder(sides=6)
    <Mesh of 36 triangles>
    """
    return lathe([(0, -0.5), (0.5, -0.5), (0.5, 0.5), (0, 0.5)], color, sides)


def cone(color: ColorLike = _GREY, sides: int = 32) -> Mesh:
    """A cone that points up.

    Args:
        color: Its colour, such as "red" or (200, 60, 40).
        sides: The number of flat strips around it.

    >>> cone(sides=6)
    <Mesh of 24 triangles>
    """
    return lathe([(0, -0.5), (0.5, -0.5), (0, 0.5)], color, sides)


def box(color: ColorLike = _GREY) -> Mesh:
    """A cube.

    Args:
        color: Its colour, such as "red" or (200, 60, 40).

    >>> box((90, 60, 30))
    <Mesh of 24 triangles>
    """
    return move(cylinder(color, sides=4), scale=(2**0.5, 1, 2**0.5))
