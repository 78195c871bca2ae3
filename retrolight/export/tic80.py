"""TIC-80: one runtime serves every cart, as the console counts neither tokens nor cycles."""

from collections.abc import Iterable

from retrolight.errors import RetrolightError
from retrolight.export.cart import lua
from retrolight.export.cart.console import CartJob, Console
from retrolight.export.cart.plan import Plan
from retrolight.formats.cart import tic
from retrolight.formats.cart.base import Cart, to_bytes

_OWN_ADDONS = ("map", "falloff")  # the others are PICO-8's files, which are plain Lua


class Tic80(Console):
    colors = 16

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

    def runtime(self, job: CartJob) -> tuple[str, list[str]]:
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
        for name in job.files:
            folder = "tic80/" * (name in _OWN_ADDONS)
            parts.append(lua.load(folder + name, **steps if name == "falloff" else {}))
        ours = lua.combine(parts)
        lua.check_names(str(job.source), job.code, ours)
        return ours, [job.next_step]

    def measure(self, job: CartJob, ours: str) -> list[str]:
        size = len(to_bytes(job.code + ours))
        return [
            f"bytes of code: {size:,} of {tic.MAX_CODE:,}, of which {len(ours):,} are ours",
            f"memory: {len(job.storage.below) * 32:,} bytes of the sheet, and no other RAM",
        ]


export = Tic80().export


def _table(values: Iterable[object]) -> str:
    return f"{{{lua.numbers(values)}}}"
