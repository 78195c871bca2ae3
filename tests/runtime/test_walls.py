"""Wall shadows against a ray cast to every pixel."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image, ImageDraw
from pygame import Rect

import retrolight as rl
from retrolight.runtime.shadows import rects
from retrolight.runtime.shadows.visibility import Sight
from retrolight.runtime.shadows.walls import Walls

VIEW = Rect(0, 0, 96, 64)


def seen(walls, *eyes):
    tracker = Walls()
    tracker.update(walls)
    answers = tracker.visible([Sight(x, y, VIEW, VIEW) for x, y in eyes])
    return [answer.mask(VIEW, np.True_) for answer in answers]


def marched(solid, eye):
    """Walk to each pixel in tiny steps: dark once the ray has been in a wall and left it again."""
    y, x = np.mgrid[:64, :96]
    entered, left = np.zeros((2, 64, 96), bool)
    for t in np.linspace(0, 1, 1000):
        within = solid(eye[0] + 0.5001 + (x - eye[0]) * t, eye[1] + 0.5002 + (y - eye[1]) * t)
        left |= entered & ~within
        entered |= within
    return ~left


def lit(kit, walls, pos):
    """Which pixels a strong light reaches."""
    canvas = kit.canvas(ambient=0)
    canvas.walls, canvas.lights = walls, [rl.Light(pos, 900, 90)]
    return kit.render(canvas).any(axis=2)


@pytest.mark.parametrize("seed", range(3))
def test_rects_match_a_ray_march(seed):
    random = np.random.default_rng(seed)
    boxes = np.hstack([random.integers(-15, 95, (14, 2)), random.integers(2, 16, (14, 2))])
    grid = np.zeros((200, 200), bool)
    for x, y, width, height in boxes:
        grid[y + 50 : y + 50 + height, x + 50 : x + 50 + width] = True
    eyes = [eye for eye in [(40, 30), (-30, 20), (90, 3)] if not grid[eye[1] + 50, eye[0] + 50]]
    for eye, mask in zip(eyes, seen([Rect(*box) for box in boxes.tolist()], *eyes), strict=True):
        expected = marched(lambda x, y: grid[(y + 50).astype(int), (x + 50).astype(int)], eye)
        floor = ~grid[50:114, 50:146]
        assert (mask == expected)[floor].mean() > 0.998
        # Within a wall, light does not run on past a corner.
        assert (mask & ~expected).mean() < 0.002 and mask[expected & ~floor].mean() > 0.8


@pytest.mark.parametrize("turn", [1, -1])
def test_a_concave_polygon_of_either_winding_matches_a_ray_march(turn):
    def solid(x, y):
        diamond = abs(x - 50) + abs(y - 30) < 20.25
        return diamond & ~((x < 50) & (abs(y - 30) < (50 - x) / 2))

    points = [(50, 9.75), (70.25, 30), (50, 50.25), (36.5, 36.75), (50, 30), (36.5, 23.25)]
    for eye in (10, 28), (60, 3):
        assert (seen([points[::turn]], eye)[0] == marched(solid, eye)).mean() > 0.995


@pytest.mark.parametrize("seed", range(6))
def test_the_sweep_agrees_with_line_of_sight_where_walls_cross(seed):
    random = np.random.default_rng(seed)
    walls = [random.uniform(0, 90, (3, 2)).tolist() for _ in range(3)]
    walls += [Rect(*random.integers(0, 70, 4).tolist()) for _ in range(2)]
    eye = tuple(random.integers(-10, 100, 2).tolist())
    (mask,) = seen(walls, eye)
    for x, y in random.integers((96, 64), size=(150, 2)).tolist():
        assert mask[y, x] == rl.line_of_sight(eye, (x, y), walls)


def test_a_walls_near_face_is_lit_and_the_floor_behind_is_not(kit):
    tiles = [Rect(40, y, 8, 8) for y in range(-80, 160, 8)]
    mask = lit(kit, tiles, (25, 30))
    assert mask[:, :48].all() and not mask[:, 48:].any()


def test_light_goes_only_a_little_way_into_thick_rock(kit):
    mask = lit(kit, [Rect(30, -200, 300, 500)], (10, 30))
    assert mask[:, :46].all() and not mask[:, 46:].any()


@pytest.mark.parametrize("size", [8, 16, 32])
def test_only_the_near_row_of_a_wall_two_tiles_thick_is_lit(kit, size):
    wall = rl.TileMap([kit.block((size, size))], [[0, 0]] * 60, solid=[0], pos=(20, -200))
    mask = lit(kit, [wall], (5, 30))
    assert mask[:, : 20 + size].all() and not mask[:, 20 + size :].any()


def test_no_light_leaks_between_tiles_that_touch_at_a_corner():
    stairs = [Rect(8 * n, 56 - 8 * n, 8, 8) for n in range(-20, 30)]
    y, x = np.mgrid[:64, :96]
    beyond = (x >> 3) + (y >> 3) > 7
    eyes = [(a, b) for a in range(-6, 50) for b in range(-6, 16) if a // 8 + b // 8 < 7]
    assert not any((mask & beyond).any() for mask in seen(stairs, *eyes))


def test_a_wall_off_screen_shades_the_screen(kit):
    mask = lit(kit, [Rect(-40, 28, 4, 8)], (-100, 32))
    assert not mask[32].any() and mask[0].all()


def test_a_light_in_a_wall_shines_from_its_nearest_side(kit):
    wall = [Rect(-99, 24, 300, 16)]
    for y, above in (24, True), (27, True), (31, False), (32, False), (39, False), (40, False):
        mask = lit(kit, wall, (48, y))
        assert (mask[:24].all(), mask[40:].all()) == (above, not above)
        assert (mask[:24].any(), mask[40:].any()) == (above, not above)
    assert not lit(kit, [Rect(8, -8, 80, 80)], (48, 32)).any()


def test_an_edge_sweeps_over_each_pixel_once_as_the_light_moves():
    masks = np.array(seen([Rect(40, 20, 9, 200)], *[(5, y) for y in range(-30, 90)]))
    assert np.diff(masks, axis=0).sum(axis=0).max() == 1


def test_a_diagonal_edge_through_pixel_centres_does_not_flicker():
    masks = np.array(seen([[(40, 10), (70, 40), (40, 70), (10, 40)]], *[(x, 5) for x in range(9)]))
    assert np.diff(masks, axis=0).sum(axis=0).max() == 1


@pytest.mark.parametrize("seed", range(8))
def test_the_border_and_the_core_of_rects_are_those_of_their_pixels(seed):
    random = np.random.default_rng(seed)
    boxes = np.hstack([random.integers(4, 44, (25, 2)), random.integers(1, 16, (25, 2))]).tolist()
    solid = np.zeros((64, 64), bool)
    for x, y, width, height in boxes:
        solid[y : y + height, x : x + width] = True
    deep = sliding_window_view(np.pad(solid, 3), (7, 7)).all(axis=(2, 3))
    border, core = rects.union([Rect(box) for box in boxes], reach=3)
    for edges, expected in (border, solid), (core[::-1], deep):
        across, down = np.zeros((2, 64, 64), int)  # winding numbers, by each kind of edge alone
        for (x, y), (to_x, to_y) in np.dstack([edges.real, edges.imag]).astype(int).swapaxes(0, 1):
            down[y:, min(x, to_x) : max(x, to_x)] += np.sign(to_x - x)
            across[min(y, to_y) : max(y, to_y), x:] += np.sign(y - to_y)
        assert (down == expected).all() and (across == expected).all()


def test_an_opened_door_takes_effect_at_once(kit):
    canvas, door = kit.canvas(ambient=0), Rect(40, -50, 4, 200)
    corners = [[40, -50], [44, -50], [44, 150], [40, 150]]
    canvas.lights.append(rl.Light((30, 30)))

    def shut():
        return not kit.render(canvas)[30, 50].any()

    canvas.walls.append(door)
    assert shut() and shut()
    door.y = 100
    assert not shut()
    canvas.walls.append(corners)
    assert shut()
    corners[0][1] = corners[1][1] = 100
    assert not shut()
    canvas.walls = [(40, 0, 4, 99)]
    assert shut()
    canvas.walls.clear()
    assert not shut()


def test_spots_in_one_place_each_get_their_own_shadows():
    tracker, walls = Walls(), [Rect(20, 20, 4, 9), Rect(70, 30, 4, 9)]
    tracker.update(walls)
    halves = Rect(0, 0, 48, 64), Rect(48, 0, 48, 64)
    answers = tracker.visible([Sight(48, 30, VIEW, half) for half in halves])
    masks = [answer.mask(half, np.True_) for answer, half in zip(answers, halves, strict=True)]
    assert np.array_equal(np.hstack(masks), seen(walls, (48, 30))[0])


def test_a_still_light_keeps_its_shadows_under_a_moving_camera(kit):
    def scene():
        canvas = kit.canvas()
        canvas.lights, canvas.walls = [rl.Light((150, 30), 90)], [Rect(120, 20, 5, 25)]
        return canvas

    scrolling = scene()
    for x in range(0, 300, 37):
        fresh = scene()
        for canvas in scrolling, fresh:
            canvas.camera = (x, x // 9)
            canvas.fill("gray")
        assert (kit.render(scrolling) == kit.render(fresh)).all()


@pytest.mark.parametrize("turn", [1, -1])
@pytest.mark.parametrize("eye", [(4, 30), (90, 2), (60, 5), (-20, 80)])
def test_a_polygon_is_lit_as_deep_as_the_same_shape_in_rects(turn, eye):
    corners = [(10, 4), (50, 4), (50, 20), (140, 20), (140, 90), (10, 90)]
    boxes = [Rect(10, 4, 40, 86), Rect(50, 20, 90, 70)]
    (as_polygon,), (as_rects,) = seen([corners[::turn]], eye), seen(boxes, eye)
    assert (as_polygon == as_rects).mean() > 0.998 and not as_rects[45:, 30:].any()


@pytest.mark.parametrize("seed", range(12))
def test_no_light_reaches_deeper_into_a_concave_polygon_than_a_tile(seed):
    random = np.random.default_rng(seed)
    angles = (np.arange(11) + random.random(11)) * 2 * np.pi / 11
    points = (50, 32) + random.uniform(25, 60, (11, 1)) * np.c_[np.cos(angles), np.sin(angles)]
    picture = Image.new("1", (296, 264))
    ImageDraw.Draw(picture).polygon((points + 99.5).ravel().tolist(), 1)
    windows = sliding_window_view(np.array(picture), (35, 35))[83:147, 83:179]
    deep = windows.all(axis=(2, 3))
    (mask,) = seen([points.tolist()], (-30, int(random.integers(64))))
    shallow = windows[..., 17, 17] & ~windows[..., 3:-3, 3:-3].all(axis=(2, 3))
    assert not (mask & deep).any() and (mask & shallow).sum() > 100


@pytest.mark.parametrize("count", range(6))
def test_maps_and_rects_can_share_a_list(art, count):
    tiles = rl.TileMap([art.block((8, 8))], [[0]], solid=[0])
    level, door = rl.Level({str(n): tiles for n in range(count)}), Rect(20, 0, 4, 40)
    for walls in [level, door, tiles], [door, tiles, level], [tiles, level, door]:
        for gone in level, tiles, door:
            assert rl.line_of_sight((12, 20), (30, 20), walls) is False
            walls.remove(gone)
        assert not walls


ROOMS = """
####################
####################
##......#.....######
##......#.....######
##............######
##......#.....##...#
####.########.##...#
####.########......#
####.########.######
####################
####################"""


def rooms(kit):
    grid = [[int(cell == "#") - 1 for cell in row] for row in ROOMS.split()]
    return rl.TileMap([kit.block((16, 16))], grid, solid=[0]), np.kron(
        np.array(grid) == 0, np.ones((16, 16), bool)
    )


@pytest.mark.parametrize("seed", range(8))
def test_light_in_a_wall_stays_near_the_floor_that_it_lights(rgb_kit, seed):
    ndimage = pytest.importorskip("scipy.ndimage")
    room, solid = rooms(rgb_kit)
    y, x = np.random.default_rng(seed).choice(np.argwhere(~solid)).tolist()
    tracker, area = Walls(), room.get_rect()
    tracker.update([room])
    mask = tracker.visible([Sight(x, y, area, area)])[0].mask(area, np.True_)
    distance = ndimage.distance_transform_cdt(~(mask & ~solid))
    # A ray that enters a face at a slant still travels along it before it is a tile deep.
    assert (distance[mask] > 17).mean() < 0.02


def test_no_spike_runs_on_into_the_wall_of_the_next_room(rgb_kit):
    room, _ = rooms(rgb_kit)
    assert rl.line_of_sight((100, 70), (140, 20), [room])
    assert not rl.line_of_sight((100, 70), (150, 20), [room])
    assert rl.line_of_sight((215, 120), (195, 100), [room])
    assert not rl.line_of_sight((215, 120), (180, 100), [room])


@pytest.mark.parametrize("degrees", [10, 27, 45, 160, 250])
def test_no_spike_runs_on_into_the_wall_of_a_slanted_room(degrees):
    turn, area = np.exp(1j * np.radians(degrees)), Rect(-150, -150, 300, 300)
    boxes = [(-200, -140, 400, 90), (-200, 50, 400, 90), (-7, -50, 14, 100)]  # two rooms
    rings = [np.array(corners(*box)) @ (1, 1j) * turn for box in boxes]
    tracker = Walls()
    tracker.update([np.c_[ring.real, ring.imag].tolist() for ring in rings])
    y, x = np.mgrid[-150:150, -150:150] + 0.5
    upright = (x + 1j * y) / turn
    for eye in np.array([-60 - 20j, -25 + 35j, -90 + 40j]) * turn:
        sight = Sight(round(eye.real), round(eye.imag), area, area)
        mask = tracker.visible([sight])[0].mask(area, np.True_)
        assert not mask[upright.real > 7.01].any()
        assert mask[(abs(upright.imag) < 65) & (abs(upright.real + 60) < 52)].all()


def test_in_fog_a_wall_shows_no_light_from_its_other_side(kit):
    canvas = kit.canvas(ambient=0)
    canvas.walls, canvas.lights = [Rect(40, -99, 12, 300)], [rl.Light((60, 30), 90)]
    canvas.fog = rl.Fog((20, 30), memory=0)
    assert canvas.fog.sees((45, 30)) and not kit.render(canvas)[:, 40:52].any()
    canvas.fog.pos = 70, 30
    assert kit.render(canvas)[30, 40:52].any(axis=1).all()
    canvas.fog.pos = 20, 30
    assert not kit.render(canvas)[:, 40:52].any()
    canvas.fog = None
    assert kit.render(canvas)[30, 40:52].any(axis=1).all()


def corners(x, y, width, height):
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


def test_boxes_given_as_polygons_join_as_rects_do():
    """Tiled's rectangles and tile objects arrive as polygons."""
    row = [corners(x + 0.2, 40, 8, 8)[:: 1 if x % 16 else -1] for x in range(0, 96, 8)]
    assert (seen(row, (20, 10))[0] == seen([Rect(0, 40, 96, 8)], (20, 10))[0]).all()


HILL = [(-40, 44), (24, 44), (56, 12), (160, 12), (160, 120), (-40, 120)]
STEPS = [[(x, 68 - x), (x + 8, 60 - x), (x + 8, 68 - x)] for x in range(24, 56, 8)]
UNDER_STEPS = [Rect(-40, 44, 200, 76), *(Rect(x, 68 - x, 160 - x, 8) for x in range(32, 64, 8))]
DIAMONDS = [
    [(x, y - 4), (x + 8, y), (x, y + 4), (x - 8, y)]
    for x, y in ((8 * n, 30 + 4 * n) for n in range(1, 7))
]


@pytest.mark.parametrize(
    ("parts", "whole"),
    [
        (STEPS + UNDER_STEPS, HILL),
        ([[(20, 48), (56, 12), (90, 48)], Rect(-40, 44, 200, 76), Rect(56, 12, 104, 40)], HILL),
        (DIAMONDS, [(0, 34), (8, 30), (56, 54), (48, 58)]),
    ],
    ids=["slope tiles", "overlapping", "diamonds"],
)
def test_shapes_that_touch_are_lit_as_one(parts, whole):
    eyes = (20, 8), (3, 25), (80, 2)
    for joined, single in zip(seen(parts, *eyes), seen([whole], *eyes), strict=True):
        assert (joined != single).sum() <= 4


def test_light_goes_evenly_deep_below_the_top_of_a_slope():
    (mask,) = seen([HILL], (56, -300))
    y, x = np.mgrid[:64, :96] + 0.5
    surface = np.clip(68 - (x - 15.75), 12, 44)  # its lowest under a square around the pixel
    assert (mask != (y < surface + 15.75)).sum() <= 4


@pytest.mark.parametrize("seed", range(6))
def test_joined_shapes_let_no_light_through(seed):
    random = np.random.default_rng(seed)
    cells = random.integers(0, 11, (8, 12))
    cells[3, 5] = 10
    grid, walls = np.pad(cells, 1, constant_values=10), []
    for (row, column), kind in np.ndenumerate(cells):
        square = corners(8 * column, 8 * row, 8, 8)
        if kind < 5:  # a square without one of its corners, or all of it
            walls.append(square[:kind] + square[kind + 1 :])

    def solid(x, y):
        kind, u, v = grid[(y // 8).astype(int) + 1, (x // 8).astype(int) + 1], x % 8, y % 8
        return np.select([kind == n for n in range(5)], [u + v > 8, u < v, u + v < 8, u > v, True])

    y, x = np.mgrid[:64, :96] + 0.5
    clear = ~(solid(x + 0.1, y).astype(bool) | solid(x - 0.1, y).astype(bool))
    expected = marched(lambda x, y: solid(x, y).astype(bool), (43, 28))
    assert (seen(walls, (43, 28))[0] == expected)[clear].mean() > 0.995
