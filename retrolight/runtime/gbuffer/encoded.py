"""Art in the form that a canvas draws: one Surface for each of its planes."""

from dataclasses import dataclass, field

import numpy as np
import pygame

from retrolight.arrays import Pixels, inside
from retrolight.runtime import planes
from retrolight.runtime.gbuffer import attributes as marks
from retrolight.runtime.shading.frame import Encoding
from retrolight.sprite.sprite import Sprite

_KEPT_BYTES = 32 << 20


@dataclass(slots=True)
class EncodedSprite:
    """One picture, ready to blit."""

    color: pygame.Surface
    shape: pygame.Surface
    marks: pygame.Surface
    veil: pygame.Surface | None
    """Its translucent pixels, if it has any."""
    lift: int
    """How many rows tall it stands, or 0 if it lies flat."""
    glows: bool
    special: bool = field(init=False)
    """Whether it needs more than two plain blits."""

    def __post_init__(self) -> None:
        self.special = bool(self.veil or self.lift or self.glows)


def encode(ink: Encoding, pixels: Pixels, sprite: Sprite | None, lit: bool = True) -> EncodedSprite:
    """The decal of a sprite, or of plain pixels, which are flat."""
    alpha, solid = pixels[..., 3], inside(pixels)
    opaque = alpha == 255
    veil = None
    if (thin := (alpha > 0) & ~opaque).any():
        faint = pixels * thin[..., None]
        veil = pygame.image.frombytes(faint.tobytes(), (alpha.shape[1], len(alpha)), "RGBA")
    words = marks.of_sprite(sprite) if sprite else np.zeros(alpha.shape, np.uint32)
    if not lit:
        words |= marks.GLOW
    shown = words[solid]
    lift, glows = int(marks.lifts(shown).max(initial=0)), bool(len(marks.glowing(shown)))
    return EncodedSprite(
        planes.cutout(ink.colors(pixels, sprite), opaque),
        planes.cutout(ink.shapes(sprite) if sprite else ink.flat, solid),
        planes.cutout(words, solid),
        veil,
        lift,
        glows,
    )


def of_sprite(ink: Encoding, sprite: Sprite) -> EncodedSprite:
    """A sprite's decal, made once."""
    decal: EncodedSprite | None = sprite.cache.get(ink.key)
    if decal is None:
        decal = sprite.remember(ink.key, encode(ink, sprite.pixels, sprite))
    return decal


def merge(
    ink: Encoding, size: tuple[int, int], parts: list[tuple[EncodedSprite, int, int]]
) -> EncodedSprite:
    """One decal that draws what these would. None of them may have a veil."""
    merged = []
    for plane, wide in ("color", 1), ("shape", ink.flat.itemsize // 4), ("marks", 1):
        surface = planes.blank((size[0] * wide, size[1]))
        planes.words(surface).fill(planes.CLEAR)
        surface.blits([(getattr(part, plane), (x * wide, y)) for part, x, y in parts], False)
        holes = (planes.words(surface) == planes.CLEAR).any()
        merged.append(planes.keyed(surface) if holes else surface)
    lift, glows = max(part[0].lift for part in parts), any(part[0].glows for part in parts)
    return EncodedSprite(merged[0], merged[1], merged[2], None, lift, glows)


class EncodedSurfaces:
    """Decals of plain Surfaces. A Surface can change at any time, so they are kept by content."""

    def __init__(self, ink: Encoding) -> None:
        self._ink = ink
        self._kept: dict[object, tuple[bytes, EncodedSprite]] = {}
        self._bytes = 0

    def get(self, surface: pygame.Surface, lit: bool) -> EncodedSprite:
        """The decal of a Surface as it is now."""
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
        self._kept[key] = data, encode(self._ink, pixels_of(surface), None, lit)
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
