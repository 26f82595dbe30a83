"""Rules for the forms beyond scalars. Each turns a statement into others that imply it, until all are scalar."""

from importlib import import_module
from pkgutil import iter_modules


def load() -> None:
    """Import every module here, which registers its rules."""
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
