"""Stepping through tokens, and saying what is wrong with one that does not fit."""

from lemmacheck.language.limits import MAX_NESTING
from lemmacheck.language.tokens import BRACKETS, CLOSERS, Fault, Token

_DECLARATION = "A declaration stands alone among the conditions, as in `for n integer, n >= 1`."
_MENDS = {
    ",": "Conditions come after `for`. Join statements with `and`, and write decimals with a point.",
    "for": "One `for` comes after the statement, and commas separate its conditions.",
    ":=": "A definition has a line of its own and no label, as in `f(x) := x^2`.",
    "!": "Write `(n!)!` for a repeated factorial, and `!=` for unequal.",
    "in": "A range is a condition, as in `for x in [0, 1]`.",
    "->": "A limit is a condition of its own, as in `for x -> 0`.",
    "~": "A distribution is a condition of its own, as in `for X ~ Normal(0, 1)`.",
    "oo": "Infinity is only an end of a range, as in `sum(1/2^k, k, 1, oo)` or `n -> oo`.",
    "real": _DECLARATION,
    "integer": _DECLARATION,
}


class Cursor:
    """A position in a nonempty list of tokens. Each `with cursor:` counts as one level of nesting."""

    def __init__(self, tokens: list[Token]) -> None:
        last = tokens[-1]
        self.tokens = [*tokens, Token("end", "", last.position + len(last.text))]
        self.index = 0
        self.next = tokens[0]
        self.nesting = 0

    def __enter__(self) -> None:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            message = (
                f"This is nested deeper than the limit of {MAX_NESTING} levels. Split it into smaller steps."
            )
            raise Fault(message, self.next.position)

    def __exit__(self, *_: object) -> None:
        self.nesting -= 1

    @property
    def previous(self) -> Token:
        return self.tokens[self.index - 1]

    def peek(self, ahead: int = 1) -> Token:
        return self.tokens[min(self.index + ahead, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.next
        self.index += 1
        self.next = self.tokens[self.index]
        return token

    def accept(self, kind: str) -> bool:
        if self.next.kind != kind:
            return False
        self.take()
        return True

    def close(self, opener: Token) -> None:
        closer = BRACKETS.get(opener.kind, opener.kind)
        if self.next.kind in ("end", "for"):
            raise Fault(f"This `{opener.text}` is never closed. Add `{closer}`.", opener.position)
        if not self.accept(closer):
            raise self.unexpected(f"`{closer}`")

    def finish(self) -> None:
        if self.next.kind in CLOSERS:
            raise Fault(f"This `{self.next.text}` closes nothing. Remove it, or open it.", self.next.position)
        if self.next.kind != "end":
            raise self.unexpected("an operator or the end")

    def unexpected(self, wanted: str) -> Fault:
        token = self.next
        if token.kind == "end":
            return Fault(f"Expected {wanted} after `{self.previous.text}`.", token.position)
        mend = _MENDS.get(token.kind, "")
        if self.previous.kind == "=" and token.kind == "<":
            mend = "Write `<=`."
        elif self.previous.kind == "<" and token.kind == ">":
            mend = "Write `!=`."
        return Fault(f"Expected {wanted} before `{token.text}`. {mend}".rstrip(), token.position)
