"""The palette path and the RGB path on the GPU: what each tells the two passes."""

import moderngl
import numpy as np
import pygame

from retrolight.runtime import planes
from retrolight.runtime.light import FrameLight
from retrolight.runtime.shading.frame import FrameInputs, ShadingSettings
from retrolight.runtime.shading.gpu.device import device
from retrolight.runtime.shading.gpu.passes import Passes
from retrolight.runtime.shading.palette import tint
from retrolight.runtime.shading.palette.encoding import PaletteEncoding
from retrolight.runtime.shading.palette.shade_table import band_width
from retrolight.runtime.shading.palette.shader import PaletteShader
from retrolight.runtime.shading.rgb.shader import RgbShader

_BLEND = {"add": moderngl.FUNC_ADD, "max": moderngl.MAX}
_OPAQUE = 0xFF000000


class RgbGpu(RgbShader):
    """The RGB path. `level` asks about one pixel, so it stays on the CPU."""

    def __init__(self) -> None:
        super().__init__()
        self._passes = device().run(Passes, device(), "rgb", "f4")

    def shade(self, scene: FrameInputs, out: pygame.Surface) -> None:
        device().run(self._draw, scene, out)

    def _draw(self, scene: FrameInputs, out: pygame.Surface) -> None:
        look, passes = scene.look, self._passes

        def paint(beam: FrameLight) -> tuple[float, float, float, float]:
            (red, green, blue), scale = beam.color, beam.energy * look.gain / 255
            return red * scale, green * scale, blue * scale, 0

        passes.begin(
            scene,
            extras=look.specular > 0,
            glinting=look.specular > 0,
            specular=look.specular,
            bands=look.bands or 0,
            ambient=tuple(channel / 255 for channel in look.ambient),
        )
        passes.light(scene, paint, (_BLEND[look.overlap], moderngl.FUNC_ADD))
        passes.resolve(out)


class PaletteGpu(PaletteShader):
    """The palette path, with the CPU's table of shades."""

    def __init__(self, ink: PaletteEncoding) -> None:
        super().__init__(ink)
        self._passes = device().run(Passes, device(), "palette", "f1")

    def shade(self, scene: FrameInputs, out: pygame.Surface) -> None:
        device().run(self._draw, scene, out)

    def _draw(self, scene: FrameInputs, out: pygame.Surface) -> None:
        look, passes = scene.look, self._passes
        tints = {color: tint.tint_of(color) for color in {beam.color for beam in scene.beams}}
        tinted = not set(tints.values()) <= {tint.WHITE}

        def paint(beam: FrameLight) -> tuple[float, float, float, float]:
            return *tints[beam.color], beam.energy * max(beam.color) / 255

        passes.begin(
            scene,
            extras=tinted,
            tinted=tinted,
            adding=look.overlap == "add",
            sectors=look.faces,
            band_width=band_width(look.bands or 1),
        )
        passes.light(scene, paint, (moderngl.FUNC_ADD, _BLEND[look.overlap]))
        self._send_table(look, [tint.code(thirds) for thirds in tints.values()])
        passes.resolve(out)
        # Only the GPU knows which tints the lights mixed to. It names those that the table lacks.
        pixels = planes.words(out)
        if tinted and pixels.min() < _OPAQUE:
            self._send_table(look, np.flatnonzero(np.bincount(pixels[pixels < _OPAQUE])).tolist())
            passes.resolve(out)

    def _send_table(self, look: ShadingSettings, codes: list[int]) -> None:
        starts, table = self.table.starts(look, codes), self.table.get(look)
        inputs = self._passes.inputs
        if inputs.is_new("table", table):
            inputs.words("table", table)
            inputs.words("starts", starts)
