"""Hashing everything that an experiment's trials could depend on."""

import ast
import functools
import hashlib
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from lemmacheck.study.discovery import parse

PACKAGE = Path(__file__).parents[1]
# What lemmacheck's own samplers, algorithms and formulas compute with.
LIBRARIES = ("flint", "mpmath", "numba", "numpy", "scipy", "sklearn")


def fingerprint(root: Path, script: Path) -> tuple[str, str]:
    """Return hashes of the source, which is the same on every machine, and of the installed libraries.

    The source is the script, the study's modules that it imports at any depth, the claims files, the
    data files beside the script, and lemmacheck itself. Editing another experiment changes neither hash.
    """
    modules, libraries = _follow_imports(root, script)
    data = [path for path in _files(script.parent) if path.suffix != ".py"]
    claims = [path for path in _files(root / "bounds") if path.suffix == ".claims"]
    source = _hash_files(root, [*modules, *data, *claims]) + _package_hash()
    installed = [sys.version, *map(_library_stamp, sorted({*libraries, *LIBRARIES} - {"lemmacheck"}))]
    return _hash([source]), _hash(installed)


@functools.cache
def _package_hash() -> str:
    """Read once, because a process goes on running the version that it imported."""
    return _hash_files(PACKAGE, _files(PACKAGE))


def _follow_imports(root: Path, script: Path) -> tuple[set[Path], set[str]]:
    modules, libraries, pending = {script}, set(), [script]
    while pending:
        for name in _imported_names(root, pending.pop()):
            parts = name.split(".")
            prefixes = [root.joinpath(*parts[:length]) for length in range(1, len(parts) + 1)]
            candidates = [path for stem in prefixes for path in (Path(f"{stem}.py"), stem / "__init__.py")]
            found = {path for path in candidates if path.is_file()}
            if not found and parts[0] not in sys.stdlib_module_names and not prefixes[0].is_dir():
                libraries.add(parts[0])
            pending.extend(found - modules)
            modules |= found
    return modules, libraries


def _imported_names(root: Path, module: Path) -> Iterator[str]:
    package = module.parent.relative_to(root).parts
    for node in ast.walk(parse(module)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = package[: len(package) - node.level + 1] if node.level else ()
            base = [*parent, *([node.module] if node.module else [])]
            yield from (".".join([*base, alias.name]) for alias in node.names)


def _library_stamp(name: str) -> str:
    """Reinstalling a library changes its first file's time. One installed editable is read whole."""
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        spec = None
    if spec is None or not spec.has_location or spec.origin is None:
        return name
    origin = Path(spec.origin)
    if origin.name == "__init__.py" and not {"site-packages", "dist-packages"} & set(origin.parts):
        return _hash_files(origin.parent, _files(origin.parent))
    status = origin.stat()
    return f"{name} {status.st_size} {status.st_mtime_ns}"


def _files(folder: Path) -> list[Path]:
    def is_kept(path: Path) -> bool:
        return not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)

    return [path for path in folder.rglob("*") if is_kept(path) and path.is_file()]


def _hash_files(folder: Path, paths: Iterable[Path]) -> str:
    def describe(path: Path) -> str:
        with path.open("rb") as file:
            return f"{path.relative_to(folder).as_posix()} {hashlib.file_digest(file, 'sha256').hexdigest()}"

    return _hash(sorted(map(describe, paths)))


def _hash(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:32]
