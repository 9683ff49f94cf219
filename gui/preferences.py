"""What is remembered between runs."""

from pathlib import Path
from uuid import uuid4

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QSettings, QStandardPaths, Qt, QTranslator
from PySide6.QtGui import QFont, QFontDatabase, QFontInfo
from PySide6.QtWidgets import QApplication, QToolTip

from engine.text.translation import language, use_language
from gui.style import FlatStyle
from gui.theme import DARK, LIGHT, palette_of
from resources import FOLDER

_QT_TRANSLATIONS = FOLDER / "qt"
"""Of the texts that Qt's own catalogue lacks."""
_MOST_RECENT = 10
_JAPANESE_FONTS = ["Yu Gothic UI", "Hiragino Sans", "Noto Sans CJK JP", "IPAPGothic"]


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "planefit", "planefit")


def data_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation), "planefit")


def recent_files() -> list[Path]:
    return [Path(name) for name in settings().value("recent", [], list)]  # type: ignore[attr-defined]


def recent_folder() -> Path:
    return next((path.parent for path in recent_files()), Path.home())


def remember_file(path: Path) -> None:
    paths = dict.fromkeys([path, *recent_files()])
    settings().setValue("recent", [str(path) for path in paths][:_MOST_RECENT])


def source_paths() -> dict[str, Path]:
    """Where the sources are that lie outside their projects' folders, by the key that such a project has."""
    stored = settings()
    stored.beginGroup("sources")
    return {key: Path(str(stored.value(key))) for key in stored.childKeys()}


def remember_source(path: Path) -> str:
    """Returns its key."""
    key = next((key for key, known in source_paths().items() if known == path), uuid4().hex)
    settings().setValue(f"sources/{key}", str(path))
    return key


def choice(name: str) -> str:
    """Of "language", "theme" or "suggest"; empty for the default."""
    return str(settings().value(name, ""))


def chosen_language() -> str:
    """Qt knows the system's even where no variable tells it, as on a Mac."""
    return choice("language") or QLocale.system().uiLanguages()[0]


def apply_language(wanted: str) -> None:
    """For the windows made from now on, and for Qt's own dialogs."""
    use_language(wanted)
    application = QCoreApplication.instance()
    assert application is not None
    for folder in (QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath), str(_QT_TRANSLATIONS)):
        translator = application.findChild(QTranslator, folder) or QTranslator(application)
        translator.setObjectName(folder)
        application.removeTranslator(translator)
        if translator.load(f"qtbase_{language()}", folder):
            application.installTranslator(translator)
    QLocale.setDefault(QLocale("ja") if language() == "ja" else QLocale.system())  # For file types and dates.
    if (font := _font()) != QApplication.font():
        QApplication.setFont(font)


def _font() -> QFont:
    """Left to itself, the system may fill in kanji from a Chinese font, and digits among them from a monospaced one."""
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)
    if language() == "ja":
        font.setFamilies([QFontInfo(font).family(), *filter(QFontDatabase.hasFamily, _JAPANESE_FONTS)])
    return font


def apply_theme() -> None:
    """The chosen theme, or else the system's from now on.

    It is a palette, because many Linux desktops ignore a request for a colour scheme.
    """
    application, hints = QApplication.instance(), QApplication.styleHints()
    assert application is not None
    if not application.findChild(FlatStyle):
        QApplication.setStyle(FlatStyle())
        hints.colorSchemeChanged.connect(lambda: apply_theme())
    system = DARK if hints.colorScheme() == Qt.ColorScheme.Dark else LIGHT
    palette = palette_of({"light": LIGHT, "dark": DARK}.get(choice("theme"), system))
    QApplication.setPalette(palette)
    QToolTip.setPalette(palette)
