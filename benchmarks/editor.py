"""How long the editor takes from a move of the mouse to the finished picture of its window."""

import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pygame
from PIL import Image

from benchmarks.hand import Hand
from benchmarks.timing import table
from retrolight.apps.preview.app import HAS_PANELS

POT = Path(__file__).parents[1] / "examples" / "pot.png"
BRUSHES = {"brush": "b", "smooth": "u", "raise": "r", "glow": "g", "eraser": "e"}


def pots(side):
    pot = np.array(Image.open(POT).convert("RGBA").resize((32, 32), Image.Resampling.NEAREST))
    return Image.fromarray(np.tile(pot, (side // 32, side // 32, 1)))


def milliseconds(action, *arguments):
    """On the window's thread. Saving and baking are on another."""
    start = time.thread_time()
    action(*arguments)
    return (time.thread_time() - start) * 1000


def rows(title, hand):
    centre = pygame.Vector2(hand.app.panes.lit.center)
    path = [centre + pygame.Vector2(110, 0).rotate(5 * step) for step in range(60)]
    hand.press("l")
    still = statistics.median(milliseconds(hand.move, point) for point in path)
    hand.editor.set_brush(size=16)
    for name, key in BRUSHES.items():
        hand.press(key)
        hand.move(path[0])
        press = milliseconds(hand.button, True)
        moves = [milliseconds(hand.move, point) for point in path]
        release = milliseconds(hand.button, False)
        hand.settle()
        middle = statistics.median(moves)
        yield title, name, middle, middle / still, max(press, *moves, release)


def cases(folder):
    pots(256).save(sprite := folder / "sprite.png")
    pots(2048).save(sheet := folder / "sheet.png")
    hand = Hand(sprite, HAS_PANELS)
    yield from rows("256x256", hand)
    hand.press("2")
    yield from rows("256x256, RGB", hand)
    hand.editor.close()
    hand = Hand(sheet, HAS_PANELS, frame=32, method="outline")
    hand.press("right")
    yield from rows("2048x2048, all in view", hand)
    while hand.editor.camera.zoom < 1:
        hand.press("=")
    yield from rows("2048x2048 at 100%", hand)
    hand.editor.close()


def main():
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    with tempfile.TemporaryDirectory() as folder:
        header = "art", "tool", "median ms", "x moving the light", "slowest ms"
        table("A frame of a stroke", header, cases(Path(folder)))


if __name__ == "__main__":
    main()
