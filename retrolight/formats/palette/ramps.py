"""The ramp file: a palette with each colour's steps, for an artist to edit.

Version 2 adds the `art` lines of a picture's own colours. A file without them is written as
version 1, which older releases can read.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from retrolight.formats.palette.text import Line, hex_color

VERSION = 2

_TITLE = "retrolight ramps"
_COLUMNS = "; colour darker   lighter"
_PREAMBLE = f"""\
; One colour a line, in palette order, with the colours it turns into in shadow and in light.
; A step to the colour itself ends the ramp, and "auto" lets retrolight choose.
; Add "locked" to a line and pixels of that colour never change.
;
{_COLUMNS}
"""
_ART_PREAMBLE = """;
; Measured in the picture, and not for editing: the steps that were derived for each colour, and
; how many thousandths of its border it shares with each other colour.
"""
_BORDER = re.compile(r"#([0-9a-f]{6}):([0-9]{1,3}|1000)")


class Row(NamedTuple):
    """One colour and its steps, as RGB bytes. A step that is None is to be derived."""

    color: bytes
    darker: bytes | None
    lighter: bytes | None
    locked: bool


class ArtRow(NamedTuple):
    """What a picture says about one of its colours."""

    color: bytes
    darker: bytes | None
    lighter: bytes | None
    """The steps that were derived from the picture, or None where an artist has replaced one."""
    borders: dict[bytes, int]
    """The thousandths of this colour's border that it shares with each other colour."""


def is_ramp_file(rows: list[Line]) -> bool:
    """Whether these are the lines of a ramp file, even one that has lost its title."""
    return any(" ".join(_words(line)[:2]) == _TITLE or line.text == _COLUMNS for line in rows)


def decode(rows: list[Line]) -> tuple[dict[Line, Row], list[ArtRow]]:
    """Each colour, under the line that it came from, and the `art` lines."""
    title, *body = [line for line in rows if _words(line)] or rows
    if " ".join(_words(title)) not in (f"{_TITLE} {n}" for n in range(1, VERSION + 1)):
        raise title.error(f'expected "{_TITLE} 1" first; add it, or upgrade if the file is newer')
    art = {line: _art_row(line) for line in body if _words(line)[0] == "art"}
    return {line: _row(line) for line in body if line not in art}, list(art.values())


def encode(rows: Iterable[Row], art: Sequence[ArtRow] = ()) -> bytes:
    """A ramp file.

    >>> encode([Row(b"\\0\\0\\0", b"\\0\\0\\0", None, True)]).splitlines()[-1]
    b'#000000  #000000  auto  locked  ; 0'
    """
    body = ""
    for number, row in enumerate(rows):
        words = [f"#{color.hex()}" if color else "auto" for color in row[:3]]
        body += "  ".join([*words, *["locked"] * row.locked, f"; {number}\n"])
    if art:
        body += _ART_PREAMBLE
    for measured in art:
        words = [f"#{color.hex()}" if color else "edited" for color in measured[:3]]
        borders = [f"#{color.hex()}:{share}" for color, share in measured.borders.items()]
        body += " ".join(["art", *words, *borders]) + "\n"
    return f"{_TITLE} {VERSION if art else 1}\n{_PREAMBLE}{body}".encode()


def _words(line: Line) -> list[str]:
    # `# ` starts a comment too: it is what most people try first.
    return re.split(r";|#(?:\s|$)", line.text)[0].lower().replace(",", " ").split()


def _row(line: Line) -> Row:
    words = _words(line)
    locked = words[-1] == "locked"
    words = words[:-1] if locked else words
    if len(words) not in (1, 3):
        raise line.error("expected a colour, its darker colour, its lighter one and maybe 'locked'")
    for place, word in enumerate(words):
        if not hex_color(word) and not (place and word == "auto"):
            raise line.error(f"{word[:40]!r} is not a colour; write six hex digits, as #ff004d")
    color, darker, lighter = map(hex_color, [*words, "auto", "auto"][:3])
    assert color
    return Row(color, darker, lighter, locked)


def _art_row(line: Line) -> ArtRow:
    words = _words(line)[1:]
    color, darker, lighter = map(hex_color, [*words, "", "", ""][:3])
    steps = [word for word in words[1:3] if hex_color(word) or word == "edited"]
    borders = [match for word in words[3:] if (match := _BORDER.fullmatch(word))]
    if not color or len(steps) != 2 or len(borders) != len(words) - 3:
        raise line.error("this 'art' line is damaged; delete it, or write the file again")
    return ArtRow(color, darker, lighter, {bytes.fromhex(m[1]): int(m[2]) for m in borders})
