"""Certificates written by hand, in the plain notation."""

from lemmacheck.kernel.encoding import encode, fingerprint
from lemmacheck.kernel.replay import FORMAT, replay
from lemmacheck.language import parse_claim, parse_expression

NAMES = ("x", "y", "n", "u", "a")
EXPRESSIONS = ("term", "divisor", "inverse")


def tree(text):
    return encode(parse_expression(str(text), NAMES))


def at(end):
    return [tree(end), False]


def towards(end=None):
    return [None if end is None else tree(end), True]


def fact(name, *arguments, a=1):
    return [[name, [tree(argument) for argument in arguments], tree(a)]]


def step(rule, *then, **arguments):
    written = {key: tree(value) if key in EXPRESSIONS else value for key, value in arguments.items()}
    return {"rule": rule, **written, "then": list(then)}


def point(**values):
    return {name: tree(value) for name, value in values.items()}


def envelope(statement, verdict, **evidence):
    return {"format": FORMAT, "claim": fingerprint(statement), "verdict": verdict, **evidence}


def judge(claim, verdict, **evidence):
    statement = parse_claim(claim).statement
    return replay(statement, envelope(statement, verdict, **evidence))
