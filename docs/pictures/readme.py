"""The README's first picture: plain pixels, and the same pixels lit with every default setting."""

import math
from pathlib import Path

import numpy as np
import pygame

import retrolight as rl
from retrolight import faces
from retrolight.apps.demo import art, hud, masonry
from retrolight.formats.art.image import encode_gif
from retrolight.formats.maps import normal_map

IMAGES = Path(__file__).parents[1] / "images"
PALETTE = "pico8-32"
PANEL = pygame.Rect(0, 0, 104, 96)
CAPTION, GAP, STEPS, ZOOM = 11, 2, 48, 3
FEET = {
    "vase": (20, 46),
    "barrel": (84, 40),
    "knight": (53, 68),
    "pot": (20, 90),
    "chest": (82, 88),
}


def things():
    """The floor and each prop, given to `load` as nothing but pixels."""
    floor = masonry.flagstones(128, 96, (8, 6), moss=0).sprite(PALETTE)
    yield rl.load(floor.pixels), (0, 0)
    for name, foot in FEET.items():
        sprite = rl.load(art.sprite(name, PALETTE).pixels)
        yield sprite, sprite.get_rect(midbottom=foot)


def face_colors(sprite):
    colors = normal_map.encode(faces.directions()[sprite.faces])
    return rl.Sprite.from_pixels(np.dstack([colors, sprite.pixels[..., 3]])).surface


def frames():
    scene = list(things())
    page = pygame.Surface((3 * PANEL.w + 2 * GAP, PANEL.h + CAPTION))
    drawn, found, lit = (page.subsurface(PANEL.move(n * (PANEL.w + GAP), 0)) for n in range(3))
    drawn.blits([(sprite.surface, pos) for sprite, pos in scene])
    found.blits([(face_colors(sprite), pos) for sprite, pos in scene])
    for panel, words in (drawn, "your art"), (found, "its faces"), (lit, "lit on its palette"):
        label, middle = hud.text(words, "W", PALETTE), panel.get_offset()[0] + PANEL.centerx
        page.blit(label, label.get_rect(center=(middle, PANEL.h + CAPTION // 2 + 1)))

    canvas, torch = rl.Canvas(PANEL.size, PALETTE), rl.Light()
    canvas.lights.append(torch)
    flames = art.sheet("flame", PALETTE)
    for step in range(STEPS):
        angle = math.tau * (step / STEPS + 0.1)
        torch.pos = PANEL.centerx + 32 * math.cos(angle), PANEL.centery + 30 * math.sin(angle)
        flame = flames[step % len(flames)]
        canvas.blits(scene)
        canvas.blit(flame, flame.get_rect(center=torch.pos), lit=False)
        canvas.render(lit)
        yield pygame.surfarray.array3d(pygame.transform.scale_by(page, ZOOM)).swapaxes(0, 1)


if __name__ == "__main__":
    (IMAGES / "before-and-after.gif").write_bytes(encode_gif(list(frames()), 0.08))
