"""The pixels of a frame as they receive light: the steps that one light gives each of them."""

from functools import lru_cache
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.colour import dither
from retrolight.runtime import planes
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.frame import FrameInputs
from retrolight.runtime.shading.light_tables import LightTables
from retrolight.runtime.shading.rgb.bands import Bands, Counts, Vectors

_ALL_BITS = np.int16(-1)


class Receivers:
    """One frame's normals. Lights are named by their place in `frame.lights`."""

    def __init__(
        self, frame: FrameInputs, bands: Bands, tables: LightTables, scratch: Scratch
    ) -> None:
        self._frame, self._bands, self._tables, self._scratch = frame, bands, tables, scratch.get
        view, settings = frame.view, frame.settings
        self._normals = planes.words(frame.normal).view(np.uint64)
        self.thresholds = None
        """Dither's thresholds over the view, if there is dither."""
        if settings.dither and settings.bands:
            unit = bands.dither_unit
            self.thresholds = dither.offsets(settings.dither, unit, view.size, view.topleft)
        self._rise = frame.ground.h - view.h
        self.areas = [light.window.clip(view) for light in frame.lights]
        """The part of the view that each light can reach."""
        self._on_upright: set[int] = set()
        """The lights that may reach an upright pixel."""
        if frame.upright:
            self._lifts = lifts = frame.upright.lifts
            self._drops = lifts - (lifts != 0)
            for number, light in enumerate(frame.lights):
                # It reaches the pixels of its window, and those that stand on them.
                area = light.window.union(light.window.move(0, -self._rise)).clip(view)
                if lifts[planes.cut(area, view)].any():
                    self.areas[number] = area
                    self._on_upright.add(number)

    def count(self, number: int) -> Counts:
        """The steps of one light over its area: diffuse, and specular if there is any.

        The array is valid until the next call.
        """
        frame, bands, area = self._frame, self._bands, self.areas[number]
        light, where = frame.lights[number], planes.cut(area, frame.view)
        rays = self._tables.get((light.source, bands), light, bands.rays).over(light)
        if number in self._on_upright:
            rays, mask = self._at_feet(rays, number, area)
        else:
            mask = _mask(light)
            if light.window.h > area.h:  # it hangs below the view
                rays, mask = rays[:, : area.h], None if mask is None else mask[: area.h]
        products = self._scratch("products", rays.shape, np.uint64)
        products[...] = self._normals[where]
        products *= rays
        if light.transmission is not None:  # a share of the light, which comes before the bands
            bands.dim(products, mask)
            mask = None
        counts = self._scratch("counts", rays.shape, np.int16)
        bands.count(products, None if self.thresholds is None else self.thresholds[where], counts)
        if mask is not None:
            counts &= mask
        return counts

    def _at_feet(self, rays: Vectors, number: int, area: pygame.Rect) -> tuple[Vectors, Any]:
        """A light's rays and its mask over `area`, with each pixel taking those at its foot."""
        frame = self._frame
        light, where = frame.upright_lights[number], planes.cut(area, frame.view)
        feet = self._scratch("feet", (area.h, area.w), np.intp)
        feet[...] = self._drops[where]
        feet *= area.w
        feet += _counting(self._drops.size)[: feet.size].reshape(feet.shape)
        top = light.window.top - area.top

        def gather(values: NDArray[Any], name: str) -> NDArray[Any]:
            # A foot above or below the window stands on zeros.
            rows = area.h + self._rise
            padded = self._scratch("padded", (len(values), rows, area.w), values.dtype.type)
            bottom = top + values.shape[1]
            padded[:, :top], padded[:, top:bottom], padded[:, bottom:] = 0, values, 0
            out = self._scratch(name, (len(values), *feet.shape), values.dtype.type)
            return padded.reshape(len(values), -1).take(feet, 1, out, "wrap")

        mask = _mask(light)
        if mask is not None:
            mask = gather(mask[None], "mask")[0]
        if (unhidden := frame.lights[number].height_visibility) is not None:
            # Height shadows fall only on the floor: a sprite would be hidden by its own feet.
            mask = np.full(feet.shape, _ALL_BITS) if mask is None else mask
            standing = self._lifts[where][top:] != 0
            mask[top:] *= unhidden[: len(standing)] | standing
        return gather(rays, "rays"), mask


@lru_cache(maxsize=2)
def _counting(count: int) -> NDArray[np.intp]:
    return np.arange(count)


def _mask(light: FrameLight) -> Any:
    """Its coverage if it has one, and otherwise all bits set where it falls, or `None`."""
    return light.mask(_ALL_BITS) if light.transmission is None else light.coverage()
