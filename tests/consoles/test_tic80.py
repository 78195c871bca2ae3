"""The exported Lua, run on Lua 5.3 and held to pygame's ndraw."""

import itertools

import numpy as np
import pytest

import retrolight as rl
from emulators.machines import Tic80
from emulators.scenes import around, export, make_cart, reference

SPRITES = "1,2:2x2,4:2x1,300"
SHEET = {1: (1, 1), 2: (2, 2), 4: (2, 1), 300: (1, 1)}
CROWDED = SHEET | dict.fromkeys((17, 34, 20, 316), (1, 1))


def start(folder, sheet=SHEET, name="game.tic", **settings):
    source = make_cart(folder / name, sheet)
    report = export(
        source, folder / f"lit_{name}", sprites=SPRITES, faces_on_sheet=True, **settings
    )
    assert ("packed" if sheet is CROWDED else "below") in report
    return Tic80(folder / f"lit_{name}"), rl.load_sheet(source, sprites=SPRITES, **settings)


@pytest.mark.parametrize(
    ("sheet", "name", "count"), [(SHEET, "a.tic", 8), (CROWDED, "a.lua", 8), (SHEET, "a.lua", 12)]
)
def test_ndraw_matches_pygame_in_every_sector_flipped_and_not(tmp_path, sheet, name, count):
    machine, sprites = start(tmp_path, sheet, name, faces=count)
    before = machine.memory(0x3FC0, 0x4040)
    for number, sprite in zip(SHEET, sprites, strict=True):
        machine.run("cls(3)")
        draws = []
        for column, flip in itertools.product(range(count), range(4)):
            x, y = center = 8 + 16 * column, 8 + 16 * flip
            lx, ly = light = around(x, y, count)[column]
            w, h = SHEET[number]
            machine.run(f"ndraw({number},{x},{y},{lx},{ly},0,1,{flip},0,{w},{h})")
            draws.append((sprite.flip(flip & 1, flip & 2), center, [light]))
        expected = reference((240, 136), 3, draws)
        np.testing.assert_array_equal(machine.screen(), expected)
    assert (expected == 0).any(), "a ramp should reach the colour key"
    assert machine.memory(0x3FC0, 0x4040) == before


def test_rotated_sprite_with_several_lights_matches_pygame(tmp_path):
    machine, sprites = start(tmp_path)
    random, draws = np.random.default_rng(2), []
    machine.run("cls(3)")
    for flip, turns in itertools.product(range(4), repeat=2):
        x, y = center = 8 + 16 * turns, 8 + 16 * flip
        lights = [around(x, y)[n] for n in random.integers(8, size=3)]
        lx, ly, *more = np.ravel(lights)
        machine.run(f"ndraw(4,{x},{y},{lx},{ly},0,1,{flip},{turns},2,1,{','.join(map(str, more))})")
        draws.append((sprites[2].rotate(-90 * turns).flip(flip & 1, flip & 2), center, lights))
    np.testing.assert_array_equal(machine.screen(), reference((240, 136), 3, draws))


@pytest.mark.parametrize(
    "arguments", ["1,20,30", "1,-2.5,30.9,0", "4,20,30,{0,8},2,1,1,2,1", "2,9,9,5,1,0,0,2,2"]
)
def test_nspr_covers_exactly_what_spr_does(tmp_path, arguments):
    machine, _ = start(tmp_path)

    def covered(call):
        shots = []
        for background in (3, 9):
            machine.run(f"cls({background}) light_x,light_y=99,0 {call}({arguments})")
            shots.append(machine.screen())
        return shots[0] == shots[1]

    assert covered("spr").any()
    np.testing.assert_array_equal(covered("nspr"), covered("spr"))


def test_cart_in_another_language_is_refused(tmp_path):
    source = make_cart(tmp_path / "game.tic", code="// script: js\nfunction TIC(){}\n")
    with pytest.raises(rl.RetrolightError, match="not written in Lua"):
        export(source, tmp_path / "lit.tic")
