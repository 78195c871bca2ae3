"""What an export keeps, replaces and refuses."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import retrolight as rl
from emulators.machines import Pico8, Tic80, shrinko
from emulators.scenes import around, blob, export, make_cart, reference, save, stopping_at
from retrolight.apps.commands.export import command
from retrolight.export import sheet
from retrolight.export.cart.merge import remove_block
from retrolight.formats.cart import open_cart, record
from retrolight.formats.cart.base import split
from tests.consoles.test_formats import ENDINGS, full_cart

SPRITES = "1,2:2x2"


def edit(path, code="", **tiles):
    """Change a cart as its console's editor would: `t17=5` fills tile 17 with colour 5."""
    cart = open_cart(path)
    for name, colour in tiles.items():
        y, x = (8 * part for part in divmod(int(name[1:]), cart.columns))
        cart.sheet[y : y + 8, x : x + 8] = colour
    save(path, replace(cart, code=code + cart.code))


def made(path):
    return record.find(str(path), open_cart(path))


@pytest.fixture(params=[".p8", ".tic", ".lua", ".pyxres"])
def pair(request, tmp_path):
    source, output = make_cart(tmp_path / f"game{request.param}"), tmp_path / f"lit{request.param}"
    export(source, output, sprites=SPRITES, faces_on_sheet=True)
    return source, output


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_all_but_our_tab_is_byte_for_byte_as_it_was(tmp_path, newline):
    source = full_cart(tmp_path / "game.p8")
    text = source.read_bytes().replace(b"__gfx__", b"function _draw() end --\xff\t\n__gfx__")
    source.write_bytes((text + b"__meta:title__\nmine\n").replace(b"\n", newline))
    export(source, tmp_path / "lit.p8", sprites="0-40")
    lit = (tmp_path / "lit.p8").read_bytes()
    ours = re.search(rb"(?s)(?<=\n)\r?\n-- retrolight begins.*ends\r?\n-->8\r?\n", lit)[0]
    assert lit.replace(ours, b"") == source.read_bytes()
    assert ours.count(newline) == ours.count(b"\n")


def test_faces_go_directly_below_and_nothing_else_moves(pair):
    game, lit = map(open_cart, pair)
    across = game.columns
    homes = {1: 1 + across} | {n: n + 2 * across for n in (2, 3, 2 + across, 3 + across)}
    changed = (split(game.sheet) != split(lit.sheet)).any(axis=(1, 2))
    assert np.flatnonzero(changed).tolist() == sorted(homes.values())
    painted = np.array([0, *made(pair[1]).face_colors])[
        rl.load_sheet(pair[0], sprites=SPRITES)[1].faces
    ]
    np.testing.assert_array_equal(lit.sheet[16:32, 16:32], painted)
    assert lit.code.endswith(game.code) and lit.rest() == game.rest()


def test_empty_tiles_on_the_map_or_in_the_shared_half_are_not_painted(tmp_path):
    source = make_cart(tmp_path / "game.p8", {1: (1, 1), 2: (1, 1), 3: (1, 1), 112: (1, 1)})
    flags = "00" * 18 + "01"
    source.write_text(f"{source.read_text()}__gff__\n{flags}\n__map__\n11\n")
    export(source, tmp_path / "lit.p8", sprites="1-3,112", faces_on_sheet=True)
    assert [below[:2] for below in made(tmp_path / "lit.p8").below] == [[3, 19]]


def test_exporting_again_changes_nothing(pair):
    source, output = pair
    first = output.read_bytes()
    for start, settings in ((source, {"sprites": SPRITES}), (output, {})):
        export(start, output, **settings)
        assert output.read_bytes() == first


@pytest.mark.parametrize("onto_itself", [False, True])
def test_repainted_faces_and_edited_code_are_kept(pair, onto_itself):
    source, output = pair
    (tile, home, _), left = made(output).below[0], made(output).face_colors[4]
    edit(output, "x=1\n", **{f"t{home}": left})
    for count in (8, 8, 12):
        start = output if onto_itself else source
        assert "1 repainted and kept" in export(start, output, sprites=SPRITES, faces=count)
        cart = open_cart(output)
        assert (split(cart.sheet)[home] == made(output).face_colors[count // 2]).all()
        assert "x=1\n" in cart.code and cart.code.count("retrolight begins") == 1
    sprite = rl.load(output)
    assert tile == 1 and (sprite.faces[sprite.pixels[..., 3] > 0] == 5).all()


def test_new_art_in_the_input_reaches_an_output_whose_code_was_edited(pair):
    source, output = pair
    edit(output, "x=1\n")
    edit(source, t1=9)
    export(source, output, sprites=SPRITES)
    assert (split(open_cart(output).sheet)[1] == 9).all()
    assert "x=1\n" in open_cart(output).code


@pytest.mark.parametrize(
    ("in_source", "in_output", "message"),
    [
        ({"code": "x=1\n"}, {"code": "y=1\n"}, "edits to its code"),
        ({}, {"t9": 7}, "edits to its sprites"),
        ({"t17": 7}, {"t17": 12}, "repainted faces in tile 17"),
    ],
)
def test_edits_that_would_be_lost_stop_the_export(tmp_path, in_source, in_output, message):
    source, output = make_cart(tmp_path / "game.p8"), tmp_path / "lit.p8"
    export(source, output, sprites=SPRITES, faces_on_sheet=True)
    edit(source, **in_source)
    edit(output, **in_output)
    export(output, output)
    before = output.read_bytes()
    with pytest.raises(rl.RetrolightError, match=message):
        export(source, output, sprites=SPRITES)
    assert output.read_bytes() == before
    export(source, output, True, sprites=SPRITES)
    assert output.read_bytes() != before


@pytest.mark.parametrize("ending", ENDINGS)
def test_input_and_other_peoples_carts_are_never_replaced(tmp_path, ending):
    source, other = (make_cart(tmp_path / f"{name}{ending}") for name in ("game", "other"))
    before = {path: path.read_bytes() for path in tmp_path.glob("[!.]*")}
    with pytest.raises(rl.RetrolightError, match="is an input"):
        export(source, source, True)
    with pytest.raises(rl.RetrolightError, match="not written by retrolight"):
        export(source, other)
    assert {path: path.read_bytes() for path in tmp_path.glob("[!.]*")} == before


@pytest.mark.parametrize(
    ("code", "name", "message"),
    [
        ("x=1\n" * 2720, "lit.p8", r"8,\d+ tokens, \d+ over the limit of 8,192"),
        ("-" * 65000 + "\n", "lit.p8", r"characters, [\d,]+ over the limit of 65,535"),
        (
            f"--{np.random.default_rng(0).bytes(14000).hex()}\n",
            "lit.p8.png",
            "over the limit of 15,616",
        ),
        ("function nspr() end\n", "lit.p8", "defines nspr"),
        ("#include a.lua\n", "lit.p8.png", "#include"),
        ("-- retrolight begins\n", "lit.p8", "retrolight ends"),
        (
            "-- retrolight begins\n-- record 3 {}\n-- retrolight ends\n",
            "lit.p8",
            "later retrolight",
        ),
    ],
    ids=["tokens", "characters", "bytes", "name", "include", "marks", "version"],
)
def test_what_cannot_fit_is_named_with_its_excess(tmp_path, code, name, message):
    with pytest.raises(rl.RetrolightError, match=message):
        export(make_cart(tmp_path / "game.p8", code=code), tmp_path / name)
    assert not (tmp_path / name).exists()


def test_included_code_counts_toward_the_limit_and_the_choice_of_runtime(tmp_path):
    source = make_cart(tmp_path / "game.p8", code="#include level.lua\n")
    (tmp_path / "level.lua").write_text("memset(0x8000,0,9)\n")
    assert "use upper memory" in export(source, tmp_path / "lit.p8")
    (tmp_path / "level.lua").write_text("x=1\n" * 2720)
    with pytest.raises(rl.RetrolightError, match="over the limit of 8,192"):
        export(source, tmp_path / "lit.p8")


def picture(path, count, size=(14, 12)):
    """A strip of frames in PICO-8's colours, black among them."""
    indices = np.hstack([blob(*size, seed, 14) for seed in range(count)])
    colors = np.insert(rl.Palette.load("pico8").colors, 3, 255, axis=1)
    Image.fromarray(colors[indices] * (indices != 14)[..., None]).save(path)
    return path


@pytest.mark.parametrize(("count", "where"), [(3, "below their"), (40, "packed")])
@pytest.mark.parametrize("ending", [".p8", ".tic"])
def test_picture_becomes_a_cart_that_runs_and_matches_pygame(tmp_path, ending, count, where):
    source, output = picture(tmp_path / "hero.png", count), tmp_path / f"hero{ending}"
    settings = {"frame": (14, 12), "palette": "pico8"}
    assert where in export(source, output, **settings) or ending == ".tic"
    machine = (Pico8 if ending == ".p8" else Tic80)(output)
    assert len(np.unique(machine.frame())) > 12
    sprite, draws = rl.load_sheet(source, **settings)[1], []
    machine.run("cls(3)")
    for n in range(8):
        x, y = center = 8 + 16 * n, 8
        lx, ly = light = around(x, y)[n]
        machine.run(f"ndraw(2,{x},{y},{lx},{ly},{'2,2' if ending == '.p8' else '14,1,0,0,2,2'})")
        draws.append((stopping_at(sprite, 14) if ending == ".p8" else sprite, center, [light]))
    np.testing.assert_array_equal(machine.screen()[:16, :128], reference((128, 16), 3, draws))


@pytest.mark.parametrize(
    ("ending", "count"), [(".p8", 3), (".p8", 40), (".tic", 70), (".pyxres", 3)]
)
def test_cart_exported_onto_itself_keeps_its_faces_and_ramps_until_redrawn(tmp_path, ending, count):
    source, output = picture(tmp_path / "hero.png", count), tmp_path / f"lit{ending}"
    ramps = rl.Palette.load("pico8").edit(lighter={3: 7})
    export(source, output, frame=(14, 12), method="sphere", invert="x", palette=ramps)
    first, faces = output.read_bytes(), made(output).faces(open_cart(output))
    code = open_cart(output).code
    export(output, output)
    assert (output.read_bytes(), open_cart(output).code) == (first, code)

    def changed():
        now = made(output).faces(open_cart(output))
        return {tile for tile in faces if not np.array_equal(faces[tile], now.get(tile))}

    edit(output, t2=9)
    export(output, output)
    across = open_cart(output).columns
    assert changed() == {2, 3, 2 + across, 3 + across}
    export(output, output, method="outline")
    assert changed() == set(faces)


def test_redrawn_picture_reaches_the_game_written_in_its_cart(tmp_path):
    source, output = picture(tmp_path / "hero.png", 1), tmp_path / "hero.p8"
    export(source, output)
    edit(output, "x=1\n")
    export(picture(source, 3), output, frame=(14, 12))
    assert len(rl.load_sheet(output)) == 3 and "x=1\n" in open_cart(output).code


@pytest.mark.parametrize("ending", ENDINGS)
def test_picture_of_many_colours_fits_any_console(tmp_path, ending):
    pixels = np.random.default_rng(0).integers(256, size=(24, 24, 4), dtype=np.uint8)
    Image.fromarray(pixels).save(tmp_path / "noise.png")
    assert "took the nearest" in export(tmp_path / "noise.png", tmp_path / f"a{ending}")
    shown = rl.load(tmp_path / f"a{ending}").pixels[..., 3] > 0
    np.testing.assert_array_equal(shown, pixels[..., 3] > 127)


def test_picture_that_is_too_large_says_by_how_much(tmp_path):
    source = picture(tmp_path / "hero.png", 70)
    with pytest.raises(rl.RetrolightError, match="18 rows of tiles, 2 more"):
        export(source, tmp_path / "a.p8", frame=(14, 12))
    with pytest.raises(rl.RetrolightError, match="cut it into sprites with --frame"):
        export(source, tmp_path / "a.p8")


def test_plain_sheet_and_tables_are_enough_to_light_it(tmp_path):
    source = picture(tmp_path / "hero.png", 1)
    sheet.export(source, tmp_path / "out" / "a.png", {"palette": "pico8"})
    art, faces = (
        np.array(Image.open(tmp_path / "out" / name)) for name in ("a.png", "a_faces.png")
    )
    tables = json.loads((tmp_path / "out" / "a_tables.json").read_text())
    vote = np.array(tables["votes"])[2, faces]
    lit = np.select(
        [vote > 0, vote < 0], [np.take(tables[k], art) for k in ("lighter", "darker")], art
    )
    expected = reference((14, 12), 3, [(rl.load(source, palette="pico8"), (7, 6), [(17, -4)])])
    np.testing.assert_array_equal(np.where(lit == tables["transparent"], 3, lit), expected)
    assert len(rl.Palette.load(tmp_path / "out" / "a.ramps")) == 16


def test_command_reports_what_the_cart_uses(tmp_path):
    source, output = make_cart(tmp_path / "game.p8"), tmp_path / "lit.p8"
    arguments = [str(source), "-o", str(output), "--sprites", SPRITES, "--with", "map,falloff"]
    report = CliRunner().invoke(command, [*arguments, "--to", "pico8"]).output
    counts = dict(re.findall(r"(\w+): (\d+)", shrinko(output, "--count")))
    assert f"tokens: {int(counts['tokens']):,} of 8,192" in report and "upper memory" in report
    size = int(re.search(r"bytes: about ([\d,]+)", report)[1].replace(",", ""))
    assert size == pytest.approx(int(counts["compressed"]), rel=0.05)
    assert "function nmap" in open_cart(output).code
    refused = CliRunner().invoke(command, [*arguments, "--to", "pyxel"])
    assert refused.exit_code and "--with does not apply" in refused.output


def test_every_real_cart_exports_with_no_options_and_draws_what_it_did(corpus, tmp_path):
    carts = [path for path in sorted((corpus / "carts").iterdir()) if path.is_file()]
    assert carts
    for source in carts:
        output = tmp_path / source.name
        export(source, output)
        before, after = open_cart(source), open_cart(output)
        assert after.rest() == before.rest() and remove_block(output, after.code) == before.code
        np.testing.assert_array_equal(made(output).art(after), before.sheet)
        if console := {"PICO-8": Pico8, "TIC-80": Tic80}.get(before.console):
            machine = console(output)
            np.testing.assert_array_equal(machine.frame(), console(source).frame())
            key, pico = made(output).transparent, console is Pico8
            sprites = rl.load_sheet(source)
            machine.run("cls(3)")
            draws = []
            for n, sprite in enumerate(sprites[:256]):
                x, y = n % 16 * 8 + 4, n // 16 * 8 + 4
                if sprite.pixels.any():
                    machine.run(f"ndraw({n},{x},{y},{x + 50},{y - 50}{'' if pico else f',{key}'})")
                    sprite = stopping_at(sprite, key) if pico else sprite
                    draws.append((sprite, (x, y), [(x + 50, y - 50)]))
            expected = reference((128, 128), 3, draws)
            np.testing.assert_array_equal(machine.screen()[:128, :128], expected)


def test_a_copy_that_would_not_find_its_includes_is_refused(tmp_path):
    source = make_cart(tmp_path / "game.p8", code="#include level.lua\n")
    output = tmp_path / "build" / "lit.p8"
    (tmp_path / "level.lua").write_text("x=1\n")
    with pytest.raises(rl.RetrolightError, match=r"would not find level\.lua"):
        export(source, output)
    output.parent.mkdir()
    (output.parent / "level.lua").write_text("x=1\n")
    assert "wrote" in export(source, output)


@pytest.mark.parametrize(
    ("target", "output", "palette"),
    [("sheet", "a.png", "a.png"), ("pyxel", "a.pyxres", "a.pyxpal")],
)
def test_force_never_replaces_the_palette(tmp_path, monkeypatch, target, output, palette):
    monkeypatch.chdir(tmp_path)
    picture(tmp_path / "hero.png", 1), picture(tmp_path / "a.png", 2)
    (tmp_path / "a.pyxpal").write_text("; mine\n000000\nffffff\n")
    before = (tmp_path / palette).read_bytes()
    line = f"hero.png --to {target} -o {output} --palette {palette} --force"
    assert f"{palette} is an input" in str(CliRunner().invoke(command, line).exception)
    assert (tmp_path / palette).read_bytes() == before


def test_a_sheets_ramps_can_be_edited_and_given_back(tmp_path):
    source, ramps = picture(tmp_path / "hero.png", 1), tmp_path / "a.ramps"
    sheet.export(source, tmp_path / "a.png", {"palette": "pico8"})
    ramps.write_text(edited := ramps.read_text().replace("; 8\n", "locked ; lips\n"))
    sheet.export(source, tmp_path / "a.png", {"palette": ramps})
    assert ramps.read_text() == edited
    assert json.loads((tmp_path / "a_tables.json").read_text())["darker"][8] == 8


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_cart_has_the_same_ramps_as_art_and_as_a_palette(tmp_path, ending):
    source = make_cart(tmp_path / f"game{ending}")
    assert rl.Palette.load(source).ramp_file() == rl.load_sheet(source).palette.ramp_file()


def test_a_face_colour_that_the_console_lacks_is_a_damaged_record(tmp_path):
    export(make_cart(tmp_path / "game.p8"), lit := tmp_path / "lit.p8")
    lit.write_text(re.sub(r'(?<="inks":\[)\d+', "93", lit.read_text()))
    with pytest.raises(rl.RetrolightError, match="damaged 'record'"):
        export(lit, lit)


NOTES = {".p8": "__meta:title__\nMy game\n", ".lua": "-- to do: My game\n"}


def append(path, text):
    path.write_text(path.read_text() + text)


@pytest.mark.parametrize("ending", NOTES)
def test_notes_added_to_the_output_are_kept_or_stop_the_export(tmp_path, ending):
    source, output = make_cart(tmp_path / f"game{ending}"), tmp_path / f"lit{ending}"
    export(source, output, sprites=SPRITES)
    append(output, NOTES[ending])
    for colour in (9, 10):
        edit(source, f"x={colour}\n", t1=colour)
        export(source, output, sprites=SPRITES)
        assert NOTES[ending] in output.read_text() and f"x={colour}" in output.read_text()
    append(source, NOTES[ending].replace("My", "Our"))
    with pytest.raises(rl.RetrolightError, match="or notes"):
        export(source, output, sprites=SPRITES)


@pytest.mark.parametrize(("ending", "packed"), [(".p8", ".p8.png"), (".lua", ".tic")])
def test_notes_that_the_output_cannot_hold_are_not_taken_for_edits(tmp_path, ending, packed):
    source, output = make_cart(tmp_path / f"game{ending}"), tmp_path / f"lit{packed}"
    for word in ("My", "Our"):
        append(source, NOTES[ending].replace("My", word))
        assert "wrote" in export(source, output, sprites=SPRITES)


def test_a_fourth_image_bank_is_copied(tmp_path):
    cart = open_cart(make_cart(source := tmp_path / "game.pyxres"))
    cart.tables["images"].append(bank := {"width": 32, "height": 16, "data": [[1, 2], [3]]})
    save(source, cart)
    export(source, tmp_path / "lit.pyxres")
    assert open_cart(tmp_path / "lit.pyxres").tables["images"][3:] == [bank]
