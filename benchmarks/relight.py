"""`python -m benchmarks.relight`: whether painted light gives way to a torch on another side.

$RETROLIGHT_CORPUS/relight holds NAME-ANGLE.png, a render that was cel-shaded from that angle, with
its unshaded colours (_flat) and its normals (_truth). It also times frames of these sprites.
"""

import os
from dataclasses import replace
from itertools import cycle, product
from pathlib import Path

import numpy as np
import pygame

import retrolight as rl
from benchmarks.lit import frame, merged, torch
from benchmarks.timing import race, table
from retrolight.colour.oklab import oklab
from retrolight.formats.art.image import read_pixels

AWAY = (0, 90, 180)  # degrees between the torch and the painted light
PATHS = ("rgb", "own", "db32")


def scores(folder, path, **settings):
    """For each of `AWAY`, how the shading on screen correlates with the torch's true N.L, and
    last the share of edges between materials that are lost. Below 0, a sprite still looks lit from
    the painted side."""
    correlations, lost = {away: [] for away in AWAY}, []
    for flat_file in sorted(folder.glob("*_flat.png")):
        stem = str(flat_file).removesuffix("_flat.png")
        sprite, flat = rl.load(f"{stem}.png", **settings), read_pixels(flat_file)
        normals = read_pixels(Path(f"{stem}_truth.png"))[..., :3] / 127.5 - 1
        inside, flat = flat[..., 3] > 0, oklab(flat[..., :3])
        palette = {"own": sprite.palette, "rgb": None}.get(path, path)
        for away, found in correlations.items():
            degrees = int(stem.rpartition("-")[2]) + away
            toward = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 1])
            lit = frame(sprite, sprite.size, palette, torch(sprite.size, degrees))
            shading = np.log((lit[..., 0] + 0.05) / (flat[..., 0] + 0.05))[inside]
            truth = (normals @ toward).clip(0)[inside]
            lost.append(merged(flat, lit, inside))
            if truth.std() > 0.05:
                found.append(np.corrcoef(shading, truth)[0, 1] if shading.std() > 1e-6 else 0)
    return [float(np.mean(found)) for found in (*correlations.values(), lost)]


def scene(sprites, count, lights, palette):
    """A function that draws and lights one frame, in which all the lights move."""
    random, size = np.random.default_rng(0), (320, 180) if count <= 100 else (640, 360)
    canvas, screen = rl.Canvas(size, palette), pygame.Surface(size)
    blits = list(zip(cycle(sprites), random.integers(0, size, (count, 2)).tolist()))
    starts, shifts = random.integers(0, size, (lights, 2)), cycle(range(10))
    canvas.lights = [rl.Light() for _ in starts]

    def draw():
        for light, pos in zip(canvas.lights, (starts + next(shifts)).tolist(), strict=True):
            light.pos = pos
        canvas.fill("gray")
        for sprite, pos in blits:
            canvas.blit(sprite, pos)
        canvas.render(screen)

    return draw


def costs(folder):
    """Rows of a frame's time with every sprite relit, with none, and the ratio."""
    files = sorted(folder.glob("*[0-9].png"))
    relit = [each.scale((16, 16)) for each in map(rl.load, files) if each.unshaded is not None]
    plain = [replace(sprite, unshaded=None) for sprite in relit]
    for palette, count, lights in product(("db32", None), (8, 100, 2000), (1, 8, 32)):
        rivals = [scene(sprites, count, lights, palette) for sprites in (relit, plain)]
        race(*rivals, rounds=10)  # every step has now been made once
        on, off = (each.median for each in race(*rivals, rounds=20))
        yield [palette or "RGB", count, lights, on, off, on / off]


def main():
    if not (corpus := os.environ.get("RETROLIGHT_CORPUS")):
        print("Relighting: skipped, as RETROLIGHT_CORPUS is not set.")
        return
    header = ["Colours", "relight", *(f"{away} degrees away" for away in AWAY), "merged"]
    folder = Path(corpus, "relight")
    rows = ([path, on, *scores(folder, path, relight=on)] for path in PATHS for on in (0, 1))
    table("Correlation of the shading with the true N.L", header, rows)
    header = ["Colours", "Sprites", "Lights", "all relit", "relight=0", "ratio"]
    table("A frame of 16x16 sprites (ms)", header, costs(folder))


if __name__ == "__main__":
    main()
