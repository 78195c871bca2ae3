"""Read what retrolight 0.1 noted about its files, and give it the form of today's record.

It sealed a PNG or GIF with a digest in its last block, and listed other files in a ledger in their
folder. A map held its provenance in a text chunk, and a Godot folder named its art in `.source`.
"""

import json
import os
from pathlib import Path
from typing import Any

from retrolight.files.atomic import read_bytes
from retrolight.files.content import PNG, digest, plain_text
from retrolight.files.record import MAX_BYTES, Record, png_text

_SEAL = b"retrolight seal 1\0"
_LEDGER = ".retrolight-written"


def find(path: Path, data: bytes) -> Record | None:
    """The record of a file from 0.1. Its `exact` digest matches unless the file was changed."""
    listed = [
        line[:32].decode("latin-1")
        for line in _beside(path, _LEDGER).splitlines()
        if line[33:] == os.fsencode(path.name)
    ]
    intact = _is_sealed(data) or any(digest([form]) in listed for form in (data, plain_text(data)))
    details = provenance(data)
    if not (intact or listed or details):
        return None
    return Record(
        command="bake" if "art" in details else "",
        source=str(details.get("source", "")) or os.fsdecode(_beside(path, ".source")),
        exact=digest([data]) if intact else "",
        details=details,
    )


def _is_sealed(data: bytes) -> bool:
    # The bytes of the seal's block before its label, and those of the file after its digest.
    before, after = (8, 16) if data.startswith(PNG) else (3, 2)
    start = len(data) - after - 32 - len(_SEAL)
    if start < before or not data.startswith(_SEAL, start):
        return False
    return data[-after - 32 : -after] == digest([data[: start - before]]).encode()


def provenance(data: bytes) -> dict[str, Any]:
    """What a map says about how it was made; empty if it is not a map from 0.1."""
    try:
        return dict(json.loads(png_text(data, b"retrolight") or "")) if data[:4] == PNG else {}
    except (RecursionError, TypeError, ValueError):
        return {}


def _beside(path: Path, name: str) -> bytes:
    file = path.with_name(name)
    return read_bytes(file, MAX_BYTES) if file.is_file() else b""
