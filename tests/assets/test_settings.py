import os
from dataclasses import fields
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import retrolight as rl
from retrolight.assets.picture import open_picture
from retrolight.bake.options import Options
from retrolight.bake.settings import SETTINGS, LoadOptions
from retrolight.formats import settings as settings_file
from tests.assets.artist import files
from tests.bake.drawings import assert_same, creature, rgba, save

TEXT = 'version = 1\nblur = 1\n["*.png"]\nframe = "8x8"\n[pot.png]\nmaps = ["ao"]\ntop = 3\n'
VALUES = (
    *("0", "-1", "2.5", "1e99", "nan", "true", "1979-05-27", "99999999999999999999"),
    *('""', '"x"', '"8x"', '"\\u0000"', '"a.hex"', f'"{"a" * 300}"'),
    *("[]", "[1]", "[8, 8]", "[[1], 2]", "[1, 2, 300]", '["x", "y"]', "[{a = 1}]", "{a = 1}"),
)


def load_or_one_line(folder, text):
    (folder / "retrolight.toml").write_text(text, "utf-8")
    art = save(folder / "pot.png", creature(size=16))
    try:
        assert len(rl.load_sheet(art))
    except rl.RetrolightError as error:
        assert "\n" not in str(error)
    else:
        settings_file.save(art, {"strength": 2})
        assert settings_file.read(folder / "retrolight.toml", art)["strength"] == 2


@settings(max_examples=200)
@given(st.sampled_from(list(SETTINGS)), st.sampled_from(VALUES))
def test_any_value_of_any_setting_loads_or_gets_one_line(tmp_path_factory, name, value):
    load_or_one_line(tmp_path_factory.mktemp("settings"), f"{name} = {value}\n")


@settings(max_examples=200)
@given(st.integers(0, len(TEXT)), st.integers(0, 9), st.text('[]"=.*/\n 1x{}', max_size=5))
def test_a_damaged_file_loads_or_gets_one_line(tmp_path_factory, start, cut, junk):
    load_or_one_line(tmp_path_factory.mktemp("settings"), TEXT[:start] + junk + TEXT[start + cut :])


def test_the_typed_options_are_the_table_of_settings():
    assert set(LoadOptions.__annotations__) == set(SETTINGS) == {f.name for f in fields(Options)}


PARTS = st.lists(st.sampled_from(["a", "b", "/", "*", "?", "[ab]", ".png"]), min_size=1, max_size=4)


@given(st.lists(PARTS.map("".join), unique=True), st.sampled_from(["a/b.png", "ab.png", "b/a/a"]))
def test_the_index_finds_what_trying_every_table_would(tmp_path_factory, patterns, name):
    patterns = [each for each in patterns if "/" not in (each[0], each[-1])]
    path = tmp_path_factory.mktemp("settings") / "retrolight.toml"
    path.write_text(
        "".join(f'["{each}"]\nlast = {n}\nn{n} = 1\n' for n, each in enumerate(patterns))
    )
    wider = [
        each
        for each in patterns
        if name.startswith(f"{each}/") or (set(each) & set("*?") and fnmatchcase(name, each))
    ]
    expected = {}
    for each in wider + [name] * (name in patterns):
        expected |= {"last": patterns.index(each), f"n{patterns.index(each)}": 1}
    assert settings_file.read(path, path.parent / name) == expected


def test_an_old_settings_file_is_read_again_when_it_changes(tmp_path):
    path = tmp_path / "retrolight.toml"
    for top in 1, 2:
        path.write_text(f"top = {top}")
        os.utime(path, (top, top))
        assert settings_file.read(path, tmp_path / "a.png") == {"top": top}


def test_a_table_that_matches_no_file_is_reported(bake):
    save(Path("props/cafe\u0301.png"), creature())
    tables = [
        "Pot.png",
        "pot",
        "prop",
        "*.gif",
        "pot.png",
        "props",
        "p*/*.png",
        "props/caf\xe9.png",
    ]
    text = "".join(f'["{name}"]\ntop = {top}\n' for top, name in enumerate(tables))
    Path("retrolight.toml").write_text(text, "utf-8")
    said = [line.partition("toml: ")[2] for line in bake("pot.png").splitlines() if "toml" in line]
    assert said == [
        '["Pot.png"] matches no file; did you mean ["pot.png"]?',
        '["pot"] matches no file; did you mean ["pot.png"]?',
        '["prop"] matches no file; did you mean ["props"]?',
        '["*.gif"] matches no file',
    ]
    assert open_picture("props/cafe\u0301.png").options.top == 7


def test_settings_are_remembered_until_others_are_given(bake):
    def options():
        return open_picture("pot.png").options.recipe()

    bake("pot.png --frame 12 --green down --method box")
    assert "0 baked, 1 unchanged" in bake(".")
    save(Path("pot.png"), creature(1))
    assert len(rl.load_sheet("pot.png")) == 4
    bake(". --strength 2 --force")
    assert options() == {"frame": [12, 12], "green": "down", "method": "box", "strength": 2}
    Path("retrolight.toml").write_text('method = "outline"')
    bake(".")
    assert options()["method"] == "outline"
    bake(". --method auto")
    bake(".")
    assert options() == {"frame": [12, 12], "green": "down", "strength": 2}
    save(Path("pot.png"), creature(1, 20))
    assert "the last bake set --frame; bake --reset" in bake(".", fails=True)
    bake(". --reset")
    assert options() == {"method": "outline"}


def test_a_setting_that_is_taken_out_of_the_file_is_gone(bake):
    Path("retrolight.toml").write_text("strength = 2")
    bake(".")
    Path("retrolight.toml").write_text("")
    assert "1 baked" in bake(".")
    assert_same(rl.load("pot.png"), rl.load(creature()))


def test_further_maps_stay_fresh_and_on_their_palette(bake):
    bake("pot.png --maps color,ao --palette pico8")
    save(Path("pot.png"), creature(1))
    bake(".")
    np.testing.assert_array_equal(rgba("pot_ao.png")[..., 3], creature(1)[..., 3])
    snapped = rl.load(creature(1), palette="pico8").pixels
    np.testing.assert_array_equal(rgba("pot_color.png"), snapped)
    Path("pot_ao.png").unlink()
    assert "0 baked, 1 unchanged" in bake(".")
    bake(". --reset")
    np.testing.assert_array_equal(rgba("pot_color.png"), creature(1))


@pytest.mark.parametrize("target", ["glsl", "godot"])
def test_an_engine_export_remembers_its_settings(bake, command, target):
    command(f"export pot.png --to {target} -o out --frame 12 --palette pico8 --bands 3")
    tuned = files("out")
    command(f"export pot.png --to {target} -o out")
    assert files("out") == tuned
    command(f"export pot.png --to {target} -o out --bands 4")
    command(f"export pot.png --to {target} -o new --frame 12 --palette pico8 --bands 4")
    assert [data for data, _ in files("out").values()] == [
        data for data, _ in files("new").values()
    ]
