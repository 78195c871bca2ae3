"""Make carts/demo.p8 and carts/demo.tic: `python carts/demo/make.py [FOLDER]`.

Each starts as a plain cart of the demo's art, a map and the code beside this file, and is then
exported as any other cart would be.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from retrolight.apps.demo import art, masonry
from retrolight.bake.strokes import face_colors
from retrolight.export import pico8, tic80
from retrolight.export.cart import lua
from retrolight.formats.art.image import encode_indexed_png
from retrolight.formats.cart import p8, tic

HERE = Path(__file__).parent
FLOOR, WALL = 64, 72
SPRITES = f"0-14:2x2,{FLOOR}:8x2,{WALL}:2x2"
ADDONS = ["torch", "lights", "shadows", "map"]


def draw(palette):
    """The top half of a sprite sheet, its faces, and a colour that is free to be transparent."""
    things = [*art.sheet("hero", palette)[8:], art.sprite("jar", palette)]
    things += [art.sprite("box", palette), *art.sheet("slime", palette)]
    placed = {2 * n: thing for n, thing in enumerate(things)}
    placed[FLOOR] = masonry.flagstones(64, 16, (4, 4)).sprite(palette)
    wall = masonry.bricks(16, 16, (8, 4)).sprite(palette)
    placed[WALL] = replace(wall, indices=wall.palette.lighter[wall.indices])  # to stand out
    used = np.concatenate([sprite.indices[sprite.pixels[..., 3] > 0] for sprite in placed.values()])
    transparent = max(set(range(16)) - set(used.tolist()))
    sheet, faces = np.zeros((2, 64, 128), np.uint8)
    for number, sprite in placed.items():
        (y, x), (width, height) = divmod(number, 16), sprite.size
        window = slice(y * 8, y * 8 + height), slice(x * 8, x * 8 + width)
        shown = sprite.pixels[..., 3] > 0
        sheet[window] = np.where(shown, sprite.indices, transparent)
        faces[window] = sprite.faces * ~sprite.glow
    return sheet, faces, transparent


def room(columns, rows, shape):
    """A walled room with two pillars, in the corner of a map."""
    y, x = np.indices((rows, columns))
    walls = (x == 0) | (x == columns - 1) | (y < 2) | (y == rows - 1)
    walls |= np.isin(x, (columns // 2 - 4, columns // 2 - 3)) & np.isin(y, (6, 7, 10, 11))
    cells = np.zeros(shape, np.uint8)
    cells[:rows, :columns] = np.where(walls, WALL + x % 2, FLOOR + x % 8) + y % 2 * 16
    return cells


def main(folder=HERE.parent):
    flags = bytes(tile - WALL in (0, 1, 16, 17) for tile in range(256))
    sections = {"gff": flags, "map": room(16, 16, (16, 128)).tobytes()}
    text = "".join(f"__{name}__\n{data.hex(chr(10), -128)}\n" for name, data in sections.items())
    chunks = {(tic.FLAGS, 0): flags, (tic.MAP, 0): room(30, 17, (17, 240)).tobytes()}
    pico = p8.decode("demo", p8.blank().text + text)
    tiny = replace(tic.blank(), chunks=tic.blank().chunks | chunks)
    for name, cart, console, palette in (
        ("demo.p8", pico, pico8, "pico8"),
        ("demo.tic", tiny, tic80, "sweetie16"),
    ):
        sheet, faces = np.zeros((2, *cart.sheet.shape), np.uint8)
        sheet[:64], faces[:64], key = draw(palette)
        code = lua.load(f"demo/{console.__name__.rpartition('.')[2]}", transparent=str(key))
        with tempfile.TemporaryDirectory() as scratch:
            source = Path(scratch, name)
            source.write_bytes(replace(cart, sheet=sheet, code=code).encode(source)[source])
            # The art comes with its own faces, which go beside the cart as painted ones would.
            painted = encode_indexed_png(faces, face_colors(8), None)
            source.with_name("demo_faces.png").write_bytes(painted)
            settings = {"sprites": SPRITES, "transparent": key}
            lit = Path(scratch, "lit", name)
            report = console.export(source, lit, settings, addons=ADDONS, faces_on_sheet=True)
            (folder / name).write_bytes(lit.read_bytes())
            print(*report[1:], sep="\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
