"""A proof in words: one line for each step, indented under the step that called for it."""

from collections.abc import Iterator
from typing import Any

from lemmacheck.kernel import forms, replay, signs
from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.motion import Anchor
from lemmacheck.kernel.proofs import Proof, Task, arguments_of, subgoals
from lemmacheck.kernel.terms import ONE, Term, to_tree, total
from lemmacheck.kernel.tree import Call, Expr, Statement
from lemmacheck.language import show

# Steps that only rearrange the hypotheses, and that an author would not write down.
SILENT = frozenset({"each", "pick", "otherwise", "forget", "drop"})
CLOSING = frozenset({"polynomial", "bisect"})
LONGEST_FORMULA = 110


def explain(statement: Statement, certificate: replay.Certificate) -> list[str]:
    """The steps of a certificate that has been replayed. A witness has none."""
    if not forms.is_scalar(statement):
        from lemmacheck.search.beyond.explain import explain_beyond

        return explain_beyond(statement, certificate)
    if "proofs" not in certificate:
        return []
    if certificate["verdict"] == "vacuous":
        goals = replay.no_point(statement, certificate["clashing"])
    else:
        goals = (replay.whole_claim if certificate["verdict"] == "proved" else replay.where_defined)(
            statement
        )
    lines = list(_lines([goal for goal in goals if not goal.evident], certificate["proofs"], 0))
    return lines or ["Simplify; the sign of what is left follows from the conditions."]


def _lines(goals: list[Task], proofs: list[Proof], depth: int, stated: Goal | None = None) -> Iterator[str]:
    for goal, step in zip(goals, proofs, strict=True):
        left, indent, last = subgoals(goal, step), depth, stated
        if isinstance(goal, Goal) and step["rule"] not in SILENT:
            words = _words(goal, step["rule"], arguments_of(step, goal))
            ending = "" if left or step["rule"] in CLOSING else " What remains is immediate."
            yield f"{'  ' * depth}{_opening(goal, stated)} {words}.{ending}"
            indent, last = depth + (len(left) > 1), goal
        yield from _lines(left, step.get("then", []), indent, last)


def _opening(goal: Goal, parent: Goal | None) -> str:
    """State the goal, unless it is too long to read. If it is unchanged, name the case that it is in."""
    if parent and goal.term == parent.term:
        new = [_relation(*part) for part in goal.context.hypotheses if part not in parent.context.hypotheses]
        return f"Where {' and '.join(new)}," if 0 < sum(map(len, new)) <= LONGEST_FORMULA else "Then"
    claim = _relation(goal.term, goal.allowed)
    return f"To show {claim if len(claim) <= LONGEST_FORMULA else 'what this leaves'}:"


def _text(term: Term) -> str:
    return show(_with_powers(to_tree(term)))


def _with_powers(expr: Expr) -> Expr:
    """Write exp(d*log(x)) as x^d."""
    match expr:
        case Call("exp", [Call("mul", [exponent, Call("log", [base])])]):
            return _with_powers(base) ** _with_powers(exponent)
        case Call(function, arguments):
            return Call(function, tuple(map(_with_powers, arguments)))
    return expr


def _relation(term: Term, allowed: signs.Signs) -> str:
    if allowed not in signs.COMPARISON:
        return "a contradiction"
    left = total(summand for summand in term.summands() if summand.items[0][1] > 0)
    return f"{_text(left)} {signs.COMPARISON[allowed]} {_text(left - term)}"


def _end(name: str, anchor: Anchor, inward: int) -> str:
    if anchor.value is None:
        return f"let {name} -> {'-oo' if inward > 0 else 'oo'}"
    return (
        f"let {name} -> {_text(anchor.value)}" if anchor.by_limit else f"put {name} = {_text(anchor.value)}"
    )


def _words(goal: Goal, rule: str, given: dict[str, Any]) -> str:
    name, term = given.get("name", ""), _text(given["term"]) if "term" in given else ""
    facts = ", ".join(dict.fromkeys(f'"{title}"' for title, _, _ in given.get("facts", ())))
    divisor = given.get("divisor", ONE)
    gap = "the difference" + (f", divided by {_text(divisor)}," if divisor != ONE else "")
    ends = " and ".join(
        _end(name, given[key], way) for key, way in (("low", 1), ("high", -1)) if key in given
    )
    match rule:
        case "monotone" | "stepwise" | "descent":
            anchor, inward = given.get("anchor", Anchor(None, True)), given.get("inward", -1)
            upward = (inward > 0) != bool(goal.allowed & signs.NEGATIVE)
            trend = "constant" if goal.allowed == signs.ZERO else "increasing" if upward else "decreasing"
            steps = "" if rule == "monotone" else f" over steps of {given.get('stride', 1)}"
            return f"{gap} is {trend}{steps} in {name}, so {_end(name, anchor, inward)}"
        case "taylor":
            return f"expand {gap.rstrip(',')} to order {given['order']} about {name} = {_text(given['anchor'].value)}"
        case "peak":
            return f"{gap} turns at most once in {name}, and is worst at an end, so {ends}"
        case "stationary":
            return f"{ends}, and look where the derivative in {name} of {gap} is 0"
        case "induction":
            return f"use induction on {name}, from {_text(given['anchor'].value)}"
        case "split":
            return "take the cases " + "; ".join(_relation(given["term"], case) for case in given["cases"])
        case "have":
            return f"first show {_relation(given['term'], given['allowed'])}"
        case "polynomial":
            return "this is polynomial arithmetic, which Z3 decides" + (f", given {facts}" if facts else "")
    return {
        "add": f"treat the part {term} and the rest separately",
        "factors": "find the sign of each factor",
        "logarithms": "take logarithms",
        "exponentials": "exponentiate",
        "squares": "square both sides",
        "invert": f"undo {term}",
        "contrapose": "suppose not, and contradict a condition",
        "substitute": f"put {name} = {term}",
        "change": f"write {given.get('new')} = {term}",
        "generalise": f"treat {term} as a variable {given.get('new')}",
        "cite": f"note {facts}",
        "estimate": f"use {facts}",
        "bisect": "check it by interval arithmetic",
    }[rule]
