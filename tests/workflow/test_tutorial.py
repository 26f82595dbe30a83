import doctest
import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from lemmacheck.cli.commands import app

DOCS = Path(__file__).parents[2] / "docs"
BLOCK = re.compile(r"([^\n]*)\n\n```(\w+)\n(.*?)```", re.DOTALL)


def run(line):
    return CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)


def test_the_tutorial_does_what_it_says(monkeypatch):
    monkeypatch.setattr("lemmacheck.checking.claims.default_jobs", lambda: 1)
    page, commands = (DOCS / "tutorial.md").read_text("utf-8"), 0
    for lead, language, text in BLOCK.findall(page):
        if language == "console":
            line, expected = text.removeprefix("$ ").split("\n", 1)
            output = run(line + " --jobs 1" * ("simulate" in line)).stdout
            assert doctest.OutputChecker().check_output(expected, output, doctest.ELLIPSIS), output
            commands += 1
        elif "replacing the file's last line" in lead:
            path = Path("bounds/regret.claims")
            path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]) + text)
        else:
            (path := Path(lead.strip("`:"))).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    assert commands == 4
    hook, job = re.findall(r"(?:entry|run): (lemmacheck .*)", page)
    assert run(hook).exit_code == 0
    assert run(job).exit_code == 1
    assert run("lemmacheck report --jobs 1").exit_code == run(job).exit_code == 0


def test_the_contributors_examples_run():
    failed, attempted = doctest.testfile(str(DOCS / "contributing.md"), module_relative=False)
    assert attempted and not failed
