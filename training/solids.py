"""Random things built from simple solids: the round and the plain that model packs are short of."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from retrolight.formats.model.scene import Mesh, linear
from retrolight.render3d import shapes
from retrolight.render3d.mesh import join, move, rotation, smooth, unit


def figure(rng: Generator) -> Mesh:
    """A person in some pose, from big-headed and squat to tall and lean."""
    skin, shirt, trousers, boots, hair = random_colors(rng, 5)
    lean = rng.uniform(-0.2, 1)  # below 0, a chibi: the head is half of the height
    head, limb = rng.uniform(0.8, 1.2) * (1.25 - 0.85 * lean), rng.uniform(0.17, 0.32)
    limb *= 1 + (lean < 0.3) * rng.uniform(0, 0.5)
    leg, arm, trunk = 0.22 + 0.63 * lean, 0.25 + 0.4 * lean, 0.6 + 0.55 * lean
    wide, deep, swing = rng.uniform(0.55, 0.9), rng.uniform(0.4, 0.65), rng.uniform(5, 45)
    top = np.array([0, trunk + 0.42 * head + rng.uniform(0, 0.2) * lean, rng.uniform(0, 0.12)])
    square, skull = rng.choice([2.5, 3, 4, 6]), _ball(square=rng.choice([2, 2, 2.5, 4]))
    chest = taper(_ball(square=square), rng.uniform(-0.2, 0.6))
    parts = [
        _put(_ball(square=square), trousers, (0, 0.05, 0), (wide * 0.85, 0.5, deep * 0.9)),
        _put(chest, shirt, (0, trunk * 0.55, 0), (wide, trunk * 0.95, deep)),
        _put(_prism(10), skin, (0, trunk, 0), (limb * 0.9, 0.5, limb * 0.9)),
        _put(skull, skin, top, head * rng.uniform(0.8, 1.1, 3)),
        _put(skull, hair, top + head * np.array([0, 0.12, -0.1]), head * rng.uniform(0.6, 1.15)),
    ]
    for side in -1, 1:
        eye = top + head * np.array([0.18 * side, -0.03, 0.42])
        parts.append(_put(_ball(), boots / 4, eye, head * np.array([0.13, 0.2, 0.12])))
        hip, bend = (side * wide * 0.27, 0, 0), rng.normal(0, swing)
        knee = _limb(parts, hip, (bend, 0, side * rng.uniform(0, 18)), leg, limb * 1.35, trousers)
        foot = _limb(parts, knee, (bend + rng.uniform(0, swing), 0, 0), leg, limb * 1.1, trousers)
        parts.append(_put(_ball(), boots, np.add(foot, (0, 0, 0.1)), (limb * 1.2, limb, limb * 2)))
        shoulder, bend = (side * wide * 0.55, trunk * 0.85, 0), rng.normal(0, swing)
        out = side * rng.uniform(5, 20 + swing)
        elbow = _limb(parts, shoulder, (bend, 0, out), arm, limb * 1.1, shirt)
        turn = (bend - rng.uniform(0, 80), 0, out / 2)
        hand = _limb(parts, elbow, turn, arm, limb * 0.9, skin if lean > 0.6 else shirt)
        parts.append(_put(_ball(), skin, hand, limb * 1.2))
        if rng.random() < 0.2:
            parts.append(move(blade(rng), hand, rng.normal(0, 35, 3), rng.uniform(0.8, 1.8)))
    if rng.random() < 0.25:  # a robe
        parts.append(_put(_prism(16, 0.5), shirt, (0, -0.3 * leg, 0), (1.4 * wide, 2 * leg, wide)))
    if rng.random() < 0.3:  # a hat
        parts.append(move(pot(rng), np.add(top, (0, 0.25 * head, 0)), 0, (head, head / 2, head)))
    return join(parts)


def beast(rng: Generator) -> Mesh:
    """A body with a head, a tail, and up to three pairs of legs."""
    coat, belly, horn = random_colors(rng, 3)
    body, head = rng.uniform((0.6, 0.6, 0.8), (1.1, 1.1, 2)), rng.uniform(0.4, 0.9)
    parts = [_put(_ball(), coat, 0, body), _put(_ball(), belly, (0, -0.1, 0.05), body * 0.88)]
    turn, thick = (rng.uniform(-170, -80), 0, 0), rng.uniform(0.12, 0.35)
    face = _limb(parts, (0, 0.1, body[2] * 0.35), turn, rng.uniform(0.2, 0.8), head * 0.65, coat)
    parts.append(_put(_ball(), coat, face, head * rng.uniform(0.8, 1.3, 3)))
    _limb(parts, face, (-75, 0, 0), head * rng.uniform(0.2, 0.7), head / 2, belly)
    tail, bend = np.array([0, 0, -body[2] * 0.4]), rng.uniform(50, 130)
    for width in np.linspace(rng.uniform(0.1, 0.5), 0.1, rng.integers(5)):
        tail = _limb(parts, tail, (bend := bend + rng.normal(10, 20), 0, 0), 0.35, width, coat)
    pairs, leg, splay = rng.integers(4), rng.uniform(0.15, 0.5), rng.exponential(20)
    for side in -1, 1:
        eye = face + head * np.array([0.33 * side, 0.12, 0.3])
        parts.append(_put(_ball(), horn / 4, eye, head / 5))
        _limb(parts, face, (0, 0, side * 150), head * 0.8, thick * 0.6, horn)
        for along in np.linspace(-0.3, 0.3, pairs):
            hip = body * (0.3 * side, -0.2, along)
            knee = _limb(parts, hip, (rng.normal(0, 25), 0, side * splay), leg, thick * 1.3, coat)
            _limb(parts, knee, (rng.normal(0, 25), 0, 0), leg, thick, coat)
    return join(parts)


def heap(rng: Generator) -> Mesh:
    """Lumps, smooth or faceted: a slime, a rock, a bush, or a tree if there is a trunk."""
    colors, spread = random_colors(rng, 3), rng.uniform(0.1, 0.45, 3)
    lump = _ball(square=rng.choice([2, 2, 2.5, 4]))
    if rng.random() < 0.5:
        lump = _ball(int(rng.integers(5, 11)))
        bumps = np.sin(lump.positions @ rng.normal(0, 6, (3, 3)) + rng.uniform(0, 6, 3))
        lump = replace(lump, positions=lump.positions + 0.08 * bumps.astype(np.float32))
        lump = smooth(lump, rng.choice([1, 90]))
    parts = [
        _put(lump, colors[int(rng.random() < 0.2)], rng.normal(0, spread), rng.uniform(0.5, 1.1, 3))
        for _ in range(rng.choice([1, 1, 2, 3, 5, 9, 14]))
    ]
    if rng.random() < 0.35:
        thick = rng.uniform(0.15, 0.45)
        parts.append(_put(_prism(8, 0.7), colors[2], (0, -0.7, 0), (thick, 1.4, thick)))
    return join(parts)


def pot(rng: Generator) -> Mesh:
    """Something turned on a lathe, in bands: a jar, a barrel, a bottle, a tower, a mushroom."""
    count = rng.integers(2, 8)
    y, radius = np.sort(np.r_[0, rng.random(count - 2), 1]), rng.uniform(0.12, 0.55, count)
    if rng.random() < 0.6:
        y, knots = np.linspace(0, 1, 14), y
        radius = np.convolve(np.interp(np.linspace(0, 1, 16), knots, radius), [1 / 3] * 3, "valid")
    else:
        y, radius = np.repeat(y, 2)[1:-1], np.repeat(radius[1:], 2)
    hollow = [(radius[-1] * 0.8, 1), (radius[-1] * 0.75, rng.uniform(0.6, 0.95))]
    profile = [(0, 0), *zip(radius, y, strict=True), *(hollow if rng.random() < 0.5 else [])]
    colors, sides = random_colors(rng, 2), int(rng.choice([4, 6, 8, 16, 16, 16, 16]))
    parts = [shapes.lathe([*profile, (0, profile[-1][1])], colors[0], sides)]
    for level in rng.random(rng.integers(3)):
        across = 2.08 * np.interp(level, y, radius)
        parts.append(_put(_prism(sides), colors[1], (0, level, 0), (across, 0.1, across)))
    return move(join(parts), scale=(1, rng.uniform(0.5, 1.7), 1))


def cabinet(rng: Generator) -> Mesh:
    """A box with trim, panels, legs, a roof or things on top: a crate, a table, a house."""
    colors, size = random_colors(rng, 4), rng.uniform(0.45, 1.3, 3)
    box, trim = _box(), rng.uniform(0.06, 0.16)
    corners = np.array([(x, 0, z) for x in (-0.5, 0.5) for z in (-0.5, 0.5)])
    legs = rng.uniform(0.2, 0.8) * (rng.random() < 0.3)
    size[1] *= rng.uniform(0.1, 0.8) if legs else 1
    parts = [_put(box, colors[0], 0, size)]
    if legs or rng.random() < 0.4:
        post = (trim, size[1] + legs - 0.01, trim)
        parts += [_put(box, colors[1], at * size * 0.94 - (0, legs / 2, 0), post) for at in corners]
    for level in rng.choice([-0.48, 0, 0.25, 0.48], rng.integers(3)):
        band = (size[0] + 0.05, trim, size[2] + 0.05)
        parts.append(_put(box, colors[1], (0, level * size[1], 0), band))
    for axis in rng.choice([0, 1, 2, 2], rng.integers(5)):
        at, panel = rng.uniform(-0.25, 0.25, 3) * size, rng.uniform(0.1, 0.5, 3) * size
        at[axis], panel[axis] = 0, size[axis] + rng.choice([0.004, 0.06])
        parts.append(_put(box, colors[rng.integers(1, 4)], at, panel))
    lid = rng.random()
    if lid < 0.35:  # a ridged roof or a chest's round lid
        roof = move(_prism(int(rng.choice([4, 16]))), turn=(0, 45, 90))
        span = (size[0] * 1.06, rng.uniform(0.4, 1) * min(size[2], 2 * size[1]), size[2] * 1.06)
        parts.append(_put(roof, colors[rng.integers(3)], (0, size[1] / 2, 0), span))
    elif lid < 0.5:  # a chair's back or a bed's head
        back = (size[0], rng.uniform(0.3, 0.9), trim * 1.5)
        parts.append(_put(box, colors[0], (0, (size[1] + back[1]) / 2, -size[2] / 2), back))
    elif lid < 0.7:
        at = size * (rng.uniform(-0.25, 0.25), 0.5, rng.uniform(-0.25, 0.25))
        parts.append(move((pot, heap)[rng.integers(2)](rng), at, 0, rng.uniform(0.2, 0.5)))
    return join(parts)


def tree(rng: Generator) -> Mesh:
    """Clumps of leaves on a trunk, or a conifer's stack of cones."""
    leaves, bark = random_colors(rng, 2)
    thick, crown = rng.uniform(0.1, 0.35), rng.uniform(0.35, 0.7, 3)
    parts = [_put(_prism(8, 0.6), bark, (0, -0.6, 0), (thick, rng.uniform(0.6, 1.6), thick))]
    if rng.random() < 0.25:
        for level in np.linspace(0, 1, rng.integers(2, 6)):
            width = 2.4 * crown[0] * (1 - 0.65 * level)
            parts.append(_put(_prism(12, 0.1), leaves, (0, level - 0.3, 0), (width, 0.6, width)))
        return join(parts)
    count = rng.integers(6, 45)
    parts.append(_put(_ball(10), leaves, 0, 1.7 * crown))
    for at in unit(rng.normal(size=(count, 3))) * crown * 0.85:
        parts.append(_put(_ball(8), leaves, at, rng.uniform(1.3, 2.2, 3) / count**0.45))
    return join(parts)


def house(rng: Generator) -> Mesh:
    """Walls with a door, windows and beams, under a roof whose gable faces front or side."""
    wall, tiles, wood, glass = random_colors(rng, 4)
    box, (wide, tall, deep) = _box(), rng.uniform(0.7, 1.5, 3)
    rise, eaves = rng.uniform(0.3, 0.9), rng.uniform(0.04, 0.15)
    gable = move(_prism(3), to=(0, 1 / 3, 0), turn=(90, 0, 0), scale=(2 / 3**0.5, 1, 4 / 3))
    parts = [
        _put(box, wall, 0, (wide, tall, deep)),
        _put(gable, wall, (0, tall / 2, 0), (wide, rise, deep)),
        _put(box, wood, (rng.uniform(-0.2, 0.2), 0.22 - tall / 2, 0), (0.26, 0.44, deep + 0.02)),
    ]
    slope = np.degrees(np.arctan2(rise, wide / 2))
    slab = (np.hypot(rise, wide / 2) + eaves, rng.uniform(0.05, 0.14), deep + 2 * eaves)
    for side in -1, 1:
        at = (side * (wide + eaves) / 4, (tall + rise) / 2, 0)
        parts.append(_put(box, tiles, at, slab, (0, 0, -side * slope)))
        level, pane = rng.uniform(-0.1, 0.3) * tall, rng.uniform(0.12, 0.24)
        for color, size, out in (wood, pane + 0.07, 0.02), (glass, pane, 0.024):
            parts.append(_put(box, color, (side * wide * 0.3, level, 0), (size, size, deep + out)))
            parts.append(_put(box, color, (0, level, side * deep / 4), (wide + out, size, size)))
    for level in rng.uniform(-0.5, 0.5, rng.integers(3)):
        parts.append(_put(box, wood, (0, level * tall, 0), (wide + 0.015, 0.05, deep + 0.015)))
    if rng.random() < 0.4:
        parts.append(_put(box, wall * 0.8, (wide / 4, tall / 2 + rise * 0.7, 0), (0.2, 0.6, 0.2)))
    return join(parts)


def blocks(rng: Generator) -> Mesh:
    """What isometric worlds are built from: a cube, a slab, a stair or a few stacked cubes."""
    colors, box, kind = random_colors(rng, 2), _box(), rng.random()
    if kind < 0.65:
        tall, lid = rng.choice([0.82, 0.82, 1, rng.uniform(0.15, 1.5)]), rng.uniform(0.02, 0.3)
        size = np.array([1, tall * lid, 1]) + 0.004
        top = _put(box, colors[rng.integers(2)], (0, tall * (1 - lid) / 2, 0), size)
        return join([_put(box, colors[0], 0, (1, tall, 1)), top])
    count = rng.integers(2, 6)
    if kind < 0.8:
        steps = np.arange(1, count + 1) / count
        return join(_put(box, colors[0], (0, y / 2, -y), (1, y, 1 / count)) for y in steps)
    places = rng.integers(2, size=(count, 3))
    return join(_put(box, colors[rng.integers(2)], at, 1) for at in places)


def shelves(rng: Generator) -> Mesh:
    """An open case, with books and boxes on its boards."""
    colors, box, (wide, tall) = random_colors(rng, 5), _box(), rng.uniform(0.8, 1.6, 2)
    board, levels = rng.uniform(0.05, 0.12), np.linspace(0, tall, rng.integers(3, 6))
    parts = [_put(box, colors[0] * rng.uniform(0.4, 1), (0, tall / 2, -0.17), (wide, tall, 0.05))]
    for side in -0.5, 0.5:
        parts.append(_put(box, colors[0], (side * wide, tall / 2, 0), (board, tall, 0.4)))
    for level in levels:
        parts.append(_put(box, colors[0], (0, level, 0), (wide + board, board, 0.42)))
        for x in rng.uniform(-0.4, 0.4, rng.integers(6) * (level < tall)):
            size = (rng.uniform(0.07, 0.2), levels[1] * rng.uniform(0.4, 0.8), 0.25)
            parts.append(_put(box, rng.choice(colors), (x * wide, level + size[1] / 2, 0), size))
    return join(parts)


def gem(rng: Generator) -> Mesh:
    """A cut stone or a crystal, with flat facets."""
    table, girdle, crown = rng.uniform(0, 0.38), rng.choice([0, 0, 0.5]), rng.uniform(0.15, 0.5)
    profile = [(0, -rng.uniform(0.3, 0.8)), (0.5, 0), (0.5, girdle), (table, girdle + crown)]
    sides = int(rng.choice([4, 5, 6, 8]))
    stone = shapes.lathe([*profile, (0, girdle + crown)], random_colors(rng, 1)[0], sides, crease=1)
    return move(stone, turn=(rng.choice([0, 0, 0, 90]), 0, 0))


def blade(rng: Generator) -> Mesh:
    """A handle with something on its end: a sword, an axe, a hammer, a staff or a shield."""
    metal, wood, gold = random_colors(rng, 3)
    grip, wide = rng.uniform(0.2, 0.8), rng.uniform(0.1, 0.3)
    parts = [_put(_prism(8), wood, (0, grip / 2 - 0.1, 0), (0.08, grip, 0.08))]
    if grip < 0.45:
        parts.append(_put(_capsule(), gold, (0, grip - 0.1, 0), (0.08, wide * 2, 0.1), (0, 0, 90)))
        edge = move(_prism(4, 0.6), turn=(0, 45, 0))
        parts.append(_put(edge, metal, (0, grip + 0.25, 0), (wide, 0.7, wide / 3)))
    else:
        end = (_ball(), _box(), move(_prism(12, 0.8), turn=(90, 0, 0)))[rng.integers(3)]
        size = rng.uniform((0.2, 0.2, 0.05), (0.8, 0.7, 0.25))
        parts.append(_put(end, metal, (rng.choice([0, 0.12]), grip - 0.1, 0), size))
    return join(parts)


def tilted_blade(rng: Generator) -> Mesh:
    """A weapon as an inventory shows it."""
    return move(blade(rng), turn=(0, 0, rng.choice([0, 45, -45, rng.uniform(0, 360)])))


def random_colors(rng: Generator, count: int) -> np.ndarray:
    """Colours for the parts of one thing, from grey to vivid."""
    grey = rng.uniform(45, 230, (count, 1))
    return (grey * (1 + rng.normal(0, 0.4, (count, 3)) * rng.random((count, 1)))).clip(10, 255)


def taper(mesh: Mesh, rate: float) -> Mesh:
    """Wider by `rate` for each unit of height."""
    points, normals = mesh.positions.copy(), mesh.normals.copy()
    gain = 1 + np.float32(rate) * points[:, 1:2]
    normals[:, ::2] /= gain
    normals[:, 1] -= rate * (normals[:, ::2] * points[:, ::2]).sum(axis=1)
    points[:, ::2] *= gain
    return replace(mesh, positions=points, normals=normals)


SOLIDS: dict[Callable[[Generator], Mesh], float] = {
    figure: 0.27,
    beast: 0.11,
    heap: 0.1,
    tree: 0.06,
    pot: 0.11,
    cabinet: 0.12,
    house: 0.06,
    blocks: 0.08,
    shelves: 0.03,
    gem: 0.03,
    tilted_blade: 0.03,
}
"""Each maker, and its share."""

_box = cache(shapes.box)


@cache
def _ball(sides: int = 16, square: float = 2) -> Mesh:
    """|x|, |y| and |z|, each to the power of `square`, add up to a constant."""
    ball = shapes.sphere(sides=sides)
    length = np.linalg.norm(2 * ball.positions, float(square), axis=1, keepdims=True)
    normals = np.sign(ball.positions) * abs(ball.positions) ** float(square - 1)
    return replace(ball, positions=ball.positions / length, normals=unit(normals))


@cache
def _prism(sides: int, top: float = 1) -> Mesh:
    return shapes.lathe([(0, -0.5), (0.5, -0.5), (top / 2, 0.5), (0, 0.5)], sides=sides, crease=50)


@cache
def _capsule() -> Mesh:
    profile = [(0, -0.6), (0.3, -0.55), (0.42, -0.4), (0.5, 0.2), (0.47, 0.42), (0.3, 0.56)]
    return shapes.lathe([*profile, (0, 0.6)], sides=10, crease=90)


def _put(
    mesh: Mesh, color: ArrayLike, to: ArrayLike, scale: ArrayLike, turn: ArrayLike = 0
) -> Mesh:
    colors = np.broadcast_to(np.append(linear(color), np.float32(1)), mesh.colors.shape)
    return move(replace(mesh, colors=colors), to, turn, scale)


def _limb(
    parts: list[Mesh], start: ArrayLike, turn: tuple, length: float, width: float, color: ArrayLike
) -> np.ndarray:
    """Add a limb that hangs from `start` and is then turned. Returns its far end."""
    along = -length * rotation(*turn)[:, 1]
    parts.append(_put(_capsule(), color, start + along / 2, (width, length * 1.2, width), turn))
    return start + along
