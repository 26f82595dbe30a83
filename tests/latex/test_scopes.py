"""Which definition of a macro is in force. Each paper starts with `\\cc` as 2."""

import pytest

START = r"\newcommand{\cc}{2}"
PROBE = r"\[ 1 < \cc \]"
LOCAL = r"\newenvironment{local}[1][3]{\renewcommand{\cc}{#1}\begin{center}}{\end{center}}"


@pytest.mark.parametrize(
    ("preamble", "body", "values"),
    [
        ("", rf"\begingroup\def\cc{{3}} {PROBE} \endgroup", "32"),
        ("", r"\bgroup\def\cc{3}\egroup", "2"),
        ("", r"{\begingroup\def\cc{3}}", "2"),
        ("", r"$\def\cc{3}$", "2"),
        ("", r"\[ \def\cc{3} 1 < \cc \]", "32"),
        ("", r"\[ {\def\cc{3} 1} < \cc \]", "22"),
        ("", r"\[ \gdef\cc{3} 1 < \cc \]", "33"),
        ("", r"\begin{center}\def\cc{3}\gdef\cc{4}\end{center}", "4"),
        (LOCAL, rf"\begin{{local}} {PROBE} \end{{local}}", "32"),
        (LOCAL, rf"\begin{{local}}[5] {PROBE} \end{{local}}", "52"),
        (r"\AtBeginDocument{\def\cc{3}}\def\cc{4}", "", "3"),
        (r"\expandafter\def\csname cc\endcsname{3}", "", "3"),
        (r"\expandafter\renewcommand\csname cc\endcsname{3}", "", "3"),
        (r"\csdef{cc}{3}", "", "3"),
        (r"\renewrobustcmd{\cc}{3}\providerobustcmd{\cc}{4}", "", "3"),
        (r"\def\dd{3}\RenewCommandCopy\cc\dd", "", "3"),
        (START, "", "2"),
        ("", "% lemmacheck: \\newcommand{\\cc}{3}\n", "3"),
    ],
)
def test_a_macro_has_the_meaning_that_tex_gives_it(read, preamble, body, values):
    entries = read(f"{body} {PROBE}", START + preamble)
    assert [entry.reading for entry in entries] == [f"1 < {value}" for value in values]


def test_a_second_newcommand_with_another_meaning_is_not_trusted(read):
    (entry,) = read(PROBE, START + r"\newcommand{\cc}{3}")
    assert "only TeX can follow" in entry.reason


def test_counters_do_not_print(read):
    macro = r"\newcommand{\numberthis}{\addtocounter{equation}{1}\stepcounter{step}\tag{\theequation}}"
    (display,) = read(r"\[ 1 < 2 \numberthis \]", macro)
    assert display.reading == "1 < 2"
