"""Tell a sprite from the drop shadow that is drawn with it. Frames come as (n, h, w, ...)."""

import numpy as np

from retrolight.arrays import Mask, Pixels, brightness

_VEIL_ALPHA, _VEIL_BRIGHTNESS = 224, 0.25  # a translucent shadow is below both
_BLACK = 0xFF000000  # as a little-endian word
_REACH = 32  # pixels from the silhouette that a shadow is followed


def without_translucent(pixels: Pixels) -> Mask:
    """Each frame's shape, but for a dark veil that lies under it.

    >>> ball_and_shadow = np.array([[[[200, 0, 0, 255]], [[0, 0, 0, 160]]]], np.uint8)
    >>> without_translucent(ball_and_shadow).ravel()
    array([ True, False])
    """
    alpha = np.ascontiguousarray(pixels[..., 3])
    shape, solid = alpha > 127, alpha > _VEIL_ALPHA
    veil = shape & ~solid
    if not veil.any():
        return shape
    # A soft dark outline lies all around the solid pixels; a shadow is not found above them.
    veil &= brightness(pixels) < _VEIL_BRIGHTNESS
    above, below = _area(veil[:, :-1] & solid[:, 1:]), _area(veil[:, 1:] & solid[:, :-1])
    cast = (3 * above <= below) & (2 * _area(solid) >= _area(veil))
    return np.asarray(shape & ~(veil & cast))


def without_black(pixels: Pixels, shape: Mask) -> Mask:
    """Each shape, but for a pool of opaque black that spreads from its lower half.

    Black that touches a colour is an outline, and black that colours enclose is a hollow.

    >>> post = np.full((1, 9, 1, 4), 255, np.uint8)
    >>> post[:, 0], post[:, 7:, :, :3] = 0, 0
    >>> without_black(post, post[..., 3] > 0).ravel().astype(int)
    array([0, 1, 1, 1, 1, 1, 1, 1, 0])
    """
    black = pixels.view("<u4")[..., 0] == _BLACK
    if not black.any():
        return shape
    body = shape & ~black
    deep = black & ~_grown(body)
    pool = deep & _grown(~shape, beyond=True)
    for _ in range(_REACH):
        pool, before = deep & _grown(pool), pool
        if np.array_equal(pool, before):
            break
    # Black high up, or much of it, is a thick outline, hair or a black cat.
    upper = 3 * np.cumsum(body.sum(axis=2, keepdims=True), axis=1) < _area(body)
    cast = (8 * _area(pool & upper) <= _area(pool)) & (2 * _area(pool) <= _area(body))
    tile = shape.all(axis=(1, 2), keepdims=True)
    return np.asarray(shape & ~(pool & cast & ~tile))


def _grown(mask: Mask, beyond: bool = False) -> Mask:
    """With the eight neighbours of each pixel. `beyond` is what lies outside the frame."""
    padded = np.pad(mask, ((0, 0), (1, 1), (1, 1)), constant_values=beyond)
    rows = padded[:, :-2] | padded[:, 1:-1] | padded[:, 2:]
    return rows[..., :-2] | rows[..., 1:-1] | rows[..., 2:]


def _area(mask: Mask) -> np.ndarray:
    return np.asarray(mask.sum(axis=(1, 2), keepdims=True))
