"""Models that do not move: OBJ with its MTL, PLY and STL. trimesh parses their geometry.

It is given bytes and no way to open anything else. Other files come through `read_beside`.
"""

import io
import re
import warnings
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from retrolight.arrays import Floats, Ints
from retrolight.errors import RetrolightError
from retrolight.files.atomic import read_bytes
from retrolight.formats.model import mtl
from retrolight.formats.model.polygons import folded, triangulate
from retrolight.formats.model.scene import (
    MAX_BYTES,
    Material,
    MaterialTexture,
    Part,
    Scene,
    blended_cutoff,
    check_size,
    decode_texture,
    linear,
    make_mesh,
    read_beside,
)


def read(path: Path) -> Scene:
    """An OBJ, PLY or STL file."""
    kind, files = path.suffix.lower()[1:], [path]
    data = read_bytes(path, MAX_BYTES)
    try:
        parser = import_module(f"trimesh.exchange.{kind}")
    except ImportError as error:
        raise RetrolightError(f"reading {path} needs trimesh; run: pip install trimesh") from error
    try:
        with warnings.catch_warnings(action="ignore"):
            parts = tuple({"obj": _obj, "ply": _ply, "stl": _stl}[kind](parser, data, path, files))
    except Exception as error:  # trimesh lets every kind through
        if isinstance(error, RetrolightError) and str(path) in str(error):
            raise
        raise RetrolightError(
            f"{path} cannot be read as {kind.upper()}; export it again, as triangles"
        ) from error
    check_size(path, sum(len(part.mesh.triangles) for part in parts))
    return Scene(parts, name=str(path), files=tuple(files))


def _obj(parser: Any, data: bytes, path: Path, files: list[Path]) -> Iterator[Part]:
    text = "\n" + data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\\\n", " ").replace("\t", " ")
    text = re.sub(r" #.*", "", re.sub(r"\n +", "\n", text))
    libraries = re.findall(r"\nmtllib +(.*\S)", text)
    # trimesh runs the three kinds of name together, so give it one number for each mix of them.
    state = {"o": "", "g": "", "usemtl": ""}
    mixes = {tuple(state.values()): 0}

    def number(line: re.Match[str]) -> str:
        state[line[1]] = line[2].strip()
        return f"\no {mixes.setdefault(tuple(state.values()), len(mixes))}"

    text = "o 0" + re.sub(r"\n(o|g|usemtl)\b(.*)", number, _unfolded(_absolute(text)))
    loaded = parser.load_obj(io.StringIO(text), skip_materials=True, split_objects=True)
    library, names = mtl.Library(path, libraries, files), list(mixes)
    for key, found in loaded.get("geometry", {}).items():
        own = names[int(key) if key.isdigit() else 0]
        material, color, (scale, offset) = library.material(own[2])
        if "vertex_colors" in found:
            color = _colors(found["vertex_colors"])
        uv = _uv(found, scale, offset)
        normals = found.get("vertex_normals", 0)
        mesh = make_mesh(found["vertices"], _triangles(found), normals, color, uv, material)
        yield Part(mesh, names=tuple(filter(None, own)))


def _absolute(text: str) -> str:
    """Count every index from the start of the file. trimesh counts negative ones from its end."""
    if not re.search(r"\nf [^\n-]*-", text):
        return text
    counts, lines = {"v": 0, "vt": 0, "vn": 0}, []
    for line in text.split("\n"):
        word, *corners = line.split() or [""]
        if word in counts:
            counts[word] += 1
        elif word == "f":
            pairs = (zip(corner.split("/"), counts.values(), strict=False) for corner in corners)
            fixed = ([str(n + 1 + int(i)) if "-" in i else i for i, n in each] for each in pairs)
            line = " ".join(["f", *map("/".join, fixed)])
        lines.append(line)
    return "\n".join(lines)


def _unfolded(text: str) -> str:
    """Cut concave faces into triangles, since trimesh makes a fan of every face."""
    lines = re.findall(r"\nf(?: +\S+){4,}", text)
    if not lines:
        return text
    positions = np.array(re.findall(r"\nv +(\S+) +(\S+) +(\S+)", text), np.float32)
    faces = [line.split()[1:] for line in re.sub(r"/\S*", "", "".join(lines)).split("\n")[1:]]
    cut, lengths = {}, np.array([len(face) for face in faces])
    for length in np.unique(lengths):
        numbers = np.flatnonzero(lengths == length)
        polygons = positions[np.array([faces[n] for n in numbers], np.intp) - 1]
        concave = folded(polygons)
        for number, triangles in zip(numbers[concave], triangulate(polygons[concave]), strict=True):
            corners = np.array(lines[number].split()[1:])[triangles]
            cut[lines[number]] = "".join(f"\nf {a} {b} {c}" for a, b, c in corners)
    return re.sub(r"\nf(?: +\S+){4,}", lambda line: cut.get(line[0], line[0]), text)


def _ply(parser: Any, data: bytes, path: Path, files: list[Path]) -> Iterator[Part]:
    header, end, body = data.partition(b"end_header")
    named = rb"(?im)^comment +TextureFile +(.*\S).*\n"
    material = None
    if picture := re.search(named, header):
        name = picture[1].decode(errors="replace")
        texture = MaterialTexture(decode_texture(path, name, read_beside(path, name, files)))
        material = Material(texture, blended_cutoff(texture))
    found = parser.load_ply(io.BytesIO(re.sub(named, b"", header) + end + body))
    if found.get("faces") is None:
        return
    positions, triangles = found["vertices"], _triangles(found)
    normals, colors = found.get("vertex_normals"), found.get("vertex_colors")
    normals = np.zeros_like(positions) if normals is None else normals
    if colors is None and (painted := found.get("face_colors")) is not None:
        if len(painted) > len(found["faces"]):  # listed for trimesh's own triangles, in its order
            owners = parser.triangulate_quads(np.indices(found["faces"].shape)[0])[:, 0]
            painted = painted[np.unique(owners, return_index=True)[1]]
        elif len(painted) < len(found["faces"]):  # older trimesh cuts up mixed faces, not colours
            faces = found["metadata"]["_ply_raw"]["face"]["data"]
            sizes = map(len, faces.get("vertex_indices", faces.get("vertex_index")))
            owners = parser.triangulate_quads([[n] * size for n, size in enumerate(sizes)])
            painted = painted[owners[:, 0]]
        positions, normals = positions[triangles.ravel()], normals[triangles.ravel()]
        colors = painted.repeat(len(positions) // len(painted), axis=0)
        triangles = np.arange(len(positions)).reshape(-1, 3)
    color = 1 if material else mtl.GREY if colors is None else _colors(colors)
    yield Part(make_mesh(positions, triangles, normals, color, _uv(found), material))


def _stl(parser: Any, data: bytes, path: Path, files: list[Path]) -> Iterator[Part]:
    loaded = parser.load_stl(io.BytesIO(data))
    for name, found in loaded.get("geometry", {"": loaded}).items():
        yield Part(make_mesh(found["vertices"], found["faces"], colors=mtl.GREY), names=(name,))


def _triangles(found: dict[str, Any]) -> Ints:
    """The faces as triangles. trimesh hands over faces that all have as many corners."""
    faces = np.asarray(found["faces"], np.intp)
    corners = triangulate(np.asarray(found["vertices"], np.float32)[faces])
    return faces[np.arange(len(faces))[:, None, None], corners].reshape(-1, 3)


def _colors(values: Any) -> Floats:
    """sRGB, in bytes or in 0..1, as opaque linear RGBA."""
    rgb = np.asarray(values)[:, :3]
    fractions = rgb.dtype.kind == "f" and rgb.max() <= 1
    return np.insert(linear(rgb * 255 if fractions else rgb), 3, 1, axis=1)


def _uv(found: dict[str, Any], scale: Any = 1, offset: Any = 0) -> Any:
    uv = getattr(found.get("visual"), "uv", None)
    return 0 if uv is None else (uv[:, :2] * scale + offset) * (1, -1) + (0, 1)  # v runs up here
