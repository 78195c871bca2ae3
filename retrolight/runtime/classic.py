"""Classic palette lighting: one angle for the whole sprite, one ramp step for each face."""

from collections.abc import Iterable
from functools import lru_cache
from math import atan2, floor, tau

import numpy as np
import pygame

from retrolight import faces
from retrolight.arrays import Pixels
from retrolight.colour.shades import single_steps
from retrolight.errors import RetrolightError
from retrolight.runtime import checks, planes
from retrolight.runtime.checks import Point
from retrolight.runtime.shadows.shapes import Wall
from retrolight.runtime.shadows.walls import line_of_sight
from retrolight.runtime.target import blit_indexed
from retrolight.sprite.sprite import Sprite

# The atan2 lookup. The lights are tallied by sector in one integer, with 16 bits for each sector.
# The circle is cut into slices so fine that the sectors of 8, 12 and 16 faces all begin on a cut,
# and the table gives, for each slice, the number that adds one light to its sector's tally.
_SLICES = 96
_SLICES_PER_RADIAN = _SLICES / tau
# It runs twice round, and one turn is added to each angle, because a negative index is slower.
_TURN = _SLICES + 1e-9
_ONES = {
    count: [1 << 16 * ((n * count + _SLICES // 2) // _SLICES % count) for n in range(2 * _SLICES)]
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

    Args:
        surface: Any Surface to draw on.
        sprite: What to draw. It is lit along the ramps of its own palette.
        center: The (x, y) of its middle.
        *light_positions: The (x, y) of each light.
        walls: Rects, polygons and maps, as in `Canvas.walls`.

    Returns:
        The part of the surface that was drawn on.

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
        # The same tally always gives the same picture, so it is the key of the cached copy.
        tally, ones = 0, _ONES[sprite.face_count]
        for light_x, light_y in light_positions:
            if light_x != x or light_y != y:
                tally += ones[floor(atan2(y - light_y, light_x - x) * _SLICES_PER_RADIAN + _TURN)]
        lit, half_width, half_height = sprite._cache.get(tally) or _lit_copy(sprite, tally)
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
    made = sprite._cache.get(shifts)  # many tallies come to the same picture
    if made is None:
        palette = sprite.palette
        shift = np.array(shifts)[sprite.faces] * ~sprite.glow
        pixels = sprite.pixels.copy()
        pixels[..., :3] = palette.colors[single_steps(palette)[shift, sprite.indices]]
        made = sprite._remember(
            shifts, (_blittable(pixels), sprite.size[0] // 2, sprite.size[1] // 2)
        )
    return sprite._remember(tally, made)


@lru_cache(maxsize=4096)
def _shifts(tally: int, count: int) -> tuple[int, ...]:
    """The outcome of the vote for each face: -1, 0 or +1."""
    lights = np.array([tally >> 16 * sector & 0xFFFF for sector in range(count)])
    return tuple(np.sign(lights @ faces.votes(count)[1:]).tolist())


def _blittable(pixels: Pixels) -> pygame.Surface:
    """Pixels in the layout that SDL blits fastest."""
    alpha = pixels[..., 3]
    surface = pygame.Surface((alpha.shape[1], len(alpha)), pygame.SRCALPHA, 32)
    if alpha.size:
        words = planes.pack(pixels) & 0xFFFFFF | alpha.astype(np.uint32) << 24
        planes.words(surface)[:] = words * (alpha > 0)
    return surface
