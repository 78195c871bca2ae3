import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import retrolight as rl
from emulators.scenes import make_cart
from retrolight.assets.sidecars import encode_maps
from retrolight.files.outputs import write_outputs
from retrolight.files.ownership import Owner
from tests.assets.artist import ENVIRONMENT, LEFT, files, paint, without_scipy
from tests.bake.drawings import assert_same, creature, paving, rgba, save
from tests.formats.test_atlas import pack


def test_the_two_maps(bake):
    bake("pot.png")
    sprite, normals = rl.load(creature()), rgba("pot_n.png")
    assert set(files()) == {"pot.png", "pot_n.png", "pot_faces.png"}
    np.testing.assert_array_equal(normals[..., 3], creature()[..., 3])
    np.testing.assert_allclose(normals[..., :3] / 127.5 - 1, sprite.normals, atol=0.012)
    assert normals[0, 0].tolist() == [128, 128, 255, 0]
    with Image.open("pot_faces.png") as faces:
        assert (faces.mode, faces.info["transparency"]) == ("P", 0)
        assert faces.getpalette()[:6] == [128, 128, 255, 218, 128, 218]
        np.testing.assert_array_equal(faces, sprite.faces)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "outline", "bevel": 2},
        {"faces": 12},
        {"faces": 16, "green": "down"},
        {"frame": 12},
    ],
)
def test_a_plain_load_takes_the_maps_as_they_were_baked(bake, options, monkeypatch):
    expected = rl.load_sheet(creature(), **options)
    bake("pot.png " + " ".join(f"--{name} {value}" for name, value in options.items()))
    monkeypatch.setattr("retrolight.assets.picture.bake", None)
    for sprite, wanted in zip(rl.load_sheet("pot.png"), expected, strict=True):
        assert_same(sprite, wanted)
        assert sprite.face_count == wanted.face_count
    assert rl.load("pot.png").size == (24, 24)


def test_other_settings_overrule_the_baked_ones(bake):
    bake("pot.png --method outline")
    assert_same(rl.load("pot.png", method="box"), rl.load(creature(), method="box"))
    assert_same(rl.load("pot.png", faces=16), rl.load(creature(), method="outline", faces=16))
    Path("retrolight.toml").write_text('method = "auto"')
    assert_same(rl.load("pot.png"), rl.load(creature()))


def test_green_down_flips_only_green(bake):
    bake("pot.png -o up")
    bake("pot.png -o down --green down")
    up, down = (rgba(f"{way}/pot_n.png").astype(int) for way in ("up", "down"))
    assert np.abs(255 - up[..., 1] - down[..., 1]).max() <= 1
    np.testing.assert_array_equal(up[..., [0, 2, 3]], down[..., [0, 2, 3]])


def test_extra_maps_and_snapping(bake):
    count = (creature()[..., 3] > 0).sum()
    assert f"{count} off-palette" in bake("pot.png --maps height,ao,specular,color --palette pico8")
    np.testing.assert_array_equal(
        rgba("pot_color.png"), rl.load(creature(), palette="pico8").pixels
    )
    height = rl.load(creature()).height
    np.testing.assert_allclose(rgba("pot_height.png")[..., 0], height / height.max() * 255, atol=1)
    assert all(np.ptp(rgba(f"pot_{kind}.png")[8:16, 8:16, 0]) for kind in ("ao", "specular"))
    assert "0 baked, 1 unchanged" in bake(". --maps height,ao,specular,color --palette pico8")


def test_a_folder_baked_twice_is_left_alone(bake):
    save(Path("floors/stone.png"), paving())
    save(Path("arrows/arrow_n.png"), creature(1))
    pack(Path("floors"), name="frames.json")
    Path("main.lua").write_text("print(1)")
    Path("data.json").write_text("[1, 2]")
    assert "4 baked, 0 unchanged, 0 failed" in bake(".")
    before = files()
    assert "0 baked, 4 unchanged, 0 failed" in bake(".")
    assert files() == before
    assert_same(rl.load_sheet("floors/frames.json")[2], rl.load(creature(2)))
    assert "4 baked" in bake(". --strength 2")
    assert files().keys() == before.keys()


def test_an_output_folder_mirrors_the_input(bake):
    save(Path("props/pot.png"), creature(1))
    bake(". -o out")
    paint("out/pot_n.png")
    bake(". -o out")
    assert sorted(files("out")) == [
        f"out/{name}_{kind}.png" for name in ("pot", "props/pot") for kind in ("faces", "n")
    ]


def test_a_stale_map_is_never_used(bake):
    bake("pot.png --method box")
    save(Path("pot.png"), creature(1))
    assert_same(rl.load("pot.png"), rl.load(creature(1), method="box"))
    assert "pot_n.png" in bake("pot.png")


@pytest.mark.parametrize("mode", ["RGBA", "RGB"])
@pytest.mark.parametrize("name", ["pot_n.png", "pot_faces.png"])
def test_a_painted_map_is_kept_and_used(bake, name, mode):
    bake("pot.png --method outline")
    before = rl.load("pot.png")
    paint(name, mode=mode)
    sprite = rl.load("pot.png")
    assert sprite.faces[12, 12] == 5
    np.testing.assert_allclose(sprite.normals[12, 12], (-0.71, 0, 0.71), atol=0.02)
    assert (np.abs(sprite.normals - before.normals).max(axis=-1) > 0.03).sum() == 1
    assert sprite.height.max() > 3

    save(Path("pot.png"), creature() | np.uint8([1, 0, 0, 0]) * (creature()[..., 3:] > 0))
    assert "kept 1 painted pixel" in bake("pot.png")
    assert rgba("pot_n.png")[12, 12].tolist() == list(LEFT)
    assert rgba("pot_faces.png")[12, 12].tolist() == list(LEFT)
    bake("pot.png --force")
    assert rl.load("pot.png").faces[12, 12] == 0


@pytest.mark.parametrize("count", [8, 12, 16])
def test_faces_survive_a_reordered_palette(bake, count):
    bake(f"pot.png --faces {count}")
    with Image.open("pot_faces.png") as faces:
        faces.remap_palette(list(range(count, -1, -1))).save("pot_faces.png")
    Path("pot_n.png").unlink()
    sprite = rl.load("pot.png")
    assert sprite.face_count == count
    np.testing.assert_array_equal(sprite.faces, rl.load(creature(), faces=count).faces)


def test_rendered_maps_outlive_a_retouch(bake):
    ball = rl.load(creature(), method="sphere")
    write_outputs(
        encode_maps(Path("pot"), ball.pixels, ball.normals, ball.faces, ball.height),
        Owner("render"),
    )
    paint("pot.png", (255, 255, 255, 255))
    before = files()
    assert bake(".").count("kept") == 2
    assert files() == before
    sprite = rl.load("pot.png")
    np.testing.assert_allclose(sprite.normals, ball.normals, atol=0.025)
    np.testing.assert_allclose(sprite.height, ball.height, atol=0.13)
    np.testing.assert_array_equal(sprite.faces, ball.faces)


def test_a_painted_map_of_the_wrong_size_is_reported_and_kept(bake):
    save(Path("pot_n.png"), np.full((3, 3, 4), LEFT, np.uint8))
    before = files()
    assert "pot_n.png is 3x3 but pot.png is 24x24" in bake("pot.png", fails=True)
    assert files() == before


def test_art_with_a_maps_name_is_never_overwritten(bake):
    save(Path("pot_n.png"), creature(1))
    before = files()
    assert "does not look like a normal map" in bake(".", fails=True)
    assert "rename it" in bake(". --force", fails=True)
    assert files() == before


def test_two_inputs_never_write_one_output(bake):
    save(Path("pot.gif"), creature(1))
    bake("pot.gif pot.png")
    assert_same(rl.load("pot.gif"), rl.load(creature(1)))
    assert {"pot_n.png", "pot.gif_n.png"} < files().keys()
    save(Path("other/pot.png"), creature(2))
    assert "would both write" in bake("pot.png other/pot.png -o out", fails=True)
    assert "would both write" in bake("other/pot.png -o out", fails=True)
    bake("pot.gif -o out")
    np.testing.assert_array_equal(rgba("out/pot_n.png"), rgba("pot_n.png"))


def test_one_bad_file_does_not_stop_the_rest(bake):
    Path("broken.png").write_bytes(Path("pot.png").read_bytes()[:90])
    said = bake(".", fails=True)
    assert "broken.png is not a whole image" in said
    assert "1 baked, 0 unchanged, 1 failed" in said


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("missing.png", "missing.png"),
        ("pot.png --frame 7x7", "24x24"),
        ("pot.png --bevel wide", "--bevel"),
        ("pot.png --palette nonesuch", "nonesuch"),
        ("pot.png -o pot.png/maps", "cannot write"),
    ],
)
def test_a_failure_is_one_line(bake, line, cause):
    (said,) = bake(line, fails=True).splitlines()
    assert cause in said
    assert list(files()) == ["pot.png"]


def test_an_interrupted_bake_leaves_no_half_written_file(bake, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    bake("pot.png")
    before = files()
    monkeypatch.setattr(os, "fsync", interrupt)
    bake("pot.png --method box", fails=True)
    assert files() == before


def test_baking_needs_no_pygame_and_baked_art_no_scipy(bake):
    def without(module, code):
        program = f"import sys; sys.modules['{module}'] = None; {code}"
        subprocess.run([sys.executable, "-c", program, "bake", "."], check=True, env=ENVIRONMENT)

    for name in "faces", "normals":
        shutil.copy("pot.png", f"{name}.png")
    without("pygame", "from retrolight.apps.cli import main; main()")
    paint("faces_faces.png")
    paint("normals_n.png")
    loads = "[rl.load(f'{n}.png', palette='pico8') for n in ('pot', 'faces', 'normals')]"
    without("scipy", f"import retrolight as rl; assert all(s.height.max() > 3 for s in {loads})")


def test_watch_bakes_each_save_and_survives_a_broken_one(bake):
    command = [sys.executable, "-m", "retrolight", "bake", ".", "--watch"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=ENVIRONMENT, **pipes) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        try:
            assert any("watching" in line for line in process.stdout)
            Path("pot.png").write_bytes(b"\x89PNG")
            assert any("not a whole image" in line for line in process.stdout)
            save(Path("pot.png"), creature(1))
            assert any("pot_n.png" in line for line in process.stdout)
        finally:
            watchdog.cancel()
            process.kill()
    np.testing.assert_array_equal(rgba("pot_n.png")[..., 3], creature(1)[..., 3])


@pytest.mark.parametrize("size", [24, 48])
@pytest.mark.parametrize("name", ["pot_n.png", "pot_faces.png"])
def test_portraits_and_one_bit_art_are_not_taken_for_maps(bake, name, size):
    white = np.array([(255, 255, 255)], np.uint8)
    for art in creature(1, size), creature(1, size, white):
        save(Path(name), art)
        before = files()
        assert f"{name} does not look like a normal map" in bake(".", fails=True)
        assert "rename it" in bake("pot.png --force", fails=True)
        assert files() == before


def test_force_spares_a_sprite_with_the_colour_maps_name(bake):
    before = save(Path("pot_color.png"), creature(1)).read_bytes()
    assert "pot_color.png does not look like" in bake(". --maps color --force", fails=True)
    assert Path("pot_color.png").read_bytes() == before


def test_a_new_pyxel_palette_makes_the_maps_stale(bake):
    make_cart(Path("game.pyxres"))
    bake("game.pyxres")
    before, palette = rgba("game_n.png"), Path("game.pyxpal")
    palette.write_text("\n".join(palette.read_text().split()[::-1]))
    bake("game.pyxres")
    assert (rgba("game_n.png") != before).any()


TILED = """<map version="1.10" tiledversion="1.10.1" orientation="orthogonal" width="1"
 renderorder="right-down"
 height="1" tilewidth="24" tileheight="24" infinite="0" nextlayerid="2" nextobjectid="1">
 <tileset firstgid="1" name="t" tilewidth="24" tileheight="24" tilecount="2" columns="2">
 <image source="../tiles.png" width="53" height="24"/></tileset>
 <layer id="1" name="floor" width="1" height="1"><data encoding="csv">1</data></layer></map>"""


@pytest.mark.parametrize("named", ["maps/room.tmx", "."])
def test_a_tiled_maps_tileset_is_cut_as_the_map_says(bake, named, monkeypatch):
    save(Path("tiles.png"), np.hstack([paving(), creature(), creature()[:, :5]]))
    Path("maps").mkdir()
    Path("maps/room.tmx").write_text(TILED)
    assert "--ragged" in bake("tiles.png --frame 24", fails=True)
    bake(named)
    expected = rl.load(creature())
    monkeypatch.setattr("retrolight.assets.picture.bake", None)
    assert_same(rl.load_sheet("tiles.png", frame=24, ragged=True)[1], expected)


def test_a_game_without_scipy_is_told_which_bake_to_run(bake):
    save(Path("hero.png"), np.hstack([creature(0, 64), creature(1, 64)]))
    bake(".")
    code = "rl.load_sheet('hero.png', frame=64, strength=2)"
    line = without_scipy(code).stderr.decode().splitlines()[-1]
    assert "RetrolightError: hero.png" in line
    bake(line.partition("retrolight bake")[2].replace('"', ""))
    assert without_scipy(code).returncode == 0


@pytest.mark.parametrize("name", ["hero_n.png", "hero_faces.png"])
def test_painted_maps_need_no_scipy(bake, name):
    save(Path("hero.png"), creature(0, 96))
    bake("hero.png")
    paint(name)
    bake("hero.png")
    assert without_scipy("rl.load('hero.png')").stderr == b""


@pytest.mark.parametrize(
    ("name", "remedy"), [("a.glb", "retrolight render"), ("a.tmx", "load_map")]
)
def test_a_model_or_a_level_is_sent_to_its_own_loader(tmp_path, name, remedy):
    (tmp_path / name).write_text("x")
    with pytest.raises(rl.RetrolightError, match=remedy):
        rl.load(tmp_path / name)


def test_a_painted_map_is_still_used_when_its_namesake_is_gone(bake):
    save(Path("pot.gif"), creature(1))
    bake(".")
    paint("pot.gif_faces.png", (218, 128, 218, 255))
    expected = rl.load("pot.gif").faces
    assert expected[12, 12] == 1
    Path("pot.png").unlink()
    np.testing.assert_array_equal(rl.load("pot.gif").faces, expected)


def test_maps_of_an_uncut_sheet_serve_the_frame_size_that_cuts_it_alike(bake, monkeypatch):
    sheet = np.hstack([creature()] * 4)
    save(Path("hero.png"), sheet)
    bake(".")
    alone = rl.load(creature())
    assert_same(rl.load_sheet("hero.png", frame=12)[0], rl.load_sheet(sheet, frame=12)[0])
    monkeypatch.setattr("retrolight.assets.picture.bake", None)
    assert_same(rl.load_sheet("hero.png", frame=24)[3], alone)
