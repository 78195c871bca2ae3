"""Banded N.L lighting in full colour.

    lit = ceil(falloff * max(N . L, 0) * bands) / bands
    out = colour * (ambient + sum of light colour * energy * lit)

A light's stamp holds falloff * L * bands, packed like the normals, so a light costs one multiply
and a shift. Lights of one colour share a count of bands, which is multiplied out once.
"""

from collections import defaultdict
from typing import Any, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import LUMA
from retrolight.colour import dither
from retrolight.runtime import planes
from retrolight.runtime.light import FrameLight
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.frame import FrameInputs, ShadingSettings, Standing
from retrolight.runtime.shading.light_tables import LightTables
from retrolight.runtime.shading.rgb.encoding import NORMAL_UNIT, RgbEncoding, digits
from retrolight.runtime.shading.rgb.exposure import Exposure

Floats: TypeAlias = NDArray[np.float32]
Vectors: TypeAlias = NDArray[np.uint64]
Counts: TypeAlias = NDArray[np.int16]

SHININESS = 32  # a power of two

_SMOOTH = 1000  # bands, when there are none
_TOP = 32000  # the most that the top 16 bits of a product may reach
_PER_UNIT = 32 / NORMAL_UNIT  # of a stamp's digit, for each step of those 16 bits


class RgbShader:
    """The RGB path on the CPU.

    Light is counted downward from 0, because a shift rounds down and -floor(-x) is ceil(x). Arrays
    of it start with an axis for its kind: diffuse, and specular if there is any.
    """

    def __init__(self) -> None:
        self._stamps: LightTables = LightTables()
        self._scratch = Scratch().get
        self._exposure = Exposure((1, 1))

    def shade(self, scene: FrameInputs, out: pygame.Surface) -> None:
        look, view, standing = self._adopt(scene.look), scene.view, scene.standing
        beams = [beam for beam in scene.beams if beam.window.top < view.bottom]
        lit = _union(beams).clip(view) if beams else pygame.Rect(view.topleft, (0, 0))
        if standing:
            lit = view
        if self._exposure.size != view.size:
            self._exposure = Exposure(view.size)
        exposure, window = self._exposure, planes.cut(lit, view)
        exposure.begin(out, look.ambient, lit.move(-view.x, -view.y))
        normals = planes.words(scene.shape).view(np.uint64)
        glints = np.zeros((3, view.h, view.w), np.float32) if look.specular else None
        offsets = None
        if look.dither and look.bands:
            offsets = dither.offsets(look.dither, 1 << self._shift, view.size, view.topleft)

        if lit:
            light, color = self._lying(beams, lit, normals[window], _part(offsets, window))
            if glints is not None:
                glints[:, *window] = light[1] if color is None else light[1] * color[:, None, None]
            if color is None:
                exposure.place(out, window, light[0])
            else:
                exposure.counted(out, light[0], color)
        if standing:
            chosen = standing.pixels
            offsets = None if offsets is None else offsets.take(chosen)
            light = self._standing(scene, standing, normals.take(chosen), offsets)
            if glints is not None:
                glints.reshape(3, -1)[:, chosen] = light[1]
            exposure.place(out, chosen, light[0])
        exposure.finish(out, scene.color)
        if glints is not None:
            glints *= np.float32(255 * look.specular)
            shine = planes.pack(np.moveaxis(glints.clip(0, 255).astype(np.uint8), 0, -1))
            out.blit(planes.lanes(np.ascontiguousarray(shine)), (0, 0), None, pygame.BLEND_RGB_ADD)

    def level(self, beams: list[FrameLight], look: ShadingSettings) -> float:
        self._adopt(look)
        light = np.zeros(3, np.float32)
        for beam in beams:
            stamp = self._make_stamp(beam, beam.window.move(-beam.x, -beam.y))
            count = self._count(np.full((1, 1), RgbEncoding.flat), stamp, None, None)[0, 0, 0]
            self._merge(light, self._color(beam) * count, np.maximum)
        return float(np.dot(np.divide(look.ambient, 255) + light, LUMA))

    def _adopt(self, look: ShadingSettings) -> ShadingSettings:
        self._look, self._bands = look, look.bands or _SMOOTH
        self._shift = (_TOP // self._bands).bit_length() - 1  # bits below one band
        self._kinds = 2 if look.specular else 1
        return look

    def _lying(
        self, beams: list[FrameLight], lit: pygame.Rect, normals: Vectors, offsets: Counts | None
    ) -> tuple[NDArray[Any], Floats | None]:
        """The light on `lit`: three channels, or one count and the colour to multiply it by."""

        def count(beam: FrameLight) -> Counts:
            window = planes.cut(beam.window, lit)
            seen = normals[window]
            rows = slice(len(seen))  # a window can hang below the view, over upright feet
            mask = _part(beam.mask(np.int16(-1)), rows)
            return self._count(seen, self._stamp(beam)[:, rows], mask, _part(offsets, window))

        alike = _by_color(beams)
        if len(alike) != 1:
            light = self._scratch("light", (self._kinds, 3, lit.h, lit.w), np.float32)
            light.fill(0)
        for group in alike:
            area = lit if len(alike) == 1 else _union(group).clip(lit)
            total: NDArray[Any]
            if len(group) == 1 and group[0].window == area:
                total = count(group[0])
            else:
                wide = np.int16 if len(group) * self._bands < 2**15 else np.int32
                total = self._scratch("total", (self._kinds, area.h, area.w), wide)
                total.fill(0)
                for beam in group:
                    self._merge(total[:, *planes.cut(beam.window, area)], count(beam), np.minimum)
            if len(alike) == 1:
                return total, self._color(group[0])
            colored = self._scratch("colored", (self._kinds, 3, area.h, area.w), np.float32)
            scale = self._color(group[0])[:, None, None]
            np.multiply(total.astype(np.float32)[:, None], scale, out=colored)
            self._merge(light[:, :, *planes.cut(area, lit)], colored, np.maximum)
        return light, None

    def _standing(
        self, scene: FrameInputs, standing: Standing, normals: Vectors, offsets: Counts | None
    ) -> Floats:
        """The light on upright pixels, each taking the light that falls on its foot."""
        light = np.zeros((self._kinds, 3, len(normals)), np.float32)
        for group in _by_color(scene.beams):
            total = np.zeros((self._kinds, len(normals)), np.int32)
            for beam in group:
                found, places = standing.within(beam.window, scene.ground)
                if not len(found):
                    continue
                stamp, mask = self._stamp(beam), beam.mask(np.int16(-1))
                counts = self._count(
                    normals.take(found),
                    stamp.reshape(len(stamp), -1).take(places, axis=1),
                    None if mask is None else mask.take(places),
                    None if offsets is None else offsets.take(found),
                )
                for kind, count in zip(total, counts, strict=True):
                    self._merge(part := kind.take(found), count, np.minimum)
                    kind[found] = part
            colored = total.astype(np.float32)[:, None] * self._color(group[0])[:, None]
            self._merge(light, colored, np.maximum)
        return light

    def _count(
        self, normals: Vectors, stamp: Vectors, mask: Counts | None, offsets: Counts | None
    ) -> Counts:
        """Minus the number of bands of one light that each pixel takes."""
        count = self._dot(normals, stamp[0])
        if offsets is not None:
            count += offsets
        elif self._bands == _SMOOTH:
            count += 1 << self._shift - 1  # round to the nearest instead
        count >>= self._shift
        # An array of zeros is four times as quick here as the number 0.
        np.minimum(count, self._scratch("zeros", count.shape, np.int16), out=count)
        if mask is not None:
            count &= mask
        if self._kinds == 1:
            return count[None]
        facing = (self._dot(normals, stamp[1]) * np.float32(1 / _TOP)).clip(0.1, 1)
        for _ in range(SHININESS.bit_length() - 1):
            facing *= facing
        shine = np.rint(facing * stamp[2].view(np.float64)).astype(np.int16)
        return np.stack([count, -shine * (count < 0)])

    def _dot(self, normals: Vectors, stamp: Vectors) -> Counts:
        product = self._scratch("product", normals.shape, np.uint64)
        product[...] = normals
        product *= stamp
        product >>= 48
        return product.astype(np.int16)

    def _merge(self, total: NDArray[Any], light: NDArray[Any], stronger: np.ufunc) -> None:
        (np.add if self._look.overlap == "add" else stronger)(total, light, out=total)

    def _color(self, beam: FrameLight) -> Floats:
        """What a count of 1 adds."""
        scale = -beam.energy * self._look.gain / 255 / self._bands
        return np.array(beam.color, np.float32) * np.float32(scale)

    def _stamp(self, beam: FrameLight) -> Vectors:
        key = beam.pool, self._bands, self._kinds, self._look.dither is None
        return self._stamps.get(key, beam, self._make_stamp).over(beam)

    def _make_stamp(self, beam: FrameLight, area: pygame.Rect) -> Vectors:
        """-falloff * L * bands; for specular, also Blinn's half vector and falloff * bands."""
        rays, look = beam.pool.rays(area), self._look
        height = np.float32(max(rays.z, 1e-6))
        length = np.sqrt(rays.ground_squared + height * height)
        # Under 1, so that the rounding of a normal cannot add a band above the last.
        bands = rays.strength.clip(0, 0.997) * np.float32(self._bands)
        if look.bands and not look.dither:
            # Any light up to one band is one band, so faint rays can keep their direction's digits.
            np.maximum(bands, (bands > 0) * np.float32(0.99), out=bands)
        scale = bands * np.float32(-_PER_UNIT * (1 << self._shift)) / length
        stamp = [digits(scale * height, scale * rays.y, scale * rays.x)]
        if look.specular:
            scale = _PER_UNIT * _TOP / np.sqrt(2 * length * (length + height))
            halfway = digits(scale * (height + length), scale * rays.y, scale * rays.x)
            shine = (rays.strength * self._bands).astype(np.float64).view(np.int64)
            return np.stack(np.broadcast_arrays(*stamp, halfway, shine)).view(np.uint64)
        return stamp[0][None].view(np.uint64)


def _by_color(beams: list[FrameLight]) -> list[list[FrameLight]]:
    alike = defaultdict(list)
    for beam in beams:
        alike[beam.color, beam.energy].append(beam)
    return list(alike.values())


def _union(beams: list[FrameLight]) -> pygame.Rect:
    return beams[0].window.unionall([beam.window for beam in beams])


def _part(values: Counts | None, index: Any) -> Counts | None:
    return None if values is None else values[index]
