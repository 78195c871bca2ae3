"""Export to Pyxel: a resource with its palette, and a module beside it that lights it."""

import json
import os
from contextlib import suppress
from pathlib import Path

from retrolight import faces
from retrolight.export.cart.console import Console
from retrolight.export.cart.job import CartJob, Runtime
from retrolight.export.cart.plan import Plan, darkest
from retrolight.formats.cart import pyxres
from retrolight.formats.cart.base import Cart

_SOURCE = Path(__file__).parent / "cart" / "pyxel_lighting.py"
_TABLES = """

lighting = LitBanks(
    ramps={plan.ramps},
    black={black},
    votes={votes},
    face_colors={storage.face_colors},
    below={storage.below},
    tiles={storage.packed},
    packed={packed},
)


def _show():
    pyxel.cls({key} or 0)
    lighting.lights = [(pyxel.mouse_x, pyxel.mouse_y)]
    lighting.blt(0, 0, 0, 0, 0, 256, 256, {key})


if __name__ == "__main__":
    pyxel.init(256, 256, title="retrolight")
    pyxel.load({name!a})
    pyxel.mouse(True)
    pyxel.run(lambda: None, _show)
"""


class Pyxel(Console):
    target = "pyxel"
    colors = 255

    def blank(self) -> Cart:
        return pyxres.blank()

    def viewer(self, plan: Plan) -> str:
        return ""  # the module shows the resource when it is run

    def with_block(self, code: str, block: str, newline: str) -> str:
        return block + code  # the user's code can then use `lighting`

    def runtime(self, job: CartJob) -> Runtime:
        plan, storage = job.plan, job.storage
        code = _SOURCE.read_text("utf-8") + _TABLES.format(
            plan=plan,
            storage=storage,
            black=darkest(plan.colors),
            votes=faces.votes(plan.count).tolist(),
            packed=json.dumps(storage.text),
            key=plan.transparent,
            name=job.output.name,
        )
        module = pyxres.module_path(job.output)
        report = [
            f"bytes of code: {len(code):,}, in {module}",
            f"next: `from {_import_name(module)} import lighting`, set lighting.lights, draw with "
            "lighting.blt() and lighting.bltm(), and call lighting.torch() after drawing",
        ]
        return Runtime(job.block(code, "#"), storage, report)


export = Pyxel().export


def _import_name(module: Path) -> str:
    """How a game in the working folder imports a module, as `assets.lighting_lit`."""
    with suppress(ValueError):  # it is on another Windows drive
        parts = Path(os.path.relpath(module)).with_suffix("").parts
        if all(part.isidentifier() for part in parts):
            return ".".join(parts)
    return module.stem
