"""How other people's sprites look with default settings, lit by a torch from each corner.

    form     pixels that differ from the same light with no normals
    halo     dark outline pixels that turn light
    merged   drawn edges whose two sides become one colour
    hue      pixels that turn by over 60 degrees, or from grey to a strong colour
    off      the distance from the RGB frame, beyond that of the palette's nearest colours
    night    the same under the ambient alone
    colour   the same under blue, red and green lights

It needs a folder of sprites, `drawn`, in `RETROLIGHT_CORPUS`. The figures catch known faults, and
do not replace looking.
"""

import os
from pathlib import Path

import numpy as np

import retrolight as rl
from benchmarks.lit import apart, frame, merged, torch
from benchmarks.timing import table
from retrolight.colour.oklab import oklab

FIGURES = ["form", "halo", "merged", "hue", "off", "night", "colour"]
PALETTES = ["RGB", "own colours", "own, with 64 shades", "db32", "pico8"]
COLORS = ["skyblue", (255, 70, 60), (90, 255, 110)]


def hue_jumps(art, lit):
    """Where a colour turned by over 60 degrees, or a grey became a strong colour."""
    before, after = (lab[..., 1] + 1j * lab[..., 2] for lab in (art, lit))
    turn = abs(np.angle(after * before.conj(), deg=True))
    turned = (np.minimum(abs(before), abs(after)) > 0.04) & (turn > 60)
    return turned | ((abs(before) < 0.03) & (abs(after) > 0.07))


def figures(path, name):
    """`FIGURES` for one sprite. It keeps its painted light, whose edges count as drawing."""
    sprite = rl.load(path, relight=0, **({"palette": name} if name in PALETTES[3:] else {}))
    palette = None if name == "RGB" else sprite.palette
    if name == PALETTES[2]:
        palette = palette.with_shades(max(64, len(palette)))
    size, art, inside = sprite.size, oklab(sprite.pixels[..., :3]), sprite.pixels[..., 3] == 255
    around = np.pad(inside, 1)
    within = around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:]
    outline = inside & ~within & (art[..., 0] < 0.36)

    def off(lights):
        if not palette:
            return 0
        aim, lit = (frame(sprite, size, each, lights)[inside] for each in (None, palette))
        nearest = apart(aim[:, None], oklab(palette.colors)).min(axis=1)
        return (apart(lit, aim) - nearest).mean()

    rows = []
    for lights in (torch(size, degrees) for degrees in (45, 135, 225, 315)):
        lit, flat = (frame(thing, size, palette, lights) for thing in (sprite, sprite.surface))
        form = (apart(lit, flat) > 0.03)[inside].mean()
        halo = ((lit - art)[outline, 0] > 0.1).mean() if outline.sum() > 10 else np.nan
        hue = hue_jumps(art, lit)[inside].mean()
        rows.append([form, halo, merged(art, lit, inside), hue, off(lights)])
    colour = np.mean([off(torch(size, 135, color=color)) for color in COLORS])
    return [*np.mean(rows, axis=0), off([]), colour]


def means(paths, name):
    """Each of `FIGURES`, over some sprites."""
    return dict(zip(FIGURES, np.nanmean([figures(p, name) for p in paths], axis=0), strict=True))


def main():
    if paths := sorted(Path(os.environ.get("RETROLIGHT_CORPUS", "."), "drawn").glob("*.png")):
        rows = ([name, *(f"{v:.3f}" for v in means(paths, name).values())] for name in PALETTES)
        table(f"The look of {len(paths)} drawn sprites", ["palette", *FIGURES], rows)


if __name__ == "__main__":
    main()
