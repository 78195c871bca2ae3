import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve

import retrolight as rl
from benchmarks.bake_plain import normals as plain_outline
from retrolight import faces
from retrolight.assets.picture import open_picture
from retrolight.formats.maps import normal_map
from retrolight.normals import material
from retrolight.normals.inflate import inflate
from retrolight.normals.integrate import integrate
from retrolight.normals.outline import distance
from retrolight.normals.relief import pad
from tests.bake.drawings import assert_same, creature, grey, paving, rgba, save

masks = arrays(bool, st.tuples(st.integers(1, 3), st.integers(1, 9), st.integers(1, 9)))
LEVEL = 2 / 255  # one step of a normal map


def levels_apart(sprite, normals):
    inside = sprite.pixels[..., 3] > 127
    return np.abs(sprite.normals - normals)[inside].max() / LEVEL


def angle(a, b):
    return np.degrees(np.arccos(np.clip((a * b).sum(axis=-1), -1, 1)))


def disc(size):
    y, x = (np.indices((size, size)) + 0.5) / (size / 2) - 1
    inside = np.hypot(x, y) < 1
    normals = np.dstack([x, -y, np.sqrt(np.maximum(1 - x * x - y * y, 0))])
    return grey(inside * 150) * inside[..., None], normals, inside


@pytest.mark.parametrize("constants", [(5, 12, 1.5, 0.7), (1, 3, 0, 0), (2.5, 8, 4, 1)])
def test_outline_is_the_plain_formula(constants):
    pixels = creature(size=30)
    options = dict(zip(("bevel", "top", "detail", "blur"), constants, strict=True))
    expected = np.rint((plain_outline(pixels, *constants) / 2 + 0.5) * 255)
    made = open_picture(pixels, method="outline", **options).maps.normals
    assert np.abs(made[..., :3] - expected)[pixels[..., 3] > 0].max() <= 1


def test_bevel_and_top_scale_with_the_sprite():
    pixels = disc(60)[0]
    assert_same(
        rl.load(pixels, method="outline"), rl.load(pixels, method="outline", bevel=10, top=24)
    )


@given(masks, st.sampled_from([1, 3, 12, 200]))
def test_distance_is_scipys_up_to_its_reach(stack, reach):
    expected = [ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1] for mask in stack]
    found = distance(stack, reach)
    np.testing.assert_allclose(np.minimum(found, reach), np.minimum(expected, reach), atol=1e-5)


def poisson(inside):
    rows, columns = (sparse.diags([-1.0, 2, -1], [-1, 0, 1], (n, n)) for n in inside.shape)
    chosen = inside.ravel()
    matrix = sparse.kronsum(columns, rows, "csr")[chosen][:, chosen]
    u = np.zeros(inside.shape)
    u[inside] = spsolve(matrix, np.full(chosen.sum(), 2.0)) if chosen.any() else 0
    return u


@given(masks)
def test_inflation_solves_poissons_equation(stack):
    expected = [poisson(np.pad(mask, 1))[1:-1, 1:-1] for mask in stack]
    np.testing.assert_allclose(inflate(stack) ** 2, expected, atol=1e-4)


@pytest.mark.parametrize("slits", [False, True])
def test_a_large_shape_inflates_as_exactly(slits):
    inside = creature(size=170)[..., 3] > 0
    inside[30:, 7::23] &= not slits
    np.testing.assert_allclose(inflate(inside), np.sqrt(poisson(inside)), rtol=0.005)


@pytest.mark.parametrize("method", ["auto", "inflate", "outline", "box", "brightness", "sphere"])
@pytest.mark.parametrize("size", [20, 120])
def test_the_margin_does_not_matter(method, size):
    pixels = creature(size=size)
    (box,) = ndimage.find_objects(pixels[..., 3] // 255)
    tight = rl.load(pixels[box], method=method)
    loose = rl.load(np.pad(pixels[box], ((7, 2), (3, 9), (0, 0))), method=method)
    assert_same(tight, loose.crop(3, 7, *tight.size))


def test_a_sphere_is_exact():
    pixels, normals, _ = disc(31)
    assert levels_apart(rl.load(pixels, method="sphere"), normals) <= 1.5


KERNELS = {
    "4-sample": [[0, 0, 0], [-1, 0, 1], [0, 0, 0]],
    "sobel3": [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]],
    "prewitt3": [[-1, 0, 1]] * 3,
    "sobel5": np.outer([1, 4, 6, 4, 1], [-1, -2, 0, 2, 1]),
    "prewitt5": [[-1, -2, 0, 2, 1]] * 5,
}


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("wrap", [False, True])
def test_brightness_filters(name, wrap):
    pixels, kernel = paving(), np.array(KERNELS[name], float)
    kernel /= (kernel * np.arange(len(kernel))).sum()
    height, mode = pixels[..., 0] / 255 * 6, "wrap" if wrap else "nearest"
    across, down = (ndimage.correlate(height, k, mode=mode) for k in (kernel, kernel.T))
    expected = np.dstack([-across, down, np.ones_like(down)])
    expected /= np.linalg.norm(expected, axis=-1, keepdims=True)
    sprite = rl.load(pixels, method="brightness", filter=name, wrap=wrap, detail=6)
    assert levels_apart(sprite, expected) <= 1.5


def test_strength_and_invert_scale_the_slopes():
    plain = rl.load(paving(), method="brightness").normals
    expected = plain * (2, -2, 1) / np.linalg.norm(plain * (2, 2, 1), axis=-1, keepdims=True)
    assert (
        levels_apart(rl.load(paving(), method="brightness", strength=2, invert="y"), expected) < 4
    )
    assert not rl.load(creature(), method="sphere", strength=0).faces.any()


def test_mix_runs_from_brightness_to_the_outline():
    pixels = creature()
    body = rl.load(pixels, method="outline", detail=0).normals
    gaps = [
        angle(rl.load(pixels, method="brightness", mix=mix).normals, body).mean()
        for mix in (0, 0.3, 0.7, 1)
    ]
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[-1] < 0.1


def test_tile_is_the_outline_of_the_stones_in_a_repeat():
    pixels = paving()
    shade = np.tile(pixels[..., 0] / 255, (3, 3))
    repeat = np.tile(pixels, (3, 3, 1))
    repeat[..., 3] *= ndimage.gaussian_filter(shade, 0.8) > np.percentile(shade, 30)
    expected = plain_outline(repeat, 3, 2.5, 1)[24:48, 24:48]
    assert levels_apart(rl.load(pixels, method="tile"), expected) <= 1.5


def bricks():
    y, x = np.indices((16, 16))
    return grey(np.where((y % 8 == 0) | ((x + y // 8 * 8) % 16 == 0), 60, 150))


@pytest.mark.parametrize("pixels", [paving(), bricks()])
def test_a_floor_has_no_seam(pixels):
    whole, moved = rl.load(pixels), rl.load(np.roll(pixels, (5, 11), (0, 1)))
    assert whole.faces.any()
    np.testing.assert_array_equal(np.roll(whole.normals, (5, 11), (0, 1)), moved.normals)
    np.testing.assert_array_equal(np.roll(whole.faces, (5, 11), (0, 1)), moved.faces)


def test_mortar_is_a_groove_and_a_faint_shadow_is_not():
    assert rl.load(bricks()).faces[[1, 4, 7], 4].tolist() == [3, 0, 7]
    assert rl.load(bricks(), method="tile").faces.any()
    sand = np.full((16, 16), 180)
    sand[:5] = 155
    assert not rl.load(grey(sand)).faces.any()


def test_each_frame_gets_the_method_that_suits_it():
    sheet = rl.load_sheet(np.hstack([creature(), paving()]), frame=24)
    assert_same(sheet[0], rl.load(creature(), method="learned"))
    floor = rl.load(np.tile(paving(), (3, 3, 1)), method="terrain")
    assert_same(sheet[1], floor.crop(24, 24, 24, 24))


def test_a_box_is_flat_within_its_bevel():
    box = rl.load(np.pad(grey(np.full((18, 18), 120)), ((3, 3), (3, 3), (0, 0))), method="box")
    assert not box.faces[5:-5, 5:-5].any()
    assert box.faces[12, [3, 4, -5, -4]].tolist() == [5, 5, 1, 1]


def test_a_painted_height_map_shapes_the_sprite(tmp_path):
    art = save(tmp_path / "ramp.png", grey(np.full((8, 16), 99)))
    save(tmp_path / "ramp_height.png", grey(np.tile(np.arange(16) * 17, (8, 1)))[..., 0])
    sprite = rl.load(art, top=15)
    np.testing.assert_allclose(sprite.height[0], np.arange(16), atol=0.07)
    np.testing.assert_allclose(sprite.normals[4, 8], (-0.707, 0, 0.707), atol=0.01)


@pytest.mark.parametrize(
    ("sides", "worst"),
    [("left right up down front", 1), ("left right top bottom", 1), ("right up", 30)],
)
def test_lit_profiles_give_back_the_ball(tmp_path, sides, worst):
    pixels, normals, inside = disc(32)
    x, y, z = np.moveaxis(normals, -1, 0)
    lit = {"left": -x, "right": x, "up": y, "top": y, "down": -y, "bottom": -y, "front": z}
    for side in sides.split():
        save(tmp_path / f"ball_{side}.png", grey(np.rint(lit[side] * 255)))
    sprite = rl.load(save(tmp_path / "ball.png", pixels), method="profiles")
    assert angle(sprite.normals, normals)[inside].mean() < worst


@pytest.mark.parametrize("method", ["profiles", "height"])
def test_a_method_names_the_files_that_it_lacks(tmp_path, method):
    with pytest.raises(rl.RetrolightError, match=r"_(left|height)\.png"):
        rl.load(save(tmp_path / "pot.png", creature()), method=method)


@pytest.mark.parametrize("name", ["knight/knight.png", "robot/robot-diffuse.png"])
def test_real_profiles_face_outward(corpus, name):
    sprite = rl.load(corpus / "pairs/profiles" / name, method="profiles")
    inside = sprite.pixels[..., 3] > 0
    assert sprite.normals[inside & ~np.roll(inside, 1, 0)][:, 1].mean() > 0.1
    assert sprite.normals[inside & ~np.roll(inside, 1, 1)][:, 0].mean() < -0.1


def test_integrated_normals_give_back_the_height():
    _, normals, inside = disc(40)
    height = integrate(normals.astype(np.float32), inside)
    assert np.corrcoef(height[inside], normals[inside][:, 2])[0, 1] > 0.99
    assert 14 < height.max() < 21


def test_a_slope_is_not_occluded_but_a_crease_is():
    valley = np.tile(np.abs(np.arange(-10, 11, dtype=np.float32)), (3, 1))
    light = material.occlusion(valley, "edge")[1]
    assert light[5] == pytest.approx(1)
    assert light[10] < 0.6


@pytest.mark.parametrize(("method", "kept"), [("inflate", 0.85), ("learned", 0.8)])
@pytest.mark.parametrize("count", faces.COUNTS)
def test_faces_are_patches_that_follow_the_normals(count, method, kept):
    sprite = rl.load(creature(size=48), faces=count, method=method)
    inner = ndimage.binary_erosion(sprite.pixels[..., 3] > 0)

    def specks(codes):
        ring = [np.roll(codes, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]
        return (~np.any(np.equal(ring, codes), axis=0))[inner].mean()

    rough = faces.quantise(sprite.normals, count)
    assert specks(sprite.faces) <= min(0.01, specks(rough) / 2)
    assert (sprite.faces == rough)[inner].mean() > kept


def test_accuracy_on_rendered_models(corpus):
    errors = []
    for truth in sorted((corpus / "truth").glob("*_truth.png"))[::5]:
        sprite = rl.load(truth.with_name(truth.name.replace("_truth", "")))
        normals = normal_map.decode(rgba(truth))
        errors.append(angle(sprite.normals, normals)[sprite.pixels[..., 3] > 127].mean())
    assert np.mean(errors) < 21


@pytest.mark.parametrize("border", ["constant", "edge", "wrap"])
@pytest.mark.parametrize("reach", [0, 1, 7])
def test_padding_equals_numpys(border, reach):
    planes = np.random.default_rng(0).random((2, 3, 5), np.float32)
    expected = np.pad(planes, [(0, 0), (reach, reach), (reach, reach)], border)
    assert np.array_equal(pad(planes, reach, border), expected)
