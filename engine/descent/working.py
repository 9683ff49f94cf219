"""One step of descent written out with the user's numbers, as the simple HTML that Qt's labels show."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from html import escape

import numpy as np

from engine.arrays import Floats
from engine.descent.run import Run
from engine.language import _
from engine.typeset import MOST_TERMS, Typesetter, grid, heading, line, remark
from engine.wording import listing

_MOST_ROWS = 8
_PLAIN = "θ := θ − α·g", "θ{j} := {theta} − {alpha} × {g} = {result}"
_UPDATES = {
    "momentum": (
        "v := β·v − α·g, &nbsp; θ := θ + v",
        "v{j} := {beta} × {old0} − {alpha} × {g} = {new0}<br>θ{j} := {theta} + {new0} = {result}",
    ),
    "nesterov": (
        "θ := θ + β·v − α·g(θ + β·v), &nbsp; v := Δθ",
        "θ{j} := {theta} + {beta} × {old0} − {alpha} × {g} = {result}",
    ),
    "adam": (
        "u := 0.9·u + 0.1·g, &nbsp; s := 0.999·s + 0.001·g², &nbsp; θ := θ − α·û / (√ŝ + 10<sup>−8</sup>)<br>"
        "û = u / (1 − 0.9<sup>{number}</sup>), &nbsp; ŝ = s / (1 − 0.999<sup>{number}</sup>)",
        "u{j} := 0.9 × {old0} + 0.1 × {g} = {new0}<br>s{j} := 0.999 × {old1} + 0.001 × {g}² = {new1}<br>"
        "θ{j} := {theta} − {alpha} × û{j} / (√ŝ{j} + 10<sup>−8</sup>) = {result}",
    ),
    "conjugate": (
        "d := −g + (gᵀHd / dᵀHd)·d, &nbsp; θ := θ − (gᵀd / dᵀHd)·d, &nbsp; H = XᵀX / m",
        "d{j} := {new0}<br>θ{j} := {theta} + {move} = {result}",
    ),
}


def step_working(run: Run, digits: int) -> str:
    working = _Working(run, digits)
    parts = working.features, working.hypothesis, working.cost, working.derivatives, working.update, working.way_back
    with np.errstate(over="ignore", invalid="ignore"):
        return "".join(text for part in parts for text in part())


class _Working(Typesetter):
    def __init__(self, run: Run, digits: int) -> None:
        super().__init__(digits)
        self.run, self.objective, self.fit = run, run.objective, run.fit
        self.shown = range(min(len(run.theta), MOST_TERMS))
        self.more = " + …" if len(run.theta) > MOST_TERMS else ""
        self.names = [escape(self.objective.design.encoding.labels[term]) for term in self.fit.free]
        self.weighted = self.objective.design.weights is not None
        self.sum = "Σ w·" if self.weighted else "Σ "
        self.m, self.total = "Σw" if self.weighted else "m", self.fit.summary.weight

    def sub(self, index: int) -> str:
        return f"<sub>{index + (not self.fit.intercept)}</sub>"

    def features(self) -> Iterator[str]:
        yield heading(_("The scaled features"))
        for j in self.shown:
            centre, scale, text = self.objective.centres[j], self.objective.scales[j], self.names[j]
            text = f"({text} − {self.factor(centre)})" if centre else text
            text += f" / {self.number(scale)}" if scale != 1 else ""
            yield line(f"x{self.sub(j)} = {1 if self.fit.intercept and not j else text}")
        if self.more:
            yield remark(_("Only the first {count} terms are written out.").format(count=MOST_TERMS))

    def hypothesis(self) -> Iterator[str]:
        objective, design, theta = self.objective, self.objective.design, self.run.theta
        yield heading(_("The hypothesis"))
        terms = " + ".join(f"{self.factor(theta[j])}·x{self.sub(j)}" for j in self.shown)
        yield line(f"h(x) = θᵀx = {terms}{self.more}")
        rows = design.rows[:_MOST_ROWS]
        block = design.block(rows)
        scaled = (design.matrix(block)[self.fit.free].T - objective.centres) / objective.scales
        features = [j for j in self.shown if j or not self.fit.intercept][:2]
        columns = {f"x{self.sub(j)}": scaled[:, j] for j in features}
        columns |= {"h(x)": scaled @ theta, "y": block.target, "h − y": scaled @ theta - block.target}
        body = zip(map(str, rows + 1), *(map(self.number, values) for values in columns.values()), strict=True)
        yield grid([[_("row"), *columns], *body])
        if len(design.rows) > len(rows):
            yield remark(_("The first {shown} of {count:,} rows.").format(shown=len(rows), count=len(design.rows)))

    def cost(self) -> Iterator[str]:
        yield heading(_("The cost"))
        penalty = {"none": "", "ridge": " + λ/2·Σ (σθ)²", "lasso": " + λ·Σ |σθ|"}[self.fit.penalty]
        added = f" + {self.number(self.objective.penalty(self.run.theta))}" if penalty else ""
        numbers = f"{self.number(self.fit.residual_squares)} / (2 × {self.number(self.total)}){added}"
        yield line(f"J = {self.sum}(h − y)² / 2{self.m}{penalty} = {numbers} = {self.result(self.run.cost)}")
        if penalty:
            yield remark(
                _("σ is the standard deviation of the scaled feature, and λ = {strength}.").format(
                    strength=self.number(self.fit.strength)
                )
            )

    def derivatives(self) -> Iterator[str]:
        yield heading(_("The partial derivatives"))
        gradient, ridge = self.objective.gradient(self.run.theta), self.objective.ridge
        pulls = 0 * gradient if ridge is None else ridge * self.run.theta
        for j in self.shown:
            sub, extra = self.sub(j), (" + λσ²θ", f" + {self.factor(pulls[j])}") if pulls[j] else ("", "")
            numbers = f"{self.number((gradient - pulls)[j] * self.total)} / {self.number(self.total)}{extra[1]}"
            formula = f"{self.sum}(h − y)·x{sub} / {self.m}{extra[0]}"
            yield line(f"g{sub} = ∂J/∂θ{sub} = {formula} = {numbers} = {self.result(gradient[j])}")

    def update(self) -> Iterator[str]:
        """The rule itself is run, so that what is written is what descent does."""
        run, course, used = self.run, self.run.course, list[Floats]()
        step = course.step(run.step + 1)

        def watched(theta: Floats) -> Floats:
            used.append(step.gradient(theta))
            return used[-1]

        after = course.method.update(list(run.state), replace(step, gradient=watched))
        rule, template = _UPDATES.get(course.settings.method, _PLAIN)
        yield heading(_("The update, to the next step"))
        yield line(rule.format(number=step.number))
        if course.batches:
            rows = self.objective.design.rows[course.batches.rows(step.number)] + 1
            text = _("Here g comes from this step's rows alone ({rows}), summed and divided by {count}.")
            yield remark(text.format(rows=listing(rows), count=course.rows))
        if self.objective.lasso is not None:
            template = template.replace(" = {result}", " → {result}")
            yield remark(_("The arrow moves θ towards 0 by α·λ·σ, and stops at 0."))
        for j in self.shown:
            values = {"theta": run.theta[j], "g": used[0][j], "alpha": step.alpha, "beta": step.beta}
            values["move"] = after[0][j] - run.theta[j]
            for slot, (old, new) in enumerate(zip(run.state[1:], after[1:], strict=True)):
                values |= {f"old{slot}": old[j], f"new{slot}": new[j]}
            texts = {name: self.factor(value) for name, value in values.items()}
            yield line(template.format(j=self.sub(j), result=self.result(after[0][j]), **texts))

    def way_back(self) -> Iterator[str]:
        objective, coefficients = self.objective, self.fit.coefficients[self.fit.free]
        yield heading(_("Back to your own units"))
        for j in self.shown[self.fit.intercept :]:
            numbers = f"{self.number(self.run.theta[j])} / {self.number(objective.scales[j])}"
            yield line(f"b{self.sub(j)} = {numbers} = {self.result(coefficients[j])} &nbsp; ({self.names[j]})")
        if self.fit.intercept:
            shifts = "".join(
                f" − {self.factor(coefficients[j])} × {self.factor(objective.centres[j])}"
                for j in self.shown
                if objective.centres[j]
            )
            more = " − …" if self.more and shifts else ""
            numbers = f"{self.number(self.run.theta[0])}{shifts}{more}"
            yield line(f"b<sub>0</sub> = {numbers} = {self.result(coefficients[0])} &nbsp; ({self.names[0]})")
