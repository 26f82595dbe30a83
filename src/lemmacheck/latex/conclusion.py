"""What a display asserts: its chains and arrows, as tokens of the plain grammar."""

from itertools import pairwise

from lemmacheck.language.tokens import Fault, Token, Unsupported
from lemmacheck.latex.atoms import grouped, token
from lemmacheck.latex.conditions import condition_tokens, refuse_logical_wedge
from lemmacheck.latex.items import Item, cut, is_group, refusal, tight, written
from lemmacheck.latex.names import lone_symbol
from lemmacheck.latex.notation import Notation
from lemmacheck.latex.prose import words
from lemmacheck.latex.rows import Chain, Layout
from lemmacheck.latex.symbols import ARROWS, HIDING, RELATIONS

_LINKS = RELATIONS | {*HIDING.values()}


def _joined(parts: list[list[Token]], word: str) -> list[Token]:
    return [found for part in parts for found in (*part, token(word))][:-1]


def _prose(item: Item) -> str:
    return str(item.items[0]) if is_group(item, r"\text") else ""


class Conclusion:
    """Translates the links that can be checked.

    unread: why each of the others cannot.
    asides: the places of the links that stand apart, and so may be meant as conditions.
    """

    def __init__(self, layout: Layout, notation: Notation) -> None:
        self.layout, self.notation = layout, notation
        self.unread: list[Fault] = []
        self.asides: list[int] = []
        self.has_definition = False

    def tokens(self) -> list[Token]:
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
            if chain.joint == "aside":
                raise refusal(f"`{written(items)}` could be a condition of one statement, or a statement.")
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
                self.has_definition = True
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
