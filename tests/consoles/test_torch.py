"""The round light on PICO-8 and TIC-80, against its plain formula."""

from dataclasses import replace

import numpy as np
import pytest

import retrolight as rl
from emulators.machines import FRAME, Pico8, Tic80, tokens
from emulators.scenes import darkened, dungeon, export, make_cart, save, torch_steps
from retrolight.formats.cart import p8

LIGHTS = [(40, 50, 44), (75, 66, 30), (120, 120, 36)]
WALLS = [(5, 4), (9, 7), (10, 7), (9, 8), (10, 8), (4, 9), (5, 10), (7, 11), (7, 12), (11, 4)]


class Screen:
    """A cart with a torch, whose screen is stripes of every colour."""

    def __init__(self, folder, ending, addons, walls=()):
        source = make_cart(folder / f"game{ending}")
        self.report = export(source, folder / f"lit{ending}", addons=addons, tier="none")
        self.pico, self.palette = ending == ".p8", rl.Palette.load(source)
        self.machine = (Pico8 if self.pico else Tic80)(folder / f"lit{ending}")
        self.run = self.machine.run
        cells, width, flags = (0x2000, 128, 0x3000) if self.pico else (0x8000, 240, 0x14404)
        self.run(
            f"poke({flags + 1},1) " + "".join(f"poke({cells + v * width + u},1) " for u, v in walls)
        )

    def lit(self, code):
        """The screen before and after some code."""
        start, size = (0x6000, 8191) if self.pico else (0, 16319)
        self.run(f"for i=0,{size} do poke({start}+i,i%15*17+17) end")
        before = self.machine.screen()
        self.run(code)
        return before, self.machine.screen()

    def check(self, code, lights, dark=None, hidden=None, unsure=False):
        """PICO-8 draws rings two rows at a time, so their edges may be a little off."""
        before, after = self.lit(code)
        steps, margin = torch_steps(before.shape, lights, dark, hidden)
        sure = (margin > (1.6 if self.pico else 0.01)) & ~np.asarray(unsure)
        np.testing.assert_array_equal(after[sure], darkened(before, self.palette, steps)[sure])
        return set(steps[sure].tolist())


def listed(lights):
    return f"nlights={{{','.join(f'{{x={x},y={y},r={r}}}' for x, y, r in lights)}}} "


def shadow(shape, light, walls):
    """The pixels whose ray from the light has come out of a wall, and those near such an edge."""
    solid = np.zeros((64, 64), bool)
    solid[tuple(np.transpose(walls)[::-1])] = True
    y, x = np.indices(shape)
    hidden, was = np.zeros(shape, bool), np.zeros(shape, bool)
    for part in np.linspace(0, 1, 240):
        u, v = (
            (start + 0.5 + (end - start) * part) // 8
            for start, end in zip(light, (x, y), strict=False)
        )
        wall = solid[v.astype(int), u.astype(int)]
        hidden, was = hidden | (was & ~wall), wall
    around = [np.roll(hidden, (j, i), (0, 1)) for j in (-1, 0, 1) for i in (-1, 0, 1)]
    return hidden, np.any(around, axis=0) != np.all(around, axis=0)


@pytest.fixture(params=[".p8", ".tic"])
def ending(request):
    return request.param


def test_one_light_darkens_every_pixel_along_the_ramps_in_dithered_rings(tmp_path, ending):
    screen = Screen(tmp_path, ending, ["torch"])
    assert "nspr" not in screen.report
    assert screen.check("light_x,light_y=61,70 ntorch(66)", [(61, 70, 66)]) == {0, 1, 2, 3, 4}
    screen.check("ntorch()", [(61, 70, 48)])
    screen.check("light_x,light_y=-20,3 ntorch(90)", [(-20, 3, 90)])
    for far in ("light_x=3000 ntorch(48)", "light_x,light_y=64,-900 ntorch(48)", "ntorch(0)"):
        assert not screen.lit(far)[1].any()


@pytest.mark.parametrize("light", ["64.3,50.7", "0.5,127.9", "-9.25,64"])
def test_no_pixel_is_missed_or_darkened_twice_between_the_rings(tmp_path, light):
    screen = Screen(tmp_path, ".p8", ["torch"])
    screen.run(f"cls(7) light_x,light_y={light} ntorch(47.6)")
    walk = [*screen.palette.shadows(7)[:4], 0]
    steps = np.vectorize(walk.index)(screen.machine.screen())
    x, y = map(float, light.split(","))
    most, least = (torch_steps((128, 128), [(x, y, 47.6 + more)])[0] for more in (-4, 4))
    assert (least <= steps).all() and (steps <= most).all()


@pytest.mark.parametrize("dark", [None, 1.5, 3])
def test_where_lights_overlap_the_brighter_wins(tmp_path, ending, dark):
    screen = Screen(tmp_path, ending, ["torch", "lights"])
    for lights in (LIGHTS, LIGHTS[::-1], []):
        screen.check(f"{listed(lights)} ndark={dark or 'nil'} ntorch()", lights, dark)


def test_a_light_flickers_by_no_more_than_it_is_told(tmp_path, ending):
    screen = Screen(tmp_path, ending, ["torch", "lights"])
    screen.run("nlights={{x=64,y=64,r=40,flicker=3}}")
    whole = [np.equal(*screen.lit(f"now={now} ntorch()"))[64].sum() for now in np.arange(6) / 11]
    assert 1 < np.ptp(whole) <= 2 * 6 * 6 / 11 + 2


def test_walls_cast_shadows_with_pixel_edges(tmp_path, ending):
    screen = Screen(tmp_path, ending, ["torch", "shadows"], WALLS)
    shape = screen.machine.screen().shape
    for x, y in (60, 61), (44, 40), (71, 63):
        hidden, edge = shadow(shape, (x, y), WALLS)
        assert (hidden & ~edge)[y - 30 : y + 30, x - 30 : x + 30].sum() > 100
        screen.check(f"light_x,light_y={x},{y} ntorch(60)", [(x, y, 60)], None, [hidden], edge)
    screen.check("light_x,light_y=44,36 ntorch(60)", [(44, 36, 60)])  # from inside a wall
    hidden, edge = shadow(shape, (44, 53), [(u - 2, v - 1) for u, v in WALLS])
    screen.check("light_x,light_y=44,53 ntorch(60,2,1)", [(44, 53, 60)], None, [hidden], edge)


@pytest.mark.parametrize("dark", [None, 2])
def test_one_lights_shadow_is_lit_by_another(tmp_path, ending, dark):
    screen = Screen(tmp_path, ending, ["torch", "lights", "shadows"], WALLS)
    lights = [(60, 61, 56), (100, 70, 44), (20, 100, 30)]
    hidden, edges = zip(
        *(shadow(screen.machine.screen().shape, at, WALLS) for at in lights), strict=True
    )
    assert hidden[0][66, 98] and not hidden[1][66, 98]
    code = f"{listed(lights)} ndark={dark or 'nil'} ntorch()"
    screen.check(code, lights, dark, hidden, np.any(edges, axis=0))


@pytest.mark.parametrize("addons", [[], ["shadows"], ["lights"], ["lights", "shadows"]])
def test_it_follows_camera_and_clip_and_leaves_all_else_as_it_was(tmp_path, ending, addons):
    screen = Screen(tmp_path, ending, ["torch", *addons], WALLS)
    call = "ntorch()" if "lights" in addons else "ntorch(50)"
    screen.run(f"{listed([(60, 61, 50), *LIGHTS, *LIGHTS])} light_x,light_y=60,61")
    before, whole = screen.lit(call)
    if screen.pico:
        screen.run(
            "pal(7,8) pal(0,3) palt(3,true) fillp(0x33cc.8) "
            "for i=0,32767,4 do poke4(i+0x8000,i) end"
        )
        spans = (0, 0x6000), (0x8000, 0x4000), (0xC000, 0x4000)
    else:
        screen.run("poke4(0x7fe7,8) poke4(0x7fe0,3)")
        spans = ((0x3FC0, 0x4040),)
    screen.run("clip(9,20,90,70)")
    state = [screen.machine.memory(*span) for span in spans]
    expected = before.copy()
    expected[20:90, 9:99] = whole[20:90, 9:99]
    np.testing.assert_array_equal(screen.lit(call)[1], expected)
    assert [screen.machine.memory(*span) for span in spans] == state
    if screen.pico:
        shots = [screen.lit(f"clip() camera({at}) cls(7) {call}")[1] for at in ("0,0", "-6,14")]
        np.testing.assert_array_equal(shots[0][14:, :-6], shots[1][:-14, 6:])


@pytest.mark.parametrize(("addons", "most", "share"), [([], 220, 0.25), (["shadows"], 550, 0.45)])
def test_one_light_is_within_its_tokens_and_its_share_of_a_frame(tmp_path, addons, most, share):
    source, output = dungeon(tmp_path / "game.p8"), tmp_path / "lit.p8"
    save(source, replace(p8.read(source), code=""))
    export(source, output, addons=["torch", *addons], tier="none")
    assert tokens(output) <= most
    assert 0.15 < Pico8(output).cycles("light_x,light_y=64,64 ntorch(48)") / FRAME <= share


def test_nspr_takes_the_nearest_torch_with_no_call_of_nshine(tmp_path, ending):
    source = make_cart(tmp_path / f"game{ending}")
    shots = []
    for addons in ["torch", "lights"], []:
        export(source, tmp_path / f"lit{ending}", addons=addons)
        machine = (Pico8 if ending == ".p8" else Tic80)(tmp_path / f"lit{ending}")
        machine.run(f"{listed(LIGHTS)} light_x,light_y=75,66 nspr(1,80,70)")
        shots.append(machine.screen())
    np.testing.assert_array_equal(*shots)


def test_a_cart_without_sprites_can_have_a_torch(tmp_path):
    source, output = save(tmp_path / "game.p8", p8.blank()), tmp_path / "lit.p8"
    assert "nspr" not in export(source, output, addons=["torch"])
    assert "ntorch(48)" in export(output, output)


def test_ramps_follow_the_colours_that_the_cart_shows(tmp_path):
    # Colour 3 is shown as black's neighbour, so nothing may be "darker" by turning into white.
    code = "pal({[1]=135,[3]=128},1)\nfunction _draw() end\n"
    source = make_cart(tmp_path / "game.p8", code=code)
    assert "game.p8, line 4 shows" in export(source, tmp_path / "lit.p8", addons=["torch"])
    machine = Pico8(tmp_path / "lit.p8")
    machine.run("cls(2) light_x,light_y=64,64 ntorch(60)")
    assert 1 not in machine.screen(), "colour 1 is now light yellow"
