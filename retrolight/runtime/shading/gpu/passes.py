"""The two passes of a frame: add up the lights, then turn the sums into pixels."""

from typing import Any

import moderngl
import numpy as np
import pygame

from retrolight.colour import dither
from retrolight.errors import RetrolightError
from retrolight.runtime import planes
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.shading.frame import FrameInputs
from retrolight.runtime.shading.gpu import batches
from retrolight.runtime.shading.gpu.device import Device, Inputs

_ALL, _FLOOR, _UPRIGHT = range(3)  # the pixels that a draw lights, as in light.glsl


class Passes:
    """One canvas's programs and textures. It lives on the device's thread.

    Each light is a rectangle blended into `sums`. A second plane, `extras`, holds the RGB path's
    specular light, or the palette path's groups of lights.
    """

    def __init__(self, device: Device, path: str, sums: str) -> None:
        self.inputs = Inputs(device)
        self._device, self._sums = device, sums
        gl = device.gl
        self._rows = gl.buffer(reserve=4, dynamic=True)
        lights = [
            device.program("light.vert", f"{path}_light.frag", plain) for plain in (False, True)
        ]
        rows = [(self._rows, *batches.LAYOUT)]
        self._full, self._plain = (gl.vertex_array(each, rows, skip_errors=True) for each in lights)
        self._resolve = gl.vertex_array(device.program("screen.vert", f"{path}_resolve.frag"), [])
        self._group = gl.vertex_array(device.program("screen.vert", "palette_group.frag"), [])
        self._size = (0, 0)
        self._uniforms: dict[str, Any] = {}

    def begin(self, frame: FrameInputs, extras: bool, **uniforms: Any) -> None:
        """Send what has been drawn."""
        view, settings, inputs = frame.view, frame.settings, self.inputs
        self._device.gl.gc()
        if view.size != self._size:
            self._allocate(view.size)
        self._target = self._targets[extras]
        inputs.plane("colors", planes.words(frame.color))
        inputs.plane("normals", planes.words(frame.normal).reshape(view.h, view.w, -1))
        lift = repeat = 0
        if upright := frame.upright:
            inputs.plane("lifts", upright.lifts)
            lift = frame.ground.h - view.h
        if settings.dither and settings.bands:
            repeat = len(tile := dither.tile(settings.dither))
            if inputs.is_new("thresholds", tile):
                inputs.plane("thresholds", tile)
        if glow := frame.glow:
            glows = np.zeros((view.h, view.w, 4), np.uint8)
            window = planes.cut(glow.area, frame.color.get_rect())
            glows[window] = np.dstack([*glow.channels[::-1], glow.strength])
            inputs.plane("glows", glows.view(np.uint32))
        shared = {"view": view.size, "lift": lift, "dither": (view.x, view.y, repeat)}
        modes = {"glowing": frame.glow is not None, "adding": settings.overlap == "add"}
        self._uniforms = shared | modes | uniforms

    def light(self, frame: FrameInputs, color_of: batches.LightColor, blend: int) -> None:
        """Blend every light into the sums, by one of OpenGL's blend equations."""
        gl = self._device.gl
        self._target.use()
        self._target.clear()
        gl.enable_only(moderngl.BLEND)
        gl.blend_func, gl.blend_equation = (moderngl.ONE, moderngl.ONE), (blend, blend)
        floor, upright = frame.lights, frame.upright_lights
        if frame.upright and floor is not upright:
            self._draw(frame, floor, color_of, _FLOOR)
            self._draw(frame, upright, color_of, _UPRIGHT)
        else:
            self._draw(frame, floor, color_of, _ALL)

    def _draw(
        self, frame: FrameInputs, lights: list[FrameLight], color_of: batches.LightColor, only: int
    ) -> None:
        inputs = self.inputs
        for rows, masks, curves, shaped in batches.batches(lights, frame.view.topleft, color_of):
            for name, words in ("masks", masks), ("curves", curves):
                if words is not None:
                    inputs.words(name, words)
            self._rows.orphan(rows.nbytes)
            self._rows.write(rows)
            features = {"shadows": masks is not None, "shaped": shaped}
            light = self._full if any(features.values()) or frame.upright else self._plain
            inputs.bind(light.program, self._uniforms | features | {"only": only})
            light.render(moderngl.TRIANGLE_STRIP, 4, instances=len(rows))

    def clear_groups(self) -> None:
        """Start the palette path's sum of groups."""
        self._groups.clear()

    def add_group(self, tint: tuple[float, ...]) -> None:
        """Band what `light` has just summed, and blend it into the groups in the same way."""
        self._groups.use()
        self.inputs.bind(self._group.program, self._uniforms | {"tint": tint})
        self._group.render(moderngl.TRIANGLES, 3)

    def resolve(self, out: pygame.Surface) -> None:
        """Write the lit pixels to a plane."""
        self._device.gl.enable_only(moderngl.NOTHING)
        self._result.use()
        self.inputs.bind(self._resolve.program, self._uniforms)
        self._resolve.render(moderngl.TRIANGLES, 3)
        self._result.read_into(planes.words(out), components=1, dtype="u4")

    def _allocate(self, size: tuple[int, int]) -> None:
        device, gl = self._device, self._device.gl
        if max(size) > (largest := gl.info["GL_MAX_TEXTURE_SIZE"]):
            raise RetrolightError(f"size must be at most {largest} on {device.name}, not {size}")
        sums = self.inputs["sums"] = device.texture(size, 4, self._sums)
        extras = self.inputs["extras"] = device.texture(size, 4, "f4")
        self._targets = gl.framebuffer([sums]), gl.framebuffer([sums, extras])
        self._groups = gl.framebuffer([extras])
        self._result = gl.framebuffer([device.texture(size, 1, "u4")])
        self._size = size
