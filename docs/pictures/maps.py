"""The pictures of docs/maps.md."""

from pathlib import Path

import pygame

import retrolight as rl
from docs.pictures.lighting import save

GARDEN = Path(__file__).parents[2] / "examples/garden.tmx"


def shot(layers, lights, area, walls=()):
    canvas, picture = rl.Canvas(area.size), pygame.Surface(area.size)
    canvas.camera, canvas.time = area.topleft, 0
    canvas.lights += lights
    canvas.walls += walls
    for layer in layers:
        canvas.blit(layer)
    canvas.render(picture)
    return picture


def garden():
    level = rl.load_map(GARDEN)
    save("maps-garden.png", [shot([level], level.lights, level.get_rect(), [level])], 1, 3)


def seams():
    """Naming a method bakes each tile alone."""
    ground, trees = (rl.load_map(GARDEN, method=name) for name in ("ground", "learned"))
    sun, area = [rl.Sun(elevation=30, energy=1)], pygame.Rect(40, 40, 176, 128)
    alone = shot([ground["Ground"], trees["Trees"]], sun, area)
    save("maps-seams.png", [alone, shot([rl.load_map(GARDEN)], sun, area)], 2, 3)


if __name__ == "__main__":
    garden()
    seams()
