"""Read a Surface of any format as it is at this moment."""

from collections.abc import Hashable

import numpy as np
import pygame

from retrolight.arrays import Pixels

_HASHED_WHOLE = 2048  # bytes


class _LongBytes:
    """Bytes as a key. Comparing is far quicker than hashing, so only a sample is hashed."""

    __slots__ = ("_data", "_hash")

    def __init__(self, data: bytes) -> None:
        self._data, self._hash = data, hash(data[:: len(data) // 512 | 1])

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _LongBytes) and self._data == other._data


def sampled(surface: pygame.Surface, part: pygame.Rect, pixel_size: int) -> pygame.Surface:
    """A part of a Surface, with one pixel for each of the art's. It may be the Surface itself."""
    if part.size != surface.get_size():
        surface = surface.subsurface(part)
    if pixel_size > 1:
        return pygame.transform.scale(surface, (-(-part.w // pixel_size), -(-part.h // pixel_size)))
    return surface.copy() if surface.get_parent() else surface


def content(picture: pygame.Surface) -> Hashable:
    """A key that is equal for `sampled` pictures that are the same, but for their overall alpha."""
    data = picture.get_buffer().raw
    if picture.get_bitsize() == 8:
        data += bytes(channel for color in picture.get_palette() for channel in color)
    key = data if len(data) <= _HASHED_WHOLE else _LongBytes(data)
    return picture.get_size(), picture.get_masks(), picture.get_colorkey(), key


def pixels_of(picture: pygame.Surface, alpha: int | None = 255) -> Pixels:
    """A Surface as RGBA, with its colour key and an overall alpha applied. Clear pixels are 0."""
    solid = picture.copy()
    solid.set_alpha(255 if picture.get_masks()[3] and alpha is not None else None)
    clear = pygame.Surface(picture.get_size(), pygame.SRCALPHA, 32)
    clear.blit(solid, (0, 0))
    data = bytearray(pygame.image.tobytes(clear, "RGBA"))
    pixels = np.frombuffer(data, np.uint8).reshape(clear.get_height(), clear.get_width(), 4)
    if alpha is not None and alpha < 255:
        pixels[..., 3] = (pixels[..., 3].astype(np.uint16) * alpha + 127) // 255
    pixels.view(np.uint32)[pixels[..., 3] == 0] = 0
    return pixels
