import random
import struct
import sys

import numpy as np
import pytest

from retrolight import RetrolightError
from retrolight.formats.art.image import encode_png
from retrolight.render3d import Camera, Model, rasterise
from tests.render3d.gltf_file import QUARTERS

trimesh = pytest.importorskip("trimesh")

OBJ = """mtllib my box.mtl
o Crate
v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
vt 0 0
vt 1 0
vt 1 1
vt 0 1
usemtl Wood
f 1/1 2/2 3/3 4/4
o Label
g front
v 1 0 0
v 2 0 0
v 2 1 0
v 1 1 0
usemtl Paint
f 5 6 7
f 5 7 8
"""
MTL = "newmtl Wood\nKd 0 0 0\nmap_Kd -s 1 1 1 C:\\art\\old wood.png\nnewmtl Paint\nKd 1 0.4 0\n"
PLY = """ply
format ascii 1.0
{}
element vertex 4
property float x
property float y
property float z
{}
element face 1
property list uchar int vertex_indices
{}
end_header
0 0 0 {}
1 0 0 {}
1 1 0 {}
0 1 0 {}
4 0 1 2 3 {}
"""
RGB = "property uchar red\nproperty uchar green\nproperty uchar blue"
EXPECTED = np.hstack([QUARTERS, np.full((2, 2, 4), (255, 102, 0, 255))])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "box.obj").write_text(OBJ)
    (tmp_path / "my box.mtl").write_text(MTL)
    (tmp_path / "old wood.png").write_bytes(encode_png(QUARTERS))
    return tmp_path


def picture(path):
    return rasterise(Model.load(path).pose(), Camera((4, 2), 2, (0, 2))).pixels


def ply(path, *blanks):
    path.write_text(PLY.format(*blanks).replace("\n\n", "\n"))
    return path


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "  # note\n  "),
        lambda text: text.replace("\nv ", "\nv\t").replace("\nf ", "\nf\t"),
        lambda text: text.replace("1/1 2/2 3/3 4/4", "-4/-4 -3/-3 -2/-2 -1/-1"),
    ],
    ids=["clean", "windows", "comments", "tabs", "relative"],
)
def test_obj_has_its_texture_and_colours_however_it_was_saved(folder, saved):
    (folder / "box.obj").write_bytes(saved(OBJ).encode())
    (folder / "my box.mtl").write_bytes(saved(MTL).encode())
    assert (picture(folder / "box.obj") == EXPECTED).all()


def test_obj_parts_hide_by_object_group_or_material(folder):
    model = Model.load(folder / "box.obj")
    for name in ("Label", "front", "Paint"):
        assert model.hide(name).part_names == ["Crate"]


def test_obj_cut_out(folder):
    (folder / "mask.png").write_bytes(encode_png(np.uint8([[0, 255], [255, 255]])))
    (folder / "my box.mtl").write_text(MTL.replace("Kd 0 0 0", "map_d mask.png"))
    assert picture(folder / "box.obj")[:, :2, 3].tolist() == [[0, 255], [255, 255]]


@pytest.mark.parametrize("name", ["old wood.png", "my box.mtl"])
def test_missing_texture_or_library_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(RetrolightError, match=f"{name}', which is missing"):
        Model.load(folder / "box.obj")


@pytest.mark.parametrize("library", ["", "newmtl Wood\nKd 1 1 1\n"])
def test_a_material_that_the_library_lacks_is_named(folder, library):
    (folder / "my box.mtl").write_text(library)
    with pytest.raises(RetrolightError, match=r"material '\w+', which is not in my box\.mtl"):
        Model.load(folder / "box.obj")
    (folder / "box.obj").write_text(OBJ.replace("Wood", "None").replace("Paint", "(null)"))
    assert picture(folder / "box.obj")[..., 3].any()


def test_a_url_is_never_fetched(folder, server):
    (folder / "my box.mtl").write_text(f"newmtl Paint\nnewmtl Wood\nmap_Kd {server.url}/a.png")
    (folder / "far.obj").write_text(OBJ.replace("my box", f"{server.url}/a"))
    ply(folder / "far.ply", f"comment TextureFile {server.url}/a.png", *[""] * 7)
    for name in ("box.obj", "far.obj", "far.ply"):
        with pytest.raises(RetrolightError, match="only use local files"):
            Model.load(folder / name)
    assert not server.was_called()


def test_ply_colours_by_vertex_face_or_texture(folder):
    by_vertex = ply(folder / "a.ply", "", RGB, "", *["255 102 0"] * 4, "")
    by_face = ply(folder / "b.ply", "", "", RGB, *[""] * 4, "255 102 0")
    uv = "property float s\nproperty float t", "", "0 0", "1 0", "1 1", "0 1", ""
    textured = ply(folder / "c.ply", "comment TextureFile old wood.png", *uv)
    assert (picture(by_vertex)[:, :2] == EXPECTED[:, 2:]).all()
    assert (picture(by_face)[:, :2] == EXPECTED[:, 2:]).all()
    assert (picture(textured)[:, :2] == QUARTERS).all()


@pytest.mark.parametrize("kind", ["obj", "ply", "stl", "stl_ascii"])
def test_bare_cylinder_has_round_sides_and_a_flat_end(tmp_path, kind):
    path = tmp_path / f"can.{kind[:3].upper()}"
    data = trimesh.creation.cylinder(1, 2, sections=16).export(file_type=kind)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    camera = Camera((32, 32), 16, (16, 16))
    model = Model.load(path)
    assert rasterise(model.pose(), camera).normals[..., 2].min() > 0.999
    side = rasterise(model.z_up().pose(), camera).normals[16, 2:-2, 0]
    assert side == pytest.approx((np.arange(2, 30) - 15.5) / 16, abs=0.03)


@pytest.mark.parametrize("kind", ["obj", "ply"])
@pytest.mark.parametrize("seed", range(8))
def test_concave_face_covers_just_its_own_area(tmp_path, kind, seed):
    count = 4 + 3 * seed
    star = np.random.default_rng(seed).uniform(0.2, 1, count) * np.exp(
        np.arange(count) * 2j * np.pi / count
    )
    points = [f"{z.real} 0 {z.imag}" for z in star[:: (-1) ** seed]]
    lines = [*(f"v {p}" for p in points), "f " + " ".join(map(str, range(1, count + 1))), "f 1 1 2"]
    if kind == "ply":
        header = PLY.format(*[""] * 8).partition("end_header")[0].replace("\n\n", "\n")
        lines = [header.replace("4", str(count)) + "end_header", *points]
        lines.append(" ".join(map(str, [count, *range(count)])))
    (tmp_path / f"star.{kind}").write_text("\n".join(lines))
    mesh = Model.load(tmp_path / f"star.{kind}").pose()
    area = trimesh.triangles.area(mesh.positions[mesh.triangles]).sum()
    assert area == pytest.approx((star.conj() * np.roll(star, -1)).imag.sum() / 2, abs=1e-5)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(
    "faces", [[(0, 1, 2, 3), (1, 4, 5, 2)], [(0, 1, 2, 3), (1, 4, 5), (1, 5, 2)]]
)
def test_ply_faces_keep_their_own_colours(tmp_path, faces, binary):
    points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (2, 0, 0), (2, 1, 0)]
    rows = [(len(face), *face, 255 * (n == 0), 0, 255 * (n > 0)) for n, face in enumerate(faces)]
    header = PLY.format("", "", RGB, *[""] * 5).partition("end_header")[0].replace("\n\n", "\n")
    header = header.replace("x 4", "x 6").replace("face 1", f"face {len(faces)}") + "end_header\n"
    body = "\n".join(" ".join(map(str, row)) for row in points + rows).encode()
    if binary:
        header = header.replace("ascii", "binary_little_endian")
        body = np.float32(points).tobytes() + b"".join(
            struct.pack(f"<B{r[0]}i3B", *r) for r in rows
        )
    (tmp_path / "two.ply").write_bytes(header.encode() + body)
    if binary and len(faces) == 3:  # trimesh reads only binary faces that are all one length
        with pytest.raises(RetrolightError, match="export it again, as triangles"):
            picture(tmp_path / "two.ply")
    else:
        assert picture(tmp_path / "two.ply")[..., 0].tolist() == [[255, 255, 0, 0]] * 2


def test_missing_extra_says_how_to_install_it(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "trimesh.exchange.obj", None)
    with pytest.raises(RetrolightError, match="pip install trimesh"):
        Model.load(folder / "box.obj")


@pytest.mark.parametrize("kind", ["obj", "ply", "stl"])
def test_damaged_files_load_or_get_one_line(tmp_path, kind, capfd):
    good = trimesh.creation.box().export(file_type=kind)
    good = good.encode() if isinstance(good, str) else good
    chance, path, refused = random.Random(0), tmp_path / f"box.{kind}", 0
    for _ in range(60):
        at = chance.randrange(len(good))
        junk = chance.choice([b"", b"-", b"999999999", b"\n", b"\xff\xff\xff\x7f", b" nan "])
        path.write_bytes(good[:at] + junk + good[at + chance.choice([0, 1, 4, 9999]) :])
        try:
            assert np.isfinite(Model.load(path).pose().positions).all()
        except RetrolightError as error:
            refused += 1
            assert str(path) in str(error)
            assert "\n" not in str(error)
    assert refused
    assert not capfd.readouterr().err


@pytest.mark.parametrize("heading", ["# Blender MTL File: 'None'", "# Blender 4.2.0 MTL File: 'a'"])
def test_blenders_colours_are_linear_as_in_its_gltf(folder, heading):
    (folder / "my box.mtl").write_text(f"{heading}\n{MTL.replace('1 0.4 0', '1 0.5 0')}")
    assert picture(folder / "box.obj")[0, 3].tolist() == [255, 188, 0, 255]


@pytest.mark.parametrize(
    "lines",
    [
        "map_Kd C:\\me\\crate\\Maps\\wood.png",
        "map_Kd maps/WOOD.PNG",
        "map_Kd Maps/wood.png\nmap_d Maps/wood.png",
        "map_Kd Maps/faint.png",
    ],
)
def test_a_texture_shows_however_its_exporter_named_it(folder, lines):
    (folder / "Maps").mkdir()
    (folder / "Maps/wood.png").write_bytes(encode_png(QUARTERS[..., :3]))
    (folder / "Maps/faint.png").write_bytes(encode_png(QUARTERS // np.uint8([1, 1, 1, 3])))
    (folder / "my box.mtl").write_text(f"newmtl Paint\nKd 1 0.4 0\nnewmtl Wood\n{lines}\n")
    assert (picture(folder / "box.obj") == EXPECTED).all()


def test_textures_are_beside_their_mtl(folder):
    (folder / "materials").mkdir()
    (folder / "box.obj").write_text(OBJ.replace("my box", "materials/my box"))
    (folder / "my box.mtl").rename(folder / "materials/my box.mtl")
    assert (picture(folder / "box.obj") == EXPECTED).all()  # beside the model will do
    (folder / "old wood.png").rename(folder / "materials/old wood.png")
    (folder / "old wood.png").write_bytes(encode_png(QUARTERS[::-1]))
    assert (picture(folder / "box.obj") == EXPECTED).all()
