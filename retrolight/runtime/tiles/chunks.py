"""Draw a tile layer in chunks, which are made when they come into view and then kept.

A chunk is kept by what it shows and not by where it is. So a sea is baked once however large it is,
and a door that opens and shuts, or an animation that repeats, finds its earlier chunks again.

A chunk takes several times as long to make as a frame does to light. So those that the view is
moving toward are made ahead, a step or two in each frame.
"""

import math
from dataclasses import dataclass, field
from itertools import product
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

import pygame

from retrolight.bake.tiles import pieces
from retrolight.cache import Cache
from retrolight.runtime.gbuffer import mix_table
from retrolight.runtime.gbuffer.encoded import EncodedSprite
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.runtime.tiles.compose import Steps, compose, relit_patches
from retrolight.runtime.tiles.layout import TALLEST_WALL, Placement, TileGrid
from retrolight.sprite.sheet import Animation

Placed: TypeAlias = list[tuple[EncodedSprite, int, int]]

_SIZE = 128, 64  # pixels; wide, because SDL copies long rows fastest
_KEPT_PIXELS = 1 << 21  # of each layer, or four views if that is more
_KEPT_STATES = 64  # of the animations in one chunk
_SOON = 0.2  # seconds ahead that animations are baked
_STEPS = 5  # the steps of work that it takes to make a chunk with terrain
_MANY_EDITS = 256  # between two frames, after which every chunk is looked at again


@dataclass(eq=False)
class _Content:
    """All that a chunk's picture is made from, measured from the top left of its surroundings."""

    placed: tuple[Placement, ...]
    borrowed: tuple[Placement, ...]
    box: pygame.Rect
    known: pygame.Rect


@dataclass
class _Chunk:
    """One place on the map."""

    box: pygame.Rect
    animations: list[Animation] | None = None
    """Those that play in it. `None` means that it has to be looked at again."""
    depends_on: list[pygame.Rect] = field(default_factory=list)
    """In columns and rows."""
    contents: dict[tuple[int, ...], _Content] = field(default_factory=dict)
    """By the frames that its animations show."""

    def showing(self, time: float) -> _Content | None:
        """What it shows at some time, if that has been laid out."""
        if not self.animations:
            return self.contents.get(())
        return self.contents.get(tuple([animation.at(time) for animation in self.animations]))


class Chunks:
    """The chunks of one layer. Positions are measured as `Projection.corner` does."""

    def __init__(self, grid: TileGrid) -> None:
        self._grid = grid
        cell = grid.projection.tile_size
        self._width, self._height = (
            max(side // step, 1) * step for side, step in zip(_SIZE, cell, strict=True)
        )
        self._pictures: Cache[tuple[Any, _Content], Placed] = Cache(_KEPT_PIXELS)
        self._contents: WeakValueDictionary[object, _Content] = WeakValueDictionary()
        self._chunks: Cache[tuple[int, int], _Chunk] = Cache(1024)
        self._edits: list[tuple[int, int]] = []
        self._known: tuple[int, ...] = ()
        self._last = 0, 0
        self._begun: tuple[tuple[Any, _Content], Steps[None]] | None = None
        """The picture that is being made ahead of need, and the rest of that work."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Chunks, (self._grid,)  # Surfaces cannot be pickled

    def edited(self, cell: tuple[int, int]) -> None:
        """Take note that a cell has changed."""
        if len(self._edits) <= _MANY_EDITS:
            self._edits.append(cell)

    def draw(self, encoding: Encoding, area: pygame.Rect, time: float, x: int, y: int) -> Placed:
        """What shows in an area, with the layer's origin at (`x`, `y`)."""
        if self._edits or not self._known:
            self._catch_up()
        columns, rows = self._range(area)
        if (
            wanted := 4 * len(columns) * len(rows)
        ) * self._width * self._height > self._pictures.budget:
            self._pictures.budget = wanted * self._width * self._height
            self._chunks.budget = max(self._chunks.budget, wanted)
        placed: Placed = []
        patches: Placed = []
        chunks, pictures, key, made = self._chunks, self._pictures, encoding.key, False
        for place in product(columns, rows):
            chunk = chunks.get(place) or self._chunk(place)
            content = chunk.contents[()] if chunk.animations == [] else self._content(chunk, time)
            found = pictures.get((key, content))
            if found is None:
                found, made = self._picture(encoding, content), True
            if found:
                left, top = x + chunk.box.x, y + chunk.box.y
                placed.append((found[0][0], left, top))
                patches += [(patch, left + dx, top + dy) for patch, dx, dy in found[1:]]
        if not made:
            self._look_ahead(encoding, area, time)
        self._last = area.topleft
        return placed + patches

    def _look_ahead(self, encoding: Encoding, area: pygame.Rect, time: float) -> None:
        """Work on the chunks that will soon be needed, just fast enough to have each in time."""
        dx, dy = area.x - self._last[0], area.y - self._last[1]
        if abs(dx) > self._width or abs(dy) > self._height:  # a jump, or a second view
            return
        if not (dx or dy or self._grid.animations):
            return
        due = []
        ahead = area.move(self._width * _sign(dx), self._height * _sign(dy))
        for place in product(*self._range(area.union(ahead))):
            chunk = self._chunks.get(place) or self._chunk(place)
            when = time + _SOON if chunk.animations and area.colliderect(chunk.box) else time
            if (encoding.key, chunk.showing(when)) not in self._pictures:
                due.append((_frames_until(chunk.box, area, dx, dy), place, when, chunk))
        due.sort(reverse=True)
        rates = (_STEPS * (len(due) - n) / frames for n, (frames, *_) in enumerate(due))
        for _ in range(min(math.ceil(max(rates, default=0)), _STEPS)):
            if self._begun:
                if next(self._begun[1], True):
                    self._begun = None
            elif due:
                _, _, when, chunk = due.pop()
                if (key := (encoding.key, self._content(chunk, when))) not in self._pictures:
                    self._begun = key, self._making(encoding, key[1])

    def _catch_up(self) -> None:
        """Forget the chunks that edits have changed."""
        grid, edits, self._edits = self._grid, self._edits, []
        if len(grid.used) != (self._known or (-1,))[0]:
            settings = filter(None, map(grid.baker.terrain_options, grid.used))
            self._margin = max(map(pieces.margin, settings), default=0)
        known = len(grid.used), grid.overhang, grid.has_shapes, self._margin
        if known[1:] != self._known[1:] or len(edits) > _MANY_EDITS:
            self._chunks = Cache(self._chunks.budget)
            self._map = pygame.Rect(grid.projection.bounds(*grid.numbers.shape[::-1]))
            self._reach = self._map.inflate(2 * grid.overhang, 2 * grid.overhang)
            edits = []
        self._known = known
        cell = grid.projection.tile_size
        far = 2 * (
            pieces.MAX_FIGURE + (TALLEST_WALL + 3) * max(cell) + self._margin + grid.overhang
        )
        for column, row in edits:
            around = pygame.Rect(grid.projection.corner(column, row), cell).inflate(far, far)
            for chunk in filter(None, map(self._chunks.get, product(*self._range(around)))):
                if pygame.Rect(column, row, 1, 1).collidelist(chunk.depends_on) >= 0:
                    chunk.animations, chunk.depends_on, chunk.contents = None, [], {}

    def _range(self, area: pygame.Rect) -> tuple[range, range]:
        """The columns and rows of the chunks that touch an area."""
        if not (part := area.clip(self._reach)):
            return range(0), range(0)
        columns = range(part.left // self._width, (part.right - 1) // self._width + 1)
        return columns, range(part.top // self._height, (part.bottom - 1) // self._height + 1)

    def _chunk(self, place: tuple[int, int]) -> _Chunk:
        size = self._width, self._height
        box = pygame.Rect((place[0] * size[0], place[1] * size[1]), size)
        return self._chunks.keep(place, _Chunk(box.clip(self._reach)))

    def _content(self, chunk: _Chunk, time: float) -> _Content:
        if content := chunk.showing(time):
            return content
        grid = self._grid
        area = chunk.box.inflate(2 * self._margin, 2 * self._margin)
        if chunk.animations is None:
            numbers = set(
                grid.numbers[grid.cells_in(area)[::-1]].tolist() if grid.animations else ()
            )
            chunk.animations = [grid.animations[n] for n in numbers & grid.animations.keys()]
        if len(chunk.contents) >= _KEPT_STATES:
            chunk.depends_on, chunk.contents = [], {}
        placed, borrowed, read = grid.lay_out(area, time)
        known = (grid.is_square and area.clip(self._map)) or area
        box, known = (rect.move(-area.x, -area.y) for rect in (chunk.box, known))
        content = self._contents.setdefault(
            (placed, borrowed, *box, *known), _Content(placed, borrowed, box, known)
        )
        chunk.depends_on.append(read)
        chunk.contents[tuple(animation.at(time) for animation in chunk.animations)] = content
        return content

    def _picture(self, encoding: Encoding, content: _Content) -> Placed:
        """The chunk's picture and then its `relit_patches`, or nothing if nothing shows."""
        key, steps = (encoding.key, content), self._making(encoding, content)
        if self._begun and self._begun[0] == key:
            steps, self._begun = self._begun[1], None
        for _ in steps:
            pass
        return self._pictures[key]

    def _making(self, encoding: Encoding, content: _Content) -> Steps[None]:
        """Make a chunk's picture, and keep it."""
        made = yield from compose(
            encoding, self._grid, content.placed, content.borrowed, content.box, content.known
        )
        found: Placed = []
        if made:
            mix_table.always_use(made)
            patches = relit_patches(encoding, self._grid, content.placed, content.box, made)
            found = [(made, 0, 0), *patches]
        cost = content.box.w * content.box.h if made else 256
        self._pictures.keep((encoding.key, content), found, cost)


def _frames_until(box: pygame.Rect, view: pygame.Rect, dx: int, dy: int) -> int:
    """How soon a view reaches a box at its present speed. It is never less than a few frames.

    >>> _frames_until(pygame.Rect(50, 0, 9, 9), pygame.Rect(0, 0, 30, 30), dx=2, dy=0)
    10
    """
    across = max(box.left - view.right, view.left - box.right) // (abs(dx) or 1)
    down = max(box.top - view.bottom, view.top - box.bottom) // (abs(dy) or 1)
    return max(across, down, 3)


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
