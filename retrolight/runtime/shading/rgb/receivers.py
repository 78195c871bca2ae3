"""The pixels of a frame as they receive light: the steps that one light gives each of them."""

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
    """One frame's normals. Lights are named by their places in `frame.lights`."""

    def __init__(
        self, frame: FrameInputs, bands: Bands, tables: LightTables, scratch: Scratch
    ) -> None:
        self._frame, self._bands, self._tables, self._scratch = frame, bands, tables, scratch.get
        view, settings = frame.view, frame.settings
        self._normals = planes.words(frame.normal).view(np.uint64)
        self._thresholds = None
        if settings.dither and settings.bands:
            unit = bands.dither_unit
            self._thresholds = dither.offsets(settings.dither, unit, view.size, view.topleft)
        x, y = view.topleft
        self.areas = [light.window.clip(view).move(-x, -y) for light in frame.lights]
        """The part of the screen that each light can reach."""
        self._on_upright: set[int] = set()
        """The lights that may reach an upright pixel."""
        if frame.upright:
            self._lifts = lifts = frame.upright.lifts
            self._rise = frame.ground.h - view.h
            for number, light in enumerate(frame.lights):
                # It reaches the pixels of its window, and those that stand on them.
                area = light.window.union(light.window.move(0, -self._rise)).clip(view)
                if lifts[planes.cut(area, view)].any():
                    self.areas[number] = area.move(-x, -y)
                    self._on_upright.add(number)

    def thresholds(self, area: pygame.Rect) -> Counts | None:
        """Dither's thresholds over a part of the screen, if there is dither."""
        return None if self._thresholds is None else self._thresholds[_window(area)]

    def count(self, number: int) -> tuple[Counts, Counts | None]:
        """The steps of diffuse light that one light gives its area, and of specular if any."""
        bands, light, area = self._bands, self._frame.lights[number], self.areas[number]
        x, y, width, height = area
        rays = self._tables.get((light.source, bands), light, bands.rays).over(light)
        if number in self._on_upright:
            rays, mask = self._at_feet(rays, number)
        else:
            mask = _mask(light)
            if light.window.h > height:  # it hangs below the view
                rays, mask = rays[:, :height], None if mask is None else mask[:height]
        # A texture or a penumbra dims the light before it is banded. A hard shadow comes after.
        coverage, mask = (None, mask) if light.transmission is None else (mask, None)
        normals = self._normals[y : y + height, x : x + width]
        # NumPy is quicker to copy a window and multiply in place than to multiply two windows.
        products = self._scratch("products", (height, width), np.uint64)
        products[...] = normals
        products *= rays[0]
        diffuse = bands.diffuse(products, coverage, self.thresholds(area))
        if mask is not None:
            diffuse &= mask
        if len(rays) == 1:
            return diffuse, None
        products[...] = normals
        products *= rays[1]
        specular = bands.specular(products, coverage)
        specular &= -diffuse >> 15  # the shift gives all ones where diffuse > 0
        return diffuse, specular

    def _at_feet(self, rays: Vectors, number: int) -> tuple[Vectors, Any]:
        """A light's rays and its mask over its area, with each pixel taking those at its foot."""
        frame, area = self._frame, self.areas[number]
        light, lifts = frame.upright_lights[number], self._lifts[_window(area)].copy()
        standing = lifts != 0
        pixels = np.flatnonzero(standing)
        feet = lifts.take(pixels, mode="wrap").astype(np.intp)
        feet *= area.w
        feet += pixels
        feet -= area.w
        top = light.window.top - frame.view.top - area.top
        bottom = top + light.window.h

        def moved(name: str, values: NDArray[Any]) -> NDArray[Any]:
            # A foot above or below the window stands on zeros.
            shape = len(values), area.h + self._rise, area.w
            padded = self._scratch(name, shape, values.dtype.type)
            padded[:, :top], padded[:, top:bottom], padded[:, bottom:] = 0, values, 0
            for plane in padded.reshape(len(values), -1):
                plane[pixels] = plane.take(feet, mode="wrap")
            return padded[:, : area.h]

        if (mask := _mask(light)) is not None:
            mask = moved("mask", mask[None])[0]
        if (unhidden := frame.lights[number].height_visibility) is not None:
            # Height shadows fall only on the floor: a sprite would be hidden by its own feet.
            mask = np.full(lifts.shape, _ALL_BITS) if mask is None else mask
            mask[top:] *= unhidden[: len(standing[top:])] | standing[top:]
        return moved("rays", rays), mask


def _window(area: pygame.Rect) -> tuple[slice, slice]:
    x, y, width, height = area
    return slice(y, y + height), slice(x, x + width)


def _mask(light: FrameLight) -> Any:
    """Its coverage if it has one, and otherwise all bits set where it falls, or `None`."""
    return light.mask(_ALL_BITS) if light.transmission is None else light.coverage()
