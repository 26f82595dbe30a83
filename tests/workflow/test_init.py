import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from lemmacheck.cli.commands import app
from lemmacheck.errors import LemmacheckError

ROOT = Path(__file__).parents[2]


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def run_pytest(*arguments):
    """Load just our plug-in, by its module's name, so that no test depends on how it was installed."""
    line = [sys.executable, "-m", "pytest", "-q", "-p", "lemmacheck.pytest_plugin", *arguments]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(line, env=environment, capture_output=True, text=True, timeout=300)


def test_a_new_study_works_beside_the_authors_own_files():
    Path("figures").mkdir()
    for name in ("simulations.py", "figures/plot.py"):
        Path(name).write_text("raise SystemExit('This must never run.')\n")
    assert run("init").exit_code == 0
    assert run("report", "--jobs", "1").exit_code == 0
    assert "| Hoeffding's bound | consistent |" in Path("paper_checks.md").read_text("utf-8")
    assert Path("figures/sample_mean_tail.pdf").exists()
    assert "5 passed" in run_pytest().stdout


def test_nothing_is_overwritten():
    run("init", "paper")
    claims, figure = Path("paper/bounds/sample_mean.claims"), Path("paper/figures/sample_mean_tail.py")
    claims.write_text("mine")
    figure.unlink()
    assert f"Left as it was: {claims}" in run("init", "paper").stdout
    assert claims.read_text() == "mine" and figure.exists()


def test_a_file_in_a_folders_place_stops_it_before_anything_is_written():
    Path("simulations").write_text("mine")
    with pytest.raises(LemmacheckError, match="simulations: A folder is needed"):
        run("init")
    assert os.listdir() == ["simulations"]


def test_the_example_is_the_repositorys_study():
    run("init", "--example")
    for pattern in ("bounds/**/*.*", "simulations/*.*", "figures/*.py"):
        originals = [path for path in ROOT.glob(pattern) if "__pycache__" not in path.parts]
        assert originals
        for path in originals:
            assert path.relative_to(ROOT).read_bytes() == path.read_bytes()


def test_pytest_fails_a_false_claim_with_its_witness_and_place():
    Path("a.claims").write_text(
        "Step: x^2 >= 0 for x real\n"
        "Step: exp(x) > 1 + x for x real\n"
        "Known: 2 < 1\n    @expect refuted\n"
        "Mended by now: 1 < 2\n    @expect refuted\n"
        "Typo: y >= 0\n"
    )
    done = run_pytest()
    assert done.returncode == 1 and "3 failed, 2 passed" in done.stdout
    for phrase in (
        "Step (line 2)",
        "a.claims:2",
        "false at x = 0",
        "expected to be refuted",
        "`y` has no range",
    ):
        assert phrase in done.stdout


def test_pytest_loads_no_checker_where_there_are_no_claims():
    Path("test_it.py").write_text(
        "import sys\n"
        "def test_it():\n"
        "    loaded = {name for name in sys.modules if name.startswith(('lemmacheck', 'flint', 'numpy'))}\n"
        "    assert loaded == {'lemmacheck', 'lemmacheck.pytest_plugin'}\n"
    )
    assert "1 passed" in run_pytest().stdout
