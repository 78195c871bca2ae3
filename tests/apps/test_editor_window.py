"""One sitting at the real window, on a virtual screen: fix, crash, reopen, redraw and play."""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pygame
import pytest
from PIL import Image, ImageGrab, features

import retrolight as rl
from benchmarks.hand import Hand
from docs.pictures.editor import TOP, crate
from retrolight.apps.preview.app import HAS_PANELS, SIZE
from retrolight.brushes.regions import lasso
from tests.bake.drawings import creature, save

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool") and features.check("xcb")),
    reason="it needs Xvfb and xdotool",
)
PATIENCE = 60  # seconds


class Desk:
    """A screen of our own, with a mouse and a keyboard."""

    def __init__(self, display):
        self.display, self.editor = display, None
        self.env = os.environ | {
            "DISPLAY": display,
            "SDL_VIDEODRIVER": "x11",
            "SDL_VIDEO_WINDOW_POS": "0,0",
        }

    def start(self, path):
        command = [sys.executable, "-m", "retrolight", "preview", str(path)]
        self.editor = subprocess.Popen(command, env=self.env)

    def do(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.env, check=True)

    def click(self, point):
        self.do("mousemove", *point, "click", 1)

    def drag(self, start, end):
        self.do("mousemove", *start, "mousedown", 1, "mousemove", *end, "mouseup", 1)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert self.editor.poll() is None and time.monotonic() < deadline
            time.sleep(0.1)

    def until_it_shows(self, twin):
        """Wait for the map pane to be that of a headless editor, which knows where things are."""
        pane = twin.app.panes.map.inflate(0, -2)
        expected = pygame.surfarray.array3d(twin.screen.subsurface(pane)).swapaxes(0, 1)
        box = *pane.topleft, *pane.bottomright
        self.do("mousemove", 600, SIZE[1] - 10)
        self.until(lambda: np.array_equal(ImageGrab.grab(box, xdisplay=self.display), expected))


@pytest.fixture
def desk():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        desk = Desk(f":{server.stdout.readline().strip()}")
        yield desk
        if desk.editor:
            desk.editor.kill()
            desk.editor.wait()
        server.terminate()


def twin_of(path, *keys):
    twin = Hand(path, HAS_PANELS, SIZE)
    twin.press(*keys)
    twin.editor.close()
    return twin


def lit(sprite, pos):
    canvas, screen = rl.Canvas(sprite.size), pygame.Surface(sprite.size)
    canvas.lights.append(rl.Light(pos, radius=90, height=8))
    canvas.blit(sprite)
    canvas.render(screen)
    return pygame.surfarray.array3d(screen).swapaxes(0, 1).sum(axis=-1)


def test_three_sprites_are_fixed_and_survive_a_crash_and_a_redraw(desk, tmp_path):
    crate().save(box := tmp_path / "a-crate.png")
    barrel = save(
        tmp_path / "b-barrel.png",
        np.pad(np.full((14, 10, 4), 255, np.uint8), [(1, 1), (1, 1), (0, 0)]),
    )
    still = np.pad(creature(), ((2, 2), (2, 2), (0, 0)))
    walk = save(tmp_path / "c-walk.png", np.hstack([still, np.roll(still, 1, axis=0)]))
    (tmp_path / "retrolight.toml").write_text('["c-walk.png"]\nframe = 28\n', "utf-8")
    top = lasso((34, 34), TOP)
    assert (rl.load(box).faces[top] != 3).any()

    # The crate's top becomes a plane, by a click on each of its corners.
    desk.start(tmp_path)
    desk.until_it_shows(twin := twin_of(box))
    desk.do("key", "q")
    for corner in [*TOP, TOP[0]]:
        desk.click(twin.point(corner))
    desk.click(twin.point("Plane")) if HAS_PANELS else desk.do("key", "F1")
    desk.until(lambda: (rl.load(box).faces[top] == 3).all())

    # The barrel is selected by its shape, and becomes a column.
    desk.do("key", "Next")
    desk.until_it_shows(twin := twin_of(barrel))
    desk.do("key", "w")
    desk.click(twin.point((5, 8)))
    desk.do("key", "F3")
    desk.until(lambda: not rl.load(barrel).normals[..., 1].any())

    # The walker gets a glowing belt, which is carried to the frame in which it has bobbed.
    desk.do("key", "Next")
    desk.until_it_shows(twin := twin_of(walk))  # painting has paused the animation
    desk.do("key", "g")
    desk.drag(twin.point((11, 14)), twin.point((16, 14)))
    desk.do("key", "a")
    desk.until(lambda: rl.load_sheet(walk)[1].glow.any())
    belt = rl.load_sheet(walk)[0].glow
    np.testing.assert_array_equal(rl.load_sheet(walk)[1].glow, np.roll(belt, 1, axis=0))

    # After a crash the work is there. A redraw in another program reloads under the strokes.
    desk.editor.kill()
    desk.editor.wait()
    desk.start(box)
    desk.until_it_shows(twin_of(box))
    taller = Image.new("RGBA", (34, 38))
    taller.paste(crate(), (0, 4))
    taller.putpixel((12, 30), (255, 0, 0, 255))
    taller.save(box)
    desk.until_it_shows(twin_of(box))
    desk.do("key", "ctrl+q")
    assert desk.editor.wait(PATIENCE) == 0

    # In a game, a light from above falls on the top, and one from below does not.
    sprite, top = rl.load(box), np.pad(top, ((4, 0), (0, 0)))
    assert (sprite.faces[top] == 3).all()
    assert lit(sprite, (17, -12))[top].mean() > 1.5 * lit(sprite, (17, 30))[top].mean()
