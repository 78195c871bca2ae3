"""Layers: parts of the picture that take only the lights that name them.

Each pixel carries the number of its layer. The frame is shaded once for each different set of
lights that shows in it, so the shaders never hear of layers, and a sky with no lights costs one
lookup.
"""

from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pygame

from retrolight import limits
from retrolight.arrays import Mask
from retrolight.errors import RetrolightError
from retrolight.runtime import planes
from retrolight.runtime.frame_light import WORLD
from retrolight.runtime.gbuffer import attributes
from retrolight.runtime.gbuffer.buffer import GBuffer
from retrolight.runtime.gbuffer.encoded import MARGIN
from retrolight.runtime.gbuffer.queue import DrawQueue
from retrolight.runtime.shading.frame import FrameInputs, Shader
from retrolight.runtime.tiles.level import Level
from retrolight.runtime.tiles.tilemap import TileMap


class _Lighting(NamedTuple):
    """What lights a layer: some of a frame's lights, by number, and perhaps its glow."""

    lights: tuple[int, ...]
    glow: bool


class LightLayers:
    """The layers of one canvas, numbered in the order in which they were first used."""

    def __init__(self) -> None:
        self.names = [WORLD]
        self._spare: pygame.Surface | None = None

    def number(self, name: Any) -> int:
        """A layer's number, which is new if its name is."""
        if name not in self.names:
            limits.instance(str, "the name of a layer")("name", name)
            if len(self.names) == attributes.LAYERS:
                raise RetrolightError(f"a canvas has at most {attributes.LAYERS} layers: {name!r}")
            self.names.append(name)
        return self.names.index(name)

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
        encoding, view = queue.grid.gbuffer.encoding, queue.view

        def pieces(tiles: TileMap, camera: tuple[int, int]) -> list[Any]:
            shown = pygame.Rect(camera, view.size).inflate(margin, margin).move(-x, -y)
            placed = tiles._encoded(encoding, shown, time)
            return [item for made, dx, dy in placed for item in (made, x + dx, y + dy)]

        for tiles in source.layers:
            queue.set_layer(self.number(tiles.light_layer) if tiles.light_layer else current)
            if tiles.visible:
                queue.add_in_view(partial(pieces, tiles))
        queue.set_layer(current)
        return view.inflate(margin, margin)

    def shade(
        self,
        shader: Shader,
        frame: FrameInputs,
        gbuffer: GBuffer,
        out: pygame.Surface,
        areas: dict[int, pygame.Rect],
    ) -> None:
        """Light each layer of a frame with its own lights.

        `areas` has the number of each layer that may show, and the part of the world in which that
        layer must come out right.
        """
        if areas == {0: frame.view} and all(WORLD in light.layers for light in frame.lights):
            shader.shade(frame, out)
            return
        # Where no light reaches, every layer looks the same.
        reached, alike = _reached(frame), defaultdict(list)
        for number, area in areas.items():
            name = self.names[number]
            chosen = tuple(n for n, light in enumerate(frame.lights) if name in light.layers)
            if area.colliderect(reached):
                alike[_Lighting(chosen, frame.glow is not None and name == WORLD)].append(number)
        parts = {
            lighting: areas[numbers[0]].unionall([areas[n] for n in numbers]).clip(reached)
            for lighting, numbers in alike.items()
        } or {_Lighting((), False): reached}
        first, *others = sorted(parts, key=lambda each: _work(each, parts[each]), reverse=True)
        shader.shade(_cut_down(frame, first, parts[first]), out)
        for lighting in others:
            area, mask = _pixels_of(alike[lighting], gbuffer, parts[lighting])
            if not area:
                continue
            if not self._spare or self._spare.get_size() != out.get_size():
                self._spare = planes.blank(out.get_size())
            self._spare.set_clip(area.move(-frame.view.x, -frame.view.y))
            shader.shade(_cut_down(frame, lighting, area), self._spare)
            window = planes.cut(area, frame.view)
            np.copyto(planes.words(out)[window], planes.words(self._spare)[window], where=mask)


def _reached(frame: FrameInputs) -> pygame.Rect:
    """A rectangle around all the pixels that may take any light."""
    return frame.reach() if frame.glow is None else frame.view


def _work(lighting: _Lighting, area: pygame.Rect) -> tuple[int, int]:
    """Orders lightings by their cost. The dearest is shaded straight into the picture."""
    return area.w * area.h, len(lighting.lights) + lighting.glow


def _pixels_of(numbers: list[int], gbuffer: GBuffer, area: pygame.Rect) -> tuple[pygame.Rect, Mask]:
    """The rows of an area that some layers show in, and a mask of their pixels in those rows."""
    layers = attributes.layers(gbuffer.plane("attributes").over(area))
    mask = layers == numbers[0]
    for number in numbers[1:]:
        mask |= layers == number
    rows = mask.any(axis=1).tobytes()
    top, bottom = max(rows.find(1), 0), rows.rfind(1) + 1
    return pygame.Rect(area.x, area.y + top, area.w, bottom - top), mask[top:bottom]


def _cut_down(frame: FrameInputs, lighting: _Lighting, area: pygame.Rect) -> FrameInputs:
    """A frame with some of its lights, which are cut down to what can light `area`."""
    feet = pygame.Rect(area.topleft, (area.w, area.h + frame.ground.h - frame.view.h))
    chosen = [n for n in lighting.lights if feet.colliderect(frame.lights[n].window)]
    lights = upright = [frame.lights[n].within(feet) for n in chosen]
    if frame.upright_lights is not frame.lights:
        upright = [frame.upright_lights[n].within(feet) for n in chosen]
    glow = frame.glow if lighting.glow else None
    return frame._replace(lights=lights, upright_lights=upright, glow=glow)
