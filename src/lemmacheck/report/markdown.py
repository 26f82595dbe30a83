"""Writing a report as Markdown, and telling whether a written one is still current."""

import difflib
import re
from urllib.parse import quote

import jinja2

from lemmacheck.montecarlo.comparisons import rounded
from lemmacheck.montecarlo.table import Table
from lemmacheck.report.contents import Report

FILE_NAME = "paper_checks.md"

# The template puts these marks around all that follows from the claims alone.
VERDICTS = re.compile(r"^<!-- verdicts -->$(.*?)^<!-- /verdicts -->$", re.DOTALL | re.MULTILINE)
CODE_SPAN = re.compile(r"(?<!`)(`[^`|]+`)(?!`)")
MARKUP = re.compile(r"[\\`*\[\]|$~]|<(?=[\w/!?])|&(?=[#\w]+;)|(?<![^\W_])_|_(?![^\W_])")
BLOCK_MARK = re.compile(r"^(\d+(?=[.)] )|(?=[#>]|[+-]\D))")


def to_markdown(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lemmacheck.report"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(text=text, code=code, table=table, url=quote)
    page = environment.get_template(f"{FILE_NAME}.jinja").render(report=report)
    return re.sub(r"\n{3,}", "\n\n", page).strip() + "\n"


def stale_lines(report: Report, written: str) -> list[str]:
    """Return how the claims' parts of `written` differ from those of `report`, as the lines of a diff."""
    old, new = ("".join(VERDICTS.findall(page)).splitlines() for page in (written, to_markdown(report)))
    return list(difflib.unified_diff(old, new, FILE_NAME, "now", n=0, lineterm=""))


def text(value: object) -> str:
    """Return one line that shows as the text itself, even in a table. Only `code spans` are kept."""
    parts = CODE_SPAN.split(" ".join(str(value).split()))
    line = "".join(part if i % 2 else MARKUP.sub(r"\\\g<0>", part) for i, part in enumerate(parts))
    return BLOCK_MARK.sub(r"\1\\", line)


def code(formula: str) -> str:
    return text(f"`{formula}`")


def table(data: Table) -> str:
    lines = table_cells(data)
    heading, *rows = (f"| {' | '.join(map(text, line))} |" for line in lines)
    return "\n".join([heading, "|" + "---|" * len(lines[0]), *rows])


def table_cells(data: Table) -> list[list[str]]:
    """Return the heading and the rows, with rounded numbers and each interval beside its estimate."""
    names = data.columns
    estimates = [name for name in names if {f"{name}_low", f"{name}_high"} <= set(names)]
    columns = [name for name in names if not any(name in (f"{x}_low", f"{x}_high") for x in estimates)]

    def cell(row: dict, name: str) -> str:
        if row.get(name) is None:
            return ""
        if f"{name}_low" in row and name in estimates:
            return f"{rounded(row[name])} ({rounded(row[f'{name}_low'])} to {rounded(row[f'{name}_high'])})"
        return rounded(row[name])

    return [[name.replace("_", " ") for name in columns], *([cell(r, n) for n in columns] for r in data)]
