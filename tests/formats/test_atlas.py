import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import retrolight as rl
from retrolight.formats.art import atlas
from retrolight.formats.art.base import Layout
from tests.bake.drawings import assert_same, creature, save


def pack(folder, as_hash=False, name="atlas.json"):
    """Three frames: one whole, one trimmed, and one trimmed and turned."""
    picture, frames = np.zeros((24, 72, 4), np.uint8), []
    for seed in range(3):
        art = creature(seed)
        rows, columns = np.nonzero(art[..., 3]) if seed else ([0, 23], [0, 23])
        top, left = int(min(rows)), int(min(columns))
        part = art[top : max(rows) + 1, left : max(columns) + 1]
        size = {"w": part.shape[1], "h": part.shape[0]}
        part = np.rot90(part, -1) if seed == 2 else part
        picture[: part.shape[0], 24 * seed : 24 * seed + part.shape[1]] = part
        frames.append(
            {
                "filename": f"run_{seed}.png",
                "frame": {"x": 24 * seed, "y": 0, **size},
                "rotated": seed == 2,
                "spriteSourceSize": {"x": left, "y": top, **size},
                "sourceSize": {"w": 24, "h": 24},
                "duration": 100 + seed * 50,
            }
        )
    save(folder / "atlas.png", picture)
    document = {
        "frames": {frame.pop("filename"): frame for frame in frames} if as_hash else frames,
        "meta": {"image": "atlas.png"},
    }
    if as_hash:  # in any order
        document["frames"] = dict(reversed(document["frames"].items()))
    (folder / name).write_text(json.dumps(document))
    return document


@pytest.mark.parametrize("as_hash", [False, True])
@pytest.mark.parametrize("name", ["atlas.json", "atlas.png"])
def test_packed_frames_equal_the_same_animation_unpacked(tmp_path, as_hash, name):
    pack(tmp_path, as_hash)
    sheet = rl.load_sheet(tmp_path / name)
    assert sheet.animations == {"run": rl.Animation((0, 1, 2), (0.1, 0.15, 0.2))}
    first, *rest = (Image.fromarray(creature(seed)) for seed in range(3))
    first.save(tmp_path / "unpacked.png", save_all=True, append_images=rest)
    for sprite, unpacked in zip(sheet, rl.load_sheet(tmp_path / "unpacked.png"), strict=True):
        assert_same(sprite, unpacked)
    # The learned method lets an animation's frames steady one another; this one takes each alone.
    for seed, sprite in enumerate(rl.load_sheet(tmp_path / name, method="inflate")):
        assert_same(sprite, rl.load(creature(seed), method="inflate"))


def test_tags_become_animations(tmp_path):
    document = pack(tmp_path)
    ways = "forward", "reverse", "pingpong", "pingpong_reverse"
    document["meta"] = {
        "image": "C:\\art\\atlas.png",
        "frameTags": [{"name": way, "from": 0, "to": 2, "direction": way} for way in ways],
    }
    (tmp_path / "atlas.json").write_text(json.dumps(document), "utf-8-sig")
    played = [
        animation.frames for animation in rl.load_sheet(tmp_path / "atlas.json").animations.values()
    ]
    assert played == [(0, 1, 2), (2, 1, 0), (0, 1, 2, 1), (2, 1, 0, 1)]


def test_other_json_beside_a_picture_is_left_alone(tmp_path):
    (tmp_path / "pot.json").write_text('{"price": 3}')
    assert len(rl.load_sheet(save(tmp_path / "pot.png", creature()))) == 1


def test_a_frame_outside_the_picture_is_named(tmp_path):
    document = pack(tmp_path)
    document["frames"][1]["frame"]["y"] = 20
    (tmp_path / "atlas.json").write_text(json.dumps(document))
    with pytest.raises(rl.RetrolightError, match=r"atlas\.json, frame 'run_1\.png'.*not inside"):
        rl.load_sheet(tmp_path / "atlas.png")


@given(st.data())
def test_any_value_anywhere_loads_or_gets_a_clear_error(tmp_path_factory, data):
    folder = tmp_path_factory.getbasetemp()
    table = document = pack(folder)
    document["meta"]["frameTags"] = [{"name": "run", "from": 0, "to": 2}]
    while True:
        key = data.draw(
            st.sampled_from(list(table) if isinstance(table, dict) else range(len(table)))
        )
        if not isinstance(table[key], dict | list) or data.draw(st.integers(0, 4)) == 4:
            break
        table = table[key]
    table[key] = data.draw(
        st.sampled_from([None, -1, 0, 2.5, 1e9, float("nan"), "", "\0", [], {}, [1]])
    )
    (folder / "atlas.json").write_text(json.dumps(document))
    try:
        assert len(rl.load_sheet(folder / "atlas.json")) == 3
    except rl.RetrolightError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize("name", ["excalibur/beetle.aseprite", "flixel/player.ase"])
def test_aseprites_export_equals_its_source(corpus, name):
    source = corpus / "art/aseprite" / name
    direct, exported = rl.load_sheet(source), rl.load_sheet(source.with_suffix(".json"))
    assert direct.animations == exported.animations
    for a, b in zip(direct, exported, strict=True):
        assert_same(a, b)


def test_a_slices_pivot_is_the_sheets(tmp_path):
    document = pack(tmp_path)
    assert rl.load_sheet(tmp_path / "atlas.png").pivot is None
    key = {"frame": 0, "bounds": {"x": 2, "y": 3, "w": 8, "h": 8}}
    document["meta"]["slices"] = [{"keys": [key]}, {"keys": [key | {"pivot": {"x": 4, "y": 7}}]}]
    (tmp_path / "atlas.json").write_text(json.dumps(document))
    assert rl.load_sheet(tmp_path / "atlas.png").pivot == (6, 10)


def named(title, *numbers):
    return [f"{title} {number}.aseprite" for number in numbers]


TWO = [("idle", 0, 1), ("walk", 2, 3)]
EXPORTS = {
    "one tag": (named("hero #walk", 0, 1), TWO, "1.3", {"walk": (0, 1)}),
    "one tag, by number": (named("hero", 2, 3), TWO, "", {"walk": (0, 1)}),
    "one tag, by length": (named("hero", 0, 1, 2), [TWO[0], ("run", 2, 4)], "", {"run": (0, 1, 2)}),
    "one tag, unknown": (named("hero", 0, 1), TWO, "", {"hero": (0, 1)}),
    "gaps": (named("hero", 0, 2, 3, 4), TWO, "1.3.7", {"idle": (0,), "walk": (1, 2)}),
    "closed gaps": (named("hero", 0, 2, 3, 4), TWO, "1.2.25-x64", {"idle": (0, 1), "walk": (2, 3)}),
    "from one": (named("hero", 1, 2, 3, 4), TWO, "", {"idle": (0, 1), "walk": (2, 3)}),
    "named by tag": (
        ["idle_0", "idle_1", "walk_0", "walk_1"],
        TWO,
        "",
        {"idle": (0, 1), "walk": (2, 3)},
    ),
    "named like a tag": (named("walk", 0, 1, 2, 3), TWO, "", {"idle": (0, 1), "walk": (2, 3)}),
    "layers": (named("a (x)", 0, 1) + named("a (y)", 0, 1), TWO[:1], "", {"idle": (0, 1)}),
    "joined": (
        named("hero", 0, 1, 2, 3) + named("bat", 0, 1),
        [*TWO, ("idle", 0, 1)],
        "1.3",
        {"idle": (0, 1), "walk": (2, 3), "idle 2": (4, 5)},
    ),
    "joined, shorter second": (
        named("hero", 0, 1, 2) + named("bat", 0, 1),
        [("walk", 0, 2), ("fly", 0, 1)],
        "1.3",
        {"walk": (0, 1, 2), "fly": (3, 4)},
    ),
    "joined, one untagged": (["pot.aseprite", *named("bat", 0, 1)], TWO[:1], "", {"idle": (1, 2)}),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_tags_find_their_frames_in_any_kind_of_export(tmp_path, export):
    names, tags, version, expected = EXPORTS[export]
    save(tmp_path / "atlas.png", np.full((2, 16, 4), 255, np.uint8))
    frames = {name: {"frame": {"x": 2 * n, "y": 0, "w": 2, "h": 2}} for n, name in enumerate(names)}
    listed = [{"name": name, "from": first, "to": last} for name, first, last in tags]
    document = {"frames": frames, "meta": {"version": version, "frameTags": listed}}
    (tmp_path / "atlas.json").write_text(json.dumps(document), "utf-8")
    assert atlas.read(tmp_path / "atlas.json", Layout()).animations == expected
