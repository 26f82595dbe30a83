import subprocess
import sys

import pytest


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Run `lemmacheck` in an empty folder, with a cache of its own."""
    monkeypatch.setenv("LEMMACHECK_CACHE", str(tmp_path / ".cache"))

    def run(*arguments):
        line = [sys.executable, "-m", "lemmacheck", *arguments]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert "Traceback" not in done.stderr
        return done

    return run
