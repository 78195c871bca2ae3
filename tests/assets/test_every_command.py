"""What holds for `bake` holds for the other commands: their settings stay until they are reset, and
their pictures are not taken for art."""

from pathlib import Path

import numpy as np
import pytest

from tests.assets.artist import files, paint
from tests.bake.drawings import creature, rgba, save

PYRAMID = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 4 3\nf 1 2 4\nf 2 3 4\n"
TUNED = {
    "export pot.png --to sheet -o out/pot.png": "--faces 12 --palette two.hex",
    "export pot.png --to godot -o out": "--strength 3 --bands 2",
    "export pot.png --to glsl -o out": "--strength 3 --bands 2",
    "export pot.png --to pico8 -o out/pot.p8": "--flat 0.8 --with lights",
    "export pot.png --to tic80 -o out/pot.tic": "--flat 0.8",
    "export pot.png --to pyxel -o out/pot.pyxres": "--flat 0.8",
    "pixelate pot.png -o out/pot.png": "--zoom 2 --palette two.hex --light 1,1,1 --shade cel",
    "render pyramid.obj -o out": "--size 12x16 --angles 2 --ramp navy,teal --no-thin",
}


@pytest.fixture(autouse=True)
def art(command):
    save(Path("pot.png"), creature(size=16))
    Path("two.hex").write_text("102030\nf0e0d0\n", encoding="utf-8")
    Path("pyramid.obj").write_text(PYRAMID, encoding="utf-8")


def written():
    return {name: data for name, (data, _) in files("out").items()}


@pytest.mark.parametrize("line", TUNED)
def test_settings_stay_until_they_are_reset(command, line):
    if line.startswith("render"):
        pytest.importorskip("trimesh")
    command(line)
    plain = written()
    command(f"{line} {TUNED[line]}")
    tuned = written()
    assert tuned != plain
    command(line)
    assert written() == tuned
    for flags in "--reset", "":
        command(f"{line} {flags}")
        assert written().items() >= plain.items()


def test_a_remembered_file_is_found_from_another_folder(command, monkeypatch):
    command("pixelate pot.png -o out/pot.png --palette two.hex")
    before = rgba("out/pot.png")
    monkeypatch.chdir("out")
    assert "--palette" in command("pixelate ../pot.png -o pot.png")
    assert (rgba("pot.png") == before).all()


def test_a_folder_bake_leaves_exports_and_previews_alone(command):
    command("export pot.png --to godot -o out")
    command("export pot.png --to sheet -o out/sheet.png")
    command("preview pot.png -o out/orbit.gif")
    before = files("out")
    command("pixelate pot.png -o small.png --block 2")
    assert "2 baked, 0 unchanged" in command("bake .")
    assert files("out") == before
    save(Path("out/sheet.png"), creature(1, 16))
    assert "1 baked, 2 unchanged" in command("bake .")


@pytest.mark.parametrize("line", ["export pot.png --to glsl -o out", "preview pot.png -o lit.png"])
def test_strokes_that_lost_their_art_are_reported(command, line):
    command("bake pot.png")
    paint("pot_n.png", at=(8, 8))
    save(Path("pot.png"), creature(5, 16, np.uint8([[9, 99, 9], [9, 199, 9], [99, 99, 9]])))
    with pytest.warns(UserWarning, match="set aside 1 painted pixel"):
        command(line)
