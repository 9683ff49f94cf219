"""The layers of the true surface and of the fan of samples."""

from __future__ import annotations

import numpy as np
from PySide6.QtGui import QColor

from engine.analysis.sampling.samples import Samples
from engine.model.sampling.generator import Generator
from engine.scene.picture import Picture
from engine.scene.samples import fan, true_surface
from engine.text.translation import _
from gui.scene.gl.items import Lines, Triangles
from gui.scene.legend import Entry, blend
from gui.theme import Colours, faint


class SampleLayers:
    def __init__(self) -> None:
        self.fan, self.truth, self._sheet = Lines(1.0), Lines(2.2, dashes=9.0), Triangles()
        self.behind = [self._sheet, self.fan]
        self.entries: list[Entry] = []

    def show(self, picture: Picture, generator: Generator | None, samples: Samples | None, theme: Colours) -> None:
        truth, (ends, count), nothing = true_surface(picture, generator), fan(picture, samples), np.empty((0, 3))
        self.truth.set_places(nothing if truth is None else truth[picture.mesh.outline])
        self._sheet.set_places(nothing if truth is None else truth[picture.mesh.triangles])
        self.truth.colour, self._sheet.colour = QColor(theme.text), faint(theme.text, 0.06)
        self.fan.set_places(ends)
        self.fan.colour = faint(theme.exact, float(np.interp(count, (1, 20, 200), (0.7, 0.35, 0.13))))
        self.truth.on_top = picture.flat
        self.entries = [] if truth is None else [Entry(_("truth"), "dashes", (theme.text,))]
        if count:
            text = _("sample fits") if samples and count == samples.count else _("last {count:,} fits")
            self.entries.append(Entry(text.format(count=count), "line", (blend(theme.background, theme.exact, 0.4),)))
