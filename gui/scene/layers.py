"""The layers of the scene, and how a picture fills them. It draws at any size, for the widget or for an image."""

from __future__ import annotations

from dataclasses import dataclass
from math import log10

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QMatrix4x4, QPainter

from engine.arrays import Floats, Ints
from engine.scene.dragging import Handle, handles
from engine.scene.picture import Marks, Picture
from engine.text.translation import _
from gui.scene.axes import Ruler, choose_scales, lay_rulers, margins
from gui.scene.backdrop import paint_backdrop, tick_font, title_font
from gui.scene.camera import CORNERS, Camera
from gui.scene.gl import constants
from gui.scene.gl.items import Item, Lines, Points, Programs, Shape, Sheet, Veil
from gui.scene.legend import Entry, Key, blend, rgb, shading_entries, tints
from gui.scene.settings import Look, Pose
from gui.theme import Colours, colours, faint

_NOTHING = np.empty((0, 3))
_MOST_ECHOES = 300
_BANDS = (0.15, 0.08)
"""The opacities of the confidence and the prediction band."""


@dataclass(frozen=True, eq=False)
class Cast:
    """What is on the stage."""

    picture: Picture
    look: Look
    models: Floats | None = None
    """The coefficients of each descent."""
    focus: int = 0
    racers: tuple[str, ...] = ()
    selected: Marks | None = None
    pulled: tuple[int, float] | None = None
    """The row that is being dragged, and the value that the picture has yet to catch up with."""

    @property
    def coefficients(self) -> Floats:
        """Those that the points are placed by."""
        return self.picture.analysis.fit.coefficients if self.models is None else self.models[self.focus]

    def places(self, marks: Marks) -> Floats:
        places = marks.at(self.coefficients)
        if self.pulled:
            row, value = self.pulled
            heights = marks.axis.to_box(np.array([value, self.picture.analysis.target.values[row]]))
            places[marks.rows == row, 2] += heights[0] - heights[1]
        return places


class Stage:
    def __init__(self) -> None:
        self.backdrop, self.feet, self.drop_lines, self.squares = QImage(), Points(), Lines(1.0), Veil()
        self.points, self.selected, self.grips = Points(solid=True), Points(), Points()
        self.echo = Points(solid=True)
        """The points again, translucent, so that those behind a sheet stay plain to see."""
        self.exact, self.intervals = Lines(1.4, dashes=14.0), Lines(2.0)
        self.bands, self.band_rims = [Veil(), Veil()], [Lines(1.0), Lines(1.0)]
        self.sheets, self.rims = [Sheet() for _each in colours().series], [Lines(1.8) for _each in colours().series]
        self.rivals = [Lines(1.5) for _each in colours().series]
        self.handles: list[Handle] = []
        self.rulers: list[Ruler] = []
        self._inputs: dict[str, object] = {}

    def camera(self, cast: Cast, pose: Pose, size: tuple[int, int], font: QFont) -> Camera:
        picture, theme = cast.picture, colours()
        if self._changed("entries", picture, cast.look, cast.racers, theme):
            self.entries = _entries(cast, theme)
        if self._changed("layout", picture.axes, self.entries, size, font):
            metrics = QFontMetricsF(tick_font(font))
            self._scales, self.key = choose_scales(picture.axes, size, metrics), Key(self.entries, size[0], metrics)
            left, _top, right, bottom = margins(self._scales, metrics)
            self._margins = left, self.key.height + (7 if picture.flat else 3), right, bottom
        view = pose.elevation, pose.azimuth, pose.zoom, pose.shift
        if self._changed("camera", size, self._margins, view, picture.flat, pose.orthographic):
            self._camera = Camera(size, self._margins, *view, picture.flat, pose.orthographic)
        return self._camera

    def arrange(self, cast: Cast, camera: Camera) -> None:
        """Bring the layers up to date, redoing only what has changed."""
        theme = colours()
        if self._changed("picture", cast.picture, cast.look, cast.racers, cast.focus, theme, camera.size):
            self._dress(cast, theme, camera.size[1])
        if self._changed("models", cast, theme, camera.size, camera if cast.look.drops == "squares" else None):
            self._move_points(cast, camera, theme)
            self._move_surfaces(cast)

    def paint(
        self, cast: Cast, camera: Camera, font: QFont, programs: Programs, pixels: QSize, ratio: float, grips: bool
    ) -> None:
        self.arrange(cast, camera)
        theme = colours()
        if self._changed("backdrop", camera, self._scales, font, theme, ratio):
            metrics = QFontMetricsF(tick_font(font)), QFontMetricsF(title_font(font))
            self.rulers = lay_rulers(self._scales, camera, *metrics)
            self.backdrop = paint_backdrop(camera, self._scales, self.rulers, font, theme, ratio)
            with QPainter(self.backdrop) as painter:
                painter.setFont(tick_font(font))
                self.key.paint(painter, theme)
        matrix, (width, height) = QMatrix4x4(*camera.matrix.ravel().tolist()), camera.size
        programs.begin_frame(self.backdrop, pixels)
        corners = camera.project(CORNERS) if camera.flat else np.array([[0, self.key.height], [width, height]])
        (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
        programs.gl.glScissor(*(round(ratio * part) for part in (left, height - bottom, right - left, bottom - top)))
        programs.gl.glEnable(constants.SCISSOR_TEST)
        layers: list[Item] = [self.feet, self.points, self.squares, self.drop_lines, *self.bands, *self.band_rims]
        layers += [*self.sheets, self.exact, *self.rivals, *self.rims, self.intervals, self.echo]
        for layer in layers:
            layer.draw(programs, matrix, ratio)
        if cast.pulled:
            programs.gl.glDisable(constants.SCISSOR_TEST)
        self.selected.draw(programs, matrix, ratio)
        programs.gl.glDisable(constants.SCISSOR_TEST)
        if grips and camera.shows_height and not cast.pulled:
            self.grips.draw(programs, matrix, ratio)

    def _changed(self, part: str, *inputs: object) -> bool:
        changed = self._inputs.get(part) != inputs
        self._inputs[part] = inputs
        return changed

    def _dress(self, cast: Cast, theme: Colours, height: int) -> None:
        picture, crowd = cast.picture, log10(len(cast.picture.points.rows))
        size = float(np.interp(crowd, (1, 2, 3, 4.3), (13, 9.5, 6, 3.4)) * np.clip(height / 360, 0.8, 1.7) ** 0.5)
        for points in (self.points, self.echo, self.selected, self.feet, self.grips):
            points.size, points.background = size, QColor(theme.background)
            points.relief = float(np.interp(crowd, (3, 4.3), (1, 0.45)))
        self.feet.size, self.feet.relief, self.grips.size = size * 0.4, 0.0, 10.0
        paint = tints(picture.shading, theme) if picture.shading else rgb(theme.data)
        styles = self.points.styles = self.echo.styles = _styles(picture, picture.points.rows, paint)
        styles[styles[:, 3] == Shape.DIAMOND, :3] = rgb(theme.forecast)
        self.echo.colour = faint(theme.data, 0.75)
        strength = float(np.interp(crowd, (1, 2.5, 4), (0.6, 0.22, 0.14)))
        self.drop_lines.colour = faint(theme.data, strength if cast.look.drops == "floor" else strength + 0.25)
        self.feet.colour, self.squares.colour = faint(theme.muted, strength + 0.1), faint(theme.data, strength / 4)

        by_level = _by_level(cast)
        for k, (sheet, rim, rival) in enumerate(zip(self.sheets, self.rims, self.rivals, strict=True)):
            colour = theme.series[k] if by_level else theme.series[cast.focus] if cast.racers else theme.current
            sheet.colour = faint(colour, max(1, len(picture.levels)) ** -1)
            rim.colour, rival.colour, rival.trace = QColor(colour), QColor(theme.series[k]), 0.3
            rim.width, rim.on_top, rival.on_top = 2.6 if picture.flat else 1.8, picture.flat, picture.flat
        self.exact.colour, self.exact.on_top = faint(theme.exact, 0.85), picture.flat
        self.exact.set_places(_joined(picture.exact, picture.mesh.outline))
        self.intervals.colour = faint(theme.forecast, 0.9)
        self.intervals.set_places(picture.intervals)
        self.handles = handles(picture) if cast.look.handles and not cast.racers else []
        shapes = [Shape.SQUARE if handle.lifts else Shape.FRAME for handle in self.handles]
        self.grips.styles = np.array([[*rgb(theme.current), shape] for shape in shapes])
        self.grips.relief = 0.0
        self._lay_bands(cast, theme)

    def _lay_bands(self, cast: Cast, theme: Colours) -> None:
        picture, outline = cast.picture, cast.picture.mesh.outline
        for k, wanted in enumerate((cast.look.confidence, cast.look.prediction)):
            veil, rim, colour = self.bands[k], self.band_rims[k], (theme.exact, theme.forecast)[k]
            limits = picture.band(prediction=bool(k)) if wanted else None
            layers = 1 if picture.flat else 2.2 * len(picture.exact)
            veil.colour, rim.colour = faint(colour, _BANDS[k] / layers), faint(colour, 0.45)
            rim.set_places(_joined(np.concatenate(limits), outline) if limits else _NOTHING)
            if limits and picture.flat:
                count = len(picture.mesh.plan)
                between = outline[::2, None] + np.array([0, 1, count, 1, count, count + 1])
                veil.set_places(_joined(np.concatenate(limits, axis=1), between.ravel()))
            else:
                veil.set_places(_joined(np.concatenate(limits), picture.mesh.triangles) if limits else _NOTHING)

    def _move_points(self, cast: Cast, camera: Camera, theme: Colours) -> None:
        picture, drops, places = cast.picture, cast.look.drops, cast.places(cast.picture.points)
        self.points.set_places(places)
        self.echo.set_places(places if len(places) <= _MOST_ECHOES else _NOTHING)
        self.selected.set_places(cast.places(cast.selected) if cast.selected else _NOTHING)
        if cast.selected:  # A crowd stands out by its colour alone, and larger points take longer to draw.
            self.selected.size = self.points.size + (3 if len(cast.selected.rows) <= _MOST_ECHOES else 0)
            self.selected.styles = _styles(picture, cast.selected.rows, rgb(theme.selection))
        ends = _NOTHING if drops == "none" else picture.drops(places, None if drops == "floor" else cast.coefficients)
        self.feet.set_places(ends[1::2] if drops == "floor" and not picture.flat else _NOTHING)
        if drops == "floor" and picture.flat:  # Whole lines would cross the fitted one, and pass for residuals.
            ends[::2, 2] = -0.95
        self.squares.set_places(_NOTHING)
        if drops == "squares":
            pairs = ends.clip(-3, 3).reshape(-1, 2, 3)
            sides = np.abs(np.diff(pairs[..., 2:], axis=1)) * camera.sideways
            inwards = np.where(pairs[:, :1] @ camera.sideways > 0, -1, 1)[..., None]
            corners = np.concatenate([pairs, pairs + sides * inwards], axis=1)
            self.squares.set_places(_joined(corners, np.array([0, 1, 2, 1, 2, 3])))
            ends = _joined(corners, np.array([0, 1, 1, 3, 3, 2, 2, 0]))
        self.drop_lines.set_places(ends)

    def _move_surfaces(self, cast: Cast) -> None:
        picture, mesh = cast.picture, cast.picture.mesh
        models = np.empty((0, 0)) if cast.models is None else cast.models
        surfaces = picture.surfaces(cast.coefficients) if len(models) else _NOTHING
        for k, (sheet, rim, rival) in enumerate(zip(self.sheets, self.rims, self.rivals, strict=True)):
            if k < len(models) and k != cast.focus:
                rival.set_places(_joined(picture.surfaces(models[k]), mesh.outline))
            elif len(rival.places):
                rival.set_places(_NOTHING)
            if k < len(surfaces):
                sheet.set_places(surfaces[k, mesh.triangles])
                rim.set_places(surfaces[k, mesh.outline])
                # A surface that misses the box leaves a trace on it, which grows stronger as it nears.
                distance = max(surfaces[k, :, 2].min(), -surfaces[k, :, 2].max())
                rim.trace = 0.25 + 0.45 / (1 + log10(distance)) if distance > 1 else 0.0
                sheet.trace = rim.trace / len(surfaces)
            elif len(rim.places):
                sheet.set_places(_NOTHING)
                rim.set_places(_NOTHING)
        grips = [handle.place(picture, cast.coefficients) for handle in self.handles if len(models)]
        self.grips.set_places(np.array(grips) if grips else _NOTHING)


def _joined(vertices: Floats, indices: Ints) -> Floats:
    return vertices[:, indices].reshape(-1, 3)


def _styles(picture: Picture, rows: Ints, paint: Floats) -> Floats:
    design, styles = picture.analysis.design, np.empty((len(rows), 4), np.float32)
    styles[:, :3] = paint
    styles[:, 3] = np.where(design.used[rows], Shape.BALL, np.where(design.to_predict[rows], Shape.DIAMOND, Shape.RING))
    return styles  # type: ignore[return-value]


def _by_level(cast: Cast) -> bool:
    """Whether each level's surface has that level's colour. No colour may stand for two things."""
    picture, asked = cast.picture, cast.picture.sample.shading
    taken = asked is not None and asked.scale == "levels" and asked.labels != picture.levels
    return bool(picture.levels) and not cast.racers and not taken


def _entries(cast: Cast, theme: Colours) -> list[Entry]:
    picture, sample = cast.picture, cast.picture.sample
    entries = shading_entries(picture.shading, theme) if picture.shading else []
    if not _by_level(cast):
        entries += [Entry(name, "line", (theme.series[k],)) for k, name in enumerate(cast.racers or [_("current")])]
    elif picture.shading and picture.shading.scale != "levels":
        entries += [Entry(name, "line", (theme.series[k],)) for k, name in enumerate(picture.levels)]
    entries.append(Entry(_("exact"), "dashes", (theme.exact,)))
    level = picture.analysis.spec.level_text
    for k, (wanted, text, colour) in enumerate(
        [
            (cast.look.confidence, _("{level} confidence"), theme.exact),
            (cast.look.prediction, _("{level} prediction"), theme.forecast),
        ]
    ):
        if wanted and picture.has_band(prediction=bool(k)):
            entries.append(Entry(text.format(level=level), "patch", (blend(theme.background, colour, 0.3),)))
    if len(sample.rows) > sample.fitted_count + len(sample.forecasts):
        entries.append(Entry(_("excluded"), "ring", (theme.muted if picture.shading else theme.data,)))
    if len(sample.forecasts):
        entries.append(Entry(_("forecast"), "diamond", (theme.forecast,)))
    return entries
