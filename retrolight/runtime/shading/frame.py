"""The seam between a canvas and its shading: what goes across, and what each side must do."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Normals, Pixels
from retrolight.runtime.checks import Rgb
from retrolight.runtime.light import FrameLight
from retrolight.runtime.planes import Words
from retrolight.sprite.sprite import Sprite

S = TypeVar("S", bound=np.generic)


@dataclass(frozen=True)
class ShadingSettings:
    """A canvas's settings, as the shading sees them."""

    ambient: Rgb
    gain: float
    """What every light is multiplied by: it falls to 0 as the day breaks."""
    bands: int | None
    dither: str | None
    overlap: str
    specular: float
    faces: int


class Standing(NamedTuple):
    """The pixels of upright sprites, and the ground at their feet, as places in flattened rows."""

    pixels: NDArray[np.intp]
    feet: NDArray[np.intp]
    x: NDArray[np.int16]
    y: NDArray[np.int16]
    """`feet` again, as columns and rows."""

    def within(
        self, window: pygame.Rect, ground: pygame.Rect
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Which of them have their foot in a window, and where in the window's flattened rows."""
        x, y = self.x - np.int16(window.x - ground.x), self.y - np.int16(window.y - ground.y)
        found = np.flatnonzero((x >= 0) & (x < window.w) & (y >= 0) & (y < window.h))
        return found, y.take(found).astype(np.intp) * window.w + x.take(found)


@dataclass(slots=True)
class FrameInputs:
    """One frame, drawn but not yet lit."""

    view: pygame.Rect
    """The part of the world on screen."""
    ground: pygame.Rect
    """`view`, extended downward to the feet of upright sprites. Beams are cast on this."""
    color: pygame.Surface
    shape: pygame.Surface
    """Two planes over `view`, in the words of the path's `Encoding`."""
    standing: Standing | None
    beams: list[FrameLight]
    look: ShadingSettings

    def stand(self, values: NDArray[S]) -> NDArray[S]:
        """Turn an array over `ground` into one over `view`, in place: an upright pixel takes the
        value at its foot."""
        if self.standing:
            flat = values.reshape(-1)
            flat[self.standing.pixels] = flat.take(self.standing.feet)
        return values[: self.view.h]


class Encoding(Protocol):
    """How a path writes art into the colour and shape planes."""

    key: Hashable
    """Inks with the same key write the same words, so they share what a sprite has cached."""
    darkest: np.uint32
    """The darkest pixel that it can show."""

    @property
    def flat(self) -> np.uint32 | np.uint64:
        """The shape of a pixel that faces the viewer: one word, or two."""

    def colors(self, pixels: Pixels, sprite: Sprite | None) -> Words:
        """The colour words of some pixels, which are `sprite`'s if there is one."""

    def shapes(self, sprite: Sprite) -> NDArray[Any]:
        """The shape of each pixel of a sprite."""

    def blend(
        self, plane: pygame.Surface, source: pygame.Surface, pos: tuple[int, int], flags: int
    ) -> None:
        """Mix an ordinary Surface into the colour plane."""

    def plain(self, colors: Words, level: float) -> Words:
        """Colour words as pixels under an even light, from 0 (darkest) to 1 (as drawn)."""


class Shader(Protocol):
    """How a path lights what its ink wrote."""

    def shade(self, scene: FrameInputs, out: pygame.Surface) -> None:
        """Write the lit frame to a plane the size of the view."""

    def level(self, beams: list[FrameLight], look: ShadingSettings) -> float:
        """The light on one flat pixel, which is all that the beams' windows cover."""


def stood_up(normals: Normals) -> Normals:
    """An upright sprite's normals as the floor's lights meet them: its front looks down the
    screen, and its top edge looks up and a little back, which is what a light behind it catches.

    >>> stood_up(np.array([[0, 0, 1], [0, 0.8, 0.6]], np.float32)).round(1)
    array([[ 0. , -0.9,  0.4],
           [ 0. ,  0.3,  1. ]], dtype=float32)
    """
    x, y, z = np.moveaxis(normals, -1, 0)
    turned = np.stack([x, y - 0.9 * z, 0.4 * z + 0.8 * np.maximum(y, 0)], axis=-1)
    length = np.maximum(np.linalg.norm(turned, axis=-1, keepdims=True), 1e-6)
    return np.asarray(turned / length, np.float32)
