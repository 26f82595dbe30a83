"""Points at which to try a claim: as an example of its conditions, or as a counterexample."""

import time
from dataclasses import replace

from lemmacheck.kernel import forms
from lemmacheck.kernel.beyond import witnesses
from lemmacheck.kernel.beyond.statements import scalar_part
from lemmacheck.kernel.proofs import Proof
from lemmacheck.kernel.tree import TRUE, Statement
from lemmacheck.search.beyond.engine import Search, tactic
from lemmacheck.search.refuter import Refuter


@tactic(10, shows="example", asymptotic=True)
def example(goal: Statement, search: Search) -> Proof | None:
    fixed = tuple(name for name in goal.variables if name not in forms.laws(goal))
    refuter = Refuter(replace(scalar_part(goal), variables=fixed, conclusion=TRUE))
    refuter.glance(time.monotonic() + 0.05)
    if refuter.example is None:
        return None
    return search.by(goal, witnesses.point_inside, shows="example", point=refuter.example, heads={}, tails={})
