"""Let the frames of an animation steady one another, so that what stands still is lit the same."""

from collections.abc import Iterator

import numpy as np

from retrolight.arrays import Mask, Pixels
from retrolight.formats.art.base import Art, Frame
from retrolight.formats.maps import normal_map
from retrolight.normals.unshade import by_vote

# A still pixel whose normal turns by less than the first keeps its old one. Past the second, the
# surface under it has really changed. Both are distances between unit vectors: 20 and 40 degrees.
_NOISE, _CHANGE = 0.35, 0.68
_STILL = 0.25  # with less of a frame unchanged, the sprite has moved whole, and matches by chance


def steady(art: Art, normals: Pixels, unshaded: Pixels, estimated: Mask) -> tuple[Frame, ...]:
    """Steady the `estimated` pixels of two maps in place. Returns the frames that may differ."""
    changed: list[Frame] = []
    for frames in _sequences(art):
        pixels, free = (
            np.stack([f.cut(plane) for f in frames]) for plane in (art.pixels, estimated)
        )
        words = pixels.view(np.uint32)[..., 0]
        # Each frame against the one before it, which for the first is the last.
        still = (words == np.roll(words, 1, axis=0)) & free & np.roll(free, 1, axis=0)
        still &= (still.sum(axis=(1, 2)) >= _STILL * free.sum(axis=(1, 2)))[:, None, None]
        if not still.any():
            continue
        alone = [frame.cut(normals).copy() for frame in frames]
        # The second time round, the start of the loop follows on from its end.
        for number in [*range(1, len(frames)), *range(len(frames))]:
            before = frames[number - 1].cut(normals)
            frames[number].paste(normals, _held(before, alone[number], still[number]))
        overlay = np.stack([frame.cut(unshaded) for frame in frames])
        for frame, part in zip(frames, by_vote(pixels, overlay, free, still[1:]), strict=True):
            frame.paste(unshaded, part)
        changed += frames
    return tuple(changed)


def _sequences(art: Art) -> Iterator[list[Frame]]:
    """Each animation's frames in order, without those that came earlier or have another size."""
    seen: set[tuple[int, int]] = set()
    for numbers in art.animations.values():
        frames: list[Frame] = []
        for frame in (art.frames[number] for number in numbers):
            if (frame.x, frame.y) in seen:
                continue
            if not frames or frame.cut(art.pixels).shape == frames[0].cut(art.pixels).shape:
                seen.add((frame.x, frame.y))
                frames.append(frame)
        if len(frames) > 1:
            yield frames


def _held(before: Pixels, after: Pixels, still: Mask) -> Pixels:
    """The normal map `after`, with its `still` pixels drawn toward those of `before`."""
    old, new = normal_map.decode(before[still]), normal_map.decode(after[still])
    turn = np.linalg.norm(new - old, axis=-1, keepdims=True)
    mixed = old + (new - old) * ((turn - _NOISE) / (_CHANGE - _NOISE)).clip(0, 1)
    colors = normal_map.encode(mixed / np.linalg.norm(mixed, axis=-1, keepdims=True))
    held = after.copy()
    held[still, :3] = np.where(turn <= _NOISE, before[still, :3], colors)
    return held
