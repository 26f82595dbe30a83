"""What a report says, apart from the format that it is written in."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from lemmacheck.checking import DEFAULT_SECONDS, Result
from lemmacheck.errors import LemmacheckError
from lemmacheck.evaluate import load
from lemmacheck.language import Claim
from lemmacheck.montecarlo import Outcome, Series
from lemmacheck.report.outline import Outline, Source, read_outline
from lemmacheck.report.steps import Step, attach_corrections
from lemmacheck.report.verdicts import Search, stored_verdicts
from lemmacheck.sharpening import Bracket
from lemmacheck.sharpening.storing import stored_brackets
from lemmacheck.study import Drawing, Script, Study

CERTIFICATES = Path("bounds", "certificates")
SEARCHES_PER_CONSTANT = 6

Progress = Callable[[Iterator[Result], Sequence[str]], Iterator[Result]]


@dataclass
class Constant:
    claim: Claim
    bracket: Bracket
    file: str


@dataclass
class Experiment:
    script: Script
    outcome: Outcome
    figures: list[Drawing] = field(default_factory=list)

    @property
    def findings(self) -> list[Series]:
        """The source's bounds that it rejects."""
        return [item for item in self.outcome.series if item.role != "control" and item.verdict == "rejected"]

    @property
    def missed(self) -> list[Series]:
        """The false bounds that it should have rejected."""
        return [item for item in self.outcome.series if item.role != "bound" and not item.as_expected]


@dataclass
class Chapter:
    """All that concerns one source. `figures` holds those that belong to no experiment."""

    source: Source
    steps: list[Step] = field(default_factory=list)
    constants: list[Constant] = field(default_factory=list)
    experiments: list[Experiment] = field(default_factory=list)
    figures: list[Drawing] = field(default_factory=list)

    @property
    def findings(self) -> list[Step]:
        return [step for step in self.steps if step.is_finding]

    @property
    def failed_instances(self) -> list[Step]:
        return [step for step in self.steps if step.is_failed_instance]

    @property
    def sections(self) -> dict[str, list[Step]]:
        """The steps under each heading. Those under none are headed by their file's name."""
        sections: dict[str, list[Step]] = {}
        for step in self.steps:
            sections.setdefault(next(iter(step.claim.sections), step.file), []).append(step)
        return sections

    @property
    def citations(self) -> dict[str, list[Step]]:
        """The results taken from the literature, each with the steps that lean on it."""
        citations: dict[str, list[Step]] = {}
        for step in self.steps:
            if "cites" in step.claim.tags:
                citations.setdefault(step.claim.tags["cites"].rstrip("."), []).append(step)
        return citations

    def tally(self, *, sources: bool) -> Counter[str]:
        """Count the verdicts on the source's steps, or on the study's own claims."""
        steps = [step for step in self.steps if step.is_sources == sources]
        return Counter("failed" if step.fails else step.result.verdict for step in steps)


@dataclass
class Report:
    outline: Outline
    chapters: list[Chapter]
    seed: int
    full: bool

    @property
    def steps(self) -> list[Step]:
        return [step for chapter in self.chapters for step in chapter.steps]

    @property
    def experiments(self) -> list[Experiment]:
        return [experiment for chapter in self.chapters for experiment in chapter.experiments]

    @property
    def surprises(self) -> list[str]:
        """What came out otherwise than the study expects. An undecided claim is no surprise."""
        claims = [
            f"{step.file}:{step.claim.location.line}: {step.claim.label} is {step.result.verdict}"
            for step in self.steps
            if step.is_surprise
        ]
        return claims + [
            f"{experiment.script.name}: {series.label} is {series.verdict}"
            for experiment in self.experiments
            for series in experiment.outcome.series
            if not series.as_expected
        ]


class Entry(NamedTuple):
    chapter: Chapter
    file: str
    claim: Claim


def compile_report(
    study: Study,
    *,
    search: Search = "new",
    seconds: float = DEFAULT_SECONDS,
    simulate: bool = True,
    explain: bool = False,
    progress: Progress = lambda results, _: results,
) -> Report:
    """Check the study's claims and, if `simulate` is set, run its experiments and draw its figures.

    `explain` puts the proofs into words, which only the HTML page shows.
    """
    if not (study.claims_files or study.experiments or study.figures):
        raise LemmacheckError("Nothing to report. Add a .claims file to bounds/, or an experiment.")
    outline = read_outline(study.root)
    chapters = [Chapter(source) for source in [*outline.sources, Source("Other" if outline.sources else "")]]
    entries = _read_claims(study, outline, chapters)
    # A claim with a constant left open is a question, and neither a true step nor a false one.
    steps = [item for item in entries if "sharpen" not in item.claim.tags]
    _add_steps(study, steps, search, seconds, progress, explain)
    _add_constants(study, [item for item in entries if "sharpen" in item.claim.tags], search, seconds)
    if simulate:
        _add_experiments(study, outline, chapters)
    return Report(outline, chapters, study.runner.seed, study.full)


def _read_claims(study: Study, outline: Outline, chapters: list[Chapter]) -> list[Entry]:
    bounds = study.root / "bounds"
    files = {path.relative_to(bounds).with_suffix("").as_posix(): path for path in study.claims_files}
    return [
        Entry(chapter, f"bounds/{name}.claims", claim)
        for chapter, names in zip(chapters, outline.arrange("claims", files), strict=True)
        for name in names
        for claim in load(files[name]).claims
    ]


def _add_steps(
    study: Study, entries: list[Entry], search: Search, seconds: float, progress: Progress, explain: bool
) -> None:
    claims = [entry.claim for entry in entries]
    results = stored_verdicts(
        claims,
        study.root / CERTIFICATES,
        search=search,
        seconds=seconds,
        jobs=study.runner.jobs,
        explain=explain,
    )
    steps = []
    for entry, result in zip(entries, progress(results, [claim.label for claim in claims]), strict=True):
        steps.append(Step(entry.claim, result, entry.file))
        entry.chapter.steps.append(steps[-1])
    attach_corrections(steps)


def _add_constants(study: Study, entries: list[Entry], search: Search, seconds: float) -> None:
    brackets = stored_brackets(
        [entry.claim for entry in entries],
        study.root / CERTIFICATES,
        search=search != "none",
        retry=search == "undecided",
        seconds=SEARCHES_PER_CONSTANT * seconds,
        jobs=study.runner.jobs,
    )
    for entry, bracket in zip(entries, brackets, strict=True):
        entry.chapter.constants.append(Constant(entry.claim, bracket, entry.file))


def _add_experiments(study: Study, outline: Outline, chapters: list[Chapter]) -> None:
    experiments = {
        name: Experiment(script, study.simulate(name)) for name, script in study.experiments.items()
    }
    for chapter, names in zip(chapters, outline.arrange("experiments", experiments), strict=True):
        chapter.experiments = [experiments[name] for name in names]
    for chapter, names in zip(chapters, outline.arrange("figures", study.figures), strict=True):
        for drawing in map(study.draw, names):
            owner = experiments[drawing.experiments[0]] if drawing.experiments else chapter
            owner.figures.append(drawing)
