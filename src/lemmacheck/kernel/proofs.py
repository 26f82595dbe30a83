"""Proofs as JSON. A step names a rule and its arguments, and holds a proof for each goal that the rule leaves.

Goals that are evident need no proof, and are left out.
"""

from collections.abc import Callable, Iterator
from typing import Any

from lemmacheck.kernel import logic, motion, recurrence, rules, signs
from lemmacheck.kernel.encoding import Rejected, decode, encode
from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.logic import Compound
from lemmacheck.kernel.motion import Anchor
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.terms import Term, to_tree

Proof = dict[str, Any]
Task = Goal | Compound
Rule = Callable[..., list[Any]]

CONNECTIVE_RULES: dict[str, Rule] = {
    rule.__name__: rule for rule in (logic.each, logic.pick, logic.otherwise)
}
SIGN_RULES: dict[str, Rule] = {
    "split": rules.split,
    "have": rules.have,
    "add": rules.add,
    "factors": rules.factors,
    "logarithms": rules.logarithms,
    "exponentials": rules.exponentials,
    "squares": rules.squares,
    "invert": rules.invert,
    "contrapose": rules.contrapose,
    "forget": rules.forget,
    "drop": rules.drop,
    "substitute": rules.substitute,
    "change": rules.change,
    "generalise": rules.generalise,
    "cite": rules.cite,
    "estimate": rules.estimate,
    "polynomial": rules.polynomial,
    "bisect": rules.bisect,
    "monotone": motion.monotone,
    "taylor": motion.taylor,
    "peak": motion.peak,
    "stationary": motion.stationary,
    "induction": recurrence.induction,
    "stepwise": recurrence.stepwise,
    "descent": recurrence.descent,
}
SIGNS_IN_WORDS = {**signs.COMPARISON, signs.ANY: "any", 0: "none"}
SIGNS_OF_WORDS = {word: value for value, word in SIGNS_IN_WORDS.items()}


def written(key: str, value: Any) -> Any:
    """A rule's argument as JSON."""
    if key in ("allowed", "cases") and isinstance(value, int):
        return SIGNS_IN_WORDS[value]
    if isinstance(value, Term):
        return encode(to_tree(value))
    return [written(key, part) for part in value] if isinstance(value, list | tuple) else value


def read(key: str, data: Any, goal: Task) -> Any:
    def term(data: Any) -> Term:
        # The new variable of a change has no hypotheses yet, so nothing is assumed of it here.
        return convert(decode(data), goal.context)

    match key, data:
        case "term" | "divisor" | "inverse", _:
            return term(data)
        case "allowed", str():
            return SIGNS_OF_WORDS[data]
        case "cases", list():
            return [SIGNS_OF_WORDS[word] for word in data]
        case "anchor" | "low" | "high", [end, bool(by_limit)]:
            return Anchor(None if end is None else term(end), by_limit)
        case "facts", list():
            return [(name, [term(part) for part in arguments], term(own)) for name, arguments, own in data]
        case ("name" | "new" | "strategy", str()) | (
            "index" | "order" | "stride" | "inward" | "strictly",
            int(),
        ):
            return data
    raise Rejected(f"the argument {key} is malformed")


def arguments_of(step: Proof, goal: Task) -> dict[str, Any]:
    return {key: read(key, data, goal) for key, data in step.items() if key not in ("rule", "then")}


def subgoals(goal: Task, step: Proof) -> list[Task]:
    """Apply one step, and return the goals that it leaves open."""
    rule = (SIGN_RULES if isinstance(goal, Goal) else CONNECTIVE_RULES)[step["rule"]]
    return [subgoal for subgoal in rule(goal, **arguments_of(step, goal)) if not subgoal.evident]


def check(goals: list[Task], proofs: list[Proof]) -> Iterator[tuple[Task, Proof]]:
    """Replay a proof of each goal that is not evident, and yield every step once it has been applied."""
    pending = [(goal for goal in goals if not goal.evident), proofs]
    for goal, step in zip(*pending, strict=True):
        left = subgoals(goal, step)
        yield goal, step
        yield from check(left, step.get("then", []))
