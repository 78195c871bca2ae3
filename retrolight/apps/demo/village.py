"""The night scene's scenery, as plain pictures. They have no normals until they are loaded."""

import math
import random
from collections.abc import Callable

import pygame
from pygame import Rect, Surface, draw

WIDTH, HEIGHT, GROUND = 800, 160, 128
CLIFF = [
    (408, 84), (402, 66), (412, 40), (440, 18), (480, 6), (560, -20), (WIDTH, -20), (WIDTH, 44),
    (740, 38), (716, 52), (704, 40), (640, 30), (590, 36), (572, 58), (560, 42), (500, 48),
    (462, 66), (436, 72),
]  # fmt: skip
PILLAR = Rect(664, 98, 14, 30)
LAVA = Rect(548, GROUND + 5, 64, 12)

# All are colours of PICO-8.
OUTLINE, NAVY, DUSK, SILVER = "#291814", "#111d35", "#1d2b53", "#c2c3c7"
SLATE, STONE, PEBBLE, MAUVE = "#49333b", "#5f574f", "#a28879", "#83769c"
BARK, WOOD = "#742f29", "#ab5236"
PINE, LEAF, GRASS, HEATHER = "#125359", "#008751", "#00b543", "#754665"
EMBER, FLAME, GOLD, WHITE = "#ff6c24", "#ffa300", "#f3ef7d", "#fff1e8"
GLOWING = EMBER, FLAME, GOLD


def _clear(width: int, height: int) -> Surface:
    return Surface((width, height), pygame.SRCALPHA, 32)


def _stones(size: tuple[int, int], side: int, colors: list[str], gaps: str) -> Surface:
    """Rounded stones in rough courses."""
    picture, chance = _clear(*size), random.Random(side)
    picture.fill(gaps)
    for top in range(-2, size[1], side * 2 // 3):
        left = -chance.randrange(side)
        while left < size[0]:
            stone = Rect(left, top + chance.randint(-1, 1), chance.randint(side - 3, side + 6), 0)
            stone.h = side * 2 // 3
            draw.rect(picture, gaps, stone.inflate(2, 2), border_radius=4)
            draw.rect(picture, chance.choice(colors), stone, border_radius=3)
            left = stone.right + 1
    return picture


def _cut(picture: Surface, corners: list[tuple[int, int]]) -> Surface:
    """The part of a picture inside a polygon, outlined."""
    shape = _clear(*picture.get_size())
    draw.polygon(shape, "white", corners)
    shape.blit(picture, (0, 0), None, pygame.BLEND_RGBA_MULT)
    draw.polygon(shape, OUTLINE, corners, 1)
    return shape


def sky() -> Surface:
    picture, chance = _clear(320, HEIGHT), random.Random(3)
    picture.fill(NAVY)
    picture.fill(DUSK, (0, 96, 320, HEIGHT))
    for y, x in ((y, x) for y in range(80, 96) for x in range(320)):
        if (x + y) % 2 == 0 and (y > 87 or y % 2 == 0):
            picture.set_at((x, y), DUSK)
    for _ in range(70):
        star = chance.randrange(320), chance.randrange(80)
        picture.set_at(star, chance.choice([MAUVE, MAUVE, HEATHER, WHITE]))
    draw.circle(picture, DUSK, (58, 28), 19)
    draw.circle(picture, WHITE, (58, 28), 12)
    for crater, radius in ((54, 24), 3), ((63, 31), 2), ((56, 34), 2):
        draw.circle(picture, SILVER, crater, radius)
    return picture


def mountains() -> Surface:
    picture = _clear(480, 80)
    for x, top in (20, 26), (210, 4), (120, 18), (400, 10), (310, 28), (470, 30):
        span = (80 - top) * 5 // 4
        draw.polygon(picture, HEATHER, [(x, top), (x + span, 80), (x - span, 80)])
        ridge = [(x - 3, top + 12), (x + 5, top + 22), (x - 6, top + 38), (x + 4, 80)]
        draw.polygon(picture, MAUVE, [(x, top), *ridge, (x - span, 80)])
    return picture


def forest() -> Surface:
    picture, chance = _clear(600, 50), random.Random(5)
    picture.fill(PINE, (0, 28, 600, 22))
    for x in range(0, 600, 7):
        top = round(12 + 7 * math.sin(x / 40)) + chance.randrange(10)
        for tier in range(4):
            y, half = top + 5 * tier, 3 + tier
            draw.polygon(picture, PINE, [(x, y), (x + half, y + 9), (x - half, y + 9)])
    return picture


def pine() -> Surface:
    picture = _clear(45, 76)
    draw.rect(picture, OUTLINE, (18, 56, 9, 20))
    draw.rect(picture, WOOD, (19, 56, 7, 20))
    for tier in reversed(range(5)):
        top, half = 10 * tier, 8 + round(3.4 * tier)
        hem = [(22 + half - n * half // 3, top + 19 + 3 * (n % 2)) for n in range(7)]
        draw.polygon(picture, LEAF, [(22, top), *hem])
        draw.polygon(picture, PINE, [(22, top), *hem], 1)
    return picture


def cottage() -> Surface:
    picture = _clear(84, 72)
    picture.blit(_stones((10, 20), 7, [PEBBLE, STONE], OUTLINE), (58, 2))
    draw.rect(picture, OUTLINE, (57, 1, 12, 22), 1)
    picture.fill(PEBBLE, (8, 32, 68, 40))
    picture.blit(_stones((68, 8), 8, [STONE, MAUVE], SLATE), (8, 64))
    for timber in (8, 32, 3, 32), (73, 32, 3, 32), (8, 61, 68, 3), (8, 36, 68, 2):
        picture.fill(BARK, timber)
    draw.rect(picture, OUTLINE, (7, 32, 70, 41), 1)
    draw.rect(picture, OUTLINE, (34, 44, 16, 34), border_radius=7)
    draw.rect(picture, WOOD, (35, 45, 14, 34), border_radius=6)
    for x in 39, 44:
        draw.line(picture, BARK, (x, 46), (x, 71))
    for x in 15, 56:
        picture.fill(OUTLINE, (x, 43, 13, 13))
        for across, down in (1, 1), (7, 1), (1, 7), (7, 7):
            picture.fill(GOLD if down == 7 else FLAME, (x + across, 43 + down, 5, 5))
        picture.fill(WOOD, (x - 1, 56, 15, 2))
    shingles = _stones((84, 36), 7, [WOOD, WOOD, HEATHER], BARK)
    picture.blit(_cut(shingles, [(18, 12), (65, 12), (83, 35), (0, 35)]), (0, 0))
    return picture


def cave() -> Surface:
    """The cave's far wall."""
    wall = _stones((WIDTH, GROUND + 8), 17, [PEBBLE, PEBBLE, STONE], SLATE)
    return _cut(wall, [(432, 140), (440, 110), (430, 60), (480, 20), (WIDTH, 9), (WIDTH, 140)])


def land() -> Surface:
    """The ground, the cliff over the cave, and what is in the cave."""
    rock, chance = _stones((WIDTH, HEIGHT), 12, [MAUVE, MAUVE, HEATHER], NAVY), random.Random(1)
    picture = _cut(rock, CLIFF)
    pillar = [(PILLAR.x + 3, PILLAR.y), (PILLAR.right - 3, PILLAR.y), PILLAR.bottomright]
    picture.blit(_cut(rock, [*pillar, PILLAR.bottomleft]), (0, 0))
    picture.blit(_stones((WIDTH, 32), 9, [WOOD, BARK, BARK], OUTLINE), (0, GROUND))
    picture.blit(rock, (424, GROUND), (0, 2, WIDTH, 12))
    for x in range(430):
        depth = 4 + round(1.5 * math.sin(x / 2)) + chance.randrange(2)
        picture.fill(PINE, (x, GROUND, 1, depth + 1))
        picture.fill(LEAF, (x, GROUND, 1, depth))
        picture.fill(GRASS, (x, GROUND - chance.choice([0, 0, 0, 1, 2]), 1, 3))
    picture.fill((0, 0, 0, 0), (LAVA.x, GROUND, LAVA.w, 5))
    picture.fill(EMBER, LAVA)
    for x in range(LAVA.x, LAVA.right - 4, 5):
        picture.fill(FLAME, (x, LAVA.y + chance.randrange(9), chance.randint(3, 6), 1))
    picture.fill(FLAME, (LAVA.topleft, (LAVA.w, 1)))
    for x in range(LAVA.x - 4, LAVA.right + 4, 6):  # a bridge of planks
        picture.fill(OUTLINE, (x, GROUND - 1, 7, 4))
        picture.fill(WOOD, (x + 1, GROUND, 5, 2))
    return picture


def logs() -> Surface:
    picture = _clear(20, 7)
    for color, width in (OUTLINE, 5), (WOOD, 3):
        draw.line(picture, color, (1, 5), (15, 2), width)
        draw.line(picture, color, (18, 5), (5, 2), width)
    return picture


PICTURES: dict[str, Callable[[], Surface]] = {
    each.__name__: each for each in (sky, mountains, forest, pine, cottage, cave, land, logs)
}
