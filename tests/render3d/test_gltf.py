import copy
import json
import random
import struct
import tracemalloc

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

from retrolight import RetrolightError
from retrolight.formats.art.image import encode_png
from retrolight.render3d import Camera, Model, rasterise
from tests.render3d.gltf_file import BLUE, GREEN, QUARTERS, RED, SQUARE, SQUARE_UV, Gltf, flag

CLOSE_UP = Camera((4, 4), 4, (0, 4))


@pytest.fixture
def load(tmp_path):
    return lambda file, name="model.glb": Model.load(file.save(tmp_path / name))


def picture(model, camera=CLOSE_UP):
    return rasterise(model.pose(), camera).pixels


@pytest.mark.parametrize("name", ["model.glb", "model.gltf"])
def test_texture_is_upright(load, name):
    file = Gltf()
    file.square(file.textured())
    assert (picture(load(file, name)) == QUARTERS.repeat(2, 0).repeat(2, 1)).all()


def test_material_and_vertex_colours_multiply_in_linear_light(load):
    file = Gltf()
    colors = file.array([(255, 128, 255)] * 4, "u1", normalized=True)
    file.square(
        {"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0, 1]}}, {"COLOR_0": colors}
    )
    assert picture(load(file))[0, 0].tolist() == [188, 137, 0, 255]


def test_emission_adds_to_the_colour(load):
    file = Gltf()
    black = {"baseColorFactor": [0, 0, 0, 1]}
    file.square({"pbrMetallicRoughness": black, "emissiveFactor": [0, 1, 0]})
    assert tuple(picture(load(file))[0, 0]) == GREEN


@pytest.mark.parametrize(
    ("wrap", "reds"), [(10497, [1, 0, 1, 0]), (33071, [1, 0, 0, 0]), (33648, [1, 0, 0, 1])]
)
def test_scaled_texture_wraps_as_its_sampler_says(load, wrap, reds):
    file = Gltf()
    twice = {"extensions": {"KHR_texture_transform": {"scale": [2, 1]}}}
    file.square(file.textured(sampler={"wrapS": wrap}, mapping=twice))
    assert (picture(load(file))[0, :, 0] // 255).tolist() == reds


def test_fine_texture_is_averaged_not_speckled(load):
    file = Gltf()
    noise = np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)
    file.square(file.textured(noise))
    assert np.ptp(picture(load(file))[..., :3]) < 20


@pytest.mark.parametrize(("mode", "seen"), [("OPAQUE", RED), ("MASK", BLUE), ("BLEND", BLUE)])
def test_cut_out_shows_what_is_behind_it(load, mode, seen):
    file = Gltf()
    holed = np.uint8([[(255, 0, 0, 9), GREEN]])
    file.square(file.textured(holed, alphaMode=mode), translation=[0, 0, 1])
    file.square(file.textured(np.uint8([[BLUE]])))
    assert [tuple(color) for color in picture(load(file))[0, ::3]] == [seen, GREEN]


@pytest.mark.parametrize(("alpha", "drawn"), [(0.3, True), (0.02, False)])
def test_glass_is_solid_unless_it_is_all_but_clear(load, alpha, drawn):
    file = Gltf()
    file.square(
        {"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, alpha]}}
    )
    assert picture(load(file))[..., 3].any() == drawn


def test_one_sided_surface_has_no_back_even_when_mirrored(load):
    for scale in ([1, 1, 1], [-1, 1, 1]):
        file = Gltf()
        file.square({}, scale=scale)
        mesh = load(file).pose()
        shown = [rasterise(mesh, Camera.fit(mesh, 8, yaw)).coverage.any() for yaw in (0, 180)]
        assert shown == [True, False]


def test_nodes_compose_and_other_scenes_are_left_out(load):
    file = Gltf()
    turn = Rotation.from_euler("xyz", [20, 40, 60], degrees=True)
    child = file.square(rotation=turn.as_quat().tolist(), scale=[1, 2, 3], translation=[4, 5, 6])
    parent = file.add(
        "nodes", children=[child], matrix=[2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 7, 0, 0, 1]
    )
    file.add("scenes", nodes=[file.square()])
    file["scene"] = file.add("scenes", nodes=[parent])
    expected = (turn.apply(np.multiply(SQUARE, [1, 2, 3])) + np.array([4, 5, 6])) * 2 + (7, 0, 0)
    assert load(file).pose().positions == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans_face_the_front(load, mode, order):
    file = Gltf()
    file.square({}, primitive={"mode": mode, "indices": file.array(order, "u1")})
    assert picture(load(file))[..., 3].all()


def test_interleaved_and_sparse_arrays(load):
    file = Gltf()
    view = file.view(np.float32(np.hstack([SQUARE_UV, SQUARE])).tobytes(), byteStride=20)
    sparse = {
        "count": 1,
        "indices": {"bufferView": file.view(b"\2"), "componentType": 5121},
        "values": {"bufferView": file.view(np.float32([5, 5, 5]).tobytes())},
    }
    shape = {"componentType": 5126, "count": 4, "type": "VEC3"}
    positions = file.add("accessors", bufferView=view, byteOffset=8, sparse=sparse, **shape)
    file.square(attributes={"POSITION": positions})
    assert load(file).pose().positions.tolist() == [[0, 0, 0], [1, 0, 0], [5, 5, 5], [0, 1, 0]]


def test_skin_follows_its_joints_and_not_its_own_node(load):
    moved = load(flag()).pose("wave", 0.1).positions
    assert moved == pytest.approx(np.array([(0, 0, 0), (1, 0, 0), (1.5, 1, 0), (0.5, 1, 0)]))


def test_smoothing_keeps_the_skin(load):
    model = load(flag())
    before, after = (each.pose("Wave", 0.1) for each in (model, model.smooth()))
    assert (after.positions[after.triangles] == before.positions[before.triangles]).all()


def test_vertex_without_weights_follows_its_neighbour(load):
    file = flag()
    arrays = file["meshes"][0]["primitives"][0]["attributes"]
    arrays["POSITION"] = file.array([*SQUARE[:3], (0.9, 1, 0)])
    arrays["WEIGHTS_0"] = file.array([(1, 0, 0, 0)] * 3 + [(np.nan, 0, 0, 0)])
    assert load(file).pose("Wave", 0.2).positions[3] == pytest.approx((1.9, 1, 0))


def test_morph_targets_are_animated(load):
    file = Gltf()
    node = file.square(primitive={"targets": [{"POSITION": file.array([(0, 0, 4)] * 4)}]})
    file.animate(node, "weights", [0, 1], [0, 1])
    assert load(file).pose("Move", 0.25).positions[:, 2].tolist() == [1] * 4


@pytest.mark.parametrize("time", [0, 0.3, 0.5, 1.7, 2, 9])
def test_the_three_interpolations_match_scipy(load, time):
    times, random = [0, 0.5, 2], np.random.default_rng(1)
    values, slopes = random.normal(size=(2, 3, 3))
    turns = Rotation.from_quat(random.normal(size=(3, 4)))
    file = Gltf()
    node = file.square()
    file.animate(node, "translation", times, values, "STEP", "step")
    file.animate(node, "rotation", times, turns.as_quat(), "LINEAR", "turn")
    keys = np.stack([slopes, values, slopes], axis=1).reshape(-1, 3)
    file.animate(node, "translation", times, keys, "CUBICSPLINE", "spline")
    model, held = load(file), min(time, 2)
    expected = {
        "step": SQUARE + values[np.searchsorted(times, time, "right") - 1],
        "turn": Slerp(times, turns)(held).apply(SQUARE),
        "spline": SQUARE + CubicHermiteSpline(times, values, slopes)(held),
    }
    for name, positions in expected.items():
        assert model.pose(name, time).positions == pytest.approx(positions, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "animation"), [("khronos/Fox", "Run"), ("kaykit-adventurers/Knight", "Walking_A")]
)
def test_real_skins_match_the_specification_worked_one_vertex_at_a_time(corpus, name, animation):
    path = corpus / "models" / f"{name}.glb"
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    gltf, time = json.loads(data[20 : 20 + length]), 0.31

    def array(index):
        entry = gltf["accessors"][index]
        view = gltf["bufferViews"][entry["bufferView"]]
        kind = np.dtype({5121: "u1", 5123: "u2", 5126: "f4"}[entry["componentType"]])
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}[entry["type"]]
        start = 28 + length + view.get("byteOffset", 0) + entry.get("byteOffset", 0)
        stride = view.get("byteStride", width * kind.itemsize)
        return np.array(
            [np.frombuffer(data, kind, width, start + n * stride) for n in range(entry["count"])]
        )

    nodes = gltf["nodes"]
    (clip,) = (each for each in gltf["animations"] if each["name"] == animation)
    for channel in clip["channels"]:
        sampler, field = clip["samplers"][channel["sampler"]], channel["target"]["path"]
        times, values = array(sampler["input"])[:, 0], array(sampler["output"])
        if field == "rotation" and len(times) > 1:
            value = Slerp(times, Rotation.from_quat(values))(time).as_quat()
        else:
            value = [np.interp(time, times, column) for column in values.T]
        nodes[channel["target"]["node"]][field] = value

    def world(index):
        node, matrix = nodes[index], np.eye(4)
        turn = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix()
        matrix[:3, :3], matrix[:3, 3] = turn * node.get("scale", 1), node.get("translation", 0)
        parents = [n for n, other in enumerate(nodes) if index in other.get("children", ())]
        return world(parents[0]) @ matrix if parents else matrix

    expected = []
    (skin,) = gltf["skins"]
    binds = array(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
    joints = np.array([world(j) @ bind.T for j, bind in zip(skin["joints"], binds, strict=True)])
    for index, node in enumerate(nodes):
        for primitive in gltf["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
            arrays = primitive["attributes"]
            points = np.insert(array(arrays["POSITION"]), 3, 1, axis=1)
            if "skin" in node:
                rows = zip(
                    points, array(arrays["JOINTS_0"]), array(arrays["WEIGHTS_0"]), strict=True
                )
                expected += [weights @ (joints[own] @ point) for point, own, weights in rows]
            else:
                expected += list(points @ world(index).T)
    found, expected = Model.load(path).pose(animation, time).positions, np.array(expected)[:, :3]
    assert np.abs(np.sort(found, 0) - np.sort(expected, 0)).max() < 1e-4 * np.ptp(expected)


def test_animations_go_by_short_names_and_unknown_ones_list_them(load):
    file = Gltf()
    for name in ("Rig|Rat_Run", "Rig|Rat_Jump_Idle"):
        file.animate(file.square(), "scale", [0], [(1, 1, 1)], name=name)
    model = load(file)
    assert {model.animation(name) for name in ("run", "Rat_Run", "rig|rat_run")} == {"Rig|Rat_Run"}
    with pytest.raises(RetrolightError, match=r"no animation 'Idle'; it has Run, Jump_Idle$"):
        model.pose("Idle")


def test_parts_hide_by_node_material_or_ancestor(load):
    file = Gltf()
    file.add("nodes", name="Arm", children=[file.square(name="Sword"), file.square(name="Hand")])
    file.square({"name": "Steel"}, name="Helmet")
    model = load(file)
    assert model.hide("sw*", "steel").part_names == ["Hand"]
    assert model.hide("Arm").part_names == ["Helmet"]
    with pytest.raises(RetrolightError, match="no part 'Hat'; it has Helmet, Sword, Hand"):
        model.hide("Hat")
    with pytest.raises(RetrolightError, match="hides all"):
        model.hide("*")


def test_texture_beside_the_model_is_read_or_named_as_missing(load, tmp_path):
    file = Gltf()
    file.square(file.textured())
    file["images"] = [{"uri": "old%20wood.png"}]
    with pytest.raises(RetrolightError, match=r"needs 'old wood\.png', which is missing"):
        load(file)
    (tmp_path / "old wood.png").write_bytes(encode_png(QUARTERS))
    assert tuple(picture(load(file))[0, 0]) == RED


@pytest.mark.parametrize("table", ["images", "buffers"])
def test_a_url_is_never_fetched(load, server, table):
    file = Gltf()
    file.square(file.textured())
    file[table] = [{"uri": f"{server.url}/thing", "byteLength": 1}]
    with pytest.raises(RetrolightError, match="only use local files"):
        load(file)
    assert not server.was_called()


@pytest.mark.parametrize("name", ["KHR_draco_mesh_compression", "EXT_meshopt_compression"])
def test_compressed_mesh_is_named(load, name):
    file = flag()
    file["extensionsRequired"] = [name]
    with pytest.raises(RetrolightError, match=f"{name}.*without compression"):
        load(file)


def test_a_few_bytes_cannot_ask_for_all_memory(load):
    file = Gltf()
    huge = file.add("accessors", componentType=5126, count=10**12, type="VEC3")
    file.square(attributes={"POSITION": huge})
    with pytest.raises(RetrolightError, match="numbers; simplify it"):
        load(file)


def _slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _slots(value[key])


@pytest.mark.filterwarnings("error")
def test_damaged_files_render_or_get_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr("retrolight.formats.model.gltf_buffers.MAX_BYTES", 1 << 20)
    chance, good, refused = random.Random(0), flag(), 0
    junk = [None, -1, 0, 1, 2, 3, 10**9, 1e30, 0.5, "x", "\n", [], {}, [0, 0], True, float("nan")]
    tracemalloc.start()
    for number in range(150):
        file = copy.deepcopy(good)
        if number % 3:
            holder, key = chance.choice(list(_slots(file)))
            holder[key] = chance.choice(junk)
        else:
            at = chance.randrange(0, len(file.data), 4)
            file.data = file.data[:at] + (chance.randbytes(4) + file.data[at + 4 :]) * (
                number % 5 > 0
            )
        try:
            model = Model.load(file.save(tmp_path / "model.glb"))
            mesh = model.pose(next(iter(model.animations), None), 0.1)
            assert np.isfinite(rasterise(mesh, Camera.fit(mesh, 8)).normals).all()
        except RetrolightError as error:
            refused += 1
            assert "\n" not in str(error)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 25 < refused < 145
    assert peak < 50e6


@pytest.mark.parametrize("side", [64, 2100])
def test_an_opaque_material_ignores_its_textures_alpha(load, side):
    file = Gltf()
    file.square(file.textured(np.full((side, side, 4), (200, 50, 50, 0), np.uint8)))
    assert (picture(load(file)) == (200, 50, 50, 255)).all()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Walk", "Walking_A"),
        ("run", "Running_01"),
        ("Wave", "Waving.001"),
        ("Idle", "Idle"),
        ("Walking_B", "Walking_B"),
        ("Jump", None),
        ("Wal", None),
    ],
)
def test_a_bare_verb_is_its_first_take_and_never_another_action(load, typed, meant):
    file = Gltf()
    for name in (
        *("Walking_Backwards", "Walking_B", "Walking_A", "Running_01", "Waving.001"),
        *("Idle_2", "Idle", "Jump_Land", "Jump_Start"),
    ):
        file.animate(file.square(), "scale", [0], [(1, 1, 1)], name=name)
    if meant:
        assert load(file).animation(typed) == meant
    else:
        with pytest.raises(RetrolightError, match=rf"did you mean {typed}\w+(, {typed}\w+)+\?$"):
            load(file).animation(typed)


def test_glass_is_solid_when_its_alpha_is_in_the_texture_too(load):
    file = Gltf()
    file.square(file.textured(np.uint8([[(0, 0, 255, 90), (0, 0, 255, 0)]]), alphaMode="BLEND"))
    assert picture(load(file))[0, :, 3].tolist() == [255, 255, 0, 0]


def test_emission_has_its_own_coordinates_and_strength(load):
    file = Gltf()
    glow = file.textured()["pbrMetallicRoughness"]["baseColorTexture"] | {"texCoord": 1}
    material = file.textured(np.uint8([[(0, 0, 0, 255)]]), emissiveTexture=glow)
    material["emissiveFactor"] = [0.25] * 3
    material["extensions"] = {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}
    file.square(material, {"TEXCOORD_1": file.array([(1 - u, v) for u, v in SQUARE_UV])})
    assert (picture(load(file)) == QUARTERS[:, ::-1].repeat(2, 0).repeat(2, 1)).all()


@pytest.mark.parametrize(
    ("name", "entry"),
    [("EXT_mesh_gpu_instancing", {"attributes": {}}), ("KHR_node_visibility", {"visible": False})],
)
def test_an_optional_extension_that_changes_the_shape_is_refused(load, name, entry):
    file = Gltf()
    file.square(extensions={name: entry})
    with pytest.raises(RetrolightError, match=name):
        load(file)


def test_optional_compression_is_refused_only_without_plain_vertices(load):
    file = Gltf()
    file.square(primitive={"extensions": {"KHR_draco_mesh_compression": {}}})
    assert picture(load(file))[..., 3].all()
    del file["accessors"][0]["bufferView"]
    with pytest.raises(RetrolightError, match="draco"):
        load(file)
