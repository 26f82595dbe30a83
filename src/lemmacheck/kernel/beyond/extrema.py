"""Rules for sup and inf.

The range is the closed interval, less an end at which the term has no value. The extremum has a value if the
range is not empty, and the term has a value strictly between the ends and is bounded on that side.
"""

from lemmacheck.kernel import forms
from lemmacheck.kernel.analysis.intervals import Interval, continuity, differentiated, exists
from lemmacheck.kernel.beyond.statements import claiming, has_value, relation_of, require, within
from lemmacheck.kernel.beyond.steps import rule
from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.terms import ONE, to_tree
from lemmacheck.kernel.tree import Expr, Relation, Statement, all_of, expression


class Extremum(Interval):
    """`way` is 1 for sup and -1 for inf."""

    def __init__(self, statement: Statement, term: Expr) -> None:
        super().__init__(statement, term, "sup", "inf")
        self.way = 1 if self.range.function == "sup" else -1

    def beyond(self, outer: Expr, inner: Expr) -> Relation:
        """That `outer` is at least `inner` for sup, and at most `inner` for inf."""
        return outer >= inner if self.way > 0 else outer <= inner

    def bounded_by(self, bound: Expr, *, closed: bool) -> list[Statement]:
        """Premises under which the extremum has a value, and the bound is beyond it."""
        claim = self.beyond(bound, self.body(self.here))
        if closed:
            return [self.ordered(), claiming(self.between(self.low, self.high, strictly=False), claim)]
        premises = [self.ordered(strictly=True), claiming(self.inside, claim)]
        try:
            if not list(continuity(self.body(self.here), self.here.name)):
                # At an end where it has a value, a continuous term is the limit of its values inside.
                return premises
        except Rejected:
            pass
        for there in (self.body(end) for end in self.ends.values() if not forms.infinite(end)):
            defined = [exists(there)] if forms.is_scalar(there) else []
            premises.append(claiming(self.statement, self.beyond(bound, there), *defined))
        return premises

    def reaching(self, goal: Relation, reached: Expr, *, closed: bool) -> list[Statement]:
        """Premises for the goal, given that the extremum is beyond `reached` if it has a value."""
        if goal.comparison == "=":
            return [
                claiming(self.statement, Relation(reached, "=", goal.right)),
                *self.bounded_by(goal.right, closed=closed),
            ]
        require(goal == self.beyond(goal.left, goal.right))
        return [
            claiming(self.statement, self.beyond(reached, goal.right)),
            claiming(self.statement, has_value(goal.left)),
        ]


@rule("bound the term at every point")
def extremum_bounded(statement: Statement, *, closed: bool) -> list[Statement]:
    goal = relation_of(statement)
    extremum = Extremum(statement, goal.left)
    require(goal.comparison == ("<=" if extremum.way > 0 else ">="))
    return extremum.bounded_by(goal.right, closed=closed)


@rule("look at {place}")
def extremum_at(statement: Statement, *, place: Expr, closed: bool) -> list[Statement]:
    """A point of the closed interval at which the term has a value belongs to the range."""
    goal = relation_of(statement)
    extremum = Extremum(statement, goal.left)
    inside = claiming(statement, all_of(has_value(place), *within(place, extremum.low, extremum.high)))
    return [inside, *extremum.reaching(goal, extremum.body(place), closed=closed)]


@rule("the term turns at {place}")
def extremum_turning(statement: Statement, *, place: Expr, curved: bool) -> list[Statement]:
    """A continuous term that rises up to a place and falls after it is largest there.

    It does so if it is concave (`curved`), and its derivative tends to 0 at that place. For inf, turn it over.
    """
    goal = relation_of(statement, "=")
    extremum = Extremum(statement, goal.left)
    here, body = extremum.here, extremum.body(extremum.here)
    require(not list(continuity(body, here.name)), "the term may jump at an end")
    smooth, _, slope = differentiated(body, here.name, extremum.inside)
    if curved:
        smoother, _, bend = differentiated(slope.body, here.name, extremum.inside)
        turning = [
            claiming(extremum.inside, all_of(smoother, extremum.beyond(expression(0), bend.body))),
            claiming(statement, Relation(slope(place), "=", expression(0))),
        ]
    else:
        turning = [
            claiming(extremum.inside, slope.body * extremum.way >= 0, here < place),
            claiming(extremum.inside, slope.body * extremum.way <= 0, here > place),
        ]
    there = all_of(
        *within(place, extremum.low, extremum.high), Relation(extremum.body(place), "=", goal.right)
    )
    return [
        extremum.ordered(strictly=True),
        claiming(extremum.inside, smooth),
        *turning,
        claiming(statement, all_of(has_value(place), there)),
    ]


@rule("take the limit at an end")
def extremum_near(statement: Statement, *, inward: int) -> list[Statement]:
    """A supremum is at least any limit of the term's values."""
    goal = relation_of(statement)
    extremum = Extremum(statement, goal.left)
    approach = extremum.near(inward)
    limit, finite = approach.limit(approach.term(extremum.body(extremum.here)))
    require(finite, "the limit is not finite")
    return [extremum.ordered(strictly=True), *extremum.reaching(goal, to_tree(limit), closed=False)]


@rule("the term is continuous, and bounded near the ends")
def extremum_exists(statement: Statement) -> list[Statement]:
    """A continuous function is bounded away from the ends, and a value at an end is only one more number."""
    goal = relation_of(statement, "=")
    require(goal.left == goal.right)
    extremum = Extremum(statement, goal.left)
    body = extremum.body(extremum.here)
    for inward in extremum.ends:
        approach = extremum.near(inward)
        term = approach.term(body)
        require(approach.is_bounded(term) or approach.limit(term) == (ONE * -extremum.way, False))
    regular = all_of(exists(body), *continuity(body, extremum.here.name))
    return [extremum.ordered(strictly=True), claiming(extremum.inside, regular)]
