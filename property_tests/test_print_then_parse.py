"""Whatever is printed reads back with the same meaning, in the plain notation and in LaTeX."""

import contextlib
from fractions import Fraction
from zlib import crc32

from hypothesis import given, settings
from hypothesis import strategies as st

from lemmacheck.errors import LemmacheckError
from lemmacheck.kernel.functions import FUNCTIONS, NAMED
from lemmacheck.kernel.tree import Connective, Number, Relation, Statement, Variable, call
from lemmacheck.language import parse_claim, parse_expression, read_text, show

NAMES = ("x", "n", "lambda", "E", "w_min", "epsilon")
PRIME = 2**127 - 1
seeded = settings(max_examples=200, deadline=None, derandomize=True)


def digest(node):
    """Evaluate modulo a prime, hashing each function, so only the field laws make two terms equal."""
    match node:
        case Number(value):
            return value.numerator * pow(value.denominator, -1, PRIME) % PRIME
        case Variable(name):
            return crc32(name.encode())
        case Relation(left, comparison, right):
            return digest(left), comparison, digest(right)
        case Connective(kind, parts):
            return kind, *map(digest, parts)
    values = [digest(argument) for argument in node.arguments]
    match node.function, values:
        case "add", _:
            return sum(values) % PRIME
        case "mul", [first, *rest]:
            for value in rest:
                first = first * value % PRIME
            return first
        case "neg", [value]:
            return -value % PRIME
        case "div", [top, bottom] if bottom:
            return top * pow(bottom, -1, PRIME) % PRIME
        case "div", _:
            return 0
        case "pow", [base, exponent] if exponent < 10**6:
            return pow(base, exponent, PRIME)
    return crc32(repr((node.function, values)).encode())


def calls(parts, names):
    def call_of(name):
        arity = FUNCTIONS[name].arity
        return st.lists(parts, min_size=arity or 2, max_size=arity or 3).map(lambda found: call(name, *found))

    return st.sampled_from(names).flatmap(call_of)


def trees(numbers):
    leaves = st.sampled_from([*map(Variable, NAMES), call("pi"), call("e")]) | numbers.map(Number)
    operators = ["add", "mul", "neg", "div", "pow"]
    return st.recursive(leaves, lambda parts: calls(parts, operators * 10 + sorted(NAMED)), max_leaves=12)


extremes = st.builds(
    lambda base, power: Fraction(base) ** power, st.integers(2, 10), st.integers(-6000, 6000)
)
expressions = trees(st.fractions() | extremes)
relations = st.builds(Relation, expressions, st.sampled_from(["<", "<=", ">", ">=", "=", "!="]), expressions)
formulas = st.recursive(
    relations,
    lambda parts: (
        st.builds(Connective, st.sampled_from(["and", "or", "implies", "iff"]), st.tuples(parts, parts))
        | st.builds(Connective, st.just("not"), st.tuples(parts))
    ),
    max_leaves=4,
)


def test_the_digest_tells_misreadings_apart():
    texts = ["x/n*E", "x/(n*E)", "-x^n", "(-x)^n", "x^n^E", "(x^n)^E", "x - n + E", "x - (n + E)"]
    assert len({digest(parse_expression(text, NAMES)) for text in texts}) == len(texts)


@seeded
@given(expressions)
def test_a_printed_expression_reads_back(expr):
    assert digest(parse_expression(show(expr), NAMES)) == digest(expr)


@seeded
@given(formulas, st.frozensets(st.sampled_from(NAMES)))
def test_a_printed_statement_reads_back(conclusion, integers):
    statement = parse_claim(show(Statement(NAMES, integers, (), conclusion))).statement
    assert (statement.variables, statement.integers) == (NAMES, integers)
    assert digest(statement.conclusion) == digest(conclusion)


PIECES = (
    "x y f pi log min 0 1 2.5 1e9 ( ) [ ] | ⌊ ⌋ + - * / ^ ! , < <= = != : := # ² √ ½ ∈ oo for and or "
    'not implies real integer in assume section subsection import " @expect @note refuted'
)


@settings(seeded, max_examples=500)
@given(st.lists(st.sampled_from([*PIECES.split(), "\n", "\n "]) | st.characters(), max_size=14).map(" ".join))
def test_any_text_is_read_or_refused_with_a_place(text):
    for entry in read_text(text).entries:
        assert getattr(entry, "error", entry).location.line >= 1
    with contextlib.suppress(LemmacheckError):
        assert parse_claim(text).statement.links
