"""A deferred renderer that is drawn on like a Surface. `Canvas.render` is the whole pipeline."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from math import floor
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pygame

from retrolight import limits
from retrolight.colour.dither import PATTERNS
from retrolight.colour.palette import Palette, PaletteLike
from retrolight.errors import RetrolightError
from retrolight.faces import COUNTS
from retrolight.runtime import checks, grading
from retrolight.runtime.checks import FAR, Checked, FixedAttributes, Point
from retrolight.runtime.fog import Fog
from retrolight.runtime.frame_light import WORLD, add_wall_shadows, with_height_shadows
from retrolight.runtime.gbuffer import encoded, grids
from retrolight.runtime.gbuffer.auto_normals import AutoNormals
from retrolight.runtime.gbuffer.buffer import GBuffer
from retrolight.runtime.gbuffer.queue import DrawQueue
from retrolight.runtime.gbuffer.relight import Relighting
from retrolight.runtime.glow.field import GlowField
from retrolight.runtime.layers import LightLayers
from retrolight.runtime.light import BaseLight, LightCuller
from retrolight.runtime.scratch import Scratch
from retrolight.runtime.shading import paths
from retrolight.runtime.shading.frame import FrameInputs, ShadingSettings
from retrolight.runtime.shadows.heights import HeightField
from retrolight.runtime.shadows.shapes import Wall
from retrolight.runtime.shadows.walls import Walls
from retrolight.runtime.target import Target, has_alpha
from retrolight.runtime.tiles.level import Level
from retrolight.runtime.tiles.tilemap import TileMap
from retrolight.sprite.sized import SizedLikeASurface
from retrolight.sprite.sprite import Sprite

if TYPE_CHECKING:
    from pygame.typing import ColorLike, RectLike

Drawable: TypeAlias = Sprite | pygame.Surface | TileMap | Level

NIGHT = (84, 88, 116)
_LEAST = -FAR


class Canvas(FixedAttributes, SizedLikeASurface):
    """Draw on it as on a Surface, add lights, and `render` it. All positions are in the world.

    Args:
        size: Width and height in pixels, each up to 8192.
        palette: With one, light moves each pixel along its ramps and never leaves it. Without one,
            light is banded N.L in full colour.
        ambient: The light where no lamp reaches: a colour, or a grey from 0 to 1.
        bands: Steps between no light and full light, up to 256. `None` is smooth.
        dither: The pattern between bands: "bayer2", "bayer4", "bayer8" or "noise".
        gpu: Shade with OpenGL.
        banding: "even" spaces the bands evenly to the eye, and keeps bright light from burning out.
            "linear" makes them equal steps of light, and lets it add up without limit.
        overlap: "add" sums the lights. With "max", only the brightest counts.
        specular: How strongly surfaces glint. RGB path only.
        faces: The sectors around a light: 8, 12 or 16, as the art was baked. Palette path only.
        height_shadows: Whether sprites and bumps cast shadows across their height maps.
        auto_normals: Whether plain Surfaces get normals, baked once for each distinct picture.
        pixel_size: The screen pixels across one pixel of the art, if the game draws it enlarged.

    All but `size`, `gpu` and `pixel_size` are also attributes, to change between frames.

    >>> from retrolight import Light
    >>> canvas = Canvas((3, 1), palette="pico8", ambient=0)
    >>> _ = canvas.fill((194, 195, 199))
    >>> canvas.lights.append(Light((0, 0), radius=2, color="white"))
    >>> screen = pygame.Surface((3, 1))
    >>> canvas.render(screen)
    >>> [tuple(screen.get_at((x, 0)))[:3] for x in (0, 2)]
    [(255, 241, 232), (0, 0, 0)]
    """

    ambient = Checked(checks.ambient)
    bands = Checked(limits.optional(limits.whole(0, 256)))
    dither = Checked(limits.optional(limits.one_of(PATTERNS)))
    banding = Checked(limits.one_of(("even", "linear")))
    overlap = Checked(limits.one_of(("add", "max")))
    specular = Checked(limits.between(0, 100))
    faces = Checked(limits.one_of(COUNTS))
    height_shadows = Checked(limits.one_of((False, True)))
    auto_normals = Checked(limits.flag)
    glow_radius = Checked(limits.between(0, 1024))
    """How far glowing pixels light what is around them."""
    fade = Checked(limits.between(-1, 1))
    """Takes the whole picture down to black at -1, or up to white at 1."""
    remap = Checked(grading.check_remap)
    """`{old: new}` colours to show instead, or a whole `Palette` of them, or `None`."""
    daylight = Checked(limits.between(0, 1))
    """From 0 (night) to 1, where the art shows as drawn and the lights have faded away."""
    camera = Checked(checks.vector)
    """The world position of the top-left pixel."""
    time = Checked(limits.optional(limits.between(-1e12, 1e12)))
    """Seconds, for flicker and animated tiles. `None` follows pygame's clock."""
    lights: "Checked[list[BaseLight]]" = Checked(checks.listed)
    """Each `Light` and `Sun`. Those out of view cost almost nothing."""
    walls: "Checked[list[Wall]]" = Checked(checks.listed)
    """Rects, polygons, tile maps and silhouettes that stop light."""
    fog = Checked(limits.optional(limits.instance(Fog, "a Fog or None")))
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
        banding: str = "even",
        overlap: str = "add",
        specular: float = 0,
        faces: int = 8,
        height_shadows: bool = False,
        auto_normals: bool = False,
        pixel_size: int = 1,
    ) -> None:
        self._gpu, self._pixel_size = gpu, limits.whole(1, 64)("pixel_size", pixel_size)
        self._normals, self._walls = AutoNormals(self._pixel_size), Walls(self._pixel_size)
        self._layers, self._culler = LightLayers(), LightCuller(self._pixel_size)
        self._scratch, self._glow = Scratch(), GlowField()
        self._settings: ShadingSettings | None = None
        size = checks.size("size", size)
        self._palette = None if palette is None else Palette.load(palette)
        self._set_up(size, paths.choose(self._palette, gpu))
        self.lights, self.walls, self.fog = [], [], None
        self.ambient, self.bands, self.dither, self.overlap = ambient, bands, dither, overlap
        self.banding = banding
        self.specular, self.faces, self.height_shadows = specular, faces, height_shadows
        self.daylight, self.camera, self.time = 0, (0, 0), None
        self.auto_normals, self.glow_radius, self.fade, self.remap = auto_normals, 0, 0, None

    def _set_up(self, size: tuple[int, int], path: paths.LightingPath) -> None:
        """Make all that depends on the size or the palette."""
        self._size, self._path = size, path
        self._grid = grids.make(size, self._path.encoding, self._pixel_size)
        self._queue = DrawQueue(self._grid, size, self._pixel_size, self._normals)
        self._target, self._encoding_key = Target(size), self._path.encoding.key
        self._drawable = pygame.Rect((0, 0), size)
        self._clip_camera: pygame.Vector2 | None = None
        """`get_clip` is worked out again only when the camera differs from this."""

    def _rebuild(self, size: tuple[int, int], path: paths.LightingPath) -> None:
        self._flush()
        before = self._queue
        self._set_up(size, path)
        self._queue.continue_from(before)

    # ---- Lighting

    @property
    def palette(self) -> Palette | None:
        """The palette, or `None` on the RGB path. Assign another between frames."""
        return self._palette

    @palette.setter
    def palette(self, palette: "PaletteLike | None") -> None:
        if (loaded := None if palette is None else Palette.load(palette)) is not self._palette:
            self._rebuild(self._size, paths.choose(loaded, self._gpu))
            self._palette = loaded

    def render(self, surface: pygame.Surface) -> None:
        """Light what has been drawn, and write it to a Surface of the canvas's size.

        Args:
            surface: If it has alpha, what was never drawn on, or was filled with alpha 0, is clear.
        """
        out, scene, path = self._target.open(surface), self._grid.gbuffer, self._path
        # 1. Draw the queued sprites into the G-buffer.
        scene.keeps_alpha = has_alpha(surface)
        self._flush()
        view = scene.view
        ground = pygame.Rect(view.topleft, (view.w, view.h + scene.lift))
        # 2. Cull the lights.
        lights = self._culler.on(ground, self.lights, self._now())
        # 3. Find their shadows.
        walls = self._current_walls()
        if walls:
            add_wall_shadows(lights, walls)
        floor_lights = lights
        if self.height_shadows:
            field = HeightField(scene.heights(), scene.reach, self._scratch)
            floor_lights = with_height_shadows(lights, field)
        # 4. Spread the light of glowing pixels.
        self._glow.update(scene, self.glow_radius / self._pixel_size, walls)
        path.grading.set(self.fade, self.remap)

        # Enlarged art is shaded in several stages, so the grid calls this once for each.
        def shade_and_finish(gbuffer: GBuffer, lit: pygame.Surface, areas: grids.Areas) -> None:
            # 5. Shade each layer.
            frame = FrameInputs(
                view=view,
                ground=ground,
                color=path.grading.recolor(gbuffer.color.surface),
                normal=gbuffer.normal.surface,
                upright=gbuffer.upright(),
                lights=floor_lights,
                upright_lights=lights,
                settings=self._shading_settings(),
                glow=self._glow.on(gbuffer),
            )
            self._layers.shade(path.shader, frame, gbuffer, lit, areas)
            # 6. Finish with what light does not touch.
            gbuffer.draw_unlit(lit, path.grading.recolor)
            if self.fog:
                self.fog._draw(frame, path.encoding, lit, self._pixel_size)
            path.grading.finish(lit)
            if scene.keeps_alpha:
                gbuffer.write_alpha(lit)

        self._grid.present(shade_and_finish, out)
        self._target.close(out, surface)

    def light_at(self, pos: Point, layer: str = WORLD) -> float:
        """How bright a flat pixel of `layer` would be at `pos`: 0 is black, and 1 the art as drawn.

        It counts the ambient, the lights and the walls, on screen or off.
        """
        x, y = (part // self._pixel_size for part in checks.pixel("pos", pos))
        lights = self._culler.on(pygame.Rect(x, y, 1, 1), self.lights, self._now())
        lights = [light for light in lights if layer in light.layers]
        if self._walls.update(self.walls):
            lights = [light for light in lights if light.source.reaches(self._walls, light.sight)]
        return self._path.level(lights, self._shading_settings())

    @contextlib.contextmanager
    def layer(self, name: str) -> Iterator[None]:
        """Inside the `with` block, draw in a layer that only lights which name it can reach.

        Args:
            name: Any name. All else is in "world", which lights reach by default.
        """
        before = self._queue.layer
        self._queue.set_layer(self._layers.number(name))
        try:
            yield
        finally:
            self._queue.set_layer(before)

    def prepare(
        self, surfaces: Iterable[pygame.Surface] = (), file: str | os.PathLike[str] | None = None
    ) -> None:
        """Bake the normals of Surfaces now, instead of when `auto_normals` first meets them.

        Args:
            surfaces: Each as the game will blit it. Mirror images come free.
            file: A file of baked pictures. It is read first, and written if the canvas then knows
                any that it lacks. A game that ships with it needs no SciPy.
        """
        self._normals.prepare(surfaces, None if file is None else Path(file))

    def forget(self, surface: pygame.Surface) -> None:
        """Give `surface` new normals, now that it has been redrawn in place."""
        self._queue.surfaces.forget(surface)

    def _current_walls(self) -> Walls | None:
        """The walls as they are now, if there are any."""
        if not self._walls.update(self.walls):
            return None
        step, fog = self._pixel_size, self.fog
        self._walls.seen_from((fog.pos[0] // step, fog.pos[1] // step) if fog else None)
        return self._walls

    def _shading_settings(self) -> ShadingSettings:
        if self._settings is None:
            day = round(self.daylight * 256) / 256  # so that a slow dawn seldom needs new tables
            red, green, blue = (round(night + (255 - night) * day) for night in self.ambient)
            rest = self.bands or None, self.dither, self.overlap, self.specular, self.faces
            self._settings = ShadingSettings((red, green, blue), 1 - day, *rest, self.banding)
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

    def resize(self, size: Point) -> None:
        """Change the width and height to `size`, keeping the settings and what has been drawn."""
        if (checked := checks.size("size", size)) != self._size:
            self._rebuild(checked, self._path)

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
        self._queue.set_clip(None if clip is None or clip.contains(self.get_rect()) else clip)
        self._clip_camera = None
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
        area = None if rect is None else checks.rect("rect", rect)
        self._queue.fill(color, area, special_flags, lit)
        self._flush_if_full()
        drawable = self._drawable if self.camera == self._clip_camera else self._update_drawable()
        return drawable.copy() if area is None else area.clip(drawable)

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
            source: What to draw. A plain Surface is lit as if flat, unless `auto_normals` is on. Of
                a map, only the part in view is drawn.
            dest: Where its top-left corner goes in the world.
            area: The part of `source` to draw.
            special_flags: One of pygame's blend modes. It changes only the colours below.
            lit: With `False`, it keeps its own colours in any light. With `BLEND_RGB_ADD` too, it
                is added after the lighting, like fire.

        Returns:
            The part of the view that was drawn on.
        """
        try:
            x, y = floor(dest[0]), floor(dest[1])
            if x > FAR or y > FAR or x < _LEAST or y < _LEAST:
                raise ValueError
        except (TypeError, ValueError, OverflowError, IndexError):
            x, y = checks.corner("dest", dest)
        queue = self._queue
        drawable = self._drawable if self.camera == self._clip_camera else self._update_drawable()
        # The two commonest calls are written out for speed. They do what `queue.add_blit` does.
        if type(source) is Sprite and area is None and lit and not special_flags:
            made = source._cache.get(self._encoding_key)
            queue.sprites += made or encoded.of_sprite(self._path.encoding, source), x, y
            width, height = source.size
        elif type(source) is pygame.Surface and area is None:
            width, height = source.get_size()
            if not queue.in_range(x, y, width, height):
                queue.cull(source, x, y, special_flags, lit, self.auto_normals)
                if len(queue.sprites) <= queue.flush_at:
                    return pygame.Rect(x, y, 0, 0)
            else:
                queue.add_surface(source, x, y, special_flags, lit, self.auto_normals)
        elif isinstance(source, TileMap | Level):
            if area is not None or special_flags or not lit:
                raise RetrolightError("area, special_flags and lit do not apply to a tile map")
            with_margin = self._looks_past_the_view()
            x, y, width, height = self._layers.draw_map(
                queue, source, (x, y), with_margin, self._now()
            )
        else:
            style = special_flags, lit, self.auto_normals
            x, y, width, height = queue.add_blit(source, x, y, area, style)
        if len(queue.sprites) > queue.flush_at:
            self._flush()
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
        x, y = used.move(area.topleft).topleft
        self._update_drawable()
        self._queue.add_blit(surface, x, y, used, (0, lit, False))
        self._flush_if_full()

    def _update_drawable(self) -> pygame.Rect:
        view, clip = self.get_rect(), self._queue.clip
        self._drawable = view if clip is None else clip.clip(view)
        self._clip_camera = self.camera.copy()
        if self._looks_past_the_view():
            self._queue.widen()
        if view != self._queue.view:
            self._queue.look_at(view)
        return self._drawable

    def _looks_past_the_view(self) -> bool:
        """Whether what is drawn just out of view can cast shadows or glow into it."""
        return self.height_shadows or self.glow_radius > 0

    def _flush_if_full(self) -> None:
        if len(self._queue.sprites) > self._queue.flush_at:
            self._flush()

    def _flush(self) -> None:
        gbuffer = self._grid.gbuffer
        if self._looks_past_the_view():
            gbuffer.plane("attributes")
            self._queue.widen()
        camera, step, settings = self._origin(), self._pixel_size, self._shading_settings()
        # A sprite is judged at its middle, which may be out of view.
        near = gbuffer.reach.move(
            camera[0] // step - gbuffer.view.x, camera[1] // step - gbuffer.view.y
        )
        lamps = partial(self._culler.lamps, near, self.lights)
        light = settings.ambient, settings.gain
        self._queue.flush(camera, Relighting(lamps, self._layers.names, *light, camera))
        self._clip_camera = None  # the queue has looked at the camera, which may yet move back

    def _origin(self) -> tuple[int, int]:
        return checks.pixel("camera", self.camera)

    def _now(self) -> float:
        return pygame.time.get_ticks() / 1000 if self.time is None else self.time
