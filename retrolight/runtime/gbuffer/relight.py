"""Let the light that an artist painted in give way where the canvas's own lights disagree with it.

Each blit of a sprite with painted light gets one step between its drawn and its unshaded colours,
and the picture for that step is what reaches the G-buffer. So the shaders never hear of it. The
step is `reference.relight_share` at one point of the sprite.
"""

import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, compress
from math import hypot
from typing import Any

import numpy as np

from retrolight.arrays import Plane
from retrolight.runtime.checks import Rgb
from retrolight.runtime.gbuffer.encoded import EncodedSprite
from retrolight.runtime.gbuffer.painted import Unshading
from retrolight.runtime.light import Lamp
from retrolight.runtime.sources import FALLOFFS
from retrolight.shaders.constants import (
    FALLOFF_POWER,
    RELIGHT_AGREES,
    RELIGHT_AMBIENT,
    RELIGHT_LIGHT,
    RELIGHT_MOST,
    RELIGHT_OPPOSES,
    RELIGHT_STEPS,
)

_SPAN = RELIGHT_AGREES - RELIGHT_OPPOSES
_MOST = _SPAN * RELIGHT_MOST
# Both are numbers of pairs of a blit and a light.
_FEW = 160  # up to this, plain Python has finished before NumPy has made its first arrays
_AT_ONCE = 1 << 15  # few enough to stay in the processor's cache


class Relighting:
    """The lights of one frame, which are only looked for if some sprite has painted light.

    Args:
        lamps: Finds the lights that are near the view.
        layers: The name of each layer, by its number.
        ambient: The light where no lamp reaches.
        gain: What every light is multiplied by.
        camera: The top left of the view, in the world.
    """

    def __init__(
        self,
        lamps: Callable[[], list[Lamp]],
        layers: Sequence[str],
        ambient: Rgb,
        gain: float,
        camera: tuple[int, int],
    ) -> None:
        self._find, self._layers, self._camera = lamps, layers, camera
        self._ambient, self._gain = ambient, gain
        self._lamps: list[Lamp] = []
        self.used = False
        """Whether any sprite with painted light has been drawn."""

    def differs_from(self, used: "Relighting") -> bool:
        """Whether the same sprites may get other steps than they did from an earlier one."""
        return (self._ambient, self._gain, self._find()) != (used._ambient, used._gain, used._lamps)

    def of(self, queued: list[Any]) -> Callable[[int], list[Any]]:
        """For a list of sprite, x, y, sprite, x, y..., what to draw in each layer, by number."""
        each = [sprite.unshading for sprite in queued[0::3]]
        if not (painted := list(filter(None, each))):
            return lambda _: queued
        if not self.used:
            self.used, self._lamps = True, self._find()
        made: dict[tuple[bool, ...], list[Any]] = {}

        def in_layer(layer: int) -> list[Any]:
            name = self._layers[layer]
            reach = tuple([name in lamp.layers for lamp in self._lamps])
            if reach not in made:
                made[reach] = self._relit(queued, each, painted, [*compress(self._lamps, reach)])
            return made[reach]

        return in_layer

    def _relit(
        self, queued: list[Any], each: list[Any], painted: list[Unshading], lamps: list[Lamp]
    ) -> list[Any]:
        """A copy of `queued`, with the right step of each sprite that has painted light."""
        darkness = min((1 - sum(self._ambient) / 765) / (1 - RELIGHT_AMBIENT), 1)
        if not (lamps and darkness):
            return queued
        columns: list[Iterable[int]] = [range(0, len(queued), 3), queued[1::3], queued[2::3]]
        if len(painted) < len(each):
            columns = [compress(column, each) for column in columns]
        # The step is `scale` times how opposed the light is, times its strength up to `enough`.
        enough = RELIGHT_LIGHT / self._gain
        scale = RELIGHT_STEPS * darkness / _SPAN / enough
        if len(painted) * (len(lamps) + 2) > _FEW or any(lamp.falloff for lamp in lamps):
            steps = _all_at_once(columns, painted, lamps, self._camera, enough, scale)
        else:
            steps = _one_by_one(columns, painted, lamps, enough, scale)
        relit = queued.copy()
        for n, step in steps:
            relit[n] = queued[n].unshading.steps[step] or _at_step(queued[n], step)
        return relit


def _at_step(sprite: EncodedSprite, step: int) -> EncodedSprite:
    assert sprite.unshading
    made = replace(sprite, color=sprite.unshading.color(step), unshading=None)
    sprite.unshading.steps[step] = made
    return made


def _one_by_one(
    columns: list[Iterable[int]],
    painted: list[Unshading],
    lamps: list[Lamp],
    enough: float,
    scale: float,
) -> Iterable[tuple[int, int]]:
    """The number and the step of each blit that is not as drawn, given their numbers, x and y."""
    plain = [lamp[:6] for lamp in lamps]  # which unpack twice as fast as named tuples
    for unshading, number, left, top in zip(painted, *columns, strict=True):
        x, y, size, to_right, to_up, to_out, agrees = unshading.numbers
        x, y, total, agreement = x + left, y + top, 0.0, 0.0
        for right, up, out, radius, strength, cone in plain:
            if radius >= 0:
                right, up = right - x, y - up
                if (distance := hypot(right, up)) >= radius + size:
                    continue
                if distance > size:
                    strength *= (1 - (distance - size) / radius) ** FALLOFF_POWER
                if cone and distance:
                    cosine = -(right * cone[0] + up * cone[1]) / distance
                    strength *= min(max((cosine - cone[2]) / cone[3], 0), 1)
            total += strength
            along = right * to_right + up * to_up + out * to_out
            agreement += strength * along / hypot(right, up, out)
        opposed = min(agrees - agreement / total, _MOST) if total else 0
        if (step := int(scale * opposed * min(total, enough) + 0.5)) > 0:
            yield number, step


def _all_at_once(
    columns: list[Iterable[int]],
    painted: list[Unshading],
    lamps: list[Lamp],
    camera: tuple[int, int],
    enough: float,
    scale: float,
) -> Iterable[tuple[int, int]]:
    """`_one_by_one` in arrays. Places are measured from the camera, so that float32 will do."""
    # Joining bytes and `struct` make arrays several times as fast as `np.array` does.
    count, (left, top) = len(painted), camera
    blits = np.frombuffer(struct.pack(f"{3 * count}q", *chain(*columns)), np.int64).reshape(3, -1)
    packed = b"".join([unshading.packed for unshading in painted])
    sprites = np.frombuffer(packed, np.float32).reshape(-1, 7).T.copy()
    sprites[0] += blits[1] - left
    sprites[1] += blits[2] - top
    # The sum of the unit vectors to the lamps, each times its strength; and of those strengths.
    arriving = np.zeros((4, count), np.float32)
    if points := [lamp for lamp in lamps if lamp.radius >= 0]:
        table = np.array([(p.x - left, p.y - top, *p[2:5]) for p in points], np.float32).T
        for start in range(0, count, width := _AT_ONCE // len(points) + 1):
            part = slice(start, start + width)
            _from_points(points, table, sprites[:3, part], arriving[:, part])
    for lamp in lamps:
        if lamp.radius < 0:
            arriving += np.array([*lamp[:3], 1], np.float32)[:, None] * lamp.power
    total, along = np.maximum(arriving[3], 1e-9), arriving[:3] * sprites[3:6]
    opposed = np.minimum(sprites[6] - (along[0] + along[1] + along[2]) / total, _MOST)
    steps = (scale * opposed * np.minimum(total, enough) + 0.5).astype(np.intp)
    changed = (steps > 0).nonzero()[0]
    return zip(blits[0].take(changed).tolist(), steps.take(changed).tolist(), strict=True)


def _from_points(lamps: list[Lamp], table: Plane, sprites: Plane, arriving: Plane) -> None:
    """Write the light that arrives from lamps at points. Each array has a row for each lamp."""
    (left, top, height, radius), power, (x, y, size) = table[:4, :, None], table[4], sprites
    right, up = left - x, y - top
    squared = right * right + up * up
    distance = np.sqrt(squared)
    fraction = np.minimum(distance - size, radius) / radius  # a falloff takes below 0 as 0
    strength = FALLOFFS["default"](fraction)
    for row, lamp in enumerate(lamps):
        if lamp.falloff:
            strength[row] = lamp.falloff(fraction[row])
        if cone := lamp.cone:
            cosine = (1e-6 - right[row] * cone[0] - up[row] * cone[1]) / (distance[row] + 1e-6)
            strength[row] *= ((cosine - cone[2]) / cone[3]).clip(0, 1)
    arriving[3] = power @ strength
    strength /= np.sqrt(squared + height * height)
    arriving[0], arriving[1] = power @ (strength * right), power @ (strength * up)
    arriving[2] = (power * table[2]) @ strength
