"""Floors, walls and lava, drawn by rule. Each picture repeats without a seam."""

import random

import numpy as np
from numpy.typing import NDArray

from retrolight.apps.demo.inks import Codes, Drawing
from retrolight.arrays import Mask, Plane
from retrolight.normals.heightmap import from_height
from retrolight.normals.relief import gaussian

_STONES = [(2, 2), (2, 3), (3, 3), (3, 2), (2, 2), (3, 4), (2, 4)]  # rows and columns of units


def flagstones(width: int, height: int, unit: tuple[int, int], moss: float = 1) -> Drawing:
    """Paving in stones of one or two units each way."""
    chance = random.Random(5)
    columns, rows = -(-width // unit[0]), -(-height // unit[1])
    cells = np.zeros((rows, columns), int)
    for number, (row, column) in enumerate(np.ndindex(rows, columns), 1):
        for tall, wide in [*chance.sample(_STONES, 4), (1, 2), (2, 1), (1, 1)]:
            stone = np.ix_((row + np.arange(tall)) % rows, (column + np.arange(wide)) % columns)
            if not cells[stone].any():
                cells[stone] = number
    return _laid(
        cells.repeat(unit[1], axis=0).repeat(unit[0], axis=1)[:height, :width], "2", "0", "1", moss
    )


def bricks(width: int, height: int, brick: tuple[int, int]) -> Drawing:
    """A wall in running bond."""
    y, x = np.indices((height, width))
    course = y // brick[1]
    place = (x + course % 2 * brick[0] // 2) % width // brick[0]
    return _laid(course * width + place, "sssssd", "n", "d")


def room(width: int, height: int, wall: int) -> Drawing:
    """A wall on a plinth, and the floor before it."""
    plinth = bricks(width, 7, (32, 7))
    parts = [
        bricks(width, wall, (16, 8))[7:, :],
        plinth,
        flagstones(width, height - wall, (8, 6)),
    ]
    planes = ([getattr(part, name) for part in parts] for name in ("codes", "normals", "height"))
    return Drawing(*(np.concatenate(plane) for plane in planes))


def gate() -> Drawing:
    """A pair of plank doors under an arch."""
    row, column = np.indices((52, 50))
    x, y = abs(column - 24.5), 24.5 - row
    reach = np.hypot(x, y.clip(0))
    along = np.where(y > 0, np.arctan2(y, x) * 4.5 / (np.pi / 2), y / 9) // 1  # each arch stone
    joints = (along != np.roll(along, -1, 0)) | (along != np.roll(along, -1, 1))
    ring = np.hypot(x - 5.5, y + 9)
    codes = np.select(
        [
            reach > 25,
            (reach > 24) | (abs(reach - 16.6) < 0.75) | (joints & (reach > 17)) | (row == 51),
            reach > 17,
            (abs(ring - 2.5) < 0.7),
            x < 1,
            np.isin(row, (22, 42)) & (x % 4 == 2.5),
            np.isin(row, (21, 22, 23, 41, 42, 43)),
            (x % 5 == 0.5) | np.isin(row, (24, 44)),
        ],
        list(".#Sy#Mmv"),
        "w",
    )
    return _relief(codes, {"S": 3, "y": 2.5, "M": 3, "m": 2.2, "w": 1.2})


def carpet() -> Drawing:
    """A runner with a woven border and a fringe."""
    row, column = np.indices((70, 38))
    x, y = abs(column - 18.5), 66 - row
    edge = np.minimum(19 - x, y + 0.5) // 1
    diamond = x + abs(row % 20 - 9.5)
    codes = np.select(
        [
            (y < 0) & (column % 2 == 0),
            y < 0,
            edge == 0,
            edge == 2,
            edge < 6,
            diamond == 7,
            diamond < 3,
        ],
        list("k.vyryr"),
        "q",
    )
    codes[(edge == 4) & ((row + column) % 2 == 0)] = "q"
    return _relief(codes, {"r": 0.4, "q": 0.2, "y": 0.6})


def wall_faces() -> Drawing:
    """Four rows of wall, each one tile high, with a dark line at its foot."""
    y, x = np.indices((64, 64))
    course = y // 16 * 3 + (y % 16 // 5).clip(0, 2)
    return _laid(course * 8 + (x + course % 2 * 4) % 64 // 8, "ssssd", "n", "d", moss=0, chip=0)


def roof() -> Drawing:
    """The top of a wall."""
    return _relief(np.full((16, 16), "n"), {"n": 0})


def kerb(sides: int) -> Drawing:
    """A row of stones along the sides of a tile. The bits are right, top, left and bottom."""
    y, x = np.indices((16, 16))
    codes = np.full((16, 16), ".")
    edges = [(15 - x, y), (y, x), (x, y), (15 - y, x)]
    for depth, code in (4, "#"), (3, "s"), (2, "s"), (1, "s"), (0, "#"):
        for bit, (inward, along) in enumerate(edges):
            if sides >> bit & 1:
                codes[inward == depth] = code
                codes[(inward == depth) & (along % 8 == 7) & (code == "s")] = "d"
    return _relief(codes, {"s": 2, "d": 1})


def lava(phase: float, side: int = 64) -> Drawing:
    """Molten rock under a drifting crust. It comes round again as `phase` goes from 0 to 1."""
    turn = 2 * np.pi * phase
    still, one, other = (noise((side, side), 3.5, seed) for seed in (1, 2, 3))
    heat = abs(still + 0.3 * (np.cos(turn) * one + np.sin(turn) * other))
    return _relief(np.array(list("Ffx"))[np.digitize(heat, (0.16, 1.0))], {"x": 1.5})


def tiles(picture: Drawing) -> list[Drawing]:
    """A picture cut into tiles of 16 pixels, row by row."""
    rows, columns = (range(0, side, 16) for side in picture.codes.shape)
    return [picture[y : y + 16, x : x + 16] for y in rows for x in columns]


def noise(shape: tuple[int, ...], blur: float, seed: int) -> NDArray[np.float32]:
    """Smooth noise that repeats, with a mean of 0 and a deviation of 1."""
    white = np.frombuffer(random.Random(seed).randbytes(shape[0] * shape[1]), np.uint8)
    smooth = gaussian(white.reshape(shape).astype(np.float32), blur, "wrap")
    return np.asarray((smooth - smooth.mean()) / smooth.std(), np.float32)


def _relief(codes: Codes, levels: dict[str, float]) -> Drawing:
    """Each code raised to its own level."""
    steps = np.select([codes == code for code in levels], list(levels.values()))
    return _raised(codes, steps.astype(np.float32), blur=0.5, wrap=False)


def _laid(
    stones: NDArray[np.int_], faces: str, gap: str, wear: str, moss: float = 1, chip: float = 1
) -> Drawing:
    """Numbered stones, with gaps between them, chipped corners, cracks and moss."""
    joints = (stones != np.roll(stones, -1, 0)) | (stones != np.roll(stones, -1, 1))
    crowding = gaussian(joints.astype(np.float32), 1, "wrap")
    gaps: Mask = joints | (chip * (crowding + 0.04 * noise(stones.shape, 1.2, 1)) > 0.38)
    picks = np.array(random.Random(2).choices(faces, k=stones.max() + 1))
    codes: Codes = np.where(gaps, gap, picks[stones])
    cracks = (abs(noise(stones.shape, 3, 3)) < 0.11) & (noise(stones.shape, 4, 4) > 1.1) & ~gaps
    codes[cracks] = wear
    damp = noise(stones.shape, 7, 6).clip(None, 1.6) + 0.3 * noise(stones.shape, 0.7, 7)
    codes[moss * (damp + 3 * crowding) > 2.6] = "h"
    pits = noise(stones.shape, 1.3, 8) > 1.9
    return _raised(codes, np.where(gaps, 0, 2 - 0.9 * pits).astype(np.float32), blur=0.6, wrap=True)


def _raised(codes: Codes, height: Plane, blur: float, wrap: bool) -> Drawing:
    relief = from_height(height, np.ones(codes.shape, bool), "4-sample", blur, wrap)
    # At its full height, every joint would be in shadow.
    return Drawing(codes, relief.normals, relief.height / np.float32(4))
