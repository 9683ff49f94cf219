"""The things that OpenGL draws. Each is given places in the box, which float32 holds well whatever the units."""

from __future__ import annotations

from enum import IntEnum
from typing import Any, ClassVar

import numpy as np
from OpenGL import GL
from pyqtgraph.opengl.GLGraphicsItem import GLGraphicsItem
from PySide6.QtGui import QColor, QImage, QMatrix4x4
from PySide6.QtOpenGL import QOpenGLBuffer, QOpenGLShader, QOpenGLShaderProgram

from engine.arrays import Floats
from gui.scene import shaders
from gui.theme import faint

_BEYOND = 3.0
"""Heights are cut off here, well outside the box, so that a diverging surface stays drawable."""


class Shape(IntEnum):
    BALL = 0
    RING = 1
    DIAMOND = 2
    SQUARE = 3
    FRAME = 4


class Item(GLGraphicsItem):
    source: ClassVar[tuple[str, str]]

    def __init__(self) -> None:
        super().__init__()
        self.places = np.empty((0, 3), np.float32)
        self.colour = QColor()

    def set_places(self, places: Floats) -> None:
        self.places = places.clip(-_BEYOND, _BEYOND).astype(np.float32, order="C")

    def paint(self) -> None:
        view = self.view()
        self.draw(view.programs, view.currentProjection(), view.devicePixelRatioF())

    def draw(self, programs: Programs, matrix: QMatrix4x4, ratio: float) -> None:
        if not len(self.places):
            return
        self._programs, data = programs, self._data()
        self._program, buffer = programs.use(self.source)
        buffer.allocate(data, len(data))
        self._program.setAttributeBuffer(0, GL.GL_FLOAT, 0, 3)
        self._program.enableAttributeArray(0)
        self._set(matrix=matrix, colour=self.colour)
        self._draw(ratio)

    def _data(self) -> bytes:
        return self.places.tobytes()

    def _set(self, **uniforms: Any) -> None:
        program = self._program
        for name, value in uniforms.items():
            setter = program.setUniformValue1f if isinstance(value, float) else program.setUniformValue
            setter(program.uniformLocation(name), value)

    def _draw(self, ratio: float) -> None:
        raise NotImplementedError


class Programs:
    """One OpenGL context's shader programs, each compiled when first needed, and the buffer that feeds them."""

    def __init__(self, embedded: bool) -> None:
        self.embedded = embedded
        self.texture = GL.glGenTextures(1)
        self.uploaded: QImage | None = None
        self._programs: dict[tuple[str, str], QOpenGLShaderProgram] = {}
        self._buffer = QOpenGLBuffer()
        self._buffer.setUsagePattern(QOpenGLBuffer.UsagePattern.StreamDraw)
        self._buffer.create()

    def use(self, source: tuple[str, str]) -> tuple[QOpenGLShaderProgram, QOpenGLBuffer]:
        if source not in self._programs:
            program = self._programs[source] = QOpenGLShaderProgram()
            header = shaders.EMBEDDED if self.embedded else shaders.DESKTOP
            program.addShaderFromSourceCode(QOpenGLShader.ShaderTypeBit.Vertex, header + source[0])
            program.addShaderFromSourceCode(QOpenGLShader.ShaderTypeBit.Fragment, header + source[1])
            program.bindAttributeLocation("place", 0)
            program.bindAttributeLocation("style", 1)
            program.link()
        self._programs[source].bind()
        self._buffer.bind()
        return self._programs[source], self._buffer

    def begin_frame(self) -> None:
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        GL.glDepthFunc(GL.GL_LEQUAL)
        GL.glDepthMask(True)
        if not self.embedded:
            for feature in (GL.GL_VERTEX_PROGRAM_POINT_SIZE, GL.GL_POINT_SPRITE, GL.GL_LINE_SMOOTH):
                GL.glEnable(feature)


def _layer(tested: bool, solid: bool = False) -> None:
    GL.glEnable(GL.GL_BLEND)
    (GL.glEnable if tested else GL.glDisable)(GL.GL_DEPTH_TEST)
    GL.glDepthMask(solid)


class Image(Item):
    """A picture that fills the view. Text drawn this way is in every kind of screenshot."""

    source = shaders.IMAGE

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.set_places(np.array([[-1.0, -1, 0], [3, -1, 0], [-1, 3, 0]]))

    def _draw(self, ratio: float) -> None:
        programs, image, flat = self._programs, self.image, GL.GL_TEXTURE_2D
        GL.glDisable(GL.GL_BLEND)
        GL.glDisable(GL.GL_DEPTH_TEST)
        GL.glBindTexture(flat, programs.texture)
        if programs.uploaded is not image:
            programs.uploaded = image
            for name in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
                GL.glTexParameteri(flat, name, GL.GL_NEAREST)
            for name in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
                GL.glTexParameteri(flat, name, GL.GL_CLAMP_TO_EDGE)
            pixels = np.frombuffer(image.constBits(), np.uint8).data
            GL.glTexImage2D(flat, 0, GL.GL_RGBA, *image.size().toTuple(), 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels)
        GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)


class Points(Item):
    source = shaders.POINTS

    def __init__(self, solid: bool = False) -> None:
        """Solid points hide what is behind them. Without relief they are plain discs."""
        super().__init__()
        self.size, self.relief, self.background = 10.0, 0.0, QColor()
        self.styles: Floats | None = None
        """For each point, red, green, blue and a `Shape`. Without them, all are balls of `colour`."""
        self._solid = solid

    def _data(self) -> bytes:
        return super()._data() + (b"" if self.styles is None else self.styles.astype(np.float32, copy=False).tobytes())

    def _draw(self, ratio: float) -> None:
        _layer(self._solid, self._solid)
        self._set(size=self.size * ratio, background=self.background, relief=self.relief)
        if self.styles is None:
            GL.glVertexAttrib4f(1, self.colour.redF(), self.colour.greenF(), self.colour.blueF(), Shape.BALL)
        else:
            self._program.setAttributeBuffer(1, GL.GL_FLOAT, self.places.nbytes, 4)
            self._program.enableAttributeArray(1)
        GL.glDrawArrays(GL.GL_POINTS, 0, len(self.places))
        self._program.disableAttributeArray(1)


class Clipped(Item):
    """Something that is cut off at the box's floor and ceiling, and leaves a trace there of what is beyond."""

    mode: ClassVar[int]

    def __init__(self) -> None:
        super().__init__()
        self.trace = 0.0
        """The opacity of the trace."""

    def _draw_clipped(self) -> None:
        heights = self.places[:, 2]
        low, high = heights.min(), heights.max()
        if low <= 1 and high >= -1:
            self._set(press=0.0)
            GL.glDrawArrays(self.mode, 0, len(heights))
        for press, beyond in ((-1.0, low < -1), (1.0, high > 1)):
            if beyond and self.trace:
                self._set(press=press, colour=faint(self.colour.name(), self.trace))
                GL.glDrawArrays(self.mode, 0, len(heights))


class Lines(Clipped):
    """Separate segments, one for each pair of places."""

    source, mode = shaders.LINES, GL.GL_LINES

    def __init__(self, width: float, dashes: float = 0.0) -> None:
        super().__init__()
        self.width, self._dashes = width, dashes
        self.on_top = False

    def _draw(self, ratio: float) -> None:
        _layer(not self.on_top)
        GL.glLineWidth(self.width * ratio)
        self._set(dashes=self._dashes)
        self._draw_clipped()


class Veil(Lines):
    """Plain triangles of one colour."""

    mode = GL.GL_TRIANGLES

    def __init__(self) -> None:
        super().__init__(1.0)


class Sheet(Clipped):
    """Translucent gridded triangles. A sheet writes no depth, so it tints what is behind it and hides nothing."""

    source, mode = shaders.SHEET, GL.GL_TRIANGLES

    def _draw(self, ratio: float) -> None:
        _layer(True)
        self._set(pixel=ratio)
        self._draw_clipped()
