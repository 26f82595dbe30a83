"""Finding a study's experiments and figures without running any of its files."""

import ast
import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lemmacheck.errors import LemmacheckError, Location
from lemmacheck.files import read_text

FOLDERS = ("bounds", "simulations", "figures")


@dataclass(frozen=True)
class Script:
    """An experiment's or a figure's module."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def title(self) -> str:
        """The first paragraph of the docstring."""
        return " ".join(self._docstring().partition("\n\n")[0].split()).rstrip(".") or self.name

    @property
    def prose(self) -> str:
        """The rest of the docstring."""
        return self._docstring().partition("\n\n")[2]

    def _docstring(self) -> str:
        return ast.get_docstring(parse(self.path)) or ""


def parse(path: Path) -> ast.Module:
    try:
        return ast.parse(read_text(path))
    except SyntaxError as error:
        raise LemmacheckError(f"{error.msg}.", Location(str(path), error.lineno or 0)) from None


def find_root(start: Path) -> Path:
    """Return the nearest folder, from `start` upwards, that has one of a study's folders."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if any((folder / name).is_dir() for name in FOLDERS):
            return folder
        if (folder / ".git").exists():
            break
    raise LemmacheckError("No study is here. Run this in a folder with bounds/, simulations/ or figures/.")


def find_scripts(folder: Path, functions: Sequence[str]) -> dict[str, Script]:
    """Return the modules that define all these functions. An author's other scripts are never run."""
    scripts = {}
    for path in sorted(folder.glob("[!_.]*.py")):
        # Matching text keeps a module with a syntax error in the list, where its error will be seen.
        text = path.read_bytes().decode(errors="replace").lstrip("\ufeff")
        if all(re.search(rf"^def {name}\(", text, re.MULTILINE) for name in functions):
            scripts[path.stem] = Script(path)
    return scripts


def select(scripts: dict[str, Script], names: Sequence[str], kind: str) -> list[Script]:
    """Return the named scripts, or all if none is named. A name may also be the module's path."""
    stems = [Path(name).name.removesuffix(".py") for name in names]
    for stem in stems:
        if stem not in scripts:
            close = difflib.get_close_matches(stem, scripts, n=1)
            hint = f"Did you mean `{close[0]}`?" if close else f"There are: {', '.join(scripts) or 'none'}."
            raise LemmacheckError(f"No {kind} is named `{stem}`. {hint}")
    return [scripts[stem] for stem in dict.fromkeys(stems or scripts)]
