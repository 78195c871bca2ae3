"""Godot's text format for scenes (.tscn) and resources (.tres)."""

import re
from typing import Any


class Raw(str):
    """Godot's own syntax. Any other string is written as text."""


def value(thing: Any) -> str:
    r"""A Python value as Godot writes it.

    >>> print(value({"name": 'a "b"', "at": call("Vector2", 1, 0.5), "on": [True]}))
    {"name": "a \"b\"", "at": Vector2(1, 0.5), "on": [true]}
    """
    if isinstance(thing, Raw):
        return thing
    if isinstance(thing, str):
        text = thing.replace("\\", "\\\\").replace('"', '\\"')
        # Godot's strings hold neither NUL nor half of a surrogate pair.
        text = re.sub("[\0\ud800-\udfff]", "\ufffd", text)
        return '"' + re.sub(r"[\x01-\x1f]", lambda found: f"\\u{ord(found[0]):04x}", text) + '"'
    if isinstance(thing, dict):
        return "{" + ", ".join(f"{value(k)}: {value(v)}" for k, v in thing.items()) + "}"
    if isinstance(thing, list):
        return "[" + ",\n".join(map(value, thing)) + "]"
    return str(thing).lower()


def call(kind: str, *arguments: Any) -> Raw:
    """A value such as `Color(1, 0, 0, 1)`."""
    return Raw(f"{kind}({', '.join(map(value, arguments))})")


class GodotDocument:
    """One file. Its paths are relative, so that the folder can go anywhere in a project."""

    def __init__(self) -> None:
        self._external: list[str] = []
        self._internal: list[str] = []
        self._nodes: list[str] = []

    def load(self, kind: str, path: str) -> Raw:
        """Refer to another file."""
        name = str(len(self._external) + 1)
        self._external.append(_section("ext_resource", {}, type=kind, path=path, id=name))
        return call("ExtResource", name)

    def embed(self, kind: str, properties: dict[str, Any]) -> Raw:
        """Add a resource that lives in this file."""
        name = f"{kind}_{len(self._internal) + 1}"
        self._internal.append(_section("sub_resource", properties, type=kind, id=name))
        return call("SubResource", name)

    def node(self, name: str, properties: dict[str, Any], **heading: Any) -> None:
        """Add a node with a `type` or an `instance`. The first is the root of the rest."""
        parent = {"parent": "."} if self._nodes else {}
        self._nodes.append(_section("node", properties, name=name, **parent, **heading))

    def scene(self) -> bytes:
        """The .tscn file."""
        return self._file(_section("gd_scene", {}, format=3), *self._nodes)

    def resource(self, kind: str, properties: dict[str, Any]) -> bytes:
        """The .tres file."""
        heading = _section("gd_resource", {}, type=kind, format=3)
        return self._file(heading, _section("resource", properties))

    def _file(self, heading: str, *body: str) -> bytes:
        return "\n".join([heading, *self._external, *self._internal, *body]).encode()


def config(sections: dict[str, dict[str, Any]]) -> bytes:
    """A project.godot file."""
    parts = [_section(name, settings) for name, settings in sections.items()]
    return "\n".join(["config_version=5\n", *parts]).encode()


def _section(tag: str, properties: dict[str, Any], **heading: Any) -> str:
    words = [tag, *(f"{key}={value(thing)}" for key, thing in heading.items())]
    lines = "".join(f"{key} = {value(thing)}\n" for key, thing in properties.items())
    return f"[{' '.join(words)}]\n{lines}"
