"""The kinds of light source: how strong each is, and where it comes from, around its position.

A source does not know where it is or what it shines on. So both paths turn it into a table once,
and reuse that table wherever the light goes.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, Self, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight import faces, limits
from retrolight.arrays import Mask, Plane
from retrolight.runtime.planes import cut
from retrolight.runtime.shadows.heights import HeightField
from retrolight.runtime.shadows.visibility import Sight, Visible
from retrolight.runtime.shadows.walls import Penumbra, Walls
from retrolight.shaders.constants import FALLOFF_POWER, SPOT_CORE

Falloff: TypeAlias = Callable[[Plane], Plane]
"""Strength at each distance, given as a fraction of the radius. It is 0 from 1 on."""
Shadow: TypeAlias = Visible | Penumbra | None
Vec4: TypeAlias = tuple[float, float, float, float]

TINY = 1e-9
"""Added to a distance that will be divided by."""

_STEPS = 1 << 14
_USER_STEPS = 1024  # each is a call to Python
_TABLED = 256  # the farthest offset from a light that the atan2 table holds


def _tabled(curve: Callable[[NDArray[np.float64]], NDArray[np.float64]]) -> Falloff:
    """A curve as a lookup, which is quicker than a power. Light ends at the radius."""
    table = np.append(curve((np.arange(_STEPS) + 0.5) / _STEPS).clip(0, 1), 0).astype(np.float32)
    return lambda t: table.take((t * _STEPS).astype(np.int32), mode="clip")


FALLOFFS: dict[str, Falloff] = {
    "default": _tabled(lambda t: (1 - t) ** FALLOFF_POWER),
    # Capped over the nearest 9% of the radius, and faded so that it ends at the radius.
    "inverse_sqrt": _tabled(lambda t: 0.3 / np.sqrt(np.maximum(t, 0.09)) * (1 - t**4)),
}


class Rays(NamedTuple):
    """Light over an area. `x`, `y` (up) and `z` point at the light; all the planes broadcast."""

    strength: Plane
    x: Plane
    y: Plane
    z: float
    ground_squared: Plane
    """x * x + y * y."""


class ShaderLight(NamedTuple):
    """A source as lighting.glsl takes it."""

    lamp: Vec4
    """For `rl_ray`."""
    cone: Vec4 | None = None
    """For `rl_spot`, if it is a spot."""
    falloff: Falloff | None = None
    """Its curve, unless that is the default."""


class LightSource(Hashable, Protocol):
    """What the shadows and the shaders ask of a kind of light. Equal sources share their tables.

    Each `area` is a rectangle of offsets from the light's own pixel.
    """

    def rays(self, area: pygame.Rect) -> Rays:
        """Its strength and direction at each pixel."""

    def sectors(self, area: pygame.Rect, count: int) -> NDArray[np.float32]:
        """Two planes: the cosine and sine of the sector, of `count`, that the light lies in."""

    def for_shader(self, x: int, y: int) -> ShaderLight:
        """Its numbers for the GPU, when it is at (x, y) on screen."""

    def reaches(self, walls: Walls, sight: Sight) -> bool:
        """Whether it gets past the walls to the one pixel of a sight's window."""

    @classmethod
    def wall_shadows(cls, walls: Walls, lights: Sequence[tuple[Self, Sight]]) -> Sequence[Shadow]:
        """What each light of this kind reaches past the walls, or `None` if they cast nothing."""

    @classmethod
    def height_masks(cls, field: HeightField, lights: Sequence[tuple[Self, Sight]]) -> list[Mask]:
        """The pixels that each light of this kind reaches over a height map."""


class PointSource(NamedTuple):
    """Light from one point: all round, or within `spread` degrees about `direction`."""

    radius: float
    height: float
    falloff: Falloff
    direction: float
    spread: float
    softness: float = 0

    def rays(self, area: pygame.Rect) -> Rays:
        """Its strength and direction at each offset.

        >>> source = PointSource(2, 1, FALLOFFS["default"], 0, 360)
        >>> source.rays(pygame.Rect(-2, 0, 5, 1)).strength.round(2)
        array([[0.  , 0.44, 1.  , 0.44, 0.  ]], dtype=float32)
        """
        x, y = toward_origin(area)
        squared = x * x + y * y
        distance = np.sqrt(squared)
        strength = self.strength(distance)
        if self.spread < 360:
            strength *= self.cone_share(x, y, distance + np.float32(TINY))
        return Rays(strength, x, y, self.height, squared)

    def cone_share(self, x: Plane, y: Plane, distance: Plane) -> Plane:
        """The share of its strength that a spot gives along some rays, whose length is never 0."""
        cone = self._cone()
        assert cone
        aim_x, aim_y, edge, fade = cone
        # The cosine of the angle from its aim, over `fade`. On its own pixel the cosine is 1.
        inside = x * (-aim_x / fade) + (y * (-aim_y / fade) + TINY / fade)
        inside /= distance
        inside -= edge / fade
        return np.asarray(inside.clip(0, 1, out=inside))

    def strength(self, distance: Plane) -> Plane:
        """Its strength at some distances, in the middle of its cone."""
        return self.falloff(np.asarray(distance / max(self.radius, 1e-3), np.float32))

    def sectors(self, area: pygame.Rect, count: int) -> NDArray[np.float32]:
        reach = max(-area.left, -area.top, area.right, area.bottom)
        if reach > _TABLED:
            return _sector_middles(*toward_origin(area), count)
        table, whole = _atan2_table(count, max(reach - 1, 64).bit_length())
        return table[:, *cut(area, whole)]

    def for_shader(self, x: int, y: int) -> ShaderLight:
        curve = None if self.falloff is FALLOFFS["default"] else self.falloff
        return ShaderLight((x, y, self.height, self.radius), self._cone(), curve)

    def reaches(self, walls: Walls, sight: Sight) -> bool:
        return walls.clear((sight.x, sight.y), sight.window.topleft)

    @classmethod
    def wall_shadows(
        cls, walls: Walls, lights: Sequence[tuple["PointSource", Sight]]
    ) -> Sequence[Shadow]:
        return walls.shadows([(sight, source.softness) for source, sight in lights])

    @classmethod
    def height_masks(
        cls, field: HeightField, lights: Sequence[tuple["PointSource", Sight]]
    ) -> list[Mask]:
        return field.lit_from_points([(sight, source.height) for source, sight in lights])

    def _cone(self) -> Vec4 | None:
        """A spot's aim, the cosine at its edge, and how much more that is at full strength."""
        if self.spread >= 360:
            return None
        aim, half = math.radians(self.direction), math.radians(self.spread / 2)
        fade = max(math.cos(half * SPOT_CORE) - math.cos(half), 1e-6)
        return math.cos(aim), math.sin(aim), math.cos(half), fade


class DirectionalSource(NamedTuple):
    """Light from so far away that it is the same everywhere."""

    direction: float
    elevation: float
    shadow_length: float = 0

    @property
    def toward(self) -> tuple[float, float, float]:
        """The unit vector toward the light, with y up."""
        aim, up = math.radians(self.direction), math.radians(self.elevation)
        return -math.cos(aim) * math.cos(up), -math.sin(aim) * math.cos(up), math.sin(up)

    def rays(self, area: pygame.Rect) -> Rays:
        x, y, z = self.toward
        one = np.ones((1, 1), np.float32)
        return Rays(np.ones((area.h, area.w), np.float32), x * one, y * one, z, (1 - z * z) * one)

    def sectors(self, area: pygame.Rect, count: int) -> NDArray[np.float32]:
        x, y, _ = np.array(self.toward, np.float32).reshape(3, 1, 1)
        return _sector_middles(x, y, count)

    def for_shader(self, x: int, y: int) -> ShaderLight:
        return ShaderLight((*self.toward, -1.0))

    def reaches(self, walls: Walls, sight: Sight) -> bool:
        lit = walls.under_sun(self.direction, self.shadow_length, sight.window)
        return bool(lit.mask(sight.window, np.True_))

    @classmethod
    def wall_shadows(
        cls, walls: Walls, lights: Sequence[tuple["DirectionalSource", Sight]]
    ) -> Sequence[Shadow]:
        suns = [(sun.direction, sun.shadow_length, sight.window) for sun, sight in lights]
        lit = iter(walls.sunlit([sun for sun in suns if sun[1]]))
        return [next(lit) if length else None for _, length, _ in suns]

    @classmethod
    def height_masks(
        cls, field: HeightField, lights: Sequence[tuple["DirectionalSource", Sight]]
    ) -> list[Mask]:
        return [field.lit_from_afar(source.toward, sight.window) for source, sight in lights]


@lru_cache(maxsize=64)
def falloff(choice: Any) -> Falloff:
    """A falloff by name, or the user's own curve as a table, so that it need not know NumPy."""
    if not callable(choice):
        return FALLOFFS[limits.one_of(FALLOFFS)("falloff", choice)]
    strength = limits.between(-100, 100)
    places = np.linspace(0, 1, _USER_STEPS + 1)
    samples = [strength("falloff", choice(place)) for place in places.tolist()]
    return _tabled(lambda t: np.interp(t, places, samples))


@lru_cache(maxsize=256)
def cone_box(radius: float, direction: float, spread: float) -> tuple[int, int, int, int]:
    """A rectangle of offsets around all that a spot can light.

    >>> cone_box(10, 90, 90)
    (-8, -10, 17, 11)
    """
    # A slice of a disc reaches furthest at its point, at its corners, or along an axis.
    first = direction - spread / 2
    one, other = math.radians(first), math.radians(first + spread)
    xs = [0, radius * math.cos(one), radius * math.cos(other)]
    ys = [0, -radius * math.sin(one), -radius * math.sin(other)]
    for axis, ends, sign in (0, xs, 1), (90, ys, -1), (180, xs, -1), (270, ys, 1):
        if (axis - first) % 360 < spread:
            ends.append(sign * radius)
    left, top = math.floor(min(xs)), math.floor(min(ys))
    return left, top, math.ceil(max(xs)) + 1 - left, math.ceil(max(ys)) + 1 - top


def toward_origin(area: pygame.Rect) -> tuple[Plane, Plane]:
    """The x and y (up) of the vector from each offset back to the light."""
    x = np.arange(-area.left, -area.right, -1).astype(np.float32)[None]
    return x, np.arange(area.top, area.bottom).astype(np.float32)[:, None]


@lru_cache(maxsize=4)
def _atan2_table(count: int, bits: int) -> tuple[NDArray[np.float32], pygame.Rect]:
    """`_sector_middles` for every offset from a light, and the offsets that the table covers."""
    half = 1 << bits
    whole = pygame.Rect(-half, -half, 2 * half, 2 * half)
    return _sector_middles(*toward_origin(whole), count), whole


def _sector_middles(x: Plane, y: Plane, count: int) -> NDArray[np.float32]:
    """The cosine and sine of the middle of the sector that each (x, y) lies in."""
    angles = np.arange(-1, count) * math.tau / count
    middles = np.array([np.cos(angles), np.sin(angles)], np.float32)
    return middles.take(faces.sectors(x, y, count), axis=1)
