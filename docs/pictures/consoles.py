"""The pictures of docs/consoles.md, from the demo carts as the tests run them."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from emulators.machines import Pico8, Tic80, colored
from retrolight.export import pico8
from retrolight.export.cart.lua import FOLDER
from retrolight.formats.cart import open_cart, record

IMAGES = Path(__file__).parents[1] / "images"


def save(name, picture, scale):
    Image.fromarray(picture.repeat(scale, 0).repeat(scale, 1)).quantize().save(IMAGES / name)


def torches(demo):
    """The demo's room under one light, the same with shadows, and three lights in the dusk."""
    room = "cls() map() nspr(8,80,76,2,2) nspr(10,88,46,2,2) nspr(0,50,60,2,2)"
    cart = open_cart(demo)
    start, end = record.span("", cart.code)
    code = f"palt(0,false) palt({record.find('', cart).transparent},true)\n"
    lights = "{x=67,y=65,r=52},{x=26,y=30,r=26},{x=104,y=100,r=30}"
    for addons, call in (
        (["torch"], "ntorch(62)"),
        (["torch", "shadows"], "ntorch(62)"),
        (["torch", "lights", "shadows"], "ndark=2 ntorch()"),
    ):
        with tempfile.TemporaryDirectory() as folder:
            source, lit = Path(folder, "room.p8"), Path(folder, "lit.p8")
            plain = replace(cart, code=cart.code[start:end] + code)
            source.write_bytes(plain.encode(source)[source])
            pico8.export(source, lit, addons=addons)
            machine = Pico8(lit)
            machine.run(f"light_x,light_y=60,65 nlights={{{lights}}} {room} {call}")
            yield np.pad(
                colored(lit, machine.screen()), ((0, 0), (0, 4), (0, 0)), constant_values=60
            )


def main():
    pico, tic = FOLDER / "demo.p8", FOLDER / "demo.tic"
    left = np.pad(colored(pico, Pico8(pico).frame()), ((4, 4), (0, 8), (0, 0)))
    save("console-demos.png", np.hstack([left, colored(tic, Tic80(tic).frame())]), 2)
    save("console-torch.png", np.hstack(list(torches(pico)))[:, :-4], 2)
    save("console-sheet.png", colored(pico, open_cart(pico).sheet[:64]), 4)


if __name__ == "__main__":
    main()
