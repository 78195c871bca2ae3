"""Pose a model or build a solid, and render it small, with its true normals."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage, sparse

from retrolight.arrays import Colors, Mask
from retrolight.formats.model.scene import Floats, Mesh, linear
from retrolight.render3d.camera import Camera
from retrolight.render3d.mesh import move, unit
from retrolight.render3d.model import Model
from retrolight.render3d.raster import rasterise
from training.solids import (
    SOLIDS,
    beast,
    blocks,
    figure,
    heap,
    house,
    random_colors,
    shelves,
    taper,
    tree,
)

# The longer side in pixels, and its share. A large sprite costs as much as dozens of small ones.
_SIZES = {
    (7, 12): 0.07,
    (12, 20): 0.24,
    (20, 34): 0.35,
    (34, 52): 0.24,
    (52, 100): 0.09,
    (100, 220): 0.01,
}
_YAWS = (0.25, 0.1, 0.1, 0.03, 0.12, 0.12, 0.17, 0.11)
_PITCHES = (0.35, 0.22, 0.26, 0.1, 0.05, 0.02)
_ANIMATED = 6  # an animated model is rendered this many times as often as a still one
_FEWEST_PIXELS = 12


class View(NamedTuple):
    """An unlit render, with three empty pixels on every side."""

    color: Colors
    normals: NDArray[np.float16]
    depth: NDArray[np.float16]
    body: Mask
    rotation: Floats
    """Turns the model's directions into the viewer's."""


def model_views(model: Model, count: int, rng: Generator) -> Iterator[View]:
    """A model in random poses and from random sides, now as it was made and now rounded off."""
    names = sorted(model.animations)
    rounded = cache(lambda: model.smooth(75))
    for _ in range(count * (_ANIMATED if names else 1)):
        size = _size(rng)
        version = rounded() if rng.random() < (0.15 if size < 52 else 0.5) else model
        name = str(rng.choice(names)) if names and rng.random() < 0.85 else None
        mesh = version.pose(name, rng.uniform(0, model.duration(name)) if name else 0)
        mesh = _painted(mesh, rng) if _is_blank(mesh) else mesh
        yield from _render(_varied(mesh, rng), size, *_angles(size, bool(names), rng), rng)


def solid_views(count: int, rng: Generator) -> Iterator[View]:
    """Things built in code, each from one random side."""
    for _ in range(count):
        size, maker = _size(rng), list(SOLIDS)[rng.choice(len(SOLIDS), p=list(SOLIDS.values()))]
        yaw, pitch = _angles(size, maker in (figure, beast, tree), rng)
        if maker is blocks and rng.random() < 0.8:
            yaw, pitch = rng.choice([-45, 45]), 30
        elif maker in (house, shelves) and rng.random() < 0.5:
            yaw, pitch = rng.choice([0, 0, 90 * (maker is house)]), rng.choice([0, 0, 25, 40])
        soft = maker in (figure, beast, heap) and rng.random() < 0.4
        yield from _render(maker(rng), size, yaw, pitch, rng, blur=soft * rng.uniform(0, size / 60))


def _size(rng: Generator) -> int:
    low, high = list(_SIZES)[rng.choice(len(_SIZES), p=list(_SIZES.values()))]
    return round(low * (high / low) ** rng.random())


def _angles(size: int, alive: bool, rng: Generator) -> tuple[float, float]:
    """A yaw and a pitch, most often those that games use."""
    yaws = [0, 90, -90, 180, 45, -45, rng.normal(0, 35), rng.uniform(0, 360)]
    pitches = [0, rng.uniform(5, 25), 30, rng.uniform(25, 45), rng.uniform(45, 65), 90]
    # Artists draw characters from eye level, even in a world seen from above.
    level = alive and rng.random() < (0.35 if size < 52 else 0.7)
    yaw, pitch = rng.choice(yaws, p=_YAWS), 0 if level else rng.choice(pitches, p=_PITCHES)
    isometric = abs(yaw) == 45 and not alive and rng.random() < 0.5
    return yaw, 30 if isometric else pitch


def _render(
    mesh: Mesh, size: int, yaw: float, pitch: float, rng: Generator, blur: float = 0
) -> Iterator[View]:
    """One view, or none if too little shows. `blur` lets the parts flow into each other."""
    fine = 3 if size < 26 else 2 if size < 70 else 1
    camera = _camera(mesh, size, fine, yaw, pitch, rng)
    layers = rasterise(mesh, camera, thin=False)

    def total(plane: np.ndarray) -> np.ndarray:
        return sum(plane[y::fine, x::fine] for y in range(fine) for x in range(fine))

    covered = layers.coverage.astype(np.float32)
    count = total(covered)
    body = count >= fine * fine * rng.uniform(0.3, 0.55)
    if body.sum() < _FEWEST_PIXELS:
        return
    count = np.maximum(count, 1)
    normals = ndimage.gaussian_filter(total(layers.normals * covered[..., None]), blur, axes=(0, 1))
    color = total(layers.pixels[..., :3] * covered[..., None]) / count[..., None]
    if rng.random() < 0.65:  # one sample a pixel keeps the edges between colours crisp
        middle = layers.pixels[fine // 2 :: fine, fine // 2 :: fine]
        color = np.where(middle[..., 3:] > 0, middle[..., :3], color)
    depth = total(layers.depth) / (count * fine)
    normals, depth = unit(normals * body[..., None]).astype(np.float16), depth.astype(np.float16)
    yield View(color.astype(np.uint8), normals, depth, body, camera.rotation)


def _is_blank(mesh: Mesh) -> bool:
    textured = any(material.texture for material in mesh.materials)
    return not textured and bool((mesh.colors == mesh.colors[0]).all())


def _painted(mesh: Mesh, rng: Generator) -> Mesh:
    """A model that came without colours, with one of a few for each of its separate parts."""
    point = np.unique(mesh.positions, axis=0, return_inverse=True)[1].ravel()
    corners = point[mesh.triangles]
    edges = corners[:, :2].ravel(), corners[:, 1:].ravel()
    graph = sparse.coo_array((np.ones(len(edges[0])), edges), (len(point), len(point)))
    part = sparse.csgraph.connected_components(graph, directed=False)[1][point]
    # Parts with as many vertices are most often copies, such as legs, and share a colour.
    kind = np.unique(np.bincount(part), return_inverse=True)[1][part]
    few = linear(random_colors(rng, int(rng.integers(2, 5))))
    colors = few[rng.integers(len(few), size=kind.max() + 1)][kind]
    return replace(mesh, colors=np.insert(colors, 3, 1, axis=1))


def _varied(mesh: Mesh, rng: Generator) -> Mesh:
    """Stretched, tapered and now and then tipped over, so that no model can be learnt by heart."""
    points = mesh.positions - (mesh.positions.min(axis=0) + mesh.positions.max(axis=0)) / 2
    mesh = replace(mesh, positions=points)
    if rng.random() < 0.2:
        mesh = taper(mesh, rng.uniform(-0.35, 0.35) / max(points[:, 1].max(), 1e-6))
    turn = rng.choice([0, 0, 90, -90, 180, rng.normal(0, 30)], 3) * (rng.random() < 0.1)
    return move(mesh, turn=turn, scale=np.exp(rng.normal(0, 0.14, 3)))


def _camera(mesh: Mesh, size: int, fine: int, yaw: float, pitch: float, rng: Generator) -> Camera:
    """A frame that hugs the mesh, with three pixels to spare, in samples of 1 / `fine` pixel."""
    seen = Camera((1, 1), 1, (0, 0), yaw=yaw, pitch=pitch).project(mesh.positions)[:2]
    low, extent = seen.min(axis=1), np.ptp(seen, axis=1)
    scale = float(size / extent.max())
    room = np.ceil(extent * scale + 0.01)
    slack = (room - extent * scale) * (0.5 if rng.random() < 0.6 else rng.random(), rng.random())
    width, height = ((room + 6) * fine).astype(int).tolist()
    x, y = ((3 + slack - low * scale) * fine).tolist()
    return Camera((width, height), scale * fine, (x, y), yaw=yaw, pitch=pitch)
