"""Whole processes, from launch to exit: Planefit's and its peers'. Needs Linux or macOS."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from .measure import Row

GRETL = shutil.which("gretlcli")

# A child's peak memory starts at its parent's, so a small process stands between.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
peak = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
print(seconds, used.ru_utime + used.ru_stime, peak, file=sys.stderr)
"""
_SCRIPT = """
import json, sys
import pandas as pd
import statsmodels.api as sm
table = pd.read_csv(sys.argv[1])
result = sm.OLS(table["y"], sm.add_constant(table.drop(columns="y"))).fit()
print(json.dumps([list(figures) for figures in (result.params, result.bse, result.pvalues)]))
"""


@dataclass
class Finished:
    seconds: float
    processor_seconds: float
    megabytes: float
    output: bytes

    @property
    def record(self):
        return json.loads(self.output)

    @property
    def figures(self):
        """Planefit's estimates and their standard errors."""
        terms = self.record["terms"]
        return np.array([[term[key] for term in terms] for key in ("estimate", "std_error")], float)


def run(command):
    # An installed program has its bytecode, as the peers do.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    done = subprocess.run([sys.executable, "-S", "-c", _WATCHER, *command], capture_output=True, env=environment)
    assert done.returncode == 0, done.stderr.decode()
    return Finished(*map(float, done.stderr.split()[-3:]), done.stdout)


def quickest(*commands, repeats=3):
    """Each command's quickest run. They take turns, so that they meet the same machine."""
    rounds = [[run(command) for command in commands] for _ in range(repeats)]
    return [min(runs, key=lambda finished: finished.seconds) for runs in zip(*rounds, strict=True)]


def planefit(*arguments):
    return [sys.executable, Path(__file__).parents[2] / "main.py", *arguments]


def script_command(path):
    return [sys.executable, "-c", _SCRIPT, path]


def gretl_command(path, repeats=1):
    (script := path.with_suffix(".inp")).write_text(f"""
        set verbose off
        open "{path}" --quiet
        scalar least = 1e9
        loop {repeats}
            set stopwatch
            ols y const x* --quiet
            least = xmin(least, $stopwatch)
        endloop
        printf "figures\\n%25.16e\\n", $coeff | $stderr | least
    """)
    return [GRETL, "--english", "--batch", script]


def gretl_figures(finished):
    """The estimates, their standard errors, and the seconds that `ols` took."""
    *figures, seconds = map(float, finished.output.split(b"figures")[-1].split(b"Done")[0].split())
    return *np.reshape(figures, (2, -1)), seconds


def without_gretl(work):
    return Row(work, "gretl", "skipped: `gretlcli` is not installed")


def frame_of(x, y):
    return pl.DataFrame(x, schema=[f"x{j}" for j in range(x.shape[1])], orient="row").with_columns(y=y)
