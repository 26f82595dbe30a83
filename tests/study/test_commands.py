import json
import re
import sys

import pytest
from click.testing import CliRunner

from lemmacheck.cli.commands import app
from lemmacheck.errors import LemmacheckError


def run(*arguments):
    return CliRunner().invoke(app, [arguments[0], "--jobs", "1", *arguments[1:]], catch_exceptions=False)


def test_json_depends_on_the_seed_alone(manual_example):
    def output(*options):
        result = run("simulate", "--json", *options)
        assert result.exit_code == 0
        return re.sub(r'"seconds": [\d.]+', '"seconds": 0', result.stdout)

    first = output()
    assert output() == output("--no-cache", "--jobs", "2") == first
    (experiment,) = json.loads(first)["experiments"]
    assert json.loads(output("--seed", "1"))["experiments"] != [experiment]
    verdicts = {(item["role"], item["verdict"]) for item in experiment["comparisons"]}
    assert verdicts == {("bound", "consistent"), ("control", "rejected")}


@pytest.mark.parametrize(
    ("call", "status"),
    [
        ("compare('b', 2, at_most=3)", 0),
        ("compare('b', 2, at_most=1)", 1),
        ("compare('b', 2, at_most=1, inside=False)", 0),
        ("compare('b', 2, at_most=1, known_false=True)", 0),
        ("compare('b', 2, at_most=3, known_false=True)", 1),
        ("control('b', 2, at_most=1)", 0),
        ("control('b', 2, at_most=3)", 1),
    ],
)
def test_exit_status_tells_the_unexpected(write, call, status):
    write("simulations/one.py", f"def simulate(run):\n    run.{call}")
    assert run("simulate").exit_code == status


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("run.trials(trial, [{'n': 0}], count=1)", "broken.py:2: ZeroDivisionError"),
        ("run.trials(trial, [{'n': 1}], count=1)", "must return a dict"),
        ("run.trials(lambda rng: {}, [{}], count=1)", "broken.py:4: A trial must be a function"),
        ("run.compare(", "broken.py:4: '(' was never closed"),
        ("import absent_library", "broken.py:4: ModuleNotFoundError"),
    ],
)
def test_a_broken_experiment_is_located_and_the_others_run(write, body, message):
    write("simulations/broken.py", f"def trial(rng, n):\n    return 1 / n\ndef simulate(run):\n    {body}")
    write(
        "simulations/sound.py", "def simulate(run):\n    print('noise')\n    run.compare('b', 2, at_most=3)"
    )
    result = run("simulate", "--json")
    assert result.exit_code == 2
    assert message in result.stderr
    assert json.loads(result.stdout)["experiments"][1]["as_expected"]


def test_an_unknown_name_gets_a_suggestion(manual_example):
    with pytest.raises(LemmacheckError, match="Did you mean `hoeffding`"):
        run("simulate", "hoefding")


def test_nothing_to_run_is_an_error(root):
    with pytest.raises(LemmacheckError, match="No module"):
        run("simulate")


def test_an_authors_own_scripts_are_left_alone(manual_example, root, write):
    write("simulations.py", "raise SystemExit('ran simulations.py')")
    write("figures/old_plot.py", "raise SystemExit('ran old_plot.py')")
    path = list(sys.path)
    assert run("figures").exit_code == 0
    assert sys.path == path
    assert "simulations.hoeffding" not in sys.modules


def test_figures_have_embedded_fonts_and_the_same_bytes_each_time(manual_example, root, monkeypatch):
    def draw():
        assert run("figures").exit_code == 0
        return {kind: (root / f"figures/hoeffding.{kind}").read_bytes() for kind in ("pdf", "png", "csv")}

    files = draw()
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    monkeypatch.chdir(root / "figures")
    assert draw() == files
    assert b"/FontFile2" in files["pdf"]
    assert b"/Type3" not in files["pdf"]
    assert b"/Subtype /Image" not in files["pdf"]
    assert files["csv"].startswith(b"n,t,rate,rate_low,rate_high,bound\n10,0.1,")
