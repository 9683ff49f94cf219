"""A NumPy or Octave script that repeats the fit and the descent from the rows, in textbook form.

It is put together once, in a subset of Python, and respelt for Octave.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from math import inf
from pathlib import Path
from typing import Literal

import numpy as np

from engine.analysis.analysis import Analysis
from engine.atomic_write import replacing
from engine.descent.run import Run
from engine.model.encoding import Term
from engine.problems import Refusal
from engine.progress import checkpoint
from engine.text.result_table import printable
from engine.text.translation import _

Dialect = Literal["numpy", "octave"]

_MOST_CELLS = 2_000_000
_UPDATES = {
    "momentum": ["v = beta * v - rate * slope(theta)", "theta = theta + v"],
    "nesterov": [
        "ahead = theta + beta * v",
        "v = shrink(ahead - rate * slope(ahead), rate) - theta",
        "theta = theta + v",
    ],
    "adam": [
        "v = 0.9 * v + 0.1 * slope(theta)",
        "s = 0.999 * s + 0.001 * slope(theta) ** 2",
        "theta = theta - rate * v / (1 - 0.9**k) / (np.sqrt(s / (1 - 0.999**k)) + 1e-8)",
    ],
    "conjugate": [
        "g = slope(theta)",
        "v = np.sum(g * bend(v)) / max(np.sum(v * bend(v)), 1e-300) * v - g",
        "theta = theta - np.sum(g * v) / max(np.sum(v * bend(v)), 1e-300) * v",
    ],
}
_PLAIN = ["theta = shrink(theta - rate * slope(theta), rate)"]
_TO_OCTAVE = [
    (r"np\.linalg\.lstsq\((\w+), (\w+)\)\[0\]", r"\1 \\ \2"),
    (r"np\.linalg\.solve\((.+), (\w+)\)", r"(\1) \\ \2"),
    (r"np\.(zeros|ones)\((\w+)\)", r"\1(\2, 1)"),
    (r"np\.maximum", "max"),
    (r"np\.", ""),
    (r"\[:, None\]", ""),
    (r"\[None, :\]", "'"),
    (r"\.T\b", "'"),
    (r"(\w+) = lambda (.*?): ", r"\1 = §(\2) "),
    (r"\*\*", ".^"),
    (r" ([*/]) ", r" .\1 "),
    (r" @ ", " * "),
    ("§", "@"),
]


def write_script(analysis: Analysis, run: Run | None, path: Path) -> None:
    """For Octave if the name ends in .m."""
    text = script(analysis, run, "octave" if path.suffix.lower() == ".m" else "numpy")
    with replacing(path) as file:
        file.write(text.encode())


def script(analysis: Analysis, run: Run | None, dialect: Dialect) -> str:
    if analysis.fit.count * (len(analysis.design.inputs) + 1) > _MOST_CELLS:
        message = _("A script carries its data, up to {count:,} cells. Export the table as CSV instead.")
        raise Refusal("too_long", message.format(count=_MOST_CELLS))
    writer = _Writer(analysis, dialect == "octave")
    return "\n".join([*writer.data(), *writer.exact(), *(writer.descent(run) if run else ()), ""])


class _Writer:
    """Users' text goes only into comments and the quoted `names`, so it never becomes code."""

    def __init__(self, analysis: Analysis, octave: bool) -> None:
        self.analysis, self.fit, self.octave = analysis, analysis.fit, octave
        self.terms = [analysis.design.encoding.terms[term] for term in analysis.fit.free]

    def code(self, *lines: str, indent: str = "") -> Iterator[str]:
        for line in lines:
            for pattern, replacement in _TO_OCTAVE if self.octave else ():
                line = re.sub(pattern, replacement, line)
            yield indent + line + ";" * self.octave

    def either(self, numpy: str, octave: str) -> str:
        return octave if self.octave else numpy

    def comment(self, text: str) -> str:
        return f"{self.either('#', '%')} {printable(text)}"

    def vector(self, items: Sequence[object]) -> str:
        return self.either("np.array([{}])", "[{}]'").format(", ".join(map(str, items)))

    def loop(self, count: int, body: list[str]) -> Iterator[str]:
        yield self.either(f"for k in range(1, {count} + 1):", f"for k = 1:{count}")
        yield from body
        yield from ["end"] * self.octave

    def report(self, title: str, variable: str) -> Iterator[str]:
        yield self.either(f"print({title!r})", f"disp('{title}')")
        yield self.either(
            f"for name, value in zip(names, {variable}):\n    print(f'{{value:24.16g}}  {{name}}')",
            f"for j = 1:numel(names)\n    printf('%24.16g  %s\\n', {variable}(j), names{{j}});\nend",
        )

    def data(self) -> Iterator[str]:
        analysis, design = self.analysis, self.analysis.design
        yield self.comment(_("Written by Planefit. It repeats the exact fit and the descent."))
        yield self.either("import numpy as np\n", "")
        block, names = design.block(design.rows), [source.name for source in design.encoding.inputs]
        for index, source in enumerate(design.encoding.inputs):
            levels = ", ".join(f"{k} = {level}" for k, level in enumerate(source.levels))
            yield self.comment(f"x{index + 1}: {names[index]}" + (f" ({levels})" if levels else ""))
        yield self.comment(f"y: {analysis.target.name}")
        columns = {f"x{index + 1}": values for index, values in enumerate(block.inputs)} | {"y": block.target}
        columns |= {} if block.weights is None else {"w": block.weights}
        yield self.either("data = np.array([", "data = [")
        row_form = self.either("    [{}],", "    {}")
        for done, row in enumerate(np.column_stack(list(columns.values()))):
            checkpoint(done / len(block))
            yield row_form.format(", ".join(map(repr, row.tolist())))
        yield self.either("])", "];")
        for index, name in enumerate(columns):
            yield self.either(f"{name} = data[:, {index}]", f"{name} = data(:, {index + 1});")
        yield self.either("m = len(y)", "m = numel(y);")
        yield from self.code("w = np.ones(m)" if block.weights is None else "w = w / np.sum(w) * m")
        texts = [printable(term.name) for term in self.terms]
        quoted = ", ".join("'{}'".format(text.replace("'", "''")) for text in texts)
        yield self.either(f"names = {texts!r}", f"names = {{{quoted}}};")
        products = ", ".join(map(self.product, self.terms))
        yield from self.code(self.either(f"X = np.column_stack([{products}])", f"X = horzcat({products})"))

    def product(self, term: Term) -> str:
        parts = []
        for factor in term.factors:
            source, base = self.analysis.design.encoding.inputs[factor.input], f"x{factor.input + 1}"
            base = f"np.log({base})" if source.log else base
            base = f"({base} - {source.origin!r})" if source.origin else base
            parts.append(
                f"1.0 * ({base} == {factor.level})"
                if factor.level is not None
                else base + f"**{factor.power}" * (factor.power > 1)
            )
        return " * ".join(parts) or "np.ones(m)"

    def exact(self) -> Iterator[str]:
        fit = self.fit
        yield "\n" + self.comment(_("The exact answer, worked out on standardised terms."))
        yield f"is_feature = {self.vector([int(bool(term.factors)) for term in self.terms])}" + ";" * self.octave
        yield from self.code(
            "means = X.T @ w / m" + (" * is_feature" if fit.intercept else " * 0"),
            "sds = np.sqrt(((X - means[None, :]) ** 2).T @ w / m)",
            "S = (X - means[None, :]) / sds[None, :] * np.sqrt(w / m)[:, None]",
            "t = y * np.sqrt(w / m)",
            *(
                f"{kind} = {float(fit.strength if fit.penalty == kind else 0)!r} * is_feature"
                for kind in ("ridge", "lasso")
            ),
        )
        if fit.penalty == "lasso":
            yield from self.code("b = 0 * means", "H = S.T @ S", "pull = S.T @ t")
            inner = self.either(
                "    for j in range(len(b)):\n        c = pull[j] - H[j] @ b + b[j]\n"
                "        b[j] = np.sign(c) * max(abs(c) - lasso[j], 0)",
                "    for j = 1:numel(b)\n        c = pull(j) - H(j, :) * b + b(j);\n"
                "        b(j) = sign(c) * max(abs(c) - lasso(j), 0);\n    end",
            )
            settled = self.either("    if np.max(np.abs(b - before)) <= 1e-14 * np.max(np.abs(b)):\n        break",
                                  "    if max(abs(b - before)) <= 1e-14 * max(abs(b)), break; end")  # fmt: skip
            yield from self.loop(10**6, [*self.code("before = 1 * b", indent="    "), inner, settled])
        elif fit.penalty == "ridge":
            yield from self.code("pull = S.T @ t", "b = np.linalg.solve(S.T @ S + np.diag(ridge), pull)")
        else:
            yield from self.code("b = np.linalg.lstsq(S, t)[0]")
        yield from self.code("exact = b / sds - (1 - is_feature) * np.sum(b / sds * means)")
        yield from self.report("exact", "exact")

    def descent(self, run: Run) -> Iterator[str]:
        setup, objective = run.setup, run.objective
        yield "\n" + self.comment(
            _("Descent: {settings}").format(settings=f"{setup.settings.method}, {setup.settings.scaling}")
        )
        for name, values in {"centres": objective.centres, "scales": objective.scales, "theta": setup.start}.items():
            yield f"{name} = {self.vector(values.tolist())}" + ";" * self.octave
        yield from self.code(
            "Z = (X - centres[None, :]) / scales[None, :]",
            "ridge = ridge * (sds / scales) ** 2",
            "lasso = lasso * sds / scales",
            "bend = lambda d: Z.T @ (w * (Z @ d)) / m + ridge * d",
            "slope = lambda at: Z.T @ (w * (Z @ at - y)) / m + ridge * at",
            "shrink = lambda at, rate: np.sign(at) * np.maximum(np.abs(at) - rate * lasso, 0)",
            f"alpha = {setup.alpha if setup.method.default_alpha else 0!r}",
            f"beta = {setup.beta!r}",
            "v = 0 * theta",
            "s = 0 * theta",
        )
        decay = "" if setup.half_life == inf else f" / (1 + (k - 1) / {setup.half_life!r})"
        lines = list(self.code("rate = alpha" + decay, indent="    "))
        if setup.batches:
            if self.octave:
                yield self.comment(_("Octave shuffles the rows in its own way, so the path differs a little."))
            lines += self.sampling(setup.rows, setup.steps_per_pass, setup.settings.seed)
        yield from self.loop(
            run.step, lines + list(self.code(*_UPDATES.get(setup.settings.method, _PLAIN), indent="    "))
        )
        yield from self.code("descent = theta / scales - (1 - is_feature) * np.sum(theta / scales * centres)")
        yield from self.report("descent", "descent")

    def sampling(self, size: int, per_epoch: int, seed: int) -> list[str]:
        numpy = f"""epoch, place = divmod(k - 1, {per_epoch})
if place == 0:
    order = np.random.default_rng([{seed}, epoch]).permutation(m)
r = order[place * {size} : (place + 1) * {size}]
slope = lambda at: (Z[r].T @ (w[r] * (Z[r] @ at - y[r])) + len(r) * ridge * at) / {size}"""
        octave = f"""place = mod(k - 1, {per_epoch});
if place == 0, order = randperm(m); end
r = order(place * {size} + 1 : min((place + 1) * {size}, m));
slope = @(at) (Z(r, :)' * (w(r) .* (Z(r, :) * at - y(r))) + numel(r) * ridge .* at) / {size};"""
        return ["    " + line for line in self.either(numpy, octave).splitlines()]
