"""Art in the form that a canvas draws: one Surface for each plane of the G-buffer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import pygame

from retrolight.arrays import Mask, Pixels, inside
from retrolight.runtime import planes
from retrolight.runtime.gbuffer import attributes, relight
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.sprite.sprite import Sprite

MARGIN = 48
"""How far the attribute plane reaches past the view, so that things off screen cast shadows."""

_KEPT_BYTES = 32 << 20


class PlaneLayout(NamedTuple):
    """How one plane of the G-buffer is stored."""

    empty: np.uint32 | np.uint64
    """What a plain, flat fill writes. A 64-bit value takes two words, side by side."""
    margin: int
    """Pixels beyond the view on each side."""


def layout(encoding: Encoding) -> dict[str, PlaneLayout]:
    """The planes that sprites are drawn to, by name."""
    return {
        "color": PlaneLayout(np.uint32(0), 0),
        "normal": PlaneLayout(encoding.flat, 0),
        "attributes": PlaneLayout(np.uint32(0), MARGIN),
    }


class Translucent(NamedTuple):
    """The pixels of a picture that are neither opaque nor clear. They are mixed, not copied."""

    pixels: Pixels
    surface: pygame.Surface
    """The same pixels, for SDL."""
    unlit: Mask


@dataclass(slots=True)
class EncodedSprite:
    """One picture, ready to blit. Its Surfaces are named after the planes that they go to."""

    color: relight.RelitColors
    """A Surface for each step of relighting. Step 0 is the picture as drawn."""
    normal: pygame.Surface
    attributes: pygame.Surface
    translucent: Translucent | None
    lift: int
    """How many rows tall it stands, or 0 if it lies flat."""
    glows: bool
    special: bool = field(init=False)
    """Whether it needs more than a blit to the colour plane and one to the normal plane."""

    def __post_init__(self) -> None:
        self.special = bool(self.translucent or self.lift or self.glows)


def encode(
    encoding: Encoding, pixels: Pixels, sprite: Sprite | None, lit: bool = True
) -> EncodedSprite:
    """Encode a sprite's pixels, or plain pixels, which are flat."""
    alpha = pixels[..., 3]
    opaque = alpha == 255
    words = attributes.of_sprite(sprite) if sprite else np.zeros(alpha.shape, np.uint32)
    if not lit:
        words |= attributes.GLOW
    unlit = (words >= attributes.GLOW) & (alpha > 0)
    translucent = None
    if (partial := (alpha > 0) & ~opaque).any():
        faint = pixels * partial[..., None]
        translucent = Translucent(faint, planes.surface_of(faint), unlit & partial)
    # What shows through an unlit pixel is lit by its own normal, however little of it shows.
    solid = opaque | (inside(pixels) & ~unlit)
    return EncodedSprite(
        relight.of_sprite(encoding, sprite, planes.cutout(encoding.colors(pixels, sprite), opaque)),
        planes.cutout(encoding.normals(sprite) if sprite else encoding.flat, solid),
        planes.cutout(words, solid),
        translucent,
        lift=int(attributes.lifts(words[solid]).max(initial=0)),
        glows=bool(unlit.any()),
    )


def of_sprite(encoding: Encoding, sprite: Sprite) -> EncodedSprite:
    """A sprite, encoded the first time that it is asked for."""
    made: EncodedSprite | None = sprite._cache.get(encoding.key)
    if made is None:
        made = sprite._remember(encoding.key, encode(encoding, sprite.pixels, sprite))
    return made


def merge(
    encoding: Encoding, size: tuple[int, int], parts: list[tuple[EncodedSprite, int, int]]
) -> EncodedSprite:
    """One picture that draws what these would at their positions. None may be translucent."""

    def merged(name: str, source: Callable[[EncodedSprite], pygame.Surface]) -> pygame.Surface:
        wide = layout(encoding)[name].empty.itemsize // 4
        surface = planes.blank((size[0] * wide, size[1]))
        planes.words(surface).fill(planes.CLEAR)
        surface.blits([(source(part), (x * wide, y)) for part, x, y in parts], False)
        holes = (planes.words(surface) == planes.CLEAR).any()
        return planes.keyed(surface) if holes else surface

    def color(step: int) -> pygame.Surface:
        return merged("color", lambda part: part.color[step])

    rest = {name: merged(name, attrgetter(name)) for name in layout(encoding).keys() - {"color"}}
    relit = any(part.color.make for part, _, _ in parts)
    colors = relight.RelitColors(color(0), color if relit else None)
    lift, glows = max(part[0].lift for part in parts), any(part[0].glows for part in parts)
    return EncodedSprite(colors, **rest, translucent=None, lift=lift, glows=glows)


class EncodedSurfaces:
    """Plain Surfaces, encoded. A Surface can change at any time, so they are kept by content."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self._kept: dict[object, tuple[bytes, EncodedSprite]] = {}
        self._bytes = 0

    def get(self, surface: pygame.Surface, lit: bool) -> EncodedSprite:
        """A Surface as it is now."""
        data = (surface.copy() if surface.get_parent() else surface).get_buffer().raw
        if surface.get_bitsize() == 8:
            data += bytes(channel for color in surface.get_palette() for channel in color)
        # Comparing bytes is far quicker than hashing them, so the key holds only a sample.
        style = surface.get_size(), surface.get_masks(), surface.get_colorkey(), surface.get_alpha()
        key = style, lit, data[:: len(data) // 2048 | 1]
        kept = self._kept.get(key)
        if kept and kept[0] == data:
            return kept[1]
        if self._bytes > _KEPT_BYTES:
            self._kept, self._bytes = {}, 0
        self._bytes += 16 * surface.get_width() * surface.get_height() + 4096
        self._kept[key] = data, encode(self._encoding, pixels_of(surface), None, lit)
        return self._kept[key][1]


def pixels_of(surface: pygame.Surface) -> Pixels:
    """A Surface as RGBA, with its colour key and its overall alpha applied."""
    solid, alpha = surface.copy(), surface.get_alpha()
    solid.set_alpha(255 if surface.get_masks()[3] and alpha is not None else None)
    clear = pygame.Surface(surface.get_size(), pygame.SRCALPHA, 32)
    clear.blit(solid, (0, 0))
    data = bytearray(pygame.image.tobytes(clear, "RGBA"))
    pixels = np.frombuffer(data, np.uint8).reshape(clear.get_height(), clear.get_width(), 4)
    if alpha is not None and alpha < 255:
        pixels[..., 3] = (pixels[..., 3].astype(np.uint16) * alpha + 127) // 255
    return pixels
