"""Tell a sprite from the drop shadow that is drawn with it. Frames come as (n, h, w, ...)."""

import numpy as np

from retrolight.arrays import Mask, Pixels, brightness, dilate

_SHADOW_ALPHA, _SHADOW_BRIGHTNESS = 224, 0.25  # a translucent shadow is below both
_BLACK = 0xFF000000  # as a little-endian word
_TOES = 5  # the most pixels by which boots and their outline are wider than the legs
_REACH = 32  # pixels from the silhouette that a shadow is followed


def without_translucent(pixels: Pixels) -> Mask:
    """Each frame's shape, without a dark, translucent shadow under it.

    >>> ball_and_shadow = np.array([[[[200, 0, 0, 255]], [[0, 0, 0, 160]]]], np.uint8)
    >>> without_translucent(ball_and_shadow).ravel()
    array([ True, False])
    """
    alpha = np.ascontiguousarray(pixels[..., 3])
    shape, solid = alpha > 127, alpha > _SHADOW_ALPHA
    translucent = shape & ~solid
    if not translucent.any():
        return shape
    # A soft dark outline lies all around the solid pixels; a shadow is not found above them.
    translucent &= brightness(pixels) < _SHADOW_BRIGHTNESS
    above, below = (
        _area(translucent[:, :-1] & solid[:, 1:]),
        _area(translucent[:, 1:] & solid[:, :-1]),
    )
    cast = (3 * above <= below) & (2 * _area(solid) >= _area(translucent))
    return np.asarray(shape & ~(translucent & cast))


def without_black(pixels: Pixels, shape: Mask) -> Mask:
    """Each shape, without a shadow of opaque black that spreads from its lower half.

    Black that touches a colour is an outline, and black that colours enclose is a hollow.

    >>> post = np.zeros((1, 9, 4, 4), np.uint8)
    >>> post[:, :, 0], post[:, 8, 1:, 3] = 255, 255
    >>> without_black(post, post[..., 3] > 0)[0, 8].astype(int)
    array([1, 1, 0, 0])
    """
    patches = low_black(pixels, shape)
    shadowed = patches.any(axis=(1, 2))
    if shadowed.any():
        black = pixels[shadowed].view("<u4")[..., 0] == _BLACK
        patches[shadowed] &= ~_worn(patches[shadowed], shape[shadowed] & ~black, black)
    return np.asarray(shape & ~patches)


def low_black(pixels: Pixels, shape: Mask) -> Mask:
    """The patches of opaque black on the lower edge of each shape: shadows, but also boots."""
    black = pixels.view("<u4")[..., 0] == _BLACK
    if not black.any():
        return np.zeros_like(shape)
    body = shape & ~black
    deep = black & ~dilate(body, corners=True)
    patches = deep & dilate(~shape, corners=True, beyond=True)
    for _ in range(_REACH):
        patches, before = deep & dilate(patches, corners=True), patches
        if np.array_equal(patches, before):
            break
    # Black high up, or much of it, is a thick outline, hair or a black cat.
    upper = 3 * np.cumsum(body.sum(axis=2, keepdims=True), axis=1) < _area(body)
    cast = (8 * _area(patches & upper) <= _area(patches)) & (2 * _area(patches) <= _area(body))
    tile = shape.all(axis=(1, 2), keepdims=True)
    return np.asarray(patches & cast & ~tile)


def _worn(patches: Mask, body: Mask, black: Mask) -> Mask:
    """The patches of black that are boots, trousers or wheels.

    Those hang from the colours above them and carry on at about their width. A shadow lies on
    the ground, so it shows beside the figure, spreads wider than its feet, or does not touch it.
    """
    from scipy import ndimage

    labels, count = ndimage.label(patches, np.pad(np.ones((1, 3, 3)), ((1, 1), (0, 0), (0, 0))))
    frame, y, x = np.nonzero(patches)
    patch = labels[frame, y, x]
    body, black = (np.pad(mask, ((0, 0), (2, 2), (2, 2))) for mask in (body, black))

    def touches(down: int, right: int) -> Mask:  # through the one pixel that counts as outline
        beyond = body[frame, y + 2 + 2 * down, x + 2 + 2 * right]
        return np.asarray(beyond & black[frame, y + 2 + down, x + 2 + right])

    def extent(places: np.ndarray, chosen: Mask | slice = slice(None)) -> np.ndarray:
        low, high = np.full(count + 1, max(patches.shape)), np.full(count + 1, -1)
        np.minimum.at(low, patch[chosen], places[chosen])
        np.maximum.at(high, patch[chosen], places[chosen])
        return np.asarray((high - low + 1).clip(0))

    hangs, beside = touches(-1, 0), touches(0, -1) | touches(0, 1) | touches(1, 0)
    mostly_hangs = np.bincount(patch, hangs) > 2 * np.bincount(patch, beside)
    narrow = extent(x) - extent(x, hangs) <= np.minimum(extent(y) + 3, _TOES)
    return np.asarray((mostly_hangs & narrow)[labels])


def _area(mask: Mask) -> np.ndarray:
    return np.asarray(mask.sum(axis=(1, 2), keepdims=True))
