"""`-o` and `--force`, for every command that writes files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import click

from retrolight.files.atomic import reachable

Command: TypeAlias = Callable[..., Any]

PATH = click.Path(path_type=Path, readable=False)
"""Any path. What is wrong with one is for the library to say, in its own words."""

reset_option = click.option("--reset", is_flag=True, help="Forget the settings of earlier runs.")


def output_options(
    what: str, *, required: bool = False, file: bool = True, folder: bool = True
) -> Callable[[Command], Command]:
    """Add `output` and `force` to a command. `file` and `folder` say what `-o` may name."""
    kind = click.Path(path_type=Path, readable=False, file_okay=file, dir_okay=folder)
    output = click.option(
        "-o", "--output", type=kind, required=required, help=what, callback=_place
    )
    force = click.option(
        "--force",
        is_flag=True,
        help="Also replace files that were edited or made by something else. A copy is kept.",
    )
    return lambda command: output(force(command))


def _place(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    return path and reachable(path)
