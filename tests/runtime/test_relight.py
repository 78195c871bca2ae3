import pickle
from dataclasses import replace

import numpy as np
import pygame
import pytest

import retrolight as rl
from retrolight.runtime import planes
from retrolight.runtime.gbuffer import encoded
from retrolight.runtime.shading import reference
from retrolight.shaders.constants import RELIGHT_STEPS
from tests import formulas

PICO8 = rl.Palette.load("pico8")
LIGHT, DARK, EYE = 11, 3, 8
DRAWN = np.uint8([[LIGHT, LIGHT, DARK, DARK], [LIGHT, EYE, DARK, DARK]])
FLAT = np.where(DRAWN == DARK, np.uint8(LIGHT), DRAWN)
HIGH = 58  # degrees: from the other side, a sun this high just takes the painted light out
FROM_THE_LEFT, FROM_THE_RIGHT, FROM_ABOVE = rl.Sun(0), rl.Sun(180, HIGH), rl.Sun(-90)
paths = pytest.mark.parametrize("palette", [None, "pico8", "db32"])


def sprite(indices, unshaded=None):
    """Its left half faces left, and its right half right."""
    pixels = np.insert(PICO8.colors[indices], 3, 255, axis=-1)
    pixels[0, 0] = 0
    faces = np.uint8([[5, 5, 1, 1]] * 2)
    return rl.Sprite.from_pixels(
        pixels, faces=faces, palette=PICO8, indices=indices, unshaded=unshaded
    )


def ball(relit=True):
    """Lit from the top left, with a shadow that has every face from the right round to below."""
    y, x = (np.indices((16, 16)) - 7.5) / 8
    normals = np.dstack([x, -y, np.sqrt(np.maximum(1 - x * x - y * y, 0))])
    indices = np.where(x + y > 0.3, np.uint8(DARK), np.uint8(LIGHT))
    pixels = np.dstack([PICO8.colors[indices], np.uint8(255) * (np.hypot(x, y) < 1)])
    unshaded = np.full_like(indices, LIGHT) if relit else None
    return rl.Sprite.from_pixels(
        pixels, normals=normals, palette=PICO8, indices=indices, unshaded=unshaded
    )


def rendered(canvas):
    canvas.render(out := pygame.Surface(canvas.size))
    return pygame.surfarray.array3d(out).swapaxes(0, 1)


def shown(thing, palette=None, lights=(FROM_THE_RIGHT,), lit=True, **attributes):
    canvas = rl.Canvas((16, 16), palette=palette)
    for name, value in attributes.items():
        setattr(canvas, name, value)
    canvas.blit(thing, lit=lit)
    canvas.lights += lights
    return rendered(canvas).tolist()


@paths
def test_lit_from_the_other_side_a_sprite_is_as_if_drawn_flat(palette):
    shaded = sprite(DRAWN, FLAT)
    shown(shaded, palette, daylight=1)  # SDL now holds its drawn colours run-length encoded
    relit = shown(shaded, palette)
    assert relit == shown(sprite(FLAT), palette) != shown(sprite(DRAWN), palette)


@paths
@pytest.mark.parametrize(
    "how",
    [
        {"daylight": 1},
        {"ambient": 1},
        {"lit": False},
        {"lights": []},
        {"lights": [FROM_THE_LEFT]},
        {"lights": [rl.Light((-30, -5))]},
        {"lights": [rl.Light((15, 15), radius=8)]},
        {"lights": [rl.Light((30, 1), direction=0, spread=90)]},
        {"lights": [rl.Sun(180, layers="sky")]},
    ],
)
def test_unless_a_light_disagrees_it_is_as_drawn(palette, how):
    assert shown(sprite(DRAWN, FLAT), palette, **how) == shown(sprite(DRAWN), palette, **how)


def test_under_a_low_light_from_the_other_side_the_painted_shadow_becomes_the_highlight():
    low = [rl.Sun(180, 30, energy=0.5)]
    relit, flat = (np.array(shown(s, lights=low))[1] for s in (sprite(DRAWN, FLAT), sprite(FLAT)))
    assert (relit[2:4, 1] > flat[2:4, 1] + 10).all()
    np.testing.assert_array_equal(relit[:2], flat[:2])


@pytest.mark.parametrize("way", [0, 90, 180])
def test_shading_that_favours_no_side_goes_under_any_light_and_is_never_inverted(way):
    relit, flat = (each.crop(2, 0, 2, 2) for each in (sprite(DRAWN, FLAT), sprite(FLAT)))
    assert shown(relit, lights=[rl.Sun(way, 20)]) == shown(flat, lights=[rl.Sun(way, 20)])


def test_at_dusk_the_painted_shadow_fades_gradually():
    both = sprite(DRAWN, FLAT), sprite(FLAT)
    gaps = []
    for day in np.linspace(0, 1, 21):
        relit, flat = (shown(each, daylight=day)[0][3][1] for each in both)
        gaps.append(1 - relit / flat)
    assert gaps[0] == 0
    assert gaps[-1] == pytest.approx(1 - 135 / 228)
    assert np.diff(gaps).max() < 0.12


@paths
@pytest.mark.parametrize(
    "change",
    [
        lambda s: s.crop(1, 0, 3, 2),
        lambda s: s.swap(
            {tuple(PICO8.colors[LIGHT]): "#29adff", tuple(PICO8.colors[DARK]): "navy"}
        ),
        lambda s: s.with_ramps("pico8-32"),
        lambda s: pickle.loads(pickle.dumps(s)),
        lambda s: rl.TileMap([s, s.flip(y=True)], [[0, 1], [1, 0]]),
    ],
)
def test_what_is_made_from_a_sprite_is_relit_too(palette, change):
    assert shown(change(sprite(DRAWN, FLAT)), palette) == shown(change(sprite(FLAT)), palette)


@paths
@pytest.mark.parametrize(
    ("change", "agrees"),
    [(lambda s: s.flip(x=True), 180), (lambda s: s.rotate(90), 90), (lambda s: s.rotate(-45), -45)],
)
def test_the_painted_light_turns_with_the_sprite(palette, change, agrees):
    relit, drawn, flat = map(change, (sprite(DRAWN, FLAT), sprite(DRAWN), sprite(FLAT)))
    for way, expected in (agrees, drawn), (agrees + 180, flat):
        assert shown(relit, palette, [rl.Sun(way, HIGH)]) == shown(
            expected, palette, [rl.Sun(way, HIGH)]
        )


@pytest.mark.parametrize("palette", [None, "pico8"])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("few", [0, 1000])
def test_each_blit_follows_the_formula(palette, seed, few, monkeypatch):
    monkeypatch.setattr("retrolight.runtime.gbuffer.relight._FEW", few)
    monkeypatch.setattr("retrolight.runtime.gbuffer.relight._AT_ONCE", 50)
    random, far = np.random.default_rng(seed), 100_000 * seed
    canvas = rl.Canvas((128, 64), palette, ambient=0.15 * seed + 0.1, bands=None)
    canvas.camera, curve = (far, -far), (lambda t: 1 - t * t) if seed > 1 else reference.falloff
    for kind in {}, {}, {}, {"spread": 140, "direction": 90 * seed}:
        pos = canvas.camera + random.uniform((0, 0), (128, 64)).tolist()
        canvas.lights.append(rl.Light(pos, radius=50, height=random.uniform(5, 30), **kind))
        canvas.lights[-1].falloff = curve if seed > 1 else "default"
    canvas.lights += [rl.Sun(100 * seed, color=canvas.lights[0].color, energy=0.1)] * (seed % 2)
    expected, plain = np.zeros((2, 64, 128, 3), int)
    inside = np.zeros((64, 128), bool)
    for y, x in np.ndindex(4, 8):
        relit, drawn = (ball(on).flip(x=x % 2, y=y == 3) for on in (True, False))
        place = far + 16 * x, 16 * y - far
        cell = np.s_[16 * y : 16 * y + 16, 16 * x : 16 * x + 16]
        canvas.blit(relit, place)
        expected[cell], plain[cell] = (
            formulas.picture(canvas, s, place, curve) for s in (relit, drawn)
        )
        inside[cell] = relit.pixels[..., 3] > 0
    assert (expected != plain).any(axis=-1)[inside].mean() > 0.03
    assert (abs(rendered(canvas) - expected).max(axis=-1) <= 2)[inside].mean() > 0.99


@pytest.mark.parametrize(("palette", "most"), [(None, 0.13), ("pico8", 0.45)])
def test_a_circling_torch_takes_the_shadow_away_a_little_at_a_time(palette, most):
    made = encoded.of_sprite(rl.Canvas((1, 1), palette)._path.encoding, ball())
    steps = [made.unshading.color(step) for step in range(RELIGHT_STEPS + 1)]
    words = [planes.read_cutout(each, (16, 16)) for each in steps]
    colors = np.array(
        [planes.unpack(each) if palette is None else each != words[0] for each in words], float
    )
    gone = abs(colors - colors[0]).reshape(len(steps), -1).sum(axis=1)
    assert np.diff(gone).min() >= 0
    assert np.diff(gone).max() < most * gone[-1]
    canvas, shares = rl.Canvas((1, 1)), []
    for degrees in range(0, 360, 3):
        canvas.lights = [rl.Light(pygame.Vector2(36, 0).rotate(degrees) + pygame.Vector2(8))]
        shares.append(formulas.relight_share(canvas, made.unshading.light))
    assert (min(shares), max(shares), abs(np.diff(shares)).max()) == (0, 1.5, 1 / RELIGHT_STEPS)


@paths
def test_a_scene_that_is_drawn_once_follows_a_light_that_moves(palette):
    canvas = rl.Canvas((16, 16), palette)
    canvas.blit(ball())
    for sun in FROM_THE_RIGHT, FROM_THE_RIGHT, FROM_THE_LEFT, FROM_ABOVE:
        canvas.lights = [sun]
        assert rendered(canvas).tolist() == shown(ball(), palette, [sun])


def test_each_layer_is_relit_by_its_own_lights():
    canvas = rl.Canvas((16, 16))
    canvas.lights = [FROM_THE_LEFT, rl.Sun(180, HIGH, layers="far")]
    canvas.blit(sprite(DRAWN, FLAT))
    with canvas.layer("far"):
        canvas.blit(sprite(DRAWN, FLAT), (0, 4))
    picture = rendered(canvas)
    assert picture[1].tolist() == shown(sprite(DRAWN), lights=[FROM_THE_LEFT])[1]
    assert picture[5, :4].tolist() == shown(sprite(FLAT))[1][:4]


@paths
@pytest.mark.parametrize("pos", [(-10, -10), (30, 0), (40, 30), (75, 20), (150, 30)])
def test_figures_made_of_tiles_are_relit_as_whole_sprites(palette, pos):
    tiles = [ball().crop(x, y, 8, 8) for y in (0, 8) for x in (0, 8)]
    cells = np.tile([[-1, 0, 1], [-1, 2, 3]], 6)  # one figure lies across two chunks
    by_tiles, by_sprites = rl.Canvas((144, 16), palette), rl.Canvas((144, 16), palette)
    by_tiles.blit(rl.TileMap(tiles, np.pad(cells, 1, constant_values=-1), pos=(-8, -8)))
    by_sprites.blits((ball(), (x, 0)) for x in range(8, 144, 24))
    by_tiles.lights = by_sprites.lights = [rl.Light(pos)]
    np.testing.assert_array_equal(rendered(by_tiles), rendered(by_sprites))


@pytest.mark.parametrize("pos", [(-16, -16), (24, -8), (32, 32), (64, 64)])
def test_enlarged_art_is_relit_as_it_is_at_its_own_size(pos):
    large = rl.Canvas((64, 64), "pico8", pixel_size=4)
    large.blit(ball().scale((64, 64)))
    large.lights = [rl.Light((np.multiply(pos, 4) + 2).tolist(), radius=280, height=104)]
    assert rendered(large)[::4, ::4].tolist() == shown(ball(), "pico8", [rl.Light(pos)])


@pytest.mark.parametrize(
    "change", [lambda s, c: s.swap({c: "red"}), lambda s, c: s.glowing(c)], ids=["swap", "glow"]
)
def test_a_shade_that_is_picked_out_is_not_taken_for_a_shadow(change):
    dark = tuple(PICO8.colors[DARK])
    assert shown(change(sprite(DRAWN, FLAT), dark)) == shown(change(sprite(DRAWN), dark))


@pytest.mark.parametrize("change", [{"energy": 0.1}, {"color": (20, 20, 20)}, {"layers": "sky"}])
def test_relighting_follows_a_light_that_is_dimmed_or_moved_to_another_layer(change):
    light = rl.Light((30, 30))
    shown(ball(), lights=[light])
    for name, value in change.items():
        setattr(light, name, value)
    assert shown(ball(), lights=[light]) == shown(ball(), lights=[rl.Light((30, 30), **change)])


def with_auto_normals(monkeypatch, art, pixel_size, light):
    """The picture of `art` as a plain Surface, enlarged, whose bake comes out as `art` itself."""
    monkeypatch.setattr("retrolight.runtime.gbuffer.auto_normals.load", lambda _: art)
    size = np.multiply(art.size, pixel_size).tolist()
    canvas = rl.Canvas(size, pixel_size=pixel_size, auto_normals=True)
    canvas.blit(pygame.transform.scale(art.surface, size))
    canvas.lights = [light]
    return rendered(canvas)[::pixel_size, ::pixel_size]


def as_a_sprite(art, light):
    canvas = rl.Canvas(art.size)
    canvas.blit(art)
    canvas.lights = [light]
    return rendered(canvas)


def on_black(art):
    """Its clear pixels are all zeros, as they are when a canvas reads a Surface."""
    return replace(art, pixels=art.pixels * (art.pixels[..., 3:] > 0))


@pytest.mark.parametrize("pos", [(4, 4), (24, -8), (12, 12), (64, 64)])
def test_an_enlarged_surface_is_judged_at_its_middle(monkeypatch, pos):
    art = on_black(ball())
    light = rl.Light((np.multiply(pos, 4) + 2).tolist(), radius=280, height=104)
    assert (with_auto_normals(monkeypatch, art, 4, light) == as_a_sprite(art, rl.Light(pos))).all()


def test_a_large_surface_is_relit_as_a_whole(monkeypatch):
    art, light = on_black(ball().scale((300, 40))), rl.Light((290, 50), radius=200)
    assert (with_auto_normals(monkeypatch, art, 1, light) == as_a_sprite(art, light)).all()
