"""What a bake works out for itself when nobody gives a method or a frame size."""

from dataclasses import replace

import numpy as np
import pytest

import retrolight as rl
from retrolight.bake.guess.grid import find_cells
from retrolight.formats.cart import p8
from tests.bake.drawings import assert_same, creature, grey, paving, rgba

BLACK = (0, 0, 0, 255)


def ball(size=16, color=(200, 90, 40, 255)):
    """It touches all four sides."""
    return (np.hypot(*np.indices((size, size)) - (size - 1) / 2) < size / 2)[..., None] * np.array(
        color, np.uint8
    )


def assert_baked_alone(frames, across, spacing=0):
    spaced = [np.pad(frame, ((0, spacing), (0, spacing), (0, 0))) for frame in frames]
    sheet = np.vstack([np.hstack(spaced[n : n + across]) for n in range(0, len(frames), across)])
    whole, side = rl.load(sheet), len(frames[0])
    assert whole.pixels.shape == sheet.shape
    for number, frame in enumerate(frames):
        y, x = (place * (side + spacing) for place in divmod(number, across))
        assert_same(whole.crop(x, y, side, side), rl.load(frame))


@pytest.mark.parametrize("spacing", [0, 1])
def test_an_uncut_tileset_is_not_one_pillow(spacing):
    frames = [paving(seed, 16) for seed in range(48)]
    frames[3], frames[20], frames[33] = creature(0, 16), 0 * frames[0], 0 * frames[0]
    frames[41:46] = [0 * frames[0]] * 5
    assert_baked_alone(frames, 8, spacing)


def test_uncut_poses_that_touch_do_not_merge():
    assert_baked_alone([ball(24)] * 6, 3)


@pytest.mark.parametrize("scale", [1, 8, 16])
def test_one_large_sprite_is_not_cut(scale):
    for seed in range(8):
        art = creature(seed, 192 // scale)
        assert not find_cells(art.repeat(scale, 0).repeat(scale, 1))
    assert not find_cells(np.pad(paving(0, 96), ((16, 16), (16, 16), (0, 0))))


def test_a_house_is_not_cut_although_its_straight_sides_fit_a_grid():
    house = paving(0, 160)
    house[96:, :16] = house[96:, -16:] = house[-3:, 40:70] = 0
    assert not find_cells(house)


def test_a_picture_of_a_whole_level_is_not_cut_into_tiny_cells():
    level = np.full((1600, 1600, 4), 200, np.uint8)
    level[::3, ::3, 0] = 90
    for corner in range(8, 1400, 208):  # lakes, whose shores are 8 pixels into their tiles
        level[corner : corner + 112, corner : corner + 144] = 0
    assert len(find_cells(level)) <= 128 * 128


def test_no_real_sprite_is_cut_and_real_tilesets_are(corpus):
    for path in (corpus / "art/dungeon-crawl").rglob("*.png"):
        assert not find_cells(rgba(path)), path
    for path in (corpus / "art/kenney-tiny-dungeon/Tilemap").glob("*.png"):
        assert [cell.width for cell in find_cells(rgba(path))] == [16] * 132


def test_four_tiles_of_one_figure_are_baked_as_one(tmp_path):
    cart, path = p8.blank(), tmp_path / "game.p8"
    sheet = cart.sheet.copy()
    sheet[:16, 8:24] = (ball(16)[..., 3] > 0) * 9
    sheet[:16, 32:48] = np.tile((ball(8)[..., 3] > 0) * 9, (2, 2))  # but these are four
    path.write_bytes(replace(cart, sheet=sheet).encode(path)[path])
    guessed, named = rl.load_sheet(path), rl.load_sheet(path, sprites="1:2x2,4")
    assert_same(guessed[18], named[0].crop(8, 8, 8, 8))
    assert_same(guessed[4], named[1])


def outlined():
    art = np.pad(ball(20), ((4, 8), (4, 12), (0, 0)))
    body = art[..., 3] > 0
    near = [np.roll(body, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1)]
    art[np.any(near, axis=0) & ~body] = BLACK
    return art


def test_a_black_shadow_does_not_bend_the_outline():
    shadowed = outlined()
    floor = shadowed[20:27, 12:32]
    floor[floor[..., 3] == 0] = BLACK
    np.testing.assert_array_equal(rl.load(shadowed).normals, rl.load(outlined()).normals)
    assert rl.load(shadowed, method="outline").faces[26, 30]


@pytest.mark.parametrize("rows", [slice(0, 12), slice(8, 32)], ids=["hair", "cloak"])
def test_black_that_is_part_of_the_sprite_keeps_its_shape(rows):
    art = outlined()
    art[rows, :, :3] = 0
    assert_same(rl.load(art), rl.load(art, method="learned"))


def test_a_tightly_cropped_crate_is_no_tile():
    planks = np.tile([[150], [150], [150], [120]], (4, 16))[:14, :14]
    crate = grey(np.pad(planks, 1, constant_values=30))
    with_margin = rl.load(np.pad(crate, ((2, 2), (2, 2), (0, 0))))
    assert_same(rl.load(crate), with_margin.crop(2, 2, 16, 16))


@pytest.mark.parametrize("toes", [0, 2])
@pytest.mark.parametrize("raised", [0, 2])
@pytest.mark.parametrize("line", [False, True], ids=["bare", "outlined"])
def test_black_boots_are_not_a_shadow(toes, raised, line):
    art = np.zeros((32, 24, 4), np.uint8)
    art[2:18, 4:20] = ball(16)
    for x, top in (7, 24), (14, 24 - raised):
        art[15:top, x : x + 3] = 60, 70, 160, 255
        art[top : top + 4, x : x + 3] = art[top + 2 : top + 4, x : x + 3 + toes] = BLACK
    if line:
        near = [np.roll(art[..., 3] > 0, step, axis) for step in (-1, 1) for axis in (0, 1)]
        art[np.any(near, axis=0) & (art[..., 3] == 0)] = BLACK
    assert_same(rl.load(art), rl.load(art, method="learned"))
