"""The palette path and the RGB path on the GPU: what each tells the two passes."""

import moderngl
import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.runtime import planes
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.shading.frame import FrameInputs
from retrolight.runtime.shading.gpu.device import device
from retrolight.runtime.shading.gpu.passes import Passes
from retrolight.runtime.shading.palette import mixing
from retrolight.runtime.shading.palette.encoding import PaletteEncoding
from retrolight.runtime.shading.palette.shade_table import ShadeTable
from retrolight.shaders.constants import TINT_STEPS

_BLEND = {"add": moderngl.FUNC_ADD, "max": moderngl.MAX}
_OPAQUE = 0xFF000000


class GpuRgbShader:
    """The RGB path."""

    def __init__(self) -> None:
        self._passes = device().run(Passes, device(), "rgb", "f4")

    def shade(self, frame: FrameInputs, out: pygame.Surface) -> None:
        device().run(self._draw, frame, out)

    def _draw(self, frame: FrameInputs, out: pygame.Surface) -> None:
        settings, passes = frame.settings, self._passes

        def color_of(light: FrameLight) -> tuple[float, float, float, float]:
            (red, green, blue), scale = light.color, light.energy * settings.gain / 255
            return red * scale, green * scale, blue * scale, 0

        passes.begin(
            frame,
            extras=settings.specular > 0,
            glinting=settings.specular > 0,
            specular=settings.specular,
            bands=settings.bands or 0,
            even=settings.even,
            gain=settings.gain,
            ambient=tuple(channel / 255 for channel in settings.ambient),
        )
        passes.light(frame, color_of, _BLEND[settings.overlap])
        passes.resolve(out)


class GpuPaletteShader:
    """The palette path, with the CPU's table of shades."""

    def __init__(self, encoding: PaletteEncoding) -> None:
        self._shade_table = ShadeTable(encoding)
        self._passes = device().run(Passes, device(), "palette", "f1")

    def shade(self, frame: FrameInputs, out: pygame.Surface) -> None:
        device().run(self._draw, frame, out)

    def _draw(self, frame: FrameInputs, out: pygame.Surface) -> None:
        settings, passes = frame.settings, self._passes
        table = self._shade_table
        table.begin(frame)

        def power_of(light: FrameLight) -> tuple[float, float, float, float]:
            return 0, 0, 0, light.energy * max(light.color) / 255

        uniforms = {"sectors": settings.faces, "bands": settings.bands or 0, "even": settings.even}
        passes.begin(frame, extras=False, rows=table.rows, **uniforms)
        passes.clear_groups()
        groups = mixing.by_tint(frame)
        for tint, numbers in groups.items():
            passes.light(frame.with_only(numbers), power_of, _BLEND[settings.overlap])
            passes.add_group(tuple(tint // digit % 10 / TINT_STEPS for digit in (100, 10, 1)))
        self._send_table(np.array([*{0, *groups}]))
        passes.resolve(out)
        # Only the GPU knows which tints the lights mixed to. It names those that the table lacks.
        pixels = planes.words(out)
        if pixels.min() < _OPAQUE:
            self._send_table(np.flatnonzero(np.bincount(pixels[pixels < _OPAQUE].view(np.int32))))
            passes.resolve(out)

    def _send_table(self, tints: NDArray[np.intp]) -> None:
        table, inputs = self._shade_table, self._passes.inputs
        table.add(tints)
        if inputs.is_new("table", table.pixels):
            inputs.words("table", table.pixels)
            inputs.words("starts", table.starts)
