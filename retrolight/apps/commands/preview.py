"""`retrolight preview`."""

from importlib import import_module
from pathlib import Path
from typing import Any

import click

from retrolight.apps.bake_options import bake_options
from retrolight.apps.output_options import PATH, output_options
from retrolight.errors import RetrolightError
from retrolight.formats.art.readers import LEVELS, MODELS


@click.command("preview")
@click.argument("path", metavar="INPUT", type=PATH)
@output_options(
    "Write a contact sheet (.png) or a circling light (.gif), with no window.", folder=False
)
@click.option(
    "--view",
    type=click.Choice(["lit", "rgb"]),
    default="lit",
    help="Light along the palette's ramps, or in full colour. [default: lit]",
)
@bake_options
def command(
    path: Path, output: Path | None, view: str, force: bool, settings: dict[str, Any]
) -> None:
    """Paint normals under a live light, or see a Tiled map or a 3D model.

    INPUT is a file of art, a folder of them, a map or a model. The window reloads when that is
    saved. Its panels need: pip install 'retrolight[editor]'
    """
    if output and output.suffix.lower() not in (".png", ".gif"):
        raise RetrolightError(f"cannot write {output}; end its name in .png or .gif")
    if path.suffix.lower() in LEVELS:
        import_module("retrolight.apps.level_view").run(path, output, force, settings, view)
    elif path.suffix.lower() in MODELS:
        import_module("retrolight.apps.turntable").run(path, output, force, settings.get("palette"))
    elif output is None:
        from retrolight.apps.preview import app

        app.run(path, settings, view)
    else:
        from retrolight.apps.preview import stills
        from retrolight.assets.picture import open_picture
        from retrolight.files.outputs import write_outputs

        picture = open_picture(path, **settings)
        make = stills.orbit if output.suffix.lower() == ".gif" else stills.contact_sheet
        write_outputs(
            {output: make(picture, view)}, picture.owner("preview"), picture.inputs, force
        )
        click.echo(f"wrote {output}")
