"""The items' programs, in the GLSL that OpenGL 2.1 and OpenGL ES 2 share. Macros adapt it to a core profile.

They smooth their own edges, since multisampling would cost software OpenGL several times the frame time.
"""

Source = tuple[str, ...]
"""A vertex shader, a fragment shader and perhaps a geometry shader; or the headers that go before them."""

_RESULT = "#define result gl_FragColor\n"
_ES = "#version 100\n#extension GL_OES_standard_derivatives : enable\nprecision highp float;\n"
DESKTOP = ("#version 120\n", "#version 120\n" + _RESULT)
EMBEDDED = (_ES, _ES + _RESULT)
CORE = (
    "#version 150\n#define attribute in\n#define varying out\n",
    "#version 150\n#define varying in\nout vec4 result;\n",
    "#version 150\n",
)

# Nearer points are larger and stronger. They are drawn a little nearer than they are, to stand clear of a surface
# that passes through them. A style is a colour and then one of the shapes of `items.Shape`.
POINTS = (
    """
    uniform mat4 matrix;
    uniform float size;
    attribute vec3 place;
    attribute vec4 style;
    varying vec4 appearance;
    varying float diameter, haze;
    void main() {
        appearance = style;
        gl_Position = matrix * vec4(place, 1.0);
        diameter = (size + (abs(style.a - 2.0) < 0.5 ? 4.0 : 0.0)) / pow(gl_Position.w, 1.8);
        haze = clamp((gl_Position.w - 1.0) * 3.5, 0.0, 0.3);
        gl_Position.z -= abs(place.z) < 2.99 ? 0.006 : 9.0;
        gl_PointSize = diameter + 1.0;
    }""",
    """
    uniform vec4 colour, background;
    uniform float shading;
    varying vec4 appearance;
    varying float diameter, haze;
    void main() {
        vec2 offset = (gl_PointCoord - 0.5) * (diameter + 1.0);
        vec2 away = abs(offset);
        float reach = appearance.a < 1.5 ? length(offset)
            : appearance.a < 2.5 ? away.x + away.y : max(away.x, away.y);
        float inside = diameter / 2.0 - reach;
        if (inside < -0.4) discard;
        float shine = max(0.0, 1.0 - length(offset / diameter + vec2(0.16, -0.16)) * 2.6);
        vec3 body = mix(appearance.rgb, vec3(1.0), 0.45 * shading * shine * shine);
        float rim = 0.85 * shading * clamp(0.5 + 0.08 * diameter - inside, 0.0, 1.0);
        if (abs(abs(appearance.a - 2.5) - 1.5) < 0.5) rim = clamp(inside - 0.5 - 0.12 * diameter, 0.0, 1.0);
        result = vec4(mix(body, background.rgb, max(haze, rim)), colour.a * min(inside + 0.5, 1.0));
    }""",
)

# With `flatten` at ±1, what lies beyond the ceiling or floor is drawn on it; at 0, what lies within the box is drawn.
_CLIPPED = """
    uniform mat4 matrix;
    uniform float flatten;
    attribute vec3 place;
    varying vec3 at;
    void main() {
        at = place;
        gl_Position = matrix * vec4(place.xy, flatten == 0.0 ? place.z : flatten, 1.0);
    }"""
_KEPT = """
    uniform vec4 colour;
    uniform float flatten;
    varying vec3 at;
    float room() { return flatten == 0.0 ? 1.001 - abs(at.z) : at.z * flatten - 1.0; }
    """

_DASHED = """
    uniform float dashes;
    void main() {
        if (room() < 0.0 || fract((at.x + at.y + 2.0) * dashes) > 0.6) discard;
        result = vec4(colour.rgb, colour.a * COVERAGE);
    }"""

LINES = (_CLIPPED, "#define COVERAGE 1.0\n" + _KEPT + _DASHED)

# A core profile need not draw lines wider than a pixel, so there each segment becomes a strip with soft edges.
CORE_LINES = (
    "#define at ends\n" + _CLIPPED,
    """
    #define COVERAGE clamp(0.5 * width + 0.5 - abs(across), 0.0, 1.0)
    uniform float width;
    noperspective in float across;
    """
    + _KEPT
    + _DASHED,
    """
    layout(lines) in;
    layout(triangle_strip, max_vertices = 4) out;
    uniform float width;
    uniform vec2 pixels;
    in vec3 ends[];
    out vec3 at;
    noperspective out float across;
    void main() {
        vec4 from = gl_in[0].gl_Position, to = gl_in[1].gl_Position;
        vec2 along = (to.xy / to.w - from.xy / from.w) * pixels;
        if (length(along) < 1e-4) return;
        vec2 sideways = normalize(vec2(-along.y, along.x)) * 2.0 / pixels;
        for (int corner = 0; corner < 4; corner++) {
            vec4 end = corner < 2 ? from : to;
            at = corner < 2 ? ends[0] : ends[1];
            across = (corner % 2 == 0 ? 0.5 : -0.5) * (width + 1.0);
            gl_Position = end + vec4(sideways * across * end.w, 0.0, 0.0);
            EmitVertex();
        }
    }""",
)

SURFACE = (
    _CLIPPED,
    _KEPT
    + """
    uniform float pixel;
    void main() {
        vec2 cell = at.xy * 5.0;
        vec2 away = abs(fract(cell + 0.5) - 0.5) / (fwidth(cell) * pixel + 1e-6);
        float grid = 1.0 - min(min(away.x, away.y), 1.0);
        float edge = room() / (fwidth(at.z) * pixel + 1e-6);
        float cut = flatten == 0.0 ? 1.0 - clamp(edge - 1.0, 0.0, 1.0) : 0.0;
        float opacity = max(0.2 + 0.06 * clamp(at.z, -1.0, 1.0) + 0.4 * grid, 0.8 * cut);
        result = vec4(colour.rgb, colour.a * opacity * clamp(edge, 0.0, 1.0));
    }""",
)
