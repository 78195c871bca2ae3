"""How light flows from cell to cell.

Each cell repeatedly takes the light of its brightest neighbour, less a little for the distance. A
wall takes light but passes none on, so the light flows round corners and not through them. Each
channel is held as the strength less a logarithm of how weak that channel is, so that taking the
same amount from all three keeps the hue.
"""

import math

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Mask, Words
from retrolight.runtime import planes

STEPS_INTO_WALLS = 3
"""The cells that light goes into a wall, so that the face of the wall is lit."""

_LOG_UNIT = 24  # a channel that is this far below the strength is 1 / e of it
_PALE = 48  # of 255: white mixed into the light, so that what it falls on keeps its own hue

_LEVELS = np.arange(256)
_STRENGTH = np.rint(255 * (_LEVELS / 255) ** 0.4).astype(np.int16)
"""By a cell's mean brightness: a lone spark gives a third of what a sheet of lava does."""
_LOG = np.rint(_LOG_UNIT * np.log(_LEVELS + 0.1)).astype(np.int16)
_CHANNEL = np.rint(_PALE + (255 - _PALE) * np.exp(-_LEVELS / _LOG_UNIT)).astype(np.uint8)


def starting_light(mean: Words) -> Words:
    """The light that starts in cells of these mean colours, written over them."""
    places = np.flatnonzero(mean != 0)
    channels = np.array(planes.split(mean.take(places)))
    brightest = channels.max(axis=0)
    logs = _LOG.take(channels) + (_STRENGTH - _LOG).take(brightest)
    red, green, blue = np.maximum(logs, 0).astype(np.uint32)
    mean.reshape(-1)[places] = red << np.uint32(16) | green << np.uint32(8) | blue
    return mean


def spread(sources: Words, solid: Mask | None, reach: float, steps: int) -> Words:
    """Let light flow for some steps. Full light lasts for `reach` sides of a cell.

    >>> spread(np.array([[255, 0, 0, 0]], np.uint32), np.array([[0, 0, 1, 0]], bool), 5, 4)
    array([[255, 204, 153,   0]], dtype=uint32)
    """
    rows, columns = sources.shape
    # One spare column parts the rows, so that each neighbour is a fixed number of bytes away.
    padded, walls, passes = np.zeros((3, rows + 2, columns + 1), np.uint32)
    padded[1:-1, :-1] = sources
    if solid is not None:
        walls[1:-1, :-1] = solid * np.uint32(0xFFFFFFFF)
    passes[1:-1, :-1] = ~walls[1:-1, :-1]
    light, in_walls, passing = (each.reshape(-1).view(np.uint8) for each in (padded, walls, passes))
    row = 4 * (columns + 1)
    inner, (given, across) = light[row:-row], np.zeros((2, len(light)), np.uint8)
    side = min(round(255 / reach), 255)
    loss, extra, nearby = np.empty((3, len(light)), np.uint8)
    loss[:], extra[:] = side, min(round(255 * math.sqrt(2) / reach), 255) - side
    loss, best = loss[row:-row], np.empty_like(inner)
    for step in range(steps + STEPS_INTO_WALLS * bool(walls.any())):
        # At the end, light goes a little way on into the walls, but not out of them.
        np.bitwise_and(light, passing if step < steps else 255, out=given)
        np.maximum(given[:-8], given[8:], out=across[4:-4])
        # A cell passes up and down its own light, or a side neighbour's less a diagonal's `extra`.
        np.subtract(np.maximum(across, extra, out=nearby), extra, out=nearby)
        np.maximum(nearby, given, out=nearby)
        np.maximum(nearby[: -2 * row], nearby[2 * row :], out=best)
        np.maximum(best, across[row:-row], out=best)
        np.subtract(np.maximum(best, loss, out=best), loss, out=best)
        if step >= steps:
            best &= in_walls[row:-row]
        np.maximum(inner, best, out=inner)
    return np.asarray(padded[1:-1, :-1])


def colored(light: Words) -> Words:
    """Each cell's colour at full brightness, with its strength in the top byte."""
    light = np.ascontiguousarray(light)
    strength = _largest(light.view(np.uint8).reshape(*light.shape, 4))
    below = strength * np.uint32(0x010101) - light
    colors: Words = _CHANNEL.take(below.view(np.uint8)).view(np.uint32) & np.uint32(0xFFFFFF)
    # Steps to eight neighbours make octagons. A blur rounds them, but must not cross a wall.
    blurred = strength.astype(np.uint16)
    for lines in (blurred, blurred.T) * 2:
        lines[1:-1] = (lines[:-2] + lines[1:-1] + lines[2:] + np.uint16(1)) // np.uint16(3)
    return colors | np.minimum(blurred, strength).astype(np.uint32) << np.uint32(24)


def _largest(channels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.maximum(np.maximum(channels[..., 0], channels[..., 1]), channels[..., 2])
