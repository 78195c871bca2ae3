"""Animations sampled at a low frame rate."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

import numpy as np

from retrolight.errors import RetrolightError
from retrolight.formats.model.scene import Mesh
from retrolight.render3d.model import Model

MAX_FRAMES = 1 << 14
_KEPT = 1 << 21  # vertices: the poses of a longer clip are made again instead of being kept


class Clip(NamedTuple):
    """The poses of one animation."""

    name: str
    length: int
    pose: Callable[[int], Mesh]


def clips(model: Model, names: Iterable[str], fps: float, in_place: bool) -> list[Clip]:
    """The named animations, where `*` stands for anything and `all` for every one."""
    chosen: dict[str, str] = {}
    for name in names:
        wanted = "*" if name == "all" else name.lower()
        matches = {k: v for k, v in model.short_names.items() if fnmatchcase(v.lower(), wanted)}
        chosen |= matches if matches and "*" in wanted else {model.animation(name): name}
    found = [_clip(model, full, name, fps, in_place) for full, name in chosen.items()]
    if sum(clip.length for clip in found) * len(model.pose().positions) > _KEPT:
        return found
    return [clip._replace(pose=cache(clip.pose)) for clip in found]


def _clip(model: Model, animation: str, name: str, fps: float, in_place: bool) -> Clip:
    """Evenly spaced poses. One that loops leaves out its last, which is its first again."""
    duration = model.duration(animation)
    steps = max(round(duration * fps), 1)
    if steps > MAX_FRAMES:
        raise RetrolightError(
            f"{model.name}: {name} lasts {duration:.0f} s, which is over {MAX_FRAMES:,} frames; "
            "lower the fps"
        )
    first, last = (model.pose(animation, time).positions for time in (0, duration))
    travel = np.median(last - first, axis=0) * np.array([in_place, 0, in_place], np.float32)
    loops = np.abs(last - travel - first).max() <= 0.05 * np.ptp(first, axis=0).max()

    def pose(number: int) -> Mesh:
        mesh = model.pose(animation, duration * number / steps)
        return replace(mesh, positions=mesh.positions - travel * np.float32(number / steps))

    return Clip(name, steps if loops else steps + 1, pose)
