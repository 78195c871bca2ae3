"""Our code fits in full carts, and changes nothing about how a game runs."""

import re

import numpy as np
import pytest

import retrolight as rl
from emulators.machines import Pico8, Tic80, tokens
from emulators.scenes import around, export, make_cart, reference, save, stopping_at
from retrolight.formats.cart import open_cart, p8code

SPRITES = "1,2:2x2"
FULL = dict.fromkeys(range(256), (1, 1))
REDEFINED = "split unpack ord poke peek pal atan2 flr sqrt all add time camera sspr inext min max"


def with_room(folder, free, code="", sprites=None):
    """A cart that has so many tokens to spare."""
    filler = p8code.MAX_TOKENS - free - p8code.count_tokens(code)
    code = f"x={{{'1,' * (filler - 3)}}}\n{code}\n"
    return make_cart(folder / "game.p8", sprites, code)


def noise(size):
    return f"--{np.random.default_rng(0).bytes(size // 2).hex()}\n"


@pytest.mark.parametrize(
    ("free", "addons", "gets", "left_out"),
    [
        (700, ["torch"], {"nspr", "ndraw", "ntorch"}, None),
        (300, ["torch"], {"nspr", "ntorch"}, "the fast ndraw"),
        (230, ["torch", "shadows"], {"ntorch"}, "shadows, nspr"),
        (70, ["torch"], {"nspr"}, "torch, the fast ndraw"),
        (70, [], {"nspr"}, "the fast ndraw"),
    ],
)
def test_the_best_tier_that_fits_is_taken_and_the_rest_named(
    tmp_path, free, addons, gets, left_out
):
    output = tmp_path / "lit.p8"
    report = export(with_room(tmp_path, free), output, addons=addons)
    assert set(re.findall(r"^function (\w+)", open_cart(output).code, re.MULTILINE)) == gets
    assert tokens(output) <= 8192 and ("left out" in report) == bool(left_out)
    if left_out:
        short = re.search(f"room: {left_out}; to get all, free (\\d+) tokens", report)[1]
        assert "left out" in export(with_room(tmp_path, free + int(short) - 1), output)
        assert "left out" not in export(with_room(tmp_path, free + int(short)), output)


def test_a_function_that_the_game_calls_is_never_left_out(tmp_path):
    source = with_room(tmp_path, 300, "function _draw() ndraw(1,0,0,9,9) end")
    with pytest.raises(rl.RetrolightError, match=r"over the limit of 8,192, even with .* ndraw"):
        export(source, tmp_path / "lit.p8")


def test_the_small_tier_lights_from_the_left_or_the_right_as_pygame_does(tmp_path):
    source = make_cart(tmp_path / "game.p8", {1: (1, 1), 2: (2, 2), 200: (1, 1)})
    export(source, tmp_path / "lit.p8", tier="small", sprites=f"{SPRITES},200")
    assert tokens(tmp_path / "lit.p8") - tokens(source) <= 67
    machine, draws = Pico8(tmp_path / "lit.p8"), []
    sprites = rl.load_sheet(source, sprites=f"{SPRITES},200")
    machine.run("cls(3) light_x=64")
    for n, (number, size) in enumerate([(1, 1), (2, 2), (200, 1)]):
        for x, flip in (8, False), (30, True), (80, False), (100, True):
            machine.run(f"nspr({number},{x},{n * 20},{size},{size},{str(flip).lower()})")
            center = x + size * 4, n * 20 + size * 4
            draws.append((stopping_at(sprites[n], 0).flip(flip), center, [(64, center[1])]))
    np.testing.assert_array_equal(machine.screen(), reference((128, 128), 3, draws))


@pytest.mark.parametrize(("size", "name"), [(56_000, "lit.p8"), (16_000, "lit.p8.png")])
def test_a_cart_short_of_characters_or_bytes_gets_fewer_lit_sprites(tmp_path, size, name):
    source = make_cart(tmp_path / "game.p8", FULL, noise(size))
    unlit = re.search(r"the faces of sprites (\d+)", export(source, tmp_path / name))
    assert int(unlit[1]) > 16 and len(open_cart(tmp_path / name).code) <= 65_535
    machine = Pico8(tmp_path / name)
    for number, is_lit in (1, True), (255, False):
        machine.run(f"light_x=99 spr({number},0,0) nspr({number},8,0)")
        assert (machine.screen()[:8, :8] != machine.screen()[:8, 8:16]).any() == is_lit


def test_a_tic_80_cart_stays_within_the_free_editors_limit_or_is_refused(tmp_path):
    def size(length):
        export(make_cart(tmp_path / "game.tic", code=noise(length)), tmp_path / "lit.tic")
        return len(open_cart(tmp_path / "lit.tic").code)

    ours = size(1000) - 1000
    assert size(65_536 - ours + 200) <= 65_536
    with pytest.raises(rl.RetrolightError, match="over the limit of 65,536, where the free"):
        size(65_000)
    assert size(70_000) > 70_000


@pytest.mark.parametrize("choices", [{}, {"general": True}, {"tier": "small"}])
def test_a_game_may_replace_built_in_functions_and_swap_spr_for_nspr(tmp_path, choices):
    draw = "light_x,light_y=99,0 cls(3) spr(2,50,50,2,2) ntorch()"
    start = "nlights={{x=64,y=40,r=50}} spr=nspr\n"
    shots = []
    for own in "", "".join(f"function {name}() end\n" for name in REDEFINED.split()):
        source = make_cart(tmp_path / "game.p8", code=f"{own}{start}function _draw() {draw} end\n")
        export(source, tmp_path / "lit.p8", addons=["torch", "shadows"], **choices)
        shots.append(Pico8(tmp_path / "lit.p8").frame())
    assert len(np.unique(shots[0][50:66, 50:66])) > 5
    np.testing.assert_array_equal(*shots)


def test_a_tic_80_game_may_replace_built_in_functions_too(tmp_path):
    shots = []
    for own in "", "math,table,pairs,ipairs,rect,flr,time=1,1,1,1,1,1,1\n":
        code = (
            f"-- script: lua\n{own}spr=nspr function TIC() light_x=40 spr(1,9,9) ntorch(60) end\n"
        )
        export(make_cart(tmp_path / "game.tic", code=code), tmp_path / "lit.tic", addons=["torch"])
        assert open_cart(tmp_path / "lit.tic").code.startswith("-- script: lua\n")
        shots.append(Tic80(tmp_path / "lit.tic").frame())
    assert shots[0].any()
    np.testing.assert_array_equal(*shots)


@pytest.mark.parametrize("ending", [".p8", ".tic"])
def test_only_a_clash_with_a_name_that_a_game_calls_is_refused(tmp_path, ending):
    harmless = "nfaces,nvotes,nslots,nshade=1,2,3,4 t={nspr=1} function f(ndraw) ndraw=2 end\n"
    source = make_cart(tmp_path / f"game{ending}", code=harmless)
    export(source, tmp_path / f"lit{ending}", addons=["falloff"])
    machine = (Pico8 if ending == ".p8" else Tic80)(tmp_path / f"lit{ending}")
    assert machine.run("nshine() nspr(1,0,0) return nfaces+nvotes+nslots+nshade") == 10
    make_cart(source, code="\nfunction f() a,ndraw=1,2 end\n")
    with pytest.raises(rl.RetrolightError, match=r"line [25] defines ndraw"):
        export(source, tmp_path / f"lit{ending}")


LAYOUTS = [{}, {"general": True}, {"addons": ["falloff"]}, {"addons": ["torch", "lights"]}]


@pytest.mark.parametrize("choices", [*LAYOUTS, {"tier": "small"}])
def test_nspr_and_nsspr_take_every_call_that_spr_and_sspr_take(tmp_path, choices):
    calls = ["spr(1)", "spr()", "spr(nil,9,9)", "spr(false,9)", "spr('1','9',9)", "spr(2,9,9,2)"]
    calls += ["spr(1,9,9,1,1,1,nil,7)", "spr(300,0,0)", "spr(-1,0,0)", "spr(112,9,9,2,2)"]
    if "tier" not in choices:
        calls += ["sspr(19,3,9,11,5,5)", "sspr(16,0,16,16,40,9,-37,20,true)", "sspr(8,0,8,8)"]
        calls += ["sspr(0,0,128,128,0,0,64,64)", "sspr(-4,-4,30,30,0,0)", "sspr()"]
    art = {0: (1, 1), 1: (1, 1), 2: (2, 2), 112: (2, 2)}
    source = make_cart(tmp_path / "game.p8", art, "sspr(0,0,0,0,0,0)\n")
    # With every colour locked, light changes nothing, and so the two calls must agree.
    locked = rl.Palette.load("pico8").edit(lock=range(16))
    export(source, tmp_path / "lit.p8", palette=locked, sprites=f"0,{SPRITES},112:2x2", **choices)
    machine = Pico8(tmp_path / "lit.p8")
    machine.run("light_x=99 nlights={{x=99,y=0,r=150}} if(nshine) nshine()")
    for call in calls:
        shots = []
        for prefix in "", "n":
            machine.run(f"cls(3) {prefix}{call}")
            shots.append(machine.screen())
        np.testing.assert_array_equal(*shots, call)


@pytest.mark.parametrize("general", [False, True])
def test_nsspr_is_lit_as_pygame_lights_it(tmp_path, general):
    source = make_cart(tmp_path / "game.p8", {2: (2, 2), 200: (1, 1)}, "sspr=nsspr\n")
    export(source, tmp_path / "lit.p8", sprites="2:2x2,200", general=general)
    machine, sprite = Pico8(tmp_path / "lit.p8"), stopping_at(rl.load(source, sprites="2:2x2"), 0)
    for x, y in around(16, 16):
        machine.run(f"cls(3) light_x,light_y={x},{y} sspr(16,0,16,16,32,0,-32,32)")
        expected = reference((16, 16), 3, [(sprite.flip(True), (8, 8), [(x - 8, y - 8)])])
        np.testing.assert_array_equal(
            machine.screen()[:32, :32], expected.repeat(2, 0).repeat(2, 1)
        )


def test_nsspr_covers_what_sspr_does_when_the_lit_tiles_are_scattered(tmp_path):
    art = dict.fromkeys([*range(1, 40), 200], (1, 1))
    source = make_cart(tmp_path / "game.p8", art, "sspr=nsspr\n")
    locked = rl.Palette.load("pico8").edit(lock=range(16))
    assert "a tile at a time" in export(source, tmp_path / "lit.p8", palette=locked, general=False)
    lit, plain = Pico8(tmp_path / "lit.p8"), Pico8(make_cart(source, art, ""))
    for rectangle in "16,0,16,16", "0,8,16,8", "112,0,16,16", "56,90,20,20":
        for machine in lit, plain:
            machine.run(f"cls(3) light_x=99 sspr({rectangle},5,5,40,40)")
        np.testing.assert_array_equal(lit.screen(), plain.screen())


def test_a_large_call_that_leaves_the_lit_rows_draws_what_it_did(tmp_path):
    source = make_cart(tmp_path / "game.p8", {1: (1, 1), 113: (1, 1)}, "spr(113,0,0,1,2)\n")
    export(source, tmp_path / "lit.p8")
    machine = Pico8(tmp_path / "lit.p8")
    machine.run("cls(3) light_x=99 nspr(113,0,0,1,2)")
    assert (machine.screen()[:8] != 3).any() and (machine.screen()[8:] == 3).all()


def test_the_line_that_uses_upper_memory_is_named_and_can_be_overruled(tmp_path):
    source, output = (
        make_cart(tmp_path / "game.p8", code="x=1\npoke(0x8000,1)\n"),
        tmp_path / "a.p8",
    )
    for start in source, output:
        line = open_cart(start).first_line + open_cart(start).code.split("\n").index(
            "poke(0x8000,1)"
        )
        assert f"general ndraw, as {start}, line {line} seems" in export(start, output)
    with pytest.raises(rl.RetrolightError, match="line 5 seems to use upper memory, which --tier"):
        export(source, output, tier="small")
    assert "the fast ndraw" in export(output, output, general=False)
    assert "the fast ndraw" in export(output, output)
    make_cart(source, FULL)
    report = export(source, tmp_path / "b.p8", general=False)
    assert "the fast ndraw" in report and "the faces of sprites 128-255" in report


def test_map_data_with_repeated_digits_is_not_baked_but_dithered_art_is(tmp_path):
    cart = open_cart(make_cart(tmp_path / "game.p8"))
    cells = np.random.default_rng(0).choice([0x22, 0x25, 0x32, 0x21, 0x48], (4, 32)).repeat(4, 1)
    cart.sheet[64:72] = np.stack([cells & 15, cells >> 4], axis=-1).reshape(8, 128)
    cart.sheet[72:80] = np.indices((8, 128)).sum(axis=0) % 2 * 3 + 4
    assert "sprites 128-143 look like map data" in export(
        save(tmp_path / "game.p8", cart), tmp_path / "a.p8"
    )


def test_a_range_of_sprites_can_have_its_own_settings(tmp_path):
    source, output = make_cart(tmp_path / "game.p8"), tmp_path / "lit.p8"
    mixed = "1,2:2x2:method=sphere:invert=x"
    plain = rl.load_sheet(source, sprites=SPRITES)
    other = rl.load_sheet(source, sprites=SPRITES, method="sphere", invert="x")
    assert (plain[1].faces != other[1].faces).any()
    for sprite, expected in zip(
        rl.load_sheet(source, sprites=mixed), (plain[0], other[1]), strict=True
    ):
        np.testing.assert_array_equal(sprite.faces, expected.faces)
    export(source, output, sprites=SPRITES)
    export(output, output, sprites=mixed)
    export(source, tmp_path / "direct.p8", sprites=mixed)
    assert open_cart(output).code == open_cart(tmp_path / "direct.p8").code
    for wrong, message in ("1:metod=box", "did you mean method"), ("1:faces=12", "cannot differ"):
        with pytest.raises(rl.RetrolightError, match=message):
            rl.load_sheet(source, sprites=wrong)


@pytest.mark.parametrize(
    ("name", "what"), [("a.pyxapp", "Pyxel app"), ("a.p64", "Picotron"), ("a.p64.png", "Picotron")]
)
def test_formats_that_are_not_read_are_refused_by_name(tmp_path, name, what):
    (tmp_path / name).write_bytes(b"PK")
    with pytest.raises(rl.RetrolightError, match=what):
        export(tmp_path / name, tmp_path / "lit.p8")


@pytest.mark.parametrize(
    "code", ["", "x=1", "-- title\nx=1\n", "-- a\n-- b\n-- c\n", "-->8\nx=1\n", "x=1\n-->8\n" * 15]
)
def test_the_games_code_and_title_come_through_any_number_of_exports(tmp_path, code):
    source, output = make_cart(tmp_path / "game.p8", code=code), tmp_path / "lit.p8"
    export(source, output)
    first = open_cart(output).code
    title, rest = re.split(r"(?s)-- retrolight begins.*retrolight ends\n", first)
    assert title.strip() == "\n".join(re.findall(r"^-- .*", code, re.MULTILINE)[:2])
    assert rest.count("-->8") <= 15 and rest.strip().endswith(code.strip().rpartition("\n")[2])
    for start in output, source:
        export(start, output)
        assert open_cart(output).code == first
