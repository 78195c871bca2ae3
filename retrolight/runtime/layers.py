"""Layers: parts of the picture that take only the lights that name them.

Each pixel carries the number of its layer. The frame is shaded once for each different set of
lights, so the shaders never hear of layers, and a sky with no lights costs one lookup.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pygame

from retrolight import limits
from retrolight.errors import RetrolightError
from retrolight.runtime import planes
from retrolight.runtime.frame_light import WORLD, FrameLight
from retrolight.runtime.gbuffer import attributes
from retrolight.runtime.gbuffer.buffer import GBuffer
from retrolight.runtime.gbuffer.encoded import MARGIN
from retrolight.runtime.gbuffer.queue import DrawQueue
from retrolight.runtime.shading.frame import FrameInputs, Shader
from retrolight.runtime.tiles.level import Level
from retrolight.runtime.tiles.tilemap import TileMap


class LightLayers:
    """The layers of one canvas, numbered in the order in which they were first used."""

    def __init__(self) -> None:
        self._names = [WORLD]
        self._spare: pygame.Surface | None = None

    def number(self, name: Any) -> int:
        """A layer's number, which is new if its name is."""
        if name not in self._names:
            limits.instance(str, "the name of a layer")("name", name)
            if len(self._names) == attributes.LAYERS:
                raise RetrolightError(f"a canvas has at most {attributes.LAYERS} layers: {name!r}")
            self._names.append(name)
        return self._names.index(name)

    def draw_map(
        self,
        queue: DrawQueue,
        source: TileMap | Level,
        pos: tuple[int, int],
        with_margin: bool,
        time: float,
    ) -> pygame.Rect:
        """Queue a map's tiles in view, each in its own layer, and return the area that was drawn.

        With a margin, tiles just out of view are drawn too, for their shadows and their glow.
        """
        (x, y), step, current = pos, queue.surfaces.pixel_size, queue.layer
        margin = 2 * (MARGIN * with_margin * step + 2 * (step - 1))
        shown = queue.view.inflate(margin, margin).move(-x, -y)
        for tiles in source.layers:
            queue.set_layer(self.number(tiles.light_layer) if tiles.light_layer else current)
            for made, dx, dy in tiles._encoded(queue.grid.gbuffer.encoding, shown, time):
                queue.sprites += made, x + dx, y + dy
        queue.set_layer(current)
        return shown.move(x, y)

    def shade(
        self, shader: Shader, frame: FrameInputs, gbuffer: GBuffer, out: pygame.Surface
    ) -> None:
        """Light each layer of a frame with its own lights."""
        if gbuffer.layers == {0} and all(WORLD in light.layers for light in frame.lights):
            shader.shade(frame, out)
            return
        alike = defaultdict(list)
        for number in sorted(gbuffer.layers):
            name = self._names[number]
            chosen = tuple(n for n, light in enumerate(frame.lights) if name in light.layers)
            alike[chosen, frame.glow is not None and name == WORLD].append(number)
        (first, _), *others = alike.items()
        shader.shade(_with_only(frame, *first), out)
        if not others:
            return
        if not self._spare or self._spare.get_size() != out.get_size():
            self._spare = planes.blank(out.get_size())
        layers = attributes.layers(gbuffer.attributes_in_view())
        for which, numbers in others:
            mask = layers == numbers[0]
            for number in numbers[1:]:
                mask |= layers == number
            if mask.any():
                shader.shade(_with_only(frame, *which), self._spare)
                np.copyto(planes.words(out), planes.words(self._spare), where=mask)


def _with_only(frame: FrameInputs, chosen: tuple[int, ...], glow: bool) -> FrameInputs:
    if len(chosen) == len(frame.lights) and (glow or frame.glow is None):
        return frame
    lights = _picked(frame.lights, chosen)
    same = frame.upright_lights is frame.lights
    upright = lights if same else _picked(frame.upright_lights, chosen)
    return frame._replace(lights=lights, upright_lights=upright, glow=frame.glow if glow else None)


def _picked(lights: list[FrameLight], chosen: Iterable[int]) -> list[FrameLight]:
    return [lights[number] for number in chosen]
