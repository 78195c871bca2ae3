"""A frame's lights for the GPU: a row of numbers each, and a bit or byte a shaded pixel."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Plane, Words
from retrolight.runtime.frame_light import FrameLight
from retrolight.runtime.shadows.visibility import Visible
from retrolight.runtime.sources import Falloff

LightColor: TypeAlias = Callable[[FrameLight], tuple[float, float, float, float]]
"""The four numbers that a path's shader wants for a light's colour."""

LAYOUT = (
    "4f 4f 4f 1f 4f 4f/i",
    "in_window",
    "in_lamp",
    "in_cone",
    "in_curve",
    "in_color",
    "in_shadow",
)
BATCH_PIXELS = 1 << 28
"""Of masks, sent at one time: 32 MB, and few enough words for a float to count them exactly."""

_CURVE_STEPS = 1024
_ALL_ROUND = (0.0, 0.0, -1.0, 0.5)


class LightBatch(NamedTuple):
    """Lights that are drawn in one call."""

    rows: NDArray[np.float32]
    """One for each light, in the order of `LAYOUT`."""
    masks: Words | None
    curves: Plane | None
    shaped: bool
    """Whether any has a cone or a curve."""


def batches(
    lights: list[FrameLight], origin: tuple[int, int], color_of: LightColor
) -> Iterator[LightBatch]:
    """The lights, measured from `origin`. Only a vast number of shadows takes more than one."""
    first = pixels = 0
    for number, light in enumerate(lights):
        area = _masked(light)
        size = area.w * area.h * _bits_each(light) + 32 if area else 0
        if pixels + size > BATCH_PIXELS and pixels:
            yield _batch(lights[first:number], origin, color_of)
            first, pixels = number, 0
        pixels += size
    if lights:
        yield _batch(lights[first:], origin, color_of)


def bits(shadows: list[Visible]) -> Words:
    """`np.packbits` of each mask, padded to whole words, without making the masks.

    >>> [bin(word) for word in bits([Visible(pygame.Rect(0, 0, 6, 1), np.array([1, 3, 2]))])]
    ['0b1110']
    """
    # An empty visible run, and the padding, join each list's hidden end to the next one's start.
    ends = np.cumsum([len(shadow.runs) + 1 for shadow in shadows])
    gap = np.zeros(1, np.intp)
    runs = np.concatenate([part for shadow in shadows for part in (shadow.runs, gap)])
    runs[ends - 2] += [-shadow.area.w * shadow.area.h % 32 for shadow in shadows]
    edges = np.cumsum(runs)
    # Fill each word with the state after its last edge, then flip what lies before each edge.
    states = np.zeros(len(runs), np.uint32)
    states[1::2] = 0xFFFFFFFF
    words = states.repeat(np.diff(edges >> 5, prepend=0))
    inner = edges[edges & 31 > 0]
    np.bitwise_xor.at(words, inner >> 5, ((1 << (inner & 31)) - 1).astype(np.uint32))
    return words


def _batch(lights: list[FrameLight], origin: tuple[int, int], color_of: LightColor) -> LightBatch:
    left, top = origin
    # Runs first and masks after, so that each kind is packed in one go. Light has no order.
    lights = sorted(lights, key=lambda light: not _has_runs(light))
    rows, runs, masks = [], [], []
    curves: dict[Falloff, int] = {}
    shaped, used = False, 0
    for light in lights:
        lamp, cone, falloff = light.source.for_shader(light.x - left, light.y - top)
        curve = curves.setdefault(falloff, len(curves) * (_CURVE_STEPS + 1)) if falloff else -1
        shaped = shaped or bool(cone or falloff)
        cone = cone or _ALL_ROUND
        shadow = (0, 0, 0, 0)
        if area := _masked(light):
            width = area.w if light.transmission is None else -area.w
            shadow = (area.x - left, area.y - top, width, used)
            used += (area.w * area.h * _bits_each(light) + 31) // 32
            if light.wall_visibility and _has_runs(light):
                runs.append(light.wall_visibility)
            else:
                packed = _packed(light)
                masks.append(np.append(packed, np.zeros(-packed.size % 4, np.uint8)).view("u4"))
        x, y, width, height = light.window.move(-left, -top)
        rows.append((x, y, x + width, y + height, *lamp, *cone, curve, *color_of(light), *shadow))
    if runs:
        masks.insert(0, bits(runs))
    return LightBatch(
        np.array(rows, np.float32),
        (masks[0] if len(masks) == 1 else np.concatenate(masks)) if masks else None,
        np.concatenate([_sampled(curve) for curve in curves]) if curves else None,
        shaped,
    )


def _has_runs(light: FrameLight) -> bool:
    """Whether any mask that it has is only that of the walls."""
    return light.height_visibility is None and light.transmission is None


def _bits_each(light: FrameLight) -> int:
    return 1 if light.transmission is None else 8


def _packed(light: FrameLight) -> NDArray[np.uint8]:
    if light.transmission is not None:
        return light.coverage()
    return np.packbits(np.asarray(light.mask(np.True_)), bitorder="little")


def _masked(light: FrameLight) -> pygame.Rect | None:
    """The area that a light's mask covers, if it has any shadow."""
    if not _has_runs(light):
        return light.window
    return light.wall_visibility.area if light.wall_visibility else None


@lru_cache(maxsize=64)
def _sampled(falloff: Falloff) -> Plane:
    # The last sample stops short of the radius, where a user's curve is cut to 0.
    places = np.linspace(0, 1, _CURVE_STEPS + 1, dtype=np.float32).clip(0, 0.999999)
    return np.asarray(falloff(places), np.float32)
