"""A picture together with the way each of its pixels faces."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retrolight import faces as face_codes
from retrolight import limits
from retrolight.arrays import Faces, Indices, Mask, Normals, Pixels, Plane
from retrolight.cache import OVERHEAD, Cache
from retrolight.colour import parse
from retrolight.colour.palette import Palette, PaletteLike
from retrolight.colour.parse import ColorLike
from retrolight.errors import RetrolightError
from retrolight.limits import suggests_names
from retrolight.sprite import rotation
from retrolight.sprite.sized import SizedLikeASurface

if TYPE_CHECKING:
    import pygame

T = TypeVar("T")

PLANES = ("pixels", "normals", "faces", "height", "indices", "glow", "unshaded")
"""The fields of a `Sprite` that have a value for each pixel."""
_MAX_CACHED = 400
_VARIANTS: "Cache[int, Sprite]" = Cache(6_000_000)
"""What keeps variants alive, in pixels for the whole game. A sprite points only weakly at its own,
so chains such as `rotate(a).fade(b)` cannot multiply the memory that they hold."""


class Rebake(NamedTuple):
    """How to bake a sprite again among its neighbours. One with painted normals has none."""

    settings: tuple[tuple[str, Any], ...]
    """The names and values of those that shape a surface and are not at their defaults."""
    stored: bool
    """Whether the normals were read from a bake on disk."""


@suggests_names
@dataclass(frozen=True, eq=False, repr=False)
class Sprite(SizedLikeASurface):
    """Art that is ready to be lit. Get one from `load`, or from `Sprite.from_pixels`.

    It never changes. Each method returns another sprite and remembers it, so calling `flip` or
    `rotate` every frame costs nothing.

    >>> dot = Sprite.from_pixels(np.full((1, 1, 4), 255, np.uint8), normals=[[[1, 0, 0]]])
    >>> [int(sprite.faces[0, 0]) for sprite in (dot, dot.flip(x=True), dot.rotate(90))]
    [1, 5, 3]
    """

    pixels: Pixels
    """(height, width, 4): the picture as drawn, in RGBA."""
    normals: Normals
    """(height, width, 3): unit vectors, with x right, y up and z toward the viewer."""
    faces: Faces
    """The face code of each pixel: 0 is flat, 1 faces right, and the rest run anticlockwise."""
    height: Plane
    """How far each pixel stands out of the picture, in pixels."""
    palette: Palette
    indices: Indices
    """Each pixel's place in `palette`."""
    glow: Mask
    """The pixels that keep their colour whatever the light."""
    face_count: int = 8
    own_ramps: bool = False
    """Whether a canvas shades it along the ramps of `palette` instead of the canvas's."""
    stands: bool = False
    """Whether it stands up from the floor of a top-down scene."""
    unshaded: Indices | None = None
    """Each pixel's place in `palette` without the light that was painted in, which gives way to a
    canvas's own lights. With `None`, it is always lit as drawn."""
    relight: float = 1
    """How far it goes toward `unshaded` in the dark, from 0 to 1."""
    rebake: Rebake | None = None
    """With this, a tile map bakes it again among its neighbours. With `None`, its normals stay."""

    size: tuple[int, int] = field(init=False)
    _cache: dict[Hashable, Any] = field(init=False, default_factory=dict)
    """What the runtime has made from this sprite, kept here so that it goes with the sprite."""

    def __post_init__(self) -> None:
        for name, view in self._planes(lambda plane: plane.view()).items():
            if view.shape[:2] != self.pixels.shape[:2]:
                raise RetrolightError(f"{name} must have the size of pixels, not {view.shape}")
            view.flags.writeable = False
            object.__setattr__(self, name, view)
        object.__setattr__(self, "size", (self.pixels.shape[1], self.pixels.shape[0]))

    @classmethod
    def from_pixels(
        cls,
        pixels: Pixels,
        *,
        normals: ArrayLike | None = None,
        faces: Faces | None = None,
        height: Plane | None = None,
        palette: "PaletteLike | None" = None,
        indices: Indices | None = None,
        glow: Mask | None = None,
        face_count: int = 8,
        own_ramps: bool = False,
        stands: bool = False,
        unshaded: Indices | None = None,
    ) -> "Sprite":
        """A sprite from your own arrays. What is not given follows from what is.

        Args:
            pixels: (height, width, 4) RGBA, as uint8.
            normals: By default the directions of `faces`.
            faces: By default those of `normals`. With neither, the sprite is flat.
            height: By default 0.
            palette: By default the picture's own colours.
            indices: By default each pixel's closest colour in `palette`.
            glow: The pixels that keep their colour in any light; by default none.
            face_count: 8, 12 or 16.
            own_ramps: As after `with_ramps(palette)`.
            stands: As after `upright()`.
            unshaded: Each pixel's place in `palette` without its painted light.

        >>> white = np.full((1, 2, 4), 255, np.uint8)
        >>> Sprite.from_pixels(white, normals=[[[1, 0, 0], [0, 1, 0]]]).faces
        array([[1, 3]], dtype=uint8)
        """
        if getattr(pixels, "dtype", None) != np.uint8 or pixels.shape[2:] != (4,):
            raise RetrolightError("pixels must be a (height, width, 4) array of uint8; or use load")
        shape = pixels.shape[:2]
        if normals is None:
            faces = np.zeros(shape, np.uint8) if faces is None else faces
            vectors = face_codes.directions(face_count)[faces]
        else:
            vectors = np.asarray(normals, np.float32)
            faces = face_codes.quantise(vectors, face_count) if faces is None else faces
        colors = Palette.from_pixels(pixels) if palette is None else Palette.load(palette)
        return cls(
            pixels=pixels,
            normals=vectors,
            faces=faces,
            height=np.broadcast_to(np.float32(0), shape) if height is None else height,
            palette=colors,
            indices=colors.match(pixels) if indices is None else indices,
            glow=np.broadcast_to(False, shape) if glow is None else glow,
            face_count=face_count,
            own_ramps=own_ramps,
            stands=stands,
            unshaded=unshaded,
        )

    def __repr__(self) -> str:
        return f"<Sprite {self.size[0]}x{self.size[1]}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # Copies and pickles leave the cache of Surfaces behind.
        planes = self.pixels, self.normals, self.faces, self.height
        flags = self.face_count, self.own_ramps, self.stands
        return Sprite, (
            *planes,
            self.palette,
            self.indices,
            self.glow,
            *flags,
            self.unshaded,
            self.relight,
            self.rebake,
        )

    def flip(self, x: bool = False, y: bool = False) -> "Sprite":
        """Mirrored left to right (`x`), top to bottom (`y`) or both."""

        def make() -> Sprite:
            faces = face_codes.mirror(self.faces, self.face_count) if x else self.faces
            faces = face_codes.upend(faces, self.face_count) if y else faces
            across, down = -1 if x else 1, -1 if y else 1
            planes = self._planes(lambda plane: plane[::down, ::across])
            planes["normals"] = planes["normals"] * np.array([across, down, 1], np.float32)
            planes["faces"] = faces
            flipped = replace(self, **planes)
            flipped._variants[key] = self  # so that turning round and back makes nothing new
            return flipped

        key = "flip", bool(x), bool(y)
        return self._variant(key, make) if x or y else self

    def rotate(self, degrees: float) -> "Sprite":
        """Turned anticlockwise about its centre by whole `degrees`, and grown to fit."""
        if not math.isfinite(degrees):
            raise RetrolightError(f"degrees must be a number, not {degrees}")
        whole = round(degrees) % 360

        def make() -> Sprite:
            places, lines = rotation.sources(self.size, whole), self._in_line.copy()
            lines["normals"] = lines["normals"] @ rotation.normal_matrix(whole)
            lines["faces"] = face_codes.turn(lines["faces"], whole, self.face_count)
            planes: dict[str, Any] = {name: line.take(places, 0) for name, line in lines.items()}
            return replace(self, **planes)

        return self._variant(("rotate", whole), make) if whole else self

    def scale(self, size: "Sequence[float] | pygame.Vector2") -> "Sprite":
        """Stretched to `size`, a width and a height, with no new colours: squash and stretch.

        >>> dot = Sprite.from_pixels(np.full((1, 1, 4), 255, np.uint8), normals=[[[1, 0, 0]]])
        >>> dot.scale((3, 2)).faces
        array([[1, 1, 1],
               [1, 1, 1]], dtype=uint8)
        """
        width, height = map(int, limits.several(limits.between(0, 8192), 2)("size", size))

        def make() -> Sprite:
            if 0 in self.size:
                raise RetrolightError("an empty sprite cannot be scaled")
            across, down = width / self.size[0], height / self.size[1]
            rows = ((np.arange(height) + 0.5) / down).astype(np.intp)
            columns = ((np.arange(width) + 0.5) / across).astype(np.intp)
            planes = self._planes(lambda plane: plane.take(rows, 0).take(columns, 1))
            # Its depth grows by the mean of the two, and normals lean away from a stretch.
            depth = math.sqrt(across * down)
            normals = planes["normals"] * np.array([down, across, depth], np.float32)
            length = np.linalg.norm(normals, axis=-1, keepdims=True)
            planes["normals"] = normals / np.maximum(length, np.float32(1e-9))
            planes["height"] = planes["height"] * np.float32(depth)
            return replace(self, **planes)

        return (
            self if (width, height) == self.size else self._variant(("scale", width, height), make)
        )

    def crop(self, x: int, y: int, width: int, height: int) -> "Sprite":
        """The part of it that is `width` by `height`, with its corner at (`x`, `y`)."""
        x, y, width, height = map(math.floor, (x, y, width, height))
        window = slice(max(y, 0), max(y + height, 0)), slice(max(x, 0), max(x + width, 0))
        return self._variant(
            ("crop", x, y, width, height),
            lambda: replace(self, **self._planes(lambda plane: plane[window])),
        )

    def upright(self) -> "Sprite":
        """Standing on its lowest row in a top-down scene: lights behind it catch only its rim."""
        return self._variant("upright", lambda: replace(self, stands=True))

    def glowing(self, *colors: ColorLike) -> "Sprite":
        """With `colors` at full brightness in any light (eyes, flames); with none, all."""
        wanted = tuple(parse.rgb(color) for color in colors)

        def make() -> Sprite:
            found = [self._where(color) for color in wanted] or [np.ones_like(self.glow)]
            return replace(self, glow=self.glow | np.any(found, axis=0))

        return self._variant(("glowing", wanted), make)

    def flash(self, color: ColorLike = "white") -> "Sprite":
        """Its silhouette in one unlit `color`, for the moment it is hit."""
        rgb = parse.rgb(color)

        def make() -> Sprite:
            pixels = self.pixels.copy()
            pixels[..., :3] = rgb
            return self._repainted(pixels).glowing()

        return self._variant(("flash", rgb), make)

    def swap(self, colors: Mapping[Any, ColorLike]) -> "Sprite":
        """With `colors`, given as `{old: new}`, replaced, and the same faces."""
        pairs = tuple((parse.rgb(old), parse.rgb(new)) for old, new in colors.items())

        def make() -> Sprite:
            pixels = self.pixels.copy()
            for old, new in pairs:
                pixels[self._where(old), :3] = new
            return self._repainted(pixels)

        return self._variant(("swap", pairs), make)

    def fade(self, alpha: int) -> "Sprite":
        """Translucent: an `alpha` of 255 leaves it as it is, and 0 hides it."""
        if not 0 <= alpha <= 255:
            raise RetrolightError(f"alpha must be between 0 and 255, not {alpha}")

        def make() -> Sprite:
            pixels = self.pixels.copy()
            pixels[..., 3] = np.rint(pixels[..., 3] * (alpha / 255))
            return replace(self, pixels=pixels)

        return self._variant(("fade", alpha), make)

    def with_ramps(self, palette: PaletteLike) -> "Sprite":
        """Shaded along the ramps of `palette` on any canvas, so metal can differ from skin."""

        def make() -> Sprite:
            own = Palette.load(palette)
            same = np.array_equal(own.colors, self.palette.colors)
            indices = self.indices if same else own.match(self.pixels)
            return replace(self._reindexed(own, indices), own_ramps=True)

        key = palette if isinstance(palette, Palette | str) else Palette.load(palette).ramp_file()
        return self._variant(("ramps", key), make)

    def _remember(self, key: Hashable, made: T) -> T:
        """Put something in `_cache`, which is emptied rather than left to grow."""
        if len(self._cache) >= _MAX_CACHED:
            self._cache.clear()
        self._cache[key] = made
        return made

    def _variant(self, key: object, make: "Callable[[], Sprite]") -> "Sprite":
        """The sprite remembered under `key`, made now if there is none."""
        made = self._variants.get(key)
        if made is None:
            made = self._variants[key] = make()
            _VARIANTS.keep(id(made), made, made.faces.size + OVERHEAD)
        return made

    def get_rect(self, **place: "Sequence[float] | pygame.Vector2 | float") -> "pygame.Rect":
        """As on a Surface: `get_rect(center=(10, 20))`."""
        return self.surface.get_rect(**place)

    def get_frect(self, **place: "Sequence[float] | pygame.Vector2 | float") -> "pygame.FRect":
        """As on a pygame-ce Surface."""
        return self.surface.get_frect(**place)

    @cached_property
    def surface(self) -> "pygame.Surface":
        """The unlit picture."""
        import pygame

        if not self.pixels.size:
            return pygame.Surface(self.size, pygame.SRCALPHA, 32)
        return pygame.image.frombytes(self.pixels.tobytes(), self.size, "RGBA")

    @cached_property
    def mask(self) -> "pygame.mask.Mask":
        """Its shape, for `pygame.sprite.collide_mask`."""
        import pygame

        return pygame.mask.from_surface(self.surface)

    @cached_property
    def _variants(self) -> "WeakValueDictionary[object, Sprite]":
        return WeakValueDictionary()

    @cached_property
    def _in_line(self) -> dict[str, Any]:
        """Its planes as `rotate` reads them. They are kept, since one angle is seldom the last."""
        lines = self._planes(rotation.in_line)
        lines["normals"][lines["pixels"][:, 3] == 0] = 0, 0, 1
        return lines

    def _planes(self, move: Callable[[NDArray[Any]], NDArray[Any]]) -> dict[str, Any]:
        planes = {name: getattr(self, name) for name in PLANES}
        return {name: move(plane) for name, plane in planes.items() if plane is not None}

    def _where(self, color: tuple[int, ...]) -> Mask:
        found: Mask = np.asarray((self.pixels[..., :3] == color).all(axis=-1))
        return found

    def _repainted(self, pixels: Pixels) -> "Sprite":
        """The same shape in other colours. Those its palette lacks are added to it."""
        palette = self.palette
        shown = pixels[pixels[..., 3] > 0]
        if (palette.colors[palette.nearest(shown)] != shown[:, :3]).any() and not self.own_ramps:
            swatches = np.insert(palette.colors, 3, 255, axis=1)
            palette = Palette.from_pixels(np.vstack([swatches, shown])[None])
        sprite = replace(self._reindexed(palette, palette.nearest(pixels)), pixels=pixels)
        if self.unshaded is None or sprite.unshaded is None:
            return sprite
        # Where only one of a pixel's two colours was replaced, they are no longer one material.
        replaced = np.zeros(len(self.palette), bool)
        replaced[self.indices[(pixels != self.pixels).any(axis=-1) & (pixels[..., 3] > 0)]] = True
        alike = replaced[self.indices] == replaced[self.unshaded]
        return replace(sprite, unshaded=np.where(alike, sprite.unshaded, sprite.indices))

    def _reindexed(self, palette: Palette, indices: Indices) -> "Sprite":
        """On another palette. Each unshaded colour goes where the same drawn colour went."""
        unshaded = self.unshaded
        if unshaded is not None:
            table, shown = palette.nearest(self.palette.colors), self.pixels[..., 3] > 0
            table[self.indices[shown]] = indices[shown]
            unshaded = np.where(unshaded == self.indices, indices, table[unshaded])
        return replace(self, palette=palette, indices=indices, unshaded=unshaded)
