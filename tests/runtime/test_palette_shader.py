"""The palette path against the reference formulas, and against its promises."""

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retrolight as rl
from benchmarks import look
from retrolight import faces
from retrolight.colour.oklab import oklab
from retrolight.runtime.shading.palette.encoding import encoding_for
from tests import formulas

PICO8 = rl.Palette.load("pico8")
GREYS = rl.Palette.load([(n, n, n) for n in range(0, 256, 32)]).edit(ramps=[range(8)])


def on_palette(frame, palette=PICO8):
    return (frame[:, :, None] == palette.colors).all(axis=3).any(axis=2).all()


@pytest.mark.parametrize("colors", [[(255, 204, 140)] * 3, ["red", "skyblue", "white"]])
@pytest.mark.parametrize(
    "options",
    [
        {"bands": 3},
        {"bands": 10, "banding": "linear"},
        {"bands": None, "faces": 12, "dither": "bayer2"},
        {"faces": 16, "overlap": "max"},
        {"dither": "bayer4"},
        {"dither": "noise", "bands": 100, "ambient": 0},
    ],
)
def test_matches_the_reference(palette_kit, options, colors):
    sprite = palette_kit.noise((48, 32), holes=False, face_count=options.get("faces", 8))
    canvas = palette_kit.canvas((48, 32), **options)
    canvas.lights = [
        rl.Light((10, 12), 30, 9, colors[0]),
        rl.Light((40, 40), 45, color=colors[1]),
        rl.Light((20, 10), 20, color=colors[2], energy=3, spread=200),
    ]
    canvas.blit(sprite)
    same = (palette_kit.render(canvas) == formulas.picture(canvas, sprite)).all(axis=2)
    assert same.mean() > 0.995


@pytest.mark.parametrize("dither", [None, "bayer2", "bayer4", "bayer8", "noise"])
@pytest.mark.parametrize("overlap", ["add", "max"])
def test_only_palette_colours_come_out(palette_kit, dither, overlap):
    canvas = palette_kit.canvas(dither=dither, overlap=overlap)
    canvas.fill("gray40")
    canvas.blit(palette_kit.noise(), (10, 10))
    canvas.blit(palette_kit.noise().fade(100).upright(), (20, 20))
    canvas.blit(palette_kit.block((9, 9), (1, 99, 200)).with_ramps("db32"), (50, 30))
    colors = ["red", "white", "deepskyblue", "green"] * 10
    canvas.lights = [rl.Light((n * 5, n * 3), 30, color=color) for n, color in enumerate(colors)]
    assert on_palette(palette_kit.render(canvas))


@pytest.mark.parametrize("count", faces.COUNTS)
def test_a_face_toward_a_light_is_lighter_and_one_turned_away_darker(palette_kit, count):
    canvas = palette_kit.canvas((48, 48), faces=count)
    y, x = np.mgrid[:48, :48]
    sector = faces.sectors((24 - x).astype("f4"), (y - 24).astype("f4"), count)
    blocks = [palette_kit.block((48, 48), face=n, face_count=count) for n in range(count + 1)]

    @given(st.floats(5, 90), st.floats(0, 60), st.floats(0, 6), st.sampled_from([None, "bayer4"]))
    def check(radius, height, energy, dither):
        canvas.lights, canvas.dither = [rl.Light((24, 24), radius, height, energy=energy)], dither
        lightness = []
        for block in blocks:
            canvas.blit(block)
            lightness.append(palette_kit.luma(canvas))
        for face in range(1, count + 1):
            vote = faces.votes(count)[sector, face]
            # A leaning face takes less than a flat one from a light that is nearly overhead.
            facing = (sector == face) & (np.hypot(x - 24, y - 24) > height)
            assert (lightness[face] >= lightness[0])[facing].all()
            assert (lightness[face] <= lightness[0])[vote < 0].all()

    check()


def test_light_fades_over_several_steps_and_faces_differ(palette_kit):
    palette_kit.palette = GREYS
    canvas = palette_kit.canvas((80, 1), ambient=0)
    canvas.lights.append(rl.Light((0, 0), color="white"))
    rows = {}
    for face in 0, 1, 5:
        canvas.blit(palette_kit.block((80, 1), (160, 160, 160), face))
        rows[face] = palette_kit.render(canvas)[0, :, 0]
    assert len(set(rows[0])) >= 6 and (np.diff(rows[0]) <= 0).all()
    assert rows[0][0] > 160 and rows[0][-1] == 0
    toward, flat, away = (rows[face][26:].sum() for face in (5, 0, 1))
    assert toward > 1.1 * flat and flat > 1.5 * away


def test_maximum_overlap_is_the_brightest_of_the_lights_alone(palette_kit):
    canvas = palette_kit.canvas(overlap="max")
    canvas.blit(palette_kit.noise((96, 64)))
    canvas.blit(palette_kit.noise().upright(), (40, 50))
    lights, alone = [rl.Light((30, 30), 50), rl.Light((60, 70), 50)], []
    for light in lights:
        canvas.lights = [light]
        alone.append(oklab(palette_kit.render(canvas))[..., 0])
    canvas.lights = lights
    assert np.allclose(oklab(palette_kit.render(canvas))[..., 0], np.maximum(*alone))


@pytest.mark.parametrize("floor", [(194, 195, 199), (171, 82, 54)])
@pytest.mark.parametrize(("color", "channel"), [("red", 0), ("green", 1), ((40, 90, 255), 2)])
def test_coloured_light_reads_as_its_colour(palette_kit, floor, color, channel):
    canvas = palette_kit.canvas()
    canvas.fill(floor)
    canvas.lights.append(rl.Light((20, 32), 40, color=color))
    frame = palette_kit.render(canvas)
    shares = frame[22:42, 10:30].sum(axis=(0, 1)) / frame[22:42, 10:30].sum()
    assert (shares - np.divide(floor, sum(floor))).argmax() == channel
    canvas.lights.append(rl.Light((95, 32), 20, color="magenta"))
    assert (palette_kit.render(canvas)[:, :70] == frame[:, :70]).all()


def test_a_sprite_can_bring_its_own_ramps(palette_kit):
    grey = palette_kit.block((4, 4), palette="pico8")
    canvas = palette_kit.canvas((8, 4), ambient=0.4)
    canvas.blit(grey.with_ramps(PICO8.edit(ramps=[[0, 3, 6]])), (0, 0))
    canvas.blit(grey, (4, 0))
    frame = palette_kit.render(canvas)
    assert tuple(frame[0, 0]) == tuple(PICO8.colors[3]) != tuple(frame[0, 4])


def test_ramps_made_afresh_every_frame_take_no_more_room(palette_kit):
    canvas, grey, rows = palette_kit.canvas(), palette_kit.block((4, 4)), set()
    for _ in range(5):
        canvas.blit(grey.with_ramps(PICO8.edit(ramps=[[0, 2, 6]])))
        rows.add(encoding_for(PICO8).rows)
    assert len(rows) == 1


def test_locked_colours_never_change(palette_kit):
    palette_kit.palette = PICO8.edit(lock=[6])
    canvas = palette_kit.canvas()
    canvas.lights = [rl.Light((20, 20), energy=5), rl.Light((70, 40), 30, color="red")]
    assert (palette_kit.render(canvas) == PICO8.colors[6]).all()


def test_a_palette_of_256_colours(palette_kit):
    colors = np.random.default_rng(0).integers(256, size=(256, 3), dtype=np.uint8)
    palette_kit.palette = palette = rl.Palette.from_colors(colors)
    canvas = palette_kit.canvas((16, 16), ambient=1)
    canvas.blit(rl.Sprite.from_pixels(np.insert(colors, 3, 255, axis=1).reshape(16, 16, 4)))
    assert (palette_kit.render(canvas).reshape(-1, 3) == colors).all()
    canvas.ambient, canvas.lights = 0.1, [rl.Light((8, 8), 12, color="blue")]
    assert on_palette(palette_kit.render(canvas), palette)


@pytest.mark.parametrize("name", ["pico8", "db32"])
@pytest.mark.parametrize("color", [(255, 204, 140), "red", "skyblue", "green"])
def test_more_light_never_gives_a_darker_pixel(palette_kit, name, color):
    palette_kit.palette = palette = rl.Palette.load(name)
    canvas = palette_kit.canvas((90, len(palette)), bands=None)
    for row, drawn in enumerate(palette.colors.tolist()):
        canvas.fill(drawn, (0, row, 90, 1))
    canvas.lights = [rl.Light((0, 16), 80, 500, color, 2)]
    lightness = oklab(palette_kit.render(canvas))[..., 0]
    assert (np.diff(lightness) <= 0).all() and (lightness[:, 0] > lightness[:, -1]).mean() > 0.5


def test_each_side_of_a_sprite_takes_the_colour_of_the_light_that_it_faces(palette_kit):
    canvas = palette_kit.canvas((60, 1), ambient=0.1)
    canvas.lights = [rl.Light((0, 0), 90, color="red"), rl.Light((59, 0), 90, color="green")]
    canvas.blits([(palette_kit.block((1, 1), face=n), (x, 0)) for n, x in [(5, 29), (1, 30)]])
    assert palette_kit.render(canvas)[0, 29:31].argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize("dither", [None, "bayer4"])
@pytest.mark.parametrize("overlap", ["add", "max"])
def test_a_far_light_of_another_colour_changes_nothing_here(palette_kit, dither, overlap):
    canvas = palette_kit.canvas((160, 64), dither=dither, overlap=overlap, height_shadows=True)
    canvas.blit(palette_kit.noise((96, 64)))
    canvas.blit(palette_kit.noise().upright(), (30, 20))
    canvas.lights = [rl.Light((20, 30), 50), rl.Light((50, 50), 45)]
    for lights in canvas.lights, canvas.lights[:1]:
        canvas.lights = [*lights]
        alone = palette_kit.render(canvas)
        canvas.lights.append(rl.Light((150, 30), 30, color="blue"))
        assert (palette_kit.render(canvas)[:, :100] == alone[:, :100]).all()


@pytest.mark.parametrize("options", [{}, {"dither": "bayer4"}, {"overlap": "max", "bands": 3}])
def test_colours_of_light_can_come_and_go(palette_kit, options):
    canvas, sprite = palette_kit.canvas((48, 32), **options), palette_kit.noise((48, 32), 2, False)
    random = np.random.default_rng(0)
    places, colors = random.uniform(0, 40, (14, 2)).tolist(), random.integers(256, size=(14, 3))
    lights = [rl.Light(pos, 25, color=color) for pos, color in zip(places, colors, strict=True)]
    canvas.blit(sprite)
    for start, stop in (0, 2), (0, 3), (1, 3), (2, 9), (0, 14), (5, 8), (0, 2):
        canvas.lights = lights[start:stop]
        first = palette_kit.render(canvas)
        assert (first == formulas.picture(canvas, sprite)).all(axis=2).mean() > 0.995
        for _ in range(6):  # colours that stay are mixed in a quicker way
            assert (palette_kit.render(canvas) == first).all()


@pytest.mark.parametrize("dither", [None, "bayer4"])
def test_one_small_light_of_another_colour_mixes_with_the_rest(palette_kit, dither):
    canvas, sprite = palette_kit.canvas(dither=dither), palette_kit.noise((96, 64), holes=False)
    canvas.lights = [rl.Light((30, 40)), rl.Light((90, 70)), rl.Light((63, 41), 15, color="blue")]
    canvas.camera = corner = (7, 10)
    canvas.blit(sprite, corner)
    wanted = formulas.picture(canvas, sprite, corner)
    for _ in range(6):
        assert (palette_kit.render(canvas) == wanted).all(axis=2).mean() > 0.995


def test_the_edge_of_a_band_is_smooth_where_two_lights_overlap(palette_kit):
    palette_kit.palette = GREYS
    canvas = palette_kit.canvas((50, 90), ambient=0)
    canvas.lights = [rl.Light((x, 0), 110, color="white") for x in (-25, 74)]
    frame = palette_kit.render(canvas)[..., 0]
    assert len(np.unique(frame)) >= 3
    for shade in np.unique(frame)[1:]:
        depth = (frame >= shade).sum(axis=0)  # how far down the shade reaches, in each column
        assert abs(np.diff(depth, 2)).max() <= 2


def test_dither_mixes_two_colours_in_proportion(palette_kit):
    palette_kit.palette = GREYS
    canvas, means = palette_kit.canvas((8, 8), ambient=0, bands=2, dither="bayer8"), []
    for energy in np.linspace(0.5, 1.5, 6):
        canvas.lights = [rl.Sun(elevation=90, energy=energy)]
        frame = palette_kit.render(canvas)
        assert len(np.unique(frame)) == 2
        means.append(frame.mean())
    assert (np.diff(means) > 0).all()


def test_the_ambient_and_daylight_can_change_between_frames(palette_kit):
    canvas, sprite = palette_kit.canvas((24, 20)), palette_kit.noise(holes=False)
    canvas.lights = [rl.Light((5, 5), 30), rl.Light((20, 15), 20, color="skyblue")]
    canvas.blit(sprite)
    for name, value in ("ambient", "darkred"), ("daylight", 0.5), ("banding", "linear"):
        setattr(canvas, name, value)
        same = (palette_kit.render(canvas) == formulas.picture(canvas, sprite)).all(axis=2)
        assert same.mean() > 0.99
    canvas.daylight = 1
    assert (palette_kit.render(canvas) == sprite.pixels[..., :3]).all()


@pytest.mark.parametrize("colors", [["red"], ["green"], ["red", "blue"]])
def test_a_sprites_own_locks_hold_under_coloured_light(palette_kit, colors):
    grey = palette_kit.block((4, 4), palette="pico8")
    canvas = palette_kit.canvas((8, 4))
    canvas.blits([(grey.with_ramps(PICO8.edit(lock=[6])), (0, 0)), (grey, (4, 0))])
    canvas.lights = [rl.Light((4, 2), color=color) for color in colors]
    frame = palette_kit.render(canvas)
    assert (frame[:, :4] == PICO8.colors[6]).all() and (frame[:, 4:] != PICO8.colors[6]).any()


def test_a_sprites_lock_holds_where_the_canvas_would_tint(palette_kit):
    grey = palette_kit.block((1, 1), palette="pico8")
    canvas = palette_kit.canvas((2, 1), ambient="red")
    canvas.blits([(grey.with_ramps(PICO8.edit(lock=[6])), (0, 0)), (grey, (1, 0))])
    assert PICO8.nearest(palette_kit.render(canvas)[0]).tolist() == [6, 4]


def test_hundreds_of_sprites_with_their_own_ramps_each_keep_to_them(palette_kit):
    palette_kit.palette = palette = rl.Palette.load([(n, n, n) for n in range(0, 256, 8)])
    white = palette_kit.block((1, 1), (248, 248, 248), palette=palette)
    steps = [(low, high) for low in range(1, 31) for high in range(low + 1, 31)]
    canvas, other = (palette_kit.canvas((len(steps), 1), ambient=0.5) for _ in range(2))
    before = palette_kit.render(other)
    for x, (low, high) in enumerate(steps):
        canvas.blit(white.with_ramps(palette.edit(ramps=[[0, low, high, 31]])), (x, 0))
    shown = palette_kit.render(canvas)[0, :, 0] // 8
    assert all(n in (low, high, 31) for n, (low, high) in zip(shown, steps, strict=True))
    assert all(
        n == 15 for n, ramp in zip(shown, steps, strict=True) if 15 in ramp and 16 not in ramp
    )
    assert (palette_kit.render(other) == before).all()


@pytest.mark.parametrize("name", ["own colours", "own, with 64 shades", "db32", "pico8"])
def test_other_peoples_sprites_keep_their_drawing_and_gain_form(corpus, name):
    found = look.means(sorted((corpus / "drawn").glob("*.png")), name)
    assert found["halo"] <= 0.02 and found["night"] <= 0.02 and found["colour"] <= 0.03
    assert found["merged"] <= (0.03 if "shades" in name else 0.1)
    form, hue = {"own colours": (0.23, 0.03), "db32": (0.35, 0.02), "pico8": (0.25, 0.08)}.get(
        name, (0.4, 0.03)
    )
    assert found["form"] >= form and found["hue"] <= hue


def test_one_colour_of_light_follows_changes_too_and_saturates_as_the_reference(palette_kit):
    palette_kit.palette = rl.Palette.load("pico8").with_shades(64)
    canvas, sprite = palette_kit.canvas((48, 32), bands=None), palette_kit.noise((48, 32), 1, False)
    canvas.lights = [rl.Light((24, 16), 60, 12, energy=3)]
    canvas.blit(sprite)
    for canvas.ambient in 0, "navy":
        same = (palette_kit.render(canvas) == formulas.picture(canvas, sprite)).all(axis=2)
        assert same.mean() > 0.995


@pytest.mark.parametrize(("elevation", "error"), [(90, 0.03), (45, 0.03), (30, 0.15)])
def test_flat_ground_takes_about_the_light_that_it_does_in_rgb(palette_kit, elevation, error):
    canvas = palette_kit.canvas(ambient=0, bands=None)
    canvas.lights = [rl.Sun(elevation=elevation, energy=0.8)]
    assert canvas.light_at((0, 0)) == pytest.approx(0.8 * np.sin(np.radians(elevation)), abs=error)


def test_a_sprite_keeps_to_a_step_that_was_chosen_even_if_it_is_the_derived_one(palette_kit):
    peach = palette_kit.block((1, 1), PICO8.colors[15].tolist(), palette="pico8")
    chosen = peach.with_ramps(PICO8.edit(darker={15: int(PICO8.darker[15])}))
    canvas, shown = palette_kit.canvas((2, 1)), []
    canvas.blits([(peach, (0, 0)), (chosen, (1, 0))])
    for canvas.ambient in np.linspace(0, 1, 20).tolist():
        shown.append(PICO8.nearest(palette_kit.render(canvas)[0]))
    free, kept = map(set, np.transpose(shown).tolist())
    assert kept <= set(PICO8.shadows(15)) and not free <= set(PICO8.shadows(15))


def test_fog_remembers_a_sprite_along_its_own_ramps():
    encoding = encoding_for(GREYS)
    pixels = np.full((1, 1, 4), (224, 224, 224, 255), np.uint8)
    sprite = rl.Sprite.from_pixels(pixels, palette=GREYS).with_ramps(GREYS.edit(ramps=[[0, 2, 7]]))
    words = encoding.colors(pixels, sprite)
    assert [encoding.decode(words, level).item() & 255 for level in (1, 0.3, 0)] == [224, 64, 0]


def test_faces_that_were_drawn_before_a_change_of_palette_are_not_taken_for_flat():
    faces = np.arange(17, dtype=np.uint8)[None]
    sprite = rl.Sprite.from_pixels(np.full((1, 17, 4), 255, np.uint8), faces=faces, face_count=16)
    greys = [(level,) * 3 for level in range(0, 256, 15)]
    pictures = []
    for swapped in True, False:
        canvas, screen = rl.Canvas((17, 1), greys, ambient=0, faces=16), pygame.Surface((17, 1))
        canvas.lights = [rl.Sun(energy=0.4)]
        canvas.blit(sprite)
        if swapped:
            canvas.palette = rl.Palette.from_colors(np.uint8(greys))
        canvas.render(screen)
        pictures.append(pygame.image.tobytes(screen, "RGB"))
    assert pictures[0] == pictures[1]
