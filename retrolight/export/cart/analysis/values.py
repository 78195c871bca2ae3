"""The numbers that an expression may have, following constants through variables and calls."""

import operator
from collections.abc import Callable, Iterable
from typing import NamedTuple

from retrolight.export.cart.analysis.program import BINARY, UNARY, Program, Variable
from retrolight.formats.cart import lua_tokens

_MAX_NUMBERS = 32  # in one value; of more, the extremes are kept
_MAX_DEPTH = 60
_LIMIT = 1 << 20  # no address or sprite number comes near it

_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "|": lambda a, b: int(a) | int(b),
    "<<": lambda a, b: a * 2 ** min(max(b, 0), 32),
}
_UNCHANGED = ("flr", "ceil", "floor", "tonum", "min", "max", "mid")


class Value(NamedTuple):
    """What is known of an expression. Whatever is unknown in it counts as 0, so the value of
    `0x8000+i` has the number 0x8000."""

    numbers: frozenset[float]
    bounded: bool
    """Whether nothing was unknown, so that it lies between the least and the greatest number."""

    @property
    def span(self) -> range | None:
        """The whole numbers that it may be rounded down to, if it is bounded."""
        low, high = int(min(self.numbers) // 1), int(max(self.numbers) // 1)
        return range(low, high + 1) if self.bounded else None


UNKNOWN = Value(frozenset([0]), False)


def constant(number: float) -> Value:
    """The value of a numeral."""
    return _value([number], True)


class Evaluator:
    """Works out the values of a program's expressions.

    >>> program = Program({"": "base=0x8000 poke(base+i*2+1,0)"}, lua_tokens.PICO8)
    >>> Evaluator(program).value(next(program.calls({"poke"})).arguments[0])
    Value(numbers=frozenset({32769.0}), bounded=False)
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        self._known: dict[tuple[Variable, bool], Value] = {}
        self._depth = 0

    def value(self, tokens: range) -> Value:
        if not tokens or self._depth > _MAX_DEPTH:
            return UNKNOWN
        self._depth += 1
        value = self._expression(tokens)
        self._depth -= 1
        return value

    def _expression(self, tokens: range) -> Value:
        """The shunting-yard algorithm: an operator waits until a weaker one follows it."""
        operand = self._program.operand(tokens.start)
        values = [self._operand(operand)]
        waiting: list[str] = []
        while True:
            sign = self._program.words[operand.stop] if operand.stop < tokens.stop else ""
            while waiting and BINARY[waiting[-1]] >= BINARY.get(sign, -1):
                right = values.pop()
                values[-1] = _combine(waiting.pop(), values[-1], right)
            if sign not in BINARY:
                return values[0]
            waiting.append(sign)
            operand = self._program.operand(operand.stop + 1)
            values.append(self._operand(operand))

    def _operand(self, tokens: range) -> Value:
        program = self._program
        if not tokens:
            return UNKNOWN
        first, last = tokens[0], tokens[-1]
        if program.words[first] in UNARY:
            negated = program.words[first] == "-"
            return _combine("-", constant(0), self.value(tokens[1:])) if negated else UNKNOWN
        if len(tokens) == 1 and program.kinds[first] in ("number", "string"):
            number = lua_tokens.number(program.words[first].strip("\"'"))
            return UNKNOWN if number is None else constant(number)
        if variable := program.variables.get(last):
            return self._variable(variable, called=False)
        opening = program.partners.get(last, last)
        if opening == first:  # (an expression), or {a list}
            inside = _union(map(self.value, program.items(first)))
            return inside if program.words[first] == "(" else _union([inside, UNKNOWN])
        if program.words[last] == "]":  # any item of the list
            return _union([self._list(opening - 1), UNKNOWN])
        return self._call(opening - 1)

    def _list(self, at: int) -> Value:
        variable = self._program.variables.get(at)
        return self._variable(variable, called=False) if variable else UNKNOWN

    def _call(self, at: int) -> Value:
        program = self._program
        name, arguments = program.words[at], program.arguments(at)
        if at not in program.variables or arguments is None:
            return UNKNOWN
        if name in _UNCHANGED:
            return _union(map(self.value, arguments))
        if name == "unpack" and arguments and arguments[0]:
            listed = self._listed(arguments[0]) if program.words[arguments[0][0]] == "split" else []
            return _value(listed[:1], False) if listed else UNKNOWN
        if name == "split" and arguments:
            return _value([0, *self._listed(arguments[0])], False)
        return self._variable(program.variables[at], called=True)

    def _listed(self, tokens: range) -> list[float]:
        """The numbers between commas in the first string among some tokens."""
        strings = (self._program.words[at] for at in tokens if self._program.kinds[at] == "string")
        numbers = map(lua_tokens.number, next(strings, "").strip("\"'[]").split(","))
        return [number for number in numbers if number is not None]

    def _variable(self, variable: Variable, called: bool) -> Value:
        key = variable, called
        if key not in self._known:
            self._known[key] = UNKNOWN  # in case its value depends on itself
            found = _union(map(self.value, variable.returns if called else variable.assigned))
            self._known[key] = Value(found.numbers, found.bounded and variable.complete)
        return self._known[key]


def _combine(sign: str, left: Value, right: Value) -> Value:
    if sign == "and":
        return right
    if sign == "or":
        return _union([left, right])
    if sign not in _ARITHMETIC:
        return UNKNOWN
    numbers = (_ARITHMETIC[sign](a, b) for a in left.numbers for b in right.numbers)
    return _value(numbers, left.bounded and right.bounded and sign != "|")


def _union(values: Iterable[Value]) -> Value:
    parts = list(values) or [UNKNOWN]
    return _value((n for part in parts for n in part.numbers), all(part.bounded for part in parts))


def _value(numbers: Iterable[float], bounded: bool) -> Value:
    ordered = sorted({min(max(number, -_LIMIT), _LIMIT) for number in numbers})
    del ordered[_MAX_NUMBERS // 2 : -_MAX_NUMBERS // 2]
    return Value(frozenset(ordered), bounded)
