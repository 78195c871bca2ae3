"""Whole frames of 100 moving sprites under moving lights, against two baselines."""

from benchmarks.runtime_scene import FRAMES, Scene, canvas, flat_glow, plain_numpy
from benchmarks.timing import race, table

SIZES = (((320, 180), 70), ((640, 360), 140), ((480, 300), 95))


def cells(**options):
    """Each size with 1, 8 and 32 lights."""
    for size, radius in SIZES:
        for lights in (1, 8, 32):
            yield f"{size[0]}x{size[1]}", lights, Scene(size, radius, lights, **options)


def frames(*rivals):
    """Timings after a warm-up."""
    race(*rivals, rounds=1, calls=4)
    return race(*rivals, rounds=8, calls=FRAMES // 4)


def whole_frames():
    for size, lights, scene in cells():
        rivals = flat_glow(scene), canvas(scene, True), plain_numpy(scene), canvas(scene, False)
        glow, palette, plain, rgb = (timing.median for timing in frames(*rivals))
        yield size, lights, glow, palette, palette / glow, plain, rgb, plain / rgb


def main():
    header = ["size", "lights", "flat glow", "palette", "x glow", "plain NumPy", "RGB", "x faster"]
    table("Whole frames, median ms", header, whole_frames())


if __name__ == "__main__":
    main()
