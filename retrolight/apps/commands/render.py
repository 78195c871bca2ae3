"""`retrolight render`."""

import os
import re
from pathlib import Path
from typing import Any

import click

from retrolight.apps.last_options import with_last_options
from retrolight.apps.look_options import look_options, typed
from retrolight.apps.output_options import PATH, output_options, reset_option
from retrolight.apps.progress import with_bar
from retrolight.files.ownership import Owner


def _size(_: click.Context, __: click.Parameter, text: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"(\d{1,9})(?:[xX](\d{1,9}))?", text)):
        raise click.BadParameter(f"{text!r} is not a size such as 48 or 32x48")
    return int(sides[1]), int(sides[2] or sides[1])


@click.command("render")
@click.argument("path", metavar="MODEL", type=PATH)
@output_options("A folder, or the sheet's own name.png. [default: beside the model]")
@reset_option
@click.option("--size", metavar="N|WxH", default="48", callback=_size, help="[default: 48]")
@click.option("--angles", type=int, help="Sides to show, evenly spaced. [default: 1]")
@click.option(
    "--view",
    metavar="three-quarter|side|front|isometric|top",
    help="Where the camera is. [default: three-quarter]",
)
@click.option("--yaw", type=float, help="Degrees: 0 faces the viewer, 90 the right.")
@click.option("--pitch", type=float, help="Degrees that the camera looks down.")
@click.option("--scale", type=float, help="Pixels for each unit. [default: fill the frame]")
@click.option(
    "--animation",
    metavar="NAME",
    multiple=True,
    help="An animation to render. Give it several times, or use * or all.",
)
@click.option("--fps", type=float, help="Frames a second. [default: 10]")
@click.option("--in-place", is_flag=True, help="Take out travel over the ground.")
@click.option(
    "--hide",
    metavar="NAME",
    multiple=True,
    help="A part to leave out. Give it several times, or use *.",
)
@click.option("--smooth", type=float, metavar="DEGREES", help="Round off folds smaller than this.")
@click.option("--up", metavar="y|z", help="The model's upward axis. [default: y]")
@click.option("--thin/--no-thin", default=True, help="Keep parts thinner than a pixel. [default]")
@click.option("--faces", type=int, metavar="8|12|16", help="Faces in the normal sprite.")
@look_options
@click.option("--list", "listing", is_flag=True, help="Print the animations and parts, and stop.")
def command(
    path: Path, output: Path | None, listing: bool, force: bool, reset: bool, **options: Any
) -> None:
    """Turn a 3D model into a sprite sheet with true normals.

    MODEL is glTF, GLB, OBJ, PLY or STL. It gives NAME.png, NAME_n.png, NAME_faces.png,
    NAME_height.png and NAME.json: cel-shaded, with dark lines, in 24 colours, unless you say
    otherwise.
    """
    from retrolight.formats.art.readers import READERS
    from retrolight.render3d import Model, render

    named = output and output.suffix.lower() in READERS and not os.path.isdir(output)  # noqa: PTH112
    target = output if output and named else (output or path.parent) / f"{path.stem}.png"
    model = Model.load(path)
    if listing:
        for name in model.short_names.values():
            click.echo(f"animation  {name}  ({model.duration(name):.2f} s)")
        for name in model.part_names:
            click.echo(f"part       {name}")
        return
    options, details = with_last_options(options, target, Owner("render", path), reset)
    sheet = render(model, with_bar, **typed(options))
    for name in options["animation"]:
        if "*" not in name and name != "all":
            own = model.short_names[model.animation(name)]
            if own.lower() not in name.lower():
                click.echo(f"{name} is the model's {own}")
    written = ", ".join(map(click.format_filename, sheet.save(target, force, details)))
    frames = f"{len(sheet.frames)} frame{'s' * (len(sheet.frames) > 1)}"
    click.echo(f"{frames} at --scale {sheet.camera.scale:.5g} -> {written}")
