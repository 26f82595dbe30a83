"""From one display's tokens to a claim, or to the reason why it is skipped."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from lemmacheck.errors import Location
from lemmacheck.kernel import forms
from lemmacheck.kernel.tree import Formula, Relation, Variable, variable_names
from lemmacheck.language.document import SKIP_COMMENT, Claim, Display, Skipped
from lemmacheck.language.scope import Scope
from lemmacheck.language.tokens import Fault, tokenize
from lemmacheck.latex.atoms import UnknownCommand, numbered
from lemmacheck.latex.binding import nest
from lemmacheck.latex.comments import Context, epsilons
from lemmacheck.latex.conclusion import Conclusion
from lemmacheck.latex.conditions import DOTS, condition_tokens
from lemmacheck.latex.items import refusal, written
from lemmacheck.latex.names import Glossary, letters_in, lone_symbol, used_as_numbers
from lemmacheck.latex.operators import sequences_in, spans_in
from lemmacheck.latex.rows import Chain, read_layout
from lemmacheck.latex.sequences import Sequences, linked
from lemmacheck.latex.symbols import BEYOND_SCALARS, NOT_NUMBERS, RELATIONS

MAX_TOKENS = 20_000
_NOT_SCALAR = frozenset({*BEYOND_SCALARS, *NOT_NUMBERS})
_EVIDENT_FACTS = {
    "norm": "{0} >= 0",
    "variance": "{0} >= 0",
    "probability": "0 <= {0} <= 1",
    "indicator": "{0} integer, 0 <= {0} <= 1",
}
_INTRODUCES_A_HYPOTHESIS = re.compile(
    r"\b(if|iff|suppose|assum\w+|let|defin\w+|set(ting)?|choos\w+|pick|take|such that|provided|whenever|when|"
    r"where|satisf\w+|solv\w+|solutions?|equations?|conditions?|constraints?|requir\w+|need|suffic\w+|"
    r"as long as)\b"
    r"(?![^.]*\b(then|have|get|obtain|gives|yields|implies|follows)\b)[^.]*$",
    re.IGNORECASE,
)


@dataclass
class Formulae:
    """A display, or an inline formula, as the paper has it."""

    tokens: list[str]
    environment: str
    location: Location
    label: str = "display"
    sections: tuple[str, ...] = ()
    prose: str = ""  # what comes just before it
    in_proof: bool = False
    is_requested: bool = False  # whether a comment of its own asks for it to be checked
    tags: dict[str, str] = field(default_factory=dict)

    def skipped(self, reason: str, comment: str = SKIP_COMMENT) -> Skipped:
        return Skipped(self.label, self.location, self.sections, reason, comment)


def read_display(found: Formulae, context: Context, glossary: Glossary) -> Display | Skipped:
    try:
        if len(found.tokens) > MAX_TOKENS:
            raise refusal(f"It is longer than the limit of {MAX_TOKENS:,} tokens.")
        return _Reading(found, context, glossary).display()
    except UnknownCommand as fault:
        return found.skipped(fault.message, f"% lemmacheck: \\newcommand{{{fault.command}}}{{...}}")
    except Fault as fault:
        return found.skipped(fault.message)


def _assuming(scope: Scope, conditions: list[str]) -> Scope:
    return scope.assuming(tokenize(", ".join(conditions)), 0) if conditions else scope


def _is_range(chain: Chain) -> bool:
    """Whether it reads like `x >= 1`, `0 < x < 1/n`, `x \\in S` or part of a list."""
    if r"\in" in chain.items or DOTS in chain.items or len(chain.sides) == 1:
        return True
    constant = [not used_as_numbers(side, ()) - {"pi", "e"} for side in chain.sides]
    lone = [lone_symbol(side) is not None for side in chain.sides]
    if len(chain.sides) == 3:
        return lone[1] and (constant[0] or constant[2])
    return len(chain.sides) == 2 and "=" not in chain.relations and any(lone) and any(constant)


class _Reading:
    def __init__(self, found: Formulae, context: Context, glossary: Glossary) -> None:
        self.found, self.context, self.glossary = found, context, glossary
        self.scope = context.scope
        glossary.note_letters(found.tokens)
        side_texts: list[str] = []
        self.layout = read_layout(nest(found.tokens, side_texts), found.environment, side_texts)
        self.doubt: str | None = None
        self._take_trailing_ranges()
        self._share_bounds()
        self.notation = context.notation(glossary)
        self.notation.commented = found.is_requested or bool(self.scope.variables)
        for condition in self.layout.conditions:
            self.notation.declared = {*self.notation.declared, *used_as_numbers(condition, ())}
        items = [item for chain in self.layout.chains for item in chain.items]
        self.notation.spans = list(spans_in(items))
        self.notation.sequences = linked(
            {*self.notation.sequences, *sequences_in(items)}, self.scope, self.notation
        )
        self.notation.has_limit |= any(r"\to" in condition for condition in self.layout.conditions)
        numbers = set(self.notation.declared)
        sides = [side for chain in self.layout.chains for side in chain.sides if _NOT_SCALAR.isdisjoint(side)]
        for _ in range(2):
            for side in sides:
                numbers |= used_as_numbers(side, numbers | self.scope.definitions.keys())
        self.notation.numbers = numbers - context.functions | self.scope.variables.keys()

    def _take_trailing_ranges(self) -> None:
        """In `A, \\quad x \\ge 1` the range is a condition, unless a comment has already given x one."""
        chains = self.layout.chains
        start = len(chains)
        while start > 1 and chains[start - 1].joint in ("aside", "and") and self._in_list(start - 1):
            start -= 1
        ranges = chains[start:]
        if (
            not ranges
            or ranges[0].joint != "aside"
            or (_is_range(chains[start - 1]) and len(chains[0].sides) > 1)
        ):
            return
        items = [item for chain in ranges for item in (",", *chain.items)]
        if len(ranges[-1].sides) == 1 and r"\in" not in ranges[-1].items and DOTS not in items:
            return  # a word or name that ends the display says something, but is no range
        if (
            r"\in" in items
            or DOTS in items
            or used_as_numbers(items, ()) - self.scope.variables.keys() - {"pi", "e"}
        ):
            self.layout.conditions.append(items)
            del chains[start:]

    def _share_bounds(self) -> None:
        """`0 \\le x, y \\le 1` bounds both names on both sides. It implies the other reading, so a proof stands."""
        for first, second in pairwise(self.layout.chains):
            signs = {*first.relations, *second.relations}
            if (
                second.joint == "aside"
                and len(first.sides) == len(second.sides) == 2
                and (signs <= {"<", "<="} or signs <= {">", ">="})
                and lone_symbol(first.sides[1])
                and lone_symbol(second.sides[0])
                and not used_as_numbers(first.sides[0], ()) - {"pi", "e"}
            ):
                shown = f"{written(first.items)}, {written(second.items)}"
                self.doubt = f"`{shown}` could bound each name on one side, or on both."
                first.sides, second.sides = [*first.sides, second.sides[1]], [first.sides[0], *second.sides]
                first.relations = second.relations = [*first.relations, *second.relations]

    def _in_list(self, index: int) -> bool:
        chain, later = self.layout.chains[index], self.layout.chains[index + 1 : index + 3]
        return _is_range(chain) or (chain.relations == ["="] and any(DOTS in other.items for other in later))

    def display(self) -> Display | Skipped:
        found, notation = self.found, self.notation
        asserted = Conclusion(self.layout, notation)
        conclusion = asserted.tokens()
        if asserted.has_definition:
            self.doubt = "It has a definition."
        self._assume_own_conditions()
        sequences = Sequences(conclusion, self.scope, notation)
        conclusion = sequences.conclusion
        scope, opaque = self._with_sequences(sequences), self.glossary.opaque
        names = scope.names_in(conclusion)
        unranged = [name for name in names if name not in scope.variables]
        for name in notation.dummies.intersection(unranged):
            raise refusal(
                f"`{name}` is also used outside the operator that binds it. Add brackets, or rename it."
            )
        self._settle_doubt(names, unranged)
        quantities = [name for name in {**scope.variables, **dict.fromkeys(unranged)} if name in opaque]
        facts = [
            _EVIDENT_FACTS[opaque[q].kind].format(q) for q in quantities if opaque[q].kind in _EVIDENT_FACTS
        ]
        whole = sorted((notation.whole & {*names}) - scope.integers)
        notation.notes |= {f"`{name}` ends a range, so it is taken to be whole": None for name in whole}
        facts += [f"{name} integer" for name in whole]
        scope = _assuming(scope, [*(f"{name} real" for name in unranged), *facts])
        claim = scope.claim(conclusion, found.label, found.location)
        if self.doubt and all(map(_names_a_quantity, claim.statement.links)):
            if asserted.unread:
                raise asserted.unread[0]
            if not found.is_requested:
                return found.skipped("It reads like a definition or a hypothesis.", self._comment(unranged))
            if unranged:
                return found.skipped(self.doubt, self._comment(unranged))
        if not found.is_requested and not self.doubt and any(map(_defines, claim.statement.links)):
            self.doubt = "It may be a definition."
        return Display(
            found.label,
            found.location,
            found.sections,
            claim.statement,
            claim.reading,
            claim.link_readings,
            found.tags,
            notes=self._notes(),
            opaque={name: opaque[name].latex for name in quantities},
            unranged=tuple(name for name in unranged if name not in opaque),
            doubt=self.doubt,
            comment=self._comment(unranged),
            asides=tuple(asserted.asides),
            steps=() if asserted.asides else self._steps(claim),
            unread=asserted.unread[0].message if asserted.unread else None,
            has_odd_root=notation.has_odd_root,
        )

    def _with_sequences(self, sequences: Sequences) -> Scope:
        scope, conclusion = sequences.conditioned(), sequences.conclusion
        self.doubt = sequences.doubt or self.doubt
        for stem in sorted(sequences.stems - scope.sequences):
            self.doubt = f"No comment gives a range for the terms of `{stem}`."
            scope = _assuming(scope, [f"{stem}[i] real"])
        for part in scope.conditions:
            if isinstance(part, Relation) and part.comparison == "->":
                self.notation.refuse_hidden_use(conclusion, str(forms.symbol(part.left)))
        return scope

    def _assume_own_conditions(self) -> None:
        """Membership of an unknown set is left out. A proof then still stands, but no counterexample does."""
        for items in self.layout.conditions:
            try:
                if tokens := condition_tokens(items, self.notation):
                    self.scope = self.scope.assuming(numbered(tokens), 0)
            except Fault as fault:
                if not RELATIONS.isdisjoint(items):
                    raise
                self.doubt = f"Its condition `{written(items).strip(',')}` was not read. {fault.message}"
                self.notation.notes[f"left out: {written(items).strip(',')}"] = None

    def _settle_doubt(self, names: list[str], unranged: list[str]) -> None:
        is_requested, opaque = self.found.is_requested, self.glossary.opaque
        missing = [name for name in unranged if not (is_requested and name in opaque)]
        for name, term in self.notation.unsettled.items():
            self.doubt = f"`{term}` could be a call or a product, since `{name}` is not declared."
        for term in (opaque[name].latex for name in names if name in opaque):
            if not letters_in(term).isdisjoint(self.notation.random):
                self.doubt = f"`{term}` is opaque in this form, so the distributions were not used."
        for name in sorted(self.context.bases.intersection(names)):
            self.doubt = f"Comments give `{name}` a range only with a superscript, which may be no power."
        if end := self.notation.fractional_end:
            self.doubt = f"A range ends at `{end}`, which may not be whole. Write a floor or a ceiling."
        if self.notation.one_sided:
            self.doubt = "A limit from one side is read as the limit from both."
        for caveat in self.layout.caveats:
            self.doubt = f"`{caveat}` may limit the claim, and is not part of the reading."
        if not is_requested and not self.context.scope.variables.keys() & set(names):
            self.doubt = (
                self.doubt or "No comment states its conditions, so it may be a definition or a hypothesis."
            )
        elif missing:
            shown = ", ".join(f"`{opaque[name].latex if name in opaque else name}`" for name in missing)
            self.doubt = self.doubt or f"No comment gives a range for {shown}."

    def _comment(self, unranged: list[str]) -> str:
        names = [*(name for name in unranged if name not in self.glossary.opaque), *self.notation.unsettled]
        ranges = ", ".join(f"{name} > 0" for name in dict.fromkeys(names))
        return f"% lemmacheck: for {ranges}" if ranges else "% lemmacheck: check"

    def _notes(self) -> tuple[str, ...]:
        notes = [*self.context.notes, *self.notation.notes]
        if len(epsilons(self.found.tokens) | self.context.epsilons) == 2:
            notes.append("`\\epsilon` and `\\varepsilon` both occur, and are read as one name")
        return (*dict.fromkeys(notes), *(f"left out as a remark: {remark}" for remark in self.layout.remarks))

    def _steps(self, claim: Claim) -> tuple[int, ...]:
        if _INTRODUCES_A_HYPOTHESIS.search(self.found.prose):
            return ()
        links = claim.statement.links
        in_derivation = self.found.in_proof or self.layout.rows > 1
        return tuple(index for index, link in enumerate(links) if self._is_step(link, in_derivation))

    def _is_step(self, link: Formula, in_derivation: bool) -> bool:
        """A step rewrites or bounds one side in terms of the same variables."""
        if not isinstance(link, Relation) or _names_a_quantity(link):
            return False
        left, right = set(variable_names(link.left)), set(variable_names(link.right))
        if "i" in left | right or not (left | right).isdisjoint(self.glossary.opaque):
            return False
        if left == right:
            return True
        is_bound = link.comparison not in ("=", "!=")
        return (left <= right or right <= left) and is_bound and (in_derivation or bool(left and right))


def _names_a_quantity(link: Formula) -> bool:
    """Whether one side is a lone variable that the other does not mention, as in `y = 2x` or `n >= 1`."""
    return isinstance(link, Relation) and any(
        isinstance(side, Variable) and side.name not in variable_names(other)
        for side, other in ((link.left, link.right), (link.right, link.left))
    )


def _defines(link: Formula) -> bool:
    return isinstance(link, Relation) and link.comparison == "=" and _names_a_quantity(link)
