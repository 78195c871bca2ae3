"""Keyframes to matrices, as section 3.11 and appendix C of the glTF 2.0 specification have it."""

from collections.abc import Sequence

import numpy as np

from retrolight.arrays import Floats
from retrolight.formats.model.scene import SceneNode, Track
from retrolight.render3d.mesh import unit


def sample(track: Track, time: float) -> Floats:
    """A track's value at a time. Before its first key and after its last it holds still.

    >>> rise = Track(0, "translation", np.float32([0, 2]), np.float32([[0, 0, 0], [0, 8, 0]]))
    >>> sample(rise, 0.5), sample(rise._replace(interpolation="STEP"), 0.5)
    (array([0., 2., 0.], dtype=float32), array([0., 0., 0.], dtype=float32))
    """
    spline = track.interpolation == "CUBICSPLINE"
    values = track.values[:, 1] if spline else track.values
    key = int(track.times.searchsorted(time + 1e-6, "right")) - 1  # keys are only float32
    before: Floats = values[max(key, 0)]
    if not 0 <= key < len(values) - 1 or track.interpolation == "STEP":
        return before
    after: Floats = values[key + 1]
    span = float(track.times[key + 1] - track.times[key])
    t = (time - float(track.times[key])) / max(span, 1e-9)
    # Each form adds a change to `before`, so a value that is held stays the same to the last bit.
    if spline:
        leaving, arriving = track.values[key, 2], track.values[key + 1, 0]
        bend: Floats = span * t * (1 - t) * ((1 - t) * leaving - t * arriving)
        return before + t * t * (3 - 2 * t) * (after - before) + bend
    if track.field == "rotation":
        cosine = float(before @ after)
        after = -after if cosine < 0 else after  # the short way round
        if abs(cosine) < 0.9999:
            arc = np.arccos(abs(cosine))
            # Normalised later, this is spherical interpolation.
            t = float(np.sin(t * arc) / (np.sin(t * arc) + np.sin((1 - t) * arc)))
    return before + t * (after - before)


def posed(nodes: Sequence[SceneNode], tracks: Sequence[Track], time: float) -> list[SceneNode]:
    """The nodes with an animation's values at a given time."""
    moved = list(nodes)
    for track in tracks:
        moved[track.node] = moved[track.node]._replace(**{track.field: sample(track, time)})  # type: ignore[arg-type]
    return moved


def world_matrices(nodes: Sequence[SceneNode]) -> Floats:
    """(nodes, 4, 4): what takes each node's points to the model's.

    >>> arm = [SceneNode(rotation=(0, 0, 1, 0)), SceneNode(parent=0, translation=(2, 0, 0))]
    >>> world_matrices(arm)[1, :3, 3]
    array([-2.,  0.,  0.], dtype=float32)
    """
    x, y, z, w = unit(np.array([node.rotation for node in nodes], np.float32)).T
    half = [
        [-y * y - z * z, x * y - z * w, x * z + y * w],
        [x * y + z * w, -x * x - z * z, y * z - x * w],
        [x * z - y * w, y * z + x * w, -x * x - y * y],
    ]
    matrices = np.tile(np.eye(4, dtype=np.float32), (len(nodes), 1, 1))
    matrices[:, :3, :3] += 2 * np.array(half).transpose(2, 0, 1)
    matrices[:, :3, :3] *= np.array([node.scale for node in nodes], np.float32)[:, None]
    matrices[:, :3, 3] = np.array([node.translation for node in nodes])
    for place, node in enumerate(nodes):
        local = matrices[place] if node.matrix is None else node.matrix
        matrices[place] = local if node.parent < 0 else matrices[node.parent] @ local
    return matrices
