"""A claim with a constant to vary, and its instance at each value."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from lemmacheck.errors import LemmacheckError
from lemmacheck.kernel.tree import (
    TRUE,
    Expr,
    Number,
    Statement,
    Variable,
    conjuncts,
    substitute_formula,
    variable_names,
)
from lemmacheck.language import Claim, parse_expression


@dataclass(frozen=True)
class Family:
    statement: Statement
    constant: str

    @property
    def whole(self) -> bool:
        return self.constant in self.statement.integers

    @property
    def range(self) -> Statement:
        """A statement whose conditions are those on the constant alone."""
        parts = (part for condition in self.statement.conditions for part in conjuncts(condition))
        own = tuple(part for part in parts if variable_names(part) == (self.constant,))
        return Statement((self.constant,), self.statement.integers & {self.constant}, own, TRUE)

    def at(self, value: Expr | Fraction) -> Statement:
        """The claim at one value. The range stays among the conditions, so a value outside it is vacuous."""
        statement, values = (
            self.statement,
            {self.constant: value if isinstance(value, Expr) else Number(value)},
        )
        return Statement(
            tuple(name for name in statement.variables if name != self.constant),
            statement.integers - {self.constant},
            tuple(substitute_formula(condition, values) for condition in statement.conditions),
            substitute_formula(statement.conclusion, values),
        )

    def admits(self, value: Expr) -> bool:
        """Whether the value is a constant, and a whole number if it has to be."""
        is_whole = isinstance(value, Number) and value.value.denominator == 1
        return not variable_names(value) and (is_whole or not self.whole)


def family_of(claim: Claim, constant: str | None) -> Family:
    variables = claim.statement.variables
    if not (constant := constant or claim.tags.get("sharpen")):
        raise LemmacheckError(
            "Name the constant to sharpen, or tag the claim `@sharpen NAME`.", claim.location
        )
    if constant not in variables:
        # The language has other spellings of a name, such as a Greek letter.
        with suppress(LemmacheckError):
            if isinstance(spelled := parse_expression(constant, variables), Variable):
                return Family(claim.statement, spelled.name)
        message = f"`{constant}` is not a variable of this claim. Put it in place of the number to sharpen"
        raise LemmacheckError(
            f"{message}, and give it a range such as `0 < {constant} <= 100`.", claim.location
        )
    return Family(claim.statement, constant)
