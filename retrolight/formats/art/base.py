"""What every reader of art returns, whatever the file looked like."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Colors, Faces, Indices, Ints, Pixels
from retrolight.errors import RetrolightError
from retrolight.formats.guess import Guess

MAX_PIXELS = 8192 * 4096
"""Over all the frames of a file."""
MAX_FRAMES = 1 << 18
MAX_TAGS = 1 << 10
UNPAINTED = 255
"""In `Art.faces`: the artist gave this pixel no face, so it is to be computed."""

_STRIP = 4096  # animations are laid out in rows of up to this many pixels


class NotArt(RetrolightError):
    """A file of a kind that can hold art, and holds something else. A folder bake skips it."""


@dataclass(frozen=True)
class Layout:
    """What the user says about a file that the file cannot say itself."""

    frame: tuple[int, int] | None = None
    margin: int = 0
    spacing: int = 0
    ragged: bool = False
    """Whether a strip that is left over at the right or the bottom is ignored."""
    sprites: str | None = None
    """Which sprites of a cart to take, and how they are grouped."""
    transparent: int | None = None
    """The palette index that is not drawn."""
    key: str | None = None
    """The colour that is not drawn, or "none" to keep magenta."""


@dataclass(frozen=True)
class Frame:
    """One shape's place in the picture."""

    x: int
    y: int
    width: int
    height: int
    duration: float = 0.1
    """Seconds."""
    turned: bool = False
    """Whether an atlas stores it a quarter turn clockwise."""
    trimmed: tuple[tuple[int, int], tuple[int, int]] | None = None
    """The empty rows (above, below) and columns (left, right) that an atlas left out."""

    @property
    def window(self) -> tuple[slice, slice]:
        """The index of the frame as it is stored in the picture."""
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    def cut(self, plane: NDArray[Any]) -> NDArray[Any]:
        """The frame as it was drawn: upright, and with zeros where it was trimmed.

        >>> Frame(0, 0, 1, 2, turned=True, trimmed=((0, 0), (1, 0))).cut(np.array([[1], [2]]))
        array([[0, 1, 2]])
        """
        part = np.rot90(plane[self.window]) if self.turned else plane[self.window]
        return np.pad(part, [*self.trimmed, (0, 0)][: part.ndim]) if self.trimmed else part

    def paste(self, plane: NDArray[Any], part: NDArray[Any]) -> None:
        """The reverse of `cut`."""
        if self.trimmed:
            (above, below), (left, right) = self.trimmed
            part = part[above : part.shape[0] - below, left : part.shape[1] - right]
        plane[self.window] = np.rot90(part, -1) if self.turned else part


@dataclass(frozen=True, eq=False)
class TilesetUse:
    """What a map says about which of a sheet's frames touch. Frames go by their numbers."""

    terrains: Sequence[Mapping[int, tuple[int, ...]]] = ()
    """Its terrain sets: see `TiledTileset.terrains`."""
    cells: NDArray[np.int32] | None = None
    """The map's layers one below another, with -1 where they have no tile of this sheet."""
    flips: NDArray[np.uint8] | int = 0


@dataclass(frozen=True, eq=False)
class Art:
    """A picture, its frames and, when the file is indexed, its palette and indices."""

    pixels: Pixels
    frames: tuple[Frame, ...]
    animations: dict[str, tuple[int, ...]] = field(default_factory=dict)
    colors: Colors | None = None
    indices: Indices | None = None
    faces: Faces | None = None
    """Hand-painted codes of eight faces, and `UNPAINTED` elsewhere."""
    layers: dict[str, Pixels] = field(default_factory=dict)
    """Hand-painted "normals", "faces", "height" or "glow", transparent where there are none."""
    pivot: tuple[int, int] | None = None
    """The point of a frame that the first slice with a pivot names."""
    loose: frozenset[Frame] = frozenset()
    """The frames that are only a cart's tiles, and may be the parts of larger sprites."""
    ranges: tuple[tuple[tuple[Frame, ...], dict[str, str]], ...] = ()
    """Groups of a cart's frames, each with bake settings of its own as the user typed them."""
    cells: Ints | None = None
    """A cart's map: rows of tile numbers, with -1 for an empty cell."""
    use: TilesetUse | None = None
    """For a tileset that was reached through a Tiled map."""
    guesses: tuple[Guess, ...] = ()
    """What the reader had to guess, where that changed the picture."""


def check_size(name: str, width: int, height: int, count: int = 1) -> None:
    """Refuse a picture, or `count` frames, that is empty or too large. Call it before decoding."""
    size = f"{width}x{height}" + (f" in {count} frames" if count != 1 else "")
    if min(width, height, count) < 1:
        raise RetrolightError(f"{name} is {size}, which is empty; give it at least one pixel")
    if width * height * count > MAX_PIXELS or count > MAX_FRAMES:
        raise RetrolightError(
            f"{name} is {size}, over the limit of {MAX_PIXELS:,} pixels and {MAX_FRAMES:,} "
            "frames; split it into smaller files"
        )


def grid(name: str, size: tuple[int, int], layout: Layout) -> tuple[Frame, ...]:
    """Cut a picture into frames, row by row.

    >>> [frame.x for frame in grid("hero.png", (17, 8), Layout((8, 8), spacing=1))]
    [0, 9]
    """
    if layout.frame is None:
        return (Frame(0, 0, *size),)
    margin, spacing = layout.margin, layout.spacing
    starts = []
    for whole, part in zip(size, layout.frame, strict=True):
        # Tools differ on what follows the last frame: the margin, the spacing, both or nothing.
        spans = (whole - margin - end + spacing for end in (margin, margin + spacing, spacing, 0))
        span = next((span for span in spans if span > 0 and span % (part + spacing) == 0), None)
        if span is None and layout.ragged and whole >= margin + part:
            span = (whole - margin + spacing) // (part + spacing) * (part + spacing)
        if span is None:
            raise RetrolightError(
                f"{name} is {size[0]}x{size[1]}, which is not a whole number of "
                f"{layout.frame[0]}x{layout.frame[1]} frames; check --frame, --margin and "
                "--spacing, or leave out the rest with --ragged"
            )
        starts.append(range(margin, margin + span, part + spacing))
    check_size(name, *layout.frame, len(starts[0]) * len(starts[1]))
    return tuple(Frame(x, y, *layout.frame) for y in starts[1] for x in starts[0])


def lay_out(pages: Sequence[NDArray[Any]], fill: int = 0) -> NDArray[Any]:
    """The pages of an animation side by side, in as few rows as fit.

    >>> lay_out([np.array([[1]]), np.array([[2]])])
    array([[1, 2]])
    """
    height, width, *depth = pages[0].shape
    across = _across(len(pages), width)
    down = -(-len(pages) // across)
    sheet = np.full((down * height, across * width, *depth), fill, pages[0].dtype)
    for number, page in enumerate(pages):
        row, column = divmod(number, across)
        sheet[row * height : (row + 1) * height, column * width : (column + 1) * width] = page
    return sheet


def paged(
    name: str,
    size: tuple[int, int],
    durations: Sequence[float],
    tags: dict[str, tuple[int, ...]],
    layout: Layout,
) -> tuple[tuple[Frame, ...], dict[str, tuple[int, ...]]]:
    """The frames and animations of pages that went through `lay_out`. With no tags, the pages play
    as "default". A frame size cuts up every page, and then nothing plays."""
    cells = grid(name, size, layout)
    check_size(name, cells[0].width, cells[0].height, len(cells) * len(durations))
    if len(durations) == 1 and not tags:
        return cells, {}
    across = _across(len(durations), size[0])
    frames = tuple(
        replace(cell, x=cell.x + n % across * size[0], y=cell.y + n // across * size[1], duration=t)
        for n, t in enumerate(durations)
        for cell in cells
    )
    return frames, {} if len(cells) > 1 else tags or {"default": tuple(range(len(frames)))}


def add_tag(
    tags: dict[str, tuple[int, ...]], name: str, frames: Sequence[int], reverse: bool, bounce: bool
) -> None:
    """Add an Aseprite tag. A name that is taken gets a number, so that no animation is lost.

    >>> tags = {"walk": (0,)}
    >>> add_tag(tags, "walk", range(1, 4), reverse=False, bounce=True)
    >>> tags
    {'walk': (0,), 'walk 2': (1, 2, 3, 2)}
    """
    if len(tags) >= MAX_TAGS or sum(map(len, tags.values())) > 4 * MAX_FRAMES:
        raise ValueError(f"there are over {MAX_TAGS:,} tags, or they are too long")
    order = tuple(frames[::-1] if reverse else frames)
    unique, number = name, 1
    while unique in tags:
        number += 1
        unique = f"{name} {number}"
    tags[unique] = order + order[-2:0:-1] * bounce


def _across(count: int, width: int) -> int:
    return max(1, min(count, _STRIP // width))
