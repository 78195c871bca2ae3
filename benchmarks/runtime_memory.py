"""Peak memory of a process that plays 100,000 frames of lights and sprites that keep changing."""

import math
import resource
import sys
from multiprocessing import get_context

from benchmarks.runtime_scene import Scene, canvas
from benchmarks.timing import table

MARKS = (10_000, 100_000)
MEGABYTE = 1e6 if sys.platform == "darwin" else 1e3  # in the units of ru_maxrss


def play(palette):
    scene = Scene((320, 180), 70, 4, sprites=10, walls=20)

    def change(lit, frame):
        pulsing, flame, *_ = lit.lights
        pulsing.radius, flame.flicker, lit.time = 40 + 9 * math.sin(frame / 9), 0.2, frame / 60
        lit.blit(scene.art[0].rotate(frame * 0.37), (99, 99))

    frame, peaks = canvas(scene, palette, change), []
    for number in range(1, MARKS[-1] + 1):
        frame()
        if number in MARKS:
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MEGABYTE)
    return "palette" if palette else "RGB", *peaks, peaks[1] / peaks[0]


def main():
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        header = ["path", *(f"frame {mark:,}" for mark in MARKS), "ratio"]
        table("Peak memory, MB", header, pool.imap(play, (True, False)))


if __name__ == "__main__":
    main()
