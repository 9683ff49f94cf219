"""Whether points are being drawn, the edits that drawing makes, and its commands and bar."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QMenu, QWidget

from engine.arrays import Floats
from engine.problems import Refusal
from engine.project.edits import DeleteRows, Edit, SetModel, Together
from engine.scene.drawing import Drawing, Ranges, filled_rows, is_blank, leverage_note, starting_models, widened
from engine.scene.surface import Axis
from engine.text.translation import _
from gui.scene.drawing.sheet import DrawingSheet
from gui.scene.view import SceneView
from gui.state.playback import Playback
from gui.state.selection import Selection
from gui.widgets.controls import Choice, ElidedLabel, action, button, fill_menu

_STEP = 0.04
"""How far a key moves a point, in the box."""


class DrawingTool(QWidget):
    """It turns itself on only for an empty table, and off when rows come that were not drawn."""

    changed = Signal()
    """It was turned on or off, or the axes have other ranges."""

    def __init__(self, view: SceneView, playback: Playback, selection: Selection) -> None:
        super().__init__()
        self._view, self._playback, self.selection = view, playback, selection
        self.document = playback.session.document
        self.drawing: Drawing | None = None
        self.refusal = ""
        """Why it could not be turned on."""
        self._own_ids: set[int] = set()
        self._saved_ranges: Ranges = {}
        self._drawing_now = False
        self._build_menu()
        self._build_bar()
        self.document.replaced.connect(self._follow_replacement)
        self.document.changed.connect(self._follow_edit)
        playback.session.analysed.connect(self._follow_fit)
        selection.changed.connect(self.refresh)
        self._set(None)

    @property
    def ranges(self) -> Ranges | None:
        return self.drawing.ranges if self.drawing else None

    @property
    def axes(self) -> tuple[Axis, ...]:
        """Those on show, which may be magnified."""
        assert self.drawing
        content = self._view.content
        return content.picture.axes if content and not self._view.sheet else self.drawing.axes

    def set_on(self, on: bool, asked: bool = True) -> None:
        drawing, self.refusal = None, ""
        try:
            drawing = self._read(self._saved_ranges) if on else None
        except Refusal as refusal:
            self.refusal = refusal.problem.message if asked else ""
        self._own_ids = self._filled_ids() if drawing else set()
        self._set(drawing)
        if asked:
            self._view.setFocus()
            self.changed.emit()

    def resume(self, ranges: Ranges) -> None:
        """With a project's axes. One that comes from a file waits for Draw Points, so that no click edits it."""
        self._saved_ranges = {column: (low, high) for column, (low, high) in ranges.items() if 1e-9 < high - low < 1e99}
        if self._saved_ranges and self.document.origin.path is None:
            self.set_on(True, asked=False)

    def note(self) -> str:
        """The one selected point's leverage."""
        analysis, rows = self._playback.snapshot.analysis, self.selection.rows
        if self.drawing and analysis and len(rows) == 1 and self.selection.knows(analysis.table):
            return leverage_note(analysis, int(rows[0]))
        return self.refusal

    def caption(self) -> str:
        """What the boundary of two classes is."""
        if not (self.drawing and self.drawing.kind == "classes"):
            return ""
        if self._view.content and self._view.content.only_points:
            return _("The classes are separated, so no boundary is the best. The dashed one is a ridge fit's.")
        if self.drawing.spec.penalty != "none":
            return _("The fit has a penalty. Without one, separated classes have no best boundary.")
        return _("The boundary is where the probability crosses the threshold.")

    def add(self, place: Floats, other_colour: bool = False) -> int:
        """A point at this place of the box. Returns its row."""
        assert self.drawing
        values = self.drawing.values_at(place, self.axes, (0, 1, 2))
        if self.drawing.kind == "classes":
            values[self.drawing.columns[-1]] = float(self.colour.value != other_colour)
        row, edit = self.drawing.adding(values)
        self._apply(edit, _("Add point"))
        return row

    def move_point(self, row: int, values: Mapping[int, float], gesture: object = None) -> None:
        if self.drawing and any(self.document.table.column(c).values[row] != value for c, value in values.items()):
            self._apply(self.drawing.moving(row, values), _("Drag point"), gesture)

    def delete(self, rows: list[int]) -> None:
        if rows:
            self._apply(DeleteRows(np.array(rows)), _("Delete points"))

    def refresh(self) -> None:
        """Show the sheet where the scene has no picture of the drawing."""
        drawing, content = self.drawing, self._view.content
        pictured = drawing and content and content.picture.sample.columns == drawing.columns
        needed = drawing and (drawing.kind == "classes" or not pictured)
        separated = bool(content and content.only_points)
        rows, hidden = self.selection.rows, self._playback.session.answer_hidden
        self._view.show_sheet(DrawingSheet(drawing, rows, separated, hidden) if drawing and needed else None)
        for command in self.commands:
            command.setEnabled(drawing is not None)
        for command in self._on_selected:
            command.setEnabled(bool(self._selected()))
        for command, kind in self._only_for.items():
            command.setVisible(bool(drawing and drawing.kind == kind))

    def _selected(self) -> list[int]:
        return np.intersect1d(self.selection.rows, self.drawing.rows).tolist() if self.drawing else []

    def _filled_ids(self) -> set[int]:
        return set(self.document.table.row_ids[filled_rows(self.document.table)].tolist())

    def _read(self, ranges: Ranges) -> Drawing:
        table, spec = self.document.table, self.document.project.model
        start = starting_models(table).get("line") if spec is None and is_blank(table) else None
        return Drawing.of(table, start or self.document.spec, ranges)

    def _apply(self, edit: Edit, label: str, gesture: object = None) -> None:
        """The model is stored with the first edit, as a default would be guessed anew from each point."""
        assert self.drawing
        model = [] if self.document.project.model else [SetModel(self.drawing.spec)]
        self._drawing_now = True
        try:
            self.document.apply(Together((*model, edit)), label, gesture)
        finally:
            self._drawing_now = False

    def _follow_replacement(self) -> None:
        self._saved_ranges = {}
        self.set_on(is_blank(self.document.table), asked=False)

    def _follow_edit(self) -> None:
        self.refusal = ""
        if not (old := self.drawing):
            return
        try:
            new = self._read(old.ranges)
            if (new.spec.family, new.spec.target) != (old.spec.family, old.spec.target):
                new = self._read({column: ends for column, ends in old.ranges.items() if column != old.spec.target})
        except Refusal:
            self._set(None)
            return
        self._own_ids |= self._filled_ids() if self._drawing_now else set()
        self._set(new if self._filled_ids() <= self._own_ids else None)

    def _follow_fit(self) -> None:
        if self.drawing:
            self._playback.go_to_exact_answer()

    def _set(self, drawing: Drawing | None) -> None:
        ranges, self.drawing = self.ranges, drawing
        self._playback.session.drawing = drawing is not None
        self.switch.setChecked(drawing is not None)
        self.setVisible(drawing is not None)
        if drawing:
            self._show_bar(drawing)
        self.refresh()
        if ranges != self.ranges:
            self.changed.emit()

    def _add_in_the_middle(self) -> None:
        self._view.setFocus()
        self.selection.select(np.array([self.add(np.zeros(3))]))

    def _select_next(self, by: int) -> None:
        if self.drawing and (rows := self.drawing.rows.tolist()):
            place = rows.index(selected[0]) + by if (selected := self._selected()) else min(by, 0)
            self.selection.select(np.array([rows[place % len(rows)]]))
            self._view.setFocus()

    def _nudge(self, direction: int, sign: int) -> None:
        assert self.drawing
        drawing, axes = self.drawing, self.axes
        step = _STEP
        if direction == 2 and drawing.kind != "classes" and drawing.spec.family != "linear":
            step = max(step, 2 / (axes[-1].high - axes[-1].low))  # A count or an outcome moves by at least 1.
        places = drawing.places(axes) + sign * step
        edits = [drawing.moving(row, drawing.values_at(places[row], axes, (direction,))) for row in self._selected()]
        self._apply(Together(tuple(edits)), _("Drag point"))

    def _recolour(self) -> None:
        assert self.drawing
        drawing = self.drawing
        edits = [drawing.moving(row, {drawing.columns[-1]: 1 - drawing.values[row, -1]}) for row in self._selected()]
        self._apply(Together(tuple(edits)), _("Change colour"))

    def _widen(self) -> None:
        assert self.drawing
        self._set(self._read(widened(self.drawing.ranges)))

    def _build_menu(self) -> None:
        def command(name: str, text: str, run: Callable[[], object], keys: str = "") -> QAction:
            made = action(self, text, run, keys, name)
            made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)  # The scene's pointer takes the keys.
            return made

        self.switch = action(self, _("Draw Points"), lambda: self.set_on(not self.drawing), "Ctrl+Shift+D", "draw")
        self.switch.setCheckable(True)
        away = command("point_away", _("Move Back"), partial(self._nudge, 1, 1), "Shift+Up")
        near = command("point_near", _("Move Forward"), partial(self._nudge, 1, -1), "Shift+Down")
        recolour = command("point_colour", _("Change Colour"), self._recolour, "Space")
        self._only_for = {away: "plane", near: "plane", recolour: "classes"}
        self._on_selected = [
            command("point_left", _("Move Left"), partial(self._nudge, 0, -1), "Left"),
            command("point_right", _("Move Right"), partial(self._nudge, 0, 1), "Right"),
            command("point_up", _("Move Up"), partial(self._nudge, 2, 1), "Up"),
            command("point_down", _("Move Down"), partial(self._nudge, 2, -1), "Down"),
            *self._only_for,
            command("delete_points", _("Delete Selected Points"), lambda: self.delete(self._selected()), "Del"),
        ]
        self.commands = [
            command("add_point", _("Add a Point"), self._add_in_the_middle, "Return"),
            command("next_point", _("Select the Next Point"), partial(self._select_next, 1), "PgDown"),
            command("previous_point", _("Select the Previous Point"), partial(self._select_next, -1), "PgUp"),
            *self._on_selected,
            command("widen_axes", _("Widen the Axes"), self._widen),
        ]
        self.menu = QMenu(_("Draw"), self._view)
        fill_menu(self.menu, [self.switch, None, *self.commands[:3], None, *self._on_selected, None, self.commands[-1]])

    def _build_bar(self) -> None:
        self.kind, self.colour = Choice(_("What to draw"), {}), Choice(_("Colour of new points"), {})
        self.kind.chosen.connect(lambda kind: self.document.set_model(starting_models(self.document.table)[kind]))
        self._hint = ElidedLabel(muted=True)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 2, 6, 0)
        for part in (self.kind, self.colour, self._hint, button(_("Stop Drawing"), lambda: self.set_on(False))):
            row.addWidget(part, part is self._hint)
        for choice in (self.kind, self.colour):
            choice.setToolTip(choice.accessibleName())
            choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)

    def _show_bar(self, drawing: Drawing) -> None:
        names = {"line": _("A line"), "plane": _("A plane"), "classes": _("Two classes")}
        self.kind.setVisible(blank := is_blank(drawing.table))
        if blank:
            self.kind.offer({kind: names[kind] for kind in starting_models(drawing.table)})
            self.kind.show_value(drawing.kind)
        self.colour.setVisible(drawing.kind == "classes")
        if drawing.kind == "classes":
            self.colour.offer({False: _("Blue"), True: _("Red")})
        hints = {
            "line": _("Click to add a point, drag to move it, right-click to delete it."),
            "plane": _("Click to add. Drag a point up or down, or its foot along the floor."),
            "classes": _("Click to add a point, Shift-click for the other colour."),
        }
        self._hint.show_text(hints[drawing.kind])
