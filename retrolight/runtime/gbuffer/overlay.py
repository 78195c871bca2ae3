"""Unlit, translucent pixels, such as smoke that glows or the soft edge of a label.

They cannot be mixed into the colour plane, because what shows through them must still be lit. So
they wait in an overlay with premultiplied alpha, which goes over the picture after the lighting:

    pixel = lit colour * (1 - overlay alpha) + overlay colour

A pixel's overlay counts only while it has the `OVERLAID` flag. An opaque blit replaces the flags,
and so needs to know nothing about the overlay. A glowing pixel acts as an opaque overlay.
"""

from typing import NamedTuple

import numpy as np

from retrolight.arrays import Floats, Mask, Pixels
from retrolight.runtime import planes
from retrolight.runtime.gbuffer.attributes import GLOW, OVERLAID
from retrolight.runtime.planes import Words


class Overlay(NamedTuple):
    """The unlit share of some pixels."""

    color: Floats
    """(..., 3), from 0 to 255, already multiplied by `alpha`."""
    alpha: Floats
    """(..., 1), from 0 to 1."""

    @classmethod
    def read(cls, stored: Words, flags: Words, drawn: Words) -> "Overlay":
        """From the overlay plane, the attribute plane, and the colour plane as screen pixels."""
        words = np.where(flags & GLOW, drawn | np.uint32(0xFF000000), 0)
        words = np.where(flags & OVERLAID, stored, words).astype(np.uint32)
        alpha = (words >> np.uint32(24)).astype(np.float32)[..., None] / np.float32(255)
        return cls(planes.unpack(words).astype(np.float32), alpha)

    def words(self) -> Words:
        """As the overlay plane stores it: alpha in the top byte."""
        color = planes.pack(np.rint(self.color).astype(np.uint8)) & np.uint32(0xFFFFFF)
        return color | np.rint(self.alpha[..., 0] * 255).astype(np.uint32) << np.uint32(24)

    def over(self, pixels: Words) -> Pixels:
        """The RGB colours that it makes on top of some screen pixels."""
        mixed = planes.unpack(pixels) * (1 - self.alpha) + self.color
        return np.asarray(np.rint(mixed).clip(0, 255), np.uint8)

    def covered(self, source: Pixels, unlit: Mask) -> tuple["Overlay", Pixels]:
        """Draw RGBA pixels on top. Returns the new overlay, and what to mix into the colour plane.

        A lit pixel thins the overlay, and goes into the colour plane. Its alpha is raised there by
        as much as the overlay will later take away.
        """
        alpha = source[..., 3:].astype(np.float32) / np.float32(255)
        added = alpha * unlit[..., None]
        color = self.color * (1 - alpha) + source[..., :3].astype(np.float32) * added
        after = Overlay(color, self.alpha * (1 - alpha) + added)
        lit = source.copy()
        lit[..., 3:] = np.rint(255 * (alpha - added) / np.maximum(1 - after.alpha, 1e-6))
        return after, lit
