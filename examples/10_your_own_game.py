"""An ordinary pygame side-scroller with 4x art. The lines marked "new" are all that light it."""

from pathlib import Path

import pygame

import retrolight as rl  # new

HERE = Path(__file__).parent

screen = pygame.display.set_mode((960, 540))
hero, pot, tiles = (
    pygame.transform.scale_by(pygame.image.load(HERE / name).convert_alpha(), 4)
    for name in ("hero.png", "pot.png", "tiles.png")
)
walk = [hero.subsurface(64 * number, 128, 64, 64) for number in range(4)]
clock = pygame.time.Clock()

canvas = rl.Canvas(screen.get_size(), pixel_size=4, auto_normals=True)  # new
canvas.lights.append(torch := rl.Light(radius=360, height=100))  # new

while all(event.type != pygame.QUIT for event in pygame.event.get()):
    seconds = pygame.time.get_ticks() / 1000
    with canvas.layer("sky"):  # new: the torch does not light it
        canvas.fill("skyblue")  # and all that was drawn on the screen is drawn on the canvas
    for x in range(0, 960, 64):
        for y in 412, 476:
            canvas.blit(tiles, (x, y), (0, 0, 64, 64))
    for x in 150, 420, 760:
        canvas.blit(pot, pot.get_rect(midbottom=(x, 412)))
    image = pygame.transform.flip(walk[int(seconds * 8) % 4], True, False)
    canvas.blit(image, (600 - seconds * 90 % 600, 348))
    torch.pos = pygame.mouse.get_pos()  # new
    canvas.render(screen)  # new
    pygame.display.flip()
    clock.tick(60)
