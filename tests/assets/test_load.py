import numpy as np
import pygame
import pytest
from PIL import Image

import retrolight as rl
from retrolight.assets.picture import open_picture
from retrolight.bake.methods import METHODS
from retrolight.formats import settings
from tests.bake.drawings import assert_same, creature, grey, paving, save


def test_a_path_surface_image_and_array_load_alike(tmp_path):
    path = save(tmp_path / "pot.png", creature())
    keyed = pygame.Surface((24, 24))
    keyed.fill("teal")
    keyed.blit(pygame.image.load(path), (0, 0))
    keyed.set_colorkey("teal")
    Image.fromarray(creature()).save(tmp_path / "pot.gif")
    surfaces = pygame.image.load(path), keyed, pygame.image.load(tmp_path / "pot.gif")
    for source in path, str(path), Image.fromarray(creature()), *surfaces:
        assert_same(rl.load(source), rl.load(creature()))


def test_the_callers_array_is_left_alone():
    pixels = creature()
    pixels[0, 0] = (9, 9, 9, 0)
    sprite = rl.load(pixels)
    assert pixels[0, 0, 0] == 9
    pixels[:] = 0
    assert sprite.pixels.any()


@pytest.mark.parametrize("method", ["auto", *sorted(METHODS.keys() - {"height", "profiles"})])
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2)])
@pytest.mark.parametrize("alpha", [0, 60, 255])
def test_tiny_and_empty_sprites_simply_work(method, shape, alpha):
    sprite = rl.load(np.full((*shape, 4), (90, 60, 30, alpha), np.uint8), method=method)
    np.testing.assert_allclose(np.linalg.norm(sprite.normals, axis=-1), 1, atol=1e-5)
    assert np.isfinite(sprite.height).all()
    assert alpha == 255 or not sprite.faces.any()


@pytest.mark.parametrize("method", ["auto", "outline", "brightness", "tile"])
@pytest.mark.parametrize(("margin", "spacing"), [(0, 0), (2, 1)])
def test_a_frame_equals_the_sprite_alone(method, margin, spacing):
    touching = creature(5, 40)[8:32, 8:32]
    frames = [creature(0), touching, touching, np.zeros_like(touching), paving(), creature(1)]
    pitch = 24 + spacing
    sheet = np.full((2 * (pitch + margin) - spacing, 3 * pitch + 2 * margin - spacing, 4), 99, "u1")
    for number, frame in enumerate(frames):
        y, x = (margin + pitch * place for place in divmod(number, 3))
        sheet[y : y + 24, x : x + 24] = frame
    loaded = rl.load_sheet(sheet, frame=(24, 24), margin=margin, spacing=spacing, method=method)
    for sprite, frame in zip(loaded, frames, strict=True):
        assert_same(sprite, rl.load(frame, method=method))


@pytest.mark.parametrize("scale", [2, 3, 7, 12])
@pytest.mark.parametrize("margin", [0, 5])
def test_enlarged_art_is_lit_on_its_true_grid(scale, margin):
    def enlarged(plane):
        return plane.repeat(scale, 0).repeat(scale, 1)

    small, side = rl.load(creature()), 24 * scale
    pixels = np.pad(enlarged(creature()), ((margin, 0), (margin, 1), (0, 0)))
    large = rl.load(pixels).crop(margin, margin, side, side)
    np.testing.assert_array_equal(large.normals, enlarged(small.normals))
    np.testing.assert_array_equal(large.faces, enlarged(small.faces))
    np.testing.assert_allclose(large.height, enlarged(small.height) * scale, atol=scale / 8)


def test_a_plain_shape_is_not_taken_for_enlarged_art():
    crate = np.pad(
        grey(np.pad(np.full((12, 12), 200), 4, constant_values=90)), ((4, 4), (4, 4), (0, 0))
    )
    assert_same(rl.load(crate), rl.load(crate, upscale=1))


@pytest.mark.parametrize("alpha", [90, 128, 180])
def test_a_drop_shadow_does_not_bend_the_outline(alpha):
    art = np.pad(creature(), ((3, 3), (3, 3), (0, 0)))
    shadowed = art.copy()
    shadowed[(art[..., 3] == 0) & np.roll(art[..., 3] > 0, (3, 2), (0, 1))] = (10, 5, 20, alpha)
    np.testing.assert_array_equal(rl.load(shadowed).normals, rl.load(art).normals)


def test_a_soft_edge_counts_from_half_opacity():
    art, soft = creature(), creature()
    inside = art[..., 3] > 0
    near = [np.roll(inside, step, axis) for step in (-1, 1) for axis in (0, 1)]
    art[inside & ~np.all(near, axis=0)] = (0, 0, 0, 255)
    soft[inside & ~np.all(near, axis=0)] = (0, 0, 0, 170)
    soft[~inside & np.any(near, axis=0)] = (0, 0, 0, 80)
    np.testing.assert_array_equal(rl.load(soft).normals, rl.load(art).normals)


def test_off_palette_pixels_snap_and_are_counted():
    pixels = np.array([[(255, 0, 77, 255), (250, 5, 70, 200), (1, 2, 3, 0)]], np.uint8)
    picture = open_picture(pixels, palette="pico8")
    assert picture.snapped == 1
    assert picture.sprite().pixels.tolist() == [[[255, 0, 77, 255], [255, 0, 77, 200], [0] * 4]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bevl": 2}, "did you mean bevel"),
        ({"bevel": 0}, "bevel must be"),
        ({"blur": float("nan")}, "blur must be"),
        ({"faces": 9}, "8, 12, 16"),
        ({"frame": (1, 2, 3)}, "frame must be"),
        ({"frame": (0, 8)}, "frame must be"),
        ({"frame": "7x7"}, "not a whole number of 7x7 frames"),
        ({"method": "pillow"}, "inflate, outline"),
        ({"margin": 1.5}, "whole number"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(rl.RetrolightError, match=message):
        rl.load(creature(), **options)


@pytest.mark.parametrize(
    "source", [None, np.zeros((4, 4, 4)), np.zeros((0, 4, 4), "u1"), "missing.png"]
)
def test_bad_sources_get_a_clear_error(source):
    with pytest.raises(rl.RetrolightError):
        rl.load(source)


def test_settings_go_from_the_folder_to_the_pattern_to_the_file_to_the_call(tmp_path):
    (tmp_path / "two.hex").write_text("000000\nffffff\n")
    (tmp_path / "retrolight.toml").write_text(
        'method = "outline"\nblur = 1\npalette = "two.hex"\n'
        '["props/pot.png"]\nbevel = 3\ntop = 9\n'
        '["*.png"]\nbevel = 2\nblur = 0\n'
        "[props]\ndetail = 0\n"
        '[hero.png]\nframe = "12x24"\n'
    )
    sprite = rl.load(save(tmp_path / "props/pot.png", creature()), top=4)
    options = {"method": "outline", "blur": 0, "bevel": 3, "top": 4, "detail": 0}
    assert_same(sprite, rl.load(creature(), palette=["black", "white"], **options))
    assert len(rl.load_sheet(save(tmp_path / "hero.png", creature()))) == 2


@pytest.mark.parametrize("text", ["method = outline", "metod = 'box'", "version = 2", "top = -1"])
def test_bad_settings_name_their_file(tmp_path, text):
    (tmp_path / "retrolight.toml").write_text(text)
    with pytest.raises(rl.RetrolightError, match=r"retrolight\.toml"):
        rl.load(save(tmp_path / "pot.png", creature()))


@pytest.mark.parametrize("table", ['["pot.png"]', "[pot.png]", '["./pot.png"]'])
def test_saving_settings_keeps_what_was_typed(tmp_path, table):
    path, art = tmp_path / "retrolight.toml", tmp_path / "pot.png"
    path.write_text(f"# mine\n{table}\ntop = 3  # low\nblur = 1\n")
    settings.save(art, {"blur": 2})
    assert settings.read(path, art) == {"top": 3, "blur": 2}
    assert path.read_text().startswith(f"# mine\n{table}\ntop = 3  # low\n")
