import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from retrolight import Palette, RetrolightError

COLORS = [[0, 0, 0], [255, 0, 77], [18, 52, 86]]
FILES = {
    "plain.hex": "000000\nFF004D\n123456",
    "hashes.hex": ";Palette Name: three\n# a note\n#000000\n#ff004d ; red\n#123456\n",
    "row.hex": "#000000, #ff004d, #123456",
    "css.hex": "#000000ff\n#ff004dff\n#123456ff",
    "libgdx.hex": "0x000000FF,\n0xFF004DFF,\n0x123456FF,",
    "game.pyxpal": "000000\nff004d\n123456\n",
    "paint.txt": ";paint.net Palette File\nFF000000\nFFff004d\n80123456\n",
    "padded.txt": "FF000000\nFFff004d\n" + "FF123456\n" * 94,
    "listed.txt": "000000: 0,0,0\nff004d: 255,0,77\n123456: 18,52,86",
    "gimp.gpl": "GIMP Palette\nName: 1 2 3\nColumns: 2\n#\n  0 0 0\tnoir\n255 0 77 #f\n18 52 86",
    "alpha.GPL": "GIMP Palette\nChannels: RGBA\n0 0 0 0 a\n255 0 77 255 b\n18 52 86 255 c",
    "jasc.pal": "JASC-PAL\n0100\n3\n0 0 0 0\n255 0 77\n18 52 86\n",
    "padded.pal": "JASC-PAL\n0100\n256\n0 0 0\n255 0 77\n18 52 86\n" + "0 0 0\n" * 253,
    "bare.ramps": "retrolight ramps 1\n000000\n#ff004d auto ff004d\n123456 locked",
}
RAMPS = """retrolight ramps 1
; colour darker   lighter
#000000  #000000  #808080  locked  ; 0
#808080  #000000  auto
#ff004d, 000000, FF004D  # eyes
#ffffff
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("palettes")

    def load(name, content):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return Palette.load(folder / name)

    return load


@pytest.mark.parametrize("name", FILES)
def test_each_format_reads_the_same_however_it_was_saved(load, name):
    text = FILES[name]
    for saved in text, "\ufeff" + text.replace("\n", " \r\n\r\n"), text.replace("\n", "\r"):
        assert load(name, saved).colors.tolist() == COLORS


def test_a_name_in_another_encoding_does_not_matter(load):
    assert len(load("a.gpl", "GIMP Palette\n1 2 3 café".encode("cp1252"))) == 1


def test_repeated_colours_keep_their_indices(load):
    assert len(load("a.pyxpal", "ffffff\n" + "000000\n" * 15)) == 16


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has 0 colours"),
        ("000000\n\n#ff004", "line 3: '#ff004' is not a colour"),
        ("000000\nff00zz", "line 2: 'ff00zz' is not a colour"),
        ("GIMP Palette\n1 2 300", "line 2: .* from 0 to 255"),
        ("JASC-PAL\n0100\n3\n1 2 3", "line 3: the count"),
        ("JASC-PAL", "line 1: the count"),
        ("".join(f"{n:06x}\n" for n in range(257)), "has 257 colours"),
        ("000000\n" * 50_000, "is over"),
        ("000000".encode("utf-16"), "not UTF-8"),
        (RAMPS.replace("ramps 1", "ramps 3"), "line 1: .*upgrade"),
        (RAMPS + "art #000000 #000000", "line 7: .*damaged"),
        (RAMPS + "art #000000 edited edited #1d2b53:2000", "line 7: .*damaged"),
        (RAMPS.replace("auto", "#123456"), "line 4: #123456 is not in the palette"),
        (RAMPS.replace("auto", "#000000"), "line 4: #000000 is not lighter than #808080"),
        (RAMPS.replace("auto", ""), "line 4: expected a colour"),
        (RAMPS.replace("locked", "lockd"), "line 3: expected .*'locked'"),
        (RAMPS + "#008751 #5f574f auto\n#5f574f #008751 auto", "line 7: .* loop"),
        (RAMPS.partition("\n")[2], "line 2: .*retrolight ramps 1"),
    ],
    ids=lambda value: str(value)[-16:],
)
def test_a_bad_file_is_refused_by_name_and_line(load, content, message):
    with pytest.raises(RetrolightError, match=rf"bad\.txt.*{message}"):
        load("bad.txt", content)


def test_an_edited_ramp_file_is_obeyed(load):
    palette = load("mine.ramps", RAMPS)
    assert palette.lighter.tolist() == [0, 3, 2, 3]
    assert palette.darker.tolist() == [0, 0, 0, 1]
    assert palette.locked.tolist() == [True, False, False, False]


@pytest.mark.parametrize("name", ["a.ramps", "a.txt", "a.json", "a"])
def test_a_ramp_file_gives_back_the_palette_under_any_name(load, name):
    palette = Palette.load([*Palette.load("db32").colors, "black"]).edit(lock=[4])
    again = load(name, palette.ramp_file())
    for field in "colors", "lighter", "darker", "locked":
        assert np.array_equal(getattr(again, field), getattr(palette, field))
    assert again.shadows(6) == palette.shadows(6)


OWN = Palette.from_pixels(np.uint8([[[9, 0, 0, 255], [200, 0, 0, 255], [255, 160, 160, 255]]]))


@settings(max_examples=300)
@given(st.sampled_from([*FILES.values(), RAMPS, OWN.ramp_file().decode()]), st.data())
def test_a_damaged_file_loads_or_gets_one_line(load, text, data):
    start = data.draw(st.integers(0, len(text)))
    junk = data.draw(st.text("09af#;, \n\t-²٣x", max_size=8) | st.text(max_size=4))
    try:
        palette = load(
            "fuzz.txt", text[:start] + junk + text[start + data.draw(st.integers(0, 9)) :]
        )
    except RetrolightError as error:
        assert "fuzz.txt" in str(error) and "\n" not in str(error)
    else:
        assert load("again.ramps", palette.ramp_file()).ramp_file() == palette.ramp_file()


def test_real_repeats_at_the_end_are_kept(load):
    vga = "".join(f"{n} 9 9\n" for n in range(248)) + "0 0 0\n" * 8
    assert len(load("vga.pal", "JASC-PAL\n0100\n256\n" + vga)) == 256


def swatch_file(*swatches):
    blocks = [struct.pack(">HIH", 0xC001, 4, 1) + b"\0\0"]
    for model, *values in swatches:
        body = struct.pack(f">H4s4s{len(values)}fH", 2, b"\0a\0\0", model, *values, 2)
        blocks.append(struct.pack(">HI", 1, len(body)) + body)
    blocks.append(struct.pack(">HI", 0xC002, 0))
    return b"ASEF" + struct.pack(">HHI", 1, 0, len(blocks)) + b"".join(blocks)


TABLE = bytes(np.ravel(COLORS).tolist()).ljust(768, b"\0")
SWATCHES = swatch_file(
    (b"RGB ", 1, 0, 77 / 255),
    (b"Gray", 0.2),
    (b"CMYK", 0, 1, 1, 0),
    (b"LAB ", 0.5429, 80.81, 69.89),
)


def test_adobe_palettes_load(load):
    assert load("padded.act", TABLE).colors.tolist() == COLORS
    assert load("counted.ACT", TABLE + b"\0\2\xff\xff").colors.tolist() == COLORS[:2]
    expected = [[255, 0, 77], [51, 51, 51], [255, 0, 0], [255, 0, 0]]
    assert load("kuler.ase", SWATCHES).colors.tolist() == expected


@given(st.sampled_from([("fuzz.act", TABLE), ("fuzz.ase", SWATCHES)]), st.data())
def test_a_damaged_adobe_palette_loads_or_is_refused_by_name(load, file, data):
    name, content = file
    start, lost = data.draw(st.integers(0, len(content))), data.draw(st.integers(0, 4))
    try:
        palette = load(
            name, content[:start] + data.draw(st.binary(max_size=4)) + content[start + lost :]
        )
    except RetrolightError as error:
        assert name in str(error)
    else:
        assert 1 <= len(palette) <= 256


@pytest.mark.parametrize(("rows", "side"), [(1, 1), (1, 8), (16, 1), (16, 3)])
def test_a_picture_of_swatches_keeps_its_repeats(tmp_path, rows, side):
    colors = np.random.default_rng(0).integers(0, 256, (256, 3), np.uint8)
    colors[16], colors[-8:] = colors[0], 0  # as in the VGA palette
    cells = colors.reshape(rows, -1, 3)
    Image.fromarray(cells.repeat(side, 0).repeat(side, 1)).save(tmp_path / "vga.png")
    np.testing.assert_array_equal(Palette.load(tmp_path / "vga.png").colors, colors)
