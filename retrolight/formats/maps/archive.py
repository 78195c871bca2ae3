"""A ZIP file of PNGs with an index.json: the form of a strokes file and of a bake's baseline."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from retrolight.arrays import Pixels
from retrolight.errors import RetrolightError
from retrolight.formats.art import image
from retrolight.formats.art.base import Frame

VERSION = 1

_INDEX = "index.json"
_BROKEN = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, OverflowError),
    *(AttributeError, LookupError, TypeError, ValueError),
)


@dataclass(frozen=True)
class Archive:
    """An archive that is open for reading."""

    index: dict[str, Any]
    _zip: zipfile.ZipFile

    def data(self, member: str) -> bytes:
        with self._zip.open(member) as file:
            return file.read(image.MAX_BYTES)

    def pixels(self, member: str) -> Pixels:
        return image.decode(member, self.data(member))

    def shapes(self) -> tuple[Frame, ...]:
        """The frames that `encode` was given."""
        return tuple(Frame(*map(int, box[:4])) for box in self.index["shapes"])  # type: ignore[arg-type]


@contextmanager
def opened(path: Path, data: bytes) -> Iterator[Archive]:
    """Read an archive. Anything that the reader finds wrong with it becomes one clear error."""
    try:
        file = zipfile.ZipFile(io.BytesIO(data))
        index = dict(json.loads(Archive({}, file).data(_INDEX)))
        if not (later := index["version"] > VERSION):
            yield Archive(index, file)
    except _BROKEN as error:
        raise RetrolightError(
            f"{path} is damaged; restore it from a backup, or start afresh with bake --force"
        ) from error
    if later:
        raise RetrolightError(f"{path} was written by a later retrolight; upgrade")


def encode(
    index: Mapping[str, Any], shapes: Iterable[Frame], members: Mapping[str, bytes | Pixels]
) -> bytes:
    """The same content always gives the same bytes, so that git sees no change."""
    boxes = [(shape.x, shape.y, shape.width, shape.height) for shape in shapes]
    text = json.dumps({"version": VERSION, **index, "shapes": boxes}, separators=(",", ":"))
    whole = io.BytesIO()
    with zipfile.ZipFile(whole, "w") as file:
        for name, member in {_INDEX: text.encode(), **members}.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            is_file = isinstance(member, bytes)
            file.writestr(entry, member if is_file else image.encode_png(member, compress_level=1))  # type: ignore[arg-type]
    return whole.getvalue()
