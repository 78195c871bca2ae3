"""Art in the form that a canvas draws: one Surface for each plane of the G-buffer."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pygame

from retrolight.arrays import Mask, Pixels, Words, inside
from retrolight.cache import Cache
from retrolight.runtime import planes
from retrolight.runtime.gbuffer import attributes, painted
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.sprite.sprite import Sprite

MARGIN = 48
"""How far the attribute plane reaches past the view, so that things off screen cast shadows."""

# The planes of small fills. Each costs at least 2,000, so under a thousand are kept: the time that
# SDL takes to free a Surface grows with the number of other Surfaces that have been blitted.
_FILLED: Cache[tuple[int, tuple[int, int]], pygame.Surface] = Cache(2_000_000)


class PlaneLayout(NamedTuple):
    """How one plane of the G-buffer is stored."""

    empty: np.uint32 | np.uint64
    """What a plain, flat fill writes. A 64-bit value takes two words, side by side."""
    margin: int
    """Pixels beyond the view on each side."""


def layout(encoding: Encoding) -> dict[str, PlaneLayout]:
    """The planes that sprites are drawn to, by name."""
    return {
        "color": PlaneLayout(np.uint32(0), 0),
        "normal": PlaneLayout(encoding.flat, 0),
        "attributes": PlaneLayout(np.uint32(0), MARGIN),
    }


class FillColor(NamedTuple):
    """What a fill is asked to write."""

    pixel: int = 0
    """0xRRGGBB."""
    alpha: int = 255
    lit: bool = True


class FillWords(NamedTuple):
    """A `FillColor`, encoded."""

    color: int
    attributes: int
    shown: int
    """The screen pixel that it shows as, unlit."""


@lru_cache(maxsize=1024)
def fill_words(encoding: Encoding, paint: FillColor) -> FillWords:
    """What a fill writes to the planes."""
    pixel = np.array([paint.pixel], np.uint32) | planes.OPAQUE
    color = encoding.nearest(pixel)
    flags = 0 if paint.lit else attributes.glowing(planes.unpack(pixel)).item()
    return FillWords(color.item(), flags, encoding.decode(color).item())


class Translucent(NamedTuple):
    """The pixels of a picture that are mixed with what is below, instead of replacing it."""

    surface: pygame.Surface
    """Those that are neither opaque nor clear, as ARGB words; or all, if it has a blend mode."""
    unlit: Mask
    lit: bool
    """Whether any of them is lit, and so changes the colour plane."""
    mode: int = 0
    """One of pygame's blend modes, or 0 to mix by alpha."""


@dataclass(slots=True, eq=False)
class EncodedSprite:
    """One picture, ready to blit. Its Surfaces are named after the planes that they go to."""

    color: pygame.Surface
    normal: pygame.Surface
    attributes: pygame.Surface
    size: tuple[int, int]
    translucent: Translucent | None = None
    lift: int = 0
    """How many rows tall it stands, or 0 if it lies flat."""
    glows: bool = False
    pixel_size: int = 1
    """The screen pixels across each of its own."""
    unshading: painted.Unshading | None = None
    """How to take out its painted light, if it has any."""
    needs_more: bool = field(init=False)
    """Whether it needs more than a blit to the colour plane and one to the normal plane."""
    unlit: bool = field(init=False)
    """Whether any of it glows, or is added after the lighting."""
    derived: dict[Hashable, Any] = field(init=False, default_factory=dict)
    """Other forms of it, which few frames need, and which are made when one does."""

    def __post_init__(self) -> None:
        self.needs_more = bool(self.translucent or self.lift or self.glows)
        self.unlit = self.glows or bool(self.translucent and not self.translucent.lit)

    @property
    def mode(self) -> int:
        """Its blend mode, or 0."""
        return self.translucent.mode if self.translucent else 0

    def glowing(self) -> Mask:
        """The pixels that it gives the `GLOW` flag."""
        words = planes.read_cutout(self.attributes, self.size)
        return np.asarray((words >= attributes.GLOW) & (words != planes.CLEAR))

    def in_layer(self, layer: int) -> pygame.Surface:
        """`attributes`, with the number of a layer in them."""
        made: pygame.Surface | None = self.derived.get(layer)
        if made is None:
            words = planes.read_cutout(self.attributes, self.size)
            numbered = words & ~attributes.GLOW_COLOR | np.uint32(layer << attributes.LAYER_SHIFT)
            made = self.derived[layer] = planes.cutout(numbered, words != planes.CLEAR)
        return made


def encode(
    encoding: Encoding,
    pixels: Pixels,
    sprite: Sprite | None,
    lit: bool = True,
    normals_from: Sprite | None = None,
) -> EncodedSprite:
    """Encode a sprite's pixels, or plain pixels, which are flat without `normals_from`."""
    alpha, normals_from = pixels[..., 3].copy(), normals_from or sprite
    opaque = solid = alpha == 255
    words = attributes.of_sprite(normals_from) if normals_from else np.zeros(alpha.shape, np.uint32)
    if not lit:
        words |= attributes.glowing(pixels)
    unlit = (words >= attributes.GLOW) & (alpha > 0)
    translucent = None
    if np.count_nonzero(alpha) > np.count_nonzero(opaque):
        partial = (alpha > 0) & ~opaque
        faint = planes.pack(pixels) & np.uint32(0xFFFFFF) | alpha.astype(np.uint32) << np.uint32(24)
        translucent = _translucent(faint * partial, unlit & partial)
        # What shows through an unlit pixel is lit by its own normal, however little of it shows.
        solid = opaque | (inside(pixels) & ~unlit)
    stands = normals_from and normals_from.stands
    color = planes.cutout(encoding.colors(pixels, sprite), opaque)
    return EncodedSprite(
        color,
        planes.cutout(encoding.normals(normals_from) if normals_from else encoding.flat, solid),
        planes.cutout(words, solid),
        (alpha.shape[1], alpha.shape[0]),
        translucent,
        lift=int(attributes.lifts(words[solid]).max(initial=0)) if stands else 0,
        glows=bool(np.count_nonzero(unlit)),
        unshading=painted.of_sprite(encoding, sprite, color) if lit else None,
    )


def _translucent(words: Words, unlit: Mask) -> Translucent:
    lit = bool(words[~unlit].any())
    return Translucent(planes.as_surface(np.ascontiguousarray(words)), unlit, lit)


def blended(surface: pygame.Surface, mode: int, lit: bool) -> EncodedSprite:
    """A picture that is drawn with a blend mode. It has no normals or attributes of its own."""
    nothing = planes.blank((0, 0))
    translucent = Translucent(surface, np.asarray(not lit), lit, mode)
    return EncodedSprite(nothing, nothing, nothing, surface.get_size(), translucent)


def solid(encoding: Encoding, size: tuple[int, int], lit: bool) -> EncodedSprite:
    """A flat, opaque rectangle, which is not ready until it has been through `paint_solids`."""
    zeros = _filled(0, size)
    return EncodedSprite(zeros, _flat(encoding.flat, size), zeros, size, glows=not lit)


def paint_solids(encoding: Encoding, solids: list[tuple[EncodedSprite, int]]) -> None:
    """Give each its colour, as 0xRRGGBB. Many together take little longer to encode than one."""
    pixels = np.array([pixel for _, pixel in solids], np.uint32) | planes.OPAQUE
    colors, flags = encoding.nearest(pixels), attributes.glowing(planes.unpack(pixels))
    for (sprite, _), color, glow in zip(solids, colors.tolist(), flags.tolist(), strict=True):
        sprite.color = _filled(color, sprite.size)
        if sprite.glows:
            sprite.attributes = _filled(glow, sprite.size)


def _filled(word: int, size: tuple[int, int]) -> pygame.Surface:
    """A plane of one word. Many colours come to the same word, and so share it."""
    made = _FILLED.get(key := (word, size))
    if made is None:
        made = _FILLED.keep(key, planes.blank_source(size), size[0] * size[1] + 2000)
        made.fill(word)
    return made


@lru_cache(maxsize=16, typed=True)
def _flat(normal: np.uint32 | np.uint64, size: tuple[int, int]) -> pygame.Surface:
    surface = planes.blank_source((size[0] * normal.itemsize // 4, size[1]))
    planes.words(surface).view(normal.dtype).fill(normal)
    return surface


def of_sprite(encoding: Encoding, sprite: Sprite) -> EncodedSprite:
    """A sprite, encoded the first time that it is asked for."""
    made: EncodedSprite | None = sprite._cache.get(encoding.key)
    if made is None:
        made = sprite._remember(encoding.key, encode(encoding, sprite.pixels, sprite))
    return made


def of_blended_sprite(sprite: Sprite, mode: int, lit: bool) -> EncodedSprite:
    """A sprite for a blend mode. Modes ignore alpha, so one that adds light is scaled by it."""
    made: EncodedSprite | None = sprite._cache.get(("blended", mode, lit))
    if made is None:
        surface = sprite.surface if lit else sprite.surface.premul_alpha()
        made = sprite._remember(("blended", mode, lit), blended(surface, mode, lit))
    return made


def merge(
    encoding: Encoding, size: tuple[int, int], parts: list[tuple[EncodedSprite, int, int]]
) -> EncodedSprite:
    """One picture that draws what these would. No part may overlap a translucent one."""

    def merged(name: str) -> pygame.Surface:
        wide = layout(encoding)[name].empty.itemsize // 4
        surface = planes.blank_source((size[0] * wide, size[1]))
        planes.words(surface).fill(planes.CLEAR)
        surface.blits([(getattr(part, name), (x * wide, y)) for part, x, y in parts], False)
        holes = (planes.words(surface) == planes.CLEAR).any()
        return planes.keyed(surface.copy()) if holes else surface

    return EncodedSprite(
        **{name: merged(name) for name in layout(encoding)},  # type: ignore[arg-type]
        size=size,
        translucent=_merge_translucent(size, parts),
        lift=max(part.lift for part, _, _ in parts),
        glows=any(part.glows for part, _, _ in parts),
    )


def _merge_translucent(
    size: tuple[int, int], parts: list[tuple[EncodedSprite, int, int]]
) -> Translucent | None:
    faint = [(part.translucent, x, y) for part, x, y in parts if part.translucent]
    if not faint:
        return None
    words, unlit = np.zeros(size[::-1], np.uint32), np.zeros(size[::-1], bool)
    surface = planes.as_surface(words)
    for part, x, y in faint:
        surface.blit(part.surface, (x, y), None, pygame.BLEND_RGBA_ADD)
    if any(part.glows for part, _, _ in parts):
        whole = surface.get_rect()
        for part, x, y in faint:
            box = part.surface.get_rect(topleft=(x, y))
            if shown := box.clip(whole):
                unlit[planes.cut(shown, whole)] |= part.unlit[planes.cut(shown, box)]
    return Translucent(surface, unlit, any(part.lit for part, _, _ in faint))


def reduced(encoding: Encoding, sprite: EncodedSprite, pixel_size: int) -> EncodedSprite:
    """Enlarged art at its own size: one pixel from each square of `pixel_size`."""
    made: EncodedSprite | None = sprite.derived.get(("reduced", pixel_size))
    if made:
        return made
    width, height = sprite.size
    size = -(-width // pixel_size), -(-height // pixel_size)
    every = slice(None, None, pixel_size), slice(None, None, pixel_size)
    colors = planes.read_cutout(sprite.color, sprite.size)[every]
    flags = planes.read_cutout(sprite.attributes, sprite.size)[every]
    smaller = attributes.reduced(np.where(flags == planes.CLEAR, np.uint32(0), flags), pixel_size)
    wide = encoding.flat.itemsize // 4
    normals = planes.read_cutout(sprite.normal, (width * wide, height)).view(encoding.flat.dtype)[
        every
    ]
    if faint := sprite.translucent:
        if faint.mode:
            faint = faint._replace(surface=pygame.transform.scale(faint.surface, size))
        else:
            faint = _translucent(planes.words(faint.surface)[every], faint.unlit[every])
    made = sprite.derived["reduced", pixel_size] = EncodedSprite(
        planes.cutout(colors, colors != planes.CLEAR),
        planes.cutout(normals, flags != planes.CLEAR),
        planes.cutout(smaller, flags != planes.CLEAR),
        size,
        faint,
        lift=int(attributes.lifts(smaller).max(initial=0)) if sprite.lift else 0,
        glows=sprite.glows,
        pixel_size=pixel_size,
    )
    return made
