"""Surfaces as planes of 32-bit words, so that SDL's blitters can move our data about.

A plane is a 32-bit Surface that is used as an array, and a word is one of its pixels. A word need
not be a colour: it may hold a normal, some flags or four amounts of light.
"""

from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Colors, Mask, Pixels, Words

MASKS = (0xFF0000, 0xFF00, 0xFF, 0)
CLEAR = 0xFFFFFF
"""The colour key: a word that no plane uses for data."""
OPAQUE = np.uint32(0xFF000000)


def blank(size: tuple[int, int]) -> pygame.Surface:
    """A plane of zeros. Blits between two such planes copy all four bytes."""
    return pygame.Surface(size, 0, 32, MASKS)


def blank_source(size: tuple[int, int]) -> pygame.Surface:
    """A `blank` to be copied from in every frame. Its `words` are not contiguous.

    If rows are a multiple of 16 bytes apart, SDL copies them past the processor's cache, and the
    next pass has to fetch them from main memory. That costs a small frame a fifth of its time.
    """
    return blank(size) if size[0] % 4 else blank((size[0] + 1, size[1])).subsurface((0, 0), size)


def words(surface: pygame.Surface) -> Words:
    """A plane's words, [y, x], in place. The surface is locked for as long as this view lives."""
    return np.asarray(surface.get_view("2")).T


def read_cutout(surface: pygame.Surface, size: tuple[int, int]) -> Words:
    """A copy of the words of a `cutout` of this size, with `CLEAR` where it draws nothing."""
    copy = blank(size)
    copy.fill(CLEAR)
    copy.blit(surface, (0, 0))
    return words(copy)


def cutout(values: NDArray[Any] | np.uint32 | np.uint64, shown: Mask) -> pygame.Surface:
    """A plane that draws `values` where `shown`, and leaves the rest alone.

    64-bit values take two words each, so their plane is twice as wide.
    """
    count = np.count_nonzero(shown)
    if not count:
        return blank((0, 0))
    size = shown.shape[1] * values.itemsize // 4, shown.shape[0]
    if count == shown.size:
        words(surface := blank_source(size)).view(values.dtype)[...] = values
        return surface
    plane = words(surface := blank(size))
    plane.fill(CLEAR)
    np.copyto(plane.view(values.dtype), values, where=shown)
    del plane  # which keeps the Surface locked
    return keyed(surface)


def keyed(surface: pygame.Surface) -> pygame.Surface:
    """Make `CLEAR` transparent. Run-length blits are the fast ones, and keep the fourth byte."""
    surface.set_colorkey(CLEAR, pygame.RLEACCEL)
    return surface


def as_surface(values: Words) -> pygame.Surface:
    """A surface over these very words, for SDL's saturating arithmetic on each of their bytes."""
    return pygame.image.frombuffer(values.data, (values.shape[1], values.shape[0]), "BGRA")


def surface_of(pixels: Pixels) -> pygame.Surface:
    """An ordinary Surface with a copy of some RGBA pixels."""
    return pygame.image.frombytes(pixels.tobytes(), (pixels.shape[1], len(pixels)), "RGBA")


def lookup(table: NDArray[Any], places: Words, out: NDArray[Any] | None = None) -> NDArray[Any]:
    """`table[places]`, for places that are known to be in range.

    NumPy on a 32-bit machine refuses unsigned 32-bit indices, so they are read as signed.
    """
    return np.asarray(table.take(places.view(np.int32), out=out, mode="wrap"))


def pack(colors: Colors) -> Words:
    """RGB or RGBA colours as opaque words.

    >>> hex(pack(np.array([1, 2, 3], np.uint8))), hex(pack(np.array([1, 2, 3, 4], np.uint8)))
    ('0xff010203', '0xff010203')
    """
    if colors.shape[-1] == 4 and colors.dtype == np.uint8:  # each pixel is already four bytes
        rgba = np.ascontiguousarray(colors).view(">u4")[..., 0]
        return np.asarray(rgba.astype(np.uint32) >> np.uint32(8) | OPAQUE)
    wide = colors.astype(np.uint32)
    packed = wide[..., 0] << 16 | wide[..., 1] << 8 | wide[..., 2]
    return np.asarray(packed, np.uint32) | OPAQUE


def unpack(packed: Words) -> Colors:
    """Words as RGB colours."""
    return np.stack([packed >> 16, packed >> 8, packed], axis=-1).astype(np.uint8)


def channels(packed: Words) -> Colors:
    """`unpack`, three times as quick, with a fourth channel of zeros.

    >>> channels(np.array([0xFF010203], np.uint32))
    array([[1, 2, 3, 0]], dtype=uint8)
    """
    swapped = np.ascontiguousarray(packed << np.uint32(8)).byteswap(inplace=True)
    return swapped.view(np.uint8).reshape(*packed.shape, 4)


def split(packed: Words) -> list[NDArray[np.uint8]]:
    """The red, the green and the blue of some words."""
    return [(packed >> np.uint32(bit)).astype(np.uint8) for bit in (16, 8, 0)]


def cut(area: pygame.Rect, whole: pygame.Rect) -> tuple[slice, slice]:
    """The index that takes `area` out of an array that covers `whole`."""
    x, y = area.x - whole.x, area.y - whole.y
    return slice(y, y + area.h), slice(x, x + area.w)
