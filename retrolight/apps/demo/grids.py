"""Sprites drawn as text, in sprites.txt.

Each starts with its name and its kind of shape. Its frames stand side by side, and a dash starts
another row of them.
"""

from functools import cache
from importlib.resources import files

import numpy as np

from retrolight.apps.demo.inks import CLEAR, OUTLINE, Codes, Drawing
from retrolight.arrays import Plane
from retrolight.normals.inflate import inflate
from retrolight.normals.relief import emboss

_GROOVES = [OUTLINE, "v", "q"]


@cache
def read(file: str) -> dict[str, tuple[str, list[Codes]]]:
    """The kind and the frames of everything in one of the demo's text files, by name."""
    found = {}
    for entry in files(__package__).joinpath(file).read_text("ascii").split("\n\n"):
        heading, body = entry.split("\n", 1)
        name, kind = heading.split()
        strips = [[line.split() for line in strip.splitlines()] for strip in body.split("\n-\n")]
        frames = [rows for strip in strips for rows in zip(*strip, strict=True)]
        found[name] = kind, [np.array([list(row) for row in rows]) for rows in frames]
    return found


def drawn(name: str) -> list[Drawing]:
    """The frames of a sprite."""
    kind, frames = read("sprites.txt")[name]
    return [_raised(codes, kind) for codes in frames]


def _raised(codes: Codes, kind: str) -> Drawing:
    """Inflate the silhouette, and on top of it each part that the lines enclose."""
    inside = codes != CLEAR
    whole, parts = inflate(np.stack([inside, inside & ~np.isin(codes, _GROOVES)]))
    shape: Plane = whole + parts if kind == "round" else whole.clip(0, 3) + parts.clip(0, 1.5)
    normals = emboss(shape, inside, shape, detail=0, blur=0.5).normals
    return Drawing(codes, normals, np.full_like(shape, min(codes.shape) / 4))
