import numpy as np
import pygame
import pytest

import retrolight as rl


def lit(kit, camera=(0, 0)):
    canvas = kit.canvas((200, 150))
    canvas.camera = camera
    canvas.lights.append(rl.Light((camera[0] + 90, camera[1] + 70), 150))
    return canvas


@pytest.mark.parametrize("camera", [(0, 0), (-37, -90), (130, 121), (250, 200), (5000, 0)])
@pytest.mark.parametrize("extra", ["none", "tall", "translucent", "glowing"])
def test_a_map_draws_what_its_tiles_would(kit, camera, extra):
    odd = kit.noise((20, 40) if extra == "tall" else (16, 16), 9)
    odd = {"translucent": odd.fade(150), "glowing": odd.glowing().upright()}.get(extra, odd)
    tiles = [kit.noise((16, 16), 1), kit.noise((16, 16), 2, holes=False), odd]
    grid = np.random.default_rng(0).integers(-1, 3, (18, 21))
    whole, one_by_one = lit(kit, camera), lit(kit, camera)
    whole.blit(rl.TileMap(tiles, grid, pos=(-5, 3)))
    for (row, column), number in np.ndenumerate(grid):
        if number >= 0:
            tile = tiles[number]
            one_by_one.blit(tile, tile.get_rect(bottomleft=(column * 16 - 5, row * 16 + 19)))
    assert (kit.render(whole) == kit.render(one_by_one)).all()


@pytest.mark.parametrize("flips", range(8))
def test_flip_flags_turn_the_faces_too(kit, flips):
    tile = kit.noise((16, 16))
    pixels, normals = tile.pixels, tile.normals
    if flips & 1:  # across the main diagonal: right becomes down, and up becomes left
        pixels, normals = pixels.swapaxes(0, 1), normals.swapaxes(0, 1)
        normals = normals[..., [1, 0, 2]] * (-1, -1, 1)
    if flips & 4:
        pixels, normals = pixels[:, ::-1], normals[:, ::-1] * (-1, 1, 1)
    if flips & 2:
        pixels, normals = pixels[::-1], normals[::-1] * (1, -1, 1)
    mapped, expected = lit(kit), lit(kit)
    mapped.blit(rl.TileMap([tile], [[0]], flips=flips), (60, 40))
    expected.blit(rl.Sprite.from_pixels(pixels, normals=normals), (60, 40))
    assert (kit.render(mapped) == kit.render(expected)).all()


def test_a_changed_tile_shows_and_shades_at_once(kit):
    tiles = [kit.block((16, 16)), kit.block((16, 16), (255, 0, 77))]
    room = rl.TileMap(tiles, [[0, 0, 0, 1, 0, 0]] * 4, solid=[1])
    canvas = kit.canvas(ambient=0)
    canvas.walls, canvas.lights = [room], [rl.Light((40, 24))]
    canvas.blit(room)
    assert not kit.render(canvas)[24, 70].any()
    room[3, 1] = 0
    canvas.blit(room)
    frame = kit.render(canvas)
    assert frame[24, 70].any() and frame[24, 50, 1] > 100
    assert room[3, 1] == 0 and room.solid_at((50, 5)) and not room.solid_at((50, 20))


def test_solid_tiles_shade_like_rects_anywhere_on_a_big_map(kit):
    grid = (np.random.default_rng(0).random((150, 150)) < 0.15).astype(int)
    room = rl.TileMap([kit.block((16, 16))] * 2, grid, solid=[1])
    rects = [pygame.Rect(16 * x, 16 * y, 16, 16) for y, x in np.argwhere(grid).tolist()]
    for camera in (1500, 1500), (-80, 2300):
        mapped, listed = lit(kit, camera), lit(kit, camera)
        mapped.walls, listed.walls = [room], rects
        assert (kit.render(mapped) == kit.render(listed)).all()


def test_animated_tiles_follow_the_canvas_clock(kit):
    tiles = [kit.block((8, 8), (0, 0, 0)), kit.block((8, 8))]
    lava = rl.TileMap(tiles, [[0]], animations={0: rl.Animation((0, 1), (1, 1))})
    canvas, shown = kit.canvas(ambient=1), []
    for time in 0.5, 1.5, 2.5:
        canvas.time = time
        canvas.blit(lava)
        shown.append(kit.render(canvas)[0, 0, 0])
    assert shown == [0, 194, 0]


@pytest.mark.parametrize(
    ("name", "misuse"),
    [
        ("grid", lambda tiles: rl.TileMap(tiles, [[0], [0, 0]])),
        ("grid", lambda tiles: rl.TileMap(tiles, [[1]])),
        ("solid", lambda tiles: rl.TileMap(tiles, [[0]], [7])),
        ("cell", lambda tiles: rl.TileMap(tiles, [[0]])[-1, 0]),
        ("tile", lambda tiles: rl.TileMap(tiles, [[0]]).set((0, 0), 3)),
    ],
)
def test_an_error_names_the_argument(art, name, misuse):
    with pytest.raises(rl.RetrolightError, match=name):
        misuse([art.block((8, 8))])


def test_translucent_layers_mix_as_their_tiles_would(kit):
    tiles = [kit.noise((16, 16), 1).fade(90), kit.noise((16, 16), 2).fade(200), kit.noise((16, 16))]
    grids = np.random.default_rng(0).integers(-1, 3, (2, 9, 12))
    layers = [rl.TileMap(tiles, grid, pos=(5 * n, 0)) for n, grid in enumerate(grids)]
    own_ramps = kit.noise((60, 60), 3).with_ramps("gameboy")
    whole, one_by_one = lit(kit), lit(kit)
    whole.blit(layers[0])  # so that its chunks are made before the palette gains more ramps
    for canvas in whole, one_by_one:
        canvas.fill("sienna")
        canvas.blit(own_ramps, (20, 20))
        canvas.set_clip((3, 3, 150, 120))
    for layer, grid in zip(layers, grids, strict=True):
        whole.blit(layer)
        for (row, column), number in np.ndenumerate(grid):
            if number >= 0:
                one_by_one.blit(tiles[number], layer.cell_rect((column, row)))
        kit.render(whole), kit.render(one_by_one)
    assert (kit.render(whole) == kit.render(one_by_one)).all()
