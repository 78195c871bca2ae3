"""Light a Pyxel game as it starts, with no export. This needs no pygame."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pyxel

from retrolight import faces
from retrolight.arrays import Colors
from retrolight.colour.palette import Palette, PaletteLike, of_console
from retrolight.export.cart.plan import darkest, ramps
from retrolight.export.cart.pyxel_lighting import LitBanks

if TYPE_CHECKING:
    from retrolight.bake.settings import SurfaceOptions

__all__ = ["Lighting"]


class Lighting(LitBanks):
    """Draws sprites and tilemaps lit, and darkens the screen around its `lights`.

    Make one with `bake`. The `lighting` of an exported module has the same methods, and needs only
    Pyxel.

    >>> pyxel.init(128, 128)  # doctest: +SKIP
    >>> pyxel.load("game.pyxres")  # doctest: +SKIP
    >>> lighting = Lighting.bake(frame=16)  # doctest: +SKIP
    >>> lighting.lights = [(64, 40, 48)]  # doctest: +SKIP
    >>> lighting.blt(56, 56, 0, 0, 0, 16, 16, 0)  # doctest: +SKIP
    >>> lighting.torch()  # doctest: +SKIP
    """

    _baked = b""

    @classmethod
    def bake(
        cls,
        image: int = 0,
        *,
        transparent: int = 0,
        frame: int | tuple[int, int] | str = 8,
        palette: "PaletteLike | None" = None,
        **options: "Unpack[SurfaceOptions]",
    ) -> "Lighting":
        """Work out the faces of an image bank as it is now.

        Args:
            image: The number of the bank.
            transparent: The colour that is not drawn.
            frame: The size in pixels of the cells that are each baked as one shape.
            palette: Ramps of your own, with a colour for each of Pyxel's, in order.
            **options: The settings of a bake, such as `method`.
        """
        from retrolight.assets.picture import open_picture

        colors = _colors()
        own = of_console(colors) if palette is None else Palette.load(palette)
        bank = np.array(pyxel.images[image].data_ptr(), np.uint8).reshape(256, 256)
        pixels = np.insert(colors, 3, 255, axis=1)[bank] * (bank != transparent)[..., None]
        picture = open_picture(pixels, **{"frame": frame, "upscale": 1, **options})
        lighting = cls(
            ramps=ramps(own, len(own)),
            black=darkest(colors),
            votes=faces.votes(picture.face_count).tolist(),
            face_colors=range(1, picture.face_count + 1),
            below={},
            tiles=(),
            packed="",
        )
        lighting._baked = bytes(image * bank.size) + picture.faces.tobytes()
        return lighting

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
        """What a module exported by retrolight 0.1 calls. Later exports do not import retrolight.

        Args:
            lighter: For each colour, the next lighter one.
            darker: For each colour, the next darker one.
            inks: The colour in which each face is painted.
            below: By tile, the tile of the banks in which its faces are painted.
            tiles: The tiles whose faces are in `packed`.
            packed: Faces as text.
        """
        steps = [list(darker)]
        for _ in range(2):
            steps.append([darker[color] for color in steps[-1]])
        return cls(
            ramps=[lighter, darker, *steps],
            black=max(steps[-1], key=steps[-1].count),  # where most ramps end
            votes=faces.votes(len(inks)).tolist(),
            face_colors=inks,
            below=below,
            tiles=tiles,
            packed=packed,
        )

    def _read_faces(self) -> bytes:
        if not self._baked:
            return super()._read_faces()
        return self._baked.ljust(len(pyxel.images) * 256 * 256, b"\0")


def _colors() -> Colors:
    packed = np.array(list(pyxel.colors))
    return np.asarray(packed[:, None] >> [16, 8, 0]).astype(np.uint8)
