"""JSON atlases, as Aseprite and TexturePacker write them: a hash or an array of frames."""

import json
import os
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes
from retrolight.formats.art import atlas_tags, image
from retrolight.formats.art.base import (
    MAX_FRAMES,
    MAX_PIXELS,
    Art,
    Frame,
    Layout,
    NotArt,
)

MAX_BYTES = 1 << 26


def read(path: Path, layout: Layout) -> Art:
    """An atlas and the picture that it names. A frame size replaces the atlas's frames."""
    document = _document(path)
    art = image.read(_picture(path, document), layout)
    if layout.frame:
        return art
    entries = document["frames"]
    where = "its list of frames"
    try:
        if isinstance(entries, dict):
            # A tool that sorts keys puts "hero 10" before "hero 2"; tags count by the numbers.
            names = list(entries)
            if len(runs := atlas_tags.from_names(names)) == 1:
                names = [names[place] for place in runs.popitem()[1]]
            entries = [{**entries[name], "filename": name} for name in names]
        if not 0 < len(entries) <= MAX_FRAMES:
            raise ValueError(f"it must have from 1 to {MAX_FRAMES:,}")
        frames, area = [], 0
        for number, entry in enumerate(entries):
            where = f"frame {entry.get('filename', number)!r}"
            frame, size = _frame(entry, art.pixels.shape[1], art.pixels.shape[0])
            frames.append(frame)
            area += size
        if area > 2 * MAX_PIXELS:
            raise ValueError(f"untrimmed, the frames have over {2 * MAX_PIXELS:,} pixels")
        where = "frameTags"
        names = [str(entry.get("filename", "")) for entry in entries]
        tags = [
            _tag(entry) for entry in document["meta"].get("frameTags") or [] if entry["to"] != -1
        ]
        version = str(document["meta"].get("version"))
        animations = atlas_tags.from_tags(tags, names, version) if tags else {}
        animations = animations or atlas_tags.from_names(names)
        where = "slices"
        pivot = _pivot(document["meta"].get("slices") or [])
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise RetrolightError(f"{path}, {where}: {cause}; export the atlas again") from error
    return replace(art, frames=tuple(frames), animations=animations, pivot=pivot)


def picture(path: Path) -> Path:
    """The image file that an atlas describes."""
    return _picture(path, _document(path))


def _document(path: Path) -> dict[str, Any]:
    data = read_bytes(path, MAX_BYTES)
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        fault = RetrolightError if b'"frames"' in data and b'"frame"' in data else NotArt
        raise fault(f"{path} is not JSON: {error}; export the atlas again") from error
    if not (
        isinstance(document, dict)
        and "frames" in document
        and isinstance(document.get("meta"), dict)
    ):
        raise NotArt(f'{path} has no "frames" and "meta"; export it as JSON (Hash) or JSON (Array)')
    return document


def _picture(path: Path, document: dict[str, Any]) -> Path:
    # Aseprite may record the folder of the machine that exported it, and files get renamed.
    named = PureWindowsPath(str(document["meta"].get("image") or f"{path.stem}.png"))
    places = [path.parent / named.as_posix(), path.parent / named.name, path.with_suffix(".png")]
    places = places[bool(named.anchor) :]
    return next(filter(os.path.isfile, places), path.parent / named.name.replace("\0", ""))


def _frame(entry: dict[str, Any], across: int, down: int) -> tuple[Frame, int]:
    """A frame, and its area before it was trimmed."""
    x, y, width, height = _whole(entry["frame"], "xywh")
    left, top = _whole(entry.get("spriteSourceSize", {"x": 0, "y": 0}), "xy")
    full = _whole(entry.get("sourceSize", {"w": left + width, "h": top + height}), "wh")
    trimmed = (top, max(full[1] - top - height, 0)), (left, max(full[0] - left - width, 0))
    turned = entry.get("rotated", False)
    if turned not in (True, False):
        raise ValueError(f'"rotated" must be true or false, not {turned!r}')
    stored = (height, width) if turned else (width, height)
    if not (width and height and x + stored[0] <= across and y + stored[1] <= down):
        raise ValueError(f"it is not inside the {across}x{down} picture")
    (milliseconds,) = _whole({"duration": 100} | entry, ["duration"])
    bare = trimmed == ((0, 0), (0, 0))
    frame = Frame(x, y, *stored, (milliseconds or 100) / 1000, turned, None if bare else trimmed)
    return frame, (height + sum(trimmed[0])) * (width + sum(trimmed[1]))


def _whole(table: dict[str, Any], keys: str | list[str]) -> list[int]:
    for key in keys:
        if not (isinstance(table[key], int | float) and 0 <= table[key] < 1 << 31):
            raise ValueError(f'"{key}" must be a number from 0 up, not {table[key]!r}')
    return [round(table[key]) for key in keys]


def _tag(entry: dict[str, Any]) -> atlas_tags.Tag:
    first, last = _whole(entry, ["from", "to"])
    if first > last + 1:  # a tag of nothing but empty frames ends just before it starts
        raise ValueError(f"{entry['name']!r} runs backwards, from {first} to {last}")
    direction = str(entry.get("direction", "forward")).lower()
    return atlas_tags.Tag(str(entry["name"]), first, last, direction)


def _pivot(slices: list[dict[str, Any]]) -> tuple[int, int] | None:
    for key in (key for entry in slices for key in entry.get("keys", ()) if "pivot" in key):
        x, y = (round(key["bounds"][axis] + key["pivot"][axis]) for axis in "xy")
        return x, y
    return None
