"""The layout of a display: which rows continue a chain, and what is a statement, a condition or a remark."""

import re
from dataclasses import dataclass, field

from lemmacheck.latex.items import (
    SPACES,
    TEXT,
    Group,
    Item,
    Items,
    at,
    cut,
    head,
    is_group,
    refusal,
    tight,
    written,
)
from lemmacheck.latex.names import lone_symbol
from lemmacheck.latex.prose import (
    AND,
    ASIDE,
    CONDITION,
    NEXT,
    OR,
    QUALIFIER,
    REASON,
    WEAK_QUALIFIER,
    kind_conditions,
    leads_conditions,
    may_limit,
    prose_of,
    with_connectives,
    words,
)
from lemmacheck.latex.symbols import (
    ARROWS,
    COLUMN,
    FONTS,
    GAP,
    LOOSE_RELATIONS,
    OPERATORS,
    RELATIONS,
    ROW,
    THIN,
)

_SIGNS = RELATIONS | LOOSE_RELATIONS
_JOINERS = _SIGNS | OPERATORS | ARROWS.keys()
_PUNCTUATION = (",", ".", ";")
_BETWEEN = {AND: "and", OR: "or", ASIDE: "aside", NEXT: "next", **ARROWS}
_LOGICAL = frozenset({"or", *ARROWS.values()})
_OWN_CONDITIONS = "Its statements have conditions of their own. Give each a display."
_TAG = re.compile(r"[\d.]+|[a-z*]|[ivx]+|\*+|\\star|\\dagger")
_MARKS_A_REMARK = (r"\because", r"\triangleright", r"\vartriangleright", r"\blacktriangleright")


@dataclass
class Chain:
    """`joint` ties it to the one before: a connective, "next" for a row, or "aside" for a comma or gap."""

    joint: str
    sides: list[list[Item]]
    relations: list[str]
    items: list[Item]


@dataclass
class Layout:
    """`caveats` are left out of the reading, though they may limit the claim."""

    chains: list[Chain] = field(default_factory=list)
    conditions: list[list[Item]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    rows: int = 1


def _has_sign(items: Items) -> bool:
    return any(item in _SIGNS for item in items)


def _last_statement(items: Items) -> Items:
    start = next((index for index in reversed(range(len(items))) if items[index] in _BETWEEN), -1)
    return items[start + 1 :]


def _trimmed(items: list[Item]) -> list[Item]:
    while items and (items[-1] in _PUNCTUATION or items[-1] in SPACES or words(items[-1]) == ""):
        items.pop()
    return items


class _Rows:
    def __init__(self, rows: list[list[Item]], environment: str) -> None:
        self.layout = Layout()
        self.environment = environment
        self.several = len(rows) > 1
        self.is_chain = any(at(tight(row), 0) in _SIGNS for row in rows[1:])
        self.flat: list[Item] = []
        self.above: Items = []
        self.had_columns = self.punctuated = False
        self.conditioned: int | None = None  # how much had been read when the first trailing condition came
        for row in rows:
            self._add(row)

    def _add(self, row: list[Item]) -> None:
        if not self.flat:
            row = self._after_leading_conditions(row)
        leading = len(self.layout.conditions)
        statements, has_columns = self._statements(row)
        ends_statement = at(tight(row), len(tight(row)) - 1) in _PUNCTUATION
        if statements and self.flat:
            self.flat += self._joint(statements, row)
        if statements:
            self.flat += statements
            self.above, self.had_columns, self.punctuated = row, has_columns, ends_statement
        if self.conditioned is None and len(self.layout.conditions) > leading:
            self.conditioned = len(self.flat)

    def _after_leading_conditions(self, row: list[Item]) -> list[Item]:
        """Cut off the start of `\\forall x > 0: ...` or `\\forall x > 0, \\quad ...`."""
        first = at(tight(row), 0)
        if first != r"\forall" and not (words(first) or "").startswith("for"):
            return row
        start = row.index(first)
        stops = [index for index in range(start + 2, len(row)) if row[index] in (":", GAP, COLUMN)]
        stop = (
            stops[0]
            if stops
            else max((i for i, item in enumerate(row[:-1]) if item == ","), default=len(row))
        )
        self._conditions(row[start:stop])
        return row[stop + 1 :]

    def _statements(self, row: list[Item]) -> tuple[list[Item], bool]:
        """Return a row without its conditions and remarks, and whether it has statements in two columns."""
        row = _trimmed(list(row))
        main: list[Item] = []
        gap, has_columns = "", False
        for index, item in enumerate(row):
            last = at(main, len(main) - 1)
            if item == THIN and (last in _JOINERS or last in _BETWEEN):
                continue
            if item in (GAP, COLUMN) or (item == THIN and (gap or not main)):
                gap = gap if item == THIN or gap == COLUMN else str(item)
                continue
            complete = last not in _JOINERS and (bool(main) or self._above_is_complete())
            in_margin = gap == COLUMN and self.several and _has_sign(main)
            may_be_tail = in_margin or head(item) == TEXT or item in (r"\forall", *_MARKS_A_REMARK)
            if complete and (may_be_tail or index == len(row) - 1):
                if not main and leads_conditions(item) and sum(map(_has_sign, cut(row, ",:"))) > 1:
                    raise refusal(_OWN_CONDITIONS)
                is_close = not gap and last == THIN and at(main, len(main) - 2) not in (THIN, ".")
                if is_close and _could_be_factor(row[index:]):
                    raise refusal(
                        f"`{written(row[index:])}` could be a factor or a remark. "
                        "Write `\\cdot` or `\\quad` before it."
                    )
                if self._read_tail(row[index:], set_off=bool(gap) or _ends_loosely(main)):
                    break
                if in_margin and self._read_margin(row[index:]):
                    break
            if gap and main and complete and last not in _BETWEEN:
                if item == "-" and _has_sign(_last_statement(main)) and _has_sign(row[index:]):
                    raise refusal("After a wide gap, a minus sign could continue a formula or start another.")
                if item not in _JOINERS and item not in _BETWEEN and item not in _PUNCTUATION:
                    main.append(ASIDE)
            if gap == COLUMN and at(main, len(main) - 1) == ASIDE:
                has_columns = True
            if item in _BETWEEN or item == ";":
                _trimmed(main)
            main.append(ASIDE if item == ";" else item)
            gap = ""
        return _trimmed(main), has_columns

    def _above_is_complete(self) -> bool:
        return bool(self.flat) and self.flat[-1] not in _JOINERS

    def _read_tail(self, tail: list[Item], *, set_off: bool, bracketed: bool = False) -> bool:
        """Take the rest of a row as conditions or as a remark, if it is one."""
        first, said = tail[0], words(tail[0])
        if is_group(first, "(", "["):
            return len(tail) == 1 and set_off and self._read_bracket(first)
        if first in _MARKS_A_REMARK or (said and REASON.match(said) and r"\to" not in tail):
            return self._remark(tail)
        if leads_conditions(first):
            self._conditions(tail)
            return True
        prose = prose_of(tail)
        is_alone = all(head(item) == TEXT for item in tight(tail)) and not WEAK_QUALIFIER.search(prose)
        is_remark = bool(said) and set_off and (bracketed or is_alone) and not QUALIFIER.search(prose)
        return is_remark and self._remark(tail)

    def _read_margin(self, tail: list[Item]) -> bool:
        """Beside a chain, words or a relation in a column of their own give the reason for the step."""
        is_reason = head(tail[0]) == TEXT or (_has_sign(tail) and tail[0] not in _JOINERS)
        stands_alone = self.is_chain and COLUMN not in tail and not QUALIFIER.search(prose_of(tail))
        return is_reason and stands_alone and self._remark(tail)

    def _read_bracket(self, bracket: Group) -> bool:
        """Beside one row of many, `(x > 0)` is a reason. After a single formula it is a condition."""
        inside = with_connectives(bracket.items)
        while inside and inside[0] in SPACES:
            inside.pop(0)
        if inside and (inside[0] == r"\forall" or words(inside[0])):
            return self._read_tail(inside, set_off=True, bracketed=True)
        if not _has_sign(inside) and r"\in" not in inside:
            return bool(_TAG.fullmatch(written(inside))) and self._remark([bracket])
        if self.several:
            self.layout.caveats += [] if self.is_chain else [written(inside)]
            return self._remark(inside)
        self._conditions(inside)
        return True

    def _remark(self, items: Items) -> bool:
        remark = re.sub(r"\\text\{([^{}]*)\}", r"\1", written(items)).strip()
        self.layout.remarks.append(remark)
        self.layout.caveats += [remark] * may_limit(remark)
        return True

    def _conditions(self, items: Items) -> None:
        if QUALIFIER.search(prose := prose_of(items)):
            self.layout.caveats.append(prose)
        conditions: list[Item] = []
        for index, item in enumerate(items):
            lead = CONDITION.fullmatch(words(item) or "")
            if (lead or item == r"\forall") and _starts_second_statement(conditions):
                raise refusal(_OWN_CONDITIONS)
            if lead and lead["rest"]:
                conditions += kind_conditions(lead, items[index + 1 :])
            conditions.append(ASIDE if lead or item in (r"\forall", ";") else item)
        self.layout.conditions.append(
            [ASIDE if _separates(conditions, i) else item for i, item in enumerate(_trimmed(conditions))]
        )

    def _joint(self, statements: list[Item], row: list[Item]) -> list[Item]:
        """Return nothing if the row continues the one above, or else what separates them."""
        first, last = statements[0], self.flat[-1]
        if first in _BETWEEN or last in _BETWEEN:
            return []
        if first in _JOINERS and self.had_columns:
            raise refusal("Chains in several columns are not supported.")
        if first == last == "-":
            raise refusal("A minus sign on both sides of a line break could count once or twice. Keep one.")
        if first == last and first in _JOINERS:
            statements.pop(0)  # some authors repeat the sign at a line break
            return []
        both_complete = _has_sign(_last_statement(self.flat)) and _has_sign(statements)
        if last in _JOINERS or (first in _JOINERS and (first != "-" or not both_complete)):
            return []
        is_one_formula = self.environment in ("multline", "dmath") and not self.punctuated
        if first == "-" and not self.punctuated and self.environment != "gather":
            if is_one_formula or (row[0] in (COLUMN, GAP) and _aligns_a_sign(self.above)):
                return []
            if not _aligns_a_sign(row) or row[0] in (COLUMN, GAP):
                raise refusal(
                    "A row that starts with a minus sign could continue a formula or start another."
                )
        elif not both_complete or is_one_formula:
            raise refusal(
                "A row could continue a product or start a statement. Begin it with `\\times` or a relation."
            )
        return [NEXT]


def _with_wide_gaps(row: Items) -> list[Item]:
    """Several thin spaces between two relations set them apart, as a quad does."""
    signs = [index for index, item in enumerate(row) if item in _SIGNS or item == r"\in"]
    return [
        GAP if item == THIN == at(row, index + 1) and signs and signs[0] < index < signs[-1] else item
        for index, item in enumerate(row)
    ]


def _ends_loosely(main: Items) -> bool:
    """Whether a bracket that comes next stands apart, unlike that of `\\Pr\\,(X > t)`."""
    last, before = at(main, len(main) - 1), at(main, len(main) - 2)
    is_operator = before in (r"\Pr", "P", "E") or head(before) in ("_", *FONTS)
    return last in ("", ASIDE, ".") or (last == THIN and not is_operator)


def _could_be_factor(tail: Items) -> bool:
    """Whether the end of a row is one word or a label, as in `2\\,\\text{OPT}` or `y\\,(n)`."""
    first = tail[0]
    if is_group(first, "(", "["):
        return len(tail) == 1 and bool(_TAG.fullmatch(written(first.items)))
    return len(tail) == 1 and head(first) == TEXT and lone_symbol(tail) is not None


def _separates(conditions: Items, index: int) -> bool:
    """Whether a gap stands between two conditions, and not beside a relation or operator."""
    if conditions[index] not in (GAP, COLUMN):
        return False
    neighbours = {*tight(conditions[:index])[-1:], *tight(conditions[index:])[:1]}
    return not neighbours & {*_JOINERS, r"\in"}


def _starts_second_statement(conditions: Items) -> bool:
    """In `A if B, C if D`, the words before D show that C is a statement."""
    pieces = cut(tight(conditions), (ASIDE, AND))
    return bool(pieces[-1]) and (sum(map(bool, pieces)) > 1 or GAP in _trimmed(list(conditions))[2:])


def _aligns_a_sign(row: Items) -> bool:
    visible = [item for item in row if item not in (GAP, THIN)]
    return any(
        item == COLUMN and _has_sign(visible[max(index - 1, 0) : index + 2])
        for index, item in enumerate(visible)
    )


def read_layout(items: Items, environment: str, side_texts: list[str]) -> Layout:
    rows = [_with_wide_gaps(with_connectives(row)) for row in cut(items, [ROW]) if tight(row)]
    reader = _Rows(rows, environment)
    layout, flat = reader.layout, reader.flat
    layout.rows = len(rows)
    layout.caveats += filter(may_limit, side_texts)
    if reader.conditioned is not None and NEXT in flat[reader.conditioned :]:
        raise refusal(_OWN_CONDITIONS)
    joints = [AND, *(str(item) for item in flat if item in _BETWEEN)]
    kind = ""
    for joint, piece in zip(joints, cut(flat, _BETWEEN), strict=True):
        # Of several joints in a row, as in "or, " or "and \\implies", the one that says most counts.
        if kind in _LOGICAL and _BETWEEN[joint] in _LOGICAL - {kind}:
            raise refusal("Two connectives have no statement between them.")
        kind = kind if kind in _LOGICAL else _BETWEEN[joint]
        if tight(piece):
            relations = [str(item) for item in piece if item in _SIGNS]
            layout.chains.append(
                Chain(kind if layout.chains else "and", cut(piece, _SIGNS), relations, piece)
            )
            kind = ""
    if kind in _LOGICAL:
        raise refusal("It ends in a connective, so it may continue in the text.")
    return layout
