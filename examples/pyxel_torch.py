"""Light a Pyxel game: the mouse is a torch. Needs `pip install pyxel`."""

from pathlib import Path

import numpy as np
import pyxel

import retrolight as rl
from retrolight.pyxel import Lighting

hero = rl.load(Path(__file__).with_name("hero.png"), palette="pyxel")
key = max(set(range(16)) - set(hero.indices.flat))  # a colour to leave undrawn

# Fill image bank 0, as pyxel.load("game.pyxres") would.
pyxel.init(128, 64, title="retrolight")
pyxel.images[0].cls(key)
for y, x in np.argwhere(hero.pixels[..., 3]).tolist():
    pyxel.images[0].pset(x, y, hero.indices[y, x])

lighting = Lighting.bake(frame=16, transparent=key)  # each 16x16 cell is one shape


def draw():
    pyxel.cls(5)
    lighting.lights = [(pyxel.mouse_x, pyxel.mouse_y)]
    step = pyxel.frame_count // 6 % 4 * 16
    for place, (row, width) in enumerate([(32, 16), (0, 16), (16, 16), (32, -16)]):
        # The arguments of pyxel.blt: a negative width flips.
        lighting.blt(8 + place * 32, 24, 0, step, row, width, 16, key)
    lighting.torch(64, dark=2)
    pyxel.circ(pyxel.mouse_x, pyxel.mouse_y, 2, 10)


pyxel.run(lambda: None, draw)
