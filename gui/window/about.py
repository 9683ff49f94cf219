"""The About box, with the licences of what Planefit is built on."""

import re
from importlib import metadata

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from engine.text.result_table import ResultTable
from engine.text.translation import _
from engine.version import VERSION
from gui.widgets.controls import label
from gui.widgets.result_table import ResultTableView


def show_about(parent: QWidget) -> QDialog:
    dialog = QDialog(parent)
    dialog.setWindowTitle(_("About Planefit"))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    libraries = ResultTableView(_("Libraries"), most_rows=18)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    layout.addWidget(label(f"Planefit {VERSION}", bold=True))
    layout.addWidget(label(_("A workbench for multiple linear regression and gradient descent.")))
    layout.addWidget(label(_("The Japanese translation is model-made. Planefit is built on these libraries:")))
    layout.addWidget(libraries)
    qt_licence = _("Qt is used under the LGPL, version 3, and can be replaced with another build.")
    layout.addWidget(label(qt_licence, muted=True))
    layout.addWidget(buttons)
    libraries.show_table(ResultTable([_("library"), _("version"), _("licence")], sorted(_libraries().values())))
    dialog.resize(720, 0)
    dialog.open()
    return dialog


def _libraries() -> dict[str, tuple[str, str, str]]:
    """From the installed packages' own records, with what they need in turn."""
    found, wanted = {}, ["planefit"]
    while wanted:
        try:
            package = metadata.distribution(wanted.pop())
        except metadata.PackageNotFoundError:  # For another system, or Planefit itself in a bare checkout.
            continue
        if package.name not in found:
            found[package.name] = package.name.lower(), package.version, _licence(package.metadata)
            wanted += [re.split(r"[^\w.-]", need)[0] for need in package.requires or () if "extra ==" not in need]
    found.pop("planefit", None)
    return found


def _licence(record: metadata.PackageMetadata) -> str:
    named = [line.split(" :: ")[-1] for line in record.get_all("Classifier", []) if line.startswith("License ::")]
    texts = [*record.get_all("License-Expression", []), *named, *record.get_all("License", [])]
    return str(texts[0]).strip().splitlines()[0] if texts else _("see its package")
