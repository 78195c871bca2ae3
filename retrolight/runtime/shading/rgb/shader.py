"""Banded N.L lighting in full colour: `reference.shade_rgb`, in integers.

A light's table holds falloff * L * bands, packed like the normals, so a light costs one multiply
and a shift, and for even bands a lookup. Lights of one colour share a count of steps, which is
multiplied out once.
"""

from collections import defaultdict
from functools import cache
from typing import Any, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Floats, Words
from retrolight.colour import dither
from retrolight.runtime import planes
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.gbuffer.attributes import Upright
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.frame import FrameInputs, ShadingSettings
from retrolight.runtime.shading.light_tables import LightTables
from retrolight.runtime.shading.rgb.encoding import NORMAL_UNIT, digits
from retrolight.runtime.shading.rgb.exposure import Exposure
from retrolight.shaders.constants import GLOW_ENERGY, SHININESS

Vectors: TypeAlias = NDArray[np.uint64]
Counts: TypeAlias = NDArray[np.int16]

_SMOOTH = 1000  # bands, when there are none
_TOP = 32000  # the most that the top 16 bits of a product may reach
_PER_UNIT = 32 / NORMAL_UNIT  # of a table's digit, for each step of those 16 bits


class RgbShader:
    """The RGB path on the CPU.

    Light is counted downward from 0, because a shift rounds down and -floor(-x) is ceil(x). Arrays
    of it start with an axis for its kind: diffuse, and specular if there is any.
    """

    def __init__(self) -> None:
        self._light_tables: LightTables = LightTables()
        self._scratch = Scratch().get
        self._exposure = Exposure((1, 1))

    def shade(self, frame: FrameInputs, out: pygame.Surface) -> None:
        settings, view, upright = self._adopt(frame.settings), frame.view, frame.upright
        lights = [light for light in frame.lights if light.window.top < view.bottom]
        lit = _union(lights).clip(view) if lights else pygame.Rect(view.topleft, (0, 0))
        if upright or frame.glow is not None:
            lit = view
        if self._exposure.size != view.size:
            self._exposure = Exposure(view.size)
        exposure, window = self._exposure, planes.cut(lit, view)
        exposure.begin(out, settings, lit.move(-view.x, -view.y))
        normals = planes.words(frame.normal).view(np.uint64)
        glints = np.zeros((3, view.h, view.w), np.float32) if settings.specular else None
        offsets = None
        if settings.dither and settings.bands:
            offsets = dither.offsets(settings.dither, 1 << self._shift, view.size, view.topleft)

        glow = None if frame.glow is None else self._glow(frame.glow, offsets)
        on_upright = (
            glow.reshape(3, -1)[:, upright.pixels] if upright and glow is not None else None
        )
        if lit:
            sums, color = self._on_floor(lights, lit, normals[window], _part(offsets, window))
            if glints is not None:
                glints[:, *window] = sums[1] if color is None else sums[1] * color[:, None, None]
            if glow is not None:
                counts = sums[0].astype(np.float32, copy=False)
                lamps = counts if color is None else (counts * part for part in color)
                for channel, lamp in zip(glow, lamps, strict=True):
                    self._merge(channel, lamp, np.maximum)
                exposure.place(out, window, glow)
            elif color is None:
                exposure.place(out, window, sums[0])
            else:
                exposure.counted(out, sums[0], color)
        if upright:
            chosen = upright.pixels
            offsets = None if offsets is None else offsets.take(chosen)
            sums = self._on_upright(frame, upright, normals.take(chosen), offsets)
            if glints is not None:
                glints.reshape(3, -1)[:, chosen] = sums[1]
            if on_upright is not None:
                self._merge(sums[0], on_upright, np.maximum)
            exposure.place(out, chosen, sums[0])
        exposure.finish(out, frame.color)
        if glints is not None:
            glints *= np.float32(255 * settings.specular * self._steps / self._bands)
            red, green, blue = glints.clip(0, 255, out=glints).astype(np.int32).view(np.uint32)
            shine = np.asarray(red << 16 | green << 8 | blue, np.uint32)
            out.blit(planes.as_surface(shine), (0, 0), None, pygame.BLEND_RGB_ADD)

    def _adopt(self, settings: ShadingSettings) -> ShadingSettings:
        self._settings, self._bands = settings, settings.bands or _SMOOTH
        self._shift = (_TOP // self._bands).bit_length() - 1  # bits below one band
        self._even = settings.even and settings.bands is not None
        # Even band k of n is k * k steps of n * n.
        self._steps = min(self._bands**2, _SMOOTH) if self._even else self._bands
        self._whole = _TOP if self._even else self._bands << self._shift
        """The top 16 bits of a product, under full light."""
        self._by_byte = None
        if self._even and not settings.dither and self._steps <= _TOP >> 8:
            self._whole, self._by_byte = _byte_table(self._bands)
        self._kinds = 2 if settings.specular else 1
        return settings

    def _on_floor(
        self, lights: list[FrameLight], lit: pygame.Rect, normals: Vectors, offsets: Counts | None
    ) -> tuple[NDArray[Any], Floats | None]:
        """The light on `lit`: three channels, or one count and the colour to multiply it by."""

        def count(light: FrameLight) -> Counts:
            window = planes.cut(light.window, lit)
            seen = normals[window]
            rows = slice(len(seen))  # a window can hang below the view, over upright feet
            mask = _part(_mask(light), rows)
            return self._count(
                seen, self._light_table(light)[:, rows], mask, _part(offsets, window)
            )

        alike = _by_color(lights)
        if len(alike) != 1:
            sums = self._scratch("sums", (self._kinds, 3, lit.h, lit.w), np.float32)
            sums.fill(0)
        for group in alike:
            area = lit if len(alike) == 1 else _union(group).clip(lit)
            total: NDArray[Any]
            if len(group) == 1 and group[0].window == area:
                total = count(group[0])
            else:
                wide = np.int16 if len(group) * self._steps < 2**15 else np.int32
                total = self._scratch("total", (self._kinds, area.h, area.w), wide)
                total.fill(0)
                for light in group:
                    self._merge(total[:, *planes.cut(light.window, area)], count(light), np.minimum)
            if len(alike) == 1:
                return total, self._color(group[0])
            colored = self._scratch("colored", (self._kinds, 3, area.h, area.w), np.float32)
            scale = self._color(group[0])[:, None, None]
            np.multiply(total.astype(np.float32)[:, None], scale, out=colored)
            self._merge(sums[:, :, *planes.cut(area, lit)], colored, np.maximum)
        return sums, None

    def _on_upright(
        self, frame: FrameInputs, upright: Upright, normals: Vectors, offsets: Counts | None
    ) -> Floats:
        """The light on upright pixels, each taking the light that falls on its foot."""
        sums = np.zeros((self._kinds, 3, len(normals)), np.float32)
        for group in _by_color(frame.upright_lights):
            total = np.zeros((self._kinds, len(normals)), np.int32)
            for light in group:
                found, places = upright.within(light.window, frame.ground)
                if not len(found):
                    continue
                table, mask = self._light_table(light), _mask(light)
                counts = self._count(
                    normals.take(found),
                    table.reshape(len(table), -1).take(places, axis=1),
                    None if mask is None else mask.take(places),
                    None if offsets is None else offsets.take(found),
                )
                for kind, count in zip(total, counts, strict=True):
                    self._merge(part := kind.take(found), count, np.minimum)
                    kind[found] = part
            colored = total.astype(np.float32)[:, None] * self._color(group[0])[:, None]
            self._merge(sums, colored, np.maximum)
        return sums

    def _count(
        self, normals: Vectors, table: Vectors, mask: NDArray[Any] | None, offsets: Counts | None
    ) -> Counts:
        """Minus the number of steps of one light that each pixel takes."""
        share = np.ones((), np.float32)
        if mask is not None and mask.dtype == np.uint8:  # a coverage, which comes before the bands
            share, mask = mask * np.float32(1 / 255), None
            count = self._banded(
                np.floor(self._dot(normals, table[0]) * share).astype(np.int16), offsets
            )
        elif self._by_byte:
            tops = bytearray(self._product(normals, table[0], 56).astype(np.uint8).data)
            count = np.ndarray(normals.shape, np.int8, tops.translate(self._by_byte)).astype(
                np.int16
            )
        else:
            count = self._banded(self._dot(normals, table[0]), offsets)
        if mask is not None:
            count &= mask
        if self._kinds == 1:
            return count[None]
        facing = self._dot(normals, table[1]).astype(np.float32)
        facing *= np.float32(1 / _TOP)
        facing.clip(0.1, 1, out=facing)
        for _ in range(SHININESS.bit_length() - 1):
            facing *= facing
        facing *= table[2].astype(np.uint32).view(np.float32)
        if share.ndim:
            facing *= share
        both = np.empty((2, *count.shape), np.int16)
        both[0], both[1] = count, np.rint(facing, out=facing)
        both[1] &= count >> 15  # only where it is lit
        return both

    def _glow(self, glow: Words, offsets: Counts | None) -> Floats:
        """The three channels of the light from glowing pixels, banded as any other light is."""
        settings = self._settings
        lit = (glow >> np.uint32(24)).view(np.int32).astype(np.float32)
        lit *= np.float32(0.997 / 255)
        if settings.bands:
            if self._even:
                np.sqrt(lit, out=lit)
            lit *= np.float32(self._bands)
            if offsets is not None:
                lit -= offsets * np.float32(1 / (1 << self._shift))
            np.ceil(lit, out=lit)
            lit *= np.float32(1 / self._bands)
            if self._even:
                lit *= lit
        lit *= np.float32(GLOW_ENERGY * settings.gain / 255)
        channels = self._scratch("glow", (3, *glow.shape), np.float32)
        for channel, level in zip(channels, planes.split(glow), strict=True):
            channel[...] = level
            channel *= lit
        return channels

    def _banded(self, dot: Counts, offsets: Counts | None) -> Counts:
        if self._even:
            return self._even_steps(dot, offsets)
        if offsets is not None:
            dot += offsets
        elif self._bands == _SMOOTH:
            dot += 1 << self._shift - 1  # round to the nearest instead
        dot >>= self._shift
        return self._unlit_at_most(dot)

    def _even_steps(self, dot: Counts, offsets: Counts | None) -> Counts:
        band = self._unlit_at_most(dot).astype(np.float32)
        band *= np.float32(-(self._bands**2) / self._whole)
        np.sqrt(band, out=band)
        if offsets is not None:
            band -= offsets * np.float32(1 / (1 << self._shift))
        np.ceil(band, out=band)
        band *= band
        if self._steps == _SMOOTH:
            np.rint(band * np.float32(_SMOOTH / self._bands**2), out=band)
        return np.negative(steps := band.astype(np.int16), out=steps)

    def _unlit_at_most(self, count: Counts) -> Counts:
        # An array of zeros is four times as quick here as the number 0.
        return np.minimum(count, self._scratch("zeros", count.shape, np.int16), out=count)

    def _dot(self, normals: Vectors, table: Vectors) -> Counts:
        return self._product(normals, table, 48).astype(np.int16)

    def _product(self, normals: Vectors, table: Vectors, shift: int) -> Vectors:
        product = self._scratch("product", normals.shape, np.uint64)
        product[...] = normals
        product *= table
        product >>= shift
        return product

    def _merge(self, total: NDArray[Any], sums: NDArray[Any], stronger: np.ufunc) -> None:
        (np.add if self._settings.overlap == "add" else stronger)(total, sums, out=total)

    def _color(self, light: FrameLight) -> Floats:
        """What a count of 1 adds."""
        scale = -light.energy * self._settings.gain / 255 / self._steps
        return np.array(light.color, np.float32) * np.float32(scale)

    def _light_table(self, light: FrameLight) -> Vectors:
        key = light.source, self._bands, self._even, self._kinds, self._settings.dither is None
        return self._light_tables.get(key, light, self._make_table).over(light)

    def _make_table(self, light: FrameLight, area: pygame.Rect) -> Vectors:
        """-falloff * L * bands; for specular, also Blinn's half vector and falloff * bands."""
        rays, settings = light.source.rays(area), self._settings
        height = np.float32(max(rays.z, 1e-6))
        length = np.sqrt(rays.ground_squared + height * height)
        # Under 1, so that the rounding of a normal cannot add a band above the last.
        strength = rays.strength.clip(0, 0.997)
        if settings.bands and not settings.dither:
            # Any light up to one band is one band, so faint rays can keep their direction's digits.
            first = np.float32(0.99 / self._bands ** (1 + self._even))
            np.maximum(strength, (strength > 0) * first, out=strength)
        scale = strength * np.float32(-_PER_UNIT * self._whole) / length
        table = [digits(scale * height, scale * rays.y, scale * rays.x)]
        if settings.specular:
            scale = _PER_UNIT * _TOP / np.sqrt(2 * length * (length + height))
            halfway = digits(scale * (height + length), scale * rays.y, scale * rays.x)
            shine = (rays.strength * np.float32(-self._bands)).view(np.uint32).astype(np.int64)
            return np.stack(np.broadcast_arrays(*table, halfway, shine)).view(np.uint64)
        return table[0][None].view(np.uint64)


@cache
def _byte_table(bands: int) -> tuple[int, bytes]:
    """For a few even bands, the top byte of a product is exact enough, and a table bands it.

    This gives the top 16 bits under full light, and minus the steps for each top byte.
    """
    per_step = (_TOP >> 8) // bands**2
    lit = -np.arange(256).astype(np.int8).astype(int)
    band = np.ceil(np.sqrt(lit.clip(0, per_step * bands**2) / per_step))
    return per_step * bands**2 << 8, (-(band**2)).astype(np.int8).tobytes()


def _by_color(lights: list[FrameLight]) -> list[list[FrameLight]]:
    alike = defaultdict(list)
    for light in lights:
        alike[light.color, light.energy].append(light)
    return list(alike.values())


def _union(lights: list[FrameLight]) -> pygame.Rect:
    return lights[0].window.unionall([light.window for light in lights])


def _mask(light: FrameLight) -> NDArray[Any] | None:
    """Its coverage if it has one, and otherwise all bits set where it falls."""
    return light.mask(np.int16(-1)) if light.transmission is None else light.coverage()


def _part(values: NDArray[Any] | None, index: Any) -> NDArray[Any] | None:
    return None if values is None else values[index]
