"""Files that retrolight 0.1 wrote open whole.

stored_by_0.1.zip was made with that release from the art of the examples. Never make it again.

- art/: hero.png baked with `--frame 16x16 --green down --faces 12`, and pot.png baked with
  `--maps height` and the settings of a retrolight.toml.
- painted/: four sheets, each baked with `--frame 16x16` and then given a stroke on one map. Only
  `signed` was saved with its chunks. It and `rebaked`, which is by outline, were then baked again.
- out/, godot/ and glsl/: a ramp file, and pot.png exported to each target.
- loaded.npz: the surfaces that `load` gave.
"""

import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import retrolight as rl
from retrolight.assets.migration import network
from retrolight.files.ownership import Existing, is_ours
from tests.assets.artist import LEFT, files, optimise, paint, without_scipy
from tests.bake.drawings import assert_same, creature, rgba, save

PAINTED = {"normals": "n", "faces": "faces", "signed": "n", "rebaked": "n"}
ART = ["art/hero.png", "art/pot.png", *(f"painted/{name}.png" for name in PAINTED)]
EXPORTS = [
    "ramps pico8 -o out/game.ramps",
    "export art/pot.png --to pico8 -o out/pot.p8",
    "export art/pot.png --to tic80 -o out/pot.tic",
    "export art/pot.png --to sheet -o out/sheet.png",
    "export art/pot.png --to godot -o godot",
    "export art/pot.png --to glsl -o glsl",
]


@pytest.fixture(autouse=True)
def stored(command):
    with zipfile.ZipFile(Path(__file__).with_name("stored_by_0.1.zip")) as archive:
        archive.extractall()


@pytest.mark.parametrize("path", ART)
def test_art_loads_as_it_did(path):
    sprite, name = rl.load(path), Path(path).stem
    with np.load("loaded.npz") as then:
        np.testing.assert_allclose(sprite.normals * 127, then[f"{name}_normals"], atol=1.5)
        np.testing.assert_array_equal(sprite.faces, then[f"{name}_faces"])
        np.testing.assert_allclose(sprite.height * 8, then[f"{name}_height"], atol=1)


def test_none_of_it_needs_scipy():
    assert without_scipy(f"[rl.load_sheet(path) for path in {ART}]").stderr == b""


def test_a_bake_keeps_its_settings_and_has_no_need_of_copies(command):
    assert "2 baked, 0 unchanged, 0 failed" in command("bake art")
    sheet = rl.load_sheet("art/hero.png")
    assert (len(sheet), sheet[0].face_count) == (3, 12)
    assert_same(rl.load("art/pot.png"), rl.load(rgba("art/pot.png"), method="outline", bevel=3))
    assert Existing.read(Path("art/hero_n.png")).record.details["green"] == "down"
    assert not Path("art/.retrolight/replaced").exists()
    assert "0 baked, 2 unchanged" in command("bake art")


@pytest.mark.parametrize(
    ("name", "baked_first"),
    [(name, baked_first) for name in PAINTED for baked_first in (True, False)],
)
def test_a_painted_map_is_copied_and_its_strokes_survive_a_redraw(command, name, baked_first):
    art, path = Path(f"painted/{name}.png"), Path(f"painted/{name}_{PAINTED[name]}.png")
    work, frames = path.read_bytes(), np.hsplit(rgba(art), 3)
    if baked_first:
        command(f"bake {art}")
    new = creature(0, 16)
    save(art, np.hstack([new, frames[0], frames[2], frames[1]]))
    command(f"bake {art}")
    assert work in [copy.read_bytes() for copy in Path("painted/.retrolight").glob("replaced/*/*")]
    for kind in "n", "faces":
        assert (rgba(f"painted/{name}_{kind}.png")[8:10, 55:57] == LEFT).all()
    method = "outline" if name == "rebaked" else "auto"
    assert_same(rl.load_sheet(art)[0], rl.load(new, method=method))


def test_the_old_network_gives_what_the_old_release_baked():
    art, baked = rgba("painted/faces.png"), rgba("painted/faces_n.png")
    for frame, colors in zip(np.hsplit(art, 3), np.hsplit(baked, 3), strict=True):
        inside = frame[..., 3] > 0
        normals = network.normals(frame[..., :3], inside)
        np.testing.assert_allclose((normals[inside] + 1) * 127.5, colors[inside, :3], atol=0.6)


def test_only_the_strokes_are_taken_over_even_if_both_maps_were_painted(command):
    up = (128, 218, 218, 255)
    paint("painted/normals_faces.png", up, at=(9, 8))
    assert "kept 5 painted pixels" in command("bake painted/normals.png")
    for kind in "n", "faces":
        pixels = rgba(f"painted/normals_{kind}.png")
        assert (pixels[8:10, 23:25] == LEFT).all() and (pixels[9, 8] == up).all()


@pytest.mark.parametrize("name", PAINTED)
def test_load_follows_a_redraw_before_any_bake(name):
    art, new = Path(f"painted/{name}.png"), creature(0, 16)
    save(art, np.hstack([new, rgba(art)]))
    sheet = rl.load_sheet(art)
    assert (sheet[2].faces[8:10, 7:9] == 5).all()
    assert_same(sheet[0], rl.load(new, method="outline" if name == "rebaked" else "auto"))


def test_another_tools_map_beside_an_old_normal_sprite_is_left_alone(command):
    save(Path("painted/rebaked_n.png"), rgba("painted/faces_n.png"))
    before = files()["painted/rebaked_n.png"]
    assert "kept" in command("bake painted/rebaked.png")
    assert files()["painted/rebaked_n.png"] == before


def test_maps_that_were_only_optimised_are_ours_again(command):
    optimise("art/pot_n.png", "art/pot_faces.png")
    assert "painted" not in command("bake art/pot.png")
    save(Path("art/pot.png"), creature())
    assert_same(rl.load("art/pot.png"), rl.load(creature(), method="outline", bevel=3))


@pytest.mark.parametrize("line", EXPORTS)
@pytest.mark.parametrize("crlf", [False, True])
def test_an_export_can_be_refreshed(command, line, crlf):
    for path in filter(Path.is_file, Path().rglob("*")) if crlf else ():
        if b"\0" not in (data := path.read_bytes()):
            path.write_bytes(data.replace(b"\n", b"\r\n"))
    assert "has been edited" not in command(line)


def test_an_export_still_knows_its_source_and_its_edits(command):
    shutil.copy("art/pot.png", "pot.png")
    assert "was made from" in command("export pot.png --to godot -o godot", fails=True)
    for name in "out/game.ramps", "out/sheet.png":
        assert is_ours(Path(name))
        data = Path(name).read_bytes()
        Path(name).write_bytes(data[:50] + b"#" + data[50:])
        assert not is_ours(Path(name))


def test_a_ramp_file_and_the_carts_load():
    palette = rl.Palette.load("out/game.ramps")
    np.testing.assert_array_equal(palette.colors, rl.Palette.load("pico8").colors)
    for cart in "out/pot.p8", "out/pot.tic":
        assert rl.load(cart).faces.any()
