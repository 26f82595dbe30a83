"""Checking claims: each is searched and replayed in a worker process, under a deadline and a memory cap."""

from lemmacheck.checking.claims import DEFAULT_SECONDS, check, check_all
from lemmacheck.checking.results import Link, Result, exit_status

__all__ = ["DEFAULT_SECONDS", "Link", "Result", "check", "check_all", "exit_status"]
