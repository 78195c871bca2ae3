"""Face codes against plain formulas, one pixel at a time."""

import math
from collections import Counter

import numpy as np
import pytest

from retrolight import faces

pytestmark = pytest.mark.parametrize("count", [8, 12, 16])


def leaning(bearing, tilt=45):
    bearing, tilt = np.radians(bearing), np.radians(tilt)
    parts = np.cos(bearing) * np.sin(tilt), np.sin(bearing) * np.sin(tilt), np.cos(tilt)
    return np.stack(np.broadcast_arrays(*parts), axis=-1).astype(np.float32)


def test_each_face_takes_the_sector_around_its_direction(count):
    assert count in faces.COUNTS
    for offset in -0.49, 0, 0.49:
        normals = leaning((np.arange(count) + offset) * 360 / count)
        assert faces.quantise(normals, count).tolist() == list(range(1, count + 1))
        assert [faces.sector(x, y, count) for x, y, _ in normals] == list(range(1, count + 1))


def test_a_lean_of_up_to_20_degrees_is_flat(count):
    around = np.arange(0, 360, 7)
    assert not faces.quantise(leaning(around, 20), count).any()
    assert faces.quantise(leaning(around, 21), count).all()
    assert not faces.quantise(leaning(around, 29), count, flat=0.5).any()
    assert not faces.quantise(leaning(around, 0), count, flat=0).any()


def test_a_face_stands_for_a_lean_of_45_degrees(count):
    expected = [(0, 0, 1), *leaning(np.arange(count) * 360 / count)]
    np.testing.assert_allclose(faces.directions(count), expected, atol=1e-6)
    assert not np.signbit(faces.directions(count)[faces.directions(count) == 0]).any()


def test_a_map_has_the_faces_of_its_normals(count):
    pixels = np.random.default_rng(0).integers(256, size=(64, 64, 4), dtype=np.uint8)
    normals = (pixels[..., :3].astype(np.float32) - 128) / np.float32(127.5)
    assert np.array_equal(
        faces.quantise_map(pixels, count, 0.4), faces.quantise(normals, count, 0.4)
    )


def test_votes_follow_the_angle_between_light_and_face(count):
    votes = faces.votes(count)
    assert not votes[0].any() and not votes[:, 0].any()
    for light, face in np.ndindex(count, count):
        apart = min((light - face) % count, (face - light) % count)
        assert votes[light + 1, face + 1] == np.sign(count - 4 * apart)


def test_flips_and_turns_agree_with_moving_the_normals(count):
    bearings = np.arange(2 * count).reshape(2, count) ** 2 // 3 * 360 / count

    def codes(bearings):
        return faces.quantise(leaning(bearings), count)

    assert np.array_equal(faces.mirror(codes(bearings), count), codes(180 - bearings)[:, ::-1])
    assert np.array_equal(faces.upend(codes(bearings), count), codes(-bearings)[::-1])
    for degrees in -100, 10, 32, 200, 359, 36_000:
        assert np.array_equal(
            faces.turn(codes(bearings), degrees, count), codes(bearings + degrees)
        )


def test_the_count_is_eight_unless_it_is_given(count):
    normals = leaning(np.random.default_rng(count).uniform(0, 360, (9, 9)))
    x, y, codes = normals[..., 0], normals[..., 1], faces.quantise(normals, 8)
    assert np.array_equal(faces.sectors(x, y), codes)
    assert np.array_equal(faces.mirror(codes), faces.mirror(codes, 8))
    assert np.array_equal(faces.tidy(codes, normals, x < 1), faces.tidy(codes, normals, x < 1, 8))
    assert faces.directions().shape == (9, 3)


def plain_tidy(codes, normals, inside, count, wrap):
    table, (height, width) = faces.directions(count), codes.shape
    steps = [(-1, 0), (0, -1), (0, 1), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)]
    for _ in range(2):
        before, codes = codes, codes * inside
        for y, x in np.argwhere(inside):
            places = [(y + down, x + right) for down, right in steps]
            places = [(v % height, u % width) if wrap else (v, u) for v, u in places]
            around = Counter(
                before[v, u]
                for v, u in places
                if 0 <= v < height and 0 <= u < width and inside[v, u]
            )
            fit = table @ normals[y, x] / math.hypot(*normals[y, x])
            shared = [face for face, number in around.items() if number >= 3]
            own = before[y, x]
            if around[own] <= 1 and around.total() > 5 and shared:
                best = max(shared, key=fit.__getitem__)
                if not around[own] or fit[best] > fit[own] - 0.15:
                    codes[y, x] = best
    return codes


@pytest.mark.parametrize("wrap", [False, True])
def test_tidying_follows_its_rule_in_each_frame_of_a_stack(count, wrap):
    random = np.random.default_rng(count)
    shape = 3, 14, 17
    normals = leaning(random.normal(0, 400 / count, shape), random.uniform(10, 70, shape))
    codes, inside = faces.quantise(normals, count), random.random(shape) > 0.1
    tidied = faces.tidy(codes, normals * 3, inside, count, wrap)
    assert (tidied != codes * inside).sum() > 20
    for frame in range(3):
        expected = plain_tidy(codes[frame], normals[frame], inside[frame], count, wrap)
        assert np.array_equal(tidied[frame], expected)
