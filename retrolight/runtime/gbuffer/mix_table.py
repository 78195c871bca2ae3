"""Mix translucent pictures into a palette's colour plane by looking the results up.

Water, glass and the chunks of a tile map are drawn again in every frame, and have few distinct
translucent pixels. So what each such pixel makes of each colour of the palette is worked out once,
by the ordinary blit. A picture is then drawn as the places of its pixels in that table.
"""

from functools import lru_cache

import numpy as np
import pygame

from retrolight.arrays import Words
from retrolight.runtime import planes
from retrolight.runtime.gbuffer.encoded import EncodedSprite
from retrolight.runtime.gbuffer.encoding import Encoding

_LARGEST = 1 << 18  # entries; a full table starts afresh
_PER_PICTURE = 1 << 15
_PATIENCE = 8  # blits of a picture before it is entered: one that is fading never gets that far
_KEY = "mix table"
_EAGER = "mix table at once"


def always_use(sprite: EncodedSprite) -> None:
    """Mark a large, lasting picture. It is mixed by table even where it overlaps another such."""
    sprite.derived[_EAGER] = True


def always_uses(sprite: EncodedSprite) -> bool:
    """Whether `always_use` has marked it."""
    return _EAGER in sprite.derived


class MixTable:
    """One row for each distinct translucent pixel, and one column for each colour below it.

    The table is flat. A pixel's *start* is the index at which its row begins, so the mixed colour
    is at that start plus the number of the colour below.
    """

    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self._start_afresh(np.zeros(0, np.uint32))

    def starts(self, sprites: list[EncodedSprite]) -> list[pygame.Surface] | None:
        """A plane of starts for each of some translucent sprites, or `None` if one has none."""
        below = self._encoding.every_color()
        if below is None:
            return None
        # Sprites with their own ramps add colours.
        if len(below) != len(self._below) or len(self._results) > _LARGEST:
            self._start_afresh(below)
        found = [self._starts_of(sprite) for sprite in sprites]
        return None if None in found else found  # type: ignore[return-value]

    def mix(self, starts: Words, colors: Words) -> None:
        """Mix the pixels that have these starts into some colour words. A start of 0 is clear."""
        places = self._encoding.color_numbers(colors)
        places += starts
        planes.lookup(self._results, places, colors)

    def _start_afresh(self, below: Words) -> None:
        self._below = self._results = below
        self._start_of = {0: 0}
        self._edition = object()

    def _starts_of(self, sprite: EncodedSprite) -> pygame.Surface | None:
        made: pygame.Surface | None
        edition, blits, made = sprite.derived.get(_KEY, (None, 0, None))
        if edition is not self._edition:
            blits, made = _PATIENCE * always_uses(sprite), None
        if blits <= _PATIENCE:
            made = self._enter(sprite) if blits == _PATIENCE else None
            sprite.derived[_KEY] = self._edition, blits + 1, made
        return made

    def _enter(self, sprite: EncodedSprite) -> pygame.Surface | None:
        assert sprite.translucent
        below, start_of = self._below, self._start_of
        kinds, kind = np.unique(planes.words(sprite.translucent.surface), return_inverse=True)
        if len(kinds) * len(below) > _PER_PICTURE:
            return None
        if new := [pixel for pixel in kinds.tolist() if pixel not in start_of]:
            before, mixed = self._encoding.decode(below), planes.blank((len(below), len(new)))
            planes.words(mixed)[:] = before
            rows = np.array(new, np.uint32)[:, None].repeat(len(below), axis=1)
            mixed.blit(planes.as_surface(rows), (0, 0))
            after = planes.words(mixed)
            changed = (after ^ before) << np.uint32(8) != 0
            results = np.where(changed, self._encoding.nearest(after), below)
            start_of |= {pixel: len(self._results) + n * len(below) for n, pixel in enumerate(new)}
            self._results = np.concatenate([self._results, results.ravel()])
        starts = np.array([start_of[pixel] for pixel in kinds.tolist()], np.uint32)
        made = planes.blank_source(sprite.size)
        planes.words(made)[...] = starts.take(kind.reshape(sprite.size[::-1]))
        return made


table_for = lru_cache(maxsize=16)(MixTable)
"""One table for each encoding. Canvases share encoded sprites, so they must share this too."""
