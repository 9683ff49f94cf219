"""OpenGL primitives. Their vertices are in box coordinates (−1 to 1), which float32 holds well whatever the units."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtGui import QColor, QImage, QMatrix4x4, QOpenGLContext, QPainter, QSurfaceFormat, QVector2D
from PySide6.QtOpenGL import (
    QOpenGLBuffer,
    QOpenGLPaintDevice,
    QOpenGLShader,
    QOpenGLShaderProgram,
    QOpenGLVertexArrayObject,
)

from engine.arrays import Floats
from engine.problems import Refusal
from engine.text.translation import _
from gui.scene.gl import constants, shaders
from gui.theme import faint

_BEYOND = 3.0
"""Places are cut off here, well outside the box, so that they stay drawable."""
_HIGHEST = 1e4
"""Up to this height of its ends, float32 finds where an edge crosses the box to within a pixel."""
_UPSIDE_DOWN = QMatrix4x4(1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)
"""OpenGL gives a frame's lowest row first, and an image starts with its highest."""
_STAGES = QOpenGLShader.ShaderTypeBit.Vertex, QOpenGLShader.ShaderTypeBit.Fragment, QOpenGLShader.ShaderTypeBit.Geometry


class DrawingError(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__("drawing", message)


class Shape(IntEnum):
    BALL = 0
    RING = 1
    DIAMOND = 2
    SQUARE = 3
    FRAME = 4


class Item:
    source: ClassVar[shaders.Source]

    def __init__(self) -> None:
        self.places = np.empty((0, 3), np.float32)
        self.colour = QColor()

    def set_places(self, places: Floats) -> None:
        self.places = places.clip(-_BEYOND, _BEYOND).astype(np.float32, order="C")

    def draw(self, programs: Programs, matrix: QMatrix4x4, ratio: float) -> None:
        if not len(self.places):
            return
        self._programs, self._gl, data = programs, programs.gl, self._data()
        self._program, buffer = programs.use(self._source())
        buffer.allocate(data, len(data))
        self._program.setAttributeBuffer(0, constants.FLOAT, 0, 3)
        self._program.enableAttributeArray(0)
        self._set(matrix=_UPSIDE_DOWN * matrix, colour=self.colour)
        self._draw(ratio)

    def _source(self) -> shaders.Source:
        return self.source

    def _data(self) -> bytes:
        return self.places.tobytes()

    def _set(self, **uniforms: Any) -> None:
        program = self._program
        for name, value in uniforms.items():
            setter = program.setUniformValue1f if isinstance(value, float) else program.setUniformValue
            setter(program.uniformLocation(name), value)

    def _layer(self, tested: bool, solid: bool = False) -> None:
        self._gl.glEnable(constants.BLEND)
        (self._gl.glEnable if tested else self._gl.glDisable)(constants.DEPTH_TEST)
        self._gl.glDepthMask(solid)

    def _draw(self, ratio: float) -> None:
        raise NotImplementedError


class Programs:
    """One OpenGL context's shader programs, each compiled when first needed, and the buffer that feeds them."""

    def __init__(self, context: QOpenGLContext) -> None:
        self.gl, self.embedded = context.functions(), context.isOpenGLES()
        self.core = context.format().profile() == QSurfaceFormat.OpenGLContextProfile.CoreProfile
        self.pixels = QSize()
        self._programs: dict[shaders.Source, QOpenGLShaderProgram] = {}
        self._arrays = QOpenGLVertexArrayObject()
        if self.core:
            self._arrays.create()
        self._buffer = QOpenGLBuffer()
        self._buffer.setUsagePattern(QOpenGLBuffer.UsagePattern.StreamDraw)
        self._buffer.create()

    def use(self, source: shaders.Source) -> tuple[QOpenGLShaderProgram, QOpenGLBuffer]:
        if source not in self._programs:
            program = self._programs[source] = QOpenGLShaderProgram()
            headers = shaders.EMBEDDED if self.embedded else shaders.CORE if self.core else shaders.DESKTOP
            stages = zip(_STAGES, headers, source, strict=False)
            compiled = all(program.addShaderFromSourceCode(layers, header + code) for layers, header, code in stages)
            program.bindAttributeLocation("place", 0)
            program.bindAttributeLocation("style", 1)
            if compiled:  # Otherwise Qt would link the stages that it has, and report success.
                program.link()
        program = self._programs[source]
        if not program.isLinked():
            message = _(
                "The graphics driver cannot build the shaders for this 3D view. Updating the driver may help. "
                "Everything else works."
            )
            raise DrawingError(message + "\n\n" + program.log().strip().partition("\n")[0])
        program.bind()
        self._buffer.bind()
        return program, self._buffer

    def begin_frame(self, backdrop: QImage, pixels: QSize) -> None:
        """The backdrop fills the view. Text drawn this way is in every kind of screenshot."""
        self.pixels = pixels
        self._buffer.release()
        device = QOpenGLPaintDevice(pixels)
        device.setPaintFlipped(True)
        with QPainter(device) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Source)
            painter.drawImage(QRect(QPoint(), pixels), backdrop)
        self.gl.glBlendFuncSeparate(constants.SRC_ALPHA, constants.ONE_MINUS_SRC_ALPHA, constants.ZERO, constants.ONE)
        self.gl.glDepthFunc(constants.LEQUAL)
        self.gl.glDepthMask(True)
        self.gl.glClear(constants.DEPTH_BUFFER_BIT)
        if self.core:
            self._arrays.bind()
            self.gl.glEnable(constants.VERTEX_PROGRAM_POINT_SIZE)
        elif not self.embedded:
            for feature in (constants.VERTEX_PROGRAM_POINT_SIZE, constants.POINT_SPRITE, constants.LINE_SMOOTH):
                self.gl.glEnable(feature)


class Points(Item):
    source = shaders.POINTS

    def __init__(self, solid: bool = False) -> None:
        """Solid points hide what is behind them. `shading` is the strength of their shading: 0 gives flat discs."""
        super().__init__()
        self.size, self.shading, self.background = 10.0, 0.0, QColor()
        self.styles: Floats | None = None
        """For each point, red, green, blue and a `Shape`. Without them, all are balls of `colour`."""
        self._solid = solid

    def _data(self) -> bytes:
        return super()._data() + (b"" if self.styles is None else self.styles.astype(np.float32, copy=False).tobytes())

    def _draw(self, ratio: float) -> None:
        self._layer(self._solid, self._solid)
        self._set(size=self.size * ratio, background=self.background, shading=self.shading)
        if self.styles is None:
            self._gl.glVertexAttrib4f(1, self.colour.redF(), self.colour.greenF(), self.colour.blueF(), Shape.BALL)
        else:
            self._program.setAttributeBuffer(1, constants.FLOAT, self.places.nbytes, 4)
            self._program.enableAttributeArray(1)
        self._gl.glDrawArrays(constants.POINTS, 0, len(self.places))
        self._program.disableAttributeArray(1)


class Clipped(Item):
    """Something that is cut off at the box's floor and ceiling, and leaves a trace there of what is beyond."""

    mode: ClassVar[int]

    def __init__(self) -> None:
        super().__init__()
        self.trace = 0.0
        """The opacity of the trace."""

    def set_places(self, places: Floats) -> None:
        """Heights far outside the box shrink in proportion. Cutting each off alone would bend a steep plane."""
        super().set_places(places)
        sizes = np.abs(places[:, 2])
        if (highest := np.max(sizes, initial=0, where=np.isfinite(sizes))) > _BEYOND:
            limits = (sizes * min(1, _HIGHEST / highest)).clip(_BEYOND, _HIGHEST)
            self.places[:, 2] = places[:, 2].clip(-limits, limits)

    def _draw_clipped(self) -> None:
        heights = self.places[:, 2]
        low, high = heights.min(), heights.max()
        if low <= 1 and high >= -1:
            self._set(flatten=0.0)
            self._gl.glDrawArrays(self.mode, 0, len(heights))
        for flatten, beyond in ((-1.0, low < -1), (1.0, high > 1)):
            if beyond and self.trace:
                self._set(flatten=flatten, colour=faint(self.colour.name(), self.trace))
                self._gl.glDrawArrays(self.mode, 0, len(heights))


class Lines(Clipped):
    """Separate segments, one for each pair of places."""

    source, mode = shaders.LINES, constants.LINES

    def __init__(self, width: float, dashes: float = 0.0) -> None:
        super().__init__()
        self.width, self._dashes = width, dashes
        self.on_top = False

    def _source(self) -> shaders.Source:
        return shaders.CORE_LINES if self._programs.core and self.mode == constants.LINES else self.source

    def _draw(self, ratio: float) -> None:
        self._layer(not self.on_top)
        if self._programs.core:
            pixels = self._programs.pixels
            self._set(width=self.width * ratio, pixels=QVector2D(pixels.width(), pixels.height()))
        else:
            self._gl.glLineWidth(self.width * ratio)
        self._set(dashes=self._dashes)
        self._draw_clipped()


class Triangles(Lines):
    """Plain triangles of one colour."""

    mode = constants.TRIANGLES

    def __init__(self) -> None:
        super().__init__(1.0)


class Surface(Clipped):
    """Translucent gridded triangles. A surface writes no depth, so it tints what is behind it and hides nothing."""

    source, mode = shaders.SURFACE, constants.TRIANGLES

    def _draw(self, ratio: float) -> None:
        self._layer(True)
        self._set(pixel=ratio)
        self._draw_clipped()
