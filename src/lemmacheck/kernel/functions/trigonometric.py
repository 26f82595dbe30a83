"""The circular functions and their inverses."""

from functools import partial

from flint import arb

from lemmacheck.kernel.functions.record import HALF, Fact, Function, a, equal, pi, sqrt, unequal, whole, x
from lemmacheck.kernel.tree import TRUE, Expr, Formula, Operand, all_of, call

sin, cos, asin, atan = (partial(call, name) for name in ("sin", "cos", "asin", "atan"))
TAYLOR = "Integrate cos(t) <= 1 from 0 to x, repeatedly."
ADDITION = "The addition theorem."
ODD_SIGNS = [(x > 0, ">"), (x < 0, "<"), (x >= 0, ">="), (x <= 0, "<=")]
SINES: list[tuple[Operand, Operand]] = [
    (0, 0),
    (pi / 6, HALF),
    (pi / 4, sqrt(2) / 2),
    (pi / 3, sqrt(3) / 2),
    (pi / 2, 1),
]


def on_arch(start: Expr, sign: str) -> list[tuple[Formula, str]]:
    """The sign of sin or cos between the zeros at `start` and `start + pi`."""
    return [(all_of(x > start, x < start + pi), sign), (all_of(x >= start, x <= start + pi), sign + "=")]


FUNCTIONS = [
    Function(
        "sin",
        1,
        arb.sin,
        rewrites=[(whole(x / pi), 0), *((equal(x, angle), value) for angle, value in SINES)],
        smooth=TRUE,
        derivatives=[cos(x)],
        reflection=-sin(-x),
        extent=(-1, 1),
        signs=[*on_arch(0 * pi, ">"), *on_arch(-pi, "<"), *on_arch(pi, "<")],
        facts=[
            Fact("sin below x", x >= 0, sin(x) <= x, TAYLOR),
            Fact("sin above its cubic", x >= 0, sin(x) >= x - x**3 / 6, TAYLOR),
            Fact("sin of a sum", TRUE, equal(sin(x), sin(a) * cos(x - a) + cos(a) * sin(x - a)), ADDITION),
        ],
    ),
    Function(
        "cos",
        1,
        arb.cos,
        rewrites=[(whole(x / (2 * pi)), 1), *((equal(pi / 2 - x, angle), value) for angle, value in SINES)],
        smooth=TRUE,
        derivatives=[-sin(x)],
        reflection=cos(-x),
        extent=(-1, 1),
        signs=[*on_arch(-pi / 2, ">"), *on_arch(pi / 2, "<")],
        facts=[
            Fact("cos above its quadratic", TRUE, cos(x) >= 1 - x**2 / 2, TAYLOR),
            Fact("cos below its quartic", TRUE, cos(x) <= 1 - x**2 / 2 + x**4 / 24, TAYLOR),
            Fact("cos of a sum", TRUE, equal(cos(x), cos(a) * cos(x - a) - sin(a) * sin(x - a)), ADDITION),
            Fact("Pythagoras", TRUE, equal(cos(x) ** 2, 1 - sin(x) ** 2), "The unit circle."),
        ],
    ),
    Function("tan", 1, arb.tan, domain=unequal(cos(x), 0), rewrites=[(TRUE, sin(x) / cos(x))]),
    Function(
        "asin",
        1,
        arb.asin,
        domain=all_of(x >= -1, x <= 1),
        rewrites=[(equal(x, value), angle) for angle, value in SINES],
        smooth=all_of(x > -1, x < 1),
        derivatives=[1 / sqrt(1 - x**2)],
        reflection=-asin(-x),
        inverse=sin(x),
        trend=1,
        ends=(-1, 1),
        extent=(-pi / 2, pi / 2),
        signs=ODD_SIGNS,
        facts=[
            Fact("asin is at most pi/2", TRUE, asin(x) <= pi / 2, "By definition."),
            Fact("asin is at least -pi/2", TRUE, asin(x) >= -pi / 2, "By definition."),
        ],
    ),
    Function("acos", 1, arb.acos, domain=all_of(x >= -1, x <= 1), rewrites=[(TRUE, pi / 2 - asin(x))]),
    Function(
        "atan",
        1,
        arb.atan,
        rewrites=[
            (equal(x, 0), 0),
            (equal(x, 1 / sqrt(3)), pi / 6),
            (equal(x, 1), pi / 4),
            (equal(x, sqrt(3)), pi / 3),
        ],
        smooth=TRUE,
        derivatives=[1 / (1 + x**2)],
        reflection=-atan(-x),
        inverse=sin(x) / cos(x),
        trend=1,
        extent=(-pi / 2, pi / 2),
        signs=ODD_SIGNS,
        at_infinity=pi / 2 - atan(1 / x),
        facts=[
            Fact("atan is below pi/2", TRUE, atan(x) < pi / 2, "By definition."),
            Fact("atan is above -pi/2", TRUE, atan(x) > -pi / 2, "By definition."),
        ],
    ),
]
