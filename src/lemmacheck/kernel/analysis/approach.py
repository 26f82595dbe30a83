"""What is true of trees along a path, for all large values of its parameter, the other variables staying fixed.

"Eventually" may begin later for some values of the other variables than for others.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction

from lemmacheck.kernel import signs
from lemmacheck.kernel.analysis import growth
from lemmacheck.kernel.analysis.growth import HALF
from lemmacheck.kernel.context import Context, context_of
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.factoring import is_zero
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.goals import NotEvident, require_sign
from lemmacheck.kernel.limits import Behaviour
from lemmacheck.kernel.normal import Values, convert, named
from lemmacheck.kernel.region import Constraint
from lemmacheck.kernel.signs import NEGATIVE, NONZERO, POSITIVE, ZERO, Signs
from lemmacheck.kernel.terms import NOUGHT, ONE, PI, Term, variable
from lemmacheck.kernel.tree import Call, Expr, Formula, Number, Relation, Variable, walk

# No claim can name this variable.
NAME = "#m"
PARAMETER = Variable(NAME)
PIECEWISE = frozenset({"abs", "min", "max", "binomial", "chi2_cdf", "binom_cdf"})


class Lacking(Rejected):
    """Eventually a call has no value."""

    def __init__(self, term: Call) -> None:
        super().__init__("a term has no value along the path")
        self.term = term


def towards(end: Expr | None, inward: int) -> Expr:
    """A path to a point from above (`inward` is 1) or below (-1). For None it leads to -oo or to oo."""
    if end is None:
        return PARAMETER if inward < 0 else -PARAMETER
    return end + inward / PARAMETER


class Approach:
    """`path` gives variables as trees in PARAMETER and the fixed variables. `fixed` speaks of the latter only."""

    def __init__(self, fixed: Context, path: Mapping[str, Expr], *, whole: bool = False) -> None:
        if any(name in path or name.startswith("#") for name in fixed.variables):
            raise Rejected("a variable that moves is also fixed")
        integers = fixed.integers - set(path)
        self.fixed = context_of(fixed.hypotheses, integers)
        # Its hypotheses are those found to hold eventually.
        self.context = growth.large(
            context_of(fixed.hypotheses, integers | ({NAME} if whole else set())), NAME
        )
        self.values: dict[str, Term] = {}
        self.values = {name: self.term(tree) for name, tree in path.items()}

    def term(self, tree: Expr) -> Term:
        """A term that eventually equals the tree, which is shown to be defined. Raises Lacking if it is not."""
        if isinstance(tree, Variable) and tree.name in self.values:
            return self.values[tree.name]
        if isinstance(tree, Number | Variable):
            return convert(tree, self.context)
        if not isinstance(tree, Call) or tree.function not in FUNCTIONS:
            raise Rejected("a limit needs a closed form")
        arguments = tuple(map(self.term, tree.arguments))
        if tree.function in ("min", "max"):
            result = arguments[0]
            for argument in arguments[1:]:
                result = self._applied(tree.function, (result, argument))
            return result
        if not self._in_domain(tree.function, arguments):
            raise Lacking(tree)
        return self._applied(tree.function, arguments)

    def _in_domain(self, function: str, arguments: tuple[Term, ...]) -> bool:
        if function == "pow" and (power := arguments[1].rational) is not None and power.q == 1:
            return power >= 0 or self.has_sign(arguments[0], NONZERO)
        return self._holds(FUNCTIONS[function].domain, named(arguments))

    def _applied(self, function: str, arguments: tuple[Term, ...]) -> Term:
        if any(NAME in argument.variables for argument in arguments):
            if function in ("floor", "ceil"):
                side = 1 if function == "floor" else -1
                return self._floor(arguments[0] * side) * side
            if function in ("betainc", "asin", "acos") and (value := self._at_an_edge(function, arguments)):
                return value
            for condition, _ in FUNCTIONS[function].rewrites if function in PIECEWISE else ():
                self._learn(condition, named(arguments))
        return self.context.apply(function, arguments)

    def _at_an_edge(self, function: str, arguments: tuple[Term, ...]) -> Term | None:
        """Where the last argument tends to 1 or -1, use an identity that moves it to 0."""
        point = arguments[-1]
        end, finite = self.limit(point)
        if not finite or end not in (ONE, -ONE):
            return None
        if function == "betainc":
            return ONE - self.context.apply(function, (arguments[1], arguments[0], ONE - point))
        half_angle = self.context.apply("asin", (self.context.apply("sqrt", ((ONE - point * end) * HALF,)),))
        angle = (PI * HALF - half_angle * 2) * end
        return angle if function == "asin" else PI * HALF - angle

    def _learn(self, condition: Formula, values: Values) -> None:
        """Find the signs that tell which piece of a function applies, if they settle."""
        if any(isinstance(part, Relation) and part.comparison == "=" for part in walk(condition)):
            return
        try:
            self._holds(condition, values)
        except NotEvident:
            raise
        except Rejected:
            return

    def _floor(self, value: Term) -> Term:
        with suppress(Rejected):
            end, finite = self.limit(value)
            if finite:
                below = self.fixed.apply("floor", (end,))
                if is_zero(end - below):
                    return below - 1 if self.has_sign(value - end, NEGATIVE) else below
                require_sign(self.fixed, end - below, POSITIVE)
                return below
        return self.context.apply("floor", (value,))

    def _holds(self, formula: Formula, values: Values) -> bool:
        """Decide a record's condition, whose parts are all defined, and so may be looked at in any order."""
        if isinstance(formula, Relation):
            left, right = (self._of_record(side, values) for side in (formula.left, formula.right))
            return self.has_sign(left - right, signs.OF_COMPARISON[formula.comparison])
        if self.context.holds(formula, values):
            return True
        decisive, doubts = formula.kind == "or", []
        for part in formula.parts:
            try:
                if self._holds(part, values) == decisive:
                    return decisive
            except Rejected as error:
                doubts.append(error)
        if doubts:
            raise doubts[0]
        return not decisive

    def _of_record(self, tree: Expr, values: Values) -> Term:
        if isinstance(tree, Call) and tree.function == "floor":
            return self._applied("floor", (convert(tree.arguments[0], self.context, values),))
        return convert(tree, self.context, values)

    def truth(self, formula: Formula) -> bool:
        """Whether a formula in positive form is eventually true, or eventually false."""
        if isinstance(formula, Relation):
            difference = self.term(formula.left) - self.term(formula.right)
            return self.has_sign(difference, signs.OF_COMPARISON[formula.comparison])
        return (all if formula.kind == "and" else any)(map(self.truth, formula.parts))

    def has_sign(self, term: Term, allowed: Signs) -> bool:
        """True if the sign is eventually among those allowed, and False if eventually it is not."""
        possible, deciding = self.context.sign(term), term
        if possible & allowed and possible & ~allowed and NAME in term.variables:
            deciding = growth.regauged(growth.leading, term, NAME, self.fixed).coefficient
            possible = self.fixed.sign(deciding)
            if is_zero(term):
                possible = ZERO
            elif possible & ZERO:
                raise NotEvident(Constraint(deciding, (possible & allowed & NONZERO) or NONZERO))
            else:
                self.context = self.context.assuming(Constraint(term, possible))
        if possible & allowed and possible & ~allowed:
            raise NotEvident(Constraint(deciding, allowed))
        return bool(possible & allowed)

    def sign(self, term: Term) -> int:
        """1, 0 or -1: the sign that the term eventually keeps."""
        return 1 if self.has_sign(term, POSITIVE) else -1 if self.has_sign(term, NEGATIVE) else 0

    def limit(self, term: Term) -> Behaviour:
        """The limit if it is finite, and otherwise 1 or -1, for oo or -oo."""
        value, finite = growth.regauged(growth.limit, term, NAME, self.fixed)
        return Behaviour(value if finite else ONE * growth.direction(value, self.fixed), finite)

    def is_bounded(self, term: Term) -> bool:
        """Whether the term is shown to stay bounded. A factor that keeps within a range may be left out."""
        wavering = {atom for atom in term.atoms if NAME in atom.variables and self._wavers(atom.term)}
        for atom in term.atoms:
            parts = term.coefficients(atom)
            if atom.function == "floor" and NAME in atom.variables and parts.keys() <= {0, 1}:
                # floor(x) is x less a number between 0 and 1.
                rest = parts.get(0, NOUGHT) + parts[1] * atom.arguments[0]
                return self.is_bounded(parts[1]) and self.is_bounded(rest)
            if atom in wavering and min(parts) >= 0:
                with suppress(Rejected):
                    if self.limit(term).finite:
                        return True
                return all(map(self.is_bounded, parts.values()))
        return self.limit(term).finite

    def _wavers(self, term: Term) -> bool:
        atom = term.atom
        if atom is not None and atom.function == "pow":
            return atom.arguments[0] == -ONE
        return atom is not None and atom.function in ("sin", "cos", "abs") and self.context.span(term).bounded

    def summable(self, term: Term) -> bool:
        """Whether the term is shown to be O(1/(m*log(m)^(3/2))), so that its tail's sum and integral converge."""
        return self.is_bounded(term * self.term(PARAMETER * Call("log", (PARAMETER,)) ** Fraction(3, 2)))

    def unsummable(self, term: Term) -> bool:
        """Whether the term is shown to keep one sign and a size of at least c/(m*log(m)), so that they diverge."""
        value, finite = self.limit(term * variable(NAME) * self.context.apply("log", (variable(NAME),)))
        return not finite or not self.fixed.sign(value) & ZERO
