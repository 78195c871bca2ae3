"""The custom properties of a map, a layer, a tile or an object, as Python values."""

import os
from pathlib import Path
from typing import Any

from retrolight.formats.tiled.document import Node


def read_properties(node: Node, folder: Path) -> dict[str, Any]:
    """A colour is RGBA, a class a dict, an object its ID, and a file a path from `folder`.

    A colour or a file that is not set is `None`.

    >>> saved = {"properties": [{"name": "radius", "type": "int", "value": "60"}]}
    >>> read_properties(Node(saved, Path("a.tmx"), "an object"), Path())
    {'radius': 60}
    """
    saved = node.values.get("properties")
    if isinstance(saved, dict):  # JSON before Tiled 1.2
        types = node.child("propertytypes").values
        rows = [{"name": name, "type": types.get(name), "value": saved[name]} for name in saved]
        node = node.wrap("property", {"properties": rows})
    return {row.text("name"): _value(row, folder) for row in node.children("properties")}


def is_true(value: object) -> bool:
    """Whether a property says yes. Before properties had types, "false" was saved as text."""
    return (
        value.strip().lower() not in ("", "0", "false") if isinstance(value, str) else bool(value)
    )


def _value(row: Node, folder: Path) -> Any:
    value = row.values.get("value")
    match row.text("type"):
        case "int" | "object":
            return row.whole("value", 0, -(2**53), 2**53)
        case "float":
            return row.number("value", 0, -float("inf"), float("inf"))
        case "bool":
            return row.flag("value")
        case "color":
            return row.color("value")
        case "file":
            return _from_folder(row, folder) if "value" in row else None
        case "class":  # JSON saves the members without their types
            return value if isinstance(value, dict) else read_properties(row, folder)
        case "list":
            return [_value(item, folder) for item in row.children("value")]
    return value


def _from_folder(row: Node, folder: Path) -> Path:
    if row.path.parent == folder or Path(row.text("value")).is_absolute():
        return Path(row.text("value"))
    try:
        return Path(os.path.relpath(row.file("value"), folder))
    except ValueError:  # on another drive
        return row.file("value")
