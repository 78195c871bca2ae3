"""Tiled's files, as the reader sees them before any picture is opened."""

import base64
import gzip
import json
import zlib
from pathlib import Path

import numpy as np
import pytest

from retrolight import RetrolightError
from retrolight.formats.tiled.level import read
from retrolight.formats.tiled.projection import Projection

IDS = np.array([1, 0, 0x80000002, 0x60000003], "<u4")
HEAD = '<map orientation="orthogonal" width="2" height="2" tilewidth="8" tileheight="8">'
JSON_HEAD = {"orientation": "orthogonal", "width": 2, "height": 2, "tilewidth": 8, "tileheight": 8}


@pytest.fixture
def tmx(tmp_path):
    def tmx(body, **others):
        for name, text in others.items():
            (tmp_path / name.replace("_", ".")).write_text(text, "utf-8")
        (tmp_path / "a.tmx").write_text(f"{HEAD}{body}</map>", "utf-8")
        return read(tmp_path / "a.tmx")

    return tmx


@pytest.fixture
def tmj(tmp_path):
    def tmj(**content):
        (tmp_path / "a.tmj").write_text(json.dumps(JSON_HEAD | content), "utf-8")
        return read(tmp_path / "a.tmj")

    return tmj


def packed(compression, data=None):
    data = IDS.tobytes() if data is None else data
    if compression == "zstd":
        try:
            from compression import zstd
        except ImportError:
            zstd = pytest.importorskip("backports.zstd")
        return base64.b64encode(zstd.compress(data)).decode()
    squeeze = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress}[compression]
    return base64.b64encode(squeeze(data)).decode()


def assert_cells(saved):
    assert saved.layers[0].grid.tolist() == [[0, -1], [1, 2]]
    assert saved.layers[0].flips.tolist() == [[0, 0], [4, 3]]


@pytest.mark.parametrize("compression", ["", "zlib", "gzip", "zstd"])
def test_packed_cells(tmx, tmj, compression):
    data = f'<data encoding="base64" compression="{compression}">\n {packed(compression)}\n</data>'
    assert_cells(tmx(f'<layer width="2" height="2">{data}</layer>'))
    layer = {"type": "tilelayer", "width": 2, "height": 2, "encoding": "base64"}
    assert_cells(tmj(layers=[layer | {"compression": compression, "data": packed(compression)}]))


def test_cells_as_csv_and_as_elements(tmx):
    elements = "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in IDS)
    for data in (
        f"<data>{elements}</data>",
        f'<data encoding="csv">{str(IDS.tolist())[1:-1]}</data>',
    ):
        assert_cells(tmx(f'<layer width="2" height="2">{data}</layer>'))


def test_empty_layers(tmx):
    saved = tmx('<layer width="9" height="9"><data encoding="csv"/></layer><imagelayer/>')
    assert saved.layers[0].grid.size == 0 and saved.layers[1].image is None


def test_properties_of_every_type(tmx):
    saved = tmx("""<properties>
        <property name="text">two\nlines</property><property name="empty" value=""/>
        <property name="int" type="int" value="3"/><property name="on" type="bool" value="false"/>
        <property name="color" type="color" value="#80ff0001"/>
        <property name="unset" type="color" value=""/>
        <property name="file" type="file" value="b/c"/>
        <property name="bare" type="class"/>
        <property name="class" type="class"><properties>
         <property name="f" type="float" value="0.5"/></properties></property>
        <property name="list" type="list">
         <item type="object" value="7"/><item value="x"/></property>
        </properties>""")
    assert saved.properties == {
        **{"text": "two\nlines", "empty": "", "int": 3, "on": False, "color": (255, 0, 1, 128)},
        **{"unset": None, "file": Path("b/c"), "bare": {}, "class": {"f": 0.5}, "list": [7, "x"]},
    }


def test_json_from_before_tiled_1_2(tmj):
    tileset = {"firstgid": 1, "image": "t.png", "tilewidth": 8, "tileheight": 8}
    tileset |= {
        "tiles": {"2": {"terrain": [0, 0, 1, -1]}},
        "tileproperties": {"1": {"solid": True}},
    }
    saved = tmj(tilesets=[tileset], properties={"n": 2}, propertytypes={"n": "int"})
    assert saved.properties == {"n": 2} and saved.tilesets[0].tiles[1].properties == {"solid": True}
    assert saved.tilesets[0].terrains == ({2: (0, 1, 0, 0, 0, 2, 0, 1)},)


@pytest.mark.parametrize("kind", ["tx", "tj"])
def test_an_object_inherits_from_its_template_and_its_tile(tmx, kind):
    tile = '<tile id="1" type="torch"><properties><property name="a" value="tile"/>'
    tile += '<property name="b" value="tile"/></properties></tile>'
    template = {"gid": 2, "name": "lamp", "width": 5, "height": 6}
    template["properties"] = [{"name": name, "value": "template"} for name in "bc"]
    saved = tmx(
        f'<group offsetx="10"><objectgroup><object template="o.{kind}" x="1" y="2" width="9">'
        '<properties><property name="c" value="own"/></properties></object></objectgroup></group>',
        u_tsx=f'<tileset tilewidth="8" tileheight="8"><image source="u.png"/>{tile}</tileset>',
        o_tx='<template><tileset firstgid="1" source="u.tsx"/>'
        '<object gid="2" name="lamp" width="5" height="6"><properties>'
        '<property name="b" value="template"/><property name="c" value="template"/>'
        "</properties></object></template>",
        o_tj=json.dumps({"object": template, "tileset": {"firstgid": 1, "source": "u.tsx"}}),
    )
    (lamp,) = saved.layers[0].objects
    assert (lamp.name, lamp.kind, lamp.origin, lamp.size) == ("lamp", "torch", 11 + 2j, (5, 6))
    assert lamp.properties == {"a": "tile", "b": "template", "c": "own"} and lamp.tile.id == 1
    assert [image.source.name for image in saved.images] == ["u.png"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('<layer name="big" width="9000" height="9000"><data>1</data></layer>', "split the map"),
        ('<layer name="a" opacity="nan"/>', "'opacity' of layer 'a'"),
        ('<objectgroup><object template="gone.tx"/></objectgroup>', "gone.tx"),
        ('<objectgroup><object template="a.tmx"/></objectgroup>', "not a Tiled template"),
        ("<group>" * 200 + "</group>" * 200, "nested"),
        ("<group>" * 5000 + "</group>" * 5000, "not a whole map"),
        (
            '<layer width="2" height="2"><data encoding="base64" compression="zlib">'
            f"{packed('zlib', bytes(1 << 24))}</data></layer>",
            "does not have the 4 cells",
        ),
    ],
    ids=lambda value: value[:20].replace('"', ""),
)
def test_a_refusal_names_the_cause(tmx, body, cause):
    with pytest.raises(RetrolightError, match=cause):
        tmx(body)


@pytest.mark.parametrize(
    "projection",
    [
        Projection((32, 16), "isometric"),
        Projection((32, 16), "staggered"),
        Projection((32, 16), "staggered", stagger_axis="x", stagger_even=True),
        Projection((14, 12), "hexagonal", side=6),
        Projection((20, 12), "hexagonal", stagger_axis="x", side=10),
    ],
)
def test_the_middle_of_a_cell_is_in_that_cell(projection):
    width, height = projection.tile_size
    for column, row in np.random.default_rng(0).integers(-50, 50, (40, 2)).tolist():
        x, y = projection.corner(column, row)
        assert projection.cell_at(x + width // 2, y + height // 2) == (column, row)
