"""The cells of a tile layer, from any of the ways in which Tiled packs them."""

import base64
import importlib
import sys
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrolight.errors import RetrolightError
from retrolight.formats.tiled.document import Node

MAX_CELLS = 1 << 26
"""Over all the layers of a map."""

FLIP_X, FLIP_Y, FLIP_DIAGONAL, TURN_120 = 4, 2, 1, 8
"""On a hexagonal map, `FLIP_DIAGONAL` is a turn of 60 degrees clockwise."""

_ID_BITS = 28
_FLIPS = np.array([(top >> 1) | (top & 1) * TURN_120 for top in range(16)], np.uint8)


def split_ids(ids: Any) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Tiled's global IDs as tile numbers, which count from 0 with -1 for none, and flips.

    >>> split_ids([0, 5, 0x80000005])
    (array([-1,  4,  4], dtype=int32), array([0, 0, 4], dtype=uint8))
    """
    words = np.asarray(ids, np.uint32)
    numbers = (words & np.uint32((1 << _ID_BITS) - 1)).view(np.int32) - np.int32(1)
    return numbers, _FLIPS[(words >> np.uint32(_ID_BITS)).view(np.int32)]


def read_cells(layer: Node, room: int) -> tuple[NDArray[np.uint32], tuple[int, int]]:
    """A layer's global IDs, and the column and row of the first. It may span `room` cells.

    The chunks of an infinite map are put into one grid. That starts on an even column and row, so
    that the same rows are staggered as in Tiled.
    """
    chunks = layer.children("chunks")
    parts = chunks or [layer] * ("data" in layer)
    if not parts:
        return np.zeros((0, 0), np.uint32), (0, 0)
    places = [
        (part.whole("x"), part.whole("y"), part.whole("width", 0, 0), part.whole("height", 0, 0))
        for part in parts
    ]
    left, top = (min(place[axis] for place in places) // 2 * 2 for axis in (0, 1))
    columns = max(x + width for x, _, width, _ in places) - left
    rows = max(y + height for _, y, _, height in places) - top
    if max(columns * rows, sum(width * height for _, _, width, height in places)) > room:
        raise RetrolightError(
            f"{layer.path}: with {layer.title}, its layers span over {MAX_CELLS:,} cells; "
            "split the map"
        )
    ids = np.zeros((rows, columns), np.uint32)
    for part, (x, y, width, height) in zip(parts, places, strict=True):
        found = _unpack(layer, part.values.get("data"), width * height)
        ids[y - top : y - top + height, x - left : x - left + width] = found.reshape(height, width)
    return ids, (left, top)


def _unpack(layer: Node, data: Any, count: int) -> NDArray[Any]:
    compression = layer.choice("compression", ("", "zlib", "gzip", "zstd"))
    packed = layer.choice("encoding", ("csv", "base64")) == "base64" and isinstance(data, str)
    zstd = _zstd(layer) if packed and compression == "zstd" else None
    damage = ValueError, TypeError, OverflowError, zlib.error, zstd.ZstdError if zstd else EOFError
    try:
        if packed:
            raw = base64.b64decode(data)
            if compression:
                # 47 accepts the headers of both zlib and gzip.
                stream = zstd.ZstdDecompressor() if zstd else zlib.decompressobj(47)
                raw = stream.decompress(raw, 4 * count + 4)
            ids: NDArray[Any] = np.frombuffer(raw, "<u4")
        else:
            listed = data.replace(",", " ").split() if isinstance(data, str) else data
            ids = np.array(listed, np.int64)
    except damage as error:
        raise layer.fault(f"the cells of {layer.title} are damaged") from error
    if ids.shape != (count,):
        raise layer.fault(f"{layer.title} does not have the {count:,} cells that its size says")
    return ids


def _zstd(layer: Node) -> Any:
    name = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise RetrolightError(
            f"{layer.path} is packed with Zstandard; pip install 'retrolight[zstd]', or choose "
            "another Tile Layer Format in Tiled's map properties"
        ) from error
