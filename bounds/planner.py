"""From a clustering problem to the parameters that the appendix's proofs choose for it.

>>> found = plan(d=1, tau=1, sigma=0.1, eps=0.9, delta=0.05, lambda_=1)
>>> found.rho, found.failed
(0.0125, ())
>>> plan(d=1, tau=1, sigma=0.1, eps=0.9, delta=0.05, lambda_=1, n=100_000).failed
('Lemma 18: r <= rho',)
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from bounds import additive_noise, book, clutter
from lemmacheck import LemmacheckError
from lemmacheck.neighbors.validation import as_integer, as_length

_book = book("planner")

printed_largest_radius = _book.printed_largest_radius  # (d, eps, tau)

_ROUND_UP = 1 + 1e-12  # r is defined by an equation that must also hold as an inequality.
_LEVEL = "Theorem 10: lambda is above the clutter's level"
_NOISE = "Theorem 11: theta <= r*eps/(24*d)"


@dataclass(frozen=True)
class Clutter:
    """The manifold has the share `weight` of the mass. The rest has density at most 1 in D dimensions."""

    weight: float
    D: int


@dataclass(frozen=True)
class AdditiveNoise:
    """Each point is moved by at most `theta`."""

    theta: float


@dataclass(frozen=True)
class Plan:
    """Parameters for robust single linkage, and whether each hypothesis holds for them."""

    rho: float
    k: int
    r: float
    R: float
    n: int
    mu: float
    C_delta: float
    hypotheses: dict[str, bool]

    @property
    def failed(self) -> tuple[str, ...]:
        """The hypotheses that fail. If none does, the clusters are found with probability 1 - delta."""
        return tuple(name for name, holds in self.hypotheses.items() if not holds)


def plan(
    *,
    d: int,
    tau: float,
    sigma: float,
    eps: float,
    delta: float,
    lambda_: float,
    noise: Clutter | AdditiveNoise | None = None,
    n: int | None = None,
    k: int | str = "printed",
    connection: str = "rho",
    volume: float | None = None,
    C_delta: float | None = None,
) -> Plan:
    """Choose (rho, k, r, R, n) for (sigma, eps)-separated clusters at density `lambda_`.

    Without noise this is Lemma 18 with no clutter. By default, n is the least that meets the hypotheses
    which more points can mend. `k` is a number, "printed" for 144 C_delta^2 mu / eps^2, or "least" for
    the least that meets the lemma's conditions. `connection` is "rho" for R = 4 rho (5 rho with additive
    noise), or "r" for the R = 4 r of A.8. The net covers `volume`: by default 1/lambda, the most that the
    dense part can have. The appendix gives no `C_delta`, so by default it is derived from A.3.
    """
    for name, value in {"tau": tau, "sigma": sigma, "eps": eps, "delta": delta, "lambda_": lambda_}.items():
        as_length(value, name, positive=True)
    if max(eps, delta) >= 1:
        raise LemmacheckError("`eps` and `delta` must be below 1.")
    if connection not in ("rho", "r") or (connection == "r" and noise is not None):
        raise LemmacheckError(
            '`connection` must be "rho", or "r" without noise, which is all that A.8 covers.'
        )
    problem = _Problem(
        as_integer(d, "d", least=1),
        tau,
        sigma,
        eps,
        delta,
        lambda_,
        _checked(noise, d),
        connection,
        volume=1 / lambda_ if volume is None else as_length(volume, "volume", positive=True),
        constant=None if C_delta is None else as_length(C_delta, "C_delta", positive=True),
    )
    if k not in ("printed", "least"):
        if isinstance(k, str):
            raise LemmacheckError(f'`k` must be an integer, "printed" or "least", not {k!r}.')
        k = as_integer(k, "k", least=1)
    if n is None:
        n = _least(lambda size: problem.is_large_enough(problem.choose(size, k)), start=2)
    return problem.choose(as_integer(n, "n", least=2), k)


def _checked(noise: object, d: int) -> Clutter | AdditiveNoise | None:
    if isinstance(noise, Clutter):
        as_integer(noise.D, "D", least=d)
        if as_length(noise.weight, "weight", positive=True) > 1:
            raise LemmacheckError(f"`weight` is a probability, so it cannot be {noise.weight}.")
    elif isinstance(noise, AdditiveNoise):
        if as_length(noise.theta, "theta") == math.inf:
            raise LemmacheckError("`theta` must be finite.")
    elif noise is not None:
        raise LemmacheckError("`noise` must be None, Clutter(weight, D) or AdditiveNoise(theta).")
    return noise


@dataclass(frozen=True)
class _Problem:
    d: int
    tau: float
    sigma: float
    eps: float
    delta: float
    level: float
    noise: Clutter | AdditiveNoise | None
    connection: str
    volume: float
    constant: float | None

    def choose(self, n: int, k: int | str) -> Plan:
        """Return the plan for this n, with k given or chosen by its rule."""
        source = additive_noise if isinstance(self.noise, AdditiveNoise) else clutter
        rho = source.largest_rho(self.d, self.eps, self.sigma, self.tau)
        # The net has radius R/4. When R = 4 r, A.8 bounds that from below.
        spacing = rho if self.connection == "rho" else min(rho, _book.least_radius(self.d, n, self.level))
        net = {"d": self.d, "s": spacing, "tau": self.tau, "vol_M": self.volume, "n": n}
        mu, deviation = _book.mu_for_net(**net), _book.scaled_deviation(**net, delta=self.delta)
        if not mu < math.inf:
            raise LemmacheckError("These parameters are too extreme: rho is below the range of float64.")

        def constant(k: int) -> float:
            return self.constant or _book.derived_constant(deviation, k, mu) * _ROUND_UP

        def at(k: int) -> Plan:
            return self._evaluate(rho, k, n, mu, constant(k))

        if isinstance(k, int):
            return at(k)
        printed = _least(lambda k: k >= clutter.least_k(self.eps, mu, constant(k)), start=1)
        if k == "printed":
            return at(printed)
        return at(
            _least(lambda k: k >= printed or at(k).hypotheses[self._name("sparse balls are light")], start=1)
        )

    def is_large_enough(self, found: Plan) -> bool:
        mendable = {"k <= n", self._name("r <= rho")}
        if isinstance(self.noise, Clutter) and self.d < self.noise.D:  # At D = d, n cancels out of the level.
            mendable.add(_LEVEL)
        return mendable.isdisjoint(found.failed)

    def _name(self, condition: str) -> str:
        return f"Lemma {20 if isinstance(self.noise, AdditiveNoise) else 18}: {condition}"

    def _evaluate(self, rho: float, k: int, n: int, mu: float, constant: float) -> Plan:
        d, eps, noise = self.d, self.eps, self.noise
        w, ambient = (noise.weight, noise.D) if isinstance(noise, Clutter) else (1, d)
        common = {"d": d, "eps": eps, "k": k, "n": n, "mu": mu, "C_delta": constant, "lambda_": self.level}
        if isinstance(noise, AdditiveNoise):
            theta, r, connection_radius = noise.theta, additive_noise.radius(**common) * _ROUND_UP, 5 * rho
        else:
            theta, r = 0, clutter.radius(**common, w=w) * _ROUND_UP
            connection_radius = 4 * (rho if self.connection == "rho" else r)
        masses = {**common, "r": r, "theta": theta, "w": w}
        hypotheses = {
            "k <= n": k <= n,
            self._name("r <= rho"): r <= rho,
            self._name("dense balls are heavy"): 2 * theta <= r and _book.dense_slack(**masses) >= 0,
            self._name("sparse balls are light"): _book.sparse_slack(**masses, D=ambient) >= 0,
        }
        if isinstance(noise, Clutter):
            hypotheses[_LEVEL] = self.level >= clutter.least_level(d=d, D=ambient, eps=eps, k=k, n=n, w=w)
        if isinstance(noise, AdditiveNoise):
            # This implies theta <= r/4, which the proof of Lemma 20 needs in place of its theta <= r/2.
            hypotheses[_NOISE] = theta <= additive_noise.largest_noise(d, eps, r)
        return Plan(rho, k, r, connection_radius, n, mu, constant, hypotheses)


def _least(holds: Callable[[int], bool], *, start: int) -> int:
    """Find where a condition turns true: exactly below 10^12, and to twelve digits above."""
    failing, passing = start - 1, start
    while not holds(passing):
        failing, passing = passing, 2 * passing if passing < 2**24 else passing**2
        if passing.bit_length() > 100_000:
            raise LemmacheckError("These parameters are too extreme: k or n is beyond what can be computed.")
    while passing - failing > max(1, passing // 10**12):
        middle = math.isqrt(failing * passing) if passing > 4 * failing > 0 else (failing + passing) // 2
        failing, passing = (failing, middle) if holds(middle) else (middle, passing)
    return passing
