"""The guesses that changed the result of a bake, each with the setting that overrides it."""

from dataclasses import replace
from typing import Any

import numpy as np

from retrolight.bake.batch import Batch, each_batch
from retrolight.bake.options import Options
from retrolight.formats.art.base import Art, Frame
from retrolight.formats.guess import Guess


def about_layout(art: Art, shapes: tuple[Frame, ...]) -> list[Guess]:
    """How the art was cut, if not into its own frames."""
    if set(shapes) == set(art.frames):
        return []
    if art.loose:
        return [
            Guess("blocks of 2x2 tiles that look like one sprite are baked as one", "--sprites")
        ]
    height, width = art.pixels.shape[:2]
    what = f"it is a sheet of {len(shapes)} cells of {shapes[0].width}x{shapes[0].height}"
    return [Guess(what, f"--frame {width}x{height}")]


def about_frames(art: Art, shapes: tuple[Frame, ...], options: Options) -> list[Guess]:
    """What the methods took the frames for."""
    found: dict[Guess, None] = {}

    def note(batch: Batch) -> list[Any]:
        if batch.upscale > 1 and options.upscale is None:
            found[Guess(f"it was enlarged {batch.upscale} times", "--upscale 1")] = None
        guessing = replace(batch, guessing=options.method == "auto")
        if guessing.guessing and not np.array_equal(guessing.inside, batch.inside):
            found[Guess("the black under it is a drop shadow", "--method learned")] = None
        return []

    if options.upscale is None or options.method == "auto":
        each_batch(note, [], art.pixels, shapes, {}, options.upscale)
    return list(found)
