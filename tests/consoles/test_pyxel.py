"""The exported module on the real Pyxel engine, which needs a process of its own."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import retrolight as rl
from emulators.scenes import around, export, make_cart, reference

EXAMPLES = Path(__file__).parents[2] / "examples"
SHEET = {1: (1, 1), 2: (2, 2), 33: (1, 1), 1024: (2, 1)}
SPRITES = "1,2:2x2,33,1024:2x1"

SCRIPT = """
import sys
import numpy as np, pyxel
pyxel.init(200, 200, headless=True)
pyxel.load({resource!r})
{make}
pyxel.cls(3)
{draws}
assert "pygame" not in sys.modules
{check}
np.save("screen.npy", np.ctypeslib.as_array(pyxel.screen.data_ptr()))
"""

TWO_FRAMES = """
import functools, os, runpy
import numpy as np, pyxel

def run(update, draw):
    frames = []
    for x in (-50, 300):
        pyxel.mouse_x = x
        draw()
        frames.append(np.array(pyxel.screen.data_ptr()))
    np.save(os.path.join({folder!r}, "frames.npy"), frames)

pyxel.init, pyxel.run = functools.partial(pyxel.init, headless=True), run
runpy.run_path({path!r}, run_name="__main__")
"""


def python(folder, script):
    (folder / "main.py").write_text(script)
    path = {"PYTHONPATH": str(EXAMPLES.parent)}
    subprocess.run([sys.executable, "main.py"], cwd=folder, env=os.environ | path, check=True)


def run(folder, resource, make, draws, check=""):
    python(folder, SCRIPT.format(resource=resource, make=make, draws="\n".join(draws), check=check))
    return np.load(folder / "screen.npy").reshape(200, 200)


@pytest.mark.parametrize("count", [8, 12])
def test_exported_module_matches_pygame_in_every_sector_flipped_and_not(tmp_path, count):
    source = make_cart(tmp_path / "game.pyxres", SHEET)
    report = export(
        source, tmp_path / "out.pyxres", sprites=SPRITES, faces=count, faces_on_sheet=True
    )
    assert "below their sprites, 1 packed" in report
    sprites = rl.load_sheet(source, sprites=SPRITES, faces=count)
    places = [(0, "0, 8, 0"), (1, "0, 16, 0"), (3, "1, 0, 0")]
    calls, draws = [], []
    rows = itertools.product(places, (1, -1), (1, -1))
    for (row, ((frame, place), across, down)), n in itertools.product(
        enumerate(rows), range(count)
    ):
        sprite, center = sprites[frame], (8 + 16 * n, 8 + 16 * row)
        lights = [around(*center, count)[(n * k) % count] for k in (1, 3)[: 1 + (row == 5)]]
        size = sprite.size[0] * across, sprite.size[1] * down
        calls.append(f"lighting.ndraw({center}, {place}, *{size}, 0, *{lights})")
        draws.append((sprite.flip(across < 0, down < 0), center, lights))
    check = "assert 'scipy' not in sys.modules"
    screen = run(tmp_path, "out.pyxres", "from lighting_out import lighting", calls, check)
    expected = reference((200, 200), 3, draws)
    assert (expected == 0).any(), "a ramp should reach the colour key"
    np.testing.assert_array_equal(screen, expected)


def test_baked_in_the_game_blt_follows_camera_clip_palette_and_rotation(tmp_path):
    source = make_cart(tmp_path / "game.pyxres", {0: (2, 2)})
    make = "from retrolight.pyxel import Lighting\nlighting = Lighting.bake(frame=16)"
    calls = [
        "pyxel.camera(-10, -20); pyxel.clip(0, 0, 60, 200); pyxel.pal(7, 8)",
        "lighting.lights = [(90, 0)]",
        "lighting.blt(0, 30, 0, 0, 0, 16, 16, 0, rotate=90)",
        "lighting.blt(40, 30, 0, 0, 0, 16, 16, 0)",
    ]
    sprite = rl.load(source, frame=16)
    draws = [(sprite.rotate(-90), (18, 58), [(100, 20)]), (sprite, (58, 58), [(100, 20)])]
    expected = reference((200, 200), 3, draws)
    expected[expected == 7] = 8
    expected[:, 60:] = 3
    np.testing.assert_array_equal(run(tmp_path, "game.pyxres", make, calls), expected)


@pytest.mark.parametrize("program", ["example", "exported"])
def test_example_and_a_module_exported_from_a_picture_run(tmp_path, program):
    path = EXAMPLES / "pyxel_torch.py"
    if program == "exported":
        export(EXAMPLES / "hero.png", tmp_path / "hero.pyxres", frame=16)
        path = tmp_path / "lighting_hero.py"
    python(tmp_path, TWO_FRAMES.format(path=str(path), folder=str(tmp_path)))
    left, right = np.load(tmp_path / "frames.npy")
    assert len(np.unique(left)) > 5 and (left != right).sum() > 100
