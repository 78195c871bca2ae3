import numpy as np
import pytest
from PIL import Image

from benchmarks.accuracy import degrees
from retrolight.formats.model.scene import Part
from retrolight.normals.learned import learned
from retrolight.normals.pyramid import pack
from retrolight.render3d import shapes
from retrolight.render3d.mesh import unit
from retrolight.render3d.model import Model
from tests.bake.drawings import creature
from training import examples, solids
from training.drawings import drawn, unchanged
from training.patterns import carving
from training.shading import shaded
from training.styles import paint
from training.views import model_views, solid_views


@pytest.fixture(scope="module")
def views():
    rng = np.random.default_rng(0)
    return [*solid_views(30, rng), *model_views(Model((Part(shapes.cone()),)), 4, rng)]


@pytest.fixture
def batch(views, monkeypatch):
    monkeypatch.setattr(examples, "_FIRST", 60)
    return lambda seed: examples.Supply(np.random.default_rng(seed)).batch(views)


def test_a_seed_always_gives_the_same_batch(batch):
    np.testing.assert_equal(batch(1), batch(1))
    assert not np.array_equal(batch(1).normals, batch(2).normals)


def test_a_batch_is_in_reading_order_with_unit_normals(batch):
    points, normals, shading, _ = batch(3)
    assert (np.diff(pack(points.shape, points.row, points.column)) > 0).all()
    np.testing.assert_allclose(np.linalg.norm(normals, axis=1), 1, atol=2e-3)  # kept as float16
    assert np.isfinite(shading).all()


def test_twins_are_the_same_surface_in_two_sprites(batch):
    points, normals, _, (one, other) = batch(3)
    assert len(one) > 100
    np.testing.assert_array_equal(points.shape[one] + 1, points.shape[other])
    np.testing.assert_array_equal(normals[one], normals[other])


def test_outlines_face_away_from_the_shape_and_have_no_shading(views):
    rng, leans = np.random.default_rng(0), []
    for view in views:
        drawing = paint(view, rng)
        rim = drawing.inside & ~view.body
        assert not drawing.shading[rim].any()
        top = view.body.any(axis=1).argmax()
        leans.extend(drawing.normals[:top][rim[:top], 1])
    assert len(leans) > 20
    assert np.mean(leans) > 0.7


def test_painted_shading_is_lighter_on_top(views):
    rng, agreement = np.random.default_rng(0), 0
    for view in views:
        plain = np.ones(view.body.shape, "f4")
        _, shading = shaded(view.color.astype("f4"), plain, view, view.normals.astype("f4"), rng)
        up = view.normals[view.body, 1].astype(float)
        agreement += np.sign(shading[view.body] @ (up - up.mean()))
    assert agreement > len(views) / 3


def test_a_marking_along_the_ramp_is_darker_but_is_no_shading(views):
    view = max(views, key=lambda each: each.body.sum())
    color, facing = np.full(view.color.shape, 160, "f4"), np.zeros(view.color.shape, "f4")
    facing[..., 2] = 1
    tone = np.where(np.indices(view.body.shape)[1] % 2, 0.6, 1).astype("f4")
    steps = []
    for seed in range(15):
        lit, shading = shaded(color, tone, view, facing, np.random.default_rng(seed))
        steps.append([each[tone < 1].mean() - each[tone == 1].mean() for each in (lit, shading)])
    drawn_step, shading_step = np.median(steps, axis=0)
    assert drawn_step < -30
    assert abs(shading_step) < 0.02


def test_a_carving_tilts_only_the_body(views):
    rng = np.random.default_rng(0)
    for view in views:
        tilt, cracks = carving(view, rng)
        assert tilt[view.body].any()
        assert not (tilt.any(axis=-1) | cracks)[~view.body].any()


def test_two_frames_of_a_sheet_are_lined_up_by_what_stands_still(tmp_path):
    first, second = (np.pad(creature(), ((2, 2), (2, 8), (0, 0))) for _ in range(2))
    second[13:15, 14:31] = (255, 255, 0, 255)  # an arm reaches out, and moves the middle
    Image.fromarray(np.hstack([first, np.roll(second, 1, axis=0)])).save(tmp_path / "sheet.png")
    pair, (last,) = drawn(tmp_path / "sheet.png")
    assert (pair[0] != pair[1]).any(axis=-1).sum() == 2 * 17
    assert 0.5 < unchanged(*pair).sum() / (first[..., 3] > 0).sum() < 1
    assert (last[..., 3] > 0).sum() == (second[..., 3] > 0).sum()


def test_drawings_come_as_twins_with_todays_estimate_for_their_truth(views, monkeypatch):
    monkeypatch.setattr(examples, "_FIRST", 10)
    monkeypatch.setattr(examples, "_DRAWN", 1)
    art = [(np.pad(creature(), ((2, 2), (2, 2), (0, 0))),)]
    points, normals, _, (one, other) = examples.Supply(np.random.default_rng(0)).batch(views, art)
    pixels = art[0][0]
    estimate = learned(pixels[..., :3], pixels[..., 3] > 0).normals[pixels[..., 3] > 0]
    np.testing.assert_array_equal(normals[points.shape == 0], estimate)
    assert set(points.shape[one]) | set(points.shape[other]) == set(points.shape)


@pytest.mark.parametrize("maker", solids.SOLIDS)
def test_every_solid_can_be_built(maker):
    mesh = maker(np.random.default_rng(0))
    assert len(mesh.triangles) >= 8
    assert np.isfinite(mesh.positions).all()


def test_a_tapered_solid_has_the_normals_of_its_new_surface():
    mesh = solids.taper(shapes.sphere(sides=48), 0.8)
    a, b, c = mesh.positions[mesh.triangles].swapaxes(0, 1)
    facing, given = unit(np.cross(b - a, c - a)), unit(mesh.normals[mesh.triangles].sum(axis=1))
    assert degrees(facing, given)[facing.any(axis=1)].mean() < 2
