import pytest

from lemmacheck.errors import LemmacheckError
from lemmacheck.language import Display, Skipped, Unreadable
from lemmacheck.latex import read_paper, read_papers

GOOD = r"\[ 1 < 2 \]"


def readings(entries):
    return [entry.reading for entry in entries]


def test_files_are_followed_and_places_are_the_originals(read, tmp_path):
    first, second, third = read(
        "\\input{one}\n\\include{two.tex}\n\\subfile{three}",
        r"\usepackage[x]{amsmath,mine}",
        mine_sty=r"\newcommand{\my@two}{2}\let\two\my@two\newtheorem{lem}{Lemma}",
        one_tex="\\section{Caps}\n\\begin{lem}[Volume]\\label{lem:v}\n\\[1<\\two\\label{eq:a}\\]\\end{lem}",
        two_tex="\\begin{proof}\n\n$$ 2 < 3 $$\\end{proof}",
        three_tex="\\documentclass[paper]{subfiles}\n\\begin{document}$$3<4$$\\end{document}$$0<0$$",
    )
    assert readings([first, second, third]) == ["1 < 2", "2 < 3", "3 < 4"]
    assert (str(first.location), first.label) == (f"{tmp_path / 'one.tex'}:3", "eq:a")
    assert first.sections == ("Caps", "Lemma (Volume) lem:v")
    assert (second.location.line, second.sections[-1]) == (3, "Proof of Lemma (Volume) lem:v")


@pytest.mark.parametrize(
    "pointer", ["% !TEX root = paper.tex\n{}", r"\documentclass[paper]{{subfiles}}\begin{{document}}{}"]
)
def test_a_part_borrows_the_main_files_macros(read, tmp_path, pointer):
    read(GOOD, r"\def\two{2}", part_tex=pointer.format(r"\[ \two < 3 \]"))
    assert readings(read_paper(tmp_path / "part.tex").entries) == ["2 < 3"]


def test_a_file_that_another_inputs_is_read_once(read, tmp_path):
    read(r"\input{part}", r"\def\two{2}", part_tex=r"\[ \two < 3 \]")
    paths = [tmp_path / "part.tex", tmp_path / "paper.tex"]
    assert [readings(entries) for entries in read_papers(paths, paths).values()] == [[], ["2 < 3"]]


@pytest.mark.parametrize(
    "hidden",
    [
        r"% \[ 0 < 0 \]",
        r"\iffalse \ifx\a\b \[ 0 < 0 \] \else \fi $a \iff b$ \[ 0 < 0 \] \fi",
        r"\iftrue \else \[ 0 < 0 \] \fi",
        r"\newif\ifdraft \draftfalse \ifdraft \[ 0 < 0 \] \fi",
        r"\def\notes{0} \ifnum\notes=1 \[ 0 < 0 \] \fi",
        r"\begin{verbatim} \[ 0 < 0 \] { \end{verbatim}",
        r"\begin{comment} \[ 0 < 0 \] \end{comment}",
        r"\verb|\[ { %| \url{a%b$}",
        r"\newcommand{\cut}[1]{} \cut{\[ 0 < 0 \]}",
        r"It costs \$5, and $a$$b$ are inline. \\[2pt]",
    ],
)
def test_hidden_text_is_left_out(read, hidden):
    assert readings(read(f"{hidden}\n{GOOD}")) == ["1 < 2"]


def test_macros_apply_in_order_and_within_their_group(read):
    shown = r"\[ \c < 9 \]"
    body = r"# \renewcommand{\c}{2} # \begin{proof}\def\c{3}#\end{proof} # \[\d<9\]".replace("#", shown)
    entries = read(body, r"\newcommand{\c}{1}\let\d\c\providecommand{\c}{7}")
    assert readings(entries) == ["1 < 9", "2 < 9", "3 < 9", "2 < 9", "1 < 9"]


@pytest.mark.parametrize(
    ("preamble", "body", "reading"),
    [
        (r"\def\f(#1,#2){\frac{#1}{#2}}", r"\[ \f(1,2) < 1 \]", "1/2 < 1"),
        (r"\let\old\log\renewcommand{\log}{\old_2}", r"\[ \log 8 = 3 \]", "log2(8) = 3"),
        (r"\DeclareMathOperator{\erf}{erf}", r"\[ \erf(1) < 1 \]", "erf(1) < 1"),
        (r"\def\two{\ifmmode 2\else two\fi}", r"\two \[ 1 < \two \]", "1 < 2"),
        (r"\newcommand{\al}[1]{\begin{align}#1\end{align}}", r"\al{1 &< 2}", "1 < 2"),
        (r"\newenvironment{eq}{\begin{equation}}{\end{equation}}", r"\begin{eq}1 < 2\end{eq}", "1 < 2"),
        (
            r"\DeclarePairedDelimiter\abs||\makeatletter\let\a@\abs\def\abs{\@ifstar{\a@}{\a@*}}\makeatother",
            r"\[ \abs{-1} < \abs*{2} \]",
            "abs(-1) < abs(2)",
        ),
    ],
)
def test_definitions_of_each_kind_are_expanded(read, preamble, body, reading):
    assert readings(read(body, preamble)) == [reading]


@pytest.mark.parametrize(
    "preamble",
    [
        r"\ifx\a\b\def\c{1}\else\def\c{2}\fi",
        r"\ifthenelse{\x}{\def\c{1}}{\def\c{2}}",
        r"\def\c{\csname d\endcsname}",
    ],
)
def test_a_macro_that_only_tex_could_work_out_is_not_guessed(read, preamble):
    skipped, mended = read("\\[ \\c < 2 \\]\n% lemmacheck: \\newcommand{\\c}{1}\n\\[ \\c < 2 \\]", preamble)
    assert "only TeX" in skipped.reason
    assert mended.reading == "1 < 2"


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (r"\[ \frac{1}{2 < 1 \]", "no partner"),
        (r"\def\f#1{#1} \begin{equation} \f{1 < 2 \end{equation}", "never closed"),
        (r"\newcommand{\f}{1", "never closed"),
        (r"\textbf{Note", "never closed"),
        (r"\begin{align} 1 < 2", "never closed"),
        (r"\iffalse", r"Add `\fi`"),
        (r"\input{absent}", "names no file"),
        (r"\input{paper}", "loop"),
        (r"\def\a{x\a} \[ \a < 1 \]", "without end"),
        (r"\def\a{\b}\def\b{\a} \a", "without end"),
        (r"\def\a#1{\a{#1#1}} \[ \a{x} < 1 \]", "without end"),
        (r"% lemmacheck: f(x) := x +", "Expected"),
    ],
)
def test_a_fault_is_reported_at_its_line_and_the_rest_is_read(read, faulty, message):
    entries = read(f"{faulty}\n\n{GOOD}")
    (error,) = [entry.error for entry in entries if isinstance(entry, Unreadable)]
    assert (error.location.line, message in error.message) == (4, True)
    assert readings(entry for entry in entries if isinstance(entry, Display)) == ["1 < 2"]


def test_comments_are_scoped(read):
    shown = "\\[ c < 2x \\]\n"
    entries = read(
        "% lemmacheck: assume x > 0\n% lemmacheck: c := x\n"
        "\\begin{proof}\n% lemmacheck: assume x < 3\n% lemmacheck: for x < 1\n"
        f"{shown}{shown}\\end{{proof}}\n{shown}"
    )
    assert [text.partition(" for ")[2] for text in readings(entries)] == [
        "x > 0, x < 3, x < 1",
        "x > 0, x < 3",
        "x > 0",
    ]


def test_nothing_is_checked_without_an_assumption_that_cannot_be_read(read):
    error, display = read("% lemmacheck: assume x >> 1\n% lemmacheck: for x real\n\\[ x^2 > x \\]")
    assert (type(error), type(display)) == (Unreadable, Skipped)


@pytest.mark.parametrize(
    ("comment", "after", "labels"),
    [
        ("for", "\n\nMore.\n" + GOOD, ["inline", "display"]),
        ("for", "", ["inline"]),
        ("for", "\n\n" + GOOD, ["display"]),
        ("inline for", "\n" + GOOD, ["inline", "display"]),
    ],
)
def test_a_comment_points_at_inline_mathematics_where_no_display_follows(read, comment, after, labels):
    entries = read(f"% lemmacheck: {comment} 0 < x < 1\nAs $x < 1$, we get $x^2 \\le x$ for $x$.{after}")
    assert [entry.label for entry in entries] == labels
    assert entries[0].reading == f"{'x^2 <= x' if labels[0] == 'inline' else '1 < 2'} for 0 < x < 1"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_files_as_windows_saves_them_give_the_clean_result(tmp_path, encoding):
    path = tmp_path / "my paper.tex"
    path.write_bytes("Hölder\r\n%lemmacheck: for x > 0\r\n\\[\tx < 2x \\]\r\n".encode(encoding))
    (display,) = read_paper(path).entries
    assert (display.reading, display.location.line) == ("x < 2*x for x > 0", 3)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_utf16_is_refused_with_that_cause(tmp_path, encoding):
    (tmp_path / "paper.tex").write_text(f"Café {GOOD}", encoding=encoding)
    with pytest.raises(LemmacheckError, match="not UTF-8"):
        read_paper(tmp_path / "paper.tex")


@pytest.mark.parametrize(
    "comment",
    [
        "% lemmacheck for 0 < x, x < 1",
        "% Lemmacheck： For 0 < x, x < 1",
        "% \u200blemmacheck: for 0 < \u200ex, x < 1",
        "% lemmacheck: for 0 < x,\n  % x < 1\n% A remark.",
        "% lemmacheck: assume\n% 0 < x and\n% x < 1",
        "% lemmacheck: for 0 < x,\n% lemmacheck: for x < 1",
        "% lemmacheck check paper.tex\n% lemmacheck for all\n% lemmacheck: for 0 < x, x < 1",
    ],
)
def test_no_condition_is_lost_to_the_way_a_comment_is_typed(read, comment):
    (display,) = read(f"{comment}\n\\[ x^2 < x \\]")
    assert display.reading == "x^2 < x for 0 < x, x < 1"
    assert display.location.line == 5 + comment.count("\n")


@pytest.mark.parametrize(
    ("comment", "hint", "later"),
    [("fro x < 1", "`for`", Display), ("asume x < 1", "`assume`", Skipped), ("x < 1", "one of", Skipped)],
)
def test_a_display_is_not_checked_without_a_comment_that_was_not_understood(read, comment, hint, later):
    entries = read(f"% lemmacheck: assume x > 0\n% lemmacheck: {comment}\n\\[ x^2 < x \\] {GOOD}")
    assert list(map(type, entries)) == [Unreadable, Skipped, later]
    assert hint in entries[0].error.message
