import os
import pkgutil
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from retrolight.apps import commands


def run(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "retrolight", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    errors = [line for line in done.stderr.splitlines() if not line.startswith("import time:")]
    return done, errors


def test_help_lists_every_command_without_importing_numpy():
    done, errors = run("--help")
    assert not errors and "numpy" not in done.stderr
    listed = dict(re.findall(r"^  ([a-z]+) +(.+)", done.stdout, re.MULTILINE))
    assert set(listed) == {module.name for module in pkgutil.iter_modules(commands.__path__)}
    for name, summary in listed.items():
        assert import_module(f"{commands.__name__}.{name}").command.help.startswith(summary)


@pytest.mark.parametrize("arguments", [["bakee"], ["bake"], ["ramps", "no-such-palette"]])
def test_a_mistake_gets_one_line_and_a_failing_status(arguments):
    done, errors = run(*arguments)
    assert done.returncode and len(errors) == 1 and errors[0].startswith("retrolight: ")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["bake", "勇者.png"], 0),
        (["export", "勇者.png", "--to", "pico8", "-o", "勇者.p8"], 0),
        (["ramps", "pico8"], 0),
        (["bake", "魔王.png"], 1),
    ],
)
def test_a_cp1252_console_gets_no_traceback(tmp_path, arguments, status):
    root = Path(__file__).parents[2]
    shutil.copy(root / "examples/pot.png", tmp_path / "勇者.png")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(root)}
    command = [sys.executable, "-m", "retrolight", *arguments]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
    assert b"Traceback" not in done.stderr
    assert done.returncode == status
