"""Lay out the lit copies of PICO-8's fast runtime, which have room for half of the sheet."""

from collections.abc import Iterable
from typing import NamedTuple

from retrolight.export.cart.job import CartJob
from retrolight.formats.art.base import Frame
from retrolight.formats.art.shelves import shelve
from retrolight.formats.cart import selection
from retrolight.formats.cart.base import TILE

SLOTS = 128
"""Tiles of which upper memory holds eight lit copies."""


class Slots(NamedTuple):
    """Which tile of the sheet each slot holds."""

    tiles: list[int | None]
    in_pieces: bool
    """Whether a large sprite may be scattered, and so must be drawn a tile at a time."""


def lay_out(job: CartJob) -> Slots | None:
    """The simplest layout that holds the job's lit tiles, or None if there are too many."""
    lit = set(job.storage.lit)
    frames = [f for f in job.plan.frames if not lit.isdisjoint(selection.tiles(f, 16))]
    whole = _as_on_the_sheet({*lit, *job.plan.covered(frames)})
    whole = whole or (_sprite_by_sprite(frames) if job.plan.grouped else None)
    if whole and _holds_what_is_drawn(job, whole):
        return Slots(whole, False)
    return Slots([*sorted(lit), *[None] * (SLOTS - len(lit))], True) if len(lit) <= SLOTS else None


def _as_on_the_sheet(tiles: Iterable[int]) -> list[int | None] | None:
    """Eight whole rows, if the tiles lie within so few."""
    rows = sorted({tile // 16 for tile in tiles}) or [0]
    first = 0 if rows[-1] < 8 else min(rows[0], 8) * 16
    return list(range(first, first + SLOTS)) if rows[-1] - rows[0] < 8 else None


def _sprite_by_sprite(frames: list[Frame]) -> list[int | None] | None:
    """The sprites packed in rows, each in one piece."""
    frames = sorted(frames, key=lambda frame: (-frame.height, -frame.width))
    places = shelve([(frame.width, frame.height) for frame in frames], 128)
    if any(place.y + place.height > 64 for place in places):
        return None
    slots: list[int | None] = [None] * SLOTS
    for frame, place in zip(frames, places, strict=True):
        for slot, tile in zip(*(selection.tiles(f, 16) for f in (place, frame)), strict=True):
            slots[slot] = tile
    return slots


def _holds_what_is_drawn(job: CartJob, slots: list[int | None]) -> bool:
    """Whether the game's large `spr` calls would find the same picture in the slots."""
    assert job.drawing is not None
    plan, sizes = job.plan, set(job.drawing.sizes)
    art = plan.art_tiles - job.base.cart.foreign()
    place = {tile: slot for slot, tile in enumerate(slots)}

    def is_same(area: Frame, only_art: bool) -> bool:
        tiles = sorted(plan.covered([area]))
        if not tiles or tiles[0] not in place:  # ndraw takes it from the sheet, unlit
            return True
        found = ((tile, tile - tiles[0] + place[tiles[0]]) for tile in tiles)
        return all(
            slot < SLOTS and (slots[slot] == tile or art.isdisjoint({tile, slots[slot]}))
            for tile, slot in found
            if tile in art or not only_art
        )

    # Of a sprite whose number is not known, take the size that --sprites gives, if it gives any.
    sizes |= {(2, 2)} if job.drawing.anywhere and not plan.grouped else set()
    sizes -= {(frame.width // TILE, frame.height // TILE) for frame in plan.named} | {(1, 1)}
    guessed = (Frame(f.x, f.y, w * TILE, h * TILE) for f in plan.frames for w, h in sizes)
    return all(is_same(area, False) for area in job.drawing.numbered) and all(
        is_same(area, True) for area in guessed
    )
