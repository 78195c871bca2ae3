"""The shape of a light's pool: how strong it is, and where it comes from, at each offset.

Nothing here knows where a light is or what it shines on, so both paths turn a pool into a table
once and stamp that table wherever the light goes.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Plane
from retrolight.runtime import checks

Falloff: TypeAlias = Callable[[Plane], Plane]
"""Strength at each distance, given as a fraction of the radius from 0 to 1."""


_STEPS = 1 << 14
_USER_STEPS = 1024  # each is a call to Python


def _tabled(curve: Callable[[NDArray[np.float64]], NDArray[np.float64]]) -> Falloff:
    """A curve as a lookup, which is quicker than a power. Light ends at the radius."""
    table = np.append(curve((np.arange(_STEPS) + 0.5) / _STEPS).clip(0, 1), 0).astype(np.float32)
    return lambda t: table.take((t * _STEPS).astype(np.int32), mode="clip")


FALLOFFS: dict[str, Falloff] = {
    "default": _tabled(lambda t: (1 - t) ** 1.2),
    # Capped over the nearest 9% of the radius, and faded so that it ends at the radius.
    "inverse_sqrt": _tabled(lambda t: 0.3 / np.sqrt(np.maximum(t, 0.09)) * (1 - t**4)),
}
SPOT_CORE = 0.7
"""The part of a spot's angle that is at full strength. The rest fades."""


class Rays(NamedTuple):
    """Light over an area. `x`, `y` (up) and `z` point at the light; all the planes broadcast."""

    strength: Plane
    x: Plane
    y: Plane
    z: float
    ground_squared: Plane
    """x * x + y * y."""


class PointSource(NamedTuple):
    """Light from one point: all round, or within `spread` degrees about `direction`."""

    radius: float
    height: float
    falloff: Falloff
    direction: float
    spread: float

    def rays(self, area: pygame.Rect) -> Rays:
        """The light over `area`, a rectangle of offsets from the light's own pixel.

        >>> pool = PointSource(2, 1, FALLOFFS["default"], 0, 360)
        >>> pool.rays(pygame.Rect(-2, 0, 5, 1)).strength.round(2)
        array([[0.  , 0.44, 1.  , 0.44, 0.  ]], dtype=float32)
        """
        x = -np.arange(area.left, area.right).astype(np.float32)[None]
        y = np.arange(area.top, area.bottom).astype(np.float32)[:, None]
        squared = x * x + y * y
        distance = np.sqrt(squared)
        strength = self.falloff(np.asarray(distance / self.radius, np.float32).clip(0, 1))
        if self.spread < 360:
            aim, half = math.radians(self.direction), math.radians(self.spread / 2)
            along = -x * math.cos(aim) - y * math.sin(aim)
            cosine = np.divide(along, distance, out=np.ones_like(along), where=distance > 0)
            fade = max(math.cos(half * SPOT_CORE) - math.cos(half), 1e-6)
            strength *= ((cosine - math.cos(half)) / fade).clip(0, 1)
        return Rays(strength, x, y, self.height, squared)


class DirectionalSource(NamedTuple):
    """Light from so far away that it is the same everywhere."""

    direction: float
    elevation: float

    @property
    def source(self) -> tuple[float, float, float]:
        """The unit vector toward the light, with y up."""
        aim, up = math.radians(self.direction), math.radians(self.elevation)
        return -math.cos(aim) * math.cos(up), -math.sin(aim) * math.cos(up), math.sin(up)

    def rays(self, area: pygame.Rect) -> Rays:
        """The light over `area`."""
        x, y, z = self.source
        one = np.ones((1, 1), np.float32)
        return Rays(np.ones((area.h, area.w), np.float32), x * one, y * one, z, (1 - z * z) * one)


@lru_cache(maxsize=64)
def falloff(choice: Any) -> Falloff:
    """A falloff by name, or the user's own curve as a table, so that it need not know NumPy."""
    if not callable(choice):
        return FALLOFFS[checks.one_of(FALLOFFS)("falloff", choice)]
    strength = checks.between(-100, 100)
    places = np.linspace(0, 1, _USER_STEPS + 1)
    samples = [strength("falloff", choice(place)) for place in places.tolist()]
    return _tabled(lambda t: np.interp(t, places, samples))
