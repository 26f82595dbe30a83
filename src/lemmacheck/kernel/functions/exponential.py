"""The exponential, the logarithm, and the functions that are built from them or invert them."""

from functools import partial

from flint import arb

from lemmacheck.kernel.functions.record import Fact, Function, a, e, equal, exp, log, sqrt, x
from lemmacheck.kernel.tree import TRUE, all_of, call

W0, Wm1 = partial(call, "W0"), partial(call, "Wm1")
TAYLOR = "Taylor's theorem; the remainder has this sign."
LOG_DIFFERENCE = "The difference of the two sides is monotone and vanishes at 1."
INVERSE = "W inverts w*exp(w)."
LOG_PADE = (x - 1) * (x + 5) / (4 * x + 2)

FUNCTIONS = [
    Function(
        "exp",
        1,
        arb.exp,
        smooth=TRUE,
        derivatives=[exp(x)],
        trend=1,
        extent=(0, None),
        signs=[(TRUE, ">")],
        facts=[
            Fact("tangent of exp", TRUE, exp(x) >= exp(a) * (1 + x - a), "exp is convex."),
            Fact("exp above its quadratic", x >= 0, exp(x) >= 1 + x + x**2 / 2, TAYLOR),
            Fact("exp below its quadratic", x <= 0, exp(x) <= 1 + x + x**2 / 2, TAYLOR),
            Fact("exp below 1/(1 - x)", x < 1, exp(x) <= 1 / (1 - x), "exp(-x) >= 1 - x."),
        ],
    ),
    Function(
        "log",
        1,
        arb.log,
        domain=x > 0,
        smooth=x > 0,
        derivatives=[1 / x],
        trend=1,
        ends=(0, None),
        signs=[(x > 1, ">"), (x < 1, "<"), (x >= 1, ">="), (x <= 1, "<=")],
        facts=[
            Fact("tangent of log", a > 0, log(x) <= log(a) + x / a - 1, "log is concave."),
            Fact("log above 1 - 1/x", TRUE, log(x) >= 1 - 1 / x, "log(1/x) <= 1/x - 1."),
            Fact("log below its Padé approximant", TRUE, log(x) <= LOG_PADE, "The gap is least at 1."),
            Fact("log above 2(x - 1)/(x + 1)", x >= 1, log(x) >= 2 * (x - 1) / (x + 1), LOG_DIFFERENCE),
            Fact("log below 2(x - 1)/(x + 1)", x <= 1, log(x) <= 2 * (x - 1) / (x + 1), LOG_DIFFERENCE),
            Fact("log below (x - 1)/sqrt(x)", x >= 1, log(x) <= (x - 1) / sqrt(x), LOG_DIFFERENCE),
            Fact("log above (x - 1)/sqrt(x)", x <= 1, log(x) >= (x - 1) / sqrt(x), LOG_DIFFERENCE),
        ],
    ),
    Function("log2", 1, lambda value: value.log_base(2), domain=x > 0, rewrites=[(TRUE, log(x) / log(2))]),
    Function("sinh", 1, arb.sinh, rewrites=[(TRUE, (exp(x) - exp(-x)) / 2)]),
    Function("cosh", 1, arb.cosh, rewrites=[(TRUE, (exp(x) + exp(-x)) / 2)]),
    Function("tanh", 1, arb.tanh, rewrites=[(TRUE, 1 - 2 / (exp(2 * x) + 1))]),
    Function(
        "W0",
        1,
        arb.lambertw,
        domain=x >= -1 / e,
        smooth=x > -1 / e,
        derivatives=[exp(-W0(x)) / (1 + W0(x))],
        inverse=x * exp(x),
        trend=1,
        ends=(-1 / e, None),
        extent=(-1, None),
        signs=[(x > 0, ">"), (x < 0, "<"), (x >= 0, ">="), (x <= 0, "<=")],
        facts=[
            Fact("W0 inverts w*exp(w)", TRUE, equal(W0(x) * exp(W0(x)), x), INVERSE),
            Fact("W0 is the upper branch", TRUE, W0(x) >= -1, "By definition."),
            Fact("W0 leaves the branch point", x > -1 / e, W0(x) > -1, "W0 is strictly increasing."),
        ],
    ),
    Function(
        "Wm1",
        1,
        lambda value: value.lambertw(-1),
        domain=all_of(x >= -1 / e, x < 0),
        smooth=all_of(x > -1 / e, x < 0),
        derivatives=[exp(-Wm1(x)) / (1 + Wm1(x))],
        inverse=x * exp(x),
        trend=-1,
        ends=(-1 / e, 0),
        extent=(None, -1),
        facts=[
            Fact("Wm1 inverts w*exp(w)", TRUE, equal(Wm1(x) * exp(Wm1(x)), x), INVERSE),
            Fact("Wm1 is the lower branch", TRUE, Wm1(x) <= -1, "By definition."),
            Fact("Wm1 leaves the branch point", x > -1 / e, Wm1(x) < -1, "Wm1 is strictly decreasing."),
        ],
    ),
]
