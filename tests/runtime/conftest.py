"""Small art and short cuts for the runtime's tests."""

import numpy as np
import pygame
import pytest

import retrolight as rl


class Kit:
    """Canvases on one path and one device, and art to put on them."""

    def __init__(self, palette, gpu):
        self.palette, self.gpu = palette, gpu

    def canvas(self, size=(96, 64), **options):
        canvas = rl.Canvas(size, self.palette, gpu=self.gpu, **options)
        canvas.time = 0
        canvas.fill((194, 195, 199))
        return canvas

    @staticmethod
    def render(canvas):
        """The lit frame as (h, w, 3) ints."""
        screen = pygame.Surface(canvas.get_size(), 0, 32)
        canvas.render(screen)
        return pygame.surfarray.array3d(screen).swapaxes(0, 1).astype(int)

    @classmethod
    def luma(cls, canvas):
        return cls.render(canvas) @ (0.299, 0.587, 0.114)

    @staticmethod
    def noise(size=(24, 20), seed=0, holes=True, **fields):
        """Random PICO-8 colours, leaning every way."""
        random = np.random.default_rng(seed)
        shape = size[::-1]
        colors = rl.Palette.load("pico8").colors[random.integers(16, size=shape)]
        alpha = np.where(random.random(shape) < 0.2 * holes, 0, 255)
        normals = random.normal(size=(*shape, 3))
        normals[..., 2] = abs(normals[..., 2])
        normals /= np.linalg.norm(normals, axis=2, keepdims=True)
        pixels = np.dstack([colors, alpha]).astype(np.uint8)
        return rl.Sprite.from_pixels(pixels, normals=normals, palette="pico8", **fields)

    @staticmethod
    def block(size, color=(194, 195, 199), face=0, **fields):
        """One colour and one face."""
        pixels = np.full((size[1], size[0], 4), (*color, 255)[:4], np.uint8)
        return rl.Sprite.from_pixels(pixels, faces=np.full(size[::-1], face, np.uint8), **fields)


@pytest.fixture(scope="session", params=["cpu", "gpu"])
def gpu(request):
    if request.param == "gpu":
        try:
            rl.Canvas((1, 1), gpu=True)
        except rl.RetrolightError as error:
            pytest.skip(str(error))
    return request.param == "gpu"


@pytest.fixture(params=["pico8", None], ids=["palette", "rgb"])
def kit(request, gpu):
    """Runs a test on both paths."""
    return Kit(request.param, gpu)


@pytest.fixture
def palette_kit(gpu):
    return Kit("pico8", gpu)


@pytest.fixture
def rgb_kit(gpu):
    return Kit(None, gpu)


@pytest.fixture
def art():
    return Kit
