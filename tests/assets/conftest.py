import sys
from pathlib import Path

import pytest

from retrolight.apps import cli
from tests.bake.drawings import creature, save


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run retrolight in an empty folder, and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(line, fails=False):
        monkeypatch.setattr(sys, "argv", ["retrolight", *line.split()])
        with pytest.raises(SystemExit) as exit:
            cli.main()
        code = exit.value.code
        said = "".join(capsys.readouterr()) + (code if isinstance(code, str) else "")
        assert bool(code) == fails, said
        return said

    return run


@pytest.fixture
def bake(command):
    """Run `retrolight bake` in a folder that holds pot.png."""
    save(Path("pot.png"), creature())
    return lambda line, fails=False: command(f"bake {line}", fails)
