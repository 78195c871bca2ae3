"""What to render and from where. The command line and `render` take these by the same names."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from retrolight import faces as face_codes
from retrolight import limits
from retrolight.errors import RetrolightError
from retrolight.formats.model.scene import Mesh, Part
from retrolight.render3d import arguments
from retrolight.render3d.camera import VIEWS, frame_size
from retrolight.render3d.clips import Clip, clips
from retrolight.render3d.model import Model

Subject: TypeAlias = str | os.PathLike[str] | Model | Mesh | Mapping[str, Sequence[Mesh]]
"""A file, a model, one mesh, or animations by name with a mesh for each frame."""

_CHECKS: dict[str, limits.Check[Any]] = {
    "view": limits.one_of(VIEWS),
    "yaw": limits.optional(arguments.number),
    "pitch": limits.optional(arguments.number),
    "angles": limits.whole(1, 360),
    "scale": limits.optional(arguments.number),
    "fps": limits.between(0.1, 120),
    "in_place": limits.flag,
    "smooth": limits.optional(arguments.crease),
    "up": limits.one_of(("y", "z")),
    "thin": limits.flag,
    "faces": limits.one_of(face_codes.COUNTS),
}


@dataclass(frozen=True)
class SheetOptions:
    """The frames of a sheet: their size, their angles and their poses."""

    size: int | tuple[int, int] = 48
    view: str = "three-quarter"
    yaw: float | None = None
    pitch: float | None = None
    angles: int = 1
    scale: float | None = None
    """Pixels for one unit of the model. `None` fills the frame."""
    animation: str | Sequence[str] = ()
    fps: float = 10
    in_place: bool = False
    """Whether to take out the distance that an animation travels over the ground."""
    hide: str | Sequence[str] = ()
    smooth: float | None = None
    up: str = "y"
    thin: bool = True
    faces: int = 8

    def __post_init__(self) -> None:
        limits.check_fields(self, _CHECKS)
        frame_size(self.size)

    @property
    def yaws(self) -> list[float]:
        """Each angle, in degrees.

        >>> SheetOptions(view="isometric", angles=4).yaws
        [45.0, 135.0, 225.0, 315.0]
        """
        first = VIEWS[self.view][0] if self.yaw is None else self.yaw
        return [(first + 360 * number / self.angles) % 360 for number in range(self.angles)]

    @property
    def tilt(self) -> float:
        """The pitch, or else the view's."""
        return VIEWS[self.view][1] if self.pitch is None else self.pitch

    def stage(self, subject: Subject) -> tuple[Model, list[Clip]]:
        """The model, ready to render, and its clips. A still has one clip with no name."""
        if isinstance(subject, Mapping):
            return self._from_meshes(subject)
        if isinstance(subject, Mesh):
            subject = Model((Part(subject),))
        if not isinstance(subject, Model | str | os.PathLike):
            expected = "a path, a Model, a Mesh, or a dictionary of lists of meshes"
            raise limits.refusal("subject", expected, subject)
        model = subject if isinstance(subject, Model) else Model.load(subject)
        model = model.hide(*arguments.names("hide", self.hide))
        model = model if self.smooth is None else model.smooth(self.smooth)
        model = model.z_up() if self.up == "z" else model
        if names := arguments.names("animation", self.animation):
            return model, clips(model, names, self.fps, self.in_place)
        return model, [Clip("", 1, [model.pose()].__getitem__)]

    def _from_meshes(self, animations: Mapping[str, Sequence[Mesh]]) -> tuple[Model, list[Clip]]:
        models, found = [], []
        for name, meshes in animations.items():
            limits.instance(str, "text")("an animation's name", name)
            frames = limits.several(arguments.mesh)(f"animation {name!r}", meshes)
            own = [self.stage(mesh)[0] for mesh in frames]
            models += own[:1]
            found.append(Clip(name, len(own), [model.pose() for model in own].__getitem__))
        if not found or not all(clip.length for clip in found):
            raise RetrolightError("give at least one animation, with a mesh for each frame")
        return models[0], found
