"""One light in one frame, and the stages that give it its shadows."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Mask
from retrolight.runtime.checks import Rgb
from retrolight.runtime.planes import cut
from retrolight.runtime.shadows.heights import HeightField
from retrolight.runtime.shadows.visibility import Sight, Visible
from retrolight.runtime.shadows.walls import Penumbra, Walls
from retrolight.runtime.sources import LightSource

S = TypeVar("S", bound=np.generic)

WORLD = "world"
"""The layer that things are drawn in, and that lights reach, unless another is named."""
BACKGROUND = "background"
"""The layer for a map's distant scenery, which a sun reaches and a lamp does not."""


@dataclass(slots=True)
class FrameLight:
    """A light as it is at one moment. Positions are world pixels."""

    source: LightSource
    color: Rgb
    energy: float
    x: int
    y: int
    bounds: pygame.Rect
    """All that it reaches."""
    window: pygame.Rect
    """The part of `bounds` that is being shaded."""
    reach: pygame.Rect
    """All that it reaches at any moment. A flame's `bounds` flicker within this."""
    layers: frozenset[str]
    transmission: NDArray[np.uint8] | None = None
    """How much of it each pixel of `window` gets, of 255, through a texture or a penumbra."""
    wall_visibility: Visible | None = None
    """The pixels that no wall hides from it, if there are walls."""
    height_visibility: Mask | None = None
    """The pixels of `window` that no height hides from it, if height shadows are on."""

    @property
    def sight(self) -> Sight:
        """Where it looks from and what it looks at, which is all that shadows depend on."""
        return Sight(self.x, self.y, self.reach, self.window)

    def mask(self, lit: S) -> NDArray[S] | None:
        """A new array over `window`: `lit` where no shadow falls, else 0. `None` if none does."""
        mask = self.wall_visibility.mask(self.window, lit) if self.wall_visibility else None
        if self.height_visibility is None:
            return mask
        both: NDArray[S] = np.multiply(self.height_visibility, lit if mask is None else mask)
        return both

    def coverage(self) -> NDArray[np.uint8]:
        """`transmission`, which it must have, with 0 wherever a shadow falls."""
        assert self.transmission is not None
        mask = self.mask(np.uint8(255))
        return self.transmission if mask is None else self.transmission & mask

    def within(self, area: pygame.Rect) -> "FrameLight":
        """The same light, with its window cut down to an area that overlaps it."""
        if area.contains(self.window):
            return self
        window = self.window.clip(area)
        part = cut(window, self.window)
        transmission = None if self.transmission is None else self.transmission[part]
        heights = None if self.height_visibility is None else self.height_visibility[part]
        return replace(self, window=window, transmission=transmission, height_visibility=heights)

    def with_heights(self, lit: Mask) -> "FrameLight":
        """A copy with a `height_visibility`."""
        shape = self.x, self.y, self.bounds, self.window, self.reach, self.layers
        shadows = self.transmission, self.wall_visibility, lit
        return FrameLight(self.source, self.color, self.energy, *shape, *shadows)


def add_wall_shadows(lights: list[FrameLight], walls: Walls) -> None:
    """Tell each light what the walls hide from it."""
    for kind, alike in _by_kind(lights).items():
        for light, shadow in zip(alike, kind.wall_shadows(walls, _sighted(alike)), strict=True):
            if not isinstance(shadow, Penumbra):
                light.wall_visibility = shadow
            elif light.transmission is None:
                light.transmission = shadow.over(light.window)
            else:
                both = shadow.over(light.window).astype(np.uint16) * light.transmission // 255
                light.transmission = both.astype(np.uint8)


def with_height_shadows(lights: list[FrameLight], field: HeightField) -> list[FrameLight]:
    """Copies of the lights, each knowing what the height map hides from it."""
    if field.is_level:
        return lights
    kinds = _by_kind(lights).items()
    masks = {kind: iter(kind.height_masks(field, _sighted(alike))) for kind, alike in kinds}
    return [light.with_heights(next(masks[type(light.source)])) for light in lights]


def _by_kind(lights: list[FrameLight]) -> dict[type[LightSource], list[FrameLight]]:
    """Lights of one kind are traced together, which is quicker."""
    kinds = defaultdict(list)
    for light in lights:
        kinds[type(light.source)].append(light)
    return kinds


def _sighted(lights: list[FrameLight]) -> list[tuple[Any, Sight]]:
    return [(light.source, light.sight) for light in lights]
