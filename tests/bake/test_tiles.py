"""A tileset with no map, and one map for each tile of a map."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import retrolight as rl
from retrolight.assets.picture import open_picture
from retrolight.bake.tiles.single import best_maps
from retrolight.formats.art.base import TilesetUse
from retrolight.formats.maps import normal_map
from tests.bake.drawings import assert_same, creature, grey, paving, rgba

SHEET = rgba(Path(__file__).parents[2] / "examples/garden.png")
SAND, WATER = 200, 70


def test_a_shore_has_a_slope_only_where_sand_meets_water():
    shore = rl.load(grey(np.repeat([SAND, WATER], 8)[:, None].repeat(16, axis=1)))
    assert not shore.faces[:7].any() and not shore.faces[9:].any() and (shore.faces[7:9] == 7).all()


def test_a_tile_wraps_only_where_it_repeats():
    levels = paving(0, 16)[..., 0] * 0.5 + np.arange(16)[:, None] * 8  # which fades downward
    padded = np.pad(np.tile(grey(levels), (1, 3, 1)), ((16, 16), (0, 0), (0, 0)), "edge")
    assert_same(rl.load(grey(levels)), rl.load(padded, method="terrain").crop(16, 16, 16, 16))


@pytest.mark.parametrize("turns", range(4))
def test_a_line_along_one_side_leaves_no_trace_on_the_side_opposite(turns):
    levels = np.full((16, 16), SAND)
    levels[0] = WATER
    faces = np.rot90(rl.load(grey(np.rot90(levels, turns))).faces, -turns)
    assert faces[1].all() and not faces[3:].any()


def test_plain_bricks_are_rounded_at_the_border_as_they_are_within():
    levels = np.full((16, 16), SAND)
    levels[7::8] = WATER
    faces = rl.load(grey(levels)).faces
    assert faces[0].all() and np.array_equal(faces[0], faces[8])


@pytest.mark.parametrize("turns", range(4))
def test_a_bend_in_a_shore_and_a_piece_of_bridge_run_on_where_they_are_cut(turns):
    y, x = np.indices((16, 16))
    for shape, cut in (np.hypot(x, y) < 13, np.s_[:4, :4]), (abs(x - 7.5) < 7, np.s_[:, 7:9]):
        tile = grey(np.full((16, 16), SAND)) * shape[..., None]
        sprite = rl.load(np.rot90(tile, turns))
        assert sprite.faces.any() and not np.rot90(sprite.faces, -turns)[cut].any()


def test_the_top_of_a_platform_is_rounded_and_its_opaque_sides_are_not():
    tile = grey(np.full((16, 16), SAND))
    tile[:4] = 0
    faces = rl.load(tile).faces
    assert (faces[4] == 3).all() and not faces[9:].any()


def test_a_platforms_dark_filling_is_flat_up_to_the_border_and_is_not_relit():
    levels = np.full((32, 32), 40)
    levels[1:9, 1:], levels[9:, 1:9] = 170, 120  # grass on top, and stones on the left
    corner = grey(levels)
    corner[0, :2] = corner[1, 0] = 0
    for tile in corner, np.hstack([corner[:, :16], corner[:, 15::-1]]):  # and the top of a pillar
        sprite = rl.load(tile)
        assert not sprite.faces[14:, 14:18].any()
        assert sprite.unshaded is None


def test_a_house_with_a_coloured_outline_is_a_sprite_although_it_fills_its_frame():
    levels = np.pad(np.full((18, 30), SAND), 1, constant_values=130)
    house = np.vstack([grey(levels), np.pad(grey(np.full((12, 24), 60)), ((0, 0), (4, 4), (0, 0)))])
    house[0] = 0
    assert_same(rl.load(house), rl.load(house, method="learned"))


def test_masonry_is_terrain_although_its_mortar_runs_all_around_it():
    y, x = np.indices((32, 32))
    wall = grey(np.where((y % 6 == 0) | (x % 6 == 0) | (np.maximum(x, y) == 31), 30, SAND))
    wall[0, 0] = wall[0, -1] = 0
    stones = rl.load(wall).normals[6:24, 6:24].reshape(3, 6, 3, 6, 3)
    assert stones[..., :2].any()
    assert (stones == stones[:1, :, :1]).all()  # each is lit alike, so the tile is not rounded


def test_tiles_that_continue_each_other_are_one_figure():
    tiles, tree = rl.load_sheet(SHEET, frame=16), rl.load(SHEET[:, 80:], method="learned")
    for row, column in np.ndindex(3, 3):
        part = tree.crop(16 * column, 16 * row, 16, 16)
        np.testing.assert_allclose(tiles[8 * row + 5 + column].normals, part.normals, atol=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_poses_that_fill_their_frames_stay_apart(seed):
    pose = creature(seed, 32)
    rows, columns = (np.flatnonzero(pose[..., 3].any(axis=axis)) for axis in (1, 0))
    pose = pose[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    sheet = np.hstack([pose, pose[:, ::-1], pose])
    poses = rl.load_sheet(sheet, frame=pose.shape[1::-1])
    np.testing.assert_allclose(poses[0].normals, rl.load(pose, method="learned").normals, atol=0.02)


def test_a_terrain_set_says_what_lies_beyond_a_side():
    """The sand's last line is dark, so only the tile beyond tells which way that line slopes."""
    coast, water = np.full((8, 8), SAND), np.full((8, 8), WATER)
    coast[:, :7], coast[:, 7] = SAND, 130
    picture = open_picture(np.hstack([grey(water), grey(coast)]), frame=8)
    terrains = ({0: (0, 2, 0, 2, 0, 2, 0, 2), 1: (0, 2, 0, 2, 0, 1, 0, 1)},)
    told = replace(picture, art=replace(picture.art, use=TilesetUse(terrains)))
    expected = rl.load(np.hstack([grey(coast), grey(water)]), method="terrain").normals[:, :8]
    assert np.array_equal(told.normals[:, 8:], expected)
    assert not np.array_equal(picture.normals[:, 8:], expected)


@pytest.mark.parametrize("flips", range(8))
def test_the_best_map_of_a_flipped_tile_is_turned_back(flips):
    tiles = paving(0, 16)[None]
    plain, flipped = (best_maps(tiles, np.zeros((4, 4)), flips=each)[0] for each in (0, flips))
    np.testing.assert_allclose(*(normal_map.decode(m.normals) for m in (plain, flipped)), atol=0.02)


def test_the_best_maps_round_only_the_sides_where_the_terrain_usually_ends():
    tiles = np.stack([grey(np.full((8, 8), SAND))] * 3)
    grid = np.pad([[0] * 9, [1] * 9, [1] * 9, [1] * 9], 1, constant_values=-1)
    maps, used = best_maps(tiles, grid)
    assert used.tolist() == [True, True, False]
    assert (maps.faces[0, 0] == 3).all() and not maps.faces[0, 4:].any() and not maps.faces[1].any()
