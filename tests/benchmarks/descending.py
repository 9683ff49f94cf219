"""Descent in the engine."""

import numpy as np
from sklearn.linear_model import SGDRegressor

from engine import descend

from .fitting import unseen
from .measure import agree, best_of, faster, made_up, table_of


def standardised(x):
    return np.column_stack([np.ones(len(x)), (x - x.mean(axis=0)) / x.std(axis=0)])


def textbook(z, y, alpha, steps, costs=None):
    theta = np.zeros(z.shape[1])
    for _ in range(steps):
        misses = z @ theta - y
        theta = theta - alpha / len(y) * (z.T @ misses)
        if costs is not None:
            costs.append(misses @ misses / (2 * len(y)))
    return theta


def rows():
    x, y = made_up(10**6, 10)
    table, z = table_of(x, y), standardised(x)
    (ours, theirs), (run, theta) = best_of(
        lambda: descend(unseen(table), alpha=0.1, steps=10_000, stop="never"), lambda: textbook(z, y, 0.1, 50)
    )
    agree(run.costs[49], np.mean((z @ theta - y) ** 2) / 2)
    beside = "the textbook NumPy loop, from 50 of its steps"
    yield faster("10,000 batch steps, 1e6 × 10, summary included", beside, ours, theirs * 200, 2000)

    x, y = made_up(8, 2)
    table, z, steps = table_of(x, y), standardised(x), 10_000
    (ours, theirs), (run, theta) = best_of(
        lambda: descend(table, alpha=1e-4, steps=steps), lambda: textbook(z, y, 1e-4, steps, [])
    )
    agree(run.run.theta, theta)
    work = "A step on 8 rows, trace and stopping test included"
    yield faster(work, "the textbook loop that records its cost", ours / steps, theirs / steps, 1)
    yield from sampling("minibatch", "mini-batches of 256", 10**6, 256, 2)
    yield from sampling("stochastic", "one row a step", 10**5, 1, None)


def sampling(method, name, count, size, target, epochs=5):
    """Ours includes scaling the rows, and the full-data cost after every step; theirs is given scaled rows."""
    x, y = made_up(count, 10)
    table, z = table_of(x, y), np.ascontiguousarray(standardised(x)[:, 1:])
    (ours, theirs), (run, model) = best_of(
        lambda: descend(unseen(table), method=method, steps=epochs * -(-count // size), stop="never"),
        lambda: SGDRegressor(penalty=None, max_iter=epochs, tol=None, random_state=0).fit(z, y),
        repeats=3,
    )
    agree(run.run.fit.rmse, np.sqrt(np.mean((model.predict(z) - y) ** 2)), 0.01)
    yield faster(
        f"An epoch, {name}, {count:,} × 10 (mean of {epochs})", "`SGDRegressor`", ours / epochs, theirs / epochs, target
    )
