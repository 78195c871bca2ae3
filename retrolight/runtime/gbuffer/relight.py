"""Let the light that an artist painted in give way to the canvas's own lights.

A sprite may carry unshaded colours beside its drawn ones. Each frame, the canvas picks one step
between the two for all sprites, and that is what reaches the G-buffer. So the shading never hears
of it, and a frame costs no more.
"""

from collections.abc import Callable

import numpy as np
import pygame

from retrolight.runtime import planes
from retrolight.runtime.checks import Rgb
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.shaders.constants import RELIGHT_AMBIENT, RELIGHT_STEPS
from retrolight.sprite.sprite import Sprite

STEPS = RELIGHT_STEPS
"""From the art as drawn (0) to unshaded."""


def step(ambient: Rgb) -> int:
    """How far the painted light gives way to lights that shine in this ambient.

    >>> [step((grey, grey, grey)) for grey in (60, 180, 255)]
    [6, 3, 0]
    """
    return round(STEPS * min((1 - sum(ambient) / 765) / (1 - RELIGHT_AMBIENT), 1))


class RelitColors(dict[int, pygame.Surface]):
    """A picture's colour plane at each step, made when it is first asked for."""

    __slots__ = ("make",)

    def __init__(self, drawn: pygame.Surface, make: Callable[[int], pygame.Surface] | None) -> None:
        self[0], self.make = drawn, make

    def __missing__(self, step: int) -> pygame.Surface:
        self[step] = self.make(step) if self.make else self[0]
        return self[step]


def of_sprite(encoding: Encoding, sprite: Sprite | None, drawn: pygame.Surface) -> RelitColors:
    """The steps of a sprite whose encoded colours are `drawn`. Glowing pixels stay as drawn."""
    if sprite is None or sprite.unshaded is None:
        return RelitColors(drawn, None)
    # The sprite keeps `make`, so `make` must not keep the sprite.
    indices, unshaded, glow = sprite.indices, sprite.unshaded, sprite.glow
    opaque, colors, most = sprite.pixels[..., 3] == 255, sprite.palette.colors, sprite.relight

    def make(step: int) -> pygame.Surface:
        words = planes.read_cutout(drawn, opaque.shape[::-1])
        # An unshaded colour is encoded as it is where the sprite was drawn with it.
        by_index = np.full(len(colors), planes.CLEAR, np.uint32)
        by_index[indices[opaque]] = words[opaque]
        changed = opaque & (unshaded != indices) & ~glow
        wanted = by_index.take(unshaded[changed])
        if (unused := wanted == planes.CLEAR).any():
            wanted[unused] = encoding.colors(colors[unshaded[changed][unused]], None)
        words[changed] = encoding.between(words[changed], wanted, most * step / STEPS)
        return planes.cutout(words, opaque)

    return RelitColors(drawn, make)
