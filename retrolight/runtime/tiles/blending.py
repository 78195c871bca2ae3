"""Draw a layer's pictures with one of Tiled's blend modes, out of those that pygame has."""

import numpy as np
import pygame

from retrolight.runtime import planes
from retrolight.runtime.gbuffer import encoded
from retrolight.runtime.gbuffer.encoded import EncodedSprite
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.runtime.tiles.chunks import Placed

MODES = "add", "screen", "multiply", "darken", "lighten"


def blend(encoding: Encoding, placed: Placed, mode: str) -> Placed:
    """What to draw in place of some pictures, for one of `MODES`."""
    blended: Placed = []
    for made, x, y in placed:
        if made.translucent or made.color.get_width():  # skip `relit_patches`, which have neither
            if mode not in made.derived:
                made.derived[mode] = _passes(encoding, made, mode)
            blended += [(each, x, y) for each in made.derived[mode]]
    return blended


def _passes(encoding: Encoding, made: EncodedSprite, mode: str) -> list[EncodedSprite]:
    """pygame's modes ignore alpha, so the picture is laid on the colour that changes nothing."""
    if mode in ("multiply", "darken"):
        flag = pygame.BLEND_RGB_MULT if mode == "multiply" else pygame.BLEND_RGB_MIN
        return [encoded.blended(_laid_on(0xFFFFFF, encoding, made), flag, lit=True)]
    light = _laid_on(0, encoding, made)
    if mode == "lighten":
        return [encoded.blended(light, pygame.BLEND_RGB_MAX, lit=True)]
    glow = encoded.blended(light, pygame.BLEND_RGB_ADD, lit=False)
    if mode == "add":
        return [glow]
    # Screening is below * (1 - light) + light.
    inverse = planes.as_surface(~planes.words(light) | planes.OPAQUE)
    return [encoded.blended(inverse, pygame.BLEND_RGB_MULT, lit=True), glow]


def _laid_on(color: int, encoding: Encoding, made: EncodedSprite) -> pygame.Surface:
    words = planes.read_cutout(made.color, made.size)
    pixels = np.full(words.shape, color, np.uint32)
    opaque = words != planes.CLEAR
    pixels[opaque] = encoding.decode(words[opaque])
    surface = planes.as_surface(pixels | planes.OPAQUE)
    if made.translucent:
        surface.blit(made.translucent.surface, (0, 0))
    return surface
