"""PICO-8 code: its character set, and the tokens by which the console measures it."""

import re

from retrolight.formats.cart import lua_tokens
from retrolight.formats.cart.base import to_bytes

MAX_TOKENS = 8192
MAX_CHARACTERS = 65535

# P8SCII as a .p8 file spells it. The five button glyphs carry a variation selector.
_GLYPHS = [
    glyph + "\ufe0f" * (glyph in "⬇⬅🅾➡⬆")
    for glyph in "\0¹²³⁴⁵⁶⁷⁸\t\nᵇᶜ\rᵉᶠ▮■□⁙⁘‖◀▶「」¥•、。゛゜"
    + bytes(range(32, 127)).decode()
    + "○█▒🐱⬇░✽●♥☉웃⌂⬅😐♪🅾◆…➡★⧗⬆ˇ∧❎▤▥"
    "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわをんっゃゅょ"
    "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲンッャュョ◜◝"
]
_CODES = {glyph[0]: bytes([code]) for code, glyph in enumerate(_GLYPHS)}
_CODES |= {chr(0x1D622 + letter): bytes([65 + letter]) for letter in range(26)}  # italic capitals
_CODES["\ufe0f"] = b""

_FREE = {",", ".", ":", ";", "::", ")", "]", "}", "end", "local"}
_BEFORE_A_SIGN = re.compile(
    r"[^\w\x80-\U0010ffff\"')\]};]+|and|or|not|if|elseif|then|else|do|in|return|until|while"
)
_NUMBER = re.compile(r"\.?\d")


def to_p8scii(text: str) -> bytes:
    """Code as the console stores it. A character that it lacks becomes its UTF-8 bytes.

    >>> to_p8scii("btn(❎)"), from_p8scii(b"\\x97")
    (b'btn(\\x97)', '❎')
    """
    return b"".join(_CODES[glyph] if glyph in _CODES else to_bytes(glyph) for glyph in text)


def from_p8scii(code: bytes) -> str:
    """Code as a .p8 file spells it."""
    return "".join(_GLYPHS[byte] for byte in code)


def count_tokens(code: str) -> int:
    """Count tokens as PICO-8 does: commas, closing brackets, `end`, `local` and the sign of a
    number are free.

    >>> count_tokens("spr(1,x-2,-3) -- hero")
    7
    """
    count, previous = 0, "("
    for token in lua_tokens.tokens(code, lua_tokens.PICO8):
        word = token[0]
        signs = word in "-~" and _NUMBER.match(code, token.end())
        count += not (word in _FREE or (signs and _BEFORE_A_SIGN.fullmatch(previous)))
        previous = word
    return count
