"""Textures, penumbras, a sun's shadows, silhouettes as walls, and walls that change."""

import math

import numpy as np
import pygame
import pytest
from pygame import Rect

import retrolight as rl
from retrolight.runtime.shadows.shapes import WallShapes
from retrolight.runtime.shadows.visibility import Sight
from retrolight.runtime.shadows.walls import Walls

VIEW = Rect(0, 0, 96, 64)


def reached(kit, light, walls):
    canvas = kit.canvas(ambient=0)
    canvas.walls, canvas.lights = walls, [light]
    return kit.render(canvas).any(axis=2), canvas


@pytest.mark.parametrize("direction", [-90, -50, 20, 180])
def test_a_suns_shadow_is_the_wall_dragged_along_its_direction(kit, direction):
    wall, (y, x) = Rect(40, 24, 14, 9), np.mgrid[:64, :96] + 0.5002
    lit, canvas = reached(kit, rl.Sun(direction, shadow_length=17), [wall])
    dx, dy = math.cos(math.radians(direction)), -math.sin(math.radians(direction))
    covered = [
        (abs(x - t * dx - 47) < 7) & (abs(y - t * dy - 28.5) < 4.5) for t in np.linspace(0, 17, 400)
    ]
    expected = ~np.any(covered, axis=0) | covered[0]
    assert (lit != expected).sum() <= 4 and not expected.all()
    dark = tuple(np.argwhere(~expected & ~lit)[20][::-1].tolist())
    assert canvas.light_at(dark) == 0 < canvas.light_at((0, 0))


def test_an_endless_shadow_keeps_the_moon_out_of_a_cave(kit):
    roof = [Rect(30, -900, 900, 40)]
    lit, canvas = reached(kit, rl.Sun(-90, shadow_length=math.inf), roof)
    assert lit[:, :30].all() and not lit[:, 30:].any()
    for x in 5, 20:  # the shadow stays in the world as the view moves
        canvas.camera = (x, x)
        canvas.fill("white")
        assert kit.render(canvas).any(axis=2).sum() == (30 - x) * 64
    assert reached(kit, rl.Sun(-90), roof)[0].all()


def test_sprites_and_masks_cast_the_shadow_of_their_pixels(kit):
    light, mask = rl.Light((10, 30), 900, 90), pygame.Mask((12, 20))
    mask.draw(pygame.Mask((4, 20), fill=True), (0, 0))
    mask.draw(pygame.Mask((12, 3), fill=True), (0, 17))
    expected = reached(kit, light, [Rect(40, 20, 4, 20), Rect(40, 37, 12, 3)])[0]
    surface = mask.to_surface(unsetcolor=(0, 0, 0, 0))
    actor = pygame.sprite.Sprite()
    actor.image, actor.rect = surface, Rect(40, 20, 12, 20)
    for wall in (mask, (40, 20)), (rl.load(surface), actor.rect), actor:
        assert (reached(kit, light, [wall])[0] == expected).all()
    _, canvas = reached(kit, light, [(mask, (40, 20))])
    mask.clear()
    assert kit.render(canvas).any(axis=2).all()


def test_a_mask_of_any_size_is_covered_exactly():
    solid = (np.random.default_rng(0).random((30, 50)) < 0.6).repeat(5, 0).repeat(3, 1)[:, :131]
    mask = pygame.Mask(solid.shape[::-1])
    for y, x in np.argwhere(solid).tolist():
        mask.set_at((x, y))
    for expected in solid, ~solid:
        covered = np.zeros((150, 200), int)
        for x, y, width, height in WallShapes([mask]).within(Rect(0, 0, 200, 150), 1)[0]:
            covered[y : y + height, x : x + width] += 1
        assert (covered[:, :131] == expected).all() and not covered[:, 131:].any()
        mask.invert()


@pytest.mark.parametrize("seed", range(6))
def test_walls_that_change_cast_what_new_ones_would(seed):
    random, area = np.random.default_rng(seed), Rect(0, 0, 300, 200)
    boxes = np.hstack([random.integers(0, 280, (40, 2)), random.integers(2, 50, (40, 2))])
    walls = [*map(Rect, boxes.tolist()), [(100, 100), (150, 110), (120, 160)]]
    sights = [
        Sight(x, y, box := Rect(x - 60, y - 60, 121, 121), box.clip(area))
        for x, y in random.integers(0, 200, (8, 2)).tolist()
    ]
    followed = Walls()
    for step in range(12):
        walls[random.integers(40)].move_ip(*random.integers(-9, 10, 2).tolist())
        if step % 4 == 3:
            walls[-1] = [(x + 3, y) for x, y in walls[-1]]
        fresh = Walls()
        for tracker in followed, fresh:
            tracker.update(walls)
        for sight, *both in zip(
            sights, *(n.visible(sights) for n in (followed, fresh)), strict=True
        ):
            assert np.array_equal(*(each.mask(sight.window, np.True_) for each in both))


def test_a_penumbra_widens_with_distance_from_the_wall():
    walls = Walls()
    walls.update([Rect(30, 32, 2, 40)])
    (soft,) = walls.shadows([(Sight(10, 32, VIEW, VIEW), 4)])
    partial = ((soft.share > 0) & (soft.share < 255)).sum(axis=0)
    assert not partial[:30].any()
    for x in 50, 90:  # similar triangles: the source's width, seen past the corner
        assert partial[x] == pytest.approx(8 * (x - 31) / 21, abs=2.5)


def test_a_soft_light_beside_a_wall_does_not_shine_through_it():
    walls = Walls()
    walls.update([Rect(30, -50, 2, 200)])
    (soft,) = walls.shadows([(Sight(28, 32, VIEW, VIEW), 9)])
    assert (soft.share[:, :30] == 255).all() and not soft.share[:, 32:].any()


def test_a_soft_light_has_shades_between_light_and_shadow(kit):
    def column(softness):
        canvas = kit.canvas(ambient=0, bands=None)
        canvas.walls = [Rect(30, 32, 2, 40)]
        canvas.lights = [rl.Light((10, 32), 900, 900, "white", 1, softness=softness)]
        return kit.luma(canvas)[:, 80]

    hard, soft = column(0), column(5)
    assert (soft[:15] == hard[:15]).all() and not soft[50:].any()
    assert ((soft > 0.1 * hard.max()) & (soft < 0.85 * hard.max())).sum() >= 8


@pytest.mark.parametrize("direction", [0, 90, 180])
def test_a_texture_shapes_a_light_and_turns_with_it(kit, direction):
    panes = np.random.default_rng(0).random((7, 7)) < 0.5
    texture = pygame.surfarray.make_surface(panes.T[..., None].repeat(3, 2) * 255)
    options = {"pos": (40, 31), "radius": 32, "height": 90, "energy": 9}
    plain = reached(kit, rl.Light(**options), [])[0][:63, 9:72]
    lit, canvas = reached(kit, rl.Light(**options, texture=texture, direction=direction), [])
    expected = np.rot90(panes, direction // 90).repeat(9, 0).repeat(9, 1)
    assert (lit[:63, 9:72] == plain & expected).all()
    assert (canvas.light_at((40, 31)) > 0) == panes[3, 3]


def glowing_scene(kit, **options):
    canvas = kit.canvas(ambient=0, **options)
    canvas.glow_radius = 40
    canvas.fill((255, 163, 0), (24, 24, 16, 16), lit=False)
    return canvas


@pytest.mark.parametrize("options", [{}, {"dither": "bayer4", "overlap": "max"}])
def test_glowing_pixels_light_what_is_near_and_walls_stop_them(kit, options):
    canvas = glowing_scene(kit, **options)
    row = kit.luma(canvas)[30:34].mean(axis=0)
    assert row[42:46].mean() > row[60:64].mean() > 0 and not row[84:].any()
    red, _, blue = kit.render(canvas)[28:36, 42:50].mean(axis=(0, 1))
    assert red > blue
    canvas.walls = [Rect(50, -100, 2, 300)]
    behind = kit.luma(canvas)
    assert behind[32, 44] > 0 and not behind[:, 54:].any()


def test_a_face_is_brighter_when_it_looks_toward_the_glow(kit):
    def brightness(face, pos):
        canvas = glowing_scene(kit, bands=None)
        canvas.blit(kit.block((4, 4), face=face), pos)
        return kit.luma(canvas)[pos[1] : pos[1] + 4, pos[0] : pos[0] + 4].mean()

    assert brightness(5, (54, 30)) > brightness(1, (54, 30))
    assert brightness(3, (30, 54)) > brightness(7, (30, 54))


def test_glow_comes_from_off_screen_and_from_sparks_but_keeps_to_the_world_layer(kit):
    canvas = kit.canvas(ambient=0)
    canvas.glow_radius = 40
    canvas.blit(kit.block((16, 16)).glowing(), (-24, 0))
    canvas.fill("white", (80, 50, 3, 3), pygame.BLEND_RGB_ADD, lit=False)
    with canvas.layer("sky"):
        canvas.fill("white", (0, 12, 8, 4))
        canvas.fill("white", (60, 0, 16, 8), lit=False)
    lit = kit.luma(canvas) > 0
    assert lit[6, 2] and lit[51, 78] and not lit[14, 2] and not lit[10, 68]


def test_the_gpu_agrees_on_textures_penumbras_and_glow(kit):
    if not kit.gpu:
        pytest.skip("compares the GPU with the CPU")
    frames = []
    for each in kit, type(kit)(kit.palette, False):
        canvas = each.canvas()
        canvas.blit(kit.noise((96, 64)).glowing((255, 0, 77)))
        canvas.glow_radius, canvas.walls = 24, [Rect(50, 20, 4, 14)]
        texture = kit.block((4, 2), (200, 200, 200))
        canvas.lights = [rl.Light((30, 30), softness=4), rl.Light((70, 40), texture=texture)]
        frames.append(each.render(canvas))
    assert (abs(frames[0] - frames[1]).max(axis=2) > 4).mean() < 0.1
