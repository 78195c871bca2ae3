"""The export to any console: plan the art, place its faces, and add our block to the cart."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from retrolight.assets import sidecars
from retrolight.assets.picture import open_picture
from retrolight.bake.settings import check
from retrolight.errors import RetrolightError
from retrolight.export.cart import merge
from retrolight.export.cart.adopt import adopt
from retrolight.export.cart.analysis.drawing import Signatures, drawing
from retrolight.export.cart.analysis.program import Program
from retrolight.export.cart.arrange import arrange
from retrolight.export.cart.choices import Choices
from retrolight.export.cart.job import CartJob
from retrolight.export.cart.plan import Plan
from retrolight.export.cart.storage import Storage, face_inks, store
from retrolight.export.remembered import Remembered, details_of
from retrolight.files.outputs import Output, write_outputs
from retrolight.files.ownership import Existing, Owner, is_same_file
from retrolight.formats import cart as carts
from retrolight.formats.art.base import Layout
from retrolight.formats.cart import record
from retrolight.formats.cart.base import Cart, to_bytes

# The settings that say how to read a source. A lit cart has the answers in its own record.
_OF_THE_SOURCE = {"upscale", "palette", "glow", *(field.name for field in fields(Layout))}


class Runtime(NamedTuple):
    """The code that a cart gets."""

    block: str
    """Our code as it is written, with its marks and record unless it is for `#include`."""
    storage: Storage
    """The faces that this code uses."""
    report: list[str]


class Console(ABC):
    """What differs between consoles."""

    target: ClassVar[str]
    """Its name after --to."""
    comment: ClassVar[str] = "--"
    colors: ClassVar[int | str]
    """How many colours it can have, or the name of its fixed palette."""
    signatures: ClassVar[Signatures] = {}

    @abstractmethod
    def blank(self) -> Cart:
        """An empty cart."""

    @abstractmethod
    def viewer(self, plan: Plan) -> str:
        """Code for a new cart that shows its sprites."""

    @abstractmethod
    def runtime(self, job: CartJob) -> Runtime:
        """Our code for a job. Raises RetrolightError if it cannot fit in the cart."""

    def program(self, base: merge.Base, code: str, output: Path) -> Program | None:
        """The outline of the game's `code`, for a console whose carts hold any."""
        return None

    def add(self, code: str, block: str, newline: str) -> str:
        """The user's code with our block in it, for the first time."""
        return code + newline * (code[-1:] not in "\n") + block

    def check(self, name: str, cart: Cart) -> None:  # noqa: B027 (most carts need no check)
        """Refuse a cart that our code cannot join."""

    def block(self, job: CartJob, code: str) -> str:
        """Our code with the marks and record that go around it."""
        return code if job.include else record.block(job.record(), code, self.comment)

    def export(
        self,
        source: Path,
        output: Path,
        settings: Mapping[str, Any],
        force: bool = False,
        *,
        include: bool = False,
        **asked: Any,
    ) -> list[str]:
        """Write a cart, or with `include` only our code, and return the lines of a report.

        `settings` are those of a bake, and `asked` holds the fields of `Choices`.
        """
        blank = self.blank()
        if not output.name.lower().endswith((".lua",) if include else blank.endings):
            endings = ".lua" if include else " or ".join(blank.endings)
            raise RetrolightError(f"{output} is no name for {blank.console}; end -o in {endings}")
        found = carts.open_cart(source)
        cart = found if isinstance(found, type(blank)) else None
        made = record.find(str(source), cart) if cart else None
        # Only a cart that has our block may be exported onto itself.
        itself = bool(made and not include and is_same_file(source, output))
        # Such a cart goes on belonging to the source that it first came from.
        first = file.source if itself and (file := Existing.read(output)) else None
        command = f"export --to {self.target}{' --include' * include}"
        owner = Owner(command, first or sidecars.pair(source)[0])

        details = details_of(output, owner)
        earlier = made or (None if include or details or force else _unrecorded(output))
        remembered = Remembered.read(source, output, details)
        picture = open_picture(source, **_settings(remembered, settings, earlier, cart, itself))
        if picture.face_count > 12:
            raise RetrolightError(f"{source}: a console has colours for 8 or 12 --faces, not 16")
        if cart:
            self.check(str(source), cart)
            plan, made = adopt(str(source), cart, picture, {*check(settings), *remembered.saved})
        else:
            plan = arrange(str(source), picture, blank, self.colors, bool(found) or include)
        given = Choices.combine(dict(details.get("choices", {})), asked)
        choices = Choices.combine(earlier.choices if earlier else {}, given.stored())

        start = cart or replace(blank, sheet=plan.sheet, colors=plan.colors)
        start = start if cart or include else replace(start, code=self.viewer(plan))
        base = merge.unmerged(source, output, start, made, cart is None)
        base = replace(base, repainted={}) if include else base
        inputs = [path for path in picture.inputs if not (itself and path in blank.files(source))]
        if not include:
            base = merge.onto(output, base, owner, inputs, force)
        program = self.program(base, _with_block_blank(base), output)
        drawn = drawing(program, self.signatures) if program else None
        storage = store(plan, face_inks(plan.colors, plan.count))
        job = CartJob(source, output, base, program, drawn, plan, choices, include, storage)
        job = job if include else job.with_faces_placed(force)
        runtime = self.runtime(job)
        job = replace(job, storage=runtime.storage)

        files = {output: Output(to_bytes(runtime.block))} if include else self._files(job, runtime)
        kept = {k: v for k, v in settings.items() if not (itself and k in _OF_THE_SOURCE)}
        details = remembered.updated(kept).details(output) | {"choices": given.stored()}
        files[output] = replace(files[output], details=details)
        write_outputs(files, owner, inputs, force)
        return [*_summary(job), *job.plan.notes, *runtime.report]

    def _files(self, job: CartJob, runtime: Runtime) -> dict[Path, Output]:
        lit = job.cart
        block = runtime.block.replace("\n", lit.newline)
        if place := record.span(str(job.output), lit.code):
            code = lit.code[: place[0]] + block + lit.code[place[1] :]
        else:
            code = self.add(lit.code, block, lit.newline)
        files = replace(lit, code=code).encode(job.output)
        return {path: job.base.output(path, data) for path, data in files.items()}


def _unrecorded(output: Path) -> record.CartRecord | None:
    """The record inside an output that has none beside it, as when 0.1 wrote it."""
    file = Existing.read(output)
    try:
        cart = carts.open_cart(output) if file and file.record is None else None
        return record.find(str(output), cart) if cart else None
    except RetrolightError:
        return None  # the merge refuses it, unless it is to be replaced


def _settings(
    remembered: Remembered,
    given: Mapping[str, Any],
    earlier: record.CartRecord | None,
    cart: Cart | None,
    itself: bool,
) -> dict[str, Any]:
    """The bake settings: those given now, then those given before, then the cart's record."""
    before = {k: v for k, v in remembered.settings.items() if not (itself and k in _OF_THE_SOURCE)}
    recorded: dict[str, Any] = {"faces": len(earlier.inks)} if earlier else {}
    if earlier and cart and record.span("", cart.code) is None:
        recorded |= {"sprites": earlier.sprites, "transparent": earlier.transparent}
    recorded = {name: value for name, value in recorded.items() if name not in remembered.saved}
    return replace(remembered, settings=recorded | before).updated(given).settings


def _with_block_blank(base: merge.Base) -> str:
    """The game's code with blank lines in place of our block, so that line numbers stay right."""
    code = base.cart.code
    start, end = record.span(str(base.code_from), code) or (0, 0)
    return code[:start] + "\n" * code.count("\n", start, end) + code[end:]


def _summary(job: CartJob) -> list[str]:
    plan, storage = job.plan, job.storage
    places = [
        f"{count} {where}"
        for count, where in (
            (len(storage.below), "below their sprites"),
            (len(storage.packed), "packed in the code"),
            (len(job.base.repainted), "repainted and kept"),
        )
        if count
    ]
    sprites = plan.sprites if len(plan.sprites) < 200 else f"{len(plan.frames)} in all"
    inks = f"face colours, anticlockwise from the right: {' '.join(map(str, storage.inks))}"
    return [
        f"wrote {job.output}",
        f"sprites: {sprites}",
        f"transparent colour: {'none' if plan.transparent is None else plan.transparent}",
        f"tiles of faces: {', '.join(places) or 'none'}",
        *[inks] * bool(storage.below),
    ]
