"""Descent in the engine."""

import numpy as np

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
