"""The outlines of Tiled's objects. Points are complex numbers, x + yj, with y down."""

import cmath
import math
from collections.abc import Callable

from retrolight.formats.tiled.document import Node

KINDS = ("polygon", "polyline", "ellipse", "capsule", "point", "text")
"""The keys that give an object its shape. With none of them, it is a rectangle."""

_SIDES = 16  # of the polygon that stands for an ellipse


def shape_of(node: Node) -> str:
    """One of `KINDS`, or "rectangle"."""
    return next((kind for kind in KINDS if node.values.get(kind)), "rectangle")


def outline(node: Node, project: Callable[[complex], complex] = complex) -> list[complex]:
    """The corners of an object that is not a tile. `project` lays it on the map's ground.

    >>> from pathlib import Path
    >>> outline(Node({"x": 1, "width": 4, "height": 2}, Path("a.tmx"), "an object"))
    [(1+0j), (5+0j), (5+2j), (1+2j)]
    """
    place, shape = position(node), shape_of(node)
    width, height = node.number("width"), node.number("height")
    if shape in ("polygon", "polyline"):
        corners = [position(point) for point in node.children(shape)]
    elif shape in ("ellipse", "capsule"):
        # A capsule is a circle that is pulled apart along the longer side.
        a, b = (width, height) if shape == "ellipse" else (min(width, height),) * 2
        steps = (step + (shape == "capsule") / 2 for step in range(_SIDES))
        circle = [cmath.rect(1, math.tau * step / _SIDES) for step in steps]
        corners = [
            complex(
                (1 + point.real) * a / 2 + (width - a) * (point.real > 0),
                (1 + point.imag) * b / 2 + (height - b) * (point.imag > 0),
            )
            for point in circle
        ]
    else:
        corners = box(width, height)
    origin = project(place)
    return turned([project(place + corner) for corner in corners], origin, node.number("rotation"))


def position(node: Node) -> complex:
    return complex(node.number("x"), node.number("y"))


def box(width: float, height: float) -> list[complex]:
    return [0j, complex(width, 0), complex(width, height), complex(0, height)]


def turned(points: list[complex], origin: complex, degrees: float) -> list[complex]:
    """Some points, turned clockwise about another."""
    turn = cmath.rect(1, math.radians(degrees))
    return [origin + (point - origin) * turn for point in points] if degrees else points
