"""The pictures of docs/consoles.md, from the demo carts as the tests run them."""

from pathlib import Path

import numpy as np
from PIL import Image

from emulators.machines import Pico8, Tic80, colored
from retrolight.export.cart.lua import FOLDER
from retrolight.formats.cart import open_cart

IMAGES = Path(__file__).parents[1] / "images"


def save(name, picture, scale):
    Image.fromarray(picture.repeat(scale, 0).repeat(scale, 1)).quantize().save(IMAGES / name)


def main():
    pico, tic = FOLDER / "demo.p8", FOLDER / "demo.tic"
    left = np.pad(colored(pico, Pico8(pico).frame()), ((4, 4), (0, 8), (0, 0)))
    save("console-demos.png", np.hstack([left, colored(tic, Tic80(tic).frame())]), 2)
    save("console-sheet.png", colored(pico, open_cart(pico).sheet[:64]), 4)


if __name__ == "__main__":
    main()
