"""The picture of docs/engines.md, drawn by the exported shaders."""

import json
import tempfile
from pathlib import Path

import moderngl
import numpy as np
from PIL import Image, ImageDraw

from retrolight.apps.demo import art
from retrolight.export import glsl

IMAGES = Path(__file__).parents[1] / "images"
ZOOM, CELL = 6, 200
WARM, PINK = (1, 0.8, 0.55, 1.6), (1, 0.25, 0.5, 1.6)
LAMPS = {
    "lamps": [(-6, 2, 10, 44), (36, 22, 6, 34)],
    "lamp_colors": [WARM, PINK],
    "lamp_count": 2,
}
PANELS = {
    "directional": {"lamp_color": (1, 1, 1, 0.9)},
    "point": {"lamp": LAMPS["lamps"][0]},
    "banded": {**LAMPS, "bands": 3},
    "palette": LAMPS,
}


def panel(gl, folder, name):
    facts = json.loads((folder / "pot_uniforms.json").read_text())
    program = gl.program(glsl.gl330("sprite.vert"), glsl.gl330(f"{name}.frag"))
    values = facts["uniforms"] | PANELS[name]
    for unit, (sampler, file) in enumerate(facts["textures"].items()):
        image = Image.open(folder / file).convert("RGBA")
        texture = gl.texture(image.size, 4, image.tobytes())
        texture.filter, values[sampler] = (gl.NEAREST, gl.NEAREST), unit
        texture.use(unit)
    for uniform in values.keys() & program:
        many = program[uniform].array_length > 1
        program[uniform] = values[uniform] * 8 if many else values[uniform]
    target = gl.simple_framebuffer([side * ZOOM for side in values["size"]])
    target.use()
    triangle = gl.buffer(np.float32([[-1, -1, 0, 0], [3, -1, 2, 0], [-1, 3, 0, 2]]))
    gl.vertex_array(program, triangle, "position", "texcoord").render()
    return Image.frombytes("RGBA", target.size, target.read(components=4))


def main():
    gl = moderngl.create_context(standalone=True, backend="egl")
    picture = Image.new("RGB", (CELL * len(PANELS), 220), "#30344a")
    with tempfile.TemporaryDirectory() as name:
        folder, pot = Path(name) / "out", Path(name) / "pot.png"
        Image.fromarray(art.sprite("pot", "pico8").pixels).save(pot)
        glsl.export(pot, folder, {"palette": "pico8"})
        for place, shader in enumerate(PANELS):
            part, middle = panel(gl, folder, shader), CELL * place + CELL // 2
            picture.paste(part, (middle - part.width // 2, 12), part)
            ImageDraw.Draw(picture).text((middle, 203), f"{shader}.frag", "white", anchor="mm")
    picture.save(IMAGES / "engines.png")


if __name__ == "__main__":
    main()
