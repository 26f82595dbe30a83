"""Random claims. Most are built to be true or nearly so, since the others never reach the prover's rules."""

import contextlib
import math
import re
from dataclasses import replace
from fractions import Fraction

from benchmarks.fuzzing.points import draw_points
from lemmacheck.errors import LemmacheckError
from lemmacheck.kernel.tree import Call, Connective, Number, Relation, Variable, call
from lemmacheck.language import parse_claim
from property_tests.oracle import Unclear, Undefined

NUMBERS = ["1", "1", "2", "2", "3", "1/2", "1/3", "3/2", "-1", "-2", "5", "1/10", "pi", "e", "sqrt(2)", "0"]
ENDS = ["-3", "-pi/2", "-1", "-1/e", "0", "0", "0", "0", "1/2", "1", "1", "1", "pi/2", "2", "pi", "5", "20"]


def _listed(text):
    return [item.strip() for item in re.split("[;\n]", text.strip())]


COMMON = _listed("""
    exp(U); exp(-U); log(U); log(1 + U); sqrt(U); U^2; 1/U; 1/(1 + U); 1 - U; K*U
""")
RARE = _listed("""
    sin(U); cos(U); tan(U); asin(U); acos(U); atan(U); sinh(U); cosh(U); tanh(U); abs(U); floor(U); ceil(U)
    log2(U); gamma(U); loggamma(U); digamma(U); factorial(U); erf(U); erfc(U); Phi(U); W0(U); U^3; U^(-2)
    U^K; K^U; U^(1/3); U^U; (-1)^U; Wm1(-exp(-1 - U)); Wm1(-U); U - floor(U); sin(pi*U); binomial(U, 2)
    betainc(2, 1/2, U); chi2_cdf(U, 3); binom_cdf(2, 5, U); binom_cdf(U, 6, 1/3)
""")
ARITHMETIC = ["U + V", "U - V", "U*V", "U/V"]
BINARY = _listed("""
    U^V; (1 + U)^V; min(U, V); max(U, V); binomial(U, V); chi2_cdf(U, V); betainc(U, V, 1/2)
""")
COUPLINGS = _listed("""
    y <= x; y < x; y >= x; x*y <= 1; x + y = 1; x + y <= 1; y <= 1/(2*x); y = 2*x; x^2 + y^2 <= 1; y != x
""")
# Each is tight somewhere, or holds on only part of the line. U and V become random terms.
LAWS = _listed("""
    exp(U) >= 1 + U; log(1 + U) <= U; log(U) >= 1 - 1/U; exp(U) <= 1/(1 - U); exp(U) <= 1 + U + U^2
    sin(U) <= U; cos(U) >= 1 - U^2/2; tan(U) >= U; atan(U) <= U; tanh(U) <= U; cosh(U) <= exp(U^2/2)
    asin(U) >= U; sin(U) >= 2*U/pi; (1 + U)^V >= 1 + U*V; (1 + U)^V <= exp(U*V); (1 + 1/U)^U <= e
    U*log(U) >= U - 1; U^U >= U; sin(U)/U <= 1; U + 1/U >= 2; 2*sqrt(U*V) <= U + V
    sqrt(U + V) <= sqrt(U) + sqrt(V); abs(U + V) <= abs(U) + abs(V); U^2 >= U; floor(U) <= U
    floor(U) + floor(V) <= floor(U + V); ceil(U) < U + 1; floor(2*U) >= 2*floor(U); U^V >= 0; U^V <= U
    erfc(U) <= exp(-U^2); 1 - Phi(U) <= exp(-U^2/2)/2; erf(U) <= 2*U/sqrt(pi); W0(U) <= U
    W0(U) <= log(1 + U); Wm1(-exp(-1 - U)) <= -1 - U; Wm1(-exp(-1 - U)) >= -1 - U - sqrt(2*U)
    digamma(U) <= log(U); gamma(U) >= 7/8; factorial(U) >= (U/e)^U; factorial(U) <= U^U
    gamma(U + 1/2) <= sqrt(U)*gamma(U); binomial(U, V) <= 2^U; 2^U >= U^2; chi2_cdf(U, V) <= 1
    betainc(V, 2, U) <= 1; binom_cdf(0, V, U) <= exp(-U*V); U*V <= exp(U) + V*log(V) - V; sqrt(U^2) = U
    sqrt(U)^2 = U; log(U*V) = log(U) + log(V); log(U^2) = 2*log(U); (U^2)^V = U^(2*V); U/U = 1
    (U*V)^(1/2) = U^(1/2)*V^(1/2); (U^V)^2 = U^(2*V); U^V*U = U^(V + 1); exp(V*log(U)) = U^V; U^0 = 1
    0^U = 0; W0(U*exp(U)) = U; Wm1(U*exp(U)) = U; asin(sin(U)) = U; atan(tan(U)) = U
    cos(asin(U)) = sqrt(1 - U^2); 0*U = 0; gamma(U + 1) = U*gamma(U); digamma(U + 1) = digamma(U) + 1/U
    floor(U + V) = floor(U) + V; floor(U/2) = U/2; sin(pi*U) = 0; (-1)^(2*U) = 1; (-U)^V = U^V
    abs(U*V) = U*abs(V); max(U, V) + min(U, V) = U + V; U^2 + V^2 != 0; sin(2*U) = 2*sin(U)*cos(U)
    atan(U) + atan(1/U) = pi/2; binomial(U, V) = binomial(U, U - V); 1/(1/U) = U
""")
# Applied to both sides. Some keep the order only on part of the line.
WRAPPERS = _listed("""
    U*V; U/V; U + V; exp(U); log(U); sqrt(U); U^2; U^3; -1/U; U^V; floor(U); atan(U)
""")


def fill(template, **parts):
    return re.sub(r"\b[UVK]\b", lambda match: f"({parts[match[0]]})", template)


def random_term(rng, names, depth):
    if depth == 0:
        return rng.choice(names)
    first, constant = random_term(rng, names, depth - 1), rng.choice(NUMBERS)
    if rng.random() < 0.4:
        second = constant if rng.random() < 0.25 else random_term(rng, names, rng.randrange(depth))
        return fill(rng.choice(ARITHMETIC * 4 + BINARY), U=first, V=second)
    return fill(rng.choice(COMMON if rng.random() < 0.5 else RARE), U=first, K=constant)


def random_range(rng, name):
    """Return a variable's conditions, and a point that is likely to be one of its ends."""
    low, high = (ENDS[index] for index in sorted(rng.sample(range(len(ENDS)), 2)))
    if rng.random() < 0.03:
        low, high = high, low
    first, second = (rng.choice(["<", "<=", "<="]) for _ in range(2))
    both, above = f"{low} {first} {name} {second} {high}", f"{name} {first.replace('<', '>')} {low}"
    text = rng.choice(
        [both] * 5 + [above] * 5 + [f"{name} {second} {high}", f"{name} real", f"{name} != {low}"]
    )
    return f"{name} integer, {text}" if rng.random() < 0.22 else text, rng.choice([low, low, high])


def _draft(rng):
    """Return two sides, conditions, and how the relation between the sides is to be chosen."""
    names = ["x", "y", "z"][: rng.choice([1, 1, 1, 2, 2, 2, 3])]
    ranges, ends = zip(*(random_range(rng, name) for name in names), strict=True)
    conditions = list(ranges)
    if len(names) > 1 and rng.random() < 0.5:
        conditions.append(rng.choice(COUPLINGS))
    if rng.random() < 0.1:
        conditions.append(
            f"{random_term(rng, names, 1)} {rng.choice(['<=', '>', '!='])} {rng.choice(NUMBERS)}"
        )
    term, roll = random_term(rng, names, rng.choice([1, 2, 2, 3])), rng.random()

    def at(value):
        return "(" + re.sub(r"\bx\b", f"({value})", term) + ")"

    if roll < 0.45:
        first, second = (random_term(rng, names, rng.choice([0, 0, 0, 1, 1, 2])) for _ in range(2))
        law = fill(rng.choice(LAWS), U=first, V=second)
        left, comparison, right = re.split(r" ([<>!]?=|<|>) ", law)
        if rng.random() < 0.3:
            wrapper, other = rng.choice(WRAPPERS), random_term(rng, names, rng.randrange(2))
            left, right = (fill(wrapper, U=side, V=other) for side in (left, right))
        return left, right, conditions, comparison if "=" in comparison[0] or "!" in comparison else "order"
    if roll < 0.6:
        return term, at(rng.choice([ends[0], "x + 1", "2*x", names[-1] + "/2"])), conditions, "order"
    if roll < 0.66:
        other = rng.choice([ends[0], *names[1:]])
        return f"2*{at(f'(x + {other})/2')}", f"{term} + {at(other)}", conditions, "order"
    other = random_term(rng, names, rng.randrange(3))
    return term, other, conditions, rng.choice(["order", "constant", "shift", "factor"])


def _values(statement, oracle, rng):
    """Both sides at some points that meet the conditions, and how many such points leave one undefined."""
    pairs, undefined, relation = [], 0, statement.conclusion
    for point in draw_points(statement, oracle, rng, 16):
        with contextlib.suppress(Unclear, OverflowError):
            try:
                if oracle.meets(statement, point):
                    pair = [float(oracle.value(side, point)) for side in (relation.left, relation.right)]
                    pairs += [pair] * all(map(math.isfinite, pair))
            except Undefined:
                undefined += 1
    return pairs, undefined


def _rounded_up(value, rng):
    """A short number at or just above the value."""
    unit = Fraction(10) ** (math.floor(math.log10(abs(value) or 1)) - rng.choice([0, 0, 1, 3]))
    return Number(math.ceil(Fraction(value) / unit) * unit)


def _fit(statement, way, pairs, rng):
    """Relate the sides so that the claim holds at the points seen, if that is possible."""
    left, right = statement.conclusion.left, statement.conclusion.right
    if way in ("=", "!="):
        agree = [math.isclose(*pair, rel_tol=1e-9) == (way == "=") for pair in pairs]
        return Relation(left, way, right), all(agree)
    comparison, sign = rng.choice(["<=", "<=", "<=", "<"]), rng.choice([1, -1])
    if way == "order":
        below, above = sum(a < b for a, b in pairs), sum(a > b for a, b in pairs)
        ordered = Relation(left, comparison, right) if below >= above else Relation(right, comparison, left)
        return ordered, not (below and above)
    left = left if sign > 0 else -left
    if way == "factor" and all(b > 1e-100 for _, b in pairs):
        size = max(sign * a / b for a, b in pairs)
    else:
        way = "constant" if way == "factor" else way
        size = max(sign * a - b * (way == "shift") for a, b in pairs)
    bound = _rounded_up(size if 1e-6 < abs(size) < 1000 else 0, rng)
    right = {"constant": bound, "shift": right + bound, "factor": bound * right}[way]
    return Relation(left, comparison, right), abs(size) < 1000


def random_statement(rng, oracle):
    while True:
        left, right, conditions, way = _draft(rng)
        try:
            statement = parse_claim(f"{left} <= {right} for {', '.join(conditions)}").statement
        except LemmacheckError:
            # The language refuses conditions that people read in two ways, such as `0 < x, y < 1`.
            continue
        pairs, undefined = _values(statement, oracle, rng)
        plausible = False
        if pairs:
            conclusion, plausible = _fit(statement, way, pairs, rng)
            statement = replace(statement, conclusion=conclusion)
        if (plausible and not undefined) or rng.random() < (0.2 if plausible else 0.04):
            break
    if rng.random() < 0.06:
        guard = Relation(Variable("x"), rng.choice(["<", ">=", "="]), Number(Fraction(rng.randrange(3))))
        kind = rng.choice(["implies", "or", "iff"])
        statement = replace(statement, conclusion=Connective(kind, (guard, statement.conclusion)))
    return statement


def _nudged(node, rng):
    """The tree with one leaf or one function changed a little."""
    if isinstance(node, Number):
        return Number(node.value + rng.choice([-1, 1]) * Fraction(1, 10 ** rng.choice([0, 1, 3, 9])))
    if isinstance(node, Variable):
        return rng.choice([-node, node + Fraction(1, 1000), call("floor", node), call("sqrt", node) ** 2])
    if not node.arguments:
        return node * Fraction(1001, 1000)
    index = rng.randrange(len(node.arguments))
    arguments = [_nudged(part, rng) if place == index else part for place, part in enumerate(node.arguments)]
    return Call(node.function, tuple(arguments))


def _opened(formula, rng):
    """A condition that lets more points in, or other ones."""
    if isinstance(formula, Connective):
        return replace(formula, parts=tuple(_opened(part, rng) for part in formula.parts))
    if formula.comparison in ("<", ">"):
        return replace(formula, comparison=formula.comparison + "=")
    slack = rng.choice([0, 1, Fraction(1, 10), Fraction(1, 10**6)]) * (-1 if ">" in formula.comparison else 1)
    if isinstance(formula.right, Variable):
        return replace(formula, left=formula.left - slack)
    return replace(formula, right=formula.right + slack)


def neighbours(statement, inside, rng):
    """Claims near a proved one, many of them slightly false. The point `inside` meets its conditions."""
    conditions, goal = statement.conditions, statement.conclusion
    found = [replace(statement, conditions=tuple(_opened(condition, rng) for condition in conditions))]
    found += [
        replace(statement, conditions=conditions[:i] + conditions[i + 1 :]) for i in range(len(conditions))
    ]
    found.append(replace(statement, integers=frozenset()))
    if isinstance(goal, Relation):
        left, comparison, right = goal.left, goal.comparison, goal.right
        tiny, offset = Fraction(1, 10 ** rng.choice([1, 3, 6, 15])), Variable("x") - inside["x"]
        hole, spike = left * (offset / offset), left + 1000 * call("exp", -(offset**2) / tiny**2)
        jump = left + 1000 * call("floor", 1 / (1 + offset**2))
        goals = [
            Relation(left, {"<=": "<", "<": ">=", "=": "!=", "!=": "="}[comparison], right),
            Relation(left + tiny, comparison, right),
            Relation(left + tiny * call("abs", left), comparison, right),
            Relation(_nudged(left, rng), comparison, right),
            Relation(left, comparison, _nudged(right, rng)),
            Relation(rng.choice([hole, spike, jump]), comparison, right),
        ]
        found += [replace(statement, conclusion=changed) for changed in goals]
    return [neighbour for neighbour in dict.fromkeys(found) if neighbour != statement]
