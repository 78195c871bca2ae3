"""`python -m docs.api`: write api.md from the docstrings. With `--check`, fail if it is stale."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import griffe

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/api.md"
MODULES = {
    "retrolight": "rl",
    "retrolight.render3d": "render3d",
    "retrolight.render3d.shapes": "shapes",
    "retrolight.export.pico8": "pico8",
    "retrolight.pyxel": "retrolight.pyxel",
}
"""The public modules, and what the manual calls each once it is imported."""
INTRODUCTION = """\
# API reference

These are all the public names; anything else may change. `python -m docs.api` makes this page from
the docstrings, and their examples run as tests. `rl` is `import retrolight as rl`. An option shown
with `= ...` may be left out.
"""
WIDTH = 96


def load() -> griffe.Module:
    """The package, as griffe reads it from the source."""
    return griffe.load("retrolight", search_paths=[ROOT], allow_inspection=False)


def public_names(package: griffe.Module, path: str) -> list[griffe.Object]:
    """A module's functions and classes: those in `__all__`, or else those that it defines."""
    module = package.modules_collection[path]
    if module is package:  # its `__all__` is computed, and lists what it imports for type checkers
        names = [name for name, item in module.imports.items() if item.startswith("retrolight.")]
    else:
        names = module.exports or [n for n, item in module.members.items() if not item.is_alias]
    found = [module[name] for name in sorted(names, key=str.lower) if not name.startswith("_")]
    return [item for item in found if item.is_function or item.is_class]


def public_members(owner: griffe.Class) -> list[griffe.Object]:
    """A class's methods and attributes, inherited ones included, in the order of the source."""
    members = {**owner.members, **owner.all_members}
    return [
        item
        for name, item in members.items()
        if not name.startswith("_") or (name == "__getitem__" and item.docstring)
    ]


def parameters(item: griffe.Object) -> list[griffe.Parameter]:
    """What a caller passes to a function or class, with `**options: Unpack[...]` spelt out."""
    found = []
    for parameter in item.parameters:
        if str(parameter.annotation).startswith("Unpack["):
            options = item.modules_collection[parameter.annotation.slice.canonical_path]
            keyword = griffe.ParameterKind.keyword_only
            found += [
                griffe.Parameter(key.name, annotation=key.annotation, kind=keyword, default="...")
                for key in public_members(options)
            ]
        elif parameter.name not in ("self", "cls"):
            found.append(parameter)
    return found


def signature(item: griffe.Object, name: str) -> str:
    """A code block with the call, on one line if it fits."""
    kinds, words, starred = griffe.ParameterKind, [], False
    for parameter in parameters(item):
        if parameter.kind is kinds.keyword_only and not starred:
            words.append("*")
        starred |= parameter.kind in (kinds.keyword_only, kinds.var_positional)
        stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}.get(parameter.kind, "")
        annotation = f": {parameter.annotation}" if parameter.annotation else ""
        default = f" = {parameter.default}" if parameter.default and not stars else ""
        words.append(f"{stars}{parameter.name}{annotation}{default}")
    result = f" -> {item.returns}" if item.is_function and item.returns else ""
    text = f"{name}({', '.join(words)}){result}"
    if len(text) > WIDTH:
        text = f"{name}(\n" + "".join(f"    {word},\n" for word in words) + f"){result}"
    return f"```py\n{text}\n```"


def prose(item: griffe.Object) -> Iterator[str]:
    """A docstring as Markdown: examples become code blocks, and sections such as Args lists."""
    text = item.docstring.value if item.docstring else ""
    for paragraph in filter(None, text.split("\n\n")):
        words, prompt, example = paragraph.partition(">>> ")
        heading, _, entries = words.partition("\n")
        if re.fullmatch(r"[A-Z]\w+:", heading) and entries.startswith("    "):
            entries = re.sub(r"(?m)^    ([\w*]+(?:, \w+)*): ", r"- `\1`: ", entries)
            entries = re.sub(r"(?m)^ +", "  ", entries)
            words = f"{heading}\n\n{entries.strip()}"
        if words.strip():
            yield words.rstrip()
        if prompt:
            yield f"```pycon\n{prompt}{example}\n```"


def describe(item: griffe.Object, prefix: str) -> Iterator[str]:
    """The blocks of Markdown for a function, or for a class and its members."""
    yield f"### {prefix}.{item.name}"
    yield signature(item, item.name)
    yield from prose(item)
    if not item.is_class:
        return
    if "__init__" in item.members:
        yield from prose(item["__init__"])
    members = public_members(item)
    if attributes := [member for member in members if member.is_attribute]:
        yield "Attributes:"
        yield "\n".join(map(attribute_line, attributes))
    for method in (member for member in members if member.is_function):
        yield f"#### {item.name}.{method.name}"
        yield signature(method, method.name)
        yield from prose(method)


def attribute_line(item: griffe.Attribute) -> str:
    """One entry of a list, with any later paragraphs indented below it."""
    annotation = f": {item.annotation}" if item.annotation else ""
    text = re.sub(r"\n(?=.)", "\n  ", "\n\n".join(prose(item)))
    return f"- `{item.name}{annotation}`" + (f": {text}" if text else "")


def page() -> str:
    """The whole of api.md."""
    package, contents, blocks = load(), [], []
    for path, prefix in MODULES.items():
        items = public_names(package, path)
        anchors = {item.name: f"{prefix}{item.name}".replace(".", "").lower() for item in items}
        links = ", ".join(f"[{name}](#{anchor})" for name, anchor in anchors.items())
        contents.append(f"| `{path}` | {links} |")
        blocks += [f"## {path}", *prose(package.modules_collection[path])]
        for item in items:
            blocks += describe(item, prefix)
    table = "\n".join(["| Module | Names |", "|---|---|", *contents])
    return INTRODUCTION + "\n" + "\n\n".join([table, *blocks]) + "\n"


if __name__ == "__main__":
    if sys.argv[1:] != ["--check"]:
        PAGE.write_text(page(), "utf-8", newline="\n")
    elif PAGE.read_text("utf-8") != page():
        sys.exit("docs/api.md is out of date: run python -m docs.api")
