"""`retrolight bake`."""

from pathlib import Path
from typing import Any

import click

from retrolight.apps.bake_options import bake_options
from retrolight.apps.output_options import PATH, output_options, reset_option


@click.command("bake")
@click.argument("inputs", nargs=-1, required=True, type=PATH)
@output_options("Folder for the maps. [default: beside the art]", file=False)
@click.option("--watch", is_flag=True, help="Keep running, and bake each file when it is saved.")
@reset_option
@bake_options(without=())
def command(
    inputs: tuple[Path, ...],
    output: Path | None,
    force: bool,
    watch: bool,
    reset: bool,
    settings: dict[str, Any],
) -> int:
    """Write a normal map and a normal sprite for each file of art.

    NAME.png gets NAME_n.png and NAME_faces.png. INPUTS are images, animations, atlases, Aseprite
    files, carts, Tiled maps or folders of them. Unchanged files are skipped. What you paint on the
    maps is kept, even when the art is redrawn, and settings are remembered until you give others.
    """
    from retrolight.apps import baking

    failed = baking.run(inputs, output, settings, force, reset=reset)
    if watch:
        baking.watch(inputs, output, settings)
    return int(failed)
