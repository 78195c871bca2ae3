"""Pose a model or build a solid, and render it small, with its true normals."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from retrolight.arrays import Colors, Mask, Normals, Plane
from retrolight.formats.model.scene import Mesh
from retrolight.normals.inflate import inflate
from retrolight.render3d.camera import Camera
from retrolight.render3d.mesh import move, unit
from retrolight.render3d.model import Model
from retrolight.render3d.raster import rasterise
from training.solids import SOLIDS, beast, figure, taper

# The longer side in pixels, and its share. A large sprite costs as much as dozens of small ones.
_SIZES = {(6, 13): 0.07, (13, 34): 0.6, (34, 52): 0.25, (52, 100): 0.075, (100, 256): 0.005}
_BUILT = 0.4  # the share of views that show a solid built in code
_POSES = 24  # kept for each animated model
_RIM = 0.94  # how far an outline's normal leans outward


class View(NamedTuple):
    """An unlit render. Its outermost pixels are empty."""

    color: Colors
    normals: Normals
    depth: Plane
    body: Mask
    inside: Mask
    """The body, and the pixels kept for an outline around it, if any."""
    height: Plane
    """Of `inside`, inflated."""


def poses(model: Model, rng: Generator) -> list[Mesh]:
    """A model at rest and at random moments, each both as it was made and rounded off."""
    names = sorted(model.animations)
    moments = [(None, 0.0)] * (_POSES // 6 if names else 1)
    for name in rng.choice(names, _POSES) if names else ():
        moments.append((str(name), rng.uniform(0, model.duration(name))))
    rounded = model.smooth(75)
    return [version.pose(*moment) for moment in moments for version in (model, rounded)]


def view(models: Sequence[Sequence[Mesh]], rng: Generator) -> View:
    """One random thing from one random side. With no models, it is always a solid."""
    low, high = list(_SIZES)[rng.choice(len(_SIZES), p=list(_SIZES.values()))]
    size = round(low * (high / low) ** rng.random())
    built = rng.random() < (_BUILT if size < 52 else 0.55) or not models
    if built:
        maker = list(SOLIDS)[rng.choice(len(SOLIDS), p=list(SOLIDS.values()))]
        maker = figure if size >= 52 and rng.random() < 0.25 else maker
        mesh, alive = maker(rng), maker in (figure, beast)
    else:
        versions = models[rng.integers(len(models))]
        rounded = rng.random() < (0.15 if size < 52 else 0.6)
        mesh = _varied(versions[2 * rng.integers(len(versions) // 2) + rounded], rng)
        alive = len(versions) > 2
    yaw = rng.choice([0, 90, -90, 180, 45, -45, rng.normal(0, 35), rng.uniform(0, 360)], p=_YAWS)
    pitch = rng.choice([0, rng.uniform(5, 25), 30, rng.uniform(25, 45), rng.uniform(45, 65)], p=_UP)
    if alive and rng.random() < (0.3 if size < 52 else 0.75):
        pitch = 0  # artists draw characters from eye level, even in a world seen from above
    fine = 3 if size < 26 else 2 if size < 70 else 1
    layers = rasterise(mesh, _camera(mesh, size, fine, yaw, pitch, rng), thin=False)

    def total(plane: np.ndarray) -> np.ndarray:
        return sum(plane[y::fine, x::fine] for y in range(fine) for x in range(fine))

    covered = layers.coverage.astype(np.float32)
    count = total(covered)
    body = count >= fine * fine * rng.uniform(0.3, 0.55)
    if body.sum() < 12:
        return view(models, rng)
    count = np.maximum(count, 1)
    normals = total(layers.normals * covered[..., None])
    if size >= 52 or (built and rng.random() < 0.3):  # so that parts flow into each other
        normals = ndimage.gaussian_filter(normals, rng.uniform(0, size / 70), axes=(0, 1))
    color = total(layers.pixels[..., :3] * covered[..., None]) / count[..., None]
    if rng.random() < 0.6:  # one sample a pixel keeps the edges between colours crisp
        middle = layers.pixels[fine // 2 :: fine, fine // 2 :: fine]
        color = np.where(middle[..., 3:] > 0, middle[..., :3], color)
    inside, normals = body, unit(normals)
    if rng.random() < 0.45:
        pen, thick = np.ones((3, 3)) if rng.random() < 0.15 else None, 0.08 if size < 52 else 0.4
        inside = ndimage.binary_dilation(body, pen, iterations=1 + (rng.random() < thick))
        normals = np.where(body[..., None], normals, _outward(body))
    depth = total(layers.depth) / (count * fine)
    return View(color.astype(np.uint8), normals, depth, body, inside, inflate(inside))


_YAWS = (0.24, 0.12, 0.12, 0.04, 0.08, 0.08, 0.18, 0.14)
_UP = (0.36, 0.18, 0.2, 0.17, 0.09)


def _varied(mesh: Mesh, rng: Generator) -> Mesh:
    """Stretched, tapered and now and then tipped over, so that no model can be learnt by heart."""
    points = mesh.positions - (mesh.positions.min(axis=0) + mesh.positions.max(axis=0)) / 2
    mesh = replace(mesh, positions=points)
    if rng.random() < 0.4:
        mesh = taper(mesh, rng.uniform(-0.35, 0.35) / max(points[:, 1].max(), 1e-6))
    turn = rng.choice([0, 0, 90, -90, 180, rng.normal(0, 30)], 3) * (rng.random() < 0.15)
    return move(mesh, turn=turn, scale=np.exp(rng.normal(0, 0.18, 3)))


def _camera(mesh: Mesh, size: int, fine: int, yaw: float, pitch: float, rng: Generator) -> Camera:
    """A frame that hugs the mesh, with three pixels to spare, in samples of 1 / `fine` pixel."""
    seen = Camera((0, 0), 1, (0, 0), yaw=yaw, pitch=pitch).project(mesh.positions)[:2]
    low, extent = seen.min(axis=1), np.ptp(seen, axis=1)
    scale = float(size / extent.max())
    room = np.ceil(extent * scale + 0.01)
    slack = (room - extent * scale) * (0.5 if rng.random() < 0.6 else rng.random(), rng.random())
    width, height = ((room + 6) * fine).astype(int).tolist()
    x, y = ((3 + slack - low * scale) * fine).tolist()
    return Camera((width, height), scale * fine, (x, y), yaw=yaw, pitch=pitch)


def _outward(body: Mask) -> Normals:
    """An outline is the very edge of a shape, so it faces away from it."""
    down, right = np.gradient(ndimage.gaussian_filter(body.astype(np.float32), 1, mode="constant"))
    lean = _RIM * unit(np.stack([-right, down], axis=-1))
    return np.dstack([lean, np.sqrt(1 - (lean * lean).sum(axis=-1))])
