"""glTF 2.0 models (.gltf and .glb), with their skins, morph targets and animations."""

import struct
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from retrolight.arrays import Floats, Ints
from retrolight.errors import RetrolightError
from retrolight.formats.model.gltf_buffers import Buffers
from retrolight.formats.model.scene import (
    Material,
    MaterialTexture,
    Part,
    Scene,
    SceneNode,
    Skin,
    Track,
    blended_cutoff,
    check_size,
    make_mesh,
)

Json: TypeAlias = dict[str, Any]

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_WRAPS = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_FIELDS = {"translation": 3, "rotation": 4, "scale": 3}
_UNDERSTOOD = (
    "KHR_materials_",
    "KHR_lights_",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "EXT_texture_webp",
)
# An exporter may call these optional, yet without them the model has another shape.
_CHANGE_THE_SHAPE = ("EXT_mesh_gpu_instancing", "KHR_node_visibility")
_DAMAGE = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


def read(path: Path) -> Scene:
    """The default scene of a glTF file."""
    try:
        with np.errstate(all="ignore"):
            return _Reader(path).scene()
    except (*_DAMAGE, OSError, struct.error) as error:
        if isinstance(error, RetrolightError) and str(path) in str(error):
            raise
        cause = f" ({error})" if isinstance(error, RetrolightError) else ""
        raise RetrolightError(
            f"{path} is not a whole glTF 2.0 model{cause}; export it again"
        ) from error


class _Reader(Buffers):
    def scene(self) -> Scene:
        self._check_extensions()
        self.textures: dict[tuple[int, bool], MaterialTexture] = {}
        self.materials: dict[int | None, tuple[Material, Floats, Json, Json]] = {}
        self.triangles = 0
        parents = self._parents()
        self.places = {index: place for place, index in enumerate(parents)}
        self.nodes = tuple(self._node(index, parent) for index, parent in parents.items())
        shown = set(parents)
        if scenes := self.json.get("scenes"):
            shown = set(scenes[self.json.get("scene", 0)].get("nodes", ()))
        parts: list[Part] = []
        for index, parent in parents.items():
            if index in shown or parent in shown:
                shown.add(index)
                parts += self._parts(index)
        animations: dict[str, tuple[Track, ...]] = {}
        for number, animation in enumerate(self.json.get("animations", ())):
            name = str(animation.get("name") or f"animation{number}")
            animations[name + f".{number}" * (name in animations)] = tuple(self._tracks(animation))
        return Scene(tuple(parts), self.nodes, animations, str(self.path), tuple(self.files))

    def _check_extensions(self) -> None:
        needed = list(self.json.get("extensionsRequired", ()))
        for node in self.json.get("nodes", ()):
            for name, entry in node.get("extensions", {}).items():
                if name in _CHANGE_THE_SHAPE and entry != {"visible": True}:
                    needed.append(name)
        for mesh in self.json.get("meshes", ()):
            for primitive in mesh["primitives"]:
                # Compressed vertices are optional only if the plain ones are there as well.
                place = primitive["attributes"].get("POSITION")
                if place is not None and not {"bufferView", "sparse"} & {
                    *self.json["accessors"][place]
                }:
                    needed += primitive.get("extensions", ())
        for name in needed:
            if not name.startswith(_UNDERSTOOD):
                raise RetrolightError(
                    f"{self.path} needs the glTF extension {name!r}, which retrolight cannot "
                    "read; export it without compression, instancing or hidden nodes"
                )

    def _parents(self) -> dict[int, int]:
        """Each node's parent, with parents first."""
        nodes = self.json.get("nodes", ())
        children = [child for node in nodes for child in node.get("children", ())]
        if len(set(children)) < len(children):
            raise RetrolightError("a node has two parents")
        order = [(root, -1) for root in sorted(set(range(len(nodes))) - set(children))]
        for index, _ in order:
            if not 0 <= index < len(nodes):
                raise RetrolightError("a node is missing")
            order += [(child, index) for child in nodes[index].get("children", ())]
        return dict(order)

    def _node(self, index: int, parent: int) -> SceneNode:
        node = self.json["nodes"][index]
        fields = {key: _vector(node[key], width) for key, width in _FIELDS.items() if key in node}
        if "matrix" in node:
            fields["matrix"] = _vector(node["matrix"], 16).reshape(4, 4).T
        if "mesh" in node:
            mesh = self.json["meshes"][node["mesh"]]
            count = max((len(each.get("targets", ())) for each in mesh["primitives"]), default=0)
            weights = node.get("weights") or mesh.get("weights") or [0] * count
            fields["weights"] = _vector(weights[:count], count)
        return SceneNode(str(node.get("name", "")), self.places.get(parent, -1), **fields)

    def _parts(self, index: int) -> Iterator[Part]:
        node, place = self.json["nodes"][index], self.places[index]
        source = self.json["meshes"][node["mesh"]] if "mesh" in node else {}
        for primitive in source.get("primitives", ()):
            self.spend(1000)  # what a part costs, however small
            arrays = primitive["attributes"]
            if primitive.get("mode", _TRIANGLES) < _TRIANGLES or "POSITION" not in arrays:
                continue  # points and lines have no surface
            positions = self.floats(arrays["POSITION"])
            material, colors, mapping, glow_mapping = self._material(primitive.get("material"))
            if "COLOR_0" in arrays:
                own = self.floats(arrays["COLOR_0"])
                colors = colors * np.pad(own, ((0, 0), (0, 4 - own.shape[1])), constant_values=1)
            mesh = make_mesh(
                positions,
                self._triangles(primitive, len(positions)),
                self.floats(arrays["NORMAL"]) if "NORMAL" in arrays else 0,
                colors,
                self._uv(arrays, mapping),
                material,
                self._uv(arrays, glow_mapping),
            )
            named = self.json["materials"][primitive["material"]] if "material" in primitive else {}
            names = tuple(str(each["name"]) for each in (source, named) if each.get("name"))
            skinned = "skin" in node and "JOINTS_0" in arrays
            skin = self._skin(node["skin"], arrays, positions) if skinned else None
            morphs = self._morphs(primitive, len(positions), np.size(self.nodes[place].weights))
            yield Part(mesh, place, names, skin, morphs)

    def _triangles(self, primitive: Json, vertices: int) -> Ints:
        listed = "indices" in primitive
        order = self.array(primitive["indices"])[:, 0] if listed else np.arange(vertices)
        mode = primitive.get("mode", _TRIANGLES)
        count = len(order) // 3 if mode == _TRIANGLES else max(len(order) - 2, 0)
        self.triangles += count
        check_size(self.path, self.triangles)
        if mode == _TRIANGLES:
            return order[: 3 * count].reshape(-1, 3)
        n = np.arange(count)
        corners = {_STRIP: (n, n + 1 + n % 2, n + 2 - n % 2), _FAN: (n + 1, n + 2, 0 * n)}[mode]
        return order[np.column_stack(corners)]

    def _material(self, index: int | None) -> tuple[Material, Floats, Json, Json]:
        """A material, its colour, and the entries that map its texture and its emission texture."""
        if index not in self.materials:
            source: Json = {"doubleSided": True} if index is None else self.json["materials"][index]
            pbr = source.get("pbrMetallicRoughness", {})
            color, texture = pbr.get("baseColorFactor"), pbr.get("baseColorTexture")
            if old := source.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness"):
                color, texture = old.get("diffuseFactor"), old.get("diffuseTexture")
            color = _vector(color or [1] * 4, 4)
            mode = source.get("alphaMode")
            picture = self._texture(texture, opaque=mode not in ("MASK", "BLEND"))
            cutoff = float(source.get("alphaCutoff", 0.5)) if mode == "MASK" else 0
            glow = source.get("emissiveTexture")
            boost = source.get("extensions", {}).get("KHR_materials_emissive_strength", {})
            strength = _vector(boost.get("emissiveStrength", 1), 1)
            material = Material(
                picture,
                blended_cutoff(picture, color[3]) if mode == "BLEND" else cutoff,
                bool(source.get("doubleSided")),
                tuple(_vector(source.get("emissiveFactor", [0] * 3), 3) * strength),
                self._texture(glow, opaque=True),
            )
            self.materials[index] = material, color, texture or {}, glow or {}
        return self.materials[index]

    def _texture(self, entry: Json | None, opaque: bool) -> MaterialTexture | None:
        if entry is None:
            return None
        if (key := (entry["index"], opaque)) not in self.textures:
            texture = self.json["textures"][entry["index"]]
            image = texture.get("extensions", {}).get("EXT_texture_webp", texture)["source"]
            sampler = self.json["samplers"][texture["sampler"]] if "sampler" in texture else {}
            across, down = (_WRAPS[sampler.get(axis, 10497)] for axis in ("wrapS", "wrapT"))
            self.textures[key] = MaterialTexture(self.image(image, opaque), (across, down))
        return self.textures[key]

    def _uv(self, arrays: Json, mapping: Json) -> Floats | float:
        change = mapping.get("extensions", {}).get("KHR_texture_transform", {})
        name = f"TEXCOORD_{change.get('texCoord', mapping.get('texCoord', 0))}"
        if not mapping or name not in arrays:
            return 0
        cos, sin = np.cos(change.get("rotation", 0)), np.sin(change.get("rotation", 0))
        scaled = self.floats(arrays[name]) * _vector(change.get("scale", (1, 1)), 2)
        uv: Floats = scaled @ [[cos, -sin], [sin, cos]] + _vector(change.get("offset", (0, 0)), 2)
        return uv

    def _skin(self, index: int, arrays: Json, positions: Floats) -> Skin:
        skin = self.json["skins"][index]
        self.spend(16 * len(skin["joints"]))
        nodes = np.array([self.places[joint] for joint in skin["joints"]], np.intp)
        binds: Floats = np.tile(np.eye(4, dtype=np.float32), (len(nodes), 1, 1))
        if "inverseBindMatrices" in skin:
            stored = self.floats(skin["inverseBindMatrices"])[: len(nodes)]
            binds = stored.reshape(len(nodes), 4, 4).transpose(0, 2, 1)
        sets = [name.removeprefix("JOINTS_") for name in arrays if name.startswith("JOINTS_")]
        joints = np.hstack([self.array(arrays[f"JOINTS_{n}"]) for n in sets]).astype(np.intp)
        weights = np.hstack([self.floats(arrays[f"WEIGHTS_{n}"]) for n in sets])
        weights = np.where(np.isfinite(weights) & (weights > 0), weights, np.float32(0))
        joints = (joints * (weights > 0)).reshape(len(positions), -1)
        if joints.shape != weights.shape or not 0 <= joints.min() <= joints.max() < len(nodes):
            raise RetrolightError("a vertex follows a joint that does not exist")
        held = weights.any(axis=1)
        if not held.any():
            weights[:, 0] = 1
        elif not held.all():
            from scipy.spatial import KDTree

            # Real files have vertices that the artist forgot to weight. They follow a neighbour.
            nearest = KDTree(positions[held]).query(positions[~held])[1]
            joints[~held], weights[~held] = joints[held][nearest], weights[held][nearest]
        return Skin(nodes, binds, joints, weights / weights.sum(axis=1, keepdims=True))

    def _morphs(self, primitive: Json, vertices: int, count: int) -> Floats | None:
        if not primitive.get("targets"):
            return None
        self.spend(vertices * 6 * count)
        morphs = np.zeros((vertices, 6, count), np.float32)
        for number, target in enumerate(primitive["targets"]):
            for name, rows in (("POSITION", slice(3)), ("NORMAL", slice(3, 6))):
                if name in target:
                    morphs[:, rows, number] = self.floats(target[name])
        return morphs

    def _times(self, index: int) -> Floats:
        times = self.floats(index)[:, 0]
        if not 0 <= times[-1] - times[0] < np.inf:
            raise RetrolightError("an animation's times are out of order")
        return times

    def _tracks(self, animation: Json) -> Iterator[Track]:
        times_of = cache(self._times)  # most tracks share theirs
        for channel in animation["channels"]:
            target, sampler = channel["target"], animation["samplers"][channel["sampler"]]
            if "node" not in target or target["path"] not in (*_FIELDS, "weights"):
                continue
            place, times = self.places[target["node"]], times_of(sampler["input"])
            width = _FIELDS.get(target["path"]) or np.size(self.nodes[place].weights)
            interpolation = sampler.get("interpolation", "LINEAR")
            key = {"STEP": (width,), "LINEAR": (width,), "CUBICSPLINE": (3, width)}[interpolation]
            values = self.floats(sampler["output"]).reshape(len(times), *key)
            yield Track(place, target["path"], times, values, interpolation)


def _vector(values: Any, length: int) -> Floats:
    vector = np.array(values, np.float32).reshape(length)
    if not np.isfinite(vector).all():
        raise RetrolightError("a value is not a number")
    return vector
