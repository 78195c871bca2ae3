"""`ndraw` against the method as it was published: one pixel at a time."""

import itertools
import math

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retrolight as rl
from retrolight import faces

POINTS = st.tuples(st.integers(-20, 60), st.integers(-20, 60))


def drawn(sprite, center, *lights, **options):
    screen = pygame.Surface((40, 40))
    screen.fill((1, 2, 3))
    rl.ndraw(screen, sprite, center, *lights, **options)
    return pygame.surfarray.array3d(screen).swapaxes(0, 1)


def by_hand(sprite, center, lights):
    frame, count = np.full((40, 40, 3), (1, 2, 3)), sprite.face_count
    palette, (width, height) = sprite.palette, sprite.size
    for (row, column), face in np.ndenumerate(sprite.faces):
        x, y = center[0] - width // 2 + column, center[1] - height // 2 + row
        if not (0 <= x < 40 and 0 <= y < 40 and sprite.pixels[row, column, 3]):
            continue
        vote = 0
        for light in lights:
            if face and light != center:
                angle = math.atan2(center[1] - light[1], light[0] - center[0])
                apart = (math.floor(angle * count / math.tau + 0.5) - (int(face) - 1)) % count
                vote += np.sign(count / 4 - min(apart, count - apart))
        index = sprite.indices[row, column]
        index = palette.lighter[index] if vote > 0 else palette.darker[index] if vote else index
        frame[y, x] = palette.colors[index]
    return frame


@pytest.mark.parametrize("count", [8, 12, 16])
def test_matches_the_published_method(art, count):
    sprite = art.noise((9, 12), face_count=count)

    @given(POINTS, st.lists(POINTS, max_size=4))
    def check(center, lights):
        assert (drawn(sprite, center, *lights) == by_hand(sprite, center, lights)).all()

    check()


def test_flipped_sprite_is_lit_from_the_same_side(art):
    sprite = art.noise((10, 10))
    mirrored = drawn(sprite.flip(x=True), (20, 20), (50, 10))
    assert (mirrored == drawn(sprite, (20, 20), (-10, 10))[:, ::-1]).all()


def test_a_light_behind_a_wall_has_no_vote(art):
    sprite, walls = art.noise(), [pygame.Rect(40, 0, 4, 40)]
    both = drawn(sprite, (20, 20), (60, 20), (20, 0), walls=walls)
    assert (both == drawn(sprite, (20, 20), (20, 0))).all()
    walls[0].y = 100
    assert (both != drawn(sprite, (20, 20), (60, 20), (20, 0), walls=walls)).any()


def test_glowing_and_translucent_pixels(art):
    green = art.block((1, 1), (0, 135, 81), face=1, palette="pico8")
    assert tuple(drawn(green, (5, 5), (9, 5))[5, 5]) == (0, 228, 54)
    assert tuple(drawn(green.glowing(), (5, 5), (9, 5))[5, 5]) == (0, 135, 81)
    assert drawn(green.fade(128), (5, 5), (9, 5))[5, 5, 1] == pytest.approx(115, abs=2)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("center", [(math.nan, 0)]), ("light", [(0, 0), (0, math.nan)]), ("light", [(0, 0), 3])],
)
def test_an_error_names_the_argument(art, name, arguments):
    with pytest.raises(rl.RetrolightError, match=name):
        drawn(art.noise(), *arguments)


@pytest.mark.parametrize("count", [8, 12, 16])
def test_every_small_offset_falls_in_the_sector_that_the_exports_use(art, count):
    sprite = art.noise((9, 12), face_count=count)
    expected = [
        drawn(sprite, (20, 20), 20 + 99 * way[:2] * (1, -1)) for way in faces.directions(count)
    ]
    for x, y in itertools.product(range(-7, 8), repeat=2):
        sector = faces.sector(x, y, count) if x or y else 0
        assert (drawn(sprite, (20, 20), (20 + x, 20 - y)) == expected[sector]).all()


def test_an_8_bit_surface_gets_exact_indices(art):
    sprite, screen = art.noise(holes=False), pygame.Surface((12, 10), 0, 8)
    screen.set_palette(sprite.palette.colors.tolist())
    rl.ndraw(screen, sprite, (3, 2), (40, 0))
    shown = pygame.surfarray.array3d(screen).swapaxes(0, 1)
    assert (shown == drawn(sprite, (3, 2), (40, 0))[:10, :12]).all()


@pytest.mark.parametrize("light_x", [9, -9])
def test_in_its_own_colours_a_body_and_its_outline_stay_apart(light_x):
    pixels = np.uint8([[[50, 35, 45, 255], [110, 60, 70, 255]]])
    sprite = rl.Sprite.from_pixels(pixels, faces=np.ones((1, 2), np.uint8))
    assert (sprite.palette.lighter[0], sprite.palette.darker[1]) == (1, 0)
    rl.ndraw(screen := pygame.Surface((2, 1)), sprite, (1, 0), (light_x, 0))
    assert (pygame.surfarray.array3d(screen)[:, 0] == pixels[0, :, :3]).all()
