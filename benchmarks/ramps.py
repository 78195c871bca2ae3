"""How often the derived ramps agree with artists. Give palette files as arguments, or set
RETROLIGHT_CORPUS to use those in its palettes folder."""

import os
import sys
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from benchmarks.timing import table
from retrolight import Palette
from retrolight.colour.oklab import oklab

# Every step seen in the fade and highlight tables of published carts, for colours 0 to 15.
PICO8_DARKER = "0,0,1,1,2,1,5 13,6 13,2 4,4,9,3,1 13,1 5,2 4 8 13,4 5 9 10 13 14"
PICO8_LIGHTER = "1 5,13,4 8 14 15,11,9,6,7,7,14,10,7,7 10,7 10,6 7 12,7 15,7"

FITTED_TO = [
    "hex/resurrect-64.hex",
    "jasc/endesga-32.pal",
    "png/endesga-64-1x.png",
    "png/lospec500-1x.png",
    "jasc/sweetie-16.pal",
    "paintnet/endesga-16.txt",
    "gpl/db32.gpl",
    "hex/eroge-copper.hex",
]
HELD_OUT = ["jasc/aurora.pal", "gpl/nes.gpl", "png/nintendo-entertainment-system-1x.png"]


def pico8_steps():
    """The chosen (lighter, darker) steps: for each colour, the set of answers."""
    return [
        {index: set(map(int, cell.split())) for index, cell in enumerate(row.split(","))}
        for row in (PICO8_LIGHTER, PICO8_DARKER)
    ]


def listed_steps(colors):
    """The same, read from a palette's order. A ramp is three or more colours in a row that get
    steadily lighter or darker with no leap of hue."""
    rise, a, b = np.diff(oklab(colors), axis=0).T
    smooth = (np.abs(rise) > 0.03) & (np.abs(rise) < 0.3) & (np.hypot(a, b) < 0.15)
    signs = (np.sign(rise) * smooth).astype(int)
    lighter, darker = {}, {}
    for sign, group in groupby(range(len(signs)), signs.__getitem__):
        places = list(group)
        if sign and len(places) > 1:
            for low, high in pairwise([*places, places[-1] + 1][::sign]):
                lighter.setdefault(low, set()).add(high)
                darker.setdefault(high, set()).add(low)
    return lighter, darker


def as_listed(colors):
    palette = Palette.from_colors(colors)
    return palette.lighter, palette.darker


def shuffled(colors):
    """The rule with the artist's order hidden from it."""
    order = np.random.default_rng(0).permutation(len(colors))
    return [order[steps][order.argsort()] for steps in as_listed(colors[order])]


def nearest_step(colors):
    """The baseline: of the lighter or darker colours, the nearest to a step of 0.15 in OKLab."""
    lab = oklab(colors)
    offsets = lab - lab[:, None]
    for step in 0.15, -0.15:
        distances = np.linalg.norm(offsets - (step, 0, 0), axis=-1)
        distances[offsets[..., 0] * step <= 0] = np.inf
        np.fill_diagonal(distances, 9)
        yield distances.argmin(axis=1)


def agreement(tables, chosen):
    """How many steps are among the chosen ones."""
    return sum(
        int(steps[index]) in answers
        for steps, choices in zip(tables, chosen, strict=True)
        for index, answers in choices.items()
    )


def main(paths=()):
    if not paths and (corpus := os.environ.get("RETROLIGHT_CORPUS")):
        paths = [Path(corpus, "palettes", name) for name in FITTED_TO + HELD_OUT]

    def row(name, colors, chosen):
        scores = (agreement(rule(colors), chosen) for rule in (nearest_step, shuffled, as_listed))
        return name, sum(map(len, chosen)), *scores

    palettes = {Path(path).stem: Palette.load(path).colors for path in paths}
    rows = [row(name, colors, listed_steps(colors)) for name, colors in palettes.items()]
    total = "all but PICO-8", *(sum(row[column] for row in rows) for column in range(1, 5))
    table(
        "Derived steps that artists chose",
        ["palette", "steps", "nearest in OKLab", "retrolight, shuffled", "retrolight, as listed"],
        [row("PICO-8", Palette.load("pico8").colors, pico8_steps()), *rows, total],
    )


if __name__ == "__main__":
    main(sys.argv[1:])
