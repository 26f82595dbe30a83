"""The table of commands. Each imports what it needs only when it runs."""

import click

from lemmacheck.cli import check, init, sharpen, study


@click.group(
    commands=[
        init.init,
        check.check,
        check.replay,
        sharpen.sharpen,
        study.simulate,
        study.figures,
        study.report,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="lemmacheck", message="lemmacheck %(version)s")
def app() -> None:
    """Prove or refute the inequalities in a paper, and test its bounds by simulation."""
