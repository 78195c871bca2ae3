"""Take the painted light out of a drawing, given estimates of that light and of the normals.

The estimates are smooth and a little wrong everywhere, and pixel art is neither. So whole clusters
(touching pixels of one colour) move together, and only to another colour of their own ramp. That
adds no edge and no colour to the drawing.

The drawing is evidence too. Along the edge of a shadow, the lighter side is always toward the light
and faces it more, while a stripe, a scale or a beam has edges that run both ways. The weights below
were found by a search on renders and on drawn sprites; benchmarks/relight.py measures the result.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors, Mask, Normals, Pixels, Plane, Words
from retrolight.colour.oklab import oklab
from retrolight.normals.clusters import Numbers, clusters, edges

_Values: TypeAlias = NDArray[Any]
"""Real numbers, or complex ones for directions (right + up * 1j) and for OKLab's a + b * 1j."""

_LARGE, _GROUP = 1 << 18, 1 << 16  # pixels: a larger frame is done a group at a time, for memory
_BLACK_LEVEL = np.float32(0.06)  # added before taking a logarithm

# What never moves
_PALE, _SPOT = 185, 0.1  # a cluster this pale, and under this share of its frame, may be an eye
_INK, _RIM = 0.36, 0.6  # a colour this dark, with this share of the silhouette, is an outline

# The evidence that two touching colours are steps of one ramp, which they are if it is above 0
_FOR_RAMP = 3.5  # if the estimate explains their whole step, and again if the edge is one-sided
_AGAINST_RAMP = 0.2
_UNLIKE = 5  # against, for each unit of chroma that no ramp would have
_LONG_STEP, _PER_STEP = 0.2, 2  # against, for each unit of lightness beyond this
_LONG_EDGE = 2  # a shadow's edge is this many times as long as the shadow is wide; a join is short
_LIGHTER_BASE = 1.7  # a ramp's base is the colour with the most area * lightness ** this

# How far a cluster follows its neighbours toward the base of their ramp, from 0 to 1
_BY_ESTIMATE, _BY_FACING, _BY_RAMP = 0.7, 2.3, 0.35
_DETAIL = 3.4  # less this, divided by its pixels
_TEXTURE = 5  # less this, for each edge that runs the wrong way, per pixel of its frame
_HIGHLIGHT = 0.5  # less this if it would go darker, since many highlights are features

# The costs of a new colour, in `log_lightness`
_DEEPER = 1.6  # the network hedges between "a shadow" and "another material"
_POOLED = 10  # pixels' worth of its colour's mean shading, which steadies a small cluster
_MOVE, _OWN_PATTERN, _FRAME_PATTERN = 0.03, 0.3, 0.45  # the last two for wrong-way edges per pixel
_UNLIKE_COST, _TINT_COST = 6, 0.5
_SAME_TINT = 0.1  # colours this close in tint may replace each other though they never touch

# Art that is painted in gradients gets gradients back
_MOST_COLORS = 64
_BOOST = 0.08  # its shadows are taken to be twice as deep, but deeper by no more than this
_SPECK = 4  # pixels; a cluster of no more is detail, and follows what is around it
_LEAST = 0.03  # of shading, below which a pixel is left alone

_YELLOW = np.exp(1j * np.radians(105))  # in OKLab: the hue that shadows turn away from


def log_lightness(colors: Colors | Plane) -> Plane:
    """The scale on which shading is measured: light of any strength adds the same to every colour.

    >>> log_lightness(np.uint8([[239, 239, 239], [112, 112, 112]])).round(1) + 0
    array([ 0. , -0.7], dtype=float32)
    """
    return np.asarray(np.log(colors @ np.full(3, 1 / 765, np.float32) + _BLACK_LEVEL))


def tint(colors: Colors) -> Plane:
    """(3, n): what is left of (n, 3) colours without their lightness. A grey is all ones."""
    lifted = colors.T.astype(np.float32, order="C") / 255 + _BLACK_LEVEL
    return np.asarray(lifted / lifted.mean(axis=0))


def unshade(colors: Colors, inside: Mask, shading: Plane, normals: Normals) -> Colors:
    """Frames of (n, h, w, 3) colours without their shading, which is a log of lightness.

    >>> ball = np.uint8([200] * 26 + [120] * 15).repeat(3).reshape(1, 1, 41, 3)
    >>> estimate, flat = np.float32([[[0] * 26 + [-0.3] * 15]]), np.zeros((1, 1, 41, 3), "f4")
    >>> np.unique(unshade(ball, np.ones((1, 1, 41), bool), estimate, flat))
    array([200], dtype=uint8)
    """
    if inside[:1].size <= _LARGE:
        return _unshade(colors, inside, shading, normals)
    result = colors.copy()
    for frame in range(len(inside)):
        for rows, group in _groups(inside[frame], shading[frame]):
            at = frame, None, rows
            part = _unshade(colors[at], group[None], shading[at], normals[at])
            result[frame, rows][group] = part[0][group]
    return result


def by_vote(pixels: Pixels, unshaded: Pixels, inside: Mask, still: Mask) -> Pixels:
    """One unshaded colour for each cluster for as long as it lasts in an animation: its usual one.

    `unshaded` is transparent where a pixel is as drawn. `still` marks the pixels of each frame
    but the first that have not changed.
    """
    drawn, now = (plane.view(np.uint32)[..., 0] for plane in (pixels, unshaded))
    cluster = clusters(drawn, inside, still).of_pixel[inside.ravel()]
    options, votes = np.unique(cluster.astype(np.int64) << 32 | now[inside], return_counts=True)
    ranked = options[np.lexsort((-votes, options >> 32))]
    winners = ranked[np.diff(ranked >> 32, prepend=-1) > 0].astype(np.uint32)
    result = unshaded.copy()
    result.view(np.uint32)[..., 0][inside] = winners.take(cluster)
    return result


def _groups(inside: Mask, shading: Plane) -> Iterator[tuple[slice, Mask]]:
    """The shapes of a large frame that have any shading, a few at a time, with their rows."""
    from scipy import ndimage

    labels = ndimage.label(inside, np.ones((3, 3)))[0]
    sizes = np.bincount(labels[shading != 0], minlength=labels.max() + 1)
    sizes[0] = 0
    total = np.cumsum(sizes, dtype=np.int64)
    group = np.where(sizes, total // _GROUP + 1, 0).astype(np.int32)[labels]
    for number, box in enumerate(ndimage.find_objects(group), 1):
        if box:
            yield box[0], group[box[0]] == number


def _unshade(colors: Colors, inside: Mask, shading: Plane, normals: Normals) -> Colors:
    result = colors.copy()
    if not inside.any():
        return result
    red, green, blue = (colors[..., channel].astype(np.uint32) for channel in range(3))
    art = _Drawing(red << np.uint32(16) | green << np.uint32(8) | blue, inside, shading, normals)
    ramps = _Ramps(art)
    wanted, resistance = _wanted(art, ramps)
    moved = art.palette.take(_nearest_on_ramp(art, ramps, wanted, resistance), axis=0)
    if not art.banded.all():
        _divide_gradients(art, moved)
    changed = np.append((moved != art.palette.take(art.color, axis=0)).any(axis=1), False)
    places = np.flatnonzero(changed.take(art.of_pixel))
    result.reshape(-1, 3)[places] = moved.take(art.of_pixel.take(places), axis=0)
    return result


class _Edges(NamedTuple):
    """The sides that two pixels of different colours share."""

    lighter: Numbers
    darker: Numbers
    """The clusters on each side."""
    way: _Values
    """The direction from the darker pixel to the lighter."""
    step: Plane
    """How much the estimated shading rises that way."""


class _Drawing:
    """The clusters, the colours and the edges of some frames. Each frame has its own colours."""

    def __init__(self, words: Words, inside: Mask, shading: Plane, normals: Normals) -> None:
        found = clusters(words, inside)
        self.of_pixel: Numbers = found.of_pixel
        pixel = found.any_pixel()

        # For each cluster
        self.frame = np.unravel_index(pixel, inside.shape)[0]
        self.size = found.total(found.lengths)
        keys = self.frame.astype(np.int64) << 24 | words.take(pixel)
        keys, self.color = np.unique(keys, return_inverse=True)
        self.shading = found.summed(shading) / self.size
        self.lean = (found.summed(normals[..., 0]) + 1j * found.summed(normals[..., 1])) / self.size

        # For each frame
        self.pixels = np.maximum(np.bincount(self.frame, self.size), 1)

        # For each colour
        self.palette = (keys[:, None] >> np.array([16, 8, 0])).astype(np.uint8)
        self.owner, self.area = (keys >> 24).astype(np.intp), np.bincount(self.color, self.size)
        self.first = self.owner.searchsorted(self.owner)  # the first colour of its frame
        self.count = np.bincount(self.owner).take(self.owner)
        self.banded = self.count <= _MOST_COLORS
        self.width = int(self.count[self.banded].max(initial=1))
        self.light, lab = log_lightness(self.palette), oklab(self.palette)
        self.value, self.hue = lab[:, 0], (lab[:, 1] + 1j * lab[:, 2]) / _YELLOW

        across, down = edges(words, inside)
        here = np.concatenate([across, down])
        there = np.concatenate([across + 1, down + words.shape[2]])
        one, other = self.of_pixel[here], self.of_pixel[there]
        value = self.value.take(self.color)
        rises = value.take(other) > value.take(one)
        sign = np.where(rises, np.float32(1), np.float32(-1))
        self.edges = _Edges(
            np.where(rises, other, one),
            np.where(rises, one, other),
            np.repeat(np.array([1, -1j], np.complex64), [len(across), len(down)]) * sign,
            (shading.take(there) - shading.take(here)) * sign,
        )

        # The ends of runs that meet no other colour are on the silhouette.
        met = np.bincount(
            np.concatenate([one[: len(across)], other[: len(across)]]), minlength=found.number
        )
        rim = np.bincount(self.color, 2 * found.total(None) - met)
        is_outline = (rim > _RIM * np.bincount(self.owner, rim).take(self.owner)) & (
            self.value < _INK
        )
        self.is_outline = is_outline.take(self.color)
        is_pale = (self.palette.min(axis=1) > _PALE).take(self.color)
        self.may_be_eye = is_pale & (self.size < _SPOT * self.pixels.take(self.frame))


class _Ramps:
    """Which colours are shades of one another, judged by each pair of colours that touch."""

    def __init__(self, art: _Drawing) -> None:
        kept = np.flatnonzero(art.banded.take(art.color).take(art.edges.lighter))
        self.edges = sides = _Edges._make(part.take(kept) for part in art.edges)
        self.pair, self.lighter, self.darker, length = _pairs(art, sides)
        lighter, darker, pairs = self.lighter, self.darker, len(length)
        frame, frames = art.owner.take(lighter), len(art.pixels)

        self.rise = np.maximum(art.light[lighter] - art.light[darker], 0) + 0.03
        explained = (_sums(self.pair, sides.step, pairs) / (length + 1) / self.rise).clip(0, 1)
        step = art.value[lighter] - art.value[darker]
        doubt = _UNLIKE * _unlike_a_ramp(art, lighter, darker)
        doubt += _PER_STEP * np.maximum(step - _LONG_STEP, 0)

        # The light is the way that edges between likely shades, and the estimate, grow lighter.
        way = _sums(self.pair, sides.way, pairs)
        weight = 2 * np.maximum(1 - doubt, 0) * (explained + 0.3) * np.minimum(step / 0.15, 1)
        light = _sums(frame, weight * way, frames)
        light += _sums(art.frame, art.size * art.shading * art.lean, frames)
        self.toward = light / (abs(light) + 1e-6)
        """For each frame, the direction of its light."""
        back = self.toward.conj().take(frame)
        self.wrong = np.maximum(-(sides.way * back.astype(np.complex64).take(self.pair)).real, 0)
        """For each edge, how far its lighter side is away from the light."""
        is_pattern = (doubt < 0.5) & (step > 0.03)
        pattern = _sums(self.pair, self.wrong, pairs) * is_pattern
        self.texture = _sums(frame, pattern, frames) / art.pixels
        """For each frame, its wrong-way edges between like colours, per pixel."""

        # Shapes alone are trusted on long edges, lit from above or the side, but not beside ink.
        width = np.sqrt(np.minimum(art.area[lighter], art.area[darker]))
        self.trust = np.minimum(length / width / _LONG_EDGE, 1) ** 2 * (1 - back.imag).clip(0, 1)
        self.trust *= (art.value[darker] > _INK) | (step < _LONG_STEP)
        one_sided = (way * back).real / (length + 2)
        self.evidence = _FOR_RAMP * (explained + self.trust * one_sided) - doubt - _AGAINST_RAMP
        self.linked = self.evidence > 0

        # Each colour's best base among the steps above it, and among those below, as their ranks.
        self.by_rank = (np.log(art.area) + _LIGHTER_BASE * art.light).argsort(kind="stable")
        self.rank = self.by_rank.argsort()
        self.above, self.below = self.rank.copy(), self.rank.copy()
        upper, lower = lighter[self.linked], darker[self.linked]
        for _ in range(3):
            np.maximum.at(self.above, lower, self.above[upper])
            np.maximum.at(self.below, upper, self.below[lower])

    def toward_base(self) -> tuple[Numbers, Numbers, Numbers]:
        """The edges that lead toward the base of a ramp, and the clusters they lead from and to."""
        above, below, rank = self.above, self.below, self.rank
        light, dark = self.lighter, self.darker
        ups = self.linked & (above[dark] > below[dark]) & (above[light] > rank[dark])
        downs = self.linked & (below[light] > above[light]) & (below[dark] > rank[light])
        up, down = (np.flatnonzero(pairs.take(self.pair)) for pairs in (ups, downs))
        lighter, darker = self.edges[:2]
        start = np.concatenate([darker[up], lighter[down]])
        return np.concatenate([up, down]), start, np.concatenate([lighter[up], darker[down]])


def _pairs(art: _Drawing, sides: _Edges) -> tuple[Numbers, Numbers, Numbers, Numbers]:
    """The pair of colours at each edge; and each pair's lighter colour, darker one and length."""
    cell = (art.color * art.width).take(sides.lighter)
    cell += (art.color - art.first.take(art.color)).take(sides.darker)
    lengths = np.bincount(cell, minlength=len(art.palette) * art.width)
    cells = np.flatnonzero(lengths)
    numbers = np.zeros(len(lengths), np.intp)
    numbers[cells] = np.arange(len(cells))
    lighter, place = np.divmod(cells, art.width)
    return numbers.take(cell), lighter, art.first.take(lighter) + place, lengths.take(cells)


def _wanted(art: _Drawing, ramps: _Ramps) -> tuple[_Values, _Values]:
    """Each cluster's unshaded `log_lightness`, and the cost of moving it at all.

    It starts from the estimate, and then follows its neighbours toward the base of their ramp, as
    far as the edges between them look like shading.
    """
    count, size = len(art.size), art.size
    edge, own, neighbour = ramps.toward_base()
    pair = ramps.pair.take(edge)

    def total(values: _Values) -> _Values:
        return _sums(own, values, count)

    length, evidence = np.bincount(own, minlength=count), ramps.evidence.take(pair)
    weight, texture = total(evidence) + 1e-9, ramps.texture.take(art.frame)
    is_highlight = (ramps.below > ramps.above).take(art.color)
    explained = total(ramps.edges.step.take(edge)) / (total(ramps.rise.take(pair)) + 0.03)
    facing = (art.lean * ramps.toward.conj().take(art.frame)).real
    turned = total((facing.take(own) - facing.take(neighbour)) * ramps.trust.take(pair))
    turned = np.where(is_highlight, turned, -turned) / (length + 0.5)
    follows = _BY_ESTIMATE * explained.clip(0, 1) + _BY_FACING * turned.clip(-0.6, 0.6)
    follows += _BY_RAMP * weight / np.maximum(length, 1)
    follows -= _DETAIL / size + _TEXTURE * texture + _HIGHLIGHT * is_highlight
    follows = follows.clip(0, 1)

    usual = (np.bincount(art.color, size * art.shading) / art.area).take(art.color)
    # Only shadows: a base is never darkened, however much light the estimate sees on it.
    shadow = np.minimum(size * art.shading + _POOLED * usual, 0) / (size + _POOLED)
    wanted = estimate = art.light.take(art.color) - _DEEPER * shadow
    for _ in range(3):  # as many steps as a ramp has below its base
        wanted = estimate + follows * (total(evidence * wanted.take(neighbour)) / weight - estimate)
    pattern = _OWN_PATTERN * total(ramps.wrong.take(edge)) / size + _FRAME_PATTERN * texture
    return wanted, _MOVE + pattern


def _nearest_on_ramp(art: _Drawing, ramps: _Ramps, wanted: _Values, resistance: _Values) -> Numbers:
    """For each cluster, the colour that is nearest the `wanted` lightness, if worth the move."""
    gap = wanted - art.light.take(art.color)
    stays = art.is_outline | (art.may_be_eye & (gap < 0)) | ~art.banded.take(art.color)
    if not len(moving := np.flatnonzero((abs(gap) > resistance) & ~stays)):
        return art.color

    # A table with a row for each colour, and a column for each colour of its frame.
    choices = art.first[:, None] + np.minimum(np.arange(art.width), art.count[:, None] - 1)
    tints = (art.hue / (art.value + 0.1)).astype(np.complex64)
    apart = abs(tints.take(choices) - tints[:, None])
    allowed, banded = apart < _SAME_TINT, np.flatnonzero(art.banded)
    upper, lower = ramps.lighter[ramps.linked], ramps.darker[ramps.linked]
    bases = (ramps.by_rank.take(ranks[banded]) for ranks in (ramps.above, ramps.below))
    for old, new in (upper, lower), (lower, upper), *((banded, base) for base in bases):
        allowed[old, new - art.first.take(old)] = True

    own = art.color.take(moving)
    allowed &= np.bincount(own, minlength=len(allowed))[:, None] > 0
    old, new = allowed.nonzero()[0], choices[allowed]
    rises = art.value.take(new) > art.value.take(old)
    unlike = _unlike_a_ramp(art, np.where(rises, new, old), np.where(rises, old, new))
    costs = np.full(choices.shape, np.inf, np.float32)
    costs[allowed] = _UNLIKE_COST * unlike + _TINT_COST * apart[allowed]
    misses = art.light.take(choices).take(own, axis=0) - wanted[moving, None].astype(np.float32)
    costs = costs.take(own, axis=0) + abs(misses)
    worth = costs.min(axis=1) + resistance.take(moving) < abs(gap.take(moving))
    colors = art.color.copy()
    colors[moving[worth]] = choices[own[worth], costs[worth].argmin(axis=1)]
    return colors


def _divide_gradients(art: _Drawing, colors: Colors) -> None:
    """Divide the clusters of frames that have many colours by the estimate, in place."""
    amounts, count = art.shading - np.clip(-art.shading, 0, _BOOST), len(art.size)
    own, beside = np.concatenate(art.edges[:2]), np.concatenate(art.edges[1::-1])
    weight = np.minimum(art.size, 2 * _SPECK).take(beside)
    around = _sums(own, amounts.take(beside) * weight, count) / np.maximum(
        _sums(own, weight, count), 1
    )
    detail = amounts.clip(np.minimum(around, 0), np.maximum(around, 0))
    amounts = np.where(art.size <= _SPECK, detail, amounts)
    stays = art.banded.take(art.color) | art.is_outline | art.may_be_eye
    shaded = (abs(amounts) > _LEAST) & ~stays
    lifted = (colors[shaded] + 255 * _BLACK_LEVEL) * np.exp(-amounts[shaded, None])
    colors[shaded] = np.rint(lifted - 255 * _BLACK_LEVEL).clip(0, 255)


def _unlike_a_ramp(art: _Drawing, lighter: Numbers, darker: Numbers) -> _Values:
    """How much of the change of hue between two colours no artist's ramp has, as OKLab chroma.

    A shadow may turn away from yellow, the more the darker it is, and may be a little bluer. It may
    gain some chroma, since highlights are pale, but it keeps a part of what it had.
    """
    one, other = art.hue.take(lighter), art.hue.take(darker)
    high, low = np.maximum(art.value.take(lighter), 0.01), art.value.take(darker)
    had, has, before, after = abs(one), abs(other), np.angle(one), np.angle(other)
    turn = np.angle(other * one.conj()) * np.sign((one + other).imag)
    wrong_turn = np.maximum(turn - 10 * (high - low) - 0.1, -turn - 0.2).clip(0)
    passes_yellow = (before * after < 0) & (abs(before - after) < np.pi)
    wrong_turn += passes_yellow * np.minimum(abs(before), abs(after))
    may_gain = np.minimum(1.2 * had, 0.6 * (high - low)) + (-other.real).clip(0, 0.05) + 0.01
    gained, lost = has - had - may_gain, 0.4 * had * low / high - has
    return np.asarray(wrong_turn * np.sqrt(had * has) + gained.clip(0) + lost.clip(0))


def _sums(numbers: Numbers, values: _Values, count: int) -> _Values:
    """For each number up to `count`, the sum of the values that have it."""
    if np.iscomplexobj(values):
        return _sums(numbers, values.real, count) + 1j * _sums(numbers, values.imag, count)
    return np.bincount(numbers, values, count).astype(float, copy=False)
