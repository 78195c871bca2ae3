import json
import sys

import numpy as np
import pygame
import pytest
from PIL import Image, ImageSequence

import retrolight as rl
from retrolight.apps import cli
from retrolight.apps.preview.window import SAVED
from retrolight.apps.turntable import Turntable
from retrolight.render3d import Model, join, move, render, shapes
from tests.render3d.gltf_file import Gltf, flag

BALL, CUBE = shapes.sphere((200, 90, 60)), shapes.box()


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The command line, in a folder that holds flag.glb and photo.png."""
    monkeypatch.chdir(tmp_path)
    flag().save(tmp_path / "flag.glb")
    Image.radial_gradient("L").resize((300, 200)).save("photo.png")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["retrolight", *line.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        printed, code = capsys.readouterr(), stop.value.code
        return (code if isinstance(code, str) else printed.err) if code else printed.out

    return run


def test_load_sheet_opens_a_render_with_its_animations_and_true_maps(run):
    options = "--size 24x32 --angles 4 --yaw 20 --animation Wave --fps 20 --palette db32"
    assert run(f"render flag.glb -o out {options}").startswith("32 frames")
    loaded = rl.load_sheet("out/flag.png")
    made = render(
        "flag.glb", size=(24, 32), angles=4, yaw=20, animation="Wave", fps=20, palette="db32"
    ).sheet()
    assert list(loaded.animations) == ["Wave_20", "Wave_110", "Wave_200", "Wave_290"]
    assert loaded.animations == made.animations
    assert loaded.animations["Wave_110"] == rl.Animation(tuple(range(8, 16)), (0.05,) * 8)
    for theirs, ours in zip(loaded, made, strict=True):
        assert (theirs.pixels == ours.pixels).all()
        assert (theirs.faces == ours.faces).all()
        assert theirs.normals == pytest.approx(ours.normals, abs=0.02)
        assert theirs.height == pytest.approx(ours.height, abs=0.2)


def test_baking_a_render_keeps_its_true_maps(run, tmp_path):
    run("render flag.glb")
    before = (tmp_path / "flag_n.png").read_bytes()
    assert "kept" in run("bake flag.png")
    assert (tmp_path / "flag_n.png").read_bytes() == before


def test_rendering_again_replaces_only_untouched_output(run, tmp_path):
    run("render flag.glb")
    assert run("render flag.glb --size 16").startswith("1 frame ")
    Image.open("flag.png").rotate(90).save("flag.png")
    edited = (tmp_path / "flag.png").read_bytes()
    assert "--force" in run("render flag.glb")
    assert (tmp_path / "flag.png").read_bytes() == edited


def test_sheet_never_replaces_the_models_texture(run, tmp_path):
    file = flag()
    file["images"] = [{"uri": "photo.png"}]
    file.save(tmp_path / "photo.gltf")
    assert "photo.png is an input" in run("render photo.gltf --force")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("render flag.glb --animation Run", "no animation 'Run'; it has Wave"),
        ("render flag.glb --hide Pole", "no part 'Pole'; it has Cloth"),
        ("render photo.png", "not a model"),
        ("render gone.glb", "cannot read gone.glb"),
        ("render flag.glb -o flag.gif", "end it in .png"),
        ("render flag.glb --size 0", "size must be a whole number from 4"),
        ("render flag.glb --size big", "not a size"),
        ("render flag.glb --fps nan", "fps must be"),
        ("render flag.glb --yaw inf", "yaw"),
        ("render flag.glb --scale 0", "scale above 0"),
        ("render flag.glb --view below", "view must be one of"),
        ("render flag.glb --size 2048 --angles 360", "over the limit"),
        ("pixelate photo.png -o photo.png --force", "is an input"),
        ("pixelate photo.png -o small.jpg", "end it in .png"),
        ("pixelate photo.png -o a.png --light up", "not a direction"),
        ("pixelate photo.png -o a.png --objects", "needs --depth"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_bad_input_gets_one_line(run, tmp_path, line, message):
    answer = run(line)
    assert message in answer
    assert "\n" not in answer.strip()
    assert len(list(tmp_path.iterdir())) == 2


def test_list_shows_animations_and_parts(run):
    assert run("render flag.glb --list").split() == [
        "animation",
        "Wave",
        "(0.40",
        "s)",
        "part",
        "Cloth",
    ]


def test_progress_bar_shows_on_a_terminal(run, monkeypatch):
    titles = []
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(
        "rich.progress.track", lambda steps, title, **_: titles.append(title) or steps
    )
    run("render flag.glb")
    assert titles == ["Measuring", "Rendering"]


def test_feet_stay_on_the_pivot_in_every_frame_and_angle(tmp_path):
    post = move(CUBE, (0, 1, 0), scale=(0.3, 2, 0.3))
    poses = [join([post, move(BALL, (reach, 2, 0))]) for reach in (0, 0.5, 1)]
    rendering = render({"lean": poses}, view="side", angles=8, outline="none")
    rendering.save(tmp_path / "post.png")
    pivot = json.loads((tmp_path / "post.json").read_text())["meta"]["slices"][0]["keys"][0][
        "pivot"
    ]
    for sprite in rendering.sheet():
        rows, columns = sprite.pixels[..., 3].nonzero()
        assert (columns[rows == rows.max()].mean() + 0.5, rows.max() + 1) == (
            pivot["x"],
            pivot["y"],
        )
        assert 0 < min(rows.min(), columns.min()) <= max(rows.max(), columns.max()) < 47


@pytest.mark.parametrize(
    "look",
    [
        {},
        {"palette": "pico8", "dither": "noise"},
        {"dither": "diffusion", "ramp": "gameboy"},
        {"dither": "diffusion", "shade": "smooth", "colors": 4},
    ],
)
def test_what_stands_still_does_not_flicker(look):
    poses = [join([BALL, move(CUBE, (x, 1, 0), 90 * x, 0.4)]) for x in (-0.5, 0, 0.3)]
    first, *rest = render({"orbit": poses}, view="front", **look).sheet()
    for sprite in rest:
        assert (sprite.pixels[:18] != first.pixels[:18]).any()
        assert (sprite.pixels[20:] == first.pixels[20:]).all()


def test_loop_leaves_out_its_last_pose_and_a_one_off_keeps_it(tmp_path):
    file = Gltf()
    file.animate(file.square(), "translation", [0, 1], [(0, 0, 0), (3, 0, 0)])
    path = file.save(tmp_path / "slide.glb")
    assert len(render(path, animation="Move", fps=4).frames) == 5
    held = render(path, animation="all", fps=4, in_place=True).sheet()
    assert held.animations["Move"].frames == (0, 1, 2, 3)
    assert all((sprite.pixels == held[0].pixels).all() for sprite in held)


@pytest.mark.parametrize(
    ("view", "faces"),
    [("side", {0}), ("top", {0}), ("three-quarter", {3, 7}), ("isometric", {3, 6, 8})],
)
def test_each_view_shows_the_right_faces_of_a_cube(view, faces):
    (sprite,) = render(CUBE, view=view).sheet()
    assert set(sprite.faces[sprite.pixels[..., 3] > 0].tolist()) == faces


def test_side_view_looks_right_and_height_stands_toward_the_viewer():
    nosed = join([BALL, move(shapes.box((0, 0, 255)), (0, 0, 0.6), scale=0.2)])
    (sprite,) = render(nosed, view="side", shade="unlit", outline="none").sheet()
    assert (sprite.pixels[..., 2] == 255).nonzero()[1].min() > 36
    assert sprite.height.min() == 0
    assert sprite.height.max() == pytest.approx(17, abs=2)


def test_unlit_sprite_keeps_its_colour_and_is_lit_from_the_lights_side():
    (sprite,) = render(BALL, shade="unlit", outline="none").sheet()
    assert (sprite.pixels[sprite.pixels[..., 3] > 0] == (200, 90, 60, 255)).all()
    canvas, screen = rl.Canvas((48, 48)), pygame.Surface((48, 48))
    canvas.lights.append(rl.Light((60, 24), radius=200))
    canvas.blit(sprite)
    canvas.render(screen)
    assert screen.get_at((40, 24)).r > 2 * screen.get_at((6, 24)).r


def test_every_corpus_model_fills_its_frame_and_is_not_cut_off(corpus):
    for path in sorted(corpus.glob("models/*/*.glb")):
        model = Model.load(path)
        rendering = render(model, size=32, animation=list(model.animations)[:1], fps=1)
        shown = np.any([frame.cut(rendering.pixels)[..., 3] for frame in rendering.frames], axis=0)
        assert shown.sum() == shown[1:-1, 1:-1].sum(), path
        assert np.ptp(shown.nonzero(), axis=1).max() >= 25, path


@pytest.mark.parametrize(
    ("options", "size", "count"),
    [
        ("", (100, 67), None),
        ("--size 30 --zoom 2 --colors 3", (60, 40), 3),
        ("--block 1 --dither diffusion", (300, 200), 2),
        ("--ramp navy,teal,#ffe --dither bayer4", (100, 67), 3),
    ],
)
def test_pixelate_command(run, options, size, count):
    run(f"pixelate photo.png -o small.png {options}")
    with Image.open("small.png") as result:
        assert result.size == size
        assert count in (None, len(result.getcolors()))


def test_pixelate_checks_the_size_of_its_maps(run):
    Image.new("L", (3, 2)).save("depth.png")
    assert "depth image is 3x2 and the picture 300x200" in run(
        "pixelate photo.png -o a.png --depth depth.png"
    )


def test_pixelate_keeps_an_animation_moving(run):
    pages = [Image.new("RGBA", (8, 8)) for _ in range(2)]
    for number, page in enumerate(pages):
        page.paste("red", (4 * number, 0, 4 * number + 4, 8))
    pages[0].save("a.gif", save_all=True, append_images=pages[1:], duration=[50, 200], disposal=2)
    run("pixelate a.gif -o b.gif --block 4")
    with Image.open("b.gif") as result:
        shown = [
            (np.array(page.convert("RGBA"))[0, :, 3].tolist(), page.info["duration"])
            for page in ImageSequence.Iterator(result)
        ]
    assert shown == [([255, 0], 50), ([0, 255], 200)]


def test_preview_writes_a_turning_gif_or_a_contact_sheet(run):
    run("preview flag.glb -o turn.gif")
    run("preview flag.glb -o sides.png")
    with Image.open("turn.gif") as turn, Image.open("sides.png") as sides:
        assert turn.n_frames > 40
        assert sides.size == (8 * 192, 2 * 192)


def test_each_preview_key_changes_the_picture_and_a_bad_save_keeps_it(run, tmp_path):
    table = Turntable(tmp_path / "flag.glb")
    for key in ("right", "v", "v", "o", "p", "down", "n"):
        before = table.frame(30, 0.1)
        table.handle(
            pygame.event.Event(
                pygame.KEYDOWN, key=getattr(pygame, f"K_{key.upper() if key[1:] else key}")
            )
        )
        assert not np.array_equal(table.frame(30, 0.1), before), key
    before = table.frame(30, 0.1)
    (tmp_path / "flag.glb").write_bytes(b"glTF")
    table.handle(pygame.event.Event(SAVED))
    table.draw(pygame.Surface((320, 240)), (0, 0))
    assert "not a whole" in table.message
    assert (table.frame(30, 0.1) == before).all()


def test_a_take_that_stands_for_a_verb_is_named_and_tagged_as_typed(run, tmp_path):
    file = flag()
    file["animations"][0]["name"] = "Waving_A"
    file.save(tmp_path / "flag.glb")
    assert run("render flag.glb --animation Wave").startswith("Wave is the model's Waving_A\n")
    assert list(rl.load_sheet("flag.png").animations) == ["Wave"]


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("--unlit", {"unlit": True}),
        ("--cutoff 0.9", {"cutoff": 0.9}),
        ("--ramp 1bit", {"ramp": "1bit"}),
        ("--shade smooth --dither bayer4", {"shade": "smooth", "dither": "bayer4"}),
    ],
)
def test_options_mean_the_same_in_python_and_on_the_command_line(run, line, options):
    run(f"render flag.glb {line}")
    pixels = render("flag.glb", **options).pixels
    assert (np.asarray(Image.open("flag.png")) == pixels).all()
    assert (pixels != render("flag.glb").pixels).any()
    assert (pixels[..., 0] == pixels[..., 2]).all() == ("ramp" in options)
