"""Dragging a point or a handle up or down, from the press to the release or the Escape key."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject

from engine.arrays import Floats
from engine.scene.dragging import Handle, allowed_value, decimals, rise_per_unit, set_target, value_text
from engine.text.translation import _
from gui.scene.view import SceneView
from gui.state.playback import Playback

_REACH = 2.9
"""How far beyond the box's middle a point can still be drawn."""


class Drag(QObject):
    def __init__(self, view: SceneView, playback: Playback, place: Floats, y: float) -> None:
        super().__init__(view)
        assert view.content
        self._view, self._playback, self._place = view, playback, place
        self._picture, self._camera = view.content.picture, view.camera()
        self._grab_offset = self._camera.height_at(place, y) - place[2]
        self.note = ""

    def move(self, y: float) -> None:
        raise NotImplementedError

    def end(self, keep: bool) -> None:
        raise NotImplementedError

    def _value_at(self, y: float) -> float:
        height = min(max(self._camera.height_at(self._place, y) - self._grab_offset, -_REACH), _REACH)
        return float(self._picture.axes[-1].from_box(np.array(height)))


class HandleDrag(Drag):
    def __init__(self, view: SceneView, playback: Playback, place: Floats, y: float, handle: Handle) -> None:
        super().__init__(view, playback, place, y)
        self._handle, self._was_paused = handle, playback.snapshot.paused
        self._start = playback.timeline.models[playback.timeline.focus]

    def move(self, y: float) -> None:
        if self._playback.snapshot.analysis is self._picture.analysis:
            self._playback.set_coefficients(self._handle.moved(self._picture, self._start, self._value_at(y)))

    def end(self, keep: bool) -> None:
        if not keep and self._playback.snapshot.analysis is self._picture.analysis:
            self._playback.set_coefficients(self._start)
            if not self._was_paused:
                self._playback.play()
        self.deleteLater()


class PointDrag(Drag):
    """It writes a value whenever the last one has been fitted, so that even a large table's fit keeps up.

    A descent that had ended stays on the exact answer: starting it anew at every move would leave the plane behind.
    """

    def __init__(self, view: SceneView, playback: Playback, place: Floats, y: float, row: int) -> None:
        super().__init__(view, playback, place, y)
        self._row, self._session, self._document = row, playback.session, playback.session.document
        self._start = self._written = self._wanted = float(self._picture.analysis.design.observed[row])
        self._grabbed, self._decimals = self._value_at(y), decimals(self._picture, row)
        assert view.content
        self._rise = rise_per_unit(self._picture, row, view.content.coefficients)
        self._table, run = self._document.table, playback.timeline.run
        self._had_ended = bool(run and run.status not in (None, "diverged") and not playback.timeline.entrants)
        self._set_to_exact = self._released = False
        self._session.analysed.connect(self._follow)

    def move(self, y: float) -> None:
        value, target = self._start + (self._value_at(y) - self._grabbed) / self._rise, self._picture.analysis.target
        self._wanted = allowed_value(self._picture, value, self._decimals)
        old, new = (value_text(self._picture, value) for value in (self._start, self._wanted))
        self.note = _("{name}: {old} → {new}. Escape cancels.").format(name=target.name, old=old, new=new)
        if self._view.content and self._table_unchanged:
            self._view.show_content(replace(self._view.content, dragged=(self._row, self._wanted)))
        if not self._session.lane.busy:
            self._write()

    def end(self, keep: bool) -> None:
        self._released = True
        if keep and self._wanted != self._start:
            self._write()
        else:
            self._document.cancel(self)
        if self._view.content:
            self._view.show_content(replace(self._view.content, dragged=None))
        if not self._session.lane.busy:
            self._release()

    @property
    def _table_unchanged(self) -> bool:
        """A reload, say, may have put another row in this one's place."""
        return self._document.table is self._table

    def _write(self) -> None:
        if self._wanted != self._written and self._table_unchanged:
            self._written = self._wanted
            self._document.apply(set_target(self._picture, self._row, self._wanted), _("Drag point"), self)
            self._table = self._document.table

    def _follow(self) -> None:
        if self._had_ended and not self._session.answer_hidden and (analysis := self._session.snapshot.current):
            self._set_to_exact = True
            self._playback.set_coefficients(analysis.fit.coefficients, _("data changed"))
        if self._released:
            self._release()
        else:
            self._write()

    def _release(self) -> None:
        self._session.analysed.disconnect(self._follow)
        if self._set_to_exact:
            self._playback.play()
        self.deleteLater()
