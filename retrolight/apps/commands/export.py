"""`retrolight export`: lit art for a fantasy console or an engine."""

from importlib import import_module
from pathlib import Path
from typing import Any

import click

from retrolight.apps.bake_options import bake_options
from retrolight.apps.output_options import PATH, output_options, reset_option

_LIGHTING = (
    *("ambient", "bands", "banding", "dither", "specular"),
    *("light_radius", "light_height", "light_color", "light_energy"),
)

# Each target is a module of retrolight.export, with the options that it alone takes.
TARGETS: dict[str, tuple[str, ...]] = {
    "pico8": ("addons", "tier", "general", "faces_on_sheet", "include"),
    "tic80": ("addons", "tier", "faces_on_sheet", "include"),
    "pyxel": ("faces_on_sheet",),
    "sheet": (),
    "godot": _LIGHTING,
    "glsl": _LIGHTING,
}


def _names(_context: click.Context, _option: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else text.lower().replace(",", " ").split()


@click.command("export")
@click.argument("source", metavar="INPUT", type=PATH)
@click.option("--to", "target", required=True, type=click.Choice(list(TARGETS)))
@output_options("What to write.", required=True)
@reset_option
@click.option(
    "--with",
    "addons",
    metavar="LIST",
    callback=_names,
    help="PICO-8 and TIC-80 add-ons: torch,lights,shadows,votes,map,falloff; or none.",
)
@click.option(
    "--tier",
    type=click.Choice(["auto", "full", "small", "none"]),
    help="PICO-8 and TIC-80: how much code lights the sprites. [default: auto, the best that fits]",
)
@click.option(
    "--general/--no-general",
    default=None,
    help="PICO-8: take the slower runtime that leaves upper memory alone, or refuse it.",
)
@click.option(
    "--faces-on-sheet/--no-faces-on-sheet",
    default=None,
    help="Consoles: put faces in empty tiles below their sprites, where you can repaint them.",
)
@click.option(
    "--include",
    is_flag=True,
    default=None,
    help="PICO-8 and TIC-80: write only the lighting code, as .lua.",
)
@click.option("--ambient", metavar="COLOR", help="Godot and GLSL: a name, #rrggbb or a grey 0-1.")
@click.option("--bands", type=int, help="Godot and GLSL: steps of light; 0 is smooth. [default: 6]")
@click.option("--banding", metavar="NAME", help="Godot and GLSL: even or linear. [default: even]")
@click.option("--dither", metavar="NAME", help="Godot and GLSL: bayer2, bayer4, bayer8 or noise.")
@click.option("--specular", type=float, help="Godot and GLSL: how strongly surfaces glint.")
@click.option("--light-radius", type=float, help="Godot and GLSL: in pixels. [default: 70]")
@click.option("--light-height", type=float, help="Godot and GLSL: in pixels. [default: 26]")
@click.option("--light-color", metavar="COLOR", help="Godot and GLSL: a name, or #rrggbb.")
@click.option("--light-energy", type=float, help="Godot and GLSL: brightness. [default: 1.6]")
@bake_options
def command(
    source: Path,
    target: str,
    output: Path,
    force: bool,
    reset: bool,
    settings: dict[str, Any],
    **extras: Any,
) -> None:
    """Write lit art for a fantasy console or an engine.

    INPUT is a picture or a cart. A cart is copied, with faces, ramps and the runtime added.
    """
    given = {name: value for name, value in extras.items() if value is not None}
    for option in command.params:
        if option.name in given and option.name not in TARGETS[target]:
            raise click.UsageError(f"{option.opts[0]} does not apply to --to {target}")
    export = import_module(f"retrolight.export.{target}").export
    for line in export(source, output, settings, force, reset=reset, **given):
        click.echo(line)
