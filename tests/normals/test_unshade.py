from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from retrolight.normals.clusters import clusters
from retrolight.normals.unshade import by_vote, log_lightness, unshade

# A ramp whose hue shifts from orange to purple, and two other materials.
COLORS = np.uint8([(240, 150, 60), (190, 80, 60), (100, 40, 80), (60, 110, 200), (250, 250, 250)])
LIGHT, MIDDLE, DARK, BLUE, WHITE = range(5)
TRUE = np.r_[log_lightness(COLORS[:3]) - log_lightness(COLORS[0]), 0, 0].astype(np.float32)


Y, X = (np.indices((32, 32)) - 15.5) / 16
BALL = np.dstack([X, -Y, np.sqrt(np.maximum(1 - X * X - Y * Y, 0))]).astype(np.float32)
ROUND = np.hypot(X, Y) < 1


def level(inside):
    return np.broadcast_to(np.float32([0, 0, 1]), (*inside.shape, 3))


def unshaded(indices, estimate, inside=None, normals=None):
    inside = np.ones(indices.shape, bool) if inside is None else inside
    normals = level(inside) if normals is None else normals
    planes = COLORS[indices], inside, np.float32(estimate), normals
    found = unshade(*(plane[None] for plane in planes))
    return (found[0, ..., None, :] == COLORS).all(axis=-1).argmax(axis=-1)


def bands(*colors):
    return np.repeat([colors], 4, axis=0).repeat(4, axis=1)


def test_a_rough_estimate_flattens_a_hue_shifted_ramp_exactly():
    art = bands(BLUE, LIGHT, MIDDLE, DARK)
    estimate = 0.8 * TRUE[art] + np.random.default_rng(0).normal(0, 0.08, art.shape)
    np.testing.assert_array_equal(unshaded(art, estimate), bands(BLUE, LIGHT, LIGHT, LIGHT))


def test_a_shadow_never_takes_the_colour_of_another_material():
    art = bands(MIDDLE, BLUE)
    np.testing.assert_array_equal(unshaded(art, np.full(art.shape, -0.12)), art)


@pytest.mark.parametrize("side", [X + Y, Y - X, Y])
def test_a_shadow_that_the_estimate_misses_is_known_by_its_shape(side):
    art = np.where(side > 0.5, MIDDLE, LIGHT)
    assert (unshaded(art, 0 * X, ROUND, BALL)[ROUND] == LIGHT).all()


@pytest.mark.parametrize("marks", [X * 16 % 5 < 2, (X * 16 % 6 < 3) & (Y * 16 % 6 < 3), Y < -0.5])
def test_stripes_spots_and_a_dark_cap_stay_though_the_estimate_half_takes_them_for_shadows(marks):
    art = np.where(marks, MIDDLE, LIGHT)
    np.testing.assert_array_equal(unshaded(art, 0.2 * TRUE[art], ROUND, BALL), art)


def test_two_flat_materials_that_meet_at_a_short_join_stay():
    art, neck = np.where(X > 0, MIDDLE, LIGHT), abs(Y) < 0.15 + 0.5 * abs(X)
    np.testing.assert_array_equal(unshaded(art, 0 * X, ROUND & neck, BALL), art)


@given(arrays(np.uint32, (2, 5, 6), elements=st.integers(0, 3)))
def test_clusters_are_the_connected_parts_of_each_colour_in_each_frame(words):
    expected = np.zeros(words.shape, int)
    for frame, color in product(range(2), range(1, 4)):
        labels = ndimage.label(words[frame] == color, np.ones((3, 3)))[0]
        expected[frame] += (labels + expected.max()) * (labels > 0)
    found = clusters(words, words > 0)
    assert found.number == expected.max()
    assert len({*zip(found.of_pixel, expected.ravel(), strict=True)}) == len(np.unique(expected))


def test_a_glint_in_an_eye_stays_though_it_looks_like_a_highlight():
    art = bands(BLUE, BLUE)
    art[1, 2] = WHITE
    np.testing.assert_array_equal(unshaded(art, 0.6 * (art == WHITE)), art)


def test_art_in_gradients_is_divided_by_its_light():
    light = np.linspace(-0.5, 0, 100, dtype=np.float32).reshape(1, 1, -1).repeat(8, axis=1)
    art = np.rint((COLORS[LIGHT] + 15.3) * np.exp(light)[..., None] - 15.3).astype(np.uint8)
    found = unshade(art, np.ones(light.shape, bool), 0.7 * light, level(light))
    assert np.ptp(log_lightness(found)) < 0.12


@given(st.data(), st.tuples(st.integers(1, 3), st.integers(1, 7), st.integers(1, 7)))
def test_it_adds_no_colour_and_no_edge_and_keeps_frames_apart(data, shape):
    art = COLORS[data.draw(arrays(int, shape, elements=st.integers(0, 4)))]
    inside = data.draw(arrays(bool, shape))
    estimate = data.draw(arrays(np.float32, shape, elements=st.floats(-1, 1, width=32)))
    normals = data.draw(arrays(np.float32, (*shape, 3), elements=st.floats(-1, 1, width=32)))
    found = unshade(art, inside, estimate, normals)
    np.testing.assert_array_equal(found[~inside], art[~inside])
    np.testing.assert_array_equal(
        found[:1], unshade(art[:1], inside[:1], estimate[:1], normals[:1])
    )
    assert {*map(tuple, found[0][inside[0]])} <= {*map(tuple, art[0][inside[0]])}
    same = (art[:, 1:] == art[:, :-1]).all(axis=-1) & inside[:, 1:] & inside[:, :-1]
    np.testing.assert_array_equal(found[:, 1:][same], found[:, :-1][same])


def test_frames_that_disagree_about_a_shadow_follow_the_majority():
    pixels = np.insert(COLORS, 3, 255, axis=1)[np.stack([bands(LIGHT, MIDDLE)] * 3)]
    overlay = np.zeros_like(pixels)
    overlay[1:, :, 4:] = pixels[0, 0, 0]
    inside = np.ones(pixels.shape[:3], bool)
    np.testing.assert_array_equal(by_vote(pixels, overlay, inside, inside[1:]), overlay[[1, 1, 1]])


def test_a_large_frame_is_done_a_few_shapes_at_a_time_to_the_same_result(monkeypatch):
    art = np.tile(np.pad(bands(LIGHT, MIDDLE), 1, constant_values=WHITE), (5, 5))[None]
    whole = unshade(COLORS[art], art != WHITE, TRUE[art], level(art))
    assert (whole[art == MIDDLE] == COLORS[LIGHT]).all()
    monkeypatch.setattr("retrolight.normals.unshade._LARGE", 100)
    monkeypatch.setattr("retrolight.normals.unshade._GROUP", 50)
    np.testing.assert_array_equal(unshade(COLORS[art], art != WHITE, TRUE[art], level(art)), whole)
