"""retrolight.toml: settings for a folder, and tables of them for the files in it."""

import difflib
import os
import re
import time
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Any

from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes, write_bytes

NAME = "retrolight.toml"
VERSION = 1
MAX_BYTES = 1 << 22

_SETTLED = 2  # seconds; a file can change again this soon and keep its time stamp
_MOST_REPORTS = 10


class _Tables:
    """The tables of one file, indexed so that a lookup does not have to try each of them."""

    def __init__(self, tables: dict[str, dict[str, Any]]) -> None:
        self.values = tables
        self._order = {pattern: place for place, pattern in enumerate(tables)}
        # Patterns by the plain text before their first wildcard and after their last.
        self._wild: dict[tuple[str, str], list[str]] = defaultdict(list)
        for pattern in tables:
            if "*" in pattern or "?" in pattern:
                start, *_, end = re.split(r"[*?\[\]]", pattern)
                self._wild[start, end].append(pattern)
        self._lengths = {(len(start), len(end)) for start, end in self._wild}

    def matching(self, names: Iterable[str]) -> list[str]:
        """The folders and patterns that match any of the names, in order; then the names."""
        names, found = list(names), set()
        for name in names:
            found |= {name[:end] for end, letter in enumerate(name) if letter == "/"}
            for start, end in self._lengths:
                patterns = self._wild.get((name[:start], name[len(name) - end :]), ())
                found |= {pattern for pattern in patterns if fnmatchcase(name, pattern)}
        wider = sorted((each for each in found if each in self.values), key=self._order.__getitem__)
        return [*wider, *(name for name in names if name in self.values)]


def find(art: Path) -> Path | None:
    """The settings file nearest to a file of art: in its folder, or the closest one above."""
    places = (folder / NAME for folder in _absolute(art).parents)
    return next(filter(os.path.isfile, places), None)


def read(path: Path, *art: Path) -> dict[str, Any]:
    """The settings for a file, under any of its names.

    Later ones win: the top level's, those of each folder or pattern that matches, then its own.
    """
    tables = _load(path)
    found: dict[str, Any] = {}
    for pattern in ["", *tables.matching(_key(path, file) for file in art)]:
        found |= tables.values[pattern]
    return found


def unmatched(path: Path) -> list[str]:
    """A line for each table that applies to no file, with the name that was probably meant."""
    tables = _load(path)
    left = dict.fromkeys(pattern for pattern in tables.values if pattern)
    names: dict[str, str] = {}
    for name in _files_under(path) if left else ():
        for pattern in tables.matching([name]):
            left.pop(pattern, None)
        if not left:
            return []
        names |= {each.casefold(): each for each in (name, name.rpartition("/")[0]) if each}
    lines = []
    for pattern in list(left)[:_MOST_REPORTS]:
        close = difflib.get_close_matches(pattern.casefold(), names, 1, 0.5)
        hint = f'; did you mean ["{names[close[0]]}"]?' if close else ""
        lines.append(f'{path}: ["{pattern}"] matches no file{hint}')
    if len(left) > _MOST_REPORTS:
        lines.append(f"{path}: {len(left) - _MOST_REPORTS} more tables match no file")
    return lines


def _files_under(path: Path) -> Iterator[str]:
    """The files that a settings file governs, by the names that its tables would have."""
    for folder, folders, files in os.walk(path.parent):
        shown = (name for name in sorted(folders) if not name.startswith("."))
        folders[:] = [name for name in shown if not os.path.lexists(Path(folder, name, NAME))]
        linked = [f"{name}/" for name in folders if Path(folder, name).is_symlink()]
        start = _key(path, Path(folder, NAME)).removesuffix(NAME)
        yield from (start + _composed(name) for name in (*sorted(files), *linked))


def save(art: Path, values: Mapping[str, Any]) -> Path:
    """Put these in the file's own table, keeping the rest of the settings file as it was typed.

    A value of None takes its setting out of that table.
    """
    import tomlkit

    path = find(art) or art.with_name(NAME)
    text = _text(path) if path.exists() else f"version = {VERSION}\n"
    _tables(str(path), text)
    document = tomlkit.parse(text)
    table = document.setdefault(_key(path, art), tomlkit.table())
    table.update({name: value for name, value in values.items() if value is not None})
    for name in [name for name, value in values.items() if value is None]:
        table.pop(name, None)
    write_bytes(path, tomlkit.dumps(document).encode())
    return path


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _key(path: Path, art: Path) -> str:
    return _composed(_absolute(art).relative_to(_absolute(path).parent).as_posix())


def _composed(name: str) -> str:
    """macOS may store an accented letter as two characters, where a keyboard types one."""
    return unicodedata.normalize("NFC", name)


def _load(path: Path) -> _Tables:
    """The tables of a file, which is read once for a whole folder of art."""
    status = path.stat()
    if abs(time.time() - status.st_mtime) < _SETTLED:
        return _tables(str(path), _text(path))
    return _unchanged(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=8)
def _unchanged(path: Path, *_status: int) -> _Tables:
    return _tables(str(path), _text(path))


def _text(path: Path) -> str:
    try:
        return read_bytes(path, MAX_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise RetrolightError(f"{path} is not UTF-8 text; save it again as UTF-8") from error


@lru_cache(maxsize=8)
def _tables(name: str, text: str) -> _Tables:
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RetrolightError(
            f'{name} is not TOML: {error}; write tables as ["hero.png"] and text in quotes'
        ) from error
    if str(document.pop("version", VERSION)) != str(VERSION):
        raise RetrolightError(f"{name} is not version {VERSION}; upgrade retrolight")
    tables: dict[str, dict[str, Any]] = {"": {}}
    for pattern, key, value in _flatten("", document):
        pattern = _composed(pattern).replace("\\", "/").removeprefix("./").removesuffix("/")
        tables.setdefault(pattern, {})[key] = value
    return _Tables(tables)


def _flatten(pattern: str, table: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    # To TOML, [hero.png] without quotes is a table "png" inside a table "hero".
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(f"{pattern}.{key}" if pattern else key, value)
        else:
            yield pattern, key, value
