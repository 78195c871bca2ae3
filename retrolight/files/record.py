"""The record of a file that retrolight wrote: what was in it, which command made it, and from what.

The record of art/hero_n.png is art/.retrolight/hero_n.png.json. It is kept outside the file since
editors and optimisers drop what they do not know, and each file has its own so that neither two
jobs nor two git branches ever change the same record. A map also carries a copy of its record, so
that a game can ship it alone.
"""

import json
import os
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes

FOLDER = ".retrolight"
VERSION = 1
MAX_BYTES = 1 << 24

_KEYWORD = b"retrolight record"
_AFTER_HEADER = 33  # bytes of a PNG's signature and its first chunk


@dataclass(frozen=True)
class Record:
    """What is known about a file. Those written by retrolight 0.1 leave most of it empty."""

    command: str = ""
    source: str = ""
    """The way from the file's folder to what it was made from."""
    source_digest: str = ""
    content: str = ""
    """The `content_digest` of the file as it was written."""
    exact: str = ""
    """The digest of its bytes. If they match, there is no need to decode it."""
    previous: str = ""
    """The content that it replaced, which is still there if the job was interrupted."""
    merged: bool = False
    """Whether someone's edits were carried into it, so that it cannot simply be made again."""
    details: dict[str, Any] = field(default_factory=dict)
    """Whatever else the command wants to remember."""

    def encode(self) -> bytes:
        """The record as a JSON file."""
        filled = {name: value for name, value in vars(self).items() if value}
        return json.dumps({"version": VERSION, **filled}).encode() + b"\n"


def place(path: Path) -> Path:
    """Where the record of a file is kept.

    >>> place(Path("art/hero_n.png")).as_posix()
    'art/.retrolight/hero_n.png.json'
    """
    return path.parent / FOLDER / f"{path.name}.json"


def stored(path: Path) -> Record | None:
    """The record that is kept beside a file."""
    file = place(path)
    return _decode(path, read_bytes(file, MAX_BYTES)) if os.path.isfile(file) else None  # noqa: PTH113


def embedded(path: Path, data: bytes) -> Record | None:
    """The copy of its record that a PNG file carries."""
    return _decode(path, text) if (text := png_text(data, _KEYWORD)) else None


def embed(png: bytes, record: Record) -> bytes:
    """A PNG file with a copy of its record, in a text chunk that viewers ignore."""
    chunk = b"tEXt" + _KEYWORD + b"\0" + record.encode()
    whole = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    return png[:_AFTER_HEADER] + whole + png[_AFTER_HEADER:]


def png_text(data: bytes, keyword: bytes) -> bytes | None:
    """The text that a PNG file holds under a keyword."""
    start = data.find(label := b"tEXt" + keyword + b"\0", 4)
    if start < 0:
        return None
    return data[start + len(label) : start + 4 + int.from_bytes(data[start - 4 : start])]


def _decode(path: Path, text: bytes) -> Record | None:
    """A damaged record, as a git conflict leaves, is no record: the file is then someone else's."""
    try:
        values = dict(json.loads(text))
        version, record = values.pop("version"), None
        if version == VERSION:
            record = Record(**values)
        elif version > VERSION:
            raise RetrolightError(f"{path} was written by a later retrolight; upgrade")
    except RetrolightError:
        raise
    except (KeyError, RecursionError, TypeError, ValueError):
        return None
    blank = Record()
    typed = all(type(value) is type(getattr(blank, name, None)) for name, value in values.items())
    return record if typed else None
