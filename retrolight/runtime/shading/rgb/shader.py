"""Banded N.L lighting in full colour: `reference.shade_rgb`, mostly in integers.

1. Each light gives each pixel a whole number of steps (receivers.py and bands.py).
2. Lights of one colour add up their steps. Where only the commonest colour falls, the light is
   looked up from that one sum. Elsewhere it is summed as red, green and blue.
3. The picture is multiplied by the light (exposure.py), and highlights are added (glints.py).
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Floats
from retrolight.runtime import planes
from retrolight.runtime.checks import Rgb
from retrolight.runtime.glow.field import Glow
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.frame import FrameInputs
from retrolight.runtime.shading.light_tables import LightTables
from retrolight.runtime.shading.rgb.bands import bands_for
from retrolight.runtime.shading.rgb.exposure import UNIT, Exposure
from retrolight.runtime.shading.rgb.glints import Glints
from retrolight.runtime.shading.rgb.receivers import Receivers
from retrolight.shaders.constants import GLOW_ENERGY

_NEARLY_ALL = 0.8  # of the lit area: with more of it in mixed light, a lookup saves nothing


class _Lamps(NamedTuple):
    """Some lights of one colour, by their places in the frame's list."""

    color: Rgb
    energy: float
    numbers: list[int]


class RgbShader:
    """The RGB path on the CPU. Its areas are on the screen."""

    def __init__(self) -> None:
        self._light_tables: LightTables = LightTables()
        self._scratch = Scratch()
        self._size = (0, 0)

    def shade(self, frame: FrameInputs, out: pygame.Surface) -> None:
        settings, view, glow = frame.settings, frame.view, frame.glow
        if view.size != self._size:
            self._size = view.size
            self._exposure, self._glints = Exposure(view.size), Glints(view.size)
        self._settings, self._bands = settings, bands_for(settings)
        self._merge = np.add if settings.overlap == "add" else np.maximum
        receivers = Receivers(frame, self._bands, self._light_tables, self._scratch)
        areas = receivers.areas
        commonest, *others = _by_color(frame, areas)
        glowing = [glow.area] if glow else []
        lit = _union([area for area in areas if area] + glowing)
        mixed = _union([areas[number] for lamps in others for number in lamps.numbers] + glowing)
        if _pixels(mixed) > _NEARLY_ALL * _pixels(lit):
            mixed = lit

        self._exposure.begin(out, settings, lit)
        if lit:
            counts = self._count(receivers, commonest, lit)
            if mixed != lit:
                self._exposure.paint_counts(counts, self._step(commonest))
            if mixed:
                light = self._colored("light", counts[planes.cut(mixed, lit)], commonest)
                for lamps, area in _batches(others, areas):
                    colored = self._colored("colored", self._count(receivers, lamps, area), lamps)
                    below = light[:, *planes.cut(area, mixed)]
                    self._merge(below, colored, out=below)
                if glow:
                    self._add_glow(light[:, *planes.cut(glow.area, mixed)], glow, receivers)
                self._exposure.paint_channels(mixed, light)
        self._exposure.finish(frame.color)
        self._glints.draw(out)

    def _count(self, receivers: Receivers, lamps: _Lamps, area: pygame.Rect) -> NDArray[Any]:
        """The steps of diffuse light that some lamps give an area. Their glints are kept."""
        numbers, bands, settings = lamps.numbers, self._bands, self._settings
        if len(numbers) == 1 and receivers.areas[numbers[0]] == area:
            diffuse, specular = receivers.count(numbers[0])
        else:
            wide = np.int16 if len(numbers) * bands.diffuse_steps < 2**15 else np.int32
            shape = 2 if settings.specular else 1, area.h, area.w
            totals: NDArray[Any] = self._scratch.get("totals", shape, wide)
            totals.view(np.uint8).fill(0)
            diffuse, specular = totals[0], totals[1] if settings.specular else None
            for number in numbers:
                window = planes.cut(receivers.areas[number], area)
                light, shine = receivers.count(number)
                self._merge(part := diffuse[window], light, out=part)
                if specular is not None and shine is not None:
                    self._merge(part := specular[window], shine, out=part)
        if specular is not None:
            scale = lamps.energy * settings.gain * settings.specular / bands.specular_steps
            step = tuple(level * scale for level in lamps.color)
            self._glints.add(area, specular, step, settings.overlap)
        return diffuse

    def _step(self, lamps: _Lamps) -> tuple[float, ...]:
        """The red, green and blue that one step of diffuse light adds."""
        scale = lamps.energy * self._settings.gain * UNIT / 255 / self._bands.diffuse_steps
        red, green, blue = lamps.color
        return red * scale, green * scale, blue * scale

    def _colored(self, name: str, counts: NDArray[Any], lamps: _Lamps) -> Floats:
        """Steps of light as red, green and blue, in the scratch memory of that name."""
        channels = self._scratch.get(name, (3, *counts.shape), np.float32)
        channels[2] = counts
        for channel, part in zip(channels, self._step(lamps), strict=True):
            np.multiply(channels[2], part, out=channel)
        return channels

    def _add_glow(self, light: Floats, glow: Glow, receivers: Receivers) -> None:
        """Add the light from glowing pixels, banded as any other light is."""
        amount, colored = self._scratch.get("colored", (2, *glow.strength.shape), np.float32)
        amount[...] = self._bands.count_levels(glow.strength, receivers.thresholds(glow.area))
        amount *= GLOW_ENERGY * self._settings.gain * UNIT / 255 / self._bands.diffuse_steps
        for channel, level in zip(light, glow.channels, strict=True):
            colored[...] = level
            colored *= amount
            self._merge(channel, colored, out=channel)


def _by_color(frame: FrameInputs, areas: list[pygame.Rect]) -> list[_Lamps]:
    """The lights in view by colour, the most widespread first. With none, one empty group."""
    alike = defaultdict(list)
    for number, light in enumerate(frame.lights):
        if areas[number]:
            alike[light.color, light.energy].append(number)
    groups = [_Lamps(color, energy, numbers) for (color, energy), numbers in alike.items()]
    if len(groups) > 1:
        groups.sort(key=lambda lamps: -sum(_pixels(areas[number]) for number in lamps.numbers))
    return groups or [_Lamps((0, 0, 0), 0, [])]


def _batches(
    groups: list[_Lamps], areas: list[pygame.Rect]
) -> Iterator[tuple[_Lamps, pygame.Rect]]:
    """Lights of one colour go together, unless they lie so far apart that one by one is quicker."""
    for lamps in groups:
        own = [areas[number] for number in lamps.numbers]
        if _pixels(whole := _union(own)) <= sum(map(_pixels, own)):
            yield lamps, whole
        else:
            yield from ((lamps._replace(numbers=[n]), areas[n]) for n in lamps.numbers)


def _union(areas: list[pygame.Rect]) -> pygame.Rect:
    return areas[0].unionall(areas) if areas else pygame.Rect(0, 0, 0, 0)


def _pixels(area: pygame.Rect) -> int:
    return area.w * area.h
