"""`python -m benchmarks.accuracy [FOLDER]`: score every method on sprites with known normals.

FOLDER, at any depth, holds NAME.png with NAME_truth.png or NAME_n.png (green up). Without one,
the truth and pairs folders under $RETROLIGHT_CORPUS are scored.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from benchmarks.timing import table
from retrolight.arrays import Mask, Normals, Pixels, inside
from retrolight.assets.picture import open_picture
from retrolight.bake.methods import METHODS
from retrolight.formats.art.image import read_pixels
from retrolight.formats.maps import normal_map

GUESSING = ["auto", *(name for name in METHODS if name not in ("height", "profiles"))]
"""The methods that need nothing but the sprite."""

_SHEET = 256  # pixels; a longer picture is cut into sprites along its empty rows and columns


class Pair(NamedTuple):
    name: str
    pixels: Pixels
    normals: Normals
    known: Mask


def pairs(folder: Path) -> Iterator[Pair]:
    """Every sprite in a folder that has normals to compare with."""
    for path in sorted([*folder.rglob("*_truth.png"), *folder.rglob("*_n.png")]):
        art = path.with_name(path.stem.rpartition("_")[0] + ".png")
        if not art.exists():
            continue
        pixels, truth = read_pixels(art), read_pixels(path)
        if pixels.shape != truth.shape:
            raise click.ClickException(f"{path} is not the size of {art.name}")
        known = inside(pixels) & normal_map.holds_normal(truth)
        name = art.relative_to(folder).with_suffix("").as_posix()
        for box in _sprites(inside(pixels)):
            if known[box].any():
                yield Pair(name, pixels[box], normal_map.decode(truth[box]), known[box])


def degrees(one: Normals, other: Normals) -> np.ndarray:
    """The angle between unit normals."""
    return np.degrees(np.arccos((one * other).sum(axis=-1).clip(-1, 1)))


def error(pair: Pair, method: str) -> float:
    """The mean angle from the truth over a sprite's opaque pixels."""
    found = open_picture(pair.pixels, method=method).normals
    return float(degrees(found, pair.normals)[pair.known].mean())


def report(folder: Path, groups: Sequence[str] = ()) -> None:
    """A row for all sprites, and one for each comma-separated list of the starts of names."""
    found = list(pairs(folder))
    if not found:
        raise click.ClickException(f"{folder} has no NAME.png with NAME_truth.png or NAME_n.png")
    errors = np.array([[error(pair, method) for method in GUESSING] for pair in found])
    names = [pair.name for pair in found]
    rows = []
    for group in ["", *(groups or (dict.fromkeys(names) if len(set(names)) < 20 else ()))]:
        own = errors[[name.startswith(tuple(group.split(","))) for name in names]]
        rows += [[group or "all", len(own), *own.mean(axis=0).tolist()]] if len(own) else []
    table(f"Mean error in degrees on {folder.name}", ["Set", "Sprites", *GUESSING], rows)


def _sprites(shape: Mask) -> list[tuple[slice, slice]]:
    if max(shape.shape) <= _SHEET:
        return [np.s_[:, :]]
    shape = np.pad(shape, 1)
    rows, columns = (np.flatnonzero(np.diff(shape.any(axis))).reshape(-1, 2) for axis in (1, 0))
    return [np.s_[top:bottom, left:right] for top, bottom in rows for left, right in columns]


@click.command(help=__doc__)
@click.argument("folder", required=False, type=click.Path(True, file_okay=False, path_type=Path))
@click.option("--group", multiple=True, help="Also a row for names that start so: a,b,c.")
def main(folder: Path | None, group: tuple[str, ...]) -> None:
    if folder:
        report(folder, group)
    elif corpus := os.environ.get("RETROLIGHT_CORPUS"):
        report(Path(corpus, "truth"), group)
        report(Path(corpus, "pairs"), group)
    else:
        click.echo("Accuracy: skipped, as no folder was given and RETROLIGHT_CORPUS is not set.")


if __name__ == "__main__":
    main()
