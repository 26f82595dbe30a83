"""A definition as a function."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from lemmacheck import language
from lemmacheck.errors import LemmacheckError
from lemmacheck.evaluate.arguments import Exact, as_tree, read_number
from lemmacheck.evaluate.program import Program, Undefined
from lemmacheck.evaluate.rounding import to_float, to_mpmath
from lemmacheck.kernel.balls import Value
from lemmacheck.kernel.tree import Expr, call, variable_names

FLOAT_BITS = 53
GUARD_BITS = 75
MOST_DIGITS = 1_000_000

Rounding = Callable[[Value], Any]


class PrecisionWarning(RuntimeWarning):
    """No precision settled a value, so NaN stands for it."""


class Formula:
    """A definition, evaluated in ball arithmetic at rising precision and rounded once.

    Declared parameters go by position or by keyword, and the other names in the body by keyword. An
    argument is a number, text such as "1/3" or "sqrt(2)", or an array of them; arrays broadcast. A float
    stands for the decimal that it prints as. The result is NaN where the formula has no real value.
    """

    def __init__(self, name: str, parameters: Sequence[str], body: Expr) -> None:
        self.name = name
        self.parameters = tuple(parameters)
        self.body = body

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The declared parameters, and then the other names that need a value."""
        return tuple(dict.fromkeys((*self.parameters, *variable_names(self.body))))

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        """Return the nearest float, or an array of them. One out of range is 0 or infinite: see `log`."""
        return self._evaluate(self._program, self._bind(arguments, named), FLOAT_BITS, to_float, float)

    def log(self, /, *arguments: Any, **named: Any) -> Any:
        """Return the natural logarithm, taken before rounding. It is NaN unless the value is positive."""
        return self._evaluate(self._logarithm, self._bind(arguments, named), FLOAT_BITS, to_float, float)

    def mpmath(self, /, *arguments: Any, digits: int = 50, **named: Any) -> Any:
        """Return an `mpf` with this many correct digits, whatever mpmath's own precision is."""
        import mpmath

        if not isinstance(digits, int) or not 1 <= digits <= MOST_DIGITS:
            raise LemmacheckError(f"`digits` must be an integer from 1 to {MOST_DIGITS}, not {digits!r}.")
        bits = mpmath.libmp.dps_to_prec(digits)
        rounding = partial(to_mpmath, bits=bits)
        return self._evaluate(self._program, self._bind(arguments, named), bits, rounding, mpmath.mpf)

    def sympy(self, /, *arguments: Any, **named: Any) -> Any:
        """Return a SymPy expression. Arguments are optional, and may be SymPy expressions themselves."""
        import sympy

        from lemmacheck.evaluate.symbolic import to_sympy

        symbols = self._bind(arguments, named, complete=False)
        for name, value in symbols.items():
            if not isinstance(value, sympy.Expr):
                exact = read_number(value, name)
                symbols[name] = sympy.nan if exact is None else to_sympy(as_tree(exact), {})
        return to_sympy(self.body, symbols)

    def __repr__(self) -> str:
        parameters = f"({', '.join(self.parameters)})" if self.parameters else ""
        return f"{self.name}{parameters} := {language.show(self.body)}"

    @cached_property
    def _program(self) -> Program:
        return Program(self.body)

    @cached_property
    def _logarithm(self) -> Program:
        return Program(call("log", self.body))

    def _bind(
        self, arguments: Sequence[Any], named: Mapping[str, Any], *, complete: bool = True
    ) -> dict[str, Any]:
        given = dict(zip(self.parameters, arguments, strict=False))
        faults = []
        for keyword, value in named.items():
            # Python reserves `lambda`, and its users write `lambda_`.
            name = keyword if keyword in self.variables else keyword.removesuffix("_")
            if name in given:
                faults.append(f"`{name}` is given twice")
            given[name] = value
        faults += [f"it has no `{name}`" for name in given if name not in self.variables]
        if len(arguments) > len(self.parameters):
            faults.append(f"it takes {len(self.parameters)} by position, not {len(arguments)}")
        if complete:
            faults += [f"`{name}` is missing" for name in self.variables if name not in given]
        if faults:
            keywords = [f"{name}=..." for name in self.variables[len(self.parameters) :]]
            usage = f"{self.name}({', '.join([*self.parameters, *keywords])})"
            raise LemmacheckError(f"Call it as {usage}: {faults[0]}.")
        return given

    def _evaluate(
        self, program: Program, given: dict[str, Any], bits: int, rounding: Rounding, kind: type
    ) -> Any:
        def at(point: Mapping[str, Exact | None]) -> Any:
            exact = {name: value for name, value in point.items() if value is not None}
            if len(exact) < len(point):
                return kind(math.nan)
            try:
                for value in program.values(exact, bits + GUARD_BITS):
                    if (result := rounding(value)) is not None:
                        return result
            except Undefined:
                return kind(math.nan)
            where = ", ".join(f"{name} = {language.show(as_tree(value))}" for name, value in exact.items())
            message = (
                f"`{self.name}` at {where} cannot be told from a zero, a jump or the edge of its domain."
            )
            warnings.warn(message, PrecisionWarning, stacklevel=4)
            return kind(math.nan)

        if any(map(_is_array, given.values())):
            return _broadcast(at, given, float if kind is float else object)
        return at({name: read_number(value, name) for name, value in given.items()})


def _is_array(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)


def _broadcast(at: Callable[[dict[str, Exact | None]], Any], given: dict[str, Any], dtype: type) -> Any:
    import numpy as np

    # A list keeps its elements as they are: NumPy would turn a large integer beside a float into a float.
    arrays = [np.asarray(x, dtype=None if hasattr(x, "dtype") else object) for x in given.values()]
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays))
    except ValueError:
        shapes = ", ".join(f"`{name}` {array.shape}" for name, array in zip(given, arrays, strict=True))
        raise LemmacheckError(f"These shapes do not broadcast together: {shapes}.") from None
    columns = []
    for name, array in zip(given, arrays, strict=True):
        exact = np.fromiter((read_number(x, name) for x in array.flat), object, array.size)
        columns.append(np.broadcast_to(exact.reshape(array.shape), shape).flat)
    values = (at(dict(zip(given, row, strict=True))) for row in zip(*columns, strict=True))
    return np.fromiter(values, dtype, math.prod(shape)).reshape(shape)
