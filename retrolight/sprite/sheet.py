"""Frames in a row, and the animations that play them."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from math import isfinite
from typing import overload

from retrolight.colour.palette import Palette
from retrolight.errors import RetrolightError
from retrolight.limits import suggests_names
from retrolight.sprite.sprite import Sprite


@suggests_names
@dataclass(frozen=True)
class Animation:
    """Frame numbers, and the seconds for which each one shows.

    >>> Animation((4, 5), (0.1, 0.3)).at(0.25), Animation((4, 5), (0.1, 0.3)).at(0.45)
    (5, 4)
    """

    frames: tuple[int, ...]
    durations: tuple[float, ...]

    def __post_init__(self) -> None:
        if len(self.frames) != len(self.durations) or not sum(self.durations) > 0:
            raise RetrolightError("an animation needs frames, and positive durations, one for each")

    @property
    def duration(self) -> float:
        """Seconds from start to end."""
        return self._ends[-1]

    def at(self, time: float, loop: bool = True) -> int:
        """The frame that shows after `time` seconds. Without `loop`, the last frame stays."""
        if not isfinite(time):
            raise RetrolightError(f"time must be a number of seconds, not {time}")
        time += 1e-9  # so that 0.3 is not a hair short of three times 0.1
        step = bisect_right(self._ends, time % self.duration if loop else time)
        return self.frames[min(step, len(self.frames) - 1)]

    @cached_property
    def _ends(self) -> list[float]:
        return list(accumulate(self.durations))


@suggests_names
@dataclass(frozen=True, eq=False, repr=False)
class Sheet(Sequence[Sprite]):
    """A sequence of sprites that share a palette, with named animations.

    >>> import numpy as np
    >>> dots = [Sprite.from_pixels(np.full((1, 1, 4), 255, np.uint8)) for _ in range(3)]
    >>> sheet = Sheet(tuple(dots)).animate("blink", [2, 0], fps=4)
    >>> sheet.frame("blink", time=0.3) is sheet[0]
    True
    """

    sprites: tuple[Sprite, ...]
    animations: Mapping[str, Animation] = field(default_factory=dict)
    """By name."""
    pivot: tuple[int, int] | None = None
    """The point of a frame that stands on the ground, if the file names one."""

    @overload
    def __getitem__(self, index: int) -> Sprite: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Sprite, ...]: ...
    def __getitem__(self, index: int | slice) -> Sprite | tuple[Sprite, ...]:
        return self.sprites[index]

    def __len__(self) -> int:
        return len(self.sprites)

    def __repr__(self) -> str:
        return f"<Sheet of {len(self)} sprites, animations {list(self.animations)}>"

    @property
    def palette(self) -> Palette:
        """The palette of every frame."""
        return self.sprites[0].palette

    def frame(self, animation: str, time: float, loop: bool = True) -> Sprite:
        """The sprite that `animation` shows after `time` seconds. Without `loop`, it stops."""
        if animation not in self.animations:
            known = ", ".join(self.animations) or "none; add one with Sheet.animate"
            raise RetrolightError(f"no animation {animation!r}; the sheet has {known}")
        return self.sprites[self.animations[animation].at(time, loop)]

    def animate(self, name: str, frames: Sequence[int], fps: float = 10) -> "Sheet":
        """This sheet with one more animation, for files that name none.

        Args:
            name: What `frame` will call it.
            frames: The numbers of its sprites, in order.
            fps: Frames a second.
        """
        if not 0 < fps < float("inf"):
            raise RetrolightError(f"fps must be a positive number, not {fps}")
        if not all(0 <= frame < len(self) for frame in frames):
            raise RetrolightError(f"frames must be between 0 and {len(self) - 1}, not {frames}")
        animation = Animation(tuple(frames), (1 / fps,) * len(frames))
        return replace(self, animations={**self.animations, name: animation})

    def map(self, change: Callable[[Sprite], Sprite]) -> "Sheet":
        """The same animations with `change` applied to each sprite: `sheet.map(Sprite.upright)`."""
        return replace(self, sprites=tuple(change(sprite) for sprite in self.sprites))
