"""Imports run one way through the layers, and heavy libraries stay where they belong."""

import ast
import graphlib
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

import pytest

import retrolight

PACKAGE = Path(retrolight.__file__).parent
LAYERS = """errors limits cache arrays files formats colour faces normals sprite bake brushes
assets shaders runtime editing render3d export pyxel apps"""
RANK = {name: rank for rank, name in enumerate(LAYERS.split())}


INNER = {
    "formats": "palette art model cart",
    "bake": "guess",
    "runtime": """checks planes scratch snapshot texture target shadows sources frame_light light
    gbuffer tiles glow grading shading layers fog classic canvas""",
    "runtime.shading": "frame reference light_tables palette rgb gpu paths",
    "export": "cart engine",
}
"""The order within a package. Modules that are not named have no place in it."""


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


def modules():
    """The file of each module, by its dotted name within the package."""
    files = {file.relative_to(PACKAGE).with_suffix(""): file for file in PACKAGE.rglob("*.py")}
    return {".".join(name.parts).removesuffix(".__init__"): file for name, file in files.items()}


def used_by(file, known):
    """The package's own modules that a file imports."""
    for name in imports(file):
        if name.startswith("retrolight."):
            name = name.removeprefix("retrolight.")
            yield name if name in known else name.rpartition(".")[0]


@pytest.mark.parametrize("package", INNER)
def test_a_sub_package_imports_only_from_those_before_it(package):
    known, order = modules(), INNER[package].split()

    def rank(name):
        part = name.removeprefix(f"{package}.").partition(".")[0]
        return order.index(part) if part in order else len(order)

    assert all(f"{package}.{part}" in known for part in order)
    for name, file in known.items():
        inner = [used for used in used_by(file, known) if used.startswith(f"{package}.")]
        if name.startswith(f"{package}.") and rank(name) < len(order):
            later = [used for used in inner if len(order) > rank(used) > rank(name)]
            assert not later, f"{name} imports {later}"


def test_no_modules_import_each_other_in_a_circle():
    known = modules()
    graph = {name: set(used_by(file, known)) - {name} for name, file in known.items()}
    graphlib.TopologicalSorter(graph).prepare()


def test_the_folders_of_the_repository_import_one_way():
    order = [
        "retrolight",
        "examples",
        "carts",
        "emulators",
        "training",
        "benchmarks",
        "docs",
        "tests",
    ]
    for place, folder in enumerate(order):
        for file in (PACKAGE.parent / folder).rglob("*.py"):
            used = {name.partition(".")[0] for name in imports(file)}
            assert not used & set(order[place + 1 :]), file


def test_no_folder_is_crowded():
    counts = Counter(file.parent for file in modules().values() if file.stem != "__init__")
    assert max(counts.values()) <= 17, counts.most_common(1)


def test_a_type_name_is_defined_once():
    homes = defaultdict(list)
    for name, file in modules().items():
        for node in ast.parse(file.read_text("utf-8")).body:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(name)
            elif isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) == "TypeAlias":
                homes[node.target.id].append(name)
    assert not {name: found for name, found in homes.items() if len(found) > 1 and name[0] != "_"}


def test_every_module_is_in_a_layer():
    names = {path.stem for path in PACKAGE.glob("[a-z]*") if path.suffix in ("", ".py")}
    assert names - {"carts"} == set(RANK)


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, retrolight; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pygame", "scipy", "PIL"} & set(loaded)


def test_every_public_name_resolves():
    assert [getattr(retrolight, name).__name__ for name in retrolight.__all__] == retrolight.__all__
