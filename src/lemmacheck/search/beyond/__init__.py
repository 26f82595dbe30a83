"""The search on statements beyond scalars. It only proposes steps, which `kernel.beyond` replays."""

from importlib import import_module
from pkgutil import iter_modules


def load() -> None:
    """Import every module here, which registers its tactics."""
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
