"""TIC-80: one runtime serves every cart, as the console counts neither tokens nor cycles."""

from collections.abc import Iterable
from pathlib import Path

from retrolight.errors import RetrolightError
from retrolight.export.cart import lua
from retrolight.export.cart.analysis import drawing
from retrolight.export.cart.analysis.program import Program
from retrolight.export.cart.console import Console, Runtime
from retrolight.export.cart.job import CartJob
from retrolight.export.cart.merge import Base, remove_block
from retrolight.export.cart.plan import Plan
from retrolight.formats.cart import lua_tokens, tic
from retrolight.formats.cart.base import Cart, to_bytes

_OWN_ADDONS = ("map", "falloff")  # the others are PICO-8's files, which are plain Lua


class Tic80(Console):
    target = "tic80"
    colors = 16
    signatures = drawing.TIC80

    def blank(self) -> Cart:
        return tic.blank()

    def viewer(self, plan: Plan) -> str:
        brightest = str(plan.colors.sum(axis=1).argmax())
        return lua.viewer("tic80/viewer", plan, (240, 136), "{%s}", brightest=brightest)

    def check(self, name: str, cart: Cart) -> None:
        if isinstance(cart, tic.TicCart) and not cart.is_lua:
            raise RetrolightError(
                f"{name} is not written in Lua, which the runtime is; take its faces and ramps "
                "with --to sheet"
            )

    def program(self, base: Base, code: str, output: Path) -> Program:
        return Program({str(base.code_from): code}, lua_tokens.STANDARD)

    def runtime(self, job: CartJob) -> Runtime:
        plan, storage = job.plan, job.storage
        parts = [
            lua.load(
                "tic80/ndraw",
                nlighter=_table(plan.ramps[0]),
                ndarker=_table(plan.ramps[1]),
                ncolours=_table(storage.inks),
                nbelow=_table(f"[{tile}]={at}" for tile, at in storage.below.items()),
            )
        ]
        if storage.packed:
            text = lua.string(storage.text)
            parts.append(lua.load("tic80/unpack", ntiles=_table(storage.packed), npacked=text))
        parts.append(lua.load("tic80/nspr"))
        steps = {"nsteps": _table(color for ramp in plan.ramps[2:] for color in ramp)}
        for name in job.addons:
            folder = "tic80/" * (name in _OWN_ADDONS)
            parts.append(lua.load(folder + name, **steps if name == "falloff" else {}))
        ours = lua.combine(parts)
        lua.check_names(str(job.source), remove_block(job.source, job.base.cart.code), ours)
        block = self.block(job, ours)
        return Runtime(block, storage, [*self.measure(job, block), job.next_step])

    def measure(self, job: CartJob, ours: str) -> list[str]:
        size = len(to_bytes(remove_block(job.source, job.base.cart.code) + ours))
        return [
            f"bytes of code: {size:,} of {tic.MAX_CODE:,}, of which {len(ours):,} are ours",
            f"memory: {len(job.storage.below) * 32:,} bytes of the sheet, and no other RAM",
        ]


export = Tic80().export


def _table(values: Iterable[object]) -> str:
    return f"{{{lua.numbers(values)}}}"
