"""`python -m benchmarks.steadiness`: how little normals change when the art barely does.

It needs $RETROLIGHT_CORPUS, which holds the sheets named here.
"""

import os
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from benchmarks.accuracy import degrees
from benchmarks.timing import table
from retrolight.arrays import Pixels, inside
from retrolight.assets.picture import Picture, open_picture
from retrolight.formats.art.image import read_pixels

METHODS = ("learned", "inflate")
COLUMNS = ("learned, frame by frame", "inflate", "learned, as loaded", "its unshaded colour")
SHEETS = {
    "art/aseprite/excalibur/beetle.aseprite": None,
    "art/aseprite/flixel/player.ase": None,
    "art/aseprite/lommix/player.aseprite": None,
    "art/aseprite/official/link.aseprite": None,
    "art/ninja-adventure/Actor/Boss/DemonCyclop/Idle.png": (50, 50),
    "art/ninja-adventure/Actor/Boss/DemonCyclop/Walk.png": (50, 50),
    "art/ninja-adventure/Actor/Boss/GiantFrog/Idle40x40.png": (40, 40),
    "art/ninja-adventure/Actor/Boss/GiantRacoon/Idle.png": (60, 60),
    "art/ninja-adventure/Actor/Boss/GiantSpirit/Idle.png": (50, 50),
    "art/quadplay/ninja-green-32x32.png": (32, 32),
    "art/superpowers/rpg-battle-system/char/mage/sprite-sheet-151x100.png": (151, 100),
    "art/superpowers/rpg-battle-system/item/chest/sprite-sheet-127x88.png": (127, 88),
    "art/superpowers/rpg-battle-system/monster/bat/idle.gif": None,
    "art/superpowers/rpg-battle-system/monster/mimic/idle.gif": None,
    "art/superpowers/rpg-battle-system/monster/mushroom/idle.gif": None,
    "art/superpowers/rpg-battle-system/monster/slime/idle.gif": None,
    "pairs/broxxar/idle.png": (100, 100),
}
_FRAMES = 16  # from the start of each


def sheets(corpus: Path) -> dict[str, Picture]:
    return {
        name: open_picture(read_pixels(path), frame=size) if size else open_picture(path)
        for name, size in SHEETS.items()
        for path in [corpus / name]
    }


def flicker(frames: Sequence[Pixels], planes: Sequence[np.ndarray]) -> list[float]:
    """For each step of an animation, the share of still pixels that change in `planes`.

    A pixel is still if neither it nor a neighbour changes. A step is left out if nothing moves,
    or if under a quarter of the sprite is still: then it moves whole, and matches by chance.
    """
    shares = []
    for (before, one), (after, other) in pairwise(zip(frames, planes, strict=True)):
        same = (before == after).all(axis=-1) | ~(inside(before) | inside(after))
        still = inside(before) & ndimage.minimum_filter(same, 3)
        if not same.all() and 4 * still.sum() > inside(before).sum():
            shares.append(float((one != other)[still].mean()))
    return shares


def flickers(sheet: Picture) -> np.ndarray:
    """`flicker` in percent, with a row for each of `COLUMNS`."""
    frames = sheet.frames[:_FRAMES]
    art = [frame.cut(sheet.pixels) for frame in frames]
    alone = [[open_picture(each, method=method).faces for each in art] for method in METHODS]
    colors = sheet.indices if sheet.unshaded is None else sheet.unshaded
    whole = [[frame.cut(plane) for frame in frames] for plane in (sheet.faces, colors)]
    return 100 * np.array([flicker(art, planes) for planes in (*alone, *whole)])


def hue_turned(pixels: Pixels) -> Pixels:
    """Every hue a quarter of the way round."""
    hsv = np.array(Image.fromarray(pixels[..., :3]).convert("HSV"))
    hsv[..., 0] += 64
    turned = Image.frombytes("HSV", pixels.shape[1::-1], hsv.tobytes()).convert("RGB")
    return np.dstack([turned, pixels[..., 3]])


CHANGES = {
    "Mirrored": lambda pixels: pixels[:, ::-1],
    "Hues turned by 90 degrees": hue_turned,
    "Darkened to 70%": lambda pixels: (pixels * (0.7, 0.7, 0.7, 1)).astype(np.uint8),
    "Snapped to PICO-8": lambda pixels: open_picture(pixels, palette="pico8").pixels,
}


def drift(pixels: Pixels, change: str, method: str) -> float:
    """The mean angle between a sprite's normals and those of a changed copy."""
    other = open_picture(np.ascontiguousarray(CHANGES[change](pixels)), method=method).normals
    other = other[:, ::-1] * (-1, 1, 1) if change == "Mirrored" else other
    return float(degrees(open_picture(pixels, method=method).normals, other)[inside(pixels)].mean())


def main() -> None:
    if not (corpus := os.environ.get("RETROLIGHT_CORPUS")):
        print("Steadiness: skipped, as RETROLIGHT_CORPUS is not set.")
        return
    opened = sheets(Path(corpus))
    rows = []
    for name, sheet in opened.items():
        if (shares := flickers(sheet)).size:
            rows.append([name, shares.shape[1], *shares.mean(axis=1).tolist()])
    steps, *shares = np.array([row[1:] for row in rows]).T
    rows.append(["mean of the animations", int(steps.sum()), *np.mean(shares, axis=1).tolist()])
    table("Still pixels that change face, %", ["Animation", "Steps", *COLUMNS], rows)

    sprites = [sheet.frames[0].cut(sheet.pixels) for sheet in opened.values()]
    sprites += map(read_pixels, sorted(Path(corpus, "art/dungeon-crawl/mon").rglob("*.png")))
    rows = [
        [change, *(float(np.mean([drift(each, change, m) for each in sprites])) for m in METHODS)]
        for change in CHANGES
    ]
    table(f"Degrees that {len(sprites)} sprites change by", ["Copy", *METHODS], rows)


if __name__ == "__main__":
    main()
