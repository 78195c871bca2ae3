"""An orthographic camera, and the one scale and pivot that hold every pose from every side."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from retrolight import limits
from retrolight.arrays import Floats, Ints
from retrolight.errors import RetrolightError
from retrolight.formats.model.scene import Mesh
from retrolight.render3d import arguments
from retrolight.render3d.mesh import rotation

MAX_SIZE = 2048

VIEWS = {
    "side": (90.0, 0.0),
    "front": (0.0, 0.0),
    "three-quarter": (0.0, 30.0),
    "isometric": (45.0, 30.0),  # sin 30 = 1/2: floor lines step two across for one down
    "top": (0.0, 90.0),
}
"""(yaw, pitch) by name."""

_CHECKS: dict[str, limits.Check[Any]] = {
    "size": limits.several(limits.whole(0, 1 << 14), 2),
    "scale": limits.between(0, 1e30),
    "origin": limits.several(arguments.number, 2),
    "pivot": limits.several(arguments.number, 3),
    "yaw": arguments.number,
    "pitch": arguments.number,
}


@dataclass(frozen=True)
class Camera:
    """Where a model lands in a frame.

    Args:
        size: The frame's width and height in pixels.
        scale: Pixels for one unit of the model.
        origin: Where in the frame the pivot lands.
        pivot: The point of the model that stays put as it turns.
        yaw: Degrees that the model is turned: at 0 it faces the viewer (+z), and at 90 the right.
        pitch: Degrees that the camera looks down.

    >>> Camera((8, 8), scale=2, origin=(4, 8)).project(np.float32([[1, 3, 5]])).T
    array([[ 6.,  2., 10.]], dtype=float32)
    """

    size: tuple[int, int]
    scale: float
    origin: tuple[float, float]
    pivot: tuple[float, ...] = (0, 0, 0)
    yaw: float = 0
    pitch: float = 0

    def __post_init__(self) -> None:
        limits.check_fields(self, _CHECKS)

    @classmethod
    def fit(
        cls,
        meshes: Mesh | Iterable[Mesh],
        size: int | tuple[int, int],
        yaw: float | Sequence[float] = 0,
        pitch: float = 0,
        margin: int = 1,
        scale: float | None = None,
        pivot: tuple[float, ...] | None = None,
    ) -> "Camera":
        """The camera that shows every mesh, from every yaw, as large as it can.

        Args:
            meshes: One mesh, or every pose of an animation.
            size: The frame in pixels, as one number or (width, height).
            yaw: One angle or several. The camera starts at the first; `turned` gives the others.
            pitch: Degrees that the camera looks down.
            margin: Pixels to leave free on each side.
            scale: Pixels for one unit of the model, instead of filling the frame.
            pivot: The point that stays put. By default it is under the first mesh.

        >>> from retrolight.render3d import shapes
        >>> round(Camera.fit(shapes.box(), 10, margin=1).scale)
        8
        """
        size, margin = frame_size(size), limits.whole(0, MAX_SIZE)("margin", margin)
        yaws = limits.several(arguments.number)("yaw", [yaw] if isinstance(yaw, Real) else yaw)
        scale = limits.optional(arguments.number)("scale", scale)
        pivot = limits.optional(limits.several(arguments.number, 3))("pivot", pivot)
        if 2 * margin > min(size) - 2:
            raise RetrolightError(f"a margin of {margin} does not fit a size of {min(size)}")
        probes: list[Camera] = []
        extremes = []
        for mesh in meshes if isinstance(meshes, Iterable) else [meshes]:
            arguments.mesh("each of the meshes", mesh)
            points, pivot = _used(mesh), pivot or feet(mesh)
            probes = probes or [cls(size, 1, (0, 0), pivot, each, pitch) for each in yaws]
            for probe in probes:
                seen = probe.project(points)[:2]
                extremes += [seen.min(axis=1), seen.max(axis=1)]
        if not probes:
            raise RetrolightError("give at least one mesh and one yaw")
        bounds = np.array([np.min(extremes, axis=0), np.max(extremes, axis=0)])
        scale, origin = _place(bounds, np.array(size) - 2 * margin, scale)
        return replace(probes[0], scale=scale, origin=tuple((origin + margin).tolist()))

    @cached_property
    def rotation(self) -> Floats:
        """What turns the model's directions into the viewer's: x right, y up, z toward them."""
        return rotation(x=self.pitch) @ rotation(y=self.yaw)

    def turned(self, yaw: float) -> "Camera":
        """The same scale and pivot from another side.

        Args:
            yaw: Degrees that the model is turned.

        >>> Camera((8, 8), 2, (4, 8)).turned(90).yaw
        90.0
        """
        return replace(self, yaw=yaw)

    def project(self, positions: Floats) -> Floats:
        """Where points land, as three rows: column, row, and pixels nearer than the pivot.

        Args:
            positions: (n, 3) points of the model.

        >>> Camera((8, 8), 2, (4, 8)).project(np.float32([[0, 0, 0]])).ravel().tolist()
        [4.0, 8.0, 0.0]
        """
        matrix = self.rotation * np.array([[1], [-1], [1]], np.float32) * np.float32(self.scale)
        points: Floats = matrix @ (
            np.asarray(positions).T - np.array(self.pivot, np.float32)[:, None]
        )
        points += np.array([*self.origin, 0], np.float32)[:, None]
        return points


def frame_size(size: int | tuple[int, int]) -> tuple[int, int]:
    """A checked width and height."""
    side = limits.whole(4, MAX_SIZE)
    if isinstance(size, Real | str):
        return (side("size", size),) * 2
    width, height = limits.several(side, 2)("size", size)
    return width, height


def feet(mesh: Mesh) -> tuple[float, ...]:
    """Where a mesh stands: its lowest level, on its own y axis or else under its middle."""
    points = _used(mesh)
    low, high = points.min(axis=0), points.max(axis=0)
    x, _, z = ((low + high) / 2).tolist()
    around = (low[::2] < 0).all() and (high[::2] > 0).all()
    return (0, float(low[1]), 0) if around else (x, float(low[1]), z)


def _used(mesh: Mesh) -> Floats:
    used = np.zeros(len(mesh.positions), bool)
    used[mesh.triangles] = True
    return np.asfortranarray(mesh.positions if used.all() else mesh.positions[used])


def _place(bounds: Floats, room: Ints, scale: float | None) -> tuple[float, Floats]:
    """A scale at which the corners of a box around the pivot fit the room, and the pivot's place:
    the whole pixel that best centres the box and stands it on the bottom edge."""
    low, high = bounds.astype(float)
    if not (high - low).max() > 1e-20:
        raise RetrolightError("the model has no size from this side; check it, or turn it")
    # Rounding the pivot can cost a pixel, so try scales from the whole room down to one less.
    scales = ((room - np.linspace(0, 1, 33)[:, None]) / np.maximum(high - low, 1e-30)).min(axis=1)
    tried = (scales if scale is None else np.array([scale]))[:, None]
    x = np.rint(-(low[0] + high[0]) * tried / 2) + room[0] / 2
    origins = np.hstack([x, np.floor(room[1] - high[1] * tried + 0.01)])
    fits = ((origins + low * tried > -0.02) & (origins + high * tried < room + 0.02)).all(axis=1)
    if scale is not None and not (scale > 0 and fits[0]):
        raise RetrolightError(
            f"at a scale of {scale:g} the model does not fit the frame; use a larger size, or a "
            f"scale above 0 and up to {scales[-1] * 0.999:.4g}"
        )
    return float(tried[fits.argmax(), 0]), origins[fits.argmax()]
