"""Distribution functions. Proofs write erf and Phi through erfc."""

from functools import partial

from flint import arb

from lemmacheck.kernel.functions.distribution_balls import betainc_ball, binom_cdf_ball, chi2_cdf_ball
from lemmacheck.kernel.functions.record import (
    Fact,
    Function,
    equal,
    exp,
    floor,
    log,
    pi,
    sqrt,
    whole,
    x,
    y,
    z,
)
from lemmacheck.kernel.tree import TRUE, Expr, all_of, call

erfc, gamma = partial(call, "erfc"), partial(call, "gamma")
CHERNOFF = "Markov's inequality for exp(t*X), at the best t."
POISSON = "Chernoff's argument, with E exp(t*X) <= exp(n*p*(exp(t) - 1))."
BETA_ORDER = "A beta variable grows with its first parameter, and falls with its second."
GAMMAS = "Chernoff's argument for (1 - z)*G - z*H, where G and H are gamma variables of shapes x and y."
MILLS = "The difference of the two sides is monotone and vanishes at infinity."


def binomial_chernoff(count: Expr) -> Expr:
    """exp(-n KL(count/n, p)) for n = y trials of chance p = z."""
    return exp(count * log(y * z / count) + (y - count) * log(y * (1 - z) / (y - count)))


def poisson_chernoff(count: Expr) -> Expr:
    return exp(count - y * z + count * log(y * z / count))


binomial_cdf, chi2_cdf = call("binom_cdf", x, y, z), call("chi2_cdf", x, y)
CHI2_CHERNOFF = exp((y - x + y * log(x / y)) / 2)
beta_cdf = call("betainc", x, y, z)
BETA_CHERNOFF = exp(x * log((x + y) * z / x) + y * log((x + y) * (1 - z) / y))
GAUSSIAN = exp(-(x**2)) / sqrt(pi)
# erfc(x) / exp(-x^2), up to O(x^-8) as x grows.
SCALED_ERFC = (1 / x - 1 / (2 * x**3) + 3 / (4 * x**5) - 15 / (8 * x**7)) / sqrt(pi)

FUNCTIONS = [
    Function("erf", 1, arb.erf, rewrites=[(TRUE, 1 - erfc(x))]),
    Function(
        "Phi", 1, lambda value: (-value / arb(2).sqrt()).erfc() / 2, rewrites=[(TRUE, erfc(-x / sqrt(2)) / 2)]
    ),
    Function(
        "erfc",
        1,
        arb.erfc,
        rewrites=[(equal(x, 0), 1)],
        smooth=TRUE,
        derivatives=[-2 * GAUSSIAN],
        reflection=2 - erfc(-x),
        trend=-1,
        extent=(0, 2),
        signs=[(TRUE, ">")],
        facts=[
            Fact("erfc is below 2", TRUE, erfc(x) < 2, "erfc(x) = 2 - erfc(-x)."),
            Fact("Gaussian tail", x >= 0, erfc(x) <= exp(-(x**2)), "t^2 >= x^2 + (t - x)^2 for t >= x >= 0."),
            Fact("Mills' upper bound", x > 0, erfc(x) < GAUSSIAN / x, MILLS),
            Fact("Mills' lower bound", x >= 0, erfc(x) > GAUSSIAN * 2 * x / (2 * x**2 + 1), MILLS),
        ],
    ),
    Function(
        "betainc",
        3,
        betainc_ball,
        domain=all_of(x > 0, y > 0, z >= 0, z <= 1),
        rewrites=[
            (equal(z, 0), 0),
            (equal(z, 1), 1),
            (equal(y, 1), z**x),
            (equal(x, 1), 1 - (1 - z) ** y),
            (all_of(equal(x, y), equal(2 * z, 1)), z),
        ],
        smooth=all_of(x > 0, y > 0, z > 0, z < 1),
        derivatives=[None, None, z ** (x - 1) * (1 - z) ** (y - 1) * gamma(x + y) / (gamma(x) * gamma(y))],
        extent=(0, 1),
        signs=[(z > 0, ">")],
        facts=[
            Fact("beta below a power", y <= 1, beta_cdf <= z**x, BETA_ORDER),
            Fact("beta above a power", y >= 1, beta_cdf >= z**x, BETA_ORDER),
            Fact("beta tail below a power", x <= 1, beta_cdf >= 1 - (1 - z) ** y, BETA_ORDER),
            Fact("beta tail above a power", x >= 1, beta_cdf <= 1 - (1 - z) ** y, BETA_ORDER),
            Fact(
                "beta lower tail", all_of(z > 0, z < 1, z * (x + y) <= x), beta_cdf <= BETA_CHERNOFF, GAMMAS
            ),
            Fact(
                "beta upper tail",
                all_of(z > 0, z < 1, z * (x + y) >= x),
                beta_cdf >= 1 - BETA_CHERNOFF,
                GAMMAS,
            ),
        ],
    ),
    Function(
        "binom_cdf",
        3,
        binom_cdf_ball,
        domain=all_of(whole(y), y >= 0, z >= 0, z <= 1),
        rewrites=[
            (x < 0, 0),
            (x >= y, 1),
            (all_of(x >= 0, equal(z, 0)), 1),
            (all_of(x < y, equal(z, 1)), 0),
            (all_of(x >= 0, x < 1), (1 - z) ** y),
            (all_of(x >= y - 1, x < y), 1 - z**y),
            (all_of(x >= 1, x < 2, y >= 2), (1 - z) ** (y - 1) * (1 + (y - 1) * z)),
        ],
        smooth=all_of(x >= 0, x < y, z > 0, z < 1),
        derivatives=[
            None,
            None,
            -y * call("binomial", y - 1, floor(x)) * z ** floor(x) * (1 - z) ** (y - 1 - floor(x)),
        ],
        extent=(0, 1),
        facts=[
            Fact(
                "binomial lower tail",
                all_of(x > 0, z < 1, x <= y * z),
                binomial_cdf <= binomial_chernoff(x),
                CHERNOFF,
            ),
            Fact(
                "binomial upper tail",
                all_of(z > 0, floor(x) + 1 < y, floor(x) + 1 >= y * z),
                binomial_cdf >= 1 - binomial_chernoff(floor(x) + 1),
                CHERNOFF,
            ),
            Fact(
                "binomial lower tail, Poisson form",
                all_of(x > 0, x <= y * z),
                binomial_cdf <= poisson_chernoff(x),
                POISSON,
            ),
            Fact(
                "binomial upper tail, Poisson form",
                all_of(y * z > 0, floor(x) + 1 >= y * z),
                binomial_cdf >= 1 - poisson_chernoff(floor(x) + 1),
                POISSON,
            ),
            Fact("binom_cdf is at most 1", TRUE, binomial_cdf <= 1, "It is a probability."),
        ],
    ),
    Function(
        "chi2_cdf",
        2,
        chi2_cdf_ball,
        domain=y > 0,
        rewrites=[(x <= 0, 0), (all_of(x >= 0, equal(y, 2)), 1 - exp(-x / 2))],
        smooth=all_of(x > 0, y > 0),
        derivatives=[(x / 2) ** (y / 2 - 1) * exp(-x / 2) / (2 * gamma(y / 2)), None],
        extent=(0, 1),
        signs=[(x > 0, ">")],
        facts=[
            Fact("chi-square lower tail", all_of(x > 0, x <= y), chi2_cdf < CHI2_CHERNOFF, CHERNOFF),
            Fact("chi-square upper tail", x >= y, chi2_cdf > 1 - CHI2_CHERNOFF, CHERNOFF),
        ],
    ),
]
