import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import retrolight as rl
from retrolight.formats.art.base import Layout
from retrolight.formats.art.readers import read_art
from tests.bake.drawings import assert_same, creature, rgba

RED, GREEN, BLUE = (200, 0, 0, 255), (0, 200, 0, 255), (0, 0, 200, 255)


def chunk(kind, body):
    return struct.pack("<IH", len(body) + 6, kind) + body


def text(string):
    return struct.pack("<H", len(string)) + string.encode()


def layer(name="art", flags=1, kind=0, level=0, mode=0, opacity=255):
    head = struct.pack("<HHH4xHB3x", flags, kind, level, mode, opacity)
    return chunk(0x2004, head + text(name) + bytes(4 * (kind == 2)))


def cel(number, pixels, x=0, y=0, z=0, claims=None):
    pixels = np.array(pixels, np.uint8, ndmin=3)
    head = struct.pack("<HhhBHh5xHH", number, x, y, 255, 2, z, *(claims or pixels.shape[1::-1]))
    return chunk(0x2005, head + zlib.compress(pixels.tobytes()))


def link(number, frame):
    return chunk(0x2005, struct.pack("<HhhBHh5xH", number, 0, 0, 255, 1, 0, frame))


def tag(name, first, last, way):
    return chunk(0x2018, struct.pack("<H8xHHB12x", 1, first, last, way) + text(name))


def tilemap(tile, words):
    """A layer 0 that shows one 2x2 tile, flipped by each word."""
    tiles = zlib.compress(bytes(16) + np.array(tile, np.uint8).tobytes())
    head = struct.pack("<IIIHH16x", 0, 2, 2, 2, 2) + text("tiles") + struct.pack("<I", len(tiles))
    masks = 0x1FFFFFFF, 1 << 31, 1 << 30, 1 << 29
    place = struct.pack("<HhhBHh5xHHH4I10x", 0, 0, 0, 255, 3, 0, len(words), 1, 32, *masks)
    cells = zlib.compress(np.array(words, "<u4").tobytes())
    return [chunk(0x2023, head + tiles), layer(kind=2), chunk(0x2005, place + cells)]


def document(size, *frames, flags=1):
    body = b""
    for number, chunks in enumerate(frames, 1):
        data = b"".join(chunks)
        body += struct.pack("<IHHH6x", len(data) + 16, 0xF1FA, len(chunks), 100 * number) + data
    head = struct.pack("<IHHHHHI", len(body) + 128, 0xA5E0, len(frames), *size, 32, flags)
    return head.ljust(128, b"\0") + body


@pytest.fixture
def write(tmp_path):
    def write(*arguments, **options):
        (tmp_path / "art.aseprite").write_bytes(document(*arguments, **options))
        return tmp_path / "art.aseprite"

    return write


def test_frames_links_tags_and_durations(write):
    first = [layer(), cel(0, creature(0)), tag("bob", 0, 2, 2)]
    path = write((24, 24), first, [cel(0, creature(1))], [link(0, 0)])
    sheet = rl.load_sheet(path, method="inflate")  # which takes each frame of a tag alone
    assert sheet.animations == {"bob": rl.Animation((0, 1, 2, 1), (0.1, 0.2, 0.3, 0.2))}
    for sprite, seed in zip(sheet, (0, 1, 0), strict=True):
        assert_same(sprite, rl.load(creature(seed), method="inflate"))


def test_hidden_groups_reference_layers_and_z_order(write):
    layers = [layer(), layer(), layer("off", 0, kind=1), layer(level=1), layer("photo", 65)]
    cels = [cel(0, RED, z=1), cel(1, GREEN), cel(3, BLUE), cel(4, BLUE)]
    assert tuple(rl.load(write((1, 1), layers + cels)).pixels[0, 0]) == RED


@pytest.mark.parametrize(("flags", "expected"), [(1, BLUE), (3, (100, 0, 100, 255))])
def test_a_group_has_its_own_opacity_if_the_file_says_so(write, flags, expected):
    layers = [layer(), layer(kind=1, opacity=128), layer(level=1), layer(level=1)]
    path = write((1, 1), [*layers, cel(0, RED), cel(2, GREEN), cel(3, BLUE)], flags=flags)
    assert tuple(rl.load(path).pixels[0, 0]) == expected


def test_flipped_tiles(write):
    tile = np.array([[RED, GREEN], [BLUE, BLUE]])
    path = write((8, 2), tilemap(tile, [1, 1 | 1 << 31, 1 | 1 << 30, 1 | 1 << 29]))
    expected = np.hstack([tile, tile[:, ::-1], tile[::-1], tile.swapaxes(0, 1)])
    np.testing.assert_array_equal(rl.load(path).pixels, expected)


def test_named_layers_are_maps_even_when_hidden(write):
    left, up = (38, 128, 218, 255), (128, 218, 218, 255)
    layers = [
        layer(),
        layer("Normals", 0),
        layer("faces", opacity=80),
        layer("height"),
        layer("glow"),
    ]
    cels = [cel(1, left, 12, 12), cel(2, up, 13, 12), cel(3, (255,) * 4, 11, 12), cel(4, RED, 9, 9)]
    sprite = rl.load(write((24, 24), [*layers, cel(0, creature()), *cels]), method="inflate")
    plain, expected = rl.load(creature(), method="inflate"), creature()
    expected[9, 9] = RED
    np.testing.assert_array_equal(sprite.pixels, expected)
    assert sprite.faces[12, 12:14].tolist() == [5, 3]
    np.testing.assert_allclose(sprite.normals[12, 12:14, :2], [(-0.7, 0), (0, 0.7)], atol=0.02)
    np.testing.assert_array_equal(sprite.faces[16:], plain.faces[16:])
    assert sprite.height[12, 11] == 12
    assert np.argwhere(sprite.glow).tolist() == [[9, 9]]


def test_a_layer_of_smiling_faces_is_art(write):
    assert_same(rl.load(write((24, 24), [layer("faces"), cel(0, creature())])), rl.load(creature()))


@pytest.mark.parametrize(
    "data",
    [
        document((65535, 65535), [layer()]),
        document((8, 8), [layer(), cel(0, RED, claims=(8000, 8000))]),
        document((8, 8), [layer(), cel(0, RED, claims=(65535, 65535))]),
        document((8, 8), [layer(), cel(0, RED)])[:-3],
        document((8, 8), [layer(), link(0, 5)]),
        b"ASEF, an Adobe swatch file",
    ],
    ids=["canvas", "cel", "huge cel", "cut short", "link", "swatches"],
)
def test_a_file_that_claims_more_than_it_holds_is_refused(tmp_path, data):
    (tmp_path / "bad.ase").write_bytes(data)
    with pytest.raises(rl.RetrolightError, match=r"bad\.ase"):
        rl.load(tmp_path / "bad.ase")


SEED = document(
    (4, 2),
    [
        *tilemap([[RED] * 2] * 2, [1, 1]),
        layer(kind=1),
        layer(level=1, mode=3),
        cel(2, BLUE),
        tag("t", 0, 1, 0),
    ],
    [link(2, 0)],
    flags=3,
)


@settings(max_examples=300)
@given(
    st.dictionaries(
        st.integers(0, len(SEED) - 1), st.sampled_from([0, 1, 2, 3, 8, 16, 255]), max_size=3
    )
)
def test_a_damaged_file_loads_or_gets_a_clear_error(tmp_path_factory, changes):
    path = tmp_path_factory.getbasetemp() / "fuzz.aseprite"
    path.write_bytes(bytes(changes.get(place, byte) for place, byte in enumerate(SEED)))
    try:
        assert read_art(path, Layout()).frames
    except rl.RetrolightError as error:
        assert "fuzz.aseprite" in str(error)


def test_real_files_flatten_as_aseprite_exports_them(corpus):
    compared = 0
    for path in (corpus / "aseprite-reference").glob("*.aseprite"):
        art = read_art(path, Layout())
        exports = [path.with_name(f"{path.stem}_{n + 1:02}.png") for n in range(len(art.frames))]
        if len(exports) == 1 and path.stem != "tileset":  # whose PNG shows the tiles
            exports = [path.with_suffix(".png")]
        for frame, export in zip(art.frames, exports, strict=True):
            if export.exists():
                expected = rgba(export).astype(int)
                expected *= expected[..., 3:] > 0
                tolerance = 2 if "blend" in path.stem else 0
                assert np.abs(frame.cut(art.pixels) - expected).max() <= tolerance, export.name
                compared += 1
    assert compared >= 20


@pytest.mark.parametrize("nine_patch", [False, True])
def test_a_slices_pivot_is_the_sheets(write, nine_patch):
    key = struct.pack("<IiiII", 0, 2, 3, 8, 8) + bytes(16 * nine_patch) + struct.pack("<ii", 4, -1)
    feet = chunk(0x2022, struct.pack("<II4x", 1, 2 + nine_patch) + text("feet") + key)
    assert rl.load_sheet(write((24, 24), [layer(), cel(0, creature()), feet])).pivot == (6, 2)


@pytest.mark.parametrize("name", ["normal", "Normal Map", "normal_map", "NormalMap"])
def test_other_names_for_the_normals_layer(write, name):
    cels = [cel(0, creature()), cel(1, (38, 128, 218, 255), 12, 12)]
    sprite = rl.load(write((24, 24), [layer(), layer(name), *cels]))
    np.testing.assert_array_equal(sprite.pixels, creature())
    assert sprite.faces[12, 12] == 5


def test_a_blue_button_on_a_layer_called_normal_is_art(write):
    button = np.uint8([[(90, 150, 240, 255), (140, 190, 255, 255), (60, 100, 200, 255)]])
    assert (rl.load(write((3, 1), [layer("normal"), cel(0, button)])).pixels == button).all()
