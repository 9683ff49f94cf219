"""What each statistic means, in a sentence or two for someone who has not met it."""

from engine.text.translation import N_, _

GLOSSARY = {
    "estimate": N_(
        "The coefficient: how much the target differs where this term is 1 higher and the others are the same. "
        "The intercept is the model's value where every term is 0."
    ),
    "log_estimate": N_(
        "The coefficient: how much the logarithm of the odds, or of the rate, differs where this term is 1 higher and "
        "the others are the same."
    ),
    "odds_ratio": N_("What the odds of yes are multiplied by where this term is 1 higher. 1 is no difference."),
    "rate_ratio": N_("What the expected count is multiplied by where this term is 1 higher. 1 is no difference."),
    "ratio_limit": N_("A confidence limit of the ratio. If 1 lies between the two limits, the direction is in doubt."),
    "part_statistic": N_("How much worse the model fits without all the terms of this part, measured against chance."),
    "part_freedom": N_("Degrees of freedom: how many coefficients are tested together."),
    "part_p": N_("The chance of a statistic this large if this part added nothing to the others."),
    "std_error": N_("How much the estimate would typically vary from one sample of this size to another."),
    "t": N_("The estimate divided by its standard error. Beyond about ±2, it can be told from zero."),
    "p": N_(
        "The chance of an estimate this far from zero if the true coefficient were zero. "
        "A small p is evidence of a link, but says nothing of its size or cause."
    ),
    "confidence": N_(
        "A confidence limit. Values between the two limits agree with the data; if 0 is among them, the sign is in "
        "doubt."
    ),
    "standardised": N_(
        "The coefficient in standard deviations of the target for one standard deviation of the term, so that terms in "
        "different units can be compared."
    ),
    "effect": N_("How much the target differs over this step of the feature, with the other features the same."),
    "logistic_ratio": N_(
        "What this step multiplies the odds by. The odds are the chance of yes over the chance of no; 1 is no change."
    ),
    "poisson_ratio": N_("What this step multiplies the expected count by, at the same exposure; 1 is no change."),
    "probability": N_("The chance of yes that the model gives this row, from 0 to 1."),
    "log_loss": N_(
        "The mean of −log of the chance that the model gave to what happened. Lower is better; always saying 50% "
        "scores 0.693."
    ),
    "rows_used": N_("The rows that the model was fitted to. Excluded and incomplete rows are not counted."),
    "rmse": N_("Root mean square error: the typical miss on the fitted rows, in the target's units. Lower is better."),
    "r_squared": N_("The share of the target's variation that the model accounts for: 0 is none, and 1 is all."),
    "uncentred": N_(
        "R² measured about zero, as the model has no intercept. It tends to be high, and cannot be compared with an "
        "ordinary R²."
    ),
    "adjusted": N_("R² with an allowance for the number of terms, so that adding a useless one does not flatter it."),
    "residual_se": N_("The scatter about the fit, in the target's units: RMSE with an allowance for the terms."),
    "f": N_("Tests all the features together. Near 1, they do no better than chance; the larger, the better they do."),
    "f_p": N_("The chance of an F this large if no feature were linked to the target."),
    "aic": N_("Weighs the fit against the number of terms. Among models of the same rows and target, lower is better."),
    "bic": N_("Like AIC, but harder on extra terms. Among models of the same rows and target, lower is better."),
    "log_rmse": N_("The typical miss of the target's logarithm. 0.1 is a miss of about 10% of the target."),
    "auc": N_(
        "The chance that a row that is yes gets a higher probability than one that is no. 0.5 is guessing, and 1 is "
        "perfect. On new rows it is usually lower."
    ),
    "deviance": N_("How far the fit is from a perfect one. Among models of the same rows and target, lower is better."),
    "validated_deviance": N_("The deviance per row, on rows that the fit did not see. Lower is better."),
    "null_deviance": N_("The deviance of a model that has no features."),
    "deviance_explained": N_(
        "The share of the deviance that the features remove: 0 is none, and 1 is all. For yes or no, this is "
        "McFadden's R², and 0.2 is already a good fit."
    ),
    "dispersion": N_(
        "How many times the counts' variance is that of Poisson counts. Above 1, errors and intervals are widened to "
        "match."
    ),
    "chi_squared": N_("Tests all the features together. Near the number in brackets, they do no better than chance."),
    "chi_squared_p": N_("The chance of a χ² this large if no feature were linked to the target."),
    "strength": N_("How hard the penalty pulls the coefficients towards zero."),
    "squares": N_("Variation, as a sum of squared differences. The model's and the residuals' add up to the total."),
    "freedom": N_("Degrees of freedom: the number of independent pieces of information in the sum of squares."),
    "mean_square": N_("The sum of squares divided by its degrees of freedom."),
    "forecast": N_("The model's value of the target for this row."),
    "prediction": N_("A limit of the prediction interval, in which this one row's actual value is expected to lie."),
    "mean_limit": N_(
        "A limit for the mean of many such rows, or their median for a log target. "
        "It is narrower than the interval for one row."
    ),
    "solved": N_("The value of this feature at which the model gives the row's target."),
    "solved_limit": N_("Between the two limits lie the feature's values whose prediction interval holds the target."),
    "durbin_watson": N_(
        "Whether neighbouring rows miss alike. Near 2 they do not; well under 2 they do, and the intervals are too "
        "narrow."
    ),
    "breusch_pagan": N_("Whether the scatter changes with the features. If p is small, use robust standard errors."),
    "jarque_bera": N_("Whether the residuals are bell-shaped. If p is small, prediction intervals may be off."),
    "hosmer_lemeshow": N_("Whether the probabilities match the actual shares. If p is small, they do not."),
    "extra_scatter": N_("Whether the counts scatter more than Poisson counts do. If p is small, they do."),
    "extra_zeros": N_("Whether more counts are 0 than the model expects. If p is small, they are."),
    "calibration": N_("The rows are grouped by probability. In each group, the two figures should be about equal."),
    "sensitivity": N_("Sensitivity, or recall. A lower threshold raises it."),
    "specificity": N_("Specificity. A higher threshold raises it."),
    "precision": N_("Precision, or positive predictive value: how far a predicted yes can be trusted."),
    "negative_predictive_value": N_("Negative predictive value: how far a predicted no can be trusted."),
    "accuracy": N_("Accuracy. Where one answer is rare, it is high even for a useless model."),
    "baseline": N_("The accuracy that needs no model."),
    "test_statistic": N_("The figure from which the test's p is worked out."),
    "test_p": N_("The chance of such a statistic if the assumption held. A small p is evidence that it does not."),
    "vif": N_(
        "How many times the coefficient's variance is inflated because the term moves with the others. 1 is not at "
        "all; over 10, they are hard to tell apart."
    ),
    "validated": N_("The typical miss on rows that were kept out of the fit: the error to expect on new rows."),
    "backtest_miss": N_("How far the forecasts were from the actual values on average, using only earlier periods."),
    "simple_rule": N_("The same for repeating last year's value, or last week's for days. A model should beat it."),
    "backtest_limits": N_("How many of the actual values lay between the forecasts' low and high."),
    "one_step": N_("The typical miss (RMSE) for the very next period. Forecasts further ahead miss by more."),
    "lasting": N_("The share of the random variation that stays in the level. Near 0% it passes; near 100% it lasts."),
    "whitened_rmse": N_(
        "What descent lowers: the RMSE once what earlier periods predict is taken out of each row. "
        "It is not the forecast's error, which the back-test gives."
    ),
    "descent": N_("The value that gradient descent has reached so far, or that was set by hand."),
    "exact": N_("The value at the least cost, solved directly. Descent should end here."),
    "steepest": N_("How sharply the cost bends in its steepest direction. This limits the learning rate."),
    "flattest": N_("How gently the cost bends in its flattest direction, along which descent is slowest."),
    "condition": N_("How long and narrow the cost's valley is. 1 is a round bowl; the larger, the more steps."),
    "alpha_limit": N_("With a greater learning rate, each step overshoots by more than the one before."),
    "half_life": N_("A decaying learning rate is down to half after this many steps."),
    "steps": N_("How many times the coefficients were updated."),
    "passes": N_("How many times all the rows were read. It compares the work of methods that read a few at a step."),
    "gap": N_("How far the cost still is above the least possible."),
}


class Explained(str):
    """A heading or a row's name that is a statistic's. A user's column of the same name is a plain `str`."""

    meaning: str


def explained(key: str, name: str) -> Explained:
    made = Explained(name)
    made.meaning = _(GLOSSARY[key])
    return made
