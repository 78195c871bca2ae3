"""Carts to test on, and the picture that pygame's ndraw makes of them."""

import math
from dataclasses import replace

import numpy as np
import pygame

import retrolight as rl
from retrolight.export import pico8, pyxel, tic80
from retrolight.formats.cart import p8, pyxres, tic

EXPORTS = {".p8": pico8.export, ".png": pico8.export, ".pyxres": pyxel.export}
EXPORTS |= {".tic": tic80.export, ".lua": tic80.export}
BLANKS = {".p8": p8.blank, ".png": p8.blank, ".tic": tic.blank, ".lua": tic.blank}
BLANKS |= {".pyxres": pyxres.blank}
CODE = {"PICO-8": "function _draw()\n cls()\nend\n", "TIC-80": "function TIC()\nend\n", "Pyxel": ""}


CHOICES = ("addons", "general", "include", "faces_on_sheet", "tier")


def export(source, output, force=False, **settings):
    extras = {name: settings.pop(name) for name in CHOICES if name in settings}
    run = pico8.export if ".p8" in source.name and output.suffix == ".lua" else None
    return "\n".join((run or EXPORTS[output.suffix])(source, output, settings, force, **extras))


def torch_steps(shape, lights, dark=None, hidden=None):
    """The plain formula of a torch. For each pixel, the steps into the dark (4 is black), and its
    distance from the edge of a ring. `hidden` gives, for each light, the pixels in its shadow."""
    y, x = np.indices(shape)
    rings, margin = np.full(shape, 6.0), np.full(shape, np.inf)
    for n, (lx, ly, radius) in enumerate(lights):
        place = np.hypot(x - lx, y - ly) * 11 / radius - 5
        own = np.floor(place).clip(0, 6)
        rings = np.minimum(rings, own if hidden is None else np.where(hidden[n], 6, own))
        margin = np.minimum(margin, abs(place - place.round().clip(1, 6)) * radius / 11)
    rings = rings if dark is None else np.minimum(rings, dark * 2)
    steps = (rings + (x + y) % 2) // 2
    return np.where((rings == 6) & (dark is None), 4, steps).astype(int), margin


def darkened(screen, palette, steps):
    """A screen with each pixel so many steps down a palette's ramps."""
    walks = [palette.shadows(colour) for colour in range(len(palette))]
    table = [[walk[min(n, len(walk) - 1)] for n in range(4)] + [0] for walk in walks]
    return np.array(table, np.uint8)[screen, steps]


def blob(width, height, seed=0, transparent=0):
    """A lopsided round shape in every colour but the transparent one."""
    y, x = np.mgrid[:height, :width] + 0.5
    shape = np.hypot(x / width - 0.5, y / height - 0.5) < 0.5
    shape[: height // 4, : width // 3] = False
    colours = np.delete(np.arange(16, dtype=np.uint8), transparent)
    patches = np.random.default_rng(seed).choice(colours, (height // 2, width // 2))
    return np.where(shape, patches.repeat(2, 0).repeat(2, 1), transparent).astype(np.uint8)


def make_cart(path, sprites=None, code=None, transparent=0):
    """A cart with a blob for each `{number: (w, h)}`, in tiles."""
    cart = BLANKS[path.suffix]()
    sheet = cart.sheet.copy()
    for number, (w, h) in (sprites or {1: (1, 1), 2: (2, 2)}).items():
        y, x = (8 * part for part in divmod(number, cart.columns))
        sheet[y : y + h * 8, x : x + w * 8] = blob(w * 8, h * 8, number, transparent)
    return save(path, replace(cart, sheet=sheet, code=CODE[cart.console] if code is None else code))


def save(path, cart):
    for file, data in cart.encode(path).items():
        file.write_bytes(data)
    return path


def around(x, y, count=8):
    """A light in every sector, off its middle."""
    angles = (np.arange(count) + 0.3) * math.tau / count
    return [(x + round(60 * math.cos(a)), y - round(60 * math.sin(a))) for a in angles]


def reference(size, background, draws):
    """Palette indices from `rl.ndraw`, for each (sprite, centre, lights)."""
    palette = draws[0][0].palette
    surface = pygame.Surface(size)
    surface.fill(palette.colors[background].tolist())
    for sprite, center, lights in draws:
        rl.ndraw(surface, sprite, center, *lights)
    return palette.nearest(pygame.surfarray.array3d(surface).swapaxes(0, 1))


def stopping_at(sprite, transparent):
    """A sprite with the ramps that PICO-8 gets: a step onto the transparent colour is not taken."""
    palette = sprite.palette
    stays = {
        name: {int(c): int(c) for c in np.flatnonzero(getattr(palette, name) == transparent)}
        for name in ("lighter", "darker")
    }
    return sprite.with_ramps(palette.edit(**stays))


def dungeon(path, radius=40, size=1):
    """A PICO-8 cart that scrolls over a full map with pillars, under 3 lights and 20 sprites."""
    code = f"""
function _draw()
 cls()
 local x,y=19+t()*3,13+t()*5
 camera(x,y)
 nlights={{}}
 for i=0,2 do add(nlights,{{x=x+64+cos(t()/7+i/3)*34,y=y+64+sin(t()/7+i/3)*34,r={radius}}}) end
 nshine()
 nmap(0,0)
 for i=0,19 do nspr(2,x+i%5*24+8,y+i\\5*28+12,{size},{size},i%2==0) end
end
"""
    make_cart(path, {1: (1, 1), 2: (2, 2), 4: (1, 1)}, code)
    y, x = np.indices((32, 128))
    cells = np.where((x % 5 == 2) & (y % 4 == 1), 4, 1).astype(np.uint8).tobytes()
    flags = "0000000001".ljust(256, "0")
    path.write_text(f"{path.read_text()}__gff__\n{flags}\n__map__\n{cells.hex(chr(10), -128)}\n")
    return path
