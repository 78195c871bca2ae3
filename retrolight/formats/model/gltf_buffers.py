"""The container of a glTF 2.0 file: its JSON, and the arrays and images in its buffers."""

import base64
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Floats, Pixels
from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes
from retrolight.formats.model.scene import MAX_BYTES, decode_texture, read_beside

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MAX_NUMBERS = 1 << 27


class Buffers:
    """A .gltf or .glb file. Nothing is decoded before it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path, self.files = path, [path]
        text = data = read_bytes(path, MAX_BYTES)
        self._buffers: dict[int, memoryview] = {}
        self._images: dict[tuple[int, bool], Pixels] = {}
        self._numbers = 0
        self._chunk = memoryview(b"")
        if data.startswith(b"glTF"):
            (length,) = struct.unpack_from("<I", data, 12)
            text, self._chunk = data[20 : 20 + length], memoryview(data)[28 + length :]
        self.json: dict[str, Any] = json.loads(text)

    def spend(self, numbers: int) -> None:
        """Count an array against the limit: a few bytes of JSON can ask for any amount."""
        self._numbers += max(numbers, 0)
        if self._numbers > _MAX_NUMBERS:
            raise RetrolightError(f"{self.path} holds over {_MAX_NUMBERS:,} numbers; simplify it")

    def array(self, index: int) -> NDArray[Any]:
        """An accessor as (count, width), in the type in which it is stored."""
        accessor = self.json["accessors"][index]
        shape, kind = (accessor["count"], _WIDTHS[accessor["type"]]), accessor["componentType"]
        self.spend(int(shape[0]) * shape[1])
        stored = "bufferView" in accessor
        values = self._strided(accessor, shape, kind) if stored else np.zeros(shape, _TYPES[kind])
        if sparse := accessor.get("sparse"):
            count, where = sparse["count"], sparse["indices"]
            rows = self._strided(where, (count, 1), where["componentType"])[:, 0]
            values = values.copy()
            values[rows] = self._strided(sparse["values"], (count, shape[1]), kind)
        return values

    def floats(self, index: int) -> Floats:
        """An accessor as the numbers that it stands for."""
        values = self.array(index)
        if self.json["accessors"][index].get("normalized") and values.dtype.kind != "f":
            values = np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1)
        return values.astype(np.float32, copy=False)

    def image(self, index: int, opaque: bool) -> Pixels:
        """An image as RGBA."""
        if (index, opaque) not in self._images:
            image = self.json["images"][index]
            data = self._uri(image["uri"]) if "uri" in image else self._view(image["bufferView"])
            name = image.get("name") or image.get("uri", f"image {index}")[:60]
            self._images[index, opaque] = decode_texture(self.path, name, bytes(data), opaque)
            self.spend(self._images[index, opaque].size // 8)
        return self._images[index, opaque]

    def _strided(self, place: dict[str, Any], shape: tuple[int, int], kind: int) -> NDArray[Any]:
        dtype, view = np.dtype(_TYPES[kind]), place["bufferView"]
        stride = self.json["bufferViews"][view].get("byteStride") or shape[1] * dtype.itemsize
        offset, data = place.get("byteOffset", 0), self._view(view)
        end = offset + (shape[0] - 1) * stride + shape[1] * dtype.itemsize
        if min(offset, stride) < 0 or end > len(data):
            raise ValueError("an array runs past the end of its buffer")
        return np.ndarray(shape, dtype, data, offset, (stride, dtype.itemsize))

    def _view(self, index: int) -> memoryview:
        view = self.json["bufferViews"][index]
        number, start = view["buffer"], view.get("byteOffset", 0)
        if number not in self._buffers:
            uri = self.json["buffers"][number].get("uri")
            self._buffers[number] = self._chunk if uri is None else self._uri(uri)
        return self._buffers[number][start : start + view["byteLength"]]

    def _uri(self, uri: str) -> memoryview:
        if uri.startswith("data:"):
            return memoryview(base64.b64decode(uri.partition(",")[2]))
        return memoryview(read_beside(self.path, unquote(uri), self.files))
