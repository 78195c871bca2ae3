"""The outline of a Lua program: its calls, its variables, and what is assigned to each.

This is one pass over the tokens and not a full parser, so it accepts any text. Code that would not
run gives a rough outline, never an error.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from retrolight.formats.cart import lua_tokens

BINARY = {
    operator: precedence
    for precedence, group in enumerate(
        "or;and;< > <= >= == ~= !=;|;^^ ~;&;<< >> >>> <<> >><;..;+ -;* / // \\ %;^".split(";")  # noqa: SIM905
    )
    for operator in group.split()
}
"""Each binary operator and its precedence."""
UNARY = frozenset(["-", "not", "#", "~", "@", "%", "$"])

_KEYWORDS = frozenset(
    "and break do else elseif end for function goto if in local not or repeat return then until "  # noqa: SIM905
    "while".split()
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_ASSIGNS = re.compile(r"(?:>>>|<<>|>><|<<|>>|\^\^|\.\.|[-+*/\\%^&|])?=")
_MAX_DEPTH = 200  # of blocks and brackets, as in Lua itself


class Call(NamedTuple):
    """A call of a function by its name."""

    name: str
    at: int
    """The index of the name among the tokens."""
    arguments: list[range]
    """The tokens of each argument."""


@dataclass(eq=False)
class Variable:
    """A local or global variable, or all the table fields that share a name."""

    assigned: list[range] = field(default_factory=list)
    """The tokens of each expression that may give it a value."""
    complete: bool = True
    """Whether it can get a value in no other way, such as from `+=` or a caller."""
    returns: list[range] = field(default_factory=list)
    """If it is a function, the expressions that it returns."""
    parameters: list["Variable"] = field(default_factory=list)


@dataclass
class _Scope:
    opener: str
    names: dict[str, Variable] = field(default_factory=dict)
    function: Variable | None = None


class Program:
    """The code of a game, from one or more files.

    >>> program = Program({"game.p8": "local a=1 b=2\\nspr(a,b,0)"}, lua_tokens.PICO8)
    >>> list(program.assigned_globals), program.place(next(program.calls({"spr"})).at)
    (['b'], 'game.p8, line 2')
    """

    def __init__(
        self, files: Mapping[str, str], dialect: re.Pattern[str], first_line: int = 1
    ) -> None:
        """`first_line` is the line of the first file on which its code starts."""
        self._files, self._first_line = files, first_line
        self._tokens = [t for code in files.values() for t in lua_tokens.tokens(code, dialect)]
        # Two empty tokens at the end make it safe to look just past either end.
        self.words = [token[0] for token in self._tokens] + ["", ""]
        self.kinds = [token.lastgroup for token in self._tokens] + [None, None]
        self.partners = self._match_brackets()
        self.variables: dict[int, Variable] = {}
        """For each token that is a name, what it refers to."""
        self.assigned_globals: dict[str, int] = {}
        """The globals that the code assigns, each with the first token that does so."""
        self._shared: dict[str, Variable] = defaultdict(Variable)
        self._scopes = [_Scope("")]
        for at in range(len(self._tokens)):
            self._visit(at)
        self._pass_arguments()

    def place(self, at: int) -> str:
        """The file and line of a token, for a message."""
        token = self._tokens[at]
        names = list(self._files)
        name = next(name for name in names if self._files[name] is token.string)
        first = self._first_line if name == names[0] else 1
        return f"{name}, line {token.string.count(chr(10), 0, token.start()) + first}"

    @property
    def globals(self) -> set[str]:
        """The globals that the code reads or assigns."""
        return {name for name in self._shared if name[0] != "."} - {"nil", "true", "false"}

    def calls(self, names: Collection[str]) -> Iterator[Call]:
        """The calls of these global functions, also through a copy such as `p=poke`."""
        targets = {self._shared[name]: name for name in names if name in self._shared}
        for variable in dict.fromkeys(self.variables.values()):
            for span in variable.assigned:
                if len(span) == 1 and (original := self.variables.get(span[0])) in targets:
                    targets.setdefault(variable, targets[original])
        for at, variable in self.variables.items():
            if variable in targets and (arguments := self.arguments(at)) is not None:
                yield Call(targets[variable], at, arguments)

    def arguments(self, at: int) -> list[range] | None:
        """The arguments that follow a name, or None if it is not called there."""
        if self.words[at - 1] == "function":
            return None
        if self.kinds[at + 1] == "string":
            return [range(at + 1, at + 2)]
        return self.items(at + 1) if self.words[at + 1] == "(" else None

    def items(self, opening: int) -> list[range]:
        """What lies between the commas inside a pair of brackets."""
        items, start, at = [], opening + 1, opening + 1
        end = self.partners.get(opening, start)
        while at < end:
            if self.words[at] == ",":
                items.append(range(start, at))
                start = at + 1
            at = self.partners[at] + 1 if self._opens(at) else at + 1
        return [*items, range(start, end)] if start < end else items

    def expression(self, start: int) -> range:
        """The tokens of the expression that starts here."""
        at = self.operand(start).stop
        while self.words[at] in BINARY:
            at = self.operand(at + 1).stop
        return range(start, at)

    def operand(self, start: int) -> range:
        """The tokens from here to the next binary operator or the end of the expression."""
        words, at = self.words, start
        while words[at] in UNARY:
            at += 1
        if not (self.is_name(at) or words[at] == "("):
            literal = self.kinds[at] in ("number", "string") or words[at] in ("{", "...")
            return range(start, self.partners.get(at, at) + 1 if literal else at)
        at = self.partners.get(at, at) + 1
        while True:
            if words[at] in (".", ":") and self.is_name(at + 1):
                at += 2
            elif self._opens(at) or self.kinds[at] == "string":
                at = self.partners.get(at, at) + 1
            else:
                return range(start, at)

    def is_name(self, at: int) -> bool:
        return self.kinds[at] == "word" and self.words[at] not in _KEYWORDS

    def _opens(self, at: int) -> bool:
        return self.words[at] in _CLOSERS and at in self.partners

    def _match_brackets(self) -> dict[int, int]:
        partners: dict[int, int] = {}
        stack: list[int] = []
        for at, word in enumerate(self.words):
            if word in _CLOSERS:
                stack.append(at)
            elif stack and word == _CLOSERS[self.words[stack[-1]]]:
                partners[at] = stack.pop()
                partners[partners[at]] = at
        return partners

    def _visit(self, at: int) -> None:
        word, scope = self.words[at], self._scopes[-1]
        if self.is_name(at):
            if at not in self.variables:
                self.variables[at] = self._look_up(at)
        elif word == "local":
            self._declare(at + 2 if self.words[at + 1] == "function" else at + 1)
        elif word == "function":
            self._function(at)
        elif word == "do" and scope.opener == "for":
            scope.opener = "do"
        elif word in ("for", "do", "then", "repeat", "{"):
            self._open(_Scope(word, function=scope.function))
            for variable in self._declare(at + 1) if word == "for" else ():
                variable.complete = self.words[at + 2] == "="
        elif word in ("end", "until", "elseif", "}") and len(self._scopes) > 1:
            self._scopes.pop()
        elif word == "return" and scope.function:
            scope.function.returns.append(self.expression(at + 1))
        elif _ASSIGNS.fullmatch(word):
            self._assign(at)

    def _open(self, scope: _Scope) -> None:
        if len(self._scopes) < _MAX_DEPTH:
            self._scopes.append(scope)

    def _look_up(self, at: int) -> Variable:
        name = self.words[at]
        is_key = self._scopes[-1].opener == "{" and self.words[at + 1] == "="
        if is_key or self.words[at - 1] in (".", ":"):
            self._shared["." + name].complete = False
            return self._shared["." + name]
        for scope in reversed(self._scopes):
            if name in scope.names:
                return scope.names[name]
        return self._shared[name]

    def _declare(self, at: int) -> list[Variable]:
        """Make locals of the names in the list that starts here."""
        declared = []
        while self.is_name(at):
            declared.append(Variable())
            self.variables[at] = self._scopes[-1].names[self.words[at]] = declared[-1]
            if self.words[at + 1] != ",":
                break
            at += 2
        return declared

    def _function(self, at: int) -> None:
        named = at - 2 if self.words[at - 1] == "=" else -1
        while self.is_name(at + 1) or self.words[at + 1] in (".", ":"):
            named = at = at + 1
        if named >= 0 and self.is_name(named) and named not in self.variables:
            self.variables[named] = self._look_up(named)
            self._note_global(named)
        function = self.variables.get(named) or Variable()
        self._open(_Scope("function", function=function))
        function.parameters = self._declare(at + 2) if self.words[at + 1] == "(" else []
        for parameter in function.parameters:
            parameter.complete = False

    def _assign(self, at: int) -> None:
        opener = self._scopes[-1].opener
        values = [self.expression(at + 1)]
        while opener != "{" and self.words[values[-1].stop] == ",":
            values.append(self.expression(values[-1].stop + 1))
        targets = [at - 1] if opener == "{" else self._targets(at)
        for place, target in enumerate(targets):
            if variable := self.variables.get(target):
                self._note_global(target)
                # A loop's variable lies between its first two values.
                variable.assigned += values[:2] if opener == "for" else values[place : place + 1]
                variable.complete &= self.words[at] == "=" and place < len(values)

    def _targets(self, at: int) -> list[int]:
        """The last token of each thing on the left of an assignment."""
        targets = []
        while True:
            targets.append(at := at - 1)
            while self.words[at] in (")", "]") or self.words[at - 1] == ".":
                at = self.partners.get(at, at) - 1 if self.words[at] in (")", "]") else at - 2
            if at < 1 or self.words[at - 1] != ",":
                return targets[::-1]
            at -= 1

    def _note_global(self, at: int) -> None:
        if self.variables[at] is self._shared.get(self.words[at]):
            self.assigned_globals.setdefault(self.words[at], at)

    def _pass_arguments(self) -> None:
        for at, function in self.variables.items():
            if function.parameters:
                pairs = zip(function.parameters, self.arguments(at) or (), strict=False)
                for parameter, argument in pairs:
                    parameter.assigned.append(argument)
