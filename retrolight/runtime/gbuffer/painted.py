"""The light that an artist painted into a sprite: where it comes from, and the colours without it.

relight.py decides, for each blit, how far that light gives way.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pygame

from retrolight import faces as face_codes
from retrolight.arrays import Mask, Plane
from retrolight.runtime import planes
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.shaders.constants import (
    PAINTED_CERTAIN,
    PAINTED_DIRECTIONS,
    RELIGHT_AGREES,
    RELIGHT_ELEVATION,
    RELIGHT_MOST,
    RELIGHT_OPPOSES,
    RELIGHT_STEPS,
    RELIGHT_TURN,
    RELIGHT_TURN_SIDE,
    RELIGHT_TURN_UP,
)
from retrolight.sprite.sprite import Sprite

_LAST_STEP = round(RELIGHT_STEPS * RELIGHT_MOST)
_RIDGE = 0.03  # added to the variance of the normals, so that a nearly flat picture has no slope
_CLEAR_SLOPE = 0.5  # in standard deviations of lightness: with less, the direction is uncertain


class PaintedLight(NamedTuple):
    """Where a picture's painted light comes from, and where real lights are compared with it."""

    x: float
    y: float
    """From its top left, to half a pixel: its middle, or its foot if it stands upright."""
    radius: float
    """How far the picture reaches around that point, in whole pixels up to 255."""
    code: int
    """`direction + PAINTED_DIRECTIONS * certainty`. The direction counts steps anticlockwise from
    the right, and the certainty runs from 0 to `PAINTED_CERTAIN`."""

    @property
    def toward(self) -> tuple[float, float, float]:
        """The vector toward the light. It is shorter than 1 if the direction is uncertain."""
        certainty, direction = divmod(self.code, PAINTED_DIRECTIONS)
        length, angle = certainty / PAINTED_CERTAIN, math.tau * direction / PAINTED_DIRECTIONS
        lean, out = length * math.cos(RELIGHT_ELEVATION), length * math.sin(RELIGHT_ELEVATION)
        return lean * math.cos(angle), lean * math.sin(angle), out

    def moved(self, x: float, y: float) -> "PaintedLight":
        """With this added to its place."""
        return self._replace(x=self.x + x, y=self.y + y)

    def enlarged(self, scale: int) -> "PaintedLight":
        """For the same picture with each pixel made a square of this side."""
        x, y = (place * scale + (scale - 1) / 2 for place in (self.x, self.y))
        return PaintedLight(x, y, self.radius * scale, self.code)


@dataclass(slots=True, eq=False)
class Unshading:
    """What a canvas needs to take the painted light out of an encoded picture."""

    light: PaintedLight
    color: Callable[[int], pygame.Surface]
    """Makes the colour plane for a step, from 0 (as drawn) to `RELIGHT_STEPS` (unshaded) and on."""
    numbers: tuple[float, ...] = field(init=False)
    """The place, the radius and the vector of `light`, and the agreement at which it stays."""
    packed: bytes = field(init=False)
    """The same as float32, to join into an array quickly."""
    steps: list[Any] = field(init=False, default_factory=lambda: [None] * (_LAST_STEP + 1))
    """The encoded picture at each step that has been asked for."""

    def __post_init__(self) -> None:
        agrees = RELIGHT_AGREES - RELIGHT_OPPOSES * (1 - math.hypot(*self.light.toward))
        self.numbers = *self.light[:3], *self.light.toward, agrees
        self.packed = np.array(self.numbers, np.float32).tobytes()


def changing(sprite: Sprite) -> Mask:
    """The pixels that have another colour when unshaded. Glowing and translucent ones do not."""
    if sprite.unshaded is None:
        return np.zeros_like(sprite.glow)
    opaque = sprite.pixels[..., 3] == 255
    return np.asarray(opaque & (sprite.unshaded != sprite.indices) & ~sprite.glow)


def fit(parts: Sequence[tuple[Sprite, int, int]]) -> PaintedLight | None:
    """The painted light of a picture that is made of sprites at these places, if it has any.

    Highlights face the light and shadows face away. So its direction is the slope of a plane that
    is fitted, by least squares, to each pixel's shading as a function of its normal. The drawn
    lightness is mixed in at half the weight, since it has the shading that the bake left in.

    >>> pixels = np.uint8([[[200, 200, 200, 255], [90, 90, 90, 255]]])
    >>> ball = Sprite.from_pixels(pixels, normals=[[[-1, 0, 0], [1, 0, 0]]])
    >>> from dataclasses import replace
    >>> light = fit([(replace(ball, unshaded=ball.indices[:, [0, 0]]), 0, 0)])
    >>> light.x, light.toward[0] < -0.7
    (0.5, True)
    """
    changes = [changing(sprite) for sprite, _, _ in parts]
    if not any(changed.any() for changed in changes):
        return None
    samples = []
    for (sprite, x, y), changed in zip(parts, changes, strict=True):
        shown = sprite.pixels[..., 3] > 0
        rows, columns = np.nonzero(shown)
        by_index = sprite.palette.colors.sum(axis=1, dtype=float)
        light = by_index.take(sprite.indices[shown])
        unshaded = sprite.indices if sprite.unshaded is None else sprite.unshaded
        shading = changed[shown] * (light - by_index.take(unshaded[shown]))
        lean = sprite.normals[shown].T[:2]
        samples.append(np.array([columns + x, rows + y, *lean, shading, light]))
    table = np.concatenate(samples, axis=1)
    middle = table.mean(axis=1, keepdims=True)
    table -= middle
    shading, light = (row / math.sqrt(row @ row / len(row) + 1) for row in table[4:])
    table[4] = shading + light / 2
    spread = table @ table.T / table.shape[1]
    radius = math.sqrt(spread[0, 0] + spread[1, 1])
    right, up = np.linalg.solve(spread[2:4, 2:4] + _RIDGE * np.eye(2), spread[2:4, 4])
    direction = round(math.atan2(up, right) / math.tau * PAINTED_DIRECTIONS)
    slope = math.hypot(right, up) / math.sqrt(spread[4, 4] + 1e-3)
    certainty = round(PAINTED_CERTAIN * min(slope / _CLEAR_SLOPE, 1))
    halves = np.rint(2 * middle[:2]).ravel().tolist()
    code = direction % PAINTED_DIRECTIONS + PAINTED_DIRECTIONS * certainty
    return PaintedLight(halves[0] / 2, halves[1] / 2, min(round(radius), 255), code)


def of_sprite(encoding: Encoding, sprite: Sprite | None, drawn: pygame.Surface) -> Unshading | None:
    """How to unshade a sprite whose encoded colours are `drawn`, unless none would change."""
    if sprite is None or sprite.unshaded is None or not (light := fit([(sprite, 0, 0)])):
        return None
    # The sprite keeps `color`, so `color` must not keep the sprite.
    changed, opaque, most = changing(sprite), sprite.pixels[..., 3] == 255, sprite.relight
    indices, unshaded, colors = sprite.indices, sprite.unshaded[changed], sprite.palette.colors
    faces, face_count = sprite.faces[changed], sprite.face_count
    if sprite.stands:
        light = light._replace(y=float(np.flatnonzero(opaque.any(axis=1))[-1]))

    def color(step: int) -> pygame.Surface:
        words = planes.read_cutout(drawn, opaque.shape[::-1])
        # An unshaded colour is encoded as it is where the sprite was drawn with it.
        by_index = np.full(len(colors), planes.CLEAR, np.uint32)
        by_index[indices[opaque]] = words[opaque]
        wanted = by_index.take(unshaded)
        if (unused := wanted == planes.CLEAR).any():
            wanted[unused] = encoding.colors(colors[unshaded[unused]], None)
        share = most * step / RELIGHT_STEPS
        words[changed] = encoding.between(words[changed], wanted, share, turns(face_count)[faces])
        return planes.cutout(words, opaque)

    return Unshading(light, color)


@cache
def turns(face_count: int) -> Plane:
    """For each face code, the share at which it changes colour on a palette.

    A palette has no colours in between, so faces change one after another, from those that look up
    to those that look down. A painted shadow then draws back to the underside before it goes.

    >>> turns(8)[[3, 2, 1, 0, 8, 7]].round(2)  # up, up-right, right, flat, down-right, down
    array([0.18, 0.2 , 0.33, 0.45, 0.58, 0.72], dtype=float32)
    """
    x, y, _ = face_codes.directions(face_count).T
    length = np.maximum(np.hypot(x, y), 1e-6)
    sooner = RELIGHT_TURN_UP * y / length + RELIGHT_TURN_SIDE * (x / length) ** 2
    return np.asarray(RELIGHT_TURN - sooner, np.float32)
