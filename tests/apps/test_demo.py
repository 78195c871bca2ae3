import itertools
import sys

import numpy as np
import pygame
import pytest
from PIL import Image

import retrolight as rl
from retrolight.apps import cli
from retrolight.apps.demo import app, art, dungeon, lathe, night, stage
from retrolight.apps.demo.room import Room
from retrolight.apps.demo.settings import PALETTES, SWITCHES, Settings
from retrolight.apps.demo.stage import Controls

SCENES, MODES = SWITCHES[0].choices, SWITCHES[1].choices


@pytest.fixture(autouse=True)
def display():
    pygame.display.init()  # keys have no names without it
    yield
    pygame.display.quit()


def first_frame(**settings):
    return next(app.record(Settings(**settings)))


def colors(pixels):
    return set(np.unique(np.asarray(pixels, int) @ (1, 256, 65536)).tolist())


def shown(demo, controls=None):
    screen = pygame.Surface(app.SIZE, 0, 32)
    demo.draw(screen, controls or Controls((130, 110)), 0)
    return pygame.surfarray.array3d(screen).swapaxes(0, 1)


def key(name, mod=0):
    return pygame.event.Event(pygame.KEYDOWN, key=pygame.key.key_code(name), mod=mod)


def command(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["retrolight", "demo", *map(str, arguments)])
    with pytest.raises(SystemExit) as stop:
        cli.main()
    return stop.value.code


@pytest.mark.parametrize("palette", PALETTES)
def test_palette_and_classic_modes_show_only_palette_colours(palette):
    allowed = colors(rl.Palette.load(palette).colors)
    for scene, mode in itertools.product(SCENES, ("palette", "classic")):
        used = colors(first_frame(scene=scene, mode=mode, palette=palette))
        assert len(used) >= 4
        assert used <= allowed


@pytest.mark.parametrize("scene", SCENES)
def test_faces_view_has_a_colour_for_each_face_and_normals_view_many(scene):
    faces, normals = (first_frame(scene=scene, view=view)[:145] for view in ("faces", "normals"))
    assert 9 <= len(colors(faces)) <= 11  # and black fog, and captions
    assert len(colors(normals)) > 100


@pytest.mark.parametrize("switch", SWITCHES, ids=lambda switch: switch.setting)
def test_each_press_of_a_key_changes_the_scene_and_they_come_round(switch):
    demo = app.Demo(Settings())
    seen = set()
    for _ in switch.choices:
        demo.handle(key(switch.key))
        seen.add(shown(demo)[: stage.SIZE[1]].tobytes())
    assert len(seen) == len(switch.choices)
    assert demo.settings == Settings()


def test_shift_steps_back_and_the_wheel_stops_at_the_ends():
    demo = app.Demo(Settings())
    demo.handle(key("p", pygame.KMOD_LSHIFT))
    demo.handle(pygame.event.Event(pygame.MOUSEWHEEL, y=30))
    assert (demo.settings.palette, demo.scene.torch.height) == ("gameboy", 80)


@pytest.mark.parametrize("mode", MODES)
def test_the_torch_lights_the_side_of_a_pot_that_it_is_on(mode):
    demo = app.Demo(Settings(mode=mode))
    from_left, from_right = (shown(demo, Controls((x, 124))) for x in (70, 120))
    side = np.s_[118:130, 83:89]
    assert from_left[side].mean() > from_right[side].mean()


def test_a_turned_ball_has_the_normals_of_a_sphere():
    turns = np.linspace(0, np.pi, 60)
    ball = lathe.turned([(12 * np.sin(turn), -12 * np.cos(turn), "c") for turn in turns])
    inside = ball.codes == "c"
    y, x = np.indices(inside.shape) - 12.5
    assert abs(ball.normals[inside, :2] - np.stack([x, -y], -1)[inside] / 12).max() < 0.06


def test_the_three_vases_differ_only_in_their_normals():
    for one, other in itertools.combinations(art.sheet("methods", "pico8"), 2):
        assert np.array_equal(one.pixels, other.pixels)
        assert (one.faces != other.faces).mean() > 0.1


class TestDungeon:
    @pytest.fixture
    def demo(self):
        return app.Demo(Settings(scene="dungeon"))

    def walk(self, demo, way, seconds):
        for _ in range(round(seconds / 0.05)):
            demo.scene.play(Controls(walk=way), 0.05)
        return shown(demo)

    def test_a_door_stops_the_hero_and_the_view_until_it_is_opened(self, demo):
        game, beyond = demo.scene, (104, 88)
        self.walk(demo, (0, -1), 2)
        assert game.tiles.cell_at(game.hero) == (6, 9)
        assert not game.fog.remembers(beyond)
        shown(demo, Controls(pressed=frozenset(["space"])))
        assert game.fog.sees(beyond)
        self.walk(demo, (0, -1), 1)
        assert game.tiles.cell_at(game.hero) == (6, 5)

    def test_a_door_cannot_be_shut_on_the_hero(self, demo):
        game = demo.scene
        self.walk(demo, (0, -1), 1)
        shown(demo, Controls(pressed=frozenset(["space"])))
        self.walk(demo, (0, -1), 0.15)
        shown(demo, Controls(pressed=frozenset(["space"])))
        assert game.tiles.cell_at(game.hero) in game.open_doors

    def test_progress_outlives_a_change_of_palette_or_scene(self, demo):
        self.walk(demo, (0, -1), 1)
        shown(demo, Controls(pressed=frozenset(["space"])))
        for name in "p", *["tab"] * len(SCENES):
            demo.handle(key(name))
        assert demo.scene.tiles[6, 8] == dungeon.DOORWAY

    def test_day_breaks_at_a_key(self, demo):
        night = shown(demo, Controls(pressed=frozenset(["n"])))
        assert self.walk(demo, (0, 0), 1.1)[:145].mean() > 1.2 * night[:145].mean()

    def test_the_tour_gets_to_the_end_of_its_route(self, demo):
        game = demo.scene
        for number in range(round(game.length / app.FRAME)):
            game.play(game.tour(number * app.FRAME), app.FRAME)
        assert game.tiles.cell_at(game.hero) == dungeon.ROUTE[-1]


def test_the_night_scene_keeps_the_moon_out_of_its_cave_and_fades_at_the_end():
    demo = app.Demo(Settings(scene="night", mode="rgb"))
    shown(demo)
    canvas = demo.scene._canvas
    canvas.lights = [light for light in canvas.lights if isinstance(light, rl.Sun)]
    assert canvas.light_at((100, 100)) > canvas.light_at((600, 100)) + 0.05
    demo.scene.x = night.END
    assert not shown(demo)[:140].any()
    demo.scene.play(Controls(walk=(1, 0)), 0.05)
    assert demo.scene.x == night.START


def test_the_command_writes_a_png_and_a_gif(monkeypatch, tmp_path):
    monkeypatch.setattr(Room, "length", 3 * app.FRAME)
    for name, frames in ("a.png", 1), ("b.GIF", 3):
        assert not command(monkeypatch, "--mode", "classic", "-o", tmp_path / name)
        with Image.open(tmp_path / name) as image:
            assert image.n_frames == frames
            pixels = np.asarray(image.convert("RGB"))
        assert np.array_equal(pixels[::3, ::3], first_frame(mode="classic"))


def test_the_command_keeps_a_file_that_is_not_its_own(monkeypatch, tmp_path):
    path = tmp_path / "mine.png"
    path.write_bytes(b"art")
    assert "--force" in command(monkeypatch, "-o", path)
    assert path.read_bytes() == b"art"
    assert ".png or .gif" in command(monkeypatch, "-o", tmp_path / "demo.jpg")


@pytest.mark.filterwarnings("ignore:no fast renderer")
def test_the_window_runs_until_escape(monkeypatch):
    keys = iter(["tab", "space", "escape"])
    monkeypatch.setattr(pygame.display, "flip", lambda: pygame.event.post(key(next(keys))))
    assert not command(monkeypatch)
    assert not list(keys)
