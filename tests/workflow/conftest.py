import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """Each test works in a folder of its own, with a cache of its own."""
    monkeypatch.setenv("LEMMACHECK_CACHE", str(tmp_path / ".cache"))
    monkeypatch.chdir(tmp_path)
