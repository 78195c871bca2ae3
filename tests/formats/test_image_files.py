import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import retrolight as rl
from retrolight.formats.art import image
from retrolight.formats.art.base import Layout
from retrolight.formats.maps import normal_map
from tests.bake.drawings import COLORS, assert_same, creature, grey, raw_png, rgba, save

ART = creature()
HIDDEN = ART[..., 3] == 0
MAGENTA = (255, 0, 255)


def on(color):
    return np.where(HIDDEN[..., None], np.array(color, np.uint8), ART[..., :3])


def indexed(clear=0):
    colors = np.insert(COLORS, clear, (0, 255, 0), axis=0)
    picture = Image.fromarray(
        (on((0, 255, 0))[..., None, :] == colors).all(-1).argmax(-1).astype("u1")
    )
    picture.putpalette(colors.tobytes())
    picture.info["transparency"] = clear
    return picture


def deep(samples):
    return [(row.astype(np.uint16) * 257).astype(">u2").tobytes() for row in samples]


JUNK = (
    ART
    | np.insert(np.random.default_rng(1).integers(256, size=(24, 24, 3), dtype="u1"), 3, 0, 2)
    * HIDDEN[..., None]
)
FORMS = {
    "junk.png": lambda path: save(path, JUNK),
    "first.png": lambda path: indexed(0).save(path, bits=2),
    "last.png": lambda path: indexed(3).save(path, bits=4),
    "keyed.png": lambda path: save(path, on((1, 2, 3)), transparency=(1, 2, 3)),
    "deep.png": lambda path: path.write_bytes(raw_png(24, 24, 16, 6, deep(ART))),
    "deep-keyed.png": lambda path: path.write_bytes(
        raw_png(24, 24, 16, 2, deep(on((1, 2, 3))), tRNS=b"\1\1\2\2\3\3")
    ),
    "art.gif": lambda path: indexed(2).save(path),
    "art.tga": lambda path: save(path, ART, compression="tga_rle"),
    "art.webp": lambda path: save(path, ART, lossless=True),
    "art.bmp": lambda path: save(path, on(MAGENTA)),
    "magenta.png": lambda path: save(path, on(MAGENTA)),
    "höhle [v2].final.PNG": lambda path: save(path, ART),
    "no-ending": lambda path: save(path, ART, format="PNG"),
    "really-a-gif.png": lambda path: indexed().save(path, "GIF"),
}


def lit(sprite):
    surface = pygame.Surface(sprite.size, pygame.SRCALPHA)
    rl.ndraw(surface, sprite, (12, 12), (0, 0))
    return pygame.image.tobytes(surface, "RGBA")


def test_unused_black_in_a_palette_changes_nothing(tmp_path):
    picture = indexed(3)
    picture.putpalette([*picture.getpalette(), *[0] * 36])
    picture.save(tmp_path / "padded.png")
    assert lit(rl.load(tmp_path / "padded.png")) == lit(rl.load(ART))


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_sprite_gives_the_same_result(tmp_path, name):
    FORMS[name](tmp_path / name)
    sprite = rl.load(tmp_path / name)
    assert_same(sprite, rl.load(ART))
    assert lit(sprite) == lit(rl.load(ART))


def test_every_form_of_grey(tmp_path):
    art = creature(colors=np.array([[0] * 3, [170] * 3, [255] * 3], np.uint8))
    levels = np.where(HIDDEN, 85, art[..., 0]).astype(np.uint8)
    packed = (levels // 85).reshape(24, 6, 4) @ np.array([64, 16, 4, 1], np.uint8)
    files = [
        raw_png(24, 24, 8, 4, art[..., 2:].reshape(24, -1)),
        raw_png(24, 24, 16, 4, deep(art[..., 2:])),
        raw_png(24, 24, 8, 0, levels, tRNS=b"\0\x55"),
        raw_png(24, 24, 16, 0, deep(levels), tRNS=b"\x55\x55"),
        raw_png(24, 24, 2, 0, packed, tRNS=b"\0\1"),
    ]
    for data in files:
        (tmp_path / "grey.png").write_bytes(data)
        assert_same(rl.load(tmp_path / "grey.png"), rl.load(art))


def test_one_bit(tmp_path):
    data = raw_png(24, 24, 1, 3, np.packbits(~HIDDEN, 1), PLTE=b"\0\0\0\xc8\xc8\xc8", tRNS=b"\0")
    (tmp_path / "bit.png").write_bytes(data)
    assert_same(rl.load(tmp_path / "bit.png"), rl.load(grey(~HIDDEN * 200) * ~HIDDEN[..., None]))


def test_an_indexed_file_keeps_its_indices(tmp_path):
    picture = indexed(2)
    picture.putpalette([9, 9, 9, 200, 0, 0, 0, 255, 0, 200, 0, 0])  # one colour twice
    picture.save(tmp_path / "art.png")
    sprite = rl.load(tmp_path / "art.png")
    np.testing.assert_array_equal(sprite.indices[~HIDDEN], np.array(picture)[~HIDDEN])


def test_the_transparent_colour_can_be_named_or_kept():
    assert_same(rl.load(on((0, 128, 128)), key="teal"), rl.load(ART))
    assert rl.load(on(MAGENTA), key="none").pixels[..., 3].all()
    opaque = indexed(1)
    del opaque.info["transparency"]
    assert_same(rl.load(opaque, transparent=1), rl.load(ART))


@pytest.mark.parametrize("name", ["walk.gif", "walk.png", "walk.webp"])
def test_an_animation_has_its_frames_and_durations(tmp_path, name):
    first, *rest = (Image.fromarray(creature(seed)) for seed in range(3))
    options = {"disposal": 2} if name.endswith("gif") else {"lossless": True}
    first.save(
        tmp_path / name, save_all=True, append_images=rest, duration=[50, 200, 80], **options
    )
    sheet = rl.load_sheet(tmp_path / name)
    assert sheet.animations["default"].durations == (0.05, 0.2, 0.08)
    # The learned method lets an animation's frames steady one another; this one takes each alone.
    for seed, sprite in enumerate(rl.load_sheet(tmp_path / name, method="inflate")):
        assert_same(sprite, rl.load(creature(seed), method="inflate"))


def test_a_photograph_is_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # orientation: a quarter turn
    assert rl.load(save(tmp_path / "a.jpg", np.zeros((8, 16, 3), "u1"), exif=exif)).size == (8, 16)


@pytest.mark.parametrize("side", [6000, 60_000])
def test_a_huge_image_is_refused_before_it_is_decoded(tmp_path, side):
    (tmp_path / "huge.png").write_bytes(raw_png(side, side, 8, 6, []))
    with pytest.raises(rl.RetrolightError, match=r"huge\.png.*over the limit"):
        rl.load(tmp_path / "huge.png")


@given(st.sampled_from(["last.png", "art.gif", "art.tga", "art.bmp"]), st.data())
def test_a_damaged_image_loads_or_gets_a_clear_error(tmp_path_factory, name, data):
    path = tmp_path_factory.getbasetemp() / name
    FORMS[name](path)
    content = bytearray(path.read_bytes())
    content[data.draw(st.integers(0, 99))] = data.draw(st.integers(0, 255))
    try:
        pixels = image.decode(name, bytes(content[: data.draw(st.integers(0, 2 * len(content)))]))
    except rl.RetrolightError as error:
        assert name in str(error)
    else:
        assert pixels.shape[2] == 4


def foreign(tmp_path, colors, **options):
    save(tmp_path / "art_n.png", colors)
    return rl.load(save(tmp_path / "art.png", ART), **options)


def test_a_green_down_map_is_recognised(tmp_path):
    normals = rl.load(ART).normals
    colors = np.rint((normals * (1, -1, 1) + 1) * 127.5).astype(np.uint8)
    np.testing.assert_allclose(foreign(tmp_path, colors).normals, normals, atol=0.025)
    told = foreign(tmp_path, colors, green="up").normals
    np.testing.assert_allclose(told, normals * (1, -1, 1), atol=0.025)


@pytest.mark.parametrize(
    "color", [(128, 128, 249), (127, 127, 255), (0, 0, 0), (128, 128, 0), MAGENTA]
)
def test_other_tools_flat_is_flat(tmp_path, color):
    sprite = foreign(tmp_path, np.full((24, 24, 3), color, np.uint8))
    assert (sprite.normals == (0, 0, 1)).all()
    assert not sprite.faces.any()


def test_blue_can_hold_height(tmp_path):
    sprite = foreign(tmp_path, np.full((24, 24, 3), (204, 128, 51), "u1"), blue="height", top=10)
    np.testing.assert_allclose(sprite.normals[12, 12], (0.6, 0, 0.8), atol=0.01)
    assert sprite.height[12, 12] == 2


def test_real_normal_maps_load_as_painted(corpus):
    for path in (corpus / "pairs").glob("*/*_n.png"):
        sprite, colors = rl.load(path.with_name(path.name.replace("_n.", "."))), rgba(path)
        drawn = normal_map.holds_normal(colors) & (sprite.pixels[..., 3] > 0)
        np.testing.assert_allclose(
            sprite.normals[drawn], normal_map.decode(colors)[drawn], atol=0.03
        )


Y, X = np.indices((16, 16))
NEON = {
    "stripes": Y % 4 == 0,
    "grid": (Y % 8 == 0) | (X % 8 == 0),
    "frame": (Y % 15 == 0) | (X % 15 == 0),
    "diagonals": (X + Y) % 8 < 2,
    "tube": (Y // 2 == 4) & (X < 11),
}
BACKDROPS = {
    "tight ball": np.hypot(X - 7.5, Y - 7.5) > 8,
    "slope": X > Y,
    "grass": Y < 3 + X % 2,
    "platform": Y > 7,
    "post": abs(X - 8) > 2,
}


def magenta_on_navy(where):
    return np.where(where[..., None], MAGENTA, (20, 0, 60)).astype(np.uint8)


@pytest.mark.parametrize("name", NEON)
@pytest.mark.parametrize("ending", ["png", "bmp"])
@pytest.mark.parametrize("scale", [1, 3])
def test_neon_is_not_a_key_colour(tmp_path, name, ending, scale):
    tile = magenta_on_navy(NEON[name]).repeat(scale, 0).repeat(scale, 1)
    art = image.read(save(tmp_path / f"neon.{ending}", tile), Layout())
    assert art.pixels[..., 3].all() and not art.guesses


def test_a_sunset_that_ends_in_magenta_is_opaque():
    assert (
        rl.load(np.dstack([Y // 4 * 60 + 75, 0 * Y, 0 * Y + 255]).astype("u1")).pixels[..., 3].all()
    )


@pytest.mark.parametrize("name", BACKDROPS)
def test_a_magenta_backdrop_is_keyed_and_reported(name):
    art = image.from_image(name, Image.fromarray(magenta_on_navy(BACKDROPS[name])), Layout())
    assert np.array_equal(art.pixels[..., 3] == 0, BACKDROPS[name])
    assert [guess.setting for guess in art.guesses] == ["--key none"]
