"""The `retrolight` command: find the subcommand, and turn any failure into one line."""

import io
import os
import sys
import warnings
from importlib import import_module

import click

from retrolight.apps import commands
from retrolight.apps.cores import one_thread_each
from retrolight.errors import RetrolightError

# The first sentence of each command's help. Importing the commands to read it would load NumPy,
# which triples the time that `retrolight --help` takes.
_SUMMARIES = {
    "bake": "Write a normal map and a normal sprite for each file of art.",
    "demo": "Carry a torch through a room, a village at night, or a small dungeon.",
    "export": "Write lit art for a fantasy console or an engine.",
    "pixelate": "Turn any picture into pixel art.",
    "preview": "Paint normals under a live light, or see a Tiled map or a 3D model.",
    "ramps": "Show what each colour turns into in shadow and in light.",
    "render": "Turn a 3D model into a sprite sheet with true normals.",
}


class _Commands(click.Group):
    """Imports a subcommand only when it is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUMMARIES:
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_SUMMARIES.items()))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="retrolight")
def cli() -> None:
    """Light pixel art without leaving its palette."""


def _as_one_line(message: Warning | str, *_: object, **__: object) -> str:
    return f"retrolight: {message}\n"


def main() -> None:
    """Run the command line and exit."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    one_thread_each()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows gives a pipe an encoding such as cp1252, which cannot spell every file name.
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.formatwarning = _as_one_line
    try:
        sys.exit(cli.main(sys.argv[1:] or ["--help"], "retrolight", standalone_mode=False))
    except click.ClickException as error:
        click.echo(f"retrolight: {' '.join(error.format_message().split())} (see --help)", err=True)
        sys.exit(2)
    except RetrolightError as error:
        sys.exit(f"retrolight: {error}")
    except click.Abort:
        sys.exit(130)
