"""The stages of the pixel-art look as command-line options, for `render` and `pixelate`."""

from typing import Any

import click

from retrolight.apps.output_options import Command


def _direction(_: click.Context, __: click.Parameter, text: str | None) -> tuple[float, ...] | None:
    try:
        return None if text is None else tuple(map(float, text.split(",")))
    except ValueError as error:
        raise click.BadParameter(f"{text!r} is not a direction such as -1,1,1") from error


def _ramp(_: click.Context, __: click.Parameter, text: str | None) -> str | list[str] | None:
    return text.split(",") if text and "," in text else text


_OPTIONS: dict[str, dict[str, Any]] = {
    "--shade": {"metavar": "unlit|smooth|cel|two-tone", "help": "The light that is drawn in."},
    "--unlit": {"is_flag": True, "help": "Draw no light, for sprites that a game will light."},
    "--step": {"type": float, "help": "Cel shading with bands this wide. [default: 0.3]"},
    "--cutoff": {
        "type": float,
        "help": "Two-tone shading, lit where the light is above this. [default: 0.4]",
    },
    "--light": {
        "metavar": "X,Y,Z",
        "callback": _direction,
        "help": "The direction of the light: right, up, toward you. [default: upper left]",
    },
    "--outline": {"metavar": "none|black|dark", "help": "A line around the shape."},
    "--inner": {"metavar": "none|black|dark", "help": "Lines along the edges within it."},
    "--color-edge": {
        "type": float,
        "help": "Draw a line where colour changes by more than this; try 0.15.",
    },
    "--depth-edge": {
        "type": float,
        "help": "Draw a line where depth jumps by more than this many pixels. [default: 2.5]",
    },
    "--normal-edge": {
        "type": float,
        "help": "Draw a line where the surface folds by more than this many degrees; try 50.",
    },
    "--dither": {
        "metavar": "bayer2|bayer4|bayer8|noise|diffusion",
        "help": "Dither between tones with this pattern.",
    },
    "--ramp": {
        "metavar": "COLORS",
        "callback": _ramp,
        "help": "Map brightness to these colours: 1bit, a palette, or a list: navy,teal,#ffe.",
    },
    "--palette": {"metavar": "NAME|FILE", "help": "Use only this palette's colours."},
    "--colors": {"type": int, "help": "With no palette, the most colours to keep; 0 keeps all."},
}


def look_options(command: Command) -> Command:
    """Add the options to a command."""
    for flag, details in reversed(_OPTIONS.items()):
        command = click.option(flag, **details)(command)
    return command


def typed(arguments: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave."""
    return {name: value for name, value in arguments.items() if value not in (None, ())}
