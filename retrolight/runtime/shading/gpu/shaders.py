"""The palette path and the RGB path on the GPU: what each tells the two passes."""

import moderngl
import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.runtime import planes
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.shading.frame import FrameInputs, ShadingSettings
from retrolight.runtime.shading.gpu.device import device
from retrolight.runtime.shading.gpu.passes import Passes
from retrolight.runtime.shading.palette import shade_table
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
        passes.light(frame, color_of, (_BLEND[settings.overlap],) * 2)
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
        tints = {shade_table.tint_of(light.color) for light in frame.lights} or {shade_table.WHITE}
        mixed = len(tints) > 1 or frame.glow is not None

        def color_of(light: FrameLight) -> tuple[float, float, float, float]:
            red, green, blue = (digit / TINT_STEPS for digit in shade_table.ninths(light.color))
            return red, green, blue, light.energy * max(light.color) / 255

        passes.begin(
            frame,
            extras=mixed,
            only_tint=-1 if mixed else min(tints),
            sectors=settings.faces,
            rows=table.rows,
        )
        passes.light(frame, color_of, (_BLEND[settings.overlap],) * 2)
        self._send_table(settings, np.array([*tints]))
        passes.resolve(out)
        # Only the GPU knows which tints the lights mixed to. It names those that the table lacks.
        pixels = planes.words(out)
        if mixed and pixels.min() < _OPAQUE:
            named = pixels[pixels < _OPAQUE].view(np.int32)
            self._send_table(settings, np.flatnonzero(np.bincount(named)))
            passes.resolve(out)

    def _send_table(self, settings: ShadingSettings, tints: NDArray[np.intp]) -> None:
        table, inputs = self._shade_table, self._passes.inputs
        table.add(tints)
        if inputs.is_new("table", table.pixels):
            inputs.words("table", table.pixels)
            inputs.words("starts", table.starts)
            inputs.words("positions", shade_table.band_positions(settings.bands, settings.banding))
