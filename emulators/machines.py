"""PICO-8 and TIC-80 for running carts: each console's own Lua, with its drawing calls in Lua."""

import subprocess
import sys
from pathlib import Path

import lupa.lua53
import lupaz8
import numpy as np

from retrolight.formats.cart import open_cart, p8code, tic
from retrolight.formats.cart.base import nibbles, split, to_bytes, unnibble

HERE = Path(__file__).parent
FRAME = 139_810
"""PICO-8's cycles in a frame at 60 fps."""


class Pico8:
    """A cart, started."""

    def __init__(self, path):
        cart = open_cart(Path(path))
        self.lua = lupaz8.LuaRuntime(encoding=None)
        self.lua.execute((HERE / "pico8.lua").read_bytes(), name=b"api")
        load = self.lua.eval("function(s) for i=1,#s do poke(i-1,ord(s,i)) end end")
        load(cart.memory())
        self._read = self.lua.execute(
            b"local chr,peek=chr,peek return function(at,size) local s='' "
            b"for i=0,size-1,64 do s..=chr(peek(at+i,64)) end return s end"
        )
        self.run(cart.code)
        self.run("if(_init) _init()")

    def run(self, code):
        return self.lua.execute(p8code.to_p8scii(code.replace("\r\n", "\n") + "\n"))

    def frame(self, seconds=0):
        self.run(f"now={seconds} local u=_update60 or _update\nif(u) u()\n_draw()")
        return self.screen()

    def memory(self, start, size):
        return self._read((start + 0x8000) % 0x10000 - 0x8000, size)[:size]

    def screen(self):
        return nibbles(self.memory(0x6000, 0x2000)).reshape(128, 128)

    def cycles(self, code):
        """An estimate: 2 for each Lua instruction, and what pico8.lua charges for each call."""
        instructions, system = self.run(f"return measure(function() {code}\nend)")
        return round(2 * (instructions * 65536 - 1) + system * 65536)  # less the final return


class Tic80:
    """A cart, started."""

    def __init__(self, path):
        cart = open_cart(Path(path))
        self.lua = lupa.lua53.LuaRuntime(encoding=None)
        self.lua.execute((HERE / "tic80.lua").read_bytes())
        load = self.lua.eval("function(at,s) for i=1,#s do ram[at+i-1]=s:byte(i) end end")
        load(0x4000, unnibble(split(cart.sheet)))
        load(0x8000, cart.chunks.get((tic.MAP, 0), b""))
        load(0x14404, cart.chunks.get((tic.FLAGS, 0), b""))
        self.run(cart.code)
        self.run("if BOOT then BOOT() end")

    def run(self, code):
        return self.lua.execute(to_bytes(code))

    def frame(self, seconds=0):
        self.run(f"now={seconds} TIC()")
        return self.screen()

    def memory(self, start, size):
        ram = self.lua.globals()[b"ram"]
        return bytes(ram[at] for at in range(start, start + size))

    def screen(self):
        return nibbles(self.memory(0, 16320)).reshape(136, 240)


def shrinko(*arguments):
    """The output of shrinko8. Importing it would claim the module name `utils`."""
    main = "from shrinko.shrinko8 import main; raise SystemExit(main())"
    command = [sys.executable, "-c", main, *arguments]
    return subprocess.run(command, capture_output=True, check=True, text=True).stdout


def tokens(path):
    """PICO-8 tokens, by shrinko's count."""
    return int(shrinko(path, "--count", "--no-count-compress").split("tokens:")[1].split()[0])


def colored(path, screen):
    """A screen in the colours of a cart."""
    return np.asarray(open_cart(Path(path)).colors[screen])
