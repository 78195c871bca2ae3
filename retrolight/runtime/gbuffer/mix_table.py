"""Mix a translucent picture into a palette's colour plane by looking the results up.

A chunk of a tile map is drawn again in every frame, and has few distinct translucent pixels. So
what each of those makes of each colour of the palette is worked out once, by the ordinary blit.
"""

from typing import NamedTuple

import numpy as np
import pygame

from retrolight.arrays import Words
from retrolight.runtime import planes
from retrolight.runtime.gbuffer.encoded import EncodedSprite
from retrolight.runtime.gbuffer.encoding import Encoding

_LARGEST = 1 << 15  # entries; a larger table would take more memory than the picture
_KEY = "mix table"


class MixTable(NamedTuple):
    """`results[starts + number of the colour below]` is the new colour word of each pixel."""

    starts: Words
    results: Words
    colors: int
    """How many colours the encoding had. Sprites with their own ramps add more."""


def attach(sprite: EncodedSprite, encoding: Encoding) -> None:
    """Give a sprite a table, if it is translucent and the encoding has few enough colours."""
    below, translucent = encoding.every_color(), sprite.translucent
    sprite.derived.pop(_KEY, None)
    if below is None or translucent is None:
        return
    kinds, kind = np.unique(planes.words(translucent.surface), return_inverse=True)
    if len(kinds) * len(below) > _LARGEST:
        return
    before, mixed = encoding.decode(below), planes.blank((len(below), len(kinds)))
    planes.words(mixed)[:] = before
    mixed.blit(planes.as_surface(kinds[:, None].repeat(len(below), axis=1)), (0, 0))
    after = planes.words(mixed)
    results = np.where((after ^ before) << np.uint32(8) != 0, encoding.nearest(after), below)
    starts = (kind.reshape(sprite.size[::-1]) * len(below)).astype(np.uint32)
    sprite.derived[_KEY] = MixTable(starts, results.ravel(), len(below))


def has_table(sprite: EncodedSprite, encoding: Encoding) -> bool:
    """Whether a sprite has a table. One for fewer colours than there are now is made again."""
    table: MixTable | None = sprite.derived.get(_KEY)
    if table and (colors := encoding.every_color()) is not None and table.colors != len(colors):
        attach(sprite, encoding)
    return _KEY in sprite.derived


def mix(
    sprite: EncodedSprite, box: pygame.Rect, colors: Words, area: pygame.Rect, encoding: Encoding
) -> None:
    """Mix the translucent pixels of a sprite at `box` into the colour words of `area`."""
    if part := box.clip(area):
        table, below = sprite.derived[_KEY], colors[planes.cut(part, area)]
        places = encoding.color_numbers(below)
        places += table.starts[planes.cut(part, box)]
        below[...] = planes.lookup(table.results, places)
