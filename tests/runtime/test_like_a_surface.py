"""In daylight, a canvas shows and returns what a pygame Surface does for the same calls."""

import pickle

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import retrolight as rl

SIZE = (12, 10)
MODES = [
    getattr(pygame, f"BLEND_{channels}_{mode}")
    for channels in ("RGB", "RGBA")
    for mode in ("ADD", "SUB", "MULT", "MIN", "MAX")
]

byte = st.integers(0, 255)
point = st.tuples(st.integers(-6, 14), st.integers(-6, 14))
extent = st.tuples(st.integers(0, 14), st.integers(0, 14))


def rects(corner=point):
    forms = st.sampled_from([lambda a, b: (*a, *b), lambda a, b: (a, b), pygame.Rect])
    return st.builds(lambda form, a, b: form(a, b), forms, corner, extent)


colors = st.one_of(
    st.tuples(byte, byte, byte),
    st.tuples(byte, byte, byte, byte),
    st.builds(pygame.Color, byte, byte, byte),
    st.integers(0, 0xFFFFFF),
    st.sampled_from(["green", "gray", "#102030", "0x405060"]),
)


@st.composite
def surfaces(draw):
    flags, depth = draw(st.sampled_from([(0, 8), (0, 24), (0, 32), (pygame.SRCALPHA, 32)]))
    surface = pygame.Surface((7, 6), flags, depth)
    random = np.random.default_rng(draw(byte))
    swatches = random.integers(256, size=(4, 4)).tolist()
    swatches[0][3], swatches[1][3] = 255, 0
    if depth == 8:
        surface.set_palette([color[:3] for color in swatches])
    for pos in np.ndindex(7, 6):
        surface.set_at(pos, swatches[random.integers(4)])
    if not flags and draw(st.booleans()):
        surface.set_colorkey(surface.get_at((0, 0)))
    if draw(st.booleans()):
        surface.set_alpha(draw(byte))
    return surface


modes = st.sampled_from([0] * 10 + MODES)
# pygame moves a fill that starts left of or above the Surface, instead of clipping it.
calls = st.one_of(
    st.tuples(st.just("fill"), colors, st.none() | rects(extent), modes),
    st.tuples(st.just("blit"), surfaces(), point | rects(), st.none() | rects(), modes),
    st.tuples(st.just("set_clip"), st.none() | rects()),
    st.tuples(st.just("set_clip"), point, extent),
    st.tuples(st.just("set_clip"), *[st.integers(0, 9)] * 4),
    st.tuples(st.sampled_from(["set_clip", "get_clip", "get_rect", "get_size", "get_width"])),
)


@settings(max_examples=300)
@given(st.lists(st.tuples(calls, st.booleans()), max_size=6))
def test_any_run_of_calls(run):
    from_pygame, canvas = pygame.Surface(SIZE, 0, 32), rl.Canvas(SIZE)
    canvas.daylight = 1
    for (name, *arguments), lit in run:
        extra = {"lit": lit} if name in ("fill", "blit") and not arguments[-1] else {}
        clip = from_pygame.get_clip()
        if name in ("fill", "get_clip") and min(clip.size) <= 0:
            continue  # pygame gives an empty clip a negative size
        if name == "fill" and arguments[1] is not None and not clip.colliderect(arguments[1]):
            continue  # and its blended fill ignores a clip that it does not touch
        expected = getattr(from_pygame, name)(*arguments)
        got = getattr(canvas, name)(*arguments, **extra)
        if name == "fill":  # pygame documents the affected area, but can return more than its clip
            expected = expected.clip(clip)
        assert got == expected or not (got or expected)  # an empty Rect may be anywhere
    from_canvas = pygame.Surface(SIZE, 0, 32)
    canvas.render(from_canvas)
    one, other = map(pygame.surfarray.array3d, (from_canvas, from_pygame))
    assert abs(one.astype(int) - other).max() <= 2 * len(run)  # SDL's blitters each round their way
    assert (canvas.size, canvas.width, canvas.height) == (SIZE, *SIZE)


def test_the_picture_does_not_depend_on_when_the_camera_is_set(kit):
    def frame(camera_first):
        canvas, spark = kit.canvas(ambient=1), pygame.Surface((9, 9))
        canvas.camera = (500, 300) if camera_first else (0, 0)
        canvas.blit(kit.noise(), (505, 305))
        canvas.fill("red", (510, 310, 30, 9))
        spark.fill("blue")
        canvas.blit(spark, (520, 305), None, pygame.BLEND_RGB_ADD)
        spark.fill("white")
        canvas.set_clip((550, 320, 20, 20))
        canvas.fill("yellow", lit=False)
        dot = kit.block((1, 1), (0, 228, 54))
        canvas.blits([(dot, (555, 325))] * 11_000)
        canvas.camera = (500, 300)
        return kit.render(canvas)

    assert (frame(True) == frame(False)).all() and len(np.unique(frame(True))) > 20


@pytest.mark.parametrize(("below", "above"), [(True, False), (False, True), (False, False)])
def test_translucency_is_linear_in_alpha_whichever_is_unlit(rgb_kit, below, above):
    ramp = np.full((1, 256, 4), (250, 0, 100, 0), np.uint8)
    ramp[0, :, 3] = np.arange(256)
    canvas = rgb_kit.canvas((256, 1), ambient=0.2)
    canvas.fill((0, 200, 200), lit=below)
    canvas.blit(rl.Sprite.from_pixels(ramp), lit=above)
    under = np.multiply((0, 200, 200), 0.2 if below else 1)
    over = np.multiply((250, 0, 100), 0.2 if above else 1)
    expected = under + (over - under) * np.linspace(0, 1, 256)[:, None]
    assert abs(rgb_kit.render(canvas)[0] - expected).max() <= 3


def test_unlit_translucency_stays_on_the_palette_and_is_covered_like_anything_else(palette_kit):
    canvas, veil = palette_kit.canvas((3, 1), ambient=0), palette_kit.block((2, 1), (255, 163, 0))
    canvas.blit(veil.fade(150), lit=False)
    canvas.blit(veil, (1, 0))
    nearest = canvas.palette.colors[canvas.palette.nearest(np.array([150, 96, 0], np.uint8))]
    assert palette_kit.render(canvas)[0].tolist() == [nearest.tolist(), [0, 0, 0], [0, 0, 0]]


def test_a_colour_name_is_the_same_colour_on_a_palette_and_in_a_fill(art):
    canvas = rl.Canvas((1, 1), ["black", "green", "gray", "white"], ambient=1)
    for name in "green", "gray":
        canvas.fill(name)
        assert art.render(canvas)[0, 0].tolist() == list(pygame.Color(name))[:3]


@pytest.mark.parametrize(
    ("make", "typed", "meant"),
    [
        (lambda art: rl.Light(), "colour", "color"),
        (lambda art: rl.Light(), "position", "pos"),
        (lambda art: rl.Sun(), "angle", "direction"),
        (lambda art: rl.Fog(), "raduis", "radius"),
        (lambda art: rl.Canvas((1, 1)), "ambiant", "ambient"),
        (lambda art: rl.TileMap([art.block((1, 1))], [[0]]), "visable", "visible"),
        (lambda art: rl.Level({}), "object", "objects"),
        (lambda art: art.block((1, 1)), "pallete", "palette"),
        (lambda art: rl.Sheet(()), "animation", "animations"),
        (lambda art: rl.Palette.load("pico8"), "colours", "colors"),
    ],
)
def test_a_misspelt_attribute_is_refused_with_the_right_name(art, make, typed, meant):
    with pytest.raises(AttributeError, match=rf"'{typed}';.*\b{meant}\b"):
        setattr(make(art), typed, 1)


def test_a_games_subclass_may_add_attributes():
    class Torch(rl.Light):
        def __init__(self):
            super().__init__(radius=9)
            self.fuel = 3

    assert (Torch().fuel, Torch().radius) == (3, 9)


def test_a_map_pickles_after_it_has_been_drawn(kit):
    def frame(tiles):
        canvas = kit.canvas()
        canvas.lights, canvas.walls = [rl.Light((40, 30))], [tiles]
        canvas.blit(tiles)
        return kit.render(canvas)

    level = rl.Level({"floor": rl.TileMap([kit.noise()], [[0, -1], [-1, 0]], solid=[0])})
    before = frame(level)
    assert (frame(pickle.loads(pickle.dumps(level))) == before).all()


@pytest.mark.parametrize("apart", [24, 9])
def test_translucent_sprites_look_the_same_however_often_they_are_drawn(art, apart):
    """After a few frames, those that do not overlap are mixed by table."""
    canvas, pictures = rl.Canvas((60, 30), "pico8", ambient=1), []
    cast = [art.noise(seed=1).fade(90), art.noise(seed=2), art.noise(seed=3).fade(170)]
    for _ in range(12):
        canvas.blit(art.noise((60, 30), holes=False))
        canvas.set_clip((0, 4, 55, 30))
        canvas.blits([(sprite, (apart * n - 5, 6 * n)) for n, sprite in enumerate(cast)])
        canvas.set_clip(None)
        pictures.append(art.render(canvas))
    assert all((picture == pictures[0]).all() for picture in pictures)
