"""A Godot 4 project around one folder, retrolight/, which also drops into any other project."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from retrolight import shaders
from retrolight.assets.picture import open_picture
from retrolight.assets.sidecars import pair
from retrolight.export.engine.godot_text import GodotDocument, Raw, call, config, value
from retrolight.export.engine.shader_inputs import (
    SUFFIXES,
    LightSettings,
    Textures,
    lighting,
    textures,
)
from retrolight.export.remembered import with_lighting
from retrolight.files.atomic import reachable
from retrolight.files.outputs import Output, write_outputs
from retrolight.files.ownership import Owner, is_ours
from retrolight.runtime.sources import FALLOFFS

FOLDER = "retrolight"
SHARED = ("banded.gdshader", "palette.gdshader", "lights.gd", "example.gd")

_SAMPLERS = ("art", "normals", "indices", "ramps", "painted")
_RADIUS, _TEXTURE_SIZE = 64, 160  # a radius, and room around it for the pixels on its rim


def export(
    source: Path,
    output: Path,
    settings: dict[str, Any],
    force: bool = False,
    reset: bool = False,
    **values: Any,
) -> list[str]:
    """Write or refresh a sheet's folder. Scenes and materials that were edited since are kept."""
    # Godot cannot import a file with one of these in its name, and skips a folder with a dot first.
    name = re.sub(r"[\\:\x00-\x1f\ud800-\udfff]|^[. ]|[. ]$", "_", source.stem).replace('"', "'")
    output = reachable(output)
    shared, own = output / FOLDER, output / FOLDER / name
    owner, main = Owner("export --to godot", pair(source)[0]), own / "texture.tres"
    settings, values, details = with_lighting(source, main, owner, settings, values, reset)
    lit, picture = lighting(**values), open_picture(source, **settings)
    sheet = textures(source, picture)
    animations = picture.animations or {"default": tuple(range(len(sheet.frames)))}
    on_palette = picture.options.palette is not None

    files: dict[Path, bytes | Output] = {
        shared / file: Output(shaders.source(f"godot/{file}").encode(), shared=True)
        for file in SHARED
    }
    files |= {own / _png(name, sampler): sheet.files[sampler] for sampler in _SAMPLERS}
    files[main] = Output(_texture(name), details=details)
    files[own / "frames.tres"] = _frames(sheet, animations)
    files[own / "frames.tscn"] = _animated_node(name, next(iter(animations)))
    # These are the user's to edit, so they hold no fact about the art that could go stale.
    starters = {
        own / "banded.tres": _material(name, "banded", ["ramps", "painted"], lit.uniforms),
        own / "palette.tres": _palette_material(name, lit),
        own / "sprite.tscn": _sprite(name, on_palette),
        own / "light.tscn": _light(lit),
        own / "ambient.tscn": _ambient(lit),
        own / "example.tscn": _example(sheet, on_palette),
    }
    files |= {path: Output(data, starter=True) for path, data in starters.items()}

    # A project.godot inside a project would make Godot ignore the folder. Nor is one ever replaced.
    project = output / "project.godot"
    inside = any((folder / project.name).exists() for folder in output.resolve().parents)
    if not inside and (not project.exists() or is_ours(project)):
        files[project] = Output(_project(name, sheet), shared=True)
    written = write_outputs(files, owner, picture.inputs, force)

    lines = [f"kept {path}, which has been edited; --force replaces it" for path in written.kept]
    lines.append(f"wrote {len(written.paths)} files in {output}")
    if project in files:
        return [*lines, f"open {project} in Godot 4, or copy {shared} into your own project"]
    return [*lines, f"in Godot, try {own / 'example.tscn'}"]


def _png(name: str, sampler: str) -> str:
    return f"{name}{SUFFIXES[sampler]}.png"


def _texture(name: str) -> bytes:
    file = GodotDocument()
    properties = {
        "diffuse_texture": file.load("Texture2D", _png(name, "art")),
        "normal_texture": file.load("Texture2D", _png(name, "normals")),
        "specular_texture": file.load("Texture2D", _png(name, "indices")),
        # That texture is our own data, so other materials must not shine by it.
        "specular_color": call("Color", 0, 0, 0, 1),
        "texture_filter": 1,  # nearest
    }
    return file.resource("CanvasTexture", properties)


def _frames(sheet: Textures, animations: dict[str, tuple[int, ...]]) -> bytes:
    file = GodotDocument()
    atlas = file.load("Texture2D", "texture.tres")
    cels = {}
    for number in sorted({number for numbers in animations.values() for number in numbers}):
        frame = sheet.frames[number]
        region = call("Rect2", frame.x, frame.y, frame.width, frame.height)
        texture = file.embed("AtlasTexture", {"atlas": atlas, "region": region})
        cels[number] = {"duration": round(frame.duration * 10, 6), "texture": texture}
    listed = [
        {"name": _name(name), "speed": 10.0, "loop": True, "frames": [cels[n] for n in numbers]}
        for name, numbers in animations.items()
    ]
    return file.resource("SpriteFrames", {"animations": listed})


def _name(text: str) -> Raw:
    return Raw(f"&{value(text)}")


def _material(name: str, shader: str, samplers: list[str], uniforms: dict[str, Any]) -> bytes:
    file = GodotDocument()
    program = file.load("Shader", f"../{shader}.gdshader")
    loaded = {sampler: file.load("Texture2D", _png(name, sampler)) for sampler in samplers}
    parameters = {f"shader_parameter/{key}": thing for key, thing in (uniforms | loaded).items()}
    return file.resource("ShaderMaterial", {"shader": program, **parameters})


def _palette_material(name: str, lit: LightSettings) -> bytes:
    uniforms = {key: number for key, number in lit.uniforms.items() if key != "specular"}
    return _material(name, "palette", ["ramps", "painted"], uniforms)


def _animated_node(name: str, animation: str) -> bytes:
    """The scene that sprite.tscn inherits. It names an animation, so each export refreshes it."""
    file = GodotDocument()
    properties = {
        "texture_filter": 1,
        "sprite_frames": file.load("SpriteFrames", "frames.tres"),
        "animation": _name(animation),
        "autoplay": animation,
    }
    file.node(_node_name(name), properties, type="AnimatedSprite2D")
    return file.scene()


def _sprite(name: str, on_palette: bool) -> bytes:
    file = GodotDocument()
    material = file.load("Material", "palette.tres" if on_palette else "banded.tres")
    base = file.load("PackedScene", "frames.tscn")
    file.node(_node_name(name), {"material": material}, instance=base)
    file.node("Lights", {"script": file.load("Script", "../lights.gd")}, type="Node")
    return file.scene()


def _node_name(name: str) -> str:
    return re.sub(r'[.:@/"%]', "_", name)


def _light(lit: LightSettings) -> bytes:
    """An ordinary PointLight2D, which lights other materials with our falloff too."""
    file, light = GodotDocument(), lit.light
    stops = np.linspace(0, 1, 33, dtype=np.float32)
    colors = [part for alpha in FALLOFFS["default"](stops) for part in (1, 1, 1, round(alpha, 4))]
    ramp = {
        "offsets": call("PackedFloat32Array", *stops),
        "colors": call("PackedColorArray", *colors),
    }
    texture = {
        "gradient": file.embed("Gradient", ramp),
        "width": _TEXTURE_SIZE,
        "height": _TEXTURE_SIZE,
        "fill": 1,  # radial
        "fill_from": call("Vector2", 0.5, 0.5),
        "fill_to": call("Vector2", 0.5 + _RADIUS / _TEXTURE_SIZE, 0.5),
        "metadata/radius": float(_RADIUS),
    }
    properties = {
        "color": call("Color", *lit.color, 1),
        "energy": light.energy,
        "height": light.height,
        "texture": file.embed("GradientTexture2D", texture),
        "texture_scale": light.radius / _RADIUS,
    }
    file.node("Light", properties, type="PointLight2D")
    return file.scene()


def _ambient(lit: LightSettings) -> bytes:
    file = GodotDocument()
    file.node("Ambient", {"color": call("Color", *lit.ambient, 1)}, type="CanvasModulate")
    return file.scene()


def _example(sheet: Textures, on_palette: bool) -> bytes:
    file, frame = GodotDocument(), sheet.frames[0]
    properties = {
        "script": file.load("Script", "../example.gd"),
        "other_material": file.load("Material", "banded.tres" if on_palette else "palette.tres"),
    }
    file.node("Example", properties, type="Node2D")
    places = {
        "Ambient": (0, 0),
        "Sprite": (frame.width % 2 / 2, frame.height % 2 / 2),  # its corners on whole pixels
        "Light": (-min(frame.width // 2, 16), -min(frame.height // 2, 16)),
    }
    for name, place in places.items():
        scene = file.load("PackedScene", f"{name.lower()}.tscn")
        file.node(name, {"position": call("Vector2", *place)}, instance=scene)
    file.node("Camera", {}, type="Camera2D")
    return file.scene()


def _project(name: str, sheet: Textures) -> bytes:
    frame = sheet.frames[0]
    width, height = (side + side % 2 + 48 for side in (frame.width, frame.height))
    zoom = max(min(1280 // width, 720 // height), 1)
    return config(
        {
            "application": {
                "config/name": name,
                "run/main_scene": f"res://{FOLDER}/{name}/example.tscn",
            },
            "display": {
                "window/size/viewport_width": width,
                "window/size/viewport_height": height,
                "window/size/window_width_override": width * zoom,
                "window/size/window_height_override": height * zoom,
                "window/stretch/mode": "canvas_items",
            },
            "rendering": {
                "renderer/rendering_method": "gl_compatibility",
                "environment/defaults/default_clear_color": call("Color", 0.11, 0.12, 0.17, 1),
            },
        }
    )
