"""The command `init`."""

import shlex
from pathlib import Path

import click

from lemmacheck.cli import options
from lemmacheck.files import printable

MOST_FILES_LISTED = 12


@click.command()
@click.argument("folder", default=".", metavar="DIR", type=options.PATH)
@click.option("--example", is_flag=True, help="Lay out the study of clustering theory.")
def init(folder: Path, example: bool) -> None:
    """Lay out a study, with a working claim, experiment, figure and property test.

    DIR is a new folder, or your paper's. No file is overwritten.
    """
    from lemmacheck.cli.scaffolding import lay_out

    written, kept = lay_out(folder, example=example)
    for action, names in (("Wrote", written), ("Left as it was:", kept)):
        for name in names[:MOST_FILES_LISTED]:
            print(action, printable(str(folder / name)))
        if len(names) > MOST_FILES_LISTED:
            print(f"    and {len(names) - MOST_FILES_LISTED} more files")
    print("\nNext:")
    if folder != Path():
        print(f"    cd {printable(shlex.quote(str(folder)))}")
    print("    lemmacheck check bounds\n    lemmacheck report --html report.html")
