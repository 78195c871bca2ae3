"""From a file or a picture in memory to sprites."""

from typing import Unpack

from retrolight.assets.picture import Loadable, open_picture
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
    picture = open_picture(source, **options)
    # A frame size that is only remembered from a bake does not change what `load` returns.
    asked = options.get("frame") is not None or (picture.source and "frame" in picture.source.saved)
    if picture.options.frame and not asked:
        return picture.sprite()
    return picture.sprite(picture.frames[0])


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
    return open_picture(source, **options).sheet()
