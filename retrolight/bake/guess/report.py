"""The guesses that changed the result of a bake, each with the setting that overrides it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from retrolight.bake.batch import Batch
from retrolight.bake.guess import drop_shadow
from retrolight.bake.options import Options
from retrolight.bake.spreading import RUNNER, running_on
from retrolight.formats.art.base import Art, Frame
from retrolight.formats.guess import Guess

_SHADOW = Guess("the black under it is a drop shadow", "--method learned")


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


@contextmanager
def about_frames(options: Options, found: dict[Guess, None]) -> Iterator[None]:
    """Note in `found` what the frames are taken for, as they go by in a bake."""
    run = RUNNER.get()

    def noted(batch: Batch) -> Batch:
        if batch.upscale > 1 and options.upscale is None:
            found[Guess(f"it was enlarged {batch.upscale} times", "--upscale 1")] = None
        if options.method == "auto" and _SHADOW not in found:
            shape = drop_shadow.without_translucent(batch.pixels)
            if not np.array_equal(drop_shadow.without_black(batch.pixels, shape), shape):
                found[_SHADOW] = None
        return batch

    with running_on(lambda work, batches, count: run(work, map(noted, batches), count)):
        yield
