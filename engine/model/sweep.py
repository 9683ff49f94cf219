"""The sweep operator, which takes variables into a regression and out again (Goodnight, 1979)."""

import numpy as np

from engine.arrays import Flags, Floats, Ints


def sweep(sums: Floats, inside: Flags, variables: Ints) -> None:
    """In place, on symmetric sums of products: those of the variables that are inside go out, and the others in."""
    rows, signs = sums[variables], np.where(inside[variables], -1.0, 1.0)
    inverse = np.linalg.inv(rows[:, variables])
    solved = inverse @ rows
    sums -= np.dot(rows.T, solved)
    solved[:, variables] = -inverse * signs
    solved *= signs[:, None]
    sums[variables], sums[:, variables] = solved, solved.T
    inside[variables] ^= True
