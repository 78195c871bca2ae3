"""Lights, the map, shadows and falloff on both consoles, against a plain model in pygame."""

import itertools
import math
import runpy
from dataclasses import replace

import numpy as np
import pytest

import retrolight as rl
from emulators.machines import FRAME, Pico8, Tic80
from emulators.scenes import dungeon, export, make_cart, reference, save, stopping_at
from retrolight.export.cart import lua
from retrolight.formats.cart import open_cart, tic

LIGHTS = [(30, 41, 43), (97, 70, 37), (61, 111, 29)]
STEPS = [2, 1, 1, 0, 0]


class Room:
    """A floor of tile 1 with walls of tile 4, on either console."""

    def __init__(self, folder, ending, addons, walls=(), lights=LIGHTS):
        source = make_cart(folder / f"room{ending}", {1: (1, 1), 2: (2, 2), 4: (1, 1)})
        export(source, folder / f"lit{ending}", addons=addons, sprites="1,2:2x2,4")
        self.pico = ending == ".p8"
        self.machine = (Pico8 if self.pico else Tic80)(folder / f"lit{ending}")
        self.sprites = rl.load_sheet(source, sprites="1,2:2x2,4")
        if self.pico:
            self.sprites = self.sprites.map(lambda sprite: stopping_at(sprite, 0))
        cells, width, flags = (0x2000, 128, 0x3000) if self.pico else (0x8000, 240, 0x14404)
        self.run = self.machine.run
        self.run(f"for v=0,19 do for u=0,19 do poke({cells}+v*{width}+u,1) end end")
        self.run("".join(f"poke({cells + v * width + u},4) " for u, v in walls))
        listed = ",".join(f"{{x={x},y={y},r={r}}}" for x, y, r in lights)
        self.run(f"poke({flags + 4},1) nlights={{{listed}}} nshine() cls(3)")

    def power(self, u, v):
        return self.run(f"return (nlight({u * 8 + 4},{v * 8 + 4}))")

    def draw_map(self, call="nmap", x=0, y=0):
        self.run(f"{call}(0,0,{x},{y},16,16)" if self.pico else f"{call}(0,0,16,16,{x},{y},0)")
        return self.machine.screen()[:128, :128]


def reaching(x, y):
    """(power, position) of each light that reaches a point's cell, strongest first."""
    middle = x // 8 * 8 + 4, y // 8 * 8 + 4
    powers = [(1 - (math.dist(middle, light[:2]) / light[2]) ** 2, light[:2]) for light in LIGHTS]
    return sorted((pair for pair in powers if pair[0] > 0), reverse=True)


@pytest.fixture(params=[".p8", ".tic"])
def ending(request):
    return request.param


@pytest.mark.parametrize("addons", [["map"], ["map", "falloff"], ["map", "shadows", "falloff"]])
def test_each_tile_takes_its_strongest_light_and_dims_with_distance(tmp_path, ending, addons):
    room = Room(tmp_path, ending, addons)
    floor = room.sprites[0]
    centers = list(itertools.product(range(4, 128, 8), repeat=2))
    draws = [(floor, at, [light for _, light in reaching(*at)[:1]]) for at in centers]
    expected = reference((128, 128), 3, draws)
    palette = rl.load(tmp_path / f"room{ending}").palette
    walks = [palette.shadows(colour) for colour in range(16)]
    for x, y in centers * ("falloff" in addons):
        steps = STEPS[math.ceil(4 * max([0, *(power for power, _ in reaching(x, y))]))]
        table = np.array([walk[min(steps, len(walk) - 1)] for walk in walks], np.uint8)
        tile = expected[y - 4 : y + 4, x - 4 : x + 4]
        tile[:] = np.where(floor.pixels[..., 3] > 0, table[tile], tile)
    np.testing.assert_array_equal(room.draw_map(), expected)


def test_with_votes_every_light_that_reaches_a_sprite_counts(tmp_path, ending):
    room = Room(tmp_path, ending, ["votes", "shadows"])
    draws = []
    for x, y in itertools.product(range(8, 128, 16), repeat=2):
        room.run(f"nspr(2,{x - 8},{y - 8},{'2,2' if room.pico else '0,1,0,0,2,2'})")
        draws.append((room.sprites[1], (x, y), [light for _, light in reaching(x, y)]))
    assert max(len(lights) for *_, lights in draws) > 1
    np.testing.assert_array_equal(
        room.machine.screen()[:128, :128], reference((128, 128), 3, draws)
    )


def test_wall_is_lit_and_what_lies_behind_it_is_not(tmp_path, ending):
    walls = [(8, v) for v in range(16) if v != 12]
    room = Room(tmp_path, ending, ["shadows"], walls, [(44, 44, 90), (200, 44, 0)])
    assert room.power(8, 5) > 0.8 and room.power(2, 5) > 0.8
    assert not any(room.power(u, v) for u in range(9, 16) for v in range(11))
    room.run("nlights[1].y=100 nshine()")
    assert room.power(11, 12) > 0.5, "light passes through the doorway"
    room.run("nlights[1].x=68 nlights[1].y=44 nshine()")
    assert room.power(11, 5) > 0.5, "a torch in the wall shines out"


def test_shifted_map_is_lit_as_if_the_lights_had_moved(tmp_path, ending):
    room = Room(tmp_path, ending, ["map", "shadows", "falloff"], [(5, 5), (10, 9)])
    still = room.draw_map()
    room.run("for _,light in ipairs(nlights) do light.x=light.x-11 light.y=light.y+5 end")
    room.run("nshine(0,0,-11,5) cls(3)")
    np.testing.assert_array_equal(room.draw_map(x=-11, y=5)[5:, :-11], still[:-5, 11:])


def test_falloff_goes_through_the_callers_palette_and_puts_it_back(tmp_path, ending):
    room = Room(tmp_path, ending, ["map", "falloff"])
    plain = room.draw_map()
    room.run("pal(1,12)" if room.pico else "poke4(0x7fe1,12)")
    state = (0x5F00, 64) if room.pico else (0x3FF0, 8)
    before = room.machine.memory(*state)
    np.testing.assert_array_equal(room.draw_map(), np.where(plain == 1, 12, plain))
    assert room.machine.memory(*state) == before


def test_nmap_in_the_dark_is_map_under_any_camera_and_layers(tmp_path):
    room = Room(tmp_path, ".p8", ["map"], [(5, 5)], [(-40, 0, 30)])
    for arguments in ("", "2,1,5,-3,9,7", "0,0,0,0,20,20,1"):
        shots = []
        for call in ("map", "nmap"):
            room.run(f"camera(13,21) cls(3) {call}({arguments})")
            shots.append(room.machine.screen())
        np.testing.assert_array_equal(*shots)


def test_scrolling_map_with_3_lights_shadows_and_20_sprites_fits_in_70_percent(tmp_path):
    export(dungeon(tmp_path / "a.p8"), tmp_path / "b.p8", addons=["map", "shadows", "falloff"])
    machine = Pico8(tmp_path / "b.p8")
    machine.frame()
    assert 0.3 < max(machine.cycles(f"now={step} _draw()") for step in range(3)) / FRAME < 0.7


@pytest.mark.parametrize("ending", [".p8", ".tic", ".pyxres"])
def test_a_platform_on_the_carts_map_is_one_shape(tmp_path, ending):
    """Its three tiles are far apart on the sheet, so only the map tells that they touch."""
    source = make_cart(tmp_path / f"game{ending}", {1: (1, 1)})
    cart, row = open_cart(source), [0, 3, *[5] * 12, 7, 0]
    for number in (3, 5, 7):
        cart.sheet[:8, number * 8 : number * 8 + 8] = 4
    if ending == ".p8":
        cart = replace(cart, text=f"{cart.text}__map__\n00\n{bytes(row).hex()}\n")
    elif ending == ".tic":
        cart.chunks[tic.MAP, 0] = bytes(240) + bytes(row).ljust(479, b"\0") + b"\1"
    else:
        data = [[0], [part for number in row for part in (number, 0)], [0]]
        cart.tables["tilemaps"].append({"width": 256, "height": 256, "imgsrc": 0, "data": data})
    sprites = rl.load_sheet(save(source, cart))
    left, middle, right = (sprites[number].faces for number in (3, 5, 7))
    assert (middle[0] == 3).all() and (middle[7] == 7).all() and {*middle.flat} <= {0, 3, 7}
    assert left[4, 0] == 5 and right[4, 7] == 1
    assert left[0, 7] == right[0, 0] == 3, "no end is rounded where it meets the middle"
    weaker = rl.load_sheet(source, sprites="5:strength=0.7")[0].faces
    assert {*weaker.flat} == {0, 3, 7} and np.count_nonzero(weaker) <= np.count_nonzero(middle)


@pytest.mark.parametrize(("name", "console"), [("demo.p8", Pico8), ("demo.tic", Tic80)])
def test_demo_cart_runs_and_holds_todays_runtime(tmp_path, name, console):
    machine = console(lua.FOLDER / name)
    first, later = machine.frame(0), machine.frame(3)
    assert len(np.unique(first)) > 8 and (first != later).mean() > 0.1
    runpy.run_path(str(lua.FOLDER / "demo" / "make.py"))["main"](tmp_path)

    def logic(folder):
        cart = open_cart(folder / name)
        return [line for line in cart.code.splitlines() if line.startswith((" ", "function"))]

    assert logic(tmp_path) == logic(lua.FOLDER), "run python carts/demo/make.py"
