"""Tell magenta that stands for transparency from magenta that is paint."""

import numpy as np

from retrolight.arrays import Mask, Pixels, dilate

MAGENTA = 0xFFFF00FF
"""Opaque #ff00ff, as a little-endian word."""

_LONGEST = 512  # pixels a side that are looked at


def magenta_is_key(pixels: Pixels, expected: bool = False) -> bool:
    """Whether the magenta of an opaque picture is its background.

    A background reaches the border, unless the format makes a key `expected`. Paint is drawn in
    strokes, or blends into colours like it.

    >>> tile = np.full((8, 8, 4), (20, 0, 60, 255), np.uint8)
    >>> tile[::4] = 255, 0, 255, 255
    >>> magenta_is_key(tile)
    False
    >>> tile[:4] = 255, 0, 255, 255
    >>> magenta_is_key(tile)
    True
    """
    whole = pixels.view("<u4")[..., 0]
    border = np.concatenate([whole[0], whole[-1], whole[:, 0], whole[:, -1]]) == MAGENTA
    if not (expected or border.any()):
        return False
    step = -(-max(whole.shape) // _LONGEST) | 1  # odd, so as not to fall in step with a grid
    pixels, words = pixels[::step, ::step], whole[::step, ::step]
    magenta = words == MAGENTA
    if magenta.all() or not magenta.any():
        return bool((whole == MAGENTA).any())
    width = int(np.clip(min(magenta.shape) // 8, 2, 6))
    rows, columns = magenta.all(axis=1), magenta.all(axis=0)
    in_strokes = _strokes(magenta, width).sum() / magenta.sum()
    if np.array_equal(magenta, rows[:, None] | columns):
        # Ruled lines alone are neon stripes, a grid or a frame, unless they part a sheet's tiles.
        # Lines along just some of the sides are a sprite's margin.
        frame = border.all() and not magenta[width:-width, width:-width].any()
        if frame or in_strokes > 0.4:
            return bool(rows.any() and columns.any() and len(np.unique(words)) > 8)
    if border.mean() > 0.6:
        return True
    return bool(in_strokes < 0.75) and not _blends(pixels, magenta)


def _strokes(magenta: Mask, width: int) -> Mask:
    """The magenta that has other colours close by on both sides, across or down."""

    def narrow(mask: Mask) -> Mask:
        places = np.arange(mask.shape[1])
        before = np.maximum.accumulate(np.where(mask, -_LONGEST, places), axis=1)
        after = np.minimum.accumulate(np.where(mask, 2 * _LONGEST, places)[:, ::-1], axis=1)
        return np.asarray(mask & (after[:, ::-1] - before <= width + 1))

    return narrow(magenta) | narrow(magenta.T).T


def _blends(pixels: Pixels, magenta: Mask) -> bool:
    """Whether most colours that touch the magenta are shades of it, as in a glow or a sunset."""
    touching = dilate(magenta) & ~magenta
    gaps = np.abs(pixels[touching][:, :3].astype(np.int16) - (255, 0, 255))
    return bool((gaps.max(axis=1) < 110).mean() > 0.6)
