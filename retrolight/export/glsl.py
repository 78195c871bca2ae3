"""Fragment shaders for any engine that takes GLSL, with the textures and values that they need."""

import base64
import json
import re
from pathlib import Path
from typing import Any

from retrolight import shaders
from retrolight.assets.picture import open_picture
from retrolight.assets.sidecars import pair
from retrolight.export.engine.shader_inputs import (
    SUFFIXES,
    LightSettings,
    Textures,
    lighting,
    textures,
)
from retrolight.export.remembered import with_lighting
from retrolight.export.tables import json_rows
from retrolight.files.outputs import Output, write_outputs
from retrolight.files.ownership import Owner
from retrolight.runtime.sources import DirectionalSource

VERSION = 1
SHADERS = (
    "palette.frag",
    "banded.frag",
    "point.frag",
    "point_uv.frag",
    "directional.frag",
    "sprite.vert",
)


def export(
    source: Path,
    output: Path,
    settings: dict[str, Any],
    force: bool = False,
    reset: bool = False,
    **values: Any,
) -> list[str]:
    """A folder with the sheet's textures, its uniforms, gl330/, webgl/ and a page to try them."""
    name, owner = source.stem, Owner("export --to glsl", pair(source)[0])
    main = output / f"{name}_uniforms.json"
    settings, values, details = with_lighting(source, main, owner, settings, values, reset)
    lit, picture = lighting(**values), open_picture(source, **settings)
    sheet = textures(source, picture)
    names = {sampler: f"{name}{SUFFIXES[sampler]}.png" for sampler in sheet.files}
    uniforms = _uniforms(sheet, lit)
    facts = {
        "version": VERSION,
        "textures": names,
        "uniforms": uniforms,
        "frames": [[f.x, f.y, f.width, f.height, f.duration] for f in sheet.frames],
        "animations": picture.animations,
    }
    texts = {f"{name}_uniforms.json": json_rows(facts), f"{name}.html": _page(sheet, uniforms)}
    files = {output / names[sampler]: Output(data) for sampler, data in sheet.files.items()}
    files |= {output / path: Output(text.encode()) for path, text in texts.items()}
    files[main] = Output(files[main].data, details=details)
    for dialect in gl330, webgl:
        for shader in SHADERS:
            code = dialect(shader).encode()
            files[output / dialect.__name__ / shader] = Output(code, shared=True)
    write_outputs(files, owner, picture.inputs, force)
    return [f"wrote {len(files)} files in {output}", f"try them: open {output / name}.html"]


def gl330(shader: str) -> str:
    """A shader for desktop OpenGL 3.3.

    >>> gl330("point.frag").splitlines()[:2]
    ['#version 330 core', 'out vec4 frag_color;']
    """
    result = "out vec4 frag_color;\n" if shader.endswith(".frag") else ""
    return f"#version 330 core\n{result}\n{shaders.source(f'glsl/{shader}')}"


def webgl(shader: str) -> str:
    """A shader in GLSL ES 1.00, which WebGL 1 and 2 and OpenGL ES all take.

    >>> "attribute vec2 position;" in webgl("sprite.vert")
    True
    """
    text = shaders.source(f"glsl/{shader}")
    words = {
        "^in ": "varying " if shader.endswith(".frag") else "attribute ",
        "^out ": "varying ",
        r"\btexture\(": "texture2D(",
        r"\bfrag_color\b": "gl_FragColor",
    }
    for old, new in words.items():
        text = re.sub(old, new, text, flags=re.MULTILINE)
    return f"#version 100\nprecision highp float;\nprecision highp sampler2D;\n\n{text}"


def _uniforms(sheet: Textures, lit: LightSettings) -> dict[str, Any]:
    """A value for every uniform that needs one, with one light up and to the left."""
    (width, height), light = sheet.size, lit.light
    lamp = width // 4 + 0.5, height // 4 + 0.5, light.height, light.radius
    color = *lit.color, light.energy
    return {
        "size": sheet.size,
        "ambient": lit.ambient,
        **lit.uniforms,
        **sheet.uniforms,
        "toward": DirectionalSource(-45, 45).toward,
        "lamp": lamp,
        "lamp_uv": (lamp[0] / width, lamp[1] / height, lamp[2] / width, lamp[3] / width),
        "lamp_color": color,
        "lamps": lamp,
        "lamp_colors": color,
        "lamp_count": 1,
    }


def _page(sheet: Textures, uniforms: dict[str, Any]) -> str:
    data = {
        "shaders": {shader: webgl(shader) for shader in SHADERS},
        "textures": {
            sampler: f"data:image/png;base64,{base64.b64encode(png).decode()}"
            for sampler, png in sheet.files.items()
        },
        "uniforms": uniforms,
    }
    return shaders.source("glsl/example.html").replace("$data", json.dumps(data))
