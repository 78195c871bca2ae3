"""A level from Tiled, with its walls and lights placed there. The mouse carries a torch."""

from pathlib import Path

import pygame

import retrolight as rl

level = rl.load_map(Path(__file__).parent / "garden.tmx")
screen = pygame.display.set_mode(level.get_rect().size, pygame.SCALED)
canvas = rl.Canvas(screen.get_size())
canvas.walls.append(level)
torch = rl.Light(radius=90)
canvas.lights += [torch, *level.lights]
clock = pygame.time.Clock()

while all(event.type != pygame.QUIT for event in pygame.event.get()):
    torch.pos = pygame.mouse.get_pos()
    canvas.blit(level)
    canvas.render(screen)
    pygame.display.flip()
    clock.tick(60)
