"""Options that several commands share."""

from pathlib import Path

import click

# A file that cannot be read is reported with the results, and stops no other.
PATH = click.Path(path_type=Path, readable=False)

JSON = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
MEMORY = click.option("--memory", default=2048, metavar="MB", help="The memory cap for one claim.")
CLAIM_JOBS = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Claims to work on at once. The default is one for each core, up to 8.",
)
