"""Trees as JSON, the form in which certificates store them."""

import hashlib
import json
from fractions import Fraction
from typing import Any, get_args

from flint import fmpq

from lemmacheck.kernel import forms
from lemmacheck.kernel.balls import rational
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.tree import (
    Call,
    Comparison,
    Connective,
    Expr,
    Formula,
    Number,
    Probability,
    Relation,
    Statement,
    Variable,
)

PARTS = {"and": None, "or": None, "not": 1, "implies": 2, "iff": 2}


class Rejected(Exception):
    """A certificate, or one step of it, does not establish what it says."""


def encode(node: Expr | Formula) -> Any:
    """A number is a string such as "-1/2", a variable is ["var", name], and a call is [function, ...]."""
    match node:
        case Number(value):
            return str(rational(value))
        case Variable(name):
            return ["var", name]
        case Call(function, arguments):
            return [function, *map(encode, arguments)]
        case Relation(left, comparison, right):
            return [comparison, encode(left), encode(right)]
        case Connective(kind, parts):
            return [kind, *map(encode, parts)]
        case Probability(event):
            return ["P", encode(event)]
    raise TypeError(node)


def decode(data: Any) -> Expr:
    match data:
        case str():
            value = fmpq(data)
            return Number(Fraction(int(value.p), int(value.q)))
        case ["var", str(name)]:
            return Variable(name)
        case [str(function), *arguments] if function in FUNCTIONS:
            arity = FUNCTIONS[function].arity
            if len(arguments) == arity or (arity is None and arguments):
                return Call(function, tuple(map(decode, arguments)))
    raise Rejected("an expression is malformed")


def decode_term(data: Any) -> Expr:
    """Like `decode`, but for the forms beyond scalars too."""
    match data:
        case ["P", event]:
            return Probability(decode_formula(event))
        case [str(function), *arguments] if function != "var":
            term = Call(function, tuple(map(decode_term, arguments)))
            if not forms.well_formed(term):
                raise Rejected("an expression is malformed")
            return term
    return decode(data)


def decode_formula(data: Any) -> Formula:
    kind, *parts = data
    if kind in get_args(Comparison):
        left, right = map(decode_term, parts)
        return Relation(left, kind, right)
    if PARTS[kind] not in (None, len(parts)):
        raise Rejected("a formula is malformed")
    return Connective(kind, tuple(map(decode_formula, parts)))


def fingerprint(statement: Statement) -> str:
    """A digest of everything that the statement says, with its definitions written out."""
    content = [
        statement.variables,
        sorted(statement.integers),
        [encode(condition) for condition in statement.conditions],
        encode(statement.conclusion),
    ]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
