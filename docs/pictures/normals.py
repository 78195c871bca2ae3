"""The pictures of docs/normals.md and docs/relighting.md."""

from operator import itemgetter
from pathlib import Path

import numpy as np
import pygame

import retrolight as rl
from retrolight.apps.demo import art
from retrolight.apps.preview.views import BACKDROP, TEXT, draw, torch
from retrolight.assets.picture import open_picture
from retrolight.formats.maps import normal_map
from retrolight.render3d import render
from training import solids
from training.styles import paint
from training.views import solid_views

IMAGES = Path(__file__).parents[1] / "images"
SIDES = "midleft", "midtop", "midright", "midbottom"


def grid(headings, rows, side, zoom):
    """Each cell is a sprite, a view of it, and the side that the light is on."""
    pitch = side * zoom
    sheet = pygame.Surface((pitch * len(rows[0]), 26 + pitch * len(rows)))
    sheet.fill(BACKDROP)
    font = pygame.font.Font(None, 20)
    for column, heading in enumerate(headings):
        label = font.render(heading, True, TEXT)
        sheet.blit(label, label.get_rect(midtop=(column * pitch + pitch // 2, 8)))
    for row, cells in enumerate(rows):
        for column, (sprite, look, lit_from) in enumerate(cells):
            area = pygame.Rect(0, 0, side, side)
            area.center = sprite.get_rect().center
            light = torch(sprite.size)
            light.pos = getattr(sprite.get_rect().inflate(sprite.size), lit_from)
            light.radius, light.energy = 8 * light.radius, 1.2
            shot = pygame.transform.scale_by(draw(sprite, look, light, area), zoom)
            sheet.blit(shot, (column * pitch, 26 + row * pitch))
    return sheet


def drawn(*names):
    return [art.sprite(name, "db32").pixels for name in names]


def methods():
    """Every method for a silhouette, side by side."""
    names = "learned", "inflate", "outline", "box", "sphere", "brightness"
    rows = [
        [(rl.load(pixels), "art", "center")]
        + [(rl.load(pixels, method=name), "normals", "center") for name in names]
        for pixels in drawn("knight", "crate", "chest", "barrel")
    ]
    return grid(["art", *names], rows, 38, 3)


def lit():
    rows = [
        [
            (rl.load(pixels, method=name), "rgb", side)
            for name in ("learned", "inflate")
            for side in SIDES
        ]
        for pixels in drawn("knight", "crate", "barrel")
    ]
    sides = ["above", "right", "below"]
    return grid(["learned: left", *sides, "inflate: left", *sides], rows, 38, 3)


def best_and_worst():
    """Of 200 fresh solids, the three where it gains most on inflation, and its three worst."""
    random, found = np.random.default_rng(1), []
    while len(found) < 200:
        for view in solid_views(1, random):
            if not 28 <= max(view.body.shape) <= 44:
                continue
            seen = paint(view, random)
            pixels = np.dstack([seen.color, seen.inside * np.uint8(255)])
            sprites = [rl.load(pixels, method=name) for name in ("learned", "inflate")]
            cosines = [(each.normals * seen.normals).sum(axis=-1)[seen.inside] for each in sprites]
            mine, theirs = np.arccos(np.clip(cosines, -1, 1)).mean(axis=1)
            truth = rl.load(
                np.dstack([normal_map.encode(seen.normals.clip(-1, 1)), pixels[..., 3]])
            )
            cells = [(each, "art", "center") for each in (sprites[0], truth)]
            cells += [(each, "normals", "center") for each in sprites]
            found.append((mine - theirs, -mine, cells))
    best, worst = (sorted(found, key=itemgetter(place))[:3] for place in (0, 1))
    rows = [one[2] + other[2] for one, other in zip(best, worst, strict=True)]
    names = ["truth", "learned", "inflate"]
    return grid(["best", *names, "worst", *names], rows, 40, 3)


def relit():
    """Cel-shaded solids under a torch on the other side, with their painted light and without."""
    rows = []
    for maker, seed in (solids.figure, 3), (solids.pot, 1), (solids.heap, 5):
        pixels = render(maker(np.random.default_rng(seed)), size=36, inner="none").pixels
        sprite, plain = rl.load(pixels), rl.load(pixels, relight=0)
        flat = rl.Sprite.from_pixels(open_picture(pixels).unshaded_pixels)
        lit = [
            (each, "rgb", side) for each in (plain, sprite) for side in ("topleft", "bottomright")
        ]
        rows.append([(sprite, "art", "center"), (flat, "art", "center"), *lit])
    sides = [f"{name}, {side}" for name in ("off", "on") for side in ("top left", "low right")]
    return grid(["drawn", "unshaded", *sides], rows, 38, 3)


def main():
    pygame.font.init()
    pygame.image.save(methods(), IMAGES / "normals-methods.png")
    pygame.image.save(relit(), IMAGES / "relighting.png")
    pygame.image.save(lit(), IMAGES / "normals-lit.png")
    pygame.image.save(best_and_worst(), IMAGES / "normals-best-and-worst.png")


if __name__ == "__main__":
    main()
