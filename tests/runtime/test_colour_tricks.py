"""Added light, fades, remapped colours and a change of palette."""

import numpy as np
import pygame
import pytest

import retrolight as rl

PICO = rl.Palette.load("pico8")
RED, BLUE, GREEN = (255, 0, 77), (41, 173, 255), (0, 228, 54)


def on_palette(pixels, palette=PICO):
    return (palette.colors[palette.nearest(pixels.astype(np.uint8))] == pixels).all()


def test_an_unlit_additive_blit_is_added_after_the_light(kit):
    canvas, fire = kit.canvas(), kit.noise(holes=False).surface
    canvas.lights = [rl.Light((0, 0), 30)]
    expected = kit.render(canvas)
    expected[5:25, 5:29] += pygame.surfarray.array3d(fire).swapaxes(0, 1)
    expected[:9, :9] += (40, 20, 0)
    expected = expected.clip(0, 255)
    canvas.blit(fire, (5, 5), special_flags=pygame.BLEND_RGB_ADD, lit=False)
    canvas.fill((40, 20, 0), (0, 0, 9, 9), pygame.BLEND_RGB_ADD, lit=False)
    if kit.palette:
        expected = PICO.colors[PICO.nearest(expected.astype(np.uint8))]
    assert (kit.render(canvas) == expected).all()


def test_added_light_is_hidden_by_what_is_drawn_over_it(kit):
    canvas = kit.canvas()
    before = kit.render(canvas)
    canvas.blit(kit.noise(), (5, 5), special_flags=pygame.BLEND_RGB_ADD, lit=False)
    canvas.blit(kit.block((40, 40)))
    assert (kit.render(canvas) == before).all()


@pytest.mark.parametrize("end", [-1, 1])
def test_a_fade_moves_every_pixel_one_way_and_ends_on_one_colour(kit, end):
    canvas = kit.canvas()
    canvas.lights = [rl.Light((30, 30))]
    canvas.blit(kit.noise((96, 64)).glowing(RED))
    frames = []
    for step in range(11):
        canvas.fade = end * step / 10
        frames.append(kit.render(canvas))
    brightness = [frame.mean() * end for frame in frames]
    assert brightness == sorted(brightness) and len(set(brightness)) > 5
    last = {-1: (0, 0, 0), 1: (255, 241, 232) if kit.palette else (255, 255, 255)}[end]
    assert (frames[-1] == last).all()
    assert not kit.palette or all(map(on_palette, frames))


def test_a_fade_takes_locked_colours_too(art):
    canvas = rl.Canvas((1, 1), PICO.edit(lock=[8]))
    canvas.fill(RED)
    canvas.fade = -1
    assert not art.render(canvas).any()


def test_remapped_colours_cycle(kit):
    canvas = kit.canvas((3, 1), ambient=1)
    for x, color in enumerate([RED, BLUE, GREEN]):
        canvas.fill(color, (x, 0, 1, 1), lit=x != 1)
    canvas.remap = {RED: BLUE, BLUE: RED}
    assert kit.render(canvas)[0].tolist() == [list(BLUE), list(RED), list(GREEN)]
    canvas.remap = None
    assert kit.render(canvas)[0].tolist() == [list(RED), list(BLUE), list(GREEN)]


def test_a_palette_remaps_by_index(palette_kit):
    canvas = palette_kit.canvas((1, 1), ambient=1)
    canvas.fill(RED)
    canvas.remap = {8: 12}
    assert tuple(palette_kit.render(canvas)[0, 0]) == BLUE
    canvas.remap = "db16"
    assert (palette_kit.render(canvas)[0, 0] == rl.Palette.load("db16").colors[8]).all()
    canvas.remap = "db32"
    with pytest.raises(rl.RetrolightError, match="16 colours"):
        palette_kit.render(canvas)


@pytest.mark.parametrize("palette", ["db32", None])
def test_an_assigned_palette_lights_like_a_new_canvas(kit, palette):
    changed, fresh = kit.canvas(), rl.Canvas((96, 64), palette, gpu=kit.gpu)
    changed.blit(kit.noise(seed=4))
    changed.palette = palette
    assert not palette or on_palette(kit.render(changed), changed.palette)
    for canvas in changed, fresh:
        canvas.lights = [rl.Light((30, 30))]
        canvas.fill(BLUE)
        canvas.blit(kit.noise(), (20, 20))
    assert (kit.render(changed) == kit.render(fresh)).all()


def test_a_translucent_layer_of_tiles_is_each_tile_mixed_and_snapped(palette_kit):
    floor, tile = palette_kit.noise((96, 64), holes=False), palette_kit.noise((8, 8), 1).fade(140)
    canvas, plain = palette_kit.canvas(ambient=1), pygame.Surface((96, 64))
    canvas.blit(floor)
    canvas.blit(rl.TileMap([tile], np.zeros((8, 12), int)))
    plain.blit(floor.surface, (0, 0))
    plain.blits([(tile.surface, (8 * x, 8 * y)) for x, y in np.ndindex(12, 8)])
    expected = PICO.colors[PICO.nearest(pygame.surfarray.array3d(plain).swapaxes(0, 1))]
    assert (palette_kit.render(canvas) == expected).all(axis=2).mean() > 0.98
