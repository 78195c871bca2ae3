"""The exported folder, rendered by Godot itself and compared with the reference formulas.

Godot 4 is `godot` on the PATH, or the program that the GODOT environment variable names.
"""

import json
import math
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import retrolight as rl
from retrolight import shaders
from retrolight.export import godot
from tests import formulas

pytestmark = pytest.mark.usefixtures("painted_light")

NAME = "Zoë's 'big' [rock]; #1 100%"
SOURCE_NAME = NAME if os.name == "nt" else NAME.replace("'big'", '"big"')  # Windows forbids "
TAGS = ["idle", 'say "hé" \\ [node name="x"]', "two\nlines\t}]"]
RENDERERS = {"Compatibility": "gl_compatibility", "Forward+": "forward_plus"}
MATERIALS = {"banded": None, "palette": "pico8"}
TRANSPOSE, FLIP_V = 1 << 14, 1 << 13

ONE = [rl.Light((20, 15))]
SEVERAL = [
    rl.Light((12.6, 60.3), 41.5, 9),
    rl.Light((66, 20), 50, energy=1),
    rl.Light((66, 20), 24),
]
COLORED = [rl.Light((20, 15), color="red"), rl.Light((60, 60), color=(80, 160, 255))]
DITHER = {"material:shader_parameter/dither": "4.0", "material:shader_parameter/bands": "3.0"}

# Each scene as Godot is told it, and as the canvas is: `change` makes the sprite. `node` is set
# on each of Godot's lights, and `seen` is the lights that the canvas has instead.
SCENES = {
    "plain": {},
    "several": {"lights": SEVERAL},
    "coloured": {"lights": COLORED},
    "sun": {"lights": [rl.Sun(-30, 35)]},
    "dither": {"sprite": DITHER, "options": {"dither": "bayer4", "bands": 3}, "camera": (-9, -7)},
    "linear": {
        "sprite": {"material:shader_parameter/linear": "1.0"},
        "options": {"banding": "linear"},
        "lights": SEVERAL,
    },
    "glint": {
        "sprite": {"material:shader_parameter/specular": "0.5"},
        "options": {"specular": 0.5},
    },
    "zoomed": {"zoom": 4, "lights": [*SEVERAL, rl.Sun(energy=0.2)], "camera": (5, -3)},
    "far away": {"zoom": 3, "camera": (20_000, -9_000), "lights": [rl.Light((20_020, -8_985))]},
    "flip_h": {"sprite": {"flip_h": "true"}, "change": lambda s: s.flip(x=True)},
    "flip_v": {"sprite": {"flip_v": "true"}, "change": lambda s: s.flip(y=True), "zoom": 2},
    "mirrored": {"sprite": {"scale": "Vector2(-1, 1)"}, "change": lambda s: s.flip(x=True)},
    "turned": {"sprite": {"rotation_degrees": "90.0"}, "change": lambda s: s.rotate(-90)},
    "both": {
        "sprite": {"rotation_degrees": "-90.0", "flip_h": "true"},
        "change": lambda s: s.flip(x=True).rotate(90),
        "zoom": 3,
    },
    "tile": {"tile": TRANSPOSE | FLIP_V, "change": lambda s: s.rotate(90)},
    "offset": {
        "node": {"offset": "Vector2(15, -10)", "rotation_degrees": "90.0"},
        "seen": [rl.Light((30, 30))],
        "lights": [rl.Light((20.5, 15.5))],
    },
    "editor only": {"node": {"editor_only": "true"}, "seen": []},
    "below the z range": {"node": {"range_z_min": "5"}, "seen": []},
    "above the z range": {"node": {"range_z_max": "-1"}, "seen": []},
    "z from the parent": {
        "node": {"range_z_min": "5"},
        "parent": ["Node2D", {"z_index": "3"}],
        "sprite": {"z_index": "2"},
    },
    "absolute z": {
        "node": {"range_z_min": "5"},
        "parent": ["Node2D", {"z_index": "3"}],
        "sprite": {"z_index": "2", "z_as_relative": "false"},
        "seen": [],
    },
    "one material at two zs": {"node": {"range_z_min": "0"}, "twin": True},
    "a sun has no z range": {"lights": [rl.Sun(-30, 35)], "node": {"range_z_min": "5"}},
    "outside the layer range": {"node": {"range_layer_min": "1"}, "seen": []},
    "on another layer": {"parent": ["CanvasLayer", {}], "seen": []},
    "reaches another layer": {"parent": ["CanvasLayer", {}], "node": {"range_layer_max": "1"}},
}

UNLIKE_THE_CANVAS = {
    "scaled node": {"sprite": {"scale": "Vector2(2, 2)"}},
    "shadow": {"wall": True, "zoom": 4, "lights": [rl.Light((10, 20))]},
    "own texture": {"own_texture": True},
    "unlit": {"node": {"energy": "0.0"}},
    "subtract": {"node": {"blend_mode": "1"}},
    "negative": {"node": {"energy": str(-ONE[0].energy)}},
    "mix": {"node": {"blend_mode": "2"}},
    "dark mix": {"node": {"blend_mode": "2", "color": "Color(0, 0, 0, 1)"}},
}


def run_godot(project, *arguments, renderer="Compatibility"):
    program = os.environ.get("GODOT") or shutil.which("godot")
    if not program:
        pytest.skip("needs Godot 4: put godot on the PATH, or name it in GODOT")
    screen = ["xvfb-run", "-a"] if renderer and shutil.which("xvfb-run") else []
    display = ["--rendering-method", RENDERERS[renderer]] if renderer else ["--headless"]
    command = [*screen, program, "--path", project, "--audio-driver", "Dummy", *display, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    if renderer == "Forward+" and renderer not in result.stdout:
        pytest.skip("Forward+ needs a Vulkan driver, such as Debian's mesa-vulkan-drivers")
    assert result.returncode == 0 and "ERROR" not in result.stderr, result.stderr[:3000]


def as_godot(light):
    values = {"color": "Color({}, {}, {}, 1)".format(*np.divide(light.color, 255))}
    values["energy"] = light.energy
    if isinstance(light, rl.Sun):
        slope = math.tan(math.radians(light.elevation))
        values |= {"rotation_degrees": -light.direction - 90, "height": slope / (1 + slope)}
    else:
        values["position"] = "Vector2({}, {})".format(*light.pos)
        values |= {"height": light.height, "texture_scale": light.radius / 64}
    return {name: str(value) for name, value in values.items()}


def shrunk(picture, zoom):
    """A picture that must be made of blocks, as one pixel for each."""
    small = picture[::zoom, ::zoom]
    assert np.array_equal(picture, small.repeat(zoom, axis=0).repeat(zoom, axis=1))
    return small


@pytest.fixture(scope="module")
def source(sheet_file, tmp_path_factory):
    return sheet_file(tmp_path_factory.mktemp("art") / f"{SOURCE_NAME}.aseprite", TAGS)


@pytest.fixture(scope="module")
def game(source, sheet_file):
    """Someone's project, with the folder deep inside it."""
    # The sheet was once exported with another palette, faces and animation, and then tuned.
    sheet_file(source, ["old"])
    godot.export(source, source.parent / "out", {"palette": "gameboy", "faces": 12})
    for name in "palette.tres", "sprite.tscn":
        tuned = source.parent / "out/retrolight" / NAME / name
        tuned.write_bytes(tuned.read_bytes() + b"; tuned\n")
    sheet_file(source, TAGS)
    godot.export(source, source.parent / "out", {"palette": "pico8", "faces": 8})
    assert b"; tuned" in tuned.read_bytes()
    game = source.parent / "game"
    shutil.copytree(source.parent / "out/retrolight", game / "art/lit")
    shutil.copy(Path(__file__).with_name("shoot.gd"), game)
    (game / "project.godot").write_text("config_version=5\n")
    scenes = {
        f"{key} {material}": {
            "material": material,
            "zoom": scene.get("zoom", 1),
            "centre": "Vector2({}, {})".format(*np.add(scene.get("camera", (0, 0)), 40)),
            "sprite": scene.get("sprite", {}),
            "tile": scene.get("tile"),
            **{extra: scene.get(extra, False) for extra in ("wall", "own_texture", "twin")},
            "parent": scene.get("parent"),
            "lights": [as_godot(one) | scene.get("node", {}) for one in scene.get("lights", ONE)],
        }
        for key, scene in (SCENES | UNLIKE_THE_CANVAS).items()
        for material in MATERIALS
    }
    (game / "scenes.json").write_text(
        json.dumps({"folder": f"res://art/lit/{NAME}", "scenes": scenes})
    )
    run_godot(game, "--import", renderer=None)
    return game


@pytest.fixture(scope="module", params=RENDERERS)
def shots(game, request):
    """The project once Godot has drawn each scene."""
    run_godot(game, "--script", "shoot.gd", "--quit-after", "400", renderer=request.param)
    return game


@pytest.mark.parametrize("material", MATERIALS)
@pytest.mark.parametrize("key", SCENES)
def test_godot_draws_the_reference_picture(shots, source, agreement, key, material):
    scene, picture = SCENES[key], np.asarray(Image.open(shots / f"{key} {material}.png"))
    small = shrunk(picture, scene.get("zoom", 1))

    sprite = scene.get("change", lambda s: s)(rl.load_sheet(source, palette="pico8")[1])
    canvas = rl.Canvas((80, 80), MATERIALS[material], **scene.get("options", {}))
    canvas.camera = scene.get("camera", (0, 0))
    canvas.lights = scene.get("seen", scene.get("lights", ONE))
    place = sprite.get_rect(center=canvas.get_rect().center)
    x, y, width, height = sprite.get_rect(center=(40, 40))
    small = small[y : y + height, x : x + width]
    shown = small[..., 3] > 0
    assert shown.sum() == np.count_nonzero(sprite.pixels[..., 3])
    assert agreement(small[shown], formulas.picture(canvas, sprite, place.topleft)[shown]) >= 0.99
    if material == "palette":
        assert {*map(bytes, small[shown][:, :3])} <= {*map(bytes, canvas.palette.colors)}


@pytest.mark.parametrize("material", MATERIALS)
def test_light_stays_on_the_pixels_of_a_scaled_node(shots, material):
    assert shrunk(np.asarray(Image.open(shots / f"scaled node {material}.png")), 2).any()


@pytest.mark.parametrize("material", MATERIALS)
def test_lights_subtract_and_mix(shots, material):
    def brightness(key):
        return np.asarray(Image.open(shots / f"{key} {material}.png"))[..., :3] @ [0.3, 0.59, 0.11]

    unlit, added = brightness("unlit"), brightness("plain")
    y, x = np.mgrid[:80, :80]
    outside = np.hypot(x - 20, y - 15) >= ONE[0].radius
    for key in "subtract", "mix", "dark mix":
        assert np.array_equal(brightness(key)[outside], unlit[outside])
    assert np.array_equal(brightness("negative"), brightness("subtract"))
    for key in "subtract", "dark mix":
        assert (brightness(key) <= unlit).all()
        assert (brightness(key) < unlit).sum() > 100
    # Mix brings its own light, in place of some of the ambient, which may be less than a ramp step.
    assert unlit.sum() * 1.2 < brightness("mix").sum() <= added.sum()


def test_godots_own_shadows_fall_on_whole_pixels(shots, source):
    picture = shrunk(np.asarray(Image.open(shots / "shadow banded.png")), 4)
    sprite = rl.load_sheet(source, palette="pico8")[1]
    canvas = rl.Canvas((1, 1))
    canvas.lights = [rl.Light(energy=0)]
    unlit = formulas.picture(canvas, sprite)
    assert picture[32, 30, :3] == pytest.approx(unlit[24, 6], abs=1)
    assert picture[16, 30, :3].sum() > 1.5 * unlit[8, 6].sum()


def test_a_light_with_someones_own_texture_is_banded_by_that(shots, agreement):
    own, ours = (
        np.asarray(Image.open(shots / f"{k} banded.png")) for k in ("own texture", "plain")
    )
    assert 0.95 < agreement(own, ours) < 1  # the same light, read a little coarsely


def test_animations_keep_their_names_and_times(shots, source):
    found = json.loads((shots / "animations.json").read_text("utf-8"))
    assert set(found) == set(TAGS)
    for name, animation in rl.load_sheet(source).animations.items():
        assert found[name] == pytest.approx(animation.durations)


def test_the_folder_is_a_project_that_shows_a_lit_sprite(source, tmp_path, agreement):
    godot.export(source, tmp_path, {}, light_radius=50, ambient="#202040")
    run_godot(tmp_path, "--import", renderer=None)
    run_godot(tmp_path, "--write-movie", tmp_path / "shot.png", "--quit-after", "1")
    sprite = rl.load_sheet(source)[0]
    canvas = rl.Canvas(sprite.size, ambient="#202040")
    canvas.lights.append(rl.Light((0, 16), radius=50))
    picture = np.asarray(Image.open(min(tmp_path.glob("shot*.png"))))
    zoom, shown = picture.shape[1] // 80, sprite.pixels[..., 3] > 0
    small = picture[::zoom, ::zoom][24:-24, 24:-24]
    assert agreement(small[shown], formulas.picture(canvas, sprite)[shown]) >= 0.99


@pytest.mark.parametrize("material", MATERIALS)
def test_no_parameter_has_the_name_of_a_uniform(material):
    # Forward+ would read the uniform instead, and Compatibility would not.
    text = shaders.source(f"godot/{material}.gdshader")
    uniforms = set(re.findall(r"^uniform \w+ (\w+)", text, re.MULTILINE))
    assert "bands" in uniforms
    assert not uniforms & set(re.findall(r"\b(?:float|vec\d|mat2) (\w+)[,)]", text))


def test_a_sheet_from_0_1_is_still_lit_once_another_refreshes_the_shaders(source, tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "assets/stored_by_0.1.zip") as archive:
        archive.extractall(tmp_path)
    project = tmp_path / "godot"
    sprite = project / "retrolight/pot/sprite.tscn"
    sprite.write_bytes(sprite.read_bytes().replace(b"banded.tres", b"palette.tres"))
    godot.export(source, project, {})
    run_godot(project, "--import", renderer=None)
    scene = "res://retrolight/pot/example.tscn"
    run_godot(project, "--write-movie", tmp_path / "shot.png", "--quit-after", "1", scene)
    shot = np.asarray(Image.open(min(tmp_path.glob("shot*.png"))))[..., :3].reshape(-1, 3)
    colors = np.asarray(Image.open(project / "retrolight/pot/pot_ramps.png"))[:, 0, :3]
    shown = {*map(bytes, np.unique(shot, axis=0))} - {bytes(shot[0])}
    assert len(shown) > 1 and shown <= {*map(bytes, colors)}


def test_exporting_again_refreshes_the_art_and_keeps_edited_materials(source, tmp_path):
    godot.export(source, tmp_path, {})
    own = tmp_path / "retrolight" / NAME
    before = (own / f"{NAME}.png").read_bytes()
    (own / "banded.tres").write_text("tuned")
    lines = godot.export(source, tmp_path, {"palette": "gameboy"})
    assert (own / "banded.tres").read_text() == "tuned"
    assert "banded.tres" in lines[0]
    assert (own / f"{NAME}.png").read_bytes() != before


def test_an_edited_shader_is_not_replaced(source, tmp_path):
    godot.export(source, tmp_path, {})
    (tmp_path / "retrolight/banded.gdshader").write_text("mine")
    with pytest.raises(rl.RetrolightError, match="--force"):
        godot.export(source, tmp_path, {})


@pytest.mark.parametrize("place", [".", "art/lit"])
def test_someones_project_gets_no_project_file_even_by_force(source, tmp_path, place):
    (tmp_path / "project.godot").write_text("mine")
    godot.export(source, tmp_path / place, {}, force=True)
    assert [path.read_text() for path in tmp_path.rglob("project.godot")] == ["mine"]
    assert (tmp_path / place / "retrolight" / NAME / "sprite.tscn").exists()


def test_two_sheets_of_one_name_do_not_share_a_folder_but_a_sheet_may_move(tmp_path):
    hero, enemy = (tmp_path / who / "idle.png" for who in ("hero", "enemy"))
    for path, color in ((hero, "blue"), (enemy, "red")):
        path.parent.mkdir()
        Image.new("RGB", (8, 8), color).save(path)
    godot.export(hero, tmp_path / "game", {})
    art = tmp_path / "game/retrolight/idle/idle.png"
    with pytest.raises(rl.RetrolightError, match=r"was made from .*hero.idle\.png"):
        godot.export(enemy, tmp_path / "game", {})
    assert Image.open(art).getpixel((0, 0))[:3] == (0, 0, 255)
    hero.unlink()
    godot.export(enemy, tmp_path / "game", {})
    assert Image.open(art).getpixel((0, 0))[:3] == (255, 0, 0)
