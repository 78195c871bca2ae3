import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrolight import faces
from retrolight.brushes import forms, regions
from retrolight.brushes.ball import ball
from retrolight.brushes.brush import BRUSHES, Brush, Ground, dab
from retrolight.brushes.repeat import counterparts, mirror_sum
from retrolight.formats.maps import normal_map
from tests.bake.drawings import creature

FLAT = np.tile(np.float32([0, 0, 1]), (24, 24, 1))
ALL = np.ones((24, 24), bool)
spots = st.tuples(st.integers(-9, 32), st.integers(-9, 32))


def degrees(one, other):
    return np.degrees(np.arccos((one * other).sum(axis=-1).clip(-1, 1)))


def painted(brush, normals, covered, inside=ALL):
    made = dab(brush, Ground(normals, inside, covered))
    return np.where(made.where[..., None], normal_map.decode(made.colors), normals)


@given(st.sampled_from(list(BRUSHES)), spots, spots, st.integers(1, 12), st.floats(0.1, 3))
def test_every_brush_stays_inside_the_sprite_and_changes_no_input(name, start, end, size, strength):
    normals, inside = ball(24)
    covered = regions.line((24, 24), start, end, size)
    for array in normals, inside, covered:
        array.flags.writeable = False
    made = dab(Brush(name, size, strength, detail=size % 2), Ground(normals, inside, covered))
    assert not (made.where & ~inside).any()
    assert made.where[covered & inside].all()
    if made.kind == "normals":
        lengths = np.linalg.norm(made.colors[made.where] / 127.5 - 1, axis=-1)
        np.testing.assert_allclose(lengths, 1, atol=0.02)


@given(spots, spots, st.integers(1, 9))
def test_a_line_is_cut_off_at_the_edge_and_not_bent(start, end, size):
    wider = regions.line((64, 64), *(tuple(np.add(spot, 20)) for spot in (start, end)), size)
    np.testing.assert_array_equal(regions.line((24, 24), start, end, size), wider[20:44, 20:44])


def test_a_dome_on_a_disc_is_a_ball():
    truth, disc = ball(41)
    assert degrees(forms.dome(disc), truth)[disc].mean() < 4


def test_an_eye_does_not_dimple_a_dome_but_a_ring_stays_a_ring():
    disc = regions.tip(41)
    eyed, ring = disc.copy(), disc & ~np.pad(regions.tip(21), 10)
    eyed[12:15, 12:15] = False
    np.testing.assert_array_equal(forms.dome(eyed), forms.dome(disc))
    assert forms.dome(ring)[20, 9, 0] > 0.5  # the inner wall of the left side faces right


def test_a_cylinder_rounds_each_leg_by_itself_and_can_lie_down():
    legs = np.ones((9, 11), bool)
    legs[:, 5] = False
    standing = forms.cylinder(legs)
    np.testing.assert_allclose(standing[4, :5, 0], [-0.8, -0.4, 0, 0.4, 0.8], atol=1e-6)
    np.testing.assert_array_equal(standing[:, :5], standing[:, 6:])
    lying = forms.cylinder(legs.T, upright=False)
    np.testing.assert_allclose(lying[:5, 4, 1], [0.8, 0.4, 0, -0.4, -0.8], atol=1e-6)
    assert not lying[..., 0].any()


def test_a_bevel_is_a_mitred_frame_around_a_flat_top():
    assert faces.quantise(forms.bevel(np.ones((6, 6), bool), width=2)).tolist() == [
        [4, 3, 3, 3, 3, 2],
        [5, 4, 3, 3, 2, 1],
        [5, 5, 0, 0, 1, 1],
        [5, 5, 0, 0, 1, 1],
        [5, 6, 7, 7, 8, 1],
        [6, 7, 7, 7, 7, 8],
    ]


@pytest.mark.parametrize("size", [1, 2, 5, 8])
def test_raise_makes_a_ridge_and_dent_a_groove(size):
    covered = regions.line((24, 24), (12, -9), (12, 40), size)
    ridge, groove = (painted(Brush(name, size), FLAT, covered) for name in ("raise", "dent"))
    assert [face for face in dict.fromkeys(faces.quantise(ridge)[12]) if face] == [5, 1]
    np.testing.assert_allclose(groove[..., :2], -ridge[..., :2], atol=0.02)


def test_smoothing_evens_out_noise_and_ignores_what_is_outside():
    noise = np.random.default_rng(1).normal(0, 0.3, FLAT.shape).astype(np.float32) + FLAT
    noise /= np.linalg.norm(noise, axis=-1, keepdims=True)
    after = painted(Brush("smooth"), noise, ALL)
    assert degrees(after, FLAT).mean() < degrees(noise, FLAT).mean() / 3
    disc = regions.tip(24)
    leaning = np.where(disc[..., None], np.float32([0.6, 0, 0.8]), FLAT)
    assert degrees(painted(Brush("smooth"), leaning, ALL, disc), leaning).max() < 1


def test_a_plane_can_keep_a_groove_while_it_loses_the_slope_around_it():
    tilted = np.tile(np.float32([0, -0.6, 0.8]), (24, 24, 1))
    grooved = painted(Brush("dent", 1), tilted, regions.line((24, 24), (12, -1), (12, 24)))
    plane = painted(Brush("paint", detail=1), grooved, ALL)
    assert faces.quantise(plane)[12, 9:16].tolist() == [0, 0, 1, 0, 5, 0, 0]


def test_a_shape_ends_at_a_diagonal_outline_and_tolerance_takes_in_its_shading():
    art = np.full((8, 8, 4), (200, 120, 60, 255), np.uint8)
    art[0, 4:] = 215, 135, 70, 255
    art[np.eye(8, dtype=bool)] = 0, 0, 0, 255
    above = np.triu(np.ones((8, 8), bool), 1)
    np.testing.assert_array_equal(regions.by_shape(art, (5, 2), 0.1), above)
    assert regions.by_shape(art, (5, 2)).sum() == above.sum() - 4
    np.testing.assert_array_equal(regions.by_color(art, (5, 2), 0.1), above | above.T)


def test_the_axis_of_symmetry_ignores_a_sword():
    knight = np.zeros((16, 30), bool)
    knight[2:14, 3:15] = regions.tip(12)
    knight[8, 15:28] = True
    assert mirror_sum(knight) == 3 + 14
    assert mirror_sum(np.zeros((4, 6), bool)) == mirror_sum(np.ones((4, 6), bool)) == 5


def test_counterparts_follow_what_moved_and_skip_what_was_redrawn():
    art = np.pad(creature(), ((2, 2), (2, 2), (0, 0)))
    other = np.roll(art, (1, 2), (0, 1))
    other[20:, :, :3] //= 2
    sources, targets = counterparts(art, art[..., 3] > 0, other)
    assert len(sources) > (art[:18, :, 3] > 0).sum() * 0.9
    assert set(targets - sources) == {28 + 2}
    assert targets.max() < 20 * 28
