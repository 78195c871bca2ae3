"""The palette path and the RGB path on the GPU: what each tells the two passes."""

import moderngl
import numpy as np
import pygame

from retrolight.runtime import planes
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.shading.frame import FrameInputs, ShadingSettings
from retrolight.runtime.shading.gpu.device import device
from retrolight.runtime.shading.gpu.passes import Passes
from retrolight.runtime.shading.palette import tint
from retrolight.runtime.shading.palette.encoding import PaletteEncoding
from retrolight.runtime.shading.palette.shade_table import ShadeTable, band_width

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
            ambient=tuple(channel / 255 for channel in settings.ambient),
        )
        passes.light(frame, color_of, (_BLEND[settings.overlap], moderngl.FUNC_ADD))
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
        tints = {color: tint.tint_of(color) for color in {light.color for light in frame.lights}}
        tinted = not set(tints.values()) <= {tint.WHITE}

        def color_of(light: FrameLight) -> tuple[float, float, float, float]:
            return *tints[light.color], light.energy * max(light.color) / 255

        passes.begin(
            frame,
            extras=tinted,
            tinted=tinted,
            adding=settings.overlap == "add",
            sectors=settings.faces,
            band_width=band_width(settings.bands or 1),
        )
        passes.light(frame, color_of, (moderngl.FUNC_ADD, _BLEND[settings.overlap]))
        self._send_table(settings, [tint.code(thirds) for thirds in tints.values()])
        passes.resolve(out)
        # Only the GPU knows which tints the lights mixed to. It names those that the table lacks.
        pixels = planes.words(out)
        if tinted and pixels.min() < _OPAQUE:
            self._send_table(
                settings, np.flatnonzero(np.bincount(pixels[pixels < _OPAQUE])).tolist()
            )
            passes.resolve(out)

    def _send_table(self, settings: ShadingSettings, codes: list[int]) -> None:
        starts, table = self._shade_table.starts(settings, codes), self._shade_table.get(settings)
        inputs = self._passes.inputs
        if inputs.is_new("table", table):
            inputs.words("table", table)
            inputs.words("starts", starts)
