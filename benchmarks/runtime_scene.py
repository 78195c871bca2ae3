"""The scene that the runtime benchmarks share, and baselines that draw it without retrolight."""

import itertools
import os
from collections.abc import Callable

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import numpy as np
import pygame

import retrolight as rl
from retrolight.formats.maps import normal_map

WARM = (255, 204, 140)
AMBIENT = (61, 64, 84)
FRAMES = 64
Frame = Callable[[], None]


class Scene:
    """A floor, moving 16x16 sprites and moving lights. Every rival plays the same 64 frames."""

    def __init__(self, size, radius, lights, sprites=100, walls=0, palette="pico8", still=False):
        self.size, self.radius, self.palette = size, radius, rl.Palette.load(palette)
        self.screen = pygame.display.set_mode(size)
        random = np.random.default_rng(1)
        self.art = [rl.load(self._blob(random), palette=palette) for _ in range(8)]
        self.floor = self._floor(random)

        def paths(count, speed):
            start, step = random.random((count, 2)) * size, random.normal(0, speed, (count, 2))
            places = (start + step * np.arange(FRAMES)[:, None, None]) % size
            return [list(map(tuple, frame)) for frame in places.astype(int).tolist()]

        self.sprites, self.lights = paths(sprites, 1), paths(lights, 0 if still else 2.5)
        unit = size[0] / 320
        corners, sides = random.random((walls, 2)) * size, random.uniform(8, 24, (walls, 2)) * unit
        self.walls = [pygame.Rect(*box) for box in np.hstack([corners, sides]).astype(int).tolist()]

    def _blob(self, random):
        y, x = np.mgrid[-7.5:8, -7.5:8]
        edge = 6.5 + 1.2 * np.sin(np.arctan2(y, x) * random.integers(2, 6) + random.random())
        pixels = np.zeros((16, 16, 4), np.uint8)
        patches = random.integers(len(self.palette), size=(4, 4)).repeat(4, 0).repeat(4, 1)
        pixels[..., :3], pixels[..., 3] = (
            self.palette.colors[patches],
            255 * (np.hypot(x, y) < edge),
        )
        return pixels

    def _floor(self, random):
        """Cobbles, with a normal and a height at every pixel."""
        y, x = np.mgrid[: self.size[1], : self.size[0]]
        height = (2 * np.sqrt(abs(np.sin(x * np.pi / 12) * np.sin(y * np.pi / 8)))).astype("f4")
        down, across = np.gradient(height)
        normals = np.dstack([-across, down, np.ones_like(height)])
        normals /= np.linalg.norm(normals, axis=2, keepdims=True)
        stones = random.integers(len(self.palette), size=(64, 64))[y // 8 % 64, x // 12 % 64]
        pixels = np.insert(self.palette.colors[stones], 3, 255, axis=2)
        return rl.Sprite.from_pixels(pixels, normals=normals, height=height, palette=self.palette)

    def steps(self):
        """The sprites' and the lights' positions, frame after frame."""
        return itertools.cycle(zip(self.sprites, self.lights, strict=True))

    def cast(self, art):
        """The picture of each sprite."""
        return [art[number % len(art)] for number in range(len(self.sprites[0]))]


def canvas(scene, palette, change=None, floor=None, **options) -> Frame:
    """retrolight. `change(canvas, frame_number)` runs before each frame."""
    lit = rl.Canvas(scene.size, scene.palette if palette else None, AMBIENT, **options)
    lights = [rl.Light(radius=scene.radius, color=WARM) for _ in scene.lights[0]]
    lit.lights, lit.walls = list(lights), scene.walls
    steps, cast, count = scene.steps(), scene.cast(scene.art), itertools.count()

    def frame():
        places, lamps = next(steps)
        for light, pos in zip(lights, lamps, strict=True):
            light.pos = pos
        if change:
            change(lit, next(count))
        lit.blit(floor or scene.floor, (0, 0))
        for sprite, pos in zip(cast, places, strict=True):
            lit.blit(sprite, pos)
        lit.render(scene.screen)

    return frame


def flat_glow(scene) -> Frame:
    """No normals at all: add a disc for each light to the ambient, and multiply the scene by it."""
    screen, radius = scene.screen, scene.radius
    floor, cast = scene.floor.surface.convert(), scene.cast(_alpha(s.surface for s in scene.art))
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    falloff = np.clip(1 - np.hypot(x, y) / radius, 0, 1) ** 1.2
    disc = pygame.surfarray.make_surface((falloff[..., None] * WARM).astype(np.uint8)).convert()
    glow, steps = screen.copy(), scene.steps()

    def frame():
        places, lamps = next(steps)
        screen.blit(floor, (0, 0))
        for sprite, pos in zip(cast, places, strict=True):
            screen.blit(sprite, pos)
        glow.fill(AMBIENT)
        for x, y in lamps:
            glow.blit(disc, (x - radius, y - radius), None, pygame.BLEND_RGB_ADD)
        screen.blit(glow, (0, 0), None, pygame.BLEND_RGB_MULT)

    return frame


def plain_numpy(scene) -> Frame:
    """The RGB formula in planar float32, over each light's own window; shadows as polygons."""
    screen, radius, (width, height) = scene.screen, scene.radius, scene.size
    color, normal = screen.copy(), screen.copy()
    floors = scene.floor.surface.convert(), _normal_surface(scene.floor).convert()
    pictures = scene.cast(_alpha(sprite.surface for sprite in scene.art))
    maps = scene.cast(_alpha(map(_normal_surface, scene.art)))
    warm = np.array(WARM, np.float32)[:, None, None] * np.float32(1.6 / 255)
    steps = scene.steps()

    def planar(surface):
        return pygame.surfarray.pixels3d(surface).T.astype(np.float32, order="C")

    def frame():
        places, lamps = next(steps)
        for plane, floor, cast in zip((color, normal), floors, (pictures, maps), strict=True):
            plane.blit(floor, (0, 0))
            for sprite, pos in zip(cast, places, strict=True):
                plane.blit(sprite, pos)
        normals = (planar(normal) - 128) / 127
        light = np.empty_like(normals)
        light[:] = np.array(AMBIENT, np.float32)[:, None, None] / 255
        for x, y in lamps:
            box = pygame.Rect(x - radius, y - radius, 2 * radius + 1, 2 * radius + 1)
            box = box.clip(0, 0, width, height)
            dx = x - np.arange(box.left, box.right, dtype=np.float32)
            dy = np.arange(box.top, box.bottom, dtype=np.float32)[:, None] - y
            squared = dx * dx + dy * dy
            nx, ny, nz = normals[:, box.top : box.bottom, box.left : box.right]
            facing = np.maximum((nx * dx + ny * dy + nz * 26) / np.sqrt(squared + 26 * 26), 0)
            lit = np.ceil(np.clip(1 - np.sqrt(squared) / radius, 0, 1) ** 1.2 * facing * 6) / 6
            if scene.walls:
                lit *= _shadow_mask(scene.walls, box, x, y)
            light[:, box.top : box.bottom, box.left : box.right] += warm * lit
        pygame.surfarray.pixels3d(screen).T[:] = np.minimum(planar(color) * light, 255)

    return frame


def _shadow_mask(walls, box, x, y):
    mask = pygame.Surface(box.size, depth=8)
    mask.fill(1)
    for number in box.collidelistall(walls):
        wall = walls[number]
        corners = [wall.topleft, wall.topright, wall.bottomright, wall.bottomleft]
        for (ax, ay), (bx, by) in zip(corners, corners[1:] + corners[:1], strict=True):
            if (ax - x) * (by - y) > (ay - y) * (bx - x):
                far = [(px + (px - x) * 20, py + (py - y) * 20) for px, py in ((bx, by), (ax, ay))]
                quad = [(px - box.x, py - box.y) for px, py in ((ax, ay), (bx, by), *far)]
                pygame.draw.polygon(mask, 0, quad)
    return pygame.surfarray.pixels2d(mask).T


def _alpha(surfaces):
    return [surface.convert_alpha() for surface in surfaces]


def _normal_surface(sprite):
    pixels = np.dstack([normal_map.encode(sprite.normals), sprite.pixels[..., 3]])
    return pygame.image.frombytes(pixels.tobytes(), sprite.size, "RGBA")
