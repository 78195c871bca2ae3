"""A game's own Surfaces: automatic normals, large ones, and enlarged art."""

import sys

import numpy as np
import pygame
import pytest

import retrolight as rl
from retrolight.runtime.gbuffer import auto_normals


def pear(color=(255, 163, 0)):
    surface = pygame.Surface((20, 16), pygame.SRCALPHA)
    pygame.draw.circle(surface, color, (7, 8), 7)
    pygame.draw.circle(surface, color, (15, 6), 4)
    return surface


def lit(kit, picture, canvas=None, **options):
    canvas = canvas or kit.canvas(**options)
    canvas.lights = [rl.Light((10, 10), height=10)]
    canvas.fill("black")
    canvas.blit(picture, (20, 20))
    return kit.render(canvas)


@pytest.fixture
def bakes(monkeypatch):
    done = []
    monkeypatch.setattr(auto_normals, "load", lambda art: done.append(art) or rl.load(art))
    return done


def test_a_surface_is_lit_like_the_sprite_that_it_loads_as(kit):
    assert (lit(kit, pear(), auto_normals=True) == lit(kit, rl.load(pear()))).all()
    assert (lit(kit, pear(), auto_normals=True) != lit(kit, pear())).any()


def test_flipping_and_blinking_bake_nothing_more(kit, bakes):
    canvas, surface = kit.canvas(auto_normals=True), pear()
    for alpha in 255, 90, 200, 255:
        surface.set_alpha(alpha)
        lit(kit, surface, canvas)
        mirrored = lit(kit, pygame.transform.flip(surface, True, False), canvas)
    assert len(bakes) == 1
    assert (mirrored == lit(kit, rl.load(pear()).flip(x=True))).all()


def test_colours_are_live_and_normals_wait_for_forget(kit, bakes):
    canvas, surface = kit.canvas(auto_normals=True), pear()
    before = lit(kit, surface, canvas)
    surface.fill((0, 0, 0, 0))
    pygame.draw.circle(surface, (41, 173, 255), (10, 8), 6)
    assert (lit(kit, surface, canvas) != before).any() and len(bakes) == 1
    canvas.forget(surface)
    assert (lit(kit, surface, canvas) == lit(kit, rl.load(surface))).all()


def test_a_prepared_file_stands_in_for_the_bake(kit, tmp_path, monkeypatch):
    file, expected = tmp_path / "normals.npz", lit(kit, pear(), auto_normals=True)
    kit.canvas().prepare([pear()], file)
    written = file.stat().st_mtime_ns

    monkeypatch.setitem(sys.modules, "scipy", None)
    shipped = kit.canvas(auto_normals=True)
    shipped.prepare([pear()], file)
    assert (lit(kit, pear(), shipped) == expected).all() and file.stat().st_mtime_ns == written
    assert (lit(kit, pear("red"), shipped) == lit(kit, pear("red"))).all()


def test_a_damaged_or_foreign_file_is_refused_and_kept(tmp_path):
    file = tmp_path / "normals.npz"
    rl.Canvas((1, 1)).prepare([pear()], file)
    good, random = np.frombuffer(file.read_bytes(), np.uint8), np.random.default_rng(0)
    for data in b"", b"my art", good[:200].tobytes():
        file.write_bytes(data)
        with pytest.raises(rl.RetrolightError, match=r"normals\.npz"):
            rl.Canvas((1, 1)).prepare([pear("red")], file)
        assert file.read_bytes() == data
    for _ in range(150):
        bad = good.copy()
        bad[random.integers(len(bad), size=2)] = random.integers(256, size=2)
        file.write_bytes(bad.tobytes())
        try:
            rl.Canvas((1, 1)).prepare(file=file)
        except rl.RetrolightError as error:
            assert "normals.npz" in str(error)


@pytest.mark.parametrize("camera_first", [True, False])
def test_a_large_surface_shows_the_part_in_view(art, camera_first):
    pixels = np.random.default_rng(0).integers(256, size=(700, 500, 3), dtype=np.uint8)
    ground, canvas = pygame.surfarray.make_surface(pixels), rl.Canvas((200, 150), ambient=1)
    canvas.camera = (300, 200) if camera_first else (0, 0)
    canvas.blit(ground, (-10, -20))
    canvas.camera = (300, 200)
    assert (art.render(canvas) == pixels[310:510, 220:370].swapaxes(0, 1)).all()


def enlarged(sprite, times=4):
    return sprite.scale((sprite.size[0] * times, sprite.size[1] * times))


def test_enlarged_art_is_the_small_picture_enlarged(kit):
    floor, thing = kit.noise((96, 64), holes=False), kit.noise(seed=1).upright()
    frames = []
    for n in 1, 4:
        canvas = kit.canvas((96 * n, 64 * n), pixel_size=n, dither="bayer4")
        canvas.camera = (3 * n, 2 * n)
        canvas.lights = [rl.Light((40 * n, 30 * n), 50 * n, 20 * n), rl.Sun(energy=0.2)]
        canvas.walls = [pygame.Rect(60 * n, 20 * n, 4 * n, 20 * n)]
        canvas.blit(rl.TileMap([enlarged(floor, n)], [[0, 0], [0, 0]]))
        canvas.blit(enlarged(thing, n), (10 * n, 10 * n))
        canvas.blit(enlarged(thing, n).surface, (70 * n, 30 * n))
        canvas.fill("red", (30 * n, 50 * n, 2 * n, n), lit=False)
        frames.append(kit.render(canvas))
    assert (frames[0].repeat(4, 0).repeat(4, 1) == frames[1]).all()


@pytest.mark.parametrize("seed", range(6))
def test_enlarged_art_still_moves_by_screen_pixels(kit, seed):
    random, size = np.random.default_rng(seed), (190, 130)
    canvas, plain = kit.canvas(size, ambient=1, pixel_size=4), pygame.Surface(size)
    camera = canvas.camera = tuple(random.integers(-9, 9, 2).tolist())
    pictures = [
        (kit.noise((70, 50), 0, holes=False), (-30, -30)),
        (kit.noise((40, 12), 1), (-20, 60)),
        (kit.noise((6, 6), 2), (30, 50)),
        (kit.noise((6, 6), 3), (100, 50)),
    ]
    for sprite, pos in pictures:
        surface, pos = enlarged(sprite).surface, (pos + random.integers(4, size=2)).tolist()
        canvas.blit(surface, pos)
        plain.blit(surface, np.subtract(pos, camera).tolist())
    for _ in range(2):  # the picture stays, as on a Surface
        assert (kit.render(canvas) == pygame.surfarray.array3d(plain).swapaxes(0, 1)).all()


def test_many_layers_off_the_grid_are_each_lit_as_in_the_small_picture(kit):
    frames = []
    for n in 1, 4:
        canvas = kit.canvas((96 * n, 64 * n), pixel_size=n, height_shadows=True)
        canvas.walls = [pygame.Rect(60 * n, 20 * n, 4 * n, 20 * n)]
        canvas.lights = [
            rl.Light((40 * n, 30 * n), 45 * n, 20 * n, softness=3 * n),
            rl.Light((70 * n, 20 * n), 30 * n, 20 * n, layers="far"),
        ]
        for row in range(5):
            strip = enlarged(kit.noise((90, 11), row, holes=False), n)
            with canvas.layer(("world", "far", "sky")[row % 3]):
                canvas.blit(strip, (2 * n + row % 2 * (n > 1), 12 * row * n))
        frames.append(kit.render(canvas))
    for row in range(5):
        rows = slice(12 * row, 12 * row + 11)
        assert (frames[0][rows, 2:92] == frames[1][::4, row % 2 :: 4][rows, 2:92]).all()


def test_each_pixel_of_enlarged_art_is_lit_as_one(kit):
    canvas = kit.canvas((160, 120), pixel_size=4, auto_normals=True, dither="bayer4")
    canvas.lights = [rl.Light((20, 20), 200)]
    canvas.blit(enlarged(kit.noise((40, 30), holes=False)))
    canvas.blit(enlarged(kit.noise((12, 12), holes=False)).surface, (41, 22))
    squares = kit.render(canvas)[22:70, 41:89].reshape(12, 4, 12, 4, 3)
    assert (squares == squares[:, :1, :, :1]).all()


def test_a_squashed_sprite_keeps_its_colours_and_leans_more():
    ball = rl.load(pear())
    squashed = ball.scale((40, 8))
    assert squashed.size == (40, 8) and squashed is ball.scale((40.0, 8))
    assert (squashed.pixels == ball.pixels[1::2].repeat(2, axis=1)).all()
    assert np.allclose(np.linalg.norm(squashed.normals, axis=2), 1, atol=1e-3)
    assert abs(squashed.normals[..., 1]).sum() > abs(ball.normals[1::2, :, 1]).sum() * 2


@pytest.mark.parametrize("pixel_size", [1, 2])
def test_a_resized_canvas_keeps_its_picture_and_settings(kit, pixel_size):
    canvas = kit.canvas(pixel_size=pixel_size)
    canvas.lights = [rl.Light((30, 30))]
    canvas.camera = (-70, 8)
    with canvas.layer("sky"):
        canvas.blit(kit.noise(), (-10, 10))
    canvas.blit(kit.noise(), (0, 20))
    before = kit.render(canvas)
    canvas.resize((120, 40))
    assert canvas.size == (120, 40) and (kit.render(canvas)[:, :96] == before[:40]).all()


def test_surfaces_out_of_view_keep_their_order_if_the_camera_moves_after_all(art):
    canvas, plain = rl.Canvas((40, 20), ambient=1), pygame.Surface((40, 20))
    art.render(canvas)
    for target, left in (canvas, 900), (plain, 0):
        for number, color in enumerate(["red", "green", "blue"]):
            target.blit(pear(color), (left + 6 * number, 0))
            target.fill("white", (left + 7 * number, 4, 60, 30 if number else 2))
            target.set_clip((left, 0, 40, 9 - number))
    canvas.camera = (900, 0)
    assert (art.render(canvas) == pygame.surfarray.array3d(plain).swapaxes(0, 1)).all()


@pytest.mark.parametrize("seed", range(12))
def test_any_run_of_calls_on_the_grid_is_the_small_picture_enlarged(kit, seed):
    def play(n):
        random, canvas = np.random.default_rng(seed), kit.canvas((48 * n, 32 * n), pixel_size=n)
        canvas.lights = [rl.Light((20 * n, 9 * n), 30 * n, 9 * n, layers=("world", "far"))]
        canvas.fade = random.choice([0, -0.3])
        out = pygame.Surface(canvas.size, pygame.SRCALPHA * (seed % 2), 32)
        canvas.fill((9, 90, 200, 255 * (seed % 4 < 3)))
        for _ in range(9):
            sprite = enlarged(kit.noise(tuple(random.integers(1, 30, 2)), seed), n)
            pos, lit = (random.integers(-9, 40, 2) * n).tolist(), random.random() < 0.7
            mode = pygame.BLEND_RGB_ADD * (random.random() < 0.2)
            with canvas.layer(random.choice(["world", "far", "sky"]).item()):
                match random.integers(5):
                    case 0:
                        canvas.fill("orange", (pos, sprite.size), mode, lit)
                    case 1:
                        canvas.blit(sprite.fade(120), pos, None, mode, lit)
                    case 2:
                        canvas.blit(sprite.surface, pos, None, mode, lit)
                    case 3:
                        canvas.set_clip(pos, (40 * n, 30 * n))
                    case 4:
                        canvas.blit(sprite, pos, None, mode, lit)
        canvas.render(out)
        return np.frombuffer(pygame.image.tobytes(out, "RGBA"), np.uint8).reshape(32 * n, -1, 4)

    small, large = play(1).repeat(3, 0).repeat(3, 1).astype(int), play(3)
    shown = small[..., 3] > 0
    assert abs(small - large)[shown].max(initial=0) <= 3
    assert not large[~shown, 3].any()


def test_a_tall_enlarged_sprite_takes_all_its_light_at_its_foot():
    """A house of 100 art pixels is 400 on screen, which is more than a byte can count."""
    house = rl.Sprite.from_pixels(np.full((400, 16, 4), 255, np.uint8)).upright()
    canvas, screen = rl.Canvas((16, 440), pixel_size=4), pygame.Surface((16, 440))
    canvas.lights.append(rl.Light((8, 420), radius=120))
    canvas.blit(house, (0, 0))
    canvas.render(screen)
    column = pygame.surfarray.array3d(screen)[8, :400]
    assert (column == column[-1]).all() and column[0, 0] > canvas.ambient[0]


@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_surface_just_out_of_view_still_glows_into_it(art, from_the_start):
    canvas, lava, frames = rl.Canvas((40, 20), ambient=0), pygame.Surface((20, 20)), []
    lava.fill("orange")
    for number in range(3):  # Surfaces are culled once the camera has been still for a frame
        canvas.glow_radius = 40 * from_the_start
        canvas.fill("white")
        canvas.blit(lava, (48, 0), lit=False)
        canvas.glow_radius = 40 * (from_the_start or number == 2)
        frames.append(art.render(canvas))
    assert frames[2][10, 39, 0] > 20


@pytest.mark.parametrize("size", [(8, 8), (40, 20)])
def test_the_sky_behind_a_faint_sprite_off_the_grid_stays_unlit(kit, size):
    canvas = kit.canvas(pixel_size=2)
    with canvas.layer("sky"):
        canvas.fill((194, 195, 199))
    canvas.blit(enlarged(kit.block(size).fade(40), 2), (1, 1))
    canvas.blit(enlarged(kit.block((4, 4)), 2), (85, 51))
    dark = kit.render(canvas)
    canvas.lights.append(rl.Sun(layers="world"))
    changed = (kit.render(canvas) != dark).any(axis=2)
    assert changed[51:59, 85:93].all() and changed.sum() == 64


def test_an_empty_sprite_among_enlarged_art_draws_nothing(art):
    canvas, block = rl.Canvas((40, 40), ambient=1, pixel_size=2), art.block((30, 30))
    canvas.blits([(block, (0, 0)), (block, (1, 1)), (block.crop(0, 0, 0, 4), (1, 1))])
    assert art.render(canvas).any(axis=2).sum() == 31 * 31 - 2
