"""What the learned normals cost, beside inflation."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.bake import blobs, megabytes, python, runner
from benchmarks.timing import race, table
from retrolight.assets.picture import open_picture

METHODS = "learned", "inflate"


def maps(sheet, size, method):
    return open_picture(sheet, frame=size, method=method).maps


def frames():
    for size in 8, 16, 32, 64, 128:
        sheet, count = blobs(384, size), (384 // size) ** 2
        timings = race(*(partial(maps, sheet, size, method) for method in METHODS), rounds=3)
        yield f"{size}x{size}", count, *(timing.median / count for timing in timings)


def processes(folder):
    for side, size in (32, 32), (2048, 32), (2048, 2048):
        blobs(side, size).save(sheet := folder / f"{side}-{size}.png")
        ours = python("-m", "retrolight", "bake", sheet, "--force", "--frame", size)
        ours += ["--method", "learned"]
        imports = python("-c", "import scipy.ndimage, PIL.Image")
        mine, theirs = race(runner(ours), runner(imports), rounds=7 if side == 32 else 1)
        name = f"{side}x{side}, frames of {size}x{size}"
        yield name, mine.median, mine.median / theirs.median, megabytes(ours)


def main():
    table("Maps of a sheet of distinct frames, ms a frame", ("size", "frames", *METHODS), frames())
    with tempfile.TemporaryDirectory() as folder:
        header = "input", "ms", "times the import of SciPy and Pillow", "peak MB"
        table("Baking by the learned method, whole process", header, processes(Path(folder)))


if __name__ == "__main__":
    main()
