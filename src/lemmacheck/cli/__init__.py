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
            from lemmacheck.checking.workers import Workers

            # The worker loads the search while this process loads Click and reads the claims.
            Workers().warm_up("lemmacheck.checking.tasks", "lemmacheck.search", "lemmacheck.language")
        _run()
    except LemmacheckError as error:
        from lemmacheck.files import printable

        print(*map(printable, str(error).split("\n")), sep="\n", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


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
