import numpy as np
import pytest

from benchmarks.accuracy import degrees
from retrolight.formats.model.scene import Part
from retrolight.normals.pyramid import pack
from retrolight.render3d import shapes
from retrolight.render3d.mesh import unit
from retrolight.render3d.model import Model
from training import examples, solids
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
        _, shading = shaded(view.color.astype("f4"), view, view.normals.astype("f4"), rng)
        up = view.normals[view.body, 1].astype(float)
        agreement += np.sign(shading[view.body] @ (up - up.mean()))
    assert agreement > len(views) / 3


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
