import doctest
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_examples_in_the_manual_are_right(monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, attempted = doctest.testfile(str(ROOT / "docs" / "python.md"), module_relative=False)
    assert attempted and not failed
