"""Adobe's binary palettes: colour tables (.act) and swatch exchange files (.ase)."""

import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from retrolight.arrays import Colors, srgb_bytes
from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes
from retrolight.formats.palette.text import without_padding

SWATCH_MAGIC = b"ASEF"

_TABLE_BYTES = 768
_COLOR_BLOCK = 1
_CHANNELS = {b"RGB ": 3, b"GRAY": 1, b"CMYK": 4, b"LAB ": 3}
_D50 = (0.96422, 1, 0.82521)
_D50_TO_SRGB = (  # from XYZ, with Bradford's adaptation to D65
    (3.1338561, -1.6168667, -0.4906146),
    (-0.9787684, 1.9161415, 0.0334540),
    (0.0719453, -0.2289914, 1.4052427),
)


def read(path: Path) -> Colors | None:
    """The colours of an Adobe palette, or None for any other file. Aseprite uses .ase too."""
    suffix = path.suffix.lower()
    if suffix not in (".act", ".ase"):
        return None
    data = read_bytes(path, 1 << 28)
    if suffix == ".ase" and not data.startswith(SWATCH_MAGIC):
        return None
    try:
        colors = _color_table(data) if suffix == ".act" else list(_swatches(data))
    except (KeyError, ValueError, struct.error):
        raise RetrolightError(f"{path} is not a whole Adobe palette; save it again") from None
    return np.frombuffer(b"".join(colors), np.uint8).reshape(-1, 3)


def _color_table(data: bytes) -> list[bytes]:
    """256 colours, which may be followed by how many are in use and which is transparent."""
    if len(data) not in (_TABLE_BYTES, _TABLE_BYTES + 4):
        raise ValueError
    colors = [data[start : start + 3] for start in range(0, _TABLE_BYTES, 3)]
    count = int.from_bytes(data[_TABLE_BYTES : _TABLE_BYTES + 2])
    return colors[:count] if 0 < count <= len(colors) else without_padding(colors)


def _swatches(data: bytes) -> Iterator[bytes]:
    (blocks,), start = struct.unpack_from(">I", data, 8), 12
    if blocks > 1 << 14:
        raise ValueError
    for _ in range(blocks):
        kind, length = struct.unpack_from(">HI", data, start)
        block = data[start + 6 : start + 6 + length]
        start += 6 + length
        if kind == _COLOR_BLOCK:  # the other blocks open and close groups
            after_name = 2 + 2 * int.from_bytes(block[:2])
            model = block[after_name : after_name + 4].upper()
            values = struct.unpack_from(f">{_CHANNELS[model]}f", block, after_name + 4)
            yield _to_rgb(model, values)


def _to_rgb(model: bytes, values: tuple[float, ...]) -> bytes:
    color = np.array(values)
    if not np.isfinite(color).all():
        raise ValueError
    if model == b"LAB ":  # CIELAB, with lightness stored from 0 to 1
        roots = (100 * color[0] + 16) / 116 + np.array([color[1] / 500, 0, -color[2] / 200])
        xyz = np.where(roots > 6 / 29, roots**3, 3 * (6 / 29) ** 2 * (roots - 4 / 29)) * _D50
        return srgb_bytes(np.dot(_D50_TO_SRGB, xyz)).tobytes()
    if model == b"CMYK":  # the file names no press profile, so this is the plain formula
        color = (1 - color[:3]) * (1 - color[3])
    return bytes(np.rint(np.broadcast_to(color, 3).clip(0, 1) * 255).astype(np.uint8))
