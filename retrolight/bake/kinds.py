"""The kinds of map. A new one is a row of `KINDS`: it is then named, written, kept fresh, offered
by `--maps`, and can be painted on like the others."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from retrolight.arrays import Pixels, Plane
from retrolight.bake.batch import Batch, each_batch
from retrolight.bake.options import Options
from retrolight.formats.art.base import Art, Frame
from retrolight.formats.maps.foreign import is_normal_map
from retrolight.formats.maps.grey import is_grey_map
from retrolight.normals import material


class Baking(Protocol):
    """What a map can be made from. `assets.picture.Picture` provides it."""

    @property
    def art(self) -> Art: ...
    @property
    def options(self) -> Options: ...
    @property
    def shapes(self) -> tuple[Frame, ...]: ...
    @property
    def pixels(self) -> Pixels: ...
    @property
    def height(self) -> Plane: ...
    @property
    def unshaded_pixels(self) -> Pixels: ...


class MapKind(NamedTuple):
    """One kind of map."""

    ending: str
    """What follows NAME in its file's name."""
    title: str
    resembles: Callable[[Pixels, Pixels | None], bool]
    """Whether someone's picture is such a map, and not a drawing. It gets the art, if that fits."""
    make: Callable[[Baking], Pixels] | None = None
    """Its pixels. Normals, faces and height have none, since `maps.bake` makes them together."""
    always: bool = False
    """Whether it is written without being named in `--maps`."""
    loaded: bool = False
    """Whether `load` looks for it."""


def _grey(picture: Baking, work: Callable[[Batch], Plane]) -> Pixels:
    """A map made frame by frame from the art and its height."""
    art, grey = picture.art, np.zeros(picture.height.shape, np.uint8)
    guides: dict[str, Pixels] = {"height": picture.height[..., None].view(np.uint8)}
    each_batch(
        lambda batch: [np.rint(work(batch) * 255)],
        [grey],
        art.pixels,
        picture.shapes,
        guides,
        picture.options.upscale,
    )
    return np.dstack([grey, grey, grey, art.pixels[..., 3]])


def _occlusion(picture: Baking) -> Pixels:
    def work(batch: Batch) -> Plane:
        height: Plane = batch.guides["height"].view(np.float32)[..., 0] / np.float32(batch.upscale)
        opaque = batch.inside.all(axis=(1, 2), keepdims=True)
        return np.where(opaque, material.occlusion(height, "wrap"), material.occlusion(height))

    return _grey(picture, work)


def _specular(picture: Baking) -> Pixels:
    return _grey(picture, lambda batch: material.specular(batch.brightness, batch.inside))


KINDS = {
    "normals": MapKind("_n.png", "normal map", is_normal_map, always=True, loaded=True),
    "faces": MapKind("_faces.png", "normal map", is_normal_map, always=True, loaded=True),
    "height": MapKind("_height.png", "height map", is_grey_map, loaded=True),
    "ao": MapKind("_ao.png", "map of occlusion", is_grey_map, _occlusion),
    "specular": MapKind("_specular.png", "specular map", is_grey_map, _specular),
    # Nothing tells someone's colour maps from a sprite, so each is always taken for one.
    "color": MapKind("_color.png", "baked map", lambda *_: False, lambda picture: picture.pixels),
    "flat": MapKind(
        "_flat.png", "baked map", lambda *_: False, lambda picture: picture.unshaded_pixels
    ),
}
