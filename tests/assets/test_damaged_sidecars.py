"""Put a wrong value anywhere in each file that retrolight keeps beside the art.

The work must go on or stop with a RetrolightError. Changing bytes would not get this far: a ZIP
file's checksum, or JSON's syntax, catches nearly all of that.
"""

import io
import json
import random
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import retrolight as rl
from retrolight.assets import baseline
from retrolight.assets.level import atlas_of, bake_level
from retrolight.assets.write import bake_file
from retrolight.editing.document import Document
from retrolight.editing.draft import Draft, write_draft
from retrolight.editing.lighting import GameLighting, PlacedLight
from retrolight.formats.art.image import encode_png
from tests.assets.artist import paint
from tests.bake.drawings import creature, save

WRONG = [None, True, -1, 0, 2.5, 1e9, float("nan"), "", "x", "\0", [], {}, [1], {"x": 1}]
ROUNDS = 16
pytestmark = pytest.mark.filterwarnings("ignore:.*set aside")


def damaged_json(data, chance):
    """JSON with one value, at any depth, replaced or left out."""
    document = json.loads(data)
    tables = [document]
    for table in tables:
        values = table.values() if isinstance(table, dict) else table
        tables += [value for value in values if isinstance(value, dict | list) and value]
    table = chance.choice(tables)
    key = chance.choice(list(table) if isinstance(table, dict) else range(len(table)))
    if chance.random() < 0.15:
        del table[key]
    else:
        table[key] = chance.choice(WRONG)
    return json.dumps(document).encode()


def square(side):
    return encode_png(np.full((side, side, 4), 200, np.uint8))


def with_member(data, changed, change):
    """A sound ZIP file, with one member changed."""
    old, new = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(new, "w") as archive:
        for name in old.namelist():
            archive.writestr(name, change(old.read(name)) if name == changed else old.read(name))
    return new.getvalue()


def damaged_archive(data, chance):
    """With a damaged index, or with one picture of another size."""
    if chance.random() < 0.7:
        return with_member(data, "index.json", lambda index: damaged_json(index, chance))
    member = chance.choice(zipfile.ZipFile(io.BytesIO(data)).namelist())
    return with_member(data, member, lambda _: square(chance.choice([1, 99])))


def fuzz(name, damage, *uses):
    """Run each use on fresh copies of art/, with one file damaged in another way each time."""
    shutil.copytree("art", "sound")
    for seed in range(ROUNDS):
        shutil.rmtree("art")
        shutil.copytree("sound", "art")
        file = Path("art", name)
        file.write_bytes(damage(file.read_bytes(), random.Random(seed)))
        for use in uses:
            with suppress(rl.RetrolightError):
                use()


def load_pot():
    sprite = rl.load("art/pot.png")
    assert sprite.faces.shape == sprite.height.shape == sprite.pixels.shape[:2]


def bake_pot():
    bake_file(Path("art/pot.png"), Path("art/pot"), {"method": "inflate", "maps": ("height",)})


@pytest.fixture
def pot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("art").mkdir()
    save(Path("art/pot.png"), creature())
    bake_pot()


@pytest.fixture
def painted(pot):
    """With one stroke in its strokes file, two only in its maps, and the art moved since."""
    paint("art/pot_n.png")
    bake_pot()
    paint("art/pot_n.png", at=(10, 10))
    paint("art/pot_height.png", (9, 9, 9, 255), at=(10, 12))
    save(Path("art/pot.png"), np.roll(creature(), 1, axis=1))


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("pot.png.strokes", damaged_archive),
        (".retrolight/pot.baseline", damaged_archive),
        (".retrolight/pot_n.png.json", damaged_json),
        (".retrolight/pot_height.png.json", damaged_json),
    ],
)
def test_a_damaged_file_of_a_painted_sprite(painted, name, damage):
    fuzz(name, damage, load_pot, bake_pot)


@pytest.mark.parametrize("member", ["art.png", "normals.png"])
def test_strokes_of_another_size_than_their_art_are_called_damaged(painted, member):
    file = Path("art/pot.png.strokes")
    file.write_bytes(with_member(file.read_bytes(), member, lambda _: square(1)))
    with pytest.raises(rl.RetrolightError, match="strokes is damaged"):
        load_pot()


@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("written/normals.png", lambda _: square(99)),
        ("index.json", lambda text: text.replace(b'"top"', b'"tip"')),
    ],
)
def test_a_baseline_that_does_not_fit_its_maps_counts_as_missing(painted, member, change):
    file = Path("art/.retrolight/pot.baseline")
    assert baseline.read(file)
    file.write_bytes(with_member(file.read_bytes(), member, change))
    assert baseline.read(file) is None


@pytest.mark.parametrize("key", ["recipe", "given", "saved"])
def test_a_map_with_a_damaged_provenance_is_used_and_kept(pot, key):
    file, before = Path("art/.retrolight/pot_n.png.json"), Path("art/pot_n.png").read_bytes()
    record = json.loads(file.read_bytes())
    record["details"][key] = 3
    file.write_text(json.dumps(record), "utf-8")
    load_pot()
    bake_pot()
    assert Path("art/pot_n.png").read_bytes() == before


def test_a_damaged_draft_never_stops_the_editor(pot):
    lights = (PlacedLight(0.2, 0.3, {"height": 9, "color": "red"}),)
    lighting = GameLighting(lights, "pico8", {"bands": 4, "ambient": "navy"})
    write_draft(Path("art/pot.png"), Draft({"blur": 1, "faces": 12}, None, lighting))

    def edit():
        try:
            Document(Path("art/pot.png"), {}).close()
        except rl.RetrolightError as error:
            pytest.fail(str(error))

    fuzz(".retrolight/editor/pot.png.json", damaged_json, edit)


def test_a_damaged_atlas_of_a_maps_figures(pot):
    art, level = creature(), Path("art/level.tmj")
    height, width = (side // 2 for side in art.shape[:2])
    cell = {"tilewidth": width, "tileheight": height}
    layer = {"type": "tilelayer", "width": 2, "height": 2, "data": [1, 2, 3, 4]}
    save(Path("art/tiles.png"), art)
    tileset = {"firstgid": 1, "image": "tiles.png", **cell}
    saved = {"orientation": "orthogonal", "tilesets": [tileset], "layers": [layer], **cell}
    level.write_text(json.dumps(saved), "utf-8")
    bake_file(Path("art/tiles.png"), Path("art/tiles"), {"frame": (width, height)})
    assert bake_level(level, {})
    fuzz(atlas_of(level).name, damaged_json, lambda: rl.Canvas((32, 32)).blit(rl.load_map(level)))
