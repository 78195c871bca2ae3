"""PICO-8 carts. A .p8 file is text in sections, and is changed by splicing that text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from retrolight.arrays import Indices, Ints, Pixels
from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes
from retrolight.formats.cart import p8code, p8png
from retrolight.formats.cart.base import (
    Cart,
    named_colors,
    nibbles,
    swapped,
    to_bytes,
    to_text,
    unnibble,
)

MAX_BYTES = 1 << 20

_HEADER = "pico-8 cartridge // http://www.pico-8.com\nversion {}\n"
_SECTION = re.compile(r"^__([\w:]+)__[ \t]*(?:\r?\n|\Z)", re.MULTILINE)
_KEYED = re.compile(r"\bpalt\s*\(\s*([1-9]\d?)\s*,\s*true\s*\)")
_DIGITS = "0123456789abcdefghijklmnopqrstuv"  # a label has 32 colours
# Each section's rows, and the digits in a row.
_SHAPES = {
    "gfx": (128, 128),
    "label": (128, 128),
    "gff": (2, 256),
    "map": (32, 256),
    "sfx": (64, 168),
    "music": (64, 10),
}
_MAP, _FLAGS, _MUSIC, _SFX = 0x2000, 0x3000, 0x3100, 0x3200


@dataclass(frozen=True, eq=False)
class P8Cart(Cart):
    """A PICO-8 cart, held as the text of its .p8 file."""

    console = "PICO-8"
    endings = (".p8", ".p8.png")

    text: str
    rows: dict[str, list[str]]
    """The digits of each section of data, with every row full."""
    picture: Pixels | None = None
    """The picture of the cartridge, if it was read from a .p8.png."""

    @property
    def newline(self) -> str:
        return "\r\n" if self.text.partition("\n")[0].endswith("\r") else "\n"

    @property
    def first_line(self) -> int:
        start, _ = _spans(self.text).get("lua", (0, 0))
        return 1 + self.text.count("\n", 0, start) * (self.picture is None)

    def encode(self, path: Path) -> dict[Path, bytes]:
        if path.suffix.lower() == ".png":
            if re.search(r"^\s*#include\s", self.code, re.MULTILINE):
                raise RetrolightError(
                    f"{path} cannot hold code that uses #include; write a .p8 and save it as "
                    ".p8.png in PICO-8"
                )
            version = re.search(r"^version (\d{1,3})\b", self.text, re.MULTILINE)
            code = p8code.to_p8scii(self.code.replace(self.newline, "\n").removesuffix("\n"))
            label = _label(self.rows["label"])
            content = p8png.Content(self.memory(), code, label, int(version[1]) if version else 0)
            return {path: p8png.encode(str(path), content, self.picture)}
        text = self.text
        fresh = _hex_rows(swapped(unnibble(self.sheet)), 64)
        if fresh != self.rows["gfx"]:
            start, end = _spans(text).get("gfx", (0, 0))
            found = len(text[start:end].split())
            kept = max(found, len(_trimmed(fresh, _blank("gfx"))))
            text = self._splice(text, "gfx", "".join(row + self.newline for row in fresh[:kept]))
        return {path: to_bytes(self._splice(text, "lua", self.code))}

    def key(self) -> int:
        # Unless the game makes black opaque, black is the key, and any other palt() is a one-off.
        opaque_black = "palt(0,false)" in "".join(self._uncommented.split())
        return self._most_named(_KEYED) if opaque_black else 0

    def rest(self) -> bytes:
        notes = (
            f"{name} {' '.join(self.text[start:end].split())}"
            for name, (start, end) in sorted(_spans(self.text).items())
            if name not in ("lua", *_SHAPES)  # such as __meta:title__
        )
        return self.memory()[_MAP:] + to_bytes("".join([*self.rows["label"], *notes]))

    def saved_as(self, path: Path) -> "P8Cart":
        if path.suffix.lower() != ".png":
            return self
        return replace(self, text=self.text[: min(_spans(self.text).values())[0]])

    def reserved(self) -> set[int]:
        memory = self.memory()
        flagged = {tile for tile, flags in enumerate(memory[_FLAGS:_MUSIC]) if flags}
        lower = b"".join(memory[tile * 32 : tile * 32 + 32] for tile in self.foreign())
        return {*memory[_MAP:_FLAGS], *lower, *flagged}

    def cells(self) -> Ints:
        # Each row of tiles in the lower half of the sheet is also four rows of the map.
        lower = np.frombuffer(unnibble(self.sheet[64:]), np.uint8).reshape(8, -1)
        lower = lower * np.isin(np.arange(128, 256, 16), list(self.foreign()))[:, None]
        upper = np.frombuffer(bytes.fromhex("".join(self.rows["map"])), np.uint8)
        cells = np.concatenate([upper, lower.ravel()]).astype(np.intp).reshape(64, 128)
        return np.where(cells == 0, -1, cells)  # map() does not draw sprite 0

    def shared_tiles(self) -> set[int]:
        return set(range(128, 256))  # they are also rows 32 to 63 of the map

    def foreign(self) -> set[int]:
        rows = (row for row in range(8, 16) if _is_map_data(self.sheet[row * 8 : row * 8 + 8]))
        return {row * 16 + column for row in rows for column in range(16)}

    def _splice(self, text: str, name: str, body: str) -> str:
        spans = _spans(text)
        if name in spans:
            start, end = spans[name]
            before = text[:start]
        else:
            start = end = spans["lua"][1] if "lua" in spans else len(text)
            before = self._ended(text[:start]) + f"__{name}__"
        return self._ended(before) + (self._ended(body) if text[end:] else body) + text[end:]

    def _ended(self, text: str) -> str:
        return text + self.newline if text and not text.endswith("\n") else text

    def memory(self) -> bytes:
        """The 0x4300 bytes that the console loads."""
        music = bytes(
            byte & 127 | (int(row[:2], 16) >> channel & 1) << 7
            for row in self.rows["music"]
            for channel, byte in enumerate(bytes.fromhex(row[2:]))
        )
        sfx = b"".join(
            b"".join(_note(row[at : at + 5]) for at in range(8, 168, 5)) + bytes.fromhex(row[:8])
            for row in self.rows["sfx"]
        )
        plain = bytes.fromhex("".join(self.rows["map"] + self.rows["gff"]))
        return unnibble(self.sheet) + plain + music + sfx


def read(path: Path) -> P8Cart:
    """A .p8 or .p8.png file."""
    if path.suffix.lower() != ".png":
        return decode(str(path), to_text(read_bytes(path, MAX_BYTES)))
    content, picture = p8png.read(path)
    return decode(str(path), _as_text(content), picture)


def blank() -> P8Cart:
    """A cart with nothing in it."""
    return decode("a new cart", _HEADER.format(42) + "__lua__\n__gfx__\n")


def decode(name: str, text: str, picture: Pixels | None = None) -> P8Cart:
    """The text of a .p8 file.

    >>> decode("dot.p8", "pico-8 cartridge\\n__gfx__\\n07\\n").sheet[0, :3].tolist()
    [0, 7, 0]
    """
    spans = _spans(text)
    if not text.removeprefix("\ufeff").startswith("pico-8 cartridge") or not spans:
        raise RetrolightError(f"{name} is not a whole PICO-8 cart; save it again from PICO-8")
    rows = {section: _rows(name, text, section, *spans.get(section, (0, 0))) for section in _SHAPES}
    sheet = nibbles(swapped(bytes.fromhex("".join(rows["gfx"])))).reshape(128, 128)
    start, end = spans.get("lua", (0, 0))
    return P8Cart(text[start:end], sheet, named_colors("pico8"), text, rows, picture)


def _is_map_data(band: Indices) -> bool:
    """Whether a row of tiles holds cells of the map and not art.

    In art a pixel is most like those that touch it. A cell of the map is two pixels wide, and a row
    of cells is two rows of pixels, so there a pixel is most like those two steps away.
    """
    drawn = int(np.count_nonzero(band))

    def alike(down: int, across: int) -> int:
        first = band[: len(band) - down, : band.shape[1] - across]
        return int(np.count_nonzero((first > 0) & (first == band[down:, across:])))

    # Diagonal neighbours count as near, so that dithered art is not taken for a map.
    near, far = alike(0, 1) + alike(1, 1), alike(0, 2) + alike(2, 0)
    return drawn >= 16 and (near < 0.4 * far or near + alike(1, 0) < 0.1 * drawn)


def _spans(text: str) -> dict[str, tuple[int, int]]:
    heads = list(_SECTION.finditer(text))
    ends = [*(head.start() for head in heads), len(text)][1:]
    return {head[1]: (head.end(), end) for head, end in zip(heads, ends, strict=True)}


def _rows(name: str, text: str, section: str, start: int, end: int) -> list[str]:
    count, width = _SHAPES[section]
    lines = text[start:end].lower().split("\n")
    if 0 < len(lines[-1].replace(" ", "").strip()) < width:
        raise RetrolightError(f"{name} is cut off inside __{section}__; copy or save it again")
    rows = []
    for number, line in enumerate(lines, text.count("\n", 0, start) + 1):
        row = "".join(line.split())
        if row.strip(_DIGITS[: 32 if section == "label" else 16]) or len(row) > width:
            raise RetrolightError(
                f"{name}, line {number}: a row of __{section}__ must be {width} hex digits; "
                "mend the line, or save the cart again from PICO-8"
            )
        if row:
            rows.append(row.ljust(width, "0"))
    return rows[:count] + _blank(section)[len(rows) :]


def _blank(section: str) -> list[str]:
    """What PICO-8 assumes for the rows that a file leaves out."""
    count, width = _SHAPES[section]
    if section == "sfx":
        return [f"00{16 if number else 1:02x}".ljust(width, "0") for number in range(count)]
    return ["0041424344" if section == "music" else "0" * width] * count


def _trimmed(rows: list[str], blanks: list[str]) -> list[str]:
    return rows[: max((n + 1 for n, row in enumerate(rows) if row != blanks[n]), default=0)]


def _as_text(content: p8png.Content) -> str:
    memory = content.memory
    sections = {
        "gfx": _hex_rows(swapped(memory[:_MAP]), 64),
        "label": ["".join(_DIGITS[colour] for colour in row) for row in content.label.tolist()],
        "gff": _hex_rows(memory[_FLAGS:_MUSIC], 128),
        "map": _hex_rows(memory[_MAP:_FLAGS], 128),
        "sfx": [_sfx_row(sound) for sound in _chunks(memory[_SFX:], 68)],
        "music": [_music_row(pattern) for pattern in _chunks(memory[_MUSIC:_SFX], 4)],
    }
    lines = [_HEADER.format(content.version) + "__lua__", p8code.from_p8scii(content.code)]
    for section, rows in sections.items():
        if kept := _trimmed(rows, _blank(section)):
            if section == "music":
                kept = [f"{row[:2]} {row[2:]}" for row in kept]
            lines += [f"__{section}__", *(rows if section == "label" else kept)]
    return "\n".join(lines) + "\n"


def _label(rows: list[str]) -> Indices:
    return np.array([[int(digit, 32) for digit in row] for row in rows], np.uint8)


def _note(digits: str) -> bytes:
    # From the low bit: pitch (6), waveform (3), volume (3), effect (3), custom instrument (1).
    pitch, wave, volume, effect = int(digits[:2], 16), *(int(digit, 16) for digit in digits[2:])
    bits = pitch & 63 | (wave & 7) << 6 | (volume & 7) << 9 | (effect & 7) << 12 | wave >> 3 << 15
    return bits.to_bytes(2, "little")


def _sfx_row(sound: bytes) -> str:
    return sound[64:].hex() + "".join(
        f"{bits & 63:02x}{bits >> 6 & 7 | bits >> 15 << 3:x}{bits >> 9 & 7}{bits >> 12 & 7}"
        for bits in np.frombuffer(sound[:64], "<u2").tolist()
    )


def _music_row(pattern: bytes) -> str:
    flags = sum(byte >> 7 << channel for channel, byte in enumerate(pattern))
    return bytes([flags, *(byte & 127 for byte in pattern)]).hex()


def _hex_rows(data: bytes, size: int) -> list[str]:
    return [chunk.hex() for chunk in _chunks(data, size)]


def _chunks(data: bytes, size: int) -> Iterable[bytes]:
    return (data[at : at + size] for at in range(0, len(data), size))
