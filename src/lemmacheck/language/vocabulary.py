"""What names mean: the built-in functions, and suggestions for a name that means nothing."""

from collections.abc import Callable, Collection, Iterable

from lemmacheck.kernel.functions import NAMED
from lemmacheck.kernel.tree import Expr, call

# These are written through the kernel's functions, with the same domains.
DERIVED: dict[str, Callable[[Expr], Expr]] = {
    "cot": lambda x: call("cos", x) / call("sin", x),
    "sec": lambda x: 1 / call("cos", x),
    "csc": lambda x: 1 / call("sin", x),
    "coth": lambda x: call("cosh", x) / call("sinh", x),
    "log10": lambda x: call("log", x) / call("log", 10),
}
FUNCTION_NAMES = {name: name for name in (*NAMED, *DERIVED)} | {
    "ln": "log",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "Gamma": "gamma",
}
# These are letters too, so they are functions only before a bracket.
LETTER_FUNCTIONS = frozenset({"gamma", "Gamma", "Phi", "W0", "Wm1"})
RESERVED_FUNCTIONS = frozenset(FUNCTION_NAMES) - LETTER_FUNCTIONS

_LONGEST_PRODUCT = 40


def closest(word: str, choices: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in sorted(choices)}
    matches = get_close_matches(word.lower(), by_lower_case, n=1)
    return by_lower_case[matches[0]] if matches else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return " Did you mean ...?", or nothing."""
    match = closest(word, choices)
    return f" Did you mean `{match}`?" if match else ""


def as_product(word: str, names: Collection[str]) -> list[str] | None:
    """Return two or more other names that spell `word` when run together."""
    if len(word) > _LONGEST_PRODUCT:
        return None
    spellings: dict[int, list[str]] = {0: []}
    for end in range(1, len(word) + 1):
        for start in list(spellings):
            if word[start:end] in names and word[start:end] != word:
                spellings[end] = [*spellings[start], word[start:end]]
                break
    return spellings.get(len(word))
