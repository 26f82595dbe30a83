"""Proposals for the roots of a term in one variable. The kernel checks whatever is built on them."""

from contextlib import suppress

from flint import fmpq
from quicktions import Fraction

from lemmacheck.kernel.context import Context
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import factor, quotient
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.normal import convert
from lemmacheck.kernel.signs import POSITIVE
from lemmacheck.kernel.terms import NOUGHT, PI, Atom, Term, number, total

DEEPEST = 5


def moving_atoms(term: Term, name: str) -> list[Atom]:
    return [atom for atom in term.atoms if name in atom.variables]


def grouped(term: Term, chosen: set[Atom]) -> dict[Term, Term]:
    """Map each product of chosen atoms that occurs to its coefficient."""
    groups: dict[Term, list[Term]] = {}
    for monomial, coefficient in term.items:
        key = Term({tuple(pair for pair in monomial if pair[0] in chosen): fmpq(1)})
        rest = Term({tuple(pair for pair in monomial if pair[0] not in chosen): coefficient})
        groups.setdefault(key, []).append(rest)
    return {key: total(parts) for key, parts in groups.items()}


def roots(term: Term, name: str, context: Context, depth: int = 0) -> list[Term]:
    """Values of the variable at which the term may vanish."""
    found: list[Term] = []
    for base, exponent in factor(term)[1] if depth < DEEPEST else ():
        if exponent > 0 and name in base.variables:
            with suppress(Rejected):
                found += _roots_of_factor(base, name, context, depth)
    return list(dict.fromkeys(found))


def _roots_of_factor(term: Term, name: str, context: Context, depth: int) -> list[Term]:
    atoms = moving_atoms(term, name)
    if len(atoms) == 1 and (values := _polynomial_roots(term, atoms[0], context)):
        if atoms[0].function == "var":
            return values
        equations = []
        for value in values:
            with suppress(Rejected):
                equations += _inverted(atoms[0], value, context)
        return [root for equation in equations for root in roots(equation, name, context, depth + 1)]
    others = [*_same_arguments(term, atoms), *_rearranged(term, atoms, context)]
    return [root for other in others for root in roots(other, name, context, depth + 1)]


def _polynomial_roots(term: Term, atom: Atom, context: Context) -> list[Term]:
    parts = term.coefficients(atom)
    top = max(parts)
    if len(parts) == 1:
        return [NOUGHT]
    if parts.keys() == {0, top}:
        powers = [quotient(-parts[0], parts[top])]
    elif parts.keys() == {0, Fraction(top, 2), top}:
        c, b, a = parts.values()
        spread = context.apply("sqrt", (b * b - a * c * 4,))
        top, powers = Fraction(top, 2), [quotient(spread * way - b, a * 2) for way in (1, -1)]
    else:
        return []
    found = []
    for power in powers:
        way = 1 if context.sign(power) & POSITIVE or top % 2 != 1 else -1
        with suppress(Rejected):
            root = context.apply("pow", (power * way, number(1 / Fraction(top)))) * way
            found += [root, -root] if top % 2 == 0 else [root]
    return found


def _inverted(atom: Atom, value: Term, context: Context) -> list[Term]:
    """Terms that vanish where the atom has the value."""
    inner = atom.arguments[0]
    match atom.function:
        case "group":
            return [inner - value]
        case "abs":
            return [inner - value, inner + value]
        case "exp" | "log":
            return [inner - context.apply("log" if atom.function == "exp" else "exp", (value,))]
        case "sin" | "cos":
            angle = context.apply("asin" if atom.function == "sin" else "acos", (value,))
            return [inner - angle, inner + angle - (PI if atom.function == "sin" else NOUGHT)]
    inverse = FUNCTIONS[atom.function].inverse
    return [] if inverse is None else [inner - convert(inverse, context, {"x": value})]


def _same_arguments(term: Term, atoms: list[Atom]) -> list[Term]:
    """f(a) = f(b) where a = b, and the sine and cosine have symmetries too."""
    if (
        len(atoms) != 2
        or len(term.items) != 2
        or atoms[0].function != atoms[1].function
        or not atoms[0].arguments
    ):
        return []
    a, b = (atom.arguments[0] for atom in atoms)
    return [a - b, a + b - PI, a + b, a + b - PI * 2][: 4 if atoms[0].function in ("sin", "cos") else 1]


def _rearranged(term: Term, atoms: list[Atom], context: Context) -> list[Term]:
    """The same equation after taking logarithms, exponentials or squares."""
    if all(atom.function == "log" for atom in atoms):
        scale = term.coefficients(atoms[0]).get(1)
        return [context.apply("exp", (quotient(term, scale),)) - 1] if scale else []
    exponentials = {atom for atom in atoms if atom.function == "exp"}
    roots_inside = {atom for atom, k in term.powers if atom in atoms and k.denominator == 2}
    groups = [key * part for key, part in grouped(term, exponentials or roots_inside).items()]
    if len(groups) != 2:
        return []
    if exponentials:
        return [context.apply("log", (quotient(-groups[0], groups[1]),))]
    return [groups[0] * groups[0] - groups[1] * groups[1]]
