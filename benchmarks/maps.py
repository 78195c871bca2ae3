"""`python -m benchmarks.maps`: whether tile maps show seams, and what they cost.

The seams are measured on the maps in $RETROLIGHT_CORPUS. The rest needs only the examples' tiles.
"""

import os
import time
from pathlib import Path

import numpy as np
import pygame

import retrolight as rl
from benchmarks.lit import frame
from benchmarks.timing import table

MAPS = (
    "art/kenney-tiny-dungeon/Tiled/sampleMap.tmx",
    "maps/tiled/orthogonal-outside.tmx",
    "maps/sunnyland/maps/level1.tmj",
    "maps/sunnyland/maps/level2.tmj",
)
TILES = Path(__file__).parent.parent / "examples/tiles.png"
SIZE = 320, 180
FRAMES = 600


def seams(level):
    """The step in shading across tile borders over that in mid-tile, where the art does not change,
    and how much the shading varies. Both are the mean of a low Sun from above and from the left."""
    size = tuple(min(side, 1024) for side in level.get_rect().size)
    cell = next(layer.tile_size for layer in level.layers if layer.size > (1, 1))
    for layer in level.layers:  # backdrops are not tiles, and would count as relief
        layer.visible &= layer.size > (1, 1)
    art = frame(level, size, None, [], ambient=1)
    border, middle, relief = [], [], []
    for direction, axes, tile in ((-90, (0, 1, 2), cell[1]), (0, (1, 0, 2), cell[0])):
        sun = rl.Sun(direction=direction, elevation=30, energy=1)
        lit = frame(level, size, None, [sun], bands=None, ambient=0.2).transpose(axes)
        drawn = art.transpose(axes)
        shading = np.log((lit[..., 0] + 0.05) / (drawn[..., 0] + 0.05))
        shown = drawn[..., 0] > 0.2
        relief.append(shading[shown].std())
        y = np.arange(1, len(drawn) - 2)
        change = sum(np.linalg.norm(drawn[y + i] - drawn[y + i - 1], axis=-1) for i in range(3))
        plain = shown[y] & (change < 0.01)
        step = sum(abs(shading[y + i] - shading[y + i - 1]) for i in range(3))
        across, within = y % tile == tile - 1, abs(y % tile - tile // 2 + 1) <= 1
        border.extend(step[across][plain[across]])
        middle.extend(step[within][plain[within]])
    return float(np.mean(border) / max(np.mean(middle), 1e-3)), float(np.mean(relief))


def seam_rows(corpus):
    for name in MAPS:
        path = corpus / name
        yield [path.name, *seams(rl.load_map(path)), *seams(rl.load_map(path, method="tile"))]


def dungeon(side, tiles):
    """Random floor with a seventh of wall, so that no two chunks are alike."""
    random = np.random.default_rng(0)
    grid = np.where(random.random((side, side)) < 1 / 7, 1, 0)
    return rl.TileMap(tiles, grid, solid=[1])


def frame_times(tiles, step, palettes=("db32",)):
    """CPU milliseconds for each frame after the first, with 8 lights that follow the view."""
    room, screen = dungeon(200, tiles), pygame.Surface(SIZE)
    canvases = [rl.Canvas(SIZE, palette=palette) for palette in palettes]
    spots = np.random.default_rng(1).random((8, 2)) * SIZE
    for canvas in canvases:
        canvas.lights += [rl.Light() for _ in spots]
    times = []
    for number in range(FRAMES):
        start = time.process_time()
        canvas = canvases[number % len(canvases)]
        step(canvas, room, number)
        for light, spot in zip(canvas.lights, spots + tuple(canvas.camera), strict=True):
            light.pos = spot.tolist()
        canvas.fill("sienna")
        canvas.blit(room)
        canvas.render(screen)
        times.append((time.process_time() - start) * 1000)
    return np.array(times[len(canvases) :])


def still(canvas, room, number):
    canvas.camera = 200, 200


def scrolling(canvas, room, number):
    canvas.camera = 2 * number, number


def walled(canvas, room, number):
    scrolling(canvas, room, number)
    canvas.walls = [room]


def digging(canvas, room, number):
    walled(canvas, room, number)
    if number % 20 == 0:
        cell = room.cell_at(canvas.get_rect().center)
        room[cell] = 1 - room[cell]


def frame_rows():
    tiles = rl.load_sheet(TILES, frame=16)
    alone = rl.load_sheet(TILES, frame=16, method="tile")
    cases = {
        "still": (tiles, still),
        "still, on two palettes in turn": (tiles, still, ("db32", "pico8")),
        "still, translucent": (tiles.map(lambda tile: tile.fade(200)), still),
        "scrolling into new ground": (tiles, scrolling),
        "the same, with tiles baked alone": (alone, scrolling),
        "scrolling, with shadows": (tiles, walled),
        "the same, digging every 20th frame": (tiles, digging),
    }
    for name, case in cases.items():
        times = frame_times(*case)
        yield [name, float(np.median(times)), float(np.percentile(times, 99))]


def size_rows():
    tiles = rl.load_sheet(TILES, frame=16)
    for side in 100, 1000, 3162:
        canvas, screen = rl.Canvas(SIZE), pygame.Surface(SIZE)
        start = time.process_time()
        room = dungeon(side, tiles)
        made = time.process_time()
        canvas.blit(room)
        canvas.render(screen)
        yield [f"{side * side:,}", (made - start) * 1000, (time.process_time() - made) * 1000]


def main():
    if corpus := os.environ.get("RETROLIGHT_CORPUS"):
        header = ["Map", "seams", "relief", "seams, tiles alone", "relief, tiles alone"]
        table("Seams and relief", header, seam_rows(Path(corpus)))
    else:
        print("Seams: skipped, as RETROLIGHT_CORPUS is not set.")
    table("A tile map at 320x180 with 8 lights, CPU ms", ["Case", "median", "p99"], frame_rows())
    table("A new map, CPU ms", ["Cells", "to make it", "first frame"], size_rows())


if __name__ == "__main__":
    main()
