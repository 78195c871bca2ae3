"""The structure of an .aseprite file, as Aseprite's ase-file-specs.md gives it.

Nothing here trusts a size that the file states: each is checked against the bytes that are there.
"""

import struct
import zlib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Pixels
from retrolight.formats.art.aseprite_blend import MODES
from retrolight.formats.art.base import MAX_PIXELS, add_tag, check_size

MAX_CHUNKS = 1 << 18
MAX_LAYERS = 1 << 12
MAX_NESTING = 32
MAX_CEL_BYTES = 8 * MAX_PIXELS


class Layer(NamedTuple):
    name: str
    visible: bool
    background: bool
    group: bool
    parent: int | None
    mode: int
    opacity: int
    tileset: int | None


class Cel(NamedTuple):
    """What one layer shows in one frame."""

    x: int
    y: int
    opacity: int
    z: int
    """How many layers above its own it is drawn."""
    image: NDArray[Any]
    """(h, w, bytes a pixel), or a tilemap's (h, w) words."""
    masks: tuple[int, ...] = ()
    """A tilemap's bits for the tile's number and its x, y and diagonal flips."""


@dataclass
class AsepriteFile:
    size: tuple[int, int]
    depth: int
    """Bytes a pixel: 4 for RGBA, 2 for grey and alpha, 1 for an index."""
    transparent: int
    flags: int
    layers: list[Layer] = field(default_factory=list)
    frames: list[dict[int, Cel]] = field(default_factory=list)
    """The cels of each frame, by layer."""
    durations: list[float] = field(default_factory=list)
    palettes: list[Pixels] = field(default_factory=list)
    """256 RGBA colours for each frame."""
    palette_size: int = 0
    tilesets: dict[int, Pixels] = field(default_factory=dict)
    """(tiles, h, w, bytes a pixel), by id."""
    tags: dict[str, tuple[int, ...]] = field(default_factory=dict)
    pivot: tuple[int, int] | None = None

    @property
    def blends_groups(self) -> bool:
        """Whether a group is flattened first, and has its own opacity and mode."""
        return bool(self.flags & 2)


def parse(name: str, data: bytes) -> AsepriteFile:
    """Raises ValueError, with the cause, if the file is damaged."""
    return _Parser(name, _Bytes(memoryview(data))).document


class _Bytes:
    def __init__(self, data: memoryview) -> None:
        self.rest = data

    def take(self, count: int) -> memoryview:
        if not 0 <= count <= len(self.rest):
            raise ValueError("it claims more data than it holds")
        taken, self.rest = self.rest[:count], self.rest[count:]
        return taken

    def unpack(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(f"<{layout}", self.take(struct.calcsize(f"<{layout}")))

    def text(self) -> str:
        return str(self.take(*self.unpack("H")), "utf-8", "replace")


class _Parser:
    def __init__(self, name: str, file: _Bytes) -> None:
        if bytes(file.rest[4:6]) != b"\xe0\xa5":
            raise ValueError("it does not start like one")
        size, self.count, width, height, bits, flags, speed, key = file.unpack("I2xHHHHIH8xB99x")
        if bits not in (8, 16, 32):
            raise ValueError(f"it has {bits} bits a pixel")
        file = _Bytes(file.take(size - 128))
        check_size(name, width, height, self.count)
        self.document = document = AsepriteFile((width, height), bits // 8, key, flags)
        self.palette, self.new_palette = np.zeros((256, 4), np.uint8), False
        self.groups: list[int] = []  # those that are open, outermost first
        self.room, chunks = MAX_CEL_BYTES, 0
        readers = {
            0x0004: lambda chunk: self._old_palette(chunk, 255),
            0x0011: lambda chunk: self._old_palette(chunk, 63),
            0x2004: self._layer,
            0x2005: self._cel,
            0x2018: self._tags,
            0x2019: self._palette,
            0x2022: self._slice,
            0x2023: self._tileset,
        }
        for _ in range(self.count):
            size, magic, few, milliseconds, many = file.unpack("IHHH2xI")
            frame = _Bytes(file.take(size - 16))
            chunks += many or few
            if magic != 0xF1FA or chunks > MAX_CHUNKS:
                raise ValueError(f"frame {len(document.frames) + 1} has a bad header")
            document.frames.append({})
            for _ in range(many or few):
                size, kind = frame.unpack("IH")
                chunk = _Bytes(frame.take(size - 6))
                if kind in readers:
                    readers[kind](chunk)
            document.durations.append((milliseconds or speed or 100) / 1000)
            document.palettes.append(self.palette)

    def _layer(self, chunk: _Bytes) -> None:
        document = self.document
        flags, kind, level, mode, opacity = chunk.unpack("HHH4xHB3x")
        name = chunk.text()
        if level > min(len(self.groups), MAX_NESTING) or len(document.layers) >= MAX_LAYERS:
            raise ValueError(f"layer {name!r} is in no group, or one of too many")
        if mode >= len(MODES):
            raise ValueError(f"layer {name!r} has an unknown blend mode")
        del self.groups[level:]
        background, group = bool(flags & 8), kind == 1
        if background or (group and not document.blends_groups):
            mode, opacity = 0, 255
        visible = flags & 65 == 1  # and not a reference layer, which Aseprite never exports
        parent = self.groups[-1] if level else None
        opacity = opacity if document.flags & 1 else 255
        tileset = chunk.unpack("I")[0] if kind == 2 else None
        self.groups += [len(document.layers)] * group
        layer = Layer(name, visible, background, group, parent, mode, opacity, tileset)
        document.layers.append(layer)

    def _cel(self, chunk: _Bytes) -> None:
        frames, depth = self.document.frames, self.document.depth
        layer, x, y, opacity, kind, z = chunk.unpack("HhhBHh5x")
        if layer >= len(self.document.layers) or kind > 3:
            raise ValueError("it has a cel of no known layer or kind")
        if kind == 1:
            (linked,) = chunk.unpack("H")
            if linked >= len(frames) or layer not in frames[linked]:
                raise ValueError("a cel is linked to one that is not there")
            frames[-1][layer] = frames[linked][layer]._replace(x=x, y=y, opacity=opacity, z=z)
            return
        width, height = chunk.unpack("HH")
        masks: list[int] = []
        if kind == 3:
            bits, *masks = chunk.unpack("HIIII10x")
            if bits != 32:
                raise ValueError(f"its tiles have {bits} bits")
            image = self._inflated(chunk.rest, height, width, 4).view("<u4")[..., 0]
        elif kind == 2:
            image = self._inflated(chunk.rest, height, width, depth)
        else:
            image = np.frombuffer(chunk.take(height * width * depth), np.uint8)
            image = image.reshape(height, width, depth)
        frames[-1][layer] = Cel(x, y, opacity, z, image, tuple(masks))

    def _tileset(self, chunk: _Bytes) -> None:
        number, flags, count, width, height = chunk.unpack("IIIHH16x")
        name = chunk.text()
        if not (flags & 2 and count and width and height):
            raise ValueError(f"the tiles of {name!r} are not in it")
        chunk.take(8 * (flags & 1))  # where else the tiles are kept
        data = chunk.take(*chunk.unpack("I"))
        tiles = self._inflated(data, count * height, width, self.document.depth)
        self.document.tilesets[number] = tiles.reshape(count, height, width, -1)

    def _tags(self, chunk: _Bytes) -> None:
        for _ in range(*chunk.unpack("H8x")):
            first, last, way = chunk.unpack("HHB12x")
            name, frames = chunk.text(), range(first, min(last + 1, self.count))
            if frames:
                add_tag(self.document.tags, name, frames, reverse=way in (1, 3), bounce=way > 1)

    def _slice(self, chunk: _Bytes) -> None:
        keys, flags = chunk.unpack("II4x")
        if keys and flags & 2 and self.document.pivot is None:
            chunk.text()
            left, top = chunk.unpack("4xii8x")
            chunk.take(16 * (flags & 1))  # the middle of a nine-patch
            x, y = chunk.unpack("ii")
            self.document.pivot = left + x, top + y

    def _palette(self, chunk: _Bytes) -> None:
        size, first, last = chunk.unpack("III8x")
        self.palette, self.new_palette = self.palette.copy(), True
        self.document.palette_size = min(size, 256)
        for index in range(first, min(last + 1, 256)):
            named, *self.palette[index] = chunk.unpack("H4B")
            if named & 1:
                chunk.text()

    def _old_palette(self, chunk: _Bytes, white: int) -> None:
        if self.new_palette:
            return
        self.palette, end = self.palette.copy(), 0
        for _ in range(*chunk.unpack("H")):
            skip, count = chunk.unpack("BB")
            start, end = end + skip, end + skip + (count or 256)
            if end > 256:
                raise ValueError("its palette has over 256 colours")
            rgb = np.frombuffer(chunk.take(3 * (end - start)), np.uint8).reshape(-1, 3)
            self.palette[start:end] = np.insert(np.rint(rgb * (255 / white)), 3, 255, 1).clip(
                0, 255
            )
        self.document.palette_size = max(self.document.palette_size, end)

    def _inflated(self, data: memoryview, height: int, width: int, depth: int) -> Pixels:
        size = height * width * depth
        self.room -= size
        if self.room < 0:
            raise ValueError(f"its cels claim over {MAX_CEL_BYTES:,} bytes")
        try:
            raw = zlib.decompressobj().decompress(data, size) if size else b""
        except zlib.error as error:
            raise ValueError("a cel is damaged") from error
        if len(raw) != size:
            raise ValueError("a cel claims more pixels than it holds")
        return np.frombuffer(raw, np.uint8).reshape(height, width, depth)
