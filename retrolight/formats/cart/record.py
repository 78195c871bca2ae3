"""The block of code that an export adds to a cart, and the record on its second line.

The record travels with the cart. It says where the faces are and what the cart held when it was
exported, which is what a later export needs to keep the user's edits. Which source a cart belongs
to is recorded by `retrolight.files`, as for every other output.
"""

import json
import re
import zlib
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from retrolight.arrays import Indices
from retrolight.errors import RetrolightError
from retrolight.formats.cart import p8code, runs, selection
from retrolight.formats.cart.base import Cart, join, split

VERSION = 2
_STORED_AS = {"face_colors": "inks"}  # the fields that have another key in a cart

_BEGIN = "retrolight begins: put your own code outside this block"
_END = "retrolight ends"
_MARK = re.compile(r"^(?:--|#) retrolight (begins|ends)\b[^\n]*\n?", re.MULTILINE)
_PACKED = re.compile(r'^ *(?:local )?n?packed="([#-r]*)"', re.MULTILINE)
_NOTE = re.compile(r"^(?:--|#) record (\d{1,9}) (.*)", re.MULTILINE)


@dataclass(frozen=True)
class CartRecord:
    """What the next export, or a reader, needs to know about this one."""

    sprites: str
    transparent: int | None
    face_colors: list[int]
    """The palette index in which each face is painted."""
    below: list[tuple[int, int, int]]
    """A tile, the tile of the sheet that holds its faces, and their checksum as exported."""
    packed: list[int]
    """The tiles whose faces are in the code, in order."""
    drawn: str
    """The `fingerprint` of the art of each of those tiles: first `below`, then `packed`."""
    ramps: str
    """The ramps as hex, or "" if they are the ones derived from the cart's colours."""
    origin: list[int]
    """Checksums of the user's code, art and other data, as they were in the source."""
    choices: dict[str, Any] = field(default_factory=dict)
    """The add-ons and other choices that the user asked for."""
    code: int | None = None
    """The `code_checksum` of the block as exported. Version 1 kept none."""

    def repainted(self, cart: Cart) -> dict[int, Indices]:
        """By tile, the pixels of the faces that were changed in the console's editor."""
        tiles = split(cart.sheet)
        return {tile: tiles[at] for tile, at, made in self.below if checksum(tiles[at]) != made}

    def faces(self, cart: Cart) -> dict[int, Indices]:
        """By tile, the pixels of its faces, whether they are on the sheet or in the code."""
        tiles = split(cart.sheet)
        found = {tile: tiles[at] for tile, at, _ in self.below}
        if text := _PACKED.search(cart.code, *span("the cart", cart.code) or (0, 0)):
            pixels = runs.unpack(text[1].replace("\\\\", "\\"), len(self.packed) * 64)
            found.update(zip(self.packed, pixels.reshape(-1, 8, 8), strict=True))
        return found

    def redrawn(self, cart: Cart) -> set[int]:
        """The lit tiles whose art has changed since the export."""
        tiles = split(cart.sheet)
        return {n for n, old in self._fingerprints().items() if fingerprint(tiles[n]) != old}

    def art(self, cart: Cart) -> Indices:
        """The sheet with the tiles of faces cleared."""
        tiles = split(cart.sheet)
        tiles[[at for _, at, _ in self.below]] = 0
        return join(tiles, cart.columns)

    def codes(self, pixels: Indices, count: int) -> Indices:
        """Painted faces as the nearest of `count` face codes. Any other colour is flat."""
        table = np.zeros(256, np.uint8)
        turns = np.arange(len(self.face_colors)) / len(self.face_colors)
        table[self.face_colors] = np.floor(turns * count + 0.5) % count + 1
        return table[pixels]

    def without_drawings(self, cart: Cart, named: Collection[int] = ()) -> "CartRecord":
        """The record without the tiles of faces that the artist has since drawn a sprite in.

        A changed tile is a sprite if it is among the `named` tiles, if the map uses it, or if it
        does not look like faces.
        """
        tiles, repainted = split(cart.sheet), self.repainted(cart)
        used = {*named, *(cart.reserved() if repainted else ())}
        taken = {
            tile
            for tile, at, _ in self.below
            if tile in repainted and (at in used or self._is_drawing(tiles[at], tiles[tile]))
        }
        return replace(
            self,
            below=[entry for entry in self.below if entry[0] not in taken],
            drawn="".join(mark for n, mark in self._fingerprints().items() if n not in taken),
        )

    def block_was_edited(self, cart: Cart) -> bool:
        """Whether the code in the block is known to differ from what was exported."""
        start, end = span("the cart", cart.code) or (0, 0)
        code = _NOTE.sub("", _MARK.sub("", cart.code[start:end]))
        return self.code is not None and code_checksum(code) != self.code

    def _fingerprints(self) -> dict[int, str]:
        lit = [*(tile for tile, _, _ in self.below), *self.packed]
        return dict(zip(lit, re.findall("....", self.drawn), strict=True))

    def _is_drawing(self, pixels: Indices, sprite: Indices) -> bool:
        """One colour besides those of the faces is how an artist paints flat. Several are a
        drawing, and so is one that makes a shape outside the sprite, where faces mean nothing."""
        other = ~np.isin(pixels, [0, self.transparent or 0, *self.face_colors])
        outside = pixels[sprite == self.transparent]
        has_shape = other[sprite == self.transparent].any() and (outside != outside[0]).any()
        return bool(has_shape or len(np.unique(pixels[other])) > 1)


def checksum(*parts: bytes | Indices) -> int:
    """A number that tells whether something has changed."""
    return zlib.crc32(b"".join(map(bytes, parts)))


def code_checksum(code: str) -> int:
    """A checksum that ignores white space, and the way in which PICO-8 spells its characters.

    >>> code_checksum("x=1\\r\\n") == code_checksum("x = 1\\n")
    True
    """
    return checksum(p8code.to_p8scii("".join(code.split())))


def fingerprint(tile: Indices) -> str:
    """A checksum of only four characters, since a cart has little room for code."""
    return f"{checksum(tile) & 0xFFFF:04x}"


def block(record: CartRecord, code: str, comment: str) -> str:
    """Our code between its marks, after the record. `comment` is what begins a comment."""
    fields = {_STORED_AS.get(name, name): value for name, value in asdict(record).items()}
    fields["packed"] = selection.ranges(record.packed)
    note = json.dumps(fields | {"code": code_checksum(code)}, separators=(",", ":"))
    return f"{comment} {_BEGIN}\n{comment} record {VERSION} {note}\n{code}{comment} {_END}\n"


def span(name: str, code: str) -> tuple[int, int] | None:
    """Where our block starts and ends in a cart's code.

    >>> span("game.p8", "x=1\\n-- retrolight begins\\n-- retrolight ends\\n")
    (4, 44)
    """
    marks = list(_MARK.finditer(code))
    if not marks:
        return None
    if [mark[1] for mark in marks] != ["begins", "ends"]:
        raise RetrolightError(
            f"{name} needs one 'retrolight begins' line and one '{_END}' line after it; put back "
            "what is missing, or delete both and all between them"
        )
    return marks[0].start(), marks[1].end()


def find(name: str, cart: Cart) -> CartRecord | None:
    """The record of the export that made this cart, if one did."""
    place = span(name, cart.code)
    if place is None:
        return None
    note = _NOTE.search(cart.code, *place)
    if note and int(note[1]) > VERSION:
        raise RetrolightError(f"{name} was exported by a later retrolight; upgrade to read it")
    try:
        record = _decode(int(note[1]), json.loads(note[2])) if note else _decode(VERSION, {})
        _check(record, cart)
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise RetrolightError(
            f"{name} has a damaged 'record' line; put it back, or delete all from 'retrolight "
            f"begins' to '{_END}'"
        ) from error
    return record


def _decode(version: int, fields: dict[str, Any]) -> CartRecord:
    fields |= {name: fields.pop(key) for name, key in _STORED_AS.items()}
    if version == VERSION:
        return CartRecord(packed=selection.numbers(fields.pop("packed")), **fields)
    # Version 1 listed --general among the add-ons, and put faces on the sheet without being asked.
    addons = fields.pop("addons")
    choices: dict[str, Any] = {"addons": [name for name in addons if name != "general"]}
    if "general" in addons:
        choices["general"] = True
    if fields["below"]:
        choices["faces_on_sheet"] = True
    return CartRecord(**fields, choices=choices)


def _check(record: CartRecord, cart: Cart) -> None:
    def within(numbers: list[int], limit: int) -> bool:
        return all(type(number) is int and 0 <= number < limit for number in numbers)

    lit = [tile for tile, _, _ in record.below] + record.packed
    if not (
        within(lit + [at for _, at, _ in record.below], cart.sheet.size // 64)
        and len(set(lit)) == len(lit)
        and within([record.transparent or 0], 256)
        and within(record.face_colors, len(cart.colors))
        and len(record.face_colors) in (8, 12)
        and isinstance(record.origin, list)
        and len(record.origin) == 3
        and re.fullmatch(f"[0-9a-f]{{{4 * len(lit)}}}", record.drawn)
        and re.fullmatch("[0-9a-f]*", record.ramps)
        and isinstance(record.sprites, str)
        and isinstance(record.choices, dict)
    ):
        raise ValueError("out of range")
