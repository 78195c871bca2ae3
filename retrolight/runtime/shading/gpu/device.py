"""One OpenGL context for all the canvases, on a thread of its own.

A context belongs to a thread, and SDL keeps its own on the game's, even for a plain window. Sharing
that thread would make the two take turns, which EGL and GLX refuse to do.
"""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import moderngl
import numpy as np
from numpy.typing import NDArray

from retrolight import shaders
from retrolight.errors import RetrolightError

T = TypeVar("T")

ROW = 4096
"""Words in each row of a list's texture, as in words.glsl."""

_OPTIONAL = {"lifts": "u1", "masks": "u4", "curves": "u4", "starts": "u4", "thresholds": "f4"}


class Device:
    """Everything but `run` is for the jobs that `run` is given."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "retrolight-gpu")
        self._process = os.getpid()
        self._programs: dict[tuple[str, bool], moderngl.Program] = {}
        self.gl = self._thread.submit(_context).result()
        self.name: str = self.run(lambda: self.gl.info["GL_RENDERER"])

    def run(self, job: Callable[..., T], *arguments: Any) -> T:
        """Call a function on the context's thread, and wait for it."""
        if os.getpid() != self._process:
            raise RetrolightError(
                "gpu=True does not survive a fork; start processes with multiprocessing's 'spawn'"
            )
        return self._thread.submit(job, *arguments).result()

    def program(self, vertex: str, fragment: str, plain: bool = False) -> moderngl.Program:
        """A pair of the shaders in shaders/canvas, compiled once."""
        if (fragment, plain) not in self._programs:
            heading = f"#version 330 core\n#define PLAIN {str(plain).lower()}\n"
            first, second = (heading + shaders.source(f"canvas/{n}") for n in (vertex, fragment))
            self._programs[fragment, plain] = self.gl.program(first, second)
        return self._programs[fragment, plain]

    def texture(self, size: tuple[int, int], components: int, dtype: str) -> moderngl.Texture:
        """An empty texture, to be read texel by texel."""
        texture = self.gl.texture(size, components, dtype=dtype)
        texture.filter = moderngl.NEAREST, moderngl.NEAREST
        return texture


device = cache(Device)
"""The device, started when it is first asked for."""


class Inputs:
    """The textures that one canvas's shaders read, by the names of their samplers."""

    def __init__(self, device: Device) -> None:
        self._device = device
        # Every sampler needs a texture of its own type, even in a frame that does not read it.
        self._textures = {name: device.texture((1, 1), 1, kind) for name, kind in _OPTIONAL.items()}
        self._sent: dict[str, object] = {}

    def __setitem__(self, name: str, texture: moderngl.Texture) -> None:
        self._textures[name] = texture

    def plane(self, name: str, values: NDArray[Any]) -> None:
        """Send an array of [y, x] or [y, x, component]."""
        height, width, components = np.atleast_3d(values).shape
        texture = self._textures.get(name)
        if texture is None or texture.size != (width, height):
            dtype = values.dtype.str[1:]
            texture = self[name] = self._device.texture((width, height), components, dtype)
        texture.write(np.ascontiguousarray(values))

    def words(self, name: str, values: NDArray[Any]) -> None:
        """Send a list of 32-bit values, for `word()` to read."""
        rows, rest = divmod(len(values), ROW)
        texture = self._textures.get(name)
        if texture is None or texture.width != ROW or texture.height <= rows:
            texture = self[name] = self._device.texture((ROW, rows + rows // 4 + 1), 1, "u4")
        if rows:
            texture.write(values[: rows * ROW], (0, 0, ROW, rows))
        if rest:
            texture.write(values[rows * ROW :], (0, rows, rest, 1))

    def is_new(self, name: str, source: object) -> bool:
        """Whether `source` is another object than it was the last time that this was asked."""
        before, self._sent[name] = self._sent.get(name), source
        return before is not source

    def bind(self, program: moderngl.Program, uniforms: dict[str, Any]) -> None:
        """Give a program those of the textures and uniforms that it uses."""
        for unit, name in enumerate(self._textures.keys() & program):
            self._textures[name].use(unit)
            program[name] = unit
        for name in uniforms.keys() & program:
            program[name] = uniforms[name]


def _context() -> moderngl.Context:
    store = moderngl._store  # type: ignore[attr-defined]
    games = store.default_context  # what `moderngl.get_context()` must go on returning
    # EGL needs no display. Elsewhere the system's own interface needs none either.
    backend: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
    try:
        gl = moderngl.create_context(330, standalone=True, **backend)
    except Exception as error:  # moderngl raises nothing more exact
        raise RetrolightError(
            f"gpu=True found no OpenGL 3.3 ({error}); install a graphics driver (on Debian and "
            "Ubuntu: libgl1 libegl1 libegl-mesa0 libgl1-mesa-dri), or leave gpu out"
        ) from error
    store.default_context = games
    gl.gc_mode = "context_gc"  # a dropped canvas's textures wait for `gl.gc()`, on this thread
    return gl
