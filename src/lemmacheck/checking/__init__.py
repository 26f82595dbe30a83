"""Checking claims: each is searched and replayed in a worker process, under a deadline and a memory cap."""

from typing import TYPE_CHECKING

from lemmacheck.lazy import lazy_exports

if TYPE_CHECKING:
    from lemmacheck.checking.claims import DEFAULT_SECONDS as DEFAULT_SECONDS
    from lemmacheck.checking.claims import check as check
    from lemmacheck.checking.claims import check_all as check_all
    from lemmacheck.checking.results import Link as Link
    from lemmacheck.checking.results import Result as Result
    from lemmacheck.checking.results import exit_status as exit_status

# The command starts its workers before it imports the kernel, so that both load at once.
__all__, __getattr__, __dir__ = lazy_exports(
    __name__,
    dict.fromkeys(["DEFAULT_SECONDS", "check", "check_all"], "claims")
    | dict.fromkeys(["Link", "Result", "exit_status"], "results"),
)
