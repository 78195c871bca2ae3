"""Pixels that are only partly lit: glowing smoke, added sparks, a shadow that falls on lava.

One flag cannot describe them. So once a frame has any, the G-buffer keeps two more planes:

    pixel = lit colour * share + emission

`share` is how much of the pixel comes from lit things, and `emission` is what the unlit things
give. Both are drawn with ordinary alpha blits. A third plane, `coverage`, is the picture's own
alpha, and is kept only when the canvas renders to a Surface that has alpha.
"""

from typing import Any, NamedTuple

import numpy as np
import pygame

from retrolight.arrays import Mask, Pixels
from retrolight.runtime import planes
from retrolight.runtime.gbuffer.encoded import EncodedSprite, PlaneLayout
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.runtime.gbuffer.plane import BufferPlane
from retrolight.runtime.planes import Words

_TOUCHED = 64
_GREY = 0x010101


class Parts(NamedTuple):
    """A sprite as Surfaces with alpha: one for the lit colours, and one for each overlay plane."""

    lit: pygame.Surface
    emission: pygame.Surface
    share: pygame.Surface
    coverage: pygame.Surface


def parts(sprite: EncodedSprite, encoding: Encoding, relight: int) -> Parts:
    """A sprite's parts at one step of relighting, made the first time that they are asked for."""
    made: Parts | None = sprite.derived.get(("parts", relight))
    if made is None:
        color = planes.read(sprite.color[relight], sprite.size)
        opaque = color != planes.CLEAR
        pixels = np.where(opaque, encoding.decode(color * opaque) | planes.OPAQUE, np.uint32(0))
        unlit = opaque & sprite.glowing()
        if translucent := sprite.translucent:
            faint = planes.words(translucent.surface)
            pixels, unlit = (
                np.where(opaque, pixels, faint),
                np.where(opaque, unlit, translucent.unlit),
            )
        black, white = pixels & planes.OPAQUE, pixels | np.uint32(0xFFFFFF)
        made = sprite.derived["parts", relight] = Parts(
            lit=_surface(unlit, black, pixels),
            emission=_surface(unlit, pixels, black),
            share=_surface(unlit, black, white),
            coverage=_surface(unlit, white, white),
        )
    return made


def _surface(where: Mask, there: Words, elsewhere: Words) -> pygame.Surface:
    return planes.lanes(np.ascontiguousarray(np.where(where, there, elsewhere)))


class Overlay:
    """The planes, over a view. `share` and `coverage` are greys."""

    def __init__(self, view: pygame.Rect) -> None:
        layout = PlaneLayout(np.uint32(0), 0)
        self._view = view
        self.emission, self.share, self.coverage = (BufferPlane(view, layout) for _ in range(3))
        self.planes = self.emission, self.share, self.coverage
        self.has_alpha = False
        """Whether anything has been cleared, so that `coverage` must be drawn to."""
        self.touched: list[pygame.Rect] = []
        """The parts of the world where it is not plain. Elsewhere, lit sprites leave it alone."""

    def fill(self, area: pygame.Rect, unlit_pixel: int | None, alpha: int) -> None:
        """Cover an area with a lit colour, or with an unlit screen pixel."""
        self.has_alpha |= alpha < 255
        if alpha < 255 or unlit_pixel is not None:
            self.touch([area])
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
        self.touch([box for box, sprite in zip(boxes, sprites, strict=True) if sprite.unlit])
        emission: list[Any] = []
        rest = []
        for sprite, box, x, y in zip(sprites, boxes, xs, ys, strict=True):
            if box.collidelist(self.touched) < 0:
                continue
            place = x, y, 0, 0
            if sprite.translucent and sprite.translucent.mode:
                emission.append((sprite.translucent.surface, place, None, sprite.translucent.mode))
            else:
                made = parts(sprite, encoding, 0)
                emission.append((made.emission, place))
                rest.append((made, place))
        self.emission.surface.blits(emission, False)
        self.share.surface.blits([(made.share, place) for made, place in rest], False)
        if self.has_alpha:
            self.coverage.surface.blits([(made.coverage, place) for made, place in rest], False)

    def touch(self, areas: list[pygame.Rect]) -> None:
        """Add to `touched`, which stays short."""
        self.touched += areas
        if len(self.touched) > _TOUCHED:
            self.touched = [self.touched[0].unionall(self.touched)]

    def draw(self, out: pygame.Surface, emission: pygame.Surface) -> None:
        """Turn the lit frame into the whole picture. Its colours are then those before alpha."""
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
