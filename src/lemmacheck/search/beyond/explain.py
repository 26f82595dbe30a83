"""A proof beyond scalars in words."""

from lemmacheck.kernel.beyond.statements import has_value, scalar_part
from lemmacheck.kernel.beyond.steps import replayed
from lemmacheck.kernel.replay import Certificate
from lemmacheck.kernel.tree import Relation, Statement
from lemmacheck.language.printing import phrase, show
from lemmacheck.search.explain import explain


def explain_beyond(statement: Statement, certificate: Certificate) -> list[str]:
    part = "proof" if certificate["verdict"] == "proved" else certificate["verdict"]
    lines = []
    for depth, goal, step, applied in replayed(statement, certificate[part], part):
        indent, claim = "  " * depth, goal.conclusion
        if isinstance(claim, Relation) and claim == has_value(claim.left):
            continue
        if applied is None and step["proofs"]:
            inner = explain(scalar_part(goal), {"verdict": "proved", "proofs": step["proofs"]})
            lines += [indent + line for line in inner]
        elif applied is not None and applied.rule.words:
            lines.append(f"{indent}To show {show(claim)}: {phrase(applied.rule.words, applied.arguments)}.")
    return lines or ["Simplify; what is left follows from the conditions."]
