"""The materials of an OBJ model: their colours, textures and cut-outs."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from retrolight.arrays import Floats, Pixels
from retrolight.errors import RetrolightError
from retrolight.formats.model.scene import (
    Material,
    MaterialTexture,
    blended_cutoff,
    decode_texture,
    linear,
    read_beside,
)

GREY = linear([200, 200, 200, 255])
"""The colour of a surface that has none."""

_NO_MATERIAL = ("", "none", "(null)", "default", "off")  # what exporters write for a bare face
_OPTION = re.compile(r"-(\w+)((?: +(?:on|off|[rgbmlz]|[-+.\d]+)(?= ))*) +")


class Library:
    """What the `mtllib` lines of a model name. A texture is read when a part first uses it."""

    def __init__(self, model: Path, lines: Iterable[str], files: list[Path]) -> None:
        self._model, self._entries = model, dict[str, dict[str, str]]()
        self._folders = dict[str, Path]()
        self._image = cache(
            lambda name, folder: decode_texture(
                model, name, read_beside(model, name, files, folder)
            )
        )
        self._in_linear_light = set[str]()
        self.material = cache(self._material)
        # One line can name several files, and one file's name can have spaces in it.
        names = [name for line in lines for name in re.split(r"(?i)(?<=\.mtl) +", line)]
        self._files = " or ".join(dict.fromkeys(names))
        for name in dict.fromkeys(names):
            entry: dict[str, str] = {}
            text = read_beside(model, name.strip('"'), files).decode("utf-8-sig", "replace")
            for line in text.replace("\t", " ").splitlines():
                word, _, rest = line.partition(" #")[0].strip().partition(" ")
                if word == "newmtl":
                    entry = self._entries[rest.strip()] = {}
                    self._folders[rest.strip()] = files[-1].parent  # its textures are beside it
                    if text.startswith("# Blender"):  # others write Kd as it shows on screen
                        self._in_linear_light.add(rest.strip())
                entry[word.lower()] = rest.strip()

    def _material(self, name: str) -> tuple[Material, Floats, tuple[list[float], list[float]]]:
        """A material, its colour, and the scale and offset of its texture."""
        if self._files and name not in self._entries and name.lower() not in _NO_MATERIAL:
            raise RetrolightError(
                f"{self._model} uses the material {name!r}, which is not in {self._files}; export "
                "the model again, or delete its mtllib line to render it in grey"
            )
        entry = self._entries.get(name, {})
        picture, options = _map(entry.get("map_kd", ""))
        color, pixels = GREY, None
        if picture:  # exporters leave any Kd beside a texture, even black
            color, pixels = linear([255] * 4), self._image(picture, self._folders[name])
        elif "kd" in entry:
            rgb = entry["kd"].split()
            if not re.fullmatch(r"[-+.\deE ]+", entry["kd"]) or len(rgb) not in (1, 3):
                raise RetrolightError(
                    f"{self._model}: material {name!r} has Kd {entry['kd']!r}; give three numbers"
                )
            color = np.append(np.resize(np.array(rgb, float), 3), 1).astype(np.float32)
            color = color if name in self._in_linear_light else linear(color * 255)
        mask = _map(entry.get("map_d", ""))[0]
        if mask and mask != picture:  # the texture named again means its alpha, never its red
            pixels = _cut(pixels, self._image(mask, self._folders[name]))
        wrap = "clamp" if options.get("clamp") == ["on"] else "repeat"
        texture = None if pixels is None else MaterialTexture(pixels, (wrap, wrap))
        material = Material(texture, blended_cutoff(texture) if texture else 0)
        scale = [float(value) for value in [*options.get("s", []), "1", "1"][:2]]
        offset = [float(value) for value in [*options.get("o", []), "0", "0"][:2]]
        return material, color, (scale, offset)


def _map(line: str) -> tuple[str, dict[str, list[str]]]:
    """A texture's file and options.

    >>> _map("-s 2 2 1 -clamp on old wood.png")
    ('old wood.png', {'s': ['2', '2', '1'], 'clamp': ['on']})
    """
    options, start = {}, 0
    while option := _OPTION.match(line, start):
        options[option[1]], start = option[2].split(), option.end()
    return line[start:].strip('"'), options


def _cut(pixels: Pixels | None, mask: Pixels) -> Pixels:
    """A texture, or plain white, with the mask's alpha or else its grey as alpha."""
    pixels = np.full_like(mask, 255) if pixels is None else pixels
    alpha = Image.fromarray(mask[..., 3 if mask[..., 3].min() < 255 else 0])
    return np.dstack([pixels[..., :3], np.asarray(alpha.resize(pixels.shape[1::-1]))])
