import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrolight.bake.redraw import carry
from retrolight.bake.strokes import Strokes
from retrolight.formats.art.base import Layout, grid
from tests.bake.drawings import creature, paving

WHITE = (255, 255, 255)


def cut(art, framed=True):
    return grid("", art.shape[1::-1], Layout((24, 24) if framed else None))


def marked(art, *windows, framed=True):
    where = np.zeros(art.shape[:2], bool)
    for window in windows:
        where[window] = True
    return Strokes(art, cut(art, framed)).painted("glow", where, WHITE)


def carried(strokes, art):
    return carry(strokes, art, cut(art, len(strokes.shapes) > 1))


def aside(strokes):
    return sum(int((part.planes["glow"][..., 3] > 0).sum()) for part in strokes.set_aside)


@given(st.lists(st.integers(0, 6), min_size=2, max_size=6, unique=True), st.booleans())
def test_every_stroke_goes_with_its_frame_or_is_set_aside(order, framed):
    old, new = (np.hstack([creature(seed) for seed in seeds]) for seeds in (range(4), order))
    strokes = Strokes(old, cut(old, framed))
    for seed in range(4):
        strokes = strokes.painted("glow", marked(old, np.s_[9:14, 24 * seed + 12]).mask(), seed + 1)
    moved = carried(strokes, new)
    for place, seed in enumerate(order):
        if seed < 4:
            frame = moved.planes["glow"][:, 24 * place : 24 * place + 24, 0]
            assert np.argwhere(frame).tolist() == [[y, 12] for y in range(9, 14)]
            assert frame.max() == seed + 1
    assert moved.mask().sum() + aside(moved) == 20


@pytest.mark.parametrize("framed", [True, False])
def test_a_frame_that_is_retouched_shifted_and_moved_keeps_what_still_fits(framed):
    old = np.hstack([creature(0), creature(1)])
    frame = creature(0)
    frame[7:10, 10:14] = (1, 2, 3, 255)
    new = np.hstack([creature(1), creature(2), np.roll(frame, (1, -2), (0, 1))])
    moved = carried(marked(old, np.s_[8, 11:13], np.s_[14:16, 10:13], framed=framed), new)
    np.testing.assert_array_equal(moved.mask(), marked(new, np.s_[15:17, 56:59]).mask())
    assert aside(moved) == 2


def test_a_stroke_does_not_jump_to_a_frame_that_was_there_already():
    twin = creature(0)
    twin[16:19, 9:14] = (1, 2, 3, 255)
    old = np.hstack([creature(0), twin, creature(1)])
    moved = carried(marked(old, np.s_[8:10, 10:13]), np.hstack([twin, creature(1)]))
    assert (moved.mask().sum(), aside(moved)) == (0, 6)


def test_frames_that_look_alike_keep_their_own_strokes():
    a, b = creature(0), creature(1)
    strokes = marked(np.hstack([a, b, a]), np.s_[12, 60])
    for frames, x in ([a, b, a, a], 60), ([b, b, a], 60), ([b, a, b, a], 84):
        assert np.argwhere(carried(strokes, np.hstack(frames)).mask()).tolist() == [[12, x]]


def test_a_recoloured_sprite_is_the_same_art_and_a_different_one_is_not():
    strokes = marked(creature(), np.s_[8:16, 8:16])
    colors = np.array([(0, 0, 9), (0, 99, 0), (9, 9, 9)], np.uint8)
    assert carried(strokes, creature(colors=colors)).mask().sum() == 64
    assert aside(carried(strokes, creature(1, colors=colors))) == 64
    assert aside(carried(strokes, creature(1))) > 56


def test_a_stroke_follows_its_tile_in_an_opaque_sheet_without_frames():
    tiles = [paving(seed) for seed in range(4)]
    strokes = marked(np.hstack(tiles), np.s_[12, 12], np.s_[12, 84], framed=False)
    moved = carried(strokes, np.hstack([tiles[0], tiles[1], tiles[3], tiles[2]]))
    assert np.argwhere(moved.mask()).tolist() == [[12, 12], [12, 60]]


def test_a_stroke_outside_every_frame_is_not_lost():
    old = np.hstack([creature(seed) for seed in range(3)])
    strokes = Strokes(old, cut(old)[:2]).painted("glow", marked(old, np.s_[12, 60]).mask(), WHITE)
    new = np.hstack([creature(5), old[:, 24:]])
    assert carry(strokes, new, cut(old)[:2]).mask()[12, 60]


@pytest.mark.parametrize(("changed", "kept"), [(3, True), (4, False)])
def test_a_stroke_needs_five_of_its_neighbours(changed, kept):
    new = creature()
    for y, x in [(11, 11), (11, 13), (13, 11), (13, 13)][:changed]:
        new[y, x] = (1, 2, 3, 255)
    assert carried(marked(creature(), np.s_[12, 12]), new).mask().any() == kept


@pytest.mark.parametrize("moved", [False, True])
def test_a_frame_that_is_mostly_new_keeps_a_stroke_only_if_it_has_not_moved(moved):
    frame = creature(2)
    frame[10:15, 10:15] = creature(0)[10:15, 10:15]
    frames = [creature(1), frame] if moved else [frame, creature(1)]
    strokes = marked(np.hstack([creature(0), creature(1)]), np.s_[12, 12])
    assert carried(strokes, np.hstack(frames)).mask().any() != moved


def test_a_stroke_follows_a_part_that_moves_within_its_frame():
    old, new = creature(0, 48), creature(0, 48)
    new[10:20, 20:30], new[25:35, 18:28] = (1, 2, 3, 255), old[10:20, 20:30]
    moved = carry(marked(old, np.s_[15, 25], framed=False), new, ())
    assert np.argwhere(moved.mask()).tolist() == [[30, 23]]


def test_strokes_on_frames_that_look_alike_return_each_to_its_own():
    art = np.hstack([creature(0), creature(1), creature(0)])
    strokes = marked(art, np.s_[10:12, 10:13], np.s_[11:13, 58:61])
    gone = carried(strokes, np.zeros_like(art))
    assert aside(gone) == 12
    np.testing.assert_array_equal(carried(gone, art).mask(), strokes.mask())
