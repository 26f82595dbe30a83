"""The table of commands. Each imports what it needs only when it runs."""

from typing import Annotated

import typer

from lemmacheck.cli import check, init, sharpen, study

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    init.init,
    check.check,
    check.replay,
    sharpen.sharpen,
    study.simulate,
    study.figures,
    study.report,
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        import lemmacheck

        print(f"lemmacheck {lemmacheck.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Prove or refute the inequalities in a paper, and test its bounds by simulation."""
