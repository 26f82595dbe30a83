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
AND, OR, ASIDE, NEXT = r"\land", r"\lor", ",", ";"
_BETWEEN = {AND: "and", OR: "or", ASIDE: "aside", NEXT: "next", **ARROWS}
_CONNECTIVES = {"and": AND, "or": OR, "implies": r"\implies", "iff": r"\iff", "if and only if": r"\iff"}
_CONDITION = re.compile(
    r"(?:for(?: all| every| each| any)?|if|when(?:ever)?|provided(?: that)?|as long as|where|with|assuming)"
    r"(?P<rest>(?: .*)?)"
)
_OWN_CONDITIONS = "Its statements have conditions of their own. Give each a display."
_REASON = re.compile(r"(?:by|since|as|because|using|from|due to|see|via|cf|with equality)\b")
_TAG = re.compile(r"[\d.]+|[a-z*]|[ivx]+|\*+|\\star|\\dagger")
_QUALIFIER = re.compile(
    r"\b(?:some|probability|w\.? ?h?\.?p|a\.? ?[se]\b\.|a\.[se]|almost|large|small|sufficiently|enough|eventually|"
    r"exists?|otherwise|else|s\. ?t|such that|subject|odd|even|unless|not|false|fails?|only|except|on|in|at|"
    r"then|so|hence|thus|therefore|but|is|are|holds?|mod|times|up to|plus|minus|terms?)\b"
)


@dataclass
class Chain:
    """`joint` ties it to the chain before. It is a connective, "next" for a new row, or "aside" after a comma or gap."""

    joint: str
    sides: list[list[Item]]
    relations: list[str]
    items: list[Item]


@dataclass
class Layout:
    chains: list[Chain] = field(default_factory=list)
    conditions: list[list[Item]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    doubt: str | None = None
    rows: int = 1


def words(item: Item) -> str | None:
    """Return a piece of prose in lower case, without the punctuation around it."""
    if not is_group(item, TEXT):
        return None
    return " ".join(str(item.items[0]).lower().split()).strip(" ()[],;:").removesuffix(".").strip()


def _has_sign(items: Items) -> bool:
    return any(item in _SIGNS for item in items)


def _last_statement(items: Items) -> Items:
    start = next((index for index in reversed(range(len(items))) if items[index] in _BETWEEN), -1)
    return items[start + 1 :]


def _trimmed(items: list[Item]) -> list[Item]:
    while items and (items[-1] in _PUNCTUATION or items[-1] in SPACES or words(items[-1]) == ""):
        items.pop()
    return items


def _with_connectives(row: Items) -> list[Item]:
    """Turn words that join statements into symbols, and upright keywords into text."""
    converted: list[Item] = []
    for item in row:
        if is_group(item, r"\mathrm"):
            prose = "".join(" " if part in SPACES else written([part]) for part in item.items)
            if prose.strip() in _CONNECTIVES or _CONDITION.fullmatch(prose.strip()):
                item = Group(TEXT, (f" {prose} ",))
        said = words(item)
        is_comma = said == "" and not re.search(r"[(\[]", written([item]))
        converted.append(ASIDE if is_comma else _CONNECTIVES.get(said or "", item))
    return converted


class _Rows:
    def __init__(self, rows: list[list[Item]], environment: str) -> None:
        self.layout = Layout()
        self.environment = environment
        self.several = len(rows) > 1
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
            if item in (GAP, COLUMN) or (item == THIN and (gap or last in ("", ASIDE))):
                gap = gap if item == THIN or gap == COLUMN else str(item)
                continue
            complete = last not in _JOINERS and (bool(main) or self._above_is_complete())
            may_be_tail = head(item) == TEXT or item in (r"\forall", r"\because") or index == len(row) - 1
            if complete and may_be_tail:
                if not main and _leads_conditions(item) and sum(map(_has_sign, cut(row, ",:"))) > 1:
                    raise refusal(_OWN_CONDITIONS)
                if self._read_tail(row[index:], set_off=bool(gap) or _ends_loosely(main)):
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
        if first == r"\because" or (said and _REASON.match(said) and r"\to" not in tail):
            return self._remark(tail)
        if _leads_conditions(first):
            self._conditions(tail)
            return True
        is_prose = bracketed or all(head(item) == TEXT for item in tight(tail))
        if said and set_off and is_prose and not _QUALIFIER.search(" ".join(filter(None, map(words, tail)))):
            return self._remark(tail)
        return False

    def _read_bracket(self, bracket: Group) -> bool:
        """Beside one row of many, `(x > 0)` is a reason. After a single formula it is a condition."""
        inside = _with_connectives(bracket.items)
        while inside and inside[0] in SPACES:
            inside.pop(0)
        if inside and (inside[0] == r"\forall" or words(inside[0])):
            return self._read_tail(inside, set_off=True, bracketed=True)
        if not _has_sign(inside) and r"\in" not in inside:
            return bool(_TAG.fullmatch(written(inside))) and self._remark([bracket])
        if self.several:
            return self._remark(inside)
        self._conditions(inside)
        return True

    def _remark(self, items: Items) -> bool:
        self.layout.remarks.append(re.sub(r"\\text\{([^{}]*)\}", r"\1", written(items)).strip())
        return True

    def _conditions(self, items: Items) -> None:
        conditions: list[Item] = []
        for item in items:
            lead = _CONDITION.fullmatch(words(item) or "")
            if (lead or item == r"\forall") and _starts_second_statement(conditions):
                raise refusal(_OWN_CONDITIONS)
            if lead and lead["rest"].strip() in ("integer", "integers", "real"):
                self.layout.doubt = f"The words `{words(item)}` were not read."
            elif lead and lead["rest"]:
                raise refusal(f"The words `{words(item)}` are not understood.")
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
        if first == last and first in _JOINERS and first != "-":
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


def _leads_conditions(item: Item) -> bool:
    return item == r"\forall" or bool(_CONDITION.fullmatch(words(item) or ""))


def _ends_loosely(main: Items) -> bool:
    """Whether a bracket that comes next stands apart, unlike that of `\\Pr\\,(X > t)`."""
    last, before = at(main, len(main) - 1), at(main, len(main) - 2)
    is_operator = before in (r"\Pr", "P", "E") or head(before) in ("_", *FONTS)
    return last in ("", ASIDE, ".") or (last == THIN and not is_operator)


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


def read_layout(items: Items, environment: str) -> Layout:
    rows = [_with_connectives(row) for row in cut(items, [ROW]) if tight(row)]
    reader = _Rows(rows, environment)
    layout, flat = reader.layout, reader.flat
    layout.rows = len(rows)
    if reader.conditioned is not None and NEXT in flat[reader.conditioned :]:
        raise refusal(_OWN_CONDITIONS)
    joints = [AND, *(str(item) for item in flat if item in _BETWEEN)]
    for joint, piece in zip(joints, cut(flat, _BETWEEN), strict=True):
        if tight(piece):
            relations = [str(item) for item in piece if item in _SIGNS]
            kind = _BETWEEN[joint] if layout.chains else "and"
            layout.chains.append(Chain(kind, cut(piece, _SIGNS), relations, piece))
    return layout
