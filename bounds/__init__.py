"""The sources' bounds as functions. Every formula is written once, in a claims file of this folder."""

from pathlib import Path

from lemmacheck.evaluate import Book, load


def book(name: str) -> Book:
    """Load NAME.claims from this folder."""
    return load(Path(__file__).with_name(f"{name}.claims"))
