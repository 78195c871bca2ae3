"""The keyword arguments of `render`, for editors and type checkers.

`SheetOptions` and `Look` hold the defaults and check the values.
"""

from collections.abc import Sequence
from typing import Literal, TypedDict

from retrolight.colour.palette import PaletteLike


class LookOptions(TypedDict, total=False):
    """The fields of `Look`, and `unlit` as a short way to say `shade="unlit"`."""

    shade: Literal["unlit", "smooth", "cel", "two-tone"]
    unlit: bool
    step: float
    cutoff: float
    light: tuple[float, float, float]
    outline: Literal["none", "black", "dark"]
    inner: Literal["none", "black", "dark"]
    color_edge: float
    depth_edge: float
    normal_edge: float
    dither: Literal["bayer2", "bayer4", "bayer8", "noise", "diffusion"] | None
    ramp: "PaletteLike | None"
    palette: "PaletteLike | None"
    colors: int


class RenderOptions(LookOptions, total=False):
    """The options of `render`, which describes each. Use this to type a dictionary of them.

    >>> icon: RenderOptions = {"size": 16, "view": "front", "outline": "black"}
    >>> from retrolight.render3d import render, shapes
    >>> render(shapes.box(), **icon).pixels.shape
    (16, 16, 4)
    """

    size: int | tuple[int, int]
    view: Literal["side", "front", "three-quarter", "isometric", "top"]
    yaw: float | None
    pitch: float | None
    angles: int
    scale: float | None
    animation: str | Sequence[str]
    fps: float
    in_place: bool
    hide: str | Sequence[str]
    smooth: float | None
    up: Literal["y", "z"]
    thin: bool
    faces: Literal[8, 12, 16]
