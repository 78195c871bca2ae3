"""Art, a device and a measure of agreement, for comparing each GPU's picture with the CPU's."""

import struct

import numpy as np
import pygame
import pytest

import retrolight as rl
from retrolight.assets.picture import Picture
from retrolight.errors import RetrolightError


@pytest.fixture(scope="session")
def device():
    pytest.importorskip("moderngl")
    from retrolight.runtime.shading.gpu.device import device

    try:
        return device()
    except RetrolightError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def cobbles():
    """96x64 RGBA: round stones in PICO-8's colours, with gaps between them."""
    y, x = np.mgrid[:64, :96]
    stones = np.random.default_rng(1).integers(1, 16, (4, 6))[y // 16, x // 16]
    stones[(x % 16 > 9) & (y % 16 < 6)] = 6  # a patch, so that no stone is its own mirror image
    shape = np.hypot(x % 16 - 7.5, y % 16 - 7.5) < 7.6
    pixels = np.insert(rl.Palette.load("pico8").colors[stones], 3, 255, axis=2)
    return pixels * shape[..., None]


@pytest.fixture(scope="session")
def sheet_file(cobbles):
    """Save the cobbles for Aseprite: three 32x64 frames, a glowing stripe, and these tags."""
    glow = np.zeros_like(cobbles)
    glow[20:23] = cobbles[20:23]

    def chunk(kind, body):
        return struct.pack("<IH", len(body) + 6, kind) + body

    def text(words):
        return struct.pack("<H", len(words.encode())) + words.encode()

    def save(path, tags=("all",)):
        first = [chunk(0x2004, struct.pack("<H10xB3x", 1, 255) + text(n)) for n in ("art", "glow")]
        listed = [struct.pack("<HH13x", n % 2, 2) + text(tag) for n, tag in enumerate(tags)]
        first.append(chunk(0x2018, struct.pack("<H8x", len(tags)) + b"".join(listed)))
        body = b""
        for number in range(3):
            chunks = [] if number else first
            for layer, pixels in enumerate([cobbles, glow]):
                cel = struct.pack("<H4xBH7xHH", layer, 255, 0, 32, 64)
                chunks.append(chunk(0x2005, cel + np.hsplit(pixels, 3)[number].tobytes()))
            data, time = b"".join(chunks), 50 + 100 * number
            body += struct.pack("<IHHH6x", len(data) + 16, 0xF1FA, len(chunks), time) + data
        header = struct.pack("<IHHHHHI", len(body) + 128, 0xA5E0, 3, 32, 64, 32, 1)
        path.write_bytes(header.ljust(128, b"\0") + body)
        return path

    return save


@pytest.fixture(scope="module")
def painted_light():
    """Every picture has unshaded colours, whatever the bake finds: in every third row, darker ones
    where it faces up and left and lighter ones where it faces away, as if painted from there."""

    def unshaded(picture):
        y, x = np.indices(picture.indices.shape)
        order = picture.palette.colors.sum(axis=1).argsort()
        steps = np.rint(picture.normals @ (1, -1, 0)).astype(int) * (x % 4) * (y % 3 == 0)
        return order.take(order.argsort()[picture.indices] + steps, mode="clip").astype(np.uint8)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Picture, "unshaded", property(unshaded))
        patch.setattr(Picture, "relight", 0.8)
        yield


@pytest.fixture(scope="session")
def frame():
    """A canvas's picture as [y, x, channel]."""

    def render(canvas):
        screen = pygame.Surface(canvas.get_size())
        canvas.render(screen)
        return pygame.surfarray.array3d(screen).swapaxes(0, 1)

    return render


@pytest.fixture(scope="session")
def agreement():
    """The share of pixels that are within 1/255 in every channel."""

    def share(ours, theirs):
        return (abs(ours[..., :3].astype(int) - theirs[..., :3]).max(axis=-1) <= 1).mean()

    return share
