"""Working memory that is kept between frames: fresh pages cost more than the arithmetic."""

import math
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

S = TypeVar("S", bound=np.generic)

_CACHE_LINE = 64  # bytes; vector loops are quicker on arrays that start on one


class Scratch:
    """Arrays by name. Each starts as zeros, and then holds whatever was last left in it."""

    def __init__(self) -> None:
        self._room: dict[str, NDArray[Any]] = {}

    def get(self, name: str, shape: tuple[int, ...], dtype: type[S]) -> NDArray[S]:
        """An array over the memory of that name, which grows if it must."""
        try:
            return np.ndarray(shape, dtype, self._room[name])
        except (KeyError, TypeError):  # there is none yet, or it is too small
            room = np.zeros(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
            self._room[name] = room[-room.ctypes.data % _CACHE_LINE :]
            return np.ndarray(shape, dtype, self._room[name])
