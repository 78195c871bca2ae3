"""`gpu=True` against the CPU canvas, and both against pygame-light2d.

pygame-light2d is timed if it is installed. It needs a real window: with no screen, use `xvfb-run`.
"""

import importlib.util
import os

import pygame

from benchmarks.runtime_scene import AMBIENT, WARM, Scene, canvas
from benchmarks.timing import race, table
from retrolight.runtime.shading.gpu.device import device

SIZES = (((320, 180), 70), ((640, 360), 140))
PATHS = ["palette GPU", "RGB GPU", "palette CPU", "RGB CPU"]


def ours(scene):
    scene.screen = scene.screen.copy()  # the peer takes the window
    return [canvas(scene, palette, gpu=gpu) for gpu in (True, False) for palette in (True, False)]


def light2d(scene):
    """The peer at its quickest: no shadow blur, and the sprites sent as one texture."""
    import pygame_light2d as peer

    picture = pygame.Surface(scene.size, pygame.SRCALPHA)
    floor = scene.floor.surface.convert()
    cast = scene.cast([sprite.surface.convert_alpha() for sprite in scene.art])
    engine = peer.LightingEngine(scene.size, scene.size, scene.size)
    if (renderer := engine.ctx.info["GL_RENDERER"]) != device().name:
        raise SystemExit(f"the window is on {renderer}; choose it with GLCONTEXT_DEVICE_INDEX")
    engine.shadow_blur_radius = 0
    engine.set_ambient(*AMBIENT)
    engine.hulls = [
        peer.Hull([wall.topleft, wall.topright, wall.bottomright, wall.bottomleft])
        for wall in scene.walls
    ]
    engine.lights = [peer.PointLight(pos, radius=scene.radius) for pos in scene.lights[0]]
    for light in engine.lights:
        light.set_color(*WARM)
    texture, whole, steps = engine.surface_to_texture(picture), picture.get_rect(), scene.steps()

    def frame():
        places, lamps = next(steps)
        for light, pos in zip(engine.lights, lamps, strict=True):
            light.position = pos
        picture.blit(floor, (0, 0))
        picture.blits(zip(cast, places, strict=True), False)
        texture.write(picture.get_buffer())
        engine.render_texture(texture, peer.BACKGROUND, whole, whole)
        engine.render()
        engine.ctx.finish()

    return frame


def medians(rivals):
    """After a warm-up, which also shows how many frames there is time for."""
    slowest = max(timing.median for timing in race(*rivals, rounds=1, calls=2))
    calls = max(1, min(int(300 / slowest), 16))
    return [timing.median for timing in race(*rivals, rounds=3, calls=calls)]


def against_the_peer():
    """Each lead is that of our slower path."""
    for size, radius in SIZES:
        for walls in (0, 20):
            for lights in (1, 8, 32, 128):
                scene = Scene(size, radius, lights, walls=walls)
                *times, peer = medians([*ours(scene), light2d(scene)])
                leads = peer / max(times[:2]), peer / max(times[2:])
                yield f"{size[0]}x{size[1]}", walls, lights, peer, *times, *leads


def against_the_cpu():
    """Up to 1920x1080 with 256 lights. The GPU pays from the first row whose ratio is over 1."""
    for size, radius in (*SIZES, ((1920, 1080), 140), ((1920, 1080), 420)):
        for lights, walls in (8, 0), (32, 0), (256, 0), (256, 20):
            times = medians(ours(Scene(size, radius, lights, walls=walls)))
            ratios = times[2] / times[0], times[3] / times[1]
            yield f"{size[0]}x{size[1]}", radius, walls, lights, *times, *ratios


def main():
    if importlib.util.find_spec("pygame_light2d"):
        del os.environ["SDL_VIDEODRIVER"]  # runtime_scene asks for no window
        pygame.init()
        header = [
            "size",
            "walls",
            "lights",
            "pygame-light2d",
            *PATHS,
            "GPU x faster",
            "CPU x faster",
        ]
        table(f"pygame-light2d on {device().name}, median ms", header, against_the_peer())
        pygame.quit()
        os.environ["SDL_VIDEODRIVER"] = "dummy"
    header = ["size", "radius", "walls", "lights", *PATHS, "palette CPU / GPU", "RGB CPU / GPU"]
    table(f"GPU and CPU on {device().name}, median ms", header, against_the_cpu())


if __name__ == "__main__":
    main()
