"""The pictures of docs/baking.md."""

import tempfile
from pathlib import Path

import numpy as np
import pygame
from PIL import Image

import retrolight as rl
from retrolight.apps.demo import art, masonry
from retrolight.apps.preview.views import BACKDROP, TEXT, draw, torch
from retrolight.assets.write import bake_file

IMAGES = Path(__file__).parents[1] / "images"
PALETTE = "db32"


def drawn(name):
    return art.sprite(name, PALETTE).pixels


def orb():
    y, x = np.indices((24, 24)) - 11.5
    swirl = np.sin(x / 2.5 + np.sin(y / 3) * 1.5) > 0.3
    indices = np.select([np.hypot(x, y) > 11, swirl], [1, 17], 16)
    return np.dstack(
        [rl.Palette.load(PALETTE).colors[indices], (np.hypot(x, y) < 12) * np.uint8(255)]
    )


def cobbles():
    """Grey cells around scattered points, darker toward their borders."""
    random = np.random.default_rng(3)
    points = (np.indices((3, 3)).reshape(2, -1).T + 0.7 * random.random((9, 2))) * 32 / 3
    offsets = (np.indices((32, 32)).transpose(1, 2, 0)[:, :, None] - points + 16) % 32 - 16
    nearest = np.sort(np.linalg.norm(offsets, axis=-1))
    shade = np.digitize(nearest[..., 1] - nearest[..., 0] + 2 * random.random((32, 32)), [2, 3, 6])
    return rl.Palette.load(PALETTE).colors[np.array([25, 24, 23, 22])[shade]]


def methods():
    """A column for each method, on art that it suits."""
    wall = masonry.bricks(32, 32, (16, 8)).sprite(PALETTE).pixels
    columns = {
        "learned": drawn("knight"),
        "inflate": drawn("knight"),
        "outline": drawn("knight"),
        "box": drawn("crate"),
        "sphere": orb(),
        "brightness": drawn("crate"),
        "tile": cobbles(),
        "ground": wall,
    }
    views = "art", "normals", "faces", "rgb"
    sprites = [rl.load(pixels, method=method) for method, pixels in columns.items()]
    side = max(max(sprite.size) for sprite in sprites) + 2
    pitch = side * 3
    sheet = pygame.Surface((70 + pitch * len(columns), 26 + pitch * len(views)))
    sheet.fill(BACKDROP)
    font = pygame.font.Font(None, 20)
    for row, view in enumerate(views):
        label = font.render({"rgb": "lit"}.get(view, view), True, TEXT)
        sheet.blit(label, label.get_rect(midleft=(8, 26 + pitch * row + pitch // 2)))
    for column, (method, sprite) in enumerate(zip(columns, sprites, strict=True)):
        x, label = 70 + column * pitch, font.render(method, True, TEXT)
        sheet.blit(label, label.get_rect(midtop=(x + pitch // 2, 8)))
        area = pygame.Rect(0, 0, side, side)
        area.center = sprite.get_rect().center
        light = torch(area.size)
        light.pos = area.topleft
        for row, view in enumerate(views):
            shot = pygame.transform.scale_by(draw(sprite, view, light, area), 3)
            sheet.blit(shot, (x, 26 + row * pitch))
    return sheet


def strokes():
    """Art over its normal map: painted on, and then with its frames changed."""

    def frame(name):
        pixels = drawn(name)
        return np.pad(pixels, [*((40 - side, 0) for side in pixels.shape[:2]), (0, 0)])

    def bake(art, frames):
        Image.fromarray(np.hstack(frames)).save(art)
        bake_file(art, art.with_suffix(""), {"frame": (40, 40)})

    knight, pot, ball = frame("knight"), frame("pot"), np.pad(orb(), ((16, 0), (16, 0), (0, 0)))
    sheet = Image.new("RGBA", (220, 88), BACKDROP)
    with tempfile.TemporaryDirectory() as folder:
        art, normals = Path(folder, "a.png"), Path(folder, "a_n.png")
        bake(art, [knight, pot])
        colors = np.array(Image.open(normals))
        colors[14:18, :40, :3], colors[28:32, 40:, :3] = (37, 128, 218), (128, 218, 218)
        Image.fromarray(colors).save(normals)
        for x, frames in (0, [knight, pot]), (96, [pot, ball, knight]):
            bake(art, frames)
            for y, path in (2, art), (44, normals):
                sheet.alpha_composite(Image.open(path).convert("RGBA"), (x, y))
    return sheet.resize((880, 352), Image.Resampling.NEAREST)


def main():
    pygame.font.init()
    pygame.image.save(methods(), IMAGES / "bake-methods.png")
    strokes().save(IMAGES / "bake-strokes.png", optimize=True)


if __name__ == "__main__":
    main()
