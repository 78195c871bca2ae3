"""A surface that remembers which way each pixel faces, and lights it all in one pass."""

from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pygame

from retrolight.colour.dither import PATTERNS
from retrolight.colour.palette import Palette, PaletteLike
from retrolight.errors import RetrolightError
from retrolight.faces import COUNTS
from retrolight.runtime import checks, planes
from retrolight.runtime.checks import Checked, Point, Rgb
from retrolight.runtime.easel import Easel
from retrolight.runtime.fog import Fog
from retrolight.runtime.gbuffer import attributes as marks
from retrolight.runtime.light import FrameLight, Light, Sun
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading.frame import Encoding, FrameInputs, Shader, ShadingSettings
from retrolight.runtime.shading.palette.encoding import ink_for
from retrolight.runtime.shading.palette.shader import PaletteShader
from retrolight.runtime.shading.rgb.encoding import RgbEncoding
from retrolight.runtime.shading.rgb.shader import RgbShader
from retrolight.runtime.shadows import heights
from retrolight.runtime.shadows.walls import Sight, Wall, Walls
from retrolight.runtime.sources import PointSource
from retrolight.runtime.target import Target

if TYPE_CHECKING:
    from pygame.typing import ColorLike

NIGHT = (61, 64, 84)


def _ambient(name: str, value: Any) -> Rgb:
    if isinstance(value, Real):
        grey = round(255 * checks.between(0, 1)(name, value))
        return grey, grey, grey
    return checks.light_color(name, value)


def _fog(name: str, value: Any) -> Fog:
    if not isinstance(value, Fog):
        raise RetrolightError(f"{name} must be a Fog or None, not {value!r}")
    return value


class Canvas(Easel):
    """Draw on it as on a Surface, add lights, and `render` it. All positions are in the world.

    With a `palette`, light moves each pixel along the palette's ramps and never leaves it.
    Without one, light is banded N.L in full colour.

    >>> canvas = Canvas((3, 1), palette="pico8", ambient=0)
    >>> _ = canvas.fill((0, 135, 81))
    >>> canvas.lights.append(Light((0, 0), radius=2))
    >>> screen = pygame.Surface((3, 1))
    >>> canvas.render(screen)
    >>> [tuple(screen.get_at((x, 0)))[:3] for x in (0, 2)]
    [(0, 228, 54), (0, 0, 0)]
    """

    ambient = Checked(_ambient)
    """The light where no lamp reaches: a colour, or a grey from 0 to 1."""
    daylight = Checked(checks.between(0, 1))
    """From 0 (night) to 1, where the art shows as drawn and the lights have faded away."""
    bands = Checked(checks.optional(checks.whole(0, 256)))
    """Steps between no light and full light. `None` or 0 is smooth."""
    dither = Checked(checks.optional(checks.one_of(PATTERNS)))
    overlap = Checked(checks.one_of(("add", "max")))
    specular = Checked(checks.between(0, 100))
    """How strongly surfaces glint. RGB path only."""
    faces = Checked(checks.one_of(COUNTS))
    """The number of sectors around a light. Palette path only."""
    lights: "Checked[list[Light | Sun]]" = Checked(checks.listed)
    walls: "Checked[list[Wall]]" = Checked(checks.listed)
    """Rects, polygons and tile maps that stop light."""
    fog = Checked(checks.optional(_fog))

    def __init__(
        self,
        size: Point,
        palette: "PaletteLike | None" = None,
        ambient: "ColorLike | float" = NIGHT,
        bands: int | None = 6,
        dither: str | None = None,
        gpu: bool = False,
        *,
        overlap: str = "add",
        specular: float = 0,
        faces: int = 8,
        height_shadows: bool = False,
    ) -> None:
        pair = checks.size("size", size)
        self._palette = None if palette is None else Palette.load(palette)
        ink, self._shader = _path(self._palette, gpu)
        super().__init__(pair, ink)
        self._target = Target(pair)
        self._walls, self._scratch = Walls(), Scratch()
        self._last_look: ShadingSettings | None = None
        self._culled: list[Light | Sun] = []
        self._bounds: list[pygame.Rect] = []

        self.lights, self.walls, self.fog = [], [], None
        self.ambient, self.bands, self.dither, self.overlap = ambient, bands, dither, overlap
        self.specular, self.faces, self.height_shadows = specular, faces, height_shadows
        self.daylight = 0

    @property
    def palette(self) -> Palette | None:
        """The palette it was made with, or `None` on the RGB path."""
        return self._palette

    def render(self, surface: pygame.Surface) -> None:
        """Light what has been drawn, and write it to a Surface of the canvas's size."""
        out = self._target.open(surface)
        drawing = self._drawing
        self._flush()
        view = drawing.view
        standing = marks.standing(drawing.marks_in_view()) if drawing.lift else None
        ground = pygame.Rect(view.topleft, (view.w, view.h + drawing.lift))

        beams = self._beams(ground)
        if self._walls.update(self.walls):
            points = [beam for beam in beams if isinstance(beam.pool, PointSource)]
            sights = [Sight(beam.x, beam.y, beam.bounds, beam.window) for beam in points]
            for beam, visible in zip(points, self._walls.visible(sights), strict=True):
                beam.past_walls = visible

        scene = FrameInputs(
            view, ground, drawing.color, drawing.shape, standing, beams, self._look()
        )
        if self.height_shadows:
            self._shade_with_heights(scene, out)
        else:
            self._shader.shade(scene, out)
        if drawing.glows:
            self._restore_glow(out)
        if self.fog:
            self._cover_unseen(self.fog, scene, out)
        self._target.close(out, surface)

    def light_at(self, pos: Point) -> float:
        """How bright a flat pixel would be there: 0 is black, and 1 the art as drawn.

        It counts the ambient, the lights and the walls, on screen or off.
        """
        spot = checks.pixel("pos", pos)
        beams = self._beams(pygame.Rect(spot, (1, 1)))
        if self._walls.update(self.walls):
            clear = self._walls.clear
            beams = [
                b for b in beams if not isinstance(b.pool, PointSource) or clear((b.x, b.y), spot)
            ]
        return self._shader.level(beams, self._look())

    def _beams(self, area: pygame.Rect) -> list[FrameLight]:
        lights = self.lights
        if lights != self._culled:
            for light in lights:
                if not isinstance(light, Light | Sun):
                    raise RetrolightError(f"lights must hold Lights and Suns, not {light!r}")
            self._culled, self._bounds = lights.copy(), [light.bounds for light in lights]
        now = self._now()
        return [lights[number].beam(area, now) for number in area.collidelistall(self._bounds)]

    def _shade_with_heights(self, scene: FrameInputs, out: pygame.Surface) -> None:
        # Height shadows lie on the floor. Upright sprites are lit without them, or each would
        # stand in the shadow of its own feet.
        standing, scene.standing = scene.standing, None
        if standing:
            self._shader.shade(replace(scene, standing=standing), out)
            upright = planes.words(out).take(standing.pixels)
        heights.cast(scene.beams, self._drawing.heights(), self._drawing.reach, self._scratch)
        self._shader.shade(scene, out)
        if standing:
            planes.words(out).reshape(-1)[standing.pixels] = upright
        scene.standing = standing

    def _restore_glow(self, out: pygame.Surface) -> None:
        glowing = marks.glowing(self._drawing.marks_in_view())
        colors = planes.words(self._drawing.color).take(glowing)
        planes.words(out).reshape(-1)[glowing] = self._drawing.ink.plain(colors, 1)

    def _cover_unseen(self, fog: Fog, scene: FrameInputs, out: pygame.Surface) -> None:
        fog.look()
        ink, colors, pixels = self._drawing.ink, planes.words(scene.color), planes.words(out)
        hidden = ~scene.stand(fog.in_sight(scene.ground))
        np.copyto(pixels, ink.plain(colors, fog.memory), where=hidden)
        np.copyto(pixels, ink.darkest, where=~scene.stand(fog.seen(scene.ground)))

    def _look(self) -> ShadingSettings:
        if self._last_look is None:
            day = self.daylight
            red, green, blue = (round(night + (255 - night) * day) for night in self.ambient)
            rest = self.bands or None, self.dither, self.overlap, self.specular, self.faces
            self._last_look = ShadingSettings((red, green, blue), 1 - day, *rest)
        return self._last_look

    def _changed(self) -> None:
        self._last_look = None
        if fog := self.__dict__.get("fog"):
            fog.walls = self.walls


def _path(palette: Palette | None, gpu: bool) -> tuple[Encoding, Shader]:
    ink = RgbEncoding() if palette is None else ink_for(palette)
    if gpu:
        from retrolight.runtime.shading.gpu import shader_for

        return ink, shader_for(ink)
    return ink, RgbShader() if isinstance(ink, RgbEncoding) else PaletteShader(ink)
