"""The one place where a verdict is made."""

from dataclasses import dataclass, field, replace
from typing import Any

from lemmacheck.kernel import forms, logic, points
from lemmacheck.kernel.encoding import Rejected, decode, fingerprint
from lemmacheck.kernel.proofs import Proof, Task, check
from lemmacheck.kernel.tree import FALSE, Expr, Formula, Relation, Statement, all_of

FORMAT = 1
Certificate = dict[str, Any]


@dataclass(frozen=True)
class Judgement:
    verdict: str
    witness: dict[str, Expr] = field(default_factory=dict)
    term: Expr | None = None
    holds_where_defined: bool | None = None
    clashing: tuple[int, ...] = ()
    facts: tuple[str, ...] = ()
    uses_z3: bool = False
    # For a counterexample beyond scalars: a relation between numbers that equal its two sides, if one is known.
    sides: Relation | None = None
    # What else was established, such as a constant that works: phrases, with trees for their named fields.
    notes: tuple[tuple[str, dict[str, Any]], ...] = ()


def replay(statement: Statement, certificate: Certificate) -> Judgement:
    """Return what the certificate establishes about the statement, or raise Rejected."""
    try:
        if certificate["format"] != FORMAT:
            raise Rejected("the certificate has an unknown format")
        if certificate["claim"] != fingerprint(statement):
            raise Rejected("the certificate is for another claim")
        if not forms.is_scalar(statement):
            from lemmacheck.kernel.beyond.verdicts import judge

            return judge(statement, certificate)
        return VERDICTS[certificate["verdict"]](statement, certificate)
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise Rejected("the certificate is malformed") from error
    except points.NoValue as error:
        raise Rejected("the claim is undefined at the point") from error


def whole_claim(statement: Statement) -> list[Task]:
    """Goals that say that the conclusion is defined, and true, wherever the conditions are met."""
    conclusion = logic.positive_form(statement.conclusion)
    return _goals(statement, all_of(logic.defined(conclusion), conclusion))


def where_defined(statement: Statement) -> list[Task]:
    conclusion = logic.positive_form(statement.conclusion)
    needed = logic.with_domains(conclusion)[:-1] if isinstance(conclusion, Relation) else []
    return _goals(replace(statement, conditions=(*statement.conditions, *needed)), conclusion)


def no_point(statement: Statement, clashing: list[int]) -> list[Task]:
    return _goals(
        replace(statement, conditions=tuple(statement.conditions[index] for index in clashing)), FALSE
    )


def _goals(statement: Statement, formula: Formula) -> list[Task]:
    return [
        logic.goal_of(context, formula) for context in logic.cases(statement.conditions, statement.integers)
    ]


def _by_proof(verdict: str, goals: list[Task], proofs: list[Proof]) -> Judgement:
    steps = [step for _, step in check(goals, proofs)]
    facts = sorted({instance[0] for step in steps for instance in step.get("facts", ())})
    return Judgement(verdict, facts=tuple(facts), uses_z3=any(step["rule"] == "polynomial" for step in steps))


def _point(statement: Statement, data: dict[str, Any]) -> dict[str, Expr]:
    point = {name: decode(data[name]) for name in statement.variables}
    if not points.meets_conditions(statement, point):
        raise Rejected("the point is not certified to meet the conditions")
    return point


def _proved(statement: Statement, certificate: Certificate) -> Judgement:
    # The example shows that the claim is not vacuous.
    _point(statement, certificate["example"])
    return _by_proof("proved", whole_claim(statement), certificate["proofs"])


def _vacuous(statement: Statement, certificate: Certificate) -> Judgement:
    clashing = [range(len(statement.conditions))[index] for index in certificate["clashing"]]
    judgement = _by_proof("vacuous", no_point(statement, clashing), certificate["proofs"])
    return replace(judgement, clashing=tuple(clashing))


def _refuted(statement: Statement, certificate: Certificate) -> Judgement:
    point = _point(statement, certificate["witness"])
    if points.truth(logic.positive_form(statement.conclusion), point):
        raise Rejected("the claim holds at the witness")
    return Judgement("refuted", point)


def _undefined(statement: Statement, certificate: Certificate) -> Judgement:
    point = _point(statement, certificate["witness"])
    try:
        points.truth(logic.positive_form(statement.conclusion), point)
    except points.NoValue as error:
        judgement = Judgement("undefined", point, error.term)
    else:
        raise Rejected("the claim is defined at the witness")
    if "proofs" in certificate:
        proved = _by_proof("undefined", where_defined(statement), certificate["proofs"])
        return replace(proved, witness=point, term=judgement.term, holds_where_defined=True)
    if "counterexample" in certificate:
        _refuted(statement, {"witness": certificate["counterexample"]})
        return replace(judgement, holds_where_defined=False)
    return judgement


VERDICTS = {"proved": _proved, "refuted": _refuted, "undefined": _undefined, "vacuous": _vacuous}
