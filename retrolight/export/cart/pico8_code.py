"""Put together the Lua for a PICO-8 cart, from the files of carts/."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from retrolight import faces
from retrolight.arrays import Faces
from retrolight.export.cart import lua
from retrolight.export.cart.choices import Addons
from retrolight.export.cart.job import CartJob
from retrolight.export.cart.pico8_slots import lay_out
from retrolight.formats.cart import lua_tokens, p8code
from retrolight.formats.cart.base import TILE, join, split, unnibble

# The start-up works on the screen. A cart's own block runs first, in a plain draw state, but a
# file may be included anywhere and so must put the state back.
_OWN_START_UP = "cls()\n", "poke(0x5f54,0)\ncls()\n"
_INCLUDED_START_UP = (
    "local nstate={peek(0x5f00,128)}\npal() camera() fillp() cls()\n",
    "cls()\npoke(0x5f00,unpack(nstate))\n",
)
_LIGHT_DEFAULT = re.compile(r"^light_x(,light_y)?=light_x or .*\n", re.MULTILINE)
_SHADOW_HOOK = re.compile(r"^(?: *--.*\n)* *if\(nshadows.*\n", re.MULTILINE)
# The bytes from 0x5f54 to the secondary palette: the screen as the sheet, and all else as usual.
_SCREEN_AS_SHEET = [0x60, 0x60, 0x20, 128, 0, 0, 0, 0, 0, 0, 0xFF, 0]


@dataclass(frozen=True)
class Build:
    """One way to light a cart."""

    runtime: str | None
    """What draws lit sprites: "fast", "general", "small", or nothing."""
    addons: Addons
    nsspr: bool = False

    @property
    def is_full(self) -> bool:
        """Whether it has faces, and lights sprites from any direction."""
        return self.runtime in ("fast", "general")

    @property
    def functions(self) -> set[str]:
        """The functions that a game can call."""
        has = {"nspr": self.runtime, "ndraw": self.is_full, "nsspr": self.nsspr}
        return {name for name, present in has.items() if present} | self.addons.functions


def assemble(job: CartJob, build: Build) -> str:
    """The code of a build, with the job's faces and ramps in its tables."""
    assert job.program is not None
    addons, parts = build.addons, []
    if build.runtime == "small":
        parts.append(_small(job))
    elif build.runtime:
        before, after = _INCLUDED_START_UP if job.include else _OWN_START_UP
        parts += [before, *(_fast if build.runtime == "fast" else _general)(job), after]
        steps = {"nsteps": _split(color for ramp in job.plan.ramps[2:] for color in ramp)}
        parts += [lua.load(name, **steps if name == "falloff" else {}) for name in addons.by_cell]
        listed = "nspr_lights" if addons.by_cell else "nspr_torches"
        parts.append(lua.load(listed if "lights" in addons.names else "nspr"))
        parts += [lua.load("nsspr")] * build.nsspr
    if "torch" in addons.names:
        parts.append(_torch(job, addons))
    code = lua.combine(parts)
    if defaults := _LIGHT_DEFAULT.findall(code):
        names = ["light_x", "light_y"][: 1 + any(defaults)]
        values = (f"{name} or 0" if job.include else "0" for name in names)
        code = f"{lua.numbers(names)}={lua.numbers(values)}\n{_LIGHT_DEFAULT.sub('', code)}"
    return lua.enclose(code, job.program, lua_tokens.PICO8)


def _fast(job: CartJob) -> list[str]:
    slots = lay_out(job)
    assert slots is not None
    lighter, darker = _ramps(job)
    starts = 17 + 16 * faces.votes()[1:, _codes(job)]  # in nramps, counted from 1
    ndraw = lua.load(
        "ndraw",
        nramps=_split([*darker, *range(16), *lighter]),
        nvotes=_split(starts.ravel()),
        nbelow="64",
        nslots="{} for i=0,127 do nslots[ncopies[i+1]]=i end",
    )
    staging = _staging(job, slots.tiles, slots.tiles)
    return [*staging, "poke(0x5f54,0x60)\n", ndraw, *[lua.load("tiles")] * slots.in_pieces]


def _general(job: CartJob) -> list[str]:
    lighter, darker = _ramps(job)
    ndraw = lua.load(
        "ndraw_general",
        ndarker=_split(darker),
        nlighter=_split(lighter),
        ncolours=_split(job.storage.face_colors),
        nface="pget",
    )
    return [*_staging(job, [], range(256)), ndraw]


def _small(job: CartJob) -> str:
    """The rows of the sheet that have faces, lit here and now from each side."""
    lit, count = job.storage.lit or [0], job.plan.count
    rows = slice(lit[0] // 16 * TILE, (lit[-1] // 16 + 1) * TILE)
    codes = np.zeros_like(job.storage.painted)
    codes[lit] = _codes(job)[job.storage.painted[lit]]
    ramps = np.array([range(16), *_ramps(job)], np.uint8)  # for the votes 0, 1 and -1
    strings = {}
    for side, sector in (("right", 1), ("left", 1 + count // 2)):
        votes = faces.votes(count)[sector, codes]
        sheet = join(ramps[votes, split(job.storage.on(job.plan.sheet))], 16)
        strings[side] = _bytes_literal(unnibble(sheet[rows]))
    code = lua.load("nspr_small", **strings)
    start, size = rows.start * 64, (rows.stop - rows.start) * 64
    for page in (0x8000, 0xA000):
        code = code.replace(f"\npoke({page:#x},", f"\npoke({page + start:#x},")
    return code.replace('",1,0))\n', f'",1,{size}))\n')


def _torch(job: CartJob, addons: Addons) -> str:
    shades = [range(16), *job.plan.ramps[2:]]
    several = "lights" in addons.names
    # The list is indexed by ring, from 6. pal() starts at colour 1, and black stays black.
    rings = [""] * 5 + [lua.numbers(shades[ring // 2][1:]) for ring in range(6 + several)]
    pairs = [color + 16 * darker for color, darker in enumerate(job.plan.ramps[1])]
    code = lua.load(
        "torches" if several else "torch",
        rings=lua.string("|".join(rings)),
        pairs=lua.string(lua.numbers([*_SCREEN_AS_SHEET, *pairs])),
    )
    if "shadows" not in addons.names:
        return _SHADOW_HOOK.sub("", code).replace("ntorch(r,...)", "ntorch(r)")
    code = code.replace("if(nshadows and ", "if(").replace("if(nshadows) ", "")
    return f"{lua.load('torch_shadows')}\n{code}"


def _ramps(job: CartJob) -> list[list[int]]:
    """Lighter and darker. A lit copy cannot hold the transparent colour, so a step that would lead
    to it or away from it is not taken."""
    key = job.plan.transparent
    return [
        [old if key in (old, new) else new for old, new in enumerate(ramp)]
        for ramp in job.plan.ramps[:2]
    ]


def _codes(job: CartJob) -> Faces:
    """The face code that each colour stands for."""
    codes = np.zeros(16, np.uint8)
    codes[job.storage.face_colors] = np.arange(1, len(job.storage.face_colors) + 1)
    return codes


def _staging(job: CartJob, art: Sequence[int | None], faces_of: Sequence[int | None]) -> list[str]:
    """Code that lays out on the screen these tiles of art, and after them the faces of those."""
    storage = job.storage
    parts = []
    if storage.packed:
        places = _split(len(art) + faces_of.index(tile) for tile in storage.packed)
        parts.append(lua.load("unpack", npacked=lua.string(storage.text), nplaces=places))
    if art or storage.below:
        copies = [*art, *(None if tile is None else storage.below.get(tile) for tile in faces_of)]
        while len(copies) > len(art) + 1 and copies[-1] is None:  # nslots needs one for each slot
            copies.pop()
        parts.append(lua.load("copy", ncopies=_split("" if n is None else n for n in copies)))
    return parts


def _bytes_literal(data: bytes) -> str:
    """A string in which each character is a byte. White space is escaped, as editors change it."""
    text = re.sub(r'[\\"]', r"\\\g<0>", p8code.from_p8scii(data))
    text = text.replace("\n", r"\n").replace("\r", r"\r").replace("\t", r"\t")
    return '"' + re.sub("\0(?=[0-9])", r"\\000", text).replace("\0", r"\0") + '"'


def _split(values: Iterable[object]) -> str:
    return f'split"{lua.numbers(values)}"'
