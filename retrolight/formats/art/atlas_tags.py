"""The animations of a JSON atlas, from Aseprite's tags or from the names of the frames.

Aseprite lists every tag of every source sprite, numbered by that sprite's own frames. That differs
from the frames' places in the atlas when an export holds one tag, leaves out empty frames or joins
several sprites. The frames' names, such as `hero #walk 2.aseprite`, show which of these happened.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from retrolight.formats.art.base import MAX_TAGS, add_tag

_Run: TypeAlias = dict[int, int]
"""The frames that share a name: for each one's number, its place in the atlas."""

_RENUMBERS = re.compile(r"1\.2\.(1[4-9]|2\d|3[0-4])\b|1\.3-beta(\d|1[0-4])\b")
"""The releases from late 2019 to early 2022, which close the gaps that empty frames leave."""


class Tag(NamedTuple):
    """An entry of `frameTags`."""

    name: str
    first: int
    last: int
    direction: str


def from_names(names: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """Animations from the frames' names; a frame that is alone is an animation of one frame.

    >>> from_names(["walk_10.png", "walk_9.png", "sky.png"])
    {'walk': (1, 0), 'sky': (2,)}
    """
    groups = defaultdict(list)
    for place, name in enumerate(names):
        stem, number = _split(name)
        groups[stem].append((number, place))
    return {stem: tuple(place for _, place in sorted(group)) for stem, group in groups.items()}


def from_tags(tags: list[Tag], names: Sequence[str], version: str) -> dict[str, tuple[int, ...]]:
    """Animations from tags. A tag that has no frame in the atlas is left out.

    >>> tags = [Tag("idle", 0, 1, "forward"), Tag("walk", 2, 3, "reverse")]
    >>> from_tags(tags, ["hero #walk 0.aseprite", "hero #walk 1.aseprite"], "1.3")
    {'walk': (1, 0)}
    """
    if len(tags) > MAX_TAGS:
        raise ValueError(f"there are over {MAX_TAGS:,} tags")
    renumbered = bool(_RENUMBERS.match(version))
    animations: dict[str, tuple[int, ...]] = {}
    for tag, places in _placed(tags, names, renumbered):
        if places:
            add_tag(
                animations, tag.name, places, "reverse" in tag.direction, "ping" in tag.direction
            )
    return animations


def _placed(
    tags: list[Tag], names: Sequence[str], renumbered: bool
) -> Iterator[tuple[Tag, Sequence[int]]]:
    """Each tag with the places of its frames in the atlas."""
    runs: dict[str, _Run] = defaultdict(dict)
    for place, name in enumerate(names):
        stem, number = _split(name)
        runs[stem][number] = place
    numbered = sum(map(len, runs.values())) == len(names) and len(runs) <= MAX_TAGS
    by_name = {tag.name: tag for tag in tags}
    named = {stem: _named_tag(stem, by_name) for stem in runs if numbered}
    alone = len(runs) == 1 and max(tag.last for tag in tags) < len(names)  # a file called walk
    if numbered and not alone and all(named.values()):
        covered: dict[str, list[range]] = defaultdict(list)  # several tags may share a name
        for each in tags:
            covered[each.name].append(range(each.first, each.last + 1))
        in_place = all(
            any(end in span for span in covered[tag.name])
            for stem, tag in named.items()
            for end in (min(runs[stem].values()), max(runs[stem].values()))
            if tag
        )
        if not in_place or max(tag.last for tag in tags) >= len(names):
            for stem, tag in named.items():
                assert tag
                whole = len(runs[stem]) <= tag.last - tag.first + 1
                yield tag, _in_order(runs[stem]) if whole else _by_number(tag, runs[stem])
            return
    elif numbered and (len(runs) == 1 or all(map(_is_aseprites, names))):
        sprites: dict[str, _Run] = {}
        for stem, run in runs.items():  # with layers split, the first layer stands for its sprite
            sprites.setdefault(re.sub(r" \(.*\)$", "", stem), run)
        if shares := _shared_out(tags, list(sprites.values())):
            for own, run in shares:
                yield from _in_sprite(own, run, renumbered)
            return
    for tag in tags:
        if tag.last >= len(names):
            raise ValueError(
                f"{tag.name!r} runs from {tag.first} to {tag.last} of {len(names)} frames"
            )
        yield tag, range(tag.first, tag.last + 1)


def _in_sprite(tags: list[Tag], run: _Run, renumbered: bool) -> Iterator[tuple[Tag, Sequence[int]]]:
    """The tags of one sprite, some of whose frames may be missing."""
    places = _in_order(run)
    unbroken = max(run) - min(run) < len(run)
    if max(tag.last for tag in tags) < len(run) and (unbroken or renumbered):
        yield from ((tag, places[tag.first : tag.last + 1]) for tag in tags)
    elif (
        unbroken
        and not min(run)
        and (alike := [t for t in tags if t.last - t.first + 1 == len(run)])
    ):
        # One tag was exported and numbered from 0. Only its length can tell which.
        if len(alike) == 1:
            yield alike[0], places
    else:
        yield from ((tag, _by_number(tag, run)) for tag in tags)


def _shared_out(tags: list[Tag], sprites: list[_Run]) -> list[tuple[list[Tag], _Run]]:
    """Each sprite's tags, or nothing if they count through the whole atlas.

    They are listed sprite by sprite and by first frame, so a step back starts the next sprite.
    """
    if len(sprites) == 1:
        return [(tags, sprites[0])]
    groups: list[list[Tag]] = []
    for nested in (True, False):  # a shorter tag that starts on the same frame may be either
        groups = [[tags[0]]]
        for tag in tags[1:]:
            before = groups[-1][-1]
            inside = nested and tag.first == before.first and tag.last < before.last
            if tag.first > before.first or inside:
                groups[-1].append(tag)
            else:
                groups.append([tag])
        if len(groups) >= len(sprites):
            break
    shares, start = [], 0
    for number, group in enumerate(groups):
        # Where some sprites have no tags, prefer the one that ends where these tags end.
        last = max(tag.last for tag in group)
        choices = range(start, len(sprites) - (len(groups) - number - 1))
        fitting = [n for n in choices if max(sprites[n]) >= last or len(groups) == len(sprites)]
        if not fitting:
            return []
        chosen = min(fitting, key=lambda n: max(sprites[n]) != last)
        shares.append((group, sprites[chosen]))
        start = chosen + 1
    return shares


def _named_tag(stem: str, tags: dict[str, Tag]) -> Tag | None:
    """The tag whose name a frame's name ends with, as in `hero #walk` or `hero_walk`."""
    starts = [0, *(mark.end() for mark in re.finditer(r"[#_ /-]", stem[:256]))]
    return next((tags[stem[start:]] for start in starts if stem[start:] in tags), None)


def _is_aseprites(name: str) -> bool:
    return name.lower().endswith((".ase", ".aseprite"))


def _in_order(run: _Run) -> list[int]:
    return [run[number] for number in sorted(run)]


def _by_number(tag: Tag, run: _Run) -> list[int]:
    return [run[number] for number in sorted(run) if tag.first <= number <= tag.last]


def _split(name: str) -> tuple[str, int]:
    """A frame's name without its number and ending, and that number."""
    name = re.sub(r"\.[A-Za-z]\w{1,7}$", "", name)
    stem = name.rstrip("0123456789")
    return stem.rstrip(" _-/:.") or "default", int(name[len(stem) :][-18:] or 0)
