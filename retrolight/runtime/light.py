"""The lights that a game puts on a canvas."""

import math
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import pygame

from retrolight import limits
from retrolight.errors import RetrolightError
from retrolight.runtime import checks
from retrolight.runtime.checks import FAR, Checked, FixedAttributes, Point
from retrolight.runtime.frame_light import BACKGROUND, WORLD, FrameLight
from retrolight.runtime.sources import (
    DirectionalSource,
    Falloff,
    PointSource,
    Vec4,
    cone_box,
    falloff,
)
from retrolight.runtime.texture import Texture
from retrolight.sprite.sprite import Sprite

if TYPE_CHECKING:
    from pygame.typing import ColorLike

TORCH = (255, 204, 140)
_FLICKER_RATE = 9  # new heights of flame a second
_FLICKER_SIZES = 8  # few enough that each size's table stays cached
_PULSING = 8  # a light that has had this many sizes has them rounded from then on


def _layers(name: str, value: Any) -> frozenset[str]:
    if isinstance(value, str):
        return frozenset([value])
    return frozenset(limits.several(limits.instance(str, "names of layers"))(name, value))


class Lamp(NamedTuple):
    """A light as relighting sees it: in screen pixels, and without flicker, texture or shadows."""

    x: float
    y: float
    height: float
    radius: float
    """If negative, the light is directional, and (x, y, height) is the vector toward it."""
    power: float
    """Its energy times its brightest channel."""
    cone: Vec4 | None
    """If it is a spot: the x and y of its aim, the cosine at its edge, and how much the cosine
    rises from there to full strength."""
    falloff: Falloff | None
    """Its curve, unless that is the default."""
    layers: frozenset[str]


class BaseLight(FixedAttributes, ABC):
    """What a canvas needs of anything in its `lights`."""

    color = Checked(checks.light_color)
    energy = Checked(limits.between(0, 1000))
    layers = Checked(_layers)
    bounds: pygame.Rect
    """The pixels that it can reach. It is updated in place, so a canvas culls in one call."""

    @abstractmethod
    def _in_frame(self, area: pygame.Rect, time: float, pixel_size: int) -> FrameLight:
        """Its light on a part of the world, `time` seconds in, all measured in art pixels."""

    @abstractmethod
    def _as_lamp(self) -> Lamp:
        """What decides how far the painted light of the sprites around it gives way."""


class LightCuller:
    """Finds the lights that reach an area, in one call to pygame however many there are."""

    def __init__(self, pixel_size: int) -> None:
        self._pixel_size = pixel_size
        self._known: list[BaseLight] = []
        self._bounds: list[pygame.Rect] = []

    def on(self, area: pygame.Rect, lights: list[BaseLight], time: float) -> list[FrameLight]:
        """Those of `lights` that reach an area of art pixels, as they are at this moment."""
        near = [light._in_frame(area, time, self._pixel_size) for light in self._near(area, lights)]
        return [light for light in near if light.window]

    def lamps(self, area: pygame.Rect, lights: list[BaseLight]) -> list[Lamp]:
        """Those of `lights` that may reach an area of art pixels, for relighting."""
        return [light._as_lamp() for light in self._near(area, lights)]

    def _near(self, area: pygame.Rect, lights: list[BaseLight]) -> list[BaseLight]:
        if lights != self._known:
            for light in lights:
                if not isinstance(light, BaseLight):
                    raise RetrolightError(f"lights must hold Lights and Suns, not {light!r}")
            self._known, self._bounds = lights.copy(), [light.bounds for light in lights]
        step = self._pixel_size
        world = area if step == 1 else pygame.Rect([side * step for side in area])
        return [lights[n] for n in world.collidelistall(self._bounds)]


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
        layers: The layer that it lights, or several: see `Canvas.layer`.
        texture: A picture that shapes it, such as a window. Its longer side spans the light, it
            turns with `direction`, and light gets through where it is bright and opaque.
        softness: The radius of the source itself. Above 0, the shadows of walls have penumbras.

    >>> Light((10, 10), radius=3).bounds.topleft
    (8, 8)
    """

    radius = Checked(limits.between(0, 4 * FAR))
    height = Checked(limits.between(0, FAR))
    direction = Checked(limits.between(-FAR, FAR))
    spread = Checked(limits.between(0, 360))
    falloff = Checked(_falloff)
    flicker = Checked(limits.between(0, 1))
    softness = Checked(limits.between(0, 256))
    seed = Checked(limits.whole(-(2**63), 2**64))
    _sizes: frozenset[tuple[float, float]] = frozenset()
    """The first `_PULSING` different pairs of radius and height that it was rendered with."""
    _lamp_shape: tuple[float, float, Vec4 | None, Falloff | None] | None = None
    """The height, radius, cone and falloff of its `Lamp`, kept until one of them changes."""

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
        layers: str | Iterable[str] = WORLD,
        texture: pygame.Surface | Sprite | None = None,
        softness: float = 0,
    ) -> None:
        self.bounds = pygame.Rect(0, 0, 0, 0)
        self._pixel, self._pos = (0, 0), pos
        self._source: PointSource | None = None
        self.radius, self.height, self.color, self.energy = radius, height, color, energy
        self.direction, self.spread, self.falloff = direction, spread, falloff
        self.flicker, self.seed, self.layers, self.pos = flicker, seed, layers, pos
        self.texture, self.softness = texture, softness

    def __repr__(self) -> str:
        return f"Light({self.pos}, radius={self.radius:g})"

    def __getstate__(self) -> dict[str, Any]:
        # A copy needs bounds of its own, and a source holds a table that cannot be pickled.
        return self.__dict__ | {"bounds": self.bounds.copy(), "_source": None, "_lamp_shape": None}

    @property
    def texture(self) -> pygame.Surface | Sprite | None:
        """The picture that shapes it. It is read when it is assigned."""
        return self._picture

    @texture.setter
    def texture(self, picture: pygame.Surface | Sprite | None) -> None:
        self._texture, self._picture = None if picture is None else Texture(picture), picture

    @property
    def pos(self) -> Point:
        """Where it is in the world, as (x, y)."""
        return self._pos

    @pos.setter
    def pos(self, value: Point) -> None:
        own = self.__dict__  # lights move every frame, so skip the check for misspelt names
        self.bounds.center = own["_pixel"] = checks.pixel("pos", value)
        own["_pos"] = (value[0], value[1])

    def _in_frame(self, area: pygame.Rect, time: float, pixel_size: int) -> FrameLight:
        source, (x, y) = self._source, self._pixel
        bounds = reach = self.bounds
        if source is None or pixel_size > 1:
            source = self._new_source(pixel_size)
            if pixel_size == 1:
                self.__dict__["_source"] = source
            else:
                x, y = x // pixel_size, y // pixel_size
                bounds = reach = _square(x, y, source.radius)
        if self.flicker:
            radius = _flickered(source.radius, self.flicker, _flame(time, self.seed))
            source, bounds = source._replace(radius=radius), _square(x, y, radius)
        if source.spread < 360:
            left, top, *size = cone_box(
                min(source.radius, 3 * FAR), source.direction, source.spread
            )
            bounds = bounds.clip((x + left, y + top), size)
        window = bounds.clip(area)
        light = FrameLight(
            source, self.color, self.energy, x, y, bounds, window, reach, self.layers
        )
        if self._texture and window:
            light.transmission = self._texture.over(reach, window, self.direction)
        return light

    def _as_lamp(self) -> Lamp:
        if (shape := self._lamp_shape) is None:
            source = PointSource(
                self.radius, self.height, falloff(self.falloff), self.direction, self.spread
            )
            _, cone, curve = source.for_shader(0, 0)
            size = self.height + 1e-6, max(self.radius, 0.01)  # both will be divided by
            shape = self.__dict__["_lamp_shape"] = *size, cone, curve
        (x, y), (height, radius, cone, curve) = self._pixel, shape
        power = self.energy * max(self.color) / 255
        return Lamp(x, y, height, radius, power, cone, curve, self.layers)

    def _new_source(self, pixel_size: int) -> PointSource:
        if len(self._sizes) < _PULSING:
            self._sizes |= {(self.radius, self.height)}
        radius, height = self.radius / pixel_size, self.height / pixel_size
        if len(self._sizes) == _PULSING:
            radius, height = _rounded(radius), _rounded(height)
        aim = self.direction if self.spread < 360 else 0  # so that turning needs no new table
        shape = falloff(self.falloff), aim, self.spread, self.softness / pixel_size
        return PointSource(radius, height, *shape)

    def _changed(self) -> None:
        """Called after its shape is set, but not its place, colour, energy or layers."""
        self.__dict__["_source"] = self.__dict__["_lamp_shape"] = None
        self.bounds.update(_square(*self._pixel, self.radius))


class Sun(BaseLight):
    """Directional light: the same everywhere.

    Args:
        direction: The way it travels, in degrees anticlockwise from the right. The default shines
            from the top left.
        elevation: Its angle above the picture, in degrees.
        color: Anything that `pygame.Color` takes.
        energy: What its colour is multiplied by.
        layers: The layer that it lights, or several: see `Canvas.layer`.
        shadow_length: How far the shadows of walls fall. `math.inf` keeps it out of caves.

    >>> moon = Sun(elevation=30, color="lightblue", energy=0.3)
    >>> moon.color
    (173, 216, 230)
    """

    direction = Checked(limits.between(-FAR, FAR))
    shadow_length = Checked(limits.between(0, math.inf))
    elevation = Checked(limits.between(0, 90))

    def __init__(
        self,
        direction: float = -45,
        elevation: float = 45,
        color: "ColorLike" = "white",
        energy: float = 0.9,
        *,
        layers: str | Iterable[str] = (WORLD, BACKGROUND),
        shadow_length: float = 0,
    ) -> None:
        self.bounds = pygame.Rect(-2 * FAR, -2 * FAR, 4 * FAR, 4 * FAR)
        self.direction, self.elevation, self.shadow_length = direction, elevation, shadow_length
        self.color, self.energy, self.layers = color, energy, layers

    def _in_frame(self, area: pygame.Rect, time: float, pixel_size: int) -> FrameLight:
        source = DirectionalSource(self.direction, self.elevation, self.shadow_length / pixel_size)
        x, y = area.topleft
        return FrameLight(source, self.color, self.energy, x, y, area, area, area, self.layers)

    def _as_lamp(self) -> Lamp:
        toward = DirectionalSource(self.direction, self.elevation).toward
        return Lamp(*toward, -1, self.energy * max(self.color) / 255, None, None, self.layers)


def _square(x: int, y: int, radius: float) -> pygame.Rect:
    """The pixels that may be nearer than `radius` to one."""
    half = min(math.ceil(radius), 3 * FAR) - 1
    side = max(2 * half + 1, 0)
    return pygame.Rect(x - half, y - half, side, side)


def _rounded(length: float) -> float:
    """To the nearest half pixel, or more finely below 16, so that a pulsing light reuses tables.

    >>> _rounded(70), _rounded(70.3), _rounded(2.3)
    (70.0, 70.5, 2.3125)
    """
    step = 2.0 ** (math.frexp(min(max(length, 1), 16))[1] - 6)
    return round(length / step) * step


def _flickered(radius: float, flicker: float, flame: float) -> float:
    """A flame's radius, rounded down to a ladder that all flames share, and so their tables.

    >>> _flickered(100, 0.2, 0.5) == _flickered(100.5, 0.2, 0.5)
    True
    """
    rungs = 2 ** math.ceil(math.log2(_FLICKER_SIZES / 2 / max(flicker, 1e-6)))  # to a doubling
    wanted = max(radius * (1 - flicker * flame), 1e-3)
    return float(2 ** (math.floor(math.log2(wanted) * rungs) / rungs))


def _flame(time: float, seed: int) -> float:
    """Value noise in 0..1: a new random height on every beat, joined by straight lines."""
    beat, part = divmod(time * _FLICKER_RATE + seed * 0.618 % 1, 1)
    now, then = (_chance(seed, int(beat) + step) for step in (0, 1))
    return math.floor((now + (then - now) * part) * _FLICKER_SIZES) / _FLICKER_SIZES


def _chance(seed: int, beat: int) -> float:
    # A checksum is linear in its input; the multiplication scatters it.
    return zlib.crc32(f"{seed} {beat}".encode()) ** 2 * 2654435761 % 2**48 / 2**48
