"""Exporting onto a cart that is already there, without losing what was done in it since.

Its record holds checksums of the input's code, art and other data. A part that still matches is
taken from the input again; one that was edited is kept, unless the input's has changed too.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from retrolight.arrays import Indices
from retrolight.errors import RetrolightError
from retrolight.files.outputs import check_apart
from retrolight.formats import cart as carts
from retrolight.formats.cart import record
from retrolight.formats.cart.base import Cart, to_bytes
from retrolight.formats.cart.record import Record

_CODE, _ART, _REST = range(3)


@dataclass(frozen=True, eq=False)
class Base:
    """The cart that our part goes into, and the faces that it has so far."""

    cart: Cart
    code: str
    """Without our block."""
    new: bool
    """Whether the input is a picture, for which the cart was made."""
    input_sums: list[int]
    made: Record | None = None
    repainted: dict[int, Indices] = field(default_factory=dict)
    art_is_own: bool = False
    """Whether the art is no longer what any input had."""

    @property
    def below(self) -> dict[int, int]:
        return {tile: at for tile, at, _ in self.made.below} if self.made else {}

    @property
    def sums(self) -> dict[int, int]:
        return {tile: made for tile, _, made in self.made.below} if self.made else {}

    def inks(self, count: int) -> list[int] | None:
        """The colours that its faces are painted in, if it has so many faces."""
        return self.made.inks if self.made and len(self.made.inks) == count else None

    def repainted_in(self, inks: list[int]) -> dict[int, Indices]:
        """Its repainted faces, in these colours."""
        made, table = self.made, np.array([0, *inks], np.uint8)
        if made is None or made.inks == inks:
            return self.repainted
        return {n: table[made.codes(tile, len(inks))] for n, tile in self.repainted.items()}

    def origin(self, lit: Cart, note: Record) -> list[int]:
        """The checksums for the record of the finished cart."""
        art = -1 if self.art_is_own else _art_sum(lit, note)
        return [self.input_sums[_CODE], art, self.input_sums[_REST]]


def onto(
    output: Path, source: Path, cart: Cart, new: bool, inputs: Sequence[Path], force: bool
) -> Base:
    """The input, with what was edited in the output. A `new` cart was made from a picture."""
    had = record.find(str(source), cart)
    sums = _sums(source, cart.saved_as(output), had)
    repainted = had.repainted(cart) if had else {}
    base = Base(cart, own_code(source, cart), new, sums, had, repainted)
    existing = [path for path in cart.files(output) if os.path.lexists(path)]
    if not existing:
        return base
    check_apart(existing, inputs)
    if output.exists() and output.samefile(source):
        assert base.made is not None  # or it would be among the inputs
        redrawn = base.input_sums[_ART] != base.made.origin[_ART]
        return replace(base, input_sums=base.made.origin, art_is_own=redrawn)
    if force:
        return base
    old = carts.open_cart(output) if output.is_file() else None
    made = record.find(str(output), old) if old else None
    if old is None or made is None:
        raise RetrolightError(
            f"{existing[0]} was not written by retrolight; choose another place with -o, or "
            "replace it with --force"
        )

    def refuse(what: str) -> RetrolightError:
        return RetrolightError(
            f"{output} has edits to its {what} that {source} would replace; export {output} onto "
            "itself to keep them, or give --force"
        )

    then, now, theirs = made.origin, _sums(output, old, made), base.input_sums
    if now[_ART] not in (then[_ART], _art_sum(cart, made)):
        raise refuse("sprites")
    edited = [part for part in (_CODE, _REST) if now[part] not in (then[part], theirs[part])]
    for part in edited:
        if theirs[part] != then[part] and not new:
            raise refuse("code" if part == _CODE else "map, sound or notes")
    merged = old if _REST in edited else cart
    code = old.code if _CODE in edited else cart.code
    if _REST in edited and _CODE not in edited:
        code = re.sub(r"\r?\n", old.newline, code)
    base = replace(base, cart=replace(merged, code=code))
    base = replace(base, code=own_code(output, base.cart))
    repainted = made.repainted(old)
    if base.made is None:
        return replace(base, made=made, repainted=repainted)
    if any(not np.array_equal(tile, base.repainted.get(n, ())) for n, tile in repainted.items()):
        raise refuse("faces")
    return base


def own_code(path: Path, cart: Cart) -> str:
    """A cart's code without our block."""
    start, end = record.span(str(path), cart.code) or (0, 0)
    return cart.code[:start] + cart.code[end:]


def _sums(path: Path, cart: Cart, made: Record | None) -> list[int]:
    # Saving in the console may change line ends, and our block may have come with a tab mark.
    code = own_code(path, cart).replace("\r", "").strip().removesuffix("-->8").strip()
    return [record.checksum(to_bytes(code)), _art_sum(cart, made), record.checksum(cart.rest())]


def _art_sum(cart: Cart, made: Record | None) -> int:
    return record.checksum(made.art(cart) if made else cart.sheet, cart.colors)
