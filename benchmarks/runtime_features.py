"""The runtime's other promises: `ndraw`, each kind of light, and big maps."""

import math

import numpy as np

import retrolight as rl
from benchmarks.runtime import frames
from benchmarks.runtime_scene import WARM, Scene, canvas, plain_numpy
from benchmarks.timing import table


def classic():
    for lights in 1, 3:
        scene = Scene((320, 180), 70, lights)
        for scale in 1, 2:
            art = [
                rl.load(sprite.pixels.repeat(scale, 0).repeat(scale, 1), upscale=1)
                for sprite in scene.art
            ]
            plain, lit = frames(_blits(scene, art), _ndraws(scene, art))
            yield 16 * scale, lights, plain.median, lit.median, lit.median / plain.median


def _blits(scene, art):
    screen, steps = scene.screen, scene.steps()
    cast = scene.cast([sprite.surface.convert_alpha() for sprite in art])

    def frame():
        for sprite, pos in zip(cast, next(steps)[0], strict=True):
            screen.blit(sprite, pos)

    return frame


def _ndraws(scene, art):
    screen, steps, cast, ndraw = scene.screen, scene.steps(), scene.cast(art), rl.ndraw

    def frame():
        places, lamps = next(steps)
        if len(lamps) == 1:
            for sprite, pos in zip(cast, places, strict=True):
                ndraw(screen, sprite, pos, lamps[0])
        else:
            for sprite, pos in zip(cast, places, strict=True):
                ndraw(screen, sprite, pos, *lamps)

    return frame


def _each_light(change):
    def apply(lit, frame):
        for number, light in enumerate(lit.lights):
            change(light, number, frame)

    return apply


def _pulse(light, number, frame):
    wave = math.sin(frame / 9 + number)
    light.radius, light.height = 68 + 2 * wave, 26 + 5 * wave
    light.color = (255, 200 + round(20 * wave), 140)


def _sweep(light, number, frame):
    light.spread, light.direction = 70, 1.7 * frame + 45 * number


def _set(**values):
    def change(light, number, frame):
        if not frame:
            for name, value in values.items():
                setattr(light, name, value(number) if callable(value) else value)

    return _each_light(change)


def _upright(scene):
    scene.art = [sprite.upright() for sprite in scene.art]


def _dawn(lit, frame):
    lit.daylight = (1 - math.cos(frame / 60)) / 2


def _explore(lit, frame):
    lit.fog = lit.fog or rl.Fog()
    lit.fog.pos = lit.lights[0].pos


def _hue(number):
    return number * 30, 255 - number * 30, number % 2 * 255


FEATURES = {
    "nothing": {},
    "radius, height and colour change every frame": {"change": _each_light(_pulse)},
    "flicker": {"change": _set(flicker=0.2, seed=lambda number: number)},
    "spots": {"change": _set(spread=70, direction=lambda number: 45 * number)},
    "spots that turn": {"change": _each_light(_sweep)},
    "one blue light": {"change": _set(color=lambda number: WARM if number else "blue")},
    "a colour for each light": {"change": _set(color=_hue)},
    "daylight changes every frame": {"change": _dawn},
    "radius 500": {"radius": 500},
    "radius 100,000": {"radius": 100_000},
    "dither": {"dither": "bayer4"},
    "smooth": {"bands": None},
    "overlap max": {"overlap": "max"},
    "specular": {"specular": 0.5},
    "upright sprites": {"prepare": _upright},
    "fog of war": {"change": _explore},
    "upright, specular, flicker, colours and 20 walls": {
        "prepare": _upright,
        "specular": 0.5,
        "change": _set(color=_hue, flicker=0.2, seed=lambda number: number),
        "walls": 20,
    },
}


def features():
    for name, settings in FEATURES.items():
        options = dict(settings)
        scene = Scene((320, 180), options.pop("radius", 70), 8, walls=options.pop("walls", 0))
        if prepare := options.pop("prepare", None):
            prepare(scene)
        rivals = [canvas(scene, palette, **options) for palette in (True, False)]
        plain, *ours = frames(plain_numpy(scene), *rivals)
        yield name, *(part for own in ours for part in (own.median, plain.median / own.median))


def big_maps():
    scene = Scene((320, 180), 70, 8)
    for palette in True, False:
        small, large = frames(_on_map(scene, palette, 32, 0), _on_map(scene, palette, 1000, 5000))
        yield (
            "palette" if palette else "RGB",
            small.median,
            large.median,
            large.median / small.median,
        )


def _on_map(scene, palette, cells, far_lights):
    random = np.random.default_rng(3)
    room = np.where(random.random((32, 32)) < 0.05, 4, random.integers(4, size=(32, 32)))
    tiles = [scene.floor.crop(16 * n, 0, 16, 16) for n in range(5)]
    grid = np.pad(room, (0, cells - 32), "wrap")
    world = rl.TileMap(tiles, grid, solid=[4], pos=(-96, -160))
    others = [rl.Light(pos) for pos in random.integers(500, 15000, (far_lights, 2)).tolist()]

    def change(lit, frame):
        if not frame:
            lit.lights += others
            lit.walls = [world]
        lit.camera = (frame % 32, 0)

    return canvas(scene, palette, change, floor=world)


def main():
    table("100 sprites, ms", ["side", "lights", "plain blit", "ndraw", "x blit"], classic())
    faster = "x faster than plain NumPy"
    header = ["320x180, 8 lights, with", "palette, ms", faster, "RGB, ms", faster]
    table("Features", header, features())
    header = ["path", "one screenful", "1000x1000 tiles, 5,000 more lights", "ratio"]
    table("A scrolling map with solid tiles, ms", header, big_maps())


if __name__ == "__main__":
    main()
