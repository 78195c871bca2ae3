"""What every reader of 3D models returns, and the steps that they share. Y is up."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from retrolight.arrays import Floats, Ints, Pixels, linear_light
from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes
from retrolight.formats.art.image import decode

MAX_BYTES = 1 << 29
MAX_TRIANGLES = 4_000_000
_DEEPEST = 8  # names in the path to a texture
_TEXTURE_SIZE = 2048  # no sprite can show more


@dataclass(frozen=True, eq=False)
class MaterialTexture:
    """An sRGB picture. (u, v) runs from its top-left corner (0, 0) to its bottom-right (1, 1)."""

    pixels: Pixels
    wrap: tuple[str, str] = ("repeat", "repeat")
    """Along u and along v: repeat, clamp or mirror."""

    @cached_property
    def levels(self) -> list[Pixels]:
        """The picture, then each half-size copy of it down to one pixel."""
        images = [Image.fromarray(self.pixels)]
        while max(images[-1].size) > 1:
            images.append(images[-1].reduce(2))
        return [self.pixels, *map(np.asarray, images[1:])]


@dataclass(frozen=True, eq=False)
class Material:
    """What a surface adds to its vertices' colours."""

    texture: MaterialTexture | None = None
    cutoff: float = 0
    """Where alpha is below this there is a hole."""
    two_sided: bool = True
    emission: tuple[float, ...] = (0, 0, 0)
    emission_texture: MaterialTexture | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Mesh:
    """Triangles, wound anticlockwise when seen from outside.

    Get one from `Model.pose`, `build` or `shapes`, and change it with `move`, `join` and `smooth`.

    >>> from retrolight.render3d import build
    >>> build([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)]).positions.shape
    (3, 3)
    """

    positions: Floats
    """(vertices, 3)"""
    triangles: Ints
    """(triangles, 3) vertex numbers."""
    normals: Floats
    """(vertices, 3), or zeros where each triangle is flat."""
    colors: Floats
    """(vertices, 4) RGBA in linear light, 0..1."""
    uv: Floats
    """(vertices, 4): u and v in the texture, then in the emission texture."""
    materials: tuple[Material, ...]
    material: Ints
    """(triangles,) places in `materials`."""

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.triangles)} triangles>"


class SceneNode(NamedTuple):
    """A place in the model's hierarchy. A parent comes before its children."""

    name: str = ""
    parent: int = -1
    translation: ArrayLike = (0, 0, 0)
    rotation: ArrayLike = (0, 0, 0, 1)
    """A quaternion: x, y, z, w."""
    scale: ArrayLike = (1, 1, 1)
    weights: ArrayLike = ()
    """How much of each morph target shows."""
    matrix: Floats | None = None
    """Stands in for translation, rotation and scale."""


class Skin(NamedTuple):
    """How a part's vertices follow the nodes that are its joints."""

    nodes: Ints
    inverse_binds: Floats
    """(joints, 4, 4)"""
    joints: Ints
    """(vertices, n) places in `nodes`."""
    weights: Floats
    """(vertices, n), each row adding up to 1."""


class Part(NamedTuple):
    """A mesh that hangs from a node."""

    mesh: Mesh
    node: int = 0
    names: tuple[str, ...] = ()
    """Of its mesh and its material."""
    skin: Skin | None = None
    morphs: Floats | None = None
    """(vertices, 6, targets): how far each target moves the position and the normal."""


class Track(NamedTuple):
    """The keys of one field of one node."""

    node: int
    field: str
    times: Floats
    values: Floats
    """(keys, n), or for a spline (keys, 3, n): tangent in, value, tangent out."""
    interpolation: str = "LINEAR"


@dataclass(frozen=True, eq=False, repr=False)
class Scene:
    """Parts, the nodes that carry them and the animations that move the nodes."""

    parts: tuple[Part, ...]
    nodes: tuple[SceneNode, ...] = (SceneNode(),)
    animations: dict[str, tuple[Track, ...]] = field(default_factory=dict)
    name: str = "the model"
    files: tuple[Path, ...] = ()
    """Every file that was read."""


def linear(srgb: ArrayLike) -> Floats:
    """sRGB in 0..255 as linear light in 0..1.

    >>> linear([0, 188, 255]).round(2)
    array([0. , 0.5, 1. ], dtype=float32)
    """
    return linear_light(np.asarray(srgb, np.float32) / 255)


def make_mesh(
    positions: ArrayLike,
    triangles: ArrayLike,
    normals: ArrayLike = 0,
    colors: ArrayLike = 1,
    uv: ArrayLike = 0,
    material: Material | None = None,
    emission_uv: ArrayLike = 0,
) -> Mesh:
    """A checked mesh of one material. A single value stands for every vertex."""
    points, corners = np.asarray(positions, np.float32), np.asarray(triangles, np.intp)
    if points.shape[1:] != (3,) or corners.shape[1:] != (3,):
        raise RetrolightError("positions and triangles must each be a list of triples")
    if corners.size and not 0 <= corners.min() <= corners.max() < len(points):
        raise RetrolightError("a triangle names a vertex that does not exist")
    if not np.isfinite(points).all():
        raise RetrolightError("a vertex's position is not a number")

    def each(values: ArrayLike, width: int) -> Floats:
        known = np.nan_to_num(np.asarray(values, np.float32), posinf=0, neginf=0)
        return np.broadcast_to(known, (len(points), width))

    materials, first = (material or Material(),), np.zeros(len(corners), np.intp)
    both_uv = np.hstack([each(uv, 2), each(emission_uv, 2)])
    return Mesh(points, corners, each(normals, 3), each(colors, 4), both_uv, materials, first)


def check_size(path: Path, triangles: int) -> None:
    """Refuse a model that is past the limit."""
    if triangles > MAX_TRIANGLES:
        raise RetrolightError(f"{path} has over {MAX_TRIANGLES:,} triangles; decimate it")


def read_beside(model: Path, name: str, files: list[Path], folder: Path | None = None) -> bytes:
    """A local file that a model names, which is added to `files`. It is looked for in `folder`,
    if one is given, and then in the model's."""
    name = name.replace("\\", "/")
    if re.match(r"//|[a-z][a-z0-9+.-]+:", name, re.IGNORECASE):
        raise RetrolightError(
            f"{model} refers to {name[:80]!r}, and models may only use local files; "
            "export it with its textures embedded"
        )
    # Exporters often write where the file was on the artist's machine, so try each tail of that.
    parts = Path(name).parts[-_DEEPEST:]
    folders = list(dict.fromkeys([folder or model.parent, model.parent]))
    tails = (reduce(_in_any_case, parts[n:], each) for n in range(len(parts)) for each in folders)
    for path in chain((each / name for each in folders), tails):
        if os.path.isfile(path):  # noqa: PTH113 (the name may be too long for Path.is_file)
            files.append(path)
            return read_bytes(path, MAX_BYTES)
    raise RetrolightError(f"{model} needs {name!r}, which is missing; put it beside the model")


def _in_any_case(folder: Path, name: str) -> Path:
    """A folder's entry, found as Windows and macOS would find it."""
    if not os.path.exists(folder / name):  # noqa: PTH110
        with suppress(OSError, ValueError, StopIteration):
            return next(
                path for path in sorted(folder.iterdir()) if path.name.lower() == name.lower()
            )
    return folder / name


def blended_cutoff(texture: MaterialTexture | None, alpha: float = 1) -> float:
    """The cutoff for a surface that blends with what is behind it. A sprite has no glass, so what
    is evenly see-through stays, unless it is all but clear.

    >>> blended_cutoff(None), blended_cutoff(None, alpha=0.4), blended_cutoff(None, alpha=0)
    (0.5, 0.2, 0.1)
    """
    most = 1 if texture is None else int(texture.pixels[..., 3].max()) / 255
    return max(alpha * most / 2, 0.1)


def decode_texture(model: Path, name: str, data: bytes, opaque: bool = False) -> Pixels:
    """An image file's bytes as RGBA. Shrinking weighs colours by alpha, so where that is not
    opacity (Unity keeps smoothness there) it must be dropped first."""
    image = Image.fromarray(decode(f"{model}'s texture {name!r}", data))
    if opaque:
        image.putalpha(255)
    return np.asarray(image.reduce(-(-max(image.size) // _TEXTURE_SIZE)))
