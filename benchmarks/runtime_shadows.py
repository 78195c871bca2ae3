"""What walls and height shadows add to the frames of `benchmarks.runtime`."""

import numpy as np
import pygame

from benchmarks.runtime import cells, frames
from benchmarks.runtime_scene import Scene, canvas, plain_numpy
from benchmarks.timing import table


def tiles(size, count=500):
    """Separate Rects on a grid of 48 by 27, laid in short straight walls as in a maze."""
    random, unit, taken = np.random.default_rng(2), size[0] / 48, {}
    while len(taken) < count:
        start, step = random.integers((48, 27)), np.eye(2, dtype=int)[random.integers(2)]
        for column, row in (start + step * np.arange(random.integers(3, 9))[:, None]) % (48, 27):
            left, top, right, bottom = (round(n * unit) for n in (column, row, column + 1, row + 1))
            taken[column, row] = pygame.Rect(left, top, right - left, bottom - top)
    return list(taken.values())[:count]


def rows(palette):
    for size, lights, clear in cells():
        options = clear.size, clear.radius, lights
        walled, maze = Scene(*options, walls=20), Scene(*options)
        maze.walls = tiles(clear.size)
        none, twenty, plain, many, still, heights = (
            timing.median
            for timing in frames(
                canvas(clear, palette),
                canvas(walled, palette),
                plain_numpy(walled),
                canvas(maze, palette),
                canvas(Scene(*options, walls=20, still=True), palette),
                canvas(clear, palette, height_shadows=True),
            )
        )
        ratios = twenty / none, plain / twenty, many / twenty, still / twenty, heights / none
        yield size, lights, twenty, *ratios


def mixed_rows():
    """Height shadows from lights that are not all alike."""

    def each(name, value):
        def change(lit, frame):
            for number, light in enumerate(lit.lights):
                if getattr(light, name) != value(number, frame):
                    setattr(light, name, value(number, frame))

        return change

    cases = {
        "12 radii": (70, 12, each("radius", lambda n, _: 40 + 9 * n)),
        "12 heights": (70, 12, each("height", lambda n, _: 14 + 3 * n)),
        "6 that pulse": (70, 6, each("radius", lambda n, t: 80 + int(20 * np.sin(t / 5 + n)))),
        "2 of radius 250": (250, 2, None),
        "1 of radius 3,000": (3000, 1, None),
    }
    for name, (radius, lights, change) in cases.items():
        scene = Scene((384, 216), radius, lights)
        rivals = (canvas(scene, True, change, height_shadows=on) for on in (False, True))
        none, heights = (timing.median for timing in frames(*rivals))
        yield name, heights, heights / none


def main():
    header = ["size", "lights", "20 walls, ms", "x no walls", "x faster than plain NumPy"]
    header += ["500 tiles, x 20 walls", "still lights, x moving", "height shadows, x none"]
    table("Shadows on the palette path", header, rows(True))
    table("Shadows on the RGB path", header, rows(False))
    table("Height shadows of unlike lights, 384x216", ["lights", "ms", "x none"], mixed_rows())


if __name__ == "__main__":
    main()
