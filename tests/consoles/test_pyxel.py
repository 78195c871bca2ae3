"""The exported module on the real Pyxel engine, which needs a process of its own."""

import itertools
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import retrolight as rl
from emulators.scenes import around, darkened, export, make_cart, reference, torch_steps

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
    for x in (0, 127):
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
    check = "assert 'retrolight' not in sys.modules"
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


def test_bltm_lights_each_tile_as_blt_does_under_any_camera_and_flip(tmp_path):
    export(make_cart(tmp_path / "game.pyxres", SHEET), tmp_path / "out.pyxres")
    script = """
random = np.random.default_rng(0)
for n in range(1600):
    pyxel.tilemaps[0].pset(n % 40, n // 40, (int(random.integers(4)), int(random.integers(2))))
def shot(draw, *arguments):
    pyxel.cls(3)
    draw(*arguments)
    return bytes(pyxel.screen.data_ptr())
for _ in range(60):
    pyxel.camera(*random.integers(-70, 70, 2).tolist())
    pyxel.clip(*random.integers(0, 60, 2).tolist(), 130, 110)
    x, y, u, v = (random.integers(-60, 160, 4) / 2).tolist()
    arguments = x, y, 0, u, v, *random.integers(-250, 250, 2).tolist(), 0
    assert shot(lighting.bltm, *arguments) == shot(pyxel.bltm, *arguments), arguments
pyxel.camera(), pyxel.clip()
lighting.lights = [(90, 70), (20, 150, 60)]
def by_tile():
    for n in range(625):
        u, v = pyxel.tilemaps[0].pget(n % 25, n // 25)
        lighting.blt(n % 25 * 8, n // 25 * 8, 0, u * 8, v * 8, 8, 8, 0)
whole = 0, 0, 0, 0, 0, 2048, 2048, 0
assert shot(pyxel.bltm, *whole) != shot(lighting.bltm, *whole) == shot(by_tile)
"""
    run(tmp_path, "out.pyxres", "from lighting_out import lighting", [script])


@pytest.mark.parametrize("dark", [None, 1.5])
def test_torch_is_the_plain_formula_under_a_camera_clip_and_palette(tmp_path, dark):
    source = make_cart(tmp_path / "game.pyxres")
    export(source, tmp_path / "out.pyxres")
    calls = [
        "for y in range(200): pyxel.rect(0, y, 200, 1, y % 16)",
        "pyxel.camera(5000, -321); pyxel.clip(9, 20, 170, 150); pyxel.pal(0, 8)",
        "lighting.lights = [(5060, -251), (5110, -221, 41), (9000, 0)]",
        f"lighting.torch(57, {dark})",
    ]
    screen = run(tmp_path, "out.pyxres", "from lighting_out import lighting", calls)
    expected = np.indices((200, 200))[0] % 16
    steps, margin = torch_steps((200, 200), [(60, 70, 57), (110, 100, 41)], dark)
    expected[20:170, 9:179] = darkened(expected, rl.Palette.load(source), steps)[20:170, 9:179]
    np.testing.assert_array_equal(screen[margin > 0.01], expected[margin > 0.01])


def test_a_packaged_game_needs_nothing_but_pyxel(tmp_path, monkeypatch):
    (game := tmp_path / "game").mkdir()
    monkeypatch.chdir(game)
    report = export(make_cart(tmp_path / "art.pyxres"), Path("assets", "lit.pyxres"))
    assert "`from assets.lighting_lit import lighting`" in report
    (game / "main.py").write_text(f"""
import sys
sys.modules.update(dict.fromkeys(["retrolight", "numpy", "scipy", "pygame", "PIL"]))
import pyxel
from assets.lighting_lit import lighting
pyxel.init(64, 64, headless=True)
pyxel.load("assets/lit.pyxres")
lighting.lights = [(9, 9)]
lighting.bltm(0, 0, 0, 0, 0, 64, 64)
lighting.blt(0, 0, 0, 16, 0, 16, 16, 0)
lighting.torch(20)
open({str(tmp_path / "screen")!r}, "wb").write(bytes(pyxel.screen.data_ptr()))
""")
    for arguments in ["package", "game", "game/main.py"], ["play", "game.pyxapp"]:
        subprocess.run([sys.executable, "-m", "pyxel", *arguments], cwd=tmp_path, check=True)
    assert len(set((tmp_path / "screen").read_bytes())) > 5


def test_a_module_exported_by_version_1_still_lights_its_sprites(tmp_path):
    zipfile.ZipFile(Path(__file__).with_name("version1.zip")).extractall(tmp_path)
    calls = [
        "lighting.ndraw((8, 8), 0, 16, 0, 16, 16, 0, (99, 8))",
        "pyxel.blt(16, 0, 0, 16, 0, 16, 16, 0)",
    ]
    old = run(tmp_path, "lit.pyxres", "from lighting_lit import lighting", calls)
    assert 50 < (old[:16, :16] != old[:16, 16:32]).sum() < 200


@pytest.mark.parametrize("program", ["example", "exported"])
def test_example_and_a_module_exported_from_a_picture_run(tmp_path, program):
    path = EXAMPLES / "pyxel_torch.py"
    if program == "exported":
        export(EXAMPLES / "hero.png", tmp_path / "hero.pyxres", frame=16)
        path = tmp_path / "lighting_hero.py"
    python(tmp_path, TWO_FRAMES.format(path=str(path), folder=str(tmp_path)))
    left, right = np.load(tmp_path / "frames.npy")
    assert len(np.unique(left)) > 5 and (left != right).sum() > 100
