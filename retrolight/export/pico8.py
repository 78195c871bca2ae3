"""PICO-8: choose the runtime that fits, and fill in its tables."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from retrolight import faces
from retrolight.errors import RetrolightError
from retrolight.export.cart import lua
from retrolight.export.cart.analysis import drawing
from retrolight.export.cart.analysis.memory import memory_use
from retrolight.export.cart.analysis.program import Program
from retrolight.export.cart.console import Console, Runtime
from retrolight.export.cart.job import CartJob
from retrolight.export.cart.merge import Base, remove_block
from retrolight.export.cart.plan import Plan
from retrolight.files.atomic import read_bytes
from retrolight.files.ownership import is_same_file
from retrolight.formats.art.shelves import shelve
from retrolight.formats.cart import lua_tokens, p8, p8code, p8png, pxa, selection
from retrolight.formats.cart.base import Cart, to_text

SLOTS = 128
"""Tiles of which upper memory holds eight lit copies."""

_TABS = 16
# The start-up works on the screen, so it needs a plain draw state and must leave the cart's own.
_BEFORE = "nstate={peek(0x5f00,128)}\npal() camera() fillp() cls()\n"
_AFTER = "cls()\npoke(0x5f00,unpack(nstate))\n"
_INCLUDE = re.compile(r"^[ \t]*#include[ \t]+([^\s:]+)(?::(\d\d?))?", re.MULTILINE)


class Pico8(Console):
    target = "pico8"
    colors = "pico8"
    signatures = drawing.PICO8

    def blank(self) -> Cart:
        return p8.blank()

    def viewer(self, plan: Plan) -> str:
        return lua.viewer("viewer", plan, (128, 128), 'split"%s"')

    def program(self, base: Base, code: str, output: Path) -> Program:
        files = {str(base.code_from): code} | _included(base.code_from, code, output)
        return Program(files, lua_tokens.PICO8, base.cart.first_line)

    def runtime(self, job: CartJob) -> Runtime:
        assert job.program is not None
        plan, storage = job.plan, job.storage
        code = p8code.uncommented(_with_includes(job))
        slots, in_pieces = _slots(job)
        reasons = {
            "it was asked for": job.choices.general,
            "several lights vote": "votes" in job.addons,
            "there are 12 faces": plan.count != 8,
            "the cart seems to use upper memory": memory_use(job.program).upper,
            f"{len(storage.lit)} tiles are lit and the fast has room for {SLOTS}": slots is None,
        }
        lighter, darker = (_without_holes(ramp, plan.transparent) for ramp in plan.ramps[:2])
        if reason := next((reason for reason, holds in reasons.items() if holds), None):
            kilobytes = len(storage.lit) * plan.count // 4 + 1  # 8 rows a face, 32 bytes a row
            notes = [
                f"runtime: the general ndraw, as {reason}",
                f"memory: no upper memory, and about {kilobytes} KB of Lua's 2,048",
            ]
            ndraw = lua.load(
                "ndraw_general",
                ndarker=_split(darker),
                nlighter=_split(lighter),
                ncolours=_split(storage.inks),
                nface="pget",
            )
            parts = [*_staging(job, [], list(range(256))), ndraw]
        else:
            assert slots is not None
            notes = ["runtime: the fast ndraw", "memory: all 32,768 bytes of upper memory"]
            ndraw = lua.load(
                "ndraw",
                **tables(lighter, darker, storage.inks),
                nbelow="64",
                nslots="{} for i=0,127 do nslots[ncopies[i+1]]=i end",
            )
            parts = [*_staging(job, slots, slots), "poke(0x5f54,0x60)\n", ndraw]
            if in_pieces:
                parts.append(lua.load("tiles"))
                notes[0] += ", a tile at a time; name each sprite's size in --sprites to save that"
        steps = {"nsteps": _split([color for ramp in plan.ramps[2:] for color in ramp])}
        extras = [lua.load(name, **steps if name == "falloff" else {}) for name in job.addons]
        nspr = lua.load("nspr_lights" if job.addons else "nspr")
        ours = lua.combine([_BEFORE, *parts, _AFTER, *extras, nspr])
        lua.check_names(str(job.source), code, ours)
        block = self.block(job, ours)
        return Runtime(block, storage, [*self.measure(job, block), *notes, job.next_step])

    def measure(self, job: CartJob, ours: str) -> list[str]:
        if job.output.suffix.lower() == ".p8":
            _check_includes(job)
        code = (_with_includes(job) + ours).replace("\r\n", "\n")
        stored = p8code.to_p8scii(code)
        report = []
        for what, used, own, limit in (
            ("tokens", p8code.count_tokens(code), p8code.count_tokens(ours), p8code.MAX_TOKENS),
            ("characters", len(stored), len(ours), p8code.MAX_CHARACTERS),
        ):
            if used > limit:
                raise RetrolightError(
                    f"{job.output} would have {used:,} {what}, {used - limit:,} over the limit of "
                    f"{limit:,}; ours are {own:,}: shorten the code, or take fewer add-ons or "
                    "--sprites"
                )
            report.append(f"{what}: {used:,} of {limit:,}, of which {own:,} are ours")
        size = len(pxa.compress(stored))
        over = f": {size - p8png.MAX_CODE:,} too many for a .p8.png" * (size > p8png.MAX_CODE)
        return [*report, f"compressed bytes: about {size:,} of {p8png.MAX_CODE:,}{over}"]

    def add(self, code: str, block: str, newline: str) -> str:
        if code.strip() and not re.search(r"\b_(draw|update|update60|init)\b|#include", code):
            # The cart runs its own loop, so ours must come first, after the title and author.
            title = re.match(r"(?:--(?!\[=*\[|>8).*\n){0,2}", code)
            assert title is not None
            return title[0] + block + code[title.end() :]
        tab = f"-->8{newline}" * (len(re.findall(r"^-->8", code, re.MULTILINE)) < _TABS - 1)
        return super().add(code, tab + block, newline)


def export(source: Path, output: Path, *arguments: Any, **extras: Any) -> list[str]:
    """A .p8 or .p8.png cart, or a .lua file to `#include`."""
    extras.setdefault("include", output.suffix.lower() == ".lua")
    return Pico8().export(source, output, *arguments, **extras)


def tables(lighter: list[int], darker: list[int], inks: list[int]) -> dict[str, str]:
    """The ramps and votes of the fast ndraw."""
    codes = np.zeros(16, np.uint8)
    codes[inks] = np.arange(1, 9)
    starts = 17 + 16 * faces.votes()[1:, codes]
    return {"nramps": _split([*darker, *range(16), *lighter]), "nvotes": _split(starts.ravel())}


def _without_holes(ramp: list[int], transparent: int | None) -> list[int]:
    """A ramp that neither leads to the transparent colour nor away from it.

    >>> _without_holes([1, 0, 1], 0)
    [0, 1, 1]
    """
    return [old if transparent in (old, new) else new for old, new in enumerate(ramp)]


def _slots(job: CartJob) -> tuple[list[int | None] | None, bool]:
    """The tile in each slot of the lit copies, if all fit, and whether sprites are in pieces."""
    lit = set(job.storage.lit)
    frames = [f for f in job.plan.frames if not lit.isdisjoint(selection.tiles(f, 16))]
    used = lit.union(*(selection.tiles(frame, 16) for frame in frames))
    rows = sorted({tile // 16 for tile in used}) or [0]
    if rows[-1] - rows[0] < 8:
        first = 0 if rows[-1] < 8 else min(rows[0], 8) * 16
        return list(range(first, first + SLOTS)), False
    slots: list[int | None] = [None] * SLOTS
    frames.sort(key=lambda frame: (-frame.height, -frame.width))
    places = shelve([(frame.width, frame.height) for frame in frames], 128)
    if job.plan.grouped and all(place.y + place.height <= 64 for place in places):
        for frame, place in zip(frames, places, strict=True):
            for slot, tile in zip(*(selection.tiles(f, 16) for f in (place, frame)), strict=True):
                slots[slot] = tile
        return slots, False
    slots[: len(lit)] = sorted(lit)
    return slots if len(lit) <= SLOTS else None, True


def _staging(job: CartJob, art: Sequence[int | None], faces_of: Sequence[int | None]) -> list[str]:
    """Code that lays out on the screen these tiles of art, and after them the faces of those."""
    storage = job.storage
    parts = []
    if storage.packed:
        places = _split(len(art) + faces_of.index(tile) for tile in storage.packed)
        parts.append(lua.load("unpack", npacked=lua.string(storage.text), nplaces=places))
    if art or storage.below:
        copies = [*art, *(None if tile is None else storage.below.get(tile) for tile in faces_of)]
        while len(copies) > len(art) + 1 and copies[-1] is None:  # nslots needs one for each slot
            copies.pop()
        parts.append(lua.load("copy", ncopies=_split("" if n is None else n for n in copies)))
    return parts


def _check_includes(job: CartJob) -> None:
    """Refuse a copy that would not run: an included file is sought from the cart's folder."""
    for name, _ in _INCLUDE.findall(job.base.cart.code):
        here, there = (os.path.normpath(path.parent / name) for path in (job.source, job.output))
        if os.path.isfile(here) and not os.path.isfile(there):  # noqa: PTH113
            raise RetrolightError(
                f"{job.output} would not find {name}, which {job.source} includes; write it beside "
                f"{job.source.name}, or copy that file to {there} first"
            )


def _with_includes(job: CartJob) -> str:
    """The user's code, and that of the files which it includes."""
    code = remove_block(job.base.code_from, job.base.cart.code)
    return "\n".join([code, *_included(job.base.code_from, code, job.output).values()])


def _included(cart: Path, code: str, output: Path) -> dict[str, str]:
    """By name, the code of each file or tab that a cart includes, other than our own output."""
    files: dict[str, str] = {}
    for name, tab in _INCLUDE.findall(code):
        if sum(map(len, files.values())) > p8.MAX_BYTES:  # far over the console's limit already
            break
        path = cart.parent / name
        if not os.path.isfile(path) or is_same_file(path, output):  # noqa: PTH113
            continue
        if path.suffix == ".lua":
            files[str(path)] = to_text(read_bytes(path, p8.MAX_BYTES))
        else:
            tabs = re.split(r"^(?=-->8)", p8.read(path).code, flags=re.MULTILINE)
            chosen = tabs[int(tab) : int(tab) + 1] if tab else tabs
            files[f"{path}{tab and ':'}{tab}"] = "".join(chosen)
    return files


def _split(values: Iterable[object]) -> str:
    return f'split"{lua.numbers(values)}"'
