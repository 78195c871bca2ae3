"""Maps in daylight against tmxrasterizer, which comes with Tiled; and damaged maps."""

import json
import os
import random
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

import retrolight as rl

BACKDROP = (40, 80, 120)
TILESET = """<tileset firstgid="1" name="t" tilewidth="{}" tileheight="{}" margin="1" spacing="2">
 {}<image source="t.png"/>
 <tile id="1" type="light">
  <properties><property name="solid" type="bool" value="true"/></properties>
  <objectgroup><object x="1" y="2" width="5" height="4"/>
   <object x="3" y="3"><polygon points="0,0 4,1 1,5"/></object></objectgroup></tile>
 <tile id="2"><animation><frame tileid="2" duration="90"/><frame tileid="0" duration="50"/>
  </animation></tile>
 <wangsets><wangset><wangcolor color="#ff0000"/>
  <wangtile tileid="0" wangid="0,1,0,1,0,1,0,1"/></wangset></wangsets>
</tileset>"""
OBJECTS = """<objectgroup name="things" offsetx="3" offsety="1">
 <object id="1" gid="2147483649" x="20" y="40" width="32" height="16"/>
 <object id="2" gid="4" x="24" y="36"/><object id="3" gid="2" x="8" y="9" rotation="90"/>
</objectgroup>
<imagelayer name="sky" offsetx="30" offsety="2" opacity="0.5">
 <image source="t.png"/></imagelayer>"""


def write_map(folder, header, tile=(16, 16), cell=(16, 16), offset="", layer="", more="", flips=7):
    generator = np.random.default_rng(0)
    pixels = generator.integers(256, size=(2 * tile[1] + 4, 2 * tile[0] + 4, 4), dtype=np.uint8)
    pixels[..., 3] = generator.choice([0, 140, 255, 255, 255], pixels.shape[:2])
    Image.fromarray(pixels).save(folder / "t.png")
    ids = generator.integers(5, size=6 * 11)
    ids |= (generator.integers(8, size=len(ids)) & flips) << 29
    (folder / "a.tmx").write_text(
        f'<map {header} width="11" height="6" tilewidth="{cell[0]}" tileheight="{cell[1]}">'
        f'{TILESET.format(*tile, offset)}<group {layer}><layer name="a" width="11" height="6">'
        f'<data encoding="csv">{",".join(map(str, ids))}</data></layer></group>{more}</map>',
        "utf-8",
    )
    return folder / "a.tmx"


def assert_as_in_tiled(art, path, folder, **options):
    if not shutil.which("tmxrasterizer"):
        pytest.skip("needs Tiled's tmxrasterizer")
    command = ["tmxrasterizer", "--no-smoothing", path, folder / "tiled.png"]
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run(command, env=environment, check=True, capture_output=True)
    with Image.open(folder / "tiled.png") as drawn:
        expected = Image.alpha_composite(Image.new("RGBA", drawn.size, BACKDROP), drawn)
    canvas = rl.Canvas(expected.size, ambient=1)
    canvas.time = 0
    canvas.fill(BACKDROP)
    canvas.blit(rl.load_map(path, draw_objects=True, **options))
    # Qt and SDL round each translucent layer differently.
    assert abs(art.render(canvas) - np.array(expected)[..., :3]).max() <= 7


SQUARE, DIAMONDS = 'orientation="orthogonal"', {"tile": (32, 24), "cell": (32, 16), "flips": 6}
HEXAGONS = 'orientation="hexagonal" hexsidelength="6"'
CASES = {
    "objects and an image": (SQUARE, {"more": OBJECTS}),
    "a tinted group": (SQUARE, {"layer": 'tintcolor="#c0ff8040" opacity="0.8"'}),
    "moved tiles": (SQUARE, {"tile": (12, 10), "offset": '<tileoffset x="-3" y="5"/>'}),
    "isometric": ('orientation="isometric"', DIAMONDS | {"more": OBJECTS}),
    **{
        order: (f'{SQUARE} renderorder="{order}"', {"tile": (20, 30)})
        for order in ("right-down", "right-up", "left-down", "left-up")
    },
    **{
        f"{kind[13:16]} {axis} {index}": (
            f'{kind} staggeraxis="{axis}" staggerindex="{index}"',
            DIAMONDS,
        )
        for kind in ('orientation="staggered"', HEXAGONS)
        for axis in "xy"
        for index in ("odd", "even")
    },
}


@pytest.mark.parametrize("case", CASES)
def test_a_map_looks_as_it_does_in_tiled(art, tmp_path, case):
    header, settings = CASES[case]
    assert_as_in_tiled(art, write_map(tmp_path, header, **settings), tmp_path)


@pytest.mark.parametrize(
    "name",
    [
        "maps/tiled/hexagonal-mini.tmx",
        "maps/tiled/isometric_grass_and_water.tmx",
        "maps/tiled/perspective_walls.tmx",
    ],
)
def test_a_real_map_looks_as_it_does_in_tiled(art, corpus, tmp_path, name):
    assert_as_in_tiled(art, corpus / name, tmp_path, method="box")


def use(art, path):
    """Whether a map loads. If it does, it must also draw and cast shadows."""
    try:
        level = rl.load_map(path, draw_objects=True)
    except rl.RetrolightError as error:
        assert "\n" not in str(error) and re.search(r"a\.tm[xj]", str(error)), error
        return False
    canvas = rl.Canvas((48, 32))
    canvas.lights, canvas.walls = [rl.Light((9, 9)), *level.lights], [level]
    canvas.blit(level)
    art.render(canvas)
    level.solid_at((5, 5))
    return True


VALUES = ["", "0", "-1", "1.5", "x", "1e30", "nan", "9999", "4294967295", "#12", ".", "a.tmx"]


def test_damaged_xml_loads_or_is_refused(art, tmp_path):
    path = write_map(tmp_path, 'orientation="isometric"', (8, 8), (8, 4), more=OBJECTS)
    text, chance, loaded = path.read_text("utf-8"), random.Random(0), []
    spots = list(re.finditer(r'(?<==")[^"]*', text))
    for _ in range(int(os.environ.get("RETROLIGHT_FUZZ", 60))):
        spot = chance.choice(spots)
        path.write_text(text[: spot.start()] + chance.choice(VALUES) + text[spot.end() :], "utf-8")
        loaded.append(use(art, path))
    assert any(loaded) and not all(loaded)


def test_damaged_json_loads_or_is_refused(art, tmp_path):
    write_map(tmp_path, SQUARE, (8, 8))
    size = {"tilewidth": 8, "tileheight": 8}
    properties = [
        {"name": name, "type": "int", "value": 1} for name in ("solid", "upright", "radius")
    ]
    tile = {"id": 1, "properties": properties, "animation": [{"tileid": 0, "duration": 5}]}
    chunk = {"x": -2, "y": 0, "width": 2, "height": 2, "data": [1, 2, 0, 4]}
    things = [
        {"gid": 2, "x": 1, "y": 9, "width": 4, "height": 4, "rotation": 30, "type": "light"},
        {"x": 1, "y": 9, "polyline": [{"x": 0, "y": 0}, {"x": 5, "y": 1}], "text": {"text": "a"}},
    ]
    layers = [
        {"type": "tilelayer", "name": "a", "chunks": [chunk], "parallaxx": 0.5, "offsetx": 1},
        {"type": "group", "layers": [{"type": "objectgroup", "objects": things}], "opacity": 1},
        {"type": "imagelayer", "image": "t.png", "repeatx": True, "tintcolor": "#ff8040"},
    ]
    tilesets = [size | {"firstgid": 1, "image": "t.png", "tiles": [tile], "tilerendersize": "grid"}]
    text = json.dumps(size | {"orientation": "orthogonal", "layers": layers, "tilesets": tilesets})
    chance, loaded = random.Random(0), []

    def places(node):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from places(node[key]) if isinstance(node[key], dict | list) else ()

    for _ in range(int(os.environ.get("RETROLIGHT_FUZZ", 60))):
        content = json.loads(text)
        node, key = chance.choice(list(places(content)))
        node[key] = chance.choice(
            [*VALUES, None, True, -3, 0, 10**30, 6e7, [], [[1]], {}, {"1": 1}]
        )
        (tmp_path / "a.tmj").write_text(json.dumps(content), "utf-8")
        loaded.append(use(art, tmp_path / "a.tmj"))
    assert any(loaded) and not all(loaded)


BLENDS = {
    "add": np.add,
    "multiply": np.multiply,
    "screen": lambda below, color: below + color - below * color,
    "darken": np.minimum,
    "lighten": np.maximum,
}


@pytest.mark.parametrize("kind", ["layer", "imagelayer"])
@pytest.mark.parametrize("mode", BLENDS)
def test_a_layers_blend_mode_follows_its_formula(art, tmp_path, mode, kind):
    generator = np.random.default_rng(0)
    pixels = generator.integers(256, size=(16, 16, 4), dtype=np.uint8)
    alphas = [0, 255] if mode in ("darken", "lighten") else [0, 140, 255]
    alphas = alphas[:2] if kind == "imagelayer" else alphas  # which may have no opaque pixel
    pixels[..., 3] = generator.choice(alphas, (16, 16))
    Image.fromarray(pixels).save(tmp_path / "t.png")
    image = '<image source="t.png"/>'
    content = '<data encoding="csv">1</data>' if kind == "layer" else image
    (tmp_path / "a.tmx").write_text(
        '<map orientation="orthogonal" width="1" height="1" tilewidth="16" tileheight="16">'
        f'<tileset tilewidth="16" tileheight="16">{image}</tileset>'
        f'<{kind} width="1" height="1" mode="{mode}">{content}</{kind}></map>',
        "utf-8",
    )
    below, color, alpha = np.divide(BACKDROP, 255), pixels[..., :3] / 255, pixels[..., 3:] / 255
    expected = (below + alpha * (BLENDS[mode](below, color) - below)).clip(0, 1) * 255
    canvas = rl.Canvas((16, 16), ambient=1)
    canvas.fill(BACKDROP)
    canvas.blit(rl.load_map(tmp_path / "a.tmx"))
    assert abs(art.render(canvas) - expected).max() <= 3
