import tracemalloc
from importlib import resources
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

import retrolight as rl
from benchmarks import accuracy, steadiness
from benchmarks.accuracy import degrees
from retrolight.apps.demo import art
from retrolight.bake.bands import in_bands
from retrolight.formats.art.base import Frame
from retrolight.normals import network
from retrolight.normals.learned import learned
from retrolight.normals.pyramid import pack, pyramid
from tests.bake.drawings import assert_same, creature, grey, paving, save

masks = arrays(bool, st.tuples(st.integers(1, 3), st.integers(1, 9), st.integers(1, 9)))
HELD_OUT = ("kaykit-restaurant", "khronos", "quaternius-enemies", "quaternius-rpg")


def load(pixels, **options):
    return rl.load(np.ascontiguousarray(pixels), method="learned", **options)


def knight():
    return art.sprite("knight", "db32").pixels


def shown(sprite):
    return sprite.pixels[..., 3] > 127


def crate():
    """A light top above a darker front, in an outline."""
    levels = np.repeat([[200], [120]], [8, 14], axis=0).repeat(20, axis=1)
    return np.pad(grey(np.pad(levels, 1, constant_values=20)), ((2, 2), (2, 2), (0, 0)))


def ball(size):
    y, x = (np.indices((size, size)) - (size - 1) / 2) / (size / 2)
    z = np.sqrt(np.maximum(1 - x * x - y * y, 0))
    shade = 90 + 40 * np.floor(3 * (0.6 * z - 0.5 * x - 0.6 * y).clip(0, 1))
    return grey(shade) * (z > 0)[..., None], np.dstack([x, -y, z])


@given(masks)
def test_convolving_a_list_of_pixels_equals_convolving_the_picture(inside):
    inside[:, 0, 0] = True
    random = np.random.default_rng(0)
    picture = random.random((*inside.shape, 2), np.float32) * inside[..., None]
    kernel = random.random((3, 3, 2), np.float32)
    (level,) = pyramid(pack(*np.nonzero(inside)), 1)
    plain = sum(
        ndimage.correlate(picture[..., c], kernel[None, ..., c], mode="constant") for c in (0, 1)
    )
    found = level.convolve(picture[inside], kernel.reshape(18, 1))
    np.testing.assert_allclose(found[:, 0], plain[inside], rtol=1e-5)


@given(masks)
def test_shrinking_and_growing_never_mix_shapes(inside):
    inside[:, 0, 0] = True
    shape, row, column = np.nonzero(inside)
    values = shape[:, None].astype(np.float32)
    levels = pyramid(pack(shape, row - 20, column), 3)
    for level in levels:
        values = level.shrink(values)
    for level in reversed(levels):
        values = level.grow(values)
    np.testing.assert_allclose(values[:, 0], shape, atol=1e-5)


@given(arrays(np.uint8, (6, 7), elements=st.integers(0, 2)))
def test_pooling_gives_each_pixel_the_mean_of_its_cluster_row_or_column(picture):
    picture[0, 0] = 1
    inside = picture > 0
    row, column = np.nonzero(inside)
    colors, ones = np.repeat(100 * picture[inside, None], 3, axis=1), np.ones(len(row), "f4")
    (level,) = pyramid(pack(0 * row, row, column), 1)
    seen = network.cues(network.PixelValues(0 * row, row, column, colors, ones), level)
    across = np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]])
    labels = {
        "cluster": ndimage.label(picture == 1)[0] - ndimage.label(picture == 2)[0],
        "row": ndimage.label(inside, across)[0],
        "column": ndimage.label(inside, across.T)[0],
    }
    values = np.random.default_rng(0).random((len(row), 1), np.float32)
    for name, pool in network.groups(seen, level).items():
        group = labels[name][inside]
        means = [values[group == each].mean() for each in group]
        np.testing.assert_allclose(pool.grow(pool.shrink(values))[:, 0], means, rtol=1e-5)


@given(masks)
def test_any_shape_gets_unit_normals_toward_the_viewer_and_a_height(inside):
    colors = np.random.default_rng(0).choice(np.uint8([0, 90, 255]), (*inside.shape, 3))
    normals, height, _ = learned(colors, inside)
    np.testing.assert_allclose(np.linalg.norm(normals, axis=-1), 1, atol=1e-5)
    assert (normals[..., 2] > 0).all()
    np.testing.assert_array_equal(height > 0, inside)


def test_a_crate_has_a_flat_top_and_a_flat_front():
    normals = load(crate()).normals
    top, front = normals[4:10, 6:20], normals[13:22, 6:20]
    assert top[..., 1].min() > 0.5
    assert front[..., 1].max() < 0
    for side in top, front:
        assert degrees(side, side[len(side) // 2, 7]).mean() < 5


def test_the_form_lies_inside_a_thick_outline():
    pixels, normals = (np.pad(plane, ((2, 2), (2, 2), (0, 0))) for plane in ball(12))
    body = pixels[..., 3] > 0
    pixels[body] = (230, 170, 120, 255)
    pixels[ndimage.binary_dilation(body, iterations=2) & ~body] = (63, 38, 49, 255)
    assert degrees(load(pixels).normals, normals)[body].mean() < 13


def test_a_speckled_isometric_cube_has_three_flat_faces():
    y, x = np.indices((36, 32)) + 0.5
    slant = abs(x - 16) / 2
    side = np.where(y < 16 - slant, 0, np.where(x < 16, 1, 2))
    specks = np.random.default_rng(0).random(x.shape) < 0.15
    pixels = grey(np.take([200, 150, 100], side) * np.where(specks, 0.8, 1))
    pixels[(y < slant) | (y > 36 - slant)] = 0
    normals = np.take([(0, 0.866, 0.5), (-0.707, -0.354, 0.612), (0.707, -0.354, 0.612)], side, 0)
    assert degrees(load(pixels).normals, normals)[pixels[..., 3] > 0].mean() < 10


def test_an_arm_in_front_of_a_body_is_round():
    y, x = np.indices((44, 36))
    body, arm = np.hypot(x - 18, (y - 22) / 1.25) < 16, np.hypot(x - 18, y - y.clip(14, 30)) < 4.5
    pixels = np.where(body[..., None], np.uint8([60, 90, 170, 255]), np.uint8(0))
    pixels[ndimage.binary_dilation(arm)] = (20, 20, 30, 255)
    pixels[arm] = (230, 170, 130, 255)
    pixels[arm & (x > 19)] = (160, 110, 85, 255)
    across = [
        np.diff(rl.load(pixels, method=method).normals[22, [15, 21], 0]).item()
        for method in ("learned", "inflate")
    ]
    assert across[0] > 0.7 > across[1]


@pytest.mark.parametrize("size", [8, 16, 64, 200, 400])
def test_a_ball_is_round_at_any_size(size):
    pixels, normals = ball(size)
    sprite = load(pixels)
    assert degrees(sprite.normals, normals)[shown(sprite)].mean() < 13


@pytest.mark.parametrize("pixels", [knight(), creature(), ball(15)[0], ball(16)[0]])
def test_a_mirrored_sprite_has_mirrored_normals(pixels):
    colors, inside = pixels[..., :3], pixels[..., 3] > 127
    mirrored = learned(colors[:, ::-1], inside[:, ::-1]).normals[:, ::-1] * (-1, 1, 1)
    np.testing.assert_allclose(mirrored, learned(colors, inside).normals, atol=1e-4)


@pytest.mark.parametrize("change", ["Hues turned by 90 degrees", "Darkened to 70%"])
def test_a_recoloured_sprite_keeps_its_shape(change):
    assert steadiness.drift(knight(), change, "learned") < 4


def test_other_sprites_in_the_picture_change_nothing():
    alone = load(creature())
    crowd = load(np.hstack([creature(1)[:, 1:], creature(), creature(2)]))
    np.testing.assert_allclose(crowd.normals[:, 23:47], alone.normals, atol=0.01)


def test_what_stands_still_keeps_its_faces_while_an_arm_swings():
    frames = []
    for reach in range(2, 9):
        frames.append(frame := np.pad(knight(), ((0, 0), (8, 0), (0, 0))))
        row = len(frame) // 2
        edge = frame[row, :, 3].argmax()
        frame[row : row + 2, edge - reach : edge] = (200, 150, 120, 255)
    faces = [load(frame).faces for frame in frames]
    assert np.mean(steadiness.flicker(frames, faces)) < 0.06


@pytest.mark.parametrize("pixels", [crate(), ball(32)[0], creature()])
def test_the_height_has_the_slopes_of_the_normals(pixels):
    sprite = load(pixels)
    down, right = np.gradient(sprite.height)
    slopes = np.dstack([-right, down, np.ones_like(down)])
    slopes /= np.linalg.norm(slopes, axis=-1, keepdims=True)
    assert degrees(slopes, sprite.normals)[ndimage.binary_erosion(shown(sprite))].mean() < 10


def test_detail_adds_the_arts_grain_and_blur_smooths():
    def roughness(**options):
        return np.abs(np.diff(load(creature(), **options).normals[7:17, 7:17], 2, axis=0)).mean()

    assert roughness(blur=1.5) < roughness() < roughness(detail=4)


def test_an_opaque_tile_is_not_left_to_the_network():
    floor = rl.load(np.tile(paving(), (3, 3, 1)), method="terrain")
    assert_same(rl.load(paving()), floor.crop(24, 24, 24, 24))


def test_identical_frames_are_computed_once(monkeypatch):
    counts, forward = [], network.forward
    monkeypatch.setattr(network, "forward", lambda *a: counts.append(len(a[1])) or forward(*a))
    rl.load_sheet(np.tile(creature(), (3, 3, 1)), frame=24, method="learned")
    assert sum(counts) == (creature()[..., 3] > 0).sum()


@pytest.mark.parametrize("pixels", [ball(600)[0], np.tile(creature(), (12, 12, 1))])
def test_memory_stays_far_below_a_row_of_channels_for_each_pixel(pixels):
    load(creature())
    tracemalloc.start()
    learned(pixels[..., :3], pixels[..., 3] > 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15e6 + 100 * pixels[..., 0].size


@pytest.mark.parametrize("stagger", [0, 7])  # when staggered, no row is empty
def test_a_huge_uncut_sheet_is_baked_in_bands_to_the_same_normals(monkeypatch, stagger):
    columns = [np.vstack([creature(3 * y + x) for y in range(8)]) for x in range(3)]
    sheet = np.hstack([np.roll(each, stagger * x, axis=0) for x, each in enumerate(columns)])
    whole = load(sheet)
    monkeypatch.setattr("retrolight.bake.bands._LARGE", 1000)
    monkeypatch.setattr("retrolight.bake.bands._BAND", 1000)
    assert len(list(in_bands(sheet, [Frame(0, 0, 72, 192)]))) > 4
    np.testing.assert_allclose(load(sheet).normals, whole.normals, atol=0.02)


@given(arrays(bool, (24, 5)))
def test_every_shape_is_whole_in_exactly_one_band(opaque):
    labels = ndimage.label(opaque, np.ones((3, 3)))[0]
    with patch.multiple("retrolight.bake.bands", _LARGE=1, _BAND=10):
        bands = list(in_bands(np.dstack([opaque] * 4).astype("u1"), [Frame(0, 0, 5, 24)]))
    parts = [np.bincount(band.cut(labels).ravel(), minlength=labels.max() + 1) for band in bands]
    for number, size in enumerate(np.bincount(labels.ravel())[1:], 1):
        assert [part[number] for part in parts if part[number]] == [size]
    assert sum(band.height for band in bands) <= 2 * (24 + len(bands))


def test_the_weights_are_plain_arrays_under_a_megabyte():
    path = resources.files("retrolight.normals") / "learned.npz"
    assert len(path.read_bytes()) < 1_000_000
    with np.load(path, allow_pickle=False) as weights:
        assert all(np.isfinite(values).all() for values in weights.values())


def test_the_benchmark_scores_every_method_on_a_folder(tmp_path, capsys):
    pixels, normals = ball(24)
    save(tmp_path / "ball.png", pixels)
    save(tmp_path / "ball_truth.png", np.rint(normals.clip(-1, 1) * 127.5 + 127.5).astype("u1"))
    accuracy.report(tmp_path)
    header, _, row = (line.split("|")[3:-1] for line in capsys.readouterr().out.splitlines()[3:6])
    scores = {name.strip(): float(score) for name, score in zip(header, row, strict=True)}
    assert scores["sphere"] < 1 < scores["learned"] < 30 < scores["brightness"]


def test_packs_that_it_never_saw_are_within_twenty_degrees(corpus):
    unseen = [pair for pair in accuracy.pairs(corpus / "truth") if pair.name.startswith(HELD_OUT)]
    assert np.mean([accuracy.error(pair, "learned") for pair in unseen]) < 20


def test_large_drawn_creatures_stay_round(corpus):
    for name in "bat", "mushroom", "slime":
        sprites = [
            rl.load(corpus / f"drawn/large-{name}.png", method=m) for m in steadiness.METHODS
        ]
        assert degrees(*(each.normals for each in sprites))[shown(sprites[0])].mean() < 25


def test_animations_flicker_no_more_than_under_inflation(corpus):
    shares = [steadiness.flickers(sheet) for sheet in steadiness.sheets(corpus).values()]
    _, inflated, as_loaded, _ = np.mean([each.mean(axis=1) for each in shares if each.size], axis=0)
    assert as_loaded <= inflated
