import json
from pathlib import Path

import pytest

from lemmacheck.language import Display, Skipped, parse_claim

DECLARED = "a, b, c, k, n, x, y > 0"
CASES = Path(__file__).parents[2] / "benchmarks" / "cases" / "latex.jsonl"


def rows(text):
    return rf"\begin{{align*}} {text} \end{{align*}}"


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"a(b+c)^2 \le \frac12x^2y", "a*(b + c)^2 <= (1/2)*x^2*y"),
        (r"\log_2 8 < \log^2 2n", "log2(8) < log(2*n)^2"),
        (r"\sqrt x y < \sqrt[3]{n}", "sqrt(x)*y < n^(1/3)"),
        (r"\log^2 n \log\log k \ge \log_b a", "log(n)^2*log(log(k)) >= log(a)/log(b)"),
        (r"\sin 2x = 2\sin x \cos \pi n x", "sin(2*x) = 2*sin(x)*cos(pi*n*x)"),
        (r"{n \choose k} \ne \frac{n!}{k!\,(n-k)!}", "binomial(n, k) != n!/(k!*(n - k)!)"),
        (r"10\,000 + 1{,}500 > 0{,}5 + 2e-1", "10000 + 1500 > 0.5 + 2*e - 1"),
        (r"2a \wedge b \le \max\left\{a, [x-1]_+^2\right\}", "min(2*a, b) <= max(a, max(x - 1, 0)^2)"),
        (r"\big||x|-1\big| \le 2|x||y|", "abs(abs(x) - 1) <= 2*abs(x)*abs(y)"),
        (r"\underbrace{(a+b)}_{=:s}^2 \overset{(i)}{\le} {\color{red} c}", "(a + b)^2 <= c"),
        (r"a &\le b \\ b &\le c", "a <= b and b <= c"),
        (r"a &\le b \\ -b &\le c", "a <= b and -b <= c"),
        (r"a &\le b \\ &\quad - c \le x", "a <= b - c <= x"),
        (r"a &= b + \\ & + c", "a = b + c"),
        (r"a \le\ & b \\ \le\; & \frac{\cancel{2}c}{\cancel{2}}", "a <= b <= 2*c/2"),
        (r"& a \le 1 \\ \Rightarrow\ & b \le 1", "a <= 1 implies b <= 1"),
        (r"a \le 1 \quad\text{or}\ \quad b \le 1", "a <= 1 or b <= 1"),
        (r"a \le 1 \text{ or}, b \le 1", "a <= 1 or b <= 1"),
        (r"(a + b)(x) \le (n + 1)(n)", "(a + b)*x <= (n + 1)*n"),
        (r"a \le b \;\;\; (2)", "a <= b"),
        (r"a &\le b && \text{($b \ge 1$)} \\[2pt] &< c && c > 2", "a <= b < c"),
        (r"a &\le b \quad \text{by Lemma~\ref{l}} \intertext{and so} &\le c \tag{*}", "a <= b <= c"),
        (r"a \le 1 &\Rightarrow b \le 1 \\ &\iff c \le 1", "(a <= 1 implies b <= 1) and (b <= 1 iff c <= 1)"),
        (
            r"a \le 1 \implies b \le 1 \\ x \le 1 \implies y \le 1",
            "(a <= 1 implies b <= 1) and (x <= 1 implies y <= 1)",
        ),
    ],
)
def test_a_display_gives_the_tree_of_its_plain_reading(read, latex, plain):
    (display,) = read(f"% lemmacheck: for {DECLARED}\n{rows(latex)}")
    assert display.statement == parse_claim(f"{plain} for {DECLARED}").statement
    assert (display.doubt, display.unread) == (None, None)


def test_the_benchmark_cases_keep_their_conditions_and_links(read):
    for case in map(json.loads, CASES.read_text().splitlines()):
        (entry,) = read(f"% lemmacheck: for {case['conditions']}\n{case['latex']}", case["preamble"])
        meant = parse_claim(f"{case['plain']} for {case['conditions']}").statement
        if "accept" in case:
            assert isinstance(entry, Skipped)
        else:
            assert (entry.statement.variables, len(entry.statement.links)) == (
                meant.variables,
                len(meant.links),
            )


@pytest.mark.parametrize(
    ("latex", "reason"),
    [
        (r"1/2n \le 1", "`1/(2*n)` or `1/2*n`"),
        (r"\log n\,k \le 1", "`log(n*k)` or `log(n)*k`"),
        (r"\ln 2\,n \le 1", "inside it or outside"),
        (r"\log(1+x)^2 \le x", "logarithm or inside"),
        (r"\tan^{-1} x \le x", "inverse"),
        (r"2\frac12 \le 3", "mixed number"),
        (r"x \le 2^10", "two digits"),
        (r"2{a+b} \le 1", "do not print"),
        (r"1 + a \wedge b \le 2", "how far"),
        (r"a > 0 \wedge b > 0", "logic or a minimum"),
        (r"|2|x|-1| \le 1", "two ways"),
        (r"\log(1+x)(1+y) \le x", "inside or outside"),
        (r"\log\log(n)^2 \le x", "`log(log(n)^2)` or `log(log(n))^2`"),
        (r"x &\le y - \\ &- 1", "once or twice"),
        (r"x \le 2\,\text{OPT}", "factor or a remark"),
        (r"x \le y\,(n)", "factor or a remark"),
        (r"x &\le y \\ &\le 1 && \text{whp}", "no relation"),
        (r"x \le 1 \implies", "ends in a connective"),
        (r"x^2 \le x \quad (x \le 1), \quad x^2 \ge x", "condition of one statement"),
        (r"pq \le 1 \quad \text{for all } 0 < p, q < 1", "both sides"),
        (r"(f + g)(x) \le 1", "call or a product"),
        (r"[n/2] \le n", "part of a number"),
        (r"\{nx\} \le 1", "part of a number"),
        (r"x \overset{\mathrm{st}}{\le} y", "changes its meaning"),
        (r"x(x + 1 \le 2", "never closed"),
        (r"x \foo \le 1", r"`\foo` is not known"),
        (r"x \pm y \le 1", "Double signs"),
        (r"\frac{dy}{dx} \le 1", "Derivatives"),
        (r"\operatorname{tr} A \le 1", "factor or an operator"),
        (r"\sum_k x \le 1", "no range"),
        (r"x \le O(n)", "Asymptotic"),
        (r"x \approx y", "not an exact relation"),
        (r"x \overset{d}{=} y", "changes its meaning"),
        (r"x \le y \quad \text{a.s.}", "not understood"),
        (r"x \le y \text{ for some } y", "not understood"),
        (r"x &\le (a + b) \\ &\quad (1 + c)", "continue a product"),
        (r"a &= b & x &= y \\ &= c & &= n", "several columns"),
        (r"x \le 1 \text{ if } y \le 1, \quad x \ge 1 \text{ if } y \ge 1", "conditions of their own"),
        (r"x \le 1 \text{ if } y \le 1 \\ x \ge 1 \text{ if } y \ge 1", "conditions of their own"),
        (r"x \le \begin{cases} 1 & a \\ 2 & b \end{cases}", "Cases"),
        ("(" * 3000 + "x" + ")" * 3000 + "< 1", "60 levels"),
        (r"\sqrt" * 3000 + " x < 1", "60 levels"),
    ],
    ids=lambda value: value[:30],
)
def test_what_could_be_misread_is_skipped_with_the_reason(read, latex, reason):
    (entry,) = read(f"% lemmacheck: for {DECLARED}\n{rows(latex)}")
    assert isinstance(entry, Skipped)
    assert reason in entry.reason
    assert entry.comment.startswith("% lemmacheck: ")


@pytest.mark.parametrize(
    ("latex", "conditions"),
    [
        (r"x^2 \ge x \quad \text{for all $x \in [1, \infty)$}", "1 <= x"),
        (r"\forall x \ge 1: \; x^2 \ge x", "x >= 1"),
        (r"x^2 \ge x \qquad (x \ge 1)", "x >= 1"),
        (r"x^2 \ge x, \qquad x \ge 1.", "x >= 1"),
        (r"x^2 \ge x, \quad x = 1, 2, \dots, 9", "x integer, 1 <= x <= 9"),
        (r"x^2 \ge x \text{ for every positive integer } x", "x integer, x > 0"),
    ],
)
def test_a_displays_own_range_is_a_condition(read, latex, conditions):
    (display,) = read(rf"\[ {latex} \]")
    assert display.statement == parse_claim(f"x^2 >= x for {conditions}").statement


def test_decorated_names_match_in_either_notation(read):
    (display,) = read(
        r"% lemmacheck: for mu_hat_t > 0, w_min \ge 1, C_\delta real, "
        r"x^* > 0, x' > 0, x_{t+1} > 0, x^{(i)} > 0"
        "\n"
        r"\[ \widehat{\mu_t}^2 w_{\text{min}} C_{\delta} \le {x^\star}^2 + x'^2 + x_{t+1} x^{(i)} \]"
    )
    assert display.link_readings == ("mu_hat_t^2*w_min*C_delta <= x_star^2 + x_prime^2 + x_t_plus_1*x_sup_i",)
    assert display.doubt is None


def test_greek_names_in_a_plain_comment_match_inside_opaque_terms(read):
    (display,) = read("% lemmacheck: for 0 <= L(theta) <= 1, ell_t \\ge 1\n\\[ L(\\theta) \\le \\ell_t \\]")
    assert display.statement.variables == ("L_of_theta", "ell_t")


def test_different_symbols_never_share_a_name(read):
    (display,) = read(r"\[ 2x_{i,j} = x_{i_j} + \hat x + x_{\text{hat}} + \phi + \varphi \]")
    assert len(display.statement.variables) == 6


def test_a_variant_letter_takes_the_plain_name_only_if_that_is_free(read):
    comment = "% lemmacheck: for phi > 0\n"
    alone, beside = read(rf"{comment}\[ \varphi < 2\varphi \] {comment}\[ 2\varphi < \phi^2 \]")
    assert (alone.link_readings, beside.link_readings) == (("phi < 2*phi",), ("2*varphi < phi^2",))


@pytest.mark.parametrize(
    "latex",
    [r"\frac{d}{dx} x^d", r"\frac{d^2}{dx^2} x", r"\frac{\mathrm{d}T}{\mathrm{d}x}", r"x^\mathsf{T} x"],
)
def test_declaring_a_letter_does_not_make_an_operator_a_number(read, latex):
    (entry,) = read(f"% lemmacheck: for d, x, T > 0\n\\[ {latex} \\ge 0 \\]")
    assert "not supported" in entry.reason


@pytest.mark.parametrize(
    ("words", "may_limit"),
    [
        (r"\tag{when $x \le 1$}", True),
        (r"\tag{a.s.}", True),
        (r"\footnote{for $x \le 1$}", True),
        (r"\intertext{and if $x \le 1$,} &\le 1", True),
        (r"\underset{x \to 0}{=} 0", True),
        (r"\quad \text{by assuming } x \le 1", True),
        (r"\quad \text{(asymptotically)}", True),
        (r"&& (x \le 1) \\ x^2 &\ge x && (x \ge 1)", True),
        (r"\tag{Jensen}", False),
        (r"\intertext{and by Lemma~\ref{small},} &\le 1", False),
        (r"\quad \text{by convexity}", False),
    ],
)
def test_words_that_are_left_out_but_may_limit_the_claim_rule_out_a_refutation(read, words, may_limit):
    (display,) = read("% lemmacheck: for x > 0\n" + rows(rf"x^2 &\le x {words}"))
    assert (display.doubt is not None) == may_limit


def test_two_epsilons_are_one_name_and_the_reading_says_so(read):
    (display,) = read("% lemmacheck: for \\epsilon > 0\n\\[ \\varepsilon < 2\\varepsilon \\]")
    assert display.statement.variables == ("epsilon",)
    assert "both occur" in display.notes[0]


@pytest.mark.parametrize(
    ("comment", "reading", "is_settled"),
    [
        ("for f, x > 0", "2*f*(x + 1)^2 > 0", True),
        ("f(t) := t^2\n% lemmacheck: for x > 0", "2*f(x + 1)^2 > 0", True),
        ("for x > 0, f(x + 1) > 0", "2*f_of_x_plus_1^2 > 0", True),
        ("for x > 0", "2*f_of_x_plus_1_to_2 > 0", False),
    ],
)
def test_declarations_decide_between_call_and_product(read, comment, reading, is_settled):
    (display,) = read(f"% lemmacheck: {comment}\n\\[ 2f(x+1)^2 > 0 \\]")
    assert (display.link_readings, display.doubt is None) == ((reading,), is_settled)


def test_an_opaque_quantity_is_the_same_however_it_is_spelled(read):
    (display,) = read(
        r"% lemmacheck: for ||w||_2 \le 1, E[L] <= 1, \Pr(X \geq t) \le 1/2"
        "\n"
        r"\[ \bigl\lVert w \bigr\rVert^2_{2} + \mathbb E\left[ L \right] \le 3 - \mathbb{P}\,[X\ge t] \]"
    )
    assert display.link_readings == ("norm_2_of_w^2 + E_of_L <= 3 - P_of_X_ge_t",)
    assert display.reading.endswith("norm_2_of_w >= 0, 0 <= P_of_X_ge_t <= 1")
    assert len(display.statement.variables) == 3


def test_a_probability_at_the_end_of_a_row_is_no_remark(read):
    (display,) = read(rows(r"2\Pr(X > x) &\le 2\Pr[X \ge x] \\ &\le 2"))
    assert display.link_readings == ("2*P_of_X_gt_x <= 2*P_of_X_ge_x", "2*P_of_X_ge_x <= 2")


def test_the_scalar_links_of_a_chain_are_kept(read):
    (display,) = read(r"\[ \sum_i a_i \le 2x \le 1 + x^2 \]")
    assert isinstance(display, Display)
    assert (display.link_readings, "no range" in display.unread) == (("2*x <= 1 + x^2",), True)
