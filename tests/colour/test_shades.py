"""What the table of shades promises, and growing a palette."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import retrolight as rl
from retrolight.colour.oklab import oklab
from retrolight.colour.shades import PLACES, Shades, light_at, place_of, shades, single_steps
from retrolight.formats.palette.builtin import PALETTES

PICO8, DB32 = rl.Palette.load("pico8"), rl.Palette.load("db32")
NIGHT, TORCH = np.array([0.33, 0.35, 0.45]), np.array([1, 0.8, 0.55])
SAND, SKY = 6, 17  # in db32
some_colors = arrays(np.uint8, st.tuples(st.integers(1, 20), st.just(3)))


def under(palette, light):
    return Shades(palette).at(place_of(np.array(light, float)[None]))[0]


def picture(rows, *colors):
    table = rl.Palette.load(colors).colors
    return np.insert(table[np.array(rows)], 3, 255, axis=2)


def hue(colors):
    _, a, b = np.moveaxis(oklab(colors), -1, 0)
    return np.degrees(np.arctan2(b, a))


def test_a_light_is_rounded_by_only_a_little():
    lights = np.random.default_rng(0).uniform(0.2, 1.9, (500, 3))
    error = abs(light_at(place_of(lights)) - lights) / lights.max(axis=1, keepdims=True)
    assert error.max() < 0.12 and error.mean() < 0.03
    assert place_of(np.array([[0, 0, 0], [9, 9, 99]])).max() < PLACES


@given(some_colors)
def test_white_light_shows_the_art_and_none_shows_the_darkest_colour(colors):
    palette = rl.Palette.from_colors(colors)
    lightness = oklab(colors)[:, 0]
    assert (under(palette, [1, 1, 1]) == np.arange(len(colors))).all()
    assert (lightness[under(palette, [0, 0, 0])] == lightness.min()).all()
    assert (np.diff(lightness[shades(palette, np.linspace(0, 2, 50))], axis=1) >= 0).all()


@pytest.mark.parametrize("light", [NIGHT, NIGHT + TORCH * 0.3, (0.3, 0.6, 1.2), (1.4, 0.5, 0.4)])
def test_a_rich_palette_shows_what_rgb_light_would(light):
    cube = np.stack(np.meshgrid(*[np.linspace(0, 255, 6)] * 3), axis=-1).reshape(-1, 3)
    palette = rl.Palette.from_colors(cube.astype(np.uint8))
    aim = oklab(np.minimum(cube * light, 255))
    error = np.linalg.norm(oklab(palette.colors[under(palette, light)]) - aim, axis=1)
    assert error.mean() < 0.07


@pytest.mark.parametrize("name", PALETTES)
def test_no_light_makes_a_halo_of_a_dark_outline(name):
    palette = rl.Palette.load(name)
    lightness = oklab(palette.colors)[:, 0]
    for light in (2, 2, 2), (2, 1.5, 1), (0.5, 1, 2):
        assert (lightness[under(palette, light)] - lightness)[lightness < 0.36].max() <= 0.1


def test_the_colour_of_the_night_counts():
    blue, red = (
        DB32.colors[under(DB32, night)[21]] for night in [(0.3, 0.3, 0.6), (0.6, 0.2, 0.2)]
    )
    assert blue.argmax() == 2 and red.argmax() == 0


@pytest.mark.parametrize(("color", "low", "high"), [(SAND, 20, 100), (SKY, -135, -70)])
def test_a_colour_keeps_its_hue_all_the_way_from_night_to_torchlight(color, low, high):
    run = DB32.colors[[under(DB32, NIGHT + TORCH * n)[color] for n in (0.04, 0.18, 0.4, 0.7)]]
    assert len(np.unique(run, axis=0)) > 1
    assert ((low < hue(run)) & (hue(run) < high)).all()
    assert np.hypot(*oklab(run)[:, 1:].T).min() > 0.03


def test_yellow_sand_does_not_shade_to_green():
    art = picture([[0, 1, 2, 3]], "#201820", "#f0d878", "#a0b050", "#985838")
    palette = rl.Palette.from_pixels(art)
    sand, green = palette.nearest(art[0, 1:3])
    assert green not in palette.shadows(sand)
    assert green not in shades(palette, np.linspace(0, 1, 20))[sand]


def test_colours_that_touch_stay_apart_in_the_dark_if_they_can():
    colors = "#202020", "#606060", "#909090", "#c0c0c0", "#f0f0f0"
    levels = np.linspace(0.3, 0.9, 25)
    for pair in [3, 4], [2, 3]:
        art = picture([pair * 8] * 4 + [[0] * 16] + [[1, 0, 2, 0, 3, 0, 4, 0] * 2], *colors)
        palettes = rl.Palette.from_pixels(art), rl.Palette.load(colors)
        touching, listed = (np.ptp(shades(p, levels)[pair], axis=0).clip(0, 1) for p in palettes)
        assert touching.sum() > listed.sum()


def test_one_stray_pixel_is_no_shade_for_the_rest_of_a_picture():
    rows = np.indices((32, 32)).sum(axis=0) % 3
    rows[0, 0] = 3
    art = picture(rows, "#201010", "#b03820", "#f0c090", "#ff3010")
    palette = rl.Palette.from_pixels(art)
    speck, rust = palette.nearest(art[0, :2])
    assert under(rl.Palette.load(palette.colors), (1.4, 1.2, 1))[rust] == speck
    assert under(palette, (1.4, 1.2, 1))[rust] != speck


def test_more_colours_stay_apart_at_night_than_the_nearest_would():
    nearest = DB32.nearest((DB32.colors * NIGHT).astype(np.uint8))
    shared = [np.bincount(shown).max() for shown in (under(DB32, NIGHT), nearest)]
    assert shared[0] < shared[1]


@pytest.mark.parametrize("saved", [False, True])
def test_an_edited_ramp_is_kept_to_and_a_lock_always_holds(saved, tmp_path):
    palette = PICO8.edit(ramps=[[0, 2, 3, 6, 10]], lock=[9])
    if saved:
        (tmp_path / "a.ramps").write_bytes(palette.ramp_file())
        palette = rl.Palette.load(tmp_path / "a.ramps")
    palette = pickle.loads(pickle.dumps(palette))
    assert set(shades(palette, np.linspace(0, 2, 40))[6]) == {0, 2, 3, 6, 10, 7}  # 7 is above 10
    for light in NIGHT, NIGHT + TORCH * 0.4, (0.1, 0.1, 0.35):
        assert under(palette, light)[6] in (0, 2, 3)
    assert under(palette, (1.3, 0.2, 0.3))[6] == 8  # a ramp says nothing about red light
    assert (Shades(palette).at(np.arange(0, PLACES, 37))[:, 9] == 9).all()


@pytest.mark.parametrize("name", ["pico8", "db32"])
def test_a_ramp_file_that_was_not_edited_lights_like_its_palette(name, tmp_path):
    palette, places = rl.Palette.load(name), np.arange(0, PLACES, 29)
    (tmp_path / "a.ramps").write_bytes(palette.ramp_file())
    again = rl.Palette.load(tmp_path / "a.ramps")
    assert (Shades(again).at(places) == Shades(palette).at(places)).all()


def test_ndraw_keeps_a_body_out_of_its_outline_unless_the_artist_says_so():
    palette = rl.Palette.from_pixels(picture([[0, 1, 1, 2]], "#100808", "#c03030", "#ffb0a0"))
    assert single_steps(palette)[2].tolist() == [0, 1, 1]
    assert single_steps(palette.edit(darker={1: 0}))[2].tolist() == [0, 0, 1]
    assert (single_steps(PICO8)[1:] == [PICO8.lighter, PICO8.darker]).all()


@settings(max_examples=20)
@given(some_colors, st.integers(20, 256))
def test_a_grown_palette_keeps_the_given_colours_and_adds_only_new_ones(colors, n):
    grown = rl.Palette.from_colors(colors).with_shades(n)
    assert len(grown) == n and (grown.colors[: len(colors)] == colors).all()
    assert len(np.unique(grown.colors, axis=0)) == n - len(colors) + len(np.unique(colors, axis=0))


def test_new_shadows_are_cooler_and_new_highlights_warmer():
    red, green, blue = rl.Palette.load(["#909090"]).with_shades(8).colors[1:].T.astype(int)
    assert green[0] < 0x60 and blue[0] > red[0] + 10
    assert ((green > 0x90) & (red > blue + 10)).any()


def test_a_palette_that_is_large_enough_stays_as_it_is():
    assert PICO8.with_shades(8) is PICO8


def test_growing_keeps_locks_and_edits():
    grown = PICO8.edit(lock=[0], lighter={3: 12}).with_shades(40)
    assert np.flatnonzero(grown.locked).tolist() == [0] and grown.lighter[3] == 12


@pytest.mark.parametrize("n", [0, 257, 20.5, "many"])
def test_a_size_that_cannot_be_is_refused(n):
    with pytest.raises(rl.RetrolightError, match="1 to 256"):
        PICO8.with_shades(n)


def test_an_edited_ramp_takes_the_step_of_the_right_lightness():
    greys = rl.Palette.load([(n, n, n) for n in range(0, 256, 16)]).edit(ramps=[range(16)])
    assert shades(greys, [0.25, 0.5, 0.75, 1.25])[12].tolist() == pytest.approx(
        [3, 6, 9, 15], abs=1
    )


def test_a_clearly_dim_light_takes_a_step_a_little_before_it_is_nearest():
    greys = rl.Palette.load(["#707070", "#c0c0c0", "#505050"])
    assert under(greys, [0.766] * 3)[1] == 0  # by distance and crowding alone, it would stay
    assert under(greys, [0.84] * 3)[1] == 1


@pytest.mark.parametrize(("edited", "shown"), [(False, [0, 0, 0, 2, 3]), (True, [0, 1, 1, 2, 3])])
def test_a_ring_of_a_third_hue_is_skipped_unless_it_is_the_artists(edited, shown):
    palette = rl.Palette.load(["#402010", "#204030", "#704020", "#e0a060"])
    table = Shades(palette.edit(ramps=[range(4)]) if edited else palette)
    runs = np.uint8([0, 1, 1, 2, 3])[:, None].repeat(4, axis=1)
    assert table.rising(runs)[:, 3].tolist() == shown
    assert table.rising(runs)[:, 1].tolist() == [0, 1, 1, 2, 3]  # a colour is never its own detour


@pytest.mark.parametrize("color", ["#fbf236", "#5fcde4", "#639bff", "#eec39a"])
def test_a_bright_colour_does_not_burn_out_beside_a_torch(color):
    index = DB32.nearest(rl.Palette.load([color]).colors)[0]
    for light in (1.25, 1.13, 1), (1.48, 1.38, 1.25):
        assert np.hypot(*oklab(DB32.colors[under(DB32, light)[index]])[1:]) > 0.07


def test_a_warm_light_gives_grey_stone_no_cold_highlight():
    stone, bluish = 23, 22
    assert under(DB32, (1.48, 1.38, 1.25))[stone] != bluish
    assert under(DB32, (1.25, 1.38, 1.48))[stone] == bluish


def test_dark_lines_go_black_when_the_night_gives_their_colour_to_the_stone():
    stone, mortar = under(DB32, NIGHT)[[23, 1]]
    assert not DB32.colors[mortar].any() and DB32.colors[stone].any()


def random_art(count, side):
    rng = np.random.default_rng(count)
    table = rng.integers(0, 256, (count, 3), np.uint8)
    return np.insert(table[rng.integers(0, count, (side, side))], 3, 255, axis=2), table


@pytest.mark.parametrize(("count", "side"), [(1, 2), (7, 9), (40, 16), (256, 200)])
@pytest.mark.parametrize("kind", ["rgba", "indexed", "edited"])
def test_a_pictures_own_colours_light_the_same_from_a_ramp_file(count, side, kind, tmp_path):
    art, table = random_art(count, side)
    repeated = np.vstack([table, table[:2], [[1, 2, 3]]]).astype(np.uint8)[:256]
    palette = rl.Palette.from_pixels(art, repeated if kind == "indexed" else None)
    if kind == "edited":
        palette = palette.edit(darker={count // 2: count // 2}, lock=[0])
    (tmp_path / "a.ramps").write_bytes(palette.ramp_file())
    again, places = rl.Palette.load(tmp_path / "a.ramps"), np.arange(0, PLACES, 97)
    assert (
        again.colors[Shades(again).at(places)] == palette.colors[Shades(palette).at(places)]
    ).all()
    assert (again.colors[single_steps(again)] == palette.colors[single_steps(palette)]).all()


def test_a_colour_and_a_step_typed_into_a_pictures_ramp_file_are_used(tmp_path):
    palette = rl.Palette.from_pixels(picture([[0, 1, 1, 2]], "#100808", "#c03030", "#ffb0a0"))
    text = palette.ramp_file().decode().replace("#ffb0a0  #c03030", "#ffb0a0  #100808")
    (tmp_path / "a.ramps").write_text(text + "#701c1c", encoding="utf-8")
    again = rl.Palette.load(tmp_path / "a.ramps")
    assert under(again, [0.58] * 3)[1] == 3
    assert set(shades(again, np.linspace(0, 1, 20))[2]) == {0, 2}


def test_a_torch_does_not_turn_armour_to_skin_but_a_green_light_turns_it_green():
    assert under(PICO8, (1.25, 1.13, 1))[6] in (6, 7)
    assert under(DB32, (0.75, 1.5, 0.6))[23] in (9, 10)


def test_white_at_night_is_bluish_and_not_an_olive_grey():
    shown = Shades(DB32).at(place_of(NIGHT))[DB32.nearest(np.uint8([255, 255, 255]))]
    red, green, blue = DB32.colors[shown].astype(int).ravel()
    assert blue > max(red, green) + 10


def test_the_shadows_that_are_grown_for_gold_are_brown_and_not_olive():
    _, a, b = oklab(rl.Palette.load(["#feae34"]).with_shades(8).colors[1])  # its darkest shade
    assert 30 < np.degrees(np.arctan2(b, a)) < 65
