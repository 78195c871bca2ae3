"""One export to a console: the cart, its lit art, and the place of each tile of faces."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from retrolight.errors import RetrolightError
from retrolight.export.cart import merge
from retrolight.export.cart.analysis.drawing import SheetUse
from retrolight.export.cart.analysis.program import Program
from retrolight.export.cart.choices import Addons, Choices
from retrolight.export.cart.plan import Plan
from retrolight.export.cart.storage import Storage, spare_tiles, store, within_reach
from retrolight.formats.cart import record, selection
from retrolight.formats.cart.base import Cart, split


class Runtime(NamedTuple):
    """The code that a cart gets."""

    block: str
    """Our code as it is written, with its marks and record unless it is for `#include`."""
    storage: Storage
    """The faces that this code uses."""
    report: list[str]


@dataclass(frozen=True)
class CartJob:
    """All that a console needs to write its code."""

    source: Path
    output: Path
    base: merge.Base
    program: Program | None
    """The game's own code, if the cart holds it."""
    drawing: SheetUse | None
    plan: Plan
    choices: Choices
    include: bool
    """Whether only our code is written, to a file of its own."""
    storage: Storage

    @property
    def addons(self) -> Addons:
        """What was asked for, and what that needs."""
        return Addons.needed(
            self.choices.addons or (), self.program.globals if self.program else ()
        )

    @property
    def tier(self) -> str:
        """The tier that was asked for. A torch needs no code for sprites if there are none."""
        tier, addons = self.choices.tier or "auto", self.addons
        wanted = (
            self.storage.lit or addons.by_cell or (self.program and "nspr" in self.program.globals)
        )
        return "none" if tier == "auto" and "torch" in addons.names and not wanted else tier

    @property
    def cart(self) -> Cart:
        """The cart with its new sheet, but not yet its new block."""
        sheet = self.storage.on(self.plan.sheet)
        return replace(self.base.cart, sheet=sheet, colors=self.plan.colors)

    def with_faces_placed(self, force: bool) -> "CartJob":
        """The job with faces on the sheet where they were asked for, or have been repainted."""
        base, plan, choices = self._with_room_for_paint(force), self.plan, self.choices
        if base.from_picture and choices.faces_on_sheet is None:
            choices = replace(choices, faces_on_sheet=True)  # no game draws this sheet yet
        face_colors = base.face_colors(plan.count) or self.storage.face_colors
        if base.repainted and not base.face_colors(plan.count):
            base = replace(base, needs_copy=True)  # new colours cannot hold all that was painted
        free = self._free_tiles() if choices.faces_on_sheet else set()
        storage = store(plan, face_colors, free, base.repainted_in(face_colors))
        if self.choices.faces_on_sheet and storage.packed and not base.from_picture:
            plan = replace(plan, notes=[*plan.notes, self._why_packed()])
        return replace(self, base=base, plan=plan, choices=choices, storage=storage)

    def with_tiles(self, count: int, in_order: bool = False) -> "CartJob":
        """The job with faces for at most so many tiles. Whole sprites are kept, and unless they
        are taken `in_order`, those on the map are the first to go."""
        storage, lit = self.storage, set(self.storage.lit)
        if count >= len(lit):
            return self
        on_map = set() if in_order else self.base.cart.reserved() - {0}  # 0 is an empty cell
        sprites = [selection.tiles(frame, self.plan.columns) for frame in self.plan.frames]
        kept = set(self.base.repainted)
        for tiles in sorted(sprites, key=lambda tiles: (tiles[0] in on_map, tiles[0])):
            if len(more := kept | lit.intersection(tiles)) <= count:
                kept = more
        below = {tile: at for tile, at in storage.below.items() if tile in kept}
        packed = [tile for tile in storage.packed if tile in kept]
        return replace(self, storage=replace(storage, below=below, packed=packed))

    def block(self, code: str, comment: str) -> str:
        """Our code with the marks and record that go around it. `comment` begins a comment."""
        return code if self.include else record.block(self._record(), code, comment)

    def _record(self) -> record.CartRecord:
        """What the next export needs to know about this one."""
        plan, storage, base, tiles = self.plan, self.storage, self.base, split(self.plan.sheet)
        # A repainted tile keeps the checksum that it no longer matches, and so stays the artist's.
        sums = {tile: record.checksum(storage.painted[tile]) for tile in storage.below}
        sums |= {tile: base.sums[tile] for tile in base.repainted}
        note = record.CartRecord(
            sprites=plan.sprites,
            transparent=plan.transparent,
            face_colors=storage.face_colors,
            below=[(tile, at, sums[tile]) for tile, at in storage.below.items()],
            packed=storage.packed,
            drawn="".join(record.fingerprint(tiles[n]) for n in (*storage.below, *storage.packed)),
            ramps=np.array(plan.ramps, np.uint8).tobytes().hex() * plan.own_ramps,
            origin=[],
            choices=self.choices.stored(),
        )
        return replace(note, origin=base.origin(self.cart, note))

    def _with_room_for_paint(self, force: bool) -> merge.Base:
        """Refuse to put a sprite where faces were repainted. With `force`, drop those faces."""
        base, spare, below = self.base, spare_tiles(self.plan), self.base.below
        kept = {tile: pixels for tile, pixels in base.repainted.items() if below[tile] in spare}
        lost = sorted(below[tile] for tile in base.repainted.keys() - kept.keys())
        if lost and not force:
            raise RetrolightError(
                f"{self.output} has repainted faces in tile {lost[0]}, which {self.source} now "
                "uses; free that tile, or drop the repainted faces with --force"
            )
        return replace(base, repainted=kept, needs_copy=base.needs_copy or bool(lost))

    def _free_tiles(self) -> set[int]:
        """The tiles that may take faces. Those that hold some already keep them, unless the map or
        a call with known numbers now draws them."""
        base, plan = self.base, self.plan
        free = spare_tiles(plan) - plan.covered(self.drawing.areas if self.drawing else ())
        if base.from_picture:
            return free
        risky = within_reach(plan, self.drawing) | base.cart.shared_tiles()
        return free - base.cart.reserved() - (risky - set(base.below.values()))

    def _why_packed(self) -> str:
        if self.drawing and self.drawing.anywhere:
            return f"faces went into the code, since {self.drawing.anywhere} may draw any tile"
        return (
            "faces went into the code where the tiles below a sprite are in use or may be drawn; "
            "leave room there, and name every sprite's size in --sprites"
        )
