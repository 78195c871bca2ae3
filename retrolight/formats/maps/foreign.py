"""Other tools' normal maps: whether a picture is one, and which conventions it follows."""

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Mask, Normals, Pixels, linear_light
from retrolight.formats.guess import Guess
from retrolight.formats.maps.normal_map import decode_painted, holds_normal

_Weights = NDArray[np.float64]

_SAMPLE = 1 << 16  # pixels
_BLANKS = np.array(  # the last two are olive and grey after the sRGB curve
    [(0, 0, 0), (128, 128, 0), (255, 0, 255), (128, 128, 128), (187, 187, 0), (187, 187, 187)],
    np.int16,
)
_BYTES = np.arange(256)
_SRGB = "was saved through the sRGB curve"
_ENCODINGS = {  # for red, green and blue, a table from the stored value to the ordinary one
    _SRGB: [np.rint(linear_light(_BYTES / 255) * 255)] * 3,
    "has blue from 0 to 1, not from -1 to 1": [_BYTES, _BYTES, 128 + _BYTES // 2],
}
_EXACT = 0.035  # how far rounding, and a painter's colour picker, move a length from 1
_SURE = 0.25  # correlation; below this a map says too little about its green to doubt "up"


def is_normal_map(pixels: Pixels, art: Pixels | None = None) -> bool:
    """Whether a picture holds normals, or face colours, and is not a drawing.

    Blue ice and pink skin lie near the sphere of normals too, so being near it is not enough.
    The colours must lie right on it, or else lean every way around "flat" as a surface does.
    A picture that is painted in the colours of `art`, the sprite that it would belong to, gets no
    benefit of the doubt.

    >>> is_normal_map(np.uint8([[[128, 128, 255, 255], [218, 128, 218, 255]]]))
    True
    >>> is_normal_map(np.uint8([[[120, 170, 230, 255], [170, 210, 250, 255]]]))
    False
    """
    colors, weights = _census(pixels)
    if not len(colors):
        return not _is_silhouette(pixels, art)
    if np.ptp(colors[:, :3], axis=1).max() < 32:  # greys, though one grey is a unit vector
        return False
    if _unit_share(colors, weights) >= 0.8:
        return True
    if art is not None and weights @ np.isin(_words(colors), _words(_sample(art))) > 0.5:
        return False
    return _is_roughly_normals(colors, weights) or _encoding(colors, weights) is not None


def could_be_normals(pixels: Pixels) -> bool:
    """A lenient test, for a few rough strokes on a layer whose name says that they are normals.

    >>> could_be_normals(np.uint8([[[60, 140, 250, 255]]]))
    True
    """
    colors = _census(pixels)[0]
    near = abs(np.linalg.norm(_vectors(colors), axis=1) - 1) < 0.25
    fitting = holds_normal(colors) & (near | (colors[:, 2] > 240))
    return 2 * int(fitting.sum()) >= len(colors) or is_normal_map(pixels)


def read_foreign(
    pixels: Pixels,
    inside: Mask,
    green: str | None = None,
    blue: str = "z",
    encoding: str | None = None,
) -> tuple[Normals, tuple[Guess, ...]]:
    """A map's unit normals with y up, and the guesses that changed them.

    `inside` is the sprite's shape. `green` and `encoding`, which is "plain" or "srgb", are judged
    from the map unless they are given.

    >>> flat_in_srgb = np.uint8([[[188, 188, 255, 255]]])
    >>> normals, (guess,) = read_foreign(flat_in_srgb, np.ones((1, 1), bool))
    >>> normals.tolist(), guess.what
    ([[[0.0, 0.0, 1.0]]], 'its normal map was saved through the sRGB curve')
    """
    guesses = []
    if encoding == "srgb":
        pixels = _recoded(pixels, _SRGB)
    elif encoding is None and blue == "z" and (found := _encoding(*_census(pixels[inside]))):
        pixels = _recoded(pixels, found)
        guesses.append(Guess(f"its normal map {found}", "--encoding plain"))
    normals = decode_painted(pixels, green or "up", blue)
    if green is None and guess_green(normals, inside & holds_normal(pixels)) == "down":
        normals[..., 1] *= -1
        guesses.append(Guess("green points down in its normal map", "--green up"))
    return normals, tuple(guesses)


def guess_green(normals: Normals, inside: Mask) -> str:
    """Whether normals that were read as green-up came from a green-"up" or green-"down" map.

    Two signs tell. At the top of a silhouette a surface faces up. And on any real surface the
    x slope changes down the picture as the y slope changes across it.
    """
    x, y = normals[..., 0], normals[..., 1]
    rim = _facing_out(y, inside)
    if _facing_out(-x.T, inside.T) < -_SURE:  # its sides face inward too, so it is a hollow
        rim = -rim
    whole = inside[:-1, :-1] & inside[1:, :-1] & inside[:-1, 1:] & inside[1:, 1:]
    x_down = (x[1:, :-1] + x[1:, 1:] - x[:-1, :-1] - x[:-1, 1:])[whole]
    y_across = (y[:-1, 1:] + y[1:, 1:] - y[:-1, :-1] - y[1:, :-1])[whole]
    return "down" if rim - _correlation(x_down, y_across) < -_SURE else "up"


def _facing_out(up: Normals, inside: Mask) -> float:
    """How well the upward slope points out of the shape at its top and bottom, from -1 to 1."""
    shape = np.pad(inside, ((1, 1), (0, 0))).astype(np.int8)
    outward = (shape[2:] - shape[:-2]) * inside
    outward[[0, -1]] *= not inside[[0, -1]].all()  # a tile's border is no silhouette
    return _correlation(outward[outward != 0].astype(np.float32), up[outward != 0])


def _correlation(a: Normals, b: Normals) -> float:
    # The constant keeps a few faint pixels from counting as proof.
    return float((a * b).sum() / (np.sqrt((a * a).sum() * (b * b).sum()) + 0.5))


def _census(pixels: Pixels) -> tuple[Pixels, _Weights]:
    """The distinct colours that are not background, with weights that add up to 1.

    Weighing by the root of the area keeps both a large flat area and stray pixels from deciding.
    """
    words, areas = np.unique(_words(_sample(pixels)), return_counts=True)
    colors = words[:, None].view(np.uint8)
    kept = ~_is_blank(colors)
    if pixels.ndim == 3 and pixels.size and len(words) > 4:
        corners = pixels[[0, 0, -1, -1], [0, -1, 0, -1]]
        if corners[:, 3].all() and not holds_normal(corners).any():  # any other backdrop
            kept &= words != _words(corners)[0]
    weights = np.sqrt(areas[kept])
    return colors[kept], weights / max(weights.sum(), 1)


def _sample(pixels: Pixels) -> Pixels:
    """Some of the visible pixels, in a row."""
    visible = np.ascontiguousarray(pixels).view("<u4")[..., 0][pixels[..., 3] > 0]
    return np.ascontiguousarray(visible[:: len(visible) // _SAMPLE | 1])[:, None].view(np.uint8)


def _words(colors: Pixels) -> NDArray[np.uint32]:
    """Each colour of a row as one number, made opaque."""
    return np.asarray(np.ascontiguousarray(colors).view("<u4")[:, 0] | np.uint32(0xFF000000))


def _is_silhouette(pixels: Pixels, art: Pixels | None) -> bool:
    """Whether a picture in nothing but "no normal" colours has a shape that is not the art's."""
    shape = pixels[..., 3] > 0
    if not shape.any() or shape.all():
        return False
    return art is None or not np.array_equal(shape, art[..., 3] > 0)


def _vectors(colors: Pixels) -> NDArray[np.float64]:
    return np.asarray(colors[:, :3] / 127.5 - 1)


def _recoded(pixels: Pixels, encoding: str) -> Pixels:
    """Colours in one of the other encodings as those of an ordinary map."""
    plain = pixels.copy()
    for channel, table in enumerate(_ENCODINGS[encoding]):
        plain[..., channel] = table[pixels[..., channel]]
    plain[_is_blank(pixels), :3] = 0
    return plain


def _is_blank(pixels: Pixels) -> Mask:
    """The colours that tools put where there is no normal."""
    blank = np.zeros(pixels.shape[:-1], bool)
    for color in _BLANKS:
        blank |= (np.abs(pixels[..., :3] - color) <= 1).all(axis=-1)
    return blank


def _unit_share(colors: Pixels, weights: _Weights) -> float:
    """The weight of the colours that are unit vectors on the viewer's side."""
    vectors = _vectors(colors)
    unit = abs(np.linalg.norm(vectors, axis=1) - 1) < _EXACT
    return float(weights @ (unit & (vectors[:, 2] > -0.1)))


def _encoding(colors: Pixels, weights: _Weights) -> str | None:
    """The one of `_ENCODINGS` that explains the colours, if an ordinary map does not."""
    if not len(colors) or (as_is := _unit_share(colors, weights)) >= 0.8:
        return None
    rough = _is_roughly_normals(colors, weights)
    for encoding in _ENCODINGS:
        plain = _recoded(colors, encoding)
        exact = _unit_share(plain, weights) > max(0.7, as_is + 0.3)
        # A few colours can fit by chance, but not if they lie around flat only once recoded.
        if exact and (
            len(colors) > 16
            or (_is_centred(_vectors(plain), weights) and (encoding == _SRGB or not rough))
        ):
            return encoding
    # A roughly painted map is never exact, but the curve still drags it far from the centre.
    plain = _recoded(colors, _SRGB)
    if _is_roughly_normals(plain, weights) and (not rough or _is_lifted(colors, plain, weights)):
        return _SRGB
    return None


def _is_lifted(colors: Pixels, plain: Pixels, weights: _Weights) -> bool:
    """Whether colours lean up and to the right, and to both sides alike once they are decoded.

    A sprite shows about as much of its left as of its right. In real maps the mean x is within
    0.13 of zero, and the sRGB curve lifts it above 0.3.
    """
    x = _vectors(plain)[:, 0]
    balanced = abs(weights @ x) < 0.15 and min(weights @ (x < -0.2), weights @ (x > 0.2)) > 0.1
    return bool(balanced and (weights @ _vectors(colors)[:, :2] > 0.25).all())


def _is_roughly_normals(colors: Pixels, weights: _Weights) -> bool:
    """Whether the colours are vectors of about one length, that lean around flat."""
    vectors = _vectors(colors)
    lengths = np.linalg.norm(vectors, axis=1)
    usual = np.clip(_median(lengths, weights), 0.45, 1.15)  # muted maps are short all over
    # Some tools leave blue at its top, whatever the lean.
    fitting = holds_normal(colors) & ((abs(lengths / usual - 1) < 0.27) | (colors[:, 2] > 240))
    return bool(weights @ fitting >= 0.8) and _is_centred(vectors[fitting], weights[fitting])


def _is_centred(vectors: NDArray[np.float64], weights: _Weights) -> bool:
    """Whether vectors lean around the viewer's direction, as the normals of a surface do.

    The shades of a drawing get redder and greener together, so they lie along one diagonal,
    and its hue keeps them to one side of flat.
    """
    weights = weights / weights.sum()
    leans = vectors[:, :2] / np.linalg.norm(vectors, axis=1, keepdims=True).clip(0.1)
    flat = (np.hypot(*leans.T) < 0.06) & (vectors[:, 2] > 0.4)
    if weights @ flat > 0.15:
        return True
    diagonals = leans @ np.array([[1, 1], [-1, 1]]) / np.sqrt(2)
    hue, value = centre = weights @ diagonals
    hue_spread, value_spread = np.sqrt(weights @ (diagonals - centre) ** 2)
    around = abs(hue) < hue_spread and abs(value) < value_spread + 0.2
    return bool(around and value_spread < 2.5 * hue_spread)


def _median(values: NDArray[np.float64], weights: _Weights) -> float:
    order = values.argsort()
    return float(values[order[np.searchsorted(np.cumsum(weights[order]), 0.5)]])
