"""Both paths on the GPU. Nothing imports moderngl until a shader is asked for."""

from importlib.util import find_spec

from retrolight.errors import RetrolightError
from retrolight.runtime.shading.frame import Shader
from retrolight.runtime.shading.palette.encoding import PaletteEncoding


def rgb_shader() -> Shader:
    """The RGB path. With no usable OpenGL, the error says what to install."""
    _require_moderngl()
    from retrolight.runtime.shading.gpu.shaders import GpuRgbShader

    return GpuRgbShader()


def palette_shader(encoding: PaletteEncoding) -> Shader:
    """The palette path, for what an encoding writes."""
    _require_moderngl()
    from retrolight.runtime.shading.gpu.shaders import GpuPaletteShader

    return GpuPaletteShader(encoding)


def _require_moderngl() -> None:
    if find_spec("moderngl") is None:
        raise RetrolightError("gpu=True needs moderngl; run: pip install moderngl")
