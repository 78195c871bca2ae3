"""Whose file is this: ours or someone else's, edited or not, and made from which source?"""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from retrolight.files import legacy, record
from retrolight.files.atomic import reachable, read_bytes, real
from retrolight.files.content import PNG, content_digest, digest, plain_text
from retrolight.files.record import Record

MAX_BYTES = 1 << 28


@dataclass(frozen=True, eq=False)
class Existing:
    """A file as it is now, with what is on record about it."""

    path: Path
    data: bytes

    @classmethod
    def read(cls, path: Path) -> "Existing | None":
        """The file at a path, or None if there is none."""
        target = reachable(path)
        return cls(path, read_bytes(target, MAX_BYTES)) if os.path.isfile(target) else None  # noqa: PTH113

    @cached_property
    def record(self) -> Record | None:
        """The record that describes it; failing that, that of the file it was before an edit."""
        path, beside = self._real, self._beside
        if beside and beside.exact == self._exact:
            return beside
        inside = record.embedded(path, self.data) if self.data.startswith(PNG) else None
        known = [each for each in (beside, inside, legacy.find(path, self.data)) if each]
        return next(filter(self._is_described_by, known), known[0] if known else None)

    @cached_property
    def as_recorded(self) -> bool:
        """Whether it holds what its record says was written."""
        return self.record is not None and self._is_described_by(self.record)

    @cached_property
    def edited(self) -> bool:
        """Whether someone else made it, or has changed its content since retrolight wrote it."""
        return not (self.as_recorded or (self.record and self.record.previous == self.content))

    @property
    def replaceable(self) -> bool:
        """Whether everything in it is retrolight's, and so could be made again."""
        return not (self.edited or (self.record and self.record.merged))

    @cached_property
    def content(self) -> str:
        """Its `content_digest`."""
        known = self._beside
        return known.content if known and known.exact == self._exact else content_digest(self.data)

    @property
    def source(self) -> Path | None:
        """Where the file that it was made from was at the time."""
        if not (self.record and self.record.source) or "\0" in self.record.source:
            return None
        return Path(os.path.normpath(self._real.parent / self.record.source))

    @cached_property
    def _real(self) -> Path:
        return real(self.path)

    @cached_property
    def _beside(self) -> Record | None:
        return record.stored(self._real)

    @cached_property
    def _exact(self) -> str:
        return digest([self.data])

    def _is_described_by(self, known: Record) -> bool:
        return known.exact == self._exact or (known.content != "" and known.content == self.content)


@dataclass(frozen=True)
class Owner:
    """What a file is written for. Only the same owner may write it again without `force`."""

    command: str
    """As the user would type it, such as "export --to godot"."""
    source: Path | None = None

    @cached_property
    def source_digest(self) -> str:
        """Of the source's bytes, by which it is known again after a move."""
        found = self.source and Existing.read(self.source)
        return digest([plain_text(found.data)]) if found else ""

    def made(self, file: Existing) -> bool:
        """Whether a file came from this source, as far as its record tells.

        Art that is no longer where the record says has moved, and is known by its name or by its
        content. A file that is exported onto itself is its own source.
        """
        then = file.source
        if then is None or file.record is None or self.source is None:
            return True
        if os.path.isfile(then):  # noqa: PTH113
            return is_same_file(self.source, then) or is_same_file(self.source, file.path)
        return (
            then.name == real(self.source).name
            or is_same_file(self.source, file.path)
            or (self.source_digest != "" and self.source_digest == file.record.source_digest)
            or not file.record.content  # 0.1 kept no digest of the source
        )


def details_of(output: Path, owner: Owner) -> dict[str, Any]:
    """What the same command noted when it last wrote this output from the same source."""
    old = Existing.read(output)
    if old and old.record and old.record.command == owner.command and owner.made(old):
        return old.record.details
    return {}


def is_same_file(one: Path, other: Path) -> bool:
    """Whether two paths lead to one existing file, by whatever links or spelling."""
    try:
        return real(one).samefile(real(other))
    except OSError:
        return False


def is_ours(path: Path) -> bool:
    """Whether retrolight wrote this file, and it holds nothing of anyone else's."""
    file = Existing.read(path)
    return file is not None and file.replaceable
