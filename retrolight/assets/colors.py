"""The colours of a picture: its palette, and each pixel's place in it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from retrolight.arrays import Indices, Pixels
from retrolight.colour.palette import Palette, PaletteLike, of_console
from retrolight.formats.art.base import Art


@dataclass(frozen=True, eq=False)
class ArtColors:
    """Each is worked out when it is first asked for."""

    art: Art
    named: "PaletteLike | None"
    """The palette that the user asked for."""
    is_cart: bool

    @cached_property
    def palette(self) -> Palette:
        """The one named, a cart's, or the picture's own colours, in an indexed file's order."""
        art = self.art
        if self.named is not None:
            return Palette.load(self.named)
        if art.colors is not None and self.is_cart:
            return of_console(art.colors)
        return Palette.from_pixels(art.pixels, art.colors)

    @cached_property
    def indices(self) -> Indices:
        art = self.art
        named = self.named is not None
        if art.indices is None or art.colors is None:
            return self.palette.match(art.pixels) if named else self.palette.nearest(art.pixels)
        # An indexed file keeps each index at which the palette has the same colour. Searching by
        # colour alone would merge two entries that look alike.
        table, shared = self.palette.nearest(art.colors), min(len(art.colors), len(self.palette))
        same = np.flatnonzero((art.colors[:shared] == self.palette.colors[:shared]).all(axis=1))
        table[same] = same
        if named and not np.array_equal(self.palette.colors[table], art.colors):
            drawn = (art.pixels[..., 3] > 0) & ~np.isin(art.indices, same)
            table[art.indices[drawn]] = self.palette.match(art.pixels)[drawn]
        return table.take(art.indices)

    @cached_property
    def pixels(self) -> Pixels:
        """RGBA, snapped to the palette if one was named."""
        if self.named is None:
            return self.art.pixels
        alpha = self.art.pixels[..., 3]
        pixels: Pixels = np.insert(self.palette.colors, 3, 0, axis=1).take(self.indices, axis=0)
        pixels[..., 3] = alpha
        pixels.view(np.uint32)[alpha == 0] = 0
        return pixels

    def indices_of(self, colors: Pixels) -> Indices:
        """The indices of (n, 4) colours. One that is in the art gets the same index as there."""
        if self.named is None:
            return self.palette.nearest(colors)
        both = np.vstack([colors, self.art.pixels.reshape(-1, 4)])
        return self.palette.match(both[None])[0, : len(colors)]
