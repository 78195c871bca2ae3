"""Export to TIC-80. One runtime serves every cart, as the console counts no tokens or cycles."""

from collections.abc import Iterable
from pathlib import Path

from retrolight.errors import RetrolightError
from retrolight.export.cart import lua
from retrolight.export.cart.analysis import drawing
from retrolight.export.cart.analysis.program import Program
from retrolight.export.cart.console import Console
from retrolight.export.cart.job import CartJob, Runtime
from retrolight.export.cart.merge import Base, remove_block
from retrolight.export.cart.plan import Plan, darkest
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
        if job.tier == "small":
            raise RetrolightError("--tier small saves PICO-8's tokens, and TIC-80 counts none")
        sprites = job.tier != "none"
        job = job if sprites else job.with_tiles(0)
        parts = [lua.load("tic80/common"), *(_sprites(job) if sprites else ()), *_torch(job)]
        assert job.program is not None
        code = lua.enclose(lua.combine(parts), job.program, lua_tokens.STANDARD, every=True)
        block, sizes = _within_limit(job, code)
        functions = job.addons.functions | ({"nspr"} if sprites else set())
        return Runtime(block, job.storage, [sizes, job.addons.next_step(functions)])


export = Tic80().export


def _sprites(job: CartJob) -> list[str]:
    plan, storage, addons = job.plan, job.storage, job.addons
    ndraw = lua.load(
        "tic80/ndraw",
        nlighter=_table(plan.ramps[0]),
        ndarker=_table(plan.ramps[1]),
        ncolours=_table(storage.face_colors),
        nbelow=_table(f"[{tile}]={at}" for tile, at in storage.below.items()),
    )
    parts = [ndraw, lua.load("tic80/one_light")]
    if storage.packed:
        text = lua.string(storage.text)
        parts.append(lua.load("tic80/unpack", ntiles=_table(storage.packed), npacked=text))
    for name in addons.by_cell:
        settings = {"nsteps": _shades(plan)} if name == "falloff" else {}
        parts.append(lua.load("tic80/" * (name in _OWN_ADDONS) + name, **settings))
    if "lights" in addons.names and not addons.by_cell:
        parts.append(lua.load("tic80/nearest"))
    return [*parts, lua.load("tic80/nspr")]


def _torch(job: CartJob) -> list[str]:
    names = job.addons.names
    if "torch" not in names:
        return []
    return [
        *[lua.load("torch_shadows")] * ("shadows" in names),
        lua.load("tic80/torch", nshades=_shades(job.plan), nblack=str(darkest(job.plan.colors))),
        *[lua.load("tic80/torches")] * ("lights" in names),
    ]


def _within_limit(job: CartJob, code: str) -> tuple[str, str]:
    """Our block and a line on its size. A cart that the free TIC-80 could edit must stay so."""
    game = remove_block(job.source, job.base.cart.code)
    theirs, newline = len(to_bytes(game)), job.base.cart.newline
    limit = tic.BANK if theirs <= tic.BANK else tic.MAX_CODE
    for text in (code, lua.without_comments(code)):
        block = job.block(text, "--")
        ours = len(block.replace("\n", newline))
        if theirs + ours <= limit:
            return (
                block,
                f"bytes of code: {theirs + ours:,} of {limit:,}, of which {ours:,} are ours",
            )
    editor = ", where the free TIC-80's editor stops" * (limit == tic.BANK)
    raise RetrolightError(
        f"{job.output} would have {theirs + ours:,} bytes of code, {theirs + ours - limit:,} over "
        f"the limit of {limit:,}{editor}; ours are {ours:,}: light fewer --sprites, or take "
        "--faces-on-sheet, or --with torch --tier none"
    )


def _shades(plan: Plan) -> str:
    """Each colour after one, two and three steps into the dark."""
    return _table(color for ramp in plan.ramps[2:] for color in ramp)


def _table(values: Iterable[object]) -> str:
    return f"{{{lua.numbers(values)}}}"
