"""A game with baked art runs where there is nothing but NumPy, Pillow and pygame."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
ONLY_THREE = """
import sys

class Refuse:
    def find_spec(self, name, path=None, target=None):
        top = name.partition(".")[0]
        allowed = {"numpy", "PIL", "pygame", "retrolight", *sys.stdlib_module_names}
        if top not in allowed and not top.startswith("_"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Refuse())
"""
GAME = """
import math, sys, pygame, retrolight as rl
level, pot, hero = rl.load_map("level.tmj"), rl.load("pot.png"), pygame.image.load("hero.png")
for palette in "db32", None:
    canvas, screen = rl.Canvas((96, 64), palette, auto_normals=True), pygame.Surface((96, 64))
    canvas.prepare([hero], "normals.npz")
    canvas.lights = [rl.Light((30, 30), softness=3, texture=pot), rl.Sun(shadow_length=math.inf)]
    canvas.walls, canvas.fog = [level, (pot, (60, 9))], rl.Fog((30, 30))
    canvas.glow_radius, canvas.fade, canvas.time = 20, -0.1, 0
    with canvas.layer("far"):
        canvas.blit(level)
    canvas.blit(pot.rotate(9).scale((30, 20)), (60, 9), lit=False)
    canvas.blit(pygame.transform.flip(hero, True, False), (9, 9))
    canvas.render(screen)
    sys.stdout.buffer.write(pygame.image.tobytes(screen, "RGB"))
"""


def test_it_shows_the_same_picture_without_the_other_packages(tmp_path):
    for name in "pot.png", "hero.png", "tiles.png":
        shutil.copy(ROOT / "examples" / name, tmp_path)
    size = {"tilewidth": 16, "tileheight": 16}
    tileset = {"firstgid": 1, "name": "tiles", "image": "tiles.png", **size}
    layer = {"type": "tilelayer", "name": "floor", "width": 2, "height": 2, "data": [1, 1, 2, 1]}
    level = {"orientation": "orthogonal", "width": 2, "height": 2, **size}
    level |= {"type": "map", "tilesets": [tileset], "layers": [layer]}
    (tmp_path / "level.tmj").write_text(json.dumps(level), "utf-8")

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(ROOT), "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    run("-m", "retrolight", "bake", "pot.png", "level.tmj")
    at_home = run("-c", GAME)
    assert len(set(at_home)) > 50 and run("-c", ONLY_THREE + GAME) == at_home


def test_nothing_else_is_required_in_a_browser():
    required = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"][
        "dependencies"
    ]
    everywhere = {each.partition(">")[0] for each in required if "!= 'emscripten'" not in each}
    assert everywhere == {"numpy", "pillow", "pygame-ce"}
