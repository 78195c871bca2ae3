import copy
import pickle
import weakref

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retrolight as rl
from retrolight import faces
from retrolight.cache import Cache
from retrolight.sprite import sprite as sprite_module

RED, BLUE = (255, 0, 77), (41, 173, 255)


@pytest.fixture
def ball():
    """A red ball with a blue mark on its right. It looks the same, turned, but for the mark."""
    y, x = np.mgrid[-10:11, -10:11] / 10.4
    z = np.sqrt((1 - x * x - y * y).clip(0))
    pixels = np.where(z[..., None] > 0, (*RED, 255), 0).astype(np.uint8)
    pixels[9:12, 15:19, :3] = BLUE
    normals = np.where(z[..., None] > 0, np.dstack([x, -y, z]), (0, 0, 1))
    return rl.Sprite.from_pixels(pixels, normals=normals, height=(10 * z).astype("f4"))


def test_flips_and_quarter_turns_move_pixels_as_pygame_does(ball):
    ball = ball.crop(2, 0, 19, 14)
    pairs = [
        (ball.flip(x, y), pygame.transform.flip(ball.surface, x, y)) for x, y in np.ndindex(2, 2)
    ]
    pairs += [(ball.rotate(a), pygame.transform.rotate(ball.surface, a)) for a in (90, 180, -90)]
    for ours, theirs in pairs:
        assert ours.pixels.tobytes() == pygame.image.tobytes(theirs, "RGBA")
        assert (ours.faces == faces.quantise(ours.normals)).all()


def test_a_ball_keeps_its_shape_however_it_is_turned(ball):
    @given(st.floats(-720, 720), st.booleans())
    def check(degrees, mirrored):
        turned = ball.flip(x=mirrored).rotate(degrees)
        margin = (turned.size[0] - 21) // 2
        middle = turned.crop(margin + 4, margin + 4, 13, 13)
        assert (middle.normals * ball.normals[4:17, 4:17]).sum(axis=2).min() > 0.98
        assert (middle.faces == ball.faces[4:17, 4:17]).mean() > 0.55
        y, x = np.argwhere((turned.pixels[..., :3] == BLUE).all(axis=2)).mean(axis=0) - margin - 10
        aim = np.radians(degrees + 180 * mirrored)
        assert np.hypot(x - 6.5 * np.cos(aim), y + 6.5 * np.sin(aim)) < 1

    check()


def test_variants_are_remembered_but_not_without_end(ball, monkeypatch):
    assert ball.flip(x=True) is ball.flip(x=True) and ball.rotate(30.2) is ball.rotate(390)
    assert ball.flip() is ball.rotate(360) is ball.flip(y=True).flip(y=True) is ball
    monkeypatch.setattr(sprite_module, "_VARIANTS", Cache(20_000))
    made = [weakref.ref(ball.rotate(n * 7).fade(n)) for n in range(200)]
    assert 4 <= sum(ref() is not None for ref in made) < 30


def test_a_palette_swap_keeps_the_faces(ball):
    swapped = ball.swap({RED: BLUE, BLUE: "gold"})
    assert tuple(swapped.pixels[10, 3, :3]) == BLUE
    assert tuple(swapped.palette.colors[swapped.indices[10, 16]]) == (255, 215, 0)
    assert (swapped.faces == ball.faces).all()


def test_a_swap_within_a_named_palette_keeps_its_ramps(ball):
    pico = rl.Sprite.from_pixels(ball.pixels, palette="pico8")
    assert pico.swap({RED: BLUE}).palette is pico.palette


def test_collision_masks_follow_the_shape(ball):
    one, other = pygame.sprite.Sprite(), pygame.sprite.Sprite()
    one.mask = other.mask = ball.mask
    one.rect, other.rect = ball.get_rect(), ball.get_rect(topleft=(17, 17))
    assert one.rect.colliderect(other.rect) and not pygame.sprite.collide_mask(one, other)
    other.rect.topleft = (12, 12)
    assert pygame.sprite.collide_mask(one, other)


def test_it_cannot_be_changed_but_can_be_copied(ball):
    with pytest.raises(ValueError, match="read-only"):
        ball.faces[0, 0] = 1
    rl.ndraw(pygame.Surface((9, 9)), ball, (0, 0), (5, 5))
    for twin in copy.deepcopy(ball.upright()), pickle.loads(pickle.dumps(ball.upright())):
        assert twin.stands and (twin.normals == ball.normals).all()


def test_animations_are_picked_by_name_and_time(ball):
    sheet = rl.Sheet(tuple(ball.rotate(90 * n) for n in range(4))).animate(
        "spin", [1, 2, 3], fps=10
    )
    times = 0, 0.1, 0.29, 0.3, -0.05
    assert [sheet.index(sheet.frame("spin", time)) for time in times] == [1, 2, 3, 1, 3]
    assert sheet.frame("spin", 9, loop=False) is sheet[3]
    assert sheet.map(rl.Sprite.upright).frame("spin", 0).stands
    with pytest.raises(rl.RetrolightError, match="has spin"):
        sheet.frame("walk", 0)
