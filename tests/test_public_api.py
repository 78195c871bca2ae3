"""The public names are documented and typed."""

import ast

import pytest

import retrolight as rl
from docs import api


@pytest.fixture(scope="module")
def public():
    """The functions and classes of each public module."""
    package = api.load()
    return {module: api.public_names(package, module) for module in api.MODULES}


@pytest.fixture(scope="module")
def items(public):
    return [item for names in public.values() for item in names]


@pytest.fixture(scope="module")
def methods(items):
    members = [member for item in items if item.is_class for member in api.public_members(item)]
    return [member for member in members if member.is_function]


def test_the_reference_covers_every_name_of_the_package(public):
    assert {item.name for item in public["retrolight"]} == set(rl.__all__)


def test_every_method_has_a_docstring(methods):
    assert not [method.path for method in methods if not method.docstring]


def test_every_function_and_class_has_an_example(items):
    assert not [
        item.path for item in items if not item.docstring or ">>>" not in item.docstring.value
    ]


def test_no_signature_hides_its_options(items, methods):
    assert not [
        f"{item.path}({parameter.name})"
        for item in items + methods
        for parameter in api.parameters(item)
        if parameter.kind.name.startswith("var_") and str(parameter.annotation) in ("Any", "None")
    ]


def test_the_reference_spells_out_typed_options(public):
    (load,) = (item for item in public["retrolight"] if item.name == "load")
    assert {"source", "palette", "method"} <= {parameter.name for parameter in api.parameters(load)}


def test_the_examples_import_only_public_names(public):
    allowed = {*public, *(f"{module}.{item.name}" for module in public for item in public[module])}
    used = set()
    for path in api.ROOT.glob("examples/*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                used |= {(path.name, alias.name) for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                used |= {(path.name, f"{node.module}.{alias.name}") for alias in node.names}
    ours = {(file, name) for file, name in used if name.split(".")[0] == "retrolight"}
    assert ours
    assert not sorted((file, name) for file, name in ours if name not in allowed)
