"""Narrower ranges to try when a claim cannot be proved on the whole of its own."""

from collections.abc import Iterator

from flint import fmpq

from lemmacheck.kernel.terms import variable
from lemmacheck.kernel.tree import Formula, Statement, Variable, relation, variable_names
from lemmacheck.search.numbers import simplest_between
from lemmacheck.search.refuter import Refuter
from lemmacheck.search.sampling import as_fraction


def narrowings(statement: Statement, refuter: Refuter) -> Iterator[tuple[Formula, ...]]:
    """Extra conditions: each variable kept off its ends, and then all but one of them fixed as well."""
    if not refuter.regions or refuter.example is None:
        return
    context, names = refuter.regions[0].context, variable_names(statement.conclusion)
    inner: dict[str, tuple[Formula, ...]] = {}
    for name in names:
        low, high = context.span(variable(name))
        start = low.value if not low.infinite else fmpq(min(int(high.value), 0) - 10)
        end = high.value if not high.infinite else fmpq(max(int(start), 0) * 2 + 10)
        tenth = (end - start) / 10
        first, last = (
            simplest_between(start + tenth, start + 2 * tenth),
            simplest_between(end - 2 * tenth, end - tenth),
        )
        inner[name] = (Variable(name) >= as_fraction(first), Variable(name) <= as_fraction(last))
    yield tuple(condition for name in names for condition in inner[name])
    for free in names if len(names) > 1 else ():
        if free not in statement.integers:
            yield tuple(
                relation(Variable(name), "=", refuter.example[name]) for name in names if name != free
            )
            return
