"""What to film and from where. The command line and `render` take these by the same names."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from retrolight import faces as face_codes
from retrolight.errors import RetrolightError
from retrolight.formats.model.scene import Mesh, Part
from retrolight.limits import check_choice, check_range
from retrolight.render3d.camera import VIEWS
from retrolight.render3d.clips import Clip, clips
from retrolight.render3d.model import Model

Subject: TypeAlias = str | os.PathLike[str] | Model | Mesh | Mapping[str, Sequence[Mesh]]
"""A file, a model, one mesh, or animations by name with a mesh for each frame."""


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
        for name, known in {"view": VIEWS, "up": ("y", "z"), "faces": face_codes.COUNTS}.items():
            check_choice(name, getattr(self, name), known)
        for name, low, high in (("angles", 1, 360), ("fps", 0.1, 120), ("smooth", 0, 180)):
            if (value := getattr(self, name)) is not None:
                check_range(name, value, low, high)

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
        """The model, ready to film, and its clips. A still has one clip with no name."""
        if isinstance(subject, Mapping):
            if not subject or not all(subject.values()):
                raise RetrolightError("give at least one animation, with a mesh for each frame")
            films = {
                name: [self.stage(mesh)[0] for mesh in meshes] for name, meshes in subject.items()
            }
            poses = {name: [each.pose() for each in film] for name, film in films.items()}
            first = next(iter(films.values()))[0]
            return first, [Clip(name, len(own), own.__getitem__) for name, own in poses.items()]
        if isinstance(subject, Mesh):
            subject = Model((Part(subject),))
        model = subject if isinstance(subject, Model) else Model.load(subject)
        model = model.hide(*_several(self.hide))
        model = model if self.smooth is None else model.smooth(self.smooth)
        model = model.z_up() if self.up == "z" else model
        if self.animation:
            return model, clips(model, _several(self.animation), self.fps, self.in_place)
        return model, [Clip("", 1, [model.pose()].__getitem__)]


def _several(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
