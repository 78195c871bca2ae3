"""The RGB path against the plain formula, in float64."""

import numpy as np
import pytest

import retrolight as rl
from retrolight.colour import dither
from retrolight.runtime.gbuffer.encoding import upright_normals
from retrolight.runtime.shading import reference
from tests import formulas


def vectors(shape, light):
    y, x = np.mgrid[: shape[0], : shape[1]]
    return np.dstack([light.pos[0] - x, y - light.pos[1], np.full(shape, light.height)])


def agreement(kit, lights, curve=reference.falloff, size=(160, 90), **options):
    sprite = kit.noise(size, holes=False)
    canvas = kit.canvas(size, **options)
    canvas.lights = lights
    canvas.blit(sprite, (0, 0))
    expected = formulas.picture(canvas, sprite, curve=curve)
    frames = [kit.render(canvas) for _ in range(3)]  # a table is made, kept, then reused
    assert (frames[0] == frames[1]).all() and (frames[1] == frames[2]).all()
    return (abs(frames[0] - expected).max(axis=2) <= 1).mean()


def scatter(count, colored, seed=0):
    random = np.random.default_rng(seed)
    lights = [rl.Light(random.integers(-30, 190, 2).tolist(), 60) for _ in range(count)]
    for light in lights * colored:
        light.color, light.energy = random.integers(256, size=3).tolist(), random.random() * 2
        light.radius, light.height = random.uniform(20, 90), random.uniform(1, 50)
    return lights


@pytest.mark.parametrize("colored", [False, True])
@pytest.mark.parametrize("count", [0, 1, 8, 32])
def test_matches_the_formula(rgb_kit, count, colored):
    assert agreement(rgb_kit, scatter(count, colored)) >= 0.985


@pytest.mark.parametrize("bands", [1, 2, 3, 8, 16, 50, None])
def test_any_number_of_bands_or_none(rgb_kit, bands):
    lights = [rl.Light((60, 40)), rl.Light((110, 50), color="skyblue")]
    assert agreement(rgb_kit, lights, bands=bands) >= 0.98


def test_overlaps_can_take_the_maximum(rgb_kit):
    assert agreement(rgb_kit, scatter(6, True) + scatter(6, False, 1), overlap="max") >= 0.985


def test_hundreds_of_faint_lights_on_one_spot_do_not_overflow(rgb_kit):
    lights = [rl.Light((80, 45), energy=0.01) for _ in range(200)]
    assert agreement(rgb_kit, lights) >= 0.985
    assert agreement(rgb_kit, lights, bands=None) >= 0.98


@pytest.mark.parametrize("dither", ["bayer2", "bayer8", "noise"])
def test_dither(rgb_kit, dither):
    assert agreement(rgb_kit, scatter(4, True), dither=dither) >= 0.985


def test_spots(rgb_kit):
    lights = [rl.Light((80, 45), direction=30, spread=100), rl.Light((9, 9), spread=300)]
    assert agreement(rgb_kit, lights) >= 0.985


def test_directional_light(rgb_kit):
    assert agreement(rgb_kit, [rl.Sun(30, 20, "orange", 1.2)], ambient=(0, 0, 0)) >= 0.985


def test_a_radius_far_beyond_the_screen(rgb_kit):
    assert agreement(rgb_kit, [rl.Light((-4000, 900), 1e4, 3000)]) >= 0.985


def test_the_users_own_falloff_needs_no_numpy(rgb_kit):
    light = rl.Light((80, 45), falloff=lambda t: 0.9 if t < 0.5 else 1.8 * (1 - t))
    assert agreement(rgb_kit, [light], lambda t: np.minimum(0.9, 1.8 * (1 - t))) >= 0.985


def test_inverse_sqrt_falloff(rgb_kit):
    def curve(t):
        return 0.3 / np.sqrt(np.maximum(t, 0.09)) * (1 - t**4)

    assert agreement(rgb_kit, [rl.Light((80, 45), falloff="inverse_sqrt")], curve) >= 0.985


def test_full_ambient_shows_the_art_as_drawn(rgb_kit):
    sprite = rgb_kit.noise((96, 64), holes=False)
    canvas = rgb_kit.canvas(ambient="white")
    canvas.blit(sprite)
    assert (rgb_kit.render(canvas) == sprite.pixels[..., :3]).all()


def test_specular_is_a_banded_blinn_highlight(rgb_kit):
    sprite, light = rgb_kit.noise((96, 64), holes=False), rl.Light((40, 30), 60, 20, "white", 1)
    canvas = rgb_kit.canvas(specular=0.5)
    canvas.lights.append(light)
    canvas.blit(sprite)
    v = vectors((64, 96), light)
    half = v / np.linalg.norm(v, axis=2, keepdims=True) + (0, 0, 1)
    facing = (sprite.normals * half).sum(axis=2) / np.linalg.norm(half, axis=2)
    falloff = np.clip(1 - np.hypot(v[..., 0], v[..., 1]) / 60, 0, 1) ** 1.2
    glint = np.rint(facing.clip(0) ** 32 * falloff * 6) / 6 * 127.5
    canvas.specular = 0
    expected = (formulas.picture(canvas, sprite) + glint[..., None]).clip(0, 255)
    canvas.specular = 0.5
    assert (abs(formulas.picture(canvas, sprite) - expected).max(axis=2) <= 1).mean() > 0.995
    assert (glint > 0).mean() > 0.01
    assert (abs(rgb_kit.render(canvas) - expected).max(axis=2) <= 2).mean() > 0.985


@pytest.mark.parametrize("bands", [3, 6, None])
def test_linear_banding_is_the_published_formula(rgb_kit, bands):
    sprite = rgb_kit.noise((96, 64), holes=False)
    canvas = rgb_kit.canvas(ambient=(61, 64, 84), bands=bands, banding="linear")
    canvas.lights = [rl.Light((40, 30)), rl.Light((50, 35))]
    canvas.blit(sprite)
    total = np.array([61, 64, 84]) / 255
    for light in canvas.lights:
        v = vectors((64, 96), light)
        lit = np.clip(1 - np.hypot(v[..., 0], v[..., 1]) / 70, 0, 1) ** 1.2
        lit *= np.maximum((sprite.normals * v).sum(axis=2) / np.linalg.norm(v, axis=2), 0)
        lit = np.ceil(lit * bands) / bands if bands else lit
        total = total + lit[..., None] * np.array([255, 204, 140]) / 255 * 1.6
    expected = np.rint(sprite.pixels[..., :3] * total).clip(0, 255)
    assert (abs(rgb_kit.render(canvas) - expected).max(axis=2) <= 1).mean() >= 0.99


def test_even_bands_are_rings_of_like_width_with_a_soft_rim(rgb_kit):
    canvas = rgb_kit.canvas((80, 1))
    canvas.fill((120, 120, 120))
    canvas.lights = [rl.Light((0, 0))]
    reds, widths = np.unique(rgb_kit.render(canvas)[0, :, 0], return_counts=True)
    assert len(reds) == 7 and widths[1:].max() <= 14 and widths[1:].min() >= 7
    assert reds[1] - reds[0] < 8


def test_four_torches_do_not_burn_brown_to_white(rgb_kit):
    canvas = rgb_kit.canvas()
    canvas.fill((130, 85, 55))
    canvas.lights = [rl.Light((40, 30)) for _ in range(4)]
    red, green, blue = rgb_kit.render(canvas)[30, 40]
    assert 200 < red < 255 and green < 0.7 * red and blue < 0.5 * red


@pytest.mark.parametrize("bands", [1, 6, None])
def test_the_banding_can_change_between_frames(rgb_kit, bands):
    sprite, canvas = rgb_kit.noise((96, 64), holes=False), rgb_kit.canvas(bands=bands)
    canvas.lights = [rl.Light((40, 30), energy=3)]
    canvas.blit(sprite)
    for canvas.banding in "even", "even", "linear", "even":
        error = abs(rgb_kit.render(canvas) - formulas.picture(canvas, sprite)).max(axis=2)
        assert (error <= 1).mean() >= 0.98


def test_nothing_glints_where_dither_leaves_no_light(rgb_kit):
    canvas = rgb_kit.canvas(ambient=0, bands=1, banding="linear", dither="bayer4", specular=1)
    canvas.fill("black")
    canvas.lights = [rl.Light((48, 32), 200, 1000, "white", 1, falloff=lambda t: 0.75)]
    assert (rgb_kit.render(canvas)[16:48, 32:64] > 0).mean() == 0.75


@pytest.mark.parametrize("seed", range(12))
def test_upright_sprites_glints_and_colours_together(rgb_kit, seed):
    random, size = np.random.default_rng(seed), (150, 83)
    options = {
        "bands": [6, 3, None, 40][seed % 4],
        "dither": [None, "bayer4", None][seed % 3],
        "overlap": "max" if seed % 5 == 4 else "add",
        "banding": "linear" if seed > 8 else "even",
    }
    canvas, floor = rgb_kit.canvas(size, specular=0.2, **options), rgb_kit.noise(size, holes=False)
    canvas.lights = scatter(4, seed % 2, seed)
    canvas.blit(floor)
    colors, normals = floor.pixels[..., :3].copy(), floor.normals.copy()
    y, x = np.indices(size[::-1])
    for left in range(0, 140, 28):  # some stand below the view
        top, figure = random.integers(70), rgb_kit.noise((16, 30), left, holes=False)
        canvas.blit(figure.upright(), (left, top))
        shown, rows = np.s_[top : top + 30, left : left + 16], slice(size[1] - top)
        colors[shown] = figure.pixels[rows, :, :3]
        normals[shown], y[shown] = upright_normals(figure.normals)[rows], top + 29
    arriving = [formulas.incident(light, x, y) for light in canvas.lights]
    thresholds = dither.thresholds("bayer4", x.shape) if canvas.dither else np.zeros(())
    settings = canvas._shading_settings()
    expected = reference.shade_rgb(colors, normals, arriving, settings, thresholds)
    for _ in range(2):
        assert (abs(rgb_kit.render(canvas) - expected).max(axis=2) <= 2).mean() >= 0.98


@pytest.mark.parametrize("overlap", ["add", "max"])
def test_one_small_light_of_another_colour(rgb_kit, overlap):
    lights = [*scatter(6, False), rl.Light((70, 40), 15, color="blue", energy=3)]
    assert agreement(rgb_kit, lights, overlap=overlap) >= 0.985


def test_a_grey_texture_dims_a_light_and_its_glints_before_the_bands(rgb_kit):
    sprite, canvas = rgb_kit.noise((96, 64), holes=False), rgb_kit.canvas(specular=0.4)
    canvas.lights = [rl.Light((48, 32), 90, texture=rgb_kit.block((8, 8), (153, 153, 153)))]
    canvas.blit(sprite)
    expected = formulas.picture(canvas, sprite, curve=lambda t: 0.6 * reference.falloff(t))
    assert (abs(rgb_kit.render(canvas) - expected).max(axis=2) <= 2).mean() >= 0.985
