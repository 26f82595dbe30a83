"""Z3 and cvc5 on the negated claim. `unsat` is taken as a proof, with no check that the claim is defined.

Each solver keeps the functions that it knows. The others are written through exp where that is possible, and
are otherwise left as unknown numbers. A model counts if the problem is exact, or if mpmath confirms it.
"""

import contextlib
from fractions import Fraction

from lemmacheck.errors import LemmacheckError
from lemmacheck.kernel.functions import FUNCTIONS
from lemmacheck.kernel.tree import (
    TRUE,
    Connective,
    Number,
    Relation,
    Variable,
    call,
    relation,
    substitute,
    substitute_formula,
    walk,
)
from lemmacheck.language import parse_expression
from property_tests.oracle import Oracle, Unclear, Undefined

ORACLE = Oracle()
ARITHMETIC = {"add": "+", "mul": "*", "neg": "-", "div": "/"}
LOGIC = {"implies": "=>", "iff": "=", "!=": "distinct"}
CIRCULAR = ("sin", "cos", "tan", "asin", "acos", "atan")
Z3_CORE = {name: name for name in ("pi", "exp", *CIRCULAR)}
Z3_ALL = Z3_CORE | {name: name for name in ("log", "sinh", "cosh", "tanh")}
CVC5 = Z3_CORE | {"pi": "real.pi", "asin": "arcsin", "acos": "arccos", "atan": "arctan"}
LARGEST_POWER, LARGEST_ROOT = 200, 12


class Problem:
    """A claim's negation in SMT-LIB. `relaxed` lets integers be real, which suits the nonlinear engines."""

    def __init__(self, statement, native, *, relaxed, tangents=False):
        self.native, self.tangents = native, tangents
        self.integers = frozenset() if relaxed else statement.integers
        self.symbols = {name: f"v{index}" for index, name in enumerate(statement.variables)}
        self.exact, self.transcendental = self.integers == statement.integers, False
        self._named, self._assertions = {}, []
        for formula in (*statement.conditions, Connective("not", (statement.conclusion,))):
            self._assume(formula)

    @property
    def text(self):
        sorts = {symbol: "Int" if name in self.integers else "Real" for name, symbol in self.symbols.items()}
        lines = [f"(declare-const {symbol} {sort})" for symbol, sort in sorts.items()]
        return "\n".join([*lines, *(f"(assert {text})" for text in self._assertions)])

    def _assume(self, formula):
        self._assertions.append(self._write(formula))

    def _write(self, node):
        match node:
            case Number(value):
                size = f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
                return f"(- {size})" if value < 0 else size
            case Variable(name):
                return f"(to_real {self.symbols[name]})" if name in self.integers else self.symbols[name]
            case Relation(left, comparison, right):
                return self._apply(LOGIC.get(comparison, comparison), left, right)
            case Connective(kind, parts):
                return self._apply(LOGIC.get(kind, kind), *parts)
        if (value := _rational(node)) is not None:
            return self._write(Number(value))
        return self._call(node)

    def _apply(self, head, *parts):
        return f"({head} {' '.join(map(self._write, parts))})" if parts else head

    def _call(self, node):
        name, arguments = node.function, node.arguments
        if name in ARITHMETIC:
            return self._apply(ARITHMETIC[name], *arguments)
        if name in self.native:
            self.exact, self.transcendental = False, True
            if name == "exp" and self.tangents and node not in self._named:
                self._named[node] = None
                self._assume(node >= 1 + arguments[0])
            return self._apply(self.native[name], *arguments)
        match name, arguments:
            case "pow", (base, exponent):
                return self._power(node, base, exponent)
            case "abs", (x,):
                return self._apply("ite", x < 0, -x, x)
            case "min" | "max", (x, *rest):
                y = call(name, *rest) if len(rest) > 1 else (rest or [x])[0]
                return self._apply("ite", x < y if name == "min" else x > y, x, y)
            case "floor", (x,):
                return f"(to_real (to_int {self._write(x)}))"
            case "log", (x,):
                return self._unknown(node, lambda t: [(x > 0, _equal(call("exp", t), x))])
            case "W0" | "Wm1", (x,):
                domain = FUNCTIONS[name].domain
                return self._unknown(
                    node,
                    lambda t: [
                        (substitute_formula(domain, {"x": x}), fact)
                        for fact in (_equal(t * call("exp", t), x), t >= -1 if name == "W0" else t <= -1)
                    ],
                )
        for condition, equal in FUNCTIONS[name].rewrites:
            if condition == TRUE:
                return self._write(substitute(equal, dict(zip("xyz", arguments, strict=False))))
        self.exact = False
        return self._unknown(node, lambda _: [])

    def _power(self, node, base, exponent):
        if base == call("e"):
            return self._write(call("exp", exponent))
        power = _rational(exponent)
        if power is None or abs(power.numerator) > LARGEST_POWER or power.denominator > LARGEST_ROOT:
            positive = call("exp", exponent * call("log", base))
            at_zero = Connective("and", (_equal(base, 0), exponent > 0))
            return self._unknown(node, lambda t: [(base > 0, _equal(t, positive)), (at_zero, _equal(t, 0))])
        if power < 0:
            return self._write(1 / base**-power)
        if power.denominator == 1:
            return self._apply("*", Number(Fraction(1)), Number(Fraction(1)), *[base] * power.numerator)
        if power.numerator > 1:
            return self._write((base ** Fraction(1, power.denominator)) ** power.numerator)
        root = base**power
        return self._unknown(
            root, lambda t: [(base >= 0, t >= 0), (base >= 0, _equal(t**power.denominator, base))]
        )

    def _unknown(self, node, facts):
        """Name a term, and assume each of its (condition, consequence) pairs."""
        if node not in self._named:
            name = self._named[node] = f"#{len(self._named)}"
            self.symbols[name] = f"t{name[1:]}"
            for pair in facts(Variable(name)):
                self._assume(Connective("implies", pair))
        return self.symbols[self._named[node]]


def _equal(left, right):
    return relation(left, "=", right)


def _rational(node):
    """The value of a term that is built from numbers by arithmetic, or else None."""
    if all(isinstance(part, Number) or getattr(part, "function", None) in ARITHMETIC for part in walk(node)):
        with contextlib.suppress(Undefined):
            return ORACLE.value(node, {})
    return None


def _judge_model(statement, problem, value_of):
    try:
        point = {name: ORACLE.value(value_of(problem.symbols[name]), {}) for name in statement.variables}
        status = ORACLE.status(statement, point)
    except (LemmacheckError, KeyError, Unclear, Undefined):
        status = "unclear"
    # An exact model may be an algebraic number, of which mpmath saw only an approximation.
    return {"false": "refuted", "undefined": "undefined"}.get(
        status, "refuted" if problem.exact else "undecided"
    )


def by_z3(statement, every_function, relaxed, logic=None):
    import z3

    problem = Problem(statement, Z3_ALL if every_function else Z3_CORE, relaxed=relaxed)
    solver = z3.SolverFor(logic) if logic else z3.Solver()
    solver.from_string(problem.text)
    if (answer := solver.check()) != z3.sat:
        return "proved" if answer == z3.unsat else "undecided"
    model = solver.model()
    values = {declaration.name(): model[declaration] for declaration in model.decls()}

    def value_of(symbol):
        value = values.get(symbol, z3.RealVal(0))
        return parse_expression(
            " ".join(str(value.approx(40) if z3.is_algebraic_value(value) else value).split())
        )

    return _judge_model(statement, problem, value_of)


def by_cvc5(statement, options, relaxed):
    import cvc5

    # Z3 has the tangent exp(t) >= 1 + t built in, and cvc5 does much better when it is told.
    problem = Problem(statement, CVC5, relaxed=relaxed, tangents=True)
    solver = cvc5.Solver(cvc5.TermManager())
    for option in (*options, "produce-models"):
        solver.setOption(option, "true")
    mixed = problem.integers or "to_int" in problem.text
    solver.setLogic(f"QF_N{'I' if mixed else ''}RA{'T' if problem.transcendental else ''}")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, problem.text, "claim")
    symbols = parser.getSymbolManager()
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, symbols)
    if (answer := solver.checkSat()).isUnsat():
        return "proved"
    # `unknown` comes with a candidate too, which is worth a look.
    problem.exact &= answer.isSat()
    terms = {str(term): term for term in symbols.getDeclaredTerms()}
    return _judge_model(statement, problem, lambda symbol: _from_cvc5(solver.getValue(terms[symbol])))


def _from_cvc5(term):
    if term.isRealAlgebraicNumber():
        term = term.getRealAlgebraicNumberLowerBound()
    if term.isRealValue():
        return Number(term.getRealValue())
    names = {"ADD": "add", "MULT": "mul", "PI": "pi", "EXPONENTIAL": "exp", "SINE": "sin"}
    return call(names[term.getKind().name], *map(_from_cvc5, term))
