"""The shading pass on the GPU. Nothing imports moderngl until `shader_for` is called."""

from retrolight.errors import RetrolightError
from retrolight.runtime.shading.frame import Encoding, Shader
from retrolight.runtime.shading.palette.encoding import PaletteEncoding


def shader_for(ink: Encoding) -> Shader:
    """The GPU's shader for what an ink writes. With no usable OpenGL, it says what to install."""
    try:
        import moderngl  # noqa: F401
    except ImportError as error:
        raise RetrolightError("gpu=True needs moderngl; run: pip install moderngl") from error
    from retrolight.runtime.shading.gpu.shaders import PaletteGpu, RgbGpu

    return PaletteGpu(ink) if isinstance(ink, PaletteEncoding) else RgbGpu()
