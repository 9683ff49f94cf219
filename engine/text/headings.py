"""Headings that several tables share, each with its meaning."""

from engine.text.glossary import explained
from engine.text.translation import _


def rmse_heading() -> str:
    return explained("rmse", "RMSE")


def r_squared_heading(intercept: bool) -> str:
    return explained("r_squared", _("R²")) if intercept else explained("uncentred", _("R² (uncentred)"))


def limit_headings(key: str, level: str) -> tuple[str, str]:
    return explained(key, _("{level} low").format(level=level)), explained(key, _("{level} high").format(level=level))
