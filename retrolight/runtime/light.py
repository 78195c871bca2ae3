"""The lights that a game puts on a canvas, and the beams that they cast in one frame."""

import math
import zlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Mask
from retrolight.runtime import checks
from retrolight.runtime.checks import FAR, Checked, Point, Rgb
from retrolight.runtime.shadows.visibility import Visible
from retrolight.runtime.sources import DirectionalSource, PointSource, falloff

if TYPE_CHECKING:
    from pygame.typing import ColorLike

S = TypeVar("S", bound=np.generic)

TORCH = (255, 204, 140)
_FLICKER_RATE = 9  # new heights of flame a second
_FLICKER_SIZES = 8  # few enough that each size's table stays cached


@dataclass(slots=True)
class FrameLight:
    """One light in one frame. Positions are world pixels."""

    pool: PointSource | DirectionalSource
    color: Rgb
    energy: float
    x: int
    y: int
    bounds: pygame.Rect
    """All that it reaches."""
    window: pygame.Rect
    """The part of `bounds` that is being shaded."""
    past_walls: Visible | None = None
    past_heights: Mask | None = None

    def mask(self, lit: S) -> NDArray[S] | None:
        """A new array over `window`: `lit` where no shadow falls, else 0. `None` if none does."""
        mask = self.past_walls.mask(self.window, lit) if self.past_walls else None
        if self.past_heights is None:
            return mask
        both: NDArray[S] = np.multiply(self.past_heights, lit if mask is None else mask)
        return both


def _falloff(name: str, value: Any) -> "str | Callable[[float], float]":
    falloff(value if callable(value) and isinstance(value, Hashable) else str(value))
    return value  # type: ignore[no-any-return]


class Light:
    """A point of light above the picture. Change any attribute at any time.

    A `spread` under 360 degrees makes it a spot, aimed at `direction`: degrees anticlockwise from
    the right. `falloff` is "default", "inverse_sqrt", or a function from the fraction of the
    radius to a strength. `flicker` is the fraction of its radius that a flame can lose.

    >>> Light((10, 10), radius=3).bounds.topleft
    (8, 8)
    """

    radius = Checked(checks.between(0, 4 * FAR))
    height = Checked(checks.between(0, FAR))
    color = Checked(checks.light_color)
    energy = Checked(checks.between(0, 1000))
    direction = Checked(checks.between(-FAR, FAR))
    spread = Checked(checks.between(0, 360))
    falloff = Checked(_falloff)
    flicker = Checked(checks.between(0, 1))
    seed = Checked(checks.whole(-(2**63), 2**64))

    def __init__(
        self,
        pos: Point = (0, 0),
        radius: float = 70,
        height: float = 26,
        color: "ColorLike" = TORCH,
        energy: float = 1.6,
        *,
        direction: float = 0,
        spread: float = 360,
        falloff: str | Callable[[float], float] = "default",
        flicker: float = 0,
        seed: int = 0,
    ) -> None:
        self.bounds = pygame.Rect(0, 0, 0, 0)
        """The pixels it can reach. Kept up to date in place, so a canvas can cull in one call."""
        self._pixel = (0, 0)
        self._pool: PointSource | None = None
        self.radius, self.height, self.color, self.energy = radius, height, color, energy
        self.direction, self.spread, self.falloff = direction, spread, falloff
        self.flicker, self.seed, self.pos = flicker, seed, pos

    def __repr__(self) -> str:
        return f"Light({self.pos}, radius={self.radius:g})"

    def __getstate__(self) -> dict[str, Any]:
        # A copy needs bounds of its own, and a pool holds a table that cannot be pickled.
        return self.__dict__ | {"bounds": self.bounds.copy(), "_pool": None}

    @property
    def pos(self) -> Point:
        """Where it is in the world, as (x, y)."""
        return self._pos

    @pos.setter
    def pos(self, value: Point) -> None:
        self.bounds.center = self._pixel = checks.pixel("pos", value)
        self._pos = (value[0], value[1])

    def beam(self, area: pygame.Rect, time: float) -> FrameLight:
        """Its light on a part of the world, `time` seconds in."""
        pool, bounds = self._pool, self.bounds
        if pool is None:
            shape = falloff(self.falloff), self.direction, self.spread
            pool = self._pool = PointSource(self.radius, self.height, *shape)
        if self.flicker:
            radius = pool.radius * (1 - self.flicker * _flame(time, self.seed))
            pool = pool._replace(radius=max(radius, 1e-3))
        x, y = self._pixel
        return FrameLight(pool, self.color, self.energy, x, y, bounds, bounds.clip(area))

    def _changed(self) -> None:
        self._pool = None
        side = max(2 * min(math.ceil(self.radius), 3 * FAR) - 1, 0)
        self.bounds.size = side, side
        self.bounds.center = self._pixel


class Sun:
    """Directional light: the same everywhere, and not stopped by walls.

    It travels along `direction`, in degrees anticlockwise from the right, from `elevation` degrees
    above the picture. The default shines from the top left.
    """

    direction = Checked(checks.between(-FAR, FAR))
    elevation = Checked(checks.between(0, 90))
    color = Checked(checks.light_color)
    energy = Checked(checks.between(0, 1000))

    def __init__(
        self,
        direction: float = -45,
        elevation: float = 45,
        color: "ColorLike" = "white",
        energy: float = 0.9,
    ) -> None:
        self.bounds = pygame.Rect(-2 * FAR, -2 * FAR, 4 * FAR, 4 * FAR)
        self.direction, self.elevation, self.color, self.energy = (
            direction,
            elevation,
            color,
            energy,
        )

    def beam(self, area: pygame.Rect, time: float) -> FrameLight:
        """Its light on a part of the world."""
        sky = DirectionalSource(self.direction, self.elevation)
        return FrameLight(sky, self.color, self.energy, area.x, area.y, area, area)


def _flame(time: float, seed: int) -> float:
    """Value noise in 0..1: a new random height on every beat, joined by straight lines."""
    beat, part = divmod(time * _FLICKER_RATE + seed * 0.618 % 1, 1)
    now, then = (_chance(seed, int(beat) + step) for step in (0, 1))
    return math.floor((now + (then - now) * part) * _FLICKER_SIZES) / _FLICKER_SIZES


def _chance(seed: int, beat: int) -> float:
    # A checksum is linear in its input; the multiplication scatters it.
    return zlib.crc32(f"{seed} {beat}".encode()) ** 2 * 2654435761 % 2**48 / 2**48
