"""The words inside a display: those that join statements, lead conditions, give reasons or limit a claim."""

import re

from lemmacheck.latex.items import SPACES, TEXT, Group, Item, Items, cut, is_group, refusal, tight, written
from lemmacheck.latex.names import lone_symbol
from lemmacheck.latex.symbols import RELATIONS

# What may stand between statements: a connective, a comma or gap, or a new row.
AND, OR, ASIDE, NEXT = r"\land", r"\lor", ",", ";"
_CONNECTIVES = {"and": AND, "or": OR, "implies": r"\implies", "iff": r"\iff", "if and only if": r"\iff"}
CONDITION = re.compile(
    r"(?:for(?: all| every| each| any)?|if|when(?:ever)?|provided(?: that)?|as long as|where|with|assuming)"
    r"(?P<rest>(?: .*)?)"
)
REASON = re.compile(r"(?:by|since|as|because|using|from|due to|see|via|cf|with equality)\b")
# These limit a statement wherever they stand. The weaker ones are harmless in brackets or in a side column.
QUALIFIER = re.compile(
    r"\b(?:some|probability|w\.? ?h?\.?p|a\.[se]|almost|large|small|sufficiently|enough|eventually|exists?|"
    r"otherwise|else|s\. ?t|such that|subject|odd|even|unless|false|fails?|only|except|mod|up to)\b"
)
WEAK_QUALIFIER = re.compile(
    r"\b(?:not|on|in|at|then|so|hence|thus|therefore|but|is|are|holds?|times|terms?)\b"
)
# Words that are left out may still hold a hypothesis, or say that the formula is not meant exactly.
_CAVEAT = re.compile(
    r"\b(?:if|when(?:ever)?|where|provided|assum\w+|suppos\w+|case|as long as|under|given|choos\w+|set(?:ting)?|"
    r"tak(?:e|ing)|asymptotic\w*|approx\w*|roughly|heuristic\w*|contradict\w+|absurd)\b|"
    r"\bfor(?: all| every| each| any)? *[$\\]|\\forall|\\(?:to|rightarrow|downarrow|uparrow)\b"
)
_KIND_OF_NUMBER = re.compile(
    r"(?P<sign> positive| non-?negative)?(?: real| (?P<whole>integer)s?| reals)?(?: numbers?)?"
)


def words(item: Item) -> str | None:
    """Return a piece of prose in lower case, without the punctuation around it."""
    if not is_group(item, TEXT):
        return None
    return " ".join(str(item.items[0]).lower().split()).strip(" ()[],;:").removesuffix(".").strip()


def with_connectives(row: Items) -> list[Item]:
    """Turn words that join statements into symbols, and upright keywords into text."""
    converted: list[Item] = []
    for item in row:
        if is_group(item, r"\mathrm"):
            prose = "".join(" " if part in SPACES else written([part]) for part in item.items)
            if prose.strip() in _CONNECTIVES or CONDITION.fullmatch(prose.strip()):
                item = Group(TEXT, (f" {prose} ",))
        said = words(item)
        is_comma = said == "" and not re.search(r"[(\[]", written([item]))
        converted.append(ASIDE if is_comma else _CONNECTIVES.get(said or "", item))
    return converted


def prose_of(items: Items) -> str:
    return " ".join(filter(None, map(words, items)))


def may_limit(text: str) -> bool:
    """Whether words beside a formula could narrow what it claims."""
    return bool(_CAVEAT.search(text.lower()) or QUALIFIER.search(text.lower()))


def kind_conditions(lead: re.Match[str], after: Items) -> list[Item]:
    """Turn the words of "for all positive integers m, n" into conditions on the names after them."""
    kind = _KIND_OF_NUMBER.fullmatch(lead["rest"])
    names = cut(tight(cut(after, RELATIONS)[0]), ASIDE)
    if not kind or not all(map(lone_symbol, names)):
        raise refusal(f"The words `{lead[0]}` are not understood.")
    facts: list[list[Item]] = [[Group(TEXT, ("integer",))]] if kind["whole"] else []
    if kind["sign"]:
        facts.append([">" if kind["sign"] == " positive" else ">=", "0"])
    return [item for name in names for fact in facts for item in (ASIDE, *name, *fact)]


def leads_conditions(item: Item) -> bool:
    return item == r"\forall" or bool(CONDITION.fullmatch(words(item) or ""))
