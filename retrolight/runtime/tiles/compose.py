"""Turn the tiles of one chunk into a single picture for the G-buffer, and bake its terrain."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import TypeAlias, TypeVar

import numpy as np
import pygame
from numpy.typing import NDArray

from retrolight.arrays import Pixels, Words, inside
from retrolight.bake.options import Options
from retrolight.bake.tiles import pieces
from retrolight.formats.maps import normal_map
from retrolight.runtime import planes
from retrolight.runtime.gbuffer import attributes, encoded
from retrolight.runtime.gbuffer.encoded import EncodedSprite
from retrolight.runtime.gbuffer.encoding import Encoding
from retrolight.runtime.gbuffer.painted import PaintedLight, Unshading
from retrolight.runtime.tiles.layout import Placement, TileGrid
from retrolight.sprite.sprite import Sprite

T = TypeVar("T")
Steps: TypeAlias = Generator[None, None, T]
"""Work that pauses between its steps, so that it can be spread over several frames."""

_HEIGHT, _LIFT = np.uint32(0xFF), np.uint32(0xFF00)  # their bits in the attribute plane


def compose(
    encoding: Encoding,
    grid: TileGrid,
    placed: Sequence[Placement],
    borrowed: Sequence[Placement],
    box: pygame.Rect,
    known: pygame.Rect,
) -> Steps[EncodedSprite | None]:
    """The picture of `box`, or `None` if nothing shows there.

    `known` is the part of the surroundings that is on the map. The terrain runs on beyond it. Both
    are measured from where the placements are.
    """
    shown = [each for each in placed if box.colliderect(_rect(each))]
    if not shown:
        return None
    parts = []
    for each in shown:
        sprite = each.piece.sprite if each.foot is None else each.piece.sprite.upright()
        x, y = _rect(each).topleft
        parts.append((encoded.of_sprite(encoding, sprite), x - box.x, y - box.y))
    merged = encoded.merge(encoding, box.size, parts)
    if merged.translucent and grid.overlaps:
        merged = _with_overlaps_mixed(encoding, merged, shown, box)

    settings = {id(each.piece.options): each.piece.options for each in shown}
    standing = any(each.foot is not None for each in shown)
    if not (standing or any(settings.values())):
        return merged
    owner = _owners(shown, box, grid.overlaps) if standing or len(settings) > 1 else np.intp(0)
    upright = np.array([each.foot is not None for each in shown])[owner]
    normals = planes.words(merged.normal).view(encoding.flat.dtype)
    words = planes.words(merged.attributes)
    solid = words != planes.CLEAR
    for options in filter(None, settings.values()):
        yield
        terrain = yield from _terrain([*borrowed, *placed], box, known, options)
        ours = solid & np.array([each.piece.options is options for each in shown])[owner]
        np.copyto(normals, encoding.normals(terrain), where=ours)
        np.copyto(words, words & ~_HEIGHT | attributes.of_sprite(terrain), where=ours)
        if standing:
            np.copyto(
                normals, encoding.normals(replace(terrain, stands=True)), where=ours & upright
            )
    if not standing:
        return merged
    lifts = _lifts(grid, shown, owner, box)
    np.copyto(words, words & ~(_HEIGHT | _LIFT) | lifts << np.uint32(8), where=solid & upright)
    return replace(merged, lift=int(attributes.lifts(words[solid]).max(initial=0)))


def relit_patches(
    encoding: Encoding,
    grid: TileGrid,
    placed: Sequence[Placement],
    box: pygame.Rect,
    chunk: EncodedSprite,
) -> list[tuple[EncodedSprite, int, int]]:
    """For each figure with painted light, its colours alone, and their place in the chunk.

    They are drawn over the chunk, so that each figure is relit by the lights around itself.
    """
    shown = [each for each in placed if box.colliderect(_rect(each))]
    figures: dict[PaintedLight, dict[int, Unshading]] = defaultdict(dict)
    for number, each in enumerate(shown):
        sprite = each.piece.sprite if each.foot is None else each.piece.sprite.upright()
        if unshading := encoded.of_sprite(encoding, sprite).unshading:
            light = (each.piece.painted or unshading.light).moved(*_rect(each).topleft)
            if each.foot is not None:
                light = light._replace(y=each.y + each.foot - 1)
            figures[light][number] = unshading
    if not figures:
        return []
    owner, drawn = _owners(shown, box, grid.overlaps), planes.read_cutout(chunk.color, box.size)
    patches = []
    for light, tiles in figures.items():
        rects = [_rect(shown[number]) for number in tiles]
        area = rects[0].unionall(rects).clip(box)
        window = planes.cut(area, box)
        parts = [
            (unshading, rect.move(-area.x, -area.y))
            for unshading, rect in zip(tiles.values(), rects, strict=True)
        ]
        visible = np.where(np.isin(owner[window], list(tiles)), drawn[window], planes.CLEAR)
        patch = _patch(light.moved(-area.x, -area.y), parts, visible)
        patches.append((patch, area.x - box.x, area.y - box.y))
    return patches


def _patch(
    light: PaintedLight, parts: list[tuple[Unshading, pygame.Rect]], visible: Words
) -> EncodedSprite:
    """The colours of some tiles, wherever they are `visible` in their chunk as they were drawn."""
    size, nothing = (visible.shape[1], visible.shape[0]), planes.blank((0, 0))

    def words(step: int) -> Words:
        surface = planes.blank(size)
        surface.fill(planes.CLEAR)
        surface.blits([(unshading.color(step), rect) for unshading, rect in parts], False)
        return planes.words(surface)

    def color(step: int) -> pygame.Surface:
        drawn, relit = words(0), words(step)
        return planes.cutout(relit, (drawn == visible) & (relit != drawn))

    return EncodedSprite(nothing, nothing, nothing, size, unshading=Unshading(light, color))


def _rect(placed: Placement) -> pygame.Rect:
    piece, x, y, _ = placed
    return pygame.Rect((x + piece.dx, y + piece.dy), piece.sprite.size)


def _terrain(
    placed: Sequence[Placement], box: pygame.Rect, known: pygame.Rect, options: Options
) -> Steps[Sprite]:
    """The normals, faces and height of the terrain in `box`, as a sprite with no colours."""
    rim = pieces.margin(options)
    wanted = box.inflate(2 * rim, 2 * rim)
    area = wanted.clip(known)
    picture = pygame.Surface(area.size, pygame.SRCALPHA, 32)
    picture.blits(
        [
            (p.ground.surface, (x + p.dx - area.x, y + p.dy - area.y))
            for p, x, y, _ in placed
            if p.ground
        ],
        False,
    )
    pixels = _pixels_of(picture)
    if area != wanted:
        down = area.top - wanted.top, wanted.bottom - area.bottom
        pixels = np.pad(
            pixels, (down, (area.left - wanted.left, wanted.right - area.right), (0, 0)), "edge"
        )
    yield
    maps = pieces.part_of(pieces.bake_terrain(pixels[None], options), 0)
    yield
    return Sprite(
        pixels=maps.normals,
        normals=normal_map.decode(maps.normals),
        faces=maps.faces,
        height=maps.height,
        palette=placed[0].piece.sprite.palette,
        indices=np.broadcast_to(np.uint8(0), maps.faces.shape),
        glow=np.broadcast_to(False, maps.faces.shape),
        face_count=options.faces or 8,
    )


def _owners(shown: Sequence[Placement], box: pygame.Rect, overlaps: bool) -> NDArray[np.intp]:
    """For each pixel, which of the placements is on top."""
    owner = np.zeros((box.h, box.w), np.intp)
    for number, each in enumerate(shown):
        rect = _rect(each)
        part = rect.clip(box)
        covers = inside(each.piece.sprite.pixels[planes.cut(part, rect)]) if overlaps else ...
        owner[planes.cut(part, box)][covers] = number
    return owner


def _lifts(
    grid: TileGrid, shown: Sequence[Placement], owner: NDArray[np.intp] | np.intp, box: pygame.Rect
) -> Words:
    """For each pixel, 1 + the rows down to the floor before it."""
    foot = np.array([each.y + (each.foot or 0) for each in shown])[owner]
    width, height = grid.projection.tile_size
    if grid.projection.orientation in ("isometric", "staggered"):
        # The wall stands on the two near sides of its cell, which rise away from the middle.
        middle = np.array([each.x + width / 2 for each in shown])[owner]
        foot = foot - (abs(np.arange(box.left, box.right) + 0.5 - middle) * height // width).clip(
            0, height // 2
        )
    return np.asarray((1 + foot - np.arange(box.top, box.bottom)[:, None]).clip(1, 255), np.uint32)


def _with_overlaps_mixed(
    encoding: Encoding, merged: EncodedSprite, shown: Sequence[Placement], box: pygame.Rect
) -> EncodedSprite:
    """Where a translucent pixel lies over another tile, the two are mixed once and for all."""
    picture = pygame.Surface(box.size, pygame.SRCALPHA, 32)
    for each in shown:  # pygame's plain alpha blit is wrong where both pixels are translucent
        source, place = each.piece.sprite.surface.premul_alpha(), _rect(each).move(-box.x, -box.y)
        picture.blit(source, place, None, pygame.BLEND_PREMULTIPLIED)
    pixels = _pixels_of(picture).copy()
    faint = pixels[..., 3] - np.uint8(1) < 254
    alpha = pixels[faint, 3:] / np.float32(255)
    pixels[faint, :3] = np.rint(pixels[faint, :3] / alpha).clip(0, 255)
    assert merged.translucent
    mixed = (planes.words(merged.translucent.surface) != 0) & (pixels[..., 3] == 255)
    words = planes.read_cutout(merged.color, box.size)
    words[mixed] = encoding.colors(pixels[mixed][:, :3], None)
    translucent = encoded.encode(encoding, pixels * faint[..., None], None).translucent
    color = planes.cutout(words, words != planes.CLEAR)
    return replace(merged, color=color, translucent=translucent)


def _pixels_of(picture: pygame.Surface) -> Pixels:
    data = pygame.image.tobytes(picture, "RGBA")
    return np.frombuffer(data, np.uint8).reshape(picture.get_height(), picture.get_width(), 4)
