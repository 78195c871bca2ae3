"""Undo and redo, without limit."""

from collections.abc import Callable
from typing import NamedTuple


class _Change(NamedTuple):
    do: Callable[[], None]
    undo: Callable[[], None]


class History:
    """Changes in steps. All that is done before `end_step` is undone together.

    >>> history, names = History(), []
    >>> for name in "ab":
    ...     history.do(lambda name=name: names.append(name), names.pop)
    >>> history.undo(), names.copy(), history.redo(), names
    (True, [], True, ['a', 'b'])
    """

    def __init__(self) -> None:
        self._done: list[list[_Change]] = []
        self._undone: list[list[_Change]] = []
        self._open = False

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def do(self, change: Callable[[], None], undo: Callable[[], None]) -> None:
        """Make a change as part of the current step."""
        change()
        if not self._open:
            self._done.append([])
        self._done[-1].append(_Change(change, undo))
        self._undone.clear()
        self._open = True

    def end_step(self) -> None:
        self._open = False

    def undo(self) -> bool:
        """Take back the last step, and say whether there was one."""
        self.end_step()
        if not self._done:
            return False
        self._undone.append(self._done.pop())
        for change in reversed(self._undone[-1]):
            change.undo()
        return True

    def redo(self) -> bool:
        """Do the last undone step again, and say whether there was one."""
        if not self._undone:
            return False
        self._done.append(self._undone.pop())
        for change in self._done[-1]:
            change.do()
        return True
