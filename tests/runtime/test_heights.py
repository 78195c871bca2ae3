"""Height shadows against a brute-force march from every pixel to the light."""

import numpy as np
import pygame
import pytest

import retrolight as rl
from retrolight.runtime.frame_light import with_height_shadows
from retrolight.runtime.planes import cut
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shadows import heights

AREA = pygame.Rect(0, 0, 160, 120)


def terrain(seed, bumps):
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:120, :160]
    height = bumps * np.sqrt(abs(np.sin(x * np.pi / 12) * np.sin(y * np.pi / 8)))
    for a, b, radius in random.uniform((0, 0, 4), (160, 120, 11), (12, 3)):
        height = np.maximum(height, np.sqrt((radius**2 - (x - a) ** 2 - (y - b) ** 2).clip(0)))
    height[20:30, 100:115] = 8
    return np.rint(height * heights.STEPS).astype(np.uint8)


def cast(lights, steps, area=AREA, scratch=None):
    field = heights.HeightField(steps, area, scratch or Scratch())
    return with_height_shadows([light._in_frame(area, 0, 1) for light in lights], field)


def marched(steps, dx, dy, rise):
    """Lit unless a pixel is above the ray to (x + dx, y + dy), which is `rise` higher."""
    height, (y, x) = steps / heights.STEPS, np.mgrid[:120, :160]
    count, lit = np.maximum(np.maximum(abs(dx), abs(dy)), 1), np.ones((120, 160), bool)
    around, slope = np.pad(height, 160, constant_values=-99), rise / np.hypot(dx, dy).clip(1)
    for step in range(1, 160):
        across, down = (np.rint(part * step / count).astype(int) for part in (dx, dy))
        ray = height + slope * np.hypot(across, down)
        lit &= (step >= count) | (around[y + down + 160, x + across + 160] <= ray + 1e-9)
    return lit


@pytest.mark.parametrize("bumps", [0, 2])
@pytest.mark.parametrize(("height", "radius"), [(26, 70), (12, 70), (6, 50), (40, 900)])
def test_point_lights_match_a_ray_march(height, radius, bumps):
    steps, (y, x) = terrain(height, bumps), np.mgrid[:120, :160]
    lights = cast([rl.Light(pos, radius, height) for pos in [(80, 60), (9, 99), (-9, 30)]], steps)
    agreement = []
    for each in lights:
        under = steps[each.y, each.x] / heights.STEPS if each.x >= 0 else 0
        raised = max(height, 2 * under)
        expected = marched(steps, each.x - x, each.y - y, raised - steps / heights.STEPS)
        box = each.window
        expected = expected[box.top : box.bottom, box.left : box.right]
        assert not expected.all()
        agreement += [*(each.height_visibility == expected).ravel()]
    assert np.mean(agreement) >= 0.99


@pytest.mark.parametrize("direction", [0, -45, 110, 200])
def test_the_sun_matches_a_ray_march(direction):
    steps = terrain(0, 2)
    (each,) = cast([rl.Sun(direction, 25)], steps)
    dx, dy = -1e4 * np.cos(np.radians(direction)), 1e4 * np.sin(np.radians(direction))
    expected = marched(steps, dx, dy, 1e4 * np.tan(np.radians(25)))
    assert (each.height_visibility == expected).mean() >= 0.99


def shadow_length(kit, sprite, light_height, x=20):
    canvas = kit.canvas(ambient=0, height_shadows=True)
    canvas.lights.append(rl.Light((x - 30, 33), 400, light_height))
    canvas.blit(sprite, (x, 30))
    return (~kit.render(canvas)[33, max(x + 6, 0) :].any(axis=1)).sum()


def test_shadows_grow_as_the_light_sinks(kit):
    post = kit.block((6, 6), height=np.full((6, 6), 8, np.float32))
    lengths = [shadow_length(kit, post, height) for height in (64, 32, 16)]
    assert lengths == pytest.approx([35 * 8 / 56, 35 * 8 / 24, 35], abs=1)
    assert shadow_length(kit, post, 16, x=-10) == pytest.approx(31, abs=1)  # from off screen


def test_an_upright_sprite_casts_its_shadow_from_its_feet(kit):
    assert shadow_length(kit, kit.block((6, 6)).upright(), 12) == pytest.approx(35, abs=1)


def test_an_upright_sprite_is_not_in_its_own_shadow(kit):
    frames = []
    for shadows in False, True:
        canvas = kit.canvas(height_shadows=shadows)
        canvas.lights.append(rl.Light((10, 50), height=10))
        canvas.blit(kit.block((12, 20)).upright(), (30, 30))
        frames.append(kit.render(canvas)[30:49, 30:42])
    assert (frames[0] == frames[1]).all()


def test_an_upright_sprite_receives_no_shadow_even_on_its_lowest_row(kit):
    canvas = kit.canvas(ambient=0, height_shadows=True)
    canvas.lights.append(rl.Light((5, 40), 200, 10))
    canvas.blit(kit.block((4, 30), height=np.full((30, 4), 20, np.float32)), (20, 20))
    canvas.blit(kit.block((4, 8), face=5).upright(), (40, 30))
    frame = kit.render(canvas).any(axis=2)
    assert frame[30:38, 41].all() and not frame[38, 41]


@pytest.mark.parametrize("radius", [70, 220, 5000])
def test_shadows_hold_still_as_the_view_scrolls(radius):
    steps, masks = terrain(0, 2), []
    for area in AREA, pygame.Rect(0, 0, 150, 113):
        (each,) = cast([rl.Light((30, 30), radius)], steps[: area.h, : area.w], area)
        masks.append(each.height_visibility[:100, :100])
    assert np.array_equal(*masks)


def test_lights_cast_the_same_shadows_together_as_alone():
    steps, scratch = terrain(1, 2), Scratch()
    lights = [rl.Light((14 * n, 11 * n), 40) for n in range(11)]
    for light, together in zip(lights, cast(lights, steps, AREA, scratch), strict=True):
        (alone,) = cast([light], steps, AREA, scratch)
        assert np.array_equal(alone.height_visibility, together.height_visibility)


@pytest.mark.parametrize("seed", range(3))
def test_a_shadow_depends_on_neither_the_radius_nor_the_other_lights(seed):
    steps, random, scratch = terrain(seed, 2), np.random.default_rng(seed), Scratch()
    rows = random.uniform((-20, -20, 30, 4), (180, 140, 190, 40), (13, 4)).tolist()
    cast([rl.Light((80, 60), 200, 0)] * 8, np.full_like(steps, 255) - steps, AREA, scratch)
    together = cast([rl.Light((x, y), *rest) for x, y, *rest in rows], steps, AREA, scratch)
    for (x, y, _, height), each in zip(rows, together, strict=True):
        (wide,) = cast([rl.Light((x, y), 5000, height)], steps)
        assert np.array_equal(
            wide.height_visibility[cut(each.window, AREA)], each.height_visibility
        )


@pytest.mark.parametrize("pos", [(-400, 50), (500, -400), (70, 700)])
def test_a_distant_light_matches_a_ray_march(pos):
    steps, (y, x) = terrain(2, 0), np.mgrid[:120, :160]
    height = np.hypot(*pos) / 2
    (each,) = cast([rl.Light(pos, 5000, height)], steps)
    expected = marched(steps, pos[0] - x, pos[1] - y, height - steps / heights.STEPS)
    assert not expected.all() and (each.height_visibility == expected).mean() >= 0.99


@pytest.mark.parametrize("far", [10**4, 10**7])
def test_a_light_from_very_far_along_a_diagonal_needs_only_the_rays_that_show(far):
    (each,) = cast([rl.Light((80 + far, 60 - far), 2 * far, far)], terrain(0, 0))
    assert each.height_visibility.mean() > 0.7


@pytest.mark.parametrize("stands", [False, True])
def test_a_light_passing_over_a_tall_sprite_stays_lit(kit, stands):
    y, x = np.mgrid[-24:24, -24:24] + 0.5
    dome = np.sqrt((24**2 - x * x - y * y).clip(0)).astype(np.float32) * 2
    canvas, light = kit.canvas(ambient=0), rl.Light(radius=45)
    canvas.lights.append(light)
    for light.pos in [(column, row) for column in range(20, 76, 4) for row in (32, 54)]:
        lit = []
        for canvas.height_shadows in False, True:
            canvas.fill("gray")
            canvas.blit(kit.block((48, 48), height=dome, stands=stands), (24, 8))
            lit.append(kit.render(canvas).any(axis=2).sum())
        assert lit[1] > lit[0] / 3
