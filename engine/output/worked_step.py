"""One step of descent written out with the user's numbers, as the simple HTML that Qt's labels show."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.descent.methods import ADAM_BETAS
from engine.descent.run import Run
from engine.model.families.generalised import Binomial, Poisson
from engine.output.math_html import MOST_TERMS, Typesetter, grid, heading, line, remark
from engine.output.worked_solution import link_working, whitening_remark
from engine.text.format import figure, listing
from engine.text.translation import _

_MOST_ROWS = 8
_PLAIN = "θ := θ − α·g", "θ{j} := {theta} − {alpha} × {g} = {result}"
_UPDATES = {
    "momentum": (
        "v := β·v − α·g, &nbsp; θ := θ + v",
        "v{j} := {beta} × {old0} − {alpha} × {g} = {new0}<br>θ{j} := {theta} + {new0} = {result}",
    ),
    "nesterov": (
        "p = θ + β·v, &nbsp; θ := p − α·g(p), &nbsp; v := Δθ",
        "p{j} = {theta} + {beta} × {old0} = {at}, &nbsp; g{j}(p) = {g}<br>θ{j} := {at} − {alpha} × {g} = {result}",
    ),
    "adam": (
        "u := 0.9·u + 0.1·g, &nbsp; s := 0.999·s + 0.001·g², &nbsp; θ := θ − α·û / (√ŝ + 10<sup>−8</sup>)<br>"
        "û = u / (1 − 0.9<sup>{number}</sup>), &nbsp; ŝ = s / (1 − 0.999<sup>{number}</sup>)",
        "u{j} := 0.9 × {old0} + 0.1 × {g} = {new0}, &nbsp; û{j} = {mean}<br>"
        "s{j} := 0.999 × {old1} + 0.001 × {g}² = {new1}, &nbsp; ŝ{j} = {square}<br>"
        "θ{j} := {theta} − {alpha} × {mean} / (√{square} + 10<sup>−8</sup>) = {result}",
    ),
    "conjugate": (
        "d := −g + c·d, &nbsp; c = gᵀHd / dᵀHd, &nbsp; θ := θ + t·d, &nbsp; t = −gᵀd / dᵀHd, &nbsp; H = ∇²J",
        "d{j} := −{g} + {kept} × {old0} = {new0}<br>θ{j} := {theta} + {length} × {new0} = {result}",
    ),
}
_LINE_SEARCH = (
    "d := −g + c·d, &nbsp; c = gᵀHd / dᵀHd, &nbsp; θ := θ + t·d, &nbsp; t = argmin J(θ + t·d), &nbsp; H = ∇²J(θ)"
)
_LOSSES: dict[type, str] = {
    Binomial: "[−y·ln h − (1 − y)·ln(1 − h)]",
    Poisson: "[y·ln(y / h) − (y − h)]",
}


def step_working(run: Run, digits: int) -> str:
    working = _Working(run, digits)
    parts = working.features, working.hypothesis, working.cost, working.derivatives, working.update, working.unscaling
    with np.errstate(over="ignore", invalid="ignore"):
        return "".join(text for part in parts for text in part())


def _intermediates(method: str, values: dict[str, Any], move: Floats, number: int) -> dict[str, Any]:
    """What a rule works out on its way, recovered from its results."""
    if method == "adam":
        return {
            "mean": values["new0"] / (1 - ADAM_BETAS[0] ** number),
            "square": values["new1"] / (1 - ADAM_BETAS[1] ** number),
        }
    if method == "conjugate":
        old, new = values["old0"], values["new0"]
        return {"kept": (new + values["g"]) @ old / (old @ old or np.inf), "length": move @ new / (new @ new or np.inf)}
    return {}


class _Working(Typesetter):
    def __init__(self, run: Run, digits: int) -> None:
        super().__init__(digits)
        self.run, self.objective, self.fit = run, run.objective, run.fit
        self.shown = range(min(len(run.theta), MOST_TERMS))
        self.more = " + …" if len(run.theta) > MOST_TERMS else ""
        labels = self.objective.design.encoding.labels
        self.names = [escape(labels[term]) for term in self.fit.free]
        self.weighted = self.objective.design.weights is not None
        self.sum = "Σ w·" if self.weighted else "Σ "
        self.m, self.total = "Σw" if self.weighted else "m", self.fit.moments.weight

    def sub(self, index: int) -> str:
        return f"<sub>{index + (not self.fit.intercept)}</sub>"

    def features(self) -> Iterator[str]:
        yield heading(_("The scaled features"))
        yield from whitening_remark(self.fit)
        ones = f" × {self.names[0]}" if self.fit.whitened else ""
        for j in self.shown:
            centre, scale, text = self.objective.centres[j], self.objective.scales[j], self.names[j]
            text = f"({text} − {self.factor(centre)}{ones})" if centre else text
            text += f" / {self.number(scale)}" if scale != 1 else ""
            yield line(f"x{self.sub(j)} = {1 if self.fit.intercept and not (j or ones) else text}")
        if self.more:
            yield remark(_("Only the first {count} terms are written out.").format(count=MOST_TERMS))

    def hypothesis(self) -> Iterator[str]:
        objective, design, theta = self.objective, self.objective.design, self.run.theta
        yield heading(_("The hypothesis"))
        terms = " + ".join(f"{self.factor(theta[j])}·x{self.sub(j)}" for j in self.shown)
        if objective.is_quadratic:
            yield line(f"h(x) = θᵀx = {terms}{self.more}")
        else:
            yield line(f"θᵀx = {terms}{self.more}")
        yield from link_working(design, self.fit, "θᵀx")
        rows = design.rows[:_MOST_ROWS]
        block = design.block(rows)
        scaled = objective.scaled(design.matrix(block)).T
        features = [j for j in self.shown if j or not self.fit.intercept][:2]
        columns = {f"x{self.sub(j)}": scaled[:, j] for j in features}
        h = scaled @ theta
        if not objective.is_quadratic:
            columns["θᵀx"], h = h, self.fit.family.mean(h + design.encoding.offset(block.inputs))
        columns |= {"h(x)": h, "y": block.target, "h − y": h - block.target}
        columns |= {} if block.weights is None else {"w": block.weights}
        body = zip(map(str, rows + 1), *(map(self.number, values) for values in columns.values()), strict=True)
        yield grid([[_("row"), *columns], *body])
        if len(design.rows) > len(rows):
            yield remark(_("The first {shown} of {count:,} rows.").format(shown=len(rows), count=len(design.rows)))

    def cost(self) -> Iterator[str]:
        yield heading(_("The cost"))
        penalty = {"none": "", "ridge": " + λ/2·Σ (σθ)²", "lasso": " + λ·Σ |σθ|"}[self.fit.penalty]
        added = f" + {self.number(self.objective.penalty(self.run.theta))}" if penalty else ""
        if loss := _LOSSES.get(type(self.fit.family)):
            formula, numbers = f"{loss} / {self.m}", f"{self.number(self.run.deviance / 2)} / {self.number(self.total)}"
        else:
            formula = f"(h − y)² / 2{self.m}"
            numbers = f"{self.number(self.fit.residual_squares)} / (2 × {self.number(self.total)})"
        yield line(f"J = {self.sum}{formula}{penalty} = {numbers}{added} = {self.result(self.run.cost)}")
        if penalty:
            sizes = self.fit.deviations[self.fit.free] / self.objective.scales
            text = _("λ = {strength}, and σ is each scaled feature's standard deviation: {sizes}.")
            sizes_text = listing([figure(size, self.digits) for size in sizes[self.fit.intercept :]], MOST_TERMS)
            yield remark(text.format(strength=figure(self.fit.strength, self.digits), sizes=sizes_text))

    def derivatives(self) -> Iterator[str]:
        yield heading(_("The partial derivatives"))
        gradient, ridge = self.objective.gradient(self.run.theta), self.objective.ridge
        penalties = 0 * gradient if ridge is None else ridge * self.run.theta
        for j in self.shown:
            sub, extra = self.sub(j), (" + λσ²θ", f" + {self.factor(penalties[j])}") if penalties[j] else ("", "")
            numbers = f"{self.number((gradient - penalties)[j] * self.total)} / {self.number(self.total)}{extra[1]}"
            formula = f"{self.sum}(h − y)·x{sub} / {self.m}{extra[0]}"
            yield line(f"g{sub} = ∂J/∂θ{sub} = {formula} = {numbers} = {self.result(gradient[j])}")

    def update(self) -> Iterator[str]:
        """The rule itself is run, so that what is written is what descent does."""
        run, setup, asked = self.run, self.run.setup, list[Floats]()
        step = setup.step(run.step + 1)

        def recording(theta: Floats) -> Floats:
            asked.append(theta)
            return step.gradient(theta)

        after = setup.method.update(list(run.state), replace(step, gradient=recording))
        gradient = step.gradient(asked[0])
        rate = step.cut(step.alpha, gradient)
        beta = step.cut(step.beta, run.state[-1])
        values: dict[str, Any] = {
            "theta": run.theta,
            "at": asked[0],
            "g": gradient,
            "alpha": rate,
            "beta": beta,
        }
        for slot, (old, new) in enumerate(zip(run.state[1:], after[1:], strict=True)):
            values |= {f"old{slot}": old, f"new{slot}": new}
        values |= _intermediates(setup.settings.method, values, after[0] - run.theta, step.number)
        rule, template = _UPDATES.get(setup.settings.method, _PLAIN)
        yield heading(_("The update, to the next step"))
        searches = setup.settings.method == "conjugate" and not self.objective.is_quadratic
        yield line(_LINE_SEARCH if searches else rule.format(number=step.number))
        if rate < step.alpha or beta < step.beta:
            yield remark(_("This step is shortened, so that neither α·g nor β·v moves any row's θᵀx by more than 1."))
        if setup.batches:
            yield from self.batch(setup.batches.rows(step.number))
        if self.objective.lasso is not None:
            template = template.replace(" = {result}", " → {result}")
            yield remark(_("The arrow moves θ towards 0 by α·λ·σ, and stops at 0."))
        for j in self.shown:
            texts = {name: self.factor(np.broadcast_to(value, run.theta.shape)[j]) for name, value in values.items()}
            yield line(template.format(j=self.sub(j), result=self.result(after[0][j]), **texts))

    def batch(self, places: Ints) -> Iterator[str]:
        size, ridge = self.run.setup.rows, self.objective.ridge
        penalties = 0 * self.run.theta if ridge is None else ridge * self.run.theta * len(places) / size
        sums = (self.objective.batch_gradient(places, size, self.run.theta) - penalties) * size
        text = _("Here g comes from this step's rows alone: {rows}.")
        yield remark(text.format(rows=listing(self.objective.design.rows[places] + 1)))
        for j in self.shown:
            formula = f"Σ {'(w / mean w)·' * self.weighted}(h − y)·x{self.sub(j)} / {size}"
            added = f" + {self.factor(penalties[j])}" if penalties[j] else ""
            numbers = f"{self.number(sums[j])} / {size}{added} = {self.number(sums[j] / size + penalties[j])}"
            yield line(f"g{self.sub(j)} = {formula}{added} = {numbers}")

    def unscaling(self) -> Iterator[str]:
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
            scale = f" / {self.number(objective.scales[0])}" if objective.scales[0] != 1 else ""
            numbers = f"{self.number(self.run.theta[0])}{scale}{shifts}{more}"
            yield line(f"b<sub>0</sub> = {numbers} = {self.result(coefficients[0])} &nbsp; ({self.names[0]})")
