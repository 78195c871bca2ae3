"""The editor with its keys and its mouse, and without its panels."""

import numpy as np
import pygame
import pytest
from PIL import Image

import retrolight as rl
from benchmarks.hand import Hand
from retrolight.apps.preview import window
from retrolight.apps.preview.views import BACKDROP
from retrolight.assets.write import bake_file
from tests.bake.drawings import assert_same, creature, paving, save


@pytest.fixture
def pot(tmp_path):
    return save(tmp_path / "pot.png", creature())


@pytest.fixture
def opened():
    hands = []

    def open_(path, **settings):
        hands.append(Hand(path, panels=False, size=(640, 440), **settings))
        return hands[-1]

    yield open_
    pygame.key.set_mods(0)
    for hand in hands:
        hand.editor.close()


def shown(hand, pane, shape):
    """The colour on the screen of each pixel of the board."""
    where = getattr(hand.app.panes, pane)
    points = [hand.app.panes.point_of((x, y), where) for y, x in np.ndindex(shape)]
    inside = hand.screen.get_rect().collidepoint
    colors = [hand.screen.get_at(point)[:3] if inside(point) else BACKDROP for point in points]
    return np.array(colors, np.uint8).reshape(*shape, 3)


@pytest.mark.parametrize("view", ["lit", "rgb"])
def test_the_mouse_is_the_light_and_the_wheel_its_height(pot, opened, view):
    hand = opened(pot, view=view)
    hand.move(hand.point((22, 12)))
    right = hand.seen()
    hand.move(hand.point((2, 12)))
    left = hand.seen()
    assert left[:140].mean() > right[:140].mean()
    hand.send(pygame.MOUSEWHEEL, y=9)
    assert (hand.seen() != left).any()


def test_only_looking_writes_nothing(pot, opened):
    hand = opened(pot)
    hand.move(hand.point((2, 12)))
    hand.press("2", "4", "right", "escape")
    hand.editor.close()
    assert not hand.app.running
    assert list(pot.parent.iterdir()) == [pot]


def test_each_view_is_different(pot, opened):
    hand, pictures = opened(pot), set()
    for key in "123456":
        hand.press(key)
        pictures.add(hand.seen("lit" if key in "12" else "map").tobytes())
    assert len(pictures) == 6


@pytest.mark.parametrize(("key", "ending"), [("3", "n"), ("4", "faces"), ("5", "height")])
def test_a_map_is_shown_in_the_colours_of_its_file(pot, opened, key, ending):
    bake_file(pot, pot.with_suffix(""), {"maps": ("height",)})
    hand = opened(pot)
    hand.press(key, "-", "-")
    with Image.open(pot.with_name(f"pot_{ending}.png")) as image:
        file = np.array(image.convert("RGBA"))[..., :3]
    drawn = creature()[..., 3] > 0
    np.testing.assert_array_equal(shown(hand, "map", (24, 24))[drawn], file[drawn])


def test_frames_play_and_tiles_repeat(tmp_path, opened):
    hand = opened(save(tmp_path / "walk.png", np.hstack([creature(0), creature(1)])), frame=24)
    first = hand.seen()
    hand.tick(0.15)
    assert (hand.seen() != first).any()
    hand.press(",")
    hand.tick(0.15)
    np.testing.assert_array_equal(hand.seen(), first)
    floor = opened(save(tmp_path / "floor.png", paving()))
    floor.press("6")
    tiled = np.tile(paving(), (3, 3, 1))[..., :3]
    np.testing.assert_array_equal(shown(floor, "map", tiled.shape[:2]), tiled)


def test_what_is_tuned_and_saved_is_what_load_gives(pot, opened):
    hand = opened(pot, blur=1.0)
    hand.press("m", "m", "m", "shift+m", "up", "s")
    hand.settle()
    picture = hand.editor.document.picture
    assert (picture.options.method, picture.options.strength) == ("inflate", 1.1)
    assert_same(rl.load(pot), picture.sprite())


def test_it_reloads_and_survives_a_half_written_file(pot, opened):
    hand = opened(pot)
    before = hand.seen()
    pot.write_bytes(pot.read_bytes()[:80])
    hand.send(window.SAVED)
    hand.settle()
    assert "pot.png" in hand.editor.message
    np.testing.assert_array_equal(hand.seen(), before)
    save(pot, creature(1))
    save(pot.with_name("pot_faces.png"), np.full((24, 24, 3), (37, 128, 218), np.uint8))
    hand.send(window.SAVED)
    hand.settle()
    assert not hand.editor.message
    assert set(np.unique(hand.editor.document.maps.faces)) == {0, 5}


def test_the_lit_picture_follows_a_stroke_before_the_button_is_up(pot, opened):
    hand = opened(pot, view="rgb")
    hand.press("b")
    before = shown(hand, "lit", (24, 24))
    rows, columns = np.nonzero(hand.editor.document.maps.faces == 8)  # it faces away from the light
    hand.drag((columns[-1], rows[-1]), number=3)
    hand.move(hand.point((9, 7)))
    hand.button(True)
    hand.move(hand.point((14, 7)))
    assert shown(hand, "lit", (24, 24))[7, 9:15].sum() < before[7, 9:15].sum()
    hand.button(False)
    hand.press("ctrl+z", "l")
    hand.move((0, 439))
    np.testing.assert_array_equal(shown(hand, "lit", (24, 24)), before)


def test_selections_add_subtract_and_become_solids(pot, opened):
    hand = opened(pot)
    hand.press("q")
    for corner in (9, 9), (14, 9), (14, 14), (9, 14), (9, 9):
        hand.drag(corner)
    assert hand.editor.selection.sum() == 36
    hand.press("v")
    pygame.key.set_mods(pygame.KMOD_LCTRL)
    hand.drag((9, 9), (14, 9))
    pygame.key.set_mods(pygame.KMOD_LSHIFT)
    hand.drag((9, 15), (14, 15))
    hand.press("f3")
    hand.settle()
    assert rl.load(pot).faces[10:16, 9:15].tolist() == [[5, 5, 0, 0, 1, 1]] * 6
    hand.press("delete", "escape", "escape")
    assert not hand.editor.document.strokes.mask().any()
    assert hand.editor.selection is None and hand.app.running


def test_zoom_keeps_the_pixel_under_the_mouse_and_pan_follows_it(pot, opened):
    hand = opened(pot)
    hand.move(start := hand.point((7, 9)))
    pygame.key.set_mods(pygame.KMOD_LCTRL)
    hand.send(pygame.MOUSEWHEEL, y=2)
    assert hand.point((8, 9))[0] - hand.point((7, 9))[0] > 14
    hand.drag_points(start, (start[0] + 30, start[1] - 20), number=2)
    assert hand.editor.pointer == (7, 9)
    hand.press(*["-"] * 25, "b", "ctrl+a")
    hand.press("0")
    assert hand.point((7, 9)) == start


def test_a_dropped_folder_is_stepped_through_and_each_file_keeps_its_history(pot, opened):
    (folder := pot.parent / "more").mkdir()
    first, second = (save(folder / name, creature(1)) for name in ("a.png", "c.png"))
    bake_file(first, first.with_suffix(""), {})
    (folder / "b.png").write_bytes(b"no picture")
    hand = opened(pot)
    hand.send(pygame.DROPFILE, file=str(folder))
    hand.settle()
    hand.press("f2", "page down")
    hand.settle()
    assert "b.png" in hand.editor.message and hand.editor.document.path == first
    hand.press("page down")
    hand.settle()
    assert hand.editor.document.path == second
    hand.press("page down", "ctrl+z")
    assert hand.editor.document.path == first and not hand.editor.document.strokes.mask().any()


def test_a_dropped_palette_lights_the_picture_and_a_broken_first_file_is_passed_over(pot, opened):
    pot.with_name("a.png").write_bytes(b"no picture")
    (palette := pot.with_name("game.hex")).write_text("102030\nf0e0d0\n", "utf-8")
    hand = opened(pot.parent)
    hand.send(pygame.DROPFILE, file=str(palette))
    colors = shown(hand, "lit", (24, 24))[8:16, 8:16].reshape(-1, 3)
    assert set(map(bytes, colors)) == {b"\x10\x20\x30", b"\xf0\xe0\xd0"}


@pytest.mark.parametrize("case", ["sprite", "rgb", "frame", "playing", "sheet", "tile", "ramps"])
def test_the_copied_python_draws_what_is_shown(tmp_path, opened, monkeypatch, capsys, case):
    framed = case in ("frame", "playing", "sheet")
    art = np.hstack([creature(0), creature(1)]) if framed else creature()
    path = save(tmp_path / "it's.png", paving() if case == "tile" else art)
    hand = opened(path, view="rgb" if case == "rgb" else "lit", **{"frame": 24} if framed else {})
    editor = hand.editor
    hand.press(*{"frame": ["."], "sheet": ["right"]}.get(case, []), "n", "up", "f2")
    editor.playing = case == "playing"
    editor.lights.set_canvas(ambient="#203050", bands=9, dither="bayer4", daylight=0.1)
    if case == "ramps":
        editor.document.use_palette("pico8")
        editor.document.edit_ramps(editor.document.palette.edit(lock=[4]))
    hand.press("ctrl+c")
    hand.settle()
    board = editor.board
    drawn = editor.document.maps.pixels.reshape(-1, 4)[board.places][..., 3] > 0
    for light in editor.lights_now():  # its handle hides the picture
        reach = 2 + 12 // editor.camera.scale
        x, y = light.pos
        drawn[max(y - reach, 0) : max(y + reach, 0), max(x - reach, 0) : max(x + reach, 0)] = False
    expected = shown(hand, "lit", drawn.shape)

    events = iter([[], [pygame.event.Event(pygame.QUIT)]])
    monkeypatch.setattr(pygame.event, "get", lambda: next(events))
    monkeypatch.setattr(pygame.time, "get_ticks", lambda: 0)
    monkeypatch.setattr(pygame.display, "set_mode", lambda size, _: pygame.Surface(size, depth=32))
    exec(capsys.readouterr().out, program := {})
    game = pygame.surfarray.array3d(program["screen"]).swapaxes(0, 1)
    assert drawn.sum() > 100
    np.testing.assert_array_equal(game[drawn], expected[drawn])
