"""Pyxel resources: a zip around a TOML file. The palette and our code are files beside it."""

import io
import json
import re
import tomllib
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from retrolight.arrays import Indices, Ints
from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes
from retrolight.formats.cart.base import Cart, named_colors, to_bytes, to_text
from retrolight.formats.palette import text as palette_text

MAX_BYTES = 1 << 23
SIDE = 256
BANKS = 3

_MAX_TILEMAPS, _MAX_CELLS = 16, 256  # how much of the map informs a bake
_MEMBER = "pyxel_resource.toml"
_NUMBERS = re.compile(r"^(data = )(\[[\[\]\d, ]*\])(?=\r?$)", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class PyxelCart(Cart):
    """A Pyxel resource. The sheet is its image banks, one below the other."""

    console = "Pyxel"
    endings = (".pyxres",)

    tables: dict[str, Any]

    def encode(self, path: Path) -> dict[Path, bytes]:
        images = [
            {"width": SIDE, "height": SIDE, "data": _trimmed([*map(_trimmed, bank.tolist())])}
            for bank in self.sheet.reshape(-1, SIDE, SIDE)
        ]
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            text = _toml(self.tables | {"images": images + self.tables["images"][BANKS:]})
            archive.writestr(zipfile.ZipInfo(_MEMBER), text, zipfile.ZIP_DEFLATED)
        colors = "".join(f"{color.tobytes().hex()}\n" for color in self.colors)
        contents = file.getvalue(), colors.encode(), to_bytes(self.code)
        return dict(zip(self.files(path), contents, strict=True))

    def files(self, path: Path) -> list[Path]:
        return [path, path.with_suffix(".pyxpal"), module_path(path)]

    def rest(self) -> bytes:
        later = self.tables["images"][BANKS:]  # a game can add banks, which stay unlit
        return _toml(self.tables | {"images": later, "format_version": 0}).encode()

    def reserved(self) -> set[int]:
        return {
            (tilemap["imgsrc"] * 32 + y) * 32 + x
            for tilemap in self.tables["tilemaps"]
            for row in tilemap["data"]
            for x, y in zip(row[::2] + row[-1:], row[1::2] + row[-1:] * 2, strict=False)
        }

    def cells(self) -> Ints:
        """The tilemaps one below the other, with an empty row after each."""
        maps = [_cells(tilemap) for tilemap in self.tables["tilemaps"][:_MAX_TILEMAPS]]
        width = max((cells.shape[1] for cells in maps), default=1)
        padded = [np.pad(c, ((0, 1), (0, width - c.shape[1])), constant_values=-1) for c in maps]
        return np.vstack([np.full((0, width), -1), *padded]).astype(np.intp)


def module_path(path: Path) -> Path:
    """The Python module that lights a resource.

    >>> module_path(Path("my-game.pyxres")).name
    'lighting_my_game.py'
    """
    return path.with_name(f"lighting_{re.sub(r'[^0-9A-Za-z]', '_', path.stem)}.py")


def read(path: Path) -> PyxelCart:
    """A .pyxres file."""
    data = read_bytes(path, MAX_BYTES)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open(_MEMBER) as member:
            tables = _tables(member.read(MAX_BYTES).decode())
        banks = [_bank(image) for image in tables["images"][:BANKS]]
        sheet = np.vstack(banks + [np.zeros_like(banks[0])] * (BANKS - len(banks)))
        tables.setdefault("tilemaps", [])
        cart = PyxelCart("", sheet, named_colors("pyxel"), tables)
        cart.rest(), cart.reserved(), cart.cells()  # so that a table of the wrong shape fails here
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
        *(AttributeError, LookupError, OverflowError, TypeError, ValueError),
    ) as error:
        raise RetrolightError(
            f"{path} is not a whole resource of Pyxel 2 or later; save it again in Pyxel's editor"
        ) from error
    colors, code = cart.colors, ""
    if (beside := path.with_suffix(".pyxpal")).is_file():
        text = read_bytes(beside, 1 << 16).decode("utf-8-sig", "replace")
        colors = palette_text.decode(palette_text.lines(str(beside), text))[:256]
    if sheet.max() >= len(colors):
        raise RetrolightError(
            f"{path} uses colour {sheet.max()} of a palette of {len(colors)}; put the whole "
            f"palette in {beside.name}"
        )
    if module_path(path).is_file():
        code = to_text(read_bytes(module_path(path), MAX_BYTES))
    return PyxelCart(code, sheet, colors, tables)


def blank() -> PyxelCart:
    """A resource with nothing in it."""
    tables = {"format_version": 1, "images": [], "tilemaps": [], "sounds": [], "musics": []}
    return PyxelCart("", np.zeros((BANKS * SIDE, SIDE), np.uint8), named_colors("pyxel"), tables)


def _tables(text: str) -> dict[str, Any]:
    # The long arrays are also JSON, which parses them some forty times faster than tomllib.
    tables = tomllib.loads(_NUMBERS.sub(r"\1'\2'", text))
    for table in (*tables["images"], *tables.get("tilemaps", ())):
        if isinstance(table["data"], str):
            table["data"] = json.loads(table["data"])
    return tables


def _bank(image: dict[str, Any]) -> Indices:
    """A row that stops short goes on with its last value, and an image with its last row."""
    if (image["width"], image["height"]) != (SIDE, SIDE):
        raise ValueError("an image bank has one size")
    rows = [bytes([*row, *[row[-1]] * (SIDE - len(row))]) for row in image["data"][:SIDE]]
    return np.frombuffer(b"".join(rows + rows[-1:] * (SIDE - len(rows))), np.uint8).reshape(
        SIDE, SIDE
    )


def _cells(tilemap: dict[str, Any]) -> Ints:
    """A tilemap's tile numbers, as far as its data goes and one cell more. All beyond that repeats
    the last value, as in an image."""
    rows = [row[: 2 * _MAX_CELLS] for row in tilemap["data"][:_MAX_CELLS]]
    length = (max(map(len, rows)) + 1) // 2 * 2 + 2
    pairs = np.array([[*row, *row[-1:] * (length - len(row))] for row in rows], np.intp)
    x, y, bank = pairs[:, ::2], pairs[:, 1::2], tilemap["imgsrc"]
    inside = (x >= 0) & (x < 32) & (y >= 0) & (y < 32) & (0 <= bank < BANKS)
    return np.where(inside, (bank * 32 + y) * 32 + x, -1)


def _trimmed(values: list[Any]) -> list[Any]:
    end = len(values)
    while end > 1 and values[end - 2] == values[-1]:
        end -= 1
    return values[:end]


def _toml(tables: dict[str, Any]) -> str:
    """Pyxel's TOML is numbers, and lists of tables of numbers and lists, which read as JSON."""

    def pairs(table: dict[str, Any]) -> str:
        return "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())

    lists = {key: value for key, value in tables.items() if isinstance(value, list) and value}
    head = pairs({key: value for key, value in tables.items() if key not in lists})
    return head + "".join(f"\n[[{key}]]\n{pairs(table)}" for key in lists for table in lists[key])
