"""Where a bake's batches run: one after another, unless the program spreads them over cores.

The library never starts a process by itself, since that would import a game's script again.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias

Runner: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any], int], Iterable[Any]]
"""Like `map`, and also told the number of tasks."""


def in_turn(work: Callable[[Any], Any], tasks: Iterable[Any], _count: int) -> Iterable[Any]:
    """The default `Runner`."""
    return map(work, tasks)


RUNNER: ContextVar[Runner] = ContextVar("runner", default=in_turn)


@contextmanager
def running_on(runner: Runner) -> Iterator[None]:
    """Hand the batches of every bake inside this block to `runner`. They can all be pickled."""
    token = RUNNER.set(runner)
    try:
        yield
    finally:
        RUNNER.reset(token)
