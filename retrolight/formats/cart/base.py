"""What the carts of every console have in common: code, and a sheet of 8x8 tiles."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from retrolight.arrays import Colors, Indices, Ints, Mask
from retrolight.formats.palette.builtin import PALETTES

TILE = 8


@dataclass(frozen=True, eq=False)
class Cart(ABC):
    """A cart. Replace its code, sheet or colours, and `encode` writes the rest as it was found."""

    console: ClassVar[str]
    endings: ClassVar[tuple[str, ...]]

    code: str
    sheet: Indices
    colors: Colors

    @abstractmethod
    def encode(self, path: Path) -> dict[Path, bytes]:
        """The files of this cart, in the format that the path's ending names."""

    @abstractmethod
    def rest(self) -> bytes:
        """Everything except the code, sheet and colours, as bytes to compare. Saving the cart again
        without edits does not change them."""

    @abstractmethod
    def reserved(self) -> set[int]:
        """The tiles that are on the map or have flags, and so are in use even if empty."""

    @abstractmethod
    def cells(self) -> Ints:
        """The map, as rows of tile numbers with -1 for an empty cell."""

    def shared_tiles(self) -> set[int]:
        """The tiles whose memory is also part of the map."""
        return set()

    def saved_as(self, path: Path) -> "Cart":
        """The cart as it would be if saved to this path. Some formats cannot hold its notes."""
        return self

    def files(self, path: Path) -> list[Path]:
        """The files that `encode` would make."""
        return [path]

    def key(self) -> int:
        """The colour that the cart's own code most often makes transparent."""
        return 0

    def _most_named(self, pattern: re.Pattern[str]) -> int:
        """The colour that a pattern finds most often outside comments, or 0."""
        found = map(int, pattern.findall(self._uncommented))
        keys = Counter(key for key in found if key < len(self.colors))
        return max(keys, key=keys.__getitem__, default=0)

    @property
    def _uncommented(self) -> str:
        return "\n".join(line.partition("--")[0] for line in self.code.splitlines())

    def foreign(self) -> set[int]:
        """The tiles whose memory seems to hold map data and not art."""
        return set()

    @property
    def newline(self) -> str:
        """The line end that the cart uses."""
        return "\r\n" if "\r\n" in self.code else "\n"

    @property
    def first_line(self) -> int:
        """The line of the file on which the code starts."""
        return 1

    @property
    def columns(self) -> int:
        """The sheet's width in tiles."""
        return int(self.sheet.shape[1]) // TILE


def split(sheet: Indices) -> Indices:
    """A copy of a sheet as (tile number, y, x).

    >>> split(np.zeros((16, 24), np.uint8)).shape
    (6, 8, 8)
    """
    rows = sheet.reshape(-1, TILE, sheet.shape[1] // TILE, TILE)
    return rows.swapaxes(1, 2).reshape(-1, TILE, TILE).copy()


def join(tiles: Indices, columns: int) -> Indices:
    """The reverse of `split`."""
    return tiles.reshape(-1, columns, TILE, TILE).swapaxes(1, 2).reshape(-1, columns * TILE).copy()


def blank_tiles(sheet: Indices, transparent: int | None) -> Mask:
    """For each tile, whether it is all colour 0 or all transparent."""
    tiles = split(sheet).reshape(-1, TILE * TILE)
    return np.asarray(~tiles.any(axis=1) | (tiles == transparent).all(axis=1))


def nibbles(data: bytes) -> Indices:
    """Two pixels from each byte, the low half first.

    >>> nibbles(b"\\x21").tolist(), unnibble(np.array([1, 2], np.uint8))
    ([1, 2], b'!')
    """
    both = np.frombuffer(data, np.uint8)
    return np.column_stack([both & 15, both >> 4]).ravel()


def unnibble(pixels: Indices) -> bytes:
    """The reverse of `nibbles`."""
    flat = pixels.ravel()
    return (flat[::2] | flat[1::2] << 4).tobytes()


def swapped(data: bytes) -> bytes:
    """Each byte with its halves exchanged, so that its hex digits read as pixels do."""
    return data.translate(_SWAP)


def named_colors(name: str) -> Colors:
    """The colours of a built-in palette."""
    return np.frombuffer(bytes.fromhex(PALETTES[name]), np.uint8).reshape(-1, 3)


def to_text(data: bytes) -> str:
    """Decode UTF-8 so that `to_bytes` gives back the same bytes, even invalid ones."""
    return data.decode("utf-8", "surrogateescape")


def to_bytes(text: str) -> bytes:
    """The reverse of `to_text`."""
    return text.encode("utf-8", "surrogateescape")


_SWAP = bytes(byte >> 4 | byte << 4 & 0xF0 for byte in range(256))
