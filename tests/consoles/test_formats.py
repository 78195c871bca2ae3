"""Reading and writing carts, against shrinko and against each format's other spelling."""

import contextlib
import tracemalloc
import zipfile
import zlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import retrolight as rl
from emulators.machines import shrinko, tokens
from emulators.scenes import blob, export, make_cart, save
from retrolight.export.cart import lua
from retrolight.formats.art.base import Frame, Layout
from retrolight.formats.cart import open_cart, p8code, pxa, read, runs, selection, tic

ENDINGS = [".p8", ".p8.png", ".tic", ".lua", ".pyxres"]
TRICKY = """-- 웃 and ⬅️
a,b=-1,~2 - -3 a-=1 a=b-1 a=(b)-1 a=b- 1 if(a!=b) ?"it's \\"❎\\"",0x1.8,0b1.1,.5
s=[==[ ]] --]==] --[[ x
]] t={f=function(...) return -1,a..b,1 ..2 end} t:f() ::top:: goto top // note
local c=a>>>1<<>2^^3\\4 c..="あ" c>><=1 c=@0+%1+$2 c=not -1 and ★ or -.5
"""


def full_cart(path):
    """A .p8 with something in every section."""
    random = np.random.default_rng(0)

    def rows(count, *limits):
        digits = random.integers(limits, size=(count, len(limits)))
        return "".join("".join(np.base_repr(d, 32) for d in row).lower() + "\n" for row in digits)

    music = "".join(f"{row[:2]} {row[2:]}\n" for row in rows(9, 1, 8, *[8, 16] * 4).split())
    path.write_text(
        f"pico-8 cartridge // http://www.pico-8.com\nversion 42\n__lua__\n{TRICKY}"
        f"__gfx__\n{rows(128, *[16] * 128)}__label__\n{rows(128, *[32] * 128)}"
        f"__gff__\n{rows(2, *[16] * 256)}__map__\n{rows(32, *[16] * 256)}"
        f"__sfx__\n{rows(7, *[16] * 8, *[4, 16, 16, 8, 8] * 32)}__music__\n{music}",
        "utf-8",
        newline="\n",
    )
    return path


def same(a, b):
    np.testing.assert_array_equal(a.sheet, b.sheet)
    np.testing.assert_array_equal(a.colors, b.colors)
    assert a.rest() == b.rest()
    assert a.code == b.code


def test_png_cart_is_read_and_written_as_shrinko_does(tmp_path):
    cart = open_cart(full_cart(tmp_path / "a.p8"))
    shrinko(tmp_path / "a.p8", tmp_path / "theirs.p8.png")
    same(cart, open_cart(tmp_path / "theirs.p8.png"))
    shrinko(save(tmp_path / "ours.p8.png", cart), tmp_path / "b.p8")
    same(cart, open_cart(tmp_path / "b.p8"))


def test_old_compression_is_read(tmp_path):
    source = make_cart(tmp_path / "a.p8", code=lua.load("ndraw"))
    shrinko(source, tmp_path / "old.p8.png", "--old-compression")
    assert open_cart(tmp_path / "old.p8.png").code == lua.load("ndraw")


def test_tokens_are_counted_as_shrinko_counts_them(tmp_path):
    code = TRICKY + "".join(path.read_text() for path in lua.FOLDER.glob("*.lua"))
    assert p8code.count_tokens(code) == tokens(make_cart(tmp_path / "a.p8", code=code))


@given(st.lists(st.binary(max_size=40), max_size=8), st.lists(st.integers(0, 7), max_size=40))
def test_any_code_survives_compression_and_the_character_set(words, order):
    code = b"".join(words[n] for n in order if n < len(words))
    assert pxa.decompress(pxa.compress(code)) == code
    assert p8code.to_p8scii(p8code.from_p8scii(code)) == code


@given(st.lists(st.integers(0, 15), max_size=200))
def test_packed_pixels_come_back_from_a_string_without_quotes(pixels):
    text = runs.pack(np.array(pixels, np.uint8))
    assert runs.unpack(text, len(pixels)).tolist() == pixels
    assert text.isascii() and text.isprintable() and '"' not in text


@given(st.lists(st.tuples(st.integers(0, 63), st.integers(1, 2), st.integers(1, 2)), min_size=1))
def test_any_sprites_can_be_named(picks):
    by_place = {n: Frame(n % 8 * 16, n // 8 * 16, w * 8, h * 8) for n, w, h in picks}
    frames = list(by_place.values())
    assert selection.select("a", selection.describe(frames, 16), 16, 16)[0] == frames


def test_tic_code_of_several_banks_and_zipped_code(tmp_path):
    for size in (65536, 70000):
        code = "-" * (size - 1) + "x"
        assert open_cart(make_cart(tmp_path / "a.tic", code=code)).code == code
    zipped = zlib.compress(b"x=1")
    assert tic.decode("a", bytes([16, len(zipped), 0, 0]) + zipped).code == "x=1"


@pytest.mark.parametrize("ending", ENDINGS)
def test_sprite_n_is_frame_n_and_a_group_is_one_shape(tmp_path, ending):
    source = make_cart(tmp_path / f"game{ending}", transparent=14)
    tiles = rl.load_sheet(source, transparent=14)
    np.testing.assert_array_equal(tiles[1].indices, blob(8, 8, 1, 14))
    np.testing.assert_array_equal(tiles[1].pixels[..., 3] > 0, blob(8, 8, 1, 14) != 14)
    assert len(tiles.palette) == 16 and not tiles[0].pixels.any()
    (whole,) = rl.load_sheet(source, sprites="2:2x2", transparent=14)
    np.testing.assert_array_equal(whole.faces, rl.load(whole.pixels, upscale=1).faces)
    np.testing.assert_array_equal(
        whole.faces, rl.load_sheet(source, frame=16, transparent=14)[1].faces
    )
    np.testing.assert_array_equal(whole.faces[:8, :8], tiles[2].faces)
    apart = rl.load_sheet(source, frame=8, transparent=14)
    assert (whole.faces[:8, :8] != apart[2].faces).any()


@pytest.mark.parametrize(
    ("name", "code", "colour"),
    [
        ("a.p8", "palt(0, false)\npalt(14, true)\n", 14),
        ("a.p8", "palt(14,true) -- palt(0,false)\n", 0),
        ("a.tic", "spr(1+t%2,f(x),y,14,1)\n", 14),
    ],
)
def test_transparent_colour_follows_the_carts_code(tmp_path, name, code, colour):
    sprite = rl.load_sheet(make_cart(tmp_path / name, code=code, transparent=colour))[1]
    np.testing.assert_array_equal(sprite.pixels[..., 3] > 0, blob(8, 8, 1, colour) != colour)


def test_map_in_the_shared_half_is_not_taken_for_sprites(tmp_path):
    cart = open_cart(make_cart(tmp_path / "a.p8", {1: (1, 1), 200: (1, 1)}))
    cells = np.zeros((8, 128), np.uint8)
    cells[:, :40] = np.random.default_rng(0).choice([1, 2, 0x14], (8, 40))
    cart.sheet[64:80] = np.dstack([cells & 15, cells >> 4]).reshape(16, 128)
    sheet = rl.load_sheet(save(tmp_path / "a.p8", cart))
    assert [n for n, sprite in enumerate(sheet) if sprite.pixels.any()] == [1, 200]


def test_pyxel_palette_is_read_from_beside_the_resource(tmp_path):
    source = make_cart(tmp_path / "game.pyxres")
    source.with_suffix(".pyxpal").write_text("".join(f"{n:02x}0000\r\n" for n in range(0, 200, 10)))
    assert rl.load(source).palette.colors[:, 0].tolist() == list(range(0, 200, 10))


@pytest.mark.parametrize("ending", ENDINGS)
def test_truncated_or_foreign_cart_is_named(tmp_path, ending):
    source = make_cart(tmp_path / f"game{ending}")
    whole = source.read_bytes()
    Image.new("RGB", (160, 205), "red").save(tmp_path / "plain.png")
    for data in (
        whole[: len(whole) // 2 + 7],
        b"",
        b"<html>404",
        (tmp_path / "plain.png").read_bytes(),
    ):
        source.write_bytes(data)
        with pytest.raises(rl.RetrolightError, match=f"game{ending}.*; "):
            rl.load_sheet(source)


@pytest.mark.parametrize(
    "sprites", ["x", "1,,2", "256", "15:2x2", "5-2", "2:2x2,3", "0-999", "1:0x1"]
)
def test_bad_choice_of_sprites_is_refused(tmp_path, sprites):
    with pytest.raises(rl.RetrolightError, match=r"game\.p8.*sprites"):
        rl.load_sheet(make_cart(tmp_path / "game.p8"), sprites=sprites)


@pytest.mark.parametrize("ending", [".p8", ".tic", ".lua", ".pyxres"])
def test_fuzzed_cart_is_read_or_refused_within_a_memory_cap(tmp_path, ending):
    path, member = tmp_path / f"lit{ending}", "pyxel_resource.toml"
    export(make_cart(tmp_path / f"game{ending}"), path, sprites="1,2:2x2")
    whole = zipfile.Path(path, member).read_bytes() if ending == ".pyxres" else path.read_bytes()
    random, outcomes = np.random.default_rng(0), set()
    tracemalloc.start()
    for _ in range(40):
        data = bytearray(whole)
        for at in random.integers(min(len(data), random.choice([400, 1 << 20])), size=2):
            data[at : at + random.integers(3)] = random.choice([b"9", b"\xff", b"\n", b"-", b"]"])
        path.write_bytes(data)
        if ending == ".pyxres":
            with zipfile.ZipFile(path, "w") as archive:
                archive.writestr(member, data)
        try:
            outcomes.add(len(read(path, Layout()).frames))
        except rl.RetrolightError as error:
            outcomes.add("refused")
            assert path.name in str(error)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert {"refused"} < outcomes and peak < 1 << 26


@given(st.sampled_from([b"\0pxa", b":c:\0"]), st.binary(max_size=200))
def test_fuzzed_compressed_code_stays_small(header, data):
    with contextlib.suppress(IndexError, ValueError):
        assert len(pxa.decompress(header + data)) < 1 << 17


def test_cart_saved_on_windows_reads_the_same(tmp_path):
    for name in ("a.p8", "a.lua"):
        cart = open_cart(make_cart(tmp_path / name))
        text = (tmp_path / name).read_bytes().replace(b"\n", b"\r\n")
        (tmp_path / name).write_bytes(b"\xef\xbb\xbf" + text.rstrip())
        same(replace(cart, code=""), replace(open_cart(tmp_path / name), code=""))


def test_real_tic_cart_reads_the_same_in_both_spellings(corpus, tmp_path):
    binary, text = (open_cart(corpus / "carts" / f"quest{ending}") for ending in (".tic", ".lua"))
    np.testing.assert_array_equal(binary.sheet, text.sheet)
    same(text, open_cart(save(tmp_path / "a.tic", text)))
    for cart, name in ((binary, "quest.tic"), (text, "quest.lua")):
        assert save(tmp_path / name, cart).read_bytes() == (corpus / "carts" / name).read_bytes()
