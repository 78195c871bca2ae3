"""Let the light that an artist painted in give way where the canvas's own lights disagree with it.

Each blit of a sprite with painted light gets one step between its drawn and its unshaded colours,
and the picture for that step is what reaches the G-buffer. So the shaders never hear of it. The
step is `reference.relight_share` at one point of the sprite, found for all the blits at once.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Plane
from retrolight.runtime.checks import Rgb
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.gbuffer.encoded import EncodedSprite
from retrolight.runtime.sources import FALLOFFS, ShaderLight
from retrolight.shaders.constants import (
    RELIGHT_AGREES,
    RELIGHT_AMBIENT,
    RELIGHT_LIGHT,
    RELIGHT_OPPOSES,
    RELIGHT_STEPS,
)

_PAIRS = 1 << 15  # of a blit and a light, worked on at a time: few enough to stay in the cache


class _Lamp(NamedTuple):
    """A light, measured in art pixels from the camera."""

    shape: ShaderLight
    power: float
    """Its energy times its brightest channel."""
    layers: frozenset[str]


class Relighting:
    """The lights of one frame, which are only looked for if some sprite has painted light.

    Args:
        lights: Finds the lights that are near the view.
        layers: The name of each layer, by its number.
        ambient: The light where no lamp reaches.
        gain: What every light is multiplied by.
        camera: The top left of the view, in the world.
        pixel_size: The screen pixels across one pixel of the art.
    """

    def __init__(
        self,
        lights: Callable[[], list[FrameLight]],
        layers: Sequence[str],
        ambient: Rgb,
        gain: float,
        camera: tuple[int, int],
        pixel_size: int,
    ) -> None:
        self._lights, self._layers, self._gain = lights, layers, gain
        self._darkness = min((1 - sum(ambient) / 765) / (1 - RELIGHT_AMBIENT), 1)
        self._corner = camera[0] // pixel_size, camera[1] // pixel_size
        self._pixel_size = pixel_size
        self.used = False
        """Whether any sprite with painted light has been drawn."""

    def differs_from(self, other: "Relighting") -> bool:
        """Whether the same sprites may get other steps."""
        return (self._darkness, self._lamps) != (other._darkness, other._lamps)

    def of(self, queued: list[Any]) -> Callable[[int], list[Any]]:
        """For a list of sprite, x, y, sprite, x, y..., what to draw in each layer, by number."""
        sprites = queued[0::3]
        if not [sprite for sprite in sprites if sprite.unshading]:
            return lambda _: queued
        self.used = True
        lamps = self._lamps
        made: dict[tuple[int, ...], list[Any]] = {(): queued}

        def in_layer(layer: int) -> list[Any]:
            name = self._layers[layer]
            chosen = tuple([n for n, lamp in enumerate(lamps) if name in lamp.layers])
            if chosen not in made:
                made[chosen] = self._relit(queued, sprites, [lamps[n] for n in chosen])
            return made[chosen]

        return in_layer

    @cached_property
    def _lamps(self) -> list[_Lamp]:
        (left, top), scale = self._corner, self._gain / 255
        return [
            _Lamp(
                light.source.for_shader(light.x - left, light.y - top),
                light.energy * max(light.color) * scale,
                light.layers,
            )
            for light in (self._lights() if self._darkness else ())
        ]

    def _relit(self, queued: list[Any], sprites: list[Any], lamps: list[_Lamp]) -> list[Any]:
        """A copy of `queued`, with the right step of each sprite that has painted light."""
        numbers = [3 * n for n, sprite in enumerate(sprites) if sprite.unshading]
        packed = b"".join([queued[n].unshading.packed for n in numbers])
        painted = np.frombuffer(packed, np.float32).reshape(-1, 6).T
        places = np.array(
            [[queued[n + 1] for n in numbers], [queued[n + 2] for n in numbers]], "f8"
        )
        places = (places + painted[:2] + 0.5) / self._pixel_size - 0.5
        x, y = (places - np.array(self._corner)[:, None]).astype(np.float32)
        steps = _steps(
            _arriving(lamps, x, y, painted[2] / self._pixel_size), painted[3:], self._darkness
        )
        relit = queued.copy()
        for n, step in zip(numbers, steps.tolist(), strict=True):
            if step:
                sprite = queued[n]
                relit[n] = sprite.derived.get(("step", step)) or _at_step(sprite, step)
        return relit


def _at_step(sprite: EncodedSprite, step: int) -> EncodedSprite:
    assert sprite.unshading
    made = replace(sprite, color=sprite.unshading.color(step), unshading=None)
    sprite.derived["step", step] = made
    return made


def _steps(arriving: Plane, painted: Plane, darkness: float) -> NDArray[np.intp]:
    """The step of each blit, from the light that arrives at it and the way to its painted light."""
    strength = np.maximum(arriving[3], 1e-9)
    agreement = (arriving[:3] * painted).sum(axis=0) / strength
    share = np.interp(agreement, (RELIGHT_OPPOSES, RELIGHT_AGREES), (RELIGHT_STEPS * darkness, 0))
    return np.asarray(share * np.minimum(strength / RELIGHT_LIGHT, 1) + 0.5).astype(np.intp)


def _arriving(lamps: list[_Lamp], x: Plane, y: Plane, size: Plane) -> Plane:
    """(4, points): the sum of the unit vectors to the lamps, each times its strength, and last the
    sum of those strengths. A lamp counts with its strength at `size` pixels nearer to it."""
    total = np.zeros((4, len(x)), np.float32)
    points = []
    for lamp in lamps:
        *toward, radius = lamp.shape.lamp
        if radius < 0:
            total += lamp.power * np.array([*toward, 1], np.float32)[:, None]
        else:
            points.append(lamp)
    if points:
        count = _PAIRS // len(points) + 1
        for part in (slice(start, start + count) for start in range(0, len(x), count)):
            total[:, part] += _from_points(points, x[part], y[part], size[part])
    return total


def _from_points(lamps: list[_Lamp], x: Plane, y: Plane, size: Plane) -> list[Plane]:
    """`_arriving`, for lamps that are at points. Each array has a row for each lamp."""
    table = np.array([(*lamp.shape.lamp, lamp.power) for lamp in lamps], np.float32)
    left, top, height, radius, _ = table.T[..., None]
    right, up = left - x, y - top
    squared = right * right + up * up
    distance = np.sqrt(squared)
    fraction = ((distance - size) / radius).clip(0, 1)
    strength = FALLOFFS["default"](fraction)
    for row, ((_, cone, falloff), _, _) in enumerate(lamps):
        if falloff:
            strength[row] = falloff(fraction[row])
        if cone:
            along = -right[row] * cone[0] - up[row] * cone[1]
            cosine = (along + 1e-6) / (distance[row] + 1e-6)
            strength[row] *= ((cosine - cone[2]) / cone[3]).clip(0, 1)
    height, power = height + 1e-6, table[:, 4]  # a light at the point itself is overhead
    scaled = strength / np.sqrt(squared + height * height)
    out = (power * height[:, 0]) @ scaled
    return [power @ (scaled * right), power @ (scaled * up), out, power @ strength]
