"""Package attributes that import their module on first use."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def lazy_exports(
    package: str, module_of: dict[str, str]
) -> tuple[list[str], Callable[[str], Any], Callable[[], list[str]]]:
    """Return a package's `__all__`, `__getattr__` and `__dir__`, from a table of names and submodules."""
    names = sorted(module_of)

    def find(name: str) -> Any:
        if name not in module_of:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{module_of[name]}"), name)

    return names, find, lambda: names
