"""The editor's panels, worked with the mouse."""

import random
import tomllib

import numpy as np
import pygame
import pytest

import retrolight as rl
from benchmarks.hand import Hand
from retrolight.apps.preview import keys
from retrolight.apps.preview.app import HAS_PANELS
from retrolight.bake.settings import SurfaceOptions
from tests.bake.drawings import creature, paving, save

pytestmark = [
    pytest.mark.skipif(not HAS_PANELS, reason="the panels need pygame_gui and pygame-ce"),
    pytest.mark.filterwarnings("error::UserWarning"),  # how pygame_gui says that text does not fit
]


@pytest.fixture
def hand(tmp_path):
    hand = Hand(save(tmp_path / "pot.png", creature()), size=(960, 680))
    yield hand
    hand.editor.close()


def at(hand, name, across, down=0.5):
    """A point on a widget, given in shares of its width and height."""
    rect = hand.app.surround.rect_of(name)
    return rect.x + across * rect.w, rect.y + down * rect.h


def choose(hand, menu, row):
    hand.drag(menu)
    rect = hand.app.surround.rect_of(menu)
    hand.drag_points((rect.centerx, rect.bottom + 22 * row + 11))
    hand.settle()


def test_a_direction_from_the_ball_makes_a_plane(hand):
    hand.drag_points(at(hand, "ball", 0.15))
    hand.drag("box")
    hand.drag((9, 9), (14, 14))
    hand.drag("Plane")
    hand.drag("Any")
    hand.drag_points(at(hand, "ball", 0.5, 0.4))
    assert hand.editor.brush.normal[:2] == pytest.approx((0, 0.22), abs=0.02)
    hand.settle()
    assert (rl.load(hand.editor.document.path).faces[9:15, 9:15] == 5).all()


def test_every_setting_of_the_surface_has_a_control(hand):
    hand.drag("Bake")
    buttons = {"wrap": "on", "invert": "xy", "faces": "12"}
    for name in SurfaceOptions.__annotations__:
        assert hand.app.surround.rect_of(buttons.get(name, name.title()))


def test_one_drag_of_a_slider_is_one_step_and_saving_stores_it(hand):
    hand.drag("Bake")
    hand.drag_points(*(at(hand, "Relight", across) for across in (0.8, 0.6, 0.5)))
    hand.settle()
    relight = hand.editor.document.picture.options.relight
    assert relight == pytest.approx(0.5, abs=0.05)
    hand.press("ctrl+z")
    assert not hand.editor.document.history.can_undo
    hand.press("ctrl+y")
    choose(hand, "Method", 2)
    hand.drag("Save")
    saved = tomllib.loads(hand.editor.document.path.with_name("retrolight.toml").read_text("utf-8"))
    assert saved["pot.png"] == {"method": "inflate", "strength": 1, "relight": relight}


def test_typing_a_frame_size_cuts_the_sheet_and_presses_no_keys(hand):
    hand.drag("Bake")
    hand.drag("Frame")
    for letter in "12x8":
        hand.press(letter)
        hand.send(pygame.TEXTINPUT, text=letter)
    hand.press("return")
    hand.settle()
    assert len(hand.editor.document.picture.frames) == 6
    assert hand.editor.on_palette and not hand.editor.mirror
    hand.drag("step 2")
    assert hand.editor.step == 2 and not hand.editor.playing


def test_the_light_tab_sets_the_games_light(hand):
    hand.drag("Light")
    choose(hand, "Colours", 1)
    on_sprite = [hand.screen.get_at(hand.point((x, 12)))[:3] for x in range(8, 16)]
    assert set(on_sprite) <= set(map(tuple, rl.Palette.load("pico8").colors.tolist()))
    for name in "Add a light", "Radius", "Daylight":
        before = hand.seen()
        hand.drag(name)
        assert (hand.seen() != before).any()
    hand.press("b")
    hand.drag(hand.editor.lights_now()[1].pos, (12, 3))
    assert (
        hand.editor.lights_now()[1].pos == (12, 3) and not hand.editor.document.strokes.mask().any()
    )


def test_a_dialog_gives_a_colour_and_shields_the_picture(hand):
    hand.press("b")
    hand.drag("Light")
    hand.drag("Ambient")
    dialog = hand.app.surround.dialogs.window
    hand.drag((6, 12))
    hand.press("f2")
    dialog.set_colour(pygame.Color("#402010"))
    hand.drag_points(dialog.ok_button.rect.center)
    hand.drag("Ambient")
    before = hand.seen()
    hand.app.surround.dialogs.window.set_colour(pygame.Color("white"))
    hand.settle()
    assert hand.seen().sum() > before.sum()
    hand.press("escape")
    assert hand.editor.document.draft.lighting.options == {"ambient": "#402010"}
    assert not hand.editor.document.strokes.mask().any()


def test_a_ramp_is_edited_by_eye_and_saved(hand):
    editor = hand.editor
    hand.drag("Ramps")
    hand.drag((12, 12))
    color, count = editor.color, len(editor.document.palette)
    np.testing.assert_array_equal(editor.document.palette.colors[color], creature()[12, 12, :3])
    hand.drag("In light")
    hand.drag_points(at(hand, "ramp strip", 0.01))
    assert "is not lighter" in editor.message
    hand.drag("In shadow")
    hand.drag_points(at(hand, "ramp strip", 0.01))
    darkest = editor.document.palette.shadows(color)[-1]
    hand.drag(f"Add shades, to {16 if count <= 12 else 32} colours")
    hand.drag("Lock")
    before = hand.seen()
    hand.drag("Save the ramp file")
    np.testing.assert_array_equal(hand.seen(), before)
    saved = rl.Palette.load(editor.document.path.with_suffix(".ramps"))
    assert len(saved) > count and saved.locked[color]
    hand.drag("Lock")
    assert editor.document.palette.darker[color] == darkest


@pytest.mark.parametrize("seed", range(2))
def test_no_order_of_clicks_and_keys_breaks_it(tmp_path, seed):
    chance = random.Random(seed)
    save(tmp_path / "a.png", np.hstack([creature(0), creature(1)]))
    save(tmp_path / "b.png", paving())
    save(tmp_path / "c.png", np.zeros((1, 1, 4), np.uint8))
    (tmp_path / "retrolight.toml").write_text('["a.png"]\nframe = 24\n', "utf-8")
    hand = Hand(tmp_path, size=(800, 560))
    pressable = [key for key in keys.KEYS if key != "+"]
    for _ in range(120):
        width, height = hand.screen.get_size()
        points = [(chance.randrange(width), chance.randrange(40, height)) for _ in range(2)]
        if hand.app.surround.dialogs.is_open:
            hand.press("escape")
        elif (roll := chance.random()) < 0.5:
            hand.press(chance.choice(pressable))
        elif roll < 0.98:
            hand.drag_points(*points[: chance.randint(1, 2)], number=chance.choice([1, 1, 1, 2, 3]))
        else:
            hand.screen = pygame.Surface(
                (chance.randint(1, 900), chance.randint(41, 700)), depth=32
            )
    hand.settle()
    document = hand.editor.document
    hand.press("s")
    hand.editor.close()
    np.testing.assert_array_equal(
        rl.load_sheet(document.path)[0].faces, document.picture.frames[0].cut(document.maps.faces)
    )
