"""Every example that opens a pygame window runs, from any folder, and shows something."""

import runpy
import warnings
from pathlib import Path

import numpy as np
import pygame
import pytest

import retrolight as rl

EXAMPLES = Path(__file__).parents[1] / "examples"
PROGRAMS = [path for path in sorted(EXAMPLES.glob("*.py")) if "set_mode(" in path.read_text()]
FRAMES = 8


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Run a program while the mouse crosses its window, and return the frames that it showed."""
    frames = []

    def flip():
        frames.append(pygame.surfarray.array3d(pygame.display.get_surface()))
        assert len(frames) <= FRAMES + 1, "it ignores QUIT"
        if len(frames) == FRAMES:
            pygame.event.post(pygame.event.Event(pygame.QUIT))

    def run(path):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "no fast renderer")
            runpy.run_path(str(path), run_name="__main__")
        return frames

    pygame.display.quit()  # pygame 2.6 cannot make an open window SCALED
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["example"])
    monkeypatch.setattr(pygame.display, "flip", flip)
    monkeypatch.setattr(pygame.mouse, "get_pos", lambda: (120 + 11 * len(frames), 70))
    yield run
    pygame.display.quit()


def test_the_examples_are_numbered_without_a_gap():
    numbers = [int(path.name[:2]) for path in PROGRAMS if path.name[:2].isdigit()]
    assert numbers == list(range(1, max(numbers) + 1))


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_example_shows_a_moving_picture_and_quits(path, run, tmp_path):
    frames = run(path)
    assert len(frames) >= FRAMES
    assert len(np.unique(frames[-1].astype(int) @ (1, 256, 65536))) > 4
    assert (frames[0] != frames[-1]).any()
    assert not list(tmp_path.iterdir())


def test_hello_lights_the_side_of_the_pot_that_is_nearer_the_mouse(run):
    frames = run(EXAMPLES / "01_hello.py")
    left, right = np.s_[146:152, 86:98], np.s_[162:168, 86:98]
    assert frames[0][left].mean() > frames[0][right].mean()
    assert frames[-1][left].mean() < frames[-1][right].mean()


def test_the_names_that_the_first_releases_dungeon_example_imports_still_work():
    from retrolight.apps.demo import art, inks
    from retrolight.apps.demo.dungeon import Dungeon
    from retrolight.apps.demo.stage import Controls, walking

    canvas, game = rl.Canvas((320, 180), inks.ramps("pico8-32")), Dungeon()
    game.enter(canvas, lambda name: art.sheet(name, "pico8-32"))
    screen = pygame.display.set_mode(canvas.size)
    game.play(Controls(walk=walking(), pressed=frozenset()), 0.02)
    canvas.render(screen)
    assert pygame.surfarray.array3d(screen).any()
