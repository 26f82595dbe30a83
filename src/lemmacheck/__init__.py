"""Prove or refute the inequalities in a paper, and test its bounds by simulation.

Names load on first use, so that a one-line check does not pay for NumPy, Numba or Matplotlib.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lemmacheck.checking import Result, check, check_all
    from lemmacheck.errors import LemmacheckError
    from lemmacheck.evaluate import load
    from lemmacheck.sharpening import sharpen, suggest

_HOMES = {
    "LemmacheckError": "errors",
    "Result": "checking",
    "check": "checking",
    "check_all": "checking",
    "load": "evaluate",
    "sharpen": "sharpening",
    "suggest": "sharpening",
}

__all__ = ["LemmacheckError", "Result", "check", "check_all", "load", "sharpen", "suggest"]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name.isidentifier() and not name.startswith("_") and find_spec(f"{__name__}.{name}"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    from pkgutil import iter_modules

    return sorted({*__all__, *(module.name for module in iter_modules(__path__) if module.name[0] != "_")})
