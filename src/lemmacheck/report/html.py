"""Writing a report as one HTML page, which loads nothing and runs no script."""

from collections import Counter
from collections.abc import Iterator

import jinja2
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from lemmacheck.checking.results import PRECEDENCE
from lemmacheck.checking.sides import sides_through
from lemmacheck.checking.workers import Workers
from lemmacheck.kernel.tree import Expr, Formula, Relation, Variable, children
from lemmacheck.language import Claim, show_latex
from lemmacheck.language.shorthand import Shorthand
from lemmacheck.report.contents import Report
from lemmacheck.report.markdown import CODE_SPAN, table_cells
from lemmacheck.report.steps import Step


def to_html(report: Report) -> str:
    """The page shows each proof's steps if the report was compiled with `explain=True`."""
    from lemmacheck.report import fonts, pictures

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lemmacheck.report"),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    counts = Counter(step.result.verdict for step in report.steps)
    formulas: list[str] = []

    def mathml(latex: str) -> Markup:
        formulas.append(markup := _mathml(latex))
        return markup

    with Workers() as workers:
        environment.filters.update(
            text=_text,
            prose=lambda source: Markup(markdown.render(source)),
            mathml=mathml,
            definitions=_definitions,
            cells=table_cells,
            sides=lambda step: sides_through(step.result, workers),
            plot=pictures.plot_address,
            picture=lambda drawing: pictures.file_address(drawing.script.path.with_suffix(".png")),
        )
        return environment.get_template("report.html.jinja").render(
            report=report,
            font=lambda: fonts.font_address("".join(formulas)),
            counts={verdict: counts[verdict] for verdict in PRECEDENCE if counts[verdict]},
            groups=_groups(report),
            facts=sorted(
                {fact for step in report.steps for link in step.result.links for fact in link.facts}
            ),
        )


def _groups(report: Report) -> dict[str, dict[str, list[Step]]]:
    """Each step stands once, failures first: by what its verdict means, and then by its source."""
    names = ("findings", "surprises", "instances", "undecided", "proved", "intended")
    groups: dict[str, dict[str, list[Step]]] = {name: {} for name in names}
    for chapter in report.chapters:
        for step in chapter.steps:
            tests = (
                step.is_finding,
                step.is_surprise,
                step.is_failed_instance,
                step.result.verdict == "undecided",
                step.result.verdict == "proved",
                True,
            )
            groups[names[tests.index(True)]].setdefault(chapter.source.title, []).append(step)
    return groups


def _text(value: object) -> Markup:
    """Return the text as itself, apart from `code spans`."""
    parts = CODE_SPAN.split(str(value))
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(part[1:-1]) if i % 2 else escape(part) for i, part in enumerate(parts))


def _mathml(latex: str) -> Markup:
    # The LaTeX is printed from a tree, whose only free text is the variables' names.
    return Markup(
        convert(latex).replace(' xmlns="http://www.w3.org/1998/Math/MathML"', ' displaystyle="true"')
    )


def _definitions(claim: Claim) -> list[str]:
    """Return the LaTeX of each definition that the claim's reading names."""

    def named(node: Expr | Formula) -> Iterator[Shorthand]:
        if isinstance(node, Shorthand) and node.name.isidentifier():
            yield node
        for part in node.arguments if isinstance(node, Shorthand) else children(node):
            yield from named(part)

    parts = (claim.written.conclusion, *claim.written.conditions) if claim.written else ()
    used = {name.name: name for part in parts for name in named(part)}
    heads = [
        Shorthand(x.name, x.body, x.parameters, tuple(map(Variable, x.parameters))) for x in used.values()
    ]
    return [show_latex(Relation(head, "=", head.body)) for head in heads]
