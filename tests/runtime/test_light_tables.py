import tracemalloc

import retrolight as rl
from retrolight.runtime.shading import light_tables


def test_lights_that_keep_changing_do_not_grow_the_caches(kit, monkeypatch):
    monkeypatch.setattr(light_tables, "_PIXELS", 20_000)
    monkeypatch.setattr(light_tables, "_SEEN_ONCE", 16)
    canvas, light, held = kit.canvas(), rl.Light((40, 30)), []
    canvas.lights.append(light)
    tracemalloc.start()
    for frame in range(300):
        light.radius = 30 + frame // 2 / 100  # each size twice, so that it is kept
        kit.render(canvas)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] - held[60] < 100_000
