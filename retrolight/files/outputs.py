"""Write files without ever replacing someone's work.

Every file that retrolight writes is sealed with a digest of its content, so it can tell its own
untouched output from a file that an artist made or edited. A PNG or GIF carries the seal inside;
other files are listed in a hidden ledger in their folder.
"""

import hashlib
import os
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes, write_bytes

MAX_BYTES = 1 << 28
LEDGER = ".retrolight-written"

_LABEL = b"retrolight seal 1\0"


def write_outputs(
    files: Mapping[Path, bytes], inputs: Iterable[Path] = (), force: bool = False
) -> None:
    """Write each file whole, or none if one is an input or (without `force`) someone's work."""
    check_apart(files, inputs)
    for path in filter(os.path.exists, files):
        if not force and not is_ours(path):
            raise RetrolightError(
                f"{path} was not written by retrolight, or has been edited since; choose another "
                "place with -o, or replace it with --force"
            )
    for path, data in files.items():
        if _trailer(data):
            write_bytes(path, seal(data))
        else:
            # The ledger first, and keeping the old entry: an interruption leaves either file ours.
            old = [_entry(path, read_bytes(path, MAX_BYTES))] if is_ours(path) else []
            name = _entry(path, data).partition(b" ")[2]
            others = [line for line in _ledger(path) if line.partition(b" ")[2] != name]
            lines = dict.fromkeys([*others, *old, _entry(path, data)])
            write_bytes(path.with_name(LEDGER), b"\n".join(lines) + b"\n")
            write_bytes(path, data)


def check_apart(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse an output that is an input, under whatever name."""
    sources = list(filter(os.path.exists, inputs))
    for path in filter(os.path.exists, outputs):
        if any(map(path.samefile, sources)):
            raise RetrolightError(f"{path} is an input; choose another place with -o")


def is_ours(path: Path) -> bool:
    """Whether retrolight wrote this file, and nothing has changed it since."""
    if not path.is_file():
        return False
    data = read_bytes(path, MAX_BYTES)
    return is_sealed(data) or _entry(path, data) in _ledger(path)


def seal(data: bytes) -> bytes:
    """A PNG or GIF file with a digest of itself as its last block, which viewers ignore."""
    end = len(data) - _trailer(data)
    return data[:end] + _block(data[:end]) + data[end:]


def is_sealed(data: bytes) -> bool:
    """Whether this is a PNG or GIF file just as `seal` made it."""
    end = len(data) - _trailer(data)
    start = end - len(_block(data[:4]))
    return end < len(data) and data[start:end] == _block(data[:start])


def _trailer(data: bytes) -> int:
    """The length of the block that must come last; 0 for files that cannot carry a seal."""
    return {b"\x89PNG": 12, b"GIF8": 1}.get(data[:4], 0)


def _block(body: bytes) -> bytes:
    text = _LABEL + _digest(body)
    if body.startswith(b"GIF8"):
        return b"\x21\xfe" + bytes([len(text)]) + text + b"\0"  # a comment extension
    return len(text).to_bytes(4) + b"tEXt" + text + zlib.crc32(b"tEXt" + text).to_bytes(4)


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest()[:32].encode()


def _entry(path: Path, data: bytes) -> bytes:
    return _digest(data) + b" " + os.fsencode(path.name)


def _ledger(path: Path) -> list[bytes]:
    ledger = path.with_name(LEDGER)
    return read_bytes(ledger, MAX_BYTES).splitlines() if ledger.is_file() else []
