"""The glow is worked out over as little as it reaches, and kept. Neither may show."""

import numpy as np
import pygame
import pytest

import retrolight as rl


def draw(canvas, floor, embers):
    canvas.fill("black")
    canvas.blit(floor, (-20, -20))
    for color, rect, flags in embers:
        canvas.fill(color, rect, flags, lit=False)


@pytest.mark.parametrize("radius", [6, 40, 90])
def test_a_far_glow_changes_nothing_near_another(art, radius):
    floor, frames = art.noise((520, 200), holes=False), []
    near = [("orange", (61, 70, 9, 7), 0), ("cyan", (50, 40, 3, 3), pygame.BLEND_RGB_ADD)]
    for far in [], [("white", (440, -40, 9, 240), 0)]:
        canvas = rl.Canvas((460, 150), ambient=0, bands=None)
        canvas.glow_radius, canvas.walls = radius, [pygame.Rect(80, 50, 6, 30)]
        draw(canvas, floor, near + far)
        frames.append(art.render(canvas)[:, :240])
    assert frames[0][66:70, 61:70].any() and (frames[0] == frames[1]).all()


def test_a_canvas_with_a_past_shows_what_a_new_one_does(art):
    random, floor = np.random.default_rng(0), art.noise((200, 140), holes=False)
    used = rl.Canvas((120, 80), ambient=0.1)
    state = {"camera": (0, 0), "radius": 30, "wall": 70, "ember": 40, "color": "red", "flags": 0}
    choices = {
        "camera": [(0, 0), (3, 1), (45, 30), (95, 0)],
        "radius": [0, 30, 31, 70],
        "wall": [55, 70],
        "ember": [-30, 40, 41, 200],
        "color": ["red", "blue"],
        "flags": [0, pygame.BLEND_RGB_ADD],
    }
    for name in random.choice(list(choices), 60):
        state[name] = choices[name][random.integers(len(choices[name]))]
        frames = []
        for canvas in used, rl.Canvas((120, 80), ambient=0.1):
            canvas.camera, canvas.glow_radius = state["camera"], state["radius"]
            canvas.walls = [pygame.Rect(state["wall"], 20, 4, 40)]
            draw(canvas, floor, [(state["color"], (state["ember"], 35, 8, 8), state["flags"])])
            frames.append(art.render(canvas))
        assert (frames[0] == frames[1]).all(), state
