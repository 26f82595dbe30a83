import re
import textwrap
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "simulations.md"


@pytest.fixture
def root(tmp_path, monkeypatch):
    """An empty study, which is also the current folder."""
    folder = tmp_path / "my paper"
    (folder / "simulations").mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def write(root):
    def write(name, text):
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(textwrap.dedent(text), encoding="utf-8")

    return write


@pytest.fixture
def manual_example(write):
    """The experiment and the figure, exactly as the manual prints them."""
    examples = re.findall(r"`(\w+/\w+\.py)`:\n\n```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    assert len(examples) == 2
    for name, text in examples:
        write(name, text)
