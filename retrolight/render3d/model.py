"""A model from a file: its parts, its animations, and the mesh that it makes in any pose."""

import os
import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from importlib import import_module

import numpy as np

from retrolight import limits
from retrolight.arrays import Floats
from retrolight.errors import RetrolightError
from retrolight.formats.art.readers import MODELS
from retrolight.formats.model.scene import Mesh, Part, Scene
from retrolight.render3d import arguments
from retrolight.render3d.animation import posed, world_matrices
from retrolight.render3d.mesh import join, rotation, smooth_vertices, transform


@dataclass(frozen=True, eq=False, repr=False)
class Model(Scene):
    """A model that can be posed. It never changes: `hide`, `smooth` and `z_up` return another.

    >>> knight = Model.load("knight.glb").hide("*Shield")  # doctest: +SKIP
    >>> mesh = knight.pose("Walk", time=0.3)  # doctest: +SKIP
    """

    turn: tuple[float, float, float] = (0, 0, 0)
    """Degrees about x, y and z by which the whole model is turned."""

    def __post_init__(self) -> None:
        if not any(len(part.mesh.triangles) for part in self.parts):
            raise RetrolightError(f"{self.name} has no triangles to draw; export it as a mesh")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        """Read a model's file.

        Args:
            path: A glTF, GLB, OBJ, PLY or STL file.
        """
        path = arguments.path("path", path)
        if (reader := MODELS.get(path.suffix.lower())) is None:
            raise RetrolightError(
                f"{path} is not a model that retrolight reads; export one of {', '.join(MODELS)}"
            )
        model = cls(**vars(import_module(f"retrolight.formats.model.{reader}").read(path)))
        # glTF says that no normals means flat. The other formats leave it to the reader.
        bare = reader != "gltf" and not any(part.mesh.normals.any() for part in model.parts)
        return model.smooth() if bare else model

    def __repr__(self) -> str:
        return f"<Model of {len(self.parts)} parts and {len(self.animations)} animations>"

    @property
    def part_names(self) -> list[str]:
        """The first name of each part. `hide` also takes materials, and the nodes above a part."""
        return list(dict.fromkeys(name for part in self.parts for name in self._names(part)[:1]))

    def hide(self, *patterns: str) -> "Model":
        """The model without some of its parts.

        Args:
            *patterns: Names of nodes, meshes or materials. Case is ignored, and `*` stands for
                anything.
        """
        names = [[name.lower() for name in self._names(part)] for part in self.parts]
        hidden = np.zeros(len(self.parts), bool)
        for pattern in patterns:
            wanted = limits.instance(str, "a name")("each part to hide", pattern).lower()
            hits = [wanted in own or any(fnmatchcase(n, wanted) for n in own) for own in names]
            if not any(hits):
                known = ", ".join(self.part_names) or "none with a name"
                raise RetrolightError(f"{self.name} has no part {pattern!r}; it has {known}")
            hidden |= hits
        if hidden.all():
            raise RetrolightError(f"that hides all of {self.name}; hide less")
        return replace(self, parts=tuple(self.parts[n] for n in np.flatnonzero(~hidden)))

    def smooth(self, crease: float = 40) -> "Model":
        """The model with new normals that round off its gentle folds.

        Args:
            crease: Folds of this many degrees or more stay sharp.
        """

        def smoothed(part: Part) -> Part:
            mesh, old = smooth_vertices(part.mesh, crease)
            skin, morphs = part.skin, None if part.morphs is None else part.morphs[old]
            skin = skin and skin._replace(joints=skin.joints[old], weights=skin.weights[old])
            return part._replace(mesh=mesh, skin=skin, morphs=morphs)

        return replace(self, parts=tuple(map(smoothed, self.parts)))

    def z_up(self) -> "Model":
        """Stood upright, if it was made with z up, as in CAD and 3D printing."""
        return replace(self, turn=(-90, 0, 0))

    @cached_property
    def short_names(self) -> dict[str, str]:
        """Each animation's name without what exporters put first: `Rig|Rat_Run` is `Run`."""
        ends = [name.rpartition("|")[2] for name in self.animations]
        first = "".join(ends[:1]).partition("_")[0] + "_"
        shared = len(first) * (len(ends) > 1 and all(end.startswith(first) for end in ends))
        short = [end[shared:] for end in ends]
        distinct = all(short) and len(set(short)) == len(short)
        return dict(zip(self.animations, short if distinct else self.animations, strict=True))

    def animation(self, name: str) -> str:
        """The full name of an animation.

        Args:
            name: Its full or short name, in any case. Failing those, a bare verb finds its first
                take: `Walk` finds `Walking_A`, and never `Walking_Backwards`.
        """
        if limits.instance(str, "a name")("animation", name) in self.animations:
            return name
        for full, short in self.short_names.items():
            if name.lower() in (full.lower(), full.lower().rpartition("|")[2], short.lower()):
                return full
        verb, stem = re.escape(name), re.escape(name.removesuffix("e"))
        doubled = f"(?:{re.escape(name[-1:])})?"  # Running
        take = re.compile(rf"(?i)({verb}|{stem}{doubled}ing)([ ._-][a-z]|[ ._-]?\d+)?")
        if takes := [full for full, short in self.short_names.items() if take.fullmatch(short)]:
            return min(takes)
        known = self.short_names.values()
        alike = ", ".join(short for short in known if short.lower().startswith(name.lower()))
        hint = f"did you mean {alike}?" if alike else f"it has {', '.join(known) or 'none'}"
        raise RetrolightError(f"{self.name} has no animation {name!r}; {hint}")

    def duration(self, animation: str) -> float:
        """Seconds from an animation's first key to its last.

        Args:
            animation: Its name, as `Model.animation` takes it.
        """
        start, end = self._span(animation)
        return end - start

    def pose(self, animation: str | None = None, time: float = 0) -> Mesh:
        """The whole model as one mesh.

        Args:
            animation: Its name, or None for the pose at rest.
            time: Seconds into the animation.
        """
        nodes, time = list(self.nodes), arguments.number("time", time)
        with np.errstate(all="ignore"):
            if animation is not None:
                tracks = self.animations[self.animation(animation)]
                nodes = posed(nodes, tracks, self._span(animation)[0] + time)
            world = world_matrices(nodes)
            world[:, :3] = rotation(*self.turn) @ world[:, :3]
            moved = [_deform(part, world, nodes[part.node].weights) for part in self.parts]
        positions, normals = map(np.concatenate, zip(*moved, strict=True))
        if not np.abs(positions).max() < 1e12 or not np.isfinite(normals).all():
            raise RetrolightError(f"{self.name} moves a part out of all range; export it again")
        return replace(self._whole, positions=positions, normals=normals)

    @cached_property
    def _whole(self) -> Mesh:
        """What no pose changes. A node that mirrors its part also reverses the winding."""
        mirrors = np.linalg.det(world_matrices(self.nodes)) < 0
        return join(
            replace(part.mesh, triangles=part.mesh.triangles[:, ::-1])
            if mirrors[part.node]
            else part.mesh
            for part in self.parts
        )

    def _span(self, animation: str) -> tuple[float, float]:
        tracks = self.animations[self.animation(animation)]
        start = min((float(track.times[0]) for track in tracks), default=0)
        return start, max((float(track.times[-1]) for track in tracks), default=0)

    def _names(self, part: Part) -> list[str]:
        line = [self.nodes[part.node]]
        while line[-1].parent >= 0:
            line.append(self.nodes[line[-1].parent])
        names = [line[0].name, *part.names, *(node.name for node in line[1:])]
        return [name for name in names if name]


def _deform(part: Part, world: Floats, weights: object) -> tuple[Floats, Floats]:
    """A part's positions and normals: morph, then follow the joints or else its own node."""
    positions, normals, matrix = part.mesh.positions, part.mesh.normals, world[part.node]
    if part.morphs is not None:
        change = part.morphs @ np.asarray(weights, np.float32)
        positions, normals = positions + change[:, :3], normals + change[:, 3:]
    if skin := part.skin:
        joints = (world[skin.nodes] @ skin.inverse_binds)[:, :3].reshape(-1, 12)
        matrix = (skin.weights[:, None] @ joints.take(skin.joints, axis=0)).reshape(-1, 3, 4)
    return transform(positions, normals, matrix)
