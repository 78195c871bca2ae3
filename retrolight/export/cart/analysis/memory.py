"""Whether a PICO-8 game uses the memory that a runtime would need, and on which line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from retrolight.export.cart.analysis.program import BINARY, Program
from retrolight.export.cart.analysis.values import Evaluator, Value, constant
from retrolight.formats.cart import lua_tokens

_SHEET_END, _UPPER = 0x1000, 0x8000
_SHEET_POINTER, _SCREEN_POINTER, _MAP_POINTER = 0x5F54, 0x5F55, 0x5F56

# For each function, its arguments: an address that is written or read, and a length in bytes.
_SIGNATURES = {
    **dict.fromkeys(["poke", "poke2", "poke4"], "written"),
    **dict.fromkeys(["peek", "peek2", "peek4"], "read length"),
    "memcpy": "written read length",
    "memset": "written value length",
    "reload": "written source length",
    "cstore": "target read length",
    "serial": "channel read length",
}
# Text that pokes when it is printed, or that a cart runs as code to save tokens.
_POKING_TEXT = re.compile(r"\\\^[@!]([0-9a-f]{4})|\b(?:poke[24]?|memcpy|memset)\W{1,2}(\w+)", re.I)


class MemoryUse(NamedTuple):
    """Each is the place of the first line that does so, or None."""

    upper: str | None
    """Reads or writes upper memory, or remaps the sheet or the screen."""
    big_map: str | None
    """Moves the map to upper memory."""
    sheet: str | None
    """Changes the sprite sheet."""


class _Access(NamedTuple):
    at: int
    address: Value
    writes: bool
    length: float = 1
    first_byte: Value | None = None


def memory_use(program: Program) -> MemoryUse:
    """Follow the numbers that reach `poke`, `memcpy` and their kin.

    >>> code = "x=rnd(0x8000)\\nbuffer=0x8000\\nmemcpy(buffer,0x6000,64)"
    >>> memory_use(Program({"game.p8": code}, lua_tokens.PICO8)).upper
    'game.p8, line 3'
    """
    upper, big_map = [], []
    sheet = [call.at for call in program.calls({"sset"})]
    for at, address, writes, length, byte in _accesses(program):
        # PICO-8's numbers wrap round, so -32768 is 0x8000. But a small negative part of an unknown
        # number is only an offset, and a small positive one is no address in the sheet.
        starts = [n % 0x10000 for n in address.numbers if address.bounded or not -256 < n < 0]
        if any(start + length > _UPPER for start in starts):
            upper.append(at)
        if writes and not {_SHEET_POINTER, _SCREEN_POINTER}.isdisjoint(starts):
            upper.append(at)
        if writes and _MAP_POINTER in starts and not (byte and _is_low_page(byte)):
            upper.append(at)
            big_map.append(at)
        if writes and address.bounded and min(starts) < _SHEET_END:
            sheet.append(at)
    return MemoryUse(*(program.place(min(ats)) if ats else None for ats in (upper, big_map, sheet)))


def _is_low_page(byte: Value) -> bool:
    return byte.bounded and all(number % 256 < _UPPER >> 8 for number in byte.numbers)


def _accesses(program: Program) -> Iterator[_Access]:
    evaluator = Evaluator(program)
    for call in program.calls(_SIGNATURES):
        values = [evaluator.value(argument) for argument in call.arguments[:3]]
        given = dict(zip(_SIGNATURES[call.name].split(), values, strict=False))
        length = max(min(given.get("length", constant(1)).numbers), 1)
        if "written" in given:
            byte = values[1] if call.name.startswith("poke") and len(values) > 1 else None
            yield _Access(call.at, given["written"], True, length, byte)
        if "read" in given:
            yield _Access(call.at, given["read"], False, length)
    for at, word in enumerate(program.words):
        before = program.words[at - 1]
        is_prefix = before in BINARY or before in ("(", "[", "{", ",", "return") or "=" in before
        if word in ("@", "$") or (word == "%" and is_prefix):
            yield _Access(at, evaluator.value(program.operand(at + 1)), False)
        elif program.kinds[at] == "string":
            for digits, numeral in _POKING_TEXT.findall(word):
                if (number := lua_tokens.number(numeral or "0x" + digits)) is not None:
                    yield _Access(at, constant(number), True)
