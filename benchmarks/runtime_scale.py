"""Large scenes, and the frames that miss a cache: a slow one is a stutter, whatever the median."""

import subprocess
import sys

import numpy as np

import retrolight as rl
from benchmarks.runtime import frames
from benchmarks.runtime_scene import FRAMES, Scene, canvas, flat_glow
from benchmarks.timing import race, table


def _turning(scene, turn):
    def change(lit, frame):
        for number, sprite in enumerate(scene.art):
            lit.blit(turn(sprite, frame + 7 * number), (30 * number, 80))

    return change


def _door(lit, frame):
    lit.walls[0].x = frame % 100


def _scroll(scene):
    tiles = [scene.floor.crop(16 * n, 0, 16, 16) for n in range(5)]
    world = rl.TileMap(tiles, np.random.default_rng(0).integers(5, size=(300, 300)))
    return {"floor": world, "change": lambda lit, frame: setattr(lit, "camera", (3 * frame, frame))}


def cases():
    small = (320, 180), 70, 8
    yield "320x180, 8 lights", Scene(*small), {}
    yield "426x240, radius 93", Scene((426, 240), 93, 8), {}
    yield "1280x720, radius 280", Scene((1280, 720), 280, 8), {}
    yield "1920x1080, radius 420", Scene((1920, 1080), 420, 8), {}
    yield "2,000 sprites", Scene(*small, sprites=2000), {}
    yield "320 lights", Scene((320, 180), 70, 320), {}
    colors = np.random.default_rng(0).integers(256, size=(256, 3), dtype=np.uint8)
    yield "256 colours", Scene(*small, palette=rl.Palette.load(colors)), {}
    scene = Scene(*small)
    yield "8 sprites flip", scene, {"change": _turning(scene, lambda s, n: s.flip(n & 1, n & 2))}
    yield "8 sprites spin", scene, {"change": _turning(scene, lambda s, n: s.rotate(n))}
    yield "a wall of 20 moves", Scene(*small, walls=20), {"change": _door}
    scene = Scene(*small)
    yield "a map scrolls", scene, _scroll(scene)
    scene = Scene(*small)
    yield "a plain Surface as floor", scene, {"floor": scene.floor.surface.convert()}


def rows():
    for name, scene, options in cases():
        (glow,), row = frames(flat_glow(scene)), [name]
        for palette in True, False:
            frame = canvas(scene, palette, **options)
            (first,), (rest,) = race(frame, rounds=1), race(frame, rounds=1, calls=2 * FRAMES)
            row += [rest.median / glow.median, rest.median, rest.slowest, first.median]
        yield row


def start_up():
    def process(*arguments):
        return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)

    pairs = {
        "`retrolight --help`": (["-m", "retrolight", "--help"], "click"),
        "`rl.Canvas` ready": (["-c", "import retrolight as rl; rl.Canvas((320, 180))"], "pygame"),
    }
    for name, (arguments, library) in pairs.items():
        ours, bare = race(process(*arguments), process("-c", f"import {library}"))
        yield name, ours.median, f"`import {library}`", ours.median / bare.median


def main():
    columns = ["x glow", "median", "slowest", "first"]
    header = ["scene", *(f"{path}: {name}" for path in ("palette", "RGB") for name in columns)]
    table("Scale and stutter, ms", header, rows())
    table("Start-up, whole process", ["what", "ms", "baseline", "ratio"], start_up())


if __name__ == "__main__":
    main()
