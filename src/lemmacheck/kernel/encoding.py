"""Trees as JSON, the form in which certificates store them."""

import hashlib
import json
from fractions import Fraction
from typing import Any

from flint import fmpq

from lemmacheck.kernel.balls import rational
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.tree import Call, Connective, Expr, Formula, Number, Relation, Statement, Variable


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


def fingerprint(statement: Statement) -> str:
    """A digest of everything that the statement says, with its definitions written out."""
    content = [
        statement.variables,
        sorted(statement.integers),
        [encode(condition) for condition in statement.conditions],
        encode(statement.conclusion),
    ]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
