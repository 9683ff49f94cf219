"""The scene's OpenGL layers: points, surfaces, bands and lines. They draw at any size, for the widget or an image."""

from __future__ import annotations

from math import log10

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QMatrix4x4, QPainter

from engine.arrays import Floats, Ints
from engine.scene.camera import CORNERS, Camera
from engine.scene.content import SceneContent
from engine.scene.dragging import Handle, handles
from engine.scene.picture import Picture
from engine.scene.settings import CameraPose
from gui.scene.axes import AxisLayout, AxisTicks, choose_ticks, lay_out_axes, margins
from gui.scene.backdrop import paint_backdrop, tick_font, title_font
from gui.scene.boundary import BoundaryLayers
from gui.scene.gl import constants
from gui.scene.gl.items import Item, Lines, Points, Programs, Shape, Surface, Triangles
from gui.scene.legend import Legend, legend_entries, point_colours, rgb
from gui.scene.samples import SampleLayers
from gui.theme import Colours, colours, faint

_NOTHING = np.empty((0, 3))
_FEW_POINTS = 300
_BANDS = (0.15, 0.08)
"""The opacities of the confidence and the prediction band."""


class Layers:
    def __init__(self) -> None:
        self.backdrop, self.floor_points, self.drop_lines, self.squares = QImage(), Points(), Lines(1.0), Triangles()
        self.points, self.selected, self.handle_points = Points(solid=True), Points(), Points()
        self.translucent_points = Points(solid=True)
        """The points again, translucent, so that those behind a surface stay visible."""
        self.exact, self.intervals = Lines(1.4, dashes=14.0), Lines(2.0)
        self.marker, self.marker_stem = Points(), Lines(1.5)
        self.bands, self.band_outlines = [Triangles(), Triangles()], [Lines(1.0), Lines(1.0)]
        self.surfaces = [Surface() for _each in colours().series]
        self.outlines = [Lines(1.8) for _each in colours().series]
        self.other_models = [Lines(1.5) for _each in colours().series]
        self.boundary, self.samples = BoundaryLayers(), SampleLayers()
        self.handles: list[Handle] = []
        self.axis_layouts: list[AxisLayout] = []
        self._inputs: dict[str, object] = {}

    def camera(self, content: SceneContent, pose: CameraPose, size: tuple[int, int], font: QFont) -> Camera:
        picture, theme = content.picture, colours()
        shown = (None, None) if content.answer_hidden else (content.generator, content.samples)
        if self._changed("samples", picture, *shown, theme):
            self.samples.show(picture, *shown, theme)
        explained = picture, content.settings, content.racers, content.only_exact, content.threshold
        if self._changed("entries", self.samples.entries, *explained, theme):
            self.entries = legend_entries(content, theme) + ([] if content.only_points else self.samples.entries)
        if self._changed("layout", picture.axes, self.entries, size, font):
            metrics = QFontMetricsF(tick_font(font))
            self._axis_ticks = choose_ticks(picture.axes, size, metrics)
            self.legend = Legend(self.entries, size[0], metrics)
            self._margins = framing(self._axis_ticks, self.legend, metrics)
        view = pose.elevation, pose.azimuth, pose.zoom, pose.shift
        if self._changed("camera", size, self._margins, view, picture.flat, pose.orthographic):
            self._camera = Camera(size, self._margins, *view, picture.flat, pose.orthographic)
        return self._camera

    def arrange(self, content: SceneContent, camera: Camera) -> None:
        """Bring the layers up to date, redoing only what has changed."""
        theme = colours()
        if self._changed(
            "picture", content.picture, content.settings, content.racers, content.focus, theme, camera.size
        ):
            self._restyle_points(content, theme, camera.size[1])
            self._restyle_surfaces(content, theme)
            self._restyle_markers(content, theme)
            self._update_bands(content, theme)
        if self._changed("boundary", content.picture, content.threshold, theme):
            self.boundary.show_exact(content.picture, content.threshold, theme, content.answer_hidden)
        if self._changed("models", content, theme, camera.size, camera if content.drops == "squares" else None):
            self._move_points(content, camera, theme)
            self._move_surfaces(content)
            self.boundary.show(content.picture, content.coefficients, content.threshold, theme)

    def paint(
        self,
        content: SceneContent,
        camera: Camera,
        font: QFont,
        programs: Programs,
        pixels: QSize,
        ratio: float,
        show_handles: bool,
    ) -> None:
        self.arrange(content, camera)
        theme = colours()
        if self._changed("backdrop", camera, self._axis_ticks, font, theme, ratio):
            metrics = QFontMetricsF(tick_font(font)), QFontMetricsF(title_font(font))
            self.axis_layouts = lay_out_axes(self._axis_ticks, camera, *metrics)
            self.backdrop = paint_backdrop(camera, self._axis_ticks, self.axis_layouts, font, theme, ratio)
            with QPainter(self.backdrop) as painter:
                painter.setFont(tick_font(font))
                self.legend.paint(painter, theme)
        matrix, (width, height) = QMatrix4x4(*camera.matrix.ravel().tolist()), camera.size
        programs.begin_frame(self.backdrop, pixels)
        corners = camera.project(CORNERS) if camera.flat else np.array([[0, self.legend.height], [width, height]])
        (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
        programs.gl.glScissor(*(round(ratio * part) for part in (left, top, right - left, bottom - top)))
        programs.gl.glEnable(constants.SCISSOR_TEST)
        items: list[Item] = [
            *self.boundary.behind,
            self.floor_points,
            self.points,
            self.squares,
            self.drop_lines,
            *self.bands,
            *self.band_outlines,
            *self.samples.behind,
        ]
        if camera.shows_height or not content.picture.yes_or_no:  # From above they would only tint the two sides.
            items += self.surfaces
        items += [self.exact, *self.other_models, *self.outlines, *self.boundary.in_front]
        items += [self.samples.truth, self.intervals, self.translucent_points, self.marker_stem, self.marker]
        for item in [self.points] if content.only_points else items:
            item.draw(programs, matrix, ratio)
        if content.dragged:
            programs.gl.glDisable(constants.SCISSOR_TEST)
        self.selected.draw(programs, matrix, ratio)
        programs.gl.glDisable(constants.SCISSOR_TEST)
        if show_handles and camera.shows_height and not content.dragged:
            self.handle_points.draw(programs, matrix, ratio)

    def _changed(self, part: str, *inputs: object) -> bool:
        changed = self._inputs.get(part) != inputs
        self._inputs[part] = inputs
        return changed

    def _restyle_points(self, content: SceneContent, theme: Colours, height: int) -> None:
        picture, log_count = content.picture, log10(len(content.picture.points.rows))
        size = float(np.interp(log_count, (1, 2, 3, 4.3), (13, 9.5, 6, 3.4)) * np.clip(height / 360, 0.8, 1.7) ** 0.5)
        for points in (self.points, self.translucent_points, self.selected, self.floor_points, self.handle_points):
            points.size, points.background = size, QColor(theme.background)
            points.shading = float(np.interp(log_count, (3, 4.3), (1, 0.45)))
        self.floor_points.size, self.floor_points.shading, self.handle_points.size = size * 0.4, 0.0, 10.0
        rgbs = point_colours(picture.shading, theme) if picture.shading else rgb(theme.data)
        styles = self.points.styles = self.translucent_points.styles = _styles(picture, picture.points.rows, rgbs)
        styles[styles[:, 3] == Shape.DIAMOND, :3] = rgb(theme.forecast)
        if not picture.shading:
            styles[styles[:, 3] == Shape.FRAME, :3] = rgb(theme.held_out)
        self.translucent_points.colour = faint(theme.data, 0.75)
        strength = float(np.interp(log_count, (1, 2.5, 4), (0.6, 0.22, 0.14)))
        self.drop_lines.colour = faint(theme.data, strength if content.drops == "floor" else strength + 0.25)
        if picture.yes_or_no:  # Blue stands for no, and half the lines are of full height.
            self.drop_lines.colour = faint(theme.muted, 0.6 * self.drop_lines.colour.alphaF())
        self.floor_points.colour = faint(theme.muted, strength + 0.1)
        self.squares.colour = faint(theme.data, strength / 4)

    def _restyle_surfaces(self, content: SceneContent, theme: Colours) -> None:
        picture = content.picture

        racing = {k: theme.series[place] for k, (_name, place) in enumerate(content.racers)}
        by_level, plain = content.coloured_by_level, theme.exact if content.only_exact else theme.current
        for k, (surface, edge, other_model) in enumerate(
            zip(self.surfaces, self.outlines, self.other_models, strict=True)
        ):
            colour = theme.series[k] if by_level else racing.get(content.focus, plain)
            surface.colour = faint(colour, 0.7 if picture.yes_or_no else 1 / max(1, len(picture.levels)))
            edge.colour, edge.width = QColor(colour), 2.6 if picture.flat else 1.8
            other_model.colour, other_model.trace = QColor(racing.get(k, theme.series[k])), 0.3
            edge.on_top = other_model.on_top = picture.flat
        self.exact.colour, self.exact.on_top = faint(theme.exact, 0.85), picture.flat
        self.exact.set_places(
            _NOTHING if content.only_exact or content.answer_hidden else _joined(picture.exact, picture.mesh.outline)
        )

    def _restyle_markers(self, content: SceneContent, theme: Colours) -> None:
        """The forecasts' intervals, the what-if point and the handles."""
        picture = content.picture
        self.intervals.colour = faint(theme.forecast, 0.9)
        self.intervals.set_places(_NOTHING if content.answer_hidden else picture.intervals)
        self.marker.size, self.marker.background = 19.0, QColor(theme.background)
        self.marker.styles = np.array([[*rgb(theme.forecast), Shape.DIAMOND]])
        self.marker.set_places(picture.marker[:1])
        self.marker_stem.colour, self.marker_stem.on_top = QColor(theme.forecast), True
        self.marker_stem.set_places(picture.marker)
        self.handles = handles(picture) if content.settings.handles and not content.racers else []
        shapes = [Shape.SQUARE if handle.lifts else Shape.FRAME for handle in self.handles]
        self.handle_points.styles = np.array([[*rgb(theme.current), shape] for shape in shapes])
        self.handle_points.shading = 0.0

    def _update_bands(self, content: SceneContent, theme: Colours) -> None:
        picture, outline = content.picture, content.picture.mesh.outline
        for k, wanted in enumerate((content.settings.confidence, content.settings.prediction)):
            band_fill, edge, colour = self.bands[k], self.band_outlines[k], (theme.exact, theme.forecast)[k]
            limits = picture.band(prediction=bool(k)) if wanted else None
            overlaps = 1 if picture.flat else 2.2 * len(picture.exact)
            band_fill.colour, edge.colour = faint(colour, _BANDS[k] / overlaps), faint(colour, 0.45)
            edge.set_places(_joined(np.concatenate(limits), outline) if limits else _NOTHING)
            if limits and picture.flat:
                count = len(picture.mesh.xy)
                between = outline[::2, None] + np.array([0, 1, count, 1, count, count + 1])
                band_fill.set_places(_joined(np.concatenate(limits, axis=1), between.ravel()))
            else:
                band_fill.set_places(_joined(np.concatenate(limits), picture.mesh.triangles) if limits else _NOTHING)

    def _move_points(self, content: SceneContent, camera: Camera, theme: Colours) -> None:
        picture, drops, places = content.picture, content.drops, content.places(content.picture.points)
        self.points.set_places(places)
        self.translucent_points.set_places(places if len(places) <= _FEW_POINTS else _NOTHING)
        self.selected.set_places(content.places(content.selected) if content.selected else _NOTHING)
        if content.selected:  # Many points stand out by their colour alone, and larger points take longer to draw.
            self.selected.size = self.points.size + (3 if len(content.selected.rows) <= _FEW_POINTS else 0)
            self.selected.styles = _styles(picture, content.selected.rows, rgb(theme.selection))
        ends = (
            _NOTHING if drops == "none" else picture.drops(places, None if drops == "floor" else content.coefficients)
        )
        self.floor_points.set_places(ends[1::2] if drops == "floor" and not picture.flat else _NOTHING)
        if drops == "floor" and picture.flat:  # Full lines would cross the fit and look like residuals.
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

    def _move_surfaces(self, content: SceneContent) -> None:
        picture, mesh = content.picture, content.picture.mesh
        models = np.empty((0, 0)) if content.models is None else content.models
        surfaces = picture.surfaces(content.coefficients) if len(models) else _NOTHING
        for k, (surface, edge, other_model) in enumerate(
            zip(self.surfaces, self.outlines, self.other_models, strict=True)
        ):
            if k < len(models) and k != content.focus:
                other_model.set_places(_joined(picture.surfaces(models[k]), mesh.outline))
            elif len(other_model.places):
                other_model.set_places(_NOTHING)
            if k < len(surfaces):
                surface.set_places(surfaces[k, mesh.triangles])
                edge.set_places(surfaces[k, mesh.outline])
                # A surface that misses the box leaves a trace on it, which grows stronger as it nears.
                distance = max(surfaces[k, :, 2].min(), -surfaces[k, :, 2].max())
                edge.trace = 0.25 + 0.45 / (1 + log10(distance)) if distance > 1 else 0.0
                surface.trace = edge.trace / len(surfaces)
            elif len(edge.places):
                surface.set_places(_NOTHING)
                edge.set_places(_NOTHING)
        handle_points = [handle.place(picture, content.coefficients) for handle in self.handles if len(models)]
        self.handle_points.set_places(np.array(handle_points) if handle_points else _NOTHING)


def framing(axis_ticks: list[AxisTicks], legend: Legend, metrics: QFontMetricsF) -> tuple[float, float, float, float]:
    """The camera's margins, for the axes' labels and the legend."""
    left, _top, right, bottom = margins(axis_ticks, metrics)
    return left, legend.height + (7 if len(axis_ticks) == 2 else 3), right, bottom


def _joined(vertices: Floats, indices: Ints) -> Floats:
    return vertices[:, indices].reshape(-1, 3)


def _styles(picture: Picture, rows: Ints, rgbs: Floats) -> Floats:
    design, styles = picture.analysis.design, np.empty((len(rows), 4), np.float32)
    styles[:, :3] = rgbs
    asked = design.to_predict[rows] | design.left_out[rows]  # A left-out row is drawn only if it was solved for.
    styles[:, 3] = np.where(design.used[rows], Shape.BALL, np.where(asked, Shape.DIAMOND, Shape.RING))
    styles[picture.analysis.table.held_out[rows] & ~design.to_predict[rows], 3] = Shape.FRAME
    return styles  # type: ignore[return-value]
