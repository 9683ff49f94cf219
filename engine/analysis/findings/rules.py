"""When a finding may be raised."""

from __future__ import annotations

from engine.analysis.analysis import Analysis

CHANCE = 0.01
"""Each test's false alarm rate. Together they must stay under 10%."""


def is_checkable(analysis: Analysis) -> bool:
    return analysis.diagnostics.testable and analysis.fit.freedom > 1
