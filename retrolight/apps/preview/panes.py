"""The two pictures, lit and as a map. Either takes the mouse."""

import pygame

from retrolight.apps.preview import marks
from retrolight.apps.preview.camera import fitting_zoom
from retrolight.apps.preview.editor import Editor
from retrolight.apps.preview.marks import ACCENT, DARK
from retrolight.apps.preview.renderer import Renderer
from retrolight.apps.preview.tools import TOOLS, Gesture, MoveLight, PickNormal
from retrolight.apps.preview.views import BACKDROP
from retrolight.brushes.brush import BRUSHES
from retrolight.brushes.regions import Spot
from retrolight.editing.board import window
from retrolight.editing.live_maps import gather
from retrolight.editing.painting import mirror_sums
from retrolight.runtime.light import Light

_GAP = 2
_LEGEND = 76
_HANDLE = 9  # the radius of a light's handle
_EDGE = (72, 75, 94)


class Panes:
    """Points are on the screen, and spots are pixels of the board."""

    def __init__(self, editor: Editor, font: pygame.font.Font) -> None:
        self._editor, self._font, self._renderer = editor, font, Renderer()
        self.lit = self.map = self._pane = self._legend = pygame.Rect(0, 0, 1, 1)
        self._gesture: Gesture | None = None
        self._held = 0
        """The button that is down."""
        self._dragging = ""
        """What it drags when it has no gesture: "picture" or "ball"."""
        self._mouse = (-1, -1)
        self._ants: tuple[object, object, pygame.Surface] | None = None
        self._painted: tuple[object, pygame.Surface] | None = None
        self._axes: tuple[object, Spot] | None = None

    def arrange(self, area: pygame.Rect) -> None:
        """Share out a part of the screen: side by side, unless wide art is far larger stacked."""
        beside = pygame.Rect(area.topleft, (max((area.w - _GAP) // 2, 1), max(area.h, 1)))
        above = pygame.Rect(area.topleft, (max(area.w, 1), max((area.h - _GAP) // 2, 1)))
        art = self._editor.extent
        if art.w > art.h and fitting_zoom(art, above) > 1.4 * fitting_zoom(art, beside):
            self.lit, self.map = above, above.move(0, above.h + _GAP)
        else:
            self.lit, self.map = beside, beside.move(beside.w + _GAP, 0)
        self._legend = pygame.Rect(0, 0, _LEGEND, _LEGEND)
        self._legend.bottomright = self.map.right - 12, self.map.bottom - 12
        self._editor.camera.frame(self._editor.board.rect, self._editor.extent, self.lit)

    def point_of(self, spot: Spot, pane: pygame.Rect | None = None) -> Spot:
        """The middle of a pixel, by default in the lit pane."""
        x, y = self._editor.camera.point(spot[0] + 0.5, spot[1] + 0.5)
        return x + (pane or self.lit).x, y + (pane or self.lit).y

    # ---- The mouse

    @property
    def in_use(self) -> bool:
        """Whether a button went down here, and is still down."""
        return bool(self._held)

    def handle(self, event: pygame.event.Event) -> None:
        editor = self._editor
        if event.type == pygame.MOUSEWHEEL and editor.pointer:
            if pygame.key.get_mods() & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
                editor.camera.zoom_by(event.y, self._within(self._mouse))
            else:
                editor.lights.lift(editor.lit_area, event.y)
        elif event.type == pygame.MOUSEMOTION:
            self._move(event.pos)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button <= 3 and not self._held:
            self._track(event.pos)
            if editor.pointer:
                self._held = event.button
                self._press(event.pos)
                self._move(event.pos)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == self._held:
            gesture, dragging = self._gesture, self._dragging
            self._held, self._dragging = 0, ""
            if gesture and not dragging and gesture.release():
                self._gesture = None

    def leave(self) -> None:
        """The mouse is over something else."""
        self._editor.pointer = None

    def end_gesture(self, keep: bool = True) -> bool:
        """Finish what the mouse was doing, or drop an outline. Returns whether there was any."""
        gesture, self._gesture, self._held, self._dragging = self._gesture, None, 0, ""
        if gesture and (keep or not gesture.outline):
            gesture.finish()
        return gesture is not None

    def _track(self, point: Spot) -> None:
        over = [pane for pane in (self.lit, self.map) if pane.collidepoint(point)]
        if over and not self._held:
            self._pane = over[0]
        spot = self._editor.camera.spot(self._within(point))
        self._mouse, self._editor.pointer = point, spot if over or self._held else None

    def _move(self, point: Spot) -> None:
        editor = self._editor
        if self._dragging == "picture":
            editor.camera.pan(point[0] - self._mouse[0], point[1] - self._mouse[1])
        self._track(point)
        if self._dragging == "ball":
            marks.pick_from_ball(editor, self._legend, point)
        elif self._gesture and editor.pointer and not self._dragging:
            (self._gesture.move if self._held else self._gesture.hover)(editor.pointer)

    def _press(self, point: Spot) -> None:
        editor, spot = self._editor, self._editor.camera.spot(self._within(point))
        handles = [pygame.Vector2(self._handle(light)) for light in editor.lights_now()]
        grabbed = [n for n, at in enumerate(handles) if at.distance_to(point) <= _HANDLE + 2]
        if self._held == pygame.BUTTON_MIDDLE or editor.tool == "pan":
            self._dragging = "picture"
        elif self._gesture:
            return
        elif self._legend.collidepoint(point) and editor.map_view in ("normals", "faces"):
            self._dragging, editor.snap = "ball", editor.map_view == "faces"
        elif self._held == pygame.BUTTON_RIGHT or pygame.key.get_mods() & pygame.KMOD_ALT:
            self._gesture = PickNormal(editor, spot)
        elif grabbed:
            editor.lights.number, self._gesture = grabbed[-1], MoveLight(editor, spot)
        else:
            self._gesture = TOOLS[editor.tool].begin(editor, spot)

    def _within(self, point: Spot) -> Spot:
        return point[0] - self._pane.x, point[1] - self._pane.y

    def _handle(self, light: Light) -> Spot:
        """A light that is out of view has its handle at the edge of the pane."""
        at = self.point_of((int(light.pos[0]), int(light.pos[1])))
        room = self.lit.inflate(-4 * _HANDLE, -4 * _HANDLE)
        return pygame.Rect(at, (1, 1)).clamp(room).topleft

    # ---- Drawing

    def draw(self, screen: pygame.Surface) -> None:
        editor, camera, renderer = self._editor, self._editor.camera, self._renderer
        document, board, step, lights = (
            editor.document,
            editor.board,
            camera.step,
            editor.lights_now(),
        )
        seen = camera.visible
        left, top = seen.x // step, seen.y // step
        area = pygame.Rect(left, top, -(-seen.right // step) - left, -(-seen.bottom // step) - top)
        corner = camera.point(left * step, top * step)
        for pane in self.lit, self.map:
            surface = screen.subsurface(pane.clip(screen.get_rect()) or (0, 0, 0, 0))
            surface.fill(BACKDROP)
            if not area:
                continue
            if pane is self.lit:
                palette = document.palette if editor.on_palette else None
                picture = renderer.lit(document, board, step, area, lights, palette)
            else:
                picture = renderer.unlit(document, board, step, area, editor.map_view)
            surface.blit(pygame.transform.scale_by(picture, camera.scale), corner)
            self._draw_guides(surface, pane is self.map)
            if pane is self.map:
                self._draw_strokes(surface, area, corner)
            self._draw_selection(surface, area, corner)
            self._draw_tool(surface)
        count = document.picture.face_count
        marks.draw_legend(screen, self._font, self._legend, editor.map_view, count, renderer.top)
        for number, light in enumerate(lights):
            at, chosen = self._handle(light), number == editor.lights.number
            pygame.draw.circle(screen, DARK, at, _HANDLE + 1, 5)
            pygame.draw.circle(screen, light.color, at, _HANDLE, 3)
            if chosen:
                pygame.draw.circle(screen, "white", at, 2)

    def _draw_guides(self, surface: pygame.Surface, on_map: bool) -> None:
        """The edge of the board, the cells of a sheet, and the axes of the mirror."""
        editor, board, camera = self._editor, self._editor.board, self._editor.camera

        def on_screen(rect: pygame.Rect) -> pygame.Rect:
            (x, y), (right, bottom) = camera.point(*rect.topleft), camera.point(*rect.bottomright)
            return pygame.Rect(x, y, right - x, bottom - y)

        pygame.draw.rect(surface, _EDGE, on_screen(board.rect).inflate(2, 2), 1)
        cell = board.cell_at(editor.pointer or board.rect.center)
        if on_map and editor.pointer and cell is not board.rect:
            pygame.draw.rect(surface, DARK, on_screen(cell).inflate(2, 2), 1)
        if editor.mirror:
            if not self._axes or self._axes[0] != (board, cell):
                self._axes = (board, cell), mirror_sums(editor.document, board, cell)
            x, y = camera.point(*((total + 1) / 2 for total in self._axes[1]))
            span = on_screen(cell).inflate(16, 16)
            if "x" in editor.mirror:
                pygame.draw.line(surface, ACCENT, (x, span.top), (x, span.bottom))
            if "y" in editor.mirror:
                pygame.draw.line(surface, ACCENT, (span.left, y), (span.right, y))

    def _draw_strokes(self, surface: pygame.Surface, area: pygame.Rect, corner: Spot) -> None:
        """Outline what the eraser would take away, or what glows, since no map shows that."""
        editor, document, scale = self._editor, self._editor.document, self._editor.camera.scale
        if editor.tool not in ("erase", "glow") or scale < 2:
            return
        key = document.maps, document.maps.revision, editor.board, editor.tool, area, scale
        if not self._painted or self._painted[0] != key:
            places = editor.board.places[window(area)]
            marked = gather(document.maps.glow, places) & (editor.tool == "glow")
            for plane in document.strokes.planes.values() if editor.tool == "erase" else ():
                marked |= gather(plane, places)[..., 3] > 0
            self._painted = key, marks.outline(marked, scale, ACCENT)
        surface.blit(self._painted[1], (corner[0] - 1, corner[1] - 1))

    def _draw_selection(self, surface: pygame.Surface, area: pygame.Rect, corner: Spot) -> None:
        selection, camera = self._editor.selection, self._editor.camera
        if selection is None:
            return
        key = area, camera.zoom
        if not self._ants or self._ants[0] is not selection or self._ants[1] != key:
            part = selection[:: camera.step, :: camera.step][window(area)]
            ants = marks.outline(part, camera.scale, DARK, marks.WHITE)
            ants.set_alpha(255, pygame.RLEACCEL)  # it is nearly all transparent
            self._ants = selection, key, ants
        surface.blit(self._ants[2], (corner[0] - 1, corner[1] - 1))

    def _draw_tool(self, surface: pygame.Surface) -> None:
        """The outline being drawn, or the pixels that a click would cover."""
        editor, camera = self._editor, self._editor.camera
        if self._gesture and len(self._gesture.outline) > 1:
            points = [camera.point(x + 0.5, y + 0.5) for x, y in self._gesture.outline]
            pygame.draw.lines(surface, DARK, True, points, 3)
            pygame.draw.lines(surface, "white", True, points)
        elif editor.pointer and editor.tool not in ("light", "pan"):
            size = editor.brush.size if editor.tool in BRUSHES else 1
            x, y = camera.point(editor.pointer[0] - size // 2, editor.pointer[1] - size // 2)
            if size * camera.scale < 2 * max(self.lit.size):
                tip = marks.tip_outline(max(size // camera.step, 1), camera.scale)
                surface.blit(tip, (x - 1, y - 1))
