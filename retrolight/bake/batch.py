"""Gather a picture's frames into stacks, so that a method meets many at once and each alone."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Mask, Pixels, Plane, brightness
from retrolight.bake.guess import drop_shadow
from retrolight.bake.guess.upscale import Grid, find_grids
from retrolight.bake.spreading import Runner, in_turn
from retrolight.formats.art.base import Frame

_CHUNK = 1 << 16  # pixels at a time: a few float planes of this size stay in the cache
_SMALLEST_CRATE = 6  # pixels a side


@dataclass(frozen=True, eq=False)
class Batch:
    """Distinct frames of one size, none empty, at their true resolution."""

    pixels: Pixels
    """(n, h, w, 4)."""
    guides: Mapping[str, Pixels]
    """Whatever else the artist drew for them, by name, in the same shape."""
    upscale: int = 1
    guessing: bool = False
    """Whether no method was named, so that black may be taken for a shadow."""

    @cached_property
    def brightness(self) -> Plane:
        return brightness(self.pixels)

    @cached_property
    def inside(self) -> Mask:
        """Each frame's shape, without its drop shadow."""
        shape = drop_shadow.without_translucent(self.pixels)
        return drop_shadow.without_black(self.pixels, shape) if self.guessing else shape

    @property
    def crates(self) -> Mask:
        """The frames that are opaque, with a dark line all around: a box, cropped tightly."""
        rim = np.pad(np.zeros_like(self.inside[0, 1:-1, 1:-1]), 1, constant_values=True)
        if min(self.inside.shape[1:]) < _SMALLEST_CRATE or not self.inside.all(axis=(1, 2)).any():
            return np.zeros(len(self.inside), bool)
        line, within = self.brightness[:, rim], self.brightness[:, ~rim]
        drawn = (line == line[:, :1]).all(axis=1) & self.inside.all(axis=(1, 2))
        return np.asarray(drawn & ((within > line[:, :1] + 0.05).mean(axis=1) > 0.5))

    def only(self, chosen: Mask) -> "Batch":
        """Some of the frames."""
        if chosen.all():
            return self
        guides = {name: plane[chosen] for name, plane in self.guides.items()}
        return replace(self, pixels=self.pixels[chosen], guides=guides)


def each_batch(
    work: Callable[[Batch], Sequence[NDArray[Any]]],
    results: Sequence[NDArray[Any]],
    pixels: Pixels,
    frames: Sequence[Frame],
    guides: Mapping[str, Pixels],
    upscale: int | None = None,
    run: Runner = in_turn,
) -> None:
    """Fill `results`, which have the picture's layout, with what `work` makes of its frames."""
    stacks = list(_stacks([pixels, *guides.values()], frames))
    chunks = list(_chunks(stacks, upscale))

    def batches() -> Iterator[Batch]:
        for stack, grid, numbers in chunks:
            own, *rest = (grid.shrink(plane[numbers]) for plane in stack.planes)
            yield Batch(own, dict(zip(guides, rest, strict=True)), grid.scale)

    for (stack, grid, numbers), made in zip(chunks, run(work, batches(), len(chunks)), strict=True):
        for result, parts in zip(results, made, strict=True):
            enlarged = grid.enlarge(parts, stack.planes[0].shape[1:3])
            for number, part in zip(numbers, enlarged, strict=True):
                for frame in stack.places[number]:
                    frame.paste(result, part)


class _Stack(NamedTuple):
    planes: list[Pixels]
    places: list[list[Frame]]
    """For each distinct frame, everywhere that it appears."""


def _chunks(stacks: list[_Stack], upscale: int | None) -> Iterator[tuple[_Stack, Grid, list[int]]]:
    """The frames of each batch: from one stack, and enlarged alike."""
    found = find_grids([stack.planes for stack in stacks], upscale)
    for stack, grids in zip(stacks, found, strict=True):
        alike: dict[Grid, list[int]] = defaultdict(list)
        for number, grid in enumerate(grids):
            alike[grid].append(number)
        step = max(1, _CHUNK // stack.planes[0][0, ..., 0].size)
        for grid, numbers in alike.items():
            for start in range(0, len(numbers), step):
                yield stack, grid, numbers[start : start + step]


def _stacks(planes: Sequence[Pixels], frames: Sequence[Frame]) -> Iterator[_Stack]:
    sizes: dict[tuple[int, ...], dict[bytes, list[Frame]]] = defaultdict(lambda: defaultdict(list))
    for frame in frames:
        parts = [frame.cut(plane) for plane in planes]
        content = b"".join(part.tobytes() for part in parts)
        if content.count(0, 0, parts[0].size) < parts[0].size:
            sizes[parts[0].shape][content].append(frame)
    for shape, distinct in sizes.items():
        stacked = np.frombuffer(b"".join(distinct), np.uint8).reshape(-1, len(planes), *shape)
        yield _Stack(list(stacked.swapaxes(0, 1)), list(distinct.values()))
