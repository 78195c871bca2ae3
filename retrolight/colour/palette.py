"""A palette: its colours, and the ramps that run through them."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from retrolight.arrays import Colors, Floats, Indices, Mask, Pixels
from retrolight.colour import sources
from retrolight.colour.census import BORDER_PARTS
from retrolight.colour.grow import missing_shades
from retrolight.colour.match import match
from retrolight.colour.nearest import nearest
from retrolight.colour.parse import ColorLike, rgb
from retrolight.colour.steps import check, walk
from retrolight.errors import RetrolightError
from retrolight.formats.art.readers import reader
from retrolight.formats.palette import ramps as ramp_file
from retrolight.formats.palette.builtin import PALETTES
from retrolight.limits import suggests_names, whole

PaletteLike: TypeAlias = (
    "Palette | str | os.PathLike[str] | Sequence[ColorLike] | NDArray[Any] | Image.Image"
)

# Steps of the built-in palettes that replace the derived ones, as arguments to `edit`.
_RETOUCHED: dict[str, dict[str, Any]] = {
    "pico8": {"lighter": {5: 6, 12: 7}},  # as in the highlight tables of published carts
    "pico8-32": {"lighter": {12: 7}},  # sky blue would turn grey
    "pyxel": {"darker": {13: 5}},  # grey would turn maroon
    "db16": {"darker": {14: 9}},  # gold would turn green
    "db32": {"darker": {6: 4, 8: 6, 25: 2}, "lighter": {16: 18}},  # tan orange, and gold green
}


@suggests_names
@dataclass(frozen=True, eq=False, repr=False)
class Palette:
    """Up to 256 colours. Colour `c` in the light is `lighter[c]`, and in shadow `darker[c]`.

    A palette never changes. Make one with `load`, `from_colors` or `from_pixels`.

    Attributes:
        colors: (n, 3) uint8, in the palette's order.
        lighter: (n,) indices. A locked colour and the top of a ramp point at themselves.
        darker: (n,) indices. A locked colour and the bottom of a ramp point at themselves.
        locked: (n,) bool, true for the colours that no light changes.

    >>> int(Palette.load("pico8").lighter[3])
    11
    """

    colors: Colors
    _steps: Indices
    """(2, n): lighter and darker, before locks."""
    locked: Mask
    _edited: Mask = field(default_factory=lambda: np.zeros((2, 1), bool))
    """(2, n): the steps that an artist chose. A canvas may leave the others for a better colour."""
    _contacts: Floats | None = None
    """If these are just the colours of a picture, (n, n): how much each one touches the others."""
    lighter: Indices = field(init=False)
    darker: Indices = field(init=False)

    def __post_init__(self) -> None:
        lighter, darker = np.where(self.locked, np.arange(len(self), dtype=np.uint8), self._steps)
        edited = np.broadcast_to(self._edited, self._steps.shape)
        given = {"colors": self.colors, "_steps": self._steps, "locked": self.locked}
        for name, array in dict(given, lighter=lighter, darker=darker, _edited=edited).items():
            frozen = np.array(array, order="C")
            frozen.flags.writeable = False
            object.__setattr__(self, name, frozen)

    @classmethod
    def load(cls, source: PaletteLike) -> "Palette":
        """A palette from a built-in name, a palette or ramp file, a picture or a list of colours.

        Args:
            source: A name such as `"pico8"`, a path, a Pillow image, an array or a list of
                colours. A `Palette` is returned as it is.

        >>> Palette.load(["black", "#ff004d", (255, 204, 170)]).darker
        array([0, 0, 1], dtype=uint8)
        """
        if isinstance(source, Palette):
            return source
        if isinstance(source, str) and (name := _builtin_name(source)):
            return _builtin(name)
        if isinstance(source, str | os.PathLike):
            parts = sources.from_file(Path(source))
            if reader(Path(source)) == "cart":
                return of_console(parts.colors)
            if parts.contacts is None and (stock := _stock(parts.colors)):
                # Its retouched steps are ours, not the artist's.
                parts = parts._replace(edited=parts.edited & (parts.steps != stock._steps))
            return cls(*parts)
        if isinstance(source, Image.Image):
            source = np.asarray(source.convert("RGBA"))
        if isinstance(source, np.ndarray) and source.ndim == 3:
            return cls(*sources.from_picture(source))
        return cls.from_colors(source)

    @classmethod
    def from_colors(cls, colors: Iterable[ColorLike]) -> "Palette":
        """These colours, in this order, with derived ramps.

        Args:
            colors: From 1 to 256 names, hex strings, (r, g, b) tuples or `pygame.Color`s.

        >>> Palette.from_colors(["black", "green"]).colors.tolist()
        [[0, 0, 0], [0, 255, 0]]
        """
        return cls(*sources.from_colors(colors))

    @classmethod
    def from_pixels(cls, pixels: Pixels, table: Colors | None = None) -> "Palette":
        """A picture's own colours. A picture with more than 256 is quantised to 256.

        Args:
            pixels: (height, width, 4) uint8 RGBA. Transparent pixels do not count.
            table: For indexed art, its colour table, so that every colour keeps its index.

        >>> Palette.from_pixels(np.uint8([[[9, 0, 0, 255], [7, 7, 7, 0]]])).colors.tolist()
        [[9, 0, 0]]
        """
        return cls(*sources.from_art(pixels, table))

    def __len__(self) -> int:
        return len(self.colors)

    def __add__(self, other: "Palette") -> "Palette":
        """The colours and locks of both, with ramps derived afresh if the second adds any colour.

        >>> len(Palette.load(["black", "red"]) + Palette.load(["black", "pink"]))
        3
        """
        if not isinstance(other, Palette):
            return NotImplemented
        both, known = self, np.array_equal(self.colors[self.nearest(other.colors)], other.colors)
        if not known:
            colors = np.unique(np.vstack([self.colors, other.colors]), axis=0)
            both = Palette.from_pixels(np.insert(colors, 3, 255, axis=1)[None])
        locked = np.vstack([self.colors[self.locked], other.colors[other.locked]])
        return both.edit(lock=both.nearest(locked).tolist()) if len(locked) else both

    def __repr__(self) -> str:
        return f"<Palette of {len(self)} colours>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Palette, (self.colors, self._steps, self.locked, self._edited, self._contacts)

    def nearest(self, colors: Colors) -> Indices:
        """The index of the closest palette colour to each RGB or RGBA colour, in OKLab.

        Args:
            colors: An array of any shape whose last axis is RGB or RGBA. Alpha is ignored.

        >>> Palette.load("pico8").nearest(np.array([[250, 10, 70], [9, 9, 9]], np.uint8))
        array([8, 0], dtype=uint8)
        """
        return nearest(self.colors, np.asarray(colors, np.uint8))

    def match(self, pixels: Pixels) -> Indices:
        """The index for each pixel of a whole picture.

        This is `nearest`, except when the palette is a single ramp, such as `gameboy`, and the
        picture has no more colours than it. Then each colour gets its own shade, in order.

        Args:
            pixels: (height, width, 4) uint8 RGBA. Transparent pixels get some index too.

        >>> greys = np.uint8([[[value] * 3 + [255] for value in (255, 170, 85, 0)]])
        >>> Palette.load("gameboy").match(greys)
        array([[0, 1, 2, 3]], dtype=uint8)
        """
        return match(self.colors, np.asarray(pixels, np.uint8))

    def shadows(self, index: int) -> list[int]:
        """A colour and every step below it. Unlike `darker` taken again and again, this passes
        through a locked colour, so that locking red does not leave pink red in the dark.

        Args:
            index: The colour's place in the palette.

        >>> Palette.load(["black", "red", "pink"]).edit(lock=["red"]).shadows(2)
        [2, 1, 0]
        """
        return [index] if self.locked[index] else walk(self._steps[1], index)

    @cached_property
    def shadow_table(self) -> Indices:
        """`shadows` of every colour as the rows of a table. A short row repeats its last step.

        >>> Palette.load(["black", "red", "pink"]).shadow_table.tolist()
        [[0, 0, 0], [1, 0, 0], [2, 1, 0]]
        """
        return _as_table([self.shadows(index) for index in range(len(self))])

    @cached_property
    def highlight_table(self) -> Indices:
        """Like `shadow_table`, for the steps above each colour.

        >>> Palette.load(["#400000", "red", "pink"]).highlight_table.tolist()
        [[0, 1, 2], [1, 2, 2], [2, 2, 2]]
        """
        return _as_table([walk(self.lighter, index) for index in range(len(self))])

    def edit(
        self,
        *,
        ramps: Iterable[Sequence[ColorLike]] = (),
        lighter: Mapping[Any, ColorLike] | None = None,
        darker: Mapping[Any, ColorLike] | None = None,
        lock: Iterable[ColorLike] = (),
    ) -> "Palette":
        """A copy with other steps. Give each colour as an index or as itself.

        Args:
            ramps: Whole ramps, each from dark to light.
            lighter: Single steps up, as `{from: to}`. They override `ramps`.
            darker: Single steps down, likewise.
            lock: Colours that no light changes.

        >>> steel = Palette.load("pico8").edit(ramps=[[1, 13, 12, 7]], lock=["black"])
        >>> steel.shadows(7), int(steel.lighter[0])
        ([7, 12, 13, 1, 0], 0)
        """
        steps, locked, edited = self._steps.copy(), self.locked.copy(), self._edited.copy()
        ups = [pair for ramp in ramps for pair in pairwise(ramp)]
        downs = [(high, low) for low, high in ups]
        for way, (pairs, single) in enumerate([(ups, lighter), (downs, darker)]):
            for start, end in [*pairs, *(single or {}).items()]:
                steps[way, self._places(start)] = self._places(end)[0]
                edited[way, self._places(start)] = True
        for color in lock:
            locked[self._places(color)] = True
        check(self.colors, steps)
        return Palette(self.colors, steps, locked, edited, self._contacts)

    def with_shades(self, n: int) -> "Palette":
        """A copy grown to `n` colours, with the shadows and highlights that this one lacks.

        The given colours keep their indices, their locks and any steps that you edited. The new
        ones follow them, from dark to light.

        Args:
            n: How many colours it will have, up to 256. A palette that has as many already is
                returned as it is.

        >>> grown = Palette.load(["#301820", "#c87840"]).with_shades(6)
        >>> len(grown), grown.colors[:2].tolist()
        (6, [[48, 24, 32], [200, 120, 64]])
        """
        count = len(self)
        if (n := whole(1, sources.MAX_COLORS)("the size of the grown palette", n)) <= count:
            return self
        colors = np.vstack([self.colors, missing_shades(self.colors, n - count)])
        lighter, darker = (
            {index: table[index] for index in np.flatnonzero(edited)}
            for table, edited in zip(self._steps, self._edited, strict=True)
        )
        locked = np.flatnonzero(self.locked).tolist()
        return Palette.from_colors(colors).edit(lighter=lighter, darker=darker, lock=locked)

    def ramp_file(self) -> bytes:
        """The content of a ramp file, from which `load` gets these colours, steps and locks again.

        >>> Palette.load(["black", "red"]).ramp_file().splitlines()[-1]
        b'#ff0000  #000000  #ff0000  ; 1'
        """
        entries = [color.tobytes() for color in self.colors]
        rows = [
            ramp_file.Row(color, entries[down], entries[up], bool(locked))
            for color, up, down, locked in zip(entries, *self._steps, self.locked, strict=True)
        ]
        if self._contacts is None:
            return ramp_file.encode(rows)
        art = []
        for row, up_edited, down_edited, shares in zip(
            rows, *self._edited, self._contacts, strict=True
        ):
            darker, lighter = (
                None if down_edited else row.darker,
                None if up_edited else row.lighter,
            )
            borders = {entries[n]: round(BORDER_PARTS * shares[n]) for n in np.flatnonzero(shares)}
            art.append(ramp_file.ArtRow(row.color, darker, lighter, borders))
        return ramp_file.encode(rows, art)

    def _places(self, color: ColorLike) -> list[int]:
        if isinstance(color, int | np.integer):
            places = [int(color)] if 0 <= color < len(self) else []
        else:
            places = np.flatnonzero((self.colors == list(rgb(color))).all(axis=1)).tolist()
        if not places:
            raise RetrolightError(
                f"{color!r} is not in the palette; give one of its colours or an index from 0 to "
                f"{len(self) - 1}"
            )
        return places


def of_console(colors: Colors) -> Palette:
    """A cart's colours. A console's stock palette has the ramps of the built-in one.

    >>> of_console(Palette.load("pico8").colors) is Palette.load("pico8")
    True
    """
    return _stock(colors) or Palette.from_colors(colors)


def _stock(colors: Colors) -> Palette | None:
    """The built-in palette that has exactly these colours, if one does."""
    names = (name for name, text in PALETTES.items() if bytes.fromhex(text) == colors.tobytes())
    return _builtin(name) if (name := next(names, None)) else None


def _as_table(ramps: list[list[int]]) -> Indices:
    longest = max(map(len, ramps))
    table = np.array([row + row[-1:] * (longest - len(row)) for row in ramps], np.uint8)
    table.flags.writeable = False
    return table


def _builtin_name(source: str) -> str | None:
    """The palette that a word names, or None for a file. `PICO-8` and `Sweetie 16` will do."""
    if source in PALETTES:
        return source
    if Path(source).suffix or os.path.isfile(source):  # noqa: PTH113 (Path's raises if too long)
        return None
    for name in PALETTES:
        if name.replace("-", "") == re.sub(r"[-_ ]", "", source.lower()):
            return name
    raise RetrolightError(f"no palette {source!r}; give a file or one of {', '.join(PALETTES)}")


@cache
def _builtin(name: str) -> Palette:
    retouched = Palette.from_colors(PALETTES[name].split()).edit(**_RETOUCHED.get(name, {}))
    return Palette(retouched.colors, retouched._steps, retouched.locked)
