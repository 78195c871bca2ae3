"""The settings of a bake as command-line options, for every command that reads art."""

from collections.abc import Callable, Collection
from functools import partial, wraps
from typing import Any, overload

import click

from retrolight.apps.output_options import Command
from retrolight.bake.settings import FLAG, SETTINGS, check


@overload
def bake_options(command: Command) -> Command: ...
@overload
def bake_options(*, without: Collection[str]) -> Callable[[Command], Command]: ...
def bake_options(command: Command | None = None, *, without: Collection[str] = ("maps",)) -> Any:
    """Add the options to a command, which gets those the user typed as one dict, `settings`."""
    if command is None:
        return partial(bake_options, without=without)
    names = [name for name in SETTINGS if name not in without]

    @wraps(command)
    def collect(**arguments: Any) -> Any:
        typed = {name: arguments.pop(name) for name in names}
        return command(settings=check(typed, "--"), **arguments)

    decorated: Command = collect
    for name in reversed(names):
        kind, text = SETTINGS[name]
        flags = f"--{name}/--no-{name}" if kind is FLAG else f"--{name}"
        decorated = click.option(flags, default=None, metavar=kind.metavar, help=text)(decorated)
    return decorated
