"""Face codes: a normal reduced to the compass direction in which it leans.

Code 0 is flat. Code 1 faces right, and the rest run anticlockwise:

    4 3 2
    5 0 1
    6 7 8
"""

import math
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Faces, Mask, Normals, Pixels

COUNTS = (8, 12, 16)
FLAT = 0.35
"""A normal whose sideways part is shorter than this has no face: a lean of 20 degrees."""

_CLEAR = 0.15  # of the cosine between a normal and a face
_LEAN = math.radians(45)  # of the normal that stands for a face


def sector(x: float, y: float, count: int = 8) -> int:
    """The face that looks along (x, y), with y up.

    >>> sector(1, 0), sector(1, 1), sector(0, -1)
    (1, 2, 7)
    """
    return math.floor(math.atan2(y, x) * count / math.tau + 0.5) % count + 1


def sectors(x: NDArray[np.float32], y: NDArray[np.float32], count: int = 8) -> Faces:
    """`sector` for whole arrays.

    >>> sectors(np.array([-1, 0, 1], np.float32), np.ones(3, np.float32))
    array([4, 3, 2], dtype=uint8)
    """
    turns = np.floor(np.arctan2(y, x) * (count / math.tau) + (count + 0.5)).astype(np.uint8)
    codes: Faces = turns - np.uint8(count) * (turns >= count) + np.uint8(1)
    return codes


def quantise(normals: Normals, count: int = 8, flat: float = FLAT) -> Faces:
    """The face of each normal.

    >>> quantise(np.array([[[-0.7, 0, 0.7], [0.1, 0, 1], [0.5, 0.5, 0.7]]], np.float32))
    array([[5, 0, 2]], dtype=uint8)
    """
    x, y = normals[..., 0], normals[..., 1]
    codes: Faces = sectors(x, y, count) * (x * x + y * y > flat * flat)
    return codes


def quantise_map(pixels: Pixels, count: int = 8, flat: float = FLAT) -> Faces:
    """`quantise` for an RGBA normal map, as one lookup of its red and green.

    >>> quantise_map(np.array([[[38, 128, 218, 255], [128, 128, 255, 255]]], np.uint8))
    array([[5, 0]], dtype=uint8)
    """
    return _by_color(count, flat).take(pixels.view("<u2")[..., 0])


@lru_cache(maxsize=8)
def _by_color(count: int, flat: float) -> Faces:
    green, red = (np.indices((256, 256), np.float32) - 128) / np.float32(127.5)
    return quantise(np.stack([red, green], axis=-1), count, flat).ravel()


def tidy(
    faces: Faces,
    normals: Normals | NDArray[np.int8],
    inside: Mask,
    count: int = 8,
    wrap: bool = False,
) -> Faces:
    """Merge specks into the patches around them, as an artist would.

    A speck is a pixel with at most one of its eight neighbours on the same face. It joins the face
    that suits its normal best among those that three or more neighbours share. The planes may be
    stacks of frames; with `wrap`, each frame is a tile.

    >>> speck = np.array([[1, 1, 1], [1, 3, 1], [1, 1, 1]], np.uint8)
    >>> tidy(speck, directions()[speck], speck > 0)[1]
    array([1, 1, 1], dtype=uint8)
    """
    outside, table = np.uint8(count + 1), directions(count)
    rim = [(0, 0)] * (faces.ndim - 2) + [(1, 1)] * 2
    tidied = np.where(inside, faces, outside)
    for _ in range(2):  # what the first round leaves of a pair of specks is a speck
        if wrap:
            padded = np.pad(tidied, rim, "wrap")
        else:
            padded = np.pad(tidied, rim, constant_values=outside)
        # As one long row, each neighbour is at a fixed offset.
        line, row = padded.ravel(), padded.shape[-1]
        offsets = [-row, -1, 1, row, -row - 1, -row + 1, row - 1, row + 1]
        same = np.zeros(line.shape, np.uint8)
        for gap in 1, row - 1, row, row + 1:
            equal = (line[gap:] == line[:-gap]).view(np.uint8)
            same[gap:] += equal
            same[:-gap] += equal
        places = np.flatnonzero(np.pad(inside, rim).ravel() & (same <= 1))
        around = line[np.add.outer(offsets, places)]
        # On the silhouette a lone face is a real corner, which a small sprite cannot spare.
        inner = (around == outside).sum(axis=0, dtype=np.uint8) < 3
        *frame, y, x = np.unravel_index(places[inner], padded.shape)
        specks, around = (*frame, y - 1, x - 1), around[:, inner]
        shared = (around[:, None] == around).sum(axis=0, dtype=np.uint8) >= 3
        lean = normals[specks].astype(np.float32)
        lean /= np.linalg.norm(lean, axis=-1, keepdims=True) + 1e-9
        fit = np.where(shared, (table[around % outside] * lean).sum(axis=-1), -2)
        best = np.take_along_axis(around, fit.argmax(axis=0)[None], axis=0)[0]
        # One of a pair, or the end of a line, stays if it clearly leans its own way.
        own = (table[tidied[specks]] * lean).sum(axis=-1)
        least = np.where(same[places[inner]], own - _CLEAR, -1)
        tidied[specks] = np.where(fit.max(axis=0) > least, best, tidied[specks])
    return np.asarray(tidied * inside)


def directions(count: int = 8) -> Normals:
    """The normal that stands for each code, flat first.

    >>> directions()[:2].round(2)
    array([[0.  , 0.  , 1.  ],
           [0.71, 0.  , 0.71]], dtype=float32)
    """
    angle = np.arange(count) * math.tau / count
    leaning = [np.cos(angle), np.sin(angle), np.full(count, 1 / math.tan(_LEAN))]
    table = np.vstack([(0, 0, 1), np.column_stack(leaning) * math.sin(_LEAN)])
    return np.asarray(table.round(9) + 0, np.float32)  # exact zeros, and none of them negative


def votes(count: int = 8) -> NDArray[np.int8]:
    """The classic lookup: `votes()[sector, face]` is +1 for a highlight and -1 for a shadow.

    Sector 0 is a light straight overhead, which changes nothing.

    >>> votes()[1]
    array([ 0,  1,  1,  0, -1, -1, -1,  0,  1], dtype=int8)
    """
    plan = directions(count)[:, :2]
    table: NDArray[np.int8] = np.sign((plan @ plan.T).round(4)).astype(np.int8)
    return table


def mirror(faces: Faces, count: int = 8) -> Faces:
    """Flip a normal sprite left to right, so that what faced right faces left.

    >>> mirror(np.array([[0, 1, 2]], np.uint8))
    array([[4, 5, 0]], dtype=uint8)
    """
    return _recoding(count, -1, count // 2)[faces[:, ::-1]]


def upend(faces: Faces, count: int = 8) -> Faces:
    """Flip a normal sprite top to bottom, so that what faced up faces down.

    >>> upend(np.array([[3], [2]], np.uint8))
    array([[8],
           [7]], dtype=uint8)
    """
    return _recoding(count, -1, 0)[faces[::-1]]


def turn(faces: Faces, degrees: float, count: int = 8) -> Faces:
    """Turn every code anticlockwise, to the nearest sector. The pixels stay where they are.

    >>> turn(np.array([[0, 1, 8]], np.uint8), 90)
    array([[0, 3, 2]], dtype=uint8)
    """
    return _recoding(count, 1, round(degrees * count / 360) % count)[faces]


@cache
def _recoding(count: int, sign: int, shift: int) -> Faces:
    """The new code for each old one, when sector n becomes sector `sign * n + shift`."""
    return np.append(0, (sign * np.arange(count) + shift) % count + 1).astype(np.uint8)
