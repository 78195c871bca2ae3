"""Build meshes in code: from arrays, by moving them, and by joining them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from retrolight import limits
from retrolight.arrays import Floats, Ints
from retrolight.colour.parse import ColorLike, rgb
from retrolight.formats.model.scene import Mesh, linear, make_mesh
from retrolight.render3d import arguments


def build(
    positions: ArrayLike,
    triangles: ArrayLike,
    color: "ColorLike | ArrayLike" = (200, 200, 200),
    normals: ArrayLike = 0,
) -> Mesh:
    """A mesh from its vertices and triangles.

    Args:
        positions: An (x, y, z) for each vertex, with y up.
        triangles: Three vertex numbers for each triangle, anticlockwise as seen from outside.
        color: One colour, or an (r, g, b) from 0 to 255 for each vertex.
        normals: An (x, y, z) for each vertex. Without them, each triangle is flat.

    >>> build([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)], color=(255, 0, 0))
    <Mesh of 1 triangles>
    """
    points = arguments.rows("positions", positions, 3)
    if (arguments.rows("triangles", triangles, 3) % 1).any():
        raise limits.refusal("triangles", "whole numbers of vertices", triangles)
    colors = rgb(color) if isinstance(color, str | int) else color
    light = linear(arguments.rows("color", colors, 3, 4, single=True))[..., :3]
    flat = isinstance(normals, int) and not normals
    facing = arguments.rows("normals", (0, 0, 0) if flat else normals, 3, single=True)
    for name, values in ("color", light), ("normals", facing):
        if values.ndim == 2 and len(values) not in (1, len(points)):
            raise limits.refusal(f"the length of {name}", f"{len(points)}", len(values))
    return make_mesh(points, triangles, facing, np.insert(light, 3, 1, axis=-1))


def join(meshes: Iterable[Mesh]) -> Mesh:
    """Several meshes as one.

    Args:
        meshes: The meshes, each with its own colours and materials.

    >>> corner = build(np.eye(3), [(0, 1, 2)])
    >>> join([corner, move(corner, to=(2, 0, 0))])
    <Mesh of 2 triangles>
    """
    meshes = limits.several(arguments.mesh)("meshes", meshes)
    if not meshes:
        raise limits.refusal("meshes", "at least one mesh", [])
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes[:-1])])
    materials = tuple(dict.fromkeys(each for mesh in meshes for each in mesh.materials))
    places = {material: place for place, material in enumerate(materials)}
    return Mesh(
        np.concatenate([mesh.positions for mesh in meshes]),
        np.concatenate([m.triangles + start for m, start in zip(meshes, starts, strict=True)]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.colors for mesh in meshes]),
        np.concatenate([mesh.uv for mesh in meshes]),
        materials,
        np.concatenate([np.take([places[e] for e in m.materials], m.material) for m in meshes]),
    )


def move(mesh: Mesh, to: ArrayLike = 0, turn: ArrayLike = 0, scale: ArrayLike = 1) -> Mesh:
    """Scale a mesh, turn it, and then shift it.

    Args:
        mesh: The mesh, which is not changed.
        to: The shift along x, y and z.
        turn: Degrees anticlockwise about x, y and z, in that order.
        scale: One factor, or one for each axis. A negative factor mirrors.

    >>> corner = build(np.eye(3), [(0, 1, 2)])
    >>> move(corner, to=(5, 0, 0), turn=(0, 0, 90)).positions[0].round()
    array([5., 1., 0.], dtype=float32)
    """
    arguments.mesh("mesh", mesh)
    to, turn = arguments.triple("to", to), arguments.triple("turn", turn)
    scale = arguments.triple("scale", scale)
    matrix = np.eye(4, dtype=np.float32)
    matrix[:3, :3] = rotation(*turn) * np.asarray(scale)
    matrix[:3, 3] = to
    positions, normals = transform(mesh.positions, mesh.normals, matrix)
    triangles = mesh.triangles[:, :: -1 if np.linalg.det(matrix) < 0 else 1]
    return replace(mesh, positions=positions, normals=normals, triangles=triangles)


def rotation(x: float = 0, y: float = 0, z: float = 0) -> Floats:
    """The matrix that turns anticlockwise about x, then y, then z, in degrees."""
    angles = np.radians([x, y, z])
    (cx, cy, cz), (sx, sy, sz) = np.cos(angles).round(12), np.sin(angles).round(12)
    about_x = np.array([[1, 0, 0], [0, cx, -sx], [0, sx, cx]])
    about_y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    about_z = np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]])
    return np.asarray(about_z @ about_y @ about_x, np.float32)


def transform(positions: Floats, normals: Floats, matrix: Floats) -> tuple[Floats, Floats]:
    """Positions and normals under one affine matrix, or under one for each vertex."""
    x, y, z, shift = (matrix[..., :3, column] for column in range(4))
    # The cofactors are the inverse transpose times the determinant, and exist at scale 0 too.
    yz, zx, xy = cross(y, z), cross(z, x), cross(x, y)
    side = np.where((x * yz).sum(axis=-1, keepdims=True) < 0, np.float32(-1), np.float32(1))
    moved = positions[:, :1] * x + positions[:, 1:2] * y + positions[:, 2:] * z + shift
    turned = normals[:, :1] * yz + normals[:, 1:2] * zx + normals[:, 2:] * xy
    return moved, unit(turned * side)


def cross(a: Floats, b: Floats) -> Floats:
    """`np.cross`, without its cost for each call."""
    result = np.empty(a.shape, np.float32)
    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        result[..., i] = a[..., j] * b[..., k] - a[..., k] * b[..., j]
    return result


def unit(vectors: Floats) -> Floats:
    """Vectors of length 1. Those with no length stay zero."""
    length = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(length, np.float32(1e-30)))


def smooth(mesh: Mesh, crease: float = 40) -> Mesh:
    """The mesh with new normals that round off its gentle folds.

    Args:
        mesh: The mesh, which is not changed.
        crease: Folds of this many degrees or more stay sharp.

    >>> roof = build([(0, 0, 1), (0, 1, 1), (-1, 0, 0), (1, 0, 0)], [(0, 1, 2), (1, 0, 3)])
    >>> (smooth(roof, crease=100).normals[0].round(2) + 0).tolist()
    [0.0, 0.0, 1.0]
    """
    return smooth_vertices(arguments.mesh("mesh", mesh), crease)[0]


def smooth_vertices(mesh: Mesh, crease: float) -> tuple[Mesh, Ints]:
    """`smooth`, and for each new vertex the old one that it came from."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and most models have normals

    crease = arguments.crease("crease", crease)
    points = mesh.positions[mesh.triangles]
    sides = unit(np.roll(points, -1, axis=1) - points)
    facing = unit(cross(sides[:, 0], sides[:, 1]))
    angle = np.arccos((-sides * np.roll(sides, 1, axis=1)).sum(axis=-1).clip(-1, 1))

    # Files repeat a vertex wherever a colour or a texture changes, so match them by position.
    grid = np.rint(mesh.positions * (1e6 / max(np.abs(mesh.positions).max(initial=0), 1e-20)))
    cell = (grid.astype(np.int64) + (1 << 20)) @ [1, 1 << 21, 1 << 42]
    place = np.unique(cell, return_inverse=True)[1][mesh.triangles].ravel()
    start = np.arange(len(place))
    end = np.roll(start.reshape(-1, 3), -1, axis=1).ravel()
    low, high = np.where(place[start] < place[end], (start, end), (end, start))
    edge = place[low] * len(cell) + place[high]
    order = edge.argsort(kind="stable")
    order = order[facing[order // 3].any(axis=1)]
    this, that = order[:-1], order[1:]
    fold = (facing[this // 3] * facing[that // 3]).sum(axis=1)
    soft = (edge[this] == edge[that]) & (fold > np.cos(np.radians(crease)))

    # Corners that meet across soft edges share one normal, weighted by their angles.
    links = np.hstack([(ends[this[soft]], ends[that[soft]]) for ends in (low, high)])
    graph = coo_array((np.ones(links.shape[1], bool), tuple(links)), (len(place),) * 2)
    count, fan = csgraph.connected_components(graph, directed=False)
    shares = (facing[:, None] * angle[..., None]).reshape(-1, 3)
    normals = unit(np.column_stack([np.bincount(fan, axis) for axis in shares.T]).astype("f4"))
    pairs, triangles = np.unique(mesh.triangles.ravel() * count + fan, return_inverse=True)
    old, fans = np.divmod(pairs, count)
    kept = {name: getattr(mesh, name)[old] for name in ("positions", "colors", "uv")}
    return replace(mesh, triangles=triangles.reshape(-1, 3), normals=normals[fans], **kept), old
