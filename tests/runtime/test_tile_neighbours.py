"""A map is lit as the one picture that its tiles make, and a figure as that sprite alone."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import retrolight as rl
from retrolight.apps.cli import cli
from retrolight.bake import maps, ranges
from retrolight.bake.tiles import pieces

EXAMPLES = Path(__file__).parents[2] / "examples"
with Image.open(EXAMPLES / "garden.png") as image:
    SHEET = np.array(image.convert("RGBA"))
TILES = SHEET.reshape(3, 16, 8, 16, 4).swapaxes(1, 2).reshape(-1, 16, 16, 4)
TREE = np.arange(5, 8) + 8 * np.arange(3)[:, None]
GROUND = [0, 1, 2, 3, 4, 8, 9]


def lit(kit, *things, size=(200, 150), time=0, **settings):
    canvas = kit.canvas(size, **settings)
    canvas.time = time
    canvas.lights += [rl.Sun(elevation=25), rl.Light((60, 50), 150)]
    for thing in things:
        canvas.blit(thing, (0, 0))
    return kit.render(canvas)


def picture(grid, flips=0, tiles=TILES):
    """The map as one RGBA picture."""

    def cell(number, flip):
        tile = tiles[number] * np.uint8(number >= 0)
        tile = tile.swapaxes(0, 1) if flip & 1 else tile
        return tile[:: -1 if flip & 2 else 1, :: -1 if flip & 4 else 1]

    rows = zip(grid, np.broadcast_to(flips, np.shape(grid)), strict=True)
    return np.vstack([np.hstack(list(map(cell, *row))) for row in rows])


def sheet(**settings):
    return rl.load_sheet(SHEET, frame=16, palette="pico8", **settings)


def whole(pixels, **settings):
    """One picture as terrain, which runs on beyond its border."""
    padded = np.pad(pixels, ((16, 16), (16, 16), (0, 0)), "edge")
    return rl.load(padded, method="terrain", **settings).crop(16, 16, *pixels.shape[1::-1])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("settings", [{}, {"strength": 2, "bevel": 9, "faces": 12}])
def test_terrain_is_lit_as_one_picture_of_it(kit, seed, settings):
    random, tiles = np.random.default_rng(seed), sheet(**settings)
    grid, flips = random.choice([*GROUND, -1], (10, 13)), random.integers(8, size=(10, 13))
    pixels = picture(grid, flips, [tile.pixels for tile in tiles])
    room = rl.TileMap(tiles, grid, flips=flips)
    assert np.array_equal(lit(kit, room), lit(kit, whole(pixels, **settings)))


def test_enlarged_tiles_are_baked_on_their_true_pixels(rgb_kit):
    grid = np.random.default_rng(0).choice([*GROUND, -1], (5, 7))
    tiles = rl.load_sheet(SHEET.repeat(2, 0).repeat(2, 1), frame=32)
    expected = whole(picture(grid).repeat(2, 0).repeat(2, 1), upscale=2)
    assert np.array_equal(lit(rgb_kit, rl.TileMap(tiles, grid)), lit(rgb_kit, expected))


@pytest.mark.parametrize("flips", [0, 4, 1])
def test_a_tree_is_lit_as_it_is_alone_however_its_tiles_are_stored(rgb_kit, flips):
    order = np.random.default_rng(0).permutation(len(TILES))
    tiles = [rl.load(TILES[number]) for number in order]
    grid = np.pad({0: TREE, 4: TREE[:, ::-1], 1: TREE.T}[flips], (3, 5), constant_values=-1)
    room = rl.TileMap(tiles, np.where(grid < 0, -1, order.argsort()[grid]), flips=flips)
    alone = rl.load(picture(grid, flips), method="learned")
    # The network's sums round differently in batches of another size.
    assert (abs(lit(rgb_kit, room) - lit(rgb_kit, alone)) > 2).mean() < 0.001


def test_an_edited_map_is_lit_as_a_new_one(kit):
    random, tiles = np.random.default_rng(0), sheet()
    grid = np.pad(TREE, ((2, 5), (6, 4)), constant_values=-1)
    grid[7:] = 8
    room = rl.TileMap(tiles, grid, upright=[8])
    for _ in range(8):
        lit(kit, room)
        for column, row in random.integers((5, 2), (10, 9), (3, 2)).tolist():
            room[column, row] = grid[row, column] = random.choice([-1, 0, 8, 14])
        assert np.array_equal(lit(kit, room), lit(kit, rl.TileMap(tiles, grid, upright=[8])))
    assert np.array_equal(lit(kit, pickle.loads(pickle.dumps(room))), lit(kit, room))


def test_each_frame_of_an_animation_is_baked_with_its_neighbours(kit):
    tiles, grid = sheet(), np.random.default_rng(0).choice(GROUND, (10, 13))
    room = rl.TileMap(tiles, grid, animations={2: rl.Animation((2, 8), (1, 1))})
    for time, shown in (0.5, 2), (1.5, 8), (2.5, 2):
        still = rl.TileMap(tiles, np.where(grid == 2, shown, grid))
        assert np.array_equal(lit(kit, room, time=time), lit(kit, still, time=time))


def test_isometric_ground_has_no_seams(rgb_kit):
    y, x = np.mgrid[:16, :32]
    diamond = (abs(x - 15.5) / 2 + abs(y - 7.5) <= 8)[..., None] * np.uint8([90, 160, 80, 255])
    for orientation, pos in ("isometric", (-400, -150)), ("staggered", (-40, -40)):
        ground = rl.TileMap(
            [rl.load(diamond)], np.zeros((30, 30)), orientation=orientation, pos=pos
        )
        canvas = rgb_kit.canvas((200, 100))
        canvas.lights.append(rl.Sun(elevation=20))
        canvas.blit(ground)
        assert len(np.unique(rgb_kit.render(canvas).reshape(-1, 3), axis=0)) == 1


def test_a_wall_is_lit_from_the_floor_before_it_and_not_from_behind(kit):
    room = rl.TileMap([kit.block((16, 16))], [[-1] * 6, [0] * 6, [0] * 6], [0], upright=[0])

    def front(pos):
        canvas = kit.canvas(ambient=0)
        canvas.walls, canvas.lights = [room], [rl.Light(pos)]
        canvas.blit(room)
        return kit.luma(canvas)[16:48, 40]

    assert not front((40, 8)).any()
    assert front((40, 60)).min() == front((40, 60)).max() > 100


def test_a_long_column_of_upright_tiles_stands_only_at_its_end(rgb_kit):
    tiles, grid = [rgb_kit.block((16, 16))], [[-1, 0]] * 8
    flat, stood = (lit(rgb_kit, rl.TileMap(tiles, grid, upright=up)) for up in ([], [0]))
    assert np.array_equal(flat[:112], stood[:112]) and (flat[112:128] != stood[112:128]).any()


@pytest.fixture
def garden(tmp_path):
    """The example's map, with its tree's tiles in an order that tells nothing about the tree."""
    shuffled = SHEET.copy()
    shuffled[:, 80:96], shuffled[:, 112:] = SHEET[:, 112:], SHEET[:, 80:96]
    Image.fromarray(shuffled).save(tmp_path / "garden.png")
    text = (EXAMPLES / "garden.tmx").read_text("utf-8")
    for row in "6,7,8", "14,15,16", "22,23,24":
        text = text.replace(row, ",".join(row.split(",")[::-1]))
    (tmp_path / "garden.tmx").write_text(text, "utf-8")
    return tmp_path / "garden.tmx"


def bake(path):
    assert not cli.main(["bake", str(path)], standalone_mode=False)


def test_a_baked_map_looks_the_same_and_needs_no_scipy(rgb_kit, garden):
    before = lit(rgb_kit, rl.load_map(garden))
    bake(garden)
    assert (abs(lit(rgb_kit, rl.load_map(garden)) - before) > 2).mean() < 0.001
    files = {path: path.stat().st_mtime_ns for path in garden.parent.glob("garden*")}
    bake(garden.parent)
    assert files == {path: path.stat().st_mtime_ns for path in garden.parent.glob("garden*")}
    program = """if True:
        import sys, retrolight as rl
        level = rl.load_map("garden.tmx")
        level["Trees"][4, 4] = 5
        rl.Canvas((320, 192)).blit(level)
        assert "scipy" not in sys.modules"""
    environment = os.environ | {"PYTHONPATH": str(EXAMPLES.parent)}
    subprocess.run([sys.executable, "-c", program], cwd=garden.parent, env=environment, check=True)


def test_a_maps_bake_gives_its_tileset_the_normals_that_suit_that_map(garden):
    bake(garden)
    tiles, tree = (
        rl.load_sheet(garden.with_suffix(".png")),
        rl.load(SHEET[:, 80:], method="learned"),
    )
    for (row, column), number in np.ndenumerate(TREE[:, ::-1]):
        part = tree.crop(16 * column, 16 * row, 16, 16)
        np.testing.assert_allclose(tiles[number].normals, part.normals, atol=0.03)


def test_a_tileset_that_was_baked_tile_by_tile_shows_no_seams(rgb_kit, garden, monkeypatch):
    monkeypatch.setattr(ranges, "bake_sheet", maps.bake)  # as 0.1 baked it
    assert not cli.main(
        ["bake", str(garden.with_suffix(".png")), "--frame", "16"], standalone_mode=False
    )
    expected = whole(picture(np.pad(TREE, (3, 1), constant_values=-1)))
    trees = rl.load_map(garden)["Trees"]
    assert np.array_equal(*(lit(rgb_kit, each, size=(96, 96)) for each in (trees, expected)))


@pytest.mark.parametrize("name", ["garden_n.png", "garden.tmx.figures_n.png"])
def test_strokes_on_the_maps_of_a_tileset_or_of_its_figures_count(rgb_kit, garden, name):
    bake(garden)
    before = lit(rgb_kit, rl.load_map(garden))
    with Image.open(garden.with_name(name)) as image:
        normals = np.array(image)
    normals[4:12, 4:44, :3] = 38, 128, 218
    Image.fromarray(normals).save(garden.with_name(name))
    painted = lit(rgb_kit, rl.load_map(garden))
    assert (painted != before).any(axis=2).sum() > 50
    bake(garden)
    assert (abs(lit(rgb_kit, rl.load_map(garden)) - painted) > 2).mean() < 0.001


def layered(folder, tiles, *grids):
    """A Tiled map with a layer for each grid."""
    Image.fromarray(np.hstack(list(tiles))).save(folder / "tiles.png")
    size = 'width="{1}" height="{0}"'.format(*np.shape(grids[0]))
    cells = (",".join(map(str, np.ravel(grid) + 1)) for grid in grids)
    layers = "".join(f'<layer {size}><data encoding="csv">{each}</data></layer>' for each in cells)
    (folder / "a.tmx").write_text(
        f'<map orientation="orthogonal" {size} tilewidth="16" tileheight="16">'
        '<tileset tilewidth="16" tileheight="16"><image source="tiles.png"/></tileset>'
        f"{layers}</map>",
        "utf-8",
    )
    return rl.load_map(folder / "a.tmx")


@pytest.mark.parametrize("length", [1, 12])
def test_the_rim_of_a_hill_has_no_edge_where_the_grass_below_carries_on(rgb_kit, tmp_path, length):
    grass = np.full((16, 16, 4), (110, 170, 70, 255), np.uint8)
    rim = grass.copy()
    rim[9:13, :, :3], rim[13:] = (120, 80, 40), 0
    rims = np.pad([[1] * length], 1, constant_values=-1)
    level = layered(tmp_path, [grass, rim], np.zeros_like(rims), rims)
    hill, meadow = lit(rgb_kit, level), lit(rgb_kit, level[0])
    assert np.array_equal(hill[:22, 22:26], meadow[:22, 22:26])


def test_a_small_hill_is_as_flat_as_the_grass_around_it(rgb_kit, tmp_path):
    distance = np.hypot(*np.indices((48, 48)) - 23.5)[..., None]
    hill = np.where(distance < 20, (110, 170, 70, 255), (120, 80, 40, 255)) * (distance < 23)
    tiles = hill.astype(np.uint8).reshape(3, 16, 3, 16, 4).swapaxes(1, 2).reshape(9, 16, 16, 4)
    level = layered(tmp_path, tiles, np.full((3, 3), 4), np.arange(9).reshape(3, 3))
    assert np.array_equal(*(lit(rgb_kit, each)[14:34, 14:34] for each in (level, level[0])))


def test_a_short_platform_is_lit_as_a_long_one(rgb_kit):
    slab = np.full((16, 48, 4), (50, 40, 60, 255), np.uint8)
    slab[:4, :, :3], slab[-2:, [0, -1]] = (90, 170, 70), 0
    tiles = rl.load_sheet(slab, frame=16)
    short, long = (
        lit(rgb_kit, rl.TileMap(tiles, np.pad([[0, *[1] * n, 2]], 1, constant_values=-1)))
        for n in (1, 10)
    )
    assert np.array_equal(short[:, :48], long[:, :48])


def test_a_stray_pixel_does_not_hide_that_tiles_are_enlarged(rgb_kit):
    grid, large = [[0, 1], [8, 9]], SHEET.repeat(2, 0).repeat(2, 1)
    touched = large.copy()
    touched[5, 69, :3] = 255  # in a tile that the map does not use
    maps = (rl.TileMap(rl.load_sheet(each, frame=32), grid) for each in (large, touched))
    assert np.array_equal(*(lit(rgb_kit, each) for each in maps))


def test_a_patch_on_a_second_layer_has_no_edge(rgb_kit, tmp_path):
    level = layered(tmp_path, TILES, np.zeros((3, 3), int), np.pad([[0]], 1, constant_values=-1))
    assert np.array_equal(lit(rgb_kit, level), lit(rgb_kit, level[0]))
    level[0][0, 1] = 2  # now there is water beside it, so it does end there
    assert (lit(rgb_kit, level) != lit(rgb_kit, level[0]))[20:28, 17:20].any()


@pytest.mark.parametrize("speed", [(2, 1), (-3, 0), (0, 5)])
def test_a_scrolling_map_is_baked_a_piece_at_a_time_and_looks_the_same(rgb_kit, monkeypatch, speed):
    tiles = rl.load_sheet(EXAMPLES / "tiles.png", frame=16)
    grid = np.random.default_rng(0).integers(2, size=(60, 60))
    bakes, bake_terrain = [], pieces.bake_terrain
    monkeypatch.setattr(pieces, "bake_terrain", lambda *a: bakes.append(a) or bake_terrain(*a))

    def frame(canvas, room, number):
        canvas.camera = x, y = 400 + speed[0] * number, 200 + speed[1] * number
        canvas.lights = [rl.Light((x + 100, y + 60), 200)]
        canvas.blit(room)
        return rgb_kit.render(canvas)

    canvas, room, counts = rl.Canvas((200, 120)), rl.TileMap(tiles, grid), []
    for number in range(80):
        last = frame(canvas, room, number)
        counts.append(len(bakes))
    assert counts[-1] > counts[20] and np.diff(counts[20:]).max() == 1
    assert np.array_equal(last, frame(rl.Canvas((200, 120)), rl.TileMap(tiles, grid), 79))
