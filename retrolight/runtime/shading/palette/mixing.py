"""Lights of several colours on the palette path: `reference.palette_light`, a light at a time."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Floats, Plane, Words
from retrolight.runtime import planes
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading import reference
from retrolight.runtime.shading.frame import FrameInputs
from retrolight.runtime.shading.palette import shade_table
from retrolight.runtime.shading.palette.sides import MAX_LIGHT, Sides, flat_flags, merge, weigh
from retrolight.shaders.constants import GLOW_ENERGY, TINT_STEPS, TOP_BAND


def by_tint(frame: FrameInputs) -> dict[int, list[int]]:
    """The numbers of a frame's lights, under the tint of each."""
    numbers = defaultdict(list)
    for number, light in enumerate(frame.lights):
        numbers[shade_table.tint_of(light.color)].append(number)
    return numbers


def mixed_light(frame: FrameInputs, sides: Sides, dither: Plane | None, scratch: Scratch) -> Floats:
    """Three planes: the red, green and blue of all the light, as shares of the top band's."""
    settings, normal = frame.settings, planes.words(frame.normal)
    overlap = np.add if settings.overlap == "add" else np.maximum
    flags = flat_flags(normal, scratch.get("flags", normal.shape, np.uint32))
    sums = scratch.get("sums", (3, *normal.shape), np.float32)
    sums.fill(0)

    def add(tint: int, where: Any, darkness: Words) -> None:
        darkness += _at(flags, where)
        thresholds = None if dither is None else _at(dither, where)
        share = shade_table.band_shares(darkness, settings, thresholds)
        for channel, ninths in zip(sums, (tint // 100, tint // 10 % 10, tint % 10), strict=True):
            if ninths:
                part = share if ninths == TINT_STEPS else share * (ninths / TINT_STEPS)
                merge(channel, where, part, overlap)

    # Lights of one tint are added up before they are banded. The rest need only their own windows.
    numbers = by_tint(frame)
    groups = {t: alike for t, alike in numbers.items() if len(alike) > 1 and overlap is np.add}
    alone = [number for t, alike in numbers.items() if t not in groups for number in alike]
    for light, where, taken in sides.each_light(frame.with_only(alone), normal, list(sums)):
        add(
            shade_table.tint_of(light.color),
            where,
            np.subtract(np.uint32(MAX_LIGHT), taken, out=taken),
        )
    for tint, alike in groups.items():
        add(tint, np.s_[:, :], weigh(sides.added(frame.with_only(alike)), normal))
    if frame.glow is not None:
        share = (frame.glow >> np.uint32(24)).view(np.int32).astype(np.float32)
        share *= np.float32(GLOW_ENERGY / TOP_BAND / 255 / 255)
        for channel, level in zip(sums, planes.split(frame.glow), strict=True):
            overlap(channel, level * share, out=channel)
    return sums


def split(light: Floats, frame: FrameInputs, dither: Plane | None, tints: Words) -> Plane:
    """The band of some mixed light, which is used up. Its tint is written to `tints`."""
    red, green, blue = light
    top = np.maximum(np.maximum(red, green), blue)
    top += np.float32(1e-12)
    light *= np.float32(TINT_STEPS - 0.001) / top
    np.rint(light, out=light)
    for digit in green, blue:
        red *= 10
        red += digit
    tints.view(np.int32)[...] = red
    band = top.clip(0, 1, out=top)
    if frame.settings.even:
        np.sqrt(band, out=band)
    band *= reference.palette_bands(frame.settings)
    band -= np.float32(0.501) if dither is None else dither
    return np.asarray(np.ceil(band, out=band))


def _at(plane: NDArray[Any], where: Any) -> NDArray[Any]:
    """A window of a plane, or places in its flattened rows."""
    return np.asarray(plane[where] if isinstance(where, tuple) else plane.take(where))
