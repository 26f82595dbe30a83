"""The `lemmacheck` command."""

import io
import sys

from lemmacheck.errors import LemmacheckError


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A label in Greek must not end the run on a terminal that cannot show it.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if sys.argv[1:2] == ["check"]:
            _warm_up(sys.argv[2:])
        _run()
    except LemmacheckError as error:
        from lemmacheck.files import printable

        print(*map(printable, str(error).split("\n")), sep="\n", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def _warm_up(arguments: list[str]) -> None:
    """Let workers load while this process loads Click and reads the claims. Their number is only a guess."""
    from lemmacheck.checking.child import collect_seldom
    from lemmacheck.checking.workers import Workers, default_jobs

    collect_seldom()
    is_small = any(
        word.startswith(("-c", "--claim", "--jobs", "--memory", "-h", "--help")) for word in arguments
    )
    modules = ("lemmacheck.checking.tasks", "lemmacheck.kernel.replay", "lemmacheck.language")
    Workers().warm_up(*modules, count=1 if is_small else default_jobs())


def _run() -> None:
    import click

    from lemmacheck.cli.commands import app

    # Left to itself, Click answers Ctrl-C with status 1, which here means that a claim failed.
    try:
        app(prog_name="lemmacheck", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        raise KeyboardInterrupt from None
