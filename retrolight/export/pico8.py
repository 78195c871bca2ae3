"""Export to PICO-8: a cart with lighting added, or only the code, for a cart to `#include`."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from retrolight.colour.palette import Palette
from retrolight.errors import RetrolightError
from retrolight.export.cart import lua
from retrolight.export.cart.analysis import drawing
from retrolight.export.cart.analysis.display import display_palette
from retrolight.export.cart.analysis.program import Program
from retrolight.export.cart.console import Console
from retrolight.export.cart.job import CartJob, Runtime
from retrolight.export.cart.merge import Base, remove_block
from retrolight.export.cart.pico8_budget import Budget
from retrolight.export.cart.plan import Plan, ramps
from retrolight.files.atomic import read_bytes
from retrolight.files.ownership import is_same_file
from retrolight.formats.cart import lua_tokens, p8
from retrolight.formats.cart.base import Cart, named_colors, to_text

__all__ = ["export"]

_TABS = 16
_INCLUDE = re.compile(r"^[ \t]*#include[ \t]+([^\s:]+)(?::(\d\d?))?", re.MULTILINE)


def export(
    source: str | os.PathLike[str],
    output: str | os.PathLike[str],
    settings: Mapping[str, Any] | None = None,
    force: bool = False,
    *,
    addons: Sequence[str] | None = None,
    tier: str | None = None,
    general: bool | None = None,
    faces_on_sheet: bool | None = None,
    include: bool | None = None,
    reset: bool = False,
) -> list[str]:
    """Add lighting to a PICO-8 cart, or make a lit cart from a picture.

    This is `retrolight export --to pico8`. What is left as None stays as it was at the last export
    to the same output.

    Args:
        source: A cart, or any picture that `load_sheet` reads.
        output: A `.p8` or `.p8.png` file to write, or a `.lua` file for only our code.
        settings: Bake settings by name, such as `{"sprites": "1-5,16:2x2"}`.
        force: Replace an output that was edited or has another source. A copy is kept.
        addons: Any of "torch", "lights", "shadows", "votes", "map" and "falloff".
        tier: How sprites are lit: "full", "small", "none", or "auto" for the best that fits.
        general: True takes the slower runtime that leaves upper memory alone. False takes the fast
            one even if the cart seems to use that memory.
        faces_on_sheet: Put faces below their sprites, where they can be repainted.
        include: Write only our code. By default this follows from the output's ending.
        reset: Forget the settings of the last export.

    Returns:
        The lines of a report: what the cart uses, what was left out, and how to call the code.

    Raises:
        RetrolightError: If nothing fits in the cart, or the output may not be replaced.

    >>> import tempfile
    >>> from PIL import Image
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Image.new("RGB", (8, 8), "red").save(f"{folder}/box.png")
    ...     report = export(f"{folder}/box.png", f"{folder}/box.p8", addons=["torch"])
    >>> report[-1]
    'next: set light_x,light_y, draw with nspr() in place of spr(), and call ntorch(48) after drawing'
    """  # noqa: E501
    return _Pico8().export(
        Path(source),
        Path(output),
        settings or {},
        force,
        include=Path(output).suffix.lower() == ".lua" if include is None else include,
        reset=reset,
        addons=addons,
        tier=tier,
        general=general,
        faces_on_sheet=faces_on_sheet,
    )


class _Pico8(Console):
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
        if job.output.suffix.lower() == ".p8":
            _check_includes(job)
        notes = []
        if not job.plan.own_ramps and (shown := display_palette(job.program)):
            palette = Palette.from_colors(named_colors("pico8-32")[shown[0]])
            job = replace(job, plan=replace(job.plan, ramps=ramps(palette, 16)))
            notes.append(f"ramps: for the colours that {shown[1]} shows; --palette overrules that")
        code = remove_block(job.base.code_from, job.base.cart.code)
        game = "\n".join([code, *_included(job.base.code_from, code, job.output).values()])
        runtime = Budget(job, game).runtime()
        return runtime._replace(report=[*notes, *runtime.report])

    def with_block(self, code: str, block: str, newline: str) -> str:
        # The first two lines of a cart are its title and author. Ours is then the first tab.
        title = re.match(r"(?:--(?!\[=*\[|>8).*\n){0,2}", code)
        assert title is not None
        gap = newline * (title[0].count("\n") < 2)
        tab = f"-->8{newline}" * (len(re.findall(r"^-->8", code, re.MULTILINE)) < _TABS - 1)
        return title[0] + gap + block + tab + code[title.end() :]


def _check_includes(job: CartJob) -> None:
    """Refuse a copy that would not run: an included file is sought from the cart's folder."""
    for name, _ in _INCLUDE.findall(job.base.cart.code):
        here, there = (os.path.normpath(path.parent / name) for path in (job.source, job.output))
        if os.path.isfile(here) and not os.path.isfile(there):  # noqa: PTH113
            raise RetrolightError(
                f"{job.output} would not find {name}, which {job.source} includes; write it beside "
                f"{job.source.name}, or copy that file to {there} first"
            )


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
