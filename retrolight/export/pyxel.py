"""Pyxel: a resource with its palette, and a module beside it that lights it."""

import json

from retrolight.export.cart.console import Console, Runtime
from retrolight.export.cart.job import CartJob
from retrolight.export.cart.plan import Plan
from retrolight.formats.cart import pyxres
from retrolight.formats.cart.base import Cart

_MODULE = """\
import pyxel

from retrolight.pyxel import Lighting

lighting = Lighting.exported(
    lighter={plan.ramps[0]},
    darker={plan.ramps[1]},
    inks={storage.inks},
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
    comment = "#"
    colors = 255

    def blank(self) -> Cart:
        return pyxres.blank()

    def viewer(self, plan: Plan) -> str:
        return ""  # the module shows the resource when it is run

    def runtime(self, job: CartJob) -> Runtime:
        plan, storage = job.plan, job.storage
        packed = json.dumps(storage.text)
        ours = _MODULE.format(
            plan=plan, storage=storage, packed=packed, key=plan.transparent, name=job.output.name
        )
        module = pyxres.module_path(job.output).stem
        report = [
            f"bytes of code: {len(ours):,}, in {pyxres.module_path(job.output)}",
            f"next: `from {module} import lighting`, set lighting.lights, and draw with "
            "lighting.blt() in place of pyxel.blt()",
        ]
        return Runtime(self.block(job, ours), storage, report)


export = Pyxel().export
