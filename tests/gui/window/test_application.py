"""What belongs to the application rather than to a project."""

import configparser
import shlex
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QApplication, QDialog, QTableView

from gui import app, preferences


def test_an_unexpected_exception_keeps_the_work_and_offers_details(user, capsys):
    user.type_into_cell(0, 2, "500")
    app.report_exception(ZeroDivisionError, ZeroDivisionError("for the test"), None)
    user.wait()
    user.press_button("Copy Details")
    assert "ZeroDivisionError: for the test" in QApplication.clipboard().text()
    assert user.window.autosave.path.exists()


def test_the_layout_is_remembered(user, start):
    user.window.resize(1111, 666)
    assert user.window.close()
    assert start().window.size().toTuple() == (1111, 666)


def test_about_lists_licences(user):
    user.trigger("about")
    rows = user.window.findChild(QDialog).findChild(QTableView).tables.table.rows
    assert "LGPL" in next(licence for name, _version, licence in rows if name.startswith("pyside6"))


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")
def test_the_desktop_entry_starts_this_installation(user):
    user.trigger("desktop_entry")
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(preferences.data_folder().parent / "applications/planefit.desktop", "utf-8")
    command = shlex.split(entry["Desktop Entry"]["Exec"].replace("%f", "--version"))
    assert subprocess.check_output(command, text=True).startswith("Planefit 0.")
