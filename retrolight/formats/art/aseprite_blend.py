"""Aseprite's layer blend modes, in the order in which its files number them.

The formulas are those of the W3C's "Compositing and Blending", on colours in 0..1, with `b` for
the backdrop and `s` for the source.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Pixels

_Rgb: TypeAlias = NDArray[Any]
_TINY = 1e-9


def composite(backdrop: Pixels, source: Pixels, opacity: int, mode: int = 0) -> None:
    """Draw `source` onto `backdrop`, in place.

    >>> backdrop = np.array([[[200, 100, 0, 255]]], np.uint8)
    >>> composite(backdrop, np.array([[[128, 128, 128, 255]]], np.uint8), 255, mode=1)
    >>> backdrop
    array([[[100,  50,   0, 255]]], dtype=uint8)
    """
    alpha = source[..., 3] if opacity == 255 else _times(source[..., 3].astype(np.int32), opacity)
    if mode == 0 and opacity == 255:
        np.copyto(backdrop.view(np.uint32), source.view(np.uint32), where=alpha[..., None] == 255)
        mixed = (alpha > 0) & (alpha < 255)
    else:
        mixed = alpha > 0
    if not mixed.any():
        return
    under, over = backdrop[mixed].astype(np.int32), source[mixed, :3].astype(np.int32)
    below, above = under[:, 3:], alpha[mixed, None].astype(np.int32)
    total = above + below - _times(above, below)

    def cover(color: _Rgb) -> _Rgb:
        return np.asarray(under[:, :3] + np.trunc((color - under[:, :3]) * above / total))

    color = cover(over)
    if mode:
        blended = cover(np.rint(np.clip(MODES[mode](under[:, :3] / 255, over / 255), 0, 1) * 255))
        # Over a translucent backdrop, Aseprite moves only part of the way to the blend, twice.
        for share in below, _times(below, above):
            color = np.rint(color + (blended - color) * share / 255)
    backdrop[mixed] = np.hstack([color, total])


def _times(a: _Rgb, b: _Rgb | int) -> _Rgb:
    return np.asarray((a * b + 127) // 255)


def _hard_light(b: _Rgb, s: _Rgb) -> _Rgb:
    return np.asarray(np.where(s < 0.5, 2 * b * s, 1 - 2 * (1 - b) * (1 - s)))


def _soft_light(b: _Rgb, s: _Rgb) -> _Rgb:
    lifted = np.where(b <= 0.25, ((16 * b - 12) * b + 4) * b, np.sqrt(b))
    return np.asarray(b + (2 * s - 1) * np.where(s <= 0.5, b * (1 - b), lifted - b))


def _luminosity(color: _Rgb) -> _Rgb:
    return np.asarray(color @ [[0.3], [0.59], [0.11]])


def _as_light_as(color: _Rgb, model: _Rgb) -> _Rgb:
    light = _luminosity(model)
    tint = color - _luminosity(color)
    low, high = tint.min(axis=1, keepdims=True), tint.max(axis=1, keepdims=True)
    room = np.minimum(light / (_TINY - low), (1 - light) / (_TINY + high))
    return np.asarray(light + tint * np.minimum(room, 1))


def _as_vivid_as(color: _Rgb, model: _Rgb) -> _Rgb:
    gain = np.ptp(model, axis=1, keepdims=True) / (np.ptp(color, axis=1, keepdims=True) + _TINY)
    # Aseprite departs from the formula when the two lowest channels tie: the first keeps its value.
    red, green, blue = color.T
    kept = np.column_stack(
        [(red == green) & (red <= blue), (green == blue) & (green < red), red < 0]
    )
    return np.where(kept, color, (color - color.min(axis=1, keepdims=True)) * gain)


MODES: tuple[Callable[[_Rgb, _Rgb], _Rgb], ...] = (
    lambda b, s: s,  # normal
    lambda b, s: b * s,  # multiply
    lambda b, s: b + s - b * s,  # screen
    lambda b, s: _hard_light(s, b),  # overlay
    np.minimum,  # darken
    np.maximum,  # lighten
    lambda b, s: b / (1 - s + _TINY),  # colour dodge
    lambda b, s: 1 - (1 - b) / (s + _TINY),  # colour burn
    _hard_light,
    _soft_light,
    lambda b, s: abs(b - s),  # difference
    lambda b, s: b + s - 2 * b * s,  # exclusion
    lambda b, s: _as_light_as(_as_vivid_as(s, b), b),  # hue
    lambda b, s: _as_light_as(_as_vivid_as(b, s), b),  # saturation
    lambda b, s: _as_light_as(s, b),  # colour
    _as_light_as,  # luminosity
    np.add,
    np.subtract,
    lambda b, s: b / (s + _TINY),  # divide
)
