"""Bake the figures of a map from the sprites that it is made of, or find them ready baked."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors, Pixels, inside
from retrolight.bake.maps import Maps
from retrolight.bake.options import Options
from retrolight.bake.tiles import pieces
from retrolight.bake.tiles.borders import BOTTOM, RIGHT, STEPS, inward, opposite
from retrolight.bake.tiles.figures import Figure, FigureFinder, normalised
from retrolight.bake.tiles.pieces import Cell
from retrolight.colour.palette import Palette
from retrolight.files.content import digest
from retrolight.formats.art.base import Frame
from retrolight.formats.maps import normal_map
from retrolight.formats.tiled.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y
from retrolight.sprite.sheet import Animation
from retrolight.sprite.sprite import Rebake, Sprite

MAX_FIGURE_PIXELS = 1 << 20
"""Over all the distinct figures of a map. The rarest of any more are lit as terrain."""

_MOMENTS = 16  # of an animated figure that are baked ahead
_SAMPLE = 48  # tiles that are measured to tell whether a tileset was enlarged
_FAINT_SEAM = 0.15  # a mean distance between unit normals that does not show


def flipped(tile: Sprite, flips: int) -> Sprite:
    """A tile under Tiled's flags: first x and y change places, then it is mirrored."""
    if flips & FLIP_DIAGONAL:
        tile = tile.rotate(90).flip(y=True)
    return tile.flip(x=bool(flips & FLIP_X), y=bool(flips & FLIP_Y))


def picture_key(picture: Pixels) -> str:
    """What a baked figure is found by. Whatever is under a clear pixel does not count."""
    shown = picture * (picture[..., 3:] > 0)
    return digest([repr(picture.shape).encode(), shown.tobytes()])


class TileBaker:
    """The figures of all the layers that share some tiles.

    Args:
        tiles: By number.
        size: Of a cell.
        drawn: Each tile's pixels before they were snapped to a palette, if they were.
        stored: Figures from an earlier bake, by `picture_key` and their settings.
    """

    def __init__(
        self,
        tiles: Sequence[Sprite],
        size: tuple[int, int],
        drawn: Mapping[int, Pixels] | None = None,
        stored: Mapping[tuple[str, object], Maps] | None = None,
    ) -> None:
        self.tiles, self._size = tiles, size
        self._drawn, self._stored = drawn or {}, stored or {}
        self.finder = FigureFinder(self._pixels_of, size)
        self._figures: dict[Figure, dict[Cell, Sprite] | None] = {}
        self._options: dict[tuple[object, ...], Options] = {}
        self._room = MAX_FIGURE_PIXELS

    def rebake(self, number: int) -> Rebake | None:
        """How a tile's normals were computed, unless they must stay as they are."""
        tile = self.tiles[number]
        return None if tile.stands else tile.rebake

    def size_of(self, number: int) -> tuple[int, int]:
        """A tile's width and height, without making its sprite if that can be helped."""
        height, width = self._pixels_of(number).shape[:2]
        return width, height

    def terrain_options(self, number: int) -> Options | None:
        """The settings for a tile as terrain. Tiles that can be baked together share one object."""
        if not (rebake := self.rebake(number)):
            return None
        size = self.tiles[number].size
        if (key := (rebake.settings, size)) not in self._options:
            alike = (t.pixels for t in self.tiles if t.rebake == rebake and t.size == size)
            sample = np.stack(
                list(islice((p for p in alike if p[..., 3].any()), _SAMPLE))
                or [self.tiles[number].pixels]
            )
            options = pieces.with_upscale(Options(**dict(rebake.settings)), sample)
            known = self._options.values()
            self._options[key] = next((each for each in known if each == options), options)
        return self._options[key]

    def census(
        self, numbers: NDArray[np.int32], flips: NDArray[np.uint8], played: Mapping[int, Animation]
    ) -> Counter[Figure]:
        """The figures of a layer that need a bake of their own, in each frame that they show."""
        found: Counter[Figure] = Counter()
        for figure, count in self.finder.census(numbers, flips).items():
            for shown in self._frames(figure, played):
                if self._settings(shown) and not self.finder.is_closed(shown):
                    found[shown] += count
        return found

    def affordable(self, census: Counter[Figure]) -> list[Figure]:
        """The commonest of some figures, as far as `MAX_FIGURE_PIXELS` allows."""
        chosen = []
        for figure, _ in census.most_common():
            cost = len(figure) * self._size[0] * self._size[1]
            if figure not in self._figures and cost <= self._room:
                self._room -= cost
                chosen.append(figure)
        return chosen

    def prepare(self, census: Counter[Figure]) -> None:
        """Bake figures ahead of their first frame, and all in one go, which is quicker."""
        by_settings = defaultdict(list)
        computed = Counter({f: count for f, count in census.items() if self._may_compute(f)})
        for figure in self.affordable(computed):
            by_settings[self._settings(figure)].append(figure)
        for rebake, figures in by_settings.items():
            assert rebake
            laid = [self.finder.picture(figure) for figure in figures]
            options = Options(**dict(rebake.settings))
            baked = pieces.bake_figures([picture for picture, _ in laid], options)
            for figure, (_, frames), maps in zip(figures, laid, baked, strict=True):
                self._figures[figure] = self._cut_up(figure, frames, maps)

    def sprites(self, figure: Figure) -> dict[Cell, Sprite] | None:
        """The sprite for each cell of a figure, or `None` if it has to be lit as terrain."""
        if figure not in self._figures:
            if len(self._figures) > 1 << 16:  # a game that edits its map for ever
                self._figures.clear()
            own = {(column, row): self._tile(code) for column, row, code in figure}
            if not self._settings(figure) or self.finder.is_closed(figure):
                self._figures[figure] = own
            elif found := self._find_stored(figure):
                self._figures[figure] = found
            else:
                self.prepare(Counter([figure]))
                if figure not in self._figures:
                    self._figures[figure] = own if self._is_seamless(figure, own) else None
        return self._figures[figure]

    def _pixels_of(self, number: int) -> Pixels:
        return self._drawn[number] if number in self._drawn else self.tiles[number].pixels

    def _tile(self, code: int) -> Sprite:
        return flipped(self.tiles[code >> 4], code & 15)

    def _settings(self, figure: Figure) -> Rebake | None:
        return next(filter(None, (self.rebake(code >> 4) for _, _, code in figure)), None)

    def _may_compute(self, figure: Figure) -> bool:
        """Not for tiles that were baked to disk: a game with baked art never imports SciPy."""
        rebake = self._settings(figure)
        return rebake is not None and not rebake.stored

    def _frames(self, figure: Figure, played: Mapping[int, Animation]) -> Iterable[Figure]:
        """What the cells of a figure show as their animations play."""
        animations = {played[code >> 4] for _, _, code in figure if code >> 4 in played}
        if not animations:
            return [figure]
        starts = {0.0, *(end for each in animations for end in np.cumsum(each.durations)[:-1])}
        shown: set[Figure] = set()
        for time in sorted(starts)[:_MOMENTS]:
            codes = {
                (column, row): played[code >> 4].at(time) * 16 + code % 16
                if code >> 4 in played
                else code
                for column, row, code in figure
            }
            for cell, code in codes.items():
                if self.finder.pixels(code) is not None:
                    cells = self.finder.trace(lambda *at: codes.get(at, -1), cell, set())  # noqa: B023
                    shown.update([normalised(cells)[0]] if cells else [])
        return sorted(shown)

    def _find_stored(self, figure: Figure) -> dict[Cell, Sprite] | None:
        if not (self._stored and (rebake := self._settings(figure))):
            return None
        picture, frames = self.finder.picture(figure)
        maps = self._stored.get((picture_key(picture), rebake.settings))
        return maps and self._cut_up(figure, frames, maps)

    def _cut_up(
        self, figure: Figure, frames: Mapping[Cell, Frame], maps: Maps
    ) -> dict[Cell, Sprite]:
        """Each tile with its part of the figure's maps. A painted tile keeps its own."""
        sprites, normals = {}, normal_map.decode(maps.normals)
        for column, row, code in figure:
            tile, window = self._tile(code), frames[column, row].window
            if self.rebake(code >> 4):
                _, faces, height, overlay = pieces.part_of(maps, window)
                unshaded = None
                if tile.relight and overlay is not None and (changed := overlay[..., 3] > 0).any():
                    tile = _with_colors(tile, overlay[changed, :3])
                    unshaded = tile.indices.copy()
                    unshaded[changed] = tile.palette.nearest(overlay[changed])
                tile = replace(
                    tile, normals=normals[window], faces=faces, height=height, unshaded=unshaded
                )
            sprites[column, row] = tile
        return sprites

    def _is_seamless(self, figure: Figure, own: Mapping[Cell, Sprite]) -> bool:
        """Whether the tiles' own normals will do, as when they lie together on their sheet."""
        if len(figure) == 1:
            borders = self.finder.borders(figure[0][2])
            return borders is not None and max(side.mean() for side in borders.open) < 0.5
        for (column, row), tile in own.items():
            for side in RIGHT, BOTTOM:
                other = own.get((column + STEPS[side][0], row + STEPS[side][1]))
                if other and _has_seam(tile, side, other):
                    return False
        return True


def _has_seam(tile: Sprite, side: int, other: Sprite) -> bool:
    """Whether the normals step more between two tiles than between the lines on either side."""

    def around_border(name: str) -> NDArray[Any]:
        near = inward(getattr(tile, name)[None], side)[0, 1::-1]
        return np.concatenate([near, inward(getattr(other, name)[None], opposite(side))[0, :2]])

    crossing = inside(around_border("pixels")).all(axis=0)
    if len(around_border("faces")) < 4 or crossing.sum() < 3:
        return False
    steps = np.linalg.norm(np.diff(around_border("normals")[:, crossing], axis=0), axis=-1)
    before, across, after = steps.mean(axis=1)
    return bool(across > 1.5 * max(before, after) + _FAINT_SEAM)


def _with_colors(tile: Sprite, colors: Colors) -> Sprite:
    """The tile, with those of `colors` that only the other tiles of its figure have."""
    own = tile.palette.colors
    missing = np.unique(colors[(own[tile.palette.nearest(colors)] != colors).any(axis=1)], axis=0)
    if tile.own_ramps or not 0 < len(missing) <= 256 - len(own):
        return tile
    return replace(tile, palette=Palette.from_colors(np.vstack([own, missing])))
