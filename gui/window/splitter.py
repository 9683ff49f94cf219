"""The window's three columns, and how they share its width."""

from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

_SIDE, _WIDE_SIDE = 0.235, 0.41
_LEAST_TABLE, _MOST_TABLE, _SQUEEZED_TABLE = 0.26, 0.37, 0.22


class Columns(QSplitter):
    """The first tab is narrow. The others hold tables and plots, so the side widens for them."""

    def __init__(self, table: QWidget, pictures: QWidget, side: QWidget, tabs: QTabWidget) -> None:
        super().__init__(childrenCollapsible=False)
        side.setMinimumWidth(290)
        for widget in (table, pictures, side):
            self.addWidget(widget)
        self._shares = {False: _shares(_LEAST_TABLE, _SIDE), True: _shares(_SQUEEZED_TABLE, _WIDE_SIDE)}
        self._wide = False
        self._apply()
        self.splitterMoved.connect(lambda: self._shares.update({self._wide: self.sizes()}))
        tabs.currentChanged.connect(self._follow_tab)

    def make_room_for_table(self, pixels: int) -> None:
        self._shares[False] = _shares(min(max(pixels / self.window().width(), _LEAST_TABLE), _MOST_TABLE), _SIDE)
        self._apply()

    def view_state(self) -> list[list[int]]:
        return list(self._shares.values())

    def restore_view(self, state: list[list[int]]) -> None:
        narrow, wide = ([min(abs(int(size)), 10**5) for size in sizes] for sizes in state)
        self._shares = {False: narrow, True: wide}
        self._apply()

    def _follow_tab(self, index: int) -> None:
        self._wide = index > 0
        self._apply()

    def _apply(self) -> None:
        self.setSizes(self._shares[self._wide])


def _shares(table: float, side: float) -> list[int]:
    return [round(10_000 * share) for share in (table, 1 - table - side, side)]
