"""Record docs/images/editor.gif by driving the editor: python -m docs.pictures.editor"""

import os
import tempfile
from pathlib import Path

import numpy as np
import pygame
from PIL import Image, ImageDraw

from benchmarks.hand import Hand

IMAGES = Path(__file__).parents[1] / "images"
TOP = [(1, 9), (9, 1), (32, 1), (24, 9)]
FRONT = [(1, 10), (24, 32)]
SIDE = [(25, 9), (32, 2), (32, 24), (25, 31)]
STEP = 0.06  # seconds a frame
ARROW = [(0, 0), (0, 17), (4, 13), (7, 19), (10, 18), (7, 12), (12, 12)]


def crate():
    """A crate seen from above and to the right, with no light painted in."""
    line, gap, plank, batten, nail = "#45283c", "#663931", "#8f563b", "#d9a066", "#9badb7"
    image = Image.new("RGBA", (34, 34))
    draw = ImageDraw.Draw(image)
    draw.polygon([(0, 9), (9, 0), (33, 0), (33, 24), (24, 33), (0, 33)], batten, line)
    draw.polygon([(6, 7), (10, 3), (27, 3), (23, 7)], plank)
    draw.rectangle((4, 13, 20, 29), plank, gap)
    draw.polygon([(27, 11), (30, 8), (30, 23), (27, 26)], plank)
    for x in 8, 12, 16:
        draw.line((x, 13, x, 29), gap)
        draw.line((x + 3, 7, x + 7, 3), gap)
    draw.line((5, 28, 19, 14), batten, 3)
    for ends in (0, 9, 24, 9), (24, 9, 24, 33), (24, 9, 33, 0):
        draw.line(ends, plank)
    draw.point([(2, 11), (22, 11), (2, 31), (22, 31)], nail)
    return image


class Recording:
    """A hand that moves at a pace which can be watched, with a picture taken at each step."""

    def __init__(self, hand):
        self.hand, self.frames = hand, []

    def wait(self, frames=1):
        for _ in range(frames):
            self.hand.editor.finish()
            self.hand.tick(STEP)
            screen = self.hand.screen.copy()
            arrow = np.add(ARROW, self.hand.mouse).tolist()
            pygame.draw.polygon(screen, "white", arrow)
            pygame.draw.polygon(screen, "black", arrow, 1)
            self.frames.append(pygame.surfarray.array3d(screen).swapaxes(0, 1))

    def glide(self, point, frames=5):
        start = pygame.Vector2(self.hand.mouse)
        for step in range(1, frames + 1):
            self.hand.move(start.smoothstep(point, step / frames))
            self.wait()

    def click(self, target, offset=(0, 0), frames=5):
        self.glide(np.add(self.hand.point(target), offset).tolist(), frames)
        self.hand.drag_points(self.hand.mouse)
        self.wait(2)

    def circle(self, frames):
        for step in range(frames):
            spot = (
                pygame.Vector2(17, 17) + pygame.Vector2(-19, -19).rotate(360 * step / frames) * 0.75
            )
            self.hand.move(self.hand.point(tuple(spot)))
            self.wait()


def record(path):
    hand = Hand(path, size=(1000, 640))
    hand.editor.document.use_palette("db32")
    recording = Recording(hand)
    recording.circle(24)
    recording.click("lasso")
    for corners, face in (TOP, (0, -46)), (SIDE, (46, 0)):
        for corner in [*corners, corners[0]]:
            recording.click(corner, frames=3)
        recording.click("ball", face)
        recording.click("Plane")
        recording.wait(4)
    recording.click("box")
    recording.glide(hand.point(FRONT[0]))
    hand.button(True)
    recording.glide(hand.point(FRONT[1]))
    hand.button(False)
    recording.click("Bevel")
    recording.click("None")
    recording.click("light")
    recording.circle(36)
    recording.click("Light")
    recording.click("Add a light")
    recording.click("Circle")
    hand.move((880, 600))
    recording.wait(50)
    hand.editor.close()
    return recording.frames


def main():
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    with tempfile.TemporaryDirectory() as folder:
        crate().save(path := Path(folder, "crate.png"))
        frames = record(path)
    # With one palette for all frames, each stores only what has changed.
    sample = np.unique(np.vstack(frames[::12]).reshape(-1, 3), axis=0)
    common = np.vstack(frames[::12])[::4, ::4].reshape(-1, 3)
    colors = Image.fromarray(np.vstack([sample.repeat(4, axis=0), common])[None])
    palette = colors.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (
        Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in frames
    )
    first.save(
        IMAGES / "editor.gif", save_all=True, append_images=rest, duration=STEP * 1000, loop=0
    )


if __name__ == "__main__":
    main()
