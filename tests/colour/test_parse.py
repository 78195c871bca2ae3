import subprocess
import sys

import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygame.colordict import THECOLORS

from retrolight import Palette, RetrolightError
from retrolight.colour.parse import rgba

channel = st.integers(0, 255) | st.floats(0, 255)


def test_every_name_has_pygames_value():
    for name in [*THECOLORS, "Dark Green", "0xFF004D80", "#FF004d", pygame.Color(1, 2, 3, 4)]:
        assert rgba(name) == tuple(pygame.Color(name))


@given(st.lists(channel, min_size=3, max_size=4).map(tuple) | st.integers(0, 2**32 - 1))
def test_numbers_are_read_as_pygame_reads_them(color):
    assert rgba(color) == tuple(pygame.Color(color))


@pytest.mark.parametrize(
    "color",
    [None, "", "reddish", -1, 0.5, (1, 2), (1,) * 5, (0, 0, 256), ("1", "2", "3"), {1, 2, 3}],
)
def test_what_is_no_colour_is_refused_by_the_arguments_name(color):
    with pytest.raises(RetrolightError, match="tint must be a colour"):
        rgba(color, "tint")


def test_a_palette_reads_names_the_same_without_importing_pygame():
    code = "import sys, retrolight as rl; print(rl.Palette.load(['green']).colors.tolist(), "
    code += "[name for name in sys.modules if 'pygame' in name])"
    said = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert said.strip() == "[[0, 255, 0]] []"
    assert Palette.load([pygame.Color("green")]).colors.tolist() == [[0, 255, 0]]
