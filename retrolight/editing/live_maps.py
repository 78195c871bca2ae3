"""A picture's maps while it is being painted: they change in place, a few pixels at a time."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrolight.arrays import Ints
from retrolight.assets.picture import Picture
from retrolight.assets.supplied import glowing
from retrolight.bake.maps import Maps
from retrolight.bake.strokes import Strokes, apply
from retrolight.formats.maps import normal_map
from retrolight.sprite.sprite import Sprite

_BLOCK = 32  # changes are tracked in squares of this many pixels


def gather(plane: NDArray[Any], places: Ints) -> NDArray[Any]:
    """The pixels of a plane at these flat indices. At -1 there is no pixel, and so zeros.

    >>> gather(np.array([[5, 6], [7, 8]]), np.array([2, -1]))
    array([7, 0])
    """
    found = plane.reshape(-1, *plane.shape[2:]).take(places, axis=0)
    found[places < 0] = 0
    return found


class LiveMaps:
    """The normals, faces and glow that `Picture` would give, kept up to date under a brush.

    The height is not live, since it takes a whole frame to integrate. It is that of `picture`.
    """

    def __init__(self, picture: Picture) -> None:
        strokes = picture.strokes
        heights = {kind: plane for kind, plane in strokes.planes.items() if kind == "height"}
        unpainted = picture.with_strokes(replace(strokes, planes=heights))
        self._under, self._under_glow = unpainted.maps, np.array(unpainted.glow)
        self.pixels = np.ascontiguousarray(picture.pixels)
        self.normals, self.faces = picture.maps.normals.copy(), picture.faces.copy()
        self.glow = np.array(picture.glow)
        self.picture, self._unshaded = picture, picture.unshaded
        self.revision = 0
        """Counts the changes."""
        self._changed_at = np.zeros([-(-side // _BLOCK) for side in self.faces.shape], np.int64)

    def update(self, strokes: Strokes, places: Ints) -> None:
        """Follow a change of the strokes at these flat indices."""

        def row(plane: NDArray[Any]) -> NDArray[Any]:
            return gather(plane, places)[None]

        planes = {kind: row(plane) for kind, plane in strokes.planes.items() if kind != "height"}
        under = Maps(*map(row, self._under[:3]))  # type: ignore[arg-type]
        options = replace(self.picture.options, faces=self.picture.face_count)
        maps = apply(under, Strokes(row(strokes.art), (), planes), options, keep_height=True)
        self.normals.reshape(-1, 4)[places] = maps.normals[0]
        self.faces.ravel()[places] = maps.faces[0]
        glow = row(self._under_glow)
        if "glow" in planes:
            glow = np.where(planes["glow"][..., 3] > 0, glowing(planes["glow"]), glow)
        self.glow.ravel()[places] = glow[0]
        self.revision += 1
        self._changed_at.ravel()[self.blocks(places)] = self.revision

    def settle(self, picture: Picture) -> None:
        """Take the height and the unshaded colours of the picture with the strokes in it."""
        self.revision += 1
        if picture.relight != self.picture.relight:
            self._changed_at[:] = self.revision
        self.picture, self._unshaded = picture, picture.unshaded

    def blocks(self, places: Ints) -> Ints:
        """What to give `changed_since` to ask about these places."""
        rows, columns = np.divmod(places[places >= 0], self.faces.shape[1])
        blocks = rows // _BLOCK * self._changed_at.shape[1] + columns // _BLOCK
        return np.flatnonzero(np.bincount(blocks))

    def changed_since(self, revision: int, blocks: Ints) -> bool:
        """Whether a `sprite` of these blocks, made at that revision, is out of date."""
        return bool(self._changed_at.take(blocks).max(initial=0) > revision)

    def sprite(self, places: Ints) -> Sprite:
        """The sprite that has these pixels, in the shape of `places`."""
        picture = self.picture
        return Sprite(
            pixels=gather(self.pixels, places),
            normals=normal_map.decode(gather(self.normals, places)),
            faces=gather(self.faces, places),
            height=gather(picture.height, places),
            palette=picture.palette,
            indices=gather(picture.indices, places),
            glow=gather(self.glow, places),
            face_count=picture.face_count,
            unshaded=None if self._unshaded is None else gather(self._unshaded, places),
            relight=picture.relight,
        )
