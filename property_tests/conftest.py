"""Seeded and quick by default. `--hypothesis-profile thorough` draws afresh, and more."""

from hypothesis import settings

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.register_profile("thorough", max_examples=1000, deadline=None)


def pytest_configure(config):
    settings.load_profile(config.getoption("--hypothesis-profile") or "quick")
