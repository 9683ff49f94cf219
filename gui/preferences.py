"""What is remembered between runs."""

from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

_MOST_RECENT = 10


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "planefit", "planefit")


def data_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation), "planefit")


def recent_files() -> list[Path]:
    return [Path(name) for name in settings().value("recent", [], list)]  # type: ignore[attr-defined]


def remember_file(path: Path) -> None:
    paths = dict.fromkeys([path, *recent_files()])
    settings().setValue("recent", [str(path) for path in paths][:_MOST_RECENT])
