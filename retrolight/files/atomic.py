"""Reading and writing whole files, with errors an artist can act on."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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


def real(path: Path) -> Path:
    """The absolute path of the file that a path leads to, whether or not it exists yet."""
    return Path(os.path.realpath(path))


def relative_name(path: Path, folder: Path) -> str:
    """How a file that is stored in a folder names another file, on any system.

    >>> relative_name(Path("art/hero.png"), real(Path("build")))
    '../art/hero.png'
    """
    target = real(path)
    with suppress(ValueError):  # it is on another Windows drive
        target = Path(os.path.relpath(target, folder))
    return target.as_posix()


def reachable(path: Path) -> Path:
    """The path as it was typed, unless it goes through a folder that is not there.

    With no build/, `build/../art` does not exist until something makes that folder. A check on it
    would find nothing, and the write that follows would land in art/.
    """
    return real(path) if ".." in path.parts and not os.path.lexists(path) else path


def write_bytes(path: Path, data: bytes) -> None:
    """Replace a file whole or not at all. It asks nobody: commands use `write_outputs` instead."""
    target = real(path)
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    with writing(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            write_draft(draft, data, target)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_draft(draft: Path, data: bytes, target: Path, flush: bool = True) -> None:
    """Put data on disk, with the permissions of the file that it is going to replace."""
    with draft.open("xb") as file:
        file.write(data)
        if flush:
            file.flush()
            os.fsync(file.fileno())
    with suppress(OSError):  # there is no such file yet, or the disk has no permissions
        shutil.copymode(target, draft)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure of the system into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise RetrolightError(
            f"cannot write {path}: {error.strerror}; choose another place with -o"
        ) from error
