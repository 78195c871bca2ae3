"""Strokes: the pixels that an artist painted over the automatic maps, and how they are applied."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from retrolight import faces as face_codes
from retrolight.arrays import Faces, Mask, Pixels, Plane
from retrolight.bake.maps import Maps, bake
from retrolight.bake.options import Options
from retrolight.formats.art.base import Art, Frame
from retrolight.formats.maps import normal_map
from retrolight.formats.maps.map_file import HEIGHT_STEPS

_LEAN_OF_A_FACE = 0.2  # a painted face colour that leans at all is meant as a face
RIVALS = {"normals": "faces", "faces": "normals"}
"""A pixel has a stroke of only one of these kinds."""


class SetAside(NamedTuple):
    """Strokes whose art is gone, with a copy of that art. They return if it does."""

    art: Pixels
    planes: Mapping[str, Pixels]
    x: int
    y: int
    """Where the art was."""


@dataclass(frozen=True, eq=False)
class Strokes:
    """What an artist painted over one picture. It is immutable, so an undo stack is a list of them.

    Each plane is RGBA in the layout of the art, opaque where it is painted. By kind, RGB holds:

    - "normals": the colour of a green-up normal map;
    - "faces": the same, for the direction of a face, so that it outlives a change of their number;
    - "height": see `height_colors`;
    - "glow": white to glow, or black not to;
    - any other kind of map: its colour.

    >>> art = np.full((1, 3, 4), 255, np.uint8)
    >>> strokes = Strokes(art).painted("glow", np.array([[True, True, False]]), (255, 255, 255))
    >>> strokes.erased(np.array([[True, False, False]])).mask("glow")
    array([[False,  True, False]])
    """

    art: Pixels
    """The art that they lie on."""
    shapes: tuple[Frame, ...] = ()
    """Its frames, by which they follow a redraw."""
    planes: Mapping[str, Pixels] = field(default_factory=dict)
    set_aside: tuple[SetAside, ...] = ()

    def mask(self, *kinds: str) -> Mask:
        """Where there is a stroke of these kinds, or of any if none is named."""
        found = np.zeros(self.art.shape[:2], bool)
        for kind in self.planes.keys() & (kinds or self.planes):
            found |= self.planes[kind][..., 3] > 0
        return found

    def painted(self, kind: str, where: Mask, colors: ArrayLike) -> "Strokes":
        """With a stroke of one RGB colour, or of a plane of them. It stays inside the art."""
        where = where & (self.art[..., 3] > 0)
        if not where.any():
            return self
        plane = self.planes[kind].copy() if kind in self.planes else np.zeros_like(self.art)
        plane[where, :3] = np.broadcast_to(colors, (*where.shape, 3))[where]
        plane[where, 3] = 255
        others = self.erased(where, RIVALS[kind]) if kind in RIVALS else self
        return replace(self, planes={**others.planes, kind: plane})

    def erased(self, where: Mask, *kinds: str) -> "Strokes":
        """Back to the automatic result there, for these kinds, or for all if none is named."""
        planes = dict(self.planes)
        for kind in planes.keys() & (kinds or planes):
            planes[kind] = planes[kind] * ~where[..., None]
        return replace(self, planes={kind: plane for kind, plane in planes.items() if plane.any()})

    def over(self, kind: str, pixels: Pixels) -> Pixels:
        """A map of one kind, with its strokes on top."""
        if kind not in self.planes:
            return pixels
        result, where = pixels.copy(), self.mask(kind)
        result[where, :3] = self.planes[kind][where, :3]
        return result


def height_colors(height: Plane) -> Pixels:
    """Heights in pixels as the colours of a stroke: eighths of a pixel, low byte in red.

    >>> height_colors(np.array([1.5, 33], np.float32)).tolist()
    [[12, 0, 0], [8, 1, 0]]
    """
    steps = np.clip(np.rint(height * HEIGHT_STEPS), 0, 0xFFFF).astype("<u4")
    return steps[..., None].view(np.uint8)[..., :3]


def face_colors(count: int) -> Pixels:
    """The palette of a normal sprite: each face's colour in a green-up normal map."""
    return normal_map.encode(face_codes.directions(count))


def read_faces(colors: Pixels, count: int) -> Faces:
    """The faces that an artist means by these RGBA colours. Transparent is flat."""
    return face_codes.quantise(normal_map.decode_painted(colors), count, _LEAN_OF_A_FACE)


def apply(maps: Maps, strokes: Strokes, options: Options, keep_height: bool = False) -> Maps:
    """The maps with the strokes on top. Normals, faces and height each follow the others.

    With `keep_height`, the height does not follow. Strokes of normals and faces then change only
    their own pixels, which is quick enough to do while a brush moves.
    """
    count = options.faces or 8
    if "normals" in strokes.planes:
        where, normals = strokes.mask("normals"), strokes.over("normals", maps.normals)
        height = maps.height if keep_height else _height_under(normals, maps, strokes)
        maps = _following(maps, normals, where, options)._replace(height=height)
    if "height" in strokes.planes:
        maps = _with_height(maps, strokes, options)
    if "faces" in strokes.planes:
        where, faces = strokes.mask("faces"), maps.faces.copy()
        faces[where] = read_faces(strokes.planes["faces"][where], count)
        maps = with_faces(maps, faces, count)
    return maps


def with_faces(maps: Maps, faces: Faces, count: int, fixed: Mask | None = None) -> Maps:
    """The maps with other faces. Wherever one changes the normal follows, unless it is `fixed`."""
    changed = faces != maps.faces
    if fixed is not None:
        changed &= ~fixed
    normals = maps.normals.copy()
    normals[changed, :3] = face_colors(count)[faces[changed]]
    return maps._replace(normals=normals, faces=faces)


def _height_under(normals: Pixels, maps: Maps, strokes: Strokes) -> Plane:
    """The height changes by as much as the height that is integrated from the normals does."""
    where = strokes.mask("normals")
    whole = (Frame(0, 0, *where.shape[::-1]),)
    touched = tuple(shape for shape in strokes.shapes or whole if where[shape.window].any())
    before, after = (
        bake(Art(strokes.art, touched), Options(method="outline", upscale=1), {"normals": each})
        for each in (maps.normals, normals)
    )
    return np.asarray(np.maximum(maps.height + after.height - before.height, 0))


def _with_height(maps: Maps, strokes: Strokes, options: Options) -> Maps:
    """The slope of what was added to the height is added to the slope of the surface."""
    steps = strokes.planes["height"].view("<u2")[..., 0]
    height = np.where(strokes.mask("height"), steps / np.float32(HEIGHT_STEPS), maps.height)
    added = np.pad(height - maps.height, 1, "edge")
    across, down = added[1:-1, 2:] - added[1:-1, :-2], added[2:, 1:-1] - added[:-2, 1:-1]
    where = ((across != 0) | (down != 0)) & (strokes.art[..., 3] > 0) & ~strokes.mask("normals")
    leaning = normal_map.decode(maps.normals[where])
    leaning[:, :2] += np.stack([-across[where], down[where]], axis=-1) / 2 * leaning[:, 2:]
    normals = maps.normals.copy()
    normals[where, :3] = normal_map.encode(leaning / np.linalg.norm(leaning, axis=1, keepdims=True))
    return _following(maps, normals, where, options)._replace(height=height)


def _following(maps: Maps, normals: Pixels, where: Mask, options: Options) -> Maps:
    """The maps with other normals, and the faces of those that are new."""
    faces = maps.faces.copy()
    faces[where] = face_codes.quantise_map(normals[where], options.faces or 8, options.flat)
    return maps._replace(normals=normals, faces=faces)
