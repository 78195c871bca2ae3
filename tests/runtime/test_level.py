import base64
import json
import random
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageDraw

import retrolight as rl

COLORS = [(255, 0, 77), (0, 228, 54), (41, 173, 255), (255, 241, 232)]
MAP = """<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" tiledversion="1.10.1" orientation="orthogonal" renderorder="right-down"
 width="2" height="2" tilewidth="8" tileheight="8" infinite="0" nextlayerid="9" nextobjectid="9">
 <tileset firstgid="1" name="tiles" tilewidth="8" tileheight="8" tilecount="4" columns="2"
  margin="1" spacing="2">
  <image source="tiles.png" width="23" height="20"/>
  <tile id="1"><properties><property name="solid" type="bool" value="true"/></properties></tile>
  <tile id="2"><animation><frame tileid="2" duration="500"/><frame tileid="0" duration="500"/>
  </animation></tile>
 </tileset>
 <group id="1" name="all" offsetx="8" offsety="0">
  <layer id="2" name="floor" width="2" height="2"><data encoding="csv">1,2,3,0</data></layer>
 </group>
 <layer id="3" name="blocked" width="2" height="2" visible="0">
  <data encoding="base64" compression="zlib">PACKED</data></layer>
 <objectgroup id="4" name="things">
  <object id="1" name="chest" type="loot" gid="2147483652" x="4" y="20" width="8" height="8"/>
  <object id="2" name="rock" x="10" y="10"><polygon points="0,0 6,0 0,4"/></object>
 </objectgroup>
</map>""".replace("PACKED", base64.b64encode(zlib.compress(bytes([4] + [0] * 15))).decode())


@pytest.fixture
def tmx(tmp_path):
    sheet = Image.new("RGBA", (23, 20))  # three columns more than the tiles need
    for number, color in enumerate(COLORS):
        x, y = 1 + number % 2 * 10, 1 + number // 2 * 10
        sheet.paste(color, (x, y, x + 8, y + 8))
    sheet.save(tmp_path / "tiles.png")
    path = tmp_path / "room.tmx"
    path.write_text(MAP)
    return path


def shown(kit, level, time=0, camera=(0, 0)):
    canvas = kit.canvas((24, 16), ambient=1)
    canvas.fill("black")
    canvas.time, canvas.camera = time, camera
    canvas.blit(level)
    return [tuple(color) for color in kit.render(canvas)[4::8, 4::8].reshape(-1, 3).tolist()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_layers_groups_animations_and_objects(kit, tmx, encoding):
    tmx.write_text(MAP, encoding, newline="\r\n")
    level, black = rl.load_map(tmx), (0, 0, 0)
    assert shown(kit, level) == [black, COLORS[0], COLORS[1], black, COLORS[2], black]
    assert shown(kit, level, 0.7)[4] == COLORS[0]
    assert list(level) == ["floor", "blocked"] and level["blocked"][0, 0] == 3
    assert level.get_rect() == (0, 0, 24, 16) and level.solid_at((20, 4))
    chest, rock = level.objects
    assert (chest.name, chest.kind, chest.rect) == ("chest", "loot", (4, 12, 8, 8))
    assert tuple(chest.sprite.pixels[0, 0, :3]) == COLORS[3]
    assert rock.points == ((10, 10), (16, 10), (10, 14))
    assert set(map(tuple, level.palette.colors.tolist())) == set(COLORS)


def test_solid_by_property_number_or_hidden_layer(tmx):
    def blocked(x, **options):
        return not rl.line_of_sight((x, -9), (x, 30), [rl.load_map(tmx, **options)])

    assert [blocked(4), blocked(12), blocked(20)] == [False, False, True]
    assert blocked(12, solid=[0]) and blocked(4, solid=["blocked"])
    with pytest.raises(rl.RetrolightError, match="floor, blocked"):
        rl.load_map(tmx, solid=["walls"])


def test_a_tileset_with_a_spare_strip_keeps_its_painted_normals(tmx):
    Image.new("RGBA", (23, 20), (218, 128, 218, 255)).save(tmx.with_name("tiles_n.png"))
    assert (rl.load_map(tmx)["floor"].tiles[0].faces == 1).all()


def test_a_polyline_is_a_thin_wall_and_tile_objects_follow_their_alignment(tmx):
    text = MAP.replace('polygon points="0,0 6,0 0,4', 'polyline points="0,20 0,0 20,0')
    tmx.write_text(text.replace('margin="1"', 'margin="1" objectalignment="top"'))
    chest, fence = rl.load_map(tmx).objects
    assert chest.rect == (0, 20, 8, 8)
    assert rl.line_of_sight((40, 40), (12, 12), [fence.wall])
    assert not rl.line_of_sight((12, 12), (5, 12), [fence.wall])
    assert not rl.line_of_sight((5, 12), (12, 12), [fence.wall])


def test_an_infinite_json_map_with_an_image_collection(kit, tmp_path):
    Image.new("RGB", (8, 8), COLORS[1]).save(tmp_path / "one.png")
    tile = {"id": 5, "image": "one.png", "imagewidth": 8, "imageheight": 8}
    size = {"tilewidth": 8, "tileheight": 8}
    tileset = {"firstgid": 1, "name": "a", "columns": 0, "margin": 0, "spacing": 0, "tilecount": 1}
    chunks = [{"x": x, "y": -1, "width": 1, "height": 1, "data": [6]} for x in (-2, 0)]
    layer = {"type": "tilelayer", "name": "a", "opacity": 1, "visible": True, "chunks": chunks}
    header = {"infinite": True, "orientation": "orthogonal", "renderorder": "right-down"}
    header |= {"width": 1, "height": 1, "nextobjectid": 1, "tiledversion": "1", "version": "1.10"}
    content = {"tilesets": [tileset | size | {"tiles": [tile]}], "layers": [layer]}
    (tmp_path / "open.tmj").write_text(json.dumps(header | size | content))
    level = rl.load_map(tmp_path / "open.tmj")
    assert shown(kit, level, camera=(-16, -8))[:3] == [COLORS[1], (0, 0, 0), COLORS[1]]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("orthogonal", "spherical", "orientation"),
        ("tiles.png", "gone.png", "gone.png"),
        ("1,2,3,0", "1,2,3", "layer 'floor' does not have the 4 cells"),
        ("</map>", "", "not a whole map"),
        ('firstgid="1"', 'firstgid="99999999"', "numbers its tiles"),
    ],
)
def test_a_bad_map_names_its_fault(tmx, old, new, cause):
    tmx.write_text(MAP.replace(old, new))
    with pytest.raises(rl.RetrolightError, match=cause):
        rl.load_map(tmx)


def test_damaged_maps_load_or_are_refused(tmx):
    chance, refused = random.Random(0), 0
    digits = [place for place, char in enumerate(MAP) if char.isdigit()]
    for _ in range(200):
        place = chance.choice(digits)
        tmx.write_text(MAP[:place] + chance.choice(["", "0", "-8", "x", "9999"]) + MAP[place + 1 :])
        try:
            rl.load_map(tmx)
        except rl.RetrolightError as error:
            refused += 1
            assert "\n" not in str(error)
    assert 0 < refused < 200


def test_kenneys_dungeon_matches_its_tiles_flipped_by_pillow(rgb_kit, corpus):
    folder = corpus / "art/kenney-tiny-dungeon"
    expected = Image.new("RGBA", (512, 320), "black")
    moves = {29: "TRANSPOSE", 31: "FLIP_LEFT_RIGHT", 30: "FLIP_TOP_BOTTOM"}
    for data in ElementTree.parse(folder / "Tiled/sampleMap.tmx").iter("data"):
        ids = np.array(data.text.split(","), np.int64).reshape(20, 32)
        for (row, column), gid in np.ndenumerate(ids):
            if gid:
                tile = Image.open(folder / f"Tiles/tile_{(gid & 0xFFFF) - 1:04}.png")
                for bit, move in moves.items():
                    tile = tile.transpose(Image.Transpose[move]) if gid >> bit & 1 else tile
                expected.alpha_composite(tile.convert("RGBA"), (column * 16, row * 16))
    canvas = rgb_kit.canvas((512, 320), ambient=1)
    canvas.fill("black")
    canvas.blit(rl.load_map(folder / "Tiled/sampleMap.tmx"))
    assert abs(rgb_kit.render(canvas) - np.array(expected)[..., :3]).max() <= 2


def with_objects(tmx, objects, **options):
    tmx.write_text(MAP.replace("</objectgroup>", objects + "</objectgroup>"))
    return rl.load_map(tmx, **options)


def test_objects_of_the_class_light_are_lights(tmx):
    level = with_objects(
        tmx,
        """<object id="7" type="Light" x="10" y="20" width="40" height="40"><ellipse/><properties>
        <property name="color" type="color" value="#ff102030"/><property name="height" value="9"/>
        <property name="layers" value="world, sky"/><property name="mine" value="x"/>
        </properties></object><object type="light" visible="0"/>
        <object class="sun"><properties><property name="elevation" type="float" value="12"/>
        </properties></object>""",
    )
    lamp, sun = level.lights
    assert (lamp.pos, lamp.radius, lamp.height, lamp.color) == ((30, 40), 20, 9, (16, 32, 48))
    assert lamp.layers == {"world", "sky"} and sun.elevation == 12
    bad = '<object id="8" type="light"><properties><property name="flicker" value="7"/>'
    with pytest.raises(rl.RetrolightError, match=r"room\.tmx, object 8: flicker"):
        with_objects(tmx, bad + "</properties></object>")


def test_a_tile_object_has_its_own_size_and_is_drawn_only_on_request(kit, tmx):
    big = '<object gid="2" x="0" y="21" width="24" height="12"/>'
    level = with_objects(tmx, big)
    assert level.objects[2].sprite.size == (24, 12) and level.objects[2].properties["solid"]
    assert shown(kit, level)[3] == (0, 0, 0)
    assert shown(kit, with_objects(tmx, big, draw_objects=["things"]))[3] == COLORS[1]


def test_a_solid_tiles_collision_shape_is_its_wall(tmx):
    shape = '<objectgroup><object x="0" y="4" width="8" height="4"/></objectgroup></tile>'
    text = MAP.replace("</properties></tile>", "</properties>" + shape)
    for gid, (open_row, wall_row) in ("2", (1, 6)), (str(2 | 1 << 30), (6, 1)):
        tmx.write_text(text.replace("1,2,3,0", f"1,{gid},3,0"))
        level = rl.load_map(tmx)
        for y, clear in (open_row, True), (wall_row, False):
            assert rl.line_of_sight((0, y), (40, y), [level]) == clear != level.solid_at((20, y))


def test_an_isometric_wall_is_its_diamond(art):
    grid = np.random.default_rng(0).integers(-1, 1, (7, 7))
    for orientation in "isometric", "staggered":
        room = rl.TileMap([art.block((32, 16))], grid, [0], orientation=orientation)
        walls = room._solid_polygons(room.get_rect())
        drawn = Image.new("1", room.get_rect().size)
        for wall in walls:
            ImageDraw.Draw(drawn).polygon(wall.ravel().tolist(), 1)
        for (row, column), number in np.ndenumerate(grid):
            middle = room.cell_rect((column, row)).center
            assert room.solid_at(middle) == bool(drawn.getpixel(middle)) == (number == 0)
    room = rl.TileMap([art.block((32, 16))], [[0]], [0], orientation="isometric")
    assert not rl.line_of_sight((-9, 8), (40, 8), [room])
    assert rl.line_of_sight((-9, 9), (15, -3), [room])


def test_a_repeating_backdrop_scrolls_slowly_and_takes_no_lamplight(rgb_kit, tmx):
    stripes = np.zeros((16, 16, 3), np.uint8)
    stripes[:, :8] = 200
    Image.fromarray(stripes).save(tmx.with_name("sky.png"))
    sky = (
        '<imagelayer name="sky" parallaxx="0.5" repeatx="1"><image source="sky.png"/></imagelayer>'
    )
    tmx.write_text(MAP.replace("</map>", sky + "</map>"))
    level = rl.load_map(tmx)

    def row(camera, *lights, ambient=0):
        canvas = rgb_kit.canvas((32, 16), ambient=ambient)
        canvas.camera, canvas.lights = (camera, 0), list(lights)
        canvas.blit(level["sky"])
        return rgb_kit.render(canvas)[4, :, 0]

    # With the middle of the view at the parallax origin, it is where it was placed.
    assert (row(-16, ambient=1) == np.tile(stripes[0, :, 0], 2)).all()
    assert (row(-16 + 3206, ambient=1) == np.roll(row(-16, ambient=1), -3)).all()
    assert not row(0, rl.Light((16, 4))).any() and row(0, rl.Sun()).any()


def test_a_missing_file_matters_only_if_the_map_shows_it(tmx):
    text = MAP.replace("<group", '<tileset firstgid="50" source="lost.tsx"/><group')
    tmx.write_text(text.replace("1,2,3,0", "1,2,9,0"))  # and 9 is past the end of the first
    assert rl.load_map(tmx)["floor"][0, 1] == -1
    tmx.write_text(text.replace("1,2,3,0", "1,2,51,0"))
    with pytest.raises(rl.RetrolightError, match=r"cannot read .*lost\.tsx.*room\.tmx"):
        rl.load_map(tmx)


def test_a_solid_object_layer_is_walls(tmx):
    objects = (
        '<object x="100" y="0" width="8" height="16"/>'
        '<object x="100" y="20"><polygon points="0,0 16,0 0,16"/></object>'
        '<object x="100" y="40"><point/></object>'
        '<object type="light" x="100" y="50" width="8" height="8"><ellipse/></object>'
        '<object x="100" y="60" width="8" height="8">'
        '<properties><property name="solid" type="bool" value="false"/></properties></object>'
    )
    plain, level = with_objects(tmx, objects), rl.load_map(tmx, solid=["things"])
    for y, wall in (8, True), (24, True), (34, False), (40, False), (54, False), (64, False):
        assert level.solid_at((104, y)) == wall and not plain.solid_at((104, y))
        assert rl.line_of_sight((103, y), (140, y), [plain])
    clear = [rl.line_of_sight((80, y), (140, y), [level]) for y in (8, 24, 40, 54, 64)]
    assert clear == [False, False, True, True, True]


def test_an_object_layer_can_be_named_upright(tmx):
    assert not rl.load_map(tmx).objects[0].sprite.stands
    assert rl.load_map(tmx, upright=["things"]).objects[0].sprite.stands


@pytest.mark.parametrize("parallax", [(1, 1), (0.5, 1)])
def test_the_camera_may_be_set_after_a_map_is_blitted(kit, tmx, parallax):
    level, canvas = rl.load_map(tmx), kit.canvas((24, 16), ambient=1)
    level["floor"].parallax, canvas.time = parallax, 0
    pictures = []
    for first in (4, 2), (5000, 5000):
        canvas.camera = first
        canvas.fill("black")
        canvas.blit(level)
        canvas.camera = 4, 2
        pictures.append(kit.render(canvas))
    assert pictures[0].any() and (pictures[0] == pictures[1]).all()
