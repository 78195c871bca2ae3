"""Choose the best lighting that fits in what a PICO-8 cart has left."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property

from retrolight.errors import RetrolightError
from retrolight.export.cart import lua
from retrolight.export.cart.analysis.memory import memory_use
from retrolight.export.cart.choices import Addons
from retrolight.export.cart.job import CartJob, Runtime
from retrolight.export.cart.pico8_code import Build, assemble
from retrolight.export.cart.pico8_slots import SLOTS, lay_out
from retrolight.formats.cart import p8code, p8png, pxa, selection

_FUNCTIONS = ("nspr", "nsspr", "ndraw", "ntorch", "nmap", "nshine", "nlight", "nlights")
_NAMES = {"fast": "the fast ndraw", "general": "the general ndraw", "small": "the small nspr"}


class Budget:
    """Tries the ways to light a cart, from the best down, until one is within every limit."""

    def __init__(self, job: CartJob, game: str) -> None:
        """`game` is all of the user's code, with the files that it includes."""
        assert job.program is not None
        self._job, self._game = job, game.replace("\r\n", "\n")
        self._free_tokens = p8code.MAX_TOKENS - p8code.count_tokens(self._game)
        self._compressed = cache(lambda stored: len(pxa.compress(stored)))
        self._memory = memory_use(job.program)
        self._used = lua.called(job.program, _FUNCTIONS) | job.program.globals & {"nlights"}
        self._wants_nsspr = not job.program.globals.isdisjoint({"sspr", "nsspr"})

    def runtime(self) -> Runtime:
        """The best build that fits, with a report. Raises RetrolightError if none does."""
        builds = list(self._builds())
        # Never leave out a function that the game already calls.
        needed = self._used & builds[0].functions
        excesses = []
        for build in (build for build in builds if needed <= build.functions):
            job = self._with_slots_filled() if build.runtime == "fast" else self._job
            tokens = p8code.count_tokens(assemble(job, build))
            if tokens > self._free_tokens:
                excesses.append((tokens, self._too_many_tokens(build, tokens)))
            elif isinstance(fitted := self._shortened(job, build), str):
                excesses.append((tokens, fitted))
            else:
                job, block = fitted
                report = [*self._sizes(block), *self._notes(job, build, builds[0])]
                storage = (job if build.is_full else _without_faces(job)).storage
                return Runtime(block, storage, report)
        raise RetrolightError(f"{self._job.output} would have {min(excesses)[1]}")

    def _builds(self) -> Iterator[Build]:
        """Add-ons were asked for by name, so a plainer nspr is taken before one is dropped."""
        job, tier = self._job, self._job.tier
        asked = job.addons
        if self._memory.big_map and {"torch", "lights", "shadows"} <= set(asked.names):
            raise RetrolightError(
                f"{self._memory.big_map} moves the map to upper memory, which shadows from several "
                "lights borrow; take --with torch,shadows for one light, or --with torch,lights"
            )
        if tier == "small" and self._memory.upper and not self._is_forced:
            raise RetrolightError(
                f"{self._memory.upper} seems to use upper memory, which --tier small needs; take "
                "another tier, or overrule this with --no-general"
            )
        for addons in asked.fewer():
            for runtime in self._runtimes(addons) if tier in ("auto", "full") else ():
                if self._wants_nsspr:
                    yield Build(runtime, addons, nsspr=True)
                yield Build(runtime, addons)
            if addons.by_cell:
                continue
            if tier == "small" or (tier == "auto" and self._has_upper_memory):
                yield Build("small", addons)
            if tier in ("auto", "none") and addons.names:
                yield Build(None, addons)

    def _runtimes(self, addons: Addons) -> list[str]:
        if self._needs_general(addons) or not self._has_upper_memory:
            return ["general"]
        return ["general", "fast"] if self._prefers_general and not self._is_forced else ["fast"]

    @property
    def _is_forced(self) -> bool:
        """Whether the user gave --no-general, which overrules what is only a judgement."""
        return self._job.choices.general is False

    @property
    def _has_upper_memory(self) -> bool:
        return self._is_forced or not (self._job.choices.general or self._memory.upper)

    def _needs_general(self, addons: Addons) -> str | None:
        if "votes" in addons.names:
            return "several lights vote"
        return "there are 12 faces" if self._job.plan.count != 8 else None

    @cached_property
    def _prefers_general(self) -> str | None:
        slots = lay_out(self._job)
        if slots is None:
            return f"{len(self._job.storage.lit)} tiles are lit and the fast has room for {SLOTS}"
        if slots.in_pieces and self._wants_nsspr:
            return "nsspr needs the lit tiles within eight rows, or their sizes in --sprites"
        return None

    def _with_slots_filled(self) -> CartJob:
        return self._job if lay_out(self._job) else self._job.with_tiles(SLOTS)

    def _shortened(self, job: CartJob, build: Build) -> tuple[CartJob, str] | str:
        """The job and its block, without comments and then with fewer lit tiles if that is what it
        takes to fit. If it cannot fit, by how much."""

        def block(tiles: int, comments: bool = False) -> tuple[CartJob, str]:
            kept = job.with_tiles(tiles, in_order=build.runtime == "small")
            code = assemble(kept, build)
            shown = kept if build.is_full else _without_faces(kept)
            return kept, shown.block(code if comments else lua.without_comments(code), "--")

        most = len(job.storage.lit)
        # A .p8 has no limit on its compressed size, but a game that is over it cannot be shared.
        for comments, as_png in ((True, True), (False, True), (True, False), (False, False)):
            if not self._too_long((fitted := block(most, comments))[1], as_png):
                return fitted
        # With under half of the tiles lit, a plainer runtime that lights more is the better one.
        least = {None: most, "small": min(16, most)}.get(build.runtime, (most + 1) // 2)
        if excess := self._too_long((fitted := block(least))[1]):
            return excess
        while most - least > 4:
            middle = (least + most) // 2
            if self._too_long((trial := block(middle))[1]):
                most = middle
            else:
                least, fitted = middle, trial
        return fitted

    def _stored(self, block: str) -> bytes:
        """The code as the console stores it, with our tab's mark."""
        return p8code.to_p8scii(f"{block}-->8\n\n{self._game}")

    def _too_long(self, block: str, as_png: bool = False) -> str | None:
        stored = self._stored(block)
        size, what, limit = len(stored), "characters", p8code.MAX_CHARACTERS
        if size <= limit and (as_png or self._job.output.suffix.lower() == ".png"):
            # The margin is for the title, which comes before our block and not after it.
            size, what, limit = self._compressed(stored) + 32, "compressed bytes", p8png.MAX_CODE
        if size <= limit:
            return None
        remedy = "shorten the code" + ", or write a .p8" * (what != "characters")
        return f"{size:,} {what}, {size - limit:,} over the limit of {limit:,}; {remedy}"

    def _too_many_tokens(self, build: Build, ours: int) -> str:
        over, calls = ours - self._free_tokens, sorted(self._used & build.functions)
        least = f"the least that gives it {', '.join(calls)}" if calls else "the smallest runtime"
        if not calls and build.runtime != "small":
            least += " that its options and its use of upper memory allow"
        return (
            f"{p8code.MAX_TOKENS + over:,} tokens, {over:,} over the limit of "
            f"{p8code.MAX_TOKENS:,}, even with {least} ({ours} tokens); free {over:,}"
        )

    def _sizes(self, block: str) -> list[str]:
        tokens, stored = p8code.count_tokens(block), self._stored(block)
        size = self._compressed(stored)
        over = f": {size - p8png.MAX_CODE:,} too many for a .p8.png; export to one for what fits"
        return [
            f"tokens: {p8code.MAX_TOKENS - self._free_tokens + tokens:,} of "
            f"{p8code.MAX_TOKENS:,}, of which {tokens:,} are ours",
            f"characters: {len(stored):,} of {p8code.MAX_CHARACTERS:,}, of which "
            f"{len(p8code.to_p8scii(block)):,} are ours",
            f"compressed bytes: about {size:,} of {p8png.MAX_CODE:,}"
            + over * (size > p8png.MAX_CODE),
        ]

    def _notes(self, job: CartJob, build: Build, best: Build) -> Iterator[str]:
        if build.runtime:
            yield f"runtime: {_NAMES[build.runtime]}{self._remark(job, build)}"
            lua_memory = f"about {len(job.storage.lit) * job.plan.count // 4 + 1} KB of Lua's 2,048"
            yield (
                "memory: "
                + {
                    "fast": "all 32,768 bytes of upper memory",
                    "small": "the first 16,384 bytes of upper memory",
                    "general": f"no upper memory, and {lua_memory}",
                }[build.runtime]
            )
            if self._memory.sheet:
                yield f"{self._memory.sheet} changes the sheet; draw what it changes with spr()"
        if build != best:
            yield self._left_out(build, best)
        if build.runtime and (unlit := sorted({*self._job.storage.lit} - {*job.storage.lit})):
            yield (
                f"left out for want of room: the faces of sprites {selection.ranges(unlit)}, which "
                "are drawn unlit; choose which to light with --sprites"
            )
        yield build.addons.next_step(build.functions, build.runtime == "small")

    def _remark(self, job: CartJob, build: Build) -> str:
        """What more there is to say of the runtime, such as why it was taken."""
        if build.runtime == "small":
            return ", which lights from the left or the right"
        if build.runtime == "fast":
            slots = lay_out(job)
            pieces = ", a tile at a time; name each sprite's size in --sprites to save that"
            pieces += ", and for nsspr to light large ones" * build.nsspr
            return pieces if slots and slots.in_pieces else ""
        if need := self._needs_general(build.addons):
            return f"{' in spite of --no-general' * self._is_forced}, as {need}"
        if self._job.choices.general:
            return ", as it was asked for"
        used = self._memory.upper and f"{self._memory.upper} seems to use upper memory"
        return f", as {used or self._prefers_general}; --no-general takes the fast one anyway"

    def _left_out(self, build: Build, best: Build) -> str:
        lost = [name for name in best.addons.names if name not in build.addons.names]
        lost += ["nsspr"] * (best.nsspr and not build.nsspr)
        if best.runtime and build.runtime != best.runtime:
            lost.append(_NAMES[best.runtime] if build.runtime else "nspr")
        job = self._with_slots_filled() if best.runtime == "fast" else self._job
        short = p8code.count_tokens(assemble(job, best)) - self._free_tokens
        remedy = f"free {short:,} tokens" if short > 0 else "shorten the code"
        return (
            f"left out for want of room: {', '.join(lost)}; to get all, {remedy} and export again"
        )


def _without_faces(job: CartJob) -> CartJob:
    """The job for a build whose code holds no faces."""
    return replace(job, storage=replace(job.storage, packed=[]))
