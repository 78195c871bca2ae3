"""The public names are documented."""

import pytest

import retrolight as rl
from docs import api


@pytest.fixture(scope="module")
def public():
    """The functions and classes of each public module."""
    package = api.load()
    return {module: api.public_names(package, module) for module in api.MODULES}


def test_the_reference_covers_every_name_of_the_package(public):
    assert {item.name for item in public["retrolight"]} == set(rl.__all__)
