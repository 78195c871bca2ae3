import numpy as np
import pytest
from PIL import Image

import retrolight as rl

FOUR_SHADES = [
    ["ffffff", "aaaaaa", "555555", "000000"],
    ["ffffff", "c0c0c0", "606060", "000000"],
    ["e0f8d0", "88c070", "346856", "081820"],
    ["fff6d3", "f9a875", "eb6b6f", "7c3f58"],
    ["9bbc0f", "8bac0f", "306230", "0f380f"],
]


def strip(colors):
    return np.insert(rl.Palette.load(colors).colors, 3, 255, axis=1)[None]


@pytest.mark.parametrize("colors", FOUR_SHADES)
@pytest.mark.parametrize("palette", ["gameboy", *FOUR_SHADES])
def test_four_shades_stay_four_in_rgba_and_in_indexed_art(colors, palette):
    indexed = Image.fromarray(np.uint8([[3, 2, 1, 0]]))
    indexed.putpalette(bytes.fromhex("".join(colors[::-1])))
    for art in strip(colors), indexed:
        assert rl.load(art, palette=palette, method="outline").indices.tolist() == [[0, 1, 2, 3]]


@pytest.mark.parametrize("colors", [FOUR_SHADES[0], FOUR_SHADES[-1]])
@pytest.mark.parametrize("used", [[0], [1], [2], [1, 3], [0, 2], [1, 2, 3], [0, 1, 3]])
def test_a_shade_is_the_same_in_a_sprite_that_lacks_the_others(colors, used):
    assert rl.Palette.load("gameboy").match(strip(colors)[:, used]).tolist() == [used]


@pytest.mark.parametrize("palette", ["pico8", "db32", ["black", "magenta", "cyan", "white"]])
def test_a_palette_of_several_hues_gives_the_nearest_colours(palette):
    art, palette = strip(["00eeee", "00dddd", "ee00ee"]), rl.Palette.load(palette)
    assert np.array_equal(palette.match(art), palette.nearest(art))
