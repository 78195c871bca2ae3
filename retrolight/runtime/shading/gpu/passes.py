"""The two passes of a frame: add up the lights, then turn the sums into pixels."""

from typing import Any

import moderngl
import numpy as np
import pygame

from retrolight.colour import dither
from retrolight.errors import RetrolightError
from retrolight.runtime import planes
from retrolight.runtime.shading.frame import FrameInputs
from retrolight.runtime.shading.gpu import batches as beams
from retrolight.runtime.shading.gpu.device import Device, Inputs


class Passes:
    """One canvas's programs and textures. It lives on the device's thread.

    Each light is a rectangle blended into `sums` and, in the frames that need a second plane
    (specular or tints), into `extras`.
    """

    def __init__(self, device: Device, path: str, sums: str) -> None:
        self.inputs = Inputs(device)
        self._device, self._sums = device, sums
        gl = device.gl
        self._rows = gl.buffer(reserve=4, dynamic=True)
        lights = [
            device.program("beam.vert", f"{path}_light.frag", plain) for plain in (False, True)
        ]
        rows = [(self._rows, *beams.LAYOUT)]
        self._full, self._plain = (gl.vertex_array(each, rows, skip_errors=True) for each in lights)
        self._resolve = gl.vertex_array(device.program("screen.vert", f"{path}_resolve.frag"), [])
        self._size = (0, 0)
        self._uniforms: dict[str, Any] = {}

    def begin(self, scene: FrameInputs, extras: bool, **uniforms: Any) -> None:
        """Send what has been drawn."""
        view, look, inputs = scene.view, scene.look, self.inputs
        self._device.gl.gc()
        if view.size != self._size:
            self._allocate(view.size)
        self._target = self._targets[extras]
        inputs.plane("colors", planes.words(scene.color))
        inputs.plane("shapes", planes.words(scene.shape).reshape(view.h, view.w, -1))
        lift = repeat = 0
        if standing := scene.standing:
            lifts = np.zeros((view.h, view.w), np.uint8)
            lifts.reshape(-1)[standing.pixels] = (standing.feet - standing.pixels) // view.w
            inputs.plane("lifts", lifts)
            lift = scene.ground.h - view.h
        if look.dither and look.bands:
            repeat = len(tile := dither.tile(look.dither))
            if inputs.is_new("thresholds", tile):
                inputs.plane("thresholds", tile)
        shared = {"view": view.size, "lift": lift, "dither": (view.x, view.y, repeat)}
        self._uniforms = shared | uniforms

    def light(self, scene: FrameInputs, paint: beams.LightColor, blend: tuple[int, int]) -> None:
        """Blend every beam into the sums, by one equation for colour and one for alpha."""
        gl, inputs = self._device.gl, self.inputs
        self._target.use()
        self._target.clear()
        gl.enable_only(moderngl.BLEND)
        gl.blend_func, gl.blend_equation = (moderngl.ONE, moderngl.ONE), blend
        for rows, masks, curves, shaped in beams.batches(scene.beams, scene.view.topleft, paint):
            for name, words in ("masks", masks), ("curves", curves):
                if words is not None:
                    inputs.words(name, words)
            self._rows.orphan(rows.nbytes)
            self._rows.write(rows)
            features = {"shadows": masks is not None, "shaped": shaped}
            light = self._full if any(features.values()) or scene.standing else self._plain
            inputs.bind(light.program, self._uniforms | features)
            light.render(moderngl.TRIANGLE_STRIP, 4, instances=len(rows))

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
        self._result = gl.framebuffer([device.texture(size, 1, "u4")])
        self._size = size
