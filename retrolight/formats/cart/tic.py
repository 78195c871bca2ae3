"""TIC-80 carts: a .tic file is a series of chunks, and a text cart has them as hex comments."""

import re
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from retrolight.arrays import Ints
from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes
from retrolight.formats.art.base import NotArt
from retrolight.formats.cart.base import (
    Cart,
    join,
    named_colors,
    nibbles,
    split,
    swapped,
    to_bytes,
    to_text,
    unnibble,
)

MAX_BYTES = 1 << 23
BANK = 1 << 16
MAX_CODE = 8 * BANK - 1

TILES, SPRITES, MAP, CODE, FLAGS, WAVES, PALETTE = 1, 2, 4, 5, 6, 10, 12
ZIPPED_CODE, DEFAULTS, BINARY, LANGUAGE = 16, 17, 19, 20


class _Section(NamedTuple):
    kind: int
    rows: int
    size: int
    """Bytes in a row."""


_SECTIONS = {
    "TILES": _Section(TILES, 256, 32),
    "SPRITES": _Section(SPRITES, 256, 32),
    "MAP": _Section(MAP, 136, 240),
    "WAVES": _Section(WAVES, 16, 16),
    "SFX": _Section(9, 64, 66),
    "PATTERNS": _Section(15, 60, 192),
    "TRACKS": _Section(14, 8, 51),
    "FLAGS": _Section(FLAGS, 2, 256),
    "SCREEN": _Section(18, 136, 120),
    "PALETTE": _Section(PALETTE, 2, 48),
    "LANG": _Section(LANGUAGE, 1, 1),
}
_OPENING = re.compile(rf"^-- <({'|'.join(_SECTIONS)})([1-7]?)>[ \t]*\r?\n", re.MULTILINE)
_KEYED = re.compile(r"\bn?spr\s*\((?:(?:[^(),\n]|\([^()\n]{0,80}\)){1,80},){3}\s*(\d{1,2})\b")
_ROW = re.compile(r"-- (\d{3}):((?:[0-9a-fA-F]{2})+)")
_DATA_LINE = re.compile(rf"{_ROW.pattern}|-- </?(?:{'|'.join(_SECTIONS)})[1-7]?>")
# Square, triangle and saw: what a DEFAULTS chunk stands for, with the Sweetie 16 palette.
_WAVES = swapped(
    bytes.fromhex(
        ("0" * 8 + "f" * 8) * 2 + "0123456789abcdeffedcba9876543210" + "0123456789abcdef" * 2
    )
)

Chunks = dict[tuple[int, int], bytes]
"""By (kind, bank), in the order of the file."""


@dataclass(frozen=True, eq=False)
class TicCart(Cart):
    """A TIC-80 cart. The sheet is bank 0: the 256 tiles, then the 256 sprites."""

    console = "TIC-80"
    endings = (".tic", ".lua")

    chunks: Chunks
    """Every chunk except those of the code."""
    text: str | None = None
    """What follows the code in the text cart that it came from."""

    @property
    def is_lua(self) -> bool:
        """Whether the code is Lua, the first of the console's languages."""
        tag = re.search(r"^(?:--|//|#|;;) script:\s*(\w+)", self.code, re.MULTILINE)
        return tag[1] == "lua" if tag else self.chunks.get((LANGUAGE, 0), b"\n") == b"\n"

    def encode(self, path: Path) -> dict[Path, bytes]:
        code = to_bytes(self.code)
        if len(code) > MAX_CODE:
            raise RetrolightError(
                f"{path} would hold {len(code):,} bytes of code, {len(code) - MAX_CODE:,} over the "
                f"limit of {MAX_CODE:,}; shorten the code, or light fewer --sprites"
            )
        changes = self._changes()
        if path.suffix.lower() == ".lua":
            return {path: code + to_bytes(self._as_text(path, changes))}
        chunks = self.chunks | changes
        if (PALETTE, 0) in changes:
            chunks = _spelled_out(self.chunks) | changes
        starts = range(0, len(code), BANK)
        for bank, start in zip(reversed(range(len(starts))), starts, strict=True):
            chunks[CODE, bank] = code[start : start + BANK]
        return {
            path: b"".join(
                bytes([bank << 5 | kind]) + (len(data) % BANK).to_bytes(3, "little") + data
                for (kind, bank), data in chunks.items()
                if data or kind == DEFAULTS
            )
        }

    def key(self) -> int:
        return self._most_named(_KEYED)

    def rest(self) -> bytes:
        chunks = _spelled_out(self.chunks)
        chunks |= {(TILES, 0): b"", (SPRITES, 0): b"", (LANGUAGE, 0): b""}
        chunks[PALETTE, 0] = chunks.get((PALETTE, 0), b"")[48:]
        parts = ((key, data.rstrip(b"\0")) for key, data in sorted(chunks.items()))
        notes = "".join(_DATA_LINE.sub("", self.text or "").split())
        return b"".join(bytes(key) + data for key, data in parts if data) + to_bytes(notes)

    def saved_as(self, path: Path) -> "TicCart":
        return self if path.suffix.lower() == ".lua" else replace(self, text=None)

    def reserved(self) -> set[int]:
        flags = self.chunks.get((FLAGS, 0), b"")
        maps = (set(data) for (kind, _), data in self.chunks.items() if kind == MAP)
        return {tile for tile, bits in enumerate(flags) if bits}.union(*maps)

    def cells(self) -> Ints:
        data = self.chunks.get((MAP, 0), b"")[: 240 * 136]
        rows = np.frombuffer(data + bytes(-len(data) % 240), np.uint8).reshape(-1, 240)
        return rows.astype(np.intp)

    def _changes(self) -> Chunks:
        found = _from_chunks("", self.chunks)
        changes = {}
        for kind, half in ((TILES, slice(128)), (SPRITES, slice(128, None))):
            if not np.array_equal(self.sheet[half], found.sheet[half]):
                changes[kind, 0] = unnibble(split(self.sheet[half])).rstrip(b"\0")
        if not np.array_equal(self.colors, found.colors):
            overlay = self.chunks.get((PALETTE, 0), b"")[48:]
            changes[PALETTE, 0] = self.colors.tobytes().ljust(48, b"\0") + overlay
        return changes

    def _as_text(self, path: Path, changes: Chunks) -> str:
        text = self.text
        if text is None:
            text = "" if self.code.endswith("\n") else self.newline
            changes = {(PALETTE, 0): self.colors.tobytes()} | _spelled_out(self.chunks) | changes
        tags = {section.kind: tag for tag, section in _SECTIONS.items()}
        for (kind, bank), data in sorted(changes.items()):
            if kind not in tags:
                raise RetrolightError(
                    f"{path} cannot hold the cart's chunk of type {kind}; write a .tic instead"
                )
            tag, size = f"{tags[kind]}{bank or ''}", _SECTIONS[tags[kind]].size
            data = data if kind in (PALETTE, LANGUAGE) else swapped(data)
            rows = (data[at : at + size].ljust(size, b"\0") for at in range(0, len(data), size))
            lines = [f"-- {n:03}:{row.hex()}" for n, row in enumerate(rows) if any(row)]
            block = self.newline.join([f"-- <{tag}>", *lines, f"-- </{tag}>"])
            text, count = re.subn(f"-- <{tag}>.*?-- </{tag}>", block, text, count=1, flags=re.S)
            if lines and not count:
                text += self.newline + block + self.newline
        return text


def read(path: Path) -> TicCart:
    """A .tic file or a Lua text cart."""
    data = read_bytes(path, MAX_BYTES)
    return (decode_text if path.suffix.lower() == ".lua" else decode)(str(path), data)


def blank() -> TicCart:
    """A cart with nothing in it."""
    return _from_chunks("", {(DEFAULTS, 0): b""})


def decode(name: str, data: bytes) -> TicCart:
    """A .tic file.

    >>> decode("dot.tic", bytes([TILES, 1, 0, 0, 0x70])).sheet[0, :3].tolist()
    [0, 7, 0]
    """
    damaged = RetrolightError(
        f"{name} is cut off or is not a TIC-80 cart; save it again from TIC-80 as a .tic"
    )
    chunks: Chunks = {}
    at = 0
    while at < len(data):
        bank, kind = divmod(data[at], 32)
        size = int.from_bytes(data[at + 1 : at + 3], "little") or BANK * (kind in (CODE, BINARY))
        at += 4 + size
        if at > len(data) or not 0 < kind <= LANGUAGE or (kind, bank) in chunks:
            raise damaged
        chunks[kind, bank] = data[at - size : at]
    code = b"".join(chunks.pop((CODE, bank), b"") for bank in reversed(range(8)))
    if (ZIPPED_CODE, 0) in chunks:
        try:  # Packers leave out the checksum, so read it as raw deflate.
            code = zlib.decompressobj(-15).decompress(chunks.pop((ZIPPED_CODE, 0))[2:], MAX_CODE)
        except zlib.error:
            raise damaged from None
    if not data:
        raise damaged
    return _from_chunks(to_text(code.partition(b"\0")[0]), chunks)


def decode_text(name: str, data: bytes) -> TicCart:
    """A text cart."""
    text = to_text(data)
    openings = list(_OPENING.finditer(text))
    if not openings:
        raise NotArt(f"{name} has no -- <TILES> section; save the cart from TIC-80 as {name}")
    chunks: Chunks = {}
    for opening in openings:
        tag, section = opening[1] + opening[2], _SECTIONS[opening[1]]
        end = text.find(f"-- </{tag}>", opening.end())
        key = section.kind, int(opening[2] or 0)
        if end < 0 or key in chunks:
            raise RetrolightError(f"{name} is cut off inside <{tag}>; copy or save it again")
        content = bytearray(section.rows * section.size)
        for line in filter(None, map(str.strip, text[opening.end() : end].splitlines())):
            row = _ROW.fullmatch(line)
            if not row or int(row[1]) >= section.rows or len(row[2]) > 2 * section.size:
                raise RetrolightError(
                    f"{name}: {line[:20]!r} is not a row of <{tag}>; mend the line, or save the "
                    "cart again from TIC-80"
                )
            start = int(row[1]) * section.size
            content[start : start + len(row[2]) // 2] = bytes.fromhex(row[2])
        packed = bytes(content).rstrip(b"\0")
        chunks[key] = packed if section.kind in (PALETTE, LANGUAGE) else swapped(packed)
    # The line end before the first section is not part of the code.
    code = text[: openings[0].start()].removesuffix("\n").removesuffix("\r")
    return _from_chunks(code, chunks, text[len(code) :])


def _from_chunks(code: str, chunks: Chunks, text: str | None = None) -> TicCart:
    halves = (chunks.get((kind, 0), b"")[:8192].ljust(8192, b"\0") for kind in (TILES, SPRITES))
    palette = _spelled_out(chunks).get((PALETTE, 0), b"")[:48].ljust(48, b"\0")
    colors = np.frombuffer(palette, np.uint8).reshape(16, 3)
    if not colors.any():  # a cart from before TIC-80 saved palettes
        colors = named_colors("db16")
    return TicCart(code, join(nibbles(b"".join(halves)), 16), colors, chunks, text)


def _spelled_out(chunks: Chunks) -> Chunks:
    """Chunks with each DEFAULTS replaced by what it stands for."""
    plain: Chunks = {}
    for (kind, bank), data in chunks.items():
        if kind == DEFAULTS:
            plain[PALETTE, bank] = named_colors("sweetie16").tobytes()
            plain.setdefault((WAVES, bank), _WAVES)
        else:
            plain[kind, bank] = data
    return plain
