import numpy as np
import pytest
from scipy import ndimage

from retrolight import Palette, RetrolightError
from retrolight.arrays import brightness
from retrolight.formats.maps import normal_map
from retrolight.render3d import Camera, Look, join, move, pixelate, rasterise, shapes, stylise
from retrolight.render3d.lines import edges
from retrolight.render3d.tones import DITHERS

CAMERA = Camera((48, 48), 1, (24, 24))
BALL = rasterise(move(shapes.sphere((150, 110, 70)), scale=40), CAMERA)
BEAD = move(shapes.sphere((150, 110, 70)), (0, 0, 20), scale=20)
ON_WALL = rasterise(join([BEAD, move(shapes.box((150, 110, 70)), scale=(44, 44, 1))]), CAMERA)


def colors(pixels):
    return {tuple(color) for color in pixels[pixels[..., 3] > 0][:, :3].tolist()}


def plain(color, size=32):
    return np.full((size, size, 4), (*color, 255), np.uint8)


def ring(mask):
    return ndimage.binary_dilation(mask) & ~mask


def test_empty_look_changes_nothing():
    assert all((a == b).all() for a, b in zip(stylise(BALL, Look()), BALL, strict=True))


@pytest.mark.parametrize("kind", ["black", "dark"])
def test_outline_is_one_pixel_around_and_faces_as_its_neighbour(kind):
    lined, around = stylise(BALL, Look(outline=kind)), ring(BALL.coverage)
    assert (lined.coverage == BALL.coverage | around).all()
    assert (lined.pixels[BALL.coverage] == BALL.pixels[BALL.coverage]).all()
    ((red, green, blue),) = colors(lined.pixels[around])
    assert red == green == blue == 0 if kind == "black" else 75 > red > green > blue > 0
    assert lined.normals[around][:, 2].max() < 0.45


def test_depth_edge_is_a_ring_on_what_is_behind():
    assert (edges(ON_WALL, 0, 2.5, 0) == ring(ON_WALL.depth > 5)).all()
    assert not edges(ON_WALL, 0, 50, 0).any()


def test_steep_surface_is_no_depth_edge():
    floor = move(shapes.box(), turn=(10, 0, 0), scale=(40, 0.01, 200))
    assert not edges(rasterise(floor, CAMERA), 0, 2.5, 0).any()
    assert not edges(BALL, 0.1, 2.5, 45).any()


def test_fold_is_one_pixel_wide_and_has_its_own_threshold():
    corner = rasterise(move(shapes.box(), turn=(0, 45, 0), scale=20), CAMERA)
    assert edges(corner, 0.1, 2.5, 60).sum(axis=1)[14:34].tolist() == [1] * 20
    assert not edges(corner, 0.1, 2.5, 100).any()


def test_colour_edge_lies_on_the_darker_side():
    halves = np.hstack([plain((200, 200, 0), 4), plain((0, 0, 150), 4)])
    lined = pixelate(halves, look=Look(inner="black", color_edge=0.15))
    assert (lined != halves).any(axis=-1).sum(axis=0).tolist() == [0, 0, 0, 0, 4, 0, 0, 0]


def test_three_kinds_of_edge_together_draw_one_line():
    red = move(shapes.sphere((90, 0, 0)), (0, 0, 20), scale=20)
    layers = rasterise(join([red, move(shapes.box(), scale=(44, 44, 1))]), CAMERA)
    assert (edges(layers, 0.1, 2.5, 45) == ring(layers.depth > 5)).all()


@pytest.mark.parametrize(
    ("look", "band"),
    [
        (Look(shade="cel", light=(0, 0, 2)), lambda light: np.floor(light / 0.3)),
        (Look(shade="cel", step=0.2, light=(0, 0, 1)), lambda light: np.floor(light / 0.2)),
        (Look(shade="two-tone", cutoff=0.6, light=(0, 0, 1)), lambda light: light > 0.6),
    ],
)
def test_bands_follow_the_published_formulas(look, band):
    shown = brightness(stylise(BALL, look).pixels)[BALL.coverage]
    expected = band(BALL.normals[BALL.coverage][:, 2])
    assert (
        np.unique(shown, return_inverse=True)[1] == np.unique(expected, return_inverse=True)[1]
    ).all()


@pytest.mark.parametrize("dither", DITHERS)
@pytest.mark.parametrize("grey", [0, 64, 191, 255])
def test_one_bit_dither_keeps_the_brightness(dither, grey):
    result = pixelate(plain([grey] * 3, 64), look=Look(dither=dither, ramp=["white", "black"]))
    assert colors(result) <= {(0, 0, 0), (255, 255, 255)}
    assert result[..., 0].mean() == pytest.approx(grey, abs=3 * (0 < grey < 255))


@pytest.mark.parametrize("dither", DITHERS)
def test_dither_mixes_only_neighbours_of_a_ramp_or_palette(dither):
    greys = [(level,) * 3 for level in (0, 85, 170, 255)]
    for look in (Look(dither=dither, ramp=greys), Look(dither=dither, palette=greys)):
        result = pixelate(plain((110, 110, 110), 64), look=look)
        assert colors(result) == set(greys[1:3])
        assert result[..., 0].mean() == pytest.approx(110, abs=4)


@pytest.mark.parametrize("shade", ["unlit", "smooth", "cel", "two-tone"])
@pytest.mark.parametrize("more", [{}, {"dither": "noise"}, {"ramp": "gameboy"}])
def test_no_stage_leaves_the_palette(shade, more):
    look = Look(shade=shade, outline="black", inner="dark", palette="db16", **more)
    allowed = {tuple(color) for color in Palette.load("db16").colors.tolist()}
    assert colors(stylise(ON_WALL, look).pixels) <= allowed


def test_colours_are_limited():
    assert len(colors(stylise(BALL, Look(shade="smooth", colors=5)).pixels)) == 5


def test_pixelation_keeps_the_middle_of_each_block():
    noise = np.random.default_rng(0).integers(128, 256, (12, 9, 4), np.uint8)
    assert (pixelate(noise, 3)[..., :3] == noise[1::3, 1::3, :3]).all()


def test_picture_without_normals_is_banded_by_its_own_brightness():
    sweep = plain((0, 0, 0), 200)
    sweep[..., :3] = np.arange(56, 256)[:, None]
    assert len(colors(pixelate(sweep, look=Look(shade="cel")))) == 4


def test_another_renderers_maps_give_lines_and_light_to_objects_alone():
    opaque = np.full((48, 48), 255, np.uint8)
    normals = np.dstack([normal_map.encode(BALL.normals) * BALL.coverage[..., None], opaque])
    depth = np.dstack([*[np.uint8(BALL.coverage * 100 + BALL.depth * 4)] * 3, opaque])
    photo, around = plain((150, 110, 70), 48), ring(BALL.coverage)
    lined = pixelate(photo, look=Look(inner="black"), depth=depth)
    assert ((lined[..., 0] == 0) == around).all()
    look = Look(shade="cel", outline="black")
    lit = pixelate(photo, look=look, normals=normals, objects=True)
    assert (lit != stylise(BALL, look).pixels)[BALL.coverage | around].mean() < 0.02
    assert colors(lit[~BALL.coverage & ~around]) == {(150, 110, 70)}


@pytest.mark.parametrize(
    "bad",
    [{"shade": "toon"}, {"step": 0}, {"cutoff": np.nan}, {"light": (0, 0, 0)}, {"dither": "x"}],
)
def test_bad_option_is_named(bad):
    with pytest.raises(RetrolightError, match=f"^{next(iter(bad))} must be"):
        Look(**bad)
