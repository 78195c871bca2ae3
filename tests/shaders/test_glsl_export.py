"""The exported shaders, compiled from their files and compared with the reference formulas."""

import json
import math

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import retrolight as rl
from retrolight.apps.cli import cli
from retrolight.assets.picture import open_picture
from retrolight.export import glsl
from retrolight.runtime.sources import DirectionalSource
from tests import formulas

pytestmark = pytest.mark.usefixtures("painted_light")

DIALECTS = ["gl330", "webgl"]
PLAIN = [rl.Light((20, 15)), rl.Light((70.7, 50.2), radius=41.5, height=9, energy=1)]
MIXED = [rl.Light((20, 15), color="red"), rl.Light((70, 50), color=(80, 160, 255)), rl.Sun(0, 30)]


@pytest.fixture(scope="module")
def source(sheet_file, tmp_path_factory):
    return sheet_file(tmp_path_factory.mktemp("art") / "stones.aseprite")


@pytest.fixture(scope="module")
def folder(source):
    glsl.export(source, source.parent / "out", {"palette": "pico8"})
    return source.parent / "out"


@pytest.fixture(scope="module")
def ramp_sheet(source):
    """The export and the sprite on a palette whose long ramps show small changes of level."""
    glsl.export(source, source.parent / "db32", {"palette": "db32"})
    return source.parent / "db32", open_picture(source, palette="db32").sprite()


def lamp(light):
    if isinstance(light, rl.Sun):
        return *DirectionalSource(light.direction, light.elevation).toward, -1
    return *light.pos, light.height, light.radius


def color(light):
    return *np.divide(light.color, 255), light.energy


def lamps(lights):
    arrays = {"lamps": [*map(lamp, lights)], "lamp_colors": [*map(color, lights)]}
    return {**arrays, "lamp_count": len(lights)}


def draw(device, folder, dialect, shader, zoom=1, **changes):
    """The whole sheet, as an engine that knows only the exported files would draw it."""
    gl = device.gl
    facts = json.loads(next(folder.glob("*_uniforms.json")).read_text())
    width, height = np.multiply(facts["uniforms"]["size"], zoom).tolist()

    def job():
        texts = [(folder / dialect / f).read_text() for f in ("sprite.vert", f"{shader}.frag")]
        program = gl.program(*texts)
        textures = []
        for unit, name in enumerate(facts["textures"].keys() & program):
            image = Image.open(folder / facts["textures"][name]).convert("RGBA")
            textures.append(device.texture(image.size, 4, "f1"))
            textures[-1].write(image.tobytes())
            textures[-1].use(unit)
            program[name] = unit
        for name, value in (facts["uniforms"] | changes).items():
            if name in ("lamps", "lamp_colors") and name in program:
                program[name].write(np.resize(np.float32(value), (16, 4)))
            elif name in program:
                program[name] = value
        corners = gl.buffer(np.float32([-1, -1, 0, 0, 1, -1, 1, 0, -1, 1, 0, 1, 1, 1, 1, 1]))
        target = gl.simple_framebuffer((width, height))
        target.use()
        gl.vertex_array(program, corners, "position", "texcoord").render(gl.TRIANGLE_STRIP)
        return np.frombuffer(target.read(components=4), np.uint8).reshape(height, width, 4)

    return device.run(job)


def by_frame(canvas, sheet):
    """What a canvas shows of the three frames in their places. The sheet may be turned."""
    turned = sheet.size == (64, 96)
    boxes = [(0, n, 64, 32) if turned else (n, 0, 32, 64) for n in (0, 32, 64)]
    parts = [formulas.picture(canvas, sheet.crop(*box), box[:2]) for box in boxes]
    return np.concatenate(parts, axis=0 if turned else 1)


@pytest.fixture
def compare(source, agreement):
    """How well the opaque pixels of a picture agree with the canvas's."""

    def share(picture, lights, change=lambda sprite: sprite, palette=None, **options):
        sprite = change(open_picture(source, palette="pico8").sprite())
        canvas = rl.Canvas(sprite.size, palette, **options)
        canvas.lights = lights
        shown = sprite.pixels[..., 3] > 0
        assert sprite.glow.any()
        assert np.array_equal(picture[..., 3] > 0, shown)
        return agreement(picture[shown], by_frame(canvas, sprite)[shown])

    return share


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("shader", ["point", "point_uv", "directional", "banded", "palette"])
def test_each_shader_matches_with_the_exported_values(device, folder, compare, dialect, shader):
    light = rl.Sun(color=rl.Light().color, energy=1.6) if shader == "directional" else None
    options = {"banded": {}, "palette": {"palette": "pico8"}}.get(shader, {"bands": None})
    picture = draw(device, folder, dialect, shader)
    assert compare(picture, [light or rl.Light((24, 16))], **options) >= 0.99


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("palette", [None, "pico8"])
@pytest.mark.parametrize(
    ("lights", "options", "uniforms"),
    [
        (PLAIN, {"bands": 3, "dither": "bayer2"}, {"bands": 3, "dither": 2}),
        (PLAIN, {"dither": "bayer8", "ambient": "black"}, {"dither": 8, "ambient": (0, 0, 0)}),
        (PLAIN, {"dither": "noise"}, {"dither": 64}),
        (PLAIN, {"bands": None}, {"bands": 0}),
        (PLAIN, {"bands": 50}, {"bands": 50}),
        (MIXED, {"specular": 0.5}, {"specular": 0.5}),
        (MIXED[:2], {"dither": "bayer4"}, {"dither": 4}),
    ],
)
def test_several_lights_match(device, folder, compare, dialect, palette, lights, options, uniforms):
    shader = "palette" if palette else "banded"
    picture = draw(device, folder, dialect, shader, **lamps(lights), **uniforms)
    assert compare(picture, lights, palette=palette, **options) >= 0.99


def wide(color="white", energy=1.0):
    """A light that fades slowly across the sheet, so that each level covers many pixels."""
    return rl.Light((-10, 30), radius=150, height=30, color=color, energy=energy)


# Each scene makes one rule of lighting.glsl decide a large share of the pixels.
RULES = {
    "shoulder": ([wide(energy=2), rl.Sun(90, 10, energy=0.8)], {"ambient": 0.9}),
    "linear": ([wide(energy=2), rl.Sun(90, 10, "red", 0.8)], {"banding": "linear"}),
    "one tint makes one group": ([wide("red"), rl.Sun(color="red", energy=0.1)], {"ambient": 0.4}),
    "tints mix": ([wide("blue"), rl.Sun(color="green", energy=0.4)], {"ambient": 0.1}),
    "a group is added once": ([wide("red"), wide("cyan", 0.5), wide("red", 0.3)], {}),
    "coloured ambient": ([wide(energy=0.4)], {"ambient": (30, 200, 90)}),
    "painted light half gives way at dusk": ([rl.Sun(135)], {"ambient": 0.7}),
    "painted light half gives way to a side light": ([rl.Sun(45)], {}),
    "painted light half gives way to a weak light": ([rl.Sun(135, energy=0.2)], {}),
    "painted light stays under a light that agrees": ([rl.Sun()], {}),
    "painted light stays with no lamps": ([], {}),
    "sides saturate": ([wide(energy=4), rl.Sun(0, 20, energy=1)], {"ambient": 0.2}),
    "low light": ([rl.Sun(20, 8, energy=2)], {}),
    "glint": ([wide(), rl.Sun(40, 50, energy=0.5)], {"specular": 1.0}),
}


@pytest.mark.parametrize("palette", [None, "db32"])
@pytest.mark.parametrize("bands", [None, 12])
@pytest.mark.parametrize("rule", [rule for rule in RULES if rule != "glint"])
def test_the_canvas_follows_each_rule(ramp_sheet, frame, agreement, rule, bands, palette):
    sprite, (lights, options) = ramp_sheet[1], RULES[rule]
    canvas = rl.Canvas(sprite.size, palette, bands=bands, **options)
    canvas.lights = lights
    canvas.blit(sprite)
    shown = sprite.pixels[..., 3] > 0
    assert agreement(frame(canvas)[shown], formulas.picture(canvas, sprite)[shown]) >= 0.985


@pytest.mark.parametrize("palette", [None, "db32"])
@pytest.mark.parametrize("bands", [None, 12])
@pytest.mark.parametrize("rule", RULES)
def test_each_rule_of_the_lighting_matches(device, ramp_sheet, agreement, rule, bands, palette):
    (folder, sprite), (lights, options) = ramp_sheet, RULES[rule]
    canvas = rl.Canvas(sprite.size, palette, bands=bands, **options)
    canvas.lights = lights
    uniforms = {"ambient": tuple(np.divide(canvas.ambient, 255)), "specular": canvas.specular}
    uniforms["linear"] = float(canvas.banding == "linear")
    shader = "palette" if palette else "banded"
    picture = draw(device, folder, "gl330", shader, **lamps(lights), bands=bands or 0, **uniforms)
    shown = picture[..., 3] > 0
    assert agreement(picture[shown], by_frame(canvas, sprite)[shown]) >= 0.99


@pytest.mark.parametrize("palette", [None, "pico8"])
def test_a_flipped_and_turned_sprite_is_lit_from_the_right_side(device, folder, compare, palette):
    placed = {"pivot": (48, 32), "place": (32, 48), "flip": (1, 0), "angle": math.pi / 2}
    shader = "palette" if palette else "banded"
    picture = np.rot90(draw(device, folder, "gl330", shader, **lamps(PLAIN), **placed)[:, ::-1])
    assert compare(picture, PLAIN, lambda s: s.flip(x=True).rotate(90), palette) >= 0.99


@pytest.mark.parametrize("shader", ["point", "banded", "palette"])
def test_light_stays_on_the_pixel_grid_when_scaled_up(device, folder, shader):
    small, large = (draw(device, folder, "webgl", shader, zoom, dither=4) for zoom in (1, 3))
    assert np.array_equal(large, small.repeat(3, axis=0).repeat(3, axis=1))


@pytest.mark.parametrize("settings", [{"faces": 12}, {"faces": 16, "palette": "db32"}, {}])
def test_other_palettes_and_faces_match(device, source, tmp_path, agreement, settings):
    glsl.export(source, tmp_path, settings)
    picture = draw(device, tmp_path, "gl330", "palette", **lamps(MIXED))
    sprite = open_picture(source, **settings).sprite()
    canvas = rl.Canvas(sprite.size, sprite.palette, faces=sprite.face_count)
    canvas.lights = MIXED
    shown = picture[..., 3] > 0
    assert agreement(picture[shown], by_frame(canvas, sprite)[shown]) >= 0.99
    assert {*map(bytes, picture[shown][:, :3])} <= {*map(bytes, sprite.palette.colors)}


@pytest.mark.parametrize("shader", ["banded", "palette"])
def test_real_art_matches(device, corpus, tmp_path, agreement, shader):
    for pack in "dungeon-crawl", "ninja-adventure", "superpowers":
        path = min((corpus / "art" / pack).rglob("*.png"))
        glsl.export(path, tmp_path / pack, {})
        sheet = open_picture(path)
        sprite = sheet.sprite()
        canvas = rl.Canvas(sprite.size, sprite.palette if shader == "palette" else None)
        canvas.lights = [*MIXED[:2], *PLAIN]
        picture = draw(device, tmp_path / pack, "webgl", shader, **lamps(canvas.lights))
        solid = sprite.pixels[..., 3] == 255
        expected = np.zeros_like(picture[..., :3])
        for each in sheet.shapes:
            each.paste(expected, formulas.picture(canvas, sheet.sprite(each), (each.x, each.y)))
        assert agreement(picture[solid], expected[solid]) >= 0.99, path


def test_turned_and_trimmed_frames_come_out_as_drawn(cobbles, tmp_path):
    Image.fromarray(cobbles).save(tmp_path / "atlas.png")
    trim = {
        "spriteSourceSize": {"x": 2, "y": 1, "w": 16, "h": 16},
        "sourceSize": {"w": 20, "h": 19},
    }
    frames = [
        {"frame": {"x": 0, "y": 0, "w": 32, "h": 16}, "rotated": True},
        {"frame": {"x": 32, "y": 16, "w": 16, "h": 16}, "trimmed": True, **trim},
    ]
    (tmp_path / "atlas.json").write_text(
        json.dumps({"frames": frames, "meta": {"image": "atlas.png"}})
    )
    glsl.export(tmp_path / "atlas.json", tmp_path / "out", {})
    pixels = np.asarray(Image.open(tmp_path / "out/atlas.png"))
    places = json.loads((tmp_path / "out/atlas_uniforms.json").read_text())["frames"]
    for (x, y, w, h, _), sprite in zip(places, rl.load_sheet(tmp_path / "atlas.json"), strict=True):
        assert np.array_equal(pixels[y : y + h, x : x + w], sprite.pixels)


def test_the_command_passes_on_the_users_values(source, tmp_path):
    values = "--ambient 0.2 --bands 4 --dither bayer8 --light-radius 30 --light-color red"
    arguments = ["export", str(source), "--to", "glsl", "-o", str(tmp_path), *values.split()]
    assert CliRunner().invoke(cli, arguments).exit_code == 0
    uniforms = json.loads((tmp_path / "stones_uniforms.json").read_text())["uniforms"]
    assert (uniforms["ambient"], uniforms["bands"], uniforms["dither"]) == ([0.2] * 3, 4, 8)
    assert (uniforms["lamp"][3], uniforms["lamp_color"]) == (30, [1, 0, 0, 1.6])


@pytest.mark.parametrize("bad", [{"bands": -1}, {"dither": "x"}, {"light_radius": math.nan}])
def test_a_bad_value_is_named_and_nothing_is_written(source, tmp_path, bad):
    with pytest.raises(rl.RetrolightError, match=next(iter(bad)).removeprefix("light_")):
        glsl.export(source, tmp_path, {}, **bad)
    assert not list(tmp_path.iterdir())


def test_the_art_is_never_replaced(cobbles, tmp_path):
    Image.fromarray(cobbles).save(source := tmp_path / "stones.png")
    before = source.read_bytes()
    with pytest.raises(rl.RetrolightError, match="is an input"):
        glsl.export(source, source.parent, {}, force=True)
    assert source.read_bytes() == before
