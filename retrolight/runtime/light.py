"""The lights that a game puts on a canvas."""

import math
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any

import pygame

from retrolight import limits
from retrolight.runtime import checks
from retrolight.runtime.checks import FAR, Checked, FixedAttributes, Point
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.sources import DirectionalSource, PointSource, falloff

if TYPE_CHECKING:
    from pygame.typing import ColorLike

TORCH = (255, 204, 140)
_FLICKER_RATE = 9  # new heights of flame a second
_FLICKER_SIZES = 8  # few enough that each size's table stays cached


class BaseLight(FixedAttributes, ABC):
    """What a canvas needs of anything in its `lights`."""

    color = Checked(checks.light_color)
    energy = Checked(limits.between(0, 1000))
    bounds: pygame.Rect
    """The pixels that it can reach. It is updated in place, so a canvas culls in one call."""

    @abstractmethod
    def _in_frame(self, area: pygame.Rect, time: float) -> FrameLight:
        """Its light on a part of the world, `time` seconds in."""


def _falloff(name: str, value: Any) -> "str | Callable[[float], float]":
    falloff(value if callable(value) and isinstance(value, Hashable) else str(value))
    return value  # type: ignore[no-any-return]


class Light(BaseLight):
    """A point of light above the picture. Each argument is an attribute, to change at any time.

    Args:
        pos: Where it is in the world, as (x, y).
        radius: The distance at which its light ends.
        height: How far above the picture it hangs. Lower is more raking.
        color: Anything that `pygame.Color` takes.
        energy: What its colour is multiplied by.
        direction: Where a spot aims, in degrees anticlockwise from the right.
        spread: The width of its cone in degrees. Under 360 it is a spot.
        falloff: "default", "inverse_sqrt", or a function from the fraction of the radius to a
            strength from 0 to 1.
        flicker: The fraction of its radius that a flame can lose.
        seed: Flames with different seeds flicker differently.

    >>> Light((10, 10), radius=3).bounds.topleft
    (8, 8)
    """

    radius = Checked(limits.between(0, 4 * FAR))
    height = Checked(limits.between(0, FAR))
    direction = Checked(limits.between(-FAR, FAR))
    spread = Checked(limits.between(0, 360))
    falloff = Checked(_falloff)
    flicker = Checked(limits.between(0, 1))
    seed = Checked(limits.whole(-(2**63), 2**64))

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
        self._pixel, self._pos = (0, 0), pos
        self._source: PointSource | None = None
        self.radius, self.height, self.color, self.energy = radius, height, color, energy
        self.direction, self.spread, self.falloff = direction, spread, falloff
        self.flicker, self.seed, self.pos = flicker, seed, pos

    def __repr__(self) -> str:
        return f"Light({self.pos}, radius={self.radius:g})"

    def __getstate__(self) -> dict[str, Any]:
        # A copy needs bounds of its own, and a source holds a table that cannot be pickled.
        return self.__dict__ | {"bounds": self.bounds.copy(), "_source": None}

    @property
    def pos(self) -> Point:
        """Where it is in the world, as (x, y)."""
        return self._pos

    @pos.setter
    def pos(self, value: Point) -> None:
        own = self.__dict__  # lights move every frame, so skip the check for misspelt names
        self.bounds.center = own["_pixel"] = checks.pixel("pos", value)
        own["_pos"] = (value[0], value[1])

    def _in_frame(self, area: pygame.Rect, time: float) -> FrameLight:
        source, bounds = self._source, self.bounds
        if source is None:
            shape = falloff(self.falloff), self.direction, self.spread
            source = self._source = PointSource(self.radius, self.height, *shape)
        if self.flicker:
            radius = source.radius * (1 - self.flicker * _flame(time, self.seed))
            source = source._replace(radius=max(radius, 1e-3))
        x, y = self._pixel
        return FrameLight(source, self.color, self.energy, x, y, bounds, bounds.clip(area))

    def _changed(self) -> None:
        self._source = None
        side = max(2 * min(math.ceil(self.radius), 3 * FAR) - 1, 0)
        self.bounds.size = side, side
        self.bounds.center = self._pixel


class Sun(BaseLight):
    """Directional light: the same everywhere, and not stopped by walls.

    Args:
        direction: The way it travels, in degrees anticlockwise from the right. The default shines
            from the top left.
        elevation: Its angle above the picture, in degrees.
        color: Anything that `pygame.Color` takes.
        energy: What its colour is multiplied by.

    >>> moon = Sun(elevation=30, color="lightblue", energy=0.3)
    >>> moon.color
    (173, 216, 230)
    """

    direction = Checked(limits.between(-FAR, FAR))
    elevation = Checked(limits.between(0, 90))

    def __init__(
        self,
        direction: float = -45,
        elevation: float = 45,
        color: "ColorLike" = "white",
        energy: float = 0.9,
    ) -> None:
        self.bounds = pygame.Rect(-2 * FAR, -2 * FAR, 4 * FAR, 4 * FAR)
        self.direction, self.elevation = direction, elevation
        self.color, self.energy = color, energy

    def _in_frame(self, area: pygame.Rect, time: float) -> FrameLight:
        source = DirectionalSource(self.direction, self.elevation)
        return FrameLight(source, self.color, self.energy, area.x, area.y, area, area)


def _flame(time: float, seed: int) -> float:
    """Value noise in 0..1: a new random height on every beat, joined by straight lines."""
    beat, part = divmod(time * _FLICKER_RATE + seed * 0.618 % 1, 1)
    now, then = (_chance(seed, int(beat) + step) for step in (0, 1))
    return math.floor((now + (then - now) * part) * _FLICKER_SIZES) / _FLICKER_SIZES


def _chance(seed: int, beat: int) -> float:
    # A checksum is linear in its input; the multiplication scatters it.
    return zlib.crc32(f"{seed} {beat}".encode()) ** 2 * 2654435761 % 2**48 / 2**48
