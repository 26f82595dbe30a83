"""Trees as a person would write them, for the constants, paths and coefficients that are printed."""

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond.statements import transformed
from lemmacheck.kernel.context import context_of
from lemmacheck.kernel.factoring import factor
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.terms import NOUGHT, Term, number, to_tree
from lemmacheck.kernel.tree import Call, Expr, call, expression


def _product(parts: list[Expr]) -> Expr:
    return call("mul", *parts) if len(parts) > 1 else parts[0] if parts else expression(1)


def readable(tree: Expr) -> Expr:
    """Write exp(a*log(b)) as b^a, and exp(loggamma(x)) as gamma(x)."""

    def change(node: forms.Node) -> forms.Node:
        if not (isinstance(node, Call) and node.function == "exp"):
            return node
        rest, powers = convert(node.arguments[0], context_of((), frozenset())), []
        for atom in [atom for atom in rest.atoms if atom.function in ("log", "loggamma")]:
            if (parts := rest.coefficients(atom)).keys() - {0} == {1}:
                inner, rest = to_tree(atom.arguments[0]), parts.get(0, NOUGHT)
                base = inner if atom.function == "log" else call("gamma", inner)
                powers.append(base if parts[1].rational == 1 else base ** to_tree(parts[1]))
        return _product(powers + [call("exp", to_tree(rest))] * bool(rest)) if powers else node

    return transformed(tree, change)


def factored(term: Term) -> Expr:
    """The term as one fraction, in factors."""
    content, factors = factor(term)
    if all(len(base.items) == 1 for base, _ in factors):
        return readable(to_tree(term))
    above, below = ([to_tree(number(int(size)))] * (size != 1) for size in (abs(content.p), content.q))
    for base, power in sorted(factors, key=lambda pair: len(pair[0].items)):
        tree = to_tree(base)
        (above if power > 0 else below).append(
            tree if abs(power) == 1 else tree ** to_tree(number(abs(power)))
        )
    value = _product(above) / _product(below) if below else _product(above)
    return readable(-value if content < 0 else value)
