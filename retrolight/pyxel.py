"""Classic lighting on the Pyxel engine, from the same tables as `ndraw`. It needs no pygame."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pyxel

from retrolight import faces
from retrolight.arrays import Faces, Indices
from retrolight.formats.cart import runs
from retrolight.formats.cart.base import join, split

Position = Sequence[float]

_SIDE = 256
_REMEMBERED = 4096  # lit copies


class Lighting:
    """The faces of Pyxel's image banks, and the ramps of its palette.

    Make one with `bake`, or import the one that `retrolight export --to pyxel` wrote.
    """

    def __init__(
        self,
        find_faces: Callable[[], Faces],
        lighter: Sequence[int],
        darker: Sequence[int],
        count: int,
    ) -> None:
        self.lights: list[Position] = []
        """The positions from which `blt` lights."""
        self._find_faces, self._count = find_faces, count
        self._ramps = np.tile(np.arange(256, dtype=np.uint8), (3, 1))
        self._ramps[1:, : len(lighter)] = lighter, darker
        self._lit = lru_cache(_REMEMBERED)(self._light)

    @classmethod
    def bake(
        cls, image: int = 0, *, transparent: int = 0, frame: Any = 8, **options: Any
    ) -> "Lighting":
        """Light an image bank as it is now, cut into frames. Options are as in `load_sheet`."""
        from retrolight.assets.picture import open_picture
        from retrolight.colour.palette import Palette, of_console

        packed = np.array(list(pyxel.colors))
        colors = (packed[:, None] >> [16, 8, 0]).astype(np.uint8)
        palette = Palette.load(options.pop("palette", of_console(colors)))
        bank = _pixels(pyxel.images[image])
        pixels = np.insert(colors, 3, 255, axis=1)[bank] * (bank != transparent)[..., None]
        picture = open_picture(pixels, frame=frame, upscale=1, **options)
        codes = np.zeros((len(pyxel.images), _SIDE, _SIDE), np.uint8)
        codes[image] = picture.faces
        lighter, darker = palette.lighter.tolist(), palette.darker.tolist()
        return cls(lambda: codes, lighter, darker, picture.face_count)

    @classmethod
    def exported(
        cls,
        *,
        lighter: Sequence[int],
        darker: Sequence[int],
        inks: Sequence[int],
        below: Mapping[int, int],
        tiles: Sequence[int],
        packed: str,
    ) -> "Lighting":
        """From what an export wrote. Faces painted in the banks are read at the first draw."""

        def find_faces() -> Faces:
            art = split(np.vstack([_pixels(image) for image in pyxel.images]))
            painted = np.zeros_like(art)
            painted[list(below)] = art[list(below.values())]
            painted[list(tiles)] = runs.unpack(packed, len(tiles) * 64).reshape(-1, 8, 8)
            codes = np.zeros(256, np.uint8)
            codes[list(inks)] = range(1, len(inks) + 1)
            return codes[join(painted, _SIDE // 8)].reshape(-1, _SIDE, _SIDE)

        return cls(find_faces, lighter, darker, len(inks))

    def blt(
        self,
        x: float,
        y: float,
        img: "int | pyxel.Image",
        u: float,
        v: float,
        w: float,
        h: float,
        colkey: int | None = None,
        rotate: float = 0.0,
        scale: float = 1.0,
        *,
        lights: Sequence[Position] | None = None,
    ) -> None:
        """`pyxel.blt`, lit from `lights`. An image that is not a bank's number is drawn unlit."""
        across, down = abs(w), abs(h)
        if not (
            isinstance(img, int) and 0 <= u < u + across <= _SIDE and 0 <= v < v + down <= _SIDE
        ):
            pyxel.blt(x, y, img, u, v, w, h, colkey, rotate, scale)
            return
        sectors = []
        for light in self.lights if lights is None else lights:
            right, up = light[0] - x - across // 2, y + down // 2 - light[1]
            if rotate:  # clockwise, so the sprite sees the light turn the other way
                cos, sin = math.cos(math.radians(rotate)), math.sin(math.radians(rotate))
                right, up = right * cos - up * sin, right * sin + up * cos
            if right or up:
                seen = -right if w < 0 else right, -up if h < 0 else up
                sectors.append(faces.sector(*seen, self._count))
        image, key = self._lit(img, u, v, across, down, colkey, *sorted(sectors))
        pyxel.blt(x, y, image, 0, 0, w, h, key, rotate, scale)

    def ndraw(
        self,
        center: Position,
        img: int,
        u: int,
        v: int,
        w: int,
        h: int,
        colkey: int | None,
        *lights: Position,
    ) -> None:
        """Draw a sprite centred on a point, lit from each position."""
        x, y = math.floor(center[0]), math.floor(center[1])
        shifted = [(light[0] - center[0] + x, light[1] - center[1] + y) for light in lights]
        self.blt(x - abs(w) // 2, y - abs(h) // 2, img, u, v, w, h, colkey, lights=shifted)

    def forget(self) -> None:
        """Drop the lit copies. Call it after drawing into a bank or loading another resource."""
        self._lit.cache_clear()
        vars(self).pop("_faces", None)

    @cached_property
    def _faces(self) -> Faces:
        return self._find_faces()

    def _light(
        self, img: int, u: float, v: float, w: float, h: float, colkey: int | None, *sectors: int
    ) -> tuple[pyxel.Image, int | None]:
        left, top, width, height = (int(value + 0.5) for value in (u, v, w, h))  # as Pyxel rounds
        window = slice(top, top + height), slice(left, left + width)
        art = _pixels(pyxel.images[img])[window]
        shifts = np.sign(faces.votes(self._count)[list(sectors)].sum(axis=0))
        lit = self._ramps[shifts[self._faces[img][window]], art]
        key = None
        if colkey is not None:
            # A ramp may reach the colour key, so the copy gets a key that it does not contain.
            key = int(np.bincount(lit[art != colkey], minlength=255).argmin())
            lit[art == colkey] = key
        image = pyxel.Image(max(lit.shape[1], 1), max(len(lit), 1))
        _pixels(image)[: len(lit), : lit.shape[1]] = lit
        return image, key


def _pixels(image: pyxel.Image) -> Indices:
    """A view of an image's memory."""
    return np.ctypeslib.as_array(image.data_ptr()).reshape(image.height, image.width)
