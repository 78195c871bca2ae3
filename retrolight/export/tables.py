"""The JSON files of an export, which people read as well as programs."""

import json
from collections.abc import Mapping
from typing import Any


def json_rows(values: Mapping[str, Any]) -> str:
    """A JSON object with one line for each key, however long its table is.

    >>> print(json_rows({"version": 1, "darker": [0, 0, 1]}), end="")
    {
      "version": 1,
      "darker": [0, 0, 1]
    }
    """
    rows = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in values.items())
    return f"{{\n{rows}\n}}\n"
