"""The look of pixel art: shading, lines, then few colours. Every stage can be left out."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from retrolight import limits
from retrolight.arrays import Colors, Mask, Normals, Pixels, Plane, brightness, inside
from retrolight.colour.palette import Palette, PaletteLike
from retrolight.colour.quantise import quantise
from retrolight.render3d import arguments
from retrolight.render3d.lines import edges, grow
from retrolight.render3d.options import LookOptions
from retrolight.render3d.raster import Layers
from retrolight.render3d.tones import DITHERS, Dither, along, shade, snap

SHADES = ("unlit", "smooth", "cel", "two-tone")
LINES = ("none", "black", "dark")

# What a colour is multiplied by, from no light to full light. Shadows lean to blue, as painted.
_TINTS = np.array([(0.62, 0.59, 0.7), (0.81, 0.79, 0.85), (1, 1, 1), (1.18, 1.17, 1.12)])
_INNER, _OUTER = (0.52, 0.48, 0.56), (0.3, 0.26, 0.35)  # the same for dark lines
_CHECKS: dict[str, limits.Check[Any]] = {
    "shade": limits.one_of(SHADES),
    "step": limits.between(0.01, 1),
    "cutoff": limits.between(0, 1),
    "light": limits.several(arguments.number, 3),
    "outline": limits.one_of(LINES),
    "inner": limits.one_of(LINES),
    "color_edge": limits.between(0, 2),
    "depth_edge": limits.between(0, 10_000),
    "normal_edge": limits.between(0, 180),
    "dither": limits.optional(limits.one_of(DITHERS)),
    "colors": limits.whole(0, 256),
}


@dataclass(frozen=True)
class Look:
    """The stages that make a render look drawn. `Look()` changes nothing.

    Args:
        shade: The light that is drawn in: "unlit", "smooth", "cel" or "two-tone".
        step: Cel shading has a band for each floor(N . L / step).
        cutoff: Two-tone shading is lit where N . L is above this.
        light: The direction toward the light: right, up and toward the viewer.
        outline: A line around the shape: "none", "black" or "dark".
        inner: Lines along the edges within the shape, in the same three kinds.
        color_edge: Draw an inner line where colour changes by more than this distance in OKLab.
        depth_edge: Draw one where depth jumps by more than this many pixels.
        normal_edge: Draw one where the surface folds by more than this many degrees.
            For all three, 0 draws none.
        dither: "bayer2", "bayer4", "bayer8", "noise" or "diffusion".
        ramp: A palette whose colours stand for brightness. "1bit" is black and white.
        palette: Use only this palette's colours.
        colors: Without a ramp or a palette, the most colours to keep; 0 keeps all.

    >>> Look(shade="cel", outline="black").banded
    True
    """

    shade: str = "unlit"
    step: float = 0.3
    cutoff: float = 0.4
    light: tuple[float, float, float] = (-0.45, 0.55, 0.7)
    outline: str = "none"
    inner: str = "none"
    color_edge: float = 0
    depth_edge: float = 2.5
    normal_edge: float = 0
    dither: str | None = None
    ramp: "PaletteLike | None" = None
    palette: "PaletteLike | None" = None
    colors: int = 0

    def __post_init__(self) -> None:
        limits.check_fields(self, _CHECKS)
        if not any(self.light):
            raise limits.refusal("light", "a direction such as -1,1,1", self.light)

    def given(self, **options: Unpack[LookOptions]) -> "Look":
        """This look with some options changed, and with the stages on that they need.

        Args:
            **options: Fields of `Look`. A `step` turns cel shading on, a `cutoff` two-tone shading,
                an edge threshold inner lines, and a `dither` with nothing to mix a 1-bit ramp.

        >>> Look().given(cutoff=0.5).shade, Look().given(dither="noise").ramp
        ('two-tone', '1bit')
        """
        changes: dict[str, Any] = dict(options)
        unlit = limits.flag("unlit", changes.pop("unlit", False))
        implied = {"cel": "step" in options, "two-tone": "cutoff" in options}
        shade = "unlit" if unlit else next(filter(implied.get, implied), self.shade)
        asked = replace(replace(self, shade=shade), **changes)
        thresholds = [name for name in changes if name.endswith("_edge")]
        edged = any(getattr(asked, name) for name in thresholds) and "inner" not in changes
        look = replace(asked, inner="dark") if edged and self.inner == "none" else asked
        mixes = look.banded or look.colors or look.swatches is not None
        return replace(look, ramp="1bit") if look.dither and not mixes else look

    @property
    def banded(self) -> bool:
        """Whether the light is cut into bands."""
        return self.shade in ("cel", "two-tone")

    def color_dither(self) -> Dither:
        """The dither for reducing the colours: none if the bands of light were dithered already."""
        return Dither(None if self.banded else self.dither)

    @property
    def files(self) -> tuple[Path, ...]:
        """The files that the palette and the ramp may have come from."""
        return tuple(
            Path(each) for each in (self.palette, self.ramp) if isinstance(each, str | Path)
        )

    @cached_property
    def swatches(self) -> Palette | None:
        """The colours that the result is held to, if any are named."""
        return self._ramp if self.palette is None else Palette.load(self.palette)

    @cached_property
    def gradient(self) -> Colors | None:
        """The ramp's colours from dark to light, on the palette if there is one."""
        if self._ramp is None or self.swatches is None:
            return None
        colors = self.swatches.colors[self.swatches.nearest(self._ramp.colors)]
        return colors[brightness(colors).argsort(kind="stable")]

    @cached_property
    def _ramp(self) -> Palette | None:
        if isinstance(self.ramp, str) and self.ramp == "1bit":
            return Palette.load(["black", "white"])
        return None if self.ramp is None else Palette.load(self.ramp)


DRAWN = Look(shade="cel", outline="dark", inner="dark", colors=24)
"""What `render` starts from."""


def stylise(layers: Layers, look: Look, dither: Dither | None = None) -> Layers:
    """Draw light and lines onto rasterised layers, and reduce their colours.

    Args:
        layers: What `rasterise` returned.
        look: The stages to apply.
        dither: Used by `render` to keep an error-diffusion pattern still between frames.

    >>> from retrolight.render3d import Camera, rasterise, shapes
    >>> cube = rasterise(shapes.box(), Camera.fit(shapes.box(), 4))
    >>> stylise(cube, Look(outline="black")).coverage.astype(int)
    array([[0, 1, 1, 0],
           [1, 1, 1, 1],
           [1, 1, 1, 1],
           [0, 1, 1, 0]])
    """
    limits.instance(Layers, "the Layers that rasterise returns")("layers", layers)
    limits.instance(Look)("look", look)
    limits.optional(limits.instance(Dither, "left out; name a pattern in the Look"))(
        "dither", dither
    )
    dither = dither or Dither(look.dither)
    lines: list[tuple[Mask, str, tuple[float, ...]]] = []
    if look.inner != "none":
        found = edges(layers, look.color_edge, look.depth_edge, look.normal_edge)
        lines.append((found, look.inner, _INNER))
    if look.outline != "none":
        layers, ring = grow(layers)
        lines.append((ring, look.outline, _OUTER))
    covered, base, palette = layers.coverage, layers.pixels[..., :3], look.swatches
    # A picture is dithered once: between bands of light if it has them, or else between colours.
    between_bands = look.banded and look.gradient is None
    first, last = (dither, Dither(None)) if between_bands else (Dither(None), dither)
    colors = base.copy()
    if look.shade != "unlit":
        colors = _tinted(base, bands(_facing(layers.normals, look) * covered, look, first))
    if look.gradient is not None:
        colors = along(colors, look.gradient, covered, last)
    elif palette is not None and look.banded:
        colors = shade(base, colors, palette)
    elif palette is not None:
        colors = snap(colors, palette, covered, last)

    for where, kind, tint in lines:
        colors[where] = _line_colors(base[where], colors[where], look, kind, tint)
    pixels = np.dstack([colors, layers.pixels[..., 3]])
    if look.colors and palette is None:
        pixels = reduced(pixels, fewest(pixels, look.colors), last)
    return layers._replace(pixels=pixels * (pixels[..., 3:] > 0))


def bands(light: Plane, look: Look, dither: Dither) -> Plane:
    """Light from 0 to 1, cut into the look's tones, which run from 0 to 1 too.

    >>> bands(np.float32([[0.2, 0.4, 0.7, 1]]), Look(shade="cel"), Dither(None)) * 3
    array([[0., 1., 2., 3.]], dtype=float32)
    """
    if look.shade == "smooth":
        return light
    if look.shade == "two-tone":
        lit = dither.round(((light - look.cutoff) * 3 + 0.5).clip(0, 1))
        return np.where(lit, np.float32(2 / 3), np.float32(0))
    top = max(math.ceil(1 / look.step - 1e-6) - 1, 1)
    return np.asarray(dither.round(light / look.step - 0.5).clip(0, top) / top, np.float32)


def fewest(pixels: Pixels, count: int) -> Palette:
    """A palette of at most `count` of a picture's colours."""
    colors = quantise(pixels, count)[0]
    return Palette.from_colors(colors if len(colors) else ["black"])


def reduced(pixels: Pixels, palette: Palette, dither: Dither) -> Pixels:
    """A picture in a palette's colours."""
    colors = snap(pixels[..., :3], palette, inside(pixels), dither)
    return np.dstack([colors * (pixels[..., 3:] > 0), pixels[..., 3]])


def _facing(normals: Normals, look: Look) -> Plane:
    """N . L"""
    toward = np.array(look.light, np.float32) / np.float32(math.hypot(*look.light))
    return np.asarray(normals @ toward).clip(0, 1)


def _tinted(colors: Colors, tone: Plane) -> Colors:
    tints = np.dstack([np.interp(tone, np.linspace(0, 1, 4), channel) for channel in _TINTS.T])
    return np.asarray((colors * tints + 0.5).clip(0, 255), np.uint8)


def _line_colors(
    base: Colors, shaded: Colors, look: Look, kind: str, tint: tuple[float, ...]
) -> Colors:
    """The colours of a line over surfaces of a `base` colour that show as `shaded`."""
    if look.gradient is not None:
        return np.asarray(look.gradient[0])
    line = np.asarray(base * np.array(tint) * (kind == "dark"), np.uint8)
    if (palette := look.swatches) is None:
        return line
    # In a small palette the nearest colour can be the surface's own. Then go down its ramp.
    index, surface = palette.nearest(line), palette.nearest(shaded)
    faint = brightness(palette.colors[index]) >= brightness(shaded)
    return palette.colors[np.where(faint, palette.darker[surface], index)]
