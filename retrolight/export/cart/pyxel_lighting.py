"""Lighting for the Pyxel engine. It needs only Pyxel: an export copies this file into the game."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import pyxel

_SIDE = 256  # of an image bank
_TILE = 8
_RINGS = 6  # of a torch: the bright middle, and five that are each half a step darker
_FAR = 1 << 22  # beyond any camera


class _View(NamedTuple):
    """The clip rectangle on the screen, and the camera."""

    columns: range
    rows: range
    x: int
    y: int


class LitBanks:
    """The faces of Pyxel's image banks, and the ramps of its palette."""

    def __init__(
        self,
        *,
        ramps: Sequence[Sequence[int]],
        black: int,
        votes: Sequence[Sequence[int]],
        face_colors: Sequence[int],
        below: Mapping[int, int],
        tiles: Sequence[int],
        packed: str,
    ) -> None:
        """Take the tables that an export writes.

        Args:
            ramps: Each colour's lighter and darker one, then itself 1, 2 and 3 steps into the dark.
            black: The colour of complete darkness.
            votes: By sector and face, 1 for a highlight and -1 for a shadow.
            face_colors: The colour in which each face is painted.
            below: By tile, the tile of the banks in which its faces are painted.
            tiles: The tiles whose faces are in `packed`.
            packed: Faces as text, in which each character is a run of 1 to 5 pixels.
        """
        self.lights: list[Sequence[float]] = []
        """Each is `(x, y)`, `(x, y, radius)` or `(x, y, radius, flicker)`, in pixels."""
        self._ramps = [bytes([*ramp, *range(len(ramp), 256)]) for ramp in [(), *ramps]]
        self._black, self._votes = black, votes
        self._face_colors, self._below, self._tiles, self._packed = (
            face_colors,
            below,
            tiles,
            packed,
        )
        self._lit = lru_cache(4096)(self._light)
        self._camera = 0, 0

    def blt(
        self,
        x: float,
        y: float,
        img: "int | pyxel.Image",
        u: float,
        v: float,
        w: float,
        h: float,
        colkey: int | None = None,
        rotate: float = 0.0,
        scale: float = 1.0,
        *,
        lights: Sequence[Sequence[float]] | None = None,
    ) -> None:
        """Draw as `pyxel.blt` does, lit by every light that reaches the sprite's centre.

        Args:
            x: The left edge, as the camera sees it.
            y: The top edge.
            img: The number of an image bank. An `Image` is drawn unlit.
            u: The left edge in the bank.
            v: The top edge in the bank.
            w: The width. If it is negative, the sprite is flipped.
            h: The height. If it is negative, the sprite is flipped.
            colkey: The colour that is not drawn.
            rotate: Degrees clockwise.
            scale: How much to enlarge it.
            lights: Lights to use in place of `self.lights`.
        """
        across, down = abs(w), abs(h)
        inside = 0 <= u < u + across <= _SIDE and 0 <= v < v + down <= _SIDE
        if isinstance(img, int) and inside:
            sectors = self._sectors(x + across // 2, y + down // 2, w, h, rotate, lights)
            image, key = self._lit(img, u, v, across, down, colkey, sectors)
            pyxel.blt(x, y, image, 0, 0, w, h, key, rotate, scale)
        else:
            pyxel.blt(x, y, img, u, v, w, h, colkey, rotate, scale)

    def ndraw(
        self,
        center: Sequence[float],
        img: int,
        u: int,
        v: int,
        w: int,
        h: int,
        colkey: int | None,
        *lights: Sequence[float],
    ) -> None:
        """Draw a sprite centred on a point.

        Args:
            center: The `(x, y)` of its middle.
            img: The number of an image bank.
            u: The left edge in the bank.
            v: The top edge in the bank.
            w: The width. If it is negative, the sprite is flipped.
            h: The height. If it is negative, the sprite is flipped.
            colkey: The colour that is not drawn, or None.
            *lights: The `(x, y)` of each light.
        """
        x, y = math.floor(center[0]), math.floor(center[1])
        shifted = [(light[0] - center[0] + x, light[1] - center[1] + y) for light in lights]
        self.blt(x - abs(w) // 2, y - abs(h) // 2, img, u, v, w, h, colkey, lights=shifted)

    def bltm(
        self,
        x: float,
        y: float,
        tm: "int | pyxel.Tilemap",
        u: float,
        v: float,
        w: float,
        h: float,
        colkey: int | None = None,
        rotate: float = 0.0,
        scale: float = 1.0,
    ) -> None:
        """Draw as `pyxel.bltm` does, with each tile lit as a sprite is.

        Args:
            x: The left edge, as the camera sees it.
            y: The top edge.
            tm: A tilemap or its number. If its tiles are not in a bank, it is drawn unlit.
            u: The left edge in the tilemap, in pixels.
            v: The top edge in the tilemap, in pixels.
            w: The width. If it is negative, the map is flipped.
            h: The height. If it is negative, the map is flipped.
            colkey: The colour that is not drawn.
            rotate: Degrees clockwise. A map that is turned or enlarged is drawn unlit.
            scale: How much to enlarge it.
        """
        tilemap = pyxel.tilemaps[tm] if isinstance(tm, int) else tm
        bank, view = tilemap.imgsrc, self._view()
        if rotate or scale != 1 or not isinstance(bank, int) or view is None:
            pyxel.bltm(x, y, tm, u, v, w, h, colkey, rotate, scale)
            return
        columns = list(_cells(x, u, w, view.columns, view.x, tilemap.width))
        for row, top, dv, down in _cells(y, v, h, view.rows, view.y, tilemap.height):
            for column, left, du, across in columns:
                tile_x, tile_y = tilemap.pget(column, row)
                if tile_x < _SIDE // _TILE and tile_y < _SIDE // _TILE:
                    sectors = self._sectors(left + abs(across) // 2, top + abs(down) // 2, w, h)
                    corner = tile_x * _TILE, tile_y * _TILE
                    image, key = self._lit(bank, *corner, _TILE, _TILE, colkey, sectors)
                    pyxel.blt(left, top, image, du, dv, across, down, key)

    def torch(self, radius: float = 48, dark: float | None = None) -> None:
        """Darken all that has been drawn, in rings around each light. Call it after drawing.

        It follows the camera and the clip. Where lights overlap, the brighter one wins.

        Args:
            radius: The reach in pixels of a light that has no radius of its own.
            dark: How many steps down the ramps it is beyond the lights, up to 3. None is black.
        """
        view = self._view()
        if view is None:
            return
        screen, width = _pixels(pyxel.screen), pyxel.width
        layers = self._darkened(bytes(screen), width)
        darkest = _RINGS if dark is None else min(max(int(dark * 2), 0), _RINGS)
        outside = bytes([self._black]) * len(screen) if dark is None else layers[darkest]
        first, last = view.columns.start, view.columns.stop
        for y in view.rows:
            span = slice(y * width + first, y * width + last)
            screen[span] = outside[span]
        discs = [self._disc(number, radius, view) for number in range(len(self.lights))]
        # The darkest rings go first. Each is a whole disc, which the next one partly covers.
        for ring in reversed(range(darkest)):
            for x, y, reach in discs:
                outer = reach * (ring + _RINGS) / (2 * _RINGS - 1)
                top, bottom = math.ceil(y - outer), math.ceil(y + outer)
                for row in range(max(top, view.rows.start), min(bottom, view.rows.stop)):
                    half = math.sqrt(max(outer * outer - (row - y) ** 2, 0))
                    left, right = math.floor(x - half) + 1, math.ceil(x + half)
                    left, right = max(left, first) + row * width, min(right, last) + row * width
                    if left < right:
                        screen[left:right] = layers[ring][left:right]

    def forget(self) -> None:
        """Drop the lit copies. Call it after drawing into a bank or loading another resource."""
        self._lit.cache_clear()
        vars(self).pop("_faces", None)

    def _disc(self, number: int, radius: float, view: _View) -> tuple[int, int, float]:
        """A light's place on the screen, and its radius in this frame."""
        x, y, *more = self.lights[number]
        radius, flicker = more[0] if more else radius, more[1] if more[1:] else 0
        time = pyxel.frame_count / 30
        wave = math.sin((math.sin(time * 0.7 * math.tau) + time * 2 + number / 3) * math.tau)
        return math.floor(x) - view.x, math.floor(y) - view.y, radius + wave * flicker

    def _darkened(self, screen: bytes, width: int) -> list[bytes]:
        """The screen at each half step into the dark. A half step is a checkerboard of two."""
        steps = [screen, *(screen.translate(ramp) for ramp in self._ramps[3:])]
        layers = []
        for light, dark in zip(steps, steps[1:], strict=False):  # noqa: RUF007
            mixed = bytearray(light)
            for y in range(len(screen) // width):
                squares = slice(y * width + (y + 1) % 2, (y + 1) * width, 2)
                mixed[squares] = dark[squares]
            layers += [light, bytes(mixed)]
        return [*layers, steps[-1]]

    def _sectors(
        self,
        x: float,
        y: float,
        w: float,
        h: float,
        rotate: float = 0,
        lights: Sequence[Sequence[float]] | None = None,
    ) -> tuple[int, ...]:
        """The sector of each light that reaches a point, as the unflipped sprite sees it."""
        count, sectors = len(self._face_colors), []
        for light in self.lights if lights is None else lights:
            right, up = light[0] - x, y - light[1]
            if (right or up) and (len(light) < 3 or math.hypot(right, up) < light[2]):
                angle = math.atan2(up, right) + math.radians(rotate)
                angle = math.pi - angle if w < 0 else angle
                angle = -angle if h < 0 else angle
                sectors.append(math.floor(angle * count / math.tau + 0.5) % count + 1)
        return tuple(sorted(sectors))

    @cached_property
    def _faces(self) -> bytes:
        """Read at the first draw, so that the resource can be loaded after this object is made."""
        return self._read_faces()

    def _read_faces(self) -> bytes:
        """The face of every pixel of the banks, one bank after another."""
        banks = b"".join(_pixels(image) for image in pyxel.images)
        runs = (divmod(ord(character) - ord("#"), 16) for character in self._packed)
        unpacked = b"".join(bytes([color]) * (length + 1) for length, color in runs)
        unpacked = unpacked.ljust(len(self._tiles) * _TILE * _TILE, b"\0")
        painted = bytearray(len(banks))
        for place, tile in enumerate(self._tiles):
            for y, row in enumerate(_rows_of(tile)):
                start = (place * _TILE + y) * _TILE
                painted[row] = unpacked[start : start + _TILE]
        for tile, at in self._below.items():
            for row, source in zip(_rows_of(tile), _rows_of(at), strict=True):
                painted[row] = banks[source]
        codes = {color: face for face, color in enumerate(self._face_colors, 1)}
        return bytes(painted).translate(bytes(codes.get(color, 0) for color in range(256)))

    def _light(
        self,
        img: int,
        u: float,
        v: float,
        w: float,
        h: float,
        colkey: int | None,
        sectors: tuple[int, ...],
    ) -> tuple[pyxel.Image, int | None]:
        """A lit copy of part of a bank, and the colour that is not drawn in it."""
        left, top, width, height = map(_rounded, (u, v, w, h))
        width, height = min(width, _SIDE - left), min(height, _SIDE - top)
        starts = range(top * _SIDE + left, (top + height) * _SIDE, _SIDE)
        bank, offset = _pixels(pyxel.images[img]), img * _SIDE * _SIDE
        art = b"".join(bank[start : start + width] for start in starts)
        faces = b"".join(self._faces[offset + start : offset + start + width] for start in starts)
        sums = (sum(self._votes[s][face] for s in sectors) for face in range(len(self._votes)))
        ramps = [self._ramps[1 if vote > 0 else 2 if vote < 0 else 0] for vote in sums]
        lit = [ramps[f][c] if c != colkey else -1 for c, f in zip(art, faces, strict=True)]
        # A ramp may reach the colour key, so the copy gets a key that it does not contain.
        key = min({*range(255)} - {*lit}, default=0)
        image = pyxel.Image(max(width, 1), max(height, 1))
        _pixels(image)[: len(lit)] = bytes(key if color < 0 else color for color in lit)
        return image, None if colkey is None else key

    def _view(self) -> _View | None:
        """The camera and clip, or None if nothing can be drawn.

        Pyxel does not tell them, so this draws on a blank screen, sees where the drawing lands, and
        puts the screen back.
        """
        screen = _pixels(pyxel.screen)
        saved = bytes(screen)
        clip = _lands(-_FAR, -_FAR)
        view = None
        if clip:
            x = _camera(clip[0], self._camera[0], axis=0)
            y = _camera(clip[1], self._camera[1], axis=1)
            view, self._camera = _View(*clip, x, y), (x, y)
        screen[:] = saved
        return view


def _lands(x: int, y: int) -> tuple[range, range] | None:
    """The columns and rows of the screen that are covered by a huge rectangle from this corner."""
    screen, width = _pixels(pyxel.screen), pyxel.width
    screen[:] = b"\xff" * len(screen)  # no palette has this colour
    pyxel.rect(x, y, 2 * _FAR, 2 * _FAR, 0)
    drawn = bytes(screen)
    first, last = len(drawn) - len(drawn.lstrip(b"\xff")), len(drawn.rstrip(b"\xff")) - 1
    if last < 0:
        return None
    return range(first % width, last % width + 1), range(first // width, last // width + 1)


def _camera(clip: range, guess: int, axis: int) -> int:
    """Bisect for the camera's offset along one axis, until a rectangle's edge is on the screen."""
    low, high, middle = -_FAR // 2, _FAR // 2, clip[len(clip) // 2]
    while low < high:
        corner = guess + middle
        covered = _lands(corner, -_FAR) if axis == 0 else _lands(-_FAR, corner)
        if covered and covered[axis].start > clip.start:
            return corner - covered[axis].start
        low, high = (guess, high) if covered else (low, guess - 1)
        guess = (low + high + 1) // 2
    return low


def _cells(
    place: float, start: float, size: float, clip: range, camera: int, count: int
) -> Iterator[tuple[int, int, int, int]]:
    """Along one axis, each visible cell of a tilemap: its number, where it is drawn, the first
    pixel of it that is drawn, and how many are, which is negative if the map is flipped."""
    place, start, length = _rounded(place), _rounded(start), abs(_rounded(size))
    low, high = max(clip.start + camera - place, 0), min(clip.stop + camera - place, length)
    low, high = (length - high, length - low) if size < 0 else (low, high)
    for cell in range(max((start + low) // _TILE, 0), min(-(-(start + high) // _TILE), count)):
        first, last = max(cell * _TILE - start, 0), min((cell + 1) * _TILE - start, length)
        skipped = (start + first) % _TILE
        if size < 0:
            yield cell, place + length - last, skipped, first - last
        else:
            yield cell, place + first, skipped, last - first


def _rows_of(tile: int) -> Iterator[slice]:
    """Where each row of a tile is, among the pixels of the banks."""
    y, x = divmod(tile, _SIDE // _TILE)
    corner = (y * _SIDE + x) * _TILE
    return (slice(at, at + _TILE) for at in range(corner, corner + _TILE * _SIDE, _SIDE))


def _rounded(value: float) -> int:
    """Half away from zero, as Pyxel rounds."""
    return int(value + math.copysign(0.5, value))


def _pixels(image: pyxel.Image) -> memoryview:
    """A view of an image's memory."""
    return memoryview(image.data_ptr()).cast("B")
