"""The export to any console: plan the art, place its faces, and add our block to the cart."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from retrolight.assets.picture import open_picture
from retrolight.errors import RetrolightError
from retrolight.export.cart import merge
from retrolight.export.cart.adopt import adopt
from retrolight.export.cart.arrange import arrange
from retrolight.export.cart.plan import Plan, Storage, face_inks, store
from retrolight.files.atomic import write_bytes
from retrolight.files.outputs import write_outputs
from retrolight.formats import cart as carts
from retrolight.formats.cart import record, selection
from retrolight.formats.cart.base import Cart, split, to_bytes

ADDONS = ("lights", "shadows", "votes", "map", "falloff")
"""In the order in which they build on each other."""
GENERAL = "general"
"""Kept among the add-ons: the user asked for the runtime that leaves upper memory alone."""


@dataclass(frozen=True)
class CartJob:
    """All that a console needs to write its code."""

    source: Path
    output: Path
    code: str
    """The user's."""
    plan: Plan
    storage: Storage
    addons: Sequence[str]

    @property
    def files(self) -> list[str]:
        """The add-ons that are files of Lua."""
        return [name for name in self.addons if name != GENERAL]

    @property
    def next_step(self) -> str:
        """How to call a Lua runtime."""
        how = "add to nlights and call nshine() each frame" if self.files else "set light_x,light_y"
        return f"next: {how}, and draw with nspr() in place of spr()"


class Console(ABC):
    """What differs between consoles."""

    comment: ClassVar[str] = "--"
    colors: ClassVar[int | str]
    """How many it can have, or the name of its fixed palette."""

    @abstractmethod
    def blank(self) -> Cart:
        """An empty cart."""

    @abstractmethod
    def viewer(self, plan: Plan) -> str:
        """Code for a new cart that shows its sprites."""

    @abstractmethod
    def runtime(self, job: CartJob) -> tuple[str, list[str]]:
        """Our code, and what to tell the user about it."""

    @abstractmethod
    def measure(self, job: CartJob, ours: str) -> list[str]:
        """How much of the console the cart takes. Raises if it is too much."""

    def add(self, code: str, block: str, newline: str) -> str:
        """The user's code with our block in it, for the first time."""
        return code + newline * (code[-1:] not in "\n") + block

    def check(self, name: str, cart: Cart) -> None:  # noqa: B027 (most carts need no check)
        """Refuse a cart that our code cannot join."""

    def export(
        self,
        source: Path,
        output: Path,
        settings: dict[str, Any],
        force: bool = False,
        *,
        addons: Sequence[str] | None = None,
        general: bool | None = None,
        include: bool = False,
    ) -> list[str]:
        """Write a cart, or with `include` only our code. Returns the lines of a report."""
        blank = self.blank()
        if not output.name.lower().endswith((".lua",) if include else blank.endings):
            endings = ".lua" if include else " or ".join(blank.endings)
            raise RetrolightError(f"{output} is no name for {blank.console}; end -o in {endings}")
        found = carts.open_cart(source)
        cart = found if isinstance(found, type(blank)) else None
        made = record.find(str(source), cart) if cart else None
        remembered = {"faces": len(made.inks)} if made else {}
        picture = open_picture(source, **remembered | settings)
        if picture.face_count > 12:
            raise RetrolightError(f"{source}: a console has colours for 8 or 12 --faces, not 16")
        if cart:
            self.check(str(source), cart)
            plan = adopt(str(source), cart, picture)
        else:
            plan = arrange(str(source), picture, blank, self.colors, bool(found) or include)
        chosen = _addons(made.addons if made else [], addons, general)

        if include:
            storage = store(plan, face_inks(plan.colors, plan.count), set(), {}, {})
            job = CartJob(
                source, output, merge.own_code(source, cart or blank), plan, storage, chosen
            )
            ours, notes = self.runtime(job)
            report = self.measure(job, ours)
            write_outputs(
                {output: to_bytes(ours)}, picture.owner("export --include"), picture.inputs, force
            )
            return [*_summary(job, 0), *plan.notes, *report, *notes]

        # Only a cart that has our block may be exported onto itself.
        itself = made and output.exists() and output.samefile(source)
        own = blank.files(source) if itself else []
        inputs = [path for path in picture.inputs if path not in own]
        fresh = replace(blank, code=self.viewer(plan), sheet=plan.sheet, colors=plan.colors)
        base = merge.onto(output, source, cart or fresh, cart is None, inputs, force)
        job = CartJob(source, output, base.code, plan, _storage(source, output, plan, base), chosen)
        return self._write(job, base)

    def _write(self, job: CartJob, base: merge.Base) -> list[str]:
        ours, notes = self.runtime(job)
        lit = replace(base.cart, sheet=job.storage.on(job.plan.sheet), colors=job.plan.colors)
        block = record.block(_record(job, base, lit), ours, self.comment)
        report = self.measure(job, block)
        block = block.replace("\n", lit.newline)
        if place := record.span(str(job.output), lit.code):
            code = lit.code[: place[0]] + block + lit.code[place[1] :]
        else:
            code = self.add(lit.code, block, lit.newline)
        for path, data in replace(lit, code=code).encode(job.output).items():
            write_bytes(path, data)
        return [*_summary(job, len(base.repainted)), *job.plan.notes, *report, *notes]


def _storage(source: Path, output: Path, plan: Plan, base: merge.Base) -> Storage:
    """Faces may be painted in tiles that are empty, and no part of a sprite or a map."""
    tiles = split(plan.sheet).reshape(-1, 64)
    empty = ~tiles.any(axis=1) | (tiles == plan.transparent).all(axis=1)
    in_sprites = {tile for frame in plan.frames for tile in selection.tiles(frame, plan.columns)}
    reserved = set() if base.new else base.cart.reserved() - set(base.below.values())
    free = set(np.flatnonzero(empty).tolist()) - in_sprites - reserved
    if lost := sorted({base.below[tile] for tile in base.repainted} - free):
        raise RetrolightError(
            f"{output} has repainted faces in tile {lost[0]}, which {source} now uses; free that "
            "tile, or drop the repainted faces with --force"
        )
    inks = base.inks(plan.count) or face_inks(plan.colors, plan.count)
    return store(plan, inks, free, base.below, base.repainted_in(inks))


def _record(job: CartJob, base: merge.Base, lit: Cart) -> record.Record:
    plan, storage, tiles = job.plan, job.storage, split(job.plan.sheet)
    # A repainted tile keeps the checksum that it no longer matches.
    sums = {tile: record.checksum(storage.painted[tile]) for tile in storage.below}
    sums |= {tile: base.sums[tile] for tile in base.repainted}
    note = record.Record(
        sprites=plan.sprites,
        transparent=plan.transparent,
        inks=storage.inks,
        below=[(tile, at, sums[tile]) for tile, at in storage.below.items()],
        packed=storage.packed,
        drawn="".join(record.fingerprint(tiles[n]) for n in (*storage.below, *storage.packed)),
        ramps=np.array(plan.ramps, np.uint8).tobytes().hex() * plan.own_ramps,
        origin=[],
        addons=list(job.addons),
    )
    return replace(note, origin=base.origin(lit, note))


def _addons(before: Sequence[str], asked: Sequence[str] | None, general: bool | None) -> list[str]:
    """What was asked for, or else what the cart had, with what that needs."""
    names = set(before if asked is None else asked) - {GENERAL, "none"}
    if unknown := sorted(names - set(ADDONS)):
        raise RetrolightError(f"there is no add-on {unknown[0]!r}; choose from {', '.join(ADDONS)}")
    chosen = [name for name in ADDONS if name in names or (names and name == "lights")]
    return chosen + [GENERAL] * (GENERAL in before if general is None else general)


def _summary(job: CartJob, repainted: int) -> list[str]:
    plan, storage = job.plan, job.storage
    places = [
        f"{count} {where}"
        for count, where in (
            (len(storage.below), "below their sprites"),
            (len(storage.packed), "packed in the code"),
            (repainted, "repainted and kept"),
        )
        if count
    ]
    sprites = plan.sprites if len(plan.sprites) < 200 else f"{len(plan.frames)} in all"
    return [
        f"wrote {job.output}",
        f"sprites: {sprites}",
        f"transparent colour: {'none' if plan.transparent is None else plan.transparent}",
        f"tiles of faces: {', '.join(places) or 'none'}",
        f"face colours, anticlockwise from the right: {' '.join(map(str, storage.inks))}",
    ]
