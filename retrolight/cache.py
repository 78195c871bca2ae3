"""The one design of cache for things that a game asks for again in every frame.

Frames ask for the same things in the same order. If those are slightly too many for a cache that
drops its oldest entry, it drops each just before it is needed, and every request misses. This one
drops entries at random, so the share of misses grows smoothly with the excess. It also needs no
bookkeeping on a hit, which is a plain dictionary lookup.
"""

import random
from collections.abc import Hashable
from typing import Any, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


OVERHEAD = 256
"""What to add to a cost in pixels, for the key and the headers of even the smallest picture."""

WIDEST_LIGHT = 641
"""A light up to this wide has its tables, shadows and texture kept whole. A wider one has them
worked out only around where it shows."""


class Cache(dict[K, V]):
    """Read it as a dictionary, and add to it with `keep`. It pickles and copies as empty.

    >>> cache = Cache(budget=10)
    >>> for number in range(9):
    ...     _ = cache.keep(number, "table", cost=4)
    >>> len(cache), cache.get(8)
    (2, 'table')
    """

    def __init__(self, budget: int) -> None:
        self.budget = budget
        """The most that the entries may cost together. The newest is kept whatever it costs."""
        self._keys: list[K] = []
        self._costs: dict[K, int] = {}
        self._spent = 0
        self._random = random.Random(0)  # its own, so that a game's seeded numbers are undisturbed

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, (self.budget,)

    def keep(self, key: K, value: V, cost: int = 1) -> V:
        """Store a value, dropping others to make room, and return it."""
        keys, costs = self._keys, self._costs
        if costs.get(key) == cost:
            self[key] = value
            return value
        if key in costs:
            keys.remove(key)
            self._spent -= costs.pop(key)
        self._spent += cost
        while self._spent > self.budget and keys:
            place = int(self._random.random() * len(keys))
            keys[place], keys[-1] = keys[-1], keys[place]
            self._spent -= costs.pop(keys[-1])
            self.pop(keys.pop(), None)
        keys.append(key)
        self[key], costs[key] = value, cost
        return value
