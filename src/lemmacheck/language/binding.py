"""Which names are bound, and which are sequences. This is told from tokens, since parsing depends on it."""

from lemmacheck.kernel.forms import MOMENTS
from lemmacheck.kernel.tree import BINDERS
from lemmacheck.language.tokens import BRACKETS, CLOSERS, Token, split
from lemmacheck.language.vocabulary import RESERVED_FUNCTIONS


def enclosed(tokens: list[Token], opener: int) -> list[Token]:
    """Return the tokens inside the bracket that opens at this index."""
    depth = 0
    for index in range(opener, len(tokens)):
        depth += (tokens[index].kind in BRACKETS) - (tokens[index].kind in CLOSERS)
        if not depth:
            return tokens[opener + 1 : index]
    return tokens[opener + 1 :]


def bound_name(tokens: list[Token], opener: int) -> str | None:
    """Return the second argument of the call whose bracket opens at this index, if it is a name."""
    match split(enclosed(tokens, opener), ","):
        case [_, [Token("name", name)], *_]:
            return name
    return None


def bound_positions(tokens: list[Token]) -> set[int]:
    """Return the indices of the names that a sum, an integral or the like binds."""
    found = set()
    for index, token in enumerate(tokens[:-1]):
        if token.text in BINDERS and token.text != "diff" and tokens[index + 1].kind == "(":
            name, start = bound_name(tokens, index + 1), index + 2
            end = start + len(split(enclosed(tokens, index + 1), ",")[0]) + 2
            found |= {place for place in range(start, min(end, len(tokens))) if tokens[place].text == name}
    return found


def is_indexed(token: Token, after: Token) -> bool:
    return (
        token.kind == "name" and after.kind == "[" and not after.gap and token.text not in RESERVED_FUNCTIONS
    )


def _subscripted(tokens: list[Token]) -> list[int]:
    places = (index for index in range(len(tokens) - 1) if is_indexed(*tokens[index : index + 2]))
    return [index for index in places if tokens[index].text not in MOMENTS]


def sequence_names(tokens: list[Token]) -> frozenset[str]:
    return frozenset(tokens[index].text for index in _subscripted(tokens))


def subscript_names(tokens: list[Token]) -> set[str]:
    return {token.text for index in _subscripted(tokens) for token in enclosed(tokens, index + 1)}
