"""Fixtures shared by the tests and the doctests."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from retrolight.apps.cores import one_thread_each

one_thread_each()  # as the command does, which many tests run in this process
os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["SDL_AUDIODRIVER"] = "dummy"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    """The folder of real art named by RETROLIGHT_CORPUS."""
    folder = os.environ.get("RETROLIGHT_CORPUS")
    if not folder:
        pytest.skip("set RETROLIGHT_CORPUS to a folder of real art")
    return Path(folder)
