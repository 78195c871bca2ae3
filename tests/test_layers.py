"""Imports run one way through the layers, and heavy libraries stay where they belong."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import retrolight

PACKAGE = Path(retrolight.__file__).parent
LAYERS = """errors limits arrays files formats colour faces normals sprite bake assets shaders
runtime render3d export pyxel apps"""
RANK = {name: rank for rank, name in enumerate(LAYERS.split())}


def imports(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", list(RANK)[:-1])
def test_a_layer_imports_only_from_those_before_it(layer):
    files = [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]
    assert files
    for file in files:
        for name in imports(file):
            top, used, *_ = [*name.split("."), ""]
            assert top != "retrolight" or RANK[used] <= RANK[layer], f"{file} imports {name}"


def test_every_module_is_in_a_layer():
    names = {path.stem for path in PACKAGE.glob("[a-z]*") if path.suffix in ("", ".py")}
    assert names - {"carts"} == set(RANK)


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, retrolight; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pygame", "scipy", "PIL"} & set(loaded)


def test_every_public_name_resolves():
    assert [getattr(retrolight, name).__name__ for name in retrolight.__all__] == retrolight.__all__
