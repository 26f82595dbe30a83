"""Imports point inward, as docs/contributing.md draws them."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import lemmacheck

PACKAGE = Path(lemmacheck.__file__).parent
# A part may import only those of a lower layer.
LAYERS = [
    {"kernel", "errors", "lazy"},
    {"files"},
    {"language", "montecarlo", "neighbors"},
    {"evaluate", "latex", "plotting", "manifolds"},
    {"search", "sample_sizes", "clustering"},
    {"checking", "strategies"},
    {"sharpening", "study"},
    {"report"},
    {"cli", "pytest_plugin"},
    {"__init__", "__main__", "starter"},
]
LAYER_OF = {part: number for number, layer in enumerate(LAYERS) for part in layer}


def imported(part):
    """Every name that the part imports, also inside functions, as a list of its dotted words."""
    for path in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((prefix + name.name).split(".") for name in node.names)


def test_every_part_has_a_layer():
    assert {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")} == set(
        LAYER_OF
    )


@pytest.mark.parametrize("part", sorted(LAYER_OF.keys() - LAYERS[-1]))
def test_imports_point_inward(part):
    used = {(*words, "__init__")[1] for words in imported(part) if words[0] == "lemmacheck"} - {part}
    assert {other for other in used if LAYER_OF[other] >= LAYER_OF[part]} == set()


def test_the_kernel_trusts_only_its_three_libraries():
    libraries = {words[0] for words in imported("kernel")} - sys.stdlib_module_names
    assert libraries == {"lemmacheck", "flint", "quicktions", "z3"}


def test_a_one_line_check_loads_no_heavy_library():
    line = [sys.executable, "-X", "importtime", "-m", "lemmacheck", "check", "--no-cache", "-c", "1 < 2"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    loaded = {row.split("|")[-1].strip() for row in done.stderr.splitlines()}
    assert "flint" in loaded
    assert loaded.isdisjoint(
        {"numpy", "numba", "matplotlib", "sympy", "scipy", "jinja2", "rich", "watchfiles"}
    )
