"""What whole games do: the frames next to the usual one, each feature, and enlarged art."""

import itertools
import math
import time

import numpy as np
import pygame

import retrolight as rl
from benchmarks.runtime import frames
from benchmarks.runtime_scene import AMBIENT, WARM, Scene, canvas, flat_glow
from benchmarks.timing import table

SIZE = (320, 180)


def _game(draw, size=SIZE, lights=8, set_up=None, palette="db32"):
    """A frame that fills, calls `draw(canvas, number)` and renders."""
    random, screen, numbers = np.random.default_rng(0), pygame.Surface(size), itertools.count()
    lit = rl.Canvas(size, palette)
    lit.lights = [rl.Light(pos) for pos in (random.random((lights, 2)) * size).tolist()]
    if set_up:
        set_up(lit, random)

    def frame():
        number = next(numbers)
        lit.time = number / 60
        lit.fill("sienna")
        draw(lit, number)
        lit.render(screen)

    return frame


def _neighbours():
    """Each case, and the quick frame that does the same work."""
    scene, random = Scene(SIZE, 70, 8, palette="db32"), np.random.default_rng(0)
    places = random.integers(0, (300, 160), (500, 2)).tolist()
    tiles = [scene.floor.crop(16 * number, 0, 16, 16) for number in range(6)]

    def ground(size):
        surface = pygame.transform.scale(scene.floor.surface.convert(), size)
        return _game(lambda lit, n: lit.blit(surface, (-(n % 60), 0)))

    yield "a 3648x3200 ground Surface", ground((3648, 3200)), "380x180", ground((380, 180))

    def scrolling(sprites):
        level = rl.TileMap(sprites, random.integers(6, size=(100, 100)))

        def draw(lit, number):
            lit.camera = (number * 3 % 1200, number * 2 % 1200)
            lit.blit(level)

        return _game(draw)

    faded = [tile.fade(200) for tile in tiles]
    yield "a translucent tile layer", scrolling(faded), "opaque", scrolling(tiles)

    def blits(sprite, count):
        return _game(lambda lit, _: [lit.blit(sprite, pos) for pos in places[:count]])

    shadow = scene.art[0].swap({tuple(color): "black" for color in scene.palette.colors.tolist()})
    yield "100 drop shadows", blits(shadow.fade(100), 100), "opaque", blits(shadow, 100)

    sparks = _game(lambda lit, _: [lit.fill("orange", (*pos, 2, 2), lit=False) for pos in places])
    yield (
        "500 sparks by fill",
        sparks,
        "as sprites",
        blits(tiles[0].crop(0, 0, 2, 2).glowing(), 500),
    )

    def cooling(lit, number):
        for k, pos in enumerate(places):
            lit.fill((255, (number + k) % 256, k // 2), (*pos, 2, 2), lit=False)

    yield "500 sparks, in new colours every frame", _game(cooling), "in one", sparks

    def torches(flicker):
        def set_up(lit, random):
            for seed, light in enumerate(lit.lights):
                light.radius, light.flicker, light.seed = random.uniform(120, 160), flicker, seed

        return _game(lambda *_: None, (640, 360), 32, set_up)

    yield "32 flickering torches of different radii", torches(0.15), "steady", torches(0)

    def spinning(speed):
        cast = [scene.art[number % 8].fade(255).crop(0, 0, 16, 16 + number) for number in range(20)]
        return _game(
            lambda lit, n: [
                lit.blit(s.rotate(30 + n * speed), places[k]) for k, s in enumerate(cast)
            ]
        )

    yield "20 spinning sprites", spinning(1), "turned but still", spinning(0)

    def walled(moves):
        def set_up(lit, _):
            lit.walls = [pygame.Rect(pos, (8, 8)) for pos in places]

        def draw(lit, number):
            for k, light in enumerate(lit.lights):
                light.pos = (k * 35 + number % 50, k * 20)
            lit.walls[0].x = number % 300 * moves

        return _game(draw, set_up=set_up)

    yield "one moving wall among 500", walled(True), "none moving", walled(False)

    def mine(digs):
        level = rl.TileMap(tiles, (random.random((100, 100)) < 0.15).astype(int), solid=[1])

        def draw(lit, number):
            x, y = lit.camera = (number % 1200, number % 1200 // 2)
            lit.walls = [level]
            for k, light in enumerate(lit.lights):
                light.pos = (x + k * 40, y + k * 20)
            if digs and number % 10 == 0:
                cell = level.cell_at((x + 160, y + 90))
                level[cell] = 1 - level[cell]
            lit.blit(level)

        return _game(draw)

    yield "digging a scrolling map", mine(True), "not digging", mine(False)

    def minimap(palette):
        level = rl.TileMap(tiles, random.integers(6, size=(100, 100)))
        both = [_game(lambda lit, _: lit.blit(level), palette=each) for each in ("db32", palette)]
        return lambda: [frame() for frame in both]

    yield "one map on two palettes", minimap("pico8"), "on one", minimap("db32")


def neighbours():
    for name, slow, other, quick in _neighbours():
        times = np.zeros((2, 760))
        for number, (row, frame) in itertools.product(range(760), enumerate([slow, quick])):
            start = time.perf_counter()
            frame()
            times[row, number] = 1000 * (time.perf_counter() - start)
        (ours, theirs), (late, their_late) = np.percentile(
            times[:, 360:], [50, 99], axis=1
        ).tolist()
        yield name, ours, late, other, theirs, their_late, ours / theirs


def _features(scene):
    """Each feature as (what it is added to, the same with it), both as options of `canvas`."""
    sky, halo = scene.floor.crop(0, 0, 320, 60), scene.art[0].surface
    window = pygame.transform.scale(scene.art[1].surface, (32, 32))
    walls, sun = Scene(SIZE, 70, 8, walls=20).walls, rl.Sun(energy=0.3)

    def setting(**values):
        def change(lit, _):
            for name, value in values.items():
                setattr(lit, name, value)

        return change

    def lights(**values):
        def change(lit, number):
            lit.walls = walls if "softness" in values else []
            for light in lit.lights * (number == 0):
                for name, value in values.items():
                    setattr(light, name, value)

        return change

    def in_sky(layer):
        def change(lit, _):
            with lit.layer(layer):
                lit.blit(sky)

        return {"change": change, "floor": ground}

    def sparks(radius=0, which=range(20), **options):
        def change(lit, _):
            lit.glow_radius = radius
            lit.fill("black")
            lit.blit(scene.floor)
            for x in which:
                lit.blit(halo, (16 * x, 8 * x), **options)

        return {"change": change, "floor": nothing}

    def moon(length):
        shine = rl.Sun(energy=sun.energy, shadow_length=length)

        def change(lit, number):
            lit.walls, lit.lights[8:] = walls, [shine]

        return change

    nothing, ground = scene.floor.crop(0, 0, 1, 1), scene.floor.swap({})
    pixels = ground.pixels.copy()
    pixels[:60] = 0
    ground = rl.Sprite.from_pixels(pixels, normals=ground.normals, palette=scene.palette)
    red, blue = scene.palette.colors[[8, 12]].tolist()
    yield "a sky layer", in_sky("world"), in_sky("sky")
    yield "20 additive blits", sparks(), sparks(special_flags=pygame.BLEND_RGB_ADD, lit=False)
    yield "glow_radius=48, all over the view", sparks(lit=False), sparks(48, lit=False)
    yield "glow_radius=48, from one sprite", *(sparks(r, [10], lit=False) for r in (0, 48))
    yield "fade", {}, {"change": setting(fade=-0.5)}
    yield "remap", {}, {"change": setting(remap={tuple(red): blue, tuple(blue): red})}
    yield "a texture on each light", {}, {"change": lights(texture=window)}
    yield "softness, with 20 walls", {"change": lights(softness=0)}, {"change": lights(softness=4)}
    yield "a sun's shadows", {"change": moon(0)}, {"change": moon(math.inf)}


def features():
    scene = Scene(SIZE, 70, 8)
    for name, without, added in _features(scene):
        rivals = [canvas(scene, on, **each) for on in (True, False) for each in (without, added)]
        glow, *times = (timing.median for timing in frames(flat_glow(scene), *rivals))
        yield name, glow, (times[1] - times[0]) / glow, (times[3] - times[2]) / glow


def enlarged():
    """A 1280x720 game that scrolls a ground, and draws 100 sprites, all as 4x Surfaces."""
    scene = Scene(SIZE, 70, 8)
    screen = pygame.display.set_mode((1280, 720))
    ground = pygame.transform.scale_by(pygame.transform.scale2x(scene.floor.surface), 4).convert()
    cast = scene.cast([pygame.transform.scale_by(s.surface, 4).convert_alpha() for s in scene.art])
    y, x = np.mgrid[-280:281, -280:281]
    falloff = np.clip(1 - np.hypot(x, y) / 280, 0, 1) ** 1.2
    disc = pygame.surfarray.make_surface((falloff[..., None] * WARM).astype(np.uint8)).convert()

    def game(target, finish):
        steps = enumerate(scene.steps())

        def frame():
            number, (places, lamps) = next(steps)
            target.blit(ground, (-(number % 64), 0))
            for k, (sprite, (x, y)) in enumerate(zip(cast, places, strict=True)):
                target.blit(sprite, (4 * x + k % 4, 4 * y + k // 4 % 4))
            finish([(4 * x, 4 * y) for x, y in lamps])

        return frame

    def masked(lamps, mask=screen.copy()):  # noqa: B008
        mask.fill(AMBIENT)
        for x, y in lamps:
            mask.blit(disc, (x - 280, y - 280), None, pygame.BLEND_RGB_ADD)
        screen.blit(mask, (0, 0), None, pygame.BLEND_RGB_MULT)

    def ported(palette):
        lit = rl.Canvas((1280, 720), palette, pixel_size=4, auto_normals=True)
        lit.lights = [rl.Light(radius=280, height=104) for _ in range(8)]

        def finish(lamps):
            for light, pos in zip(lit.lights, lamps, strict=True):
                light.pos = pos
            lit.render(screen)

        return game(lit, finish)

    rivals = game(screen, masked), ported(scene.palette), ported(None)
    flat, palette, rgb = (timing.median for timing in frames(*rivals))
    yield flat, palette, palette / flat, rgb, rgb / flat


def main():
    header = ["frame", "median", "p99", "its neighbour", "median", "p99", "x neighbour"]
    table("Frames beside the usual one, ms", header, neighbours())
    header = ["feature", "flat glow, ms", "palette", "RGB"]
    table("What each feature adds, in flat glows", header, features())
    header = ["flat mask", "palette", "x mask", "RGB", "x mask"]
    table("1280x720 with 4x Surfaces, median ms", header, enlarged())


if __name__ == "__main__":
    main()
