"""What an artist paints on a map outlives whatever then happens to the art and the files."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import retrolight as rl
from retrolight.assets.picture import open_picture
from retrolight.assets.strokes_file import StrokesFile
from retrolight.assets.write import save_strokes
from retrolight.bake import methods
from retrolight.files.outputs import ChangedMeanwhile
from retrolight.files.ownership import Existing
from retrolight.formats.maps import normal_map
from tests.assets.artist import LEFT, files, optimise, paint, without_scipy
from tests.bake.drawings import assert_same, creature, rgba, save

MAPS = ["hero_n.png", "hero_faces.png"]
STROKE = np.s_[10:13, 35:39]  # in the second frame
DOWN = (128, 37, 218, 255)


def draw(*seeds):
    sheet = np.hstack([creature(seed) for seed in seeds])
    save(Path("hero.png"), sheet)
    return sheet


def changed(**options):
    """For each frame of hero.png, where its normals are not the automatic ones."""
    fresh = rl.load_sheet(rgba("hero.png"), frame=24, method="box", **options)
    pairs = zip(rl.load_sheet("hero.png"), fresh, strict=True)
    return [(one.normals != other.normals).any(axis=-1) for one, other in pairs]


def assert_painted_only_in(frame):
    for number, mask in enumerate(changed()):
        expected = np.zeros((24, 24), bool)
        expected[10:13, 11:15] = number == frame
        np.testing.assert_array_equal(mask, expected)
    if frame is not None:
        assert (rl.load_sheet("hero.png")[frame].faces[10:13, 11:15] == 5).all()


@pytest.fixture
def hero(bake):
    draw(0, 1, 2)
    bake("hero.png --frame 24 --method box")
    return bake


@pytest.mark.parametrize("name", MAPS)
@pytest.mark.parametrize("baked_between", [False, True])
@pytest.mark.parametrize(
    ("seeds", "frame"), [((5, 1, 6), 1), ((0, 7, 1, 2), 2), ((1, 2), 0), ((2, 0, 1), 2)]
)
def test_a_stroke_follows_its_frame(hero, name, baked_between, seeds, frame):
    paint(name, at=STROKE)
    if baked_between:
        hero("hero.png")
    draw(*seeds)
    assert_painted_only_in(frame)
    loaded = rl.load_sheet("hero.png")
    assert "kept 12 painted pixels" in hero("hero.png")
    for before, after in zip(loaded, rl.load_sheet("hero.png"), strict=True):
        assert_same(before, after)
    for each in MAPS:
        assert (rgba(each)[10:13, 24 * frame + 11 : 24 * frame + 15] == LEFT).all()
    assert "unchanged" in hero("hero.png")


@pytest.mark.parametrize("name", MAPS)
def test_a_stroke_without_its_art_is_set_aside_and_returns_with_it(hero, name):
    paint(name, at=STROKE)
    draw(0, 2)
    with pytest.warns(UserWarning, match=r"set aside 12 painted pixels .* \(35, 10\)"):
        assert_painted_only_in(None)
    assert "set aside 12 painted pixels" in hero("hero.png")
    draw(0, 2, 3)
    assert "set aside" not in hero("hero.png")
    draw(1, 0, 2, 3)
    hero("hero.png")
    assert_painted_only_in(0)
    assert not open_picture("hero.png").strokes.set_aside


def test_strokes_add_up_across_both_maps_and_can_be_painted_out(hero):
    automatic = rgba("hero_faces.png")
    paint("hero_n.png", at=STROKE)
    hero("hero.png")
    paint("hero_faces.png", DOWN, at=(12, 12))
    paint("hero_faces.png", DOWN, at=(10, 35))
    hero("hero.png")
    faces = rl.load("hero.png").faces
    assert [faces[at] for at in ((12, 12), (10, 35), (11, 35))] == [7, 7, 5]
    assert rgba("hero_n.png")[10, 35].tolist() == list(DOWN)
    paint("hero_n.png", (0, 0, 0, 0), at=STROKE)
    paint("hero_faces.png", automatic[12, 12])
    hero("hero.png")
    assert_painted_only_in(None)


def test_strokes_outlive_a_change_of_method_and_of_settings(hero, monkeypatch):
    paint("hero_n.png", at=STROKE)
    monkeypatch.setitem(methods.METHODS, "box", methods.METHODS["outline"])
    monkeypatch.setattr("retrolight.assets.freshness.EDITION", 99)
    assert "kept 12 painted" in hero("hero.png")
    assert_painted_only_in(1)
    paint("hero_faces.png", DOWN)
    hero("hero.png --faces 16 --green down")
    assert rl.load("hero.png").faces[12, 12] == 13
    paint("hero_n.png", (128, 218, 218, 255), at=(12, 13))
    assert "kept 14 painted" in hero("hero.png")
    assert rl.load("hero.png").faces[12, 13] == 13


@pytest.mark.parametrize("name", MAPS)
@pytest.mark.parametrize("order", [(1, 0, 2), (2, 0, 2, 1)])
def test_the_artist_may_move_the_frames_of_the_map_too(hero, name, order):
    paint(name, at=STROKE)
    frames = np.hsplit(rgba(name), 3)
    save(Path(name), np.hstack([frames[number] for number in order]))
    draw(*order)
    hero("hero.png")
    assert_painted_only_in(order.index(1))


@pytest.mark.parametrize("lost", [".retrolight", "hero.png.strokes"])
def test_either_sidecar_may_be_lost(hero, lost):
    paint("hero_faces.png", at=STROKE)
    hero("hero.png")
    shutil.rmtree(lost) if Path(lost).is_dir() else Path(lost).unlink()
    draw(1, 5, 2, 0)
    hero("hero.png")
    assert_painted_only_in(0)


def test_a_game_can_ship_the_maps_alone(hero):
    paint("hero_n.png", at=STROKE)
    hero("hero.png")
    expected = rl.load("hero.png")
    Path("game").mkdir()
    for name in "hero.png", *MAPS:
        shutil.copy(name, "game")
    assert_same(rl.load("game/hero.png"), expected)
    assert without_scipy("rl.load('game/hero.png')").stderr == b""
    assert "kept 12 painted" in hero("game")


def test_an_optimiser_changes_nothing(hero, monkeypatch):
    expected = rl.load("hero.png")
    optimise("hero.png", *MAPS)
    before = files()
    assert "unchanged" in hero("hero.png")
    assert files() == before
    with monkeypatch.context() as patch:
        patch.setattr("retrolight.assets.picture.bake", None)
        assert_same(rl.load("hero.png"), expected)
    draw(3, 4)
    hero("hero.png")
    assert_painted_only_in(None)
    assert not Path("hero.png.strokes").exists()


def test_a_whole_map_from_another_tool_is_never_touched(hero):
    theirs = rl.load(rgba("hero.png"), method="brightness", detail=9).normals
    save(Path("hero_n.png"), normal_map.encode(theirs))
    before = files()["hero_n.png"]
    assert "kept hero_n.png" in hero("hero.png --green up")
    pixels = draw(0, 1, 3)
    hero("hero.png")
    assert files()["hero_n.png"] == before
    shown = pixels[..., 3] > 0
    np.testing.assert_allclose(rl.load("hero.png").normals[shown], theirs[shown], atol=0.03)


def test_force_drops_the_strokes_and_keeps_a_copy(hero, caplog):
    paint("hero_n.png", at=STROKE)
    hero("hero.png")
    paint("hero_faces.png", DOWN)
    work = [Path(name).read_bytes() for name in ("hero.png.strokes", *MAPS)]
    hero("hero.png --force")
    assert_painted_only_in(None)
    copies = list(Path(".retrolight/replaced").resolve().glob("*/*"))
    assert sorted(copy.read_bytes() for copy in copies) == sorted(work)
    assert all(str(copy) in caplog.text for copy in copies)
    assert "unchanged" in hero("hero.png")


def test_paint_stays_with_its_art_when_a_namesake_appears(bake):
    Path("pot.png").unlink()
    save(Path("pot.gif"), creature(1))
    bake(". --method box")
    paint("pot_n.png")
    save(Path("pot.png"), creature(2))
    for _ in range(2):
        assert rl.load("pot.gif").faces[12, 12] == 5
        assert_same(rl.load("pot.png"), rl.load(creature(2)))
        bake(".")
    assert Path("pot.png_n.png").exists()


def test_paint_in_an_output_folder_is_kept(bake):
    bake("pot.png -o out --method box")
    paint("out/pot_faces.png")
    bake("pot.png -o out --strength 2")
    assert rgba("out/pot_n.png")[12, 12].tolist() == list(LEFT)
    assert rl.load("pot.png").faces[12, 12] == 5


def test_painted_height_and_occlusion_follow_their_frame(hero):
    hero("hero.png --maps height,ao")
    flat = rl.load_sheet("hero.png")[1]
    paint("hero_height.png", (0, 0, 0, 255), at=STROKE)
    paint("hero_ao.png", (7, 7, 7, 255), at=STROKE)
    draw(1, 4)
    hero("hero.png")
    dented = rl.load_sheet("hero.png")[0]
    assert not dented.height[10:13, 11:15].any()
    assert (dented.height != flat.height).sum() == 12
    assert [dented.faces[at] for at in ((11, 10), (11, 15), (9, 12), (13, 12))] == [1, 5, 7, 3]
    assert (rgba("hero_ao.png")[..., 0] == 7)[10:13, 11:15].all()
    assert not changed()[1].any()


def test_a_painted_height_map_can_be_the_methods_input(bake):
    bake("pot.png --maps height --method box")
    paint("pot_height.png", (0, 0, 0, 255))
    before = files()["pot_height.png"]
    bake("pot.png --method height")
    assert files()["pot_height.png"] == before
    assert rl.load("pot.png").normals[12, 11, 0] > 0.5


def test_a_bake_that_is_cut_short_loses_no_stroke_and_invents_none(hero, monkeypatch, tmp_path):
    paint("hero_n.png", at=STROKE)
    draw(1, 5)
    start, genuine = shutil.copytree(tmp_path, tmp_path / ".start"), Path.replace
    for point in range(9):
        monkeypatch.chdir(shutil.copytree(start, tmp_path / f".{point}"))
        moves = []

        def replace(draft, target, moves=moves, point=point):
            if len(moves) == point:
                raise KeyboardInterrupt
            moves.append(genuine(draft, target))

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", replace)
            hero("hero.png", fails=True)
        hero("hero.png")
        assert_painted_only_in(0)


def test_an_editor_saves_strokes_and_glow(hero, monkeypatch):
    picture = stale = open_picture("hero.png")
    where = np.zeros((24, 72), bool)
    where[STROKE] = True
    with monkeypatch.context() as patch:
        patch.setitem(methods.METHODS, "box", None)  # it all comes from the last bake
        for kind, color in ("normals", LEFT[:3]), ("glow", (255, 255, 255)):
            strokes = picture.strokes.painted(kind, where, color)
            picture = save_strokes(picture.with_strokes(strokes))
        np.testing.assert_array_equal(rl.load("hero.png").glow, where)
    assert_painted_only_in(1)
    with pytest.raises(ChangedMeanwhile):
        save_strokes(stale)
    draw(1, 2)
    hero("hero.png")
    assert_painted_only_in(0)
    assert rl.load_sheet("hero.png")[0].glow.sum() == 12


def test_an_editor_can_erase_what_was_painted_in_a_map(hero):
    paint("hero_n.png", at=STROKE)
    picture = open_picture("hero.png")
    save_strokes(picture.with_strokes(picture.strokes.erased(picture.strokes.mask())))
    assert_painted_only_in(None)
    hero("hero.png")
    assert rgba("hero_n.png")[11, 36].tolist() != list(LEFT)
    paint("hero_n.png", at=STROKE)
    assert_painted_only_in(1)


def test_a_damaged_sidecar_gets_one_line_or_is_made_again(hero):
    paint("hero_n.png", at=STROKE)
    hero("hero.png")
    whole = Path("hero.png.strokes").read_bytes()

    @given(st.integers(0, len(whole)), st.integers(0, 40), st.binary(max_size=8))
    def check(start, cut, junk):
        file = StrokesFile(Existing(Path("a.strokes"), whole[:start] + junk + whole[start + cut :]))
        try:
            assert file.strokes.mask().sum() == 12
        except rl.RetrolightError as error:
            assert "a.strokes is damaged" in str(error)

    check()
    Path(".retrolight/hero.baseline").write_bytes(b"junk")
    assert_painted_only_in(1)
    Path("hero.png.strokes").write_bytes(b"junk")
    assert "damaged" in hero("hero.png", fails=True)
    hero("hero.png --force")


def test_the_height_follows_a_painted_slope_in_its_frame_alone(hero):
    before = rl.load("hero.png").height
    paint("hero_n.png", at=np.s_[8:16, 33:39])
    after = rl.load("hero.png").height
    assert after[12, 38] - after[12, 33] > 2  # it faces left, so it climbs to the right
    assert not np.delete(after - before, np.s_[24:48], axis=1).any()


def test_an_editors_rounding_is_no_stroke_and_a_faint_stroke_is(hero):
    pixels = rgba("hero_n.png")
    pixels[:6, :, 2] -= 1
    pixels[12, 12, 0] += 2
    save(Path("hero_n.png"), pixels)
    assert "kept 1 painted pixel" in hero("hero.png")


def test_a_map_that_is_mostly_repainted_is_still_ours(hero):
    paint("hero_n.png", at=np.s_[:, :48])
    draw(2, 1)
    hero("hero.png")
    assert [mask.any() for mask in changed()] == [False, True]


@pytest.mark.parametrize("kind", ["height", "ao"])
def test_another_tools_grey_map_is_never_touched(hero, kind):
    hero(f"hero.png --maps {kind}")
    y, x = np.indices((24, 72))
    save(Path(f"hero_{kind}.png"), (255 - (x // 3 + y // 4) % 5).astype(np.uint8))
    before = files()[f"hero_{kind}.png"]
    draw(2, 1, 0)
    assert f"kept hero_{kind}.png" in hero(f"hero.png --maps {kind}")
    assert files()[f"hero_{kind}.png"] == before


def test_real_maps_saved_over_ours_are_never_touched(bake, corpus):
    for name in "cone", "cube", "sprites-01", "knight":
        theirs = next(corpus.glob(f"pairs/**/{name}_n.png"))
        shutil.copyfile(theirs.with_name(f"{name}.png"), f"{name}.png")
        bake(f"{name}.png --method {'box' if name == 'cube' else 'outline'}")
        shutil.copyfile(theirs, theirs.name)
        assert f"kept {theirs.name}" in bake(f"{name}.png")


def test_a_gentle_slope_in_common_does_not_make_a_map_ours(hero):
    ours = rgba("hero_n.png")
    sloped = (ours[:, :-1, :2] != 128).any(axis=-1) & (ours[:, :-1, 3] > 0) & (ours[:, 1:, 3] > 0)
    y, x = np.argwhere(sloped)[0]
    save(Path("hero_n.png"), np.tile(ours[y, x : x + 2], (24, 36, 1)))
    assert "kept hero_n.png" in hero("hero.png")


def test_glow_strokes_are_shipped_inside_the_maps(hero):
    picture, where = open_picture("hero.png"), np.zeros((24, 72), bool)
    where[STROKE] = True
    save_strokes(picture.with_strokes(picture.strokes.painted("glow", where, (255, 255, 255))))
    hero("hero.png")
    Path("game").mkdir()
    for name in "hero.png", *MAPS:
        shutil.copy(name, "game")
    assert without_scipy("assert rl.load('game/hero.png').glow.sum() == 12").stderr == b""
    Path("hero.png.strokes").unlink()
    draw(1, 2)
    hero("hero.png")
    assert rl.load_sheet("hero.png")[0].glow.sum() == 12


def test_a_map_that_was_reduced_to_a_palette_is_still_ours(hero):
    paint("hero_n.png", at=STROKE)
    pixels = rgba("hero_n.png")
    reduced = Image.fromarray(pixels[..., :3]).quantize(200, Image.Quantize.MAXCOVERAGE)
    reduced.save("hero_n.png")
    work, stroke = Path("hero_n.png").read_bytes(), rgba("hero_n.png")[STROKE]
    draw(1, 0, 2, 3)
    assert "kept 12 painted" in hero("hero.png")
    assert (rgba("hero_n.png")[10:13, 11:15] == stroke).all()
    assert [copy.read_bytes() for copy in Path(".retrolight").glob("replaced/*/*")] == [work]
