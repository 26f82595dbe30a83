"""The certificate file: one statement and what is known of each of its links, as self-contained JSON.

Nothing in a file is trusted. It holds no verdict, and its certificates count only once they are replayed.
"""

import json
from dataclasses import dataclass, replace
from typing import Any

from lemmacheck.checking.results import Link
from lemmacheck.checking.tasks import Progress
from lemmacheck.errors import LemmacheckError
from lemmacheck.kernel.encoding import Rejected, decode_formula, encode
from lemmacheck.kernel.tree import Statement, variable_names

FORMAT = "lemmacheck certificate"
VERSION = 1


@dataclass(frozen=True)
class Record:
    """`searched` is the budget and the search's version, if they left a link undecided."""

    statement: Statement
    links: tuple[Progress, ...]
    label: str = ""
    expected: str | None = None
    searched: tuple[float, str] | None = None

    def to_text(self) -> str:
        statement = self.statement
        content = {
            "format": FORMAT,
            "version": VERSION,
            "label": self.label,
            "expected": self.expected,
            "statement": {
                "variables": statement.variables,
                "integers": sorted(statement.integers),
                "conditions": [encode(condition) for condition in statement.conditions],
                "conclusion": encode(statement.conclusion),
            },
            "links": [_encode_link(progress) for progress in self.links],
            **({"searched": self.searched} if self.searched else {}),
        }
        return json.dumps(content, separators=(",", ":")) + "\n"


def read_record(text: str) -> Record:
    try:
        content = json.loads(text)
        if content["format"] != FORMAT:
            raise KeyError("format")
        if content["version"] == VERSION:
            return _decode_record(content)
    except (Rejected, ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise LemmacheckError("This is not a certificate file, or it is damaged.") from None
    raise LemmacheckError(f"This certificate is not in format version {VERSION}. Check the claim again.")


def _encode_link(progress: Progress) -> dict[str, Any]:
    link = progress.link
    if link.certificate is not None:
        return {"certificate": link.certificate}
    part = progress.part and [[encode(condition) for condition in progress.part[0]], progress.part[1]]
    experiment = {"experiment": [link.experiment, *link.notes]} if link.experiment else {}
    return {"tried": link.tried, "tightest": link.tightest, "part": part, **experiment}


def _decode_record(content: dict[str, Any]) -> Record:
    statement = _decode_statement(content["statement"])
    links = tuple(_decode_link(index, link) for index, link in enumerate(content["links"]))
    if not links or len(links) != len(statement.links):
        raise Rejected("the links do not match the statement")
    expected = None if content["expected"] is None else str(content["expected"])
    searched = (float(content["searched"][0]), content["searched"][1]) if "searched" in content else None
    return Record(statement, links, str(content["label"]), expected, searched)


def _decode_link(index: int, data: dict[str, Any]) -> Progress:
    if "certificate" in data:
        return Progress(index, Link("", certificate=dict(data["certificate"])))
    tightest = data["tightest"] and {name: str(value) for name, value in data["tightest"].items()}
    part = data["part"] and (tuple(map(decode_formula, data["part"][0])), dict(data["part"][1]))
    experiment, *notes = map(str, data.get("experiment", [""]))
    link = Link("", tried=tuple(map(str, data["tried"])), tightest=tightest, notes=tuple(notes))
    return Progress(index, replace(link, experiment=experiment or None), part)


def _decode_statement(data: dict[str, Any]) -> Statement:
    variables, integers = tuple(data["variables"]), frozenset(data["integers"])
    conditions, conclusion = (
        tuple(map(decode_formula, data["conditions"])),
        decode_formula(data["conclusion"]),
    )
    used = {name for formula in (*conditions, conclusion) for name in variable_names(formula)}
    # A variable named `x + 1` would make the printed statement say something other than the replayed one.
    if not all(name.isidentifier() for name in variables) or len(set(variables)) < len(variables):
        raise Rejected("a variable's name is malformed")
    if not used | integers <= set(variables):
        raise Rejected("a variable is not declared")
    return Statement(variables, integers, conditions, conclusion)
