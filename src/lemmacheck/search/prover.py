"""Iterative deepening over moves. Every goal is remembered, so each round repeats none of the work before it."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from lemmacheck.kernel.encoding import Rejected
from lemmacheck.kernel.goals import Goal
from lemmacheck.kernel.proofs import Proof, Task
from lemmacheck.search.moves import moves
from lemmacheck.search.plans import Move, Plan
from lemmacheck.search.probing import looks_false
from lemmacheck.search.weights import growth

DEEPEST = 60
# Goals that lead back to each other would raise the allowance for ever.
LARGEST_ALLOWANCE = 40
# What a move pays for leaving a goal that is heavier than the one it started from, for each unit of weight.
GROWTH_COST = 0.4


class OutOfTime(Exception):
    pass


@dataclass
class _Option:
    move: Move
    plan: Plan | None = None
    goals: list[Task] = field(default_factory=list)


@dataclass
class _Node:
    options: list[_Option]
    # No proof exists within a smaller allowance than this.
    needs: float = 0.0
    active: bool = False


class Prover:
    def __init__(self) -> None:
        self.proofs: dict[Task, Proof] = {}
        self.rules_tried: set[str] = set()
        self._nodes: dict[Task, _Node] = {}
        self._deadline = math.inf

    def prove(self, goals: Iterable[Task], until: float) -> list[Proof] | None:
        """Prove the goals that are not evident, or return None. Raises OutOfTime; a later call carries on."""
        self._deadline = until
        needed = [goal for goal in goals if not goal.evident]
        for goal in needed:
            allowance = 1.0
            while (more := self._search(goal, allowance, 0)) is not None:
                if more > LARGEST_ALLOWANCE:
                    return None
                allowance = max(more, allowance + 0.5)
        return [self.proofs[goal] for goal in needed]

    def _node(self, goal: Task) -> _Node:
        if goal not in self._nodes:
            hopeless = isinstance(goal, Goal) and looks_false(goal)
            self._nodes[goal] = _Node([_Option(Move(0, lambda: moves(goal)))], math.inf if hopeless else 0.0)
        return self._nodes[goal]

    def _search(self, goal: Task, allowance: float, depth: int) -> float | None:
        """Return None once the goal is proved, and otherwise the least allowance worth another try."""
        if goal in self.proofs:
            return None
        node = self._node(goal)
        if node.active or depth > DEEPEST:
            return math.inf
        if node.needs > allowance:
            return node.needs
        node.active = True
        try:
            needs, index = math.inf, 0
            while index < len(node.options) and (option := node.options[index]).move.cost <= allowance:
                if time.monotonic() > self._deadline:
                    raise OutOfTime
                if option.plan is None:
                    self._make(goal, node, index)
                    continue
                more = self._complete(option, allowance - option.move.cost, depth + 1)
                if more is None:
                    self.proofs[goal] = option.plan.proof(self.proofs)
                    return None
                needs, index = min(needs, more + option.move.cost), index + 1
            node.needs = min([needs, *(option.move.cost for option in node.options[index : index + 1])])
            return node.needs
        finally:
            node.active = False

    def _complete(self, option: _Option, allowance: float, depth: int) -> float | None:
        known = max((self._nodes[goal].needs for goal in option.goals if goal not in self.proofs), default=0)
        if known > allowance:
            return known
        for goal in option.goals:
            if (more := self._search(goal, allowance, depth)) is not None:
                return more
        return None

    def _make(self, goal: Task, node: _Node, index: int) -> None:
        """Replace the option at `index` by what its move makes, keeping the later options in order of cost."""
        option = node.options.pop(index)
        move, added = option.move, []
        try:
            made = move.make()
            if isinstance(made, list):
                added = [_Option(Move(move.cost + more.cost, more.make, more.head_start)) for more in made]
            elif made is not None and self._viable(goal, goals := list(dict.fromkeys(made.open_goals()))):
                self.rules_tried.add(made.step["rule"])
                added = [_Option(move, made, goals)]
                if move.head_start:
                    for later in node.options[index:]:
                        later.move.cost += move.head_start
                else:
                    move.cost += min(GROWTH_COST * max((growth(goal, part) for part in goals), default=0), 2)
        except (Rejected, RecursionError, OverflowError):
            pass
        node.options[index:] = sorted([*added, *node.options[index:]], key=lambda option: option.move.cost)

    def _viable(self, goal: Task, goals: list[Task]) -> bool:
        return goal not in goals and all(self._node(part).needs < math.inf for part in goals)
