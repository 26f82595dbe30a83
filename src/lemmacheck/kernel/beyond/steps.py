"""Steps as JSON: a rule's name, its arguments, and a proof of each statement that it leaves.

A rule's annotations say how its arguments are read. The checks that every rule needs are made here.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond.statements import assuming, is_asymptotic, is_plain, require, scalar_part
from lemmacheck.kernel.encoding import decode_formula, decode_term, encode
from lemmacheck.kernel.forms import Node, Template
from lemmacheck.kernel.proofs import Proof, Task
from lemmacheck.kernel.replay import whole_claim
from lemmacheck.kernel.tree import (
    BINDERS,
    Call,
    Expr,
    Formula,
    Relation,
    Statement,
    Variable,
    all_of,
    children,
    variable_names,
    walk,
)

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Evidence:
    """If the premises hold, the witness is an example of the conditions, or a counterexample."""

    premises: list[Statement]
    witness: dict[str, Expr] = field(default_factory=dict)
    term: Expr | None = None


class Lemma(NamedTuple):
    """If the premises hold, the formula is defined and true. It closes the goal, or else joins its conditions."""

    premises: list[Statement]
    formula: Formula


@dataclass(frozen=True)
class Rule:
    function: Callable[..., Any]
    words: str
    note: str
    asymptotic: bool

    @cached_property
    def kinds(self) -> dict[str, Any]:
        return get_type_hints(self.function)


class Applied(NamedTuple):
    rule: Rule
    arguments: dict[str, Any]
    evidence: Evidence


# By what they establish: "proof", "example", "refuted", "undefined" or "vacuous".
RULES: dict[tuple[str, str], Rule] = {}


def rule(
    words: str, *, shows: str = "proof", note: str = "", asymptotic: bool = False
) -> Callable[[Function], Function]:
    """Register a rule. `words` explains it and `note` goes with the verdict; both may name its arguments.

    A rule that shows a "proof" returns statements that imply the goal, and any other returns `Evidence`.
    Only an `asymptotic` rule is given goals with a limit or a hidden constant.
    """

    def register(function: Function) -> Function:
        assert (shows, function.__name__) not in RULES, function.__name__
        RULES[shows, function.__name__] = Rule(function, words, note, asymptotic)
        return function

    return register


def written(value: Any) -> Any:
    if isinstance(value, Template):
        return [value.variable, encode(value.body)]
    if isinstance(value, Expr | Formula):
        return encode(value)
    if isinstance(value, dict):
        return {key: written(part) for key, part in value.items()}
    return [written(part) for part in value] if isinstance(value, list | tuple) else value


def _read(kind: Any, data: Any, statement: Statement) -> Any:
    if kind is Expr:
        return _checked(decode_term(data), statement)
    if kind is Template:
        name, body = data
        require(name.isidentifier(), "a variable's name is malformed")
        return Template(name, _checked(decode_term(body), statement, name))
    if kind == Formula:
        return _checked(decode_formula(data), statement)
    if get_origin(kind) is list:
        return [_read(get_args(kind)[0], part, statement) for part in data]
    if get_origin(kind) is dict:
        return {key: _read(get_args(kind)[1], part, statement) for key, part in data.items()}
    if type(None) in get_args(kind):
        return None if data is None else _read(get_args(kind)[0], data, statement)
    require(type(data) is kind, "an argument is malformed")
    return data


def _checked(node: Any, statement: Statement, *bound: str) -> Any:
    """An argument speaks only of the goal's variables, and has none of the forms that are not numbers."""
    names = [part.name for part in walk(node) if isinstance(part, Variable)]
    require(
        all(name and not name.startswith("#") and not name.endswith("[]") for name in names),
        "a name is empty or reserved",
    )
    require(
        set(variable_names(node)) <= {*statement.variables, *bound}, "an argument has an unknown variable"
    )
    sequences = forms.sequence_names(all_of(*statement.conditions, statement.conclusion))
    require(set(forms.sequence_names(node)) <= set(sequences), "an argument has an unknown sequence")
    require(not forms.calls(node, "multiple", *forms.ORDERS, *forms.LAWS), "an argument is not a number")
    require(
        all(is_plain(part) for part in walk(node) if isinstance(part, Relation)), "an argument is malformed"
    )
    require(not any(map(forms.index_name, walk(node))), "an argument is malformed")
    return node


def _finite(node: Node) -> bool:
    """Whether infinity stands only at the ends of ranges."""
    parts = children(node)
    if isinstance(node, Call) and node.function in BINDERS - {"diff"}:
        parts = (parts[0], *(end for end in node.arguments[2:] if not forms.infinite(end)))
    elif isinstance(node, Relation) and node.comparison == "->" and forms.infinite(node.right):
        parts = ()
    return node != forms.INFINITY and all(map(_finite, parts))


def require_meaning(statement: Statement) -> None:
    """Every variable is declared, infinity is only an end, and what is random lies inside P, E or Var."""
    laws = forms.laws(statement)
    for part in (*statement.conditions, statement.conclusion):
        require(set(variable_names(part)) <= set(statement.variables), "a variable is not declared")
        require(_finite(part), "infinity is not a number")
        fixed = (
            part.right if isinstance(part, Relation) and any(part is law for law in laws.values()) else part
        )
        require(
            not laws or not any(forms.symbol(node) in laws for node in forms.outside_averages(fixed)),
            "a random term is loose",
        )


def apply(statement: Statement, step: Proof, shows: str = "proof") -> Applied:
    found = RULES[shows, step["rule"]]
    require(
        found.asymptotic or not is_asymptotic(statement), "the rule is not for limits or hidden constants"
    )
    arguments = {
        key: _read(found.kinds[key], data, statement)
        for key, data in step.items()
        if key not in ("rule", "then")
    }
    result = found.function(statement, **arguments)
    if isinstance(result, Lemma):
        rest = [] if result.formula == statement.conclusion else [assuming(statement, result.formula)]
        result = [*result.premises, *rest]
    evidence = Evidence(result) if shows == "proof" else result
    for premise in evidence.premises:
        require_meaning(premise)
    return Applied(found, arguments, evidence)


def scalar_goals(statement: Statement) -> list[Task]:
    """The scalar kernel's goals for a conclusion that is scalar. What holds at every point holds in a limit."""
    require(forms.is_scalar(statement.conclusion), "the goal is not scalar")
    return whole_claim(scalar_part(statement))


def replayed(
    statement: Statement, step: Proof, shows: str = "proof", depth: int = 0
) -> Iterator[tuple[int, Statement, Proof, Applied | None]]:
    """Apply every step of a proof. The scalar ones come with no rule, and are for the caller to check."""
    if shows == "proof" and step["rule"] == "scalar":
        yield depth, statement, step, None
        return
    applied = apply(statement, step, shows)
    yield depth, statement, step, applied
    premises = applied.evidence.premises
    for premise, proof in zip(premises, step.get("then", []), strict=True):
        yield from replayed(premise, proof, depth=depth + (len(premises) > 1))
