"""Split a cart's code into tokens, as PICO-8's dialect of Lua or as standard Lua."""

import re
from collections.abc import Iterator

_PATTERN = r"""(?P<comment>--\[(?P<a>=*)\[.*?(?:\](?P=a)\]|\Z)|(?:%s)[^\n]*)
    |(?P<string>\[(?P<b>=*)\[.*?(?:\](?P=b)\]|\Z)|"(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?)
    |(?P<number>0[xX][0-9a-fA-F]*(?:\.(?!\.)[0-9a-fA-F]*)?|0[bB][01]*(?:\.(?!\.)[01]*)?
        |\d+(?:\.(?!\.)\d*)?|\.\d+)
    |(?P<word>[\w\x80-\U0010ffff]+)
    |\.\.\.|::|(?:>>>|<<>|>><|<<|>>|\^\^|\.\.|//|[-+*/\\%%^&|<>=~!])=?|\S"""

# In PICO-8, // begins a comment. In standard Lua it divides.
PICO8 = re.compile(_PATTERN % r"--|//|\#include\b", re.DOTALL | re.VERBOSE)
STANDARD = re.compile(_PATTERN % "--", re.DOTALL | re.VERBOSE)


def tokens(code: str, dialect: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """Every token but the comments. Its `lastgroup` is "string", "number", "word" or None.

    >>> [token[0] for token in tokens("x=7//2 -- half", STANDARD)]
    ['x', '=', '7', '//', '2']
    """
    return (token for token in dialect.finditer(code) if not token["comment"])


def number(text: str) -> float | None:
    """The value of a numeral, or None if the text is not one.

    >>> number("0x1.8"), number("0b11"), number("-2"), number("best")
    (1.5, 3.0, -2.0, None)
    """
    found = re.fullmatch(r"(-?)(0[xb])?([0-9a-f]{0,32})\.?([0-9a-f]{0,32})", text.strip().lower())
    if found is None:
        return None
    sign, prefix, whole, fraction = found.groups()
    base = {"0x": 16, "0b": 2, None: 10}[prefix]
    try:
        return float(int(sign + whole + fraction, base) / base ** len(fraction))
    except ValueError:
        return None
