import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QMenu
from pytest import approx

from engine.model.formula.writing import formula_of


@pytest.fixture
def user(start, tmp_path):
    rows = [(x, kind, x % 3 + 1, 1 + 2 * np.log(x) + 3 * (kind == "b")) for x in range(1, 9) for kind in "ab"]
    (path := tmp_path / "a.csv").write_text("x,kind,days,y\n" + "".join(",".join(map(str, r)) + "\n" for r in rows))
    user = start(path)
    user.wait()
    return user


def formula(user):
    return formula_of(user.window.document.table, user.window.document.spec)


def pick(user, *path):
    """In the menu that is open."""
    for text in path:
        menu = QApplication.activePopupWidget()
        assert isinstance(menu, QMenu)
        menu.setActiveAction(next(action for action in menu.actions() if action.text() == text))
        if QApplication.activePopupWidget() is menu:
            user.qtbot.keyClick(menu, Qt.Key.Key_Return)
    user.wait()


def pick_by_keyboard(user, row, *path):
    features = user.window.model.variables.features
    features.setCurrentRow(row)
    user.qtbot.keyClick(features, Qt.Key.Key_Return)
    pick(user, *path)


def test_the_menu_beside_a_feature_shapes_it(user, qtbot):
    features = user.window.model.variables.features
    qtbot.mouseClick(features.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(features.viewport().width() - 8, 8))
    pick(user, "Logarithm")
    features.setCurrentRow(1)
    qtbot.keyClick(features, Qt.Key.Key_Space)
    user.wait()
    pick_by_keyboard(user, 1, "Reference level", "b")
    assert user.plane() == approx([4, 2, -3, 0], abs=1e-4)
    pick_by_keyboard(user, 0, "Product with", "log(x):days")
    pick_by_keyboard(user, 2, "Lag", "Lag 1")
    assert formula(user) == 'y ~ log(x) + category(kind, ref="b") + days + lag(days, 1) + log(x):days'
    assert features.details(0).terms == "log · product"


def test_a_typed_formula_is_one_step_to_undo_and_a_wrong_one_stays_to_be_mended(user, qtbot):
    user.press_button("Formula and options")
    field, history = user.window.model.more.content.formula, user.window.document.history
    error = user.window.model.more.content.error
    assert field.toPlainText() == "y ~ x + days"
    user.type_into_field(field, "y ~ lgo(x) + kind")
    assert error.isVisible() and "“lgo”" in error.text()
    assert (field.toPlainText(), history.count()) == ("y ~ lgo(x) + kind", 0)
    user.type_into_field(field, "lm(y ~ np.log(x) + C(kind), data = d)")
    user.wait()
    assert (field.toPlainText(), error.isVisible(), history.count()) == ("y ~ log(x) + kind", False, 1)
    assert user.plane() == approx([1, 2, 3], abs=1e-4)
    user.trigger("undo")
    assert field.toPlainText() == "y ~ x + days"
    qtbot.keyClicks(field, "zz")
    qtbot.keyClick(field, Qt.Key.Key_Escape)
    assert field.toPlainText() == "y ~ x + days"


def test_log_target_family_exposure_and_blanks(user):
    variables, document = user.window.model.variables, user.window.document
    user.click(variables.log)
    assert formula(user) == "log(y) ~ x + days"
    user.press_button("Formula and options")
    terms = user.window.model.more.content
    assert not terms.exposure.isVisible()
    user.choose(terms.family, "counts")
    user.choose(terms.exposure, "days")
    user.click(terms.fill)
    assert (formula(user), document.spec.missing) == ("y ~ x + offset(log(days))", "fill")
    assert terms.exposure.isVisible() and not variables.log.isEnabled()
    user.choose(variables.target, "kind")
    user.wait()
    assert (formula(user), terms.family.value) == ("kind ~ x", "logistic")
