"""The GLSL sources. lighting.glsl holds the arithmetic, and each folder wires it to one target."""

import re
from importlib.resources import files
from numbers import Real

from retrolight.shaders import constants


def source(name: str) -> str:
    """A file of this package, with each `#include "path"` line replaced by that file.

    `#include "constants.py"` declares each of that module's numbers as `RL_` and its name.

    >>> "const float RL_FULL = 63.0;" in source("canvas/rgb_light.frag")
    True
    """
    if name == "constants.py":
        numbers = {key: value for key, value in vars(constants).items() if isinstance(value, Real)}
        return "".join(
            f"const float RL_{key} = {float(value)};\n" for key, value in numbers.items()
        )
    text = files(__name__).joinpath(name).read_text("utf-8")
    return re.sub(r'(?m)^#include "(.+)"\n', lambda line: source(line[1]), text)
