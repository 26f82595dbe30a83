"""From one display's tokens to a claim, or to the reason why it is skipped."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from lemmacheck.errors import Location
from lemmacheck.kernel import forms
from lemmacheck.kernel.tree import Formula, Relation, Variable, variable_names
from lemmacheck.language.binding import sequence_names
from lemmacheck.language.document import SKIP_COMMENT, Claim, Display, Skipped
from lemmacheck.language.scope import Scope
from lemmacheck.language.tokens import Fault, Token, Unsupported, tokenize
from lemmacheck.latex.atoms import UnknownCommand, grouped, token
from lemmacheck.latex.binding import nest
from lemmacheck.latex.comments import Context, epsilons
from lemmacheck.latex.conditions import DOTS, condition_tokens, refuse_logical_wedge
from lemmacheck.latex.items import Item, cut, is_group, refusal, tight, written
from lemmacheck.latex.names import Glossary, lone_symbol, used_as_numbers
from lemmacheck.latex.operators import sequences_in, spans_in
from lemmacheck.latex.prose import words
from lemmacheck.latex.rows import Chain, read_layout
from lemmacheck.latex.sequences import with_sequences
from lemmacheck.latex.symbols import ARROWS, BEYOND_SCALARS, HIDING, NOT_NUMBERS, RELATIONS

MAX_TOKENS = 20_000
_LINKS = RELATIONS | {*HIDING.values()}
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


def _joined(parts: list[list[Token]], word: str) -> list[Token]:
    return [found for part in parts for found in (*part, token(word))][:-1]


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
        self.layout = read_layout(nest(found.tokens), found.environment)
        self.doubt: str | None = None
        self.unread: list[Fault] = []
        self.asides: list[int] = []
        self._take_trailing_ranges()
        self.notation = context.notation(glossary)
        self.notation.commented = found.is_requested or bool(self.scope.variables)
        for condition in self.layout.conditions:
            self.notation.declared = {*self.notation.declared, *used_as_numbers(condition, ())}
        items = [item for chain in self.layout.chains for item in chain.items]
        self.notation.spans = list(spans_in(items))
        self.notation.sequences = {*self.notation.sequences, *sequences_in(items)}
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
        if (
            r"\in" in items
            or DOTS in items
            or used_as_numbers(items, ()) - self.scope.variables.keys() - {"pi", "e"}
        ):
            self.layout.conditions.append(items)
            del chains[start:]

    def _in_list(self, index: int) -> bool:
        chain, later = self.layout.chains[index], self.layout.chains[index + 1 : index + 3]
        return _is_range(chain) or (chain.relations == ["="] and any(DOTS in other.items for other in later))

    def display(self) -> Display | Skipped:
        found, notation = self.found, self.notation
        conclusion = self._conclusion()
        self._assume_own_conditions()
        scope, opaque = self._with_sequences(conclusion), self.glossary.opaque
        names = scope.names_in(conclusion)
        unranged = [name for name in names if name not in scope.variables]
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
            if self.unread:
                raise self.unread[0]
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
            asides=tuple(self.asides),
            steps=self._steps(claim),
            unread=self.unread[0].message if self.unread else None,
            has_odd_root=notation.has_odd_root,
        )

    def _with_sequences(self, conclusion: list[Token]) -> Scope:
        """The scope, with its conditions on `a_i` made conditions on a sequence."""
        stems = sequence_names(conclusion)
        scope = with_sequences(self.scope, stems, {span.name for span in self.notation.spans})
        for stem in sorted(stems - scope.sequences):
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
                    self.scope = self.scope.assuming(tokens, 0)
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

    def _conclusion(self) -> list[Token]:
        chains = self.layout.chains
        if not chains:
            raise refusal("It has no formula.")
        for chain in chains:
            if said := next((words(item) for item in chain.items if " " in _prose(item)), None):
                raise refusal(f"The words `{said}` are not understood.")
        statements: list[list[Chain]] = []
        for chain in chains:
            statements += [[]] if not statements or chain.joint in ("next", "aside") else []
            statements[-1].append(chain)
        is_logic = [
            any(chain.joint not in ("and", "next", "aside") for chain in found) for found in statements
        ]
        if any(is_logic):
            if not all(is_logic):
                raise refusal("It is not clear which statements a connective joins. Write `\\text{ and }`.")
            return _joined([link for found in statements for link in self._implications(found)], "and")
        runs: list[list[Token]] = []
        for chain in chains:
            links = sum(found.kind in _LINKS for run in runs for found in run)
            runs += self._runs(chain)
            if chain.joint == "aside" and any(map(lone_symbol, chain.sides)):
                self.asides += range(links, sum(found.kind in _LINKS for run in runs for found in run))
        if not runs:
            raise self.unread[0]
        return _joined(runs, "and")

    def _implications(self, chains: list[Chain]) -> list[list[Token]]:
        """`A => B <=> C` is checked link by link, like a chain of relations."""
        arrows = [chain.joint for chain in chains[1:] if chain.joint in ARROWS.values()]
        parts: list[list[Token]] = []
        for chain in chains:
            runs = self._runs(chain, in_logic=True)
            if self.unread:
                raise self.unread[0]
            if not parts or chain.joint in ARROWS.values():
                parts.append(runs[0])
            else:
                parts[-1] = [*parts[-1], token(chain.joint), *runs[0]]
        links = [
            [*right, token("implies"), *left] if arrow == "impliedby" else [*left, token(arrow), *right]
            for arrow, (left, right) in zip(arrows, pairwise(parts), strict=True)
        ]
        return [grouped(link) for link in links or parts]

    def _runs(self, chain: Chain, *, in_logic: bool = False) -> list[list[Token]]:
        """Return the stretches of a chain that can be checked, and note why the others cannot."""
        items = tight(chain.items)
        if len(items) == 1 and is_group(items[0], "(", "[") and RELATIONS & {*items[0].items}:
            return [grouped(condition_tokens(items[0].items, self.notation))]
        if not chain.relations:
            self.notation.expression(chain.items)
            raise refusal(
                "It has a part with no relation." if self.layout.chains[1:] else "It has no relation."
            )
        if in_logic or self.layout.rows == 1:
            refuse_logical_wedge(chain.sides)
        signs, items_after = zip(*map(self._sign, chain.relations, chain.sides[1:]), strict=True)
        sides = list(map(self._side, [chain.sides[0], *items_after]))
        runs: list[list[Token]] = []
        continues = False
        for relation, sign, (left, right) in zip(chain.relations, signs, pairwise(sides), strict=True):
            if relation == ":=":
                self.doubt = "It has a definition."
                self.unread.append(
                    refusal("It is a definition. To use it, repeat it in a comment with `:=`.")
                )
            elif not sign:
                self.unread.append(refusal(f"`{relation}` is not an exact relation."))
            if left and right and sign:
                runs += [] if continues else [list(left)]
                runs[-1] += [*sign, *right]
            continues = bool(left and right and sign)
        return runs

    def _sign(self, relation: str, after: list[Item]) -> tuple[list[Token], list[Item]]:
        """A relation's tokens, or none if it cannot be checked, and the side that follows it."""
        if relation not in HIDING or not self.notation.commented:
            return [token(relation)] * (relation in RELATIONS), after
        script, *rest = tight(after) or [""]
        if not is_group(script, "_"):
            return [token(HIDING[relation])], after
        free = _joined([*map(self.notation.expression, cut(script.items, ","))], ",")
        return [token(HIDING[relation]), token("["), *free, token("]")], rest

    def _side(self, items: list[Item]) -> list[Token] | None:
        try:
            if not tight(items):
                raise Unsupported("A side of a relation is missing, so it may continue the text.", 0)
            return self.notation.expression(items)
        except Unsupported as fault:
            if any(item in (":", r"\exists", r"\forall", r"\in", r"\to") for item in items):
                raise
            self.unread.append(fault)
            return None

    def _steps(self, claim: Claim) -> tuple[int, ...]:
        if _INTRODUCES_A_HYPOTHESIS.search(self.found.prose) or self.asides:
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


def _prose(item: Item) -> str:
    return str(item.items[0]) if is_group(item, r"\text") else ""


def _names_a_quantity(link: Formula) -> bool:
    """Whether one side is a lone variable that the other does not mention, as in `y = 2x` or `n >= 1`."""
    return isinstance(link, Relation) and any(
        isinstance(side, Variable) and side.name not in variable_names(other)
        for side, other in ((link.left, link.right), (link.right, link.left))
    )


def _defines(link: Formula) -> bool:
    return isinstance(link, Relation) and link.comparison == "=" and _names_a_quantity(link)
