"""What an export was asked to do, completed with what earlier exports to that output were asked."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from retrolight.assets import sidecars
from retrolight.bake.settings import check
from retrolight.errors import RetrolightError
from retrolight.export.cart.choices import Choices
from retrolight.export.remembered import Remembered
from retrolight.files.ownership import Existing, Owner, details_of, is_same_file
from retrolight.formats import cart as carts
from retrolight.formats.art.base import Layout
from retrolight.formats.cart import record
from retrolight.formats.cart.base import Cart
from retrolight.formats.cart.record import CartRecord

# The settings that say how to read a source. A lit cart has the answers in its own record.
_OF_THE_SOURCE = {"upscale", "palette", "glow", *(field.name for field in fields(Layout))}


@dataclass(frozen=True)
class Request:
    """The settings of one export. Those given now come first, then those given before, and last
    those in a cart's record."""

    owner: Owner
    onto_itself: bool
    settings: dict[str, Any]
    """Of the bake."""
    renewed: set[str]
    """The names of the settings that were given now, or are in retrolight.toml."""
    choices: Choices
    details: dict[str, Any]
    """What the output's record is to remember."""

    @classmethod
    def complete(
        cls,
        command: str,
        source: Path,
        output: Path,
        cart: Cart | None,
        settings: Mapping[str, Any],
        choices: Mapping[str, Any],
        force: bool,
        reset: bool = False,
    ) -> "Request":
        """`cart` is the source, if that is a cart of the console that is exported to.

        With `reset`, earlier settings are forgotten. Only what a source cart's own block says about
        its sprites stays, since its faces and its code depend on that.
        """
        made = record.find(str(source), cart) if cart else None
        # Only a cart that has our block may be exported onto itself. It then goes on belonging to
        # the source that it first came from.
        itself = bool(made and not command.endswith("--include") and is_same_file(source, output))
        file = Existing.read(output)
        owner = Owner(command, (itself and file and file.source) or sidecars.pair(source)[0])
        details = {} if reset else details_of(output, owner)
        earlier = made or (
            _record_in(output) if file and not (file.record or force or reset) else None
        )

        remembered, given = Remembered.read(source, output, details), check(settings)
        recorded: dict[str, Any] = {"faces": len(earlier.face_colors)} if earlier else {}
        if earlier and cart and not made:
            recorded |= {"sprites": earlier.sprites, "transparent": earlier.transparent}
        recorded = {name: value for name, value in recorded.items() if name not in remembered.saved}
        ignored = _OF_THE_SOURCE if itself else set()
        recorded |= {k: value for k, value in remembered.settings.items() if k not in ignored}
        kept = remembered.updated({k: value for k, value in given.items() if k not in ignored})

        before = details.get("choices")
        chosen = Choices.combine(before if isinstance(before, dict) else {}, choices).stored()
        return cls(
            owner=owner,
            onto_itself=itself,
            settings=replace(remembered, settings=recorded).updated(given).settings,
            renewed={*given, *remembered.saved},
            choices=Choices.combine(earlier.choices if earlier and not reset else {}, chosen),
            details=kept.details(output) | {"choices": chosen},
        )


def _record_in(output: Path) -> CartRecord | None:
    """The record inside an output that has none beside it, as when retrolight 0.1 wrote it."""
    try:
        cart = carts.open_cart(output)
        return record.find(str(output), cart) if cart else None
    except RetrolightError:
        return None  # the merge refuses it
