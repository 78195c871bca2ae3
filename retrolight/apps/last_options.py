"""`render` and `pixelate`, when given no options, use those that last made the same output."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from retrolight.files.atomic import real, relative_name
from retrolight.files.ownership import Owner, details_of

_FILES = ("palette", "ramp", "depth", "normals")  # the options that may name a file


def with_last_options(
    options: Mapping[str, Any], output: Path, owner: Owner, reset: bool
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options to use, and the details for the output's record that will remember them.

    Options that are typed replace all the earlier ones, since many of these exclude each other.
    """
    context, folder = click.get_current_context(), real(output).parent
    given = {
        name: value
        for name, value in options.items()
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE
    }
    last = None if given or reset else details_of(output, owner).get("options")
    if last and isinstance(last, dict):
        given = {name: _restored(name, last[name], folder) for name in options if name in last}
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in given)
        click.echo(f"using the last run's {flags} (--reset forgets them)")
    stored = {name: _stored(name, value, folder) for name, value in sorted(given.items())}
    return {**options, **given}, {"options": stored} if stored else {}


def _stored(name: str, value: Any, folder: Path) -> Any:
    """As JSON. A file is named from the output's folder, so that the two can move together."""
    if name in _FILES and isinstance(value, str | Path) and os.path.isfile(value):  # noqa: PTH113
        return {"file": relative_name(Path(value), folder)}
    return list(value) if isinstance(value, tuple) else value


def _restored(name: str, value: Any, folder: Path) -> Any:
    if isinstance(value, dict):
        return Path(os.path.normpath(folder / str(value.get("file"))))
    return tuple(value) if isinstance(value, list) and name != "ramp" else value
