"""Multiple linear regression and gradient descent. Keyword names follow the command line's options.

>>> model = planefit.fit("sales.csv", target="sales", features=["ads", "price"])
>>> print(model)
"""

from typing import TYPE_CHECKING

__all__ = [
    "Descent",
    "Model",
    "SideBySide",
    "Table",
    "__version__",
    "descend",
    "fit",
    "generate",
    "read",
    "show",
    "side_by_side",
]

if TYPE_CHECKING:
    from engine.python.interface import Descent, Model, SideBySide, Table, descend, fit, generate, read, side_by_side
    from engine.version import VERSION as __version__
    from gui.show import show
else:

    def __getattr__(name):
        """Loads on first use: the `planefit` command passes through here, and must set up BLAS before NumPy loads."""
        if name not in __all__:
            raise AttributeError(f"module 'planefit' has no attribute {name!r}")
        from engine.python import interface  # noqa: PLC0415 (see above)
        from engine.text.translation import use_language  # noqa: PLC0415
        from engine.version import VERSION  # noqa: PLC0415
        from gui.show import show  # noqa: PLC0415

        use_language()
        found = vars(interface) | {"show": show, "__version__": VERSION}
        globals().update({each: found[each] for each in __all__})
        return found[name]

    def __dir__():
        return __all__
