"""The .p8.png format: a picture of a cartridge, with one byte in the low bits of each pixel."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from retrolight.arrays import Indices, Pixels
from retrolight.errors import RetrolightError
from retrolight.formats.art.image import encode_png, read_pixels
from retrolight.formats.cart import pxa
from retrolight.formats.cart.base import named_colors

MAX_CODE = 0x8000 - 0x4300
"""Bytes of compressed code."""

_SHAPE = (205, 160, 4)
_SHIFTS = np.array([4, 2, 0, 6], np.uint8)  # of the two bits in red, green, blue and alpha
_LABEL = slice(24, 152), slice(16, 144)
_CODE, _VERSION, _DIGEST = 0x4300, 0x8000, 0x8006


class Content(NamedTuple):
    """What the picture holds."""

    memory: bytes
    code: bytes
    label: Indices
    version: int


def read(path: Path) -> tuple[Content, Pixels]:
    """The content of a file, and the picture itself."""
    picture = read_pixels(path)
    damaged = RetrolightError(
        f"{path} is not a PICO-8 cart, or an image editor has saved over it; save it again from "
        "PICO-8, or rename it to .png if it is only a picture"
    )
    if picture.shape != _SHAPE:
        raise damaged
    data = _hidden(picture)
    digest = data[_DIGEST : _DIGEST + 20]
    # Older carts have no digest. A plain opaque picture would claim a version above 191.
    if data[_VERSION] > 191 or digest not in (bytes(20), hashlib.sha1(data[:_VERSION]).digest()):
        raise damaged
    try:
        code = pxa.decompress(data[_CODE:_VERSION])
    except (IndexError, ValueError):
        raise damaged from None
    shades, places = np.unique((picture[_LABEL] & 0xFC).view(np.uint32), return_inverse=True)
    colors = shades.view(np.uint8).reshape(-1, 1, 4)[..., :3].astype(np.int16)
    nearest = abs(colors - (named_colors("pico8-32") & 0xFC)).sum(axis=-1).argmin(axis=-1)
    label = nearest[places].reshape(128, 128)
    return Content(data[:_CODE], code, label.astype(np.uint8), data[_VERSION]), picture


def encode(name: str, content: Content, picture: Pixels | None) -> bytes:
    """A file that looks like `picture`, or like a plain cartridge around the label."""
    code = pxa.compress(content.code)
    if len(code) > MAX_CODE:
        raise RetrolightError(
            f"{name} would need {len(code):,} bytes of compressed code, {len(code) - MAX_CODE:,} "
            f"over the limit of {MAX_CODE:,}; write a .p8, or light fewer --sprites"
        )
    if picture is None:
        picture = np.full(_SHAPE, (60, 60, 68, 252), np.uint8)
        picture[_LABEL][..., :3] = named_colors("pico8-32")[content.label]
    data = bytearray(_hidden(picture))
    data[:_VERSION] = content.memory + code.ljust(MAX_CODE, b"\0")
    data[_VERSION] = min(content.version, 191)
    data[_DIGEST : _DIGEST + 20] = hashlib.sha1(data[:_VERSION]).digest()
    bits = np.frombuffer(data, np.uint8).reshape(*_SHAPE[:2], 1) >> _SHIFTS & 3
    return encode_png(np.asarray(picture & 0xFC | bits, np.uint8))


def _hidden(picture: Pixels) -> bytes:
    return bytes(((picture & 3) << _SHIFTS).sum(axis=-1, dtype=np.uint8))
