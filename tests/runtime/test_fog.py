import numpy as np
import pygame

import retrolight as rl


def test_visible_remembered_and_unseen(kit):
    canvas = kit.canvas(ambient=1)
    canvas.walls.append(pygame.Rect(40, -99, 4, 300))
    fog = canvas.fog = rl.Fog((10, 30), radius=200, memory=0.4)
    assert fog.sees((30, 5)) and not fog.sees((60, 5))
    first = kit.luma(canvas)
    assert (first[:, :44] > 190).all() and (first[:, 44:] == 0).all()
    assert fog.sees((30, 5)) and not fog.sees((60, 5)) and not fog.remembers((60, 5))
    fog.pos = (80, 30)
    assert fog.sees((60, 5))
    second = kit.luma(canvas)
    assert (second[:, 40:] > 190).all() and (second[:, :40] > 20).all() and second[0, 0] < 130
    assert fog.remembers((30, 5)) and not fog.sees((30, 5))
    fog.forget()
    assert (kit.luma(canvas)[:, :40] == 0).all()


def test_memory_is_fixed_to_the_world_and_hides_glow(kit):
    canvas = kit.canvas(ambient=1)
    canvas.fog = rl.Fog((-256, -256), radius=10, memory=0.3)
    kit.render(canvas)
    canvas.fog.pos, canvas.camera = (900, 900), (-300, -290)
    canvas.fill("white", lit=False)
    shown = kit.luma(canvas)
    assert 0 < shown[34, 44] < 200 and shown[34, 34] > 0 == shown[34, 33] == shown[25, 35]


def test_an_upright_sprite_is_seen_whole_if_its_feet_are(kit):
    canvas = kit.canvas(ambient=1)
    canvas.fog = rl.Fog((48, 60), radius=12)
    canvas.blit(kit.block((4, 40)).upright(), (46, 15))
    shown = kit.luma(canvas)
    assert shown[15, 47] > 190 and shown[15, 44] == 0


def test_memory_is_every_disc_that_was_seen_across_pages(art):
    canvas = rl.Canvas((301, 290), ambient=1)
    canvas.camera, canvas.fog = (-27, -19), rl.Fog(memory=1)
    canvas.fill("white")
    y, x = np.mgrid[-19:271, -27:274]
    seen = np.zeros(x.shape, bool)
    for left, top, radius in np.random.default_rng(0).integers(
        [-30, -30, 0], [280, 280, 50], (25, 3)
    ):
        canvas.fog.pos, canvas.fog.radius = (int(left), int(top)), int(radius)
        seen |= (x - left) ** 2 + (y - top) ** 2 <= radius**2 + radius
        assert canvas.fog.remembers((int(left), int(top)))
    assert ((art.luma(canvas) > 0) == seen).all()
