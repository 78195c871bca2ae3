"""Carry strokes from the art that they were painted on to that art after a redraw.

Both pictures are cut into pieces: their frames or, if they have none, their separate shapes. Then:

1. A piece that is unchanged, or only recoloured, takes its strokes to wherever it now is.
2. Any other is sought among what is left, by letting its 3x3 patches vote for an offset. A stroke
   moves with it where the pixel under it, and most of those around that, are as they were.
3. A stroke that is still without a place is sought in the same way by its own surroundings, as when
   an arm has moved. What is not found is set aside, and returns if its piece ever does.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Mask, Pixels, Words
from retrolight.bake.strokes import SetAside, Strokes
from retrolight.formats.art.base import Frame

_SAME_AROUND = 6  # of the 9 pixels at and around a stroke, how many must be unchanged
_SAME_PIECE = 0.5  # the share of a piece that must be unchanged for it to count as moved
_SAME_SURROUNDINGS = 0.9  # the same, for the surroundings of one stroke
_MARGIN = 3  # pixels of surroundings
_LEAST_VOTES = 4  # fewer patches than this agree on an offset by chance
_VOTERS, _VOTES_EACH, _CANDIDATES = 256, 32, 8  # limits on the search for one piece


class _Piece(NamedTuple):
    y: int
    x: int
    words: Words

    @property
    def window(self) -> tuple[slice, slice]:
        height, width = self.words.shape
        return slice(self.y, self.y + height), slice(self.x, self.x + width)


def carry(strokes: Strokes, art: Pixels, shapes: tuple[Frame, ...], exact: bool = False) -> Strokes:
    """The strokes on new art. With `exact`, only pieces that are unchanged keep theirs.

    >>> old = np.array([[[9, 9, 9, 255], [0, 0, 0, 0], [0, 0, 0, 0]]], np.uint8)
    >>> strokes = Strokes(old).painted("glow", old[..., 3] > 0, (255, 255, 255))
    >>> carry(strokes, old[:, ::-1].copy(), ()).mask()
    array([[False, False,  True]])
    """
    if np.array_equal(strokes.art, art) or not (strokes.planes or strokes.set_aside):
        return replace(strokes, art=art, shapes=shapes)
    move = _Move(strokes, art)
    # Pieces compare only if both pictures are cut the same way.
    framed = len(strokes.shapes) > 1 and len(shapes) > 1
    old = _pieces(move.old, strokes.shapes if framed else ())
    new = _pieces(move.new, shapes if framed else ())
    unchanged, changed, arrivals = _pair(old, new, _pixels_key)
    recoloured, changed, _ = _pair(changed, arrivals, _pattern_key)
    for piece, place in unchanged + recoloured:
        move.place(piece, place.y, place.x, piece.words != 0)
        move.taken[place.window] |= place.words != 0
    if not exact:
        move.seek([piece for piece in changed if move.holds_strokes(piece)], _SAME_PIECE)
        move.seek(list(move.surroundings(old)), _SAME_SURROUNDINGS)
    waiting = move.bring_back(strokes.set_aside, arrivals)
    return Strokes(art, shapes, _filled(move.planes), (*waiting, *move.leftovers(old)))


class _Move:
    """The work in progress: the strokes that have a place in the new art, and those left."""

    def __init__(self, strokes: Strokes, art: Pixels) -> None:
        self.strokes = strokes
        self.old, self.new = _words(strokes.art), _words(art)
        self.left = strokes.mask()
        self.planes: dict[str, Pixels] = defaultdict(lambda: np.zeros_like(art))
        self.taken = np.zeros(self.new.shape, bool)
        """The pixels of the new art that a piece of the old accounts for."""

    def holds_strokes(self, piece: _Piece) -> bool:
        return bool((self.left[piece.window] & (piece.words != 0)).any())

    def place(self, piece: _Piece, y: int, x: int, fitting: Mask) -> None:
        """Move the strokes of a piece, where they fit, with its corner going to (x, y)."""
        rows, columns = np.nonzero(self.left[piece.window] & fitting)
        before, after = (rows + piece.y, columns + piece.x), (rows + y, columns + x)
        self.left[before] = False
        for kind, plane in self.strokes.planes.items():
            self.planes[kind][after] = plane[before]

    def seek(self, pieces: Sequence[_Piece], enough: float) -> None:
        """Place each piece where most of it is unchanged, the best matches first."""
        if not pieces:
            return
        patches = patch_hashes(self.new)
        places = np.flatnonzero((patches != 0) & ~self.taken)
        places = places[np.argsort(patches.flat[places], kind="stable")]
        index = patches.flat[places], *np.divmod(places, self.new.shape[1])
        found = [
            (self._likeness(piece, y, x), (y, x) == piece[:2], number, y, x)
            for number, piece in enumerate(pieces)
            for y, x in {piece[:2], *_voted_corners(piece, *index)}
        ]
        settled = set()
        for _, in_place, number, y, x in sorted(found, reverse=True):
            piece = pieces[number]
            if number in settled:
                continue
            stays = in_place and enough == _SAME_PIECE  # however little is left of it
            if self._likeness(piece, y, x) >= (1e-9 if stays else enough):
                settled.add(number)
                same = _cut(self.new, y, x, piece) == piece.words
                free = ~_cut(self.taken, y, x, piece)
                fitting = same & free & (piece.words != 0) & (_count_around(same) >= _SAME_AROUND)
                self.place(piece, y, x, fitting)
                rows, columns = np.nonzero(fitting & (_count_around(same) == 9))
                self.taken[rows + y, columns + x] = True

    def surroundings(self, pieces: Sequence[_Piece]) -> Iterator[_Piece]:
        """The art around each stroke that has no place yet."""
        from scipy import ndimage

        for piece in filter(self.holds_strokes, pieces):
            labels, _ = ndimage.label(self.left[piece.window] & (piece.words != 0), np.ones((3, 3)))
            for rows, columns in ndimage.find_objects(labels):
                y, x = max(rows.start - _MARGIN, 0), max(columns.start - _MARGIN, 0)
                words = piece.words[y : rows.stop + _MARGIN, x : columns.stop + _MARGIN]
                yield _Piece(piece.y + y, piece.x + x, words)

    def bring_back(self, waiting: Sequence[SetAside], arrivals: Sequence[_Piece]) -> list[SetAside]:
        """Restore the strokes whose piece is among the new ones, and return the others."""
        places = defaultdict(list)
        for piece in arrivals if waiting else ():
            places[_pixels_key(piece)].append(piece)
        still = []
        for aside in reversed(waiting):
            alike = places.get(_pixels_key(_Piece(0, 0, _words(aside.art))))
            if not alike:
                still.append(aside)
                continue
            # A walk cycle repeats frames, so take the copy nearest to where the strokes were.
            place = min(alike, key=lambda piece: abs(piece.x - aside.x) + abs(piece.y - aside.y))
            for kind, plane in aside.planes.items():
                part = self.planes[kind][place.window]
                np.copyto(part, plane, where=part[..., 3:] == 0)
        return still[::-1]

    def leftovers(self, pieces: Sequence[_Piece]) -> Iterator[SetAside]:
        """The strokes without a place, each with its piece."""
        for piece in filter(self.holds_strokes, pieces):
            lost = (self.left[piece.window] & (piece.words != 0))[..., None]
            parts = {
                kind: plane[piece.window] * lost for kind, plane in self.strokes.planes.items()
            }
            art = np.ascontiguousarray(piece.words)[..., None].view(np.uint8)
            yield SetAside(art, _filled(parts), piece.x, piece.y)

    def _likeness(self, piece: _Piece, y: int, x: int) -> float:
        shown = piece.words != 0
        same = (_cut(self.new, y, x, piece) == piece.words) & ~_cut(self.taken, y, x, piece)
        return float((same & shown).sum() / shown.sum())


def _words(pixels: Pixels) -> Words:
    return np.ascontiguousarray(pixels).view(np.uint32)[..., 0]


def _filled(planes: Mapping[str, Pixels]) -> dict[str, Pixels]:
    return {kind: plane for kind, plane in planes.items() if plane.any()}


def _pieces(words: Words, shapes: Sequence[Frame]) -> list[_Piece]:
    """The frames, or else the separate shapes, each cropped to what it shows."""
    from scipy import ndimage

    # What lies outside every frame is a piece too.
    labels: NDArray[Any] = np.full(words.shape, len(shapes) + 1, np.int32)
    for number, shape in enumerate(shapes, 1):
        labels[shape.window] = number
    labels *= words != 0
    if not shapes:
        labels, _ = ndimage.label(words != 0, np.ones((3, 3)))
    return [
        _Piece(box[0].start, box[1].start, words[box] * (labels[box] == number))
        for number, box in enumerate(ndimage.find_objects(labels), 1)
        if box
    ]


def _pixels_key(piece: _Piece) -> object:
    return piece.words.shape, piece.words.tobytes()


def _pattern_key(piece: _Piece) -> object:
    """Equal for two pieces if each colour of one stands for one colour of the other."""
    _, first, which = np.unique(piece.words.ravel(), return_index=True, return_inverse=True)
    return piece.words.shape, (piece.words == 0).tobytes(), first[which].tobytes()


def _pair(
    old: Sequence[_Piece], new: Sequence[_Piece], key: Callable[[_Piece], object]
) -> tuple[list[tuple[_Piece, _Piece]], list[_Piece], list[_Piece]]:
    """The pairs of pieces with one key, and the old and new pieces that are left over.

    Among pieces that look alike, those that have not moved pair first, and the rest in order.
    """
    groups: dict[object, tuple[dict[tuple[int, int], _Piece], ...]] = defaultdict(lambda: ({}, {}))
    for side, pieces in enumerate((old, new)):
        for piece in pieces:
            groups[key(piece)][side][piece[:2]] = piece
    pairs, gone, come = [], [], []
    for before, after in groups.values():
        if len(before) != len(after):  # if none came or went, their order tells which is which
            pairs += [(before.pop(at), after.pop(at)) for at in before.keys() & after.keys()]
        pairs += zip(before.values(), after.values(), strict=False)
        gone += list(before.values())[len(after) :]
        come += list(after.values())[len(before) :]
    return pairs, gone, come


def patch_hashes(words: Words) -> Words:
    """A hash of the 3x3 patch around each pixel; 0 where it is plain, and so says nothing."""
    height, width = words.shape
    padded = np.pad(words, 1)
    hashes, varied = np.zeros_like(words), np.zeros(words.shape, bool)
    for y, x in np.ndindex(3, 3):
        neighbour = padded[y : y + height, x : x + width]
        hashes = (hashes ^ hashes >> np.uint32(15)) * np.uint32(0x2C1B3C6D) + neighbour
        varied |= neighbour != words
    return np.asarray(hashes * (varied & (words != 0)))


def _voted_corners(
    piece: _Piece, patches: Words, rows: NDArray[np.intp], columns: NDArray[np.intp]
) -> list[tuple[int, int]]:
    """The corners at which most of a piece's patches are found. `patches` is sorted."""
    own = patch_hashes(piece.words)
    y, x = np.nonzero(own)
    y, x = (each[:: 1 + len(each) // (16 * _VOTERS)] for each in (y, x))
    first, last = (np.searchsorted(patches, own[y, x], side) for side in ("left", "right"))
    counts = last - first
    voters = np.flatnonzero(counts)
    voters = voters[np.argsort(counts[voters], kind="stable")[:_VOTERS]]  # rare patches say most
    turn, voter = np.nonzero(np.arange(_VOTES_EACH)[:, None] < counts[voters])
    voter = voters[voter]
    found = first[voter] + turn
    corners = (rows[found] - y[voter]) + 1j * (columns[found] - x[voter])
    corners, votes = np.unique(corners, return_counts=True)
    best = np.argsort(-votes, kind="stable")[:_CANDIDATES]
    return [(int(at.real), int(at.imag)) for at in corners[best[votes[best] >= _LEAST_VOTES]]]


def _cut(plane: NDArray[Any], y: int, x: int, piece: _Piece) -> NDArray[Any]:
    """The part of a plane under a piece whose corner is at (x, y), with zeros beyond its edge."""
    part = np.zeros(piece.words.shape, plane.dtype)
    inner = plane[max(y, 0) : max(y + len(part), 0), max(x, 0) : max(x + part.shape[1], 0)]
    part[max(-y, 0) :, max(-x, 0) :][: inner.shape[0], : inner.shape[1]] = inner
    return part


def _count_around(same: Mask) -> NDArray[np.uint8]:
    """How many of the 9 pixels at and around each are true. Those beyond the edge count."""
    padded = np.pad(same, 1, constant_values=True).view(np.uint8)
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return np.asarray(rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:])
