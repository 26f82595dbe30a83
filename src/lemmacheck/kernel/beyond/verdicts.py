"""Verdicts on statements beyond scalars."""

from dataclasses import replace

from lemmacheck.kernel import beyond, forms
from lemmacheck.kernel.beyond.ranges import unrolled
from lemmacheck.kernel.beyond.steps import apply, replayed, require_meaning, scalar_goals
from lemmacheck.kernel.proofs import Proof, check
from lemmacheck.kernel.replay import Certificate, Judgement
from lemmacheck.kernel.tree import Relation, Statement, variable_names

beyond.load()

# What a certificate must show for each verdict. An example shows that a proved claim is not vacuous.
PARTS = {
    "proved": ("example", "proof"),
    "refuted": ("refuted",),
    "undefined": ("undefined",),
    "vacuous": ("vacuous",),
}


def _sides(statement: Statement, step: Proof) -> Relation | None:
    """Follow a replayed counterexample for as long as it only rewrites the claim's two sides."""
    goal, step = apply(statement, step, "refuted").evidence.premises[0], step["then"][0]
    while step["rule"] in ("equal", "unroll", "merge", "peel"):
        goal, step = apply(goal, step).evidence.premises[-1], step["then"][-1]
    claim = unrolled(goal.conclusion)
    return (
        claim
        if isinstance(claim, Relation) and forms.is_scalar(claim) and not variable_names(claim)
        else None
    )


def judge(statement: Statement, certificate: Certificate) -> Judgement:
    require_meaning(statement)
    judgement, facts = Judgement(certificate["verdict"]), set()
    for part in PARTS[judgement.verdict]:
        for _, goal, step, applied in replayed(statement, certificate[part], part):
            if applied is None:
                steps = [inner for _, inner in check(scalar_goals(goal), step["proofs"])]
                facts |= {instance[0] for inner in steps for instance in inner.get("facts", ())}
                if any(inner["rule"] == "polynomial" for inner in steps):
                    judgement = replace(judgement, uses_z3=True)
                continue
            if applied.rule.note and part != "example":
                judgement = replace(
                    judgement, notes=(*judgement.notes, (applied.rule.note, applied.arguments))
                )
            if step is certificate[part] and part in ("refuted", "undefined"):
                judgement = replace(judgement, witness=applied.evidence.witness, term=applied.evidence.term)
    if judgement.verdict == "refuted" and certificate["refuted"]["rule"] == "counterexample":
        judgement = replace(judgement, sides=_sides(statement, certificate["refuted"]))
    clashing = tuple(range(len(statement.conditions))) if judgement.verdict == "vacuous" else ()
    return replace(judgement, facts=tuple(sorted(facts)), clashing=clashing)
