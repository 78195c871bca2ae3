import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageSequence

import retrolight as rl
from retrolight.apps.commands.preview import command
from retrolight.apps.preview.views import BACKDROP
from tests.bake.drawings import assert_same, creature, save


@pytest.fixture
def pot(tmp_path):
    return save(tmp_path / "pot.png", creature())


@pytest.mark.parametrize("art", [creature(), creature()[:1, :1], creature()[12:13, 12:13]])
def test_a_contact_sheet(tmp_path, art):
    path, output = save(tmp_path / "art.png", art), tmp_path / "sheet.png"
    for _ in range(2):
        assert CliRunner().invoke(command, [str(path), "-o", str(output)]).exit_code == 0
    with Image.open(output) as sheet:
        assert sheet.getpixel((0, 0)) == BACKDROP
        assert sheet.width > 1000


def test_the_light_circles_in_a_gif(pot, tmp_path):
    CliRunner().invoke(command, [str(pot), "-o", str(tmp_path / "orbit.gif"), "--view", "rgb"])
    with Image.open(tmp_path / "orbit.gif") as gif:
        frames = [np.array(frame.convert("L"), float) for frame in ImageSequence.Iterator(gif)]
    lean = [np.subtract(*map(np.mean, np.array_split(frame, 2, axis=1))) for frame in frames]
    assert lean[0] < 0 < lean[len(lean) // 2]


def test_the_output_never_replaces_the_art(pot):
    result = CliRunner().invoke(command, [str(pot), "-o", str(pot), "--force"])
    assert "is an input" in str(result.exception)
    assert_same(rl.load(pot), rl.load(creature()))


def test_a_contact_sheet_leaves_out_frames_of_one_colour(tmp_path):
    plain = np.full((24, 24, 4), 255, np.uint8)
    sheets = []
    for frames in [creature(), creature(1)], [creature(), plain, creature(1)]:
        art = save(tmp_path / "tiles.png", np.hstack(frames))
        CliRunner().invoke(command, [str(art), "--frame", "24", "-o", str(tmp_path / "out.png")])
        with Image.open(tmp_path / "out.png") as sheet:
            sheets.append(sheet.size)
    assert sheets[0] == sheets[1]
