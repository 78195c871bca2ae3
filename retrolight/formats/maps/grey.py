"""Tell a height, occlusion or specular map from a drawing that only has such a map's name."""

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Mask, Pixels, brightness

_GREY = 24  # levels by which the channels of a grey map may differ, as after lossy saving
_HARD = 24  # levels between two neighbours that make a hard edge
_RELATED = 0.15  # a correlation between two pictures that chance seldom reaches


def is_grey_map(pixels: Pixels, art: Pixels | None) -> bool:
    """Whether a picture is grey and, if `art` of its size is given, could be a map of that art.

    It could unless it has a silhouette of its own, or is full of lines that the art does not have.

    >>> art = np.uint8([[[200, 0, 0, 255], [0, 0, 0, 0]]])
    >>> grey = np.uint8([[[99, 99, 99, 255], [0, 0, 0, 0]]])
    >>> is_grey_map(grey, art), is_grey_map(grey[:, ::-1], art)
    (True, False)
    """
    shown = pixels[..., 3] > 0
    if (np.ptp(pixels[shown, :3], axis=1) > _GREY).sum() > 0.05 * shown.sum():
        return False
    if art is None:
        return True
    inside = art[..., 3] > 0
    if not inside.all():
        backdrop = pixels[~inside, 0]
        if np.array_equal(shown, inside) or (shown.all() and np.ptp(backdrop) <= _GREY):
            return True
    if min((shown & ~inside).sum(), (inside & ~shown).sum()) > 0.1 * inside.sum():
        return False
    return not _has_own_lines(pixels, art, shown & inside)


def _has_own_lines(pixels: Pixels, art: Pixels, shared: Mask) -> bool:
    """Whether a picture has many hard edges, and neither they nor its tones follow the art."""
    hard = _steps(pixels, shared) > _HARD
    if hard.sum() < max(0.15 * len(hard), 20):
        return False
    tones = _correlation(pixels[shared, 0], brightness(art)[shared])
    return abs(tones) < _RELATED and _correlation(hard, _steps(art, shared)) < _RELATED


def _steps(pixels: Pixels, where: Mask) -> NDArray[np.int16]:
    """The difference in colour of each two neighbours."""
    colors = pixels[..., :3].astype(np.int16)
    pairs = where[1:] & where[:-1], where[:, 1:] & where[:, :-1]
    return np.concatenate([abs(np.diff(colors, axis=n)[pairs[n]]).max(axis=-1) for n in (0, 1)])


def _correlation(one: NDArray[np.generic], other: NDArray[np.generic]) -> float:
    """It is 1 if either is constant, since that is no evidence against a map."""
    values = np.array([one, other], float)
    return float(np.corrcoef(values)[0, 1]) if np.ptp(values, axis=1).all() else 1
