"""Layers, and rendering to a Surface with alpha."""

import numpy as np
import pygame
import pytest

import retrolight as rl

NAMES = ["sky", "hills", "world", "front"]


@pytest.mark.parametrize("options", [{}, {"overlap": "max"}, {"dither": "bayer4"}])
def test_each_layer_looks_as_it_would_with_only_its_own_lights(kit, options):
    lights = [
        rl.Light((20, 20)),
        rl.Light((60, 30), color="skyblue", layers=("hills", "world")),
        rl.Sun(layers="front", energy=0.4),
    ]
    strips = [kit.noise((24, 64), seed, holes=False) for seed in range(4)]
    canvas = kit.canvas(**options)
    canvas.lights, canvas.walls = lights, [pygame.Rect(40, 20, 4, 20)]
    for number, (name, strip) in enumerate(zip(NAMES, strips, strict=True)):
        with canvas.layer(name):
            canvas.blit(strip, (24 * number, 0))
    layered = kit.render(canvas)
    for number, name in enumerate(NAMES):
        alone = kit.canvas(**options)
        alone.blit(strips[number], (24 * number, 0))
        alone.walls = canvas.walls
        alone.lights = [light for light in lights if name in light.layers]
        kept = [light.layers for light in alone.lights]
        for light in alone.lights:
            light.layers = "world"
        columns = slice(24 * number, 24 * number + 24)
        assert (layered[:, columns] == kit.render(alone)[:, columns]).all(), name
        for light, layers in zip(alone.lights, kept, strict=True):
            light.layers = layers


def test_fills_and_surfaces_go_in_a_layer_and_the_world_covers_it(kit):
    canvas, patch = kit.canvas(), pygame.Surface((4, 4))
    patch.fill((194, 195, 199))
    dark = kit.luma(canvas)[0, 0]
    canvas.lights.append(rl.Sun(elevation=90))
    with canvas.layer("sky"):
        canvas.fill((194, 195, 199))
        with canvas.layer("world"):
            canvas.fill((194, 195, 199), (0, 0, 60, 60))
        canvas.blit(patch, (10, 10))
        canvas.fill((194, 195, 199), (20, 10, 4, 4))
    canvas.blit(patch, (70, 10))
    assert (kit.luma(canvas)[11, [5, 11, 21, 65, 71]] > dark).tolist() == [1, 0, 0, 0, 1]
    assert canvas.light_at((0, 0), "sky") < canvas.light_at((0, 0))


def test_bad_layers_are_refused():
    canvas = rl.Canvas((1, 1))
    with pytest.raises(rl.RetrolightError, match="layers"):
        rl.Light(layers=[1])
    with pytest.raises(rl.RetrolightError, match="at most 64"):
        for number in range(64):
            with canvas.layer(str(number)):
                pass


@pytest.mark.parametrize("lit", [True, False])
@pytest.mark.parametrize("pixel_size", [1, 2])
def test_what_was_left_clear_stays_clear(kit, lit, pixel_size):
    canvas, red = kit.canvas((8, 2), ambient=1, pixel_size=pixel_size), (255, 0, 77)
    out = pygame.Surface((8, 2), pygame.SRCALPHA)
    out.fill("white")
    canvas.fill((0, 0, 0, 0))
    canvas.blit(kit.block((2, 2), red), (2, 0), lit=lit)
    canvas.blit(kit.block((2, 2), (*red, 100)), (4, 0), lit=lit)
    canvas.render(out)
    assert [out.get_at((x, 0)).a for x in (0, 2, 6)] == [0, 255, 0]
    assert out.get_at((2, 0))[:3] == red
    assert np.abs(np.subtract(out.get_at((4, 0)), (*red, 100))).max() <= 4
    canvas.fill(red)
    canvas.render(out)
    assert out.get_at((0, 0)) == (*red, 255)
