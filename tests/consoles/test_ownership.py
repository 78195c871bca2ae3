"""An export loses none of the user's work, on any console."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import retrolight as rl
from emulators.scenes import blob, export, make_cart, save
from retrolight.export import sheet
from retrolight.formats.cart import open_cart, record
from retrolight.formats.cart.base import split

HERO = Path(__file__).parents[2] / "examples" / "hero.png"
SPRITES = "1,2:2x2"
DRAWING = np.array([[4, 4, 8, 8, 9, 9, 10, 10]] * 8, np.uint8)


@pytest.fixture(params=[".p8", ".p8.png", ".tic", ".lua", ".pyxres"])
def pair(request, tmp_path):
    source, output = make_cart(tmp_path / f"game{request.param}"), tmp_path / f"lit{request.param}"
    export(source, output, sprites=SPRITES, faces_on_sheet=True)
    return source, output


def made(path):
    return record.find(str(path), open_cart(path))


def tile(path, number):
    return split(open_cart(path).sheet)[number]


def paint(path, number, pixels):
    cart = open_cart(path)
    y, x = (8 * part for part in divmod(number, cart.columns))
    cart.sheet[y : y + 8, x : x + 8] = pixels
    save(path, cart)


def recode(path, pattern, text):
    cart = open_cart(path)
    save(path, replace(cart, code=re.sub(pattern, text, cart.code, count=1)))


def contents(path):
    return [file.read_bytes() for file in open_cart(path).files(path)]


def copies(path):
    return {file.read_bytes() for file in path.parent.glob(".retrolight/replaced/*/*")}


def has_copy(path, before):
    """Whether each of a cart's files is as it was, or has been kept."""
    return all(
        old == new or old in copies(path) for old, new in zip(before, contents(path), strict=True)
    )


@pytest.mark.parametrize("onto_itself", [False, True])
def test_an_edit_inside_our_block_stops_the_export_and_force_keeps_a_copy(pair, onto_itself):
    source, output = pair
    recode(output, r"(?m)^(?=(--|#) retrolight ends)", "helper=1\n")
    before, start = contents(output), output if onto_itself else source
    with pytest.raises(rl.RetrolightError, match="edits between 'retrolight begins'"):
        export(start, output)
    assert contents(output) == before
    export(start, output, True)
    assert "helper" not in open_cart(output).code and has_copy(output, before)


@pytest.mark.parametrize("other", ["picture", "cart", "cart of the same name"])
@pytest.mark.parametrize("state", ["as written", "source deleted", "no record"])
def test_another_source_is_refused_and_force_keeps_a_copy(pair, other, state):
    source, output = pair
    if other == "picture":
        other = HERO
    else:
        (folder := source.parent / "other").mkdir()
        name = source.name if "name" in other else source.name.replace("game", "b")
        other = make_cart(folder / name, {5: (2, 2)}, "y=2\n" * (source.suffix != ".pyxres"))
    if state == "source deleted":
        source.unlink()
    for file in source.parent.glob(".retrolight/*.json") if state == "no record" else ():
        file.unlink()
    before = contents(output)
    with pytest.raises(rl.RetrolightError, match="made from"):
        export(other, output)
    assert contents(output) == before
    export(other, output, True)
    assert contents(output) != before and has_copy(output, before)


def test_another_command_is_refused(tmp_path):
    export(make_cart(tmp_path / "game.tic"), tmp_path / "lit.lua", include=True)
    with pytest.raises(rl.RetrolightError, match="written by retrolight export --to tic80 --inc"):
        export(tmp_path / "game.tic", tmp_path / "lit.lua")


def test_a_source_that_was_moved_and_redrawn_is_still_the_source(pair):
    source, output = pair
    (folder := source.parent / "src").mkdir()
    for file in open_cart(source).files(source):
        file.rename(folder / file.name)
    paint(folder / source.name, 1, 9)
    export(folder / source.name, output)
    assert (tile(output, 1) == 9).all() and not copies(output)


@pytest.mark.parametrize("onto_itself", [False, True])
def test_line_ends_are_no_edit(pair, onto_itself):
    source, output = pair
    for file in output.parent.iterdir():
        if file.suffix in (".p8", ".lua", ".py", ".pyxpal"):
            file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    paint(output if onto_itself else source, 1, 9)
    export(output if onto_itself else source, output)
    assert (tile(output, 1) == 9).all() and not copies(output)


@pytest.mark.parametrize("how", ["drawn", "named"])
def test_a_sprite_drawn_in_a_tile_of_faces_becomes_the_artists(pair, how):
    _, output = pair
    home, face_colors = made(output).below[0][1], made(output).face_colors
    # A drawing in the colours of faces cannot be told from them until it is named.
    drawing = DRAWING if how == "drawn" else np.resize(face_colors[:3], (8, 8))
    paint(output, home, drawing)
    named = {"sprites": f"{SPRITES},{home}"} if how == "named" else {}
    assert f"tiles {home} held faces, and are now your sprites" in export(output, output, **named)
    export(output, output, faces=12)
    np.testing.assert_array_equal(tile(output, home), drawing)
    assert 1 in made(output).packed and home not in [at for _, at, _ in made(output).below]
    with pytest.raises(rl.RetrolightError, match="edits to its sprites"):
        export(pair[0], output)


def test_a_sprite_can_grow_into_its_tile_of_faces(pair):
    _, output = pair
    paint(output, home := made(output).below[0][1], DRAWING)
    export(output, output, sprites="1:1x2")
    np.testing.assert_array_equal(tile(output, home), DRAWING)
    assert rl.load(output).size == (8, 16)


def test_flat_paint_is_not_taken_for_a_drawing_and_is_copied_before_new_colours(pair):
    _, output = pair
    flat = min(set(range(1, 16)) - set(made(output).face_colors))
    paint(output, made(output).below[0][1], flat * (blob(8, 8, 1) > 0))
    assert "1 repainted and kept" in export(output, output)
    before = contents(output)
    export(output, output, faces=12)
    assert has_copy(output, before)


def test_settings_are_remembered_until_others_are_given(pair):
    source, output = pair
    export(source, output, method="sphere", faces=12)
    first = contents(output)
    for start in (source, output, source):
        export(start, output)
        assert contents(output) == first
    assert made(output).sprites == SPRITES and made(output).below
    export(source, output, faces_on_sheet=False, frame=16)
    assert made(output).sprites == "all:2x2" and len(made(output).face_colors) == 12
    np.testing.assert_array_equal(open_cart(output).sheet, open_cart(source).sheet)


def test_a_sheet_remembers_its_settings_until_the_settings_file_changes(tmp_path):
    source, output = tmp_path / "hero.png", tmp_path / "out" / "a.png"
    source.write_bytes(HERO.read_bytes())
    (tmp_path / "mine.hex").write_text("000000\n777777\nffffff\n")
    sheet.export(source, output, {"frame": 16, "palette": tmp_path / "mine.hex"})
    first = {file: file.read_bytes() for file in output.parent.glob("a*")}
    sheet.export(source, output, {})
    assert {file: file.read_bytes() for file in first} == first
    (tmp_path / "retrolight.toml").write_text('palette = "pico8"\n')
    sheet.export(source, output, {})
    assert np.array(Image.open(output)).max() > 3


@pytest.mark.parametrize("onto_itself", [False, True])
@pytest.mark.parametrize("ending", [".p8", ".lua", ".pyxres"])
def test_a_cart_from_version_1_keeps_its_code_faces_and_choices(tmp_path, ending, onto_itself):
    zipfile.ZipFile(Path(__file__).with_name("version1.zip")).extractall(tmp_path)
    source, output = tmp_path / f"game{ending}", tmp_path / f"lit{ending}"
    old, faces = made(output), made(output).faces(open_cart(output))
    assert len(faces) == 5 and faces[1].any() and len(rl.load_sheet(output)) == 2
    paint(output, home := old.below[0][1], old.face_colors[0])
    recode(output, r"\A", "mine=1\n")
    before = contents(output)
    assert "1 repainted and kept" in export(output if onto_itself else source, output)
    new, code = made(output), open_cart(output).code
    assert (new.sprites, new.choices, new.packed) == (SPRITES, old.choices, [1])
    assert (tile(output, home) == old.face_colors[0]).all() and "mine=1\n" in code
    assert code.count("retrolight begins") == 1 and ("function nmap" in code) == (ending == ".p8")
    assert has_copy(output, before), "version 1 cannot tell whether its block was edited"
    if onto_itself:
        np.testing.assert_array_equal(new.faces(open_cart(output))[1], faces[1])
