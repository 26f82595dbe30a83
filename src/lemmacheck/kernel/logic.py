"""Connectives and definedness: from a statement down to goals about the sign of one term."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

from lemmacheck.kernel import signs
from lemmacheck.kernel.context import IMPOSSIBLE, Context, context_of
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.functions import FUNCTIONS, PARAMETERS
from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.terms import Undefined
from lemmacheck.kernel.tree import (
    TRUE,
    Call,
    Connective,
    Expr,
    Formula,
    Relation,
    all_of,
    any_of,
    conjuncts,
    substitute_formula,
    walk,
)

MOST_CASES = 256


def positive_form(formula: Formula, *, negate: bool = False) -> Formula:
    """The same formula, or its negation, in `and` and `or` alone. The order of reading is kept."""
    if isinstance(formula, Relation):
        if not negate:
            return formula
        comparison = signs.COMPARISON[signs.ANY - signs.OF_COMPARISON[formula.comparison]]
        return Relation(formula.left, comparison, formula.right)  # type: ignore[arg-type]
    match formula.kind, formula.parts:
        case "not", [part]:
            return positive_form(part, negate=not negate)
        case "implies", [premise, result]:
            return positive_form(any_of(Connective("not", (premise,)), result), negate=negate)
        case "iff", [left, right]:
            both = all_of(Connective("implies", (left, right)), Connective("implies", (right, left)))
            return positive_form(both, negate=negate)
        case "and" | "or", parts:
            join = all_of if (formula.kind == "and") != negate else any_of
            return join(*(positive_form(part, negate=negate) for part in parts))
    raise Rejected("a formula is malformed")


def domains(node: Expr | Relation) -> list[tuple[Call, Formula]]:
    """Each call that may lack a value, inner ones first, with the condition for it to have one."""
    calls = dict.fromkeys(part for part in walk(node) if isinstance(part, Call))
    return [
        (call, substitute_formula(domain, dict(zip(PARAMETERS, call.arguments, strict=False))))
        for call in calls
        if (domain := FUNCTIONS[call.function].domain) != TRUE
    ]


def defined(formula: Formula) -> Formula:
    """A formula that is itself defined everywhere, and true exactly where this one, in positive form, is defined."""
    if isinstance(formula, Relation):
        return all_of(*(domain for _, domain in domains(formula)))
    result: Formula = TRUE
    for part in reversed(formula.parts):
        stops_here = positive_form(part, negate=formula.kind == "and")
        result = defined(part) if result == TRUE else all_of(defined(part), any_of(stops_here, result))
    return result


def alternatives(formula: Formula) -> list[tuple[Relation, ...]]:
    """The ways in which a formula in positive form can hold."""
    if isinstance(formula, Relation):
        return [(formula,)]
    options = [alternatives(part) for part in formula.parts]
    choices = itertools.product(*options) if formula.kind == "and" else zip(itertools.chain(*options))
    found = [sum(choice, ()) for choice in itertools.islice(choices, MOST_CASES + 1)]
    if len(found) > MOST_CASES:
        raise Rejected("the conditions have too many cases")
    return found


def with_domains(relation: Relation) -> list[Relation]:
    """The relation, after the plain conditions that follow from its being defined."""
    needed = (part for _, domain in domains(relation) for part in conjuncts(domain))
    return [*(part for part in needed if isinstance(part, Relation)), relation]


def assuming(context: Context, relations: Iterable[Relation]) -> Context:
    """The context with relations that are known to be defined and true."""
    try:
        # Each is read in the light of those before it, and the short ones tell the most.
        for relation in sorted(relations, key=lambda relation: sum(1 for _ in walk(relation))):
            for part in with_domains(relation):
                if not context.knows(constraint := context.constraint(part)):
                    context = context.assuming(constraint)
    except Undefined:
        return context.assuming(IMPOSSIBLE)
    return context


def cases(conditions: Iterable[Formula], integers: frozenset[str]) -> list[Context]:
    """Contexts that between them contain every point that meets the conditions."""
    anywhere = context_of((), integers)
    return [assuming(anywhere, case) for case in alternatives(positive_form(all_of(*conditions)))]


@dataclass(frozen=True)
class Compound:
    """At every point of the context where the formula is defined, read from left to right, it is true."""

    context: Context
    formula: Connective

    @property
    def evident(self) -> bool:
        return self.context.contradictory or self.context.holds(self.formula)


def goal_of(context: Context, formula: Formula) -> Goal | Compound:
    if isinstance(formula, Connective):
        return goal_of(context, formula.parts[0]) if len(formula.parts) == 1 else Compound(context, formula)
    return Goal.of(context, *(IMPOSSIBLE if context.contradictory else context.constraint(formula)))


def each(goal: Compound) -> list[Goal | Compound]:
    """Prove each part of a conjunction. Those before it hold, so it is defined and may use them."""
    if goal.formula.kind != "and":
        raise Rejected("the goal is not a conjunction")
    context, goals = goal.context, []
    for part in conjuncts(goal.formula):
        if not (subgoal := goal_of(context, part)).evident:
            goals.append(subgoal)
            if isinstance(subgoal, Goal):
                context = context.assuming(Constraint(subgoal.term, subgoal.allowed))
    return goals


def pick(goal: Compound, *, index: int) -> list[Goal | Compound]:
    """Prove one alternative. Where reading does not reach it, an earlier one holds."""
    if goal.formula.kind != "or":
        raise Rejected("the goal is not a disjunction")
    return [goal_of(goal.context, goal.formula.parts[index])]


def otherwise(goal: Compound) -> list[Goal | Compound]:
    """Prove the other alternatives where the first fails. With none left, show that there is no such point."""
    if goal.formula.kind != "or":
        raise Rejected("the goal is not a disjunction")
    if not goal.formula.parts:
        return [Goal.of(goal.context, *IMPOSSIBLE)]
    first, *rest = goal.formula.parts
    failures = alternatives(positive_form(first, negate=True))
    return [goal_of(assuming(goal.context, failure), any_of(*rest)) for failure in failures]
