"""An open file: what it shows is what `load` gives, and nothing that was done to it is lost."""

import json
import random
import tomllib

import numpy as np
import pytest
from PIL import Image

import retrolight as rl
from retrolight.assets.picture import open_picture
from retrolight.assets.write import bake_file
from retrolight.brushes import regions
from retrolight.brushes.brush import BRUSHES, Brush
from retrolight.editing.board import Board
from retrolight.editing.document import Document
from retrolight.editing.painting import Stroke, carry_to_frames
from tests.bake.drawings import creature, paving, save

LEFT = Brush("paint", 1, normal=(-0.8, 0, 0.6))
UP = Brush("paint", 1, normal=(0, 0.8, 0.6))


@pytest.fixture
def pot(tmp_path):
    return save(tmp_path / "pot.png", creature())


def stroke(document, brush, *spots, frame=0, carried=False, **limits):
    made = Stroke(document, Board.of(document.picture, frame), brush, spots[0], **limits)
    for spot in spots:
        made.to(spot)
    return made.end(carried)


def state(document):
    maps = document.maps
    return [plane.tobytes() for plane in (maps.normals, maps.faces, maps.glow)]


def assert_loads_as_shown(document, **settings):
    document.finish()
    loaded = open_picture(document.path, **settings)
    assert state(document) == [
        p.tobytes() for p in (loaded.maps.normals, loaded.faces, loaded.glow)
    ]
    np.testing.assert_array_equal(document.picture.height, loaded.height)


def redraw(document, pixels):
    save(document.path, pixels)
    document.files_changed()
    document.finish()


@pytest.mark.parametrize("seed", range(3))
def test_any_strokes_load_as_shown_and_undo_and_redo_exactly(pot, seed):
    chance, document = random.Random(seed), Document(pot, {})
    states = [state(document)]
    for name in chance.choices(list(BRUSHES), k=25):
        spots = [(chance.randint(4, 19), chance.randint(4, 19)) for _ in range(3)]
        before = document.strokes.mask().tobytes(), states[-1]
        brush = Brush(name, chance.randint(1, 7), normal=LEFT.normal)
        stroke(document, brush, *spots, mirror=chance.choice(["", "x", "xy"]))
        if before != (document.strokes.mask().tobytes(), state(document)):
            states.append(state(document))
    assert_loads_as_shown(document)
    for earlier in reversed(states[:-1]):
        document.undo()
        assert state(document) == earlier
    assert not document.history.can_undo
    assert_loads_as_shown(document)
    for later in states[1:]:
        document.redo()
        assert state(document) == later


@pytest.mark.parametrize("name", ["smooth", "raise", "dent", "paint"])
def test_a_stroke_is_the_same_however_finely_the_mouse_reports_it(tmp_path, name):
    art = creature().repeat(3, axis=0).repeat(3, axis=1)
    fast, slow = (Document(save(tmp_path / f"{n}.png", art), {"upscale": 1}) for n in "ab")
    stroke(fast, Brush(name, 7, detail=1), (10, 36), (60, 36))
    stroke(slow, Brush(name, 7, detail=1), *[(x, 36) for x in range(10, 61)])
    assert state(fast) == state(slow)


def test_a_mirrored_stroke_faces_the_other_way_and_a_selection_limits_both(tmp_path):
    art = np.zeros((12, 20, 4), np.uint8)
    art[regions.box((12, 20), (2, 1), (11, 10))] = 200, 90, 40, 255
    document = Document(save(tmp_path / "box.png", art), {})
    stroke(
        document, LEFT, (4, 0), (4, 11), mirror="x", selection=regions.box((12, 20), (0, 3), (5, 5))
    )
    assert np.argwhere(document.strokes.mask()).tolist() == [
        [y, x] for y in (3, 4, 5) for x in (4, 9)
    ]
    assert document.maps.faces[4, [4, 9]].tolist() == [5, 1]


def test_a_stroke_that_leaves_a_tile_comes_in_on_its_other_side(tmp_path):
    document = Document(save(tmp_path / "floor.png", paving()), {})
    side = paving().shape[1]
    stroke(document, LEFT, (side - 1, 3), (side, 3))
    assert np.argwhere(document.strokes.mask()).tolist() == [[3, 0], [3, side - 1]]


def test_strokes_are_carried_to_the_frames_where_the_art_matches(tmp_path):
    still = np.pad(creature(), ((2, 2), (2, 2), (0, 0)))
    stranger = still.copy()
    stranger[..., :3] = np.random.default_rng(0).integers(0, 255, (28, 28, 3))
    sheet = np.hstack([still, np.roll(still, 1, axis=0), stranger])
    document = Document(save(tmp_path / "walk.png", sheet), {"frame": 28})
    assert stroke(document, LEFT, (14, 12), carried=True) == 1
    assert np.argwhere(document.strokes.mask()).tolist() == [[12, 14], [13, 42]]
    stroke(document, Brush("erase", 1), (14, 13), frame=1, carried=True)
    assert not document.strokes.mask().any()
    document.undo()
    document.undo()
    assert not document.history.can_undo
    assert carry_to_frames(document, np.zeros(0, np.intp)) == 0


def test_strokes_follow_a_redraw_and_undo_reaches_back_past_it(pot):
    document = Document(pot, {})
    stroke(document, LEFT, (12, 12))
    stroke(document, UP, (12, 10))
    redraw(document, np.pad(creature(), ((3, 0), (0, 0), (0, 0))))
    stroke(document, LEFT, (10, 14))
    painted = [[[13, 12], [14, 10], [15, 12]], [[13, 12], [15, 12]], [[15, 12]], []]
    for expected in painted:
        assert np.argwhere(document.strokes.mask()).tolist() == expected
        assert_loads_as_shown(document)
        document.undo()
    for expected in reversed(painted[:-1]):
        document.redo()
        assert np.argwhere(document.strokes.mask()).tolist() == expected
        assert_loads_as_shown(document)


def test_strokes_whose_art_is_gone_are_reported_and_return_with_it(pot):
    document = Document(pot, {})
    stroke(document, LEFT, (12, 12))
    redraw(document, paving())
    assert "set aside 1 painted pixel" in document.messages[0]
    stroke(document, UP, (1, 1))
    redraw(document, creature())
    assert np.argwhere(document.strokes.mask()).tolist() == [[12, 12]]


def test_a_half_written_file_leaves_the_picture_up_and_loses_no_stroke(pot):
    document, whole = Document(pot, {}), pot.read_bytes()
    pot.write_bytes(whole[:80])
    document.files_changed()
    document.finish()
    assert "pot.png" in document.error
    stroke(document, LEFT, (12, 12))
    redraw(document, creature())
    assert not document.error
    assert rl.load(pot).faces[12, 12] == 5


def test_two_editors_on_one_file_keep_both_their_strokes(pot):
    one, other = Document(pot, {}), Document(pot, {})
    stroke(one, LEFT, (12, 12))
    one.finish()
    stroke(other, UP, (12, 10))
    other.close()
    assert rl.load(pot).faces[[12, 10], 12].tolist() == [5, 3]


def test_a_bake_and_a_map_painted_elsewhere_join_the_editors_strokes(pot):
    document = Document(pot, {})
    stroke(document, LEFT, (12, 12))
    assert {path.name for path in document.bake()} == {"pot_n.png", "pot_faces.png"}
    with Image.open(pot.with_name("pot_n.png")) as image:
        image.putpixel((10, 10), (218, 128, 218, 255))
        image.save(pot.with_name("pot_n.png"))
    document.finish()
    bake_file(pot, pot.with_suffix(""), {})
    stroke(document, UP, (12, 14))
    assert_loads_as_shown(document)
    assert document.maps.faces[[12, 10, 14], [12, 10, 12]].tolist() == [5, 1, 3]


def test_settings_wait_in_a_draft_until_they_are_saved(pot):
    before, document = rl.load(pot), Document(pot, {})
    document.choose(method="box", bevel=3)
    document.edit_ramps(document.palette.edit(lock=[1]))
    document.light(options={"daylight": 0.5})
    document.close()
    np.testing.assert_array_equal(rl.load(pot).normals, before.normals)

    again = Document(pot, {})
    assert again.unsaved and again.palette.locked[1] and again.picture.options.bevel == 3
    assert again.draft.lighting.options == {"daylight": 0.5}
    assert [path.name for path in again.save()] == ["retrolight.toml", "pot.ramps"]
    assert not again.unsaved and rl.Palette.load(pot.with_suffix(".ramps")).locked[1]
    assert_loads_as_shown(again)

    again.choose(bevel=None)
    again.save()
    assert (
        "bevel" not in tomllib.loads(pot.with_name("retrolight.toml").read_text("utf-8"))["pot.png"]
    )
    assert_loads_as_shown(again)


def test_relighting_shows_as_it_loads(pot):
    document = Document(pot, {})
    document.choose(relight=0.7)
    stroke(document, LEFT, (12, 12))
    document.finish()
    shown, loaded = (
        document.maps.sprite(Board.of(document.picture, 0).places),
        rl.load(pot, relight=0.7),
    )
    assert shown.relight == 0.7
    np.testing.assert_array_equal(shown.unshaded, loaded.unshaded)


def test_a_setting_that_does_not_suit_the_art_is_taken_back_with_the_reason(pot):
    document = Document(pot, {})
    document.choose(frame="7x7")
    document.finish()
    assert "7x7" in document.messages[0]
    assert not document.unsaved and not document.baking


@pytest.mark.parametrize(
    "damage",
    [
        {"version": 2},
        {"ramps": True},
        {"settings": {"frame": 7}},
        {"settings": []},
        {"lighting": {"lights": [{"x": "a"}]}},
        {"lighting": {"lights": [], "palette": 3}},
        {"lighting": {"lights": [{}], "options": {"bands": -1}}},
    ],
)
def test_a_damaged_draft_does_not_stop_the_art_from_opening(pot, damage):
    (folder := pot.parent / ".retrolight" / "editor").mkdir(parents=True)
    sound = {"version": 1, "settings": {"blur": 1}, "ramps": False, "lighting": {"lights": [{}]}}
    for draft in sound, sound | damage:
        (folder / "pot.png.json").write_text(json.dumps(draft), "utf-8")
        assert Document(pot, {}).unsaved == (draft is sound)


def test_saving_ramps_destroys_no_ramp_file(pot):
    theirs = pot.with_suffix(".ramps")
    theirs.write_bytes(typed := rl.Palette.load("pico8").ramp_file() + b"; my note\n")
    document = Document(pot, {})
    assert document.save_ramps().name == "pot-2.ramps"
    document.use_palette(str(theirs))
    document.edit_ramps(document.palette.edit(lock=[3]))
    assert document.save_ramps() == theirs
    assert [path.read_bytes() for path in pot.parent.glob(".retrolight/replaced/*/*")] == [typed]
    document.edit_ramps(document.palette.edit(lock=[4]))
    theirs.write_bytes(typed)
    with pytest.raises(rl.RetrolightError, match="changed"):
        document.save_ramps()


def test_strokes_that_cannot_be_saved_are_reported_and_tried_again(pot):
    document = Document(pot, {})
    (obstacle := pot.with_name("pot.png.strokes")).mkdir()
    stroke(document, LEFT, (12, 12))
    with pytest.raises(rl.RetrolightError, match="not saved"):
        document.close()
    obstacle.rmdir()
    document.close()
    assert rl.load(pot).faces[12, 12] == 5
