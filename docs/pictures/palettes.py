"""The pictures of docs/palettes.md."""

from pathlib import Path

import numpy as np
import pygame
from PIL import Image, ImageDraw

import retrolight as rl
from retrolight.apps.demo import art
from retrolight.apps.demo.room import Room
from retrolight.apps.demo.stage import SIZE, Controls
from retrolight.formats.palette.builtin import PALETTES
from retrolight.runtime.canvas import NIGHT

IMAGES = Path(__file__).parents[1] / "images"
PAPER = "#6b6f7c"
CELL = 12


def chart(palette):
    """A column for each colour: two steps of light, the colour, then its shadows."""
    chains = [palette.shadows(index) for index in range(len(palette))]
    image = Image.new("RGB", (CELL * len(palette), CELL * (max(map(len, chains)) + 3)), PAPER)
    for index, chain in enumerate(chains):
        up = palette.lighter[index]
        for row, step in enumerate([palette.lighter[up], up, *chain]):
            x, y = CELL * index, CELL * row + 3 * (row > 1) + 3 * (row > 2)
            image.paste(tuple(palette.colors[step].tolist()), (x, y, x + CELL - 1, y + CELL))
    return image


def built_ins():
    image = Image.new("RGB", (880, 345), PAPER)
    x, y = 14, 10
    for name in sorted(PALETTES, key=lambda name: len(rl.Palette.load(name)) > 16):
        part = chart(rl.Palette.load(name))
        if x + part.width > image.width:
            x, y = 14, y + 165
        ImageDraw.Draw(image).text((x, y), name, "white")
        image.paste(part, (x, y + 16))
        x += part.width + 10
    return image


def flask():
    """A round flask in four of PICO-8's colours."""
    y, x = np.mgrid[:22, :18]
    shape = (np.hypot(x - 8.5, y - 13) < 8) | ((abs(x - 8.5) < 3) & (y > 0) & (y < 9))
    inner = np.all([np.roll(shape, by, axis) for by in (1, -1) for axis in (0, 1)], axis=0)
    indices = np.select([~inner, y < 4, y < 9], [0, 4, 13], 3)
    return np.dstack([rl.Palette.load("pico8").colors[indices], shape * np.uint8(255)])


def edits():
    pico8 = rl.Palette.load("pico8")
    palettes = {
        "unlit": pico8.edit(lock=range(16)),
        "pico8": pico8,
        "lock=[0]": pico8.edit(lock=[0]),
        "lighter={3: 12}": pico8.edit(lock=[0], lighter={3: 12}),
    }
    surface = pygame.Surface((28 * len(palettes), 29))
    surface.fill(PAPER)
    for place, palette in enumerate(palettes.values()):
        x = 14 + 28 * place
        rl.ndraw(surface, rl.load(flask(), palette=palette), (x, 13), (x - 20, -7))
    surface = pygame.transform.scale_by(surface, 6)
    image = Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB"))
    for place, label in enumerate(palettes):
        ImageDraw.Draw(image).text((84 + 168 * place, 158), label, "white", anchor="mm")
    return image


def grown():
    """The demo's room, in the colours that it is drawn with and with shades added."""

    def shot(palette, lit):
        canvas, scene = rl.Canvas(SIZE, palette), Room()
        scene.enter(canvas, lambda name: art.sheet(name, "db32"))
        canvas.lights = [rl.Light((150, 110), 130, 40)] * lit
        canvas.ambient = NIGHT if lit else 1
        scene.play(Controls((150, 110)), 0)
        canvas.render(screen := pygame.Surface(SIZE))
        return Image.frombytes("RGB", SIZE, pygame.image.tobytes(screen, "RGB"))

    own = rl.Palette.load(shot(None, False))
    image = Image.new("RGB", (2 * SIZE[0] + 4, SIZE[1]), PAPER)
    for place, palette in enumerate([own, own.with_shades(96)]):
        image.paste(shot(palette, True), (place * (SIZE[0] + 4), 0))
    return image.resize((2 * image.width, 2 * image.height), Image.Resampling.NEAREST)


def main():
    grown().save(IMAGES / "palette-shades.png")
    built_ins().save(IMAGES / "palettes.png")
    edits().save(IMAGES / "palette-edits.png")


if __name__ == "__main__":
    main()
