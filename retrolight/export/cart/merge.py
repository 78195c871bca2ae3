"""Export onto a cart that is already there, without losing what was done in it since.

This is a three-way merge. The cart's record holds checksums of the source's code, art and other
data as they were at the last export. A part of the cart that still matches is taken from the source
again. A part that was edited is kept, unless the source's has changed too.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from retrolight.arrays import Indices
from retrolight.errors import RetrolightError
from retrolight.files.outputs import Output, check_apart
from retrolight.files.ownership import Existing, Owner, is_same_file
from retrolight.formats import cart as carts
from retrolight.formats.art.base import NotArt
from retrolight.formats.cart import record
from retrolight.formats.cart.base import Cart, to_bytes
from retrolight.formats.cart.record import CartRecord

_CODE, _ART, _REST = range(3)


@dataclass(frozen=True, eq=False)
class Base:
    """The cart that our block and faces go into."""

    cart: Cart
    code_from: Path
    """The file whose code it has: the source, or the output if the code was edited there."""
    from_picture: bool
    source_sums: list[int]
    made: CartRecord | None = None
    """The record of the faces that it has so far."""
    repainted: dict[int, Indices] = field(default_factory=dict)
    art_is_own: bool = False
    """Whether the art was redrawn in the cart, so that no source has it."""
    merged: dict[Path, bytes] = field(default_factory=dict)
    """The files at the output whose edits it contains, as they were read."""
    needs_copy: bool = False
    """Whether those files may hold something that is in no other place."""

    @property
    def below(self) -> dict[int, int]:
        """By tile, the tile of the sheet that holds its faces."""
        return {tile: at for tile, at, _ in self.made.below} if self.made else {}

    @property
    def sums(self) -> dict[int, int]:
        """By tile, the checksum of its faces as they were exported."""
        return {tile: made for tile, _, made in self.made.below} if self.made else {}

    def face_colors(self, count: int) -> list[int] | None:
        """The colours that its faces are painted in, if it has that many faces."""
        return self.made.face_colors if self.made and len(self.made.face_colors) == count else None

    def repainted_in(self, face_colors: list[int]) -> dict[int, tuple[int, Indices]]:
        """By tile, the place of its repainted faces and their pixels in these colours."""
        made, table, below = self.made, np.array([0, *face_colors], np.uint8), self.below
        if made is None or made.face_colors == face_colors:
            return {n: (below[n], tile) for n, tile in self.repainted.items()}
        return {
            n: (below[n], table[made.codes(t, len(face_colors))]) for n, t in self.repainted.items()
        }

    def origin(self, lit: Cart, note: CartRecord) -> list[int]:
        """The checksums for the record of the finished cart."""
        art = -1 if self.art_is_own else _art_sum(lit, note)
        return [self.source_sums[_CODE], art, self.source_sums[_REST]]

    def output(self, path: Path, data: bytes) -> Output:
        """One of the finished cart's files, as the writer takes it."""
        return Output(data, based_on=self.merged.get(path), keep_copy=self.needs_copy)


def unmerged(source: Path, output: Path, cart: Cart, had: CartRecord | None, new: bool) -> Base:
    """The source alone. `had` is its own record, and a `new` cart was made from a picture."""
    sums = _sums(source, cart.saved_as(output), had)
    return Base(cart, source, new, sums, had, had.repainted(cart) if had else {})


def onto(output: Path, base: Base, owner: Owner, inputs: Sequence[Path], force: bool) -> Base:
    """The source, with whatever was edited in the output since the last export."""
    source, paths = base.code_from, base.cart.files(output)
    check_apart(paths, inputs)
    files = {path: file for path in paths if (file := Existing.read(path))}
    if output not in files:
        return base
    read = {path: file.data for path, file in files.items()}
    if base.made and is_same_file(source, output):
        return _onto_itself(replace(base, merged=read), base.made, force)
    if force:
        # Even an unedited cart is the only copy of a game whose source is gone.
        return replace(base, needs_copy=not _has_source(files[output], owner))
    try:
        old = carts.open_cart(output) if owner.made(files[output]) else None
    except NotArt:
        old = None
    made = record.find(str(output), old) if old else None
    if old is None or made is None:
        return base  # there is nothing to merge, and the writer refuses what is not ours
    made = made.without_drawings(old)
    if not (_is_on_record(files[output], owner, base) or _resembles(base, output, old, made)):
        raise RetrolightError(
            f"{output} seems to have been made from another source than {source}; choose another "
            "place with -o, or replace it with --force"
        )
    _check_block(output, old, made)
    return _merged(replace(base, merged=read, needs_copy=made.code is None), output, old, made)


def remove_block(path: Path, code: str) -> str:
    """A cart's code without our block, or the tab mark and blank line that came with it."""
    place = record.span(str(path), code)
    if place is None:
        return code
    before, after = code[: place[0]], code[place[1] :]
    if short_title := re.fullmatch(r"((?:--.*\n)?)\r?\n", before):
        before = short_title[1]
    if mark := re.match(r"-->8\r?\n", after):
        return before + after[mark.end() :]
    # Version 1 made the block the last tab.
    return (before if after.strip() else re.sub(r"-->8\r?\n\Z", "", before)) + after


def _onto_itself(base: Base, made: CartRecord, force: bool) -> Base:
    if not force:
        _check_block(base.code_from, base.cart, made)
    return replace(
        base,
        source_sums=made.origin,
        art_is_own=base.source_sums[_ART] != made.origin[_ART],
        # Without a checksum, which version 1 lacks, an edit inside the block cannot be seen.
        needs_copy=made.code is None or made.block_was_edited(base.cart),
    )


def _check_block(path: Path, cart: Cart, made: CartRecord) -> None:
    if made.block_was_edited(cart):
        raise RetrolightError(
            f"{path} has edits between 'retrolight begins' and 'retrolight ends', which an export "
            "replaces; move them out of that block, or discard them with --force"
        )


def _has_source(file: Existing, owner: Owner) -> bool:
    """Whether a file is on record as made from the source, which is still where it was."""
    return bool(file.source and owner.source and is_same_file(file.source, owner.source))


def _is_on_record(file: Existing, owner: Owner, base: Base) -> bool:
    """Whether the record leaves no doubt. A moved cart needs more than its name to be known,
    because it replaces the output's code."""
    if file.record is None or file.source is None:
        return False
    unchanged = owner.source_digest == file.record.source_digest
    return os.path.isfile(file.source) or unchanged or base.from_picture  # noqa: PTH113


def _resembles(base: Base, output: Path, old: Cart, made: CartRecord) -> bool:
    """Whether a source is a later state of the one that a cart was made from, judged by content."""
    code, old_code = _plain_code(base.code_from, base.cart), _plain_code(output, old)
    if code and not base.from_picture and base.source_sums[_CODE] == made.origin[_CODE]:
        return True
    lines, old_lines = set(code.splitlines()), set(old_code.splitlines())
    written_since = base.from_picture and _sums(output, old, made)[_CODE] != made.origin[_CODE]
    if not written_since and 2 * len(lines & old_lines) < min(len(lines), len(old_lines)):
        return False
    art, old_art = base.made.art(base.cart) if base.made else base.cart.sheet, made.art(old)
    drawn = (old_art > 0) & (old_art != made.transparent)
    same = (base.cart.colors[art[drawn]] == old.colors[old_art[drawn]]).all(axis=-1)
    return bool(2 * same.sum() >= drawn.sum())


def _merged(base: Base, output: Path, old: Cart, made: CartRecord) -> Base:
    source, cart = base.code_from, base.cart

    def refuse(what: str) -> RetrolightError:
        return RetrolightError(
            f"{output} has edits to its {what} that {source} would replace; export {output} onto "
            "itself to keep them, or give --force"
        )

    then, now, theirs = made.origin, _sums(output, old, made), base.source_sums
    if now[_ART] not in (then[_ART], _art_sum(cart, made)):
        raise refuse("sprites")
    edited = [part for part in (_CODE, _REST) if now[part] not in (then[part], theirs[part])]
    for part in edited:
        if theirs[part] != then[part] and not base.from_picture:
            raise refuse("code" if part == _CODE else "map, sound or notes")
    cart = old if _REST in edited else cart
    code = old.code if _CODE in edited else base.cart.code
    if len(edited) == 1:  # the parts come from two files, whose line ends may differ
        code = re.sub(r"\r?\n", cart.newline, code)
    code_from = output if _CODE in edited else source
    base = replace(base, cart=replace(cart, code=code), code_from=code_from)
    repainted = made.repainted(old)
    if base.made is None:
        return replace(base, made=made, repainted=repainted)
    if any(not np.array_equal(tile, base.repainted.get(n, ())) for n, tile in repainted.items()):
        raise refuse("faces")
    return base


def _sums(path: Path, cart: Cart, made: CartRecord | None) -> list[int]:
    code = to_bytes(_plain_code(path, cart))
    return [record.checksum(code), _art_sum(cart, made), record.checksum(cart.rest())]


def _plain_code(path: Path, cart: Cart) -> str:
    """The user's code, without what saving it or adding our block may have changed."""
    return remove_block(path, cart.code).replace("\r", "").strip().removesuffix("-->8").strip()


def _art_sum(cart: Cart, made: CartRecord | None) -> int:
    return record.checksum(made.art(cart) if made else cart.sheet, cart.colors)
