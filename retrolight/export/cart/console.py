"""The export to any console: plan the art, place its faces, and add our block to the cart."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from retrolight.assets.picture import Picture, open_picture
from retrolight.errors import RetrolightError
from retrolight.export.cart import merge
from retrolight.export.cart.adopt import adopt
from retrolight.export.cart.analysis.drawing import Signatures, drawing
from retrolight.export.cart.analysis.program import Program
from retrolight.export.cart.arrange import arrange
from retrolight.export.cart.job import CartJob, Runtime
from retrolight.export.cart.plan import Plan
from retrolight.export.cart.request import Request
from retrolight.export.cart.storage import choose_face_colors, store
from retrolight.files.outputs import Output, write_outputs
from retrolight.formats import cart as carts
from retrolight.formats.cart import record
from retrolight.formats.cart.base import Cart, to_bytes
from retrolight.formats.cart.record import CartRecord


class Console(ABC):
    """What differs between consoles."""

    target: ClassVar[str]
    """Its name after --to."""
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

    def with_block(self, code: str, block: str, newline: str) -> str:
        """The user's code with our block before it, so that the block sees the console's own
        functions and the game sees ours. Only the cart's opening comments stay in front."""
        title = re.match(r"(?:--(?!\[=*\[|>8).*\n)*", code)
        assert title is not None
        return title[0] + block + code[title.end() :]

    def check(self, name: str, cart: Cart) -> None:  # noqa: B027 (most carts need no check)
        """Refuse a cart that our code cannot join."""

    def export(
        self,
        source: Path,
        output: Path,
        settings: Mapping[str, Any],
        force: bool = False,
        *,
        reset: bool = False,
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
        if cart:
            self.check(str(source), cart)
        command = f"export --to {self.target}{' --include' * include}"
        request = Request.complete(command, source, output, cart, settings, asked, force, reset)
        picture, plan, made = self._plan(source, cart, request, keep_places=bool(found) or include)
        own_files = blank.files(source) if request.onto_itself else []
        inputs = [path for path in picture.inputs if path not in own_files]

        code = "" if cart or include else self.viewer(plan)
        start = cart or replace(blank, code=code, sheet=plan.sheet, colors=plan.colors)
        base = merge.unmerged(source, output, start, made, cart is None)
        if include:
            base = replace(base, repainted={})  # the plan has them, and they go into the code
        else:
            base = merge.onto(output, base, request.owner, inputs, force)
        program = self.program(base, _with_block_blank(base), output)
        drawn = drawing(program, self.signatures) if program else None
        storage = store(plan, choose_face_colors(plan.colors, plan.count))
        job = CartJob(source, output, base, program, drawn, plan, request.choices, include, storage)
        job = job if include else job.with_faces_placed(force)
        job.addons.check(job.tier)

        runtime = self.runtime(job)
        job = replace(job, storage=runtime.storage)
        if request.onto_itself and made and not {*made.packed} <= {*job.storage.lit}:
            # Faces that came from a painted map cannot be baked again.
            job = replace(job, base=replace(job.base, needs_copy=True))
        files = {output: Output(to_bytes(runtime.block))} if include else self._files(job, runtime)
        files[output] = replace(files[output], details=request.details)
        write_outputs(files, request.owner, inputs, force)
        return [*_summary(job), *job.plan.notes, *runtime.report]

    def _plan(
        self, source: Path, cart: Cart | None, request: Request, keep_places: bool
    ) -> tuple[Picture, Plan, CartRecord | None]:
        """Bake the source and lay it out. A cart that was exported before also has a record."""
        # A game that draws without sprites can still have a torch. Its tile 0 stands in as the art.
        bare = (
            cart is not None and not cart.sheet.any() and "torch" in (request.choices.addons or ())
        )
        picture = open_picture(source, **request.settings | ({"sprites": "0"} if bare else {}))
        if picture.face_count > 12:
            raise RetrolightError(f"{source}: a console has colours for 8 or 12 --faces, not 16")
        if cart is None:
            return (
                picture,
                arrange(str(source), picture, self.blank(), self.colors, keep_places),
                None,
            )
        plan, made = adopt(str(source), cart, picture, request.renewed)
        if bare:
            plan = replace(plan, faces=np.zeros_like(plan.faces), frames=[], sprites="all")
        return picture, plan, made

    def _files(self, job: CartJob, runtime: Runtime) -> dict[Path, Output]:
        lit = job.cart
        block = runtime.block.replace("\n", lit.newline)
        code = self.with_block(merge.remove_block(job.output, lit.code), block, lit.newline)
        files = replace(lit, code=code).encode(job.output)
        return {path: job.base.output(path, data) for path, data in files.items()}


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
    face_colors = (
        f"face colours, anticlockwise from the right: {' '.join(map(str, storage.face_colors))}"
    )
    return [
        f"wrote {job.output}",
        f"sprites: {sprites}",
        f"transparent colour: {'none' if plan.transparent is None else plan.transparent}",
        *[f"tiles of faces: {', '.join(places)}"] * bool(places),
        *[face_colors] * bool(storage.below),
    ]
