"""Pixels that are only partly lit: glowing smoke, added sparks, a shadow that falls on lava.

One flag cannot describe them. So once a frame has any, the G-buffer keeps two more planes:

    pixel = lit colour * share + emission

`share` is how much of the pixel comes from lit things, and `emission` is what the unlit things
give. Both are drawn with ordinary alpha blits. A third plane, `coverage`, is the picture's own
alpha, and is kept only when the canvas renders to a Surface that has alpha.
"""

from typing import Any

import numpy as np
import pygame

from retrolight.arrays import Pixels, Words
from retrolight.runtime import planes
from retrolight.runtime.gbuffer.encoded import EncodedSprite, PlaneLayout
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.runtime.gbuffer.plane import BufferPlane

_TOUCHED = 64
_GREY = 0x010101


def part(sprite: EncodedSprite, name: str, encoding: Encoding) -> pygame.Surface:
    """What a sprite draws on one plane, as a Surface with its alpha. It is made when first needed.

    `name` is that of a plane of the overlay, or "lit" for the colours that are still to be lit.
    """
    made: pygame.Surface | None = sprite.derived.get(name)
    if made is not None:
        return made
    translucent = sprite.translucent
    pixels = planes.words(translucent.surface) if translucent else np.zeros(sprite.size[::-1], "u4")
    unlit = translucent.unlit if translucent else np.False_
    if sprite.color.get_width():
        color = planes.read_cutout(sprite.color, sprite.size)
        opaque = color != planes.CLEAR
        pixels = np.where(opaque, encoding.decode(color * opaque) | planes.OPAQUE, pixels)
        unlit = np.where(opaque, sprite.glowing(), unlit) if sprite.glows else np.False_
    black, white = pixels & planes.OPAQUE, pixels | np.uint32(0xFFFFFF)
    if_unlit, if_lit = {
        "lit": (black, pixels),
        "emission": (pixels, black),
        "share": (black, white),
        "coverage": (white, white),
    }[name]
    words = np.where(unlit, if_unlit, if_lit) if sprite.glows else if_lit
    # A copy, because a view of the sprite's own Surface would keep that locked.
    made = sprite.derived[name] = planes.as_surface(words.copy())
    return made


class Overlay:
    """The planes, over a view. `share` and `coverage` are greys."""

    def __init__(self, view: pygame.Rect) -> None:
        layout = PlaneLayout(np.uint32(0), 0)
        self._view = view
        self.emission, self.share, self.coverage = (BufferPlane(view, layout) for _ in range(3))
        self.planes = self.emission, self.share, self.coverage
        self.has_alpha = False
        """Whether anything has been cleared, so that `coverage` must be drawn to."""
        self.only_adds = True
        """Whether `share` is still white everywhere, so that it need not be drawn to or read."""
        self.touched: list[pygame.Rect] = []
        """The parts of the world where it is not plain. Elsewhere, lit sprites leave it alone."""

    def fill(self, area: pygame.Rect, unlit_pixel: int | None, alpha: int) -> None:
        """Cover an area with a lit colour, or with an unlit screen pixel."""
        self.has_alpha |= alpha < 255
        if alpha < 255 or unlit_pixel is not None:
            self.touch([area])
            self.only_adds = False
        glow = sum(((unlit_pixel or 0) >> bit & 255) * alpha // 255 << bit for bit in (0, 8, 16))
        self.emission.fill(glow, area)
        self.share.fill(alpha * _GREY if unlit_pixel is None else 0, area)
        self.coverage.fill(alpha * _GREY, area)

    def blit(
        self, sprites: list[EncodedSprite], xs: list[int], ys: list[int], encoding: Encoding
    ) -> None:
        """Draw sprites at positions in the view. Those with a blend mode are added."""
        left, top = self._view.topleft
        boxes = [
            pygame.Rect((x + left, y + top), sprite.size)
            for sprite, x, y in zip(sprites, xs, ys, strict=True)
        ]
        if unlit := [number for number, sprite in enumerate(sprites) if sprite.unlit]:
            self.touch([boxes[number] for number in unlit])
            self.only_adds &= all(sprites[number].mode for number in unlit)
        shown = {number for area in self.touched for number in area.collidelistall(boxes)}
        emission: list[Any] = []
        rest = []
        for number in sorted(shown):
            sprite, place = sprites[number], (xs[number], ys[number], 0, 0)
            if sprite.translucent and sprite.mode:
                emission.append((sprite.translucent.surface, place, None, sprite.mode))
            else:
                emission.append((part(sprite, "emission", encoding), place))
                rest.append((sprite, place))
        self.emission.surface.blits(emission, False)
        if self.only_adds:
            return
        greys = {"share": self.share} | ({"coverage": self.coverage} if self.has_alpha else {})
        for name, plane in greys.items():
            plane.surface.blits([(part(each, name, encoding), at) for each, at in rest], False)

    def touch(self, areas: list[pygame.Rect]) -> None:
        """Add to `touched`, which stays short."""
        self.touched += areas
        if len(self.touched) > _TOUCHED:
            self.touched = [self.touched[0].unionall(self.touched)]

    def draw(self, out: pygame.Surface, emission: pygame.Surface) -> None:
        """Turn the lit frame into the whole picture. Its colours are then those before alpha."""
        if not self.only_adds:
            out.blit(self.share.surface, (0, 0), None, pygame.BLEND_RGB_MULT)
        out.blit(emission, (0, 0), None, pygame.BLEND_RGB_ADD)
        if self.has_alpha:
            divide(planes.words(out), self.alpha())

    def alpha(self) -> Pixels:
        """How opaque each pixel is. Light that was added to a clear pixel must still show."""
        emission = self.emission.over(self._view)
        alpha = self.coverage.over(self._view).astype(np.uint8)
        for bit in 0, 8, 16:
            np.maximum(alpha, (emission >> np.uint32(bit)).astype(np.uint8), out=alpha)
        return alpha


def divide(pixels: Words, share: Pixels) -> None:
    """Undo a multiplication by `share` / 255, in place, wherever that is possible.

    >>> pixels = np.array([[0x102030, 0x102030]], np.uint32)
    >>> divide(pixels, np.array([[255, 51]], np.uint8))
    >>> [hex(pixel & 0xFFFFFF) for pixel in pixels[0]]
    ['0x102030', '0x50a0f0']
    """
    partial = share - np.uint8(1) < 254
    if partial.any():
        channels = pixels[partial].view(np.uint8).reshape(-1, 4).astype(np.float32)
        channels *= np.float32(255) / share[partial][:, None]
        channels += np.float32(0.5)
        pixels[partial] = channels.clip(0, 255).astype(np.uint8).view(np.uint32)[:, 0]
