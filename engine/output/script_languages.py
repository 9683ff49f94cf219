"""The text of an exported script, in NumPy and in Octave. `script.py` fills in each `$name` and joins the pieces."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import ClassVar

from engine.model.terms.basis import Level


class _Script:
    """What NumPy and Octave write alike in a term."""

    least: ClassVar[str]
    greatest: ClassVar[str]

    def minus(self, x: str, number: float) -> str:
        return f"({x} - {number!r})"

    def clip(self, x: str, low: float, high: float) -> str:
        x = x if low == -inf else f"{self.greatest}({x}, {low!r})"
        return x if high == inf else f"{self.least}({x}, {high!r})"

    def weighted_sum(self, constant: float, terms: Sequence[tuple[float, str]]) -> str:
        return "({})".format(" + ".join([repr(constant), *(f"{weight!r} * {x}" for weight, x in terms)]))

    def filled(self, x: str, number: float) -> str:
        return x


class NumPy(_Script):
    """Its methods make it a `Notation` for terms."""

    comment, message = "# $text", "print($text, file=sys.stderr)"
    imports = """import sys

import numpy as np

if hasattr(sys.stdout, 'reconfigure'):  # On Windows, redirected output cannot hold every sign in a name.
    sys.stdout.reconfigure(errors='backslashreplace')
"""
    data_start, data_row, data_end = "data = np.array([", "    [{}],", "])"
    column = "$name = data[:, $from_0]"
    vector = "$name = np.array([$items])"
    ones, times = "np.ones(m)", " * "
    first_term = "X[:, :1]"
    least, greatest = "np.minimum", "np.maximum"
    scaled_weights = "w / np.sum(w) * m"
    design = """\
m = len(y)
w = $weights
names = [$names]
X = np.column_stack([$terms])"""
    standardise = """\
means = X.T @ w / m * $centred
sds = np.sqrt(((X - means[None, :]) ** 2).T @ w / m)
S = (X - means[None, :]) / sds[None, :] * np.sqrt(w / m)[:, None]
t = y * np.sqrt(w / m)
ridge = $ridge * is_feature
lasso = $lasso * is_feature"""
    assignment = "$name = $value"
    means: ClassVar = {"identity": "{}", "log": "np.exp({})", "logit": "1 / (1 + np.exp(-({})))"}
    linear_predictor = "X @ exact"
    newton = """\
eta = $start
for newton in range(100):
    mu = $mean
    variance = np.maximum($variance, 1e-300)
    S = (X - means[None, :]) / sds[None, :] * np.sqrt(w * variance / m)[:, None]
    t = (eta - offset + (y - mu) / variance) * np.sqrt(w * variance / m)
$solve
    change = (X - means[None, :]) @ (b / sds) + offset - eta
    eta = eta + change
    if np.max(np.abs(change)) < 1e-9:
        break"""
    solve: ClassVar = {
        "none": "b = np.linalg.lstsq(S, t)[0]",
        "ridge": """\
pull = S.T @ t
b = np.linalg.solve(S.T @ S + np.diag(ridge), pull)""",
        "lasso": """\
b = 0 * means
H = S.T @ S
pull = S.T @ t
for k in range(1, 1000000 + 1):
    before = 1 * b
    for j in range(len(b)):
        c = pull[j] - H[j] @ b + H[j, j] * b[j]
        b[j] = np.sign(c) * max(abs(c) - lasso[j], 0) / H[j, j]
    if np.max(np.abs(b - before)) <= 1e-14 * np.max(np.abs(b)):
        break""",
    }
    report = """\
$result = $scaled / $scales - (1 - is_feature) * np.sum($scaled / $scales * $centres)
print('$result')
for name, value in zip(names, $result):
    print(f'{value:24.16g}  {name}')"""
    objective = """\
Z = (X - ${ones}centres[None, :]) / scales[None, :]
ridge = ridge * (sds / scales) ** 2
lasso = lasso * sds / scales
mean_of = lambda eta: $mean
variance_of = lambda mu: $variance
predict = lambda at: mean_of(Z @ at + offset)
bend = lambda at, d: Z.T @ (w * variance_of(predict(at)) * (Z @ d)) / m + ridge * d
slope = lambda at: Z.T @ (w * (predict(at) - y)) / m + ridge * at
shrink = lambda at, rate: np.sign(at) * np.maximum(np.abs(at) - rate * lasso, 0)
alpha = $alpha
beta = $beta
v = 0 * theta
s = 0 * theta"""
    loop = """\
for k in range(1, $steps + 1):
$body"""
    fixed_rate = "rate = alpha"
    decaying_rate = "rate = alpha / (1 + (k - 1) / $half_life)"
    batch = """\
epoch, place = divmod(k - 1, $per_epoch)
if place == 0:
    order = np.random.default_rng([$seed, epoch]).permutation(m)
r = order[place * $size : (place + 1) * $size]
slope = lambda at: (Z[r].T @ (w[r] * (mean_of(Z[r] @ at + offset[r]) - y[r])) + len(r) * ridge * at) / $size"""
    cut_rate = """\
reach = np.max(np.abs(Z), axis=0)
beta = $beta / max(1, $beta * reach @ np.abs(v))
rate = rate / max(1, rate * reach @ np.abs(slope($at)))"""
    line_search = """\
g = slope(theta)
v = np.sum(g * bend(theta, v)) / max(np.sum(v * bend(theta, v)), 1e-300) * v - g
longest = 1 / max(np.max(np.abs(Z @ v)), 1e-300)
along = 0
for search in range($searches):
    at = theta + along * v
    move = np.clip(-np.sum(slope(at) * v) / max(np.sum(v * bend(at, v)), 1e-300), -longest, longest)
    along = along + move
    if abs(move) <= $tolerance * abs(along):
        break
theta = theta + along * v"""
    plain_update = "theta = shrink(theta - rate * slope(theta), rate)"
    updates: ClassVar = {
        "momentum": """\
v = beta * v - rate * slope(theta)
theta = theta + v""",
        "nesterov": """\
ahead = theta + beta * v
v = shrink(ahead - rate * slope(ahead), rate) - theta
theta = theta + v""",
        "adam": """\
v = 0.9 * v + 0.1 * slope(theta)
s = 0.999 * s + 0.001 * slope(theta) ** 2
theta = theta - rate * v / (1 - 0.9**k) / (np.sqrt(s / (1 - 0.999**k)) + 1e-8)""",
        "conjugate": """\
g = slope(theta)
v = np.sum(g * bend(theta, v)) / max(np.sum(v * bend(theta, v)), 1e-300) * v - g
theta = theta - np.sum(g * v) / max(np.sum(v * bend(theta, v)), 1e-300) * v""",
    }

    def strings(self, texts: Iterable[str]) -> str:
        return ", ".join(map(repr, texts))

    def log(self, x: str) -> str:
        return f"np.log({x})"

    def power(self, x: str, exponent: int) -> str:
        return f"{x}**{exponent}"

    def is_level(self, x: str, index: int, level: Level) -> str:
        return f"1.0 * ({x} == {index})"


class Octave(_Script):
    """The same pieces as `NumPy` has."""

    comment, message = "% $text", "fdisp(stderr, $text);"
    imports = ""
    data_start, data_row, data_end = "data = [", "    {}", "];"
    column = "$name = data(:, $from_1);"
    vector = "$name = [$items]';"
    ones, times = "ones(m, 1)", " .* "
    first_term = "X(:, 1)"
    least, greatest = "min", "max"
    scaled_weights = "w ./ sum(w) .* m"
    design = """\
m = numel(y);
w = $weights;
names = {$names};
X = horzcat($terms);"""
    standardise = """\
means = X' * w ./ m .* $centred;
sds = sqrt(((X - means') .^ 2)' * w ./ m);
S = (X - means') ./ sds' .* sqrt(w ./ m);
t = y .* sqrt(w ./ m);
ridge = $ridge .* is_feature;
lasso = $lasso .* is_feature;"""
    assignment = "$name = $value;"
    means: ClassVar = {"identity": "{}", "log": "exp({})", "logit": "1 ./ (1 + exp(-({})))"}
    linear_predictor = "X * exact"
    newton = """\
eta = $start;
for newton = 1:100
    mu = $mean;
    variance = max($variance, 1e-300);
    S = (X - means') ./ sds' .* sqrt(w .* variance ./ m);
    t = (eta - offset + (y - mu) ./ variance) .* sqrt(w .* variance ./ m);
$solve
    change = (X - means') * (b ./ sds) + offset - eta;
    eta = eta + change;
    if max(abs(change)) < 1e-9, break; end
end"""
    solve: ClassVar = {
        "none": "b = S \\ t;",
        "ridge": """\
pull = S' * t;
b = (S' * S + diag(ridge)) \\ pull;""",
        "lasso": """\
b = 0 .* means;
H = S' * S;
pull = S' * t;
for k = 1:1000000
    before = 1 .* b;
    for j = 1:numel(b)
        c = pull(j) - H(j, :) * b + H(j, j) * b(j);
        b(j) = sign(c) * max(abs(c) - lasso(j), 0) / H(j, j);
    end
    if max(abs(b - before)) <= 1e-14 * max(abs(b)), break; end
end""",
    }
    report = """\
$result = $scaled ./ $scales - (1 - is_feature) .* sum($scaled ./ $scales .* $centres);
disp('$result')
for j = 1:numel(names)
    printf('%24.16g  %s\\n', $result(j), names{j});
end"""
    objective = """\
Z = (X - ${ones}centres') ./ scales';
ridge = ridge .* (sds ./ scales) .^ 2;
lasso = lasso .* sds ./ scales;
mean_of = @(eta) $mean;
variance_of = @(mu) $variance;
predict = @(at) mean_of(Z * at + offset);
bend = @(at, d) Z' * (w .* variance_of(predict(at)) .* (Z * d)) ./ m + ridge .* d;
slope = @(at) Z' * (w .* (predict(at) - y)) ./ m + ridge .* at;
shrink = @(at, rate) sign(at) .* max(abs(at) - rate .* lasso, 0);
alpha = $alpha;
beta = $beta;
v = 0 .* theta;
s = 0 .* theta;"""
    loop = """\
for k = 1:$steps
$body
end"""
    fixed_rate = "rate = alpha;"
    decaying_rate = "rate = alpha ./ (1 + (k - 1) ./ $half_life);"
    batch = """\
place = mod(k - 1, $per_epoch);
if place == 0, order = randperm(m); end
r = order(place * $size + 1 : min((place + 1) * $size, m));
slope = @(at) (Z(r, :)' * (w(r) .* (mean_of(Z(r, :) * at + offset(r)) - y(r))) + numel(r) * ridge .* at) / $size;"""
    cut_rate = """\
reach = max(abs(Z), [], 1);
beta = $beta ./ max(1, $beta .* reach * abs(v));
rate = rate ./ max(1, rate .* reach * abs(slope($at)));"""
    line_search = """\
g = slope(theta);
v = sum(g .* bend(theta, v)) ./ max(sum(v .* bend(theta, v)), 1e-300) .* v - g;
longest = 1 ./ max(max(abs(Z * v)), 1e-300);
along = 0;
for search = 1:$searches
    at = theta + along .* v;
    move = max(-longest, min(longest, -sum(slope(at) .* v) ./ max(sum(v .* bend(at, v)), 1e-300)));
    along = along + move;
    if abs(move) <= $tolerance .* abs(along), break; end
end
theta = theta + along .* v;"""
    plain_update = "theta = shrink(theta - rate .* slope(theta), rate);"
    updates: ClassVar = {
        "momentum": """\
v = beta .* v - rate .* slope(theta);
theta = theta + v;""",
        "nesterov": """\
ahead = theta + beta .* v;
v = shrink(ahead - rate .* slope(ahead), rate) - theta;
theta = theta + v;""",
        "adam": """\
v = 0.9 .* v + 0.1 .* slope(theta);
s = 0.999 .* s + 0.001 .* slope(theta) .^ 2;
theta = theta - rate .* v ./ (1 - 0.9.^k) ./ (sqrt(s ./ (1 - 0.999.^k)) + 1e-8);""",
        "conjugate": """\
g = slope(theta);
v = sum(g .* bend(theta, v)) ./ max(sum(v .* bend(theta, v)), 1e-300) .* v - g;
theta = theta - sum(g .* v) ./ max(sum(v .* bend(theta, v)), 1e-300) .* v;""",
    }

    def strings(self, texts: Iterable[str]) -> str:
        return ", ".join("'{}'".format(text.replace("'", "''")) for text in texts)

    def log(self, x: str) -> str:
        return f"log({x})"

    def power(self, x: str, exponent: int) -> str:
        return f"{x}.^{exponent}"

    def is_level(self, x: str, index: int, level: Level) -> str:
        return f"1.0 .* ({x} == {index})"
