"""A deferred renderer that is drawn on like a Surface. `Canvas.render` is the whole pipeline."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from math import floor
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

import pygame

from retrolight import limits
from retrolight.colour.dither import PATTERNS
from retrolight.colour.palette import Palette, PaletteLike
from retrolight.errors import RetrolightError
from retrolight.faces import COUNTS
from retrolight.runtime import checks
from retrolight.runtime.checks import FAR, Checked, FixedAttributes, Point, Rgb
from retrolight.runtime.fog import Fog
from retrolight.runtime.frame_light import FrameLight, with_height_shadows, with_wall_shadows
from retrolight.runtime.gbuffer import encoded, relight
from retrolight.runtime.gbuffer.buffer import GBuffer
from retrolight.runtime.gbuffer.queue import DrawQueue
from retrolight.runtime.light import BaseLight
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading import paths
from retrolight.runtime.shading.frame import FrameInputs, ShadingSettings
from retrolight.runtime.shadows.heights import HeightField
from retrolight.runtime.shadows.walls import Wall, Walls
from retrolight.runtime.target import Target
from retrolight.runtime.tiles.level import Level
from retrolight.runtime.tiles.tilemap import TileMap
from retrolight.sprite.sprite import Sprite

if TYPE_CHECKING:
    from pygame.typing import ColorLike, RectLike

Drawable: TypeAlias = Sprite | pygame.Surface | TileMap | Level

NIGHT = (61, 64, 84)


def _ambient(name: str, value: Any) -> Rgb:
    if isinstance(value, Real):
        grey = round(255 * limits.between(0, 1)(name, value))
        return grey, grey, grey
    return checks.light_color(name, value)


def _fog(name: str, value: Any) -> Fog:
    if not isinstance(value, Fog):
        raise RetrolightError(f"{name} must be a Fog or None, not {value!r}")
    return value


def _vector(name: str, value: Any) -> pygame.Vector2:
    checks.pixel(name, value)
    return pygame.Vector2(value[0], value[1])


class Canvas(FixedAttributes):
    """Draw on it as on a Surface, add lights, and `render` it. All positions are in the world.

    Args:
        size: Width and height in pixels, each up to 8192.
        palette: With one, light moves each pixel along its ramps and never leaves it. Without one,
            light is banded N.L in full colour.
        ambient: The light where no lamp reaches: a colour, or a grey from 0 to 1.
        bands: Steps between no light and full light, up to 256. `None` is smooth.
        dither: The pattern between bands: "bayer2", "bayer4", "bayer8" or "noise".
        gpu: Shade with OpenGL.
        overlap: "add" sums the lights. With "max", only the brightest counts.
        specular: How strongly surfaces glint. RGB path only.
        faces: The sectors around a light: 8, 12 or 16, as the art was baked. Palette path only.
        height_shadows: Whether sprites and bumps cast shadows across their height maps.

    All but `size`, `palette` and `gpu` are also attributes, to change between frames.

    >>> from retrolight import Light
    >>> canvas = Canvas((3, 1), palette="pico8", ambient=0)
    >>> _ = canvas.fill((0, 135, 81))
    >>> canvas.lights.append(Light((0, 0), radius=2))
    >>> screen = pygame.Surface((3, 1))
    >>> canvas.render(screen)
    >>> [tuple(screen.get_at((x, 0)))[:3] for x in (0, 2)]
    [(0, 228, 54), (0, 0, 0)]
    """

    ambient = Checked(_ambient)
    bands = Checked(limits.optional(limits.whole(0, 256)))
    dither = Checked(limits.optional(limits.one_of(PATTERNS)))
    overlap = Checked(limits.one_of(("add", "max")))
    specular = Checked(limits.between(0, 100))
    faces = Checked(limits.one_of(COUNTS))
    height_shadows = Checked(limits.one_of((False, True)))
    daylight = Checked(limits.between(0, 1))
    """From 0 (night) to 1, where the art shows as drawn and the lights have faded away."""
    camera = Checked(_vector)
    """The world position of the top-left pixel."""
    time = Checked(limits.optional(limits.between(-1e12, 1e12)))
    """Seconds, for flicker and animated tiles. `None` follows pygame's clock."""
    lights: "Checked[list[BaseLight]]" = Checked(checks.listed)
    """Each `Light` and `Sun`. Those out of view cost almost nothing."""
    walls: "Checked[list[Wall]]" = Checked(checks.listed)
    """Rects, polygons and tile maps that stop light."""
    fog = Checked(limits.optional(_fog))
    """A `Fog`, or `None`."""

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
        self._size = checks.size("size", size)
        self._palette = None if palette is None else Palette.load(palette)
        self._path = paths.choose(self._palette, gpu)
        self._gbuffer = GBuffer(self._size, self._path.encoding)
        self._queue = DrawQueue(self._gbuffer)
        self._surfaces = encoded.EncodedSurfaces(self._path.encoding)
        self._encoding_key = self._path.encoding.key
        self._target = Target(self._size)
        self._walls, self._scratch = Walls(), Scratch()
        self._clip: pygame.Rect | None = None
        self._drawable = pygame.Rect((0, 0), self._size)
        self._drawable_for: pygame.Vector2 | None = None
        """`get_clip` is worked out again only when the camera differs from this."""
        self._settings: ShadingSettings | None = None
        self._known_lights: list[BaseLight] = []
        self._light_bounds: list[pygame.Rect] = []

        self.lights, self.walls, self.fog = [], [], None
        self.ambient, self.bands, self.dither, self.overlap = ambient, bands, dither, overlap
        self.specular, self.faces, self.height_shadows = specular, faces, height_shadows
        self.daylight, self.camera, self.time = 0, (0, 0), None

    # ---- Lighting

    @property
    def palette(self) -> Palette | None:
        """The palette it was made with, or `None` on the RGB path."""
        return self._palette

    def render(self, surface: pygame.Surface) -> None:
        """Light what has been drawn, and write it to `surface`, which has the canvas's size."""
        out, gbuffer = self._target.open(surface), self._gbuffer
        # 1. Draw the queued sprites into the G-buffer.
        self._flush()
        view = gbuffer.view
        ground = pygame.Rect(view.topleft, (view.w, view.h + gbuffer.lift))
        # 2. Cull the lights.
        lights = self._lights_on(ground)
        # 3. Find their shadows.
        if self._walls.update(self.walls):
            lights = with_wall_shadows(lights, self._walls)
        floor_lights = lights
        if self.height_shadows:
            field = HeightField(gbuffer.heights(), gbuffer.reach, self._scratch)
            floor_lights = with_height_shadows(lights, field)
        # 4. Shade.
        frame = FrameInputs(
            view=view,
            ground=ground,
            color=gbuffer.color.surface,
            normal=gbuffer.normal.surface,
            upright=gbuffer.upright(),
            lights=floor_lights,
            upright_lights=lights,
            settings=self._shading_settings(),
        )
        self._path.shader.shade(frame, out)
        # 5. Finish with what light does not touch.
        gbuffer.draw_unlit(out)
        if self.fog:
            self.fog._draw(frame, self._path.encoding, out)
        self._target.close(out, surface)

    def light_at(self, pos: Point) -> float:
        """How bright a flat pixel would be at `pos`: 0 is black, and 1 the art as drawn.

        It counts the ambient, the lights and the walls, on screen or off.
        """
        spot = checks.pixel("pos", pos)
        lights = self._lights_on(pygame.Rect(spot, (1, 1)))
        if self._walls.update(self.walls):
            lights = [
                light
                for light in lights
                if not light.source.stopped_by_walls or self._walls.clear((light.x, light.y), spot)
            ]
        return self._path.level(lights, self._shading_settings())

    def _lights_on(self, area: pygame.Rect) -> list[FrameLight]:
        """The lights that reach an area, as they are at this moment."""
        lights = self.lights
        if lights != self._known_lights:
            for light in lights:
                if not isinstance(light, BaseLight):
                    raise RetrolightError(f"lights must hold Lights and Suns, not {light!r}")
            self._known_lights = lights.copy()
            self._light_bounds = [light.bounds for light in lights]
        now = self._now()
        return [lights[n]._in_frame(area, now) for n in area.collidelistall(self._light_bounds)]

    def _shading_settings(self) -> ShadingSettings:
        if self._settings is None:
            day = self.daylight
            red, green, blue = (round(night + (255 - night) * day) for night in self.ambient)
            rest = self.bands or None, self.dither, self.overlap, self.specular, self.faces
            self._settings = ShadingSettings((red, green, blue), 1 - day, *rest)
        return self._settings

    def _changed(self) -> None:
        """Called after any attribute is set."""
        own = self.__dict__
        own["_settings"] = None
        if fog := own.get("fog"):
            fog._given_walls = self.walls

    # ---- Drawing, as on a Surface

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self._size

    @property
    def width(self) -> int:
        """In pixels."""
        return self._size[0]

    @property
    def height(self) -> int:
        """In pixels."""
        return self._size[1]

    def get_size(self) -> tuple[int, int]:
        """As on a Surface."""
        return self._size

    def get_width(self) -> int:
        """As on a Surface."""
        return self._size[0]

    def get_height(self) -> int:
        """As on a Surface."""
        return self._size[1]

    def get_rect(self, **place: "Point | float") -> pygame.Rect:
        """The part of the world that is in view. Keywords such as `center=` move the result."""
        view = pygame.Rect(self._origin(), self._size)
        for name, value in place.items():
            setattr(view, name, value)
        return view

    def get_clip(self) -> pygame.Rect:
        """The part of the view that can be drawn on."""
        return self._update_drawable().copy()

    def set_clip(self, *rect: "RectLike | Point | float | None") -> None:
        """Draw only in `rect`, a part of the world. `None`, or the whole view, lifts the limit."""
        given = rect[0] if len(rect) == 1 else rect or None
        clip = None if given is None else checks.rect("rect", given)
        self._clip = None if clip is None or clip.contains(self.get_rect()) else clip
        self._drawable_for = None
        self._queue.add(self._gbuffer.set_clip, self._clip)
        self._flush_if_full()

    def fill(
        self,
        color: "ColorLike",
        rect: "RectLike | None" = None,
        special_flags: int = 0,
        lit: bool = True,
    ) -> pygame.Rect:
        """Paint everything, or a rectangle, in one flat colour.

        Args:
            color: Anything that `pygame.Color` takes. A number is 0xRRGGBB.
            rect: The part of the world to paint.
            special_flags: One of pygame's blend modes.
            lit: With `False`, the colour stays the same in any light.

        Returns:
            The part of the view that was painted.
        """
        rgb, gbuffer = checks.fill_color("color", color), self._gbuffer
        area = None if rect is None else checks.rect("rect", rect)
        if special_flags:
            _check_flags(special_flags, lit)
            self._queue.add(gbuffer.blend_fill, rgb, area, special_flags)
        elif area is None and lit and self._clip is None:
            self._queue.clear(rgb)
        else:
            self._queue.add(gbuffer.fill, rgb, area, lit)
        self._flush_if_full()
        return self.get_clip() if area is None else area.clip(self._update_drawable())

    def blit(
        self,
        source: Drawable,
        dest: "Point | pygame.Rect" = (0, 0),
        area: "RectLike | None" = None,
        special_flags: int = 0,
        lit: bool = True,
    ) -> pygame.Rect:
        """Draw a sprite, a map or a plain Surface.

        Args:
            source: What to draw. A plain Surface is lit as if flat. Of a map, only the part in
                view is drawn, so set the camera first.
            dest: Where its top-left corner goes in the world.
            area: The part of `source` to draw.
            special_flags: One of pygame's blend modes. It changes only the colours below.
            lit: With `False`, it keeps its own colours in any light.

        Returns:
            The part of the view that was drawn on.
        """
        try:
            x, y = floor(dest[0]), floor(dest[1])
            if abs(x) > FAR or abs(y) > FAR:
                raise ValueError
        except (TypeError, ValueError, OverflowError, IndexError):
            x, y = checks.corner("dest", dest)
        queue = self._queue
        if type(source) is Sprite and area is None and lit and not special_flags:
            made = source._cache.get(self._encoding_key)
            queue.sprites += made or encoded.of_sprite(self._path.encoding, source), x, y
            width, height = source.size
        elif isinstance(source, TileMap | Level):
            if area is not None or special_flags or not lit:
                raise RetrolightError("area, special_flags and lit do not apply to a tile map")
            x, y, width, height = self._queue_map(source, x, y)
        else:
            x, y, width, height = self._queue_picture(source, x, y, area, special_flags, lit)
        if len(queue.sprites) > queue.room:
            self._flush()
        drawable = self._drawable if self.camera == self._drawable_for else self._update_drawable()
        return drawable.clip(x, y, width, height) or pygame.Rect(x, y, 0, 0)

    def blits(self, blit_sequence: Iterable[Sequence[Any]], doreturn: bool = True) -> Any:
        """`blit` each of (source, dest[, area[, special_flags]]), and return their Rects."""
        blit = self.blit
        covered = [blit(*item) for item in blit_sequence]
        return covered if doreturn else None

    def fblits(self, blit_sequence: Iterable[Sequence[Any]], special_flags: int = 0) -> None:
        """`blit` each of (source, dest), as on a pygame-ce Surface."""
        for source, dest in blit_sequence:
            self.blit(source, dest, None, special_flags)

    @contextlib.contextmanager
    def sketch(
        self, rect: "RectLike | None" = None, *, lit: bool = True
    ) -> Iterator[pygame.Surface]:
        """A clear Surface for `pygame.draw`, which is blitted when the `with` block ends.

        Args:
            rect: The part of the world that it covers; by default the view.
            lit: With `False`, what is drawn keeps its colours in any light.
        """
        area = self.get_rect() if rect is None else checks.rect("rect", rect)
        surface = pygame.Surface(area.size, pygame.SRCALPHA, 32)
        yield surface
        used = surface.get_bounding_rect()
        self.blit(surface, used.move(area.topleft), used, lit=lit)

    def _queue_map(self, source: TileMap | Level, x: int, y: int) -> pygame.Rect:
        """Queue the tiles that are in view, and return the part of the world that it covers."""
        margin = 2 * encoded.MARGIN * self.height_shadows
        shown = self.get_rect().inflate(margin, margin).move(-x, -y)
        for layer in source.layers:
            for made, dx, dy in layer._encoded(self._path.encoding, shown, self._now()):
                self._queue.sprites += made, x + dx, y + dy
        return shown.move(x, y)

    def _queue_picture(
        self, source: object, x: int, y: int, area: "RectLike | None", flags: int, lit: bool
    ) -> pygame.Rect:
        """Queue a blit with any options, and return the part of the world that it covers."""
        if not isinstance(source, Sprite | pygame.Surface):
            raise RetrolightError(f"source must be a Sprite, a Surface or a map, not {source!r}")
        if area is not None:
            asked = checks.rect("area", area)
            part = asked.clip((0, 0), source.get_size())
            if not part:
                return pygame.Rect(x, y, 0, 0)
            x, y = x + part.x - asked.x, y + part.y - asked.y
            source = source.crop(*part) if isinstance(source, Sprite) else _part_of(source, part)
        covered, queue = pygame.Rect((x, y), source.get_size()), self._queue
        if flags:
            _check_flags(flags, lit)
            picture = source.surface if isinstance(source, Sprite) else source.copy()
            queue.add(self._gbuffer.blend, picture, x, y, flags)
            queue.count_copy(*covered.size)
        elif isinstance(source, Sprite):
            sprite = source if lit else source.glowing()
            queue.sprites += encoded.of_sprite(self._path.encoding, sprite), x, y
        elif covered:
            queue.sprites += self._surfaces.get(source, lit), x, y
            queue.count_copy(*covered.size)
        return covered

    def _update_drawable(self) -> pygame.Rect:
        view = self.get_rect()
        self._drawable = view if self._clip is None else self._clip.clip(view)
        self._drawable_for = self.camera.copy()
        return self._drawable

    def _flush_if_full(self) -> None:
        if len(self._queue.sprites) > self._queue.room:
            self._flush()

    def _flush(self) -> None:
        if self.height_shadows:
            self._gbuffer.plane("attributes")
        self._gbuffer.relight = relight.step(self._shading_settings().ambient) if self.lights else 0
        self._queue.flush(self._origin())

    def _origin(self) -> tuple[int, int]:
        return checks.pixel("camera", self.camera)

    def _now(self) -> float:
        return pygame.time.get_ticks() / 1000 if self.time is None else self.time


def _part_of(surface: pygame.Surface, part: pygame.Rect) -> pygame.Surface:
    """A subsurface with its parent's overall alpha, which it does not inherit."""
    piece = surface.subsurface(part)
    piece.set_alpha(surface.get_alpha())
    return piece


def _check_flags(flags: int, lit: bool) -> None:
    """Refuse a bad blend mode now, rather than when the queue reaches it."""
    if not lit:
        raise RetrolightError("special_flags need lit=True; or blit to the screen, later")
    if flags not in _BLEND_MODES:
        raise RetrolightError(f"special_flags must be one of pygame's BLEND_ modes, not {flags!r}")


_BLEND_MODES = {getattr(pygame, name) for name in dir(pygame) if name.startswith("BLEND_")}
