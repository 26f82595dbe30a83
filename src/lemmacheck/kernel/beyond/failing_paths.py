"""Paths as evidence: that a limit can be approached, or that an expansion is false or undefined along one."""

from dataclasses import replace

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.approach import NAME, Approach, Lacking
from lemmacheck.kernel.analysis.orders import SMALL, Error
from lemmacheck.kernel.analysis.paths import Path
from lemmacheck.kernel.analysis.ratios import Quantity, Ratio
from lemmacheck.kernel.beyond.expansions import accumulations, approaches, difference, eventual_sign, moving
from lemmacheck.kernel.beyond.statements import (
    claiming,
    relation_of,
    replaced,
    require,
    transformed,
)
from lemmacheck.kernel.beyond.steps import Evidence, rule
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import is_zero, quotient
from lemmacheck.kernel.forms import Template
from lemmacheck.kernel.logic import positive_form
from lemmacheck.kernel.signs import NEGATIVE, OF_COMPARISON, POSITIVE, ZERO
from lemmacheck.kernel.terms import Term, total
from lemmacheck.kernel.tree import Call, Expr, Formula, Relation, Statement, all_of, call, expression

Paths = dict[str, Template]
ALONG = "it fails along this path, as {parameter} -> oo"


@rule("", shows="example", asymptotic=True)
def limit_point(statement: Statement, *, path: Paths, whole_numbers: bool) -> Evidence:
    Path(statement, path, whole_numbers=whole_numbers)
    return Evidence([])


def parameter_of(path: Paths, parameter: str) -> None:
    require(all(part.variable == parameter for part in path.values()), "a path has another parameter")


def _too_large(gap: Quantity, comparison: str, error: Error, approach: Approach) -> bool:
    """Whether the gap is on the wrong side of every function of an O or o, by a margin that sums keep."""
    limit, finite = Ratio(gap, error.size, approach).limit()
    way = approach.sign(limit) * approach.sign(error.size)
    wrong = way != 0 and not (NEGATIVE, ZERO, POSITIVE)[way + 1] & OF_COMPARISON[comparison]
    return wrong and (error.kind == "o" or not finite)


def _out_of_step(gap: Quantity, comparison: str, error: Error, approach: Approach) -> bool:
    """The same for Theta, Omega and omega. An equation must fail even if these are read as bounding sizes."""
    limit, finite = Ratio(gap, error.size, approach).limit()
    sign, allowed = approach.sign(limit), OF_COMPARISON[comparison]
    if allowed == ZERO:
        return (sign == 0 or (finite and error.kind == "omega")) or (not finite and error.kind == "Theta")
    if (1 if allowed & POSITIVE else -1) * approach.sign(error.size) < 0:
        return error.kind == "Theta" and not finite and sign > 0
    return sign <= 0 or (finite and error.kind == "omega")


def _require_failure(goal: Relation, approach: Approach, *, logarithms: bool) -> None:
    gap, left, right = difference(goal, approach, logarithms=logarithms)
    require(all(error.kind in SMALL for error in left.every_error))
    # Against orders on the right, one function on the left is enough, and its centre is one.
    errors = right.every_error or left.every_error
    if not errors:
        sign = (NEGATIVE, ZERO, POSITIVE)[eventual_sign(gap, approach) + 1]
        require(not sign & OF_COMPARISON[goal.comparison], "the claim holds along the path")
    elif len(errors) == 1 and errors[0].kind not in SMALL:
        require(_out_of_step(gap, goal.comparison, errors[0], approach), "the claim holds along the path")
    else:
        require(
            all(error.kind in SMALL and _too_large(gap, goal.comparison, error, approach) for error in errors)
        )


@rule("", shows="refuted", note=ALONG, asymptotic=True)
def fails_along(
    statement: Statement,
    *,
    path: Paths,
    parameter: str,
    whole_numbers: bool,
    logarithms: bool,
    near: list[Formula],
    terms: list[Expr],
    values: list[Expr],
) -> Evidence:
    """The terms have these values wherever the conditions `near` hold too, which they eventually do on the path."""
    moving(statement)
    parameter_of(path, parameter)
    along = Path(statement, path, whole_numbers=whole_numbers)
    require(along.approach.truth(positive_form(all_of(*near))))
    conclusion = replaced(statement.conclusion, dict(zip(terms, values, strict=True)))
    needed: list[Formula] = [Relation(term, "=", value) for term, value in zip(terms, values, strict=True)]
    if forms.is_scalar(conclusion):
        require(not along.approach.truth(positive_form(conclusion)), "the claim holds along the path")
    else:
        goal = relation_of(replace(statement, conclusion=conclusion))
        _require_failure(goal, along.approach, logarithms=logarithms)
        needed += accumulations(goal)
    return Evidence([claiming(statement, formula, *near) for formula in needed], along.witness)


def without_orders(side: Expr) -> Expr:
    def dropped(node: forms.Node) -> forms.Node:
        return expression(0) if isinstance(node, Call) and node.function in forms.ORDERS else node

    return transformed(side, dropped)


def stated_coefficient(side: Expr, power: Expr, approach: Approach) -> Term:
    """The sum of the side's summands that are multiples of a power, over that power."""
    unit = approach.term(power)
    multiples = (quotient(summand, unit) for summand in approach.term(side).summands())
    return total(multiple for multiple in multiples if NAME not in multiple.variables)


@rule(
    "",
    shows="refuted",
    note=ALONG + "; the coefficient of {power} is {coefficient}, not {stated}",
    asymptotic=True,
)
def wrong_coefficient(
    statement: Statement,
    *,
    path: Paths,
    parameter: str,
    whole_numbers: bool,
    near: list[Formula],
    terms: list[Expr],
    values: list[Expr],
    factor: Expr,
    power: Expr,
    stated: Expr,
    coefficient: Expr,
) -> Evidence:
    """A refutation, and a proof of the expansion as far as one power, with that power's coefficient put right.

    Both sides are first divided by a factor.
    """
    shared = {
        "parameter": parameter,
        "whole_numbers": whole_numbers,
        "near": near,
        "terms": terms,
        "values": values,
    }
    evidence, goal = fails_along(statement, path=path, logarithms=False, **shared), relation_of(statement)  # type: ignore[arg-type]
    centre = without_orders(goal.right) / factor
    for approach in approaches(statement):
        require(is_zero(stated_coefficient(centre, power, approach) - approach.term(stated)))
    mended = Relation(
        without_orders(goal.left) / factor, "=", centre + (coefficient - stated) * power + call("o", power)
    )
    return replace(evidence, premises=[*evidence.premises, replace(statement, conclusion=mended)])


@rule("", shows="undefined", note="that is so far along this path, as {parameter} -> oo", asymptotic=True)
def undefined_along(statement: Statement, *, path: Paths, parameter: str, whole_numbers: bool) -> Evidence:
    """A scalar part of a side, outside every binder, eventually has no value."""
    parameter_of(path, parameter)
    along = Path(statement, path, whole_numbers=whole_numbers)
    pending = [(goal := relation_of(statement)).right, goal.left]
    while pending:
        tree = pending.pop()
        if forms.is_scalar(tree):
            try:
                along.approach.term(tree)
            except Lacking as error:
                return Evidence([], along.witness, error.term)
        elif isinstance(tree, Call) and (
            not forms.is_form(tree) or tree.function in ("multiple", *forms.ORDERS)
        ):
            pending += tree.arguments
    raise Rejected("the claim is defined along the path")
