"""Painted light, from the art's file to the screen."""

import numpy as np
import pytest
from PIL import Image

import retrolight as rl
from benchmarks import relight
from benchmarks.lit import frame, torch
from retrolight.assets.write import bake_file
from retrolight.formats.maps import normal_map
from tests.assets.artist import LEFT, paint, without_scipy
from tests.bake.drawings import rgba, save

INK, EYE, SHADOW, BASE, HIGHLIGHT = range(1, 6)
COLORS = np.uint8(
    [(0, 0, 0), (24, 18, 30), (30, 40, 90), (150, 60, 60), (215, 110, 65), (245, 175, 110)]
)
Y, X = (np.indices((32, 32)) - 15.5) / 14
NORMALS = np.dstack([X, -Y, np.sqrt(np.maximum(1 - X * X - Y * Y, 0))])
BODY = np.hypot(X, Y) < 1


def orange(shaded=True):
    """The indices of a ball with eyes and an outline, lit from the top left."""
    tones = SHADOW + np.digitize(NORMALS @ (-0.55, 0.55, 0.63), [0.3, 0.88])
    indices = np.where(BODY, tones if shaded else BASE, INK * (np.hypot(X, Y) < 1.08))
    indices[13:17, [11, 12, 19, 20]] = EYE
    return indices


def pixels(indices):
    return np.dstack([COLORS[indices], np.uint8(255) * (indices > 0)])


def unshaded(sprite):
    return None if sprite.unshaded is None else sprite.palette.colors[sprite.unshaded].tolist()


def bake(path, **settings):
    return bake_file(path, path.with_suffix(""), settings)


@pytest.fixture
def art(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save(tmp_path / "orange.png", pixels(orange()))


def test_the_shadow_and_the_highlight_go_and_the_eyes_and_outline_stay(art):
    sprite, drawn = rl.load(art), orange()
    np.testing.assert_array_equal(sprite.pixels, pixels(drawn))
    colors = np.array(unshaded(sprite))
    assert (colors[np.isin(drawn, [SHADOW, HIGHLIGHT])] == COLORS[BASE]).all()
    lines = np.isin(drawn, [INK, EYE])
    np.testing.assert_array_equal(colors[lines], COLORS[drawn[lines]])


def test_flat_art_is_untouched():
    assert rl.load(pixels(orange(shaded=False))).unshaded is None


@pytest.mark.parametrize("palette", [None, "db32"])
@pytest.mark.parametrize("flipped", [False, True])
def test_the_side_toward_a_torch_is_the_bright_one(art, palette, flipped):
    def sides(**settings):
        sprite = rl.load(art, **settings).flip(x=flipped)
        lit = frame(sprite, sprite.size, palette, torch(sprite.size, 225 if flipped else 315))
        lightness = lit[:, ::-1, 0] if flipped else lit[..., 0]
        return lightness[BODY & (X + Y > 0.7)].mean(), lightness[BODY & (X + Y < -0.7)].mean()

    (near, far), (drawn_near, drawn_far) = sides(), sides(relight=0)
    assert near > drawn_near + 0.05
    assert near - far > max(drawn_near - drawn_far, 0.05)


def test_half_of_it_is_half_way(art):
    lights = torch((32, 32), 315)
    none, half, full = (frame(rl.load(art, relight=r), (32, 32), None, lights) for r in (0, 0.5, 1))
    assert abs(half - (none + full) / 2).max() < 0.2 * abs(full - none).max()


def test_a_shipped_game_relights_without_scipy_even_after_strokes(art):
    fresh = unshaded(rl.load(art))
    bake(art)
    paint("orange_n.png", LEFT, at=np.s_[5:7, 14:16])
    bake(art)
    assert unshaded(rl.load(art)) == fresh
    code = "assert rl.load('orange.png').unshaded is not None"
    code += "; assert rl.load('orange.png', relight=0).unshaded is None"
    assert without_scipy(code).stderr == b""


def test_a_bake_remembers_that_it_is_off(art):
    bake(art, relight=0)
    assert rl.load(art).unshaded is None
    assert rl.load(art, relight=1).unshaded is not None


def test_a_hand_made_map_keeps_the_painted_light_unless_asked(art):
    expected = unshaded(rl.load(art))
    colors = normal_map.encode(NORMALS / np.linalg.norm(NORMALS, axis=-1, keepdims=True))
    save(art.with_name("orange_n.png"), np.dstack([colors, pixels(orange())[..., 3]]))
    assert rl.load(art).unshaded is None
    bake(art, relight=1)
    assert unshaded(rl.load(art)) == expected
    assert without_scipy("assert rl.load('orange.png').unshaded is not None").stderr == b""


def test_another_method_relights_only_when_asked(art):
    assert rl.load(art, method="inflate").unshaded is None
    assert unshaded(rl.load(art, method="inflate", relight=1)) == unshaded(rl.load(art))


@pytest.mark.parametrize("settings", [{}, {"palette": "pico8"}])
def test_the_flat_map_holds_the_unshaded_colours(art, settings):
    bake(art, maps="flat", **settings)
    flat, sprite = rgba("orange_flat.png"), rl.load(art, **settings)
    np.testing.assert_array_equal(flat[..., 3], sprite.pixels[..., 3])
    np.testing.assert_array_equal(flat[BODY, :3], np.array(unshaded(sprite))[BODY])


def test_a_gifs_frames_steady_one_another_and_a_cut_sheets_do_not(tmp_path):
    frames = [np.pad(pixels(orange()), ((0, 0), (0, 9), (0, 0))) for _ in range(4)]
    for number, each in enumerate(frames):
        each[14:18, 30 : 33 + 2 * number] = (*COLORS[BASE], 255)  # an arm reaches out
    first, *rest = map(Image.fromarray, frames)
    first.save(tmp_path / "wave.gif", save_all=True, append_images=rest, disposal=2)
    gif, cut = (
        rl.load_sheet(tmp_path / "wave.gif"),
        rl.load_sheet(np.hstack(frames), frame=(41, 32)),
    )
    for number, each in enumerate(frames):
        np.testing.assert_array_equal(gif[number].normals[:, :22], gif[0].normals[:, :22])
        np.testing.assert_allclose(cut[number].normals, rl.load(each).normals, atol=0.01)
    assert not np.array_equal(cut[3].normals[:, :22], cut[0].normals[:, :22])


@pytest.mark.parametrize(("path", "least"), [("rgb", 0.68), ("own", 0.55), ("db32", 0.55)])
def test_renders_of_untrained_packs_follow_a_torch_on_either_side(corpus, path, least):
    painted_side, _, opposite, _ = relight.scores(corpus / "relight", path)
    assert painted_side > 0.8
    assert opposite > least
