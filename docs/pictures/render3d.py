"""The pictures of docs/3d.md."""

import runpy
from pathlib import Path

import numpy as np
import pygame
from PIL import Image, ImageDraw

import retrolight as rl
from retrolight.formats.maps import normal_map
from retrolight.render3d import Look, pixelate, render

ROOT = Path(__file__).parents[2]
IMAGES = ROOT / "docs" / "images"
PAPER = "#7d8496"
LOOKS = {
    "default": {},
    "--unlit": {"shade": "unlit"},
    "--palette db32": {"palette": "db32"},
    "--palette pico8\n--outline black": {"palette": "pico8", "outline": "black"},
    "--cutoff 0.5\n--normal-edge 50": {"cutoff": 0.5, "normal_edge": 50},
    "--dither bayer4": {"dither": "bayer4"},
    "--ramp gameboy\n--dither bayer2": {"ramp": "gameboy", "dither": "bayer2"},
    "--ramp 1bit\n--dither diffusion": {"ramp": "1bit", "dither": "diffusion"},
}


def strip(cells, zoom):
    """RGBA pictures side by side, each over its caption."""
    height, width = (side * zoom for side in next(iter(cells.values())).shape[:2])
    lines = max(title.count("\n") + 1 for title in cells)
    image = Image.new("RGB", (width * len(cells), height + 16 * lines + 8), PAPER)
    for number, (title, pixels) in enumerate(cells.items()):
        cell = Image.fromarray(pixels).resize((width, height), Image.Resampling.NEAREST)
        image.paste(cell, (number * width, 0), cell)
        at = (number + 0.5) * width, height + 2
        ImageDraw.Draw(image).text(at, title, "white", anchor="ma", align="center", font_size=13)
    return image


def normal_colors(sprite):
    return np.dstack([normal_map.encode(sprite.normals), sprite.pixels[..., 3]])


def lit(sprite, position):
    canvas = rl.Canvas(sprite.size, palette=sprite.palette, ambient=0.45)
    canvas.lights.append(rl.Light(position, radius=130))
    canvas.blit(sprite)
    canvas.render(screen := pygame.Surface(sprite.size))
    return np.dstack([pygame.surfarray.array3d(screen).swapaxes(0, 1), sprite.pixels[..., 3]])


def main():
    walk = runpy.run_path(str(ROOT / "examples" / "model_to_sprite.py"))["WALK"]
    pose = walk["walk"][1]

    sheet = render(walk, angles=8).sheet()
    pages = [
        strip({name: sheet[run.frames[n]].pixels for name, run in sheet.animations.items()}, 2)
        for n in range(8)
    ]
    pages[0].save(
        IMAGES / "3d-walk.gif", save_all=True, append_images=pages[1:], duration=100, loop=0
    )

    (sprite,) = render(pose, yaw=-35, shade="unlit", palette="db32").sheet()
    grey = np.uint8(sprite.height / sprite.height.max() * 255)
    maps = {
        "colour": sprite.pixels,
        "normals": normal_colors(sprite),
        "height": np.dstack([grey, grey, grey, sprite.pixels[..., 3]]),
        "lit from the left": lit(sprite, (-15, 10)),
        "lit from the right": lit(sprite, (63, 10)),
    }
    strip(maps, 3).save(IMAGES / "3d-maps.png")

    looks = {title: render(pose, yaw=-35, **look).pixels for title, look in LOOKS.items()}
    strip(looks, 3).save(IMAGES / "3d-looks.png")

    plain = {"shade": "smooth", "outline": "none", "inner": "none", "colors": 0}
    smooth = render(pose, size=192, yaw=-35, **plain)
    depth = np.uint8(smooth.height / 3 * 4).repeat(4).reshape(192, 192, 4)
    lined = Look(outline="dark", inner="dark", colors=12)
    pictures = {
        "the picture": smooth.pixels,
        "--block 3": pixelate(smooth.pixels, 3),
        "with --depth, lines\nand --colors 12": pixelate(smooth.pixels, 3, lined, depth),
        "--ramp gameboy\n--dither bayer4": pixelate(
            smooth.pixels, 3, Look(ramp="gameboy", dither="bayer4")
        ),
    }
    strip(pictures, 1).save(IMAGES / "3d-pixelate.png")


if __name__ == "__main__":
    main()
