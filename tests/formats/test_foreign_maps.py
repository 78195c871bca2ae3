import numpy as np
import pytest

from retrolight import faces
from retrolight.formats.maps import normal_map
from retrolight.formats.maps.foreign import is_normal_map, read_foreign
from tests.bake.drawings import creature, rgba

Y, X = (np.indices((25, 25)) - 12) / 12.5
INSIDE = X * X + Y * Y < 1
BALL = np.dstack([X, -Y, np.sqrt((1 - X * X - Y * Y).clip(0))])


def srgb(value):
    return np.where(value < 0.0031308, 12.92 * value, 1.055 * value.clip(0) ** (1 / 2.4) - 0.055)


def picture(values):
    return np.dstack([values.clip(0, 1) * 255, INSIDE * 255]).round().astype(np.uint8)


SAVED = {
    "plain": (BALL / 2 + 0.5, ""),
    "short": (0.7 * BALL / 2 + 0.5, ""),
    "very short": (0.5 * BALL / 2 + 0.5, ""),
    "green down": (BALL * (1, -1, 1) / 2 + 0.5, "green"),
    "srgb": (srgb(BALL / 2 + 0.5), "sRGB"),
    "short srgb": (srgb(0.7 * BALL / 2 + 0.5), "sRGB"),
    "whole blue": (BALL * (0.5, 0.5, 1) + (0.5, 0.5, 0), "blue"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_ball_is_read_however_it_was_saved(name):
    values, word = SAVED[name]
    assert is_normal_map(picture(values))
    normals, guesses = read_foreign(picture(values), INSIDE)
    assert np.degrees(np.arccos((normals * BALL).sum(-1).clip(-1, 1)))[INSIDE].mean() < 1
    assert [word in guess.what for guess in guesses] == [True] * bool(word)


@pytest.mark.parametrize("count", faces.COUNTS)
def test_any_few_face_colours_are_a_map(count):
    colors = np.insert(normal_map.encode(faces.directions(count)), 3, 255, axis=1)
    for start in range(len(colors)):
        assert is_normal_map(colors[None, start : start + 2])


@pytest.mark.parametrize(
    "colors",
    [
        [(60, 110, 200), (120, 170, 230), (190, 220, 250)],
        [(200, 120, 150), (240, 160, 180), (255, 200, 210)],
        [(90, 40, 160), (130, 70, 200), (170, 110, 240)],
        [(204, 204, 187)] * 3,
        [(0, 0, 0)] * 3,
    ],
    ids=["ice", "skin", "violet", "grey", "black"],
)
def test_a_drawing_in_colours_near_the_sphere_is_no_map(colors):
    assert not is_normal_map(creature(colors=np.uint8(colors)))


def test_real_maps_are_known_and_read_as_they_are(corpus):
    for path in (corpus / "pairs").glob("*/*_n.png"):
        pixels, art = rgba(path), rgba(path.with_name(path.name.replace("_n.", ".")))
        assert is_normal_map(pixels) and is_normal_map(pixels, art), path
        assert not read_foreign(pixels, art[..., 3] > 127, "up")[1], path


def test_no_real_drawing_is_a_map(corpus):
    paths = [*corpus.glob("art/**/*.png"), *corpus.glob("drawn/*.png")]
    assert paths and not [path.name for path in paths if is_normal_map(rgba(path))]


def test_a_rough_map_of_three_colours_is_read_through_the_curve():
    sides = np.uint8([[[140, 245, 255, 255], [20, 130, 255, 255], [240, 165, 255, 255]]])
    curved, inside = sides.copy(), np.ones((1, 3), bool)
    curved[..., :3] = np.rint(srgb(sides[..., :3] / 255) * 255)
    expected, guesses = read_foreign(sides, inside, "up")
    assert not guesses
    np.testing.assert_allclose(read_foreign(curved, inside, "up")[0], expected, atol=0.02)


def test_real_maps_are_read_through_the_curve(corpus):
    for path in (corpus / "pairs").glob("*/*_n.png"):
        pixels, art = rgba(path), rgba(path.with_name(path.name.replace("_n.", ".")))
        inside, curved = art[..., 3] > 127, pixels.copy()
        curved[..., :3] = np.rint(srgb(pixels[..., :3] / 255) * 255)
        assert is_normal_map(curved, art), path
        plain, decoded = (read_foreign(each, inside, "up")[0][inside] for each in (pixels, curved))
        assert np.degrees(np.arccos((plain * decoded).sum(-1).clip(-1, 1))).mean() < 1, path
