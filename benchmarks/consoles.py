"""PICO-8 tokens and estimated cycles, and the time an export takes."""

import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import race, table
from emulators.machines import FRAME, Pico8, tokens
from emulators.scenes import dungeon, export, make_cart, save
from retrolight.export.cart import lua
from retrolight.formats.cart import open_cart

PUBLISHED = 4500, 18700
"""Cycles of the first published ndraw, for 8x8 and 16x16."""


def sprite_rows(folder):
    source = make_cart(folder / "two.p8", {1: (1, 1), 2: (2, 2), 200: (1, 1)})
    sizes = {"sprites": "1,2:2x2"}
    ndraw, more = "ndraw({0},64,64,0,0{1})", ",false,false,99,0,0,99)"
    for name, settings, call in (
        ("fast ndraw", sizes, ndraw),
        ("fast nspr", sizes, "nspr({0},60,60{1})"),
        ("fast ndraw, a tile at a time", {}, ndraw),
        ("general ndraw", sizes | {"general": True}, ndraw),
        ("general ndraw, 12 faces", sizes | {"faces": 12}, ndraw),
        (
            "general ndraw, 3 lights",
            sizes | {"general": True},
            "ndraw({0},64,64,0,0,{0},{0}" + more,
        ),
    ):
        export(source, folder / "lit.p8", True, **settings)
        machine = Pico8(folder / "lit.p8")
        cycles = [machine.cycles(call.format(*sprite)) for sprite in ((1, ""), (2, ",2,2"))]
        ratios = (f"{old / new:.1f}x" for old, new in zip(PUBLISHED, cycles, strict=True))
        added = tokens(folder / "lit.p8") - tokens(source)
        yield name, *cycles, " / ".join(ratios), added


def scene_rows(folder):
    for radius, size in ((32, 1), (40, 1), (48, 1), (56, 1), (40, 2)):
        source = dungeon(folder / "dungeon.p8", radius, size)
        export(source, folder / "lit.p8", True, addons=["map", "shadows", "falloff"])
        machine = Pico8(folder / "lit.p8")
        shares = [machine.cycles(f"now={step} _draw()") / FRAME for step in range(8)]
        yield radius, f"{size * 8}x{size * 8}", f"{np.median(shares):.0%}", f"{max(shares):.0%}"


def time_rows(folder):
    # A long listing of varied code, as compression is most of the work on a full cart.
    random = np.random.default_rng(0)
    code = "".join(f"-- {' '.join(map(hex, random.integers(60, size=9)))}\n" for _ in range(1000))
    for name, target, sprites, text in (
        ("small.p8", "pico8", 4, ""),
        ("full.p8", "pico8", 256, code),
        ("full.tic", "tic80", 512, code),
        ("full.pyxres", "pyxel", 3072, ""),
    ):
        source = make_cart(folder / name, dict.fromkeys(range(sprites), (1, 1)))
        save(source, replace(open_cart(source), code=text))
        output = folder / f"lit_{name}"
        arguments = ["export", source, "--to", target, "-o", output]
        command = [sys.executable, "-m", "retrolight", *arguments]
        shell = partial(subprocess.run, command, check=True, capture_output=True)
        api, line = race(partial(export, source, output), shell, rounds=3)
        yield name, sprites, len(text), api.median, line.median


def main():
    files = sorted(path for path in lua.FOLDER.glob("*.lua") if path.stem != "viewer")
    table("PICO-8 tokens", ["file", "tokens"], ((path.name, tokens(path)) for path in files))
    with tempfile.TemporaryDirectory() as scratch:
        header = ["call", "8x8", "16x16", "fewer than published", "tokens added"]
        table("PICO-8 cycles a sprite, estimated", header, sprite_rows(Path(scratch)))
        title = "PICO-8 share of a 60 fps frame, estimated: scrolling map, 3 lights, 20 sprites"
        table(title, ["light radius", "sprites", "median", "worst"], scene_rows(Path(scratch)))
        header = ["cart", "sprites", "characters of code", "API ms", "command ms"]
        table("Export time", header, time_rows(Path(scratch)))


if __name__ == "__main__":
    main()
