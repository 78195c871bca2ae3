"""From a file or a picture in memory to sprites."""

import warnings
from collections.abc import Mapping
from typing import Any, Unpack

from retrolight.assets import retouches
from retrolight.assets.picture import Loadable, Picture, open_picture
from retrolight.bake.settings import LoadOptions
from retrolight.sprite.sheet import Sheet
from retrolight.sprite.sprite import Sprite


def load(source: Loadable, **options: Unpack[LoadOptions]) -> Sprite:
    """One sprite, ready to be lit. Of an animation, it is the first frame.

    Maps beside a file are used if they are up to date, or are from another tool. Otherwise they are
    computed in memory. Either way, whatever the artist painted on them is kept.

    Args:
        source: A path, a Surface, a Pillow image, or an array of RGB or RGBA bytes.
        **options: The settings of `retrolight bake`, listed in `LoadOptions`. They come before
            those of retrolight.toml and those that the last bake was given.

    >>> import numpy as np
    >>> load(np.full((3, 3, 4), 255, np.uint8), method="outline").faces
    array([[4, 3, 2],
           [5, 0, 1],
           [6, 7, 8]], dtype=uint8)
    """
    picture = opened(source, options)
    # A sheet that only an earlier bake cut into frames loads whole, as it did before that bake.
    told = options.get("frame") is not None or (picture.source and "frame" in picture.source.saved)
    return picture.sprite(picture.frames[0] if told or not picture.options.frame else None)


def load_sheet(source: Loadable, **options: Unpack[LoadOptions]) -> Sheet:
    """Every frame of a sheet, an animation or an atlas, each lit as if it stood alone.

    On a tileset, tiles that continue each other are lit as one picture.

    Args:
        source: As for `load`.
        **options: As for `load`. A plain sheet needs `frame`, unless it was baked with it.

    >>> import numpy as np
    >>> len(load_sheet(np.full((8, 32, 4), 255, np.uint8), frame=(8, 8)))
    4
    """
    return opened(source, options).sheet()


def opened(source: Loadable, options: Mapping[str, Any]) -> Picture:
    """`open_picture`, with a warning if any of the artist's strokes have lost their art."""
    picture = open_picture(source, **options)
    if picture.source and (lost := retouches.newly_set_aside(picture.source, picture.strokes)):
        warnings.warn(retouches.describe_set_aside(picture.source.picture, lost), stacklevel=3)
    return picture
