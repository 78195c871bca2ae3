import io
import itertools
import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import retrolight
from retrolight import RetrolightError
from retrolight.files import record
from retrolight.files.content import content_digest
from retrolight.files.outputs import ChangedMeanwhile, Output, write_outputs
from retrolight.files.ownership import Existing, Owner, is_ours
from retrolight.formats.art.image import encode_gif, encode_png
from tests.bake.drawings import creature, rgba

HERO, SLIME = Owner("export", Path("hero.png")), Owner("export", Path("slime.png"))
OUT = Path("out.txt")
VERSIONS = {
    "a.png": [encode_png(creature(seed)) for seed in range(3)],
    "a.gif": [encode_gif([creature(3), creature(seed)], 0.1) for seed in range(3)],
    "a file.lua": [b"print(%d)\n" % number for number in range(3)],
    "a.tic": [b"\0\r\n", b"\0\n", b"\0\r"],
}
posix = pytest.mark.skipif(os.name == "nt", reason="needs links and permissions")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hero.png").write_bytes(b"hero")
    Path("slime.png").write_bytes(b"slime")


def refused(files, cause, owner=HERO, **options):
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    with pytest.raises(RetrolightError, match=cause):
        write_outputs(files, owner, **options)
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("name", VERSIONS)
def test_an_edit_is_refused_and_force_keeps_a_copy_of_it(name, caplog):
    path, (first, second, edited) = Path(name), VERSIONS[name]
    for data in first, second:
        assert write_outputs({path: data}, HERO) == ([path], [], {})
        assert path.read_bytes() == data
    path.write_bytes(edited)
    refused({Path("new/other"): b"", path: first}, "has been edited")
    copy = write_outputs({path: first}, HERO, force=True).copies[path]
    assert (path.read_bytes(), copy.read_bytes()) == (first, edited)
    assert str(copy) in caplog.text
    assert is_ours(path)
    shutil.copy(copy, path)
    refused({path: first}, "has been edited")


def test_force_keeps_every_file_that_it_replaces_and_no_copy_of_its_own():
    copies = []
    for work in b"monday", b"tuesday":
        OUT.write_bytes(work)
        copies += write_outputs({OUT: b"ours"}, HERO, force=True).copies.values()
    assert [copy.read_bytes() for copy in copies] == [b"monday", b"tuesday"]
    assert not write_outputs({OUT: b"again"}, SLIME, force=True).copies


def test_a_file_that_is_not_ours_is_refused():
    OUT.write_bytes(b"mine")
    refused({OUT: b"mine"}, "was not written by retrolight")
    Path("folder").mkdir()
    refused({Path("folder"): b""}, "not a plain file", force=True)


@pytest.mark.parametrize("text", [b"a\r\nb\r\n", b"a\rb\r", b"\xef\xbb\xbfa\nb\n"])
def test_other_line_ends_are_no_edit(text):
    write_outputs({OUT: b"a\nb\n"}, HERO)
    OUT.write_bytes(text)
    note = record.place(OUT)
    note.write_bytes(note.read_bytes().replace(b"\n", b"\r\n"))
    assert is_ours(OUT)


def test_an_optimised_picture_is_not_edited():
    write_outputs({Path("a.png"): encode_png(creature())}, HERO)
    pixels = rgba("a.png")
    pixels[pixels[..., 3] == 0] = (9, 9, 9, 0)
    colors, indices = np.unique(pixels.reshape(-1, 4), axis=0, return_inverse=True)
    small = Image.fromarray(indices.reshape(24, 24).astype(np.uint8))
    small.putpalette(colors.tobytes(), "RGBA")
    small.save("a.png", optimize=True)
    assert is_ours(Path("a.png"))


def test_an_animation_is_what_it_shows_and_when():
    def apng(seeds, durations):
        first, *rest = (Image.fromarray(creature(seed)) for seed in seeds)
        file = io.BytesIO()
        first.save(file, "PNG", save_all=True, append_images=rest, duration=durations)
        return content_digest(file.getvalue())

    assert apng([0, 0, 1], [50, 50, 10]) == apng([0, 1], [100, 10]) != apng([0, 1], [200, 10])
    assert content_digest(encode_png(np.zeros((2, 3), "u1"))) != content_digest(
        encode_png(np.zeros((3, 2), "u1"))
    )


def test_an_output_belongs_to_its_source_and_its_command():
    write_outputs({OUT: b"1"}, HERO)
    refused({OUT: b"2"}, "was made from .*hero.png", SLIME)
    refused({OUT: b"1"}, "was written by retrolight export", Owner("preview", HERO.source))
    write_outputs({OUT: b"2"}, SLIME, force=True)
    refused({OUT: b"1"}, "was made from .*slime.png")


@pytest.mark.parametrize(("name", "redrawn"), [("art/hero.png", True), ("knight.png", False)])
def test_moved_art_is_the_same_source(name, redrawn):
    write_outputs({OUT: b"1"}, HERO)
    Path("art").mkdir()
    shutil.copy("hero.png", name)
    if redrawn:
        Path(name).write_bytes(b"redrawn")
    refused({OUT: b"2"}, "was made from", Owner("export", Path(name)))
    Path("hero.png").unlink()
    refused({OUT: b"2"}, "was made from", SLIME)
    write_outputs({OUT: b"2"}, Owner("export", Path(name)))
    assert Existing.read(OUT).source == Path(name).resolve()


def test_a_file_exported_onto_itself_keeps_its_source():
    write_outputs({OUT: b"1"}, HERO)
    write_outputs({OUT: Output(b"2", based_on=b"1")}, Owner("export", OUT))
    refused({OUT: b"3"}, "was made from .*hero.png", SLIME)
    write_outputs({OUT: b"3"}, HERO)


def test_a_shared_file_serves_every_source_of_one_command():
    for owner in HERO, SLIME:
        write_outputs({OUT: Output(owner.source.name.encode(), shared=True)}, owner)
    refused({OUT: Output(b"", shared=True)}, "was written by retrolight export", Owner("demo"))


def test_an_edited_starter_is_left_alone():
    files = {OUT: Output(b"1", starter=True), Path("other"): b""}
    write_outputs(files, HERO)
    OUT.write_bytes(b"tuned")
    assert write_outputs(files, HERO) == ([Path("other")], [OUT], {})
    assert OUT.read_bytes() == b"tuned"
    assert write_outputs(files, HERO, force=True).copies[OUT].read_bytes() == b"tuned"


def test_edits_that_were_carried_over_still_count_as_someones_work():
    write_outputs({OUT: b"1"}, HERO)
    OUT.write_bytes(b"1 mine")
    refused({OUT: Output(b"2", based_on=b"1 mine")}, "was made from", SLIME)
    write_outputs({OUT: Output(b"2 mine", based_on=b"1 mine")}, HERO)
    write_outputs({OUT: Output(b"3 mine", based_on=b"2 mine")}, HERO)
    refused({OUT: b"4"}, "has been edited")
    assert write_outputs({OUT: b"4"}, HERO, force=True).copies[OUT].read_bytes() == b"3 mine"
    assert is_ours(OUT)


def test_a_save_between_reading_and_writing_is_not_lost():
    OUT.write_bytes(b"saved again")
    with pytest.raises(ChangedMeanwhile):
        write_outputs({OUT: Output(b"merged", based_on=b"as it was read")}, HERO, force=True)
    written = write_outputs({OUT: Output(b"merged", based_on=b"saved again", keep_copy=True)}, HERO)
    assert written.copies[OUT].read_bytes() == b"saved again"
    write_outputs({OUT: Output(b"merged", based_on=b"saved again")}, HERO)  # a twin job


@pytest.mark.parametrize("way", ["hero.png", "build/../hero.png", "a/b/../../hero.png"])
def test_guards_see_the_real_path(way):
    refused({Path(way): b""}, "is an input", inputs=[Path("hero.png")], force=True)
    refused({Path(way): b""}, "was not written by retrolight")


@posix
def test_a_link_is_written_through_and_the_mode_is_kept():
    write_outputs({Path("real/file"): b"1"}, HERO)
    Path("real/file").chmod(0o604)
    OUT.symlink_to("real/file")
    write_outputs({OUT: b"2"}, HERO)
    assert OUT.is_symlink()
    assert Path("real/file").read_bytes() == b"2"
    assert stat.S_IMODE(OUT.stat().st_mode) == 0o604
    refused({OUT: b""}, "is an input", inputs=[Path("real/file")], force=True)


def test_writing_the_same_again_touches_nothing():
    def times():
        return [path.stat().st_ino for path in (OUT, record.place(OUT))]

    write_outputs({OUT: b"1"}, HERO)
    write_outputs({OUT: b"2"}, HERO)
    before = times()
    write_outputs({OUT: b"2"}, HERO)
    assert times() == before


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_job_that_is_interrupted_at_any_point_can_be_run_again(step, monkeypatch):
    paths = [Path("a"), Path("b"), Path("deep/c")]
    place = os if step == "fsync" else Path
    genuine = getattr(place, step)
    write_outputs(dict.fromkeys(paths, b"first"), HERO)
    for point in range(len(paths) * (1 if step == "fsync" else 3)):
        calls = itertools.count()

        def interrupt(*arguments, calls=calls, point=point):
            if next(calls) == point:
                raise KeyboardInterrupt
            return genuine(*arguments)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(place, step, interrupt)
            write_outputs(dict.fromkeys(paths, b"cut short %d" % point), HERO)
        assert not list(Path().rglob("drafts/*"))
        write_outputs(dict.fromkeys(paths, b"again %d" % point), HERO)
        assert {path.read_bytes() for path in paths} == {b"again %d" % point}


def test_the_drafts_and_the_lock_of_a_killed_job_are_cleared():
    code = """import os, pathlib, retrolight.files.outputs as o
pathlib.Path.replace = lambda *_: os._exit(9)
o.write_outputs({pathlib.Path("out.txt"): b"1"}, o.Owner("export"))"""
    environment = {**os.environ, "PYTHONPATH": str(Path(retrolight.__file__).parents[1])}
    assert subprocess.run([sys.executable, "-c", code], env=environment).returncode == 9
    write_outputs({OUT: b"2"}, HERO)
    left = [path.name for path in Path(record.FOLDER).rglob("*") if path.is_file()]
    assert sorted(left) == ["lock", "out.txt.json"]


def test_jobs_that_run_side_by_side_lose_nothing():
    def job(number):
        files = {
            Path(f"{number % 4}.txt"): b"%d" % number,
            OUT: Output(b"%d" % number, shared=True),
        }
        return write_outputs(files, HERO).paths

    with ThreadPoolExecutor(4) as pool:
        assert all(is_ours(path) for paths in list(pool.map(job, range(24))) for path in paths)


def test_a_map_is_known_without_its_record():
    write_outputs({Path("a.png"): Output(encode_png(creature()), details={"green": "up"})}, HERO)
    shutil.rmtree(record.FOLDER)
    assert is_ours(Path("a.png"))
    assert Existing.read(Path("a.png")).record.details == {"green": "up"}
    np.testing.assert_array_equal(rgba("a.png"), creature())


def test_a_record_from_a_later_release_asks_for_an_upgrade():
    write_outputs({OUT: b"1"}, HERO)
    record.place(OUT).write_bytes(b'{"version": 2}')
    refused({OUT: b"2"}, "upgrade")


def test_a_damaged_record_makes_the_file_someone_elses():
    write_outputs({OUT: b"1"}, HERO)
    fields = st.sampled_from(["command", "source", "content", "details", "merged", "other"])
    values = st.sampled_from(["1", "null", "[]", "{}", '"\\u0000"', "true"])
    plausible = st.builds('{{"version": 1, "{}": {}}}'.format, fields, values).map(str.encode)

    @given(st.binary() | plausible)
    def check(text):
        record.place(OUT).write_bytes(text)
        refused({OUT: b"2"}, "--force")

    check()


def test_a_file_that_another_job_makes_while_we_look_is_no_obstacle(monkeypatch):
    lexists, looks = os.path.lexists, itertools.count()

    def overtaken(path):
        found = lexists(path)
        if next(looks) == 0:
            write_outputs({OUT: b"theirs"}, HERO)
        return found

    monkeypatch.setattr(os.path, "lexists", overtaken)
    write_outputs({OUT: b"ours"}, HERO)
    assert OUT.read_bytes() == b"ours"
