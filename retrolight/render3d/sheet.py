"""Render a model: every pose from every angle, through one camera, onto one sheet."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from itertools import product
from typing import Any, TypeAlias, Unpack

import numpy as np

from retrolight import faces, limits
from retrolight.errors import RetrolightError
from retrolight.formats.art.base import Frame
from retrolight.render3d.camera import Camera, feet, frame_size
from retrolight.render3d.clips import MAX_FRAMES, Clip
from retrolight.render3d.look import DRAWN, Look, fewest, reduced, stylise
from retrolight.render3d.model import Model
from retrolight.render3d.options import RenderOptions
from retrolight.render3d.raster import rasterise
from retrolight.render3d.rendering import Rendering
from retrolight.render3d.sheet_options import SheetOptions, Subject
from retrolight.render3d.tones import Dither

MAX_PIXELS = 4096 * 4096

Progress: TypeAlias = Callable[[Sequence[Any], str], Iterable[Any]]
"""Takes a stage's steps and its title, and returns the steps, as `rich.progress.track` does."""


def render(
    subject: Subject, progress: Progress | None = None, **options: Unpack[RenderOptions]
) -> Rendering:
    """A sprite sheet of a 3D model, with its true normals and heights.

    Args:
        subject: A model's file, a `Model`, a `Mesh`, or a dictionary of animations with a mesh
            for each frame.
        progress: A function such as `rich.progress.track`, to show how far the work has got.
        **options: Any field of `Look`, starting from cel shading, dark lines and 24 colours; and:
            `size`, the frame in pixels, as one number or (width, height), 48 by default.
            `view`, one of "three-quarter" (the default), "side", "front", "isometric" and "top".
            `yaw` and `pitch`, in degrees, in place of the view's.
            `angles`, the number of evenly spaced sides, 1 by default.
            `scale`, in pixels for one unit of the model; by default it fills the frame.
            `animation`, a name or several, where `*` stands for anything.
            `fps`, the frames a second, 10 by default.
            `in_place`, to take out the distance that an animation travels.
            `hide`, the name of a part to leave out, or several.
            `smooth`, to round off folds of less than this many degrees.
            `up`, the model's upward axis, "y" by default or "z".
            `thin`, true by default, to keep parts that are thinner than a pixel.
            `faces`, the number of face codes: 8 by default, 12 or 16.
            `unlit`, short for `shade="unlit"`.

    >>> from retrolight.render3d import shapes
    >>> render(shapes.cone(), size=16, angles=4, palette="pico8").sheet()
    <Sheet of 4 sprites, animations ['turn']>
    """
    sheet, look = settings(options)
    if progress is not None and not callable(progress):
        raise limits.refusal("progress", "a function (give options by name, as size=48)", progress)
    progress = progress or (lambda steps, _: steps)
    model, clips = sheet.stage(subject)
    runs, shape = _lay_out(clips, sheet)
    camera = aim(model, clips, sheet, look, progress)
    cameras = [camera.turned(yaw) for yaw in sheet.yaws]
    pixels, depth = np.zeros((*shape, 4), np.uint8), np.zeros(shape, np.float32)
    codes, normals = np.zeros(shape, np.uint8), np.full((*shape, 3), (0, 0, 1), np.float32)
    farthest = np.full(sheet.angles, np.inf)

    each = replace(look, colors=0)  # the colours are chosen for the whole sheet, below
    steps = [
        (n, *at) for n, clip in enumerate(clips) for at in np.ndindex(clip.length, sheet.angles)
    ]
    for clip, number, angle in progress(steps, "Rendering"):
        if number == angle == 0:
            dithers = [Dither(look.dither) for _ in cameras]
        if angle == 0:
            mesh = clips[clip].pose(number)
        layers = stylise(rasterise(mesh, cameras[angle], sheet.thin), each, dithers[angle])
        window, covered = runs[clip, angle][number].window, layers.coverage
        pixels[window], normals[window], depth[window] = layers
        rough = faces.quantise(layers.normals, sheet.faces)
        codes[window] = faces.tidy(rough, layers.normals, covered, sheet.faces)
        farthest[angle] = layers.depth.min(initial=farthest[angle], where=covered)
    if not pixels.any():
        raise RetrolightError(f"nothing of {model.name} shows from here; try another yaw or pitch")

    few = fewest(pixels, look.colors) if look.colors and look.swatches is None else None
    for (_, angle), run in runs.items():
        dither = look.color_dither()
        for window in (frame.window for frame in run):
            depth[window] = np.where(pixels[window][..., 3], depth[window] - farthest[angle], 0)
            if few is not None:
                pixels[window] = reduced(pixels[window], few, dither)
    frames = tuple(frame for run in runs.values() for frame in run)
    tags, palette, inputs = _tags(clips, sheet), look.swatches, model.files + look.files
    return Rendering(
        pixels, normals, codes, depth, frames, tags, camera, palette, sheet.faces, inputs
    )


def settings(options: Mapping[str, Any]) -> tuple[SheetOptions, Look]:
    """Options by name, sorted into those of the sheet and those of the look."""
    known = list(RenderOptions.__annotations__)
    for name in options.keys() - set(known):
        raise RetrolightError(f"no option {name!r}; {limits.suggestion(name, known)}")
    of_sheet = {field.name for field in fields(SheetOptions)}
    sheet = SheetOptions(**{name: options[name] for name in options.keys() & of_sheet})
    return sheet, DRAWN.given(**{name: options[name] for name in options.keys() - of_sheet})


def aim(
    model: Model, clips: list[Clip], sheet: SheetOptions, look: Look, progress: Progress
) -> Camera:
    """The camera that fits every pose and its outline, with a 1-pixel border from size 32 up."""
    steps = [(clip, number) for clip in clips for number in range(clip.length)]
    poses = (clip.pose(number) for clip, number in progress(steps, "Measuring"))
    margin = (look.outline != "none") + (min(frame_size(sheet.size)) >= 32)
    return Camera.fit(
        poses, sheet.size, sheet.yaws, sheet.tilt, margin, sheet.scale, feet(model.pose())
    )


def _lay_out(
    clips: list[Clip], sheet: SheetOptions
) -> tuple[dict[tuple[int, int], list[Frame]], tuple[int, int]]:
    """The frames of each (clip, angle), and the sheet's rows and columns of pixels.

    Each has a row of its own, unless the sheet would then be too large for a texture.
    """
    width, height = frame_size(sheet.size)
    total = sum(clip.length for clip in clips) * sheet.angles
    if total > MAX_FRAMES or total * width * height > MAX_PIXELS:
        raise RetrolightError(
            f"{total:,} frames of {width}x{height} are over the limit of {MAX_FRAMES:,} frames or "
            f"{MAX_PIXELS:,} pixels; ask for fewer animations, angles or fps, or a smaller size"
        )
    across, down = max(clip.length for clip in clips), len(clips) * sheet.angles
    packed = across == 1 or max(across * width, down * height) > 4096
    if packed:
        fits = across == 1 and total * width <= 4096
        across = total if fits else min(math.ceil(math.sqrt(total * height / width)), total)
        down = -(-total // across)
    runs, cell = {}, 0
    for (number, clip), angle in product(enumerate(clips), range(sheet.angles)):
        places = (divmod(cell + step, across) for step in range(clip.length))
        runs[number, angle] = [
            Frame(x * width, y * height, width, height, 1 / sheet.fps) for y, x in places
        ]
        cell += clip.length if packed else across
    return runs, (down * height, across * width)


def _tags(clips: list[Clip], sheet: SheetOptions) -> dict[str, tuple[int, ...]]:
    """`Walk`, or from several angles `Walk_0`, `Walk_45`... A still's angles are `turn`."""
    if not clips[0].name:
        return {"turn": tuple(range(sheet.angles))} if sheet.angles > 1 else {}
    tags, start = {}, 0
    for clip, yaw in product(clips, sheet.yaws):
        name = f"{clip.name}_{round(yaw, 1):g}" if sheet.angles > 1 else clip.name
        tags[name] = tuple(range(start, start := start + clip.length))
    return tags
