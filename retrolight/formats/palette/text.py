"""Palettes saved as text: hex lists (.hex, .pyxpal, Paint.NET .txt), GIMP .gpl and JASC .pal."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from retrolight.arrays import Colors
from retrolight.errors import RetrolightError

_HEX = re.compile(r"(?:#|0x)?([0-9a-f]{6})", re.IGNORECASE)
_HEX_WORD = re.compile(r"(?:#|0x)?([0-9a-f]{6}|[0-9a-f]{8})")
_COMMENT = re.compile(r";|//|#(?![0-9a-f]\w{2,8}$)")  # but `#ff004` is a slip, not a comment
_DECIMAL_ROW = re.compile(r"(\d{1,3})\s+(\d{1,3})\s+(\d{1,3})(?!\S)")
_PADDED_SIZES = (96, 256)  # Paint.NET, JASC and Adobe files are filled up to these with one colour
_REAL_REPEATS = 16  # a run no longer than this is part of the palette: VGA ends in 8 blacks


class Line(NamedTuple):
    """A line of a text file that is not blank."""

    file: str
    number: int
    text: str

    def error(self, message: str) -> RetrolightError:
        """A complaint that says where."""
        return RetrolightError(f"{self.file}, line {self.number}: {message}")


def lines(name: str, text: str) -> list[Line]:
    """The lines that hold anything, without their surrounding spaces."""
    rows = enumerate(re.split(r"\r\n?|\n", text), 1)
    return [Line(name, number, row.strip()) for number, row in rows if row.strip()]


def hex_color(word: str) -> bytes | None:
    """The red, green and blue of a word such as `#ff004d`, if it is one.

    >>> list(hex_color("#FF004D"))
    [255, 0, 77]
    """
    match = _HEX.fullmatch(word)
    return bytes.fromhex(match[1]) if match else None


def decode(rows: list[Line]) -> Colors:
    """A palette's colours in order. The first line tells the formats apart.

    >>> decode(lines("fire.gpl", "GIMP Palette\\n255 163 0 orange")).tolist()
    [[255, 163, 0]]
    """
    reader = _READERS.get(rows[0].text.lower(), _hex_list) if rows else _hex_list
    colors = without_padding(list(reader(rows)))
    return np.frombuffer(b"".join(colors), np.uint8).reshape(-1, 3)


def without_padding(colors: list[bytes]) -> list[bytes]:
    """A palette without the long run of one colour that fills it up to a format's fixed size."""
    if len(colors) not in _PADDED_SIZES or len(set(colors[-_REAL_REPEATS - 1 :])) > 1:
        return colors
    filler, kept = colors[-1], list(colors)
    while kept and kept[-1] == filler:
        kept.pop()
    return kept if filler in kept else [*kept, filler]


def _hex_list(rows: list[Line]) -> Iterator[bytes]:
    values: list[bytes] = []
    for line in rows:
        text = line.text.lower()
        words = [_HEX_WORD.fullmatch(word) for word in re.findall(r"[^\s,:]+", text.split(";")[0])]
        if words and words[0]:
            # A row of colours, or one colour and then its name.
            values += [bytes.fromhex(w[1]) for w in (words if all(words) else words[:1]) if w]
        elif not _COMMENT.match(text):
            raise line.error(f"{line.text[:40]!r} is not a colour; write six hex digits, as ff004d")
    # Paint.NET puts alpha first and CSS puts it last: it is the end that is mostly opaque.
    first = sum((value[0] == 255) - (value[3] == 255) for value in values if len(value) == 4) >= 0
    return (value[-3:] if first else value[:3] for value in values)


def _gimp(rows: list[Line]) -> Iterator[bytes]:
    for line in rows[1:]:
        if not line.text.lower().startswith(("#", "name:", "columns:", "channels:")):
            yield _decimal(line)


def _jasc(rows: list[Line]) -> Iterator[bytes]:
    if len(rows) < 3 or rows[2].text != str(len(rows) - 3):
        raise rows[:3][-1].error(
            f"the count does not match the {len(rows[3:])} colours that follow; save the file again"
        )
    return map(_decimal, rows[3:])


def _decimal(line: Line) -> bytes:
    match = _DECIMAL_ROW.match(line.text)
    if not match or max(map(int, match.groups())) > 255:
        raise line.error(f"{line.text[:40]!r} is not a colour; write three numbers from 0 to 255")
    return bytes(map(int, match.groups()))


_READERS = {"gimp palette": _gimp, "jasc-pal": _jasc}
