import pickle

import numpy as np
import pygame
import pytest

import retrolight as rl

PICO8 = rl.Palette.load("pico8")
LIGHT, DARK, EYE = 11, 3, 8
DRAWN = np.uint8([[LIGHT, LIGHT, DARK, DARK], [LIGHT, EYE, DARK, DARK]])
FLAT = np.where(DRAWN == DARK, np.uint8(LIGHT), DRAWN)
paths = pytest.mark.parametrize("palette", [None, "pico8", "db32"])


def sprite(indices, unshaded=None):
    pixels = np.insert(PICO8.colors[indices], 3, 255, axis=-1)
    pixels[0, 0] = 0
    return rl.Sprite.from_pixels(pixels, palette=PICO8, indices=indices, unshaded=unshaded)


def shown(thing, palette=None, lights=True, lit=True, **attributes):
    canvas, out = rl.Canvas((8, 4), palette=palette), pygame.Surface((8, 4))
    for name, value in attributes.items():
        setattr(canvas, name, value)
    canvas.blit(thing, lit=lit)
    canvas.lights += [rl.Light((6, 2))] * lights
    canvas.render(out)
    return pygame.surfarray.array3d(out).tolist()


@paths
def test_at_night_a_sprite_is_lit_as_if_drawn_flat(palette):
    shaded = sprite(DRAWN, FLAT)
    shown(shaded, palette, daylight=1)  # SDL now holds its drawn colours run-length encoded
    relit = shown(shaded, palette)
    assert relit == shown(sprite(FLAT), palette) != shown(sprite(DRAWN), palette)


@paths
@pytest.mark.parametrize(
    "how", [{"daylight": 1}, {"ambient": 1}, {"lights": False}, {"lit": False}]
)
def test_in_daylight_and_unlit_it_is_as_drawn(palette, how):
    assert shown(sprite(DRAWN, FLAT), palette, **how) == shown(sprite(DRAWN), palette, **how)


def test_at_dusk_the_painted_shadow_fades_gradually():
    both = sprite(DRAWN, FLAT), sprite(FLAT)
    gaps = []
    for day in np.linspace(0, 1, 21):
        relit, flat = (shown(each, daylight=day)[3][0][1] for each in both)
        gaps.append(1 - relit / flat)
    assert gaps[0] == 0
    assert gaps[-1] == pytest.approx(1 - 135 / 228)
    assert np.diff(gaps).max() < 0.12


@paths
@pytest.mark.parametrize(
    "change",
    [
        lambda s: s.flip(x=True),
        lambda s: s.rotate(90),
        lambda s: s.crop(2, 0, 2, 2),
        lambda s: s.swap(
            {tuple(PICO8.colors[LIGHT]): "#29adff", tuple(PICO8.colors[DARK]): "navy"}
        ),
        lambda s: s.with_ramps("pico8-32"),
        lambda s: pickle.loads(pickle.dumps(s)),
        lambda s: rl.TileMap([s, s.flip(x=True)], [[0, 1], [1, 0]]),
    ],
)
def test_what_is_made_from_a_sprite_is_relit_too(palette, change):
    assert shown(change(sprite(DRAWN, FLAT)), palette) == shown(change(sprite(FLAT)), palette)


@pytest.mark.parametrize(
    "change", [lambda s, c: s.swap({c: "red"}), lambda s, c: s.glowing(c)], ids=["swap", "glow"]
)
def test_a_shade_that_is_picked_out_is_not_taken_for_a_shadow(change):
    dark = tuple(PICO8.colors[DARK])
    assert shown(change(sprite(DRAWN, FLAT), dark)) == shown(change(sprite(DRAWN), dark))
