import shutil
from pathlib import Path

import numpy as np
import pygame
from PIL import Image

from retrolight.apps.cli import cli
from retrolight.apps.level_view import LevelView
from retrolight.apps.preview.window import SAVED

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_window_follows_the_saved_map_and_outlives_a_broken_one(tmp_path):
    shutil.copy(EXAMPLES / "garden.png", tmp_path)
    text, path = (EXAMPLES / "garden.tmx").read_text("utf-8"), tmp_path / "garden.tmx"
    path.write_text(text, "utf-8")
    view, screen = LevelView(path, {}, "rgb"), pygame.Surface((640, 444))

    def after_saving(text):
        path.write_text(text, "utf-8")
        view.handle(pygame.event.Event(SAVED))
        view.draw(screen, (0, 0))
        return pygame.surfarray.array3d(screen)[:, :384]

    blue, red = after_saving(text), after_saving(text.replace("#ff78c8ff", "#ffff0000"))
    assert red[448, 248, 0] > blue[448, 248, 0] and red[448, 248, 1] < blue[448, 248, 1]
    assert np.array_equal(after_saving("<map"), red) and "garden.tmx" in view.message


def test_a_picture_of_the_whole_map(tmp_path):
    assert not cli.main(
        ["preview", str(EXAMPLES / "garden.tmx"), "-o", str(tmp_path / "a.png")],
        standalone_mode=False,
    )
    with Image.open(tmp_path / "a.png") as image:
        lit = np.array(image.convert("L"))
    assert lit.shape == (192, 320) and lit[60, 128] > 1.5 * lit[180, 100]
