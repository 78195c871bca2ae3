"""Get a lit frame onto whatever kind of Surface the game has."""

from functools import lru_cache

import numpy as np
import pygame

from retrolight.arrays import Colors, Indices
from retrolight.colour.palette import Palette
from retrolight.errors import RetrolightError
from retrolight.runtime import planes


class Target:
    """An ordinary screen is shaded in place. Anything else gets a copy of a spare plane."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._whole = pygame.Rect((0, 0), size)
        self._spare: pygame.Surface | None = None

    def open(self, surface: pygame.Surface) -> pygame.Surface:
        """The plane to shade."""
        whole = self._whole
        if not isinstance(surface, pygame.Surface) or surface.get_size() != whole.size:
            raise RetrolightError(
                f"surface must be a {whole.w}x{whole.h} Surface like the canvas, not {surface!r}; "
                "render to one of that size, then scale it"
            )
        layout = surface.get_masks(), surface.get_bytesize(), surface.get_pitch()
        if layout == (planes.MASKS, 4, 4 * whole.w) and surface.get_clip() == whole:
            return surface
        self._spare = self._spare or planes.blank(whole.size)
        return self._spare

    def close(self, shaded: pygame.Surface, surface: pygame.Surface) -> None:
        """Deliver the shaded plane."""
        if shaded is surface:
            return
        if has_alpha(surface):
            surface.fill((0, 0, 0, 0))  # over clear pixels, pygame's blit is a plain copy
            surface.blit(planes.as_surface(planes.words(shaded)), (0, 0))
            return
        if surface.get_bitsize() > 8:
            surface.blit(shaded, (0, 0))
            return
        window = planes.cut(surface.get_clip(), self._whole)
        colors = planes.unpack(planes.words(shaded)[window])
        pygame.surfarray.pixels2d(surface).T[window] = _indices(surface, colors)


def has_alpha(surface: pygame.Surface) -> bool:
    """Whether a Surface can be clear. A window may have an alpha channel, but never is."""
    return bool(surface.get_masks()[3]) and surface is not pygame.display.get_surface()


def blit_indexed(surface: pygame.Surface, source: pygame.Surface, x: int, y: int) -> pygame.Rect:
    """Blit a Surface with alpha onto an 8-bit one, in the nearest colours of its palette."""
    whole = source.get_rect(topleft=(x, y))
    area = whole.clip(surface.get_clip())
    if area:
        words = planes.words(source)[planes.cut(area, whole)]
        below = pygame.surfarray.pixels2d(surface).T[planes.cut(area, surface.get_rect())]
        np.copyto(below, _indices(surface, planes.unpack(words)), where=words >= 1 << 31)
    return area


def _indices(surface: pygame.Surface, colors: Colors) -> Indices:
    # SDL would reduce the colours to 3-3-2 bits first, and lose the palette's own.
    return _palette(tuple(tuple(color)[:3] for color in surface.get_palette())).nearest(colors)


@lru_cache(maxsize=2)
def _palette(colors: tuple[tuple[int, ...], ...]) -> Palette:
    return Palette.from_colors(np.array(colors, np.uint8))
