"""`retrolight pixelate`."""

from pathlib import Path
from typing import Any

import click

from retrolight.apps.last_options import with_last_options
from retrolight.apps.look_options import look_options, typed
from retrolight.apps.output_options import PATH, output_options, reset_option
from retrolight.errors import RetrolightError
from retrolight.files.ownership import Owner

_USUAL = 128  # pixels along the longer side, at most, when no size is given


@click.command("pixelate")
@click.argument("path", metavar="IMAGE", type=PATH)
@output_options("A .png, or a .gif to animate.", required=True)
@reset_option
@click.option("--size", type=click.IntRange(1), help="Pixels along the result's longer side.")
@click.option(
    "--block",
    type=click.IntRange(1, 1 << 16),
    help=f"Turn each square of this many pixels into one. [default: enough to fit {_USUAL}]",
)
@click.option("--zoom", type=click.IntRange(1, 64), default=1, help="Enlarge the result.")
@click.option("--depth", type=PATH, help="A depth image of the same size; white is near.")
@click.option(
    "--near", type=click.Choice(["white", "black"]), help="The colour of near things in --depth."
)
@click.option("--normals", type=PATH, help="A normal image of the same size; green is up.")
@click.option("--green", type=click.Choice(["up", "down"]), help="Where green points in --normals.")
@click.option(
    "--objects",
    is_flag=True,
    help="Style only the objects in --depth or --normals, and leave the background as it is.",
)
@look_options
def command(path: Path, output: Path, force: bool, reset: bool, **options: Any) -> None:
    """Turn any picture into pixel art. Only the stages that you name are applied."""
    options, details = with_last_options(options, output, Owner("pixelate", path), reset)
    _pixelate(path, output, details, force=force, **options)


def _pixelate(
    path: Path,
    output: Path,
    details: dict[str, Any],
    size: int | None,
    block: int | None,
    zoom: int,
    depth: Path | None,
    near: str | None,
    normals: Path | None,
    green: str | None,
    objects: bool,
    force: bool,
    **options: Any,
) -> None:
    from retrolight.files.outputs import Output, write_outputs
    from retrolight.formats.art import image
    from retrolight.formats.art.base import Layout, check_size
    from retrolight.formats.maps import normal_map
    from retrolight.render3d.look import Look
    from retrolight.render3d.picture import pixelate_frames

    if size and block:
        raise click.UsageError("give --size or --block, not both")
    if objects and not (depth or normals):
        raise click.UsageError("--objects needs --depth or --normals, to tell them from the rest")
    given = typed(options)
    if Look().given(**given).inner != "none" and not depth:  # find edges in what there is
        given = ({"normal_edge": 50} if normals else {"color_edge": 0.15}) | given
    look, art = Look().given(**given), image.read(path, Layout(key="none"))
    endings = (".gif",) if len(art.frames) > 1 else (".png", ".gif")
    if output.suffix.lower() not in endings:
        raise RetrolightError(f"cannot write {path} as {output}; end it in {' or '.join(endings)}")
    distances, facing = (None if p is None else image.read_pixels(p) for p in (depth, normals))
    if distances is not None and near == "black":
        distances[..., :3] ^= 255
    if facing is not None and green == "down":
        facing = normal_map.flip_green(facing)

    frames = [frame.cut(art.pixels) for frame in art.frames]
    longest = max(frames[0].shape[:2])
    across = max(longest / size, 1) if size else block or -(-longest // _USUAL)
    try:
        frames = pixelate_frames(frames, across, look, distances, facing, objects)
    except RetrolightError as error:
        raise RetrolightError(f"{path}: {error}") from error
    height, width = (side * zoom for side in frames[0].shape[:2])
    check_size(str(output), width, height, len(frames))
    frames = [frame.repeat(zoom, axis=0).repeat(zoom, axis=1) for frame in frames]
    if output.suffix.lower() == ".gif":
        data = image.encode_gif(frames, [frame.duration for frame in art.frames])
    else:
        data = image.encode_png(frames[0])
    inputs = [*filter(None, (path, depth, normals)), *look.files]
    known = {"read_as": {"upscale": zoom, "key": "none"}}  # so that a bake need not guess
    write_outputs(
        {output: Output(data, details=details | known)}, Owner("pixelate", path), inputs, force
    )
    click.echo(f"{width}x{height} -> {click.format_filename(output)}")
