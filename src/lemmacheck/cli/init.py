"""The command `init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from lemmacheck.files import printable

MOST_FILES_LISTED = 12


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder, or your paper's.")] = Path(),
    example: Annotated[bool, typer.Option("--example", help="Lay out the study of clustering theory.")] = False,
) -> None:
    """Lay out a study, with a working claim, experiment, figure and property test. No file is overwritten."""
    from lemmacheck.study.scaffolding import lay_out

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
