"""What is read from a game's code: the tiles that it draws, and the memory that it uses."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emulators.scenes import export, make_cart
from retrolight.export.cart.analysis import drawing
from retrolight.export.cart.analysis.memory import memory_use
from retrolight.export.cart.analysis.program import Program
from retrolight.formats.cart import lua_tokens, open_cart


def program(code):
    return Program({"game.p8": code}, lua_tokens.PICO8)


def sheet_changes(folder, ending, art, code, **settings):
    source, output = make_cart(folder / f"game{ending}", art, code), folder / f"lit{ending}"
    report = export(source, output, **settings)
    return not np.array_equal(open_cart(source).sheet, open_cart(output).sheet), report


@pytest.mark.parametrize("ending", [".p8", ".tic", ".pyxres"])
def test_the_sheet_is_left_alone_unless_faces_are_asked_onto_it(tmp_path, ending):
    assert not sheet_changes(tmp_path, ending, {1: (1, 1)}, None, sprites="1")[0]
    assert sheet_changes(tmp_path, ending, {1: (1, 1)}, None, faces_on_sheet=True)[0]


@pytest.mark.parametrize(("ending", "boss"), [(".p8", 18), (".tic", 18), (".pyxres", 34)])
def test_faces_keep_clear_of_art_that_was_not_named(tmp_path, ending, boss):
    sprites = {1: (1, 1), boss: (1, 2)}
    assert not sheet_changes(tmp_path, ending, sprites, None, sprites="1", faces_on_sheet=True)[0]


@pytest.mark.parametrize(
    ("ending", "code", "safe"),
    [
        (".p8", "spr(1,x,y) spr(n,x,y) spr(32,0,0,4,4) sspr(0,16,64,8,x,y)", True),
        (".p8", "-- spr(17,0,0)\nprint'spr(17,0,0)'", True),
        (".p8", "spr(0,0,0,4,2)", False),
        (".p8", "blank=17 spr(blank,0,0)", False),
        (".p8", "for i=0,3 do spr(16+i,0,0) end", False),
        (".p8", "spr(p.n,x,y,1,1.5)", False),
        (".p8", "spr(p.n,x,y,p.w,p.h)", False),
        (".p8", "spr(unpack(call))", False),
        (".p8", "local d=sspr d(10,4,2,6,x,y)", False),
        (".p8", "sspr(u,v,8,8,x,y)", False),
        (".p8", "mset(x,y,17)", False),
        (".tic", "spr(1,x//2,y,0,2,0,0,4,1)", True),
        (".tic", "spr(1,x//2,y,0,1,0,0,1,2)", False),
        (".tic", "ttri(0,0,9,9,0,9,u,v)", False),
    ],
)
def test_faces_never_go_where_the_code_may_draw(tmp_path, ending, code, safe):
    changed, report = sheet_changes(tmp_path, ending, {1: (1, 1)}, code + "\n", faces_on_sheet=True)
    assert changed == safe and ("faces went into the code" in report) != safe


@pytest.mark.parametrize(
    "code",
    [
        "x=rnd(0x8000) best=-32768 print('best 40000') poke(0x5f2c,3)",
        "fillp(0xa5a5) palt(0x8000) poke2(0x5f31,0xa5a5) poke(0x4300,v&0x8000)",
        "function a() for i=0,32767 do end end function b(i) poke(0x6000+i,0) end",
        "local a=0x8000 function f() local a=0x4300 poke(a,1) end",
        "memcpy(0x6000,0,0x2000) poke(at-1,0) x=y%0x8000",
        "poke(0x5f56,0x10) poke(unpack(split'0x5f2e,0x9000')) -- poke(0x8000,1)",
    ],
)
def test_a_large_number_that_is_no_address_leaves_upper_memory_free(code):
    assert memory_use(program(code)).upper is None


@pytest.mark.parametrize(
    "line",
    [
        "poke(0x8000+i,1)",
        "poke4(-32768,1)",
        "memcpy(0,high+n*0x2000,0x2000)",
        "memset(0x6000,0,0x4000)",
        "poke(0x6000+0x2000,1)",
        "for a=0xc000,0xcfff do poke(a,0) end",
        "function put(a) poke(a,0) end put(40000)",
        "function base() return high end x=peek2(base())",
        "level={at=0xa000} reload(level.at,0,99)",
        "banks={0x8000,0xa000} x=@banks[i]",
        "x=%(high+2)",
        "p=poke p(0x5f54,0x60)",
        "poke(0x5f56,0x80)",
        "poke(unpack(split'0x5f55,0'))",
        '?"\\^@80000001a"',
        "run'poke,0x9000,1'",
    ],
)
def test_an_address_in_upper_memory_is_found_with_its_line(line):
    assert memory_use(program(f"high=0x8000\n{line}\ny=1")).upper == "game.p8, line 2"


def test_only_assignments_to_globals_count():
    code = """a,t.b,c[1]=1 d+=1 function e(f) f=1 local g g=2 h={i=1,j=function() k=1 end} end
    for l=1,2 do l=3 end if(m==1) n=1 function o.p() end local function q() end"""
    assert set(program(code).assigned_globals) == set("adehkn")


PIECES = """( ) [ ] { } , . : = += - * << | @ % .. ... " ' [[ -- 1 0x8000 1e9 a b poke spr sspr
split unpack function end local for do if then return and or""".split()  # noqa: SIM905


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from([1, 1, 200]))
def test_any_text_can_be_read(pieces, times):
    read = program(" ".join(pieces * times))
    for place in (*memory_use(read), drawing.drawing(read, drawing.PICO8).anywhere):
        assert place in (None, "game.p8, line 1")
