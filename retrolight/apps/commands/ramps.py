"""`retrolight ramps`."""

from pathlib import Path

import click

from retrolight.apps.output_options import output_options


@click.command("ramps")
@click.argument("palette")
@click.option(
    "--shades",
    type=int,
    metavar="N",
    help="Grow the palette to N colours, with the shadows and highlights that it lacks.",
)
@output_options("Write a ramp file, to edit and pass back as the palette.", folder=False)
def command(palette: str, shades: int | None, output: Path | None, force: bool) -> None:
    """Show what each colour turns into in shadow and in light.

    PALETTE is pico8, pico8-32, sweetie16, pyxel, db16, db32 or gameboy; a .hex, .gpl, .pal, .txt,
    .pyxpal or ramp file; or a picture, for its own colours.
    """
    from retrolight.apps import ramp_chart
    from retrolight.colour.palette import Palette
    from retrolight.colour.sources import is_text
    from retrolight.errors import RetrolightError
    from retrolight.files.outputs import write_outputs
    from retrolight.files.ownership import Owner

    loaded = Palette.load(palette)
    if shades is not None:
        loaded = loaded.with_shades(shades)
    if output:
        if not is_text(output):
            raise RetrolightError(f"{output} is a name for art; end a ramp file's name in .ramps")
        source = Path(palette)
        write_outputs({output: loaded.ramp_file()}, Owner("ramps", source), [source], force)
    ramp_chart.show(loaded)
    if output:
        click.echo(f"wrote {output}; edit it, and give it wherever a palette is asked for")
