"""One light in one frame, and the stages that give it its shadows."""

from collections import defaultdict
from typing import NamedTuple, TypeVar

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Mask
from retrolight.runtime.checks import Rgb
from retrolight.runtime.shadows.heights import HeightField
from retrolight.runtime.shadows.visibility import Sight, Visible
from retrolight.runtime.shadows.walls import Walls
from retrolight.runtime.sources import LightSource

S = TypeVar("S", bound=np.generic)

WORLD = "world"
"""The layer that things are drawn in, and that lights reach, unless another is named."""


class FrameLight(NamedTuple):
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
    past_walls: Visible | None = None
    """The pixels that no wall hides from it, if there are walls."""
    past_heights: Mask | None = None
    """The pixels of `window` that no height hides from it, if height shadows are on."""

    @property
    def sight(self) -> Sight:
        """Where it looks from and what it looks at, which is all that shadows depend on."""
        return Sight(self.x, self.y, self.reach, self.window)

    def mask(self, lit: S) -> NDArray[S] | None:
        """A new array over `window`: `lit` where no shadow falls, else 0. `None` if none does."""
        mask = self.past_walls.mask(self.window, lit) if self.past_walls else None
        if self.past_heights is None:
            return mask
        both: NDArray[S] = np.multiply(self.past_heights, lit if mask is None else mask)
        return both


def with_wall_shadows(lights: list[FrameLight], walls: Walls) -> list[FrameLight]:
    """The same lights, each knowing what the walls hide from it."""
    sights = [light.sight for light in lights if light.source.stopped_by_walls]
    visible = iter(walls.visible(sights))
    return [
        light._replace(past_walls=next(visible)) if light.source.stopped_by_walls else light
        for light in lights
    ]


def with_height_shadows(lights: list[FrameLight], field: HeightField) -> list[FrameLight]:
    """The same lights, each knowing what the height map hides from it."""
    if field.is_level:
        return lights
    kinds = defaultdict(list)  # lights of one kind are traced together, which is quicker
    for light in lights:
        kinds[type(light.source)].append((light.source, light.sight))
    masks = {kind: iter(kind.height_masks(field, alike)) for kind, alike in kinds.items()}
    return [light._replace(past_heights=next(masks[type(light.source)])) for light in lights]
