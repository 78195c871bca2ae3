"""A small game: a scrolling dungeon with torches, doors, lava, slimes and fog of war.

It uses only retrolight's public names, so it can be read as the last of the examples.
"""

import math

from pygame import Vector2

import retrolight as rl
from retrolight.apps.demo.room import FIRE, ICE, burn
from retrolight.apps.demo.stage import Controls, DemoCanvas, Sheets

# A wall is #, and T with a torch on it; + is a door, ~ lava, s a slime and @ the hero.
PLAN = """
####################################
####T######T#####T##################
#j.................b#######T####T###
#.....~~~~~~.......j##T##u....c...j#
#.....~~~~~~...#..................j#
#b.s...........#..s.#####...#..#...#
#bj..........k......#####...#..#.s.#
######.##########.#######*........b#
###T##+##T#######.############.#####
#bj........u#####.########T###+##T##
#j..........##T##.######j..........#
#.....@...........######..~~~~~~~..#
#...........#####.........~~~~~~~.*#
#jj..k.....b#####*..s...........k..#
####################################
""".split()  # noqa: SIM905 (a plan is easier to read as a picture)
COLUMNS, ROWS = range(len(PLAN[0])), range(len(PLAN))
TILE = 16
SPEED = 64  # pixels a second

# Where each kind of tile starts in the sheet. Stone and lava repeat every four tiles each way.
FLOOR, WALL, LAVA, KERB, ROOF, DOOR, DOORWAY = 0, 16, 32, 96, 112, 113, 114
PROPS = {"j": "jar", "b": "box", "u": "urn", "c": "chest", "k": "skull", "*": "crystal"}
ROUTE = [(6, 11), (6, 5), (13, 5), (13, 3), (17, 3), (17, 4), (27, 4)]


def places(marks: str) -> list[tuple[Vector2, str]]:
    """The middle of every cell of the plan that holds one of these marks."""
    return [
        (Vector2(column + 0.5, row + 0.5) * TILE, mark)
        for row, line in enumerate(PLAN)
        for column, mark in enumerate(line)
        if mark in marks
    ]


def kind_of(column: int, row: int) -> int:
    """What is in a cell. A wall shows its face if there is floor before it, and else its top."""
    if column not in COLUMNS or row not in ROWS:
        return ROOF
    mark = PLAN[row][column]
    if mark in "#T":
        return ROOF if kind_of(column, row + 1) in (WALL, ROOF) else WALL
    return {"~": LAVA, "+": DOOR}.get(mark, FLOOR)


def kerb(column: int, row: int) -> int:
    """The tile that edges a roof or lava: one bit for each side on which it ends."""
    kind = kind_of(column, row)
    ends = [kind_of(column + x, row + y) != kind for x, y in [(1, 0), (0, -1), (-1, 0), (0, 1)]]
    sides = sum(end << bit for bit, end in enumerate(ends))
    return KERB + sides if sides and kind in (ROOF, LAVA) else -1


class Dungeon:
    """The state of the game, and how it is lit."""

    length = 8.0

    def __init__(self) -> None:
        self.hints = {"arrows": "walk", "space": "door", "n": "day/night"}
        self.labels: dict[str, tuple[int, int]] = {}
        self.hero, self.facing = places("@")[0][0], Vector2(0, 1)
        self.torch = rl.Light(radius=84, energy=1.5, flicker=0.04)
        self.fog = rl.Fog(radius=170, memory=0.19)
        self.open_doors: set[tuple[int, int]] = set()
        self.day = False
        self._time = self._stride = self._daylight = 0.0
        self._slimes, self._sconces = places("s"), places("T")
        self._props = places("".join(PROPS))

    def enter(self, canvas: DemoCanvas, art: Sheets) -> None:
        """Set up the map and the lights that stay where they are."""
        self._canvas, self._art = canvas, art
        self.tiles = rl.TileMap(
            art("tiles"),
            [[self._tile(x, y) for x in COLUMNS] for y in ROWS],
            solid=[*range(WALL, LAVA), ROOF, DOOR],
            animations={
                first: rl.Animation(tuple(range(first, KERB, 16)), (0.25,) * 4)
                for first in range(LAVA, LAVA + 16)
            },
        )
        self._kerbs = rl.TileMap(art("tiles"), [[kerb(x, y) for x in COLUMNS] for y in ROWS])
        canvas.walls, canvas.fog, canvas.ambient = [self.tiles], self.fog, (66, 68, 92)
        canvas.lights = [self.torch]
        for seed, (pos, _) in enumerate(self._sconces):
            canvas.lights.append(
                rl.Light((pos.x, pos.y + 9), 56, 20, FIRE, energy=1.5, flicker=0.1, seed=seed)
            )
        for pos, _ in places("~"):
            canvas.lights.append(rl.Light(pos, 44, 14, FIRE, energy=0.6))
        for pos, _ in places("*"):
            canvas.lights.append(rl.Light(pos, 60, 20, ICE, energy=1.3))

    def play(self, controls: Controls, seconds: float) -> None:
        """One frame of the game."""
        self._time += seconds
        self._walk(Vector2(controls.walk), seconds)
        if "space" in controls.pressed:
            self._use_door()
        self.day ^= "n" in controls.pressed
        self._daylight = min(max(self._daylight + (seconds if self.day else -seconds), 0), 1)
        self._draw()

    def tour(self, time: float) -> Controls:
        """Walk the route, opening each door on the way."""
        left = time * SPEED / TILE
        goal = Vector2(ROUTE[0])
        for corner in ROUTE[1:]:
            step = min(left, goal.distance_to(corner))
            goal, left = goal.move_towards(corner, step), left - step
        way = (goal + Vector2(0.5, 0.5)) * TILE - self.hero
        shut = self.tiles[self.tiles.cell_at(self.hero + self.facing * TILE)] == DOOR
        walk = (way.x, way.y) if way.length() > 3 else (0, 0)
        return Controls(walk=walk, pressed=frozenset(["space"] if shut else []))

    def _tile(self, column: int, row: int) -> int:
        kind = kind_of(column, row)
        if kind == DOOR and (column, row) in self.open_doors:
            return DOORWAY
        return kind if kind in (ROOF, DOOR) else kind + row % 4 * 4 + column % 4

    def _walk(self, way: Vector2, seconds: float) -> None:
        self._stride = self._stride + seconds if way else 0
        if not way:
            return
        self.facing = way.normalize()
        x, y = self.facing * SPEED * seconds
        for step in (x, 0), (0, y):  # one axis at a time, to slide along walls
            if not any(map(self._blocked, self._under(self.hero + step))):
                self.hero += step

    def _blocked(self, cell: tuple[int, int]) -> bool:
        column, row = cell
        return PLAN[row][column] in PROPS or self.tiles.solid_at((column * TILE, row * TILE))

    def _under(self, pos: Vector2) -> set[tuple[int, int]]:
        """The cells under the feet of a hero who stands there."""
        return {self.tiles.cell_at(pos + Vector2(x, y)) for x in (-4, 4) for y in (-2, 2)}

    def _use_door(self) -> None:
        for pos, _ in places("+"):
            cell = self.tiles.cell_at(pos)
            if pos.distance_to(self.hero) < 2 * TILE and cell not in self._under(self.hero):
                self.open_doors ^= {cell}
                self.tiles[cell] = self._tile(*cell)

    def _hero_sprite(self) -> rl.Sprite:
        x, y = self.facing
        first = 8 if abs(x) >= abs(y) else 4 if y < 0 else 0
        sprite = self._art("hero")[first + math.ceil(self._stride * 8) % 4].flip(x=x < -0.5)
        column, row = self.tiles.cell_at(self.hero)
        burning = PLAN[row][column] == "~" and self._time % 0.3 < 0.1
        return sprite.flash() if burning else sprite

    def _draw(self) -> None:
        canvas, art, time = self._canvas, self._art, self._time
        view = canvas.get_rect()
        view.center = self.fog.pos = int(self.hero.x), int(self.hero.y)
        canvas.camera = view.clamp(self.tiles.get_rect()).topleft
        canvas.time, canvas.daylight = time, self._daylight
        self.torch.pos = self.hero + self.facing * 3

        canvas.fill("black")
        canvas.blit(self.tiles)
        canvas.blit(self._kerbs)
        for pos, _ in self._sconces:
            burn(canvas, art, "sconce", (pos.x, pos.y - 4), time + pos.x / 37)
        standing = [(pos + Vector2(0, 5), art(PROPS[mark])[0]) for pos, mark in self._props]
        standing.append((self.hero + Vector2(0, 2), self._hero_sprite()))
        for home, _ in self._slimes:
            pos = home + Vector2(7 * math.sin(time + home.x), 4)
            if self.fog.sees(pos):  # what moves is not remembered
                standing.append((pos, art("slime")[int(time * 3) % 2]))
        for pos, sprite in sorted(standing, key=lambda thing: thing[0].y):
            canvas.blit(sprite, sprite.get_rect(midbottom=pos))
