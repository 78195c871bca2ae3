"""The seam between a canvas and its shading: what a shader is given, and what it must do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.runtime.checks import Rgb
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.gbuffer.attributes import Upright
from retrolight.runtime.glow.field import Glow
from retrolight.runtime.planes import cut

S = TypeVar("S", bound=np.generic)


@dataclass(frozen=True)
class ShadingSettings:
    """A canvas's settings, with `daylight` already applied."""

    ambient: Rgb
    gain: float = 1
    """What every light is multiplied by: it falls to 0 as the day breaks."""
    bands: int | None = 6
    dither: str | None = None
    overlap: str = "add"
    specular: float = 0
    faces: int = 8
    banding: str = "even"

    @property
    def even(self) -> bool:
        """Whether bands are evenly spaced to the eye, and bright light has a shoulder."""
        return self.banding == "even"


class FrameInputs(NamedTuple):
    """One frame, drawn but not yet lit."""

    view: pygame.Rect
    """The part of the world on screen."""
    ground: pygame.Rect
    """`view`, extended downward to the feet of upright sprites. Lights are cut to this."""
    color: pygame.Surface
    normal: pygame.Surface
    """Two planes of the G-buffer, in the words of the path's `Encoding`."""
    upright: Upright | None
    lights: list[FrameLight]
    """The lights as they fall on the floor."""
    upright_lights: list[FrameLight]
    """The same without height shadows, in which a sprite would be hidden by its own feet."""
    settings: ShadingSettings
    glow: Glow | None = None

    def with_only(self, numbers: Sequence[int]) -> "FrameInputs":
        """The frame with some of its lights."""
        lights = upright = [self.lights[number] for number in numbers]
        if self.upright_lights is not self.lights:
            upright = [self.upright_lights[number] for number in numbers]
        return self._replace(lights=lights, upright_lights=upright)

    def reach(self) -> pygame.Rect:
        """A rectangle around the pixels of `view` that the lights can reach. It may be empty."""
        if not self.lights:
            return pygame.Rect(self.view.topleft, (0, 0))
        lit = self.lights[0].window.unionall([light.window for light in self.lights])
        if self.upright:  # they also reach what stands on those pixels
            lit.union_ip(lit.move(0, self.view.h - self.ground.h))
        return lit.clip(self.view)

    def cut_to(self, area: pygame.Rect) -> "FrameInputs":
        """The frame with a smaller `view`, `ground` and `upright`, for `accumulate`."""
        if area == self.view:
            return self
        ground = pygame.Rect(area.topleft, (area.w, area.h + self.ground.h - self.view.h))
        upright = self.upright and Upright(self.upright.lifts[cut(area, self.view)].copy())
        return self._replace(view=area, ground=ground, upright=upright)

    def at_feet(self, values: NDArray[S], feet: NDArray[S] | None = None) -> NDArray[S]:
        """Turn an array over `ground` into one over `view`, in place.

        Each upright pixel takes the value at its foot, or its entry in `feet`.
        """
        if self.upright:
            flat = values.reshape(-1)
            flat[self.upright.pixels] = flat.take(self.upright.feet) if feet is None else feet
        return values[: self.view.h]

    def accumulate(self, add_up: Callable[[list[FrameLight]], NDArray[S]]) -> NDArray[S]:
        """The light on each pixel of `view`, given a function that adds lights over `ground`."""
        feet = None
        if self.upright and self.upright_lights is not self.lights:
            feet = add_up(self.upright_lights).take(self.upright.feet)
        return self.at_feet(add_up(self.lights), feet)


class Shader(Protocol):
    """One way to light a frame: the palette or the RGB path, on the CPU or the GPU."""

    def shade(self, frame: FrameInputs, out: pygame.Surface) -> None:
        """Write the lit frame to a plane the size of the view. Only its clip need be right."""
