"""Laying out a new study: a small one to edit, or the example on clustering theory."""

import os
from pathlib import Path

from lemmacheck.errors import LemmacheckError, Location
from lemmacheck.files import write_atomically

PACKAGE = Path(__file__).parents[1]
STUDY_FILES = (
    "bounds/*.claims",
    "bounds/*.py",
    "bounds/*.toml",
    "bounds/certificates/*.*",
    "simulations/*.py",
    "figures/*.py",
)
# The example's other property tests are of the checker itself, and need its repository.
EXAMPLE_TESTS = ("conftest.py", "oracle.py", "test_bounds.py", "test_*_invariance.py")
SUPPORT = {
    ".lemmacheck/.gitignore": b"*\n",
    "property_tests/__init__.py": b'"""As this is a package, pytest lets its tests import the study."""\n',
}


def study_files(*, example: bool) -> dict[str, bytes]:
    """Return each file's content, by its path in the study."""
    folder, tests = (_example_folder(), EXAMPLE_TESTS) if example else (PACKAGE / "starter", ("*.py",))
    patterns = (*STUDY_FILES, *(f"property_tests/{name}" for name in tests))
    paths = [path for pattern in patterns for path in sorted(folder.glob(pattern))]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths} | SUPPORT


def _example_folder() -> Path:
    # A wheel carries the study. An editable install finds it in the checkout.
    for folder in (PACKAGE / "example", PACKAGE.parents[1]):
        if (folder / "bounds" / "sources.toml").exists():
            return folder
    raise LemmacheckError("This installation lacks the example. Install lemmacheck again.")


def lay_out(root: Path, *, example: bool = False) -> tuple[list[str], list[str]]:
    """Write the files that `root` lacks. Return their names, and those of the files that were there."""
    files = study_files(example=example)
    for folder in sorted({root / parent for name in files for parent in Path(name).parents}):
        if os.path.lexists(folder) and not os.path.isdir(folder):
            message = "A folder is needed here, but this is a file. Move it, or choose another place."
            raise LemmacheckError(message, Location(str(folder)))
    kept = [name for name in files if os.path.lexists(root / name)]
    written = [name for name in files if name not in kept]
    for name in written:
        write_atomically(root / name, files[name])
    return written, kept
