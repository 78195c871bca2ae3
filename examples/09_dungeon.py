"""All of it in one game. Arrows walk, Space opens or shuts a door, and N turns night to day."""

from pathlib import Path

import pygame

import retrolight as rl

HERE = Path(__file__).parent
FLOOR, WALL, LAVA = 0, 1, 2
PLAN = [  # + is a door, ~ lava, T a torch on a wall and o a pot
    "######T##########T##########",
    "#o.........#..............o#",
    "#...~~~....#....#....#.....#",
    "#...~~~....+...............#",
    "#..........#....#....#..~~.#",
    "#.........o#o...........~~.#",
    "###T##+###########T###+#####",
    "#..........#o..............#",
    "#..........#...............#",
    "#..........+....~~~~~~.....#",
    "#o.........#....~~~~~~.....#",
    "#oo........#..............o#",
    "############################",
]


def cells(mark):
    return [(x, y) for y, row in enumerate(PLAN) for x, each in enumerate(row) if each == mark]


def middle(cell):
    return pygame.Vector2(cell) * 16 + (8, 8)


screen = pygame.display.set_mode((320, 180), pygame.SCALED)
floor, wall, lava = rl.load_sheet(HERE / "tiles.png", frame=(16, 16))
walk = rl.load_sheet(HERE / "hero.png", frame=(16, 16)).animate("walk", [8, 9, 10, 11], fps=8)
pot = rl.load(HERE / "pot.png").scale((16, 16))
kinds = {"#": WALL, "T": WALL, "+": WALL, "~": LAVA}
grid = [[kinds.get(mark, FLOOR) for mark in row] for row in PLAN]
level = rl.TileMap([floor, wall, lava.glowing()], grid, solid=[WALL])

canvas = rl.Canvas(screen.get_size(), palette="pico8-32", dither="bayer4")
canvas.walls, canvas.glow_radius = [level], 40
canvas.fog = rl.Fog(radius=170, memory=0.2)
torch = rl.Light(radius=90, flicker=0.05, softness=2)
canvas.lights = [torch]
for seed, cell in enumerate(cells("T")):
    canvas.lights.append(rl.Light(middle(cell), 60, color="orange", flicker=0.15, seed=seed))

hero, day, clock = middle((6, 9)), False, pygame.time.Clock()
canvas.fade = -0.5

while True:
    events = pygame.event.get()
    if any(event.type == pygame.QUIT for event in events):
        break
    seconds = min(clock.tick(60) / 1000, 0.05)
    pressed = {event.key for event in events if event.type == pygame.KEYDOWN}
    day ^= pygame.K_n in pressed
    for door in cells("+"):
        if pygame.K_SPACE in pressed and 12 < hero.distance_to(middle(door)) < 32:
            level[door] = FLOOR if level[door] == WALL else WALL
    keys = pygame.key.get_pressed()
    way = keys[pygame.K_RIGHT] - keys[pygame.K_LEFT], keys[pygame.K_DOWN] - keys[pygame.K_UP]
    for step in pygame.Vector2(way[0], 0), pygame.Vector2(0, way[1]):  # to slide along walls
        if not level.solid_at(hero + 6 * step):
            hero += 64 * seconds * step

    torch.pos = canvas.fog.pos = hero
    canvas.camera = canvas.get_rect(center=hero).clamp(level.get_rect()).topleft
    canvas.daylight = pygame.math.clamp(canvas.daylight + (seconds if day else -seconds), 0, 1)
    canvas.fade = min(canvas.fade + 0.05, 0)
    canvas.fill("black")
    canvas.blit(level)
    for cell in cells("+"):
        if level[cell] == WALL:
            canvas.fill("sienna", (middle(cell) - (6, 6), (12, 12)))
    for cell in cells("o"):
        canvas.blit(pot, pot.get_rect(center=middle(cell)))
    sprite = walk.frame("walk", pygame.time.get_ticks() / 1000 * any(way)).flip(x=way[0] < 0)
    canvas.blit(sprite, sprite.get_rect(midbottom=hero + pygame.Vector2(0, 3)))
    canvas.render(screen)
    pygame.display.flip()
