"""Checks for the kinds of argument that the 3D functions share."""

import os
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from retrolight.arrays import Floats
from retrolight.formats.model.scene import Mesh
from retrolight.limits import between, instance, refusal, several

number = between(-1e12, 1e12)
mesh = instance(Mesh, "a Mesh, such as model.pose() or shapes.box()")
crease = between(0, 180)


def triple(name: str, value: Any) -> tuple[float, ...]:
    """An x, a y and a z. One number stands for all three."""
    return several(number, 3)(name, [value] * 3 if isinstance(value, Real) else value)


def names(name: str, value: Any) -> tuple[str, ...]:
    """One name or several."""
    if value is None:
        return ()
    return (value,) if isinstance(value, str) else several(instance(str, "a name"))(name, value)


def path(name: str, value: Any) -> Path:
    """A file's name."""
    if not isinstance(value, str | os.PathLike):
        raise refusal(name, "a path", value)
    return Path(value)


def rows(name: str, value: Any, *widths: int, single: bool = False) -> Floats:
    """A table of finite numbers with one of these widths; with `single`, one row will do too."""
    try:
        table = np.asarray(value, np.float32)
    except (OverflowError, TypeError, ValueError):
        table = np.empty(0, np.float32)
    if table.ndim in (2, 2 - single) and table.shape[-1] in widths and np.isfinite(table).all():
        return table
    raise refusal(name, f"{'one row or ' * single}a list of rows of {widths[0]} numbers", value)
