"""Small glTF files, written from the specification for the tests to read."""

import base64
import json
import struct

import numpy as np

from retrolight.formats.art.image import encode_png

SQUARE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
SQUARE_UV = [(0, 1), (1, 1), (1, 0), (0, 0)]
RED, GREEN, BLUE, WHITE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255,) * 4
QUARTERS = np.uint8([[RED, GREEN], [BLUE, WHITE]])

_KINDS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Gltf(dict):
    def __init__(self):
        super().__init__(asset={"version": "2.0"})
        self.data = b""

    def add(self, table, **entry):
        self.setdefault(table, []).append(entry)
        return len(self[table]) - 1

    def view(self, data, **more):
        start, self.data = len(self.data), self.data + data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **more)

    def array(self, values, kind="f4", **more):
        values = np.array(values, kind).reshape(len(values), -1)
        shape = {"count": len(values), "type": _TYPES[values.shape[1]]}
        view = self.view(values.tobytes())
        return self.add("accessors", bufferView=view, componentType=_KINDS[kind], **shape, **more)

    def square(self, material=None, attributes=(), primitive=(), **node):
        """A node that holds the unit square, facing +z."""
        arrays = {"POSITION": self.array(SQUARE), "TEXCOORD_0": self.array(SQUARE_UV)}
        entry = {"attributes": arrays | dict(attributes)}
        entry["indices"] = self.array([0, 1, 2, 0, 2, 3], "u2")
        if material is not None:
            entry["material"] = self.add("materials", **material)
        return self.add(
            "nodes", mesh=self.add("meshes", primitives=[entry | dict(primitive)]), **node
        )

    def textured(self, pixels=QUARTERS, sampler=(), mapping=(), **material):
        image = self.add("images", bufferView=self.view(encode_png(pixels)), mimeType="image/png")
        texture = self.add("textures", source=image, sampler=self.add("samplers", **dict(sampler)))
        return {
            "pbrMetallicRoughness": {"baseColorTexture": {"index": texture, **dict(mapping)}}
        } | material

    def animate(self, node, path, times, values, interpolation="LINEAR", name="Move"):
        keys = {"input": self.array(times), "output": self.array(values)}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        samplers = [keys | {"interpolation": interpolation}]
        self.add("animations", name=name, samplers=samplers, channels=[channel])

    def save(self, path):
        buffer = {"byteLength": len(self.data)}
        if path.suffix == ".gltf":
            buffer["uri"] = (
                "data:application/gltf-buffer;base64," + base64.b64encode(self.data).decode()
            )
        text = json.dumps({"buffers": [buffer]} | self).encode()
        if path.suffix == ".glb":
            text += b" " * (-len(text) % 4)
            chunks = struct.pack("<I4s", len(text), b"JSON") + text
            chunks += struct.pack("<I4s", len(self.data), b"BIN") + self.data
            text = struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
        path.write_bytes(text)
        return path


def flag():
    """A textured square whose top edge is skinned to a joint that slides right and back."""
    file = Gltf()
    joints = file.array([(0, 0, 0, 0)] * 2 + [(1, 0, 0, 0)] * 2, "u1")
    skinning = {"JOINTS_0": joints, "WEIGHTS_0": file.array([(1, 0, 0, 0)] * 4)}
    file.square(
        file.textured(doubleSided=True), skinning, name="Cloth", skin=0, translation=[9, 9, 9]
    )
    top = file.add("nodes", name="Top", translation=[0, 1, 0])
    root = file.add("nodes", name="Root", children=[top])
    lowered = np.eye(4)
    lowered[3, 1] = -1
    file.add("skins", joints=[root, top], inverseBindMatrices=file.array([np.eye(4), lowered]))
    file.animate(top, "translation", [0, 0.2, 0.4], [(0, 1, 0), (1, 1, 0), (0, 1, 0)], name="Wave")
    return file
