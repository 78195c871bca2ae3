import os

import numpy as np
import pytest

from retrolight import RetrolightError
from retrolight.apps import baking, cores
from tests.bake.drawings import creature, save


def pid_and_square(number):
    return os.getpid(), number * number


def die_at_five(number):
    if number == 5:
        os._exit(9)
    return number


@pytest.fixture
def eager(monkeypatch):
    """Two cores, and any job is long enough for them."""
    monkeypatch.setattr(cores, "_cores", lambda: 2)
    monkeypatch.setattr(cores, "_SAMPLE", 0)
    monkeypatch.setattr(cores, "_WORTH_IT", 0)


def test_a_short_job_stays_in_this_process():
    assert {pid for pid, _ in cores.spread(pid_and_square, range(30), 30)} == {os.getpid()}


def test_a_long_job_moves_to_other_processes_and_keeps_its_order(eager):
    pids, squares = zip(*cores.spread(pid_and_square, range(30), 30), strict=True)
    assert list(squares) == [number * number for number in range(30)]
    assert os.getpid() not in pids[1:]


def test_a_killed_worker_is_an_error_and_not_a_hang(eager):
    with pytest.raises(RetrolightError, match="killed"):
        list(cores.spread(die_at_five, range(30), 30))


def test_a_spread_bake_writes_and_says_the_same(tmp_path, request, monkeypatch, capsys):
    monkeypatch.setattr("retrolight.bake.batch._CHUNK", 24 * 24)
    said = []
    for name in "alone", "spread":
        (folder := tmp_path / name).mkdir()
        save(folder / "a.png", np.hstack([creature(seed) for seed in range(4)]))
        save(folder / "b.png", creature(5))
        save(folder / "c.png", creature(6)[:20])  # not a whole frame
        monkeypatch.chdir(folder)
        assert baking.run([folder.relative_to(folder)], None, {"frame": (24, 24)})
        said.append(capsys.readouterr())
        request.getfixturevalue("eager")
    assert said[0] == said[1]
    for name in "a_n.png", "a_faces.png", "b_n.png":
        assert (tmp_path / "alone" / name).read_bytes() == (tmp_path / "spread" / name).read_bytes()
