"""Banded N.L lighting in full colour: `reference.shade_rgb`, mostly in integers.

Each light gives each pixel a whole number of steps (receivers.py). Lights of one colour add their
steps first, and are multiplied by that colour once. The picture is then multiplied by the sum
(exposure.py).
"""

from collections import defaultdict
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Floats, Words
from retrolight.runtime import planes
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.frame import FrameInputs
from retrolight.runtime.shading.light_tables import LightTables
from retrolight.runtime.shading.rgb.bands import bands_for
from retrolight.runtime.shading.rgb.exposure import UNIT, Exposure
from retrolight.runtime.shading.rgb.receivers import Receivers
from retrolight.shaders.constants import GLOW_ENERGY


class RgbShader:
    """The RGB path on the CPU.

    Arrays of light start with an axis for its kind: diffuse, and specular if there is any.
    """

    def __init__(self) -> None:
        self._light_tables: LightTables = LightTables()
        self._scratch = Scratch()
        self._exposure = Exposure((1, 1))

    def shade(self, frame: FrameInputs, out: pygame.Surface) -> None:
        settings, view = frame.settings, frame.view
        self._bands, self._per_level = bands_for(settings), settings.gain * UNIT / 255
        self._merge = np.add if settings.overlap == "add" else np.maximum
        receivers = Receivers(frame, self._bands, self._light_tables, self._scratch)
        alike = defaultdict(list)
        for number, light in enumerate(frame.lights):
            if receivers.areas[number]:
                alike[light.color, light.energy].append(number)
        groups = list(alike.values())
        lit = _union([area for area in receivers.areas if area])
        if frame.glow is not None:
            lit = view
        if self._exposure.size != view.size:
            self._exposure = Exposure(view.size)
        exposure, on_screen = self._exposure, lit.move(-view.x, -view.y)
        if not lit:
            exposure.by_ambient(out, frame.color, settings)
        elif len(groups) == 1 and frame.glow is None:
            counts = self._count(receivers, groups[0], lit)
            step = self._step(frame.lights[groups[0][0]])
            exposure.by_counts(out, frame.color, settings, on_screen, counts, step)
        else:
            sums = self._add_colors(frame, receivers, groups, lit)
            if frame.glow is not None:
                self._add_glow(sums[0], frame.glow, receivers.thresholds)
            exposure.by_channels(out, frame.color, settings, on_screen, sums)

    def _count(self, receivers: Receivers, group: list[int], area: pygame.Rect) -> NDArray[Any]:
        """The steps that some lights of one colour give an area, which just holds them all."""
        if len(group) == 1:
            return receivers.count(group[0])
        steps = self._bands.steps
        wide = np.int16 if len(group) * steps[0] < 2**15 else np.int32
        total = self._scratch.get("total", (len(steps), area.h, area.w), wide)
        total.fill(0)
        for number in group:
            part = total[:, *planes.cut(receivers.areas[number], area)]
            self._merge(part, receivers.count(number), out=part)
        return total

    def _add_colors(
        self, frame: FrameInputs, receivers: Receivers, groups: list[list[int]], lit: pygame.Rect
    ) -> Floats:
        """The red, green and blue of the light of all the groups, over `lit`."""
        kinds, scratch = len(self._bands.steps), self._scratch.get
        light = scratch("light", (kinds, 3, lit.h, lit.w), np.float32)
        light.fill(0)
        for group in groups:
            step = self._step(frame.lights[group[0]])[..., None, None]
            areas = [receivers.areas[number] for number in group]
            whole = _union(areas)
            # Lights that are far apart are quicker one by one than with all that lies between.
            together = whole.w * whole.h < sum(area.w * area.h for area in areas)
            for part, area in (
                [(group, whole)] if together else zip([[n] for n in group], areas, strict=True)
            ):
                counts = scratch("floats", (kinds, 1, area.h, area.w), np.float32)
                counts[:, 0] = self._count(receivers, part, area)
                colored = scratch("colored", (kinds, 3, area.h, area.w), np.float32)
                np.multiply(counts, step, out=colored)
                below = light[..., *planes.cut(area, lit)]
                self._merge(below, colored, out=below)
        return light

    def _add_glow(self, light: Floats, glow: Words, thresholds: NDArray[np.int16] | None) -> None:
        """Add the light from glowing pixels, banded as any other light is."""
        bands = self._bands
        counts = bands.count_levels((glow >> np.uint32(24)).astype(np.uint8), thresholds)
        amount = counts * np.float32(GLOW_ENERGY * self._per_level / bands.steps[0])
        for channel, level in zip(light, planes.split(glow), strict=True):
            self._merge(channel, level * amount, out=channel)

    def _step(self, light: FrameLight) -> Floats:
        """For each kind of light, the red, green and blue that one step adds."""
        scale = light.energy * self._per_level
        each = [[part * scale / steps for part in light.color] for steps in self._bands.steps]
        return np.array(each, np.float32)


def _union(areas: list[pygame.Rect]) -> pygame.Rect:
    return areas[0].unionall(areas) if areas else pygame.Rect(0, 0, 0, 0)
