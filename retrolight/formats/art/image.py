"""Ordinary image files, through Pillow."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps, ImageSequence

from retrolight.arrays import Colors, Indices, Pixels
from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes
from retrolight.files.content import PILLOW_ERRORS
from retrolight.formats.art.base import MAX_PIXELS, Art, Layout, check_size, lay_out, paged
from retrolight.formats.art.color_key import MAGENTA, magenta_is_key
from retrolight.formats.guess import Guess

MAX_BYTES = 1 << 28

_FORMATS = ("PNG", "GIF", "BMP", "JPEG", "WEBP", "TIFF", "QOI", "PCX", "TGA")


def read(path: Path, layout: Layout) -> Art:
    """An image file, still or animated, cut into frames."""
    with _opened(str(path), read_bytes(path, MAX_BYTES)) as image:
        return from_image(str(path), image, layout)


def read_pixels(path: Path) -> Pixels:
    """An image file as RGBA."""
    return decode(str(path), read_bytes(path, MAX_BYTES))


def decode(name: str, data: bytes) -> Pixels:
    """The content of an image file as RGBA."""
    with _opened(name, data) as image:
        return _rgba(image)


def from_image(name: str, image: Image.Image, layout: Layout) -> Art:
    """A Pillow image as art, with nothing left under its transparent pixels.

    >>> from_image("dot", Image.new("RGBA", (1, 1), (9, 9, 9, 0)), Layout()).pixels.tolist()
    [[[0, 0, 0, 0]]]
    """
    count = getattr(image, "n_frames", 1) if image.format in ("GIF", "PNG", "WEBP") else 1
    check_size(name, *image.size, count)
    colors = indices = None
    if count == 1:
        pixels, durations = _rgba(image), [0.1]
        if image.mode == "P":
            indices = np.array(image)
            colors = np.array(image.getpalette(), np.uint8).reshape(-1, 3)
            colors = np.pad(colors, ((0, max(0, int(indices.max()) + 1 - len(colors))), (0, 0)))
    else:
        shown = [(_rgba(page), page.info.get("duration")) for page in ImageSequence.Iterator(image)]
        shown = shown[bool(image.info.get("default_image")) :]  # an APNG's still stand-in
        pixels = lay_out([page for page, _ in shown])
        durations = [(milliseconds or 100) / 1000 for _, milliseconds in shown]
    pixels, colors, guesses = clear(pixels, colors, indices, layout, image.format == "BMP")
    frames, animations = paged(name, image.size, durations, {}, layout)
    return Art(pixels, frames, animations, colors, indices, guesses=guesses)


def clear(
    pixels: Pixels,
    colors: Colors | None,
    indices: Indices | None,
    layout: Layout,
    bmp: bool = False,
) -> tuple[Pixels, Colors | None, tuple[Guess, ...]]:
    """Apply the transparent colour or index, and wipe the colour from what is not drawn."""
    guesses: tuple[Guess, ...] = ()
    words = pixels.view("<u4")[..., 0]
    if layout.transparent is not None and indices is not None:
        words[indices == layout.transparent] = 0
    elif layout.key not in (None, "none"):
        words[words == _word(bytes.fromhex(str(layout.key).removeprefix("#")))] = 0
    elif layout.key is None and (bmp or words.min() >> 24 == 255) and magenta_is_key(pixels, bmp):
        words[words == MAGENTA] = 0
        guesses = (Guess("magenta is transparent", "--key none"),)
    hidden = words < 1 << 24
    words *= ~hidden
    if colors is not None and indices is not None and 0 < hidden.sum() < hidden.size:
        # The transparent index is often a loud colour, which no ramp should pass through.
        drawn = np.bincount(indices[~hidden], minlength=len(colors)) > 0
        spare = (np.bincount(indices[hidden], minlength=len(colors)) > 0) & ~drawn
        colors = colors.copy()
        colors[spare & colors.any(axis=1)] = min(colors[drawn].tolist(), key=sum)
    return pixels, colors, guesses


def encode_png(pixels: Pixels, **options: Any) -> bytes:
    """A grey, RGB or RGBA picture as a PNG file. The options are Pillow's."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", **options)
    return file.getvalue()


def encode_indexed_png(
    indices: Indices, colors: Colors, transparent: int | None, **options: Any
) -> bytes:
    """An indexed picture as a PNG file. The options are Pillow's."""
    image = Image.fromarray(indices)
    image.putpalette(colors.tobytes())
    if transparent is not None:
        image.info["transparency"] = transparent
    file = io.BytesIO()
    image.save(file, "PNG", **options)
    return file.getvalue()


def encode_gif(pictures: Sequence[Pixels], duration: float | Sequence[float]) -> bytes:
    """Pictures as a looping GIF that shows each for `duration` seconds, or for its own."""
    first, *rest = (Image.fromarray(picture) for picture in pictures)
    milliseconds = np.rint(np.broadcast_to(np.multiply(duration, 1000), len(pictures))).tolist()
    # Frames with holes must be wiped, or each shows through the next.
    holes = any(picture.shape[2:] == (4,) and picture[..., 3].min() < 255 for picture in pictures)
    options = {"duration": milliseconds if rest else milliseconds[0], "disposal": 2 * holes}
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=rest, loop=0, **options)
    return file.getvalue()


@contextmanager
def _opened(name: str, data: bytes) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow's size warning: our own limit is lower
            with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
                check_size(name, *image.size)
                if image.format in ("JPEG", "MPO"):  # a camera records which way up it was held
                    ImageOps.exif_transpose(image, in_place=True)
                yield image
    except RetrolightError:
        raise
    except Image.DecompressionBombError as error:
        raise RetrolightError(
            f"{name} is over the limit of {MAX_PIXELS:,} pixels; split it into smaller files"
        ) from error
    except PILLOW_ERRORS as error:
        raise RetrolightError(f"{name} is not a whole image; save it again as a PNG") from error


def _rgba(image: Image.Image) -> Pixels:
    key = image.info.get("transparency")
    tiles = getattr(image, "tile", None)
    stored = tiles[0][3] if tiles else None
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it
        deep = np.asarray(image)
        pixels = np.repeat((deep >> 8).astype(np.uint8)[..., None], 4, axis=2)
        pixels[..., 3] = np.where(deep == key, 0, 255)
        return pixels
    pixels = np.array(image if image.mode == "RGBA" else image.convert("RGBA"))
    # Pillow scales the pixels of these depths to 8 bits, but not their transparent colour.
    scale = {"RGB;16B": 1 / 256, "L;2": 85, "L;4": 17}.get(str(stored))
    if scale and key is not None:
        keyed = (pixels[..., :3] == np.floor(np.multiply(key, scale))).all(axis=-1)
        pixels[..., 3] = np.where(keyed, 0, 255)
    return pixels


def _word(color: Sequence[int]) -> int:
    return int.from_bytes(bytes([*color[:3], 255]), "little")
