"""The README's pictures of the demo, and the art that the examples load."""

from itertools import islice
from pathlib import Path

import numpy as np

from retrolight.apps.demo import app, art, masonry
from retrolight.apps.demo.settings import Settings
from retrolight.formats.art.image import encode_png

IMAGES = Path(__file__).parents[1] / "images"
EXAMPLES = Path(__file__).parents[2] / "examples"


def example_art():
    """Rows of sprites, by file name."""
    hero = art.sheet("hero", "pico8")
    tiles = [
        masonry.bricks(32, 16, (16, 8))[:, :16].recoded({"s": "2", "d": "2", "h": "2", "n": "1"}),
        masonry.kerb(0b1111).over(masonry.roof()).recoded({"s": "S", "d": "S", "n": "s"}),
        masonry.lava(0, side=16),
    ]
    return {
        "pot.png": [[art.sprite("pot", "pico8")]],
        "hero.png": [hero[:4], hero[4:8], hero[8:]],
        "tiles.png": [[tile.sprite("pico8") for tile in tiles]],
    }


def main():
    for name, rows in example_art().items():
        pixels = np.vstack([np.hstack([sprite.pixels for sprite in row]) for row in rows])
        (EXAMPLES / name).write_bytes(encode_png(pixels))
    app.save(Settings(), IMAGES / "demo.gif", force=True)
    app.save(Settings(scene="methods"), IMAGES / "demo-methods.png", force=True)
    village, cave = islice(app.record(Settings(scene="night")), 0, 93, 92)
    night = np.hstack([village[:145], cave[:145]]).repeat(2, axis=0).repeat(2, axis=1)
    (IMAGES / "demo-night.png").write_bytes(encode_png(night))
    by_the_lava = next(islice(app.record(Settings(scene="dungeon")), 46, None))
    (IMAGES / "demo-dungeon.png").write_bytes(encode_png(app.enlarged(by_the_lava)))


if __name__ == "__main__":
    main()
