"""retrolight.toml: settings for a folder, and tables of them for the files in it."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Any

from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes, write_bytes

NAME = "retrolight.toml"
VERSION = 1
MAX_BYTES = 1 << 22


def find(art: Path) -> Path | None:
    """The settings file nearest to a file of art: in its folder, or the closest one above."""
    places = (folder / NAME for folder in _absolute(art).parents)
    return next(filter(os.path.isfile, places), None)


def read(path: Path, *art: Path) -> dict[str, Any]:
    """The settings for a file, under any of its names: the top level's, then those of each folder
    or pattern that matches, in order, then its own."""
    tables = _tables(str(path), _text(path))
    names = [_key(path, file) for file in art]
    matching = [pattern for pattern in tables if any(_matches(name, pattern) for name in names)]
    found: dict[str, Any] = {}
    for pattern in ["", *matching, *names]:
        found |= tables.get(pattern, {})
    return found


def _matches(name: str, pattern: str) -> bool:
    wild = "*" in pattern or "?" in pattern
    return name.startswith(f"{pattern}/") or (wild and fnmatchcase(name, pattern))


def save(art: Path, values: Mapping[str, Any]) -> Path:
    """Put these in the file's own table, keeping the rest of the settings file as it was typed."""
    import tomlkit

    path = find(art) or art.with_name(NAME)
    text = _text(path) if path.exists() else f"version = {VERSION}\n"
    _tables(str(path), text)
    document = tomlkit.parse(text)
    document.setdefault(_key(path, art), tomlkit.table()).update(values)
    write_bytes(path, tomlkit.dumps(document).encode())
    return path


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _key(path: Path, art: Path) -> str:
    return _absolute(art).relative_to(_absolute(path).parent).as_posix()


def _text(path: Path) -> str:
    try:
        return read_bytes(path, MAX_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise RetrolightError(f"{path} is not UTF-8 text; save it again as UTF-8") from error


@lru_cache(maxsize=8)
def _tables(name: str, text: str) -> dict[str, dict[str, Any]]:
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
        pattern = pattern.replace("\\", "/").removeprefix("./").removesuffix("/")
        tables.setdefault(pattern, {})[key] = value
    return tables


def _flatten(pattern: str, table: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    # To TOML, [hero.png] without quotes is a table "png" inside a table "hero".
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(f"{pattern}.{key}" if pattern else key, value)
        else:
            yield pattern, key, value
