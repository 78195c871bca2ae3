"""Classic palette lighting: one angle for the whole sprite, one ramp step for each face."""

from collections.abc import Iterable
from functools import lru_cache
from math import atan2, floor, tau

import numpy as np
import pygame

from retrolight import faces
from retrolight.arrays import Pixels
from retrolight.errors import RetrolightError
from retrolight.runtime import checks, planes
from retrolight.runtime.checks import Point
from retrolight.runtime.shadows.walls import Wall, line_of_sight
from retrolight.runtime.target import blit_indexed
from retrolight.sprite.sprite import Sprite

# The atan2 lookup. The circle is cut so finely that the sectors of 8, 12 and 16 faces all begin on
# a cut; each slice holds a 1 in its sector's place in the tally.
_SLICES = 96
_SLICES_A_RADIAN = _SLICES / tau
_ONES = {
    count: [1 << 16 * ((n * count + _SLICES // 2) // _SLICES % count) for n in range(_SLICES)]
    for count in faces.COUNTS
}


def ndraw(
    surface: pygame.Surface,
    sprite: Sprite,
    center: Point,
    *light_positions: Point,
    walls: Iterable[Wall] | None = None,
) -> pygame.Rect:
    """Draw a sprite centred on a point and lit from each position.

    Faces that look toward a light take the lighter colour, and those that look away the darker.
    Several lights vote, and a light that `walls` hide from the centre has no vote.

    >>> green = np.array([[[0, 135, 81, 255]]], np.uint8)
    >>> dot = Sprite.from_pixels(green, faces=np.array([[1]], np.uint8), palette="pico8")
    >>> screen = pygame.Surface((1, 1))
    >>> _ = ndraw(screen, dot, (0, 0), (9, 0))
    >>> tuple(screen.get_at((0, 0)))
    (0, 228, 54, 255)
    """
    if walls is not None:
        walls = checks.listed("walls", walls)
        light_positions = tuple(pos for pos in light_positions if line_of_sight(pos, center, walls))
    try:
        x, y = center
        # A tally of the lights in each sector, 16 bits apiece, names the lit copy.
        tally, ones = 0, _ONES[sprite.face_count]
        for light_x, light_y in light_positions:
            if light_x != x or light_y != y:
                tally += ones[floor(atan2(y - light_y, light_x - x) * _SLICES_A_RADIAN + 1e-9)]
        lit, half_width, half_height = sprite.cache.get(tally) or _lit_copy(sprite, tally)
        if surface.get_bytesize() == 1:
            return blit_indexed(surface, lit, floor(x) - half_width, floor(y) - half_height)
        return surface.blit(lit, (floor(x) - half_width, floor(y) - half_height, 0, 0))
    except (AttributeError, TypeError, ValueError, OverflowError):
        checks.pixel("center", center)
        for position in light_positions:
            checks.pixel("each of light_positions", position)
        if not isinstance(sprite, Sprite):
            raise RetrolightError(
                f"sprite must come from retrolight.load, not {sprite!r}"
            ) from None
        raise


def _lit_copy(sprite: Sprite, tally: int) -> tuple[pygame.Surface, int, int]:
    shifts = _shifts(tally, sprite.face_count)
    made = sprite.cache.get(shifts)  # many tallies come to the same picture
    if made is None:
        palette = sprite.palette
        ramps = np.stack([np.arange(len(palette)), palette.lighter, palette.darker])
        shift = np.array(shifts)[sprite.faces] * ~sprite.glow
        pixels = sprite.pixels.copy()
        pixels[..., :3] = palette.colors[ramps[shift, sprite.indices]]
        made = sprite.remember(shifts, (_quick(pixels), sprite.size[0] // 2, sprite.size[1] // 2))
    return sprite.remember(tally, made)


@lru_cache(maxsize=4096)
def _shifts(tally: int, count: int) -> tuple[int, ...]:
    """The outcome of the vote for each face: -1, 0 or +1."""
    lights = np.array([tally >> 16 * sector & 0xFFFF for sector in range(count)])
    return tuple(np.sign(lights @ faces.votes(count)[1:]).tolist())


def _quick(pixels: Pixels) -> pygame.Surface:
    """Pixels in the layout that SDL blits fastest."""
    alpha = pixels[..., 3]
    surface = pygame.Surface((alpha.shape[1], len(alpha)), pygame.SRCALPHA, 32)
    if alpha.size:
        planes.words(surface)[:] = planes.pack(pixels) & 0xFFFFFF | alpha.astype(np.uint32) << 24
    return surface
