"""Other people's files, the guesses made about them, and the guards of every command."""

import shutil
import threading
from pathlib import Path

import numpy as np
import pytest

import retrolight as rl
from retrolight.apps.watching import changes
from retrolight.assets.picture import open_picture
from retrolight.assets.sidecars import encode_maps
from retrolight.bake.kinds import KINDS
from retrolight.files.outputs import write_outputs
from retrolight.files.ownership import Owner
from retrolight.formats.maps import normal_map
from tests.assets.artist import files, optimise, paint
from tests.bake.drawings import assert_same, creature, grey, paving, rgba, save
from tests.bake.test_guesses import outlined

WRITERS = {
    "preview pot.png -o {}/a.png": "a.png",
    "pixelate pot.png -o {}/a.png": "a.png",
    "ramps pot.png -o {}/a.ramps": "a.ramps",
    "export pot.png --to sheet -o {}/a.png": "a_tables.json",
    "export pot.png --to pico8 -o {}/a.p8": "a.p8",
    "export pot.png --to glsl -o {}": "pot.html",
    "export pot.png --to godot -o {}": "retrolight/pot/frames.tres",
}


def ball_map(green="up"):
    return normal_map.encode(rl.load(creature(), method="sphere").normals, green)


@pytest.mark.parametrize("line", WRITERS)
def test_every_command_has_the_same_guards(bake, command, line, caplog):
    target = Path("out", WRITERS[line])
    command(line.format("out"))
    for path in filter(Path.is_file, Path("out").rglob("*")):
        if path.suffix == ".png":
            optimise(path)
        else:
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    command(line.format("out"))
    save(Path("other/pot.png"), creature(1))
    assert "--force" in command(line.format("out").replace("pot", "other/pot", 1), fails=True)
    shutil.rmtree("out")
    target.parent.mkdir(parents=True)
    target.write_bytes(b"someone's work")
    before = files()
    command(line.format("build/../out"), fails=True)
    assert files() == before
    command(line.format("build/../out") + " --force")
    (copy,) = Path("out").resolve().glob("**/replaced/*/*")
    assert copy.read_bytes() == b"someone's work"
    assert str(copy) in caplog.text


def test_a_bake_through_a_missing_folder_sees_the_maps_that_are_there(bake):
    before = save(Path("art/pot_n.png"), ball_map()).read_bytes()
    assert "kept" in bake("pot.png -o build/../art")
    assert Path("art/pot_n.png").read_bytes() == before


@pytest.mark.parametrize("kind", KINDS)
def test_a_drawing_with_any_maps_name_is_neither_used_nor_replaced(bake, kind):
    name = save(Path(f"pot{KINDS[kind].ending}"), creature(1))
    before, asked = files(), "" if KINDS[kind].always else f"--maps {kind}"
    for force in "", "--force":
        assert "rename it" in bake(f"pot.png {asked} {force}", fails=True)
    assert files() == before
    if KINDS[kind].loaded:
        with pytest.raises(rl.RetrolightError, match=f"{name} does not look like"):
            rl.load("pot.png")


@pytest.mark.parametrize("name", ["pot_n.png", "pot_faces.png", "pot_height.png"])
def test_a_drawing_saved_over_our_map_is_not_taken_for_strokes(bake, name):
    bake("pot.png --maps height")
    before = save(Path(name), creature(1)).read_bytes()
    assert "rename it" in bake("pot.png", fails=True)
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize("name", ["pot_normal.png", "pot_normals.png", "pot-normal.png"])
def test_other_tools_names_for_a_normal_map(bake, name):
    bake(".")
    before = save(Path(name), ball_map()).read_bytes()
    for line in ".", ". --force":
        expected = rl.load(creature(), method="sphere").normals
        np.testing.assert_allclose(rl.load("pot.png").normals, expected, atol=0.03)
        assert "1 baked, 0 unchanged" in bake(line)
    assert set(files()) == {"pot.png", "pot_n.png", "pot_faces.png", name}
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize("pixels", [creature(1), ball_map()[:12]])
def test_a_button_in_its_normal_state_is_art(bake, pixels):
    save(Path("pot_normal.png"), pixels)
    assert "2 baked, 0 unchanged, 0 failed" in bake(".")
    assert_same(rl.load("pot.png"), rl.load(creature()))


def test_a_setting_names_a_glow_map(bake, monkeypatch):
    glow = np.zeros((24, 24, 3), np.uint8)
    glow[12, 12] = glow[0, 0] = (0, 0, 9)
    save(Path("art/pot_glow.png"), glow)
    for name in "art/pot.png", "art/urn.png":
        shutil.copy("pot.png", name)
    assert np.argwhere(rl.load(creature(), glow="art/pot_glow.png").glow).tolist() == [[12, 12]]
    assert not rl.load("art/pot.png").glow.any()
    assert "2 baked" in bake("art --glow *_glow.png")
    assert "0 baked, 2 unchanged" in bake("art")
    bake("pot.png --glow art/pot_glow.png")
    Path("retrolight.toml").write_text('["art/urn.png"]\nglow = "art/pot_glow.png"')
    monkeypatch.chdir("art")
    assert all(rl.load(name).glow.sum() == 1 for name in ("pot.png", "urn.png", "../pot.png"))
    assert not rl.load("pot.png", glow="none").glow.any()
    with pytest.raises(rl.RetrolightError, match=r"nowhere\.png"):
        rl.load("pot.png", glow="nowhere.png")


def test_bake_says_each_guess_and_what_overrides_it(bake):
    save(Path("big.png"), creature().repeat(3, 0).repeat(3, 1))
    save(Path("sheet.png"), np.hstack([creature()] * 4))
    save(
        Path("keyed.png"),
        np.where(creature()[..., 3:], creature(), (255, 0, 255, 255)).astype("u1"),
    )
    save(Path("urn.png"), creature())
    save(Path("urn_n.png"), ball_map("down"))
    overrides = {
        "big.png": "--upscale 1",
        "keyed.png": "--key none",
        "sheet.png": "--frame 96x24",
        "urn.png": "--green up",
    }
    said = [line for line in bake(".").splitlines() if "guessed" in line]
    assert [line.partition(":")[0] for line in said] == list(overrides)
    for line, (name, flags) in zip(said, overrides.items(), strict=True):
        assert f"({flags} overrides that)" in line
        guessed = rl.load(name).normals
        assert "guessed" not in bake(f"{name} {flags}")
        assert (rl.load(name).normals != guessed).any()


def test_the_green_of_our_own_map_is_never_guessed(bake):
    bake("pot.png --invert y --method sphere")
    expected = rl.load("pot.png").normals
    paint("pot_n.png")
    assert (rl.load("pot.png").normals != expected).any(axis=-1).sum() == 1


def test_a_grid_that_was_found_holds_through_a_retouch(bake):
    sheet = np.hstack([creature()] * 3)
    save(Path("hero.png"), sheet)
    bake("hero.png")
    sheet[3:21, 20:28] = (9, 99, 9, 255)  # two frames now touch
    save(Path("hero.png"), sheet)
    assert len(open_picture(sheet).shapes) == 1
    assert len(open_picture("hero.png").shapes) == 3
    save(Path("hero.png"), creature(1, 72)[24:48].copy())
    assert len(open_picture("hero.png").shapes) == 1


def test_the_scale_of_what_we_enlarged_is_not_guessed(bake, command):
    save(Path("plain.png"), np.pad(np.full((4, 4, 4), 255, np.uint8), ((2, 2), (2, 2), (0, 0))))
    command("pixelate plain.png --zoom 4 -o big.png")
    assert_same(rl.load("big.png"), rl.load(rgba("big.png"), upscale=4))
    assert (rl.load("big.png").normals != rl.load(rgba("big.png")).normals).any()


@pytest.mark.parametrize("removal", ["delete", "rename", "wait"])
def test_a_watch_outlives_its_folder(tmp_path, removal):
    art, stop = tmp_path / "project/art", threading.Event()
    art.mkdir(parents=True)
    watchdog = threading.Timer(20, stop.set)
    watchdog.start()
    try:
        events = changes([art], stop)
        next(events)
        art.rename(tmp_path / "old") if removal == "rename" else shutil.rmtree(art)
        if removal == "wait":
            next(events)
        (art / "deep").mkdir(parents=True)
        next(events)
        for name in "a.png", "deep/b.png":
            (art / name).write_bytes(b"")
            next(events)  # which raises if the watch has gone deaf
    finally:
        watchdog.cancel()


@pytest.mark.parametrize("green", ["up", "down"])
def test_a_hollow_is_not_taken_for_the_other_green(bake, green):
    bowl = rl.load(creature(), method="sphere", invert="xy").normals
    save(Path("pot_normal.png"), normal_map.encode(bowl, green))
    np.testing.assert_allclose(rl.load("pot.png").normals, bowl, atol=0.03)


def test_a_drop_shadow_is_reported(bake):
    art = outlined()
    floor = art[20:27, 12:32]
    floor[floor[..., 3] == 0] = (0, 0, 0, 255)
    save(Path("pot.png"), art)
    assert "drop shadow (--method learned overrides that)" in bake("pot.png")
    assert "guessed" not in bake("pot.png --method learned")


def test_paint_follows_art_that_stands_on_a_key_colour(bake):
    def keyed(*seeds):
        art = np.hstack([creature(seed) for seed in seeds])
        save(Path("pot.png"), np.where(art[..., 3:], art, (0, 99, 99, 255)).astype("u1"))

    keyed(0, 1)
    bake("pot.png --key #006363 --method box")
    paint("pot_n.png")
    keyed(1, 0)
    assert open_picture("pot.png").strokes.mask().nonzero() == ([12], [36])


def test_settings_are_remembered_beside_another_tools_map(bake):
    bake("pot.png --frame 12")
    save(Path("pot_n.png"), ball_map())
    bake("pot.png --frame 8")
    assert len(rl.load_sheet("pot.png")) == 9


def test_a_rendered_map_has_its_green_until_the_user_says_otherwise(bake):
    bowl = rl.load(creature(), method="sphere", invert="y")
    planes = bowl.pixels, bowl.normals, bowl.faces, bowl.height
    write_outputs(encode_maps(Path("pot"), *planes), Owner("render"))
    Path("pot_faces.png").unlink()
    np.testing.assert_allclose(rl.load("pot.png", green="down").normals, bowl.normals, atol=0.03)
    paint("pot_n.png", (128, 128, 255, 255), at=(0, 0))
    np.testing.assert_allclose(rl.load("pot.png").normals, bowl.normals, atol=0.03)
    flipped = rl.load("pot.png", green="down").normals * (1, -1, 1)
    np.testing.assert_allclose(flipped, bowl.normals, atol=0.03)


@pytest.mark.parametrize("kind", ["height", "ao", "specular"])
@pytest.mark.parametrize("drawing", ["another shape", "another tile", "another size"])
def test_a_drawing_in_greys_is_not_taken_for_a_map(bake, kind, drawing):
    greys = np.uint8([[40] * 3, [120] * 3, [220] * 3])
    pixels = np.roll(creature(colors=greys), 6, axis=1)
    if drawing == "another tile":
        save(Path("pot.png"), paving())
        pixels = grey(np.random.default_rng(1).choice(greys[:, 0], (24, 24)))
    elif drawing == "another size":
        pixels = creature(size=16, colors=greys)
    save(Path(f"pot_{kind}.png"), pixels)
    assert "rename it" in bake(f"pot.png --force --maps {kind}", fails=True)
    assert (rgba(f"pot_{kind}.png") == pixels).all()
    if kind == "height":
        with pytest.raises(rl.RetrolightError, match=r"pot_height\.png"):
            rl.load("pot.png")


def test_the_guess_of_an_encoding_can_be_overridden(bake):
    save(Path("pot_n.png"), np.full((24, 24, 4), (188, 188, 255, 255), np.uint8))
    assert "--encoding plain overrides that" in bake("pot.png")
    assert not rl.load("pot.png").faces.any()
    assert rl.load("pot.png", encoding="plain").faces[12, 12] == 2
    save(Path("pot_n.png"), np.full((24, 24, 4), (238, 188, 238, 255), np.uint8))
    assert rl.load("pot.png", encoding="srgb").faces[12, 12] == 1
