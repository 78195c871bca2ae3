"""`retrolight demo`."""

from pathlib import Path

import click

from retrolight.apps.demo.settings import SWITCHES, Settings
from retrolight.apps.output_options import output_options

_CHOICES = {switch.setting: click.Choice(switch.choices) for switch in SWITCHES}


@click.command("demo", context_settings={"show_default": True})
@click.option("--scene", type=_CHOICES["scene"], default=Settings.scene)
@click.option("--mode", type=_CHOICES["mode"], default=Settings.mode, help="The kind of lighting.")
@click.option("--palette", type=_CHOICES["palette"], default=Settings.palette)
@output_options("Write a .png, or a .gif of a short tour, and open no window.", folder=False)
def command(scene: str, mode: str, palette: str, output: Path | None, force: bool) -> None:
    """Carry a torch through a room, a village at night, or a small dungeon.

    The keys are shown on screen. Shift turns a switch the other way, the wheel raises the torch,
    and Escape quits.
    """
    from retrolight.apps.demo import app

    settings = Settings(scene=scene, mode=mode, palette=palette)
    if output:
        app.save(settings, output, force)
        click.echo(f"wrote {output}")
    else:
        app.play(settings)
