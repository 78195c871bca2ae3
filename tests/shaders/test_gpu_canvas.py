"""`gpu=True` draws the CPU's picture. The behaviour suite in tests/runtime runs on both as well."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

import retrolight as rl
from retrolight.runtime.shading.gpu import batches
from retrolight.runtime.shadows.visibility import Visible

SIZE = (157, 101)
COLORS = [(255, 204, 140), "red", (80, 160, 255), "green"]
WALLS = [pygame.Rect(40, 20, 9, 30), [(90, 50), (120, 60), (100, 80)], pygame.Rect(70, -30, 40, 9)]

# What is special about each scene: about the canvas, its lights, and what is drawn.
SCENES = {
    "one light": {"count": 1},
    "no lights": {"count": 0},
    "128 lights": {"count": 128, "light": {"energy": 0.1}},
    "smooth": {"bands": None},
    "many bands": {"bands": 19},
    "bayer": {"dither": "bayer4", "camera": (-7, -13)},
    "noise": {"dither": "noise", "camera": (5, 3)},
    "brightest wins": {"overlap": "max", "colored": True},
    "coloured": {"colored": True, "count": 12},
    "specular": {"specular": 0.7, "colored": True},
    "smooth specular": {"specular": 0.7, "bands": None, "overlap": "max"},
    "12 faces": {"faces": 12},
    "16 faces": {"faces": 16},
    "dawn": {"daylight": 0.4, "colored": True},
    "spots": {"light": {"spread": 100, "direction": 200}},
    "inverse sqrt": {"light": {"falloff": "inverse_sqrt"}},
    "own curve": {"light": {"falloff": lambda t: 1 - t / 2}},
    "flicker": {"light": {"flicker": 0.5}},
    "on the floor": {"light": {"height": 0}},
    "vast": {"light": {"radius": 1e6, "energy": 0.3}, "walls": WALLS},
    "sun": {"sun": True, "count": 1},
    "walls": {"walls": WALLS},
    "heights": {"height_shadows": True, "sun": True, "light": {"height": 9}},
    "upright": {"upright": True, "walls": WALLS, "dither": "bayer2", "colored": True},
    "everything": {"upright": True, "walls": WALLS, "height_shadows": True, "overlap": "max"},
}


def stage(
    cobbles, palette, gpu, count=4, light=(), colored=False, sun=False, upright=False, **rest
):
    canvas = rl.Canvas(SIZE, palette, gpu=gpu)
    for name, value in {"time": 1.5, **rest}.items():
        setattr(canvas, name, value)
    places = np.random.default_rng(count).uniform(-10, np.add(SIZE, 10), (count, 2)).tolist()
    for number, place in enumerate(places):
        color = COLORS[number % 4 * colored]
        canvas.lights.append(rl.Light(place, **{"radius": 55.5, "color": color, **dict(light)}))
    canvas.lights += [rl.Sun(-30, 35, energy=0.5)] * sun
    floor = rl.load(cobbles, palette="pico8")
    canvas.fill("gray40")
    canvas.blits([(floor, (-5, 3)), (floor.rotate(90), (95, -4)), (floor.flip(y=True), (0, 70))])
    if upright:
        post = floor.crop(0, 0, 16, 32).upright()
        canvas.blits([(post, (x, x * 7 % 110 - 20)) for x in range(0, 150, 13)])
    return canvas


@pytest.mark.parametrize("palette", [None, "pico8"])
@pytest.mark.parametrize("scene", SCENES)
def test_gpu_draws_the_cpus_picture(device, cobbles, frame, agreement, palette, scene):
    cpu, gpu = (frame(stage(cobbles, palette, gpu, **SCENES[scene])) for gpu in (False, True))
    assert agreement(cpu, gpu) >= 0.99


@pytest.mark.parametrize("palette", [None, "db32"])
def test_nothing_is_left_over_from_earlier_frames(device, cobbles, frame, agreement, palette):
    cpu, gpu = (stage(cobbles, palette, gpu) for gpu in (False, True))
    changes = [("walls", WALLS), ("dither", "noise"), ("dither", "bayer2"), ("specular", 1)]
    changes += [("camera", (9, 4)), ("camera", (12, 4)), ("walls", []), ("overlap", "max")]
    changes += [("dither", None), ("specular", 0), ("ambient", 0.5), ("bands", 3), ("lights", [])]
    for number, (name, value) in enumerate(changes):
        for canvas in cpu, gpu:
            canvas.lights[0].color = COLORS[number % 4]
            setattr(canvas, name, value)
        assert agreement(frame(cpu), frame(gpu)) >= 0.99, name


def test_shadows_too_many_for_one_batch_give_the_same_picture(device, cobbles, frame, monkeypatch):
    canvas = stage(cobbles, None, True, count=9, walls=WALLS, overlap="max")
    whole = frame(canvas)
    monkeypatch.setattr(batches, "BATCH_PIXELS", 10_000)
    assert np.array_equal(frame(canvas), whole)


def test_canvases_share_the_device_from_any_thread(device, cobbles, frame):
    canvases = [
        stage(cobbles, palette, True, count=n) for palette in (None, "pico8") for n in (1, 3)
    ]
    alone = [frame(canvas) for canvas in canvases]
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(frame, canvases)), alone)


def test_a_forked_process_gets_an_error_instead_of_waiting_for_ever(device, monkeypatch):
    monkeypatch.setattr(os, "getpid", lambda: -1)
    with pytest.raises(rl.RetrolightError, match="spawn"):
        rl.Canvas((4, 4), gpu=True)


@given(st.lists(st.lists(st.integers(0, 70), min_size=1, max_size=9), min_size=1, max_size=4))
def test_bits_are_the_packed_masks(lists):
    shadows = []
    for runs in lists:
        runs = [*runs, 1] if len(runs) % 2 == 0 else [*runs, 1, 0]
        shadows.append(Visible(pygame.Rect(0, 0, sum(runs), 1), np.array(runs)))
    masks = [np.pad(s.mask(s.area, np.True_)[0], (0, -s.area.w % 32)) for s in shadows]
    packed = np.packbits(np.concatenate(masks), bitorder="little")
    assert batches.bits(shadows).tobytes() == packed.tobytes()


def python(code, *before, **environment):
    command = [*before, sys.executable, "-c", f"import sys, pygame, retrolight as rl\n{code}"]
    environment = os.environ | environment | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


def test_a_cpu_canvas_never_imports_moderngl():
    code = "rl.Canvas((4, 4)).render(pygame.Surface((4, 4))); sys.exit('moderngl' in sys.modules)"
    assert python(code).returncode == 0


def test_without_moderngl_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "moderngl", None)
    with pytest.raises(rl.RetrolightError, match="pip install moderngl"):
        rl.Canvas((4, 4), gpu=True)


@pytest.mark.skipif(sys.platform != "linux", reason="hides the driver in EGL's way")
def test_without_a_driver_the_error_names_the_packages(device):
    result = python("rl.Canvas((4, 4), gpu=True)", __EGL_VENDOR_LIBRARY_FILENAMES="")
    assert "RetrolightError" in (last := result.stderr.splitlines()[-1])
    assert "libegl-mesa0" in last


WINDOW = """
import moderngl
canvas = rl.Canvas((32, 32), ambient=1, gpu=True) if {early} else None
screen = pygame.display.set_mode((32, 32), pygame.SCALED)
for color in "red", "blue":
    canvas = canvas or rl.Canvas((32, 32), ambient=1, gpu=True)
    canvas.fill(color)
    canvas.render(screen)
    pygame.display.flip()
    assert screen.get_at((9, 9)) == pygame.Color(color)

pygame.display.quit()
pygame.display.set_mode((32, 32), pygame.OPENGL)
own = moderngl.get_context()
canvas.render(plane := pygame.Surface((32, 32)))
own.clear(0, 1, 0)
assert own.screen.read((0, 0, 1, 1)) == bytes([0, 255, 0])
assert plane.get_at((9, 9)) == pygame.Color("blue")
"""


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run for a real window")
@pytest.mark.parametrize("early", [False, True])
def test_it_works_beside_a_window_that_uses_opengl_too(device, early):
    drivers = {"SDL_VIDEODRIVER": "x11", "SDL_RENDER_DRIVER": "opengl"}
    screen = "xvfb-run", "-a", "-s", "-noreset -screen 0 64x64x24"  # it outlives the first window
    result = python(WINDOW.format(early=early), *screen, **drivers)
    assert result.returncode == 0, result.stderr
