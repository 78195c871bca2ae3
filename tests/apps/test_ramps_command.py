import sys

import pytest

from retrolight import Palette
from retrolight.apps.cli import main
from retrolight.formats.palette.builtin import PALETTES


@pytest.fixture
def ramps(tmp_path, monkeypatch, capsys):
    """Run the command in an empty folder, for its exit status or message and its output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["retrolight", "ramps", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, capsys.readouterr().out

    return run


def test_each_colour_is_listed_with_its_steps(ramps):
    status, text = ramps("pico8")
    assert status == 0
    assert text.splitlines()[4].split() == ["3", "#008751", "1", "#1d2b53", "11", "#00e436"]


def test_a_terminal_gets_swatches(ramps, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr("rich.console.WINDOWS", False)  # or rich asks the real console
    for name, value in {"FORCE_COLOR": "1", "COLORTERM": "truecolor", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
    assert "\x1b[48;2;0;135;81m" in ramps("pico8")[1]


def test_the_help_names_every_built_in(ramps):
    assert all(name in ramps("--help")[1] for name in PALETTES)


def test_an_edited_file_is_used_and_never_overwritten(ramps, tmp_path):
    file = tmp_path / "game.ramps"
    assert ramps("db16", "-o", "game.ramps")[0] == 0
    assert "was made from" in ramps("pico8", "-o", "game.ramps")[0]
    assert ramps("pico8", "-o", "game.ramps", "--force")[0] == 0
    file.write_text(edited := file.read_text().replace("; 0\n", "locked\n"))
    assert Palette.load(file).lighter[0] == 0
    assert ramps("game.ramps")[1].splitlines()[1].endswith("locked")
    assert "edited" in ramps("pico8", "-o", "game.ramps")[0]
    assert "is an input" in ramps("game.ramps", "-o", "game.ramps", "--force")[0]
    assert file.read_text() == edited


def test_a_name_that_could_not_be_read_back_is_refused(ramps, tmp_path):
    assert ".ramps" in ramps("pico8", "-o", "ramps.png")[0]
    assert not any(tmp_path.iterdir())


def test_shades_grows_the_palette_that_is_written(ramps):
    assert ramps("pico8", "--shades", "40", "-o", "big.ramps")[0] == 0
    assert (
        Palette.load("big.ramps").ramp_file() == Palette.load("pico8").with_shades(40).ramp_file()
    )
    assert "1 to 256" in str(ramps("pico8", "--shades", "300")[0])
