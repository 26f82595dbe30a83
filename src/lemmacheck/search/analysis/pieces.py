"""Cutting a range into pieces on which a term has no kink."""

from contextlib import suppress

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.intervals import Interval, known
from lemmacheck.kernel.context import Context
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.goals import NotEvident
from lemmacheck.kernel.normal import convert, rebuild
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.signs import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from lemmacheck.kernel.terms import Term
from lemmacheck.search.analysis.looks import probe_of, seen
from lemmacheck.search.solving import roots


def switches(term: Term, name: str, context: Context) -> list[Term]:
    """The terms whose signs say which formula holds, inner ones first."""
    found = []
    for atom, power in term.powers:
        if name in atom.variables:
            if atom.function in ("min", "max"):
                found.append(atom.arguments[0] - atom.arguments[1])
            elif atom.function in ("abs", "pow", "chi2_cdf"):
                found.append(atom.arguments[0])
            elif atom.function == "floor" and not (low := context.span(atom.term).low).infinite:
                found.append(atom.arguments[0] - low.value - 1)
            elif power < 0 and atom.function in ("var", "group", "log"):
                found.append(atom.term)
    return [switch for switch in dict.fromkeys(found) if name in switch.variables]


def smoothed(term: Term, name: str, context: Context) -> tuple[Term, Context, Term | None]:
    """The term and the context, given each switch's sign if it seems to have one, and a switch that does not."""
    done: set[Term] = set()
    while switch := next((part for part in switches(term, name, context) if part not in done), None):
        done.add(switch)
        if (sign := seen(context, switch)) == NONZERO:
            return term, context, switch
        context = context.assuming(Constraint(switch, sign or POSITIVE))
        term = rebuild(term, context)
    return term, context, None


def gaps_to_ends(place: Term, interval: Interval) -> list[Term]:
    """Terms that are positive if the place lies inside."""
    context = known(interval.statement)
    return [
        (place - convert(end, context)) * way for way, end in interval.ends.items() if not forms.infinite(end)
    ]


def crossing(switch: Term, interval: Interval) -> Term:
    """A place in the range at which a term changes sign. Raises NotEvident if that depends on the variables."""
    context, doubt = known(interval.statement), None
    for root in roots(switch, interval.here.name, known(interval.inside)):
        with suppress(Rejected):
            root, gaps = rebuild(root, context), gaps_to_ends(root, interval)
            looks = [seen(context, gap) for gap in gaps]
            if any(not sign & POSITIVE for sign in looks):
                continue
            unsure = [gap for gap, sign in zip(gaps, looks, strict=True) if sign & NEGATIVE]
            if not unsure and probe_of(context, root).defined(root):
                return root
            doubt = doubt or NotEvident(
                Constraint([*turning_points(root, context), *unsure, root][0], NONNEGATIVE)
            )
    raise doubt or Rejected("a kink was not found")


def turning_points(term: Term, context: Context) -> list[Term]:
    """Terms that take both signs, and on whose sign a term's formula or definedness depends."""
    found = []
    for atom, power in term.powers:
        if atom.function in ("min", "max"):
            found.append(atom.arguments[0] - atom.arguments[1])
        elif atom.function in ("abs", "pow", "log"):
            found.append(atom.arguments[0])
        found += [atom.term] * (power.denominator > 1)
    return [inner for inner in dict.fromkeys(found) if seen(context, inner) == NONZERO]
