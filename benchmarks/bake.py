"""`retrolight bake`, as a whole process, against a plain SciPy loop that saves one PNG."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

import retrolight as rl
from benchmarks import bake_plain
from benchmarks.timing import race, table
from retrolight.assets.write import bake_file

# A child inherits the peak memory of its parent, so a small process stands between them.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def blobs(side, size):
    """A square sheet of distinct, textured creatures, each `size` pixels."""
    random = np.random.default_rng(side + size)
    y, x = np.indices((side, side)) % size / (size - 1) - 0.5
    lumps = ndimage.zoom(random.normal(size=(side * 6 // size + 1,) * 2), size / 6, order=2)
    inside = np.hypot(x, y) + 0.07 * lumps[:side, :side] < 0.42
    shades = ndimage.uniform_filter(random.random((side, side)), 3) * 24
    colors = np.insert(rl.Palette.load("db32").colors, 3, 255, axis=1)
    return Image.fromarray(colors[shades.astype(int)] * inside[..., None])


def python(*arguments):
    return [sys.executable, *map(str, arguments)]


def runner(command):
    return lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def megabytes(command):
    peak = int(subprocess.check_output(python("-c", PEAK, *command)))
    return round(peak / (1 << 20 if sys.platform == "darwin" else 1 << 10))


def processes(folder):
    cases = [
        ("one 32x32 sprite", 32, 32, "auto"),
        ("1,024 frames of 32x32", 1024, 32, "outline"),
        ("1,024 frames of 32x32", 1024, 32, "inflate"),
        ("2048x2048, frames of 32x32", 2048, 32, "outline"),
        ("2048x2048, frames of 32x32", 2048, 32, "inflate"),
        ("2048x2048, frames of 128x128", 2048, 128, "inflate"),
        ("2048x2048, one shape", 2048, 2048, "outline"),
        ("2048x2048, one shape", 2048, 2048, "inflate"),
    ]
    for name, side, size, method in cases:
        sheet = folder / f"{side}-{size}.png"
        if not sheet.exists():
            blobs(side, size).save(sheet)
        ours = python("-m", "retrolight", "bake", sheet, "--force", "--frame", size)
        ours += ["--method", method]
        plain = python("-m", "benchmarks.bake_plain", sheet, size, folder / "plain.png")
        if side == size == 32:
            name += ", against importing SciPy and Pillow"
            plain = python("-c", "import scipy.ndimage, PIL.Image")
        mine, theirs = race(runner(ours), runner(plain), rounds=3)
        ratio = mine.median / theirs.median
        yield name, method, mine.median, theirs.median, ratio, megabytes(ours)


def calls(folder):
    sheet, settings = folder / "1024-32.png", {"frame": (32, 32), "method": "outline"}
    rivals = {
        "plain loop": lambda: bake_plain.bake(sheet, 32, folder / "plain.png"),
        "bake": lambda: bake_file(sheet, folder / sheet.stem, settings, force=True),
        "bake, unchanged": lambda: bake_file(sheet, folder / sheet.stem, settings),
        "load_sheet, baked": lambda: rl.load_sheet(sheet, **settings),
    }
    timings = race(*rivals.values())
    for name, timing in zip(rivals, timings, strict=True):
        yield name, timing.median, timing.median / timings[0].median


def main():
    with tempfile.TemporaryDirectory() as folder:
        header = "input", "method", "bake, ms", "baseline, ms", "ratio", "peak MB"
        table("Baking, whole process", header, processes(Path(folder)))
        title = "Baking 1,024 frames of 32x32 by outline, without start-up"
        table(title, ("call", "ms", "ratio"), calls(Path(folder)))


if __name__ == "__main__":
    main()
