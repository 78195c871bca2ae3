import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from benchmarks import ramps as evidence
from retrolight import Palette
from retrolight.colour.oklab import oklab
from retrolight.formats.palette.builtin import PALETTES

some_colors = arrays(np.uint8, st.tuples(st.integers(1, 40), st.just(3)))


def assert_sound(palette):
    lightness = oklab(palette.colors)[:, 0]
    luma = palette.colors @ [299, 587, 114]
    own = np.arange(len(palette))
    assert ((lightness[palette.lighter] > lightness) | (palette.lighter == own)).all()
    assert ((lightness[palette.darker] < lightness) | (palette.darker == own)).all()
    assert (luma[palette.lighter] >= luma).all()
    for _ in range(len(palette)):
        own = palette.darker[own]
    assert np.allclose(lightness[own], lightness.min())


def ball(outline, body, spot):
    """Each colour's (lighter, darker) in a ball painted with these three."""
    y, x = np.mgrid[:16, :16]
    radius = np.hypot(x - 7.5, y - 7.5)
    parts = np.where(radius > 6.5, 0, np.where(np.hypot(x - 6, y - 6) < 1.6, 2, 1))
    colors = Palette.load([outline, body, spot]).colors
    palette = Palette.from_pixels(np.dstack([colors[parts], (radius < 7.6) * np.uint8(255)]))
    names = [color.tobytes().hex() for color in palette.colors]
    steps = zip(names, palette.lighter, palette.darker, strict=True)
    return {name: (names[up], names[down]) for name, up, down in steps}


@pytest.mark.parametrize("name", PALETTES)
def test_built_in_ramps_are_sound(name):
    assert_sound(Palette.load(name))


@given(some_colors)
def test_any_colours_get_sound_ramps(colors):
    assert_sound(Palette.from_colors(colors))


@given(some_colors, st.integers(0, 99))
def test_any_art_gets_sound_ramps(colors, seed):
    areas = np.random.default_rng(seed).integers(1, 99, len(colors))
    assert_sound(Palette.from_pixels(np.insert(colors, 3, 255, axis=1).repeat(areas, axis=0)[None]))


@pytest.mark.parametrize("rule", [evidence.as_listed, evidence.shuffled])
def test_pico8_as_an_unknown_palette_gets_the_steps_people_chose(rule):
    assert evidence.agreement(rule(Palette.load("pico8").colors), evidence.pico8_steps()) >= 29


def test_pico8_by_name_has_only_steps_people_chose():
    pico8 = Palette.load("pico8")
    assert evidence.agreement((pico8.lighter, pico8.darker), evidence.pico8_steps()) == 32


def test_light_turns_toward_yellow_and_shadow_toward_violet():
    # The two candidates each way have the same lightness and chroma, 20 degrees to either side.
    palette = Palette.load(["49a46e", "5ecfb0", "94c979", "007755", "417230"])
    assert (palette.lighter[0], palette.darker[0]) == (2, 3)


def test_a_palette_listed_in_ramps_keeps_them():
    db32 = Palette.from_colors(Palette.load("db32").colors)
    chosen = evidence.listed_steps(db32.colors)
    followed = evidence.agreement((db32.lighter, db32.darker), chosen)
    assert followed > evidence.agreement(evidence.shuffled(db32.colors), chosen)


@pytest.mark.parametrize(
    ("body", "spot"),
    [("d02030", "ffffff"), ("30a040", "ffe040"), ("203070", "80a0ff"), ("808080", "ffffff")],
)
def test_three_colours_give_highlight_and_shadow_inside_a_steady_outline(body, spot):
    steps = ball("000000", body, spot)
    assert steps["000000"] == ("000000", "000000")
    assert steps[body] == (spot, "000000")


@pytest.mark.parametrize(
    ("body", "eye"), [("d02030", "3050e0"), ("d02030", "40e060"), ("ffffff", "ff0000")]
)
def test_a_body_never_takes_the_colour_of_its_eye(body, eye):
    assert ball("000000", body, eye)[body] == (body, "000000")


def test_black_does_not_flash_white():
    assert Palette.load(["black", "white"]).lighter.tolist() == [0, 1]


def test_corpus_palettes_get_sound_ramps(corpus):
    paths = list(corpus.glob("palettes/*/*"))
    assert paths
    for path in paths:
        assert_sound(Palette.load(path))


def test_ramps_agree_with_artists_on_palettes_that_the_weights_were_not_fitted_to(corpus):
    assert not set(evidence.HELD_OUT) & set(evidence.FITTED_TO)
    steps = baseline = blind = listed = 0
    for name in evidence.HELD_OUT:
        colors = Palette.load(corpus / "palettes" / name).colors
        chosen = evidence.listed_steps(colors)
        steps += sum(map(len, chosen))
        baseline += evidence.agreement(evidence.nearest_step(colors), chosen)
        blind += evidence.agreement(evidence.shuffled(colors), chosen)
        listed += evidence.agreement(evidence.as_listed(colors), chosen)
    assert blind > 1.5 * baseline
    assert listed / steps > 0.8


def test_ramps_still_fit_the_palettes_that_the_weights_came_from(corpus):
    palettes = [Palette.load(corpus / "palettes" / name).colors for name in evidence.FITTED_TO]
    chosen = list(map(evidence.listed_steps, palettes))
    steps = sum(len(way) for each in chosen for way in each)
    for rule, share in (evidence.shuffled, 0.8), (evidence.as_listed, 29 / 32):
        assert sum(map(evidence.agreement, map(rule, palettes), chosen)) / steps > share


def test_gold_darkens_through_orange_and_white_through_greys():
    assert Palette.load("pico8-32").darker[10] == 9
    db32 = Palette.from_colors(Palette.load("db32").colors)
    assert np.hypot(*oklab(db32.colors[db32.shadows(21)])[:, 1:].T).max() < 0.06
