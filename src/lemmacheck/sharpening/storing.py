"""Brackets for a report: each is searched once, and replayed ever after, whatever the machine's speed."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lemmacheck.checking.cache import NAME_DIGITS
from lemmacheck.checking.workers import Workers, default_jobs
from lemmacheck.errors import LemmacheckError
from lemmacheck.files import read_text, write_atomically
from lemmacheck.kernel.encoding import Rejected, decode, encode, fingerprint
from lemmacheck.language import Claim
from lemmacheck.sharpening.bracket import Bracket, bracket_of
from lemmacheck.sharpening.constants import DEFAULT_SECONDS, find_bracket, replayed
from lemmacheck.sharpening.family import Family, family_of

SUFFIX = ".bracket"


def stored_brackets(
    claims: Sequence[Claim],
    folder: Path,
    *,
    search: bool = True,
    retry: bool = False,
    seconds: float = DEFAULT_SECONDS,
    jobs: int | None = None,
) -> list[Bracket]:
    """Return the bracket of each claim's `@sharpen` constant, from the certificates in `folder`.

    With `search`, a bracket that is missing or does not replay is searched for, and `folder` ends with just
    these claims' brackets. With `retry`, so is one that is not sharp.
    """
    families = [family_of(claim, None) for claim in claims]
    paths = [folder / f"{fingerprint(family.statement)[:NAME_DIGITS]}{SUFFIX}" for family in families]
    for path in set(folder.glob("[0-9a-f]" * NAME_DIGITS + SUFFIX)) - set(paths) if search else ():
        path.unlink(missing_ok=True)

    def find(index: int) -> Bracket:
        claim, family, path = claims[index], families[index], paths[index]
        stored = _load(claim, family, path, workers)
        if not search or (stored and (stored.sharp or not retry)):
            return stored or Bracket(claim, family.constant)
        found = find_bracket(claim, family, workers, seconds)
        bracket = bracket_of(claim, family, [*(stored.trials if stored else ()), *found.trials])
        trials = [
            [encode(trial.value), trial.is_closed_form, [link.certificate for link in trial.links]]
            for trial in bracket.trials
        ]
        write_atomically(path, json.dumps({"constant": family.constant, "trials": trials}) + "\n")
        return bracket

    with Workers() as workers:
        return list(workers.map(find, range(len(claims)), jobs or default_jobs()))


def _load(claim: Claim, family: Family, path: Path, workers: Workers) -> Bracket | None:
    """The stored bracket, if the kernel accepts all its certificates for the claim as it is now."""
    trials = []
    try:
        content = json.loads(read_text(path))
        for data, is_closed_form, certificates in content["trials"]:
            value = decode(data)
            if not family.admits(value) or len(certificates) != len(family.statement.links):
                return None
            trial = replayed(family, value, certificates, workers)
            trials.append(replace(trial, is_closed_form=bool(is_closed_form)))
        usable = content["constant"] == family.constant and all(t.verdict != "undecided" for t in trials)
    except (LemmacheckError, Rejected, ArithmeticError, LookupError, RecursionError, TypeError, ValueError):
        return None
    return bracket_of(claim, family, trials) if usable else None
