"""The ramp file: a palette with each colour's steps, for an artist to edit."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from retrolight.formats.palette.text import Line, hex_color

VERSION = 1

_TITLE = "retrolight ramps"
_COLUMNS = "; colour darker   lighter"
_PREAMBLE = f"""{_TITLE} {VERSION}
; One colour a line, in palette order, with the colours it turns into in shadow and in light.
; A step to the colour itself ends the ramp, and "auto" lets retrolight choose.
; Add "locked" to a line and pixels of that colour never change.
;
{_COLUMNS}
"""


class Row(NamedTuple):
    """One colour and its steps, as RGB bytes. A step that is None is to be derived."""

    color: bytes
    darker: bytes | None
    lighter: bytes | None
    locked: bool


def is_ramp_file(rows: list[Line]) -> bool:
    """Whether these are the lines of a ramp file, even one that has lost its title."""
    return any(" ".join(_words(line)[:2]) == _TITLE or line.text == _COLUMNS for line in rows)


def decode(rows: list[Line]) -> dict[Line, Row]:
    """Each colour, under the line that it came from."""
    title, *body = [line for line in rows if _words(line)] or rows
    if _words(title) != f"{_TITLE} {VERSION}".split():
        raise title.error(
            f'expected "{_TITLE} {VERSION}" first; add it, or upgrade if the file is newer'
        )
    return {line: _row(line) for line in body}


def encode(rows: Iterable[Row]) -> bytes:
    """A ramp file.

    >>> encode([Row(b"\\0\\0\\0", b"\\0\\0\\0", None, True)]).splitlines()[-1]
    b'#000000  #000000  auto  locked  ; 0'
    """
    body = ""
    for number, row in enumerate(rows):
        words = [f"#{color.hex()}" if color else "auto" for color in row[:3]]
        body += "  ".join([*words, *["locked"] * row.locked, f"; {number}\n"])
    return (_PREAMBLE + body).encode()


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
