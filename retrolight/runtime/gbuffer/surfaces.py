"""A game's plain Surfaces, encoded. They can change at any time, so they are kept by content."""

from collections.abc import Hashable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import pygame

from retrolight.cache import OVERHEAD, Cache
from retrolight.runtime.gbuffer import encoded, painted
from retrolight.runtime.gbuffer.auto_normals import AutoNormals
from retrolight.runtime.gbuffer.encoded import EncodedSprite
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.runtime.gbuffer.painted import PaintedLight, Unshading
from retrolight.runtime.snapshot import content, pixels_of, sampled
from retrolight.sprite.sprite import Sprite

_PIXELS = 3_000_000  # in all the encoded Surfaces of one canvas
_BLOCK = 128  # art pixels across each square that a large Surface is read in


class Style(NamedTuple):
    """How a picture is drawn."""

    mode: int = 0
    """One of pygame's blend modes, or 0."""
    lit: bool = True
    normals: bool = False
    """Whether a plain Surface is given normals."""


class EncodedSurfaces:
    """The Surfaces that one canvas has met."""

    def __init__(self, encoding: Encoding, pixel_size: int, normals: AutoNormals) -> None:
        self._encoding, self.pixel_size, self._normals = encoding, pixel_size, normals
        self._kept: Cache[Hashable, EncodedSprite] = Cache(_PIXELS)
        self._last: Cache[int, tuple[EncodedSprite, object]] = Cache(_PIXELS)

    def again(self, surface: pygame.Surface, options: object) -> EncodedSprite | None:
        """What `remember` was given for this Surface, if it is still the same picture.

        A level is mostly the same few tiles, blitted whole, and this is the short way for them.
        """
        last = self._last.get(id(surface))
        return last[0] if last and last[1] == _state(surface, options) else None

    def remember(self, surface: pygame.Surface, options: object, made: EncodedSprite) -> None:
        """Keep what a whole Surface was encoded as, for `again`."""
        if surface.get_bitsize() > 8:
            cost = surface.get_width() * surface.get_height() + OVERHEAD
            self._last.keep(id(surface), (made, _state(surface, options)), cost)

    def forget(self, surface: pygame.Surface) -> None:
        """Look at a Surface afresh when it is next drawn."""
        self._normals.forget(surface)
        self._last.pop(id(surface), None)

    def is_large(self, part: pygame.Rect, view: pygame.Rect) -> bool:
        """Whether this is scenery, which is read only where it shows, and not a sprite."""
        side = 2 * _BLOCK * self.pixel_size
        return part.w > side or part.h > side or (part.w >= view.w and part.h >= view.h)

    def get(self, surface: pygame.Surface, part: pygame.Rect, style: Style) -> EncodedSprite:
        """A part of a Surface as it is now. With normals, that part is one shape."""
        picture = sampled(surface, part, self.pixel_size)
        seen = content(picture)
        relief = self._normals.of(surface, part, picture, seen) if style.normals else None
        key = seen, surface.get_alpha(), style, relief
        return self._kept.get(key) or self._encode(key, picture, surface, style, relief)

    def blocks(
        self, surface: pygame.Surface, part: pygame.Rect, shown: pygame.Rect, style: Style
    ) -> Iterator[tuple[EncodedSprite, pygame.Rect]]:
        """The squares of a large part of a Surface that touch `shown`, and where each is in it.

        The squares are fixed to the Surface, so they stay in the cache as the view scrolls.
        """
        step = self.pixel_size
        side, shown = _BLOCK * step, shown.inflate(4 * (step - 1), 4 * (step - 1)).clip(part)
        if not shown:
            return
        self._kept.budget = max(self._kept.budget, 12 * shown.w * shown.h // step**2)
        relief = self._normals.of_whole(surface) if style.normals else None
        rows = range(shown.top // side * side, shown.bottom, side)
        for top, left in product(rows, range(shown.left // side * side, shown.right, side)):
            box = part.clip(left, top, side, side)
            picture = sampled(surface, box, step)
            place = (box.x // step, box.y // step) if relief else None
            key = content(picture), surface.get_alpha(), style, relief, place
            if not (made := self._kept.get(key)):
                piece = relief.crop(*place, *picture.get_size()) if relief and place else None
                light = _painted_light(relief, *place) if relief and place else None
                made = self._encode(key, picture, surface, style, piece, light)
            yield made, box

    def _encode(
        self,
        key: Hashable,
        picture: pygame.Surface,
        surface: pygame.Surface,
        style: Style,
        relief: Sprite | None,
        light: PaintedLight | None = None,
    ) -> EncodedSprite:
        """Encode a `sampled` picture. A square of a large one is given the `light` of the whole."""
        if style.mode:
            copy = picture.copy()
            copy.set_alpha(surface.get_alpha())
            made = encoded.blended(copy, style.mode, style.lit)
        else:
            pixels = pixels_of(picture, surface.get_alpha())
            # If it still has the colours that were baked, its painted light can give way too.
            same = relief and np.array_equal(pixels, relief.pixels)
            made = encoded.encode(
                self._encoding, pixels, relief if same else None, style.lit, relief
            )
        made.pixel_size = self.pixel_size
        if own := made.unshading:  # which is in art pixels, while lamps are in the screen's
            made.unshading = Unshading((light or own.light).enlarged(self.pixel_size), own.color)
        return self._kept.keep(key, made, made.size[0] * made.size[1] + OVERHEAD)


def _painted_light(whole: Sprite, x: int, y: int) -> PaintedLight | None:
    """The painted light of a large picture, measured from the corner of one of its squares."""
    if "painted light" not in whole._cache:
        whole._remember("painted light", painted.fit([(whole, 0, 0)]))
    light: PaintedLight | None = whole._cache["painted light"]
    return light and light.moved(-x, -y)


def _state(surface: pygame.Surface, options: object) -> object:
    looks = surface.get_size(), surface.get_masks(), surface.get_alpha(), surface.get_colorkey()
    return options, looks, (surface.copy() if surface.get_parent() else surface).get_buffer().raw
