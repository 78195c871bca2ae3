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
    for side, size in (32, 32), (1024, 32), (4096, 32), (2048, 2048):
        blobs(side, size).save(sheet := folder / f"{side}-{size}.png")
        bake = python("-m", "retrolight", "bake", sheet, "--force", "--frame", size, "--method")
        commands = [[*bake, method] for method in METHODS]
        mine, theirs = race(*map(runner, commands), rounds=7 if side == 32 else 1)
        name, ratio = f"{side}x{side}, frames of {size}x{size}", mine.median / theirs.median
        yield name, mine.median, theirs.median, ratio, megabytes(commands[0])


def main():
    table("Maps of a sheet of distinct frames, ms a frame", ("size", "frames", *METHODS), frames())
    with tempfile.TemporaryDirectory() as folder:
        header = "input", "learned, ms", "inflate, ms", "ratio", "peak MB"
        table("The whole bake command", header, processes(Path(folder)))


if __name__ == "__main__":
    main()
