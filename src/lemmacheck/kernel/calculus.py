"""Derivatives of terms, and the conditions under which they exist."""

from collections.abc import Collection, Iterator
from functools import lru_cache

from lemmacheck.kernel.context import Context
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.goals import base_signs, sufficient
from lemmacheck.kernel.normal import convert, named, rebuild
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.signs import ANY, NONZERO
from lemmacheck.kernel.terms import ONE, Atom, Term, collect, merge, number, total, variable


def require_covered(call: Atom, moving: Collection[str]) -> None:
    """A record says nothing of an argument without a derivative, in which the function may jump."""
    for argument, partial in zip(call.arguments, FUNCTIONS[call.function].derivatives, strict=False):
        if partial is None and not argument.variables.isdisjoint(moving):
            raise Rejected(f"{call.function} is not known to be continuous in that argument")


def smoothness(term: Term, name: str, context: Context) -> Iterator[Constraint]:
    """Conditions, inner ones first, for the term to be analytic in a variable.

    The term must be defined at some value of that variable, which settles the parts that are free of it.
    """
    for atom, exponent in term.powers:
        if name in atom.variables:
            if atom.function in FUNCTIONS:
                require_covered(atom, {name})
                yield from sufficient(context, FUNCTIONS[atom.function].smooth, named(atom.arguments))
            if (allowed := base_signs(exponent)) != ANY:
                yield Constraint(atom.term, allowed & NONZERO)


def definedness(term: Term, name: str, value: Term, context: Context) -> Iterator[Constraint]:
    """Conditions, inner ones first, for the term as written to stay defined when a variable takes a value."""
    replacement = {variable(name).atoms[0]: value}
    for atom, exponent in term.powers:
        if name in atom.variables:
            if atom.function in FUNCTIONS:
                arguments = [rebuild(argument, context, replacement) for argument in atom.arguments]
                yield from sufficient(context, FUNCTIONS[atom.function].domain, named(arguments))
            if (allowed := base_signs(exponent)) != ANY:
                yield Constraint(rebuild(atom.term, context, replacement), allowed)


@lru_cache(maxsize=20_000)
def derivative(term: Term, name: str, context: Context) -> Term:
    """The derivative, at points of the context that meet `smoothness`."""
    parts = []
    for atom in term.atoms:
        if name in atom.variables:
            outer = collect(
                (merge(monomial, ((atom, -1),)), coefficient * number(exponent).constant)
                for monomial, coefficient in term.items
                if (exponent := dict(monomial).get(atom))
            )
            parts.append(outer * _of_atom(atom, name, context))
    return total(parts)


@lru_cache(maxsize=20_000)
def _of_atom(atom: Atom, name: str, context: Context) -> Term:
    if atom.function in ("var", "group"):
        return ONE if atom.function == "var" else derivative(atom.term, name, context)
    partials = dict(enumerate(FUNCTIONS[atom.function].derivatives))
    parts = []
    for position, argument in enumerate(atom.arguments):
        if name in argument.variables:
            if (partial := partials.get(position)) is None:
                raise Rejected(f"{atom.function} has no known derivative in that argument")
            parts.append(
                convert(partial, context, named(atom.arguments)) * derivative(argument, name, context)
            )
    return total(parts)
