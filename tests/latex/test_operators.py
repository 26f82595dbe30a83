import pytest

from lemmacheck.language import Skipped, parse_claim

COUNT = r"n \in \mathbb{N}"
READINGS = [
    (r"T \ge 1", r"\sum_{t=1}^T \frac{1}{\sqrt t} \le 2\sqrt{T}", "sum(1/sqrt(t), t, 1, T) <= 2*sqrt(T)"),
    ("0 < g < 1", r"\sum_{k \ge 0} g^k + 1 \ge 2", "sum(g^k, k, 0, oo) + 1 >= 2"),
    (COUNT, r"\prod_{k=1}^{n} (1 + 1/k) = n + 1", "prod(1 + 1/k, k, 1, n) = n + 1"),
    ("x > 0", r"\int_x^\infty e^{-t} \, \mathrm{d}t + 1 \le 2", "integral(e^(-t), t, x, oo) + 1 <= 2"),
    (
        "t > 0",
        r"\sup_{\lambda > 0} \lambda t - \lambda^2 \le t^2",
        "sup(lambda*t - lambda^2, lambda, 0, oo) <= t^2",
    ),
    ("check", r"\lim_{x \to 0} \frac{\sin x}{x} = 1", "limit(sin(x)/x, x, 0) = 1"),
    (
        rf"{COUNT}, a_i > 0",
        r"\max_i a_i \le \sum_{i=1}^n a_i",
        "maximum(a[i], i, 1, n) <= sum(a[i], i, 1, n)",
    ),
    (
        "n integer, n >= 1, a[i] real",
        r"\sum_{i=1}^n a_{i+1} - a_i = a_{n+1} - a_1",
        "sum(a[i + 1] - a[i], i, 1, n) = a[n + 1] - a[1]",
    ),
    (COUNT, r"\sum_{i=1}^n p_i(1 - p_i) \le n", "sum(p[i]*(1 - p[i]), i, 1, n) <= n"),
    (rf"{COUNT}, w_j > 0", r"\sum_{i=1}^n w_i(n + 1) \ge 0", "sum(w[i]*(n + 1), i, 1, n) >= 0"),
    (r"x \to 0", r"e^x = 1 + \mathcal{O}(x)", "e^x = 1 + O(x)"),
    (r"d \ge 1, x \ge 1", r"(1 + x)^d \lesssim_d x^d", "(1 + x)^d <~[d] x^d"),
    (r"X \sim \mathcal{N}(0, 1), t > 0", r"\Pr(|X| \ge t) \le 2e^{-t^2/2}", "P(abs(X) >= t) <= 2*e^(-t^2/2)"),
    (
        rf"X_i \sim \mathrm{{Ber}}(1/2), {COUNT}",
        r"\mathbb{E}\left[\sum_{i=1}^n X_i\right] = n/2",
        "E(sum(X[i], i, 1, n)) = n/2",
    ),
    ("X ~ Normal(0, 1)", r"\mathbb{E} X^2 - \mathbb{E}|X| \le 1", "E(X^2) - E(abs(X)) <= 1"),
    ("x > 1", r"\int_1^x \frac{\mathrm{d}t}{t} \le x", "integral(1/t, t, 1, x) <= x"),
    ("x > 1", r"\int_1^x 2\frac{t\,dt}{1 + t} - 1 \le x", "integral(2*(t/(1 + t)), t, 1, x) - 1 <= x"),
    ("X ~ Poisson(m), m > 0", r"\mathrm{Var}(X) = m", "Var(X) = m"),
    (COUNT, r"\sum_{0 \le k < n} k \ge 0", "sum(k, k, 0, n - 1) >= 0"),
    (COUNT, r"\sum_{n \ge k > 0} k \ge 0", "sum(k, k, 1, n) >= 0"),
    (COUNT, r"\sum_{k > n} 2^{-k} \ge 0", "sum(2^(-k), k, n + 1, oo) >= 0"),
    (COUNT, r"\sum_{k \in \{0, \dots, n\}} k \ge 0", "sum(k, k, 0, n) >= 0"),
    (COUNT, r"\sum_{i,j=1}^n i - j = 0", "sum(sum(i - j, j, 1, n), i, 1, n) = 0"),
    (COUNT, r"\sum_{1 \le i < j \le n} j \ge 0", "sum(sum(j, j, i + 1, n), i, 1, n) >= 0"),
    (COUNT, r"\max_{0 \le k \le n} k^2 = n^2", "maximum(k^2, k, 0, n) = n^2"),
    (COUNT, r"\sup_{t \in [0, n]} t^2 = n^2", "sup(t^2, t, 0, n) = n^2"),
    ("x, y > 0", r"\sum_{x \le k \le y} k \ge 0", "sum(k, k, ceil(x), floor(y)) >= 0"),
    ("x, y > 0", r"\sum_{x < k < y} k \ge 0", "sum(k, k, floor(x) + 1, ceil(y) - 1) >= 0"),
    ("t > 0", r"\int_0^1 \int_0^t xy \,dx\,dy \ge 0", "integral(integral(x*y, x, 0, t), y, 0, 1) >= 0"),
    ("X ~ Normal(0, 1)", r"\Pr(|X| > 1, X > 0) < 1", "P(abs(X) > 1 and X > 0) < 1"),
    ("X ~ Normal(0, 1)", r"\Pr(X > 1 \mid X > 0) < 1", "P(X > 1 and X > 0)/P(X > 0) < 1"),
    ("p > 0", r"2p \le 5\%", "2*p <= 5/100"),
    (r"0 < \pi < 1", r"\pi(1 - \pi) < 1", "pi_var*(1 - pi_var) < 1"),
    (r"0 < x < \pi", r"2x < 2\pi", "2*x < 2*pi"),
    ("e > 0", r"e \le \mathrm{e}^e", "e_var <= e^e_var"),
]


def paper(conditions, formula):
    comment = conditions if conditions == "check" else f"for {conditions}"
    return f"% lemmacheck: {comment}\n\\[ {formula} \\]"


@pytest.mark.parametrize(("conditions", "formula", "plain"), READINGS)
def test_an_operator_is_read_as_its_plain_form(read, conditions, formula, plain):
    (display,) = read(paper(conditions, formula))
    assert not isinstance(display, Skipped), display.reason
    assert display.link_readings == (plain,)
    assert parse_claim(display.reading).statement.conclusion == display.statement.conclusion


def test_a_condition_on_a_term_holds_at_every_index(read):
    (display,) = read(paper(rf"{COUNT}, 0 < a_{{i+1}} \le a_i", r"n a_n \le \sum_{i=1}^n a_i"))
    assert display.reading.endswith("0 < a[i + 1] <= a[i]")
    assert display.statement.variables == ("n",)


@pytest.mark.parametrize(
    ("conditions", "formula", "reason"),
    [
        (COUNT, r"\sum_{t=1}^n f(t) = n f(1)", "depends on `t`"),
        (rf"{COUNT}, x > 0", r"\sum_{t=1}^n f_t(x) = x\sum_{t=1}^n f_t(1)", "depends on `t`"),
        (COUNT, r"\sum_{t=1}^n f_t(w_t - 1) \ge 0", "depends on `t`"),
        (COUNT, r"\sum_{t=1}^n \mathbb{E}_t[X + 1] \ge 0", "depends on `t`"),
        (COUNT, r"\sum_{t=1}^n \|g_t\|^2 \ge 0", "depends on `t`"),
        (COUNT, r"\sum_{t=1}^n x^{(t)} \ge 0", "depends on `t`"),
        (COUNT, r"\sum_{i=1}^n a_{ij} \ge 0", "two indices"),
        (rf"{COUNT}, c > 0", r"\prod_{k=1}^n k \cdot c \ge c", "how far"),
        (COUNT, r"\log\sum_{k=1}^n k/n \ge 0", "how far"),
        (COUNT, r"\sum_{k=1}^n k \wedge 2 \ge 0", "how far"),
        (COUNT, r"\sum_{k=1}^n k - 1 + k^2 \ge 0", "outside the operator"),
        (COUNT, r"\int_1^n \frac{1 + dt}{t} \ge 0", "Integrals"),
        (COUNT, r"\sum_{i < j \le n} j \ge 0", "two ways"),
        (rf"{COUNT}, i \in [n]", r"\sum_{1 \le i < j \le n} j \ge i", "two ways"),
        (COUNT, r"\sum_{j > n} a_j \ge 0", "two ways"),
        (COUNT, r"\prod_{k=n}^{1} k = n!", "two ways"),
        (COUNT, r"\max_{1 \le t \le n} t(n - t) \ge 0", "two ways"),
        (COUNT, r"\sum_{i \ne j} ij \ge 0", "no range"),
        (COUNT, r"\sum_{k \le n} 1 = n", "no range"),
        (COUNT, r"\sum_{k \in \{1, 3, \dots, n\}} 1 = n", "no range"),
        (rf"{COUNT}, b_t = \|g_t\|", r"\sum_{t=1}^n b_t = n b_1", "depends on `t`"),
        ("T > 0", r"x^T y \ge 0", "transpose"),
        ("x > 0", r"\sin[2](x) \ge 0", "could be a power"),
        (COUNT, r"\sum_{k \in S} k \ge 0", "no range"),
        (r"n \to \infty", r"f(n) = O(1)", "depends on `n`"),
        (r"n \to \infty", r"n = \tilde{O}(n)", "decoration"),
    ],
)
def test_what_could_be_misread_is_skipped(read, conditions, formula, reason):
    (display,) = read(paper(conditions, formula))
    assert reason in display.reason


def test_an_average_over_a_variable_without_a_law_stays_opaque(read):
    (display,) = read(paper("X ~ Normal(0, 1)", r"2\mathbb{E}[XY] \le \mathbb{E}[X^2]"))
    assert list(display.opaque.values()) == [r"\mathbb{E}[XY]"]
    assert "distributions were not used" in display.doubt


@pytest.mark.parametrize(
    ("limit", "conditions"),
    [
        (r"x \downarrow 0", "x -> 0, x > 0"),
        (r"x \to 0^+", "x -> 0, x > 0"),
        (r"x \nearrow 1", "x -> 1, x < 1"),
        (r"x \rightarrow 1-", "x -> 1, x < 1"),
        (r"x \uparrow \infty", "x -> oo"),
        (r"x \to -\infty", "x -> -oo"),
    ],
)
def test_a_one_sided_approach_keeps_its_side(read, limit, conditions):
    (display,) = read(paper(limit, "x = O(x)"))
    assert display.statement == parse_claim(f"x = O(x) for {conditions}").statement


@pytest.mark.parametrize(
    ("conditions", "formula", "plain"),
    [
        (
            "a_t > 0",
            r"\sum_{t=0}^n a_t - a_{t+1} \le a_0",
            "sum(a[t + 1] - a[t + 2], t, 0, n) <= a[1] for a[t] > 0",
        ),
        (
            r"b_t \le a_{t-1} - a_t",
            r"\sum_{t=1}^n b_t \le a_0 - a_n",
            "sum(b[t], t, 1, n) <= a[1] - a[n + 1] for b[t] <= a[t] - a[t + 1]",
        ),
        (
            r"a_{t+1} \le a_t - b_{t+1}",
            r"\sum_{t=0}^n b_{t+1} \le a_0",
            "sum(b[t + 1], t, 0, n) <= a[1] for a[t + 1] <= a[t] - b[t]",
        ),
        (
            r"b_t \le a_t, a_t \le 1",
            r"\sum_{t=0}^n b_t \le n + 1",
            "sum(b[t + 1], t, 0, n) <= n + 1 for b[t] <= a[t], a[t] <= 1",
        ),
        ("b_{t+1} > 0", r"\sum_{t=0}^n b_{t+1} > 0", "sum(b[t + 1], t, 0, n) > 0 for b[t] > 0"),
        (
            "a_0 = 0, a_t > 0",
            r"\sum_{t=1}^n a_t > 0",
            "sum(a[t + 1], t, 1, n) > 0 for a[1] = 0, a[t + 1] > 0",
        ),
    ],
)
def test_a_sequence_that_starts_at_zero_is_moved_up(read, conditions, formula, plain):
    (display,) = read(paper(f"{conditions}, {COUNT}", formula))
    assert display.statement == parse_claim(f"{plain}, n integer, n >= 1").statement


@pytest.mark.parametrize(
    ("conditions", "formula", "doubt"),
    [
        (COUNT, r"\sum_{k=1}^{n/2} k \le n^2", "may not be whole"),
        (f"{COUNT}, a[i] > 0", r"\sum_{i=0}^n a_i > 0", "start at 1"),
        (f"{COUNT}, a_i > 0", r"\sum_{i=1}^n a_i + a_0 > 0", "at index 0"),
        ("k > 0, x^k > 0", r"x^{k+1} \le x^k", "may be no power"),
        ("x, y > 0", r"0 \le x, y \le 1", "on one side, or on both"),
        ("X ~ Normal(0, 1)", r"\Pr(X > 0 \mid X = 1) = 1", "opaque"),
        ("X ~ Normal(0, 1), Y ~ Normal(0, 1)", r"2\Pr(0 < X, Y < 1) < 1", "opaque"),
    ],
)
def test_a_reading_that_rests_on_a_convention_is_never_refuted(read, conditions, formula, doubt):
    (display,) = read(paper(conditions, formula))
    assert doubt in (display.reason if isinstance(display, Skipped) else display.doubt)


def test_two_names_between_bounds_are_both_bounded(read):
    (display,) = read(paper("x, y > 0", r"0 \le x, y \le 1"))
    assert display.link_readings == ("0 <= x", "x <= 1", "0 <= y", "y <= 1")
