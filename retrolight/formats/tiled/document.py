"""One of Tiled's files as a tree of nodes.

Tiled's JSON and XML hold the same things under nearly the same names. XML is turned into the shape
of the JSON here, so that the rest of the reader is written once.
"""

import codecs
import json
import math
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes
from retrolight.limits import refusal

MAX_BYTES = 1 << 28
MAX_COORDINATE = 1 << 26
_MAX_DEPTH = 100  # of groups within groups, or of properties within properties

_LAYER_TYPES = {"layer": "tilelayer"} | {tag: tag for tag in ("objectgroup", "imagelayer", "group")}
_LISTS = {"tileset": "tilesets", "tile": "tiles", "object": "objects", "chunk": "chunks"}
_WRAPPERS = ("animation", "wangsets")


@dataclass(frozen=True)
class Node:
    """An element of a file. Each getter checks its value, and its error names the file."""

    values: Mapping[str, Any]
    path: Path
    title: str
    """What the element is, for messages."""
    depth: int = 0

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) not in (None, "")

    def fault(self, cause: str) -> RetrolightError:
        """The error for something wrong with this element."""
        return RetrolightError(f"{self.path}: {cause}; open it in Tiled and save it again")

    def bad(self, key: str, expected: str) -> RetrolightError:
        """The error for one wrong value."""
        name = f"the {key!r} of {self.title}"
        return self.fault(str(refusal(name, expected, self.values.get(key))))

    def text(self, key: str, default: str = "") -> str:
        value = self.values[key] if key in self else default
        if not isinstance(value, str):
            raise self.bad(key, "text")
        return value

    def choice(self, key: str, choices: Collection[str]) -> str:
        """One of some words. The first is the default."""
        value = self.text(key, next(iter(choices)))
        if value not in choices:
            raise self.bad(key, f"one of {', '.join(choices)}")
        return value

    def number(
        self,
        key: str,
        default: float = 0,
        low: float = -MAX_COORDINATE,
        high: float = MAX_COORDINATE,
    ) -> float:
        try:
            value = float(self.values[key] if key in self else default)
        except (TypeError, ValueError, OverflowError):
            value = math.nan
        if not low <= value <= high:
            raise self.bad(key, f"a number from {low:,} to {high:,}")
        return value

    def whole(
        self, key: str, default: int = 0, low: int = -MAX_COORDINATE, high: int = MAX_COORDINATE
    ) -> int:
        return int(self.number(key, default, low, high))

    def flag(self, key: str, default: bool = False) -> bool:
        return self.values[key] not in (False, "0", "false") if key in self else default

    def color(self, key: str) -> tuple[int, int, int, int] | None:
        """A colour written #RRGGBB or #AARRGGBB, as RGBA.

        >>> Node({"tint": "#80ff0000"}, Path("a.tmx"), "a layer").color("tint")
        (255, 0, 0, 128)
        """
        if key not in self:
            return None
        digits = self.text(key).removeprefix("#")
        try:
            alpha, red, green, blue = bytes.fromhex("ff" * (len(digits) == 6) + digits)
        except ValueError:
            raise self.bad(key, "a colour such as #ff8000") from None
        return red, green, blue, alpha

    def file(self, key: str) -> Path:
        """A path, which is written relative to this file."""
        name = self.text(key)
        if not name.isprintable():
            raise self.bad(key, "the name of a file")
        return Path(os.path.normpath(self.path.parent / name.replace("\\", "/")))

    def child(self, key: str) -> "Node":
        """An element within this one, or an empty one."""
        return self.wrap(key, self.values.get(key) or {})

    def children(self, key: str) -> list["Node"]:
        found = self.values.get(key) or []
        if not isinstance(found, list):
            raise self.bad(key, "a list")
        kind = "property" if key == "properties" else key.removesuffix("s")
        return [self.wrap(kind, each) for each in found]

    def wrap(self, kind: str, values: object) -> "Node":
        """Some values from within this element, as an element."""
        if not isinstance(values, dict):
            raise self.fault(f"{self.title} has a damaged {kind}")
        if self.depth >= _MAX_DEPTH:
            raise self.fault(f"its elements are nested over {_MAX_DEPTH} deep")
        name = values.get("name") or values.get("id")
        title = f"{kind} {name!r:.60}" if name else f"a {kind}"
        return Node(values, self.path, title, self.depth + 1)


def open_document(path: Path, kind: str) -> Node:
    """The root of a file that should hold a "map", a "tileset" or a "template"."""
    data = read_bytes(path, MAX_BYTES)
    try:
        if data.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
            values = json.loads(data)
            found = values.get("type", kind)
        else:
            root = ElementTree.fromstring(data)
            values, found = _as_json(root), root.tag
    except (ElementTree.ParseError, ValueError, LookupError, RecursionError) as error:
        cause = " ".join(str(error).split())
        message = f"{path} is not a whole {kind} ({cause}); save it again from Tiled"
        raise RetrolightError(message) from error
    if found != kind:
        raise RetrolightError(f"{path} holds a {found!r:.40}, not a Tiled {kind}; check the path")
    return Node(values, path, f"the {kind}")


def _as_json(element: ElementTree.Element) -> dict[str, Any]:
    """An XML element as Tiled's JSON would hold it, except that numbers stay text."""
    values: dict[str, Any] = dict(element.attrib)

    def append(key: str, value: object) -> None:
        if not isinstance(values.get(key), list):
            values[key] = []
        values[key].append(value)

    for child in element:
        tag = child.tag
        if element.tag in ("map", "group") and tag in _LAYER_TYPES:
            append("layers", _as_json(child) | {"type": _LAYER_TYPES[tag]})
        elif tag in _LISTS and element.tag != "template":
            append(_LISTS[tag], _as_json(child))
        elif tag in _WRAPPERS:
            values[tag] = [_as_json(each) for each in child]
        elif tag == "wangtile":
            append("wangtiles", dict(child.attrib))
        elif tag == "properties":
            values[tag] = [_property(each) for each in child]
        elif tag == "data":
            values |= _data(child)
        elif tag == "image":
            values |= {"image": child.get("source"), "transparentcolor": child.get("trans")}
            values["embedded"] = child.findtext("data")
        elif tag in ("polygon", "polyline"):
            pairs = (point.partition(",") for point in child.get("points", "").split())
            values[tag] = [{"x": x, "y": y} for x, _, y in pairs]
        elif tag == "text":
            values[tag] = {"text": child.text}
        elif tag in ("ellipse", "point", "capsule"):
            values[tag] = True
        else:
            values[tag] = _as_json(child)
    return values


def _data(element: ElementTree.Element) -> dict[str, Any]:
    """The cells of a layer, or of each of its chunks."""
    values: dict[str, Any] = dict(element.attrib)
    if chunks := element.findall("chunk"):
        return values | {"chunks": [_data(chunk) for chunk in chunks]}
    tiles = [tile.get("gid", "0") for tile in element.findall("tile")]
    return values | {"data": ",".join(tiles) or (element.text or "").strip()}


def _property(element: ElementTree.Element) -> dict[str, Any]:
    values: dict[str, Any] = {"value": element.text or "", **element.attrib}
    if element.get("type") == "class":
        values["properties"] = [_property(each) for each in element.findall("properties/property")]
    elif element.get("type") == "list":
        values["value"] = [_property(each) for each in element.findall("item")]
    return values
