"""From a file or a picture in memory to sprites."""

from typing import Any

from retrolight.assets.picture import Loadable, open_picture
from retrolight.sprite.sheet import Sheet
from retrolight.sprite.sprite import Sprite


def load(source: Loadable, **options: Any) -> Sprite:
    """A sprite from a path, Surface, Pillow image or array; of an animation, the first frame.

    Maps beside a file are used if the artist painted them or they are up to date, and computed
    otherwise. The options are those of `retrolight bake`.

    >>> import numpy as np
    >>> load(np.full((3, 3, 4), 255, np.uint8), method="outline").faces
    array([[4, 3, 2],
           [5, 0, 1],
           [6, 7, 8]], dtype=uint8)
    """
    picture = open_picture(source, **options)
    # A sheet that only an earlier bake cut into frames still loads whole, as it did before.
    told = options.get("frame") is not None or (picture.source and "frame" in picture.source.saved)
    return picture.sprite(picture.frames[0] if told or not picture.options.frame else None)


def load_sheet(source: Loadable, **options: Any) -> Sheet:
    """Every frame of a sheet, animation or atlas, each lit as if it stood alone.

    >>> import numpy as np
    >>> len(load_sheet(np.full((8, 32, 4), 255, np.uint8), frame=(8, 8)))
    4
    """
    return open_picture(source, **options).sheet()
