"""The exported Lua, run on PICO-8's language and held to pygame's ndraw."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pytest

import retrolight as rl
from emulators.machines import Pico8, tokens
from emulators.scenes import around, export, make_cart, reference, save, stopping_at
from retrolight.export.cart import lua
from retrolight.formats.cart import open_cart

FLIPS = list(itertools.product((False, True), repeat=2))
SPRITES = "1,2:2x2"
FULL = dict.fromkeys(range(256), (1, 1))
SCATTERED = {1: (1, 1), 2: (2, 2), 200: (1, 1)}


def text(*values):
    return ",".join(map(str, values)).lower()


def check_every_sector(machine, sprite, number, count=8, transparent=0):
    w, h = (side // 8 for side in sprite.size)
    sprite = stopping_at(sprite, transparent)
    for start in range(0, count, 8):
        machine.run("cls(3)")
        draws = []
        for column, (row, flip) in itertools.product(
            range(min(8, count - start)), enumerate(FLIPS)
        ):
            center = 8 + 16 * column, 8 + 16 * row
            light = around(*center, count)[start + column]
            machine.run(f"ndraw({text(number, *center, *light, w, h, *flip)})")
            draws.append((sprite.flip(*flip), center, [light]))
        np.testing.assert_array_equal(machine.screen(), reference((128, 128), 3, draws))
    assert (machine.screen() != reference((128, 128), 3, [(s, c, []) for s, c, _ in draws])).any()


@pytest.fixture(scope="module", params=["fast", "general"])
def lit(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    source = make_cart(folder / "game.p8")
    report = export(
        source,
        folder / "lit.p8",
        sprites=SPRITES,
        faces_on_sheet=True,
        general=request.param == "general",
    )
    assert f"the {request.param} ndraw" in report
    return Pico8(folder / "lit.p8"), rl.load_sheet(source, sprites=SPRITES), request.param


@pytest.fixture
def machine(lit):
    lit[0].run("pal() camera() cls(3)")
    return lit[0]


@pytest.mark.parametrize(("frame", "number"), [(0, 1), (1, 2)])
def test_ndraw_matches_pygame_in_every_sector_flipped_and_not(lit, machine, frame, number):
    check_every_sector(machine, lit[1][frame], number)


@pytest.mark.parametrize(
    ("sprites", "settings", "expected"),
    [
        (SCATTERED, {"sprites": SPRITES + ",200"}, "the fast ndraw\n"),
        ({**SCATTERED, 34: (2, 2)}, {"sprites": SPRITES + ",34:2x2,200"}, "packed in the code"),
        (SCATTERED, {"sprites": SPRITES + ",all"}, "a tile at a time"),
        (FULL | {2: (2, 2)}, {"sprites": SPRITES + ",all"}, "has room for 128"),
        (None, {"sprites": SPRITES, "faces": 12}, "there are 12 faces"),
        (None, {"sprites": SPRITES, "transparent": 14}, "transparent colour: 14"),
    ],
)
def test_every_layout_matches_pygame(tmp_path, sprites, settings, expected):
    key = settings.get("transparent", 0)
    code = f"palt(0,false) palt({key},true) camera(9,9) pal(7,8)\nfunction _draw() end\n"
    source = make_cart(tmp_path / "game.p8", sprites, code, key)
    assert expected in export(source, tmp_path / "lit.p8", **settings)
    machine = Pico8(tmp_path / "lit.p8")
    assert machine.run("return %0x5f28,@0x5f07") == (9, 8)
    machine.run("camera() pal(7,7)")
    sprite = rl.load_sheet(source, **settings)[1]
    check_every_sector(machine, sprite, 2, settings.get("faces", 8), key)


def test_sprite_beyond_the_first_128_is_lit(tmp_path):
    source = make_cart(tmp_path / "game.p8", SCATTERED)
    export(source, tmp_path / "lit.p8")
    check_every_sector(Pico8(tmp_path / "lit.p8"), rl.load_sheet(source)[200], 200)


@pytest.mark.parametrize(
    "arguments", ["1,20,30", "1.7,-2.5,30.9", "2,20,30,2,2,true", "2,20,30,1.5,.5,true,true"]
)
def test_nspr_covers_exactly_what_spr_does(machine, arguments):
    # Against two backgrounds, so that a hole shows whatever its colour.
    def covered(call):
        shots = []
        for background in (3, 9):
            machine.run(f"cls({background}) camera(-3,2) clip(0,0,29,128) {call}({arguments})")
            shots.append(machine.screen())
        return shots[0] == shots[1]

    for light in around(24, 34):
        machine.run(f"light_x,light_y={text(*light)}")
        assert covered("spr").any()
        np.testing.assert_array_equal(covered("nspr"), covered("spr"))


@pytest.mark.parametrize("call", ["2,64,64,64,64,2,2", "-1,64,64,0,0,2,2", "255,64,64,0,0,2,2"])
def test_light_on_the_centre_or_a_sprite_with_no_faces_is_drawn_plain(machine, call):
    machine.run(f"ndraw({call})")
    shot = machine.screen()
    machine.run(f"cls(3) spr({call.split(',')[0]},56,56,2,2)")
    np.testing.assert_array_equal(shot, machine.screen())


def test_ndraw_uses_the_callers_palette_and_leaves_memory_as_it_was(machine):
    machine.run("ndraw(2,64,64,0,0,2,2)")
    plain = machine.screen()
    machine.run("cls(3) pal(7,8) pal(9,12)")
    before = machine.memory(0, 0x6000)
    machine.run("ndraw(2,64,64,0,0,2,2)")
    swap = np.arange(16)
    swap[[7, 9]] = 8, 12
    assert (swap[plain] != plain).any()
    np.testing.assert_array_equal(machine.screen(), swap[plain])
    assert machine.memory(0, 0x6000) == before


def test_several_lights_vote_and_upper_memory_is_left_alone(tmp_path):
    code = "poke(0x8000,42)\nfunction _draw() end\n"
    source = make_cart(tmp_path / "game.p8", code=code)
    assert "use upper memory" in export(source, tmp_path / "lit.p8", sprites=SPRITES)
    machine = Pico8(tmp_path / "lit.p8")
    sprite = stopping_at(rl.load_sheet(source, sprites=SPRITES)[1], 0)
    random, draws = np.random.default_rng(1), []
    for center in itertools.product(range(8, 128, 32), repeat=2):
        first, *more = (around(*center)[n] for n in random.integers(8, size=3))
        machine.run(f"ndraw({text(2, *center, *first, 2, 2, True, False, *np.ravel(more))})")
        draws.append((sprite.flip(x=True), center, [first, *more]))
    np.testing.assert_array_equal(machine.screen(), reference((128, 128), 0, draws))
    assert machine.memory(0x8000, 0x4000) == b"*" + bytes(0x3FFF)


def test_cycles_against_the_published_4500_and_18700(lit, machine):
    fewer = {"fast": 20, "general": 3}[lit[2]]
    assert 128 < machine.cycles("ndraw(1,64,64,0,0)") <= 4500 / fewer
    assert 512 < machine.cycles("ndraw(2,64,64,0,0,2,2,true)") <= 18700 / fewer


def test_ndraw_is_half_the_published_374_tokens():
    assert tokens(lua.FOLDER / "ndraw.lua") <= 187


@pytest.mark.parametrize("name", ["ndraw", "ndraw_general"])
def test_runtime_works_pasted_into_a_cart_with_the_classic_layout(tmp_path, name):
    source = make_cart(tmp_path / "game.p8", {1: (1, 1)})
    export(source, tmp_path / "lit.p8", faces_on_sheet=True)
    cart, code = open_cart(tmp_path / "lit.p8"), lua.load(name)
    # The file's ramps are its own to choose, so give it the exported ones.
    ramps = re.search(r'nramps=split"(.*)"', cart.code)[1].split(",")
    for setting, table in (("nramps", ramps), ("ndarker", ramps[:16]), ("nlighter", ramps[32:])):
        code = re.sub(f'{setting}=split".*"', f'{setting}=split"{text(*table)}"', code)
    pasted = save(tmp_path / "own.p8", replace(cart, code=code))
    shots = []
    for path in (tmp_path / "lit.p8", pasted):
        machine = Pico8(path)
        machine.run("for i=0,7 do ndraw(1,i*8+4,4,i*8+4+cos(i/8)*50,4+sin(i/8)*50) end")
        shots.append(machine.screen())
    assert shots[0].any()
    np.testing.assert_array_equal(*shots)


def test_included_file_lights_an_untouched_cart(tmp_path):
    source = make_cart(tmp_path / "game.p8", code="#include light.lua\nfunction _draw() end\n")
    export(source, tmp_path / "light.lua", sprites=SPRITES)
    export(source, tmp_path / "light.lua", sprites=SPRITES)
    joined = replace(open_cart(source), code=(tmp_path / "light.lua").read_text())
    machine = Pico8(save(tmp_path / "joined.p8", joined))
    check_every_sector(machine, rl.load_sheet(source, sprites=SPRITES)[1], 2)


def test_cart_with_its_own_loop_gets_the_runtime_first(tmp_path):
    source = make_cart(tmp_path / "game.p8", code="-- title\n-- author\nnspr(1,0,0)\n")
    export(source, tmp_path / "lit.p8")
    assert open_cart(tmp_path / "lit.p8").code.startswith("-- title\n-- author\n-- retrolight")
    assert Pico8(tmp_path / "lit.p8").screen().any()
