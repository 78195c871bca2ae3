"""A guess about a file, in a form that `bake` can report."""

from typing import NamedTuple


class Guess(NamedTuple):
    """Something that the file did not say, and that changed the result."""

    what: str
    """A plain clause, such as "magenta is transparent"."""
    setting: str
    """The option that overrides it, as it is typed; empty if there is none."""
