"""Normals for a game's plain Surfaces, baked once for each distinct picture.

A Surface keeps the normals that it was first given, so redrawing one in every frame costs no bake.
A Surface that is new to the canvas is looked up by its content, and then by its mirror images.
"""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pygame

from retrolight import limits
from retrolight.arrays import Pixels
from retrolight.assets.load import load
from retrolight.cache import OVERHEAD, Cache
from retrolight.errors import RetrolightError
from retrolight.files import atomic
from retrolight.runtime.snapshot import content, pixels_of, sampled
from retrolight.sprite.sprite import Sprite

LARGEST = 1 << 20
"""Art pixels. A larger picture stays flat, because its bake would stop the game for seconds."""

_PIXELS = 4_000_000  # in the pictures that are kept without having been prepared
_FORMAT = "retrolight normals 1"
_FILE_BYTES = 1 << 29


class AutoNormals:
    """The baked pictures of one canvas, each as a Sprite at the art's own size."""

    def __init__(self, pixel_size: int) -> None:
        self._pixel_size = pixel_size
        self._given: WeakKeyDictionary[pygame.Surface, dict[Hashable, Sprite | None]]
        self._given = WeakKeyDictionary()
        self._by_content: Cache[Hashable, Sprite | None] = Cache(_PIXELS)
        self._met: Cache[str, Sprite] = Cache(_PIXELS)
        self._prepared: dict[str, Sprite] = {}
        """Like `_met`, these are kept by `_digest`, which is the same on every machine."""

    def of(
        self, surface: pygame.Surface, part: pygame.Rect, picture: pygame.Surface, seen: Hashable
    ) -> Sprite | None:
        """The relief for a part of a Surface, given that part `sampled`, and its `content`."""
        given = self._given.get(surface)
        if given is None:
            given = self._given[surface] = {}
        place = tuple(part)
        if place not in given:
            if seen not in self._by_content:
                pixels = pixels_of(picture)
                self._by_content.keep(seen, self._find(pixels), pixels.size // 4 + OVERHEAD)
            given[place] = self._by_content[seen]
        return given[place]

    def of_whole(self, surface: pygame.Surface) -> Sprite | None:
        """The relief for all of a Surface, which is read only the first time."""
        whole = surface.get_rect()
        if not 0 < whole.w * whole.h <= LARGEST * self._pixel_size**2:
            return None
        if tuple(whole) in (given := self._given.get(surface, {})):
            return given[tuple(whole)]
        picture = sampled(surface, whole, self._pixel_size)
        return self.of(surface, whole, picture, content(picture))

    def forget(self, surface: pygame.Surface) -> None:
        """Look at a Surface afresh when it is next drawn."""
        self._given.pop(_check_surface("surface", surface), None)

    def prepare(self, surfaces: Iterable[pygame.Surface], file: Path | None) -> None:
        """Bake some Surfaces now. A file supplies the pictures it has, and gains those it lacks."""
        stored = _read(file) if file and file.exists() else {}
        self._prepared |= stored
        for surface in limits.several(_check_surface)("surfaces", surfaces):
            self.of_whole(surface)
            self._prepared |= self._met
            self._met = Cache(_PIXELS)
        self._prepared |= self._met
        if file and self._prepared.keys() - stored.keys():
            atomic.write_bytes(file, _encode(self._prepared))

    def _find(self, pixels: Pixels) -> Sprite | None:
        for x, y in (False, False), (True, False), (False, True), (True, True):
            digest = _digest(pixels[:: -1 if y else 1, :: -1 if x else 1])
            if known := self._prepared.get(digest) or self._met.get(digest):
                return known.flip(x, y)
        if not pixels.any():
            return None
        try:
            baked = load(pixels)
        except RetrolightError as error:
            if isinstance(error.__cause__, ModuleNotFoundError):
                return None  # a game shipped without SciPy has met a new picture, which stays flat
            raise
        return self._met.keep(_digest(pixels), baked, pixels.size // 4 + OVERHEAD)


_check_surface = limits.instance(pygame.Surface)


def _digest(pixels: Pixels) -> str:
    return hashlib.sha256(repr(pixels.shape).encode() + pixels.tobytes()).hexdigest()[:32]


def _encode(sprites: dict[str, Sprite]) -> bytes:
    """A NumPy archive with a few arrays for each picture."""
    arrays: dict[str, Any] = {"format": np.array(_FORMAT)}
    for digest, sprite in sprites.items():
        arrays |= {f"{digest}.{name}": getattr(sprite, name) for name in _STORED}
        if sprite.unshaded is not None:
            arrays[f"{digest}.unshaded"] = sprite.palette.colors[sprite.unshaded]
    data = io.BytesIO()
    np.savez_compressed(data, **arrays)
    return data.getvalue()


_STORED = "pixels", "normals", "faces", "height"


def _read(file: Path) -> dict[str, Sprite]:
    data, sprites = io.BytesIO(atomic.read_bytes(file, _FILE_BYTES)), {}
    try:
        with zipfile.ZipFile(data) as members:
            if sum(member.file_size for member in members.infolist()) > _FILE_BYTES:
                raise ValueError
        data.seek(0)
        archive = np.load(data, allow_pickle=False)
        if archive["format"] != _FORMAT:
            raise ValueError
        for digest in {name.partition(".")[0] for name in archive} - {"format"}:
            sprite = Sprite.from_pixels(**{name: archive[f"{digest}.{name}"] for name in _STORED})
            if (unshaded := archive.get(f"{digest}.unshaded")) is not None:
                sprite = replace(sprite, unshaded=sprite.palette.nearest(unshaded))
            sprites[digest] = sprite
    except _DAMAGE as error:
        raise RetrolightError(
            f"{file} is not a file of normals from Canvas.prepare; rename or delete it"
        ) from error
    return sprites


_DAMAGE = (
    ValueError,
    LookupError,
    OSError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)
