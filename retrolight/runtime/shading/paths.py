"""The two lighting paths. This is the one place that chooses between them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from retrolight.arrays import LUMA
from retrolight.colour.palette import Palette
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.runtime.grading import Grading, PaletteGrading, RgbGrading
from retrolight.runtime.shading import gpu, reference
from retrolight.runtime.shading.frame import Shader, ShadingSettings
from retrolight.runtime.shading.palette.encoding import encoding_for
from retrolight.runtime.shading.palette.shader import PaletteShader
from retrolight.runtime.shading.rgb.encoding import RgbEncoding
from retrolight.runtime.shading.rgb.shader import RgbShader


class LightingPath(NamedTuple):
    """How art is written to the G-buffer, and how it is lit from there."""

    encoding: Encoding
    shader: Shader
    level: Callable[[list[FrameLight], ShadingSettings], float]
    """How bright one flat pixel is, for `Canvas.light_at`. Each light's window is that pixel."""
    grading: Grading


def choose(palette: Palette | None, on_gpu: bool) -> LightingPath:
    """The palette path if there is a palette, and otherwise the RGB path."""
    if palette is None:
        shader = gpu.rgb_shader() if on_gpu else RgbShader()
        return LightingPath(RgbEncoding(), shader, _rgb_level, RgbGrading())
    encoding = encoding_for(palette)
    shader = gpu.palette_shader(encoding) if on_gpu else PaletteShader(encoding)
    return LightingPath(encoding, shader, _palette_level, PaletteGrading(palette))


def _rgb_level(lights: list[FrameLight], settings: ShadingSettings) -> float:
    flat, arriving = np.array([0, 0, 1]), [_incident(light) for light in lights]
    light = reference.rgb_light(flat, arriving, settings)
    return float(light @ LUMA)


def _palette_level(lights: list[FrameLight], settings: ShadingSettings) -> float:
    flat, arriving = np.zeros((), np.uint8), [_incident(light) for light in lights]
    light = reference.palette_light(flat, arriving, settings)
    return float(reference.with_ambient(light, settings) @ LUMA)


def _incident(light: FrameLight) -> reference.Incident:
    rays = light.source.rays(light.window.move(-light.x, -light.y))
    toward = np.array([rays.x.item(), rays.y.item(), rays.z])
    color = np.multiply(light.color, light.energy / 255)
    if light.transmission is not None:
        color *= light.transmission.item() / 255
    return reference.Incident(toward, rays.strength.reshape(()), color)
