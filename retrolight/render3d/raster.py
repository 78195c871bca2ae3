"""A mesh and a camera to colour, normals and depth."""

from functools import partial
from typing import NamedTuple

import numpy as np

from retrolight import limits
from retrolight.arrays import Floats, Ints, Mask, Normals, Pixels, Plane, inside, srgb_bytes
from retrolight.formats.model.scene import MaterialTexture, Mesh, linear
from retrolight.render3d import arguments
from retrolight.render3d.camera import Camera
from retrolight.render3d.mesh import cross, unit
from retrolight.render3d.scan import scan

_TEXEL = np.stack([*[linear(np.arange(256))] * 3, np.linspace(0, 1, 256, dtype=np.float32)], 1)
_BATCH = 1 << 16  # pixels at a time

_OPAQUE = np.array([0, 0, 0, 255], np.uint8)


class Layers(NamedTuple):
    """One picture of a model, before any light or style.

    >>> from retrolight.render3d.shapes import box
    >>> pixels, normals, depth = rasterise(box(), Camera.fit(box(), 8))
    >>> pixels.shape, normals.shape, depth.shape
    ((8, 8, 4), (8, 8, 3), (8, 8))
    """

    pixels: Pixels
    """Unlit colour. Alpha is 0 or 255."""
    normals: Normals
    """Flat where there is nothing."""
    depth: Plane
    """Pixels toward the viewer from the camera's pivot, and 0 where there is nothing."""

    @property
    def coverage(self) -> Mask:
        """The pixels that show the model."""
        return inside(self.pixels)


def rasterise(mesh: Mesh, camera: Camera, thin: bool = True) -> Layers:
    """The colour, normal and depth of a mesh at the centre of each pixel.

    Args:
        mesh: What to draw.
        camera: Where it lands in the frame.
        thin: Whether parts that pass between the pixels' centres are kept, one pixel wide.

    >>> from retrolight.render3d.shapes import sphere
    >>> ball = rasterise(sphere(), Camera.fit(sphere(), 5, margin=0))
    >>> ball.normals[2, :, 0].round(1) + 0
    array([-0.8, -0.4,  0. ,  0.4,  0.8], dtype=float32)
    """
    arguments.mesh("mesh", mesh)
    limits.instance(Camera)("camera", camera)
    thin = limits.flag("thin", thin)
    points = camera.project(mesh.positions)
    drawn = _facing(mesh, points)

    def solid(triangle: Ints, x: Floats, y: Floats) -> Mask:
        cutoff = cutoffs[mesh.material[drawn[triangle]]]
        there, cut = cutoff <= 0, np.flatnonzero(cutoff > 0)
        alpha = _Surface(mesh, points, drawn[triangle[cut]], x[cut], y[cut]).color()[:, 3]
        there[cut] = alpha >= cutoff[cut]
        return there

    cutoffs = np.array([material.cutoff for material in mesh.materials])
    triangles = mesh.triangles.take(drawn, axis=0)
    hits = scan(points, triangles, camera.size, thin, solid if cutoffs.any() else None)

    shape = hits.triangle.shape
    pixels, normals = np.zeros((*shape, 4), np.uint8), np.zeros((*shape, 3), np.float32)
    normals[..., 2], depth = 1, np.zeros(shape, np.float32)
    seen = np.flatnonzero(hits.triangle >= 0)
    for start in range(0, len(seen), _BATCH):
        where = seen[start : start + _BATCH]
        triangle = drawn.take(hits.triangle.take(where))
        surface = _Surface(mesh, points, triangle, hits.x.take(where), hits.y.take(where))
        pixels.reshape(-1, 4)[where] = srgb_bytes(surface.color()) | _OPAQUE
        normals.reshape(-1, 3)[where] = surface.normal(camera.rotation)
        depth.reshape(-1)[where] = surface.depth()
    return Layers(pixels, normals, depth)


def _facing(mesh: Mesh, points: Floats) -> Ints:
    """The triangles that face the camera, or have two sides."""
    two_sided = np.array([material.two_sided for material in mesh.materials])
    if two_sided.all():
        return np.arange(len(mesh.triangles))
    (x0, x1, x2), (y0, y1, y2) = points[:2].take(mesh.triangles.T, axis=1)
    front = (x1 - x0) * (y2 - y0) <= (x2 - x0) * (y1 - y0)  # rows run down, which swaps the sign
    return np.flatnonzero(front | two_sided.take(mesh.material))


class _Surface:
    """A mesh at some points of the frame, each on a known triangle."""

    def __init__(self, mesh: Mesh, points: Floats, triangle: Ints, x: Floats, y: Floats) -> None:
        self.mesh, self.triangle = mesh, triangle
        self.corners = mesh.triangles.take(triangle, axis=0)
        across, down, self.z = points.take(self.corners, axis=1)
        # Barycentric weights: the area that the point makes with the two other corners.
        areas = cross(across - x[:, None], down - y[:, None])
        self.weights = np.abs(areas) + np.float32(1e-9)
        self.weights /= (self.weights @ np.ones(3, np.float32))[:, None]
        place = np.stack([across, -down, self.z], axis=-1)
        self.plane = cross(place[:, 1] - place[:, 0], place[:, 2] - place[:, 0])

    def depth(self) -> Floats:
        return np.asarray(np.einsum("nc,nc->n", self.weights, self.z))

    def normal(self, rotation: Floats) -> Floats:
        flat = unit(self.plane) * np.where(self.plane[:, 2:] < 0, np.float32(-1), np.float32(1))
        normals = self._blend(self.mesh.normals) @ rotation.T
        agreement = np.einsum("ni,ni->n", normals, flat)[:, None]
        # The back of a two-sided surface faces the other way, and no normal at all means flat.
        normals = np.where(agreement == 0, flat, normals * np.sign(agreement))
        normals[:, 2] = np.maximum(normals[:, 2], 1e-6)  # a smooth normal can lean past the edge
        return unit(normals)

    def color(self) -> Floats:
        """Linear RGBA."""
        colors, material = self._blend(self.mesh.colors), self.mesh.material.take(self.triangle)
        for number in np.flatnonzero(np.bincount(material)):
            own = self.mesh.materials[number]
            if own.texture or any(own.emission):
                texels = partial(self._texels, where := np.flatnonzero(material == number))
                colors[where] *= texels(own.texture, slice(2))
                colors[where] += texels(own.emission_texture, slice(2, 4)) * (*own.emission, 0)
        return colors

    def _blend(self, values: Floats) -> Floats:
        return (self.weights[:, None] @ values.take(self.corners, axis=0))[:, 0]

    def _texels(self, where: Ints, texture: MaterialTexture | None, columns: slice) -> Floats:
        """The nearest texel, from a copy of the texture with two to four texels to a pixel."""
        if texture is None:
            return np.ones(4, np.float32)
        uv = self.mesh.uv.take(self.corners[where], axis=0)[..., columns].clip(-1e6, 1e6)
        (u1, v1), (u2, v2) = (uv[:, 1] - uv[:, 0]).T, (uv[:, 2] - uv[:, 0]).T
        area = np.abs(u1 * v2 - u2 * v1) * (texture.pixels.size / 4)
        density = area / np.maximum(np.linalg.norm(self.plane[where], axis=1), 1e-9)
        level = (np.log2(np.maximum(density, 4)) / 2 - 1).astype(np.intp)
        level = np.minimum(level, len(texture.levels) - 1)
        u, v = (self.weights[where, None] @ uv)[:, 0].T
        found = np.empty((len(where), 4), np.uint8)
        for number in np.flatnonzero(np.bincount(level)):
            image, own = texture.levels[number], level == number
            row = _wrap(v[own], image.shape[0], texture.wrap[1])
            found[own] = image[row, _wrap(u[own], image.shape[1], texture.wrap[0])]
        return _TEXEL[found, np.arange(4)]


def _wrap(share: Floats, count: int, mode: str) -> Ints:
    texel = np.floor(share * count).astype(np.intp)
    if mode == "mirror":
        return np.minimum(texel % (2 * count), (-1 - texel) % (2 * count))
    return texel.clip(0, count - 1) if mode == "clamp" else texel % count
