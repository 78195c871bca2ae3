import tracemalloc

import numpy as np
import pygame
import pytest

import retrolight as rl
from retrolight.runtime.shading import light_tables
from retrolight.runtime.shading.palette import amounts
from retrolight.runtime.sources import cone_box
from tests import formulas


def test_lights_that_keep_changing_do_not_grow_the_caches(kit, monkeypatch):
    monkeypatch.setattr(light_tables, "_PIXELS", 20_000)
    monkeypatch.setattr(light_tables, "_SEEN", 16)
    canvas, light, held = kit.canvas(), rl.Light((40, 30), 30), []
    canvas.lights.append(light)
    tracemalloc.start()
    for frame in range(300):
        light.height = 30 + frame // 3  # each height three times, so that it is kept
        kit.render(canvas)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] - held[60] < 100_000


@pytest.mark.parametrize("radius", [400, 2000, 100_000])
def test_a_huge_light_that_moves_follows_the_formula(kit, radius):
    canvas, sprite = kit.canvas((150, 40)), kit.noise((150, 40), holes=False)
    canvas.lights = [light := rl.Light(radius=radius, height=radius / 3)]
    canvas.blit(sprite)
    for step in range(8):  # its table is kept from the fourth frame on
        light.pos = (75 - step**2 * radius / 60, 20 + step * 31)
        error = abs(kit.render(canvas) - formulas.picture(canvas, sprite)).max(axis=2)
        assert (error <= 1).mean() > 0.98


def test_a_huge_light_is_not_worked_out_again_as_it_moves(monkeypatch, art):
    areas, table = [], amounts.table
    monkeypatch.setattr(amounts, "table", lambda *given: areas.append(given[-1]) or table(*given))
    canvas = rl.Canvas((160, 90), "pico8")
    canvas.lights = [light := rl.Light(radius=1000)]
    for frame in range(100):
        light.pos = (frame, 40)
        art.render(canvas)
    assert sum(area.w * area.h for area in areas) < 15 * 160 * 90


def test_the_box_around_a_spot_holds_all_of_its_light():
    y, x = np.mgrid[-31:32, -31:32]
    for direction, spread in np.random.default_rng(0).uniform((-720, 1), (720, 359), (200, 2)):
        light = rl.Light(radius=30, direction=direction, spread=spread)
        lit = formulas.incident(light, x, y).strength > 0
        box = pygame.Rect(cone_box(30, direction, spread))
        assert box.collidepoint(x[lit].min(), y[lit].min())
        assert box.collidepoint(x[lit].max(), y[lit].max())


def test_only_a_light_that_pulses_has_its_size_rounded(art):
    canvas, pulsing = rl.Canvas((60, 40), bands=None), rl.Light((30, 20))
    canvas.fill("white")

    def picture(light):
        canvas.lights = [light]
        return art.render(canvas)

    for step in range(10):
        pulsing.radius, pulsing.height = 21.2 + step, 17.4 + step
        last = picture(pulsing)
    assert (last == picture(rl.Light((30, 20), 30, 26.5))).all()
    assert (last != picture(rl.Light((30, 20), 30.2, 26.4))).any()


@pytest.mark.parametrize(("radius", "flicker"), [(40, 0), (40, 0.3), (900, 0)])
def test_a_spot_that_turns_is_lit_as_a_new_one_would_be(kit, radius, flicker):
    sprite, options = kit.noise((96, 64), holes=False), {"spread": 80, "flicker": flicker}
    canvas, light = kit.canvas(), rl.Light(radius=radius, **options)
    canvas.lights = [light]
    canvas.blit(sprite)
    for step in range(12):
        light.pos, light.direction, light.energy = (30 + 3 * step, 30), 47 * step, 1 + step / 4
        fresh = kit.canvas()
        fresh.lights = [rl.Light(light.pos, radius, 26, light.color, light.energy, **options)]
        fresh.lights[0].direction = light.direction
        fresh.blit(sprite)
        picture = kit.render(canvas)
        assert (picture == kit.render(fresh)).all()
        if not flicker:
            assert (abs(picture - formulas.picture(canvas, sprite)).max(axis=2) <= 1).mean() > 0.99


def test_a_wide_spot_can_turn_from_a_whole_table_to_tiles():
    """Its outer tiles then reach past the table of the round light that it is cut from."""
    canvas, fresh = (rl.Canvas((320, 180), "pico8") for _ in range(2))
    canvas.lights = [spot := rl.Light((160, 90), radius=400, spread=160)]
    screen, expected = pygame.Surface(canvas.size), pygame.Surface(canvas.size)
    canvas.fill("white")
    for direction in 45, 44, 46, 43, 0:
        spot.direction, spot.pos = direction, (160, 90) if direction else (100, 400)
        for _ in range(6):
            canvas.render(screen)
    fresh.lights = [spot]
    fresh.fill("white")
    fresh.render(expected)
    assert screen.get_buffer().raw == expected.get_buffer().raw
