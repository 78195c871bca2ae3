import inspect
from dataclasses import fields
from typing import get_args

import numpy as np
import pytest

from retrolight import RetrolightError, faces
from retrolight import render3d as r3
from retrolight.formats.model.scene import Part
from retrolight.render3d import shapes
from retrolight.render3d.camera import VIEWS
from retrolight.render3d.look import LINES, SHADES
from retrolight.render3d.sheet_options import SheetOptions
from retrolight.render3d.tones import DITHERS

BOX = shapes.box()
MODEL = r3.Model((Part(BOX),))
CAMERA = r3.Camera.fit(BOX, 8)
LAYERS = r3.rasterise(BOX, CAMERA)
CALLS = {
    r3.render: {"subject": BOX, "size": 8},
    r3.Look: {},
    r3.Camera: {"size": (8, 8), "scale": 2, "origin": (4, 8)},
    r3.Camera.fit: {"meshes": BOX, "size": 8},
    r3.rasterise: {"mesh": BOX, "camera": CAMERA},
    r3.stylise: {"layers": LAYERS, "look": r3.Look()},
    r3.pixelate: {"pixels": LAYERS.pixels},
    r3.build: {"positions": np.eye(3), "triangles": [(0, 1, 2)]},
    r3.join: {"meshes": [BOX]},
    r3.move: {"mesh": BOX},
    r3.smooth: {"mesh": BOX},
    r3.Model.load: {},
    MODEL.pose: {},
    MODEL.smooth: {},
    MODEL.duration: {},
    shapes.lathe: {"profile": [(0, 0), (1, 1)]},
    shapes.sphere: {},
    shapes.box: {},
}
WRONG = ["nonsense", object(), [object()], {"a": 1}, float("nan"), np.zeros((2, 5, 7)), 1j, b"\0"]


@pytest.mark.parametrize("function", CALLS, ids=lambda function: function.__qualname__)
def test_a_wrong_type_in_any_argument_gets_one_line(function):
    names = [name for name in inspect.signature(function).parameters if name != "options"]
    names += list(r3.RenderOptions.__annotations__) * (function is r3.render)
    for name in names:
        for value in WRONG:
            with pytest.raises(RetrolightError) as error:
                made = function(**CALLS[function] | {name: value})
                print(name, value, getattr(made, "swatches", None))  # a palette is read when used
            assert "\n" not in str(error.value), (name, value)


def test_the_typed_options_are_those_that_render_takes():
    hints = r3.RenderOptions.__annotations__
    assert set(hints) == {"unlit", *(f.name for f in fields(SheetOptions) + fields(r3.Look))}
    choices = {"shade": SHADES, "outline": LINES, "inner": LINES, "view": VIEWS}
    for name, known in (choices | {"faces": faces.COUNTS}).items():
        assert set(get_args(hints[name])) == set(known)
    assert get_args(get_args(hints["dither"])[0]) == DITHERS


def test_a_misspelt_option_suggests_the_right_one():
    with pytest.raises(RetrolightError, match="did you mean angles"):
        r3.render(BOX, angle=4)


def test_a_shape_takes_any_colour():
    assert np.array_equal(shapes.box("green").colors, shapes.box((0, 255, 0)).colors)
