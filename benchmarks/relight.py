"""`python -m benchmarks.relight`: whether painted light gives way to a torch on another side.

$RETROLIGHT_CORPUS/relight holds NAME-ANGLE.png, a render that was cel-shaded from that angle, with
its unshaded colours (_flat) and its normals (_truth).
"""

import os
from pathlib import Path

import numpy as np

import retrolight as rl
from benchmarks.lit import frame, merged, torch
from benchmarks.timing import table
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


def main():
    if not (corpus := os.environ.get("RETROLIGHT_CORPUS")):
        print("Relighting: skipped, as RETROLIGHT_CORPUS is not set.")
        return
    header = ["Colours", "relight", *(f"{away} degrees away" for away in AWAY), "merged"]
    folder = Path(corpus, "relight")
    rows = ([path, on, *scores(folder, path, relight=on)] for path in PATHS for on in (0, 1))
    table("Correlation of the shading with the true N.L", header, rows)


if __name__ == "__main__":
    main()
