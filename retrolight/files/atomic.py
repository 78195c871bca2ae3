"""Reading and writing whole files, with errors an artist can act on."""

import os
import secrets
from pathlib import Path

from retrolight.errors import RetrolightError


def read_bytes(path: Path, limit: int) -> bytes:
    """The content of a file of at most `limit` bytes."""
    try:
        with path.open("rb") as file:
            # read(n) reserves n bytes at once, so ask for no more than is there.
            data = file.read(min(os.fstat(file.fileno()).st_size or limit, limit) + 1)
    except OSError as error:
        raise RetrolightError(f"cannot read {path}: {error.strerror}; check the path") from error
    if len(data) > limit:
        raise RetrolightError(f"{path} is over {limit:,} bytes; check that it is the right file")
    return data


def write_bytes(path: Path, data: bytes) -> None:
    """Write a file whole or not at all, making its folder if need be."""
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise RetrolightError(
            f"cannot write {path}: {error.strerror}; choose another place with -o"
        ) from error
