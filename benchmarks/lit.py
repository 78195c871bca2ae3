"""Light a picture with default settings and compare the results, for the benchmarks of the look.

Frames are (height, width, 3) arrays in OKLab, where a distance of 0.02 is barely visible.
"""

import numpy as np
import pygame

import retrolight as rl
from retrolight.colour.oklab import oklab

AMBIENT = (61, 64, 84)  # fixed, so that a brighter night cannot raise a score


def frame(thing, size, palette, lights, **settings):
    """A sprite, a Surface or a map under some lights."""
    canvas = rl.Canvas(size, palette=palette, **{"ambient": AMBIENT} | settings)
    canvas.time = 0
    canvas.fill("black")
    if isinstance(thing, rl.Sprite | pygame.Surface):
        canvas.blit(thing, (0, 0))
    else:
        canvas.blit(thing)
    canvas.lights += lights
    canvas.render(out := pygame.Surface(size))
    return oklab(pygame.surfarray.array3d(out).swapaxes(0, 1))


def torch(size, degrees, **settings):
    """A default light beside a picture and scaled with it. 90 degrees is above it."""
    radius, turn = max(70, round(1.8 * max(size))), np.radians(degrees)
    pos = size[0] / 2 + 0.4 * radius * np.cos(turn), size[1] / 2 - 0.4 * radius * np.sin(turn)
    return [rl.Light(pos, radius=radius, height=26 * radius / 70, **settings)]


def apart(one, other):
    """The distance between colours."""
    return np.linalg.norm(one - other, axis=-1)


def merged(art, lit, inside):
    """The share of the edges in `art` whose two sides are one colour in `lit`."""
    edges = lost = 0
    for a, b in (np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1]):
        edge = inside[a] & inside[b] & (apart(art[a], art[b]) > 0.08)
        edges += edge.sum()
        lost += (edge & (apart(lit[a], lit[b]) < 0.02)).sum()
    return lost / max(edges, 1)
