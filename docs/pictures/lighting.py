"""The pictures of docs/pygame.md and docs/lighting.md."""

from pathlib import Path

import numpy as np
import pygame

import retrolight as rl
from retrolight import faces
from retrolight.apps.demo import art
from retrolight.formats.maps import normal_map

IMAGES = Path(__file__).parents[1] / "images"
PALETTE = "pico8-32"
CELL = (104, 76)


def save(name, cells, across, scale):
    width, height = (side + 2 for side in cells[0].get_size())
    sheet = pygame.Surface((width * across - 2, height * (len(cells) // across) - 2))
    sheet.blits(
        [(cell, (n % across * width, n // across * height)) for n, cell in enumerate(cells)]
    )
    pygame.image.save(pygame.transform.scale_by(sheet, scale), IMAGES / name)


def still_life(*lights, **options):
    canvas, cell = rl.Canvas(CELL, PALETTE, **options), pygame.Surface(CELL)
    canvas.lights += lights
    canvas.blit(
        rl.TileMap(art.sheet("tiles", PALETTE), np.tile(np.arange(16).reshape(4, 4), (2, 2)))
    )
    for name, foot in ("pot", (30, 46)), ("jar", (78, 36)), ("urn", (68, 66)):
        sprite = art.sprite(name, PALETTE)
        canvas.blit(sprite, sprite.get_rect(midbottom=foot))
    canvas.render(cell)
    return cell


def lights():
    colored = rl.Light((12, 50), 60, color="#ff5010"), rl.Light((96, 40), 60, color="#1048ff")
    cells = [
        still_life(rl.Light((54, 34), 60)),
        still_life(rl.Light((2, 2), 140, direction=-38, spread=44)),
        still_life(rl.Sun()),
        still_life(rl.Light((54, 34), 70, falloff="inverse_sqrt"), dither="bayer4"),
        still_life(*colored),
        still_life(rl.Light((54, 34), 80, 20), height_shadows=True),
    ]
    save("lights.png", cells, 3, 3)


def paths():
    pot, size, lamp = rl.load(art.sprite("pot", PALETTE).pixels, palette=PALETTE), (36, 36), (0, 2)
    place = pot.get_rect(center=(18, 18))
    cells = [pygame.Surface(size) for _ in range(6)]
    maps = pot.normals, faces.directions()[pot.faces]
    for cell, colors in zip(
        cells, [pot.pixels[..., :3], *map(normal_map.encode, maps)], strict=False
    ):
        pixels = np.dstack([colors, pot.pixels[..., 3]])
        cell.blit(pygame.image.frombytes(pixels.tobytes(), pot.size, "RGBA"), place)
    rl.ndraw(cells[3], pot, place.center, lamp)
    for cell, palette in zip(cells[4:], (PALETTE, None), strict=True):
        canvas = rl.Canvas(size, palette)
        canvas.lights.append(rl.Light(lamp, height=16))
        canvas.blit(pot, place)
        canvas.render(cell)
    for cell in cells:
        shape = pygame.Mask(size, fill=True)
        shape.erase(pot.mask, place.topleft)
        shape.to_surface(cell, setcolor="#6b6f7c", unsetcolor=None)
    save("paths.png", cells, 6, 4)


def main():
    lights()
    paths()


if __name__ == "__main__":
    main()
