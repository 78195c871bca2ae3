"""How art is written into the G-buffer. Each lighting path has an encoding of its own."""

from collections.abc import Hashable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors, Normals, Plane, Words
from retrolight.sprite.sprite import Sprite


class Encoding(Hashable, Protocol):
    """The meaning of the words in the colour and normal planes."""

    key: Hashable
    """Encodings with the same key write the same words, so they share what a sprite has cached."""
    darkest: np.uint32
    """The darkest pixel that it can show."""

    @property
    def flat(self) -> np.uint32 | np.uint64:
        """The normal of a pixel that faces the viewer: one word, or two."""

    def colors(self, pixels: Colors, sprite: Sprite | None) -> Words:
        """The colour words of RGB or RGBA pixels, which are `sprite`'s if there is one."""

    def between(self, one: Words, other: Words, share: float, turns: Plane) -> Words:
        """Colour words that are `share` of the way from `one` to `other`, or beyond it.

        If there are no colours in between, each changes when `share` passes its entry in `turns`.
        """

    def normals(self, sprite: Sprite) -> NDArray[Any]:
        """The normal of each pixel of a sprite, in the type of `flat`."""

    def take_over(self, other: "Encoding") -> None:
        """Get ready for a normal plane that another encoding wrote."""

    def lean(self, normals: NDArray[Any]) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """How far each pixel of the normal plane leans right, and up, from -4 to 4."""

    def nearest(self, pixels: Words) -> Words:
        """The colour words that come closest to some screen pixels."""

    def every_color(self) -> Words | None:
        """All the colour words, in the order of their numbers, or `None` if they are countless."""

    def color_numbers(self, colors: Words) -> Words:
        """The place of each colour word in `every_color`, as a new array."""

    def decode(self, colors: Words, level: float = 1) -> Words:
        """Colour words as screen pixels under an even light, from 0 (darkest) to 1 (as drawn)."""


def upright_normals(normals: Normals) -> Normals:
    """The normals of a sprite that stands up from the floor of a top-down scene.

    Its front now faces down the screen. Its top edge faces up and a little back, so that a light
    behind the sprite catches it.

    >>> upright_normals(np.array([[0, 0, 1], [0, 0.8, 0.6]], np.float32)).round(1)
    array([[ 0. , -0.9,  0.4],
           [ 0. ,  0.3,  1. ]], dtype=float32)
    """
    x, y, z = np.moveaxis(normals, -1, 0)
    turned = np.stack([x, y - 0.9 * z, 0.4 * z + 0.8 * np.maximum(y, 0)], axis=-1)
    length = np.maximum(np.linalg.norm(turned, axis=-1, keepdims=True), 1e-6)
    return np.asarray(turned / length, np.float32)
