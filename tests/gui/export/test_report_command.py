"""The report from the window, beside the command line's."""

import re
import subprocess
import sys
import zipfile

from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog

import main


def exported(user, dialogs, path, command="export_report"):
    dialogs.path = path
    user.trigger(command)
    user.wait()
    return path.read_text("utf-8")


def about_the_data(html):
    return re.findall("<li>(.*?)</li>", html.split(">The data</h2>")[1].split("</ul>")[0])


def test_the_offered_name_makes_a_pdf_which_the_bar_opens(user, monkeypatch, tmp_path):
    opened, bar = [], user.window.exporting.bar

    def accept(_parent, _title, start, filters):
        return str(tmp_path / f"a{start[-4:]}"), filters.split(";;")[0]

    monkeypatch.setattr(QFileDialog, "getSaveFileName", accept)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()) or True)
    user.trigger("export_report")
    user.wait()
    path = tmp_path / "a.pdf"
    assert path.read_bytes().startswith(b"%PDF")
    assert bar.isVisible()
    assert f"“a.pdf” in {tmp_path}" in bar.message.text()
    user.press_button("Open File")
    user.press_button("Show Folder")
    assert opened == [path.as_posix(), tmp_path.as_posix()]
    path.unlink()
    user.press_button("Open File")
    assert "could not open" in bar.message.text()


def test_descent_is_there_only_when_asked_for(user, dialogs, tmp_path):
    assert "Descent" not in exported(user, dialogs, tmp_path / "a.html")
    assert "Converged" in exported(user, dialogs, tmp_path / "b.html", "export_descent_report").split(">Descent<")[1]


def test_what_reading_and_reshaping_did_is_told_as_on_the_command_line(start, dialogs, tmp_path):
    months = ",".join(f"2024-{month:02}" for month in range(1, 9))
    rows = "ads,alpha,1,3,2,5,4,7,6,9\nsales,beta,12,31,22,49,43,70,58,93\n"
    (path := tmp_path / "across.csv").write_text(f"Made up\n\nitem,owner,{months}\n{rows}")
    command = [sys.executable, main.__file__, "report", path, "--reshape", "transpose", "--method", "adam"]
    subprocess.run([*command, "--output", tmp_path / "a.html"], check=True)
    expected = about_the_data(html := (tmp_path / "a.html").read_text("utf-8"))
    assert ">Descent<" in html
    assert "title row" in expected[1]
    assert expected[2] == "The rows are now dated, from 2024-01-01 to 2024-08-01. Left out “owner”."

    user = start(path)
    user.trigger("reshape")
    user.wait()
    assert about_the_data(exported(user, dialogs, tmp_path / "b.html")) == expected
    dialogs.path = tmp_path / "work"
    user.trigger("save_as")
    user.wait()
    with zipfile.ZipFile(tmp_path / "work.planefit") as archive:
        manifest = b"".join(map(archive.read, archive.namelist()))
    assert (b"now dated" in manifest, b"owner" in manifest) == (True, False)
