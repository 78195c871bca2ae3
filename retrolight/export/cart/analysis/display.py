"""The colours that a PICO-8 game shows, if it swaps some for those of the second palette."""

from collections import defaultdict

from retrolight.export.cart.analysis.program import Program
from retrolight.export.cart.analysis.values import Evaluator, constant
from retrolight.formats.cart import lua_tokens

_DISPLAY_PALETTE = 0x5F10


def display_palette(program: Program) -> tuple[list[int], str] | None:
    """For each colour, its index among all 32, and the place of the first line that sets one.

    Only constant swaps count. A colour that is given several values, as in a fade, stays as it is.

    >>> display_palette(Program({"a.p8": "pal(2,128+1,1)"}, lua_tokens.PICO8))[0][:4]
    [0, 1, 17, 3]
    """
    swaps: dict[int, set[int]] = defaultdict(set)
    first = None
    evaluator = Evaluator(program)

    def number(tokens: range) -> int | None:
        span = evaluator.value(tokens).span
        return span[0] if span and len(span) == 1 else None

    for call in program.calls({"pal", "poke"}):
        start = number(call.arguments[0]) if call.arguments else None
        if call.name == "poke":
            if start is None or not 0 <= start - _DISPLAY_PALETTE < 16:
                continue
            pairs = list(enumerate(map(number, call.arguments[1:]), start - _DISPLAY_PALETTE))
        elif len(call.arguments) < 2 or evaluator.value(call.arguments[-1]) != constant(1):
            continue
        elif len(call.arguments) == 3:
            pairs = [] if start is None else [(start, number(call.arguments[1]))]
        else:
            pairs = _table(program, evaluator, call.arguments[0])
        for color, shown in pairs:
            if shown is not None:
                swaps[color % 16].add(shown % 16 + 16 * (shown % 256 >= 128))
                first = call.at if first is None else first
    colors = [min(swaps[color]) if len(swaps[color]) == 1 else color for color in range(16)]
    return (colors, program.place(first)) if first is not None and max(colors) >= 16 else None


def _table(program: Program, evaluator: Evaluator, tokens: range) -> list[tuple[int, int | None]]:
    """The keys and values of `{...}` or `split"..."`, or of a variable that is given only one."""
    variable = program.variables.get(tokens.start) if len(tokens) == 1 else None
    if variable and len(variable.assigned) == 1:
        tokens = variable.assigned[0]
    words = [program.words[at] for at in tokens if program.words[at] not in "()"]
    if len(words) == 2 and words[0] == "split":
        listed = map(lua_tokens.number, words[1].strip("\"'").split(","))
        return [(key, None if n is None else int(n)) for key, n in enumerate(listed, 1)]
    pairs: list[tuple[int, int | None]] = []
    position = 0
    for item in program.items(tokens.start) if words[:1] == ["{"] else ():
        if program.words[item.start] == "[":
            end = program.partners.get(item.start, item.start)
            key = evaluator.value(range(item.start + 1, end)).span
            item = range(end + 2, item.stop)
        else:
            key = range(position := position + 1, position + 1)
        value = evaluator.value(item).span
        if key and value and len(key) == len(value) == 1:
            pairs.append((key[0], value[0]))
    return pairs
