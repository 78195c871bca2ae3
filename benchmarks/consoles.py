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


def lit(source, **settings):
    """A cart exported afresh, since an export to the same place remembers the last choices."""
    output = Path(tempfile.mkdtemp(dir=source.parent), "lit.p8")
    export(source, output, **settings)
    return output


def torch_rows(folder):
    source = dungeon(folder / "room.p8")
    save(source, replace(open_cart(source), code=""))
    lights = "{x=x,y=y,r=48}", "{x=30,y=40,r=32}", "{x=100,y=90,r=32}"
    for addons, count, dark in (
        ("torch", 1, None),
        ("torch,shadows", 1, None),
        ("torch,lights", 1, None),
        ("torch,lights", 1, 2),
        ("torch,lights", 3, None),
        ("torch,lights,shadows", 1, None),
        ("torch,lights,shadows", 3, None),
    ):
        output = lit(source, addons=addons.split(","), tier="none")
        machine, shares = Pico8(output), []
        for x, y in np.random.default_rng(0).integers(48, 80, (12, 2)):
            listed = f"nlights={{{','.join(lights[:count])}}} ndark={dark or 'nil'}"
            machine.run(f"local x,y={x},{y} light_x,light_y=x,y {listed}")
            shares.append(machine.cycles(f"ntorch({'' if 'lights' in addons else 48})") / FRAME)
        radii = ", ".join(["48", "32", "32"][:count]) + f", ndark={dark}" * bool(dark)
        yield addons, radii, tokens(output), f"{np.median(shares):.0%}", f"{max(shares):.0%}"


def sprite_rows(folder):
    source = make_cart(folder / "two.p8", {1: (1, 1), 2: (2, 2), 200: (1, 1)}, "")
    stretched = make_cart(folder / "sspr.p8", code="function f() sspr() end\n")
    sizes = {"sprites": "1,2:2x2"}
    general = sizes | {"general": True}
    ndraw, nspr = "ndraw({0},64,64,0,0,{0},{0})", "nspr({0},60,60,{0},{0})"
    nsspr = "nsspr({1},0,{1},{1},60,60)"
    for name, cart, settings, call in (
        ("small nspr", source, sizes | {"tier": "small"}, nspr),
        ("fast ndraw", source, sizes, ndraw),
        ("fast nspr", source, sizes, nspr),
        ("fast nspr, faces on the sheet", source, sizes | {"faces_on_sheet": True}, nspr),
        ("fast nspr, a tile at a time", source, {}, nspr),
        ("fast nsspr", stretched, sizes, nsspr),
        ("general ndraw", source, general, ndraw),
        ("general ndraw, 12 faces", source, sizes | {"faces": 12}, ndraw),
        ("general ndraw, 3 lights", source, general, ndraw[:-1] + ",false,false,99,0,0,99)"),
    ):
        output = lit(cart, **settings)
        machine = Pico8(output)
        cycles = [machine.cycles(call.format(size, size * 8)) for size in (1, 2)]
        ratios = (f"{old / new:.1f}x" for old, new in zip(PUBLISHED, cycles, strict=True))
        yield name, *cycles, " / ".join(ratios), tokens(output) - tokens(cart)


def scene_rows(folder):
    for radius, size in ((32, 1), (40, 1), (48, 1), (56, 1), (40, 2)):
        source = dungeon(folder / "dungeon.p8", radius, size)
        machine = Pico8(lit(source, addons=["map", "shadows", "falloff"]))
        shares = [machine.cycles(f"now={step} _draw()") / FRAME for step in range(8)]
        yield radius, f"{size * 8}x{size * 8}", f"{np.median(shares):.0%}", f"{max(shares):.0%}"


def time_rows(folder):
    # A long listing of varied code, as compression is most of the work on a full cart.
    random = np.random.default_rng(0)
    code = "".join(f"-- {' '.join(map(hex, random.integers(60, size=9)))}\n" for _ in range(1000))
    for name, target, sprites, text in (
        ("small.p8", "pico8", 4, ""),
        ("full.p8", "pico8", 256, code),
        ("full.tic", "tic80", 512, code[:40_000]),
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
    files = [
        lua.FOLDER / f"{name}.lua" for name in ("lights", "map", "shadows", "falloff", "votes")
    ]
    table(
        "PICO-8 tokens of the add-ons for maps",
        ["file", "tokens"],
        ((f.name, tokens(f)) for f in files),
    )
    with tempfile.TemporaryDirectory() as scratch:
        title = "PICO-8's torch among pillars: tokens, and estimated share of a 60 fps frame"
        table(title, ["--with", "radii", "tokens", "median", "worst"], torch_rows(Path(scratch)))
        header = ["call", "8x8", "16x16", "fewer than published", "tokens added"]
        table("PICO-8 cycles a sprite, estimated", header, sprite_rows(Path(scratch)))
        title = "PICO-8 share of a 60 fps frame, estimated: scrolling map, 3 lights, 20 sprites"
        table(title, ["light radius", "sprites", "median", "worst"], scene_rows(Path(scratch)))
        header = ["cart", "sprites", "characters of code", "API ms", "command ms"]
        table("Export time", header, time_rows(Path(scratch)))


if __name__ == "__main__":
    main()
